use std::time::Duration;

use serde_json::json;

use super::{acls, count, log};
use crate::{
    api::Reason,
    engine::testing::{Rig, seconds, services},
};

#[tokio::test(start_paused = true)]
async fn no_pass_runs_until_the_watch_has_listed_everything() {
    let mut rig = Rig::new();
    rig.acl("a/leaver", &["x"]);
    rig.acl("b/keeper", &["x"]);
    seconds(1).await;
    rig.crash();
    rig.cluster.delete("Acl", "a/leaver");
    rig.cluster.state().listing_pace.insert("Acl", Duration::from_secs(5));
    rig.start();
    seconds(100).await;
    assert_eq!(rig.reason("Acl", "a/leaver"), "Gone");
    assert_eq!(log(), ["Create x"]);
}

#[tokio::test(start_paused = true)]
async fn objects_that_go_with_their_crd_are_orphaned() {
    let rig = Rig::new();
    rig.acl("a/earlier", &["x"]);
    rig.acl("a/with-it", &["y"]);
    rig.cluster.apply("Acl", "a/guarded", json!({"entries": ["z"], "deletionPolicy": "Prevent"}));
    seconds(1).await;
    rig.cluster.delete("Acl", "a/earlier");
    rig.cluster.begin_uninstall("Acl");
    rig.cluster.delete("Acl", "a/with-it");
    rig.cluster.delete("Acl", "a/guarded");
    seconds(1).await;
    assert_eq!(rig.cluster.list("Acl").len(), 0);
    assert_eq!(acls(), ["y", "z"]);
}

#[tokio::test(start_paused = true)]
async fn an_orphan_or_an_object_with_no_record_is_released_without_its_provider() {
    let rig = Rig::new();
    rig.cluster.apply("Acl", "a/orphan", json!({"entries": ["x"], "deletionPolicy": "Orphan"}));
    rig.thing("a/empty", json!({"fields": {"size": "bad"}}));
    rig.acl("a/holder", &["y"]);
    seconds(1).await;
    rig.cluster.delete("ModelProvider", "default");
    seconds(1).await;
    let objects = [("Acl", "a/orphan"), ("Thing", "a/empty"), ("Acl", "a/holder")];
    objects.iter().for_each(|(kind, name)| rig.cluster.delete(kind, name));
    seconds(1).await;
    assert_eq!(objects.map(|(kind, name)| rig.reason(kind, name)), ["Gone", "Gone", "ProviderNotReady"]);
    assert_eq!(acls(), ["x", "y"]);
}

#[tokio::test(start_paused = true)]
async fn what_holds_data_is_orphaned_by_default_and_prevent_holds_the_object() {
    let rig = Rig::new();
    rig.cluster.apply("Thing", "a/default", json!({"name": "one"}));
    rig.thing("a/guarded", json!({"name": "two", "deletionPolicy": "Prevent"}));
    seconds(5).await;
    rig.cluster.delete("Thing", "a/default");
    rig.cluster.delete("Thing", "a/guarded");
    seconds(600).await;
    assert_eq!([rig.reason("Thing", "a/default"), rig.reason("Thing", "a/guarded")], ["Gone", "DeletionPrevented"]);
    assert_eq!(count("Delete"), 0);
    assert!(rig.events("a/default").last().unwrap().starts_with("LeftBehind"));
}

#[tokio::test(start_paused = true)]
async fn a_missing_parent_is_done_and_a_denial_is_not() {
    for (answer, outcome) in [(Reason::DependencyMissing, "Gone"), (Reason::PermissionDenied, "PermissionDenied")] {
        let rig = Rig::new();
        rig.acl("a/one", &["x"]);
        seconds(1).await;
        services().unreadable = Some(answer);
        rig.cluster.delete("Acl", "a/one");
        seconds(600).await;
        assert_eq!(rig.reason("Acl", "a/one"), outcome);
    }
}

#[tokio::test(start_paused = true)]
async fn an_object_that_is_no_longer_permitted_changes_nothing_but_may_clean_up() {
    let rig = Rig::new();
    rig.acl("a/one", &["x"]);
    seconds(1).await;
    rig.admit("a", false);
    seconds(1).await;
    rig.acl("a/one", &["y"]);
    seconds(600).await;
    assert_eq!(rig.reason("Acl", "a/one"), "NotPermitted");
    assert_eq!(acls(), ["x"]);
    rig.cluster.delete("Acl", "a/one");
    seconds(1).await;
    assert!(acls().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_grant_that_was_always_denied_does_not_block_its_deletion() {
    let rig = Rig::new();
    rig.provider("default", json!({"readOnly": true}));
    rig.acl("a/one", &["x"]);
    seconds(1000).await;
    assert_eq!(rig.reason("Acl", "a/one"), "PermissionDenied");
    rig.cluster.delete("Acl", "a/one");
    seconds(1).await;
    assert_eq!(rig.reason("Acl", "a/one"), "Gone");
}
