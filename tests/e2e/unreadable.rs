//! Objects that the API server stores, but that a JSON parser or a time library will not take.

use serde::Deserialize;
use testbed::operator::NAMESPACE;

use crate::{fault_support::*, support::*};

/// Later than jiff's last timestamp.
const FAR_FUTURE: &str = "9999-12-31T23:59:59Z";

fn running_team(name: &'static str) -> Team {
    connected_team(Bed::own(), name)
}

fn topic_exists(name: &str) -> bool {
    kafka().tool("kafka-topics", &["--list"]).unwrap().lines().any(|line| line == name)
}

/// An object with no spec, since the tests' parser has the same limit as the operator's.
#[derive(Deserialize)]
struct Shallow {
    status: Value,
}

fn topic_status(team: &Team) -> anyhow::Result<Value> {
    let text = team.cluster().request(Method::GET, &team.path(TOPIC, team.name), None)?;
    Ok(serde_json::from_str::<Shallow>(&text)?.status)
}

/// Makes a topic with the team's name, and returns its record.
fn sync_topic(team: &Team, deletion_policy: &str) -> Value {
    add_kafka(team);
    let spec = json!({"config": {"retention.ms": 100_000}, "deletionPolicy": deletion_policy});
    team.reach(TOPIC, team.name, spec, "InSync")["status"]["claimed"].take()
}

fn deepen_topic(team: &Team) {
    let deep = (0..130).fold(json!(1), |inner, _| json!([inner]));
    team.edit(TOPIC, team.name, json!({"config": {"segment.ms": deep}}));
}

fn with_deep_topic(name: &'static str, deletion_policy: &str) -> Team {
    let team = running_team(name);
    sync_topic(&team, deletion_policy);
    deepen_topic(&team);
    team
}

#[track_caller]
fn wait_for_invalid_spec(team: &Team) -> Value {
    team.eventually("the topic to be InvalidSpec", || {
        let status = topic_status(team)?;
        anyhow::ensure!(status["conditions"][0]["reason"] == "InvalidSpec", "{status}");
        Ok(status)
    })
}

#[track_caller]
fn delete_deep_topic(team: &Team) {
    team.begin_delete(TOPIC, team.name);
    team.until("the object to go", || topic_status(team).is_err_and(|error| error.to_string().starts_with("404")));
}

#[test]
fn a_spec_that_becomes_too_deep_is_invalid_and_keeps_its_record() {
    let team = running_team("deep-edit");
    let record = sync_topic(&team, "Delete");
    deepen_topic(&team);
    assert_eq!(wait_for_invalid_spec(&team)["claimed"], record);
}

#[test]
fn a_spec_that_is_too_deep_at_the_start_is_invalid_and_keeps_its_record() {
    let team = running_team("deep-start");
    let record = sync_topic(&team, "Delete");
    stop(&team);
    deepen_topic(&team);
    team.bed.start(&[]);
    assert_eq!(wait_for_invalid_spec(&team)["claimed"], record);
    assert!(topic_exists(team.name));
}

#[test]
fn a_spec_that_is_too_deep_stops_no_other_object() {
    let team = with_deep_topic("deep-others", "Delete");
    restart(&team);
    team.reach(TOPIC, "deep-neighbour", json!({}), "InSync");
    assert!(topic_exists("deep-neighbour"));
}

#[test]
fn deleting_an_object_whose_spec_is_too_deep_removes_what_it_made() {
    let team = with_deep_topic("deep-delete", "Delete");
    restart(&team);
    delete_deep_topic(&team);
    team.until("the topic to go", || !topic_exists(team.name));
}

#[test]
fn deleting_an_object_whose_spec_is_too_deep_still_obeys_orphan() {
    let team = with_deep_topic("deep-orphan", "Orphan");
    restart(&team);
    delete_deep_topic(&team);
    assert!(topic_exists(team.name));
}

#[test]
fn a_plan_is_not_stopped_by_another_objects_deep_spec() {
    let team = with_deep_topic("deep-plan", "Delete");
    team.plan(&[team.manifest(TOPIC, "deep-planned", json!({}))], &[]).exits(1).says(&["create", "deep-planned"]);
}

