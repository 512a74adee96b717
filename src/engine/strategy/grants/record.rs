//! The record of an object that grants.
//!
//! It is stored as the keys of its entries. An authoritative object adds `scope` for a whole target, else `scope|` and
//! the start of the keys. An object that has kept an entry from another provider's object adds `proven`.

use std::collections::BTreeSet;

use crate::api::Key;

const SCOPE: &str = "scope";
const PROVEN: &str = "proven";

/// A view, since a pass looks at the record of every object of a large target.
#[derive(Clone, Copy)]
pub struct Record<'a>(pub &'a BTreeSet<Key>);

impl<'a> Record<'a> {
    pub fn entries(self) -> impl Iterator<Item = &'a Key> {
        self.0.iter().filter(|key| !key.begins_with(SCOPE) && key.as_str() != PROVEN)
    }

    pub fn scope(self) -> Option<Scope> {
        self.0.iter().find(|key| key.begins_with(SCOPE)).cloned().map(Scope)
    }

    /// Whether the object's own provider has written the target.
    pub fn is_proven(self) -> bool {
        self.0.contains(&proof())
    }
}

pub fn proof() -> Key {
    Key::new([PROVEN])
}

/// The entries that an authoritative object answers for.
#[derive(Clone, PartialEq)]
pub struct Scope(Key);

impl Scope {
    pub fn everything() -> Self {
        Self(Key::new([SCOPE]))
    }

    /// The entries whose keys begin with the parts of `start`.
    pub fn under(start: &Key) -> Self {
        Self(Self::everything().0.join(start))
    }

    pub(super) fn key(&self) -> &Key {
        &self.0
    }

    pub(super) fn covers(&self, entry: &Key) -> bool {
        Self::under(entry).0.is_within(&self.0)
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.0.is_within(&other.0) || other.0.is_within(&self.0)
    }
}
