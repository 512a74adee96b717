use std::{fmt, slice, vec};

use serde::{Deserialize, Serialize};

use super::Key;

/// Sorted, and each once. Every object holds one, mostly of a single key, where a `BTreeSet` would take room for eleven.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Key>")]
pub struct KeySet(Vec<Key>);

impl KeySet {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn iter(&self) -> slice::Iter<'_, Key> {
        self.0.iter()
    }

    pub fn first(&self) -> Option<&Key> {
        self.0.first()
    }

    pub fn last(&self) -> Option<&Key> {
        self.0.last()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: &Key) -> Option<&Key> {
        self.0.get(self.0.binary_search(key).ok()?)
    }

    pub fn contains(&self, key: &Key) -> bool {
        self.get(key).is_some()
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        self.difference(other).next().is_none()
    }

    pub fn difference<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Key> {
        self.iter().filter(|key| !other.contains(key))
    }

    pub fn insert(&mut self, key: Key) {
        if let Err(place) = self.0.binary_search(&key) {
            self.0.insert(place, key);
        }
    }

    /// Returns whether it was there.
    pub fn remove(&mut self, key: &Key) -> bool {
        self.0.binary_search(key).map(|place| self.0.remove(place)).is_ok()
    }

    pub fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }
}

impl From<Vec<Key>> for KeySet {
    fn from(mut keys: Vec<Key>) -> Self {
        keys.sort();
        keys.dedup();
        Self(keys)
    }
}

impl FromIterator<Key> for KeySet {
    fn from_iter<I: IntoIterator<Item = Key>>(keys: I) -> Self {
        Vec::from_iter(keys).into()
    }
}

impl Extend<Key> for KeySet {
    fn extend<I: IntoIterator<Item = Key>>(&mut self, keys: I) {
        keys.into_iter().for_each(|key| self.insert(key));
    }
}

impl IntoIterator for KeySet {
    type Item = Key;
    type IntoIter = vec::IntoIter<Key>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a KeySet {
    type Item = &'a Key;
    type IntoIter = slice::Iter<'a, Key>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Debug for KeySet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self).finish()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #[test]
        fn it_is_stored_and_changed_as_a_set(
            stored in prop::collection::vec("[a-d]", 0..6),
            edits in prop::collection::vec((any::<bool>(), "[a-f]"), 0..8),
        ) {
            let mut ours: KeySet = serde_json::from_value(json!(stored)).unwrap();
            let mut model = BTreeSet::from_iter(stored);
            for (adds, text) in edits {
                let key = Key::new([text.as_str()]);
                prop_assert_eq!(ours.contains(&key), model.contains(&text));
                if adds {
                    ours.insert(key);
                    model.insert(text);
                } else {
                    prop_assert_eq!(ours.remove(&key), model.remove(&text));
                }
            }
            prop_assert_eq!(json!(ours), json!(model));
        }
    }
}
