//! What the API server asks of any object's metadata.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{Fault, shown::Place, structure::Checker, words};
use crate::{api::present_fields, cli::catalogue::Entry};

const LABEL: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const ENDS: &str = "beginning and ending with a letter or digit";
const WORD: &str = "[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?";
const LARGEST_ANNOTATIONS: usize = 256 << 10;
/// What the server sets. It is there in what `kubectl get` prints.
const SERVERS_OWN: [&str; 10] = [
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "managedFields",
    "ownerReferences",
    "selfLink",
    "generateName",
];

pub static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let text = |pattern: String, longest: usize, title: &str| {
        json!({
            "type": "string", "pattern": pattern, "maxLength": longest, "title": title,
        })
    };
    let domain = format!("{LABEL}([.]{LABEL})*");
    let word = format!("up to 63 letters, digits, hyphens, underscores and dots, {ENDS}");
    let key = text(
        format!("^({domain}/)?{WORD}$"),
        317,
        &format!("a key of {word}, after an optional prefix such as example.com/"),
    );
    let value = text(format!("^({WORD})?$"), 63, &word);
    let any_case = json!({
        "type": "string", "pattern": format!("(?i){}", key["pattern"].as_str().unwrap_or_default()),
        "title": key["title"],
    });
    let mut fields = json!({
        "name": text(format!("^{domain}$"), 253, &format!("lower-case letters, digits, hyphens and dots, {ENDS}")),
        "namespace": text(format!("^({LABEL})?$"), 63, &format!("lower-case letters, digits and hyphens, {ENDS}")),
        "labels": {"type": "object", "propertyNames": key, "additionalProperties": value},
        "annotations": {"type": "object", "propertyNames": any_case, "additionalProperties": {"type": "string"}},
        "finalizers": {"type": "array", "items": key},
    });
    SERVERS_OWN.iter().for_each(|field| fields[field] = json!({}));
    let (some_text, flag) = (json!({"type": "string", "minLength": 1}), json!({"type": "boolean"}));
    fields["ownerReferences"] = json!({"type": "array", "items": {
        "type": "object", "required": ["apiVersion", "kind", "name", "uid"],
        "properties": {
            "apiVersion": some_text, "kind": some_text, "name": some_text, "uid": some_text,
            "controller": flag, "blockOwnerDeletion": flag,
        },
    }});
    json!({"type": "object", "required": ["name"], "properties": fields})
});

/// Leaves only what an apply would set.
pub fn check(metadata: &mut Value, checker: &mut Checker, faults: &mut Vec<Fault>) {
    checker.check(metadata, &SCHEMA, &Place::root().field("metadata"), faults);
    let annotations = metadata["annotations"].as_object().into_iter().flatten();
    let size: usize = annotations.map(|(key, value)| key.len() + value.as_str().map_or(0, str::len)).sum();
    if size > LARGEST_ANNOTATIONS {
        let (size, most) = (size.div_ceil(1 << 10), LARGEST_ANNOTATIONS >> 10);
        let message = format!("they take {size} KiB; shorten them to at most {most} KiB in all");
        faults.push(Fault::new("metadata.annotations", message));
    }
    let mut kept = present_fields(metadata);
    kept.retain(|field, _| !SERVERS_OWN.contains(&field.as_str()) && field != "finalizers");
    *metadata = kept.into();
}

/// Services allow names that Kubernetes does not. Such a name goes in the field whose default is `metadata.name`.
pub fn other_place_for_name(kind: &Entry, object: &Value) -> Option<String> {
    let name = object["metadata"].get("name").filter(|name| name.as_str().is_some_and(|it| !it.is_empty()))?;
    let (field, schema) = words::fields(&kind.schema()["properties"]["spec"])
        .find(|(_, schema)| words::default(schema).is_some_and(|default| default == "metadata.name"))?;
    let mut faults = Vec::new();
    Checker::default().check(&mut name.clone(), schema, &Place::root(), &mut faults);
    let rules = kind.rules().properties.get("spec")?.properties.get(field)?;
    let fits = faults.is_empty() && kube_cel::validate_compiled(rules, name, None).is_ok();
    let summary = words::summary(schema).unwrap_or_default();
    let thing = summary.strip_prefix("The ").and_then(|rest| rest.split_once("'s ")).map_or("resource", |it| it.0);
    (fits && object["spec"][field].is_null()).then(|| format!(", and put the {thing}'s own name in spec.{field}"))
}
