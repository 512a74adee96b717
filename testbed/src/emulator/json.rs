//! Small helpers over JSON documents.

use serde_json::{Value, json};

pub fn at<'a>(document: &'a Value, dotted: &str) -> &'a Value {
    document.pointer(&format!("/{}", dotted.replace('.', "/"))).unwrap_or(&Value::Null)
}

pub fn text<'a>(document: &'a Value, dotted: &str) -> &'a str {
    at(document, dotted).as_str().unwrap_or("")
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// As RFC 7386 has it: objects merge, `null` removes, and anything else replaces.
pub fn merge(document: &mut Value, patch: &Value) {
    let Some(fields) = patch.as_object() else { return *document = patch.clone() };
    let mut merged = document.as_object().cloned().unwrap_or_default();
    for (name, value) in fields {
        match value {
            Value::Null => drop(merged.remove(name)),
            value => merge(merged.entry(name).or_insert(Value::Null), value),
        }
    }
    *document = Value::Object(merged);
}

/// Replaces what is at `dotted`; `Null` removes it.
pub fn put(document: &mut Value, dotted: &str, value: &Value) {
    let nested = |leaf: &Value| dotted.rsplit('.').fold(leaf.clone(), |inner, name| json!({name: inner}));
    if !at(document, dotted).is_null() {
        merge(document, &nested(&Value::Null));
    }
    if !value.is_null() {
        merge(document, &nested(value));
    }
}

pub fn unknown_field<'a>(object: &'a Value, known: &str) -> Option<&'a String> {
    object.as_object()?.keys().find(|name| !known.split(' ').any(|known| known == *name))
}

pub fn uuid() -> String {
    let hex = format!("{:032x}", fastrand::u128(..));
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}

pub fn matches(pattern: &str, text: &str) -> bool {
    regex_lite::Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|pattern| pattern.is_match(text))
}
