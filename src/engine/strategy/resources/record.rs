//! The record of a resource's holder.
//!
//! It is stored as the entry's key and, under it: `id`, `adopting`, `creating`, `presumed`, `secret`, `output`,
//! `second`, and one key for each map key that the holder has set. With `second` goes the key of the second entry.

use std::{collections::BTreeSet, sync::Arc};

use crate::api::{Key, KeySet, LocalSecretKeyRef};

pub const ID: &str = "id";
const ADOPTING: &str = "adopting";
const CREATING: &str = "creating";
const PRESUMED: &str = "presumed";
const SECRET: &str = "secret";
const OUTPUT: &str = "output";
const SECOND: &str = "second";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub ownership: OwnershipKeys,
    /// Stands for the version of a Secret that has been written.
    pub receipt: Option<Key>,
    /// The entry's own key, and those of the map keys that have been set.
    pub keys: KeySet,
    /// The Secrets that it may have made.
    pub outputs: BTreeSet<Arc<str>>,
    /// The other entry that it holds, for a rotation with an overlap.
    pub second: Option<Key>,
}

/// Which resource is held, and by what right.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OwnershipKeys {
    /// The resource that has been seen as the holder's own.
    pub id: Option<String>,
    /// The mark that is about to be replaced.
    pub adopting: Option<String>,
    /// Where resources bear no mark: from before a create until its result is seen.
    pub creating: bool,
    /// That create was never acknowledged.
    pub presumed: bool,
}

impl Record {
    pub fn parse(entry: &Key, stored: &KeySet) -> Self {
        let mut record = Self { second: second_of(entry, stored).cloned(), ..Self::default() };
        for key in stored.iter().filter(|key| Some(*key) != second_of(entry, stored)) {
            let parts = if key.is_within(entry) { key.parts() } else { Vec::new() };
            match parts.as_slice() {
                [_, section, id] if section == ID => record.ownership.id = Some(id.clone()),
                [_, section, mark] if section == ADOPTING => record.ownership.adopting = Some(mark.clone()),
                [_, flag] if flag == CREATING => record.ownership.creating = true,
                [_, flag] if flag == PRESUMED => record.ownership.presumed = true,
                [_, section, _] if section == SECRET => record.receipt = Some(key.clone()),
                [_, section, name] if section == OUTPUT => _ = record.outputs.insert(name.as_str().into()),
                [_, flag] if flag == SECOND => {}
                _ => record.keys.insert(key.clone()),
            }
        }
        record
    }

    pub fn stored(self, entry: &Key) -> KeySet {
        let OwnershipKeys { id, adopting, creating, presumed } = self.ownership;
        let flag = |name| entry.join(&Key::new([name]));
        let others = [
            id.map(|id| entry.child(ID, &id)),
            adopting.map(|mark| entry.child(ADOPTING, &mark)),
            creating.then(|| flag(CREATING)),
            presumed.then(|| flag(PRESUMED)),
            self.receipt,
            self.second.as_ref().map(|_| flag(SECOND)),
            self.second,
        ];
        let outputs = self.outputs.iter().map(|name| output(entry, name));
        self.keys.into_iter().chain(others.into_iter().flatten()).chain(outputs).collect()
    }
}

/// The entry that a stored record is about.
pub fn entry_of(stored: &KeySet) -> Option<Key> {
    let (first, last) = (stored.first()?.root(), stored.last()?);
    Some(if last.is_within(&first) || second_of(&first, stored).is_some() { first } else { last.root() })
}

pub fn second_of<'a>(entry: &Key, stored: &'a KeySet) -> Option<&'a Key> {
    let other = [stored.first()?, stored.last()?].into_iter().find(|key| !key.is_within(entry))?;
    stored.contains(&entry.join(&Key::new([SECOND]))).then_some(other)
}

/// Stands for one version of a password that an object is given.
pub fn source(reference: &LocalSecretKeyRef, version: &str) -> String {
    format!("{version}/{}", reference.key)
}

pub fn receipt(entry: &Key, source: &str) -> Key {
    entry.child(SECRET, source)
}

/// For a password that is also in this version of the object's own Secret. `source` is empty if it is generated.
pub fn shared_receipt(entry: &Key, source: &str, version: &str) -> Key {
    receipt(entry, &format!("{source}+{version}"))
}

pub fn output(entry: &Key, name: &str) -> Key {
    entry.child(OUTPUT, name)
}

/// The name of the Secret, if `key` was made by [`output`].
pub fn output_name(key: &Key) -> Option<String> {
    key.name_under(&key.root(), OUTPUT)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_stored_form_is_fixed() {
        let stored = json!([
            "a\\|b",
            "a\\|b|adopting|",
            "a\\|b|config|id",
            "a\\|b|creating",
            "a\\|b|id|7",
            "a\\|b|presumed",
            "a\\|b|secret|uid/1/password",
        ]);
        let (entry, stored) = (Key::new(["a|b"]), serde_json::from_value(stored).unwrap());
        let record = Record::parse(&entry, &stored);
        let ownership =
            OwnershipKeys { id: Some("7".into()), adopting: Some("".into()), creating: true, presumed: true };
        assert_eq!(record.ownership, ownership);
        assert_eq!(record.keys, KeySet::from_iter([entry.clone(), entry.child("config", "id")]));
        assert_eq!(record.stored(&entry), stored);
    }

    #[test]
    fn a_second_entry_may_sort_before_or_after_the_first() {
        for (entry, second) in [("256:a", "512:a"), ("512:a", "256:a")] {
            let stored = json!([entry, format!("{entry}|output|login"), format!("{entry}|second"), second]);
            let (entry, stored) = (Key::new([entry]), serde_json::from_value(stored).unwrap());
            assert_eq!(entry_of(&stored), Some(entry.clone()));
            let record = Record::parse(&entry, &stored);
            assert_eq!((&record.second, &record.outputs), (&Some(Key::new([second])), &["login".into()].into()));
            assert_eq!(record.stored(&entry), stored);
        }
    }
}
