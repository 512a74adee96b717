//! The order of work, and the gathering of changes.

use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;

use crate::engine::testing::{DRIFT_INTERVAL, Rig, seconds, services};

async fn milliseconds(count: u64) {
    sleep(Duration::from_millis(count)).await;
}

/// With `a/old` Ready, and a thousand new targets waiting at ten calls a second.
async fn during_a_bulk_import() -> Rig {
    let rig = Rig::new();
    rig.cluster.apply("Member", "a/old", json!({"entries": ["x"]}));
    seconds(30).await;
    rig.limit_rate(10);
    rig.members("a/bulk", 1000, json!({}));
    seconds(10).await;
    rig
}

/// One new member of `policy` each `gap` milliseconds.
async fn stream(rig: &Rig, count: usize, gap: u64) {
    for n in 0..count {
        rig.cluster.apply("Member", &format!("a/{n}"), json!({"entries": [n.to_string()]}));
        milliseconds(gap).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_revocation_goes_ahead_of_new_targets_at_the_rate_limit() {
    let rig = during_a_bulk_import().await;
    rig.cluster.delete("Member", "a/old");
    seconds(1).await;
    assert_eq!(rig.reason("Member", "a/old"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn an_edit_goes_ahead_of_new_targets_at_the_rate_limit() {
    let rig = during_a_bulk_import().await;
    rig.cluster.set("Member", "a/old", "entries", json!(["x", "y"]));
    seconds(1).await;
    assert_eq!(services().entries("policy"), ["x", "y"]);
}

#[tokio::test(start_paused = true)]
async fn a_revocation_goes_ahead_of_edits_at_the_rate_limit() {
    let rig = Rig::new();
    rig.members("a/one", 500, json!({}));
    seconds(30).await;
    rig.limit_rate(10);
    (1..500).for_each(|n| rig.cluster.set("Member", &format!("a/one-{n}"), "entries", json!(["x", "y"])));
    seconds(10).await;
    rig.cluster.delete("Member", "a/one-0");
    seconds(1).await;
    assert_eq!(rig.reason("Member", "a/one-0"), "Gone");
}

#[tokio::test(start_paused = true)]
async fn drift_checks_go_on_during_a_bulk_import() {
    let rig = Rig::new();
    rig.cluster.apply("Member", "a/old", json!({"entries": ["x"]}));
    seconds(30).await;
    services().set_grant("policy", "x", None);
    rig.limit_rate(10);
    rig.members("a/bulk", 3000, json!({}));
    seconds(DRIFT_INTERVAL.as_secs() * 12 / 10).await;
    assert_eq!(services().entries("policy"), ["x"]);
    assert_eq!(rig.reason("Member", "a/bulk-2999"), "", "the import ended too soon to show anything");
}

#[tokio::test(start_paused = true)]
async fn only_so_many_passes_run_at_once_however_many_targets_are_due() {
    let rig = Rig::new();
    services().latency = Duration::from_secs(600);
    rig.members("a/bulk", 1000, json!({}));
    seconds(60).await;
    assert!(services().reads <= 16, "{} reads", services().reads);
}

#[tokio::test(start_paused = true)]
async fn a_stream_of_new_objects_is_gathered_into_a_few_writes() {
    for gap in [5, 20, 60] {
        let rig = Rig::new();
        seconds(1).await;
        stream(&rig, 100, gap).await;
        seconds(10).await;
        let services = services();
        assert_eq!(services.entries("policy").len(), 100);
        assert!(services.reads + services.write_calls <= 12, "{gap} ms apart: {} writes", services.write_calls);
    }
}

#[tokio::test(start_paused = true)]
async fn a_stream_delays_neither_a_revocation_nor_a_lone_edit() {
    let edit = |rig: &Rig| rig.cluster.set("Member", "b/old", "entries", json!(["x", "y"]));
    let delete: fn(&Rig) = |rig| rig.cluster.delete("Member", "b/old");
    for (change, write) in [(delete, "Delete x"), (edit, "Create y")] {
        let rig = Rig::new();
        rig.cluster.apply("Member", "b/old", json!({"entries": ["x"]}));
        seconds(30).await;
        stream(&rig, 30, 20).await;
        change(&rig);
        milliseconds(50).await;
        assert!(services().log().contains(&write.to_owned()), "{write}");
    }
}

#[tokio::test(start_paused = true)]
async fn edits_that_follow_one_another_are_not_taken_for_a_stream() {
    let rig = Rig::new();
    stream(&rig, 5, 1000).await;
    for n in 0..5 {
        rig.cluster.set("Member", &format!("a/{n}"), "entries", json!([n.to_string(), format!("more-{n}")]));
        milliseconds(40).await;
        assert!(services().entries("policy").contains(&format!("more-{n}")), "edit {n}");
    }
}
