//! The conditions of an alert policy, which the server names.

use serde_json::json;

use super::Quirks;
use crate::emulator::google::resources::{
    Outcome, Resources,
    call::Call,
    fields::{values, values_mut},
    refusal::require,
    write::Draft,
};

pub struct Monitoring;

impl Quirks for Monitoring {
    fn complete(&self, _: &Resources, call: &Call, draft: &mut Draft) -> Outcome<()> {
        let known = values(&draft.old, "conditions.name");
        for condition in values_mut(&mut draft.entry.body, "conditions") {
            let fields = condition.as_object().into_iter().flat_map(|fields| fields.keys());
            let tests = fields.filter(|name| name.starts_with("condition")).count();
            require(tests == 1, "conditions", "A condition must be of exactly one type.")?;
            require(condition["displayName"].is_string(), "conditions", "A condition needs a display name.")?;
            match condition.get("name") {
                Some(name) => require(known.contains(&name), "conditions", format!("{name} is not in this policy."))?,
                None => condition["name"] = json!(call.spell("{path}/conditions/{uid}")),
            }
        }
        Ok(())
    }
}
