//! Many resources in one target, each with its own operation and its own failure.

use std::time::Duration;

use serde_json::json;

use super::count;
use crate::engine::testing::{Rig, seconds, services};

fn apply(rig: &Rig, name: &str, size: &str) {
    rig.thing(&format!("a/{name}"), json!({"collection": "all", "fields": {"size": size}}));
}

fn reason(rig: &Rig, name: &str) -> String {
    rig.reason("Thing", &format!("a/{name}"))
}

#[tokio::test(start_paused = true)]
async fn entries_are_written_side_by_side() {
    let mut rig = Rig::new();
    rig.crash();
    services().latency = Duration::from_secs(1);
    (0..8).for_each(|n| apply(&rig, &n.to_string(), "1"));
    rig.start();
    seconds(60).await;
    let sent: Vec<_> = services().writes.iter().map(|write| write.sent).collect();
    assert_eq!(sent, [sent[0]; 8]);
}

#[tokio::test(start_paused = true)]
async fn each_entry_has_its_own_operation() {
    let rig = Rig::new();
    services().operation_time = Duration::from_mins(25);
    apply(&rig, "slow", "1");
    seconds(60).await;
    services().operation_time = Duration::from_secs(1);
    apply(&rig, "quick", "1");
    seconds(5).await;
    assert_eq!([reason(&rig, "slow"), reason(&rig, "quick")], ["Creating", "InSync"]);
    assert_eq!(rig.cluster.get("Thing", "a/slow").unwrap().status["operation"]["name"], "0");
}

#[tokio::test(start_paused = true)]
async fn one_entrys_failure_holds_up_no_other() {
    let failures: [(fn(), _, _); 4] = [
        (|| {}, "bad", "Rejected"),
        (|| {}, "fail", "OperationFailed"),
        (|| _ = services().unwritable.insert("all/odd".into()), "1", "Retrying"),
        (|| _ = services().unpollable.insert("all/odd".into()), "1", "Retrying"),
    ];
    for (prepare, size, expected) in failures {
        let rig = Rig::new();
        services().operation_time = Duration::from_secs(1);
        prepare();
        apply(&rig, "odd", size);
        // Long enough for its pauses to have grown to minutes.
        seconds(1200).await;
        apply(&rig, "other", "1");
        seconds(3).await;
        assert_eq!([reason(&rig, "odd"), reason(&rig, "other")], [expected, "InSync"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_failing_entry_keeps_its_pause_while_another_is_polled() {
    let rig = Rig::new();
    services().operation_time = Duration::from_mins(25);
    services().unwritable.insert("all/odd".into());
    apply(&rig, "odd", "1");
    apply(&rig, "slow", "1");
    seconds(1200).await;
    // The poll takes a retry along once 3/5 of its pause is over: at worst 15 tries, and the other's one write.
    assert!((10..=16).contains(&services().write_calls), "{} writes", services().write_calls);
}

#[tokio::test(start_paused = true)]
async fn an_operation_that_fails_for_now_is_tried_again_with_growing_pauses() {
    let changes: [(fn(&Rig), _, _); 2] = [
        (|rig| rig.cluster.delete("Thing", "a/one"), "Delete", "Gone"),
        (|rig| apply(rig, "one", "2"), "Update", "InSync"),
    ];
    for (change, action, end) in changes {
        let rig = Rig::new();
        apply(&rig, "one", "1");
        seconds(10).await;
        services().in_use.insert("all/one".into());
        change(&rig);
        seconds(100).await;
        assert_eq!(reason(&rig, "one"), "Retrying");
        assert!((6..=8).contains(&count(action)), "{} times", count(action));
        services().in_use.clear();
        seconds(200).await;
        assert_eq!(reason(&rig, "one"), end);
    }
}

#[tokio::test(start_paused = true)]
async fn what_a_failed_creation_leaves_broken_is_never_deleted_unasked() {
    let rig = Rig::new();
    services().in_use.insert("all/one".into());
    apply(&rig, "one", "1");
    seconds(600).await;
    assert_eq!(reason(&rig, "one"), "OperationFailed");
    assert_eq!(count("Delete"), 0);
}