/// Gives the object a label whose manager says that it wrote it in the year 9999.
#[track_caller]
fn postdate(team: &Team, path: &str) {
    let patch = |metadata: Value| team.cluster().request(Method::PATCH, path, Some(&json!({"metadata": metadata})));
    patch(json!({"labels": {"postdated": "yes"}})).unwrap();
    let entry = json!({
        "manager": "wrong-clock", "operation": "Update", "time": FAR_FUTURE,
        "apiVersion": team.cluster().get(path).unwrap()["apiVersion"],
        "fieldsType": "FieldsV1", "fieldsV1": {"f:metadata": {"f:labels": {"f:postdated": {}}}},
    });
    let stored = patch(json!({"managedFields": [entry]})).unwrap();
    assert!(stored.contains(FAR_FUTURE), "the API server did not keep the time: {stored}");
}

#[test]
fn an_object_with_a_far_future_time_is_served_as_usual() {
    let team = running_team("future-object");
    team.reach(MEMBER, "one", member("ann"), "InSync");
    postdate(&team, &team.path(MEMBER, "one"));
    restart(&team);
    team.reach(MEMBER, "one", member("bob"), "InSync");
    assert!(team.grants("bob"));
    assert!(!team.grants("ann"));
}

#[test]
fn a_far_future_time_on_another_kind_holds_no_revocation() {
    let team = running_team("future-other");
    team.reach(MEMBER, "one", member("ann"), "InSync");
    team.reach(BUCKET_MEMBER, "other", bucket_member("bob"), "InSync");
    postdate(&team, &team.path(BUCKET_MEMBER, "other"));
    team.delete(MEMBER, "one");
    assert!(!team.grants("ann"));
}

#[track_caller]
fn assert_grants_despite(name: &'static str, path: &str) {
    let team = connected_team(Bed::idle(), name);
    postdate(&team, path);
    team.bed.start(&[]);
    team.reach(MEMBER, "one", member("ann"), "InSync");
    assert!(team.grants("ann"));
}

#[test]
fn a_provider_with_a_far_future_time_is_used_as_usual() {
    assert_grants_despite("future", "/apis/moorline.dev/v1alpha1/googleproviders/future");
}

#[test]
fn a_providers_secret_with_a_far_future_time_is_used_as_usual() {
    assert_grants_despite("future", &format!("/api/v1/namespaces/{NAMESPACE}/secrets/future-google"));
}

#[test]
fn a_namespace_with_a_far_future_time_is_served_as_usual() {
    assert_grants_despite("future", "/api/v1/namespaces/future");
}

#[test]
fn a_tenants_secret_with_a_far_future_time_is_used_as_usual() {
    let team = connected_team(Bed::idle(), "future-login");
    add_kafka(&team);
    team.store_password("login", "postdated-Pa55");
    postdate(&team, "/api/v1/namespaces/future-login/secrets/login");
    team.bed.start(&[]);
    team.reach(USER, "one", scram_user("postdated"), "InSync");
    kafka().log_in("SCRAM-SHA-512", "postdated", "postdated-Pa55").unwrap();
}

#[test]
fn a_config_map_with_a_far_future_time_is_deleted_as_usual() {
    let (team, path) = (running_team("future-outputs"), "/api/v1/namespaces/future-outputs/configmaps/old");
    let writing_to = |name: &str| with(proxy(), json!({"writeOutputsTo": {"configMap": name}}));
    team.reach(PROXY, "shop", writing_to("old"), "InSync");
    postdate(&team, path);
    restart(&team);
    team.reach(PROXY, "shop", writing_to("new"), "InSync");
    // Only the watch knows of the old one, and a pass does not wait for that watch.
    team.until("the old ConfigMap to go", || {
        team.request(PROXY, "shop");
        team.cluster().get(path).is_err_and(|error| error.to_string().starts_with("404"))
    });
}

#[test]
fn a_plan_is_not_stopped_by_a_far_future_time() {
    let team = running_team("future-plan");
    team.reach(MEMBER, "one", member("ann"), "InSync");
    for path in [&team.path(MEMBER, "one"), &team.path("GoogleProvider", team.name), "/api/v1/namespaces/future-plan"] {
        postdate(&team, path);
    }
    team.plan(&[team.manifest(MEMBER, "one", member("bob"))], &[]).exits(1).says(&["user:ann@", "user:bob@"]);
}
