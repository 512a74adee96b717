//! An API server, or a proxy in front of it, that refuses or delays single calls.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use crate::{
    api_gate::{ApiGate, Obstacle},
    fault_support::*,
    support::*,
};

/// On a bed that these tests share, so an obstacle must name the team's namespace.
fn team_at_gate(name: &'static str) -> (Team, &'static ApiGate) {
    static SHARED: LazyLock<(Arc<Bed>, ApiGate)> = LazyLock::new(|| {
        let (bed, gate) = gated_bed();
        bed.start(&[]);
        (bed, gate)
    });
    (connected_team(SHARED.0.clone(), name), &SHARED.1)
}

/// Refuses the calls on `path` until the object shows a failure, then waits for it to recover by itself.
#[track_caller]
fn outlast(team: &Team, gate: &ApiGate, path: &str, status: u16, kind: &str, spec: Value) -> Value {
    gate.always("*", path, Obstacle::Refuse(status));
    team.apply(kind, "one", spec);
    team.until("the refusal to show", || {
        let object = team.get(kind, "one");
        let reason = object["status"]["conditions"][0]["reason"].as_str();
        gate.calls("*", path) > 0 && matches!(reason, Some("Retrying" | "Rejected" | "NotPermitted"))
    });
    gate.heal(path);
    team.wait(kind, "one", "InSync")
}

#[track_caller]
fn assert_outputs_outlast(name: &'static str, status: u16) {
    let (team, gate) = team_at_gate(name);
    let path = format!("/api/v1/namespaces/{name}/configmaps");
    let spec = with(proxy(), json!({"writeOutputsTo": {"configMap": "shop"}}));
    let object = outlast(&team, gate, &path, status, PROXY, spec);
    assert_eq!(team.cluster().get(&format!("{path}/shop")).unwrap()["data"], object["status"]["remote"]);
}

#[test]
fn outputs_are_written_after_a_passing_401() {
    assert_outputs_outlast("outputs-401", 401);
}

#[test]
fn outputs_are_written_after_a_passing_429() {
    assert_outputs_outlast("outputs-429", 429);
}

/// On a bed of its own, since a cluster has one Kafka provider.
#[track_caller]
fn assert_password_outlasts(name: &'static str, status: u16) {
    let (team, gate) = gated_team(name);
    add_kafka(&team);
    team.store_password("login", "patient-Pa55");
    team.bed.start(&[]);
    team.wait("KafkaProvider", "default", "InSync");
    outlast(&team, &gate, &format!("/namespaces/{name}/secrets/login"), status, USER, scram_user(name));
    kafka().log_in("SCRAM-SHA-512", name, "patient-Pa55").unwrap();
}

#[test]
fn a_tenants_secret_is_read_after_a_passing_401() {
    assert_password_outlasts("secret-401", 401);
}

#[test]
fn a_tenants_secret_is_read_after_a_passing_429() {
    assert_password_outlasts("secret-429", 429);
}

#[track_caller]
fn assert_write_is_logged_and_repeated(name: &'static str, subresource: &str, status: u16) {
    let (team, gate) = team_at_gate(name);
    gate.once("PATCH", &(team.path(MEMBER, "one") + subresource), Obstacle::Refuse(status));
    team.reach(MEMBER, "one", member("ann"), "InSync");
    assert!(team.grants("ann"));
    let (log, object) = (team.bed.log(), format!("{name}/one"));
    assert!(log.lines().any(|line| line.contains("WARN") && line.contains(&object)), "no warning names {object}");
}

#[test]
fn a_404_on_a_write_with_no_newer_version_is_logged_and_tried_again() {
    assert_write_is_logged_and_repeated("write-404", "", 404);
}

#[test]
fn a_409_on_a_write_with_no_newer_version_is_logged_and_tried_again() {
    assert_write_is_logged_and_repeated("write-409", "/status", 409);
}

#[test]
fn a_leader_whose_lease_calls_are_slow_goes_on_leading() {
    let (team, gate) = gated_team("slow-lease");
    let probes = Probes::new();
    team.bed.start(&["--families=google", "--lease-duration=20s", "--http-address", &probes.0]);
    team.wait("GoogleProvider", team.name, "InSync");
    // A read and a write then take longer than the 4 s between renewals, and still end well before the deadline.
    gate.always("*", LEASE, Obstacle::Delay(Duration::from_millis(2100)));
    let writes = gate.calls("PUT", LEASE);
    team.until("three renewals", || gate.calls("PUT", LEASE) > writes + 3);
    let log = team.bed.log();
    assert!(!log.contains("no longer leading"), "{}", testbed::process::tail(&log, 10));
    assert_eq!(probes.metric(r#"moorline_leader{family="google"}"#), Some(1.0));
}
