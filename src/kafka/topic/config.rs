//! Topic configs. The broker parses each value and prints it again, so they compare by type.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::{Problem, Result};

/// The longest string that Kafka's metadata log holds.
const LONGEST: usize = i16::MAX as usize;

#[derive(Clone, Copy)]
pub enum Type {
    Boolean,
    Integer,
    Double,
    List,
    Text,
}

impl Type {
    pub fn from_code(code: i8) -> Self {
        match code {
            1 => Self::Boolean,
            3..=5 => Self::Integer,
            6 => Self::Double,
            7 => Self::List,
            _ => Self::Text,
        }
    }
}

/// One of a topic's own overrides.
pub struct Override {
    /// `None` if it is sensitive.
    pub value: Option<String>,
    pub r#type: Type,
}

impl Override {
    pub fn means(&self, declared: &str) -> bool {
        let Some(live) = &self.value else { return true };
        let (live, declared) = (live.trim(), declared.trim());
        live == declared
            || match self.r#type {
                Type::Boolean => live.eq_ignore_ascii_case(declared),
                Type::Integer => live.parse::<i64>().is_ok_and(|live| Ok(live) == declared.parse()),
                Type::Double => live.parse::<f64>().is_ok_and(|live| Ok(live) == declared.parse()),
                Type::List => items(live) == items(declared),
                Type::Text => false,
            }
    }
}

fn items(list: &str) -> BTreeSet<&str> {
    list.split(',').map(str::trim).collect()
}

/// One value that cannot be stored would fail a whole request.
pub fn checked(config: BTreeMap<String, String>) -> Result<BTreeMap<String, String>> {
    let is_name = |key: &str| (1..=255).contains(&key.len()) && key.bytes().all(|byte| byte.is_ascii_graphic());
    match config.iter().find(|(key, value)| !is_name(key) || value.len() > LONGEST) {
        Some((key, value)) if is_name(key) => Err(Problem::invalid(format!(
            "spec.config.{key}: the value has {} bytes. Shorten it to at most {LONGEST}.",
            value.len()
        ))),
        Some((key, _)) => Err(Problem::invalid(format!(
            "spec.config: {:?} is not the name of a config. Write 1 to 255 ASCII characters with no spaces, such as \
             retention.ms.",
            // A key that is written as `name = value` holds what only a value should.
            key.split('=').next().unwrap_or_default()
        ))),
        None => Ok(config.into_iter().map(|(key, value)| (key, without_exponent(value))).collect()),
    }
}

/// Helm prints large whole numbers as floats, and rounds the largest one that Kafka takes up.
fn without_exponent(value: String) -> String {
    // The API server prints that one again without its exponent.
    let was_float = value.contains("e+") || value == "9223372036854776000";
    let is_whole = |number: &f64| was_float && number.fract() == 0.0 && number.abs() <= i64::MAX as f64;
    value.parse().ok().filter(is_whole).map_or(value.clone(), |number| (number as i64).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_number_that_helm_has_printed_as_a_float_is_sent_whole() {
        for (given, sent) in [
            ("6.048e+08", "604800000"),
            ("9.223372036854776e+18", "9223372036854775807"),
            ("9223372036854776000", "9223372036854775807"),
            ("9223372036854775806", "9223372036854775806"),
            ("1e+19", "1e+19"),
            ("1.25e+00", "1.25e+00"),
            ("0.5", "0.5"),
            ("delete+compact", "delete+compact"),
        ] {
            assert_eq!(without_exponent(given.into()), sent);
        }
    }

    #[test]
    fn values_compare_by_their_type() {
        for (code, live, same, other) in [
            (1, "true", "TRUE", "false"),
            (5, "9223372036854775807", "+9223372036854775807", "9223372036854775806"),
            (6, "1.0E-4", "0.0001", "0.001"),
            (6, "1.0", "1", "one"),
            (7, "compact,delete", "delete, compact", "compact"),
            (2, "zstd", "zstd\n", "ZSTD"),
        ] {
            let live = Override { value: Some(live.into()), r#type: Type::from_code(code) };
            assert!(live.means(same), "{same}");
            assert!(!live.means(other), "{same}");
        }
    }
}
