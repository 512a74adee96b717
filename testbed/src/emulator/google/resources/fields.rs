//! Fields by dotted paths that pass through lists.

use serde_json::Value;

use super::schema::seconds;
use crate::emulator::json::at;

pub fn values<'a>(value: &'a Value, dotted: &str) -> Vec<&'a Value> {
    let (name, rest) = dotted.split_once('.').unwrap_or((dotted, ""));
    match value {
        Value::Null => Vec::new(),
        Value::Array(list) => list.iter().flat_map(|item| values(item, dotted)).collect(),
        _ if dotted.is_empty() => vec![value],
        _ => values(&value[name], rest),
    }
}

pub fn values_mut<'a>(value: &'a mut Value, dotted: &str) -> Vec<&'a mut Value> {
    let (name, rest) = dotted.split_once('.').unwrap_or((dotted, ""));
    match value {
        Value::Null => Vec::new(),
        Value::Array(list) => list.iter_mut().flat_map(|item| values_mut(item, dotted)).collect(),
        _ if dotted.is_empty() => vec![value],
        _ => value.get_mut(name).map(|inner| values_mut(inner, rest)).unwrap_or_default(),
    }
}

pub fn remove(value: &mut Value, dotted: &str) {
    let (holder, name) = dotted.rsplit_once('.').unwrap_or(("", dotted));
    for fields in values_mut(value, holder).into_iter().filter_map(Value::as_object_mut) {
        fields.remove(name);
    }
}

/// Adds what `value` lacks of `defaults`.
pub fn fill(value: &mut Value, defaults: &Value) {
    match (value, defaults) {
        (value @ Value::Null, _) => *value = defaults.clone(),
        (Value::Object(fields), Value::Object(defaults)) => {
            for (name, default) in defaults {
                fill(fields.entry(name).or_insert(Value::Null), default);
            }
        }
        _ => {}
    }
}

/// Whether two values mean the same, where a zero means the same as nothing.
pub fn same(one: &Value, other: &Value) -> bool {
    let is_zero = |value: &Value| {
        value.is_null() || *value == false || *value == 0 || value == "" || value.as_array().is_some_and(Vec::is_empty)
    };
    match (one, other) {
        (Value::Object(fields), rest) | (rest, Value::Object(fields)) => {
            let mut names = fields.keys().chain(rest.as_object().into_iter().flat_map(|rest| rest.keys()));
            names.all(|name| name == "kind" || same(&one[name], &other[name]))
        }
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| same(one, other))
        }
        _ => one == other || (is_zero(one) && is_zero(other)),
    }
}

pub fn differs(old: &Value, new: &Value, dotted: &str) -> bool {
    !same(at(old, dotted), at(new, dotted))
}

/// The size of a number, of a 64-bit integer or of a duration.
pub fn amount(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str().and_then(|text| seconds(text).or_else(|| text.parse().ok())))
}

pub fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |mut name, word| {
        let mut letters = word.chars();
        name.extend(letters.next().map(|letter| letter.to_ascii_uppercase()).into_iter().chain(letters));
        name
    })
}
