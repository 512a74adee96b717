use testbed::operator::chart;

use crate::support::*;

#[test]
fn metrics_follow_the_objects_and_an_outage_fails_no_probe() {
    let (team, probes) = (Team::on(Bed::idle(), "metrics"), Probes::new());
    team.bed.start(&["--http-address", &probes.0]);
    let reads =
        |series: &str, value: f64| team.until(series, || probes.metric(&format!("moorline_{series}")) == Some(value));
    team.reach(MEMBER, "one", member("ann"), "InSync");
    team.reach(MEMBER, "two", with(member("ann"), json!({"database": "forbidden"})), "PermissionDenied");
    reads(r#"objects{kind="SpannerDatabaseIamMember",state="Ready",reason="InSync"}"#, 1.0);
    reads(r#"objects{kind="SpannerDatabaseIamMember",state="Stalled",reason="PermissionDenied"}"#, 1.0);
    reads(r#"time_to_ready_seconds_count{kind="SpannerDatabaseIamMember"}"#, 1.0);
    team.delete(MEMBER, "two");
    reads(r#"objects{kind="SpannerDatabaseIamMember",state="Stalled",reason="PermissionDenied"}"#, 0.0);
    team.google.service().iam.plant("projects/metrics/instances/main/databases/orders", json!({}));
    reads(r#"drift_repaired_total{kind="SpannerDatabaseIamMember"}"#, 1.0);

    let ready = r#"provider_ready{kind="GoogleProvider",provider="metrics"}"#;
    reads(ready, 1.0);
    team.google.inject(Fault::always("IamPolicy", Effect::Error(503, "Down".into())));
    reads(ready, 0.0);
    assert!(probes.metric(r#"moorline_remote_calls_total{service="spanner",outcome="error"}"#) >= Some(1.0));
    assert_eq!((probes.get("/healthz").0, probes.get("/readyz").0), (200, 200));

    // Every series that an alert or a panel asks for exists.
    let options = "--set=metrics.alerts.enabled=true,metrics.dashboard.enabled=true";
    let (rendered, exposed) =
        (team.cluster().helm(&["template", &chart(), options], "").unwrap(), probes.get("/metrics").1);
    let names: Vec<_> = rendered
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| word.starts_with("moorline_"))
        .collect();
    assert!(names.len() > 10);
    for name in names {
        assert!(exposed.contains(&format!("\n{name}{{")), "{name}");
    }
}
