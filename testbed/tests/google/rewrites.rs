//! How an update is laid over a resource, and how values come back.

use crate::support::*;

#[test]
fn a_merge_patch_removes_a_key_only_by_null() {
    let cloud = Cloud::new();
    cloud.bucket();
    cloud.ok(&format!("PATCH {BUCKET}"), json!({"labels": {"a": "1", "b": "2"}}));
    let patched = cloud.ok(&format!("PATCH {BUCKET}"), json!({"labels": {"b": null, "c": "3"}}));
    assert_eq!(patched["labels"], json!({"a": "1", "c": "3"}));
}

#[test]
fn a_mask_clears_what_the_body_lacks_and_passes_over_the_rest() {
    let cloud = Cloud::new();
    cloud.ok(&format!("PUT {V1}/topics/orders"), json!({"labels": {"a": "1"}}));
    let patch = json!({"topic": {"messageRetentionDuration": "600s"}, "updateMask": "labels"});
    assert_eq!(
        cloud.ok(&format!("PATCH {V1}/topics/orders"), patch),
        json!({"name": "projects/strict-p/topics/orders"})
    );
}

#[test]
fn a_put_drops_what_it_leaves_out() {
    let cloud = Cloud::new();
    cloud.dataset();
    cloud.ok(&format!("PATCH {DATASET}"), json!({"description": "Old"}));
    assert_eq!(cloud.ok(&format!("PUT {DATASET}"), json!({"friendlyName": "Sales"}))["description"], Value::Null);
}

#[test]
fn an_output_only_field_in_a_request_is_passed_over() {
    let cloud = Cloud::new();
    let account = json!({"accountId": "checkout", "serviceAccount": {"disabled": true}});
    assert_eq!(cloud.ok(&format!("POST {V1}/serviceAccounts"), account)["disabled"], Value::Null);
}

#[test]
fn a_secret_is_named_by_its_projects_number() {
    let cloud = Cloud::new();
    let secret = cloud.ok(&format!("POST {V1}/secrets?secretId=key"), json!({"replication": {"automatic": {}}}));
    let name = format!("{}/secrets/key", cloud.get("/v3/projects/strict-p")["name"].as_str().unwrap());
    assert_eq!(secret["name"], name);
    assert_eq!(cloud.get(&format!("/v1/{name}")), secret);
}

#[test]
fn a_datasets_roles_come_back_under_their_older_names() {
    let cloud = Cloud::new();
    cloud.dataset();
    let access = json!([{"role": "roles/bigquery.dataViewer", "iamMember": "group:all@example.com"}]);
    let patched = cloud.ok(&format!("PATCH {DATASET}"), json!({"access": access}));
    assert_eq!(patched["access"], json!([{"role": "READER", "groupByEmail": "all@example.com"}]));
}

#[test]
fn an_update_mode_limits_a_patch_to_access_or_to_the_rest() {
    let cloud = Cloud::new();
    let patch = json!({"description": "New", "access": [{"role": "OWNER", "domain": "example.com"}]});
    let before = cloud.dataset();
    assert_eq!(cloud.ok(&format!("PATCH {DATASET}?updateMode=UPDATE_METADATA"), patch)["access"], before["access"]);
    let patch = json!({"description": "Newer"});
    assert_eq!(cloud.ok(&format!("PATCH {DATASET}?updateMode=UPDATE_ACL"), patch)["description"], "New");
}

#[test]
fn a_list_comes_in_pages() {
    let cloud = Cloud::new();
    cloud.0.service().resources.largest_page = 2;
    for name in ["one", "two", "three"] {
        cloud.ok(&format!("PUT {V1}/topics/{name}"), json!({}));
    }
    let token = cloud.get(&format!("{V1}/topics"))["nextPageToken"].as_str().unwrap().to_owned();
    let last = json!({"topics": [{"name": "projects/strict-p/topics/two"}]});
    assert_eq!(cloud.get(&format!("{V1}/topics?pageToken={token}")), last);
}

#[test]
fn each_create_of_an_alert_policy_makes_another() {
    let cloud = Cloud::new();
    let condition = json!({"displayName": "Errors", "conditionMatchedLog": {"filter": "severity=ERROR"}});
    let policies = "/v3/projects/strict-p/alertPolicies";
    for team in ["shop", "shop", "bank"] {
        let policy =
            json!({"displayName": "A", "combiner": "OR", "conditions": [condition], "userLabels": {"a-b": team}});
        cloud.ok(&format!("POST {policies}"), policy);
    }
    assert_eq!(cloud.get(&format!("{policies}?filter=user_labels.a-b%3D%22shop%22"))["totalSize"], 2);
}
