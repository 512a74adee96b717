//! The flat attributes of Terraform 0.11 and before, which later versions keep as `attributes_flat`.
//!
//! Each key is a dotted path, and each value is text. `NAME.#` counts a list or a set, and `NAME.%` a map. An item of
//! a list goes by its place, and one of a set by its hash.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::cli::{
    Result,
    input::allowance::{MOST_VALUES_IN_OBJECT, too_large},
};

/// Several times as deep as the blocks of any resource that Moorline reads.
const DEEPEST: usize = 32;

/// What is left of each key, and its value.
type Entries<'a> = Vec<(&'a str, &'a Value)>;

pub fn expand(flat: &Value) -> Result<Value> {
    let entries = flat.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value));
    Expansion { room: MOST_VALUES_IN_OBJECT }.block(entries.collect(), 0)
}

struct Expansion {
    /// One key can stand for many nested blocks.
    room: usize,
}

impl Expansion {
    fn block(&mut self, entries: Entries<'_>, depth: usize) -> Result<Value> {
        self.room = self.room.checked_sub(2).filter(|_| depth < DEEPEST).ok_or_else(too_large)?;
        let fields = by_first_step(entries).into_iter();
        fields.map(|(name, within)| Ok((name, self.attribute(within, depth)?))).collect()
    }

    fn attribute(&mut self, mut entries: Entries<'_>, depth: usize) -> Result<Value> {
        if let [("", scalar)] = entries[..] {
            return Ok(scalar.clone());
        }
        let count = |mark| entries.iter().find(|(key, _)| *key == mark).map(|(_, count)| *count);
        let (of_map, of_list) = (count("%"), count("#"));
        // Terraform leaves the old entries behind when it empties a collection.
        let is_empty = of_map.or(of_list).is_some_and(|count| *count == "0");
        let is_map = of_map.is_some() || entries.iter().any(|(key, _)| !matches!(*key, "" | "#") && !is_item(key));
        entries.retain(|(key, _)| !is_empty && !matches!(*key, "" | "#" | "%"));
        // Before 0.7 a map was counted with `#` too. Its keys may hold dots, as Kafka's `retention.ms` does.
        if is_map {
            self.room = self.room.checked_sub(2).ok_or_else(too_large)?;
            return Ok(entries.into_iter().map(|(key, value)| (key, value.clone())).collect());
        }
        let mut items = Vec::from_iter(by_first_step(entries));
        items.sort_by_key(|(place, _)| (place.len(), *place));
        let item = |(_, within): (_, Entries<'_>)| match within[..] {
            [("", scalar)] => Ok(scalar.clone()),
            _ => self.block(within, depth + 1),
        };
        items.into_iter().map(item).collect()
    }
}

/// A hash may be negative, or have `~` before it.
fn is_item(key: &str) -> bool {
    key.split('.').next().is_some_and(|step| step.trim_start_matches('~').parse::<i64>().is_ok())
}

fn by_first_step(entries: Entries<'_>) -> BTreeMap<&str, Entries<'_>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (key, value) in entries {
        let (first, rest) = key.split_once('.').unwrap_or((key, ""));
        groups.entry(first).or_default().push((rest, value));
    }
    groups
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_flat_form_becomes_the_nested_one() {
        for (reason, flat, nested) in [
            ("text stays text", json!({"a": "1", "b": ""}), json!({"a": "1", "b": ""})),
            ("empty collections", json!({"a.#": "0", "b.%": "0"}), json!({"a": [], "b": {}})),
            ("places are numbers", json!({"a.#": "2", "a.10": "y", "a.9": "x"}), json!({"a": ["x", "y"]})),
            ("a set", json!({"a.#": "3", "a.77": "x", "a.-123": "y", "a.~4567": "z"}), json!({"a": ["x", "y", "z"]})),
            ("a key with dots", json!({"a.%": "1", "a.retention.ms": "1"}), json!({"a": {"retention.ms": "1"}})),
            ("a key that is a number", json!({"a.%": "1", "a.0": "x"}), json!({"a": {"0": "x"}})),
            ("a map before 0.7", json!({"a.#": "1", "a.b.c": "x"}), json!({"a": {"b.c": "x"}})),
            ("what an emptied list leaves", json!({"a.#": "0", "a.0": "x"}), json!({"a": []})),
            ("a block with no count", json!({"condition.0.title": "t"}), json!({"condition": [{"title": "t"}]})),
            (
                "collections within a block",
                json!({"a.#": "1", "a.0.b.#": "1", "a.0.b.55": "x", "a.0.c.%": "1", "a.0.c.d": "y"}),
                json!({"a": [{"b": ["x"], "c": {"d": "y"}}]}),
            ),
        ] {
            assert_eq!(expand(&flat).unwrap(), nested, "{reason}");
        }
    }

    #[test]
    fn a_key_with_endless_steps_is_refused() {
        assert!(expand(&json!({"a.0.".repeat(100_000): ""})).is_err());
    }
}
