//! What `validate` says of a spec that is accepted, but may not be what was meant.

use serde_json::Value;

use super::{field::Field, same::entries};

/// Each comes with the path of its field.
pub fn within(field: &Field, value: &Value, path: &str) -> Vec<(String, String)> {
    match value {
        Value::Object(_) => {
            let known =
                entries(value).filter_map(|(name, it)| Some((field.fields.get(name)?, it, format!("{path}.{name}"))));
            let of_field = |(inner, it, path): (&Field, _, String)| match inner.is_switched_off(value) {
                true => {
                    let needed: Vec<_> =
                        inner.needs.iter().map(|(sibling, value)| format!("{sibling}: {value}")).collect();
                    vec![(path, format!("it has no effect without {}", needed.join(" and ")))]
                }
                false => within(inner, it, &path),
            };
            known.flat_map(of_field).collect()
        }
        Value::Array(all) => all
            .iter()
            .enumerate()
            .flat_map(|(place, it)| within(field.item(), it, &format!("{path}[{place}]")))
            .collect(),
        // Enums are open, since Google adds values.
        Value::String(text) if !field.values.is_empty() && !field.values.contains(text) => {
            vec![(path.into(), format!("{text:?} is none of {}; it goes to Google as it is", field.values.join(", ")))]
        }
        _ => Vec::new(),
    }
}
