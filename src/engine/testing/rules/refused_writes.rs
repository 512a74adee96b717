//! Writes to objects that the API server does not take.

use super::{acls, count};
use crate::engine::{
    kube::{ApiError, ObjectId, Write},
    testing::{Rig, seconds, services},
};

fn no_finalizers_in_b(id: &ObjectId, write: &Write) -> Option<ApiError> {
    let is_refused = id.namespace.as_deref() == Some("b") && matches!(write, Write::Finalizers(_));
    is_refused.then(|| ApiError::Refused("not here".into()))
}

#[tokio::test(start_paused = true)]
async fn an_object_whose_finalizer_is_refused_says_why_and_grants_nothing() {
    let rig = Rig::new();
    rig.cluster.state().webhook = Some(no_finalizers_in_b);
    rig.acl("b/one", &["x"]);
    seconds(600).await;
    assert_eq!(rig.reason("Acl", "b/one"), "Rejected");
    assert!(rig.message("Acl", "b/one").ends_with("cannot be added, so nothing is written: not here"));
    assert_eq!(rig.events("b/one").len(), 1);
    assert_eq!(count("Create"), 0);
}

#[tokio::test(start_paused = true)]
async fn a_refused_finalizer_is_tried_again_with_growing_pauses() {
    let rig = Rig::new();
    rig.cluster.state().webhook = Some(no_finalizers_in_b);
    rig.acl("b/one", &["x"]);
    seconds(100).await;
    assert!((7..=9).contains(&rig.cluster.state().writes), "{} writes", rig.cluster.state().writes);
    rig.cluster.state().webhook = None;
    seconds(200).await;
    assert_eq!(rig.reason("Acl", "b/one"), "InSync");
}

#[tokio::test(start_paused = true)]
async fn others_go_ahead_of_objects_that_cannot_be_written() {
    let refuse_all =
        |id: &ObjectId, _: &Write| (id.namespace.as_deref() == Some("b")).then(|| ApiError::Refused("no".into()));
    for webhook in [no_finalizers_in_b, refuse_all] {
        let rig = Rig::new();
        rig.cluster.state().webhook = Some(webhook);
        (0..500).for_each(|n| rig.acl(&format!("b/{n}"), &[&n.to_string()]));
        rig.acl("a/newest", &["x"]);
        seconds(1).await;
        assert_eq!(acls(), ["x"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_deleted_object_whose_finalizer_cannot_be_removed_says_why_and_revokes_once() {
    let rig = Rig::new();
    rig.acl("b/one", &["x"]);
    seconds(1).await;
    rig.cluster.state().webhook = Some(no_finalizers_in_b);
    rig.cluster.delete("Acl", "b/one");
    seconds(600).await;
    assert!(rig.message("Acl", "b/one").ends_with("cannot be removed: not here"));
    assert_eq!(count("Delete"), 1);
}

#[tokio::test(start_paused = true)]
async fn a_write_is_tried_again_after_a_false_conflict_or_a_passing_refusal() {
    let conflict = |id: &ObjectId, _: &Write| id.namespace.as_ref().map(|_| ApiError::Superseded);
    let passing = |id: &ObjectId, _: &Write| id.namespace.as_ref().map(|_| ApiError::Unavailable("busy".into()));
    for webhook in [conflict, passing] {
        let rig = Rig::new();
        rig.cluster.state().webhook = Some(webhook);
        rig.acl("a/one", &["x"]);
        seconds(1).await;
        rig.cluster.state().webhook = None;
        seconds(5).await;
        assert_eq!(rig.reason("Acl", "a/one"), "InSync");
    }
}

#[tokio::test(start_paused = true)]
async fn many_refused_objects_are_tried_again_together() {
    let rig = Rig::new();
    rig.cluster.state().webhook = Some(no_finalizers_in_b);
    (0..150).for_each(|n| rig.acl(&format!("b/{n}"), &[&n.to_string()]));
    seconds(100).await;
    assert!(services().reads <= 10, "{} reads", services().reads);
}

#[tokio::test(start_paused = true)]
async fn status_stays_as_it_is_while_the_removal_of_a_finalizer_is_refused() {
    let rig = Rig::new();
    rig.acl("b/one", &["x"]);
    seconds(1).await;
    rig.cluster.state().webhook = Some(no_finalizers_in_b);
    rig.cluster.set("Acl", "b/one", "managementPolicy", "Observe");
    seconds(600).await;
    assert_eq!(rig.reason("Acl", "b/one"), "Rejected");
    assert_eq!(rig.events("b/one").len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_refused_status_causes_one_event_however_often_it_is_tried() {
    let rig = Rig::new();
    rig.cluster.state().webhook = Some(|id, write| {
        (id.namespace.is_some() && matches!(write, Write::Status(_))).then(|| ApiError::Refused("no".into()))
    });
    rig.acl("a/one", &["x"]);
    seconds(600).await;
    assert_eq!(rig.events("a/one").len(), 1);
}

/// With `a/old` Ready, and 200 new ACLs behind a webhook that hangs.
async fn with_a_webhook_that_hangs() -> Rig {
    let rig = Rig::new();
    rig.acl("a/old", &["x"]);
    seconds(30).await;
    rig.cluster.state().slow_namespace = Some("b");
    (0..200).for_each(|n| rig.acl(&format!("b/{n}"), &[&n.to_string()]));
    rig
}

#[tokio::test(start_paused = true)]
async fn an_object_behind_a_webhook_that_hangs_says_why() {
    let rig = with_a_webhook_that_hangs().await;
    seconds(300).await;
    for name in (0..200).map(|n| format!("b/{n}")) {
        assert_eq!(rig.reason("Acl", &name), "Retrying", "{name}");
        assert!(rig.message("Acl", &name).ends_with("too slow"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_webhook_that_hangs_delays_a_revocation_on_the_same_target_by_one_timeout_at_most() {
    for wait in [1, 12, 25, 60, 600] {
        let rig = with_a_webhook_that_hangs().await;
        seconds(wait).await;
        rig.cluster.delete("Acl", "a/old");
        seconds(11).await;
        assert!(acls().is_empty(), "after {wait} s");
    }
}

#[tokio::test(start_paused = true)]
async fn a_webhook_that_hangs_delays_no_other_target() {
    let rig = with_a_webhook_that_hangs().await;
    rig.members("b/more", 100, serde_json::json!({}));
    seconds(1).await;
    rig.members("a/new", 1, serde_json::json!({"providerRef": {"name": "other"}}));
    seconds(1).await;
    assert_eq!(rig.reason("Member", "a/new-0"), "InSync");
}

#[tokio::test(start_paused = true)]
async fn writes_that_are_left_for_a_revocation_do_not_hang_in_its_pass() {
    let rig = with_a_webhook_that_hangs().await;
    services().latency = std::time::Duration::from_millis(200);
    // While the first pass reads the target.
    tokio::time::sleep(std::time::Duration::from_millis(11)).await;
    rig.cluster.delete("Acl", "a/old");
    seconds(12).await;
    assert!(acls().is_empty());
}
