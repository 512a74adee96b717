use std::collections::BTreeSet;

use serde_json::Value;

use super::Hooks;
use crate::{
    api,
    google::catalogue::{
        compare::{Change, Loss, Verdict},
        steps::Patch,
    },
    json,
};

const EDITIONS: [&str; 3] = ["STANDARD", "ENTERPRISE", "ENTERPRISE_PLUS"];

pub struct Instance;

impl Hooks for Instance {
    /// Under an autoscaler the size is Google's.
    fn review(&self, changes: &mut Vec<Change>, _: &Value, live: &Value) {
        if !live["autoscalingConfig"].is_null() && !changes.iter().any(|change| change.is_at("autoscalingConfig")) {
            changes.retain(|change| !change.is_at("nodeCount") && !change.is_at("processingUnits"));
        }
        // A lower edition is taken only alone, and once nothing needs the higher one.
        let rank = |edition: &Value| EDITIONS.iter().position(|it| edition == it);
        let has_others = changes.len() > 1;
        for change in changes.iter_mut().filter(|change| has_others && change.is_at("edition")) {
            if rank(&change.edit.value) < rank(&live["edition"]) {
                change.verdict = Verdict::Waits;
            }
        }
    }

    /// The name stands in for a display name, which has to have 4 to 30 characters.
    fn before_create(&self, instance: &mut Value, name: &str) {
        if instance["displayName"] == name {
            instance["displayName"] = format!("{name:_<4.30}").into();
        }
    }

    /// With the autoscaler gone it needs a size, and keeps the one that it has.
    fn before_update(&self, new: &mut Value, mask: &mut BTreeSet<String>, _: &Patch, live: &Value) -> Option<String> {
        let has_size = ["autoscalingConfig", "nodeCount", "processingUnits"].iter().any(|it| !new[it].is_null());
        if mask.contains("autoscalingConfig") && !has_size {
            new["processingUnits"] = live["processingUnits"].clone();
            mask.insert("processingUnits".into());
        }
        None
    }
}

pub struct Database;

const STATEMENTS: &str = "extraStatements";

/// It errs on the side of asking: a word counts even in a comment or a string, and a comment voids every exception.
fn destroys_data(statement: &str) -> bool {
    let upper = statement.to_uppercase();
    let words: Vec<_> =
        upper.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|it| !it.is_empty()).collect();
    let has_comment = ["--", "/*", "#"].iter().any(|start| statement.contains(start));
    // COLUMN may be left out, so a column called "view" must not pass for a view.
    let is_harmless = |place: usize| match words[place + 1..] {
        _ if has_comment => false,
        ["INDEX" | "VIEW", ..] | ["SEARCH" | "VECTOR", "INDEX", ..] => place == 0,
        ["NOT", "NULL", ..] | ["DEFAULT"] | ["CONSTRAINT", _] | ["ROW", "DELETION", "POLICY"] => true,
        _ => false,
    };
    let drops: Vec<_> = (0..words.len()).filter(|place| words[*place] == "DROP").collect();
    // A policy on an existing table starts to delete its old rows.
    let sets_policy =
        drops.is_empty() && words.contains(&"ALTER") && words.iter().any(|it| ["DELETION", "TTL"].contains(it));
    sets_policy || !drops.into_iter().all(is_harmless)
}

impl Hooks for Database {
    fn review(&self, changes: &mut Vec<Change>, _: &Value, _: &Value) {
        // They go with the statement that uses them.
        changes.retain(|change| !change.is_at("protoDescriptors"));
        for change in changes.iter_mut().filter(|it| it.is_at(STATEMENTS)) {
            if destroys_data(change.edit.value[0].as_str().unwrap_or_default()) {
                change.loss = Loss::Data;
            }
        }
    }

    fn before_create(&self, resource: &mut Value, name: &str) {
        let is_postgres = resource["databaseDialect"] == "POSTGRESQL";
        let quote = if is_postgres { '"' } else { '`' };
        resource["createStatement"] = format!("CREATE DATABASE {quote}{name}{quote}").into();
        // That dialect takes none with the create.
        if is_postgres {
            json::take(resource, STATEMENTS);
        }
    }

    /// The id follows from the statement and its place, so Spanner never runs one twice.
    fn before_update(
        &self,
        resource: &mut Value,
        _: &mut BTreeSet<String>,
        patch: &Patch,
        _: &Value,
    ) -> Option<String> {
        let id = format!("moorline_{}", api::digest(&patch.fingerprint));
        resource.get(STATEMENTS)?;
        resource["protoDescriptors"] = patch.unchanged["protoDescriptors"].clone();
        Some(id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_needs_approval_if_it_can_destroy_data() {
        for (statement, destroys) in [
            ("CREATE TABLE drops (id INT64) PRIMARY KEY (id)", false),
            (
                "CREATE TABLE t (at TIMESTAMP) PRIMARY KEY (at), ROW DELETION POLICY (OLDER_THAN(at, INTERVAL 1 DAY))",
                false,
            ),
            ("DROP INDEX by_name", false),
            ("ALTER TABLE t ALTER COLUMN c DROP NOT NULL", false),
            ("drop table t", true),
            ("/* tidy */ DROP\n\tTABLE t", true),
            ("ALTER TABLE t DROP COLUMN c", true),
            ("ALTER TABLE t DROP c", true),
            ("DROP CHANGE STREAM s", true),
            ("ALTER TABLE t DROP ROW DELETION POLICY", false),
            ("ALTER TABLE t DROP vector", true),
            ("ALTER TABLE t DROP view", true),
            ("DROP /* not null */ TABLE t", true),
            ("ALTER TABLE t ADD /* a month */ ROW DELETION POLICY (OLDER_THAN(at, INTERVAL 30 DAY))", true),
            ("ALTER TABLE t ADD ROW DELETION POLICY (OLDER_THAN(at, INTERVAL 1 DAY))", true),
        ] {
            assert_eq!(destroys_data(statement), destroys, "{statement}");
        }
    }
}
