//! One tenant's objects, and one provider's outage, hold up no other's.

use serde_json::json;

use super::log;
use crate::engine::testing::{DRIFT_INTERVAL, Rig, seconds, services};

#[tokio::test(start_paused = true)]
async fn a_provider_that_hangs_stops_no_drift_check_of_another() {
    let rig = Rig::new();
    for n in 0..200 {
        let spec = json!({"target": n.to_string(), "entries": ["x"], "providerRef": {"name": "other"}});
        rig.cluster.apply("Member", &format!("b/{n}"), spec);
    }
    rig.cluster.apply("Member", "a/one", json!({"entries": ["x"]}));
    seconds(30).await;
    rig.provider("other", json!({"hangs": true}));
    services().set_grant("policy", "x", None);
    seconds(DRIFT_INTERVAL.as_secs() * 11 / 10).await;
    assert_eq!(services().entries("policy"), ["x"]);
}

#[tokio::test(start_paused = true)]
async fn an_object_whose_status_cannot_be_read_is_left_alone_and_keeps_its_grant() {
    let mut rig = Rig::new();
    rig.cluster.apply("Member", "a/odd", json!({"entries": ["x"]}));
    rig.cluster.apply("Authority", "a/all", json!({"entries": []}));
    seconds(10).await;
    rig.crash();
    rig.cluster.edit("Member", "a/odd", |it| it.status["conditions"][0]["type"] = json!("FromALaterRelease"));
    let before = rig.cluster.get("Member", "a/odd").unwrap();
    rig.start();
    seconds(DRIFT_INTERVAL.as_secs() * 2).await;
    assert_eq!(log(), ["Create x"]);
    assert_eq!(rig.cluster.get("Member", "a/odd").unwrap().metadata.version(), before.metadata.version());
}

#[tokio::test(start_paused = true)]
async fn no_number_of_providers_that_hang_delays_the_work_of_another() {
    let rig = Rig::new();
    for n in 0..20 {
        rig.provider(&format!("hung-{n}"), json!({"hangs": true}));
        rig.members(&format!("b/{n}"), 20, json!({"providerRef": {"name": format!("hung-{n}")}}));
    }
    seconds(5).await;
    rig.acl("a/one", &["x"]);
    seconds(1).await;
    assert_eq!(rig.reason("Acl", "a/one"), "InSync");
}

#[tokio::test(start_paused = true)]
async fn one_namespaces_bulk_import_is_not_ahead_of_anothers_new_object() {
    let rig = Rig::new();
    rig.limit_rate(10);
    rig.members("b/bulk", 1000, json!({}));
    seconds(10).await;
    rig.cluster.apply("Member", "a/one", json!({"entries": ["x"]}));
    seconds(10).await;
    assert_eq!(rig.reason("Member", "a/one"), "InSync");
}

#[tokio::test(start_paused = true)]
async fn a_provider_that_hangs_uses_up_no_worker_of_one_that_it_shares_targets_with() {
    let rig = Rig::new();
    for n in 0..100 {
        let spec = json!({"target": n.to_string(), "entries": ["theirs"], "providerRef": {"name": "other"}});
        rig.cluster.apply("Member", &format!("b/{n}"), spec);
        rig.cluster.apply("Member", &format!("a/{n}"), json!({"target": n.to_string(), "entries": ["ours"]}));
    }
    rig.cluster.apply("Member", "a/apart", json!({"entries": ["x"]}));
    seconds(30).await;
    rig.provider("other", json!({"hangs": true}));
    seconds(3600).await;
    (0..100).for_each(|n| rig.cluster.delete("Member", &format!("a/{n}")));
    rig.cluster.delete("Member", "a/apart");
    seconds(2).await;
    assert_eq!(rig.reason("Member", "a/apart"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn providers_that_hang_leave_another_more_than_one_worker() {
    let rig = Rig::new();
    rig.members("a/one", 8, json!({}));
    seconds(30).await;
    for n in 0..10 {
        rig.provider(&format!("hung-{n}"), json!({"hangs": true}));
        rig.members(&format!("b/{n}"), 20, json!({"providerRef": {"name": format!("hung-{n}")}}));
    }
    seconds(5).await;
    services().latency = std::time::Duration::from_secs(1);
    (0..8).for_each(|n| rig.cluster.delete("Member", &format!("a/one-{n}")));
    seconds(4).await;
    assert_eq!(log().iter().filter(|write| write.starts_with("Delete")).count(), 8);
}
