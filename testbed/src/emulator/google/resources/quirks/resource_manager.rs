//! Reading a project, by its id or its number.

use serde_json::{Value, json};

use super::Quirks;
use crate::emulator::google::resources::{Outcome, Resources, call::Call};

const CREATED: &str = "2020-01-01T00:00:00Z";

pub struct ResourceManager;

impl Quirks for ResourceManager {
    fn answer(&self, _: &mut Resources, call: &Call) -> Outcome<Option<Value>> {
        let (id, number) = (&call.project, &call.number);
        Ok((call.method.name == "get").then(|| match call.api.version.as_str() {
            "v1" => json!({
                "projectId": id, "projectNumber": number, "name": id, "lifecycleState": "ACTIVE", "createTime": CREATED,
            }),
            _ => json!({
                "projectId": id, "name": format!("projects/{number}"), "displayName": id, "state": "ACTIVE",
                "createTime": CREATED,
            }),
        }))
    }
}
