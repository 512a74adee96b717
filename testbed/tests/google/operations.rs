//! Operations, and what a test can do to them.

use crate::support::*;

#[test]
fn a_change_shows_only_when_its_operation_ends() {
    let cloud = Cloud::new();
    cloud.network();
    cloud.0.service().resources.hold_operations();
    let operation = cloud.ok(&format!("PATCH {NETWORK}"), json!({"mtu": 1500}));
    assert_eq!((&cloud.poll(&operation)["status"], &cloud.get(NETWORK)["mtu"]), (&json!("RUNNING"), &Value::Null));
    cloud.0.service().resources.release_operations();
    assert_eq!((&cloud.poll(&operation)["status"], &cloud.get(NETWORK)["mtu"]), (&json!("DONE"), &json!(1500)));
}

#[test]
fn what_is_still_being_created_cannot_be_named() {
    let cloud = Cloud::new();
    cloud.0.service().resources.hold_operations();
    cloud.network();
    let router = json!({"name": "edge", "network": "global/networks/main"});
    cloud.refuses(&format!("POST {REGION}/routers"), router, 400, "resourceNotReady");
}

#[test]
fn a_failed_create_leaves_nothing() {
    let cloud = Cloud::new();
    cloud.0.service().resources.fail_next_operation(503, "Try again.");
    assert_eq!(cloud.poll(&cloud.sql_instance())["error"]["errors"][0]["message"], "Try again.");
    cloud.refuses(&format!("GET {SQL}"), Value::Null, 404, "instanceDoesNotExist");
}

#[test]
fn a_repeated_request_id_gets_the_first_operation() {
    let cloud = Cloud::new();
    let line = format!("POST {NETWORKS}?requestId=5f0c3a52-9d1e-4b7a-8c55-0a1b2c3d4e5f");
    let insert = || cloud.ok(&line, json!({"name": "main", "autoCreateSubnetworks": false}))["name"].clone();
    assert_eq!(insert(), insert());
}

#[test]
fn a_sql_instance_and_its_databases_take_turns() {
    let cloud = Cloud::new();
    cloud.sql_instance();
    cloud.0.service().resources.hold_operations();
    cloud.ok(&format!("POST {SQL}/databases"), json!({"name": "orders"}));
    cloud.refuses(&format!("POST {SQL}/databases"), json!({"name": "invoices"}), 409, "operationInProgress");
    cloud.refuses(&format!("PATCH {SQL}"), json!({}), 409, "operationInProgress");
}

#[test]
fn a_new_tier_restarts_a_sql_instance_and_a_label_does_not() {
    let cloud = Cloud::new();
    cloud.sql_instance();
    let restarts_after = |settings| {
        cloud.ok(&format!("PATCH {SQL}"), json!({"settings": settings}));
        cloud.0.service().resources.restarts(PROJECT, "main")
    };
    assert_eq!(restarts_after(json!({"userLabels": {"team": "shop"}})), 0);
    assert_eq!(restarts_after(json!({"tier": "db-g1-small"})), 1);
}

#[test]
fn a_repeated_statement_fails_its_operation_after_those_before_it() {
    let cloud = Cloud::new();
    let database = cloud.spanner_database();
    let table = "CREATE TABLE t (id INT64, name STRING(10)) PRIMARY KEY (id)";
    let operation = cloud.ok(&format!("PATCH {database}/ddl"), json!({"statements": [table, table]}));
    assert_eq!(cloud.get(&format!("/v1/{}", operation["name"].as_str().unwrap()))["error"]["code"], 9);
    let stored = "CREATE TABLE t (\n  id INT64,\n  name STRING(10),\n) PRIMARY KEY(id)";
    assert_eq!(cloud.get(&format!("{database}/ddl")), json!({"statements": [stored]}));
}

#[test]
fn a_zone_is_patched_by_an_operation() {
    let cloud = Cloud::new();
    cloud.zone();
    let operation = cloud.ok(&format!("PATCH {ZONE}"), json!({"description": "New"}));
    assert_eq!(operation["status"], "pending");
    assert_eq!(cloud.get(&format!("{ZONE}/operations/{}", operation["id"].as_str().unwrap()))["status"], "done");
}

#[test]
fn version_1_deletes_a_project_without_an_operation() {
    let cloud = Cloud::new();
    cloud.0.service().resources.hold_operations();
    cloud.ok(&format!("DELETE {V1}"), Value::Null);
    assert_eq!(cloud.get(V1)["lifecycleState"], "DELETE_REQUESTED");
}
