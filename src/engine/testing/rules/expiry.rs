//! Grants with a deadline.

use std::time::Duration;

use serde_json::{Value, json};

use super::{acls, log};
use crate::{
    api::Reason,
    engine::{
        kube::{ApiError, Write},
        testing::{
            Mishap, Rig, seconds,
            services::{Maker, services},
        },
    },
};

const NONE: [&str; 0] = [];

impl Rig {
    fn acl_until(&self, name: &str, entries: &[&str], seconds: i64) {
        self.cluster.apply("Acl", name, json!({"entries": entries, "expiresAt": self.time_in(seconds)}));
    }

    fn allow(&self, rules: Value) {
        self.cluster.set("ModelProvider", "default", "access", rules);
    }
}

/// `a/one` has had `x` for 30 s, and has 70 s left of the 10 minutes that its rule would allow.
async fn granted() -> Rig {
    let rig = Rig::new();
    rig.allow(json!([
        {"namespaces": ["a"], "entries": ["x", "y"], "maxGrantDuration": "10m"},
        {"namespaces": ["a"], "entries": ["own"]},
        {"namespaces": ["b"]},
    ]));
    rig.acl_until("a/one", &["x"], 100);
    seconds(30).await;
    assert_eq!(acls(), ["x"]);
    rig
}

async fn assert_ends_on_time() {
    seconds(69).await;
    assert_eq!(acls(), ["x"]);
    seconds(2).await;
    assert_eq!(acls(), NONE);
}

#[tokio::test(start_paused = true)]
async fn an_expired_object_does_not_take_anothers_grant_for_a_stray_when_a_third_changes() {
    let rig = Rig::new();
    rig.acl_until("a/expired", &["x", "y"], 30);
    seconds(60).await;
    rig.acl("a/keeper", &["y"]);
    seconds(10).await;
    rig.acl("a/third", &["x"]);
    seconds(10).await;
    assert!(!rig.events("a/expired").concat().contains("Drifted"), "{:?}", rig.events("a/expired"));
}

#[tokio::test(start_paused = true)]
async fn a_grant_is_revoked_at_its_deadline_once_and_never_granted_again() {
    let rig = granted().await;
    assert_ends_on_time().await;
    seconds(3600).await;
    assert_eq!(log(), ["Create x", "Delete x"]);
    assert_eq!(rig.cluster.get("Acl", "a/one").unwrap().ready("status"), "True");
    assert_eq!(rig.reason("Acl", "a/one"), "Expired");
    assert_eq!(rig.events("a/one"), ["Expired: Its grants on acls expired at 1970-01-01T00:01:40Z."]);
}

#[tokio::test(start_paused = true)]
async fn the_deadline_holds_whatever_is_done_to_the_object() {
    type Attempt = fn(&Rig);
    let attempts: [(Attempt, &str); 9] = [
        (|rig| rig.cluster.set("Acl", "a/one", "suspend", true), "Expired"),
        (|rig| rig.cluster.set("Acl", "a/one", "unknown", 1), "Expired"),
        (|rig| rig.allow(json!([])), "Expired"),
        (|rig| rig.cluster.set("Acl", "a/one", "expiresAt", "never"), "InvalidSpec"),
        (|rig| rig.cluster.set("Acl", "a/one", "expiresAt", Value::Null), "NotPermitted"),
        (|rig| rig.acl_until("a/one", &["x"], 3600), "NotPermitted"),
        // Another rule permits the new spec with no deadline, but has not seen what is on record.
        (|rig| rig.cluster.apply("Acl", "a/one", json!({"entries": ["own"], "suspend": true})), "Expired"),
        (|rig| rig.cluster.edit("Acl", "a/one", |it| it.metadata.finalizers.clear()), "Expired"),
        (
            |rig| {
                rig.cluster.set("Acl", "a/one", "deletionPolicy", "Prevent");
                rig.cluster.delete("Acl", "a/one");
            },
            "Gone",
        ),
    ];
    for (number, (attempt, reason)) in attempts.into_iter().enumerate() {
        let rig = granted().await;
        attempt(&rig);
        assert_ends_on_time().await;
        assert_eq!(rig.reason("Acl", "a/one"), reason, "attempt {number}");
    }
}

#[tokio::test(start_paused = true)]
async fn letting_go_of_a_grant_with_a_deadline_revokes_it_at_once() {
    for (field, value, reason) in [("deletionPolicy", "Orphan", "Gone"), ("managementPolicy", "Observe", "Drifted")] {
        let rig = granted().await;
        rig.cluster.set("Acl", "a/one", field, value);
        if reason == "Gone" {
            rig.cluster.delete("Acl", "a/one");
        }
        seconds(1).await;
        assert_eq!((acls(), rig.reason("Acl", "a/one")), (Vec::new(), reason.into()));
    }
}

