use serde_json::json;

use super::{acls, count, field, log, set_field};
use crate::{
    api::OWNER_MARK,
    engine::testing::{Rig, seconds, services, services::Maker},
};

#[tokio::test(start_paused = true)]
async fn a_grant_lives_while_any_object_declares_it_and_others_are_never_touched() {
    let rig = Rig::new();
    services().set_grant("acls", "foreign", Some(Maker::Outsider));
    services().set_grant("acls", "x", Some(Maker::Outsider));
    rig.acl("a/one", &["x"]);
    rig.acl("b/two", &["x"]);
    seconds(1).await;
    rig.cluster.delete("Acl", "a/one");
    seconds(1).await;
    assert_eq!(rig.reason("Acl", "a/one"), "Gone");
    assert!(log().is_empty(), "{:?}", log());
    assert_eq!(rig.events("a/one"), ["EntryKept: Acl b/two keeps x, so it was not removed."]);
    rig.cluster.delete("Acl", "b/two");
    seconds(1).await;
    assert_eq!(acls(), ["foreign"]);
}

#[tokio::test(start_paused = true)]
async fn an_object_that_observes_or_is_not_permitted_keeps_nothing_alive() {
    let rig = Rig::new();
    rig.acl("a/owner", &["x"]);
    rig.acl("b/barred", &["x"]);
    rig.cluster.apply("Acl", "a/observer", json!({"entries": ["x"], "managementPolicy": "Observe"}));
    seconds(1).await;
    rig.admit("b", false);
    seconds(1).await;
    rig.cluster.delete("Acl", "a/owner");
    seconds(1).await;
    assert!(acls().is_empty());
    assert_eq!([rig.reason("Acl", "b/barred"), rig.reason("Acl", "a/observer")], ["NotPermitted", "Drifted"]);
}

#[tokio::test(start_paused = true)]
async fn a_rename_never_interrupts_access() {
    let rig = Rig::new();
    rig.acl("a/old", &["x"]);
    seconds(1).await;
    rig.acl("a/new", &["x"]);
    rig.cluster.delete("Acl", "a/old");
    seconds(1).await;
    assert_eq!(rig.reason("Acl", "a/old"), "Gone");
    assert_eq!(log(), ["Create x"]);
}

#[tokio::test(start_paused = true)]
async fn the_leaver_keeps_its_record_until_the_keeper_has_one() {
    let rig = Rig::new();
    rig.acl("a/old", &["x"]);
    seconds(1).await;
    // The keeper is gone before the operator can record anything on it, and the watch is late to say so.
    rig.acl("a/new", &["x"]);
    rig.cluster.delete("Acl", "a/old");
    rig.cluster.state().watch_lag = std::time::Duration::from_secs(3);
    rig.cluster.delete("Acl", "a/new");
    seconds(30).await;
    assert_eq!(rig.reason("Acl", "a/old"), "Gone");
    assert!(acls().is_empty(), "{:?}", acls());
}

#[tokio::test(start_paused = true)]
async fn records_that_are_being_given_up_protect_nothing() {
    let rig = Rig::new();
    rig.acl("a/one", &["x"]);
    rig.acl("a/two", &["x"]);
    seconds(1).await;
    rig.cluster.delete("Acl", "a/one");
    rig.acl("a/two", &["y"]);
    seconds(1).await;
    assert_eq!(acls(), ["y"]);
}

#[tokio::test(start_paused = true)]
async fn a_suspended_object_holds_what_it_has_and_writes_nothing() {
    let rig = Rig::new();
    rig.acl("a/paused", &["x"]);
    rig.acl("a/other", &["x"]);
    seconds(1).await;
    rig.cluster.apply("Acl", "a/paused", json!({"entries": ["y"], "suspend": true}));
    rig.cluster.delete("Acl", "a/other");
    rig.cluster.delete("Acl", "a/paused");
    seconds(600).await;
    let paused = rig.cluster.get("Acl", "a/paused").unwrap();
    assert_eq!(paused.ready("status"), "True");
    assert_eq!(paused.status["conditions"][1]["type"], "Suspended");
    assert_eq!(log(), ["Create x"]);
    rig.cluster.set("Acl", "a/paused", "suspend", false);
    seconds(1).await;
    assert!(acls().is_empty());
}

#[tokio::test(start_paused = true)]
async fn switching_to_observe_releases_the_record_with_no_remote_write() {
    let rig = Rig::new();
    rig.acl("a/one", &["x"]);
    seconds(1).await;
    rig.cluster.set("Acl", "a/one", "managementPolicy", "Observe");
    seconds(1).await;
    let object = rig.cluster.get("Acl", "a/one").unwrap();
    assert!(object.claimed().is_empty());
    assert!(object.status["target"].is_null());
    assert!(object.metadata.finalizers.is_empty());
    assert_eq!(object.ready("reason"), "InSync");
    assert_eq!(log(), ["Create x"]);
}

