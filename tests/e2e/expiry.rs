//! Grants that expire, with the chart's admission policies on.

use testbed::operator::chart;

use crate::support::*;

/// Long enough to make a grant and then meddle with it, on a busy machine too.
const SOON: i64 = 10;

fn until(who: &str, seconds: i64) -> Value {
    with(member(who), json!({"expiresAt": in_seconds(seconds)}))
}

/// `one` grants to ann for an hour, which is all that its rule allows.
fn granted(team: Team) -> Team {
    team.limit("GoogleProvider", "[{maxGrantDuration: 61m}]");
    team.reach(MEMBER, "one", until("ann", 3600), "InSync");
    assert!(team.grants("ann"));
    team
}

/// The grant has to stay for as long as the deadline has not come, and then go.
fn assert_ends_despite(name: &'static str, attempt: impl Fn(&Team)) -> Team {
    let team = granted(Team::new(name));
    let deadline = team.reach(MEMBER, "one", until("ann", SOON), "InSync")["status"]["expiresAt"].take();
    attempt(&team);
    team.until("the revocation", || !team.grants("ann"));
    assert!(*in_seconds(0) >= *deadline.as_str().unwrap(), "it was revoked before {deadline}");
    team
}

#[test]
fn a_grant_ends_at_its_deadline_with_an_event_and_stays_ready() {
    let team = assert_ends_despite("expiry-plain", |_| {});
    let object = team.wait(MEMBER, "one", "Expired");
    assert_eq!(object["status"]["conditions"][0]["status"], "True");
    assert_eq!(object["status"]["claimed"], Value::Null);
    team.until("the event", || team.events().contains(r#""reason":"Expired""#));
    team.request(MEMBER, "one");
    assert!(!team.grants("ann"));
}

#[test]
fn each_additive_kind_expires_and_shows_its_deadline() {
    let (team, deadline) = (Team::with_kafka("expiry-kinds"), in_seconds(3600));
    let bucket = json!({"resource": "gs://expiry-kinds"});
    let objects = [
        (ACL, acl("expiry-kinds", "orders")),
        (MEMBER, member("ann")),
        ("GoogleIamMember", with(bucket.clone(), json!({"role": "roles/a", "member": "allUsers"}))),
        ("GoogleIamPartialPolicy", with(bucket, json!({"bindings": [{"role": "roles/b", "members": ["allUsers"]}]}))),
    ];
    let held = || {
        let in_bucket = team.google.service().iam.policy("b/expiry-kinds").to_string().matches("allUsers").count();
        let acls = kafka().acls().unwrap().iter().filter(|acl| acl.contains("User:expiry-kinds")).count();
        [acls, team.grants("ann").into(), in_bucket]
    };
    for (kind, spec) in &objects {
        team.reach(kind, "one", with(spec.clone(), json!({"expiresAt": deadline})), "InSync");
        let shown = team.cluster().kubectl(&["get", kind, "-n", team.name, "-o", "wide"], "").unwrap();
        assert!(shown.contains("EXPIRES") && shown.contains(&deadline), "{shown}");
    }
    assert_eq!(held(), [1, 1, 2]);
    objects.iter().for_each(|(kind, _)| team.edit(kind, "one", json!({"expiresAt": in_seconds(2)})));
    objects.iter().for_each(|(kind, _)| _ = team.wait(kind, "one", "Expired"));
    assert_eq!(held(), [0, 0, 0]);
}

#[test]
fn suspend_does_not_keep_it() {
    assert_ends_despite("expiry-suspend", |team| team.edit(MEMBER, "one", json!({"suspend": true})));
}

#[test]
fn prevent_does_not_keep_it() {
    let team = assert_ends_despite("expiry-prevent", |team| {
        // The admission policy refuses to delete an object that says Prevent already.
        team.edit(MEMBER, "one", json!({"suspend": true}));
        team.begin_delete(MEMBER, "one");
        team.edit(MEMBER, "one", json!({"suspend": false, "deletionPolicy": "Prevent"}));
    });
    team.gone(MEMBER, "one");
}

#[test]
fn a_broken_spec_does_not_keep_it() {
    let team = assert_ends_despite("expiry-broken", |team| {
        // The schema takes this offset, and no clock does.
        team.edit(MEMBER, "one", json!({"expiresAt": "2100-01-01T00:00:00+99:99"}));
    });
    team.wait_saying(MEMBER, "one", "InvalidSpec", "expiresAt");
}

#[test]
fn an_extension_that_is_not_permitted_does_not_keep_it() {
    let team = assert_ends_despite("expiry-extend", |team| team.edit(MEMBER, "one", json!({"expiresAt": null})));
    team.wait_saying(MEMBER, "one", "NotPermitted", "maxGrantDuration");
}

#[test]
fn a_deadline_before_the_year_one_ends_it_at_once() {
    let team = granted(Team::new("expiry-ancient"));
    team.edit(MEMBER, "one", json!({"expiresAt": "0000-01-01T00:00:00+01:00"}));
    team.wait(MEMBER, "one", "Expired");
    assert!(!team.grants("ann"));
}

#[test]
fn losing_access_does_not_keep_it() {
    assert_ends_despite("expiry-access", |team| team.edit("GoogleProvider", team.name, json!({"access": []})));
}

#[test]
fn orphan_revokes_it_at_once() {
    let team = granted(Team::new("expiry-orphan"));
    team.edit(MEMBER, "one", json!({"deletionPolicy": "Orphan"}));
    team.delete(MEMBER, "one");
    assert!(!team.grants("ann"));
}

#[test]
fn observe_revokes_it_at_once() {
    let team = granted(Team::new("expiry-observe"));
    team.edit(MEMBER, "one", json!({"managementPolicy": "Observe"}));
    team.wait(MEMBER, "one", "Drifted");
    assert!(!team.grants("ann"));
}

#[test]
fn only_the_operator_removes_the_finalizer_of_a_grant_with_a_deadline() {
    let team = granted(Team::new("expiry-finalizer"));
    let release = |name| team.try_patch(MEMBER, name, json!({"metadata": {"finalizers": null}}));
    assert_contains(&release("one").unwrap_err().to_string(), "only the operator removes its finalizer");
    let with_edit = json!({"metadata": {"finalizers": ["example.com/other"]}, "spec": {"expiresAt": null}});
    assert_contains(&team.try_patch(MEMBER, "one", with_edit).unwrap_err().to_string(), "only the operator");

    team.limit("GoogleProvider", "[{ }]");
    team.reach(MEMBER, "standing", member("bob"), "InSync");
    release("standing").unwrap();
}

#[test]
fn a_deadline_that_passes_while_the_operator_is_down_is_met_when_it_starts() {
    let team = granted(Team::alone("expiry-restart"));
    let deadline = team.reach(MEMBER, "one", until("ann", SOON), "InSync")["status"]["expiresAt"].take();
    team.bed.kill();
    team.edit(MEMBER, "one", json!({"suspend": true, "expiresAt": null}));
    team.until("the deadline", || *in_seconds(0) > *deadline.as_str().unwrap());
    assert!(team.grants("ann"));
    team.bed.start(&[]);
    team.until("the revocation", || !team.grants("ann"));
}

#[test]
fn a_grant_that_cannot_be_revoked_counts_as_overdue_until_it_is() {
    const OVERDUE: &str = r#"moorline_grants_overdue{kind="SpannerDatabaseIamMember"}"#;
    let (team, probes) = (Team::on(Bed::spare(), "expiry-overdue"), Probes::new());
    team.bed.start(&["--http-address", &probes.0]);
    let team = granted(team);
    assert_eq!(probes.metric(OVERDUE), Some(0.0));
    team.google.inject(Fault::always("setIamPolicy", Effect::Error(503, "Down.".into())));
    team.reach(MEMBER, "one", until("ann", 1), "Retrying");
    team.until("the grant to be counted", || probes.metric(OVERDUE) == Some(1.0));
    team.google.heal();
    team.wait(MEMBER, "one", "Expired");
    team.until("the count to fall", || probes.metric(OVERDUE) == Some(0.0));

    let alerts = team.cluster().helm(&["template", &chart(), "--set=metrics.alerts.enabled=true"], "").unwrap();
    assert_contains(&alerts, "sum by (kind) (moorline_grants_overdue{");
}

fn with_a_standing_grant(name: &'static str) -> Team {
    let team = Team::new(name);
    let policy = json!({"bindings": [{"role": "roles/spanner.databaseUser", "members": ["user:ann@example.com"]}]});
    team.google.service().iam.plant(&format!("projects/{name}/instances/main/databases/orders"), policy);
    team
}

#[test]
fn temporary_access_takes_no_standing_access_away_without_adopt() {
    let team = with_a_standing_grant("expiry-standing");
    team.reach(MEMBER, "one", until("ann", 3600), "AlreadyExists");
    team.delete(MEMBER, "one");
    assert!(team.grants("ann"));
    team.reach(MEMBER, "one", with(until("ann", 3600), json!({"adopt": true})), "InSync");
    team.reach(MEMBER, "one", until("ann", 1), "Expired");
    assert!(!team.grants("ann"));
}

#[test]
fn an_expired_object_from_git_says_that_its_grant_is_still_there() {
    let team = with_a_standing_grant("expiry-restored");
    team.reach(MEMBER, "one", until("ann", -60), "Drifted");
    assert!(team.grants("ann"));
}

#[test]
fn a_deny_acl_cannot_expire() {
    let team = Team::new("expiry-deny");
    let deny = with(acl("eve", "orders"), json!({"permissionType": "DENY", "expiresAt": in_seconds(60)}));
    let refusal = team.cluster().apply(&team.manifest(ACL, "one", deny).to_string()).unwrap_err();
    assert_contains(&refusal.to_string(), "a Deny cannot expire");
}

#[test]
fn a_plan_shows_that_a_past_deadline_revokes_and_that_it_grants_nothing() {
    let team = granted(Team::new("expiry-plan"));
    let ended = [("one", "ann"), ("two", "bob")].map(|(name, who)| team.manifest(MEMBER, name, until(who, -1)));
    team.plan(&ended, &[]).says(&["REVOKE roles/spanner.databaseUser for user:ann", "grants nothing"]).hides("+ grant");
}
