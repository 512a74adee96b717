use testbed::operator::chart;

use crate::support::*;

const READY: &str = r#"objects{kind="SpannerDatabaseIamMember",state="Ready",reason="InSync"}"#;
const DENIED: &str = r#"objects{kind="SpannerDatabaseIamMember",state="Stalled",reason="PermissionDenied"}"#;
const REPAIRS: &str = r#"drift_repaired_total{kind="SpannerDatabaseIamMember"}"#;

/// A team with one Ready member, and an operator that serves metrics for that team alone.
struct Watched {
    team: Team,
    probes: Probes,
}

impl Watched {
    fn new(team: Team) -> Self {
        let probes = Probes::new();
        team.bed.start(&["--http-address", &probes.0]);
        team.reach(MEMBER, "one", member("ann"), "InSync");
        Self { team, probes }
    }

    #[track_caller]
    fn reads(&self, series: &str, value: f64) {
        self.team.eventually(&format!("{series} to be {value}"), || {
            let found = self.probes.metric(&format!("moorline_{series}"));
            anyhow::ensure!(found == Some(value), "it is {found:?}");
            Ok(())
        });
    }

    fn add_denied_member(&self) {
        self.team.reach(MEMBER, "two", with(member("ann"), json!({"database": "forbidden"})), "PermissionDenied");
    }

    fn wipe_policy(&self) {
        let database = format!("projects/{}/instances/main/databases/orders", self.team.name);
        self.team.google.service().iam.plant(&database, json!({}));
    }

    /// Returns once a drift check has met the outage.
    #[track_caller]
    fn begin_outage(&self) {
        let ready = format!(r#"provider_ready{{kind="GoogleProvider",provider="{}"}}"#, self.team.name);
        self.reads(&ready, 1.0);
        self.team.google.inject(Fault::always("IamPolicy", Effect::Error(503, "Down".into())));
        self.reads(&ready, 0.0);
    }
}

#[test]
fn objects_are_counted_by_state_and_reason_until_they_are_deleted() {
    let watched = Watched::new(Team::on(Bed::spare(), "metrics-objects"));
    watched.add_denied_member();
    watched.reads(READY, 1.0);
    watched.reads(DENIED, 1.0);
    watched.team.delete(MEMBER, "two");
    watched.reads(DENIED, 0.0);
}

#[test]
fn the_time_to_ready_is_measured_only_for_objects_that_get_there() {
    let watched = Watched::new(Team::on(Bed::spare(), "metrics-time"));
    watched.add_denied_member();
    watched.reads(r#"time_to_ready_seconds_count{kind="SpannerDatabaseIamMember"}"#, 1.0);
}

#[test]
fn a_repair_of_drift_is_counted() {
    let watched = Watched::new(Team::checking_drift(Bed::spare(), "metrics-drift"));
    watched.wipe_policy();
    watched.reads(REPAIRS, 1.0);
}

#[test]
fn an_outage_that_a_drift_check_meets_shows_in_metrics_and_fails_no_probe() {
    let watched = Watched::new(Team::checking_drift(Bed::spare(), "metrics-outage"));
    watched.begin_outage();
    let errors = watched.probes.metric(r#"moorline_remote_calls_total{service="spanner",outcome="error"}"#);
    assert!(errors >= Some(1.0), "the failed calls are counted as {errors:?}");
    assert_eq!(watched.probes.get("/healthz").0, 200);
    assert_eq!(watched.probes.get("/readyz").0, 200);
}

/// Some series appear only after a repair of drift or an outage.
#[test]
fn every_series_that_an_alert_or_a_panel_asks_for_exists() {
    let watched = Watched::new(Team::checking_drift(Bed::spare(), "metrics-series"));
    watched.add_denied_member();
    watched.wipe_policy();
    watched.reads(REPAIRS, 1.0);
    watched.begin_outage();
    let options = "--set=metrics.alerts.enabled=true,metrics.dashboard.enabled=true";
    let rendered = watched.team.cluster().helm(&["template", &chart(), options], "").unwrap();
    let words = rendered.split(|c: char| !c.is_alphanumeric() && c != '_');
    let names: Vec<_> = words.filter(|word| word.starts_with("moorline_")).collect();
    assert!(names.len() > 10, "the chart asks only for {names:?}");
    let exposed = watched.probes.get("/metrics").1;
    for name in names {
        assert!(exposed.contains(&format!("\n{name}{{")), "{name} is not exposed");
    }
}
