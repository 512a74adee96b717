use std::time::Duration;

use crate::support::*;

fn live(team: &Team, name: &str) -> Value {
    let path = format!("/v1/projects/{}/locations/us-central1/environments/{name}", team.name);
    team.google.ask(Method::GET, &path, Value::Null).unwrap().body
}

fn masks(team: &Team) -> Vec<String> {
    let patches = matching(team.google.calls(), "PATCH");
    assert_eq!(failures(patches.clone()), NONE);
    patches.iter().map(|call| call.request.query["updateMask"].replace("config.", "")).collect()
}

fn config(config: Value) -> Value {
    with(environment(), json!({"config": config}))
}

fn fixture(name: &str) -> Value {
    yaml(include_str!("fixtures/composer.yaml"))[name].take()
}

fn create_by_hand(team: &Team, name: &str, body: Value) {
    let parent = format!("projects/{}/locations/us-central1/environments", team.name);
    let body = with(body, json!({"name": format!("{parent}/{name}")}));
    assert_eq!(team.google.ask(Method::POST, &format!("/v1/{parent}"), body).unwrap().status, 200);
    team.until("it to run", || live(team, name)["state"] == "RUNNING");
}

#[test]
fn nothing_that_the_service_rewrites_causes_a_second_write() {
    let team = Team::new("composer-quiet");
    team.apply(ENVIRONMENT, "two", with(environment(), fixture("rewritten-2")));
    team.reach(ENVIRONMENT, "three", with(environment(), fixture("rewritten-3")), "InSync");
    team.wait(ENVIRONMENT, "two", "InSync");
    ["two", "three"].iter().for_each(|name| team.request(ENVIRONMENT, name));
    assert_eq!(masks(&team), ["softwareConfig.pypiPackages.numpy,softwareConfig.pypiPackages.pandas"]);
    let packages = &live(&team, "three")["config"]["softwareConfig"]["pypiPackages"];
    assert_eq!(*packages, json!({"numpy": "", "pandas": ">=2"}));
}

#[test]
fn status_shows_what_the_service_chose() {
    let team = Team::new("composer-status");
    let spec = with(environment(), fixture("rewritten-3"));
    let remote = team.reach(ENVIRONMENT, "etl", spec, "InSync")["status"]["remote"].take();
    assert_eq!(remote["imageVersion"], "composer-3-airflow-2.10.5-build.11");
    assert_eq!(remote["airflowUri"], live(&team, "etl")["config"]["airflowUri"]);
    assert_eq!(remote["dagGcsPrefix"], "gs://dags/dags");
}

/// Creates an environment, makes the fixture's changes, and requires its masks in order.
#[track_caller]
fn assert_masks(team: &Team, name: &str) {
    let case = fixture(name);
    let network = json!({"network": "vpc", "subnetwork": "s"});
    let spec = config(json!({"softwareConfig": {"imageVersion": case["image"]}, "nodeConfig": network}));
    team.reach(ENVIRONMENT, "etl", spec.clone(), "InSync");
    let before = masks(team).len();
    let changed = with(spec, json!({"config": case["changes"], "labels": {"team": "data"}}));
    team.reach(ENVIRONMENT, "etl", changed, "InSync");
    assert_eq!(json!(masks(team)[before..]), case["masks"]);
}

#[test]
fn every_update_mask_of_composer_3_is_sent_in_an_operation_of_its_own() {
    assert_masks(&Team::new("composer-masks-3"), "masks-3");
}

#[test]
fn every_update_mask_of_composer_2_is_sent_in_an_operation_of_its_own() {
    assert_masks(&Team::new("composer-masks-2"), "masks-2");
}

#[test]
fn every_update_mask_of_composer_1_is_sent_in_an_operation_of_its_own() {
    assert_masks(&Team::new("composer-masks-1"), "masks-1");
}

