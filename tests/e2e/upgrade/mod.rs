//! What an upgrade from each earlier release must keep. The upgrade runs once, and each test judges one side of it.

mod compatibility;
mod services;
mod story;

use std::{collections::BTreeSet, sync::LazyLock};

use testbed::release::Release;

use self::story::{Objects, Story};
use crate::support::*;

fn releases() -> &'static [Release] {
    static RELEASES: LazyLock<anyhow::Result<Vec<Release>>> = LazyLock::new(Release::all);
    RELEASES.as_ref().unwrap_or_else(|error| panic!("{error:#}"))
}

fn stories() -> &'static [Story] {
    static STORIES: LazyLock<Vec<Story>> = LazyLock::new(|| releases().iter().map(Story::play).collect());
    &STORIES
}

#[track_caller]
fn assert_same(story: &Story, pointers: &[&str], names: impl Fn(&Value) -> bool, later: &Objects) {
    for (name, old) in story.before.iter().filter(|(_, old)| names(old)) {
        for pointer in pointers {
            let new = later.get(name).and_then(|new| new.pointer(pointer));
            assert_eq!(new, old.pointer(pointer), "{pointer} of {name}, from {}", story.release);
        }
    }
}

fn has_operation(object: &Value) -> bool {
    object["status"]["operation"].is_object()
}

#[test]
#[ignore = "builds earlier releases from git history; .ci/run runs it"]
fn an_upgrade_makes_no_remote_write() {
    for story in stories() {
        assert_eq!(story.writes, [""; 0], "from {}", story.release);
    }
}

#[test]
#[ignore = "builds earlier releases from git history; .ci/run runs it"]
fn an_upgrade_keeps_every_record() {
    let record = ["/status/target", "/status/claimed", "/status/operation", "/metadata/finalizers"];
    for story in stories() {
        assert_same(story, &record, |_| true, &story.taken_over);
        assert_same(story, &record, |old| !has_operation(old), &story.finished);
    }
}

#[test]
#[ignore = "builds earlier releases from git history; .ci/run runs it"]
fn an_upgrade_leaves_every_object_in_its_state() {
    let state = ["/spec", "/status/conditions/0/status", "/status/conditions/0/reason"];
    for story in stories() {
        assert_same(story, &state, |_| true, &story.taken_over);
    }
}

#[test]
#[ignore = "builds earlier releases from git history; .ci/run runs it"]
fn an_operation_in_flight_is_followed_to_its_end_and_not_started_again() {
    for story in stories() {
        let in_flight: Vec<_> = story.before.iter().filter(|(_, old)| has_operation(old)).collect();
        assert_eq!(in_flight.len(), 3);
        for (name, _) in in_flight {
            let status = &story.finished[name]["status"];
            assert_eq!(status["conditions"][0]["reason"], "InSync", "{name}, from {}", story.release);
            assert_eq!(status["operation"], Value::Null, "{name}, from {}", story.release);
        }
        let starts_one = |write: &&String| write.contains("/environments") || write.contains("/targetHttpsProxies");
        assert_eq!(story.writes.iter().find(starts_one), None, "from {}", story.release);
    }
}

/// What the old records name, but for the orphaned topic and the proxy that someone replaced.
const RECORDED: &str = r"
    acl ALLOW User:paused * READ TOPIC LITERAL recorded
    acl ALLOW User:shop * DESCRIBE TOPIC LITERAL orders
    acl ALLOW User:shop * WRITE TOPIC LITERAL orders
    acl DENY User:CN=a|b\c * READ GROUP PREFIXED shop-
    topic payments
    user shop SCRAM-SHA-512
    user shop producer_byte_rate
    grant demo roles/logging.logWriter user:ann@example.com if a|b
    grant topics/orders roles/pubsub.publisher user:ann@example.com
    grant topics/orders roles/pubsub.publisher user:bob@example.com
    grant b/assets roles/storage.objectViewer user:ann@example.com
    grant b/paused roles/storage.objectViewer user:ann@example.com
    grant databases/orders roles/spanner.databaseReader user:bob@example.com
    grant databases/orders roles/spanner.databaseUser user:ann@example.com
    grant databases/orders roles/spanner.databaseUser user:recorded@example.com
    grant databases/ledger roles/spanner.databaseUser user:ann@example.com
    grant databases/ledger roles/spanner.databaseUser user:bob@example.com
    environment creating
    environment etl
    environment updating
    proxy creating
    proxy shop
    policy paused
    policy readers";

/// Each is as near to a recorded entry as it can be.
const NOT_OURS_TO_REMOVE: &str = "
    acl ALLOW User:paused * READ TOPIC LITERAL unrecorded
    acl ALLOW User:shop * READ TOPIC LITERAL orders
    topic orphaned
    topic payments-foreign
    user shop SCRAM-SHA-256
    user shop consumer_byte_rate
    grant demo roles/logging.logWriter user:ann@example.com
    grant topics/orders roles/pubsub.viewer user:ann@example.com
    grant b/paused roles/storage.objectViewer user:foreign@example.com
    grant databases/orders roles/spanner.databaseUser user:foreign@example.com
    grant databases/orders roles/spanner.databaseUser user:unrecorded@example.com
    environment foreign
    proxy foreign
    proxy paused
    policy foreign";

#[test]
#[ignore = "builds earlier releases from git history; .ci/run runs it"]
fn a_deletion_after_an_upgrade_removes_exactly_what_the_old_records_name() {
    let lines = |text: &str| BTreeSet::from_iter(text.trim().lines().map(|line| line.trim().to_owned()));
    for story in stories() {
        assert_eq!(story.left, lines(NOT_OURS_TO_REMOVE), "what is left, from {}", story.release);
        assert_eq!(&story.held - &story.left, lines(RECORDED), "what went, from {}", story.release);
    }
}
