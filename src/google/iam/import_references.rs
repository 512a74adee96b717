//! Makes an imported grant refer to the resource, the accounts and the custom role that are imported with it.

use serde_json::{Value, json};

use crate::{
    engine::preview::import::Find,
    google::{
        names::path,
        object_ref::{Account, CustomRole, Database, HasPolicy, Instance, Referent, refer_at},
    },
    json::{items, take, text},
};

pub fn refer(spec: &mut Value, find: Find<'_>) {
    refer_to_parent(spec, find);
    refer_in_binding(spec, find);
    let bindings = spec.get_mut("bindings").and_then(Value::as_array_mut);
    bindings.into_iter().flatten().for_each(|binding| refer_in_binding(binding, find));
}

fn refer_to_parent(spec: &mut Value, find: Find<'_>) {
    let resource = path(text(spec, "resource"));
    let instance = format!("projects/{}/instances/{}", text(spec, "project"), text(spec, "instance"));
    let database = format!("{instance}/databases/{}", text(spec, "database"));
    let (field, reference, replaced): (_, _, &[_]) =
        if let Some((kind, name)) = HasPolicy::KINDS.iter().find_map(|kind| Some((kind, find(kind, resource)?))) {
            ("resourceRef", json!({"kind": kind, "name": name}), &["resource"])
        } else if let Some(name) = find(Database::KINDS[0], &database) {
            ("databaseRef", json!({"name": name}), &["project", "instance", "database"])
        } else if let Some(name) = find(Instance::KINDS[0], &instance) {
            ("instanceRef", json!({"name": name}), &["project", "instance"])
        } else {
            return;
        };
    replaced.iter().for_each(|field| _ = take(spec, field));
    spec[field] = reference;
}

fn refer_in_binding(binding: &mut Value, find: Find<'_>) {
    refer_at::<CustomRole>(binding, "role", find, str::to_owned);
    refer_at::<Account>(binding, "member", find, address);
    let (mut members, mut references) = (Vec::new(), Vec::new());
    for member in items(&binding["members"]) {
        match find(Account::KINDS[0], &address(member.as_str().unwrap_or_default())) {
            Some(name) => references.push(json!({"name": name})),
            None => members.push(member.clone()),
        }
    }
    if !references.is_empty() {
        take(binding, "members");
        if !members.is_empty() {
            binding["members"] = members.into();
        }
        binding["memberRefs"] = references.into();
    }
}

/// Empty for any member but a service account.
fn address(member: &str) -> String {
    member.strip_prefix("serviceAccount:").unwrap_or_default().to_lowercase()
}
