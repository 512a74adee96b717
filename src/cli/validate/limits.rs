//! What a schema asks of one value: its type, its choices and its size.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{
    shown::Place,
    words::{fields, listed, or_leave_out},
};
use crate::{
    api::Scalar,
    cli::{catalogue::did_you_mean, terminal::counted},
    json::items,
};

pub fn wrong_type(value: &Value, schema: &Value, place: &Place) -> Option<String> {
    let is_quoted = |parses: fn(&str) -> bool| value.as_str().is_some_and(parses);
    let unquote = "remove the quotes";
    let (wanted, fix) = match schema["type"].as_str()? {
        "string" if schema["format"] == "date-time" && !value.as_str().is_some_and(is_time) => {
            ("a date and time with a zone", "write a time such as 2026-01-01T03:00:00Z")
        }
        "string" if value.is_number() || value.is_boolean() => ("text", "put it in quotes"),
        "string" if !value.is_string() => ("text", "write one value, in quotes"),
        "integer" if is_quoted(|it| it.parse::<i64>().is_ok()) => ("a whole number", unquote),
        "integer" if !value.is_i64() => ("a whole number", "write at most 18 digits, with no unit or decimal point"),
        "number" if is_quoted(|it| it.parse().is_ok_and(f64::is_finite)) => ("a number", unquote),
        "number" if !value.is_number() => ("a number", "write one such as 2 or 0.5, with no unit"),
        "boolean" if !value.is_boolean() => ("a boolean", "write true or false, without quotes"),
        "array" if !value.is_array() => ("a list", "put each item on a line that begins with \"- \", or all in [ ]"),
        "object" if !value.is_object() => return Some(not_a_map(value, schema)),
        _ => return None,
    };
    Some(format!("{} is not {wanted}; {fix}", place.show(value)))
}

/// The value is never shown, since it may be all the map's entries in one text.
fn not_a_map(value: &Value, schema: &Value) -> String {
    let given = match value {
        Value::Array(_) => "a list",
        Value::Null => "empty",
        _ => "a single value",
    };
    let required: Vec<_> = items(&schema["required"]).iter().filter_map(Value::as_str).collect();
    let known: Vec<_> = fields(schema).map(|(name, _)| name).collect();
    let fix = match (required.as_slice(), known.as_slice()) {
        ([], []) => "write each entry as key: value".into(),
        ([], known) => format!("put {} under it", listed(known, "or")),
        (required, _) => format!("put {} under it", listed(required, "and")),
    };
    format!("it is {given}, but must be a map; {fix}")
}

pub fn choices(schema: &Value) -> Vec<String> {
    items(&schema["enum"]).iter().map(Scalar::text_of).collect()
}

pub fn not_a_choice(value: &Value, schema: &Value, place: &Place) -> Option<String> {
    schema["enum"].as_array().filter(|choices| !choices.contains(value))?;
    let choices = choices(schema);
    let advice = did_you_mean(&Scalar::text_of(value), choices.iter().map(String::as_str));
    let how_many = if choices.len() == 1 { "" } else { "one of " };
    Some(format!("{} is not allowed; write {how_many}{}{advice}", place.show(value), choices.join(", ")))
}

pub fn out_of_range(value: &Value, schema: &Value, place: &Place) -> Option<String> {
    let number = value.as_f64()?;
    let of_format = |limit: i32| (schema["format"] == "int32").then_some(f64::from(limit));
    let least = schema["minimum"].as_f64().or(of_format(i32::MIN));
    let most = schema["maximum"].as_f64().or(of_format(i32::MAX));
    let is_exclusive = schema["exclusiveMinimum"] == true;
    let side = match (least, most) {
        (Some(least), _) if number < least || (is_exclusive && number == least) => "small",
        (_, Some(most)) if number > most => "large",
        _ => return None,
    };
    let least = least.map(|least| format!("{} {least}", if is_exclusive { "more than" } else { "at least" }));
    let bounds: Vec<_> = least.into_iter().chain(most.map(|most| format!("at most {most}"))).collect();
    let (shown, bounds) = (place.show(value), bounds.join(" and "));
    Some(format!("{shown} is too {side}; write a number that is {bounds}{}", or_leave_out(schema)))
}

pub fn wrong_size(value: &Value, schema: &Value, place: &Place) -> Option<String> {
    let (size, least, most, unit) = match value {
        Value::String(text) => (text.chars().count(), "minLength", "maxLength", "character"),
        Value::Array(items) => (items.len(), "minItems", "maxItems", "item"),
        Value::Object(map) => {
            (map.values().filter(|it| !it.is_null()).count(), "minProperties", "maxProperties", "key")
        }
        _ => return None,
    };
    let bound = |name: &str| schema[name].as_u64().and_then(|bound| usize::try_from(bound).ok());
    let fix = match (bound(least), bound(most)) {
        (Some(least), _) if size < least => {
            format!("give it at least {}{}", counted(least, unit), or_leave_out(schema))
        }
        (_, Some(most)) if size > most => format!("shorten it to at most {}", counted(most, unit)),
        _ => return None,
    };
    let found = if size == 0 { "is empty".into() } else { format!("has {}", counted(size, unit)) };
    Some(format!("{} {found}; {fix}", place.show(value)))
}

/// RFC 3339, of which the parser alone takes a superset.
fn is_time(text: &str) -> bool {
    static FORM: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?i)^[0-9-]{10}t[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(z|[+-][0-9]{2}:[0-9]{2})$").ok()
    });
    FORM.as_ref().is_some_and(|form| form.is_match(text)) && text.parse::<jiff::Timestamp>().is_ok()
}

pub fn not_int_or_string(value: &Value, schema: &Value, place: &Place) -> Option<String> {
    let fits = value.is_string() || value.as_f64().is_some_and(|number| number.fract() == 0.0);
    (schema["x-kubernetes-int-or-string"] == true && !fits)
        .then(|| format!("{} is not allowed; write a whole number", place.show(value)))
}
