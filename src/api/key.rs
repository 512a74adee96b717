use std::{fmt, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

// The canonical path of an entry, as `status.claimed` stores it: parts joined by `|`, with `|` and `\` escaped by `\`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Key(Arc<str>);

impl Key {
    pub fn new<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        // One buffer, since a pass makes a key for every ACL of a cluster.
        let mut key = String::with_capacity(128);
        for (place, part) in parts.into_iter().enumerate() {
            key.extend((place > 0).then_some('|'));
            for next in part.chars() {
                key.extend(matches!(next, '|' | '\\').then_some('\\'));
                key.push(next);
            }
        }
        Self(key.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn parts(&self) -> Vec<String> {
        let (mut parts, mut part) = (Vec::new(), String::new());
        let mut chars = self.0.chars();
        while let Some(next) = chars.next() {
            match next {
                '\\' => part.extend(chars.next()),
                '|' => parts.push(std::mem::take(&mut part)),
                other => part.push(other),
            }
        }
        parts.push(part);
        parts
    }

    /// The key made of this key's first part alone.
    pub fn root(&self) -> Self {
        Self::new(self.parts().first().map(String::as_str))
    }

    /// Whether this is `parent`, or a key under it.
    pub fn is_within(&self, parent: &Self) -> bool {
        self.begins_with(&parent.0)
    }

    /// `parts` are in their stored form.
    pub fn begins_with(&self, parts: &str) -> bool {
        self.0.strip_prefix(parts).is_some_and(|rest| rest.is_empty() || rest.starts_with('|'))
    }

    pub fn join(&self, rest: &Self) -> Self {
        Self(format!("{self}|{rest}").into())
    }

    pub fn child(&self, section: &str, name: &str) -> Self {
        self.join(&Self::new([section, name]))
    }

    /// The `name` of a key made by `parent.child(section, name)`.
    pub fn name_under(&self, parent: &Self, section: &str) -> Option<String> {
        let name = self.parts().pop()?;
        (parent.child(section, &name) == *self).then_some(name)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_stored_form_is_fixed() {
        assert_eq!(Key::new(["a|b", "", "c\\"]).to_string(), r"a\|b||c\\");
    }

    proptest! {
        #[test]
        fn any_parts_come_back_whole(parts in prop::collection::vec(r"[a|\\ é]{0,5}", 1..6)) {
            prop_assert_eq!(Key::new(parts.iter().map(String::as_str)).parts(), parts);
        }
    }
}
