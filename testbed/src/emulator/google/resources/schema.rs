//! Checks and rewrites values by a document's schemas.

use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::{Outcome, notes::Zeros, refusal::Refusal};
use crate::emulator::json::{items, text};

#[derive(Clone, Copy)]
pub struct Schema<'a> {
    all: &'a Value,
    /// The field as it is declared, and the type that it refers to.
    field: &'a Value,
    shape: &'a Value,
}

impl<'a> Schema<'a> {
    pub fn new(all: &'a Value, field: &'a Value) -> Self {
        Self { all, field, shape: field["$ref"].as_str().map_or(field, |name| &all[name]) }
    }

    pub fn name(self) -> &'a str {
        self.shape["id"].as_str().unwrap_or_default()
    }

    pub fn properties(self) -> impl Iterator<Item = (&'a String, Self)> {
        self.shape["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(move |(name, it)| (name, Self::new(self.all, it)))
    }

    pub fn property(self, name: &str) -> Option<Self> {
        self.shape["properties"].get(name).map(|field| Self::new(self.all, field))
    }

    /// The schema of a list's items, or else this one.
    pub fn item(self) -> Self {
        self.shape.get("items").map_or(self, |item| Self::new(self.all, item))
    }

    #[cfg(test)]
    pub fn at(self, dotted: &str) -> Option<Self> {
        dotted.split('.').try_fold(self, |schema, name| schema.item().property(name))
    }

    pub fn is_list(self) -> bool {
        self.shape["type"] == "array"
    }

    pub fn is_map(self) -> bool {
        self.shape.get("additionalProperties").is_some()
    }

    pub fn is_output(self) -> bool {
        self.field["readOnly"] == true
    }

    /// The documents say so only in prose, at the start.
    fn is_input_only(self) -> bool {
        let start: String = text(self.field, "description").chars().take(36).collect();
        start.to_lowercase().contains("input only")
    }

    /// The `kind` that Google puts in each object of this type.
    pub fn kind(self) -> Option<&'a Value> {
        self.shape["properties"]["kind"].get("default")
    }

    /// The value as Google spells it. Nulls stay, since they clear fields.
    pub fn check(self, value: &Value, at: &str) -> Outcome {
        let wrong = || {
            let expected = self.shape["format"].as_str().unwrap_or(text(self.shape, "type"));
            let expected = if self.shape["enum"].is_array() { "enum" } else { expected };
            Refusal::invalid(format!("Invalid value at '{at}' ({expected}), {value}"))
        };
        match (text(self.shape, "type"), value) {
            (_, Value::Null) | ("any", _) | ("boolean", Value::Bool(_)) => Ok(value.clone()),
            ("object", Value::Object(fields)) => {
                fields.iter().map(|(name, value)| Ok((name, self.check_field(name, value, at)?))).collect()
            }
            ("array", Value::Array(list)) if !list.contains(&Value::Null) => {
                list.iter().map(|item| self.item().check(item, at)).collect()
            }
            (_, Value::String(given)) => self.scalar(given).ok_or_else(wrong),
            ("string", Value::Number(_)) if !text(self.shape, "format").ends_with("int64") => Err(wrong()),
            (_, Value::Number(given)) => self.scalar(&given.to_string()).ok_or_else(wrong),
            _ => Err(wrong()),
        }
    }

    fn check_field(self, name: &str, value: &Value, at: &str) -> Outcome {
        let entry = || self.shape.get("additionalProperties").map(|entry| Self::new(self.all, entry));
        let schema = self.property(name).or_else(entry).ok_or_else(|| {
            Refusal::invalid(format!(
                "Invalid JSON payload received. Unknown name \"{name}\" at '{at}': Cannot find field."
            ))
        })?;
        schema.check(value, &format!("{at}.{name}"))
    }

    /// Reads a number, a time or a word of an enum.
    pub fn scalar(self, given: &str) -> Option<Value> {
        match (text(self.shape, "type"), text(self.shape, "format")) {
            ("integer", "uint32") => given.parse::<u32>().ok().map(Value::from),
            ("integer", _) => given.parse::<i32>().ok().map(Value::from),
            ("number", _) => given.parse().ok().map(number),
            ("string", "int64") => given.parse::<i64>().ok().map(|it| json!(it.to_string())),
            ("string", "uint64") => given.parse::<u64>().ok().map(|it| json!(it.to_string())),
            ("string", "google-duration") => seconds(given).map(|it| json!(format!("{it}s"))),
            ("string", "google-datetime" | "date-time") => given.parse::<Timestamp>().ok().map(|it| json!(it)),
            ("string", _) => {
                let words = items(&self.shape["enum"]);
                (words.is_empty() || words.iter().any(|word| word == given)).then(|| json!(given))
            }
            _ => None,
        }
    }

    pub fn is_boolean(self) -> bool {
        self.shape["type"] == "boolean"
    }

    /// Calls `edit` on every object that has declared fields, the innermost first.
    fn each_object(self, value: &mut Value, edit: &impl Fn(Self, &mut Map<String, Value>)) {
        match value {
            Value::Array(list) => list.iter_mut().for_each(|item| self.item().each_object(item, edit)),
            Value::Object(fields) if !self.is_map() => {
                for (name, value) in fields.iter_mut() {
                    if let Some(schema) = self.property(name) {
                        schema.each_object(value, edit);
                    }
                }
                edit(self, fields);
            }
            _ => {}
        }
    }

    fn drop_fields(self, value: &mut Value, goes: impl Fn(Self, &Value) -> bool) {
        self.each_object(value, &|schema, fields| {
            fields.retain(|name, value| !schema.property(name).is_some_and(|field| goes(field, value)));
        });
    }

    pub fn drop_outputs(self, value: &mut Value) {
        self.drop_fields(value, |field, _| field.is_output());
    }

    pub fn drop_input_only(self, value: &mut Value) {
        self.drop_fields(value, |field, _| field.is_input_only());
    }

    pub fn drop_empty(self, value: &mut Value, zeros: Zeros) {
        self.drop_fields(value, |field, value| match value {
            Value::Null => true,
            Value::Array(list) => list.is_empty(),
            Value::Object(entries) => field.is_map() && entries.is_empty(),
            _ if zeros == Zeros::Kept => false,
            _ if text(field.shape, "format").ends_with("int64") => value == "0",
            _ => *value == false || *value == 0 || value == "" || *value == field.shape["enum"][0],
        });
    }

    pub fn add_kinds(self, value: &mut Value) {
        self.each_object(value, &|schema, fields| {
            fields.extend(schema.kind().map(|kind| ("kind".to_owned(), kind.clone())));
        });
    }

    /// Copies the output-only fields that an update would otherwise lose.
    pub fn keep_outputs(self, old: &Value, new: &mut Value) {
        let (Some(old), Some(new)) = (old.as_object(), new.as_object_mut()) else { return };
        for (name, value) in old {
            match (self.property(name), new.get_mut(name)) {
                (Some(field), _) if field.is_output() => drop(new.insert(name.clone(), value.clone())),
                (Some(field), Some(inner)) => field.keep_outputs(value, inner),
                _ => {}
            }
        }
    }
}

/// Whole numbers are printed with no point.
fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { json!(value as i64) } else { json!(value) }
}

pub fn seconds(duration: &str) -> Option<f64> {
    duration.strip_suffix('s')?.parse().ok().filter(|seconds: &f64| seconds.is_finite())
}
