//! One test or more for each of the engine's rules, grouped as `docs/architecture.md` groups them.

mod authority;
mod deleting;
mod ownership;
mod timing;
mod unmarked;
mod writing;

use serde_json::{Value, json};

use super::{Rig, services};

impl Rig {
    fn acl(&self, name: &str, entries: &[&str]) {
        self.cluster.apply("Acl", name, json!({"entries": entries}));
    }

    fn thing(&self, name: &str, mut spec: Value) {
        spec["deletionPolicy"] = spec.get("deletionPolicy").cloned().unwrap_or(json!("Delete"));
        self.cluster.apply("Thing", name, spec);
    }

    fn events(&self, name: &str) -> Vec<String> {
        let state = self.cluster.state();
        state
            .events
            .iter()
            .filter(|(of, _)| of == name)
            .map(|(_, event)| format!("{}: {}", event.reason, event.note))
            .collect()
    }
}

fn acls() -> Vec<String> {
    services().entries("acls")
}

fn log() -> Vec<String> {
    services().log()
}

fn field(name: &str) -> Option<String> {
    services().things["thing"].fields.get(name).cloned()
}

fn set_field(name: &str, value: &str) {
    services().things.entry("thing".into()).or_default().fields.insert(name.into(), value.into());
}

fn count(action: &str) -> usize {
    log().iter().filter(|write| write.starts_with(action)).count()
}