#[tokio::test(start_paused = true)]
async fn observe_during_an_outage_keeps_the_record_until_it_has_revoked() {
    let rig = granted().await;
    services().unreadable = Some(Reason::Retrying);
    rig.cluster.set("Acl", "a/one", "managementPolicy", "Observe");
    seconds(10).await;
    services().unreadable = None;
    seconds(30).await;
    assert_eq!(acls(), NONE);
}

#[tokio::test(start_paused = true)]
async fn a_permitted_edit_moves_the_deadline_either_way_with_no_write() {
    for left in [10, 300] {
        let rig = granted().await;
        rig.acl_until("a/one", &["x"], left);
        seconds(left.unsigned_abs() - 1).await;
        assert_eq!(log(), ["Create x"]);
        seconds(2).await;
        assert_eq!(acls(), NONE);
    }
}

#[tokio::test(start_paused = true)]
async fn an_edit_of_both_the_grant_and_the_deadline_ends_with_the_new_deadline_on_record() {
    let rig = granted().await;
    let deadline = rig.time_in(300);
    rig.acl_until("a/one", &["y"], 300);
    seconds(1).await;
    assert_eq!(rig.cluster.get("Acl", "a/one").unwrap().status["expiresAt"], deadline);
    seconds(200).await;
    assert_eq!(log(), ["Create x", "Create y", "Delete x"]);
}

#[tokio::test(start_paused = true)]
async fn a_permitted_edit_after_the_deadline_grants_again() {
    let rig = granted().await;
    assert_ends_on_time().await;
    rig.acl_until("a/one", &["x"], 60);
    seconds(10).await;
    assert_eq!((acls(), rig.reason("Acl", "a/one")), (vec!["x".into()], "InSync".into()));
}

#[tokio::test(start_paused = true)]
async fn a_grant_that_another_object_declares_outlasts_the_deadline() {
    let rig = granted().await;
    rig.acl("b/standing", &["x"]);
    seconds(600).await;
    assert_eq!((log(), rig.reason("Acl", "a/one")), (vec!["Create x".into()], "Expired".into()));
}

#[tokio::test(start_paused = true)]
async fn after_a_restart_across_the_deadline_the_revocation_is_the_first_write() {
    let mut rig = granted().await;
    rig.crash();
    (0..300).for_each(|n| rig.acl(&format!("b/new-{n}"), &[&format!("new-{n}")]));
    seconds(100).await;
    rig.start();
    seconds(60).await;
    assert_eq!(log()[..2], ["Create x", "Delete x"]);
    assert_eq!(rig.reason("Acl", "a/one"), "Expired");
}

#[tokio::test(start_paused = true)]
async fn a_revocation_does_not_wait_for_a_full_pass_of_new_objects() {
    let rig = granted().await;
    seconds(69).await;
    rig.cluster.state().latency = Duration::from_millis(200);
    (0..600).for_each(|n| rig.acl(&format!("b/new-{n}"), &[&format!("new-{n}")]));
    seconds(3).await;
    assert!(log().contains(&"Delete x".into()), "{:?}", log());
}

#[tokio::test(start_paused = true)]
async fn a_status_that_cannot_be_written_does_not_put_off_the_revocation() {
    let rig = granted().await;
    rig.cluster.state().webhook =
        Some(|_, write| matches!(write, Write::Status(_)).then(|| ApiError::Refused("no".into())));
    rig.cluster.set("Acl", "a/one", "suspend", true);
    assert_ends_on_time().await;
}

#[tokio::test(start_paused = true)]
async fn an_overdue_object_is_not_ready_while_the_service_is_down() {
    let rig = granted().await;
    services().unreadable = Some(Reason::Retrying);
    seconds(75).await;
    assert_eq!(rig.reason("Acl", "a/one"), "Retrying");
}

#[tokio::test(start_paused = true)]
async fn a_standing_grant_is_left_out_until_adopt_and_holds_up_no_other() {
    let rig = Rig::new();
    services().set_grant("acls", "x", Some(Maker::Outsider));
    ["a/one", "a/two"].iter().for_each(|name| rig.acl_until(name, &["x", "y"], 60));
    seconds(5).await;
    assert_eq!([rig.reason("Acl", "a/one"), rig.reason("Acl", "a/two")], ["AlreadyExists"; 2]);
    assert_eq!(acls(), ["x", "y"]);
    seconds(60).await;
    assert_eq!(acls(), ["x"]);

    rig.cluster.apply("Acl", "a/one", json!({"entries": ["x"], "expiresAt": rig.time_in(60), "adopt": true}));
    seconds(61).await;
    assert_eq!(acls(), NONE);
}

