//! Entries that the service stores as others.

use serde_json::json;

use super::log;
use crate::engine::testing::{DRIFT_INTERVAL, Mishap, Rig, seconds, services, services::Maker};

const ALIAS: &str = "m|jo-of-joanna";
const STORED: &str = "m|joanna";

fn policy() -> Vec<String> {
    services().entries("policy")
}

fn removals_of(entry: &str) -> usize {
    services().writes.iter().filter(|write| write.effective && write.what == entry).count()
}

async fn with_an_alias() -> Rig {
    let rig = Rig::new();
    services().set_grant("policy", "m|theirs", Some(Maker::Outsider));
    rig.member("a/one", &[ALIAS]);
    seconds(30).await;
    rig
}

/// The write has landed, and its reply was lost.
async fn with_a_lost_reply() -> Rig {
    let rig = Rig::new();
    services().set_grant("policy", "m|theirs", Some(Maker::Outsider));
    services().script.push_back(Mishap::LostReply);
    rig.member("a/one", &[ALIAS]);
    tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    assert_eq!(policy(), [STORED, "m|theirs"]);
    rig
}

#[tokio::test(start_paused = true)]
async fn the_object_is_ready_names_the_stored_entry_and_writes_once() {
    let rig = with_an_alias().await;
    seconds(3600).await;
    assert_eq!(rig.reason("Member", "a/one"), "InSync");
    assert!(rig.message("Member", "a/one").ends_with(&format!("stores {ALIAS} as {STORED}.")));
    assert_eq!(log().len(), 1);
    assert_eq!(rig.cluster.state().writes, 3);
}

#[tokio::test(start_paused = true)]
async fn the_stored_entry_is_revoked_with_the_object_even_after_a_restart() {
    let mut rig = with_an_alias().await;
    rig.crash();
    rig.cluster.delete("Member", "a/one");
    rig.start();
    seconds(30).await;
    assert_eq!(rig.reason("Member", "a/one"), "Gone");
    assert_eq!(policy(), ["m|theirs"]);
}

#[tokio::test(start_paused = true)]
async fn the_stored_entry_is_revoked_when_an_edit_gives_up_the_alias() {
    let rig = with_an_alias().await;
    rig.member("a/one", &["m|other"]);
    seconds(1).await;
    assert_eq!(policy(), ["m|other", "m|theirs"]);
}

#[tokio::test(start_paused = true)]
async fn an_edit_to_the_stored_name_interrupts_nothing() {
    let rig = with_an_alias().await;
    rig.member("a/one", &[STORED]);
    seconds(30).await;
    assert_eq!(removals_of(STORED), 0);
    assert_eq!(rig.cluster.get("Member", "a/one").unwrap().claimed(), [STORED]);
}

#[tokio::test(start_paused = true)]
async fn a_renamed_object_takes_over_the_stored_entry() {
    let rig = with_an_alias().await;
    seconds(600).await;
    rig.member("a/two", &[ALIAS]);
    rig.cluster.delete("Member", "a/one");
    seconds(30).await;
    assert_eq!(removals_of(STORED), 0);
    rig.cluster.delete("Member", "a/two");
    seconds(1).await;
    assert_eq!(policy(), ["m|theirs"]);
}

#[tokio::test(start_paused = true)]
async fn the_stored_entry_stays_while_another_object_declares_it() {
    let rig = with_an_alias().await;
    rig.member("b/two", &[STORED]);
    seconds(1).await;
    rig.cluster.delete("Member", "a/one");
    seconds(30).await;
    assert_eq!(policy(), [STORED, "m|theirs"]);
}

#[tokio::test(start_paused = true)]
async fn a_stored_entry_that_someone_removes_is_granted_again_and_still_revoked() {
    let rig = with_an_alias().await;
    services().set_grant("policy", STORED, None);
    seconds(DRIFT_INTERVAL.as_secs() * 11 / 10).await;
    assert_eq!(policy(), [STORED, "m|theirs"]);
    rig.cluster.delete("Member", "a/one");
    seconds(1).await;
    assert_eq!(policy(), ["m|theirs"]);
}

