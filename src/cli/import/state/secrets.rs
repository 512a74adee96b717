//! Replaces what a state marks as secret, so that it goes no further.

use serde_json::{Value, json};

use crate::{cli::input::allowance::Size, tfstate::HIDDEN};

/// The key and value by which Pulumi marks a secret.
pub const PULUMI_SECRET: (&str, &str) = ("4dabf18193072939515e22adb298388d", "1b47061264138c4ac30d75fd1eb44270");

/// Where a path cannot be followed, as into a set, all that is left is hidden.
pub fn hide_at(value: &mut Value, path: &[Value]) {
    let Some((step, rest)) = path.split_first() else { return hide(value) };
    let key = step["value"].get("value").unwrap_or(&step["value"]);
    match (key, value) {
        (Value::String(name), Value::Object(fields)) => {
            fields.get_mut(name).into_iter().for_each(|it| hide_at(it, rest))
        }
        (Value::Number(place), Value::Array(items)) => {
            place.as_u64().and_then(|place| items.get_mut(place as usize)).into_iter().for_each(|it| hide_at(it, rest));
        }
        (_, value) => hide(value),
    }
}

/// `mask` has the value's shape, with `true` for what is secret.
pub fn hide_like(value: &mut Value, mask: &Value) {
    match value {
        _ if *mask == true => hide(value),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| hide_like(field, &mask[name])),
        Value::Array(items) => items.iter_mut().enumerate().for_each(|(place, item)| hide_like(item, &mask[place])),
        _ => {}
    }
}

pub fn hide(value: &mut Value) {
    match value {
        Value::Null => {}
        Value::Object(fields) => fields.values_mut().for_each(hide),
        Value::Array(items) => items.iter_mut().for_each(hide),
        _ => *value = json!(HIDDEN),
    }
}

/// A secret's value, which an export has only with `--show-secrets`.
pub fn pulumi_plaintext(secret: &Value) -> Option<Value> {
    let text = secret["plaintext"].as_str()?;
    Size::of_json(text).fits_an_object().ok().and_then(|()| serde_json::from_str(text).ok())
}

pub fn hide_pulumis(value: &mut Value) {
    match value {
        _ if value[PULUMI_SECRET.0] == PULUMI_SECRET.1 => *value = json!(HIDDEN),
        Value::Object(fields) => fields.values_mut().for_each(hide_pulumis),
        Value::Array(items) => items.iter_mut().for_each(hide_pulumis),
        _ => {}
    }
}