#[tokio::test(start_paused = true)]
async fn the_oldest_claimant_gets_a_resource_and_the_others_name_it() {
    let mut rig = Rig::new();
    rig.crash();
    rig.thing("b/older", json!({"fields": {"size": "1"}}));
    rig.thing("a/younger", json!({"fields": {"size": "2"}}));
    rig.start();
    seconds(5).await;
    let younger = rig.cluster.get("Thing", "a/younger").unwrap();
    assert_eq!(younger.ready("reason"), "Conflict");
    assert_eq!(field("size"), Some("1".into()));
    assert!(younger.ready("message").contains("Thing b/older"));
}

#[tokio::test(start_paused = true)]
async fn what_already_exists_needs_adopt() {
    let rig = Rig::new();
    set_field("size", "9");
    rig.thing("a/one", json!({"fields": {"size": "1"}}));
    seconds(5).await;
    assert_eq!(rig.reason("Thing", "a/one"), "AlreadyExists");
    assert!(log().is_empty(), "{:?}", log());
    rig.cluster.set("Thing", "a/one", "adopt", true);
    seconds(5).await;
    assert_eq!(log(), ["Update moorline-owner", "Update size"]);
}

#[tokio::test(start_paused = true)]
async fn a_refused_create_withdraws_its_record_and_a_later_namesake_is_not_ours() {
    let rig = Rig::new();
    rig.thing("a/one", json!({"fields": {"size": "bad"}}));
    seconds(5).await;
    let object = rig.cluster.get("Thing", "a/one").unwrap();
    assert_eq!(object.ready("reason"), "Rejected");
    assert!(object.claimed().is_empty(), "{:?}", object.claimed());
    assert_eq!(&object.status["target"], &json!(null));
    set_field("size", "9");
    rig.cluster.delete("Thing", "a/one");
    seconds(5).await;
    assert_eq!(rig.reason("Thing", "a/one"), "Gone");
    assert!(log().is_empty(), "{:?}", log());
}

#[tokio::test(start_paused = true)]
async fn deleting_the_holder_of_data_that_another_object_names_orphans_it() {
    let rig = Rig::new();
    rig.thing("a/old", json!({}));
    seconds(5).await;
    rig.thing("a/new", json!({}));
    rig.cluster.delete("Thing", "a/old");
    seconds(5).await;
    assert_eq!([rig.reason("Thing", "a/old"), rig.reason("Thing", "a/new")], ["Gone", "AlreadyExists"]);
    assert_eq!(count("Delete"), 0);
}

