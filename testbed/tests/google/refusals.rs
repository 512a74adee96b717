//! Requests that Google does not take.

use crate::support::*;

#[test]
fn a_body_must_fit_the_schema() {
    let cloud = Cloud::new();
    for (body, words) in [
        (json!({"routingConfig": {"mode": "GLOBAL"}}), "Unknown name"),
        (json!({"routingConfig": {"routingMode": "global"}}), "(enum)"),
        (json!({"mtu": "large"}), "(int32)"),
        (json!({"description": 7}), "(string)"),
    ] {
        cloud.refuses(&format!("POST {NETWORKS}"), body, 400, words);
    }
}

#[test]
fn a_query_must_fit_the_method() {
    let cloud = Cloud::new();
    cloud.refuses(&format!("GET {NETWORKS}?pageSize=1"), Value::Null, 400, "pageSize");
    cloud.refuses("GET /storage/v1/b?project=strict-p&projection=all", Value::Null, 400, "projection");
    cloud.refuses("GET /storage/v1/b", Value::Null, 400, "Required parameter: project");
}

#[test]
fn a_name_is_taken_once() {
    let cloud = Cloud::new();
    cloud.bucket();
    cloud.refuses("POST /storage/v1/b?project=other", json!({"name": "strict-files"}), 409, "already exists");
}

#[test]
fn a_fingerprint_is_good_for_one_patch() {
    let cloud = Cloud::new();
    cloud.subnetwork();
    let patch = json!({"fingerprint": cloud.get(SUBNETWORK)["fingerprint"], "logConfig": {"enable": true}});
    cloud.refuses(&format!("PATCH {SUBNETWORK}"), json!({"logConfig": {"enable": true}}), 412, "conditionNotMet");
    cloud.ok(&format!("PATCH {SUBNETWORK}"), patch.clone());
    cloud.refuses(&format!("PATCH {SUBNETWORK}"), patch, 412, "conditionNotMet");
}

#[test]
fn a_settings_version_is_good_for_one_update() {
    let cloud = Cloud::new();
    cloud.sql_instance();
    let instance = cloud.get(SQL);
    cloud.ok(&format!("PUT {SQL}"), instance.clone());
    cloud.refuses(&format!("PUT {SQL}"), instance, 412, "staleData");
}

#[test]
fn a_datasets_etag_is_good_for_one_patch() {
    let cloud = Cloud::new();
    let etag = cloud.dataset()["etag"].as_str().unwrap().to_owned();
    let client = reqwest::blocking::Client::builder().no_proxy().build().unwrap();
    let patch = || {
        let request = client.patch(format!("{}{DATASET}", cloud.0.url())).bearer_auth(&cloud.0.token);
        request.header("If-Match", &etag).json(&json!({"description": "New"})).send().unwrap().status().as_u16()
    };
    assert_eq!([patch(), patch()], [200, 412]);
}

#[test]
fn an_immutable_field_may_be_repeated_but_not_changed() {
    let cloud = Cloud::new();
    cloud.bucket();
    cloud.ok(&format!("PATCH {BUCKET}"), json!({"location": "us-central1"}));
    cloud.refuses(&format!("PATCH {BUCKET}"), json!({"location": "EU"}), 400, "immutable");
}

#[test]
fn a_mask_names_only_fields_that_can_change() {
    let cloud = Cloud::new();
    let line = format!("PATCH {}", cloud.topic());
    for (mask, words) in [
        ("", "must be set"),
        ("colour", "does not exist"),
        ("labels.team", "does not exist"),
        ("state", "output only"),
        ("name", "immutable"),
    ] {
        cloud.refuses(&line, json!({"topic": {}, "updateMask": mask}), 400, words);
    }
}

#[test]
fn a_subnetwork_changes_one_field_at_a_time() {
    let cloud = Cloud::new();
    cloud.subnetwork();
    let fingerprint = &cloud.get(SUBNETWORK)["fingerprint"];
    let patch = json!({"fingerprint": fingerprint, "logConfig": {"enable": true}, "stackType": "IPV4_IPV6"});
    cloud.refuses(&format!("PATCH {SUBNETWORK}"), patch, 400, "Only one field");
}

#[test]
fn a_range_only_grows() {
    let cloud = Cloud::new();
    cloud.subnetwork();
    let line = format!("POST {SUBNETWORK}/expandIpCidrRange");
    cloud.ok(&line, json!({"ipCidrRange": "10.0.0.0/20"}));
    cloud.refuses(&line, json!({"ipCidrRange": "10.0.0.0/24"}), 400, "superset");
}

