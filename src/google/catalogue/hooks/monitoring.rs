use std::collections::BTreeSet;

use serde_json::Value;

use super::Hooks;
use crate::{google::catalogue::steps::Patch, json};

pub struct AlertPolicy;

impl Hooks for AlertPolicy {
    /// A condition that is sent without its id is a new one, and the old one's incidents are lost.
    fn before_update(&self, policy: &mut Value, _: &mut BTreeSet<String>, _: &Patch, live: &Value) -> Option<String> {
        let mut old = json::items(&live["conditions"]).to_vec();
        for condition in policy.get_mut("conditions")?.as_array_mut()? {
            if let Some(place) = old.iter().position(|it| it["displayName"] == condition["displayName"]) {
                json::set(condition, "name", old.remove(place)["name"].clone());
            }
        }
        None
    }
}
