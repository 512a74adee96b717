use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::Hooks;
use crate::{
    google::catalogue::{compare::Edit, steps::Patch},
    json,
};

const PERIOD: &str = "rotationPeriod";
const NEXT: &str = "nextRotationTime";

/// Google wants a first time beside a period, and refuses one that has passed. Returns whether it has set one.
pub fn schedule_rotation(holder: &mut Value) -> bool {
    let is_ahead = json::text(holder, NEXT).parse().is_ok_and(|next: Timestamp| next > Timestamp::now());
    let period = json::text(holder, PERIOD).parse::<SignedDuration>().ok().filter(|_| !is_ahead);
    let next =
        period.and_then(|period| Timestamp::from_second(Timestamp::now().as_second()).ok()?.checked_add(period).ok());
    next.map(|next| holder[NEXT] = next.to_string().into()).is_some()
}

pub struct CryptoKey;

impl Hooks for CryptoKey {
    fn before_create(&self, resource: &mut Value, _: &str) {
        if resource[NEXT].is_null() {
            schedule_rotation(resource);
        }
    }

    fn before_update(
        &self,
        resource: &mut Value,
        mask: &mut BTreeSet<String>,
        _: &Patch,
        live: &Value,
    ) -> Option<String> {
        let is_stopped = mask.contains(PERIOD) && resource[PERIOD].is_null();
        if is_stopped || (live[NEXT].is_null() && resource[NEXT].is_null() && schedule_rotation(resource)) {
            mask.insert(NEXT.into());
        }
        None
    }

    fn is_data(&self, _: &Value, version: &Value) -> bool {
        !matches!(
            json::text(version, "state"),
            "DESTROYED" | "DESTROY_SCHEDULED" | "IMPORT_FAILED" | "GENERATION_FAILED"
        )
    }

    /// Otherwise the key would get new versions.
    fn before_emptying(&self, live: &Value) -> Vec<Edit> {
        let set = [PERIOD, NEXT].into_iter().filter(|field| !live[field].is_null());
        set.map(|field| Edit { path: vec![field.into()], value: Value::Null }).collect()
    }
}
