use serde_json::Value;

use super::Hooks;
use crate::{
    api::Scalar,
    google::catalogue::compare::{Change, Verdict},
    json,
};

const DISK: &str = "settings.dataDiskSizeGb";
const VERSION: &str = "databaseVersion";
const ACTIVATION: &str = "settings.activationPolicy";
/// By engine, the databases that every instance has.
const BUILT_IN: [(&str, &[&str]); 3] = [
    ("MYSQL", &["mysql", "sys", "information_schema", "performance_schema"]),
    ("POSTGRES", &["postgres", "template0", "template1", "cloudsqladmin"]),
    ("SQLSERVER", &["master", "model", "msdb", "tempdb"]),
];

pub struct Instance;

/// The engine, and the numbers after it.
fn version(name: &str) -> (&str, Vec<u32>) {
    let mut parts = name.split('_');
    (parts.next().unwrap_or_default(), parts.map_while(|part| part.parse().ok()).collect())
}

impl Hooks for Instance {
    fn review(&self, changes: &mut Vec<Change>, wanted: &Value, live: &Value) {
        let size = |resource| Scalar::text_of(json::get(resource, DISK)).parse::<u64>().unwrap_or_default();
        let shrinks = size(wanted) < size(live);
        let ((engine, new), (old_engine, old)) =
            (version(json::text(wanted, VERSION)), version(json::text(live, VERSION)));
        let is_patched_version = engine == old_engine && old.starts_with(&new) && old.len() > new.len();
        let has_grown = shrinks && live["settings"]["storageAutoResize"] == true;
        changes.retain(|it| !(it.is_at(DISK) && has_grown || it.is_at(VERSION) && is_patched_version));
        for change in changes {
            if (change.is_at(DISK) && shrinks) || (change.is_at(VERSION) && (engine != old_engine || new < old)) {
                change.verdict = Verdict::Impossible;
            } else if change.is_at(ACTIVATION) && change.edit.value == "ALWAYS" {
                // Starting it interrupts nobody.
                change.verdict = Verdict::Send;
            }
        }
    }

    fn is_data(&self, instance: &Value, database: &Value) -> bool {
        let (engine, name) = (version(json::text(instance, VERSION)).0, json::text(database, "name"));
        !BUILT_IN.iter().any(|(it, names)| *it == engine && names.contains(&name))
    }
}
