use std::{borrow::Cow, collections::BTreeMap};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;

/// A map value that people write with or without quotes: a string, a number or a boolean.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scalar(Value);

impl Scalar {
    /// The text that a JSON value stands for, so that `3` and `"3"` compare as equal.
    pub fn text_of(value: &Value) -> String {
        value.as_str().map_or_else(|| value.to_string(), str::to_owned)
    }
}

pub fn texts(map: Option<&BTreeMap<String, Scalar>>) -> BTreeMap<String, String> {
    map.into_iter().flatten().map(|(key, value)| (key.clone(), Scalar::text_of(&value.0))).collect()
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let refusal = |rest: &str| D::Error::custom(format!("must be a string, a number or a boolean, not {rest}"));
        match Value::deserialize(deserializer)? {
            value @ (Value::String(_) | Value::Number(_) | Value::Bool(_)) => Ok(Self(value)),
            Value::Array(_) => Err(refusal("a list; write its items as one text in quotes, such as \"a,b\"")),
            Value::Object(_) => Err(refusal("a map; put it in quotes, or write a key with dots on one line")),
            Value::Null => Err(refusal("empty; give it a value, or leave it out")),
        }
    }
}

impl JsonSchema for Scalar {
    fn schema_name() -> Cow<'static, str> {
        "Scalar".into()
    }

    // A CRD schema has no union of the three, so lists and maps get past it and are refused on reading.
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"x-kubernetes-preserve-unknown-fields": true})
    }
}
