//! A policy as it was read. Edits work on the JSON itself, so that what is not ours goes back exactly as it came.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use super::grant::{self, Binding};
use crate::{
    api::Key,
    engine::{Problem, Result},
    json::items,
};

/// The only version that shows and keeps conditions.
pub const VERSION: u8 = 3;

pub struct Policy {
    pub document: Value,
    pub grants: BTreeSet<Key>,
}

pub fn binding_of(binding: &Value) -> Binding<'_> {
    let condition = &binding["condition"];
    [&binding["role"], &condition["title"], &condition["description"], &condition["expression"]]
        .map(|value| value.as_str().unwrap_or_default())
}

impl Policy {
    pub fn new(document: Value) -> Result<Self> {
        let bindings = &document["bindings"];
        let is_whole = |binding: &Value| {
            binding["members"].is_array() && binding["role"].as_str().is_some_and(|role| !role.contains("_withcond_"))
        };
        // Written back, any of these would overwrite other people's bindings or strip their conditions.
        if document["etag"].as_str().is_none_or(str::is_empty)
            || !(bindings.is_null() || bindings.is_array())
            || !items(bindings).iter().all(is_whole)
        {
            return Err(Problem::retrying("the policy came without its etag, or with bindings cut short."));
        }
        let grants = items(bindings).iter().flat_map(|binding| {
            items(&binding["members"])
                .iter()
                .filter_map(|member| Some(grant::key(binding_of(binding), member.as_str()?)))
        });
        Ok(Self { grants: grants.collect(), document })
    }

    /// The policy to write. `add` gives each member as its author spelt it.
    pub fn edited(&self, add: &[(&Key, &String)], remove: &[&Key]) -> Value {
        let remove: HashSet<_> = remove.iter().copied().collect();
        let mut bindings = Vec::new();
        for binding in items(&self.document["bindings"]) {
            let goes = |member: &&Value| {
                member.as_str().is_some_and(|it| remove.contains(&grant::key(binding_of(binding), it)))
            };
            let members: Vec<_> = items(&binding["members"]).iter().filter(|member| !goes(member)).collect();
            if !members.is_empty() {
                let mut binding = binding.clone();
                binding["members"] = json!(members);
                bindings.push(binding);
            }
        }
        for (key, member) in add.iter().filter(|(key, _)| !self.grants.contains(key)) {
            let existing = bindings.iter_mut().find(|binding| grant::key(binding_of(binding), member) == **key);
            match existing.and_then(|binding| binding["members"].as_array_mut()) {
                Some(members) => members.push(json!(member)),
                None => bindings.extend(new_binding(key, member)),
            }
        }
        let mut document = self.document.clone();
        document["bindings"] = json!(bindings);
        // A policy without conditions reads as version 1, whatever was asked for.
        document["version"] = json!(VERSION);
        document
    }
}

pub fn new_binding(key: &Key, member: &str) -> Option<Value> {
    let [role, title, description, expression, _] = <[String; 5]>::try_from(key.parts()).ok()?;
    let mut binding = json!({"role": role, "members": [member]});
    if !expression.is_empty() {
        binding["condition"] = json!({"title": title, "expression": expression});
    }
    if !description.is_empty() {
        binding["condition"]["description"] = json!(description);
    }
    Some(binding)
}
