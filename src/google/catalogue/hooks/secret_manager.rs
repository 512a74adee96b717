use std::collections::BTreeSet;

use serde_json::Value;

use super::{Hooks, kms::schedule_rotation};
use crate::{
    google::catalogue::{
        compare::{Change, Verdict},
        steps::Patch,
    },
    json,
};

pub struct Secret;

/// Where its value is stored. It is empty if Google chooses.
fn locations(secret: &Value) -> BTreeSet<&str> {
    json::items(json::get(secret, "replication.userManaged.replicas"))
        .iter()
        .map(|it| json::text(it, "location"))
        .collect()
}

impl Hooks for Secret {
    /// The locations are fixed, but not the keys that encrypt new versions there.
    fn review(&self, changes: &mut Vec<Change>, wanted: &Value, live: &Value) {
        if locations(wanted) == locations(live) {
            changes.iter_mut().filter(|it| it.is_at("replication")).for_each(|change| change.verdict = Verdict::Send);
        }
    }

    fn before_create(&self, resource: &mut Value, _: &str) {
        resource.get_mut("rotation").filter(|it| it["nextRotationTime"].is_null()).map(schedule_rotation);
    }

    fn before_update(&self, resource: &mut Value, _: &mut BTreeSet<String>, _: &Patch, _: &Value) -> Option<String> {
        self.before_create(resource, "");
        None
    }

    fn is_data(&self, _: &Value, version: &Value) -> bool {
        version["state"] != "DESTROYED"
    }
}