#[test]
fn a_change_to_one_workload_setting_keeps_the_others() {
    let team = Team::new("composer-workloads");
    let spec = config(json!({"softwareConfig": {"imageVersion": "composer-3-airflow-2.10"}}));
    team.reach(ENVIRONMENT, "etl", spec, "InSync");
    team.edit(ENVIRONMENT, "etl", json!({"config": {"workloadsConfig": {"worker": {"maxCount": 6}}}}));
    team.wait(ENVIRONMENT, "etl", "InSync");
    let workloads = &live(&team, "etl")["config"]["workloadsConfig"];
    assert_eq!(workloads["worker"]["maxCount"], 6);
    assert_eq!(workloads["worker"]["storageGb"], 10);
    assert_eq!(workloads["scheduler"]["count"], 1);
}

#[test]
fn the_value_of_a_variable_is_in_no_log_or_event() {
    let team = Team::new("composer-hides");
    team.reach(ENVIRONMENT, "etl", environment(), "InSync");
    let spec = config(json!({"softwareConfig": {"envVariables": {"API_KEY": "s3cret-value"}}}));
    team.reach(ENVIRONMENT, "etl", spec, "InSync");
    team.until("the event", || team.events().contains("OperationSucceeded"));
    assert!(!team.bed.log().contains("s3cret-value"), "the log shows the value");
    assert_lacks(&team.events(), "s3cret-value");
}

fn keys_of(who: &str) -> Value {
    with(environment(), json!({"labels": {who: "x"}, "config": {"softwareConfig": {"envVariables": {who: "x"}}}}))
}

/// A team whose object `etl` names an environment that someone else made.
fn with_existing(name: &'static str) -> Team {
    let team = Team::new(name);
    create_by_hand(&team, "etl", keys_of("theirs"));
    team.reach(ENVIRONMENT, "etl", keys_of("ours"), "AlreadyExists");
    team
}

fn with_adopted(name: &'static str) -> Team {
    let team = with_existing(name);
    team.edit(ENVIRONMENT, "etl", json!({"adopt": true}));
    team.wait(ENVIRONMENT, "etl", "InSync");
    team
}

#[test]
fn observing_shows_the_differences_and_writes_nothing() {
    let team = with_existing("composer-observe");
    team.edit(ENVIRONMENT, "etl", json!({"managementPolicy": "Observe"}));
    let pending = &team.wait(ENVIRONMENT, "etl", "Drifted")["status"]["pendingChanges"];
    assert_eq!(pending[0], json!({"field": "labels.ours", "desired": "x"}));
    assert_eq!(masks(&team), NONE);
}

#[test]
fn adopting_what_was_observed_records_its_id_and_only_the_declared_keys() {
    let team = with_existing("composer-record");
    team.edit(ENVIRONMENT, "etl", json!({"managementPolicy": "Observe"}));
    team.wait(ENVIRONMENT, "etl", "Drifted");
    team.edit(ENVIRONMENT, "etl", json!({"managementPolicy": "Manage", "adopt": true}));
    let id = format!("environment|id|{}", live(&team, "etl")["uuid"].as_str().unwrap());
    let record = json!(["environment", "environment|envVariables|ours", id, "environment|labels|ours"]);
    assert_eq!(team.wait(ENVIRONMENT, "etl", "InSync")["status"]["claimed"], record);
}

#[test]
fn dropping_keys_from_the_spec_keeps_the_keys_of_others() {
    let team = with_adopted("composer-keys");
    team.reach(ENVIRONMENT, "etl", environment(), "InSync");
    let environment = live(&team, "etl");
    assert_eq!(environment["config"]["softwareConfig"]["envVariables"], json!({"theirs": "x"}));
    assert_eq!(Vec::from_iter(environment["labels"].as_object().unwrap().keys()), ["moorline-owner", "theirs"]);
}

#[test]
fn a_change_to_a_fixed_field_writes_and_replaces_nothing() {
    let team = with_adopted("composer-fixed");
    let (writes, uuid) = (masks(&team), live(&team, "etl")["uuid"].take());
    for fixed in [
        json!({"nodeConfig": {"serviceAccount": "other@x.com"}}),
        json!({"softwareConfig": {"imageVersion": "composer-3-airflow-2.9"}}),
    ] {
        team.reach(ENVIRONMENT, "etl", config(fixed), "ImmutableField");
    }
    assert_eq!(masks(&team), writes);
    assert_eq!(live(&team, "etl")["uuid"], uuid);
}

