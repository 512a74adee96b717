use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;

use super::{acls, count, field, log, set_field};
use crate::engine::{
    kube::{ApiError, Write},
    testing::{Mishap, Rig, seconds, services},
};

#[tokio::test(start_paused = true)]
async fn a_crash_at_any_step_of_a_grant_leaks_nothing() {
    for milliseconds in 0..40 {
        let mut rig = Rig::new();
        seconds(1).await;
        rig.acl("a/one", &["x"]);
        sleep(Duration::from_millis(milliseconds)).await;
        rig.crash();
        rig.cluster.delete("Acl", "a/one");
        rig.start();
        seconds(60).await;
        assert_eq!(rig.reason("Acl", "a/one"), "Gone", "after {milliseconds} ms");
        assert!(acls().is_empty(), "after {milliseconds} ms");
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_is_written_that_could_not_be_recorded() {
    let rig = Rig::new();
    seconds(1).await;
    rig.cluster.state().webhook =
        Some(|_, write| matches!(write, Write::Status(_)).then(|| ApiError::Unknown("lost".into())));
    rig.acl("a/one", &["x"]);
    seconds(60).await;
    assert!(log().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_missing_finalizer_is_put_back() {
    let rig = Rig::new();
    rig.acl("a/one", &["x"]);
    seconds(1).await;
    rig.cluster.edit("Acl", "a/one", |object| object.metadata.finalizers = vec!["theirs".into()]);
    seconds(1).await;
    assert_eq!(rig.cluster.get("Acl", "a/one").unwrap().metadata.finalizers, ["theirs", "moorline.dev/finalizer"]);
}

#[tokio::test(start_paused = true)]
async fn the_record_of_an_unreadable_spec_still_counts() {
    let rig = Rig::new();
    rig.acl("a/broken", &["x"]);
    rig.acl("a/other", &["x"]);
    seconds(1).await;
    rig.cluster.set("Acl", "a/broken", "entries", 7);
    rig.cluster.delete("Acl", "a/other");
    seconds(1).await;
    assert_eq!(rig.reason("Acl", "a/broken"), "InvalidSpec");
    assert_eq!(acls(), ["x"]);
    rig.cluster.delete("Acl", "a/broken");
    seconds(1).await;
    assert!(acls().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_removal_is_sent_even_if_the_entry_reads_as_absent() {
    let rig = Rig::new();
    services().staleness = Duration::from_secs(50);
    rig.acl("a/one", &["x"]);
    seconds(1).await;
    rig.cluster.delete("Acl", "a/one");
    seconds(1).await;
    assert_eq!(rig.reason("Acl", "a/one"), "Gone");
    assert!(acls().is_empty(), "{:?}", acls());
}

#[tokio::test(start_paused = true)]
async fn a_grant_that_lands_late_is_removed_again_even_after_a_restart() {
    for restart in [false, true] {
        let mut rig = Rig::new();
        services().script.push_back(Mishap::Late(Duration::from_secs(15)));
        rig.acl("a/one", &["x"]);
        sleep(Duration::from_millis(500)).await;
        if restart {
            rig.crash();
            rig.start();
        }
        rig.cluster.delete("Acl", "a/one");
        seconds(5).await;
        assert_eq!(rig.reason("Acl", "a/one"), "Deleting");
        seconds(30).await;
        assert_eq!(log(), ["Delete x", "Create x", "Delete x"]);
        assert_eq!(rig.reason("Acl", "a/one"), "Gone");
    }
}

#[tokio::test(start_paused = true)]
async fn a_resource_that_is_created_late_is_still_deleted() {
    let rig = Rig::new();
    services().script.push_back(Mishap::Late(Duration::from_secs(15)));
    rig.thing("a/one", json!({}));
    sleep(Duration::from_millis(500)).await;
    rig.cluster.delete("Thing", "a/one");
    seconds(90).await;
    assert_eq!(rig.reason("Thing", "a/one"), "Gone");
    assert_eq!(count("Create"), 1);
    assert_eq!(services().things.len(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_pass_sees_earlier_writes_while_the_watch_lags() {
    let rig = Rig::new();
    seconds(1).await;
    rig.acl("a/one", &["x"]);
    rig.cluster.state().watch_lag = Duration::from_secs(1000);
    seconds(1500).await;
    assert_eq!(rig.cluster.state().writes, 3);
    assert_eq!(log(), ["Create x"]);
}

#[tokio::test(start_paused = true)]
async fn after_a_write_of_unknown_outcome_the_object_is_read_again() {
    let rig = Rig::new();
    rig.acl("a/one", &["x"]);
    seconds(1).await;
    rig.acl("a/one", &["x", "y"]);
    rig.cluster.state().lost_replies = 1;
    rig.cluster.state().watch_lag = Duration::from_secs(10);
    seconds(60).await;
    // The record that got no answer and the final status, with no blind attempt between them.
    assert_eq!(rig.cluster.state().writes, 3 + 2);
    assert_eq!(acls(), ["x", "y"]);
}

#[tokio::test(start_paused = true)]
async fn an_edit_adds_before_it_removes_and_waits_out_an_outage() {
    let rig = Rig::new();
    rig.acl("a/one", &["old"]);
    seconds(1).await;
    services().script.push_back(Mishap::Unavailable);
    rig.acl("a/one", &["new"]);
    seconds(10).await;
    assert_eq!(log(), ["Create old", "Create new", "Delete old"]);
}

#[tokio::test(start_paused = true)]
async fn when_an_add_is_rejected_the_old_entry_goes_unless_it_is_a_deny() {
    for (kind, target) in [("Acl", "acls"), ("Member", "policy")] {
        let rig = Rig::new();
        rig.cluster.apply(kind, "a/one", json!({"entries": ["allow", "deny"]}));
        seconds(1).await;
        rig.cluster.apply(kind, "a/one", json!({"entries": ["bad"]}));
        seconds(1000).await;
        assert_eq!(rig.reason(kind, "a/one"), "Rejected");
        assert_eq!(services().entries(target), ["deny"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_map_key_that_was_once_set_is_removed_and_those_of_others_stay() {
    let rig = Rig::new();
    rig.thing("a/one", json!({"fields": {"ours": "1"}}));
    seconds(5).await;
    set_field("theirs", "1");
    rig.thing("a/one", json!({}));
    seconds(30).await;
    assert_eq!(field("ours"), None);
    assert_eq!(field("theirs"), Some("1".into()));
    set_field("ours", "theirs now");
    seconds(600).await;
    assert_eq!(field("ours").unwrap(), "theirs now");
}

#[tokio::test(start_paused = true)]
async fn nothing_is_replaced_and_nothing_changes_beside_an_immutable_field() {
    let rig = Rig::new();
    rig.thing("a/one", json!({"fields": {"fixed": "1", "size": "1"}}));
    seconds(5).await;
    rig.thing("a/one", json!({"fields": {"fixed": "2", "size": "2"}}));
    seconds(600).await;
    assert_eq!(rig.reason("Thing", "a/one"), "ImmutableField");
    assert_eq!(log().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn one_bad_claim_never_fails_its_neighbours() {
    for bad in ["bad", "bad-named"] {
        let rig = Rig::new();
        rig.cluster.apply("Member", "a/bad", json!({"entries": [bad]}));
        (0..20).for_each(|n| rig.cluster.apply("Member", &format!("a/{n}"), json!({"entries": [n.to_string()]})));
        seconds(1).await;
        assert_eq!(rig.reason("Member", "a/bad"), "Rejected");
        assert_eq!(services().entries("policy").len(), 20);
        seconds(1000).await;
        assert!(
            (0..20).all(
                |n| rig.events(&format!("a/{n}")).is_empty() && rig.reason("Member", &format!("a/{n}")) == "InSync"
            )
        );
        assert_eq!(rig.events("a/bad").len(), 1, "the culprit does not flap while it is tried again");
    }
}

#[tokio::test(start_paused = true)]
async fn a_stale_read_after_a_write_is_not_drift() {
    let rig = Rig::new();
    services().staleness = Duration::from_secs(4);
    rig.acl("a/one", &["x"]);
    seconds(1).await;
    rig.acl("a/two", &["y"]);
    seconds(60).await;
    assert_eq!(log(), ["Create x", "Create y"]);
    assert!(rig.events("a/one").is_empty(), "{:?}", rig.events("a/one"));
}

#[tokio::test(start_paused = true)]
async fn a_stale_read_after_a_removal_does_not_hide_that_the_entry_is_gone() {
    let rig = Rig::new();
    rig.acl("a/one", &["x"]);
    seconds(10).await;
    services().staleness = Duration::from_secs(4);
    rig.cluster.delete("Acl", "a/one");
    seconds(1).await;
    rig.acl("a/two", &["x"]);
    seconds(1).await;
    assert_eq!(acls(), ["x"]);
}

#[tokio::test(start_paused = true)]
async fn a_change_that_never_reads_back_is_tried_three_times_and_then_hourly() {
    let rig = Rig::new();
    rig.acl("a/one", &["ignored"]);
    rig.thing("a/one", json!({"fields": {"size": "ignored"}}));
    for attempts in [3, 4] {
        seconds(3000).await;
        assert_eq!([rig.reason("Acl", "a/one"), rig.reason("Thing", "a/one")], ["NotConverging"; 2]);
        assert_eq!([count("Create ignored"), count("Update size")], [attempts; 2]);
    }
}

#[tokio::test(start_paused = true)]
async fn drift_that_is_repaired_each_time_is_not_a_failure_to_converge() {
    let rig = Rig::new();
    rig.acl("a/one", &["x"]);
    for round in 0..5 {
        seconds(10).await;
        services().set_grant("acls", "x", None);
        seconds(400).await;
        assert_eq!(acls(), ["x"]);
        assert_eq!(rig.events("a/one").len(), round + 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_restart_resumes_an_operation_whether_or_not_its_name_was_saved() {
    for mishap in [None, Some(Mishap::LostReply)] {
        let mut rig = Rig::new();
        services().operation_time = Duration::from_mins(25);
        services().script.extend(mishap);
        rig.thing("a/one", json!({}));
        sleep(Duration::from_millis(500)).await;
        assert_eq!(rig.cluster.get("Thing", "a/one").unwrap().status["operation"].is_null(), mishap.is_some());
        rig.crash();
        rig.start();
        seconds(60).await;
        assert_eq!(rig.cluster.get("Thing", "a/one").unwrap().status["operation"]["name"], "0");
        seconds(25 * 60).await;
        assert_eq!(rig.reason("Thing", "a/one"), "InSync");
        assert_eq!(log().len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_failed_change_waits_for_a_new_value_or_a_request_while_others_go_on() {
    let mut rig = Rig::new();
    rig.thing("a/one", json!({}));
    seconds(5).await;
    rig.thing("a/one", json!({"fields": {"colour": "fail", "size": "2"}}));
    seconds(600).await;
    rig.crash();
    rig.start();
    seconds(600).await;
    assert_eq!(rig.reason("Thing", "a/one"), "OperationFailed");
    assert_eq!(count("Update colour"), 1);
    assert_eq!(field("size"), Some("2".into()));
    rig.request("Thing", "a/one", "now");
    seconds(600).await;
    assert_eq!(count("Update colour"), 2);
    rig.thing("a/one", json!({"fields": {"colour": "red", "size": "2"}}));
    seconds(10).await;
    let object = rig.cluster.get("Thing", "a/one").unwrap();
    assert_eq!(object.ready("reason"), "InSync");
    assert_eq!(object.status["lastHandledRequestedAt"], "now");
    assert!(object.status["failedChanges"].is_null());
}

#[tokio::test(start_paused = true)]
async fn a_request_recreates_what_never_ran_and_nothing_else() {
    let rig = Rig::new();
    rig.thing("a/one", json!({"fields": {"size": "fail"}}));
    seconds(600).await;
    rig.thing("a/one", json!({"fields": {"size": "1"}}));
    seconds(600).await;
    assert_eq!(rig.reason("Thing", "a/one"), "OperationFailed");
    assert_eq!(log().len(), 1);
    rig.request("Thing", "a/one", "1");
    seconds(30).await;
    assert_eq!(rig.reason("Thing", "a/one"), "InSync");
    assert_eq!(count("Delete"), 1);
    assert_eq!(count("Create"), 2);
    services().things.get_mut("thing").unwrap().broken = true;
    rig.request("Thing", "a/one", "2");
    seconds(600).await;
    assert_eq!(rig.reason("Thing", "a/one"), "OperationFailed");
    assert_eq!(count("Delete"), 1);
}

#[tokio::test(start_paused = true)]
async fn a_mended_spec_is_never_reported_with_the_old_refusal() {
    let rig = Rig::new();
    rig.thing("a/one", json!({"fields": {"size": "bad"}}));
    seconds(5).await;
    rig.thing("a/one", json!({"fields": {"size": "1"}}));
    for _ in 0..100 {
        sleep(Duration::from_millis(1)).await;
        let object = rig.cluster.get("Thing", "a/one").unwrap();
        assert!(object.status["observedGeneration"] == 1 || object.ready("reason") != "Rejected");
    }
}

#[tokio::test(start_paused = true)]
async fn a_process_that_has_lost_its_lease_writes_nothing_to_a_service() {
    let rig = Rig::new();
    rig.cluster.state().has_lost_lease = true;
    rig.acl("a/one", &["x"]);
    seconds(60).await;
    assert_eq!(rig.reason("Acl", "a/one"), "Creating");
    assert_eq!(services().write_calls, 0);
}
