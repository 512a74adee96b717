//! Checks a value against a CRD's schema as the API server does: strictly, dropping nulls and filling in defaults.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::{
    Fault, limits,
    pattern::Pattern,
    shown::Place,
    words::{self, listed},
};
use crate::{cli::catalogue::did_you_mean, json::items};

#[derive(Default)]
pub struct Checker {
    patterns: HashMap<String, Option<Pattern>>,
}

impl Checker {
    pub fn check(&mut self, value: &mut Value, schema: &Value, place: &Place, faults: &mut Vec<Fault>) {
        let checks = [
            limits::wrong_type,
            limits::not_int_or_string,
            limits::not_a_choice,
            limits::out_of_range,
            limits::wrong_size,
        ];
        let message = checks.iter().find_map(|check| check(value, schema, place));
        if let Some(message) = message.or_else(|| self.mismatch(value, schema, place)) {
            return faults.push(Fault::new(&place.path, message));
        }
        match value {
            Value::Object(fields) if schema["type"] == "object" => self.check_fields(fields, schema, place, faults),
            Value::Array(items) if schema["type"] == "array" => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.check(item, &schema["items"], &place.item(index), faults);
                }
            }
            _ => {}
        }
    }

    fn check_fields(&mut self, fields: &mut Map<String, Value>, schema: &Value, at: &Place, faults: &mut Vec<Fault>) {
        let schema_of = |name: &str| schema["properties"].get(name).or(schema.get("additionalProperties"));
        let is_unknown =
            |name: &&String| schema_of(name).is_none() && schema["x-kubernetes-preserve-unknown-fields"] != true;
        let mut meant = String::new();
        for (count, name) in fields.keys().filter(is_unknown).enumerate() {
            let nearest = did_you_mean(name, words::fields(schema).map(|(name, _)| name));
            meant += &nearest;
            let advice = match home(name, schema, at) {
                _ if !nearest.is_empty() => nearest,
                Some(home) => format!("; move it to {}", home.path),
                None if count == 0 => format!("; remove it, or use one of {}", usable_fields(schema).join(", ")),
                None => "; remove it".into(),
            };
            faults.push(Fault::new(&at.field(name).path, format!("unknown field{advice}")));
        }
        fields
            .retain(|name, value| !value.is_null() || schema_of(name).is_some_and(|schema| schema["nullable"] == true));
        for (name, default) in words::fields(schema).filter_map(|(name, schema)| Some((name, schema.get("default")?))) {
            fields.entry(name).or_insert_with(|| default.clone());
        }
        let required = items(&schema["required"]).iter().filter_map(Value::as_str);
        for name in required.filter(|name| !fields.contains_key(*name) && !meant.contains(&format!(" {name}?"))) {
            faults.push(Fault::new(&at.field(name).path, missing(&schema["properties"][name])));
        }
        for (name, value) in fields.iter_mut().filter(|(_, value)| !value.is_null()) {
            self.check(&mut name.as_str().into(), &schema["propertyNames"], &at.key(name), faults);
            let place = if schema["properties"].get(name).is_some() { at.field(name) } else { at.entry(name) };
            self.check(value, schema_of(name).unwrap_or(&Value::Null), &place, faults);
        }
    }

    fn mismatch(&mut self, value: &Value, schema: &Value, place: &Place) -> Option<String> {
        let (text, source) = value.as_str().zip(schema["pattern"].as_str())?;
        let pattern = self.patterns.entry(source.into()).or_insert_with(|| Pattern::new(source)).as_ref();
        if pattern.is_some_and(|pattern| pattern.matches(text)) {
            return None;
        }
        let found = match pattern.filter(|_| place.shows_all_of(text)).and_then(|pattern| pattern.stray(text)) {
            Some(stray) => format!("cannot have {:?} in it", stray.to_string()),
            None => "is not allowed".into(),
        };
        let wanted = schema["title"].as_str().map(str::to_owned).or_else(|| pattern?.in_words());
        let wanted = wanted.as_deref().unwrap_or("it as `kubectl explain` describes this field");
        Some(format!("{} {found}; write {wanted}", place.show(value)))
    }
}

/// Not what the server sets.
fn usable_fields(schema: &Value) -> Vec<&str> {
    let is_usable =
        |(name, field): &(&str, &Value)| *name != "status" && field.as_object().is_some_and(|it| !it.is_empty());
    words::fields(schema).filter(is_usable).map(|(name, _)| name).collect()
}

/// The one place further in that has a field of this name, as when it is indented too little.
fn home(name: &str, schema: &Value, place: &Place) -> Option<Place> {
    let inner = words::fields(schema).filter(|(field, inner)| *field != "status" && inner["properties"].is_object());
    let mut homes = inner.filter_map(|(field, inner)| match inner["properties"].get(name) {
        Some(_) => Some(place.field(field).field(name)),
        None => home(name, inner, &place.field(field)),
    });
    homes.next().filter(|_| homes.next().is_none())
}

fn missing(schema: &Value) -> String {
    match (limits::choices(schema), words::summary(schema)) {
        (choices, _) if !choices.is_empty() => format!("it is required; set it to {}", listed(&choices, "or")),
        (_, Some(summary)) if schema["type"] != "object" => format!("it is required; add it. {summary}"),
        _ => "it is required; add it".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::catalogue::Catalogue;

    const UNDERSTOOD: &str = "type format title description default nullable enum required pattern minLength \
                              maxLength minItems maxItems minProperties maxProperties minimum maximum exclusiveMinimum \
                              properties items additionalProperties x-kubernetes-validations \
                              x-kubernetes-preserve-unknown-fields x-kubernetes-int-or-string";

    fn assert_understood(schema: &Value) {
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            assert!(UNDERSTOOD.split_whitespace().any(|known| known == keyword), "{keyword}");
            match keyword.as_str() {
                "properties" => value.as_object().unwrap().values().for_each(assert_understood),
                "items" | "additionalProperties" => assert_understood(value),
                "pattern" => drop(Pattern::new(value.as_str().unwrap()).unwrap()),
                "format" => {
                    assert!(
                        ["int32", "int64", "float", "double", "date-time"].contains(&value.as_str().unwrap()),
                        "{value}"
                    )
                }
                _ => {}
            }
        }
    }

    #[test]
    fn a_number_that_may_be_quoted_is_a_whole_number_or_text() {
        let schema = serde_json::json!({"x-kubernetes-int-or-string": true});
        for (mut value, count) in [(Value::from(1), 0), ("1".into(), 0), (1.5.into(), 1), (true.into(), 1)] {
            let mut faults = Vec::new();
            Checker::default().check(&mut value, &schema, &Place::root().field("size"), &mut faults);
            assert_eq!(faults.len(), count, "{value}");
        }
    }

    #[test]
    fn no_schema_says_anything_that_goes_unchecked() {
        for kind in Catalogue::new().kinds {
            assert_understood(&kind.schema()["properties"]["spec"]);
            assert!(kind.rules().compilation_errors().is_empty(), "{}", kind.names.kind);
        }
    }
}
