//! The record of a resource's holder.
//!
//! It is stored as the entry's key and, under it: `id`, `adopting`, `creating`, `presumed`, `secret`, and one key for
//! each map key that the holder has set.

use std::collections::BTreeSet;

use crate::api::{Key, LocalSecretKeyRef};

const ID: &str = "id";
const ADOPTING: &str = "adopting";
const CREATING: &str = "creating";
const PRESUMED: &str = "presumed";
const SECRET: &str = "secret";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub ownership: OwnershipKeys,
    /// Stands for the version of a Secret that has been written.
    pub receipt: Option<Key>,
    /// The entry's own key, and those of the map keys that have been set.
    pub keys: BTreeSet<Key>,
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
    pub fn parse(entry: &Key, stored: &BTreeSet<Key>) -> Self {
        let mut record = Self::default();
        for key in stored {
            let parts = if key.is_within(entry) { key.parts() } else { Vec::new() };
            match parts.as_slice() {
                [_, section, id] if section == ID => record.ownership.id = Some(id.clone()),
                [_, section, mark] if section == ADOPTING => record.ownership.adopting = Some(mark.clone()),
                [_, flag] if flag == CREATING => record.ownership.creating = true,
                [_, flag] if flag == PRESUMED => record.ownership.presumed = true,
                [_, section, _] if section == SECRET => record.receipt = Some(key.clone()),
                _ => _ = record.keys.insert(key.clone()),
            }
        }
        record
    }

    pub fn stored(self, entry: &Key) -> BTreeSet<Key> {
        let OwnershipKeys { id, adopting, creating, presumed } = self.ownership;
        let flag = |name| entry.join(&Key::new([name]));
        let others = [
            id.map(|id| entry.child(ID, &id)),
            adopting.map(|mark| entry.child(ADOPTING, &mark)),
            creating.then(|| flag(CREATING)),
            presumed.then(|| flag(PRESUMED)),
            self.receipt,
        ];
        self.keys.into_iter().chain(others.into_iter().flatten()).collect()
    }
}

/// The entry that a stored record is about.
pub fn entry_of(stored: &BTreeSet<Key>) -> Option<Key> {
    stored.first().map(Key::root)
}

pub fn receipt(entry: &Key, reference: &LocalSecretKeyRef, version: &str) -> Key {
    entry.child(SECRET, &format!("{version}/{}", reference.key))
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
        assert_eq!(record.keys, BTreeSet::from([entry.clone(), entry.child("config", "id")]));
        assert_eq!(record.stored(&entry), stored);
    }
}
