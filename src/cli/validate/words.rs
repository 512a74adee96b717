//! Phrases for messages, and what a field's description adds to them.

use serde_json::Value;

/// Such as `a, b and c`.
pub fn listed(items: &[impl AsRef<str>], last_joint: &str) -> String {
    match items.iter().map(AsRef::as_ref).collect::<Vec<_>>().as_slice() {
        [most @ .., last] if !most.is_empty() => format!("{} {last_joint} {last}", most.join(", ")),
        few => few.concat(),
    }
}

pub fn fields(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    schema["properties"].as_object().into_iter().flatten().map(|(name, field)| (name.as_str(), field))
}

fn sentences(schema: &Value) -> impl Iterator<Item = &str> {
    schema["description"].as_str().unwrap_or_default().trim_end_matches('.').split(". ")
}

/// The first sentence of the description.
pub fn summary(schema: &Value) -> Option<String> {
    sentences(schema).next().filter(|it| !it.is_empty()).map(|it| it.replace('`', ""))
}

/// What an absent field stands for: the schema's default, or the description's sentence that begins with `Default`.
pub fn default(schema: &Value) -> Option<String> {
    let described = || sentences(schema).find_map(|it| it.strip_prefix("Default: ").or(it.strip_prefix("Default ")));
    schema.get("default").map(Value::to_string).or_else(|| Some(described()?.replace('`', "")))
}

/// Empty if no default is known, since leaving out a limit such as `resourcePrefixes` would lift it.
pub fn or_leave_out(schema: &Value) -> String {
    match default(schema) {
        Some(owner) if owner.ends_with("'s") => format!(", or leave it out for {owner} default"),
        Some(value) => format!(", or leave it out for the default, {value}"),
        None => String::new(),
    }
}
