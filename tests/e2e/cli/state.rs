//! Made-up state files, for the providers and the tool that are not run here.

use super::offline;
use crate::support::*;

fn specs(flag: &str, state: &Value, words: &[&str]) -> Vec<Value> {
    let run = offline(&["import", flag, "-"], format!("\u{feff}{state:#}")).exits(0).says(words).hides("hunter2");
    offline(&["validate", "-f", "-"], &run.out).exits(0);
    run.manifests()
        .into_iter()
        .map(|it| with(it["spec"].clone(), json!({"deletionPolicy": null, "adopt": null})))
        .collect()
}

/// What the states of both tools hold.
fn expected() -> Vec<Value> {
    serde_saphyr::from_str(
        "
        - targetKind: workload
          gvc: prod
          targetLinks: [api]
          tags: {a_b: c}
          bindings: [{permissions: [view], principalLinks: [group/data]}]
        - principal: User:app
          operations: [Read, Write]
          resourceType: Topic
          resourceName: shop.
          patternType: Prefixed
        - {defaultClientId: true, producerByteRate: 1024}
        - {username: app, passwordSecretRef: {name: app-kafka, key: password}}
        - {name: Orders, partitions: 3, config: {retention.ms: '1000'}}
        ",
    )
    .unwrap()
}

fn terraform_state() -> Value {
    yaml(include_str!("../fixtures/terraform-state.yaml"))
}

/// A state with one of the fixture's lists of resources.
fn pulumi_state(list: &str) -> Value {
    let resource = |it: &Value| {
        let urn = format!("urn:pulumi:prod::shop::{}::it", it["type"].as_str().unwrap());
        with(it.clone(), json!({"urn": urn, "custom": true}))
    };
    let lists = yaml(include_str!("../fixtures/pulumi-resources.yaml"));
    let resources: Value = lists[list].as_array().unwrap().iter().map(resource).collect();
    json!({"version": 3, "deployment": {"resources": resources}})
}

#[test]
fn terraforms_state_is_read_through_modules_and_instances() {
    assert_eq!(specs("--terraform-state", &terraform_state(), &[]), expected());
}

#[test]
fn nothing_in_terraforms_state_is_dropped_in_silence() {
    let left_out = [
        "module.shop[0].kafka_acl.it[\"Any\"]: ",
        "random_password.it: ",
        "a deleted: member cannot be declared",
        "data.kafka_topic.it: ",
        "marks part of it as secret",
    ];
    offline(&["import", "--terraform-state", "-"], terraform_state().to_string()).exits(0).says(&left_out);
}

#[test]
fn a_state_of_another_version_is_refused() {
    offline(&["import", "--terraform-state", "-"], r#"{"version": 3}"#).exits(2).says(&["version 4"]);
}

#[test]
fn a_state_that_is_not_json_is_refused_but_not_shown() {
    offline(&["import", "--terraform-state", "-"], r#"{"password": hunter2}"#)
        .exits(2)
        .says(&["not JSON"])
        .hides("hunter2");
}

#[test]
fn pulumis_state_gives_the_same_manifests() {
    assert_eq!(specs("--pulumi-state", &pulumi_state("mixed"), &[]), expected());
}

#[test]
fn nothing_in_pulumis_state_is_dropped_in_silence() {
    let left_out = [
        "gcp:sql/user:User it: ",
        "CplnPolicy hidden: ",
        "CplnPolicy tagged: ",
        "KafkaTopic counted: ",
        "Quota it: the state marks",
        "left out: token",
    ];
    offline(&["import", "--pulumi-state", "-"], pulumi_state("mixed").to_string()).exits(0).says(&left_out);
}

#[test]
fn pulumis_google_resources_take_the_forms_of_googles_api() {
    let specs = specs("--pulumi-state", &pulumi_state("google"), &[]);
    let config = yaml(
        "
        privateEnvironmentConfig: {networkingType: PRIVATE}
        softwareConfig: {webServerPluginsMode: PLUGINS_DISABLED}
        ",
    );
    assert_eq!(specs[0]["config"], config);
    assert_eq!(specs[1]["resource"], "//cloudresourcemanager.googleapis.com/organizations/34");
    assert_eq!(specs[2]["condition"]["title"], "t");
    assert_eq!(specs[3]["database"], "orders");
}

#[test]
fn what_two_providers_of_one_service_made_stays_apart() {
    let topic = |alias: &str| {
        let provider = format!("provider[\"example.com/a/kafka\"]{alias}");
        let topic = yaml("{mode: managed, type: kafka_topic, name: it, instances: [{attributes: {name: orders}}]}");
        with(topic, json!({"provider": provider}))
    };
    let state = |resources: Value| json!({"version": 4, "resources": resources});
    assert_eq!(specs("--terraform-state", &state(json!([topic(".eu_west")])), &[]), [json!({})]);
    assert_eq!(
        specs("--terraform-state", &state(json!([topic(""), topic(".eu_west")])), &["one named eu-west"]),
        [json!({}), json!({"name": "orders", "providerRef": {"name": "eu-west"}})]
    );
}