#[test]
fn deleting_the_object_leaves_the_environment_by_default() {
    let team = with_adopted("composer-orphan");
    let (writes, uuid) = (masks(&team), live(&team, "etl")["uuid"].take());
    team.delete(ENVIRONMENT, "etl");
    assert_eq!(masks(&team), writes);
    assert_eq!(live(&team, "etl")["uuid"], uuid);
}

#[test]
fn deleting_the_object_deletes_the_environment_when_its_policy_says_so() {
    let team = Team::new("composer-delete");
    team.reach(ENVIRONMENT, "etl", with(environment(), json!({"deletionPolicy": "Delete"})), "InSync");
    team.delete(ENVIRONMENT, "etl");
    assert_eq!(live(&team, "etl")["error"]["code"], 404);
}

#[test]
fn a_rejected_create_is_sent_again_once_the_spec_is_fixed() {
    let team = Team::new("composer-rejected");
    team.reach(ENVIRONMENT, "etl", config(json!({"nodeConfig": null})), "Rejected");
    team.reach(ENVIRONMENT, "etl", environment(), "InSync");
}

#[test]
fn a_failed_create_is_reported_and_tried_again_on_request() {
    let team = Team::new("composer-capacity");
    team.google.service().composer.out_of_capacity = true;
    team.apply(ENVIRONMENT, "etl", with(environment(), json!({"deletionPolicy": "Delete"})));
    team.wait_saying(ENVIRONMENT, "etl", "OperationFailed", "enough resources");
    team.google.service().composer.out_of_capacity = false;
    team.request(ENVIRONMENT, "etl");
    team.wait(ENVIRONMENT, "etl", "InSync");
}

#[test]
fn a_failed_update_is_not_repeated_and_holds_up_no_other_change() {
    let team = Team::new("composer-fails");
    team.apply(ENVIRONMENT, "etl", config(json!({"softwareConfig": {"pypiPackages": {"missing-package": ""}}})));
    team.wait_saying(ENVIRONMENT, "etl", "OperationFailed", "Failed to install Python packages");
    team.edit(ENVIRONMENT, "etl", json!({"config": {"environmentSize": "ENVIRONMENT_SIZE_LARGE"}}));
    team.wait(ENVIRONMENT, "etl", "OperationFailed");
    assert_eq!(masks(&team), ["softwareConfig.pypiPackages.missing-package", "environmentSize"]);
    team.edit(ENVIRONMENT, "etl", json!({"config": {"softwareConfig": null}}));
    team.wait(ENVIRONMENT, "etl", "InSync");
}

#[test]
fn a_restart_in_mid_create_resumes_it_though_the_operations_name_was_never_saved() {
    let team = Team::alone("composer-restart");
    ["a", "b", "c"].iter().for_each(|name| create_by_hand(&team, name, environment()));
    team.google.service().composer.operation_time = Duration::from_hours(1);
    team.google.inject(Fault::once("POST", Effect::Slow(2000)));
    team.apply(ENVIRONMENT, "etl", config(json!({"softwareConfig": {"pypiPackages": {"pandas": ""}}})));
    team.until("the create to be sent", || team.google.faults_left() == 0);
    team.bed.kill();
    team.until("the create to land", || live(&team, "etl")["state"] == "CREATING");
    assert_eq!(team.get(ENVIRONMENT, "etl")["status"]["operation"], Value::Null);
    team.bed.start(&[]);
    team.until("the operation to be found", || {
        team.get(ENVIRONMENT, "etl")["status"]["operation"]["action"] == "Create"
    });
    let status = &team.wait(ENVIRONMENT, "etl", "Creating")["status"];
    assert_eq!(status["remote"]["state"], "CREATING");
    assert_eq!(status["pendingChanges"][0]["field"], "config.softwareConfig.pypiPackages.pandas");
    team.google.service().composer.forget_operations();
    team.google.service().composer.operation_time = Duration::ZERO;
    team.wait(ENVIRONMENT, "etl", "InSync");
    let creates = matching(team.google.calls(), "POST").len();
    assert!(creates <= 1, "it was created {creates} times");
    assert_eq!(masks(&team), ["softwareConfig.pypiPackages.pandas"]);
}
