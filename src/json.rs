//! JSON of no fixed shape, by dotted paths as update masks write them.

use serde_json::{Map, Value};

pub fn get<'a>(tree: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(tree, |node, name| &node[name])
}

pub fn text<'a>(tree: &'a Value, path: &str) -> &'a str {
    get(tree, path).as_str().unwrap_or_default()
}

/// None if it is not a list.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Makes the objects on the way, in place of whatever else is there.
pub fn set(tree: &mut Value, path: &str, value: Value) {
    let mut node = tree;
    for name in path.split('.') {
        if !node.is_object() {
            *node = Value::Object(Map::new());
        }
        node = &mut node[name];
    }
    *node = value;
}

pub fn take(tree: &mut Value, path: &str) -> Option<Value> {
    match path.split_once('.') {
        Some((name, rest)) => take(tree.get_mut(name)?, rest),
        None => tree.as_object_mut()?.remove(path),
    }
}

/// `base` with the fields of `top` laid over it. Lists are replaced whole.
pub fn overlay(base: &Value, top: &Value) -> Value {
    match (base, top) {
        (Value::Object(under), Value::Object(over)) => {
            let mut merged = under.clone();
            merged.extend(over.iter().map(|(name, value)| (name.clone(), overlay(&base[name], value))));
            Value::Object(merged)
        }
        _ => top.clone(),
    }
}

/// Whether `path` is `prefix`, or lies under it.
pub fn is_under(path: &str, prefix: &str) -> bool {
    path.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
