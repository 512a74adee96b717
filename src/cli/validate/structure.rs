//! Checks a value against a CRD's schema as the API server does: strictly, dropping nulls and filling in defaults.

use std::{collections::HashMap, sync::LazyLock};

use regex::Regex;
use serde_json::{Map, Value};

use super::Fault;
use crate::{api::Scalar, cli::catalogue::did_you_mean};

#[derive(Default)]
pub struct Checker {
    patterns: HashMap<String, Option<Regex>>,
}

impl Checker {
    pub fn check(&mut self, value: &mut Value, schema: &Value, path: &str, faults: &mut Vec<Fault>) {
        if let Some(message) = wrong_type(value, schema).or_else(|| self.out_of_bounds(value, schema)) {
            return faults.push(Fault::new(path, message));
        }
        match value {
            Value::Object(fields) if schema["type"] == "object" => self.check_fields(fields, schema, path, faults),
            Value::Array(items) if schema["type"] == "array" => {
                for (place, item) in items.iter_mut().enumerate() {
                    self.check(item, &schema["items"], &format!("{path}[{place}]"), faults);
                }
            }
            _ => {}
        }
    }

    fn check_fields(&mut self, fields: &mut Map<String, Value>, schema: &Value, path: &str, faults: &mut Vec<Fault>) {
        let within = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        let schema_of = |name: &str| schema["properties"].get(name).or(schema.get("additionalProperties"));
        let known = || schema["properties"].as_object().into_iter().flatten();
        let mut meant = String::new();
        for name in fields
            .keys()
            .filter(|name| schema_of(name).is_none() && schema["x-kubernetes-preserve-unknown-fields"] != true)
        {
            let advice = did_you_mean(name, known().map(|(name, _)| name.as_str()));
            faults.push(Fault::new(&within(name), format!("unknown field{advice}")));
            meant += &advice;
        }
        fields
            .retain(|name, value| !value.is_null() || schema_of(name).is_some_and(|schema| schema["nullable"] == true));
        for (name, default) in known().filter_map(|(name, schema)| Some((name, schema.get("default")?))) {
            fields.entry(name).or_insert_with(|| default.clone());
        }
        let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        for name in required.filter(|name| !fields.contains_key(*name) && !meant.contains(&format!(" {name}?"))) {
            faults.push(Fault::new(&within(name), "it is required"));
        }
        for (name, value) in fields.iter_mut().filter(|(_, value)| !value.is_null()) {
            self.check(&mut name.as_str().into(), &schema["propertyNames"], &within(name), faults);
            self.check(value, schema_of(name).unwrap_or(&Value::Null), &within(name), faults);
        }
    }

    fn out_of_bounds(&mut self, value: &Value, schema: &Value) -> Option<String> {
        let (size, least, most, unit) = match value {
            Value::String(text) => (text.chars().count() as f64, "minLength", "maxLength", " characters"),
            Value::Array(items) => (items.len() as f64, "minItems", "maxItems", " items"),
            Value::Object(fields) => {
                (fields.values().filter(|it| !it.is_null()).count() as f64, "minProperties", "maxProperties", " keys")
            }
            Value::Number(number) => (number.as_f64()?, "minimum", "maximum", ""),
            _ => return None,
        };
        let (bound, verb) = (|name: &str| schema[name].as_f64(), if unit.is_empty() { "be" } else { "have" });
        if let Some(choices) = schema["enum"].as_array().filter(|choices| !choices.contains(value)) {
            let choices: Vec<_> = choices.iter().map(Scalar::text_of).collect();
            let advice = did_you_mean(&Scalar::text_of(value), choices.iter().map(String::as_str));
            return Some(format!("write one of {}{advice}", choices.join(", ")));
        }
        if let Some(least) = bound(least).filter(|least| schema["exclusiveMinimum"] == true && size <= *least) {
            return Some(format!("it must be more than {least}"));
        }
        if let Some(least) = bound(least).filter(|least| size < *least) {
            return Some(format!("it must {verb} at least {least}{unit}"));
        }
        if let Some(most) = bound(most).filter(|most| size > *most) {
            return Some(format!("it must {verb} at most {most}{unit}"));
        }
        let (text, pattern) = value.as_str().zip(schema["pattern"].as_str())?;
        let regex = self.patterns.entry(pattern.into()).or_insert_with(|| Regex::new(pattern).ok());
        let hint = schema["hint"].as_str().map_or_else(|| format!("it must match {pattern}"), str::to_owned);
        (!regex.as_ref().is_some_and(|regex| regex.is_match(text))).then_some(hint)
    }
}

fn wrong_type(value: &Value, schema: &Value) -> Option<String> {
    let (fits, wanted) = match schema["type"].as_str()? {
        "string" if value.is_number() || value.is_boolean() => (false, "text; put it in quotes"),
        "string" if schema["format"] == "date-time" => {
            (value.as_str().is_some_and(is_time), "a time such as 2026-01-01T03:00:00Z")
        }
        "string" => (value.is_string(), "text"),
        "integer" if schema["format"] == "int32" => {
            (value.as_i64().is_some_and(|it| i32::try_from(it).is_ok()), "a whole number of 32 bits, without quotes")
        }
        "integer" => (value.is_i64(), "a whole number, without quotes"),
        "number" => (value.is_number(), "a number, without quotes"),
        "boolean" => (value.is_boolean(), "true or false, without quotes"),
        "array" => (value.is_array(), "a list"),
        _ => (value.is_object(), "a map"),
    };
    (!fits).then(|| format!("it must be {wanted}"))
}

/// RFC 3339, of which the parser alone takes a superset.
fn is_time(text: &str) -> bool {
    static FORM: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?i)^[0-9-]{10}t[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]+)?(z|[+-][0-9]{2}:[0-9]{2})$").ok()
    });
    FORM.as_ref().is_some_and(|form| form.is_match(text)) && text.parse::<jiff::Timestamp>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::catalogue::Catalogue;

    const UNDERSTOOD: &str = "type format description default nullable enum required pattern minLength maxLength \
                              minItems maxItems minProperties maxProperties minimum maximum exclusiveMinimum \
                              properties items additionalProperties x-kubernetes-validations \
                              x-kubernetes-preserve-unknown-fields";

    fn assert_understood(schema: &Value) {
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            assert!(UNDERSTOOD.split_whitespace().any(|known| known == keyword), "{keyword}");
            match keyword.as_str() {
                "properties" => value.as_object().unwrap().values().for_each(assert_understood),
                "items" | "additionalProperties" => assert_understood(value),
                "pattern" => drop(Regex::new(value.as_str().unwrap()).unwrap()),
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
    fn no_schema_says_anything_that_goes_unchecked() {
        for kind in Catalogue::new().kinds {
            assert_understood(&kind.schema()["properties"]["spec"]);
            assert!(kind.rules().compilation_errors().is_empty(), "{}", kind.names.kind);
        }
    }
}
