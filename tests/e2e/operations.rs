//! Which of Google's failures are tried again, inside long operations and outside them.

use crate::{fault_support::*, support::*};

const COMPUTE_WORDS: &str = "could not be changed";
const COMPOSER_WORDS: &str = "could not be completed";

fn team(name: &'static str) -> Team {
    connected_team(Bed::shared(), name)
}

/// Declares a proxy whose operations fail with `code`, and returns its name.
fn failing_proxy(team: &Team, code: &'static str) -> String {
    let name = code.to_lowercase().replace('_', "-");
    team.google.service().compute.failing.insert(name.clone(), code);
    team.apply(PROXY, &name, proxy());
    name
}

fn creations(team: &Team, name: &str) -> usize {
    matching(team.google.calls(), "POST").iter().filter(|call| call.request.body["name"] == name).count()
}

/// Makes an environment, then edits it while its operations fail with `code`. Returns its name.
fn failing_update(team: &Team, code: u8) -> String {
    let name = format!("code-{code}");
    team.reach(ENVIRONMENT, &name, environment(), "InSync");
    team.google.service().composer.failing.insert(name.clone(), code);
    team.edit(ENVIRONMENT, &name, json!({"config": {"environmentSize": "ENVIRONMENT_SIZE_LARGE"}}));
    name
}

fn updates(team: &Team, name: &str) -> usize {
    matching(team.google.calls(), "PATCH").iter().filter(|call| call.path.ends_with(name)).count()
}

fn live_environment(team: &Team, name: &str) -> Value {
    let path = format!("/v1/projects/{}/locations/us-central1/environments/{name}", team.name);
    team.google.ask(Method::GET, &path, Value::Null).unwrap().body
}

#[test]
fn a_proxy_that_is_in_use_is_deleted_once_it_is_free() {
    let team = team("op-in-use");
    team.reach(PROXY, "shop", proxy(), "InSync");
    let path = "projects/op-in-use/regions/us-central1/targetHttpsProxies/shop";
    team.google.service().compute.in_use.insert(path.into());
    team.begin_delete(PROXY, "shop");
    team.wait_saying(PROXY, "shop", "Retrying", "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE");
    team.google.service().compute.in_use.clear();
    team.gone(PROXY, "shop");
    assert!(team.google.service().compute.proxies.is_empty());
}

#[test]
fn compute_operations_that_fail_for_a_passing_cause_are_tried_again() {
    let team = team("op-compute");
    for code in ["INTERNAL_ERROR", "RESOURCE_NOT_READY"] {
        let name = failing_proxy(&team, code);
        team.wait_saying(PROXY, &name, "Retrying", COMPUTE_WORDS);
        team.google.service().compute.failing.clear();
        team.wait(PROXY, &name, "InSync");
    }
    assert_eq!(team.google.service().compute.proxies.len(), 2);
}

#[test]
fn a_compute_operation_that_keeps_failing_is_tried_less_and_less_often() {
    let team = team("op-compute-pauses");
    assert_backs_off(&team, || drop(failing_proxy(&team, "INTERNAL_ERROR")), || creations(&team, "internal-error"));
}

#[test]
fn other_failed_compute_operations_are_final() {
    let team = team("op-compute-final");
    let names = ["INVALID_USAGE", "INVALID_FIELD_VALUE"].map(|code| failing_proxy(&team, code));
    names.iter().for_each(|name| drop(team.wait_saying(PROXY, name, "OperationFailed", COMPUTE_WORDS)));
    wait_for_two_renewals(&team);
    assert_eq!(names.map(|name| creations(&team, &name)), [1, 1]);
}

#[test]
fn composer_updates_that_fail_for_a_passing_cause_are_tried_again() {
    let team = team("op-composer");
    // DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED, ABORTED, INTERNAL and UNAVAILABLE.
    for code in [4, 8, 10, 13, 14] {
        let name = failing_update(&team, code);
        team.wait_saying(ENVIRONMENT, &name, "Retrying", COMPOSER_WORDS);
        team.google.service().composer.failing.clear();
        team.wait(ENVIRONMENT, &name, "InSync");
        assert_eq!(live_environment(&team, &name)["config"]["environmentSize"], "ENVIRONMENT_SIZE_LARGE");
    }
}

#[test]
fn a_composer_creation_that_leaves_a_broken_environment_is_not_repeated_unasked() {
    let team = team("op-composer-create");
    team.google.service().composer.failing.insert("etl".into(), 8);
    team.apply(ENVIRONMENT, "etl", with(environment(), json!({"deletionPolicy": "Delete"})));
    team.wait_saying(ENVIRONMENT, "etl", "OperationFailed", COMPOSER_WORDS);
    team.google.service().composer.failing.clear();
    wait_for_two_renewals(&team);
    // Another try would have to delete it first.
    assert_eq!(live_environment(&team, "etl")["state"], "ERROR");
}

#[test]
fn other_failed_composer_operations_are_final() {
    let team = team("op-composer-final");
    // INVALID_ARGUMENT, PERMISSION_DENIED and FAILED_PRECONDITION.
    let names = [3, 7, 9].map(|code| failing_update(&team, code));
    names.iter().for_each(|name| drop(team.wait_saying(ENVIRONMENT, name, "OperationFailed", COMPOSER_WORDS)));
    wait_for_two_renewals(&team);
    assert_eq!(names.map(|name| updates(&team, &name)), [1, 1, 1]);
}

#[test]
fn a_write_that_google_will_never_take_is_rejected() {
    let team = team("never-taken");
    for status in [405, 410, 413, 501] {
        let (name, words) = (format!("status-{status}"), format!("Refused with {status}"));
        team.google.inject(Fault::always(&format!("{name}:setIamPolicy"), Effect::Error(status, words.clone())));
        team.apply(MEMBER, &name, with(member("ann"), json!({"database": name})));
        team.wait_saying(MEMBER, &name, "Rejected", &words);
    }
}
