use std::collections::BTreeSet;

use super::*;

#[test]
fn a_producer_that_keeps_reconnecting_sees_no_failed_login_across_three_rotations() {
    let team = with_login("rotation-smooth", json!({"rotation": {"every": "720h", "overlap": "8s"}}));
    let application = team.application_with_access();
    let producer = application.keep_reconnecting(team.name).unwrap();
    let logins =
        || Vec::from_iter(producer.log().lines().filter_map(|it| it.strip_prefix("login ").map(str::to_owned)));
    team.until("a first login", || !logins().is_empty());
    let first = team.texts();
    team.edit(USER, LOGIN, json!({"rotation": {"every": "10s"}}));
    team.until("logins with four passwords", || {
        application.mount(&team.cluster().get(&team.secret_path()).unwrap()).unwrap();
        BTreeSet::from_iter(logins()).len() >= 4
    });
    team.edit(USER, LOGIN, json!({"rotation": {"every": "720h"}}));
    assert_eq!(Vec::from_iter(logins().into_iter().filter(|it| !it.starts_with("ok "))), NONE);
    assert!(!team.logs_in(&first, "password"));
}

/// Returns the Secret before and after the rotation. The overlap has an hour to run.
fn in_an_overlap(name: &'static str) -> (Team, [BTreeMap<String, String>; 2]) {
    overlapping(Team::with_kafka(name))
}

fn overlapping(team: Team) -> (Team, [BTreeMap<String, String>; 2]) {
    team.reach(USER, LOGIN, team.generated(json!({"rotation": {"every": "720h", "overlap": "1h"}})), "InSync");
    let (old, secret) = (team.texts(), team.cluster().get(&team.secret_path()).unwrap());
    let mut state = yaml(secret["metadata"]["annotations"]["moorline.dev/password-state"].as_str().unwrap());
    state["current"]["since"] = json!(in_seconds(-721 * 3600));
    let aged = json!({"metadata": {"annotations": {"moorline.dev/password-state": state.to_string()}}});
    team.cluster().request(Method::PATCH, &team.secret_path(), Some(&aged)).unwrap();
    let new = team.next_texts(&old);
    team.until("the overlap", || team.wait(USER, LOGIN, "InSync")["status"]["remote"]["overlapEndsAt"].is_string());
    (team, [old, new])
}

#[test]
fn the_old_password_works_during_the_overlap_and_fails_once_that_ends() {
    let (team, [old, new]) = in_an_overlap("rotation-overlap");
    assert_eq!([&old["mechanism"], &new["mechanism"]], ["SCRAM-SHA-512", "SCRAM-SHA-256"]);
    assert!(team.logs_in(&old, "password") && team.logs_in(&new, "password"));
    team.edit(USER, LOGIN, json!({"rotation": {"overlap": "1s"}}));
    team.until("the overlap to end", || !team.logs_in(&old, "password"));
    assert!(team.logs_in(&new, "password"));
    assert_lacks(&team.events(), "DriftRepaired");
}

#[test]
fn a_request_is_a_hard_cut_even_during_an_overlap() {
    let (team, [old, new]) = in_an_overlap("rotation-request");
    team.ask_for_rotation("leaked");
    let newest = team.next_texts(&new);
    assert!(team.logs_in(&newest, "password") && !team.logs_in(&new, "password"));
    team.until("the oldest password to stop", || !team.logs_in(&old, "password"));
}

#[test]
fn a_new_credential_that_kafka_loses_during_an_overlap_comes_back_and_the_old_one_is_left_alone() {
    let (team, [old, new]) = overlapping(Team::checking_kafka_drift("rotation-lost"));
    team.lose_credential(&new["mechanism"]);
    assert_eq!(team.texts(), new);
    assert!(team.logs_in(&new, "password") && team.logs_in(&old, "password"));
}

#[test]
fn a_deletion_during_an_overlap_takes_both_credentials() {
    let (team, _) = in_an_overlap("rotation-deleted");
    team.delete(USER, LOGIN);
    assert_lacks(&team.credentials(), "SCRAM");
}

#[test]
fn with_no_overlap_a_scheduled_rotation_is_a_hard_cut() {
    let team = with_login("rotation-cut", json!({}));
    let old = team.texts();
    team.edit(USER, LOGIN, json!({"rotation": {"every": "2s"}}));
    team.next_texts(&old);
    team.edit(USER, LOGIN, json!({"rotation": null}));
    team.wait(USER, LOGIN, "InSync");
    assert!(team.logs_in(&team.texts(), "password") && !team.logs_in(&old, "password"));
    assert_lacks(&team.credentials(), "SCRAM-SHA-256");
    team.until("the event", || team.events().contains("PasswordRotated"));
}

#[test]
fn an_overlap_ends_and_a_request_is_served_though_the_provider_no_longer_offers_the_present_mechanism() {
    let team = Team::alone("rotation-stranded");
    team.apply_all(&[providers::with_clients(providers::kafka("default", kafka().ports.plaintext), kafka())]);
    let (team, [old, new]) = overlapping(team);
    team.edit("KafkaProvider", "default", json!({"clients": {"mechanisms": ["SCRAM-SHA-512"]}}));
    team.wait(USER, LOGIN, "InvalidSpec");
    team.edit(USER, LOGIN, json!({"rotation": {"overlap": "1s"}}));
    team.until("the overlap to end", || !team.logs_in(&old, "password"));
    assert!(team.logs_in(&new, "password"));
    team.ask_for_rotation("leaked");
    assert!(team.logs_in(&team.next_texts(&new), "password"));
    team.until("the leaked password to stop", || !team.logs_in(&new, "password"));
}
