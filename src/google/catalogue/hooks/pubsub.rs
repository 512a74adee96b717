use serde_json::Value;

use super::Hooks;
use crate::{
    google::catalogue::compare::{Change, Loss, Verdict},
    json,
};

const DEADLINE: &str = "ackDeadlineSeconds";

pub struct Subscription;

impl Hooks for Subscription {
    fn review(&self, changes: &mut Vec<Change>, wanted: &Value, live: &Value) {
        // Google raises the deadline to the time for which a file stays open.
        let seconds = |resource: &Value| resource[DEADLINE].as_u64().unwrap_or_default();
        let is_raised = json::text(live, "cloudStorageConfig.maxDuration") == format!("{}s", seconds(live));
        if is_raised && seconds(wanted) < seconds(live) && !changes.iter().any(|it| it.is_at("cloudStorageConfig")) {
            changes.retain(|change| !change.is_at(DEADLINE));
        }
        for change in changes.iter_mut().filter(|it| it.is_at("topic") && live["topic"] == "_deleted-topic_") {
            change.difference.current = Some("a topic that was deleted, so that it gets no more messages".into());
        }
        // Detaching drops the backlog, and cannot be undone.
        for change in changes.iter_mut().filter(|change| change.is_at("detached")) {
            match change.edit.value == true {
                true => change.loss = Loss::Data,
                false => change.verdict = Verdict::Impossible,
            }
        }
    }
}
