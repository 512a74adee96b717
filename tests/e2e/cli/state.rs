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

fn expected() -> Vec<Value> {
    vec![
        json!({"targetKind": "workload", "gvc": "prod", "targetLinks": ["api"], "tags": {"a_b": "c"}, "bindings": [{"permissions": ["view"], "principalLinks": ["group/data"]}]}),
        json!({"principal": "User:app", "operations": ["Read", "Write"], "resourceType": "Topic", "resourceName": "shop.", "patternType": "Prefixed"}),
        json!({"defaultClientId": true, "producerByteRate": 1024}),
        json!({"username": "app", "passwordSecretRef": {"name": "app-kafka", "key": "password"}}),
        json!({"name": "Orders", "partitions": 3, "config": {"retention.ms": "1000"}}),
    ]
}

#[test]
fn terraforms_state_is_read_through_modules_and_instances_and_nothing_is_dropped_in_silence() {
    let acl = |operation: &str| {
        json!({"attributes": {
        "acl_principal": "User:app", "acl_host": "*", "acl_operation": operation, "acl_permission_type": "Allow",
        "resource_type": "Topic", "resource_name": "shop.", "resource_pattern_type_filter": "Prefixed",
    }, "index_key": operation})
    };
    let one = |kind: &str, attributes: Value| json!({"mode": "managed", "type": kind, "name": "it", "instances": [{"attributes": attributes}]});
    let secret_condition = json!({"instances": [{
        "attributes": {"project": "acme-prod", "role": "roles/a.b", "member": "user:ann@example.com", "condition": [{"title": "t", "expression": "hunter2"}]},
        "sensitive_attributes": [[{"type": "get_attr", "value": "condition"}]],
    }]});
    let resources = json!([
        {"module": "module.shop[0]", "mode": "managed", "type": "kafka_acl", "name": "it", "instances": [acl("Write"), acl("Read"), acl("Any")]},
        one("kafka_topic", json!({"name": "Orders", "partitions": 3, "replication_factor": -1, "config": {"retention.ms": "1000"}})),
        one("kafka_quota", json!({"entity_type": "client-id", "entity_name": null, "config": {"producer_byte_rate": 1024.0}})),
        one("kafka_user_scram_credential", json!({"username": "app", "scram_mechanism": "SCRAM-SHA-512", "scram_iterations": 4096, "password": "hunter2"})),
        one("cpln_policy", json!({
            "name": "readers", "description": "readers", "target_kind": "workload", "gvc": "prod", "target": null, "target_links": ["api"],
            "target_query": [], "tags": {"a_b": "c"}, "binding": [{"permissions": ["view"], "principal_links": ["group/data"]}], "cpln_id": "1",
        })),
        one("google_project_iam_member", json!({"project": "acme", "role": "roles/a.b", "member": "deleted:user:a@example.com?uid=1"})),
        one("random_password", json!({"result": "hunter2"})),
        with(one("kafka_topic", json!({"name": "looked-up"})), json!({"mode": "data"})),
        with(one("google_project_iam_member", json!({})), secret_condition),
    ]);
    let listed = [
        "module.shop[0].kafka_acl.it[\"Any\"]: ",
        "random_password.it: ",
        "a deleted: member cannot be declared",
        "data.kafka_topic.it: ",
        "marks part of it as secret",
    ];
    assert_eq!(specs("--terraform-state", &json!({"version": 4, "resources": resources}), &listed), expected());
    offline(&["import", "--terraform-state", "-"], r#"{"version": 3}"#).exits(2).says(&["version 4"]);
    offline(&["import", "--terraform-state", "-"], r#"{"password": hunter2}"#)
        .exits(2)
        .says(&["not JSON"])
        .hides("hunter2");
}

#[test]
fn pulumis_state_gives_the_same_manifests() {
    let secret =
        json!({"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "plaintext": "\"hunter2\""});
    let one = |token: &str, outputs: Value| json!({"urn": format!("urn:pulumi:prod::shop::{token}::it"), "custom": true, "type": token, "outputs": outputs});
    let acl = |operation: &str| {
        one(
            "kafka:index/acl:Acl",
            json!({
                "aclPrincipal": "User:app", "aclHost": "*", "aclOperation": operation, "aclPermissionType": "Allow",
                "aclResourceType": "Topic", "aclResourceName": "shop.", "resourcePatternTypeFilter": "Prefixed",
            }),
        )
    };
    let state = |resources: Value| json!({"version": 3, "deployment": {"resources": resources}});
    let resources = json!([
        one("pulumi:providers:kafka", json!({"saslPassword": "hunter2"})),
        acl("Read"),
        acl("Write"),
        one(
            "kafka:index/topic:Topic",
            json!({"name": "Orders", "partitions": 3, "config": {"retention.ms": "1000", "token": secret}})
        ),
        one("kafka:index/quota:Quota", json!({"entityType": "client-id", "config": {"producer_byte_rate": "1024"}})),
        one(
            "kafka:index/userScramCredential:UserScramCredential",
            json!({"username": "app", "scramMechanism": "SCRAM-SHA-512", "password": secret})
        ),
        one(
            "cpln:index/policy:Policy",
            json!({
                "name": "readers", "targetKind": "workload", "gvc": "prod", "targetLinks": ["api"], "tags": {"a_b": "c"},
                "bindings": [{"permissions": ["view"], "principalLinks": ["group/data"]}],
            })
        ),
        one("cpln:index/policy:Policy", json!({"name": "hidden", "targetKind": "secret", "bindings": secret})),
        one("kafka:index/topic:Topic", json!({"name": "counted", "partitions": secret})),
        one("kafka:index/quota:Quota", json!({"entityType": "ip", "config": {"connection_creation_rate": secret}})),
        one("cpln:index/policy:Policy", json!({"name": "tagged", "targetKind": "secret", "tags": secret})),
        one("gcp:sql/user:User", json!({"password": secret})),
    ]);
    assert_eq!(
        specs(
            "--pulumi-state",
            &state(resources),
            &[
                "gcp:sql/user:User it: ",
                "CplnPolicy hidden: ",
                "CplnPolicy tagged: ",
                "KafkaTopic counted: ",
                "Quota it: the state marks",
                "left out: token"
            ]
        ),
        expected()
    );

    let grant = |place: Value| with(place, json!({"role": "roles/a.b", "member": "allUsers", "members": ["allUsers"]}));
    let config = json!({"enablePrivateEnvironment": true, "resilienceMode": "STANDARD_RESILIENCE", "softwareConfig": {"webServerPluginsMode": "DISABLED"}, "airflowUri": "x"});
    let google = json!([
        one(
            "gcp:composer/environment:Environment",
            json!({"name": "etl", "project": "acme", "region": "us-central1", "config": config, "effectiveLabels": secret})
        ),
        one("gcp:organizations/iAMBinding:IAMBinding", grant(json!({"orgId": "34"}))),
        one(
            "gcp:projects/iAMMember:IAMMember",
            grant(json!({"project": "acme", "condition": {"title": "t", "expression": "true"}}))
        ),
        one(
            "gcp:spanner/databaseIAMMember:DatabaseIAMMember",
            grant(json!({"project": "acme", "instance": "main", "database": "orders"}))
        ),
    ]);
    let specs = specs("--pulumi-state", &state(google), &[]);
    assert_eq!(
        specs[0]["config"],
        json!({"privateEnvironmentConfig": {"networkingType": "PRIVATE"}, "softwareConfig": {"webServerPluginsMode": "PLUGINS_DISABLED"}})
    );
    assert_eq!(specs[1]["resource"], "//cloudresourcemanager.googleapis.com/organizations/34");
    assert_eq!((&specs[2]["condition"]["title"], &specs[3]["database"]), (&json!("t"), &json!("orders")));
}

#[test]
fn what_two_providers_of_one_service_made_stays_apart() {
    let topic = |alias: &str| {
        let provider = format!("provider[\"example.com/a/kafka\"]{alias}");
        json!({"mode": "managed", "type": "kafka_topic", "name": "it", "provider": provider, "instances": [{"attributes": {"name": "orders"}}]})
    };
    let state = |resources: Value| json!({"version": 4, "resources": resources});
    assert_eq!(specs("--terraform-state", &state(json!([topic(".eu_west")])), &[]), [json!({})]);
    assert_eq!(
        specs("--terraform-state", &state(json!([topic(""), topic(".eu_west")])), &["one named eu-west"]),
        [json!({}), json!({"name": "orders", "providerRef": {"name": "eu-west"}})]
    );
}
