//! What the API server asks of any object's metadata.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{Fault, structure::Checker};
use crate::api::present_fields;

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

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let text = |pattern: String, longest: usize, hint: &str| {
        json!({
            "type": "string", "pattern": pattern, "maxLength": longest, "hint": hint,
        })
    };
    let domain = format!("{LABEL}([.]{LABEL})*");
    let key = text(
        format!("^({domain}/)?{WORD}$"),
        317,
        "write a name of up to 63 letters, digits, -, _ and ., after any domain and /",
    );
    let value = text(
        format!("^({WORD})?$"),
        63,
        "write up to 63 letters, digits, -, _ and ., beginning and ending with a letter or digit",
    );
    let any_case = json!({
        "type": "string", "pattern": format!("(?i){}", key["pattern"].as_str().unwrap_or_default()),
        "hint": key["hint"],
    });
    let mut fields = json!({
        "name": text(format!("^{domain}$"), 253, &format!("write lower-case letters, digits, - and ., {ENDS}")),
        "namespace": text(format!("^({LABEL})?$"), 63, &format!("write lower-case letters, digits and -, {ENDS}")),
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
    checker.check(metadata, &SCHEMA, "metadata", faults);
    let annotations = metadata["annotations"].as_object().into_iter().flatten();
    if annotations.map(|(key, value)| key.len() + value.as_str().map_or(0, str::len)).sum::<usize>()
        > LARGEST_ANNOTATIONS
    {
        faults.push(Fault::new("metadata.annotations", format!("they are over {} KiB", LARGEST_ANNOTATIONS >> 10)));
    }
    let mut kept = present_fields(metadata);
    kept.retain(|field, _| !SERVERS_OWN.contains(&field.as_str()) && field != "finalizers");
    *metadata = kept.into();
}