#[test]
fn a_subnetwork_in_use_is_refused_at_once() {
    let cloud = Cloud::new();
    cloud.subnetwork();
    let address = json!({"name": "a", "addressType": "INTERNAL", "subnetwork": "regions/us-central1/subnetworks/data"});
    cloud.ok(&format!("POST {REGION}/addresses"), address);
    cloud.refuses(&format!("DELETE {SUBNETWORK}"), Value::Null, 400, "resourceInUseByAnotherResource");
}

#[test]
fn a_network_in_use_is_refused_in_the_operation() {
    let cloud = Cloud::new();
    cloud.subnetwork();
    let operation = cloud.poll(&cloud.ok(&format!("DELETE {NETWORK}"), Value::Null));
    assert_eq!(operation["error"]["errors"][0]["code"], "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE");
    cloud.get(NETWORK);
}

#[test]
fn a_protected_sql_instance_is_not_deleted() {
    let cloud = Cloud::new();
    cloud.sql_instance();
    cloud.ok(&format!("PATCH {SQL}"), json!({"settings": {"deletionProtectionEnabled": true}}));
    cloud.refuses(&format!("DELETE {SQL}"), Value::Null, 400, "protected");
}

#[test]
fn a_protected_spanner_database_protects_its_instance() {
    let cloud = Cloud::new();
    let database = cloud.spanner_database();
    cloud.ok(&format!("PATCH {database}?updateMask=enableDropProtection"), json!({"enableDropProtection": true}));
    cloud.refuses(&format!("DELETE {database}"), Value::Null, 400, "protected");
    cloud.refuses(&format!("DELETE {V1}/instances/main"), Value::Null, 400, "protected");
}

#[test]
fn a_locked_retention_policy_cannot_be_shortened() {
    let cloud = Cloud::new();
    cloud.bucket();
    cloud.ok(&format!("PATCH {BUCKET}"), json!({"retentionPolicy": {"retentionPeriod": 600}}));
    cloud.ok(&format!("POST {BUCKET}/lockRetentionPolicy?ifMetagenerationMatch=2"), Value::Null);
    cloud.refuses(&format!("PATCH {BUCKET}"), json!({"retentionPolicy": {"retentionPeriod": 60}}), 403, "locked");
}

#[test]
fn a_deleted_role_holds_its_name_until_it_is_undeleted() {
    let cloud = Cloud::new();
    let role = json!({"roleId": "reader", "role": {"title": "Reader"}});
    cloud.ok(&format!("POST {V1}/roles"), role.clone());
    assert_eq!(cloud.ok(&format!("DELETE {V1}/roles/reader"), Value::Null)["deleted"], true);
    cloud.refuses(&format!("POST {V1}/roles"), role, 409, "already exists");
    assert_eq!(cloud.ok(&format!("POST {V1}/roles/reader:undelete"), json!({}))["deleted"], Value::Null);
}

#[test]
fn a_condition_in_a_dataset_needs_version_3() {
    let cloud = Cloud::new();
    cloud.dataset();
    let entry = json!({"role": "READER", "userByEmail": "ann@example.com", "condition": {"expression": "true"}});
    cloud.refuses(&format!("PATCH {DATASET}"), json!({"access": [entry]}), 400, "accessPolicyVersion");
    cloud.ok(&format!("PATCH {DATASET}?accessPolicyVersion=3"), json!({"access": [entry]}));
    assert!(cloud.get(DATASET)["access"][0]["role"].as_str().unwrap().contains("_withcond_"));
}

#[test]
fn a_change_deletes_only_a_record_set_that_it_quotes_exactly() {
    let cloud = Cloud::new();
    cloud.zone();
    let record = |ttl| json!({"name": "www.example.com.", "type": "A", "ttl": ttl, "rrdatas": ["192.0.2.1"]});
    cloud.ok(&format!("POST {ZONE}/changes"), json!({"additions": [record(60)]}));
    cloud.refuses(&format!("POST {ZONE}/changes"), json!({"deletions": [record(30)]}), 412, "conditionNotMet");
}

#[test]
fn a_disabled_api_takes_no_calls() {
    let cloud = Cloud::new();
    cloud.ok(&format!("POST {V1}/services/pubsub.googleapis.com:disable"), json!({}));
    cloud.refuses(&format!("GET {V1}/topics"), Value::Null, 403, "SERVICE_DISABLED");
}

#[test]
fn lists_can_be_forbidden_where_reads_are_not() {
    let cloud = Cloud::new();
    let topic = cloud.topic();
    cloud.0.service().resources.forbid_lists(PROJECT);
    cloud.refuses(&format!("GET {V1}/topics"), Value::Null, 403, "PERMISSION_DENIED");
    cloud.get(&topic);
}