#[tokio::test(start_paused = true)]
async fn an_expired_object_with_no_record_is_drifted_while_its_grant_exists_undeclared() {
    let rig = Rig::new();
    services().set_grant("acls", "x", Some(Maker::Outsider));
    rig.acl_until("a/restored", &["x"], -60);
    seconds(1).await;
    assert_eq!(rig.reason("Acl", "a/restored"), "Drifted");
    rig.acl("b/standing", &["x"]);
    seconds(1).await;
    assert_eq!((rig.reason("Acl", "a/restored"), log()), ("Expired".into(), Vec::new()));
}

#[tokio::test(start_paused = true)]
async fn a_stale_read_after_the_revocation_is_no_drift() {
    let rig = granted().await;
    services().staleness = Duration::from_secs(3);
    seconds(71).await;
    rig.request("Acl", "a/one", "now");
    seconds(1).await;
    assert_eq!(rig.reason("Acl", "a/one"), "Expired");
}

#[tokio::test(start_paused = true)]
async fn a_grant_that_is_stored_under_another_name_can_be_extended_and_expires() {
    let rig = Rig::new();
    let until = |seconds| json!({"entries": ["m|alias-of-ann"], "expiresAt": rig.time_in(seconds)});
    rig.cluster.apply("Member", "a/one", until(60));
    seconds(30).await;
    rig.cluster.apply("Member", "a/one", until(100));
    seconds(99).await;
    assert_eq!(log().len(), 1);
    seconds(2).await;
    assert_eq!(services().entries("policy"), NONE);
}

#[tokio::test(start_paused = true)]
async fn deleting_the_crd_orphans_a_grant_with_a_deadline() {
    let rig = granted().await;
    rig.cluster.begin_uninstall("Acl");
    rig.cluster.delete("Acl", "a/one");
    seconds(600).await;
    assert_eq!(acls(), ["x"]);
}

fn alias_for_a_minute(rig: &Rig) {
    rig.cluster.apply("Member", "a/one", json!({"entries": ["m|alias-of-ann"], "expiresAt": rig.time_in(60)}));
}

#[tokio::test(start_paused = true)]
async fn a_grant_under_another_name_expires_though_the_object_was_touched_during_the_write() {
    let rig = Rig::new();
    alias_for_a_minute(&rig);
    while log().is_empty() {
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    rig.cluster.edit("Member", "a/one", |_| {});
    seconds(30).await;
    assert_eq!(rig.reason("Member", "a/one"), "InSync");
    seconds(31).await;
    assert_eq!(services().entries("policy"), NONE);
}

#[tokio::test(start_paused = true)]
async fn a_grant_under_another_name_expires_though_its_status_cannot_be_written() {
    let rig = Rig::new();
    alias_for_a_minute(&rig);
    seconds(30).await;
    rig.cluster.state().webhook = Some(|_, _| Some(ApiError::Refused("no".into())));
    seconds(31).await;
    assert_eq!(services().entries("policy"), NONE);
}

#[tokio::test(start_paused = true)]
async fn a_candidate_that_is_declared_after_a_lost_reply_expires() {
    let rig = Rig::new();
    services().script.push_back(Mishap::LostReply);
    let deadline = rig.time_in(600);
    rig.cluster.apply("Member", "a/one", json!({"entries": ["m|alias-of-ann"], "expiresAt": deadline}));
    seconds(120).await;
    assert_eq!(rig.reason("Member", "a/one"), "NotConverging");
    rig.cluster.set("Member", "a/one", "entries", json!(["m|ann"]));
    seconds(60).await;
    assert_eq!(rig.reason("Member", "a/one"), "InSync");
    seconds(421).await;
    assert_eq!(services().entries("policy"), NONE);
}

#[tokio::test(start_paused = true)]
async fn the_record_of_an_object_that_is_no_longer_permitted_lets_no_deadline_take_its_grant() {
    let rig = Rig::new();
    rig.acl("a/standing", &["x"]);
    seconds(5).await;
    rig.allow(json!([{"namespaces": ["a"], "maxGrantDuration": "10m"}]));
    seconds(1).await;
    rig.acl_until("a/one", &["x"], 60);
    seconds(5).await;
    assert_eq!(rig.reason("Acl", "a/one"), "AlreadyExists");
    seconds(120).await;
    assert_eq!(acls(), ["x"]);
}

#[tokio::test(start_paused = true)]
async fn a_stream_of_bad_additions_does_not_put_off_the_revocation() {
    let rig = Rig::new();
    services().latency = Duration::from_millis(100);
    rig.cluster.apply("Member", "a/one", json!({"entries": ["x"], "expiresAt": rig.time_in(10)}));
    seconds(9).await;
    for number in 0..100 {
        rig.member("a/stream", &[&format!("bad-{number}")]);
        tokio::time::sleep(Duration::from_millis(30)).await;
    }
    assert_eq!(services().entries("policy"), NONE);
}
