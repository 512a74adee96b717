//! How a collection is read, and what comes of it in status.

use super::*;

const TOPICS: usize = 12;

/// Returns the reads of one drift check over many topics, after `prepare` and the loss of one topic.
fn drift_check(name: &'static str, prepare: impl FnOnce(&Team)) -> Vec<String> {
    let (team, names) = (team(name), Vec::from_iter((0..TOPICS).map(|n| format!("topic-{n}"))));
    team.apply_all(&names.iter().map(|name| team.manifest(PUBSUB_TOPIC, name, json!({}))).collect::<Vec<_>>());
    names.iter().for_each(|name| _ = team.wait(PUBSUB_TOPIC, name, "InSync"));
    prepare(&team);
    team.ask(Method::DELETE, "/v1/projects/{}/topics/topic-7", Value::Null);
    let before = team.google.calls().len();
    team.edit("GoogleProvider", name, json!({"driftInterval": "23h"}));
    team.until("the topic to be back", || team.in_google().len() == TOPICS);
    let calls = team.google.calls().split_off(before).into_iter().filter(|call| call.path != "/token");
    calls.take_while(|call| call.method == "GET").map(|call| call.path.rsplit('/').next().unwrap().to_owned()).collect()
}

#[test]
fn a_drift_check_lists_and_confirms_an_absence_by_a_read() {
    let mut reads = drift_check("strict-reads-list", |_| {});
    reads.sort();
    reads.dedup();
    assert_eq!(reads, ["topic-7", "topics"]);
}

#[test]
fn each_entry_is_read_if_the_list_is_forbidden() {
    let reads = drift_check("strict-reads-each", |team| team.google.service().resources.forbid_lists(team.name));
    assert!((0..TOPICS).all(|n| reads.contains(&format!("topic-{n}"))), "{reads:?}");
}

#[test]
fn outputs_reach_a_config_map() {
    const ADDRESS: &str = "ComputeAddress";
    let team = team("strict-reads-outputs");
    team.reach(ADDRESS, "front", json!({"writeOutputsTo": {"configMap": "front"}}), "InSync");
    let map = team.cluster().get(&format!("/api/v1/namespaces/{}/configmaps/front", team.name)).unwrap();
    assert_eq!(map["data"]["address"].as_str().unwrap(), team.remote(ADDRESS, "front")["address"]);
}

#[test]
fn plan_shows_a_field_that_is_taken_out_as_a_removal() {
    let team = team("strict-reads-plan");
    team.reach("IamServiceAccount", "checkout", example_spec("IamServiceAccount"), "InSync");
    let edited = team.manifest("IamServiceAccount", "checkout", json!({"displayName": "Checkout"}));
    team.plan(&[edited], &[]).says(&["description: Takes orders and payments -> absent"]);
}

#[test]
fn validate_warns_of_an_unknown_enum_value_and_accepts_it() {
    let spec = json!({"routingConfig": {"routingMode": "PLANETARY"}});
    let manifest =
        json!({"apiVersion": "moorline.dev/v1alpha1", "kind": NETWORK, "metadata": {"name": "main"}, "spec": spec});
    crate::cli::offline(&["validate", "-f", "-"], manifest.to_string()).exits(0).says(&[
        "warning",
        "PLANETARY",
        "GLOBAL, REGIONAL",
    ]);
}
