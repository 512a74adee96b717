use serde_json::Value;

use super::Hooks;
use crate::{
    google::catalogue::compare::{Change, Verdict},
    json,
};

const LOCKED: &str = "retentionPolicy.isLocked";

pub struct Bucket;

impl Hooks for Bucket {
    /// Only its own call locks a policy.
    fn before_create(&self, bucket: &mut Value, _: &str) {
        json::take(bucket, LOCKED);
    }

    /// A lock cannot be undone, so it waits until the period is the declared one.
    fn review(&self, changes: &mut Vec<Change>, _: &Value, _: &Value) {
        let has_other_period = changes.iter().any(|it| it.is_at("retentionPolicy") && !it.is_at(LOCKED));
        for change in changes.iter_mut().filter(|change| change.is_at(LOCKED)) {
            if change.edit.value != true {
                change.verdict = Verdict::Impossible;
            } else if has_other_period {
                change.verdict = Verdict::Waits;
            }
        }
    }
}
