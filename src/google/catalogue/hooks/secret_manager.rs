use std::collections::BTreeSet;

use serde_json::Value;

use super::{Hooks, kms::schedule_rotation};
use crate::google::catalogue::steps::Patch;

pub struct Secret;

impl Hooks for Secret {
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
