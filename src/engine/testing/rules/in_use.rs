//! References: the order of deletions.

use std::time::Duration;

use serde_json::json;

use super::{
    count,
    references::{parts, policy},
};
use crate::engine::testing::{Mishap, Rig, seconds, services};

async fn with_grant() -> Rig {
    let rig = Rig::with_parts(&["account"]).await;
    rig.access("a/grant", json!({"memberRefs": ["account"]}));
    seconds(30).await;
    rig
}

#[tokio::test(start_paused = true)]
async fn a_referent_waits_for_its_referrers_and_names_them() {
    let rig = with_grant().await;
    rig.cluster.delete("Part", "a/account");
    seconds(60).await;
    assert_eq!((rig.reason("Part", "a/account").as_str(), count("Delete")), ("InUse", 0));
    assert!(rig.message("Part", "a/account").starts_with("parts/account: still in use by Access grant."));
    assert_eq!(rig.reason("Access", "a/grant"), "InSync");
}

#[tokio::test(start_paused = true)]
async fn a_grant_is_revoked_before_its_account_is_deleted() {
    let rig = with_grant().await;
    rig.cluster.delete("Part", "a/account");
    seconds(60).await;
    rig.cluster.delete("Access", "a/grant");
    seconds(2).await;
    let deleted: Vec<_> = services().writes[2..].iter().map(|write| write.target.clone()).collect();
    assert_eq!(deleted, ["policy", "parts/account"]);
    assert_eq!(rig.reason("Part", "a/account"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn a_reference_that_is_taken_out_counts_until_its_grant_is_revoked() {
    let rig = with_grant().await;
    services().script.extend([Mishap::Unavailable; 5]);
    rig.access("a/grant", json!({"entries": ["x"]}));
    rig.cluster.delete("Part", "a/account");
    seconds(5).await;
    assert_eq!(rig.reason("Part", "a/account"), "InUse");
    seconds(120).await;
    assert_eq!((policy(), parts()), (vec!["x".into()], vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_reference_counts_until_the_one_that_replaces_it_has_a_value() {
    let rig = Rig::with_parts(&["old"]).await;
    rig.part("a/user", json!({"useRefs": ["old"]}));
    seconds(30).await;
    rig.part("a/user", json!({"useRefs": ["new"]}));
    rig.cluster.delete("Part", "a/old");
    seconds(30).await;
    assert_eq!(rig.reason("Part", "a/old"), "InUse");
    rig.part("a/new", json!({}));
    seconds(5).await;
    assert_eq!(rig.reason("Part", "a/old"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn a_reference_counts_while_a_write_with_its_value_may_land_late() {
    let rig = Rig::with_parts(&["used", "user"]).await;
    services().script.push_back(Mishap::Late(Duration::from_secs(10)));
    rig.part("a/user", json!({"useRefs": ["used"]}));
    tokio::time::sleep(Duration::from_millis(500)).await;
    rig.part("a/user", json!({}));
    rig.cluster.delete("Part", "a/used");
    seconds(9).await;
    assert_eq!(rig.reason("Part", "a/used"), "InUse");
    seconds(30).await;
    assert_eq!(rig.reason("Part", "a/used"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn an_object_that_only_waits_holds_nothing_back() {
    let rig = Rig::with_parts(&["used"]).await;
    rig.part("a/user", json!({"useRefs": ["used", "never"]}));
    seconds(5).await;
    rig.cluster.delete("Part", "a/used");
    seconds(5).await;
    assert_eq!(rig.reason("Part", "a/used"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn a_referent_that_is_being_deleted_takes_no_new_referrers() {
    let rig = with_grant().await;
    rig.cluster.delete("Part", "a/account");
    seconds(5).await;
    rig.part("a/user", json!({"useRefs": ["account"]}));
    seconds(5).await;
    assert!(rig.message("Part", "a/user").ends_with("which is being deleted."));
    assert_eq!(parts(), ["parts/account"]);
}

#[tokio::test(start_paused = true)]
async fn a_first_record_and_a_deletion_never_pass_each_other() {
    for delay in (0..1500).step_by(25) {
        let rig = Rig::with_parts(&["account"]).await;
        (rig.cluster.state().latency, services().latency) = (Duration::from_millis(400), Duration::from_millis(200));
        rig.access("a/grant", json!({"memberRefs": ["account"]}));
        tokio::time::sleep(Duration::from_millis(delay)).await;
        rig.cluster.delete("Part", "a/account");
        seconds(30).await;
        assert!(policy().is_empty() || parts() == ["parts/account"], "deleted after {delay} ms");
    }
}

#[tokio::test(start_paused = true)]
async fn a_referent_that_is_orphaned_never_waits() {
    let rig = with_grant().await;
    rig.orphan("a/account").await;
    assert_eq!(rig.reason("Part", "a/account"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn a_referent_that_is_observed_never_waits() {
    let rig = with_grant().await;
    rig.cluster.set("Part", "a/account", "managementPolicy", "Observe");
    rig.cluster.delete("Part", "a/account");
    seconds(5).await;
    assert_eq!(rig.reason("Part", "a/account"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn a_referent_whose_resource_passes_to_another_object_never_waits() {
    let rig = with_grant().await;
    rig.part("a/renamed", json!({"name": "account", "adopt": true}));
    rig.cluster.delete("Part", "a/account");
    seconds(5).await;
    assert_eq!((rig.reason("Part", "a/account").as_str(), count("Delete")), ("Gone", 0));
}

#[tokio::test(start_paused = true)]
async fn a_deletion_waits_while_the_referrers_are_listed_after_a_restart() {
    let mut rig = with_grant().await;
    rig.crash();
    rig.cluster.delete("Part", "a/account");
    rig.cluster.state().listing_pace.insert("Access", Duration::from_secs(30));
    rig.start();
    seconds(10).await;
    assert!(rig.message("Part", "a/account").contains("every Access that may use it (the operator is still listing"));
    seconds(120).await;
    assert_eq!((rig.reason("Part", "a/account").as_str(), count("Delete")), ("InUse", 0));
}

#[tokio::test(start_paused = true)]
async fn a_deletion_goes_on_once_the_listing_shows_no_referrer() {
    let mut rig = Rig::with_parts(&["account"]).await;
    rig.crash();
    rig.cluster.delete("Part", "a/account");
    rig.cluster.state().listing_pace.insert("Access", Duration::from_secs(30));
    rig.start();
    seconds(35).await;
    assert_eq!(rig.reason("Part", "a/account"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn a_deletion_does_not_wait_for_a_kind_that_has_no_references() {
    let mut rig = Rig::with_parts(&["account"]).await;
    rig.crash();
    rig.cluster.delete("Part", "a/account");
    rig.cluster.state().listing_pace.insert("Member", Duration::from_hours(1));
    rig.start();
    seconds(10).await;
    assert_eq!(rig.reason("Part", "a/account"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn a_deletion_waits_while_the_crd_of_a_referrer_is_out_of_date() {
    let rig = with_grant().await;
    rig.cluster.install_with("Access", json!({"properties": {}}));
    seconds(5).await;
    rig.cluster.delete("Part", "a/account");
    seconds(60).await;
    assert!(rig.message("Part", "a/account").contains("its CRD is older than this release"));
}

#[tokio::test(start_paused = true)]
async fn a_deletion_waits_while_the_crd_of_a_referrer_is_not_served() {
    let rig = with_grant().await;
    rig.cluster.delete("Part", "a/account");
    seconds(5).await;
    rig.cluster.set_established("Access", "False");
    seconds(60).await;
    assert_eq!(parts(), ["parts/account"]);
    assert!(rig.message("Part", "a/account").contains("its CRD is not served"));
    rig.cluster.set_established("Access", "True");
    rig.cluster.delete("Access", "a/grant");
    seconds(30).await;
    assert_eq!((policy(), parts()), (vec![], vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_deletion_works_from_the_record_alone() {
    let rig = Rig::with_parts(&["top"]).await;
    rig.part("a/child", json!({"parentRef": "top"}));
    rig.access("a/grant", json!({"parentRef": "top", "memberRefs": ["top"]}));
    seconds(30).await;
    rig.orphan("a/top").await;
    rig.cluster.delete("Part", "a/child");
    rig.cluster.delete("Access", "a/grant");
    seconds(5).await;
    assert_eq!((parts(), services().entries("parts/top")), (vec!["parts/top".into()], vec![]));
}

/// Both objects are renamed at once, and the new parent has yet to be told to adopt.
async fn with_renamed_parent_and_child() -> Rig {
    let rig = Rig::with_parts(&["top"]).await;
    rig.part("a/child", json!({"parentRef": "top"}));
    seconds(30).await;
    rig.part("a/new-top", json!({"name": "top"}));
    rig.part("a/new-child", json!({"name": "child", "parentRef": "new-top", "adopt": true}));
    ["a/top", "a/child"].iter().for_each(|name| rig.cluster.delete("Part", name));
    seconds(30).await;
    rig
}

#[tokio::test(start_paused = true)]
async fn data_outlasts_a_rename_of_its_object_and_of_its_parent_together() {
    let rig = with_renamed_parent_and_child().await;
    assert!(rig.message("Part", "a/child").contains("until the references of Part a/new-child resolve"));
    rig.cluster.set("Part", "a/new-top", "adopt", true);
    seconds(5).await;
    assert_eq!([rig.reason("Part", "a/child"), rig.reason("Part", "a/new-child")], ["Gone", "InSync"]);
    assert_eq!(count("Delete"), 0);
}

#[tokio::test(start_paused = true)]
async fn a_deletion_goes_on_once_the_object_that_might_have_named_its_data_is_gone() {
    let rig = with_renamed_parent_and_child().await;
    rig.cluster.delete("Part", "a/new-child");
    seconds(5).await;
    assert_eq!(parts(), ["parts/top"]);
}

/// The new child comes before its parent's object does.
async fn with_renamed_child_whose_parent_is_missing() -> Rig {
    let rig = Rig::with_parts(&["top"]).await;
    rig.part("a/child", json!({"parentRef": "top"}));
    seconds(30).await;
    rig.part("a/new-child", json!({"name": "child", "parentRef": "new-top", "adopt": true}));
    ["a/top", "a/child"].iter().for_each(|name| rig.cluster.delete("Part", name));
    seconds(30).await;
    rig
}

#[tokio::test(start_paused = true)]
async fn data_outlasts_a_rename_whose_new_parent_comes_last() {
    let rig = with_renamed_child_whose_parent_is_missing().await;
    rig.part("a/new-top", json!({"name": "top", "adopt": true}));
    seconds(30).await;
    assert_eq!([rig.reason("Part", "a/child"), rig.reason("Part", "a/new-child")], ["Gone", "InSync"]);
    assert_eq!(count("Delete"), 0);
}

#[tokio::test(start_paused = true)]
async fn an_object_whose_parent_is_missing_holds_nothing_back_once_it_is_deleted_too() {
    let rig = with_renamed_child_whose_parent_is_missing().await;
    rig.cluster.delete("Part", "a/new-child");
    seconds(30).await;
    assert!(parts().is_empty());
}

#[tokio::test(start_paused = true)]
async fn an_object_that_waits_for_a_deleted_parent_is_not_its_heir() {
    let rig = Rig::with_parts(&["top"]).await;
    rig.cluster.delete("Part", "a/top");
    rig.part("a/child", json!({"parentRef": "top"}));
    seconds(30).await;
    assert!(parts().is_empty());
}

/// `one` cannot be updated, so it still has `two` on record when `two` comes to use it.
async fn with_cycle_on_record() -> Rig {
    let rig = Rig::with_parts(&["two"]).await;
    rig.part("a/one", json!({"useRefs": ["two"]}));
    seconds(30).await;
    rig.part("a/one", json!({"fields": {"fixed": "other"}}));
    rig.part("a/two", json!({"useRefs": ["one"]}));
    seconds(30).await;
    assert!(["a/one", "a/two"].iter().all(|it| rig.cluster.get("Part", it).unwrap().status["references"].is_array()));
    rig
}

#[tokio::test(start_paused = true)]
async fn a_cycle_in_the_records_is_ignored() {
    let rig = with_cycle_on_record().await;
    rig.cluster.delete("Part", "a/one");
    seconds(30).await;
    rig.cluster.delete("Part", "a/two");
    seconds(5).await;
    assert!(parts().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_cycle_in_the_records_deletes_nothing_that_a_remaining_object_uses() {
    let rig = with_cycle_on_record().await;
    rig.cluster.delete("Part", "a/one");
    seconds(30).await;
    assert_eq!(rig.reason("Part", "a/one"), "InUse");
}
