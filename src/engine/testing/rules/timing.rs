use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;

use super::{acls, log};
use crate::{
    api::Reason,
    engine::testing::{DRIFT_INTERVAL, Rig, seconds, services},
};

#[tokio::test(start_paused = true)]
async fn a_bulk_import_does_not_hold_up_a_revocation() {
    let rig = Rig::new();
    rig.acl("b/revoked", &["revoked"]);
    seconds(1).await;
    (0..1000).for_each(|n| rig.acl(&format!("a/{n}"), &[&n.to_string()]));
    rig.cluster.delete("Acl", "b/revoked");
    seconds(60).await;
    let place = log().iter().position(|write| write == "Delete revoked").unwrap();
    assert!(place < 50, "it came after {place} other writes");
    assert_eq!(acls().len(), 1000);
}

#[tokio::test(start_paused = true)]
async fn a_change_goes_ahead_of_drift_checks() {
    let mut rig = Rig::new();
    (0..100).for_each(|n| {
        rig.cluster.apply("Member", &format!("a/{n}"), json!({"target": n.to_string(), "entries": ["x"]}))
    });
    seconds(10).await;
    rig.crash();
    services().latency = Duration::from_secs(1);
    services().reads = 0;
    rig.start();
    sleep(Duration::from_millis(100)).await;
    rig.cluster.delete("Member", "a/99");
    seconds(5).await;
    assert!(services().entries("99").is_empty());
    assert!(services().reads < 50, "the checks did not wait their turn");
}

#[tokio::test(start_paused = true)]
async fn retries_back_off_from_a_second_to_five_minutes() {
    let rig = Rig::new();
    services().unreadable = Some(Reason::Retrying);
    rig.acl("a/one", &["x"]);
    seconds(2).await;
    assert_eq!(services().reads, 2);
    seconds(3600).await;
    assert!((18..=24).contains(&services().reads), "{}", services().reads);
    services().unreadable = None;
    seconds(340).await;
    assert_eq!(rig.reason("Acl", "a/one"), "InSync");
}

#[tokio::test(start_paused = true)]
async fn a_stalled_object_is_looked_at_again_at_each_drift_check() {
    let rig = Rig::new();
    services().unreadable = Some(Reason::PermissionDenied);
    rig.acl("a/one", &["x"]);
    seconds(100).await;
    assert_eq!(rig.reason("Acl", "a/one"), "PermissionDenied");
    assert_eq!(services().reads, 1);
    services().unreadable = None;
    sleep(DRIFT_INTERVAL).await;
    assert_eq!(rig.reason("Acl", "a/one"), "InSync");
}

#[tokio::test(start_paused = true)]
async fn an_outage_shows_on_the_provider_and_on_pending_work_but_a_denial_shows_on_all() {
    let rig = Rig::new();
    let reasons = || [rig.reason("ModelProvider", "default"), rig.reason("Acl", "a/ready"), rig.reason("Acl", "a/new")];
    rig.acl("a/ready", &["x"]);
    seconds(10).await;
    services().unreadable = Some(Reason::Retrying);
    rig.acl("a/new", &["y"]);
    seconds(10).await;
    assert_eq!(reasons(), ["Retrying", "InSync", "Retrying"]);
    services().unreadable = Some(Reason::PermissionDenied);
    seconds(60).await;
    assert_eq!(reasons(), ["InSync", "PermissionDenied", "PermissionDenied"]);
}

#[tokio::test(start_paused = true)]
async fn a_new_grant_costs_three_writes_and_an_unchanged_one_none() {
    let mut rig = Rig::new();
    rig.acl("a/one", &["x", "y"]);
    seconds(3600).await;
    rig.crash();
    rig.start();
    seconds(10).await;
    services().reads = 0;
    seconds(3200).await;
    assert!(rig.events("a/one").is_empty(), "{:?}", rig.events("a/one"));
    assert_eq!(log().len(), 2);
    assert_eq!(rig.cluster.state().writes, 3);
    assert!((9..=10).contains(&services().reads), "one read for each drift interval");
}

#[tokio::test(start_paused = true)]
async fn requests_to_suspended_objects_neither_block_a_revocation_nor_end_a_backoff() {
    let rig = Rig::new();
    rig.acl("b/revoked", &["revoked"]);
    rig.acl("b/bad", &["bad", "bad-too"]);
    (0..300).for_each(|n| rig.acl(&format!("a/{n}"), &["x"]));
    seconds(10).await;
    for name in (0..300).map(|n| format!("a/{n}")) {
        rig.cluster.set("Acl", &name, "suspend", true);
        rig.request("Acl", &name, "now");
    }
    services().reads = 0;
    rig.cluster.delete("Acl", "b/revoked");
    seconds(10).await;
    assert_eq!(acls(), ["x"]);
    assert!(services().reads < 10);
}

#[tokio::test(start_paused = true)]
async fn a_stream_of_edits_neither_puts_off_a_drift_check_nor_counts_as_futile() {
    let rig = Rig::new();
    rig.acl("a/quiet", &["x"]);
    seconds(30).await;
    services().set_grant("acls", "x", None);
    for entry in ["y", "z"].repeat(10) {
        rig.acl("a/busy", &[entry]);
        tokio::time::sleep(std::time::Duration::from_millis(400)).await;
        assert_eq!(rig.reason("Acl", "a/busy"), "InSync");
    }
    assert_eq!(services().entries("acls"), ["x", "z"]);
}
