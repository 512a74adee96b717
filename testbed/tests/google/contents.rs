//! What is inside a resource, and what a delete does to it.

use crate::support::*;

#[test]
fn a_bucket_is_deleted_only_when_it_is_empty() {
    let cloud = Cloud::new();
    cloud.bucket();
    cloud.ok(&format!("POST /upload{BUCKET}/o?uploadType=media&name=a%2Fb.json"), json!({"any": "content"}));
    assert_eq!(cloud.get(&format!("{BUCKET}/o"))["items"][0]["name"], "a/b.json");
    cloud.refuses(&format!("DELETE {BUCKET}"), Value::Null, 409, "not empty");
    cloud.ok(&format!("DELETE {BUCKET}/o/a%2Fb.json"), Value::Null);
    cloud.ok(&format!("DELETE {BUCKET}"), Value::Null);
}

#[test]
fn a_dataset_takes_its_tables_along_only_if_asked() {
    let cloud = Cloud::new();
    cloud.dataset();
    cloud.ok(&format!("POST {DATASET}/tables"), json!({"tableReference": {"tableId": "orders"}}));
    assert_eq!(cloud.get(&format!("{DATASET}/tables"))["tables"][0]["id"], "strict-p:sales.orders");
    cloud.refuses(&format!("DELETE {DATASET}"), Value::Null, 400, "resourceInUse");
    cloud.ok(&format!("DELETE {DATASET}?deleteContents=true"), Value::Null);
    assert_eq!(cloud.0.service().resources.keys(PROJECT), [""; 0]);
}

#[test]
fn a_spanner_instance_takes_its_databases_along_unasked() {
    let cloud = Cloud::new();
    cloud.spanner_database();
    cloud.ok(&format!("DELETE {V1}/instances/main"), Value::Null);
    assert_eq!(cloud.0.service().resources.keys(PROJECT), [""; 0]);
}

#[test]
fn a_sql_instance_comes_with_system_databases() {
    let cloud = Cloud::new();
    cloud.sql_instance();
    assert_eq!(cloud.get(&format!("{SQL}/databases"))["items"].as_array().unwrap().len(), 4);
}

#[test]
fn a_zone_is_deleted_only_when_its_own_records_are_the_last() {
    let cloud = Cloud::new();
    cloud.zone();
    let record = json!({"name": "www.example.com.", "type": "TXT", "ttl": 60, "rrdatas": ["hello"]});
    cloud.ok(&format!("POST {ZONE}/rrsets"), record);
    cloud.refuses(&format!("DELETE {ZONE}"), Value::Null, 400, "containerNotEmpty");
    cloud.refuses(&format!("DELETE {ZONE}/rrsets/example.com./NS"), Value::Null, 400, "invalidZoneApex");
    cloud.ok(&format!("DELETE {ZONE}/rrsets/www.example.com./TXT"), Value::Null);
    cloud.ok(&format!("DELETE {ZONE}"), Value::Null);
}

#[test]
fn a_key_is_deleted_only_after_its_versions() {
    let cloud = Cloud::new();
    let rings = format!("{V1}/locations/us/keyRings");
    let (key, version) = (format!("{rings}/r/cryptoKeys/k"), format!("{rings}/r/cryptoKeys/k/cryptoKeyVersions/1"));
    cloud.ok(&format!("POST {rings}?keyRingId=r"), json!({}));
    cloud.ok(&format!("POST {rings}/r/cryptoKeys?cryptoKeyId=k"), json!({"purpose": "ENCRYPT_DECRYPT"}));
    cloud.ok(&format!("POST {version}:destroy"), json!({}));
    cloud.refuses(&format!("DELETE {key}"), Value::Null, 400, "not empty");
    cloud.refuses(&format!("DELETE {version}"), Value::Null, 400, "DESTROY_SCHEDULED");
    cloud.0.service().resources.destroy_scheduled_key_versions();
    for path in [version, key, format!("{rings}/r")] {
        let operation = cloud.ok(&format!("DELETE {path}"), Value::Null);
        assert_eq!(cloud.get(&format!("/v1/{}", operation["name"].as_str().unwrap()))["done"], true);
    }
    assert_eq!(cloud.0.service().resources.keys(PROJECT), [""; 0]);
}

#[test]
fn a_secret_gives_back_its_latest_version() {
    let cloud = Cloud::new();
    cloud.ok(&format!("POST {V1}/secrets?secretId=key"), json!({"replication": {"automatic": {}}}));
    for data in ["b25l", "dHdv"] {
        cloud.ok(&format!("POST {V1}/secrets/key:addVersion"), json!({"payload": {"data": data}}));
    }
    assert_eq!(cloud.get(&format!("{V1}/secrets/key/versions/latest:access"))["payload"]["data"], "dHdv");
}

#[test]
fn a_subscription_outlives_its_topic() {
    let cloud = Cloud::new();
    let topic = cloud.topic();
    cloud.ok(&format!("PUT {V1}/subscriptions/shipping"), json!({"topic": "projects/strict-p/topics/orders"}));
    assert_eq!(cloud.get(&format!("{topic}/subscriptions"))["subscriptions"].as_array().unwrap().len(), 1);
    cloud.ok(&format!("DELETE {topic}"), Value::Null);
    assert_eq!(cloud.get(&format!("{V1}/subscriptions/shipping"))["topic"], "_deleted-topic_");
}

#[test]
fn a_network_in_auto_mode_takes_its_own_subnetworks_along() {
    let cloud = Cloud::new();
    cloud.insert(NETWORK, json!({"name": "main", "autoCreateSubnetworks": true}));
    cloud.get(&format!("{REGION}/subnetworks/main"));
    cloud.ok(&format!("DELETE {NETWORK}"), Value::Null);
    assert_eq!(cloud.0.service().resources.keys(PROJECT), [""; 0]);
}