#[tokio::test(start_paused = true)]
async fn an_authority_does_not_prune_what_its_alias_became() {
    let rig = Rig::new();
    rig.cluster.apply("Authority", "a/all", json!({"entries": [ALIAS]}));
    seconds(3600).await;
    assert_eq!(rig.reason("Authority", "a/all"), "InSync");
    assert_eq!(log().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn two_aliases_in_one_batch_are_each_revoked_with_their_own_object() {
    let rig = Rig::new();
    rig.member("a/one", &[ALIAS]);
    rig.member("a/two", &["m|al-of-alex"]);
    rig.member("a/three", &["m|plain"]);
    seconds(10).await;
    rig.cluster.delete("Member", "a/one");
    seconds(1).await;
    assert_eq!(policy(), ["m|alex", "m|plain"]);
}

#[tokio::test(start_paused = true)]
async fn an_entry_that_was_there_before_is_named_and_never_removed() {
    let rig = Rig::new();
    services().set_grant("policy", STORED, Some(Maker::Outsider));
    rig.member("a/one", &[ALIAS]);
    seconds(3600).await;
    assert_eq!(rig.reason("Member", "a/one"), "NotConverging");
    assert!(rig.message("Member", "a/one").ends_with(&format!("The candidates: {STORED}.")));
    rig.cluster.delete("Member", "a/one");
    seconds(1).await;
    assert_eq!(rig.reason("Member", "a/one"), "Gone");
    assert_eq!(policy(), [STORED]);
}

#[tokio::test(start_paused = true)]
async fn a_neighbours_entry_in_the_same_batch_is_never_removed() {
    let rig = Rig::new();
    rig.member("a/one", &[ALIAS]);
    rig.member("b/two", &[STORED]);
    seconds(10).await;
    rig.cluster.delete("Member", "a/one");
    seconds(1).await;
    assert_eq!(rig.reason("Member", "a/one"), "Gone");
    assert_eq!(policy(), [STORED]);
}

#[tokio::test(start_paused = true)]
async fn an_alias_gets_its_own_entry_once_the_neighbours_has_gone() {
    let rig = Rig::new();
    rig.member("a/one", &[ALIAS]);
    rig.member("b/two", &[STORED]);
    seconds(10).await;
    rig.cluster.delete("Member", "b/two");
    seconds(1).await;
    assert_eq!(rig.reason("Member", "a/one"), "InSync");
    assert_eq!(policy(), [STORED]);
}

#[tokio::test(start_paused = true)]
async fn after_a_lost_reply_the_object_stalls_and_names_what_has_appeared() {
    let rig = with_a_lost_reply().await;
    seconds(60).await;
    assert_eq!(rig.reason("Member", "a/one"), "NotConverging");
    assert!(rig.message("Member", "a/one").ends_with(&format!("The candidates: {STORED}.")));
}

#[tokio::test(start_paused = true)]
async fn after_a_lost_reply_and_a_crash_a_deletion_stalls_and_revokes_nothing() {
    let mut rig = with_a_lost_reply().await;
    rig.crash();
    rig.cluster.delete("Member", "a/one");
    rig.start();
    seconds(3600).await;
    assert!(rig.message("Member", "a/one").ends_with(&format!("The candidates: {STORED}.")));
    assert_eq!(policy(), [STORED, "m|theirs"]);
}

#[tokio::test(start_paused = true)]
async fn a_stalled_deletion_ends_once_the_candidate_is_declared() {
    let rig = with_a_lost_reply().await;
    rig.cluster.delete("Member", "a/one");
    seconds(60).await;
    rig.member("a/two", &[STORED]);
    seconds(1).await;
    assert_eq!(rig.reason("Member", "a/one"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn a_write_that_never_landed_stalls_no_deletion() {
    let mut rig = Rig::new();
    services().set_grant("policy", "m|theirs", Some(Maker::Outsider));
    services().script.push_back(Mishap::Unavailable);
    rig.member("a/one", &["m|plain"]);
    tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    rig.crash();
    rig.cluster.delete("Member", "a/one");
    rig.start();
    seconds(30).await;
    assert_eq!(rig.reason("Member", "a/one"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn a_deletion_stalls_if_the_account_was_renamed_after_it_was_granted() {
    let mut rig = with_an_alias().await;
    rig.crash();
    rig.cluster.edit("Member", "a/one", |it| it.status["claimed"] = json!([ALIAS]));
    rig.start();
    seconds(60).await;
    rig.cluster.delete("Member", "a/one");
    seconds(60).await;
    assert!(rig.message("Member", "a/one").ends_with(&format!("The candidates: {STORED}; m|theirs.")));
}

/// The grant was seen as declared, and its account has been renamed since.
async fn after_a_rename(mishap: Option<Mishap>) -> Rig {
    let rig = Rig::new();
    ["m|theirs", ALIAS].iter().for_each(|entry| _ = services().set_grant("policy", entry, Some(Maker::Outsider)));
    rig.member("a/one", &[ALIAS]);
    seconds(30).await;
    services().set_grant("policy", ALIAS, None);
    services().set_grant("policy", STORED, Some(Maker::Outsider));
    services().script.extend(mishap);
    seconds(DRIFT_INTERVAL.as_secs() * 2).await;
    rig
}

#[tokio::test(start_paused = true)]
async fn a_rename_is_not_forgotten_when_its_first_repair_fails() {
    let rig = after_a_rename(Some(Mishap::Unavailable)).await;
    rig.cluster.delete("Member", "a/one");
    seconds(60).await;
    assert!(rig.message("Member", "a/one").ends_with(&format!("The candidates: {STORED}; m|theirs.")));
}

#[tokio::test(start_paused = true)]
async fn declaring_one_of_several_candidates_ends_the_doubt() {
    let rig = after_a_rename(None).await;
    rig.member("a/one", &[STORED]);
    seconds(30).await;
    assert_eq!(rig.reason("Member", "a/one"), "InSync");
    assert_eq!(rig.cluster.get("Member", "a/one").unwrap().claimed(), [STORED]);
    assert_eq!(policy(), [STORED, "m|theirs"]);
}

#[tokio::test(start_paused = true)]
async fn a_fight_with_another_writer_stalls_no_deletion() {
    let rig = Rig::new();
    services().set_grant("policy", "m|theirs", Some(Maker::Outsider));
    rig.member("a/one", &["m|plain"]);
    for _ in 0..3000 {
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        services().set_grant("policy", "m|plain", None);
    }
    assert_eq!(rig.reason("Member", "a/one"), "NotConverging");
    rig.cluster.delete("Member", "a/one");
    seconds(30).await;
    assert_eq!(rig.reason("Member", "a/one"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn a_strangers_entry_that_is_renamed_during_the_write_is_never_removed() {
    let rig = Rig::new();
    services().set_grant("policy", "m|maiden", Some(Maker::Outsider));
    rig.member("a/one", &[ALIAS]);
    seconds(60).await;
    rig.cluster.delete("Member", "a/one");
    seconds(60).await;
    assert!(rig.message("Member", "a/one").ends_with(&format!("The candidates: {STORED}; m|married.")));
    assert_eq!(policy(), [STORED, "m|married"]);
}

#[tokio::test(start_paused = true)]
async fn a_deletion_during_the_write_revokes_what_the_reply_shows() {
    let rig = Rig::new();
    seconds(1).await;
    services().latency = std::time::Duration::from_secs(2);
    rig.member("a/one", &[ALIAS]);
    while rig.cluster.get("Member", "a/one").unwrap().claimed().is_empty() {
        tokio::time::sleep(std::time::Duration::from_millis(5)).await;
    }
    rig.cluster.delete("Member", "a/one");
    seconds(60).await;
    assert_eq!(removals_of(STORED), 1);
    assert_eq!(rig.reason("Member", "a/one"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn an_alias_that_stored_nothing_is_not_blamed_for_a_later_grant() {
    let rig = Rig::new();
    services().set_grant("policy", STORED, Some(Maker::Outsider));
    rig.member("a/one", &[ALIAS]);
    seconds(30).await;
    services().set_grant("policy", "m|later", Some(Maker::Outsider));
    rig.cluster.delete("Member", "a/one");
    seconds(30).await;
    assert_eq!(rig.reason("Member", "a/one"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn declaring_one_candidate_does_not_end_the_doubt_about_two_entries() {
    let rig = Rig::new();
    services().script.push_back(Mishap::LostReply);
    rig.member("a/one", &[ALIAS, "m|al-of-alex"]);
    seconds(60).await;
    rig.member("a/one", &[STORED]);
    seconds(60).await;
    assert!(rig.message("Member", "a/one").ends_with("The candidates: m|alex."));
}

#[tokio::test(start_paused = true)]
async fn an_alias_that_lands_late_is_revoked_under_its_stored_name() {
    let rig = Rig::new();
    seconds(60).await;
    services().script.push_back(Mishap::Late(std::time::Duration::from_secs(15)));
    rig.member("a/one", &[ALIAS]);
    seconds(5).await;
    assert_eq!(policy(), [STORED]);
    rig.cluster.delete("Member", "a/one");
    seconds(120).await;
    assert_eq!(rig.reason("Member", "a/one"), "Gone");
    assert!(policy().is_empty(), "{:?}", policy());
}

#[tokio::test(start_paused = true)]
async fn a_doubt_outlasts_an_object_that_declares_the_candidate_and_lets_go() {
    let rig = with_a_lost_reply().await;
    seconds(60).await;
    rig.cluster.apply("Member", "b/two", json!({"entries": [STORED], "deletionPolicy": "Orphan"}));
    seconds(DRIFT_INTERVAL.as_secs() * 2).await;
    rig.cluster.delete("Member", "b/two");
    seconds(60).await;
    rig.cluster.delete("Member", "a/one");
    seconds(60).await;
    assert!(rig.message("Member", "a/one").ends_with(&format!("The candidates: {STORED}.")));
}
