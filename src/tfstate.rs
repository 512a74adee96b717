//! The attributes of a resource in Terraform's state or Pulumi's.

use serde_json::{Map, Number, Value};

use crate::engine::{Problem, Result};

/// Stands in for each secret value of a state file. Merely leaving one out could change what a resource means.
pub const HIDDEN: &str = "(a secret in the state)";

pub fn camel_case(snake: &str) -> String {
    let mut words = snake.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    let capitalised =
        |word: &str| word.split_at_checked(1).map_or(word.into(), |(first, rest)| first.to_uppercase() + rest);
    words.fold(first, |name, word| name + &capitalised(word))
}

/// Terraform keeps a single block as a list of one.
fn single(value: &Value) -> &Value {
    value.as_array().map_or(value, |blocks| blocks.first().unwrap_or(&Value::Null))
}

/// The attribute at a dotted path of Terraform's names, in Terraform's state or Pulumi's.
pub fn attribute<'a>(attributes: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(attributes, |node, name| match single(node) {
        block if block == HIDDEN => block,
        block => block.get(name).unwrap_or(&block[camel_case(name)]),
    })
}

/// The items of a list. One that is secret as a whole has that for its only item.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(if list == HIDDEN { std::slice::from_ref(list) } else { &[] }, Vec::as_slice)
}

/// Fails if the value, or a part of it, is secret in the state.
pub fn in_the_open(value: &Value) -> Result<&Value> {
    match value.to_string().contains(HIDDEN) {
        true => Err(Problem::invalid("the state marks part of it as secret. Import it from the service.")),
        false => Ok(value),
    }
}

pub fn text<'a>(attributes: &'a Value, path: &str) -> &'a str {
    attribute(attributes, path).as_str().unwrap_or_default()
}

pub fn is_true(value: &Value) -> bool {
    *value == true || *value == "true"
}

/// Flat attributes hold numbers and booleans as text.
fn typed(text: &str, schema: &Value) -> Option<Value> {
    match schema["type"].as_str()? {
        "boolean" => text.parse::<bool>().ok().map(Value::from),
        "integer" | "number" => text.parse::<Number>().ok().map(Value::from),
        _ => None,
    }
}

/// What `schema` has room for, under its names, without what is empty or the default. `Null` if nothing is left.
pub fn conform(value: &Value, schema: &Value) -> Value {
    if value == HIDDEN {
        return value.clone();
    }
    let is_required = |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&name.into()));
    let kept = match (schema["properties"].as_object(), value) {
        (Some(known), _) => {
            let given = single(value).as_object().into_iter().flatten();
            let conformed = given.filter_map(|(name, value)| {
                let (name, schema) = known.get_key_value(&camel_case(name))?;
                let is_empty_list = is_required(name) && value.as_array().is_some_and(Vec::is_empty);
                let value = if is_empty_list { value.clone() } else { conform(value, schema) };
                (!value.is_null()).then(|| (name.clone(), value))
            });
            Value::Object(conformed.collect::<Map<_, _>>())
        }
        (None, Value::Array(items)) => {
            items.iter().map(|item| conform(item, &schema["items"])).filter(|it| !it.is_null()).collect()
        }
        (None, Value::Object(entries)) => entries.clone().into_iter().filter(|(_, value)| !value.is_null()).collect(),
        (None, Value::String(text)) => typed(text, schema).unwrap_or_else(|| value.clone()),
        (None, scalar) => scalar.clone(),
    };
    let is_unset = match &kept {
        Value::Object(fields) => fields.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::String(text) => text.is_empty(),
        // Where any type goes, a zero is a value like another.
        other => schema["type"].is_string() && (*other == false || other.as_f64() == Some(0.0)),
    };
    if is_unset || kept == schema["default"] { Value::Null } else { kept }
}
