//! Targets with more members than one pass takes on.

use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{acls, log};
use crate::engine::testing::{Rig, seconds, services};

fn import(rig: &Rig, count: usize) {
    (0..count).for_each(|n| rig.acl(&format!("a/{n}"), &[&n.to_string()]));
}

async fn with_many_ready() -> Rig {
    let rig = Rig::new();
    import(&rig, 300);
    seconds(60).await;
    assert_eq!(acls().len(), 300);
    services().whole_reads = 0;
    rig
}

/// How long each of several revocations takes to reach the service, in an import whose passes take about 10 s each.
async fn revocations_during_an_import(rig: &Rig) -> Vec<Duration> {
    (0..8).for_each(|n| rig.acl(&format!("b/{n}"), &[&format!("revoked-{n}")]));
    seconds(30).await;
    rig.cluster.state().latency = Duration::from_millis(500);
    import(rig, 2500);
    let mut times = Vec::new();
    for n in 0..8 {
        sleep(Duration::from_millis(6000 + 900 * n)).await;
        let began = Instant::now();
        rig.cluster.delete("Acl", &format!("b/{n}"));
        while acls().contains(&format!("revoked-{n}")) {
            sleep(Duration::from_millis(50)).await;
        }
        times.push(began.elapsed());
    }
    assert!(acls().len() < 2500, "the import ended too soon to show anything");
    times
}

#[tokio::test(start_paused = true)]
async fn a_revocation_does_not_wait_for_all_the_writes_of_the_running_pass() {
    let rig = Rig::new();
    let times = revocations_during_an_import(&rig).await;
    assert!(times.iter().all(|time| time.as_secs() < 6), "{times:?}");
    seconds(200).await;
    assert_eq!(acls().len(), 2500);
}

#[tokio::test(start_paused = true)]
async fn nor_does_it_when_a_deletion_that_is_stuck_makes_every_pass_urgent() {
    let rig = Rig::new();
    rig.acl("b/stuck", &["stuck"]);
    seconds(30).await;
    rig.cluster.set("Acl", "b/stuck", "providerRef", json!({"name": "missing"}));
    rig.cluster.delete("Acl", "b/stuck");
    let times = revocations_during_an_import(&rig).await;
    assert_ne!(rig.reason("Acl", "b/stuck"), "Gone");
    assert!(times.iter().all(|time| time.as_secs() < 6), "{times:?}");
}

#[tokio::test(start_paused = true)]
async fn an_import_does_not_read_the_whole_target_for_each_batch() {
    let rig = Rig::new();
    import(&rig, 3000);
    seconds(60).await;
    assert!((0..3000).all(|n| rig.reason("Acl", &format!("a/{n}")) == "InSync"));
    assert!(services().whole_reads <= 2, "{} reads", services().whole_reads);
}

#[tokio::test(start_paused = true)]
async fn a_new_object_far_back_in_the_queue_keeps_an_entry_that_another_gives_up() {
    let rig = Rig::new();
    rig.acl("b/old", &["shared"]);
    seconds(30).await;
    rig.cluster.state().latency = Duration::from_millis(500);
    import(&rig, 1000);
    seconds(2).await;
    rig.acl("b/new", &["shared"]);
    seconds(15).await;
    assert_eq!(rig.reason("Acl", "b/new"), "", "its turn came too soon to show anything");
    rig.cluster.delete("Acl", "b/old");
    seconds(200).await;
    assert_eq!([rig.reason("Acl", "b/old"), rig.reason("Acl", "b/new")], ["Gone", "InSync"]);
    assert!(!log().contains(&"Delete shared".to_owned()));
}

#[tokio::test(start_paused = true)]
async fn an_edit_is_read_back_without_the_rest_of_the_target() {
    let rig = with_many_ready().await;
    services().reads = 0;
    rig.acl("a/7", &["7", "more"]);
    seconds(60).await;
    let services = services();
    assert_eq!((services.reads, services.whole_reads), (2, 0));
}

#[tokio::test(start_paused = true)]
async fn a_write_that_does_not_last_is_made_again_when_it_is_read_back() {
    let rig = with_many_ready().await;
    rig.acl("a/7", &["7", "more"]);
    seconds(1).await;
    assert!(services().set_grant("acls", "more", None));
    // Another object's pass must not put the reading off.
    rig.acl("a/8", &["8", "other"]);
    seconds(5).await;
    assert!(acls().contains(&"more".to_owned()));
}

#[tokio::test(start_paused = true)]
async fn a_stream_of_deletions_does_not_keep_a_new_object_from_becoming_ready() {
    let rig = Rig::new();
    import(&rig, 1500);
    seconds(60).await;
    rig.cluster.state().latency = Duration::from_millis(500);
    for n in 0..1500 {
        rig.cluster.delete("Acl", &format!("a/{n}"));
        if n == 300 {
            rig.acl("b/new", &["new"]);
        }
        sleep(Duration::from_millis(20)).await;
    }
    assert_eq!(rig.reason("Acl", "b/new"), "InSync");
}

#[tokio::test(start_paused = true)]
async fn a_stream_of_deletions_does_not_stop_an_import() {
    let rig = with_many_ready().await;
    rig.cluster.state().latency = Duration::from_millis(500);
    (0..1000).for_each(|n| rig.acl(&format!("b/{n}"), &[&format!("new-{n}")]));
    for n in 0..300 {
        rig.cluster.delete("Acl", &format!("a/{n}"));
        sleep(Duration::from_millis(200)).await;
    }
    let ready = (0..1000).filter(|n| rig.reason("Acl", &format!("b/{n}")) == "InSync").count();
    assert!(ready >= 100, "{ready} are Ready");
}