#[tokio::test(start_paused = true)]
async fn a_cluster_restored_from_git_knows_its_own_and_no_other_cluster_does() {
    for (cluster_name, reason) in [("default", "InSync"), ("another", "AlreadyExists")] {
        let mut rig = Rig::new();
        rig.thing("a/one", json!({"deletionPolicy": "Orphan"}));
        seconds(5).await;
        // The mark is stored on remote resources, so it must stay what it is.
        assert_eq!(field(OWNER_MARK).unwrap(), "c82f06e499fe8362");
        rig.cluster.delete("Thing", "a/one");
        seconds(5).await;
        rig.crash();
        rig.cluster_name = cluster_name;
        rig.thing("a/one", json!({}));
        rig.start();
        seconds(5).await;
        assert_eq!(rig.reason("Thing", "a/one"), reason);
        assert_eq!(log().len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_resource_that_someone_else_marks_later_is_neither_changed_nor_deleted() {
    let rig = Rig::new();
    set_field(OWNER_MARK, "theirs");
    rig.thing("a/one", json!({"adopt": true, "fields": {"size": "1"}}));
    seconds(5).await;
    assert_eq!(rig.reason("Thing", "a/one"), "InSync");
    let before = log();
    set_field(OWNER_MARK, "theirs");
    set_field("size", "9");
    seconds(600).await;
    assert_eq!(rig.reason("Thing", "a/one"), "Conflict");
    rig.cluster.delete("Thing", "a/one");
    seconds(5).await;
    assert_eq!(rig.reason("Thing", "a/one"), "Gone");
    assert_eq!(log(), before);
}

#[tokio::test(start_paused = true)]
async fn a_wiped_mark_is_put_back_as_drift() {
    let rig = Rig::new();
    rig.thing("a/one", json!({}));
    seconds(5).await;
    let mark = field(OWNER_MARK).unwrap();
    services().things.get_mut("thing").unwrap().fields.clear();
    seconds(600).await;
    assert_eq!(field(OWNER_MARK), Some(mark));
    assert!(rig.events("a/one").iter().any(|event| event.starts_with("DriftRepaired")));
}

#[tokio::test(start_paused = true)]
async fn a_replaced_resource_is_not_ours() {
    let rig = Rig::new();
    rig.thing("a/one", json!({}));
    seconds(5).await;
    services().things.insert("thing".into(), services::Thing { id: 99, ..Default::default() });
    rig.cluster.delete("Thing", "a/one");
    seconds(5).await;
    assert_eq!(rig.reason("Thing", "a/one"), "Gone");
    assert_eq!(count("Delete"), 0);
}

#[tokio::test(start_paused = true)]
async fn each_claim_is_applied_with_its_own_provider() {
    let rig = Rig::new();
    rig.acl("a/one", &["x"]);
    rig.cluster.apply("Acl", "b/two", json!({"entries": ["y"], "providerRef": {"name": "other"}}));
    seconds(1).await;
    let by: Vec<_> = services().writes.iter().map(|write| format!("{} by {}", write.what, write.provider)).collect();
    assert_eq!(by, ["x by default", "y by other"]);
}

#[tokio::test(start_paused = true)]
async fn only_a_provider_that_can_write_keeps_what_another_gives_up() {
    for (read_only, left) in [(true, vec![]), (false, vec!["x"])] {
        let rig = Rig::new();
        rig.provider("other", json!({"readOnly": read_only}));
        rig.acl("a/owner", &["x"]);
        seconds(1).await;
        rig.cluster.apply("Acl", "b/rider", json!({"entries": ["x"], "providerRef": {"name": "other"}}));
        seconds(1).await;
        rig.cluster.delete("Acl", "a/owner");
        seconds(10).await;
        assert_eq!(rig.reason("Acl", "a/owner"), "Gone");
        assert_eq!(count("Delete"), usize::from(read_only));
        assert_eq!(acls(), left);
    }
}

#[tokio::test(start_paused = true)]
async fn a_change_to_a_providers_defaults_never_moves_a_recorded_object() {
    let rig = Rig::new();
    rig.acl("a/one", &["x"]);
    seconds(1).await;
    rig.provider("default", json!({"defaultTarget": "elsewhere"}));
    seconds(600).await;
    assert_eq!(log(), ["Create x"]);
    rig.cluster.delete("Acl", "a/one");
    seconds(1).await;
    assert!(acls().is_empty());
}

#[tokio::test(start_paused = true)]
async fn an_adoption_that_never_marked_the_resource_deletes_nothing() {
    let mut rig = Rig::new();
    rig.provider("default", json!({"readOnly": true}));
    set_field(OWNER_MARK, "theirs");
    rig.thing("a/one", json!({"adopt": true}));
    seconds(5).await;
    rig.crash();
    rig.provider("default", json!({}));
    rig.cluster.delete("Thing", "a/one");
    rig.start();
    seconds(5).await;
    assert_eq!(rig.reason("Thing", "a/one"), "Gone");
    assert!(log().is_empty(), "{:?}", log());
}

#[tokio::test(start_paused = true)]
async fn adopt_does_not_take_a_namesake_that_replaces_the_resource() {
    let rig = Rig::new();
    rig.thing("a/one", json!({"adopt": true}));
    seconds(5).await;
    services().things.insert("thing".into(), services::Thing { id: 99, ..Default::default() });
    seconds(600).await;
    assert_eq!(rig.reason("Thing", "a/one"), "Conflict");
    assert_eq!(log().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn an_object_that_can_do_nothing_blocks_no_other_from_a_resource() {
    let rig = Rig::new();
    rig.thing("a/older", json!({"suspend": true}));
    rig.thing("a/younger", json!({}));
    seconds(5).await;
    assert_eq!(rig.reason("Thing", "a/younger"), "InSync");
}

#[tokio::test(start_paused = true)]
async fn a_move_to_a_namespace_that_the_watch_has_yet_to_show_interrupts_nothing() {
    let rig = Rig::new();
    rig.acl("a/old", &["x"]);
    seconds(1).await;
    rig.acl("c/new", &["x"]);
    rig.cluster.delete("Acl", "a/old");
    seconds(3).await;
    rig.admit("c", true);
    seconds(3).await;
    assert_eq!(rig.reason("Acl", "a/old"), "Gone");
    assert_eq!(log(), ["Create x"]);
}

#[tokio::test(start_paused = true)]
async fn a_grant_outlasts_a_gap_in_its_provider() {
    let rig = Rig::new();
    rig.cluster.apply("Acl", "b/keeper", json!({"entries": ["x"], "providerRef": {"name": "other"}}));
    seconds(1).await;
    rig.acl("a/leaver", &["x"]);
    seconds(1).await;
    rig.cluster.delete("ModelProvider", "other");
    seconds(1).await;
    rig.cluster.delete("Acl", "a/leaver");
    seconds(1).await;
    assert_eq!(rig.reason("Acl", "a/leaver"), "Gone");
    assert_eq!(acls(), ["x"]);
}

#[tokio::test(start_paused = true)]
async fn an_object_that_has_lost_access_keeps_only_what_it_has_on_record() {
    let rig = Rig::new();
    rig.acl("a/leaver", &["x", "y"]);
    rig.cluster.apply("Acl", "b/keeper", json!({"entries": ["x"], "providerRef": {"name": "other"}}));
    seconds(10).await;
    rig.acl("a/leaver", &["y"]);
    seconds(10).await;
    assert_eq!(rig.cluster.get("Acl", "b/keeper").unwrap().claimed(), ["proven", "x"]);
    rig.provider("other", json!({"shutOut": true}));
    seconds(10).await;
    rig.cluster.set("Acl", "b/keeper", "entries", json!(["x", "y"]));
    rig.cluster.delete("Acl", "a/leaver");
    seconds(60).await;
    assert_eq!(rig.reason("Acl", "a/leaver"), "Gone");
    assert_eq!(acls(), ["x"]);
}
