use serde_json::Value;

use super::Hooks;
use crate::google::catalogue::compare::{Change, Verdict};

pub struct Subscription;

impl Hooks for Subscription {
    fn review(&self, changes: &mut Vec<Change>, _: &Value, live: &Value) {
        for change in changes.iter_mut().filter(|it| it.is_at("topic") && live["topic"] == "_deleted-topic_") {
            change.difference.current = Some("a topic that was deleted, so that it gets no more messages".into());
        }
        // Detaching drops the backlog, and cannot be undone.
        for change in changes.iter_mut().filter(|change| change.is_at("detached")) {
            change.verdict = if change.edit.value == true { Verdict::NeedsDataLoss } else { Verdict::Impossible };
        }
    }
}
