//! Reading a project, by its id or its number, and reading a folder.

use serde_json::{Value, json};

use super::Quirks;
use crate::emulator::google::resources::{Outcome, Resources, call::Call};

const CREATED: &str = "2020-01-01T00:00:00Z";

pub struct ResourceManager;

impl Quirks for ResourceManager {
    fn answer(&self, resources: &mut Resources, call: &Call) -> Outcome<Option<Value>> {
        if call.method.name != "get" {
            return Ok(None);
        }
        let (id, number) = (&call.project, &call.number);
        let mut body = match (call.api.version.as_str(), call.collection()) {
            ("v1", _) => json!({
                "projectId": id, "projectNumber": number, "name": id, "lifecycleState": "ACTIVE", "createTime": CREATED,
            }),
            (_, "folders") => {
                json!({"name": call.path, "displayName": call.id(), "state": "ACTIVE", "createTime": CREATED})
            }
            _ => json!({
                "projectId": id, "name": format!("projects/{number}"), "displayName": id, "state": "ACTIVE",
                "createTime": CREATED,
            }),
        };
        if let Some(parent) = resources.hierarchy.get(&call.path) {
            body["parent"] = match parent.split_once("s/").filter(|_| call.api.version == "v1") {
                Some((kind, id)) => json!({"type": kind, "id": id}),
                None => json!(parent),
            };
        }
        Ok(Some(body))
    }
}
