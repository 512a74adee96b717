//! `moorline access`.

mod broker;
mod cpln;
mod google;
mod kafka;
mod objects;
mod tenant;

use crate::{
    cli::{Run, offline},
    support::*,
};

pub const DATABASE_USER: &str = "roles/spanner.databaseUser";

impl Team {
    /// As an administrator, through the team's own providers.
    fn access(&self, options: &str) -> Run {
        self.admin().moorline(&format!("access --provider {} {options}", self.name), &[])
    }

    /// The path of the database that `member` names.
    fn database(&self) -> String {
        format!("projects/{}/instances/main/databases/orders", self.name)
    }

    fn access_to_database(&self, options: &str) -> Run {
        self.access(format!("--resource //spanner.googleapis.com/{} {options}", self.database()).trim_end())
    }

    /// Adds a grant as someone else would.
    pub fn grant_by_hand(&self, parent: &str, role: &str, member: &str) {
        let iam = &mut self.google.service().iam;
        let mut bindings = iam.policy(parent)["bindings"].as_array().cloned().unwrap_or_default();
        bindings.push(json!({"role": role, "members": [member]}));
        iam.plant(parent, json!({"bindings": bindings}));
    }
}

impl Run {
    #[track_caller]
    fn rows(&self) -> Vec<Value> {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }

    /// These fields of each row in JSON, joined by ` | `.
    #[track_caller]
    fn columns(&self, fields: &str) -> Vec<String> {
        let line = |row: &Value| Vec::from_iter(fields.split(' ').map(|field| words(&row[field]))).join(" | ");
        self.rows().iter().map(line).collect()
    }
}

fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if !items.is_empty() => Vec::from_iter(items.iter().map(words)).join(", "),
        Value::Null | Value::Array(_) => "-".into(),
        other => other.to_string(),
    }
}

#[test]
fn a_question_that_cannot_be_answered_is_refused_before_anything_is_read() {
    for (line, words) in [
        ("access", "required"),
        ("access --topic a --group b", "cannot be used with"),
        ("access --topic=", "a value is required"),
        ("access --principal checkout", "User:checkout for Kafka"),
        ("access --principal ann@example.com", "user:ann@example.com for Google"),
        ("access --principal user:checkout", "User:checkout for Kafka"),
        ("access --topic a --principal user:checkout", "as in User:checkout"),
        ("access --resource projects/acme --principal User:checkout", "as an IAM member"),
        (
            "access --resource //spanner.googleapis.com/nothing",
            "--resource: \"//spanner.googleapis.com/nothing\" has no",
        ),
        ("access --policy readers --principal data", "such as group/data"),
        ("access --policy ../secret/db", "the policy's name"),
    ] {
        offline(&Vec::from_iter(line.split(' ')), "").exits(2).says(&[words]);
    }
}
