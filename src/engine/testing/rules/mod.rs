//! One test or more for each of the engine's rules, grouped as `docs/architecture.md` groups them.

mod allowed_kinds;
mod authority;
mod collections;
mod definitions;
mod deleting;
mod expiry;
mod in_use;
mod isolation;
mod large_targets;
mod lasting_refusals;
mod outputs;
mod ownership;
mod passwords;
mod previews;
mod queue;
mod references;
mod refused_writes;
mod rewrites;
mod timing;
mod unmarked;
mod wakeups;
mod writing;

use serde_json::{Value, json};

use super::{Rig, services};
use crate::net::{Limiter, Rate};

impl Rig {
    fn acl(&self, name: &str, entries: &[&str]) {
        self.cluster.apply("Acl", name, json!({"entries": entries}));
    }

    fn member(&self, name: &str, entries: &[&str]) {
        self.cluster.apply("Member", name, json!({"entries": entries}));
    }

    fn thing(&self, name: &str, mut spec: Value) {
        spec["deletionPolicy"] = spec.get("deletionPolicy").cloned().unwrap_or(json!("Delete"));
        self.cluster.apply("Thing", name, spec);
    }

    /// `NAME-0` and on, each with the entry `x` on a target of its own name.
    fn members(&self, name: &str, count: usize, mut spec: Value) {
        for name in (0..count).map(|n| format!("{name}-{n}")) {
            (spec["target"], spec["entries"]) = (json!(name), json!(["x"]));
            self.cluster.apply("Member", &name, spec.clone());
        }
    }

    fn limit_rate(&self, calls: u32) {
        services().limiter = Some(Limiter::new("model", Rate::per_second(calls)).into());
    }

    fn message(&self, kind: &'static str, name: &str) -> String {
        self.cluster.get(kind, name).unwrap().ready("message")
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
