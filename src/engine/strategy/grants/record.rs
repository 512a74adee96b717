//! The record of an object that grants.
//!
//! It is stored as the keys of its entries. An authoritative object adds `scope` for a whole target, else `scope|` and
//! the start of the keys. If the scope has bounds, it adds the same again with `|within|` and a hash of them. An object
//! that has kept an entry from another provider's object adds `proven`.
//! Where the service rewrites entries, there are also the forms of [`Rewrite`], [`Before`] and [`Unseen`].

use std::{collections::BTreeSet, sync::Arc};

use crate::api::{Key, KeySet, digest};

const SCOPE: &str = "scope";
const WITHIN: &str = "within";
const PROVEN: &str = "proven";
const STORED: &str = "stored";
const BEFORE: &str = "before";
const UNSEEN: &str = "unseen";
/// Short, since a policy can have 1,500 entries. A new entry is then missed once in 10,000 times at worst.
const HASH_LENGTH: usize = 6;

/// A view, since a pass looks at the record of every object of a large target.
#[derive(Clone, Copy)]
pub struct Record<'a>(pub &'a KeySet);

impl<'a> Record<'a> {
    pub fn entries(self) -> impl Iterator<Item = &'a Key> {
        self.0.iter().filter(|key| ![SCOPE, PROVEN, STORED, BEFORE, UNSEEN].iter().any(|word| key.begins_with(word)))
    }

    pub fn scope(self) -> Option<Scope> {
        self.0.iter().find(|key| key.begins_with(SCOPE)).map(|key| Scope { key: key.clone(), bounds: None })
    }

    /// Whether the object's own provider has written the target.
    pub fn is_proven(self) -> bool {
        self.0.contains(&proof())
    }

    /// The hash of each declared entry that the service has stored as another, with that other.
    pub fn rewrites(self) -> impl Iterator<Item = (String, Key)> {
        self.0.iter().filter(|key| key.begins_with(STORED)).filter_map(|key| match key.parts().as_slice() {
            [_, declared, stored @ ..] => Some((declared.clone(), Key::new(stored.iter().map(String::as_str)))),
            _ => None,
        })
    }

    pub fn has_doubts(self) -> bool {
        self.0.iter().any(|key| key.begins_with(BEFORE))
    }

    pub fn before(self, group: &Key) -> Option<Before> {
        let mut found = self.0.iter().filter(|key| key.begins_with(BEFORE)).map(Key::parts);
        Some(Before(split(&found.find(|parts| parts.get(1) == Some(&digest(group.as_str())))?.pop()?)))
    }

    pub fn unseen(self) -> Unseen {
        let hashes = self.0.iter().find(|key| key.begins_with(UNSEEN)).and_then(|key| key.parts().pop());
        Unseen(split(&hashes.unwrap_or_default()))
    }
}

pub fn short_hash(entry: &Key) -> String {
    digest(entry.as_str()).chars().take(HASH_LENGTH).collect()
}

fn joined(hashes: &BTreeSet<String>) -> String {
    hashes.iter().map(String::as_str).collect()
}

fn split(hashes: &str) -> BTreeSet<String> {
    let starts = (0..hashes.len()).step_by(HASH_LENGTH);
    starts.filter_map(|start| Some(hashes.get(start..start + HASH_LENGTH)?.to_owned())).collect()
}

/// Stored as `stored|`, a hash of the declared key, and the stored key. Both entries are on the record too.
#[derive(Clone)]
pub struct Rewrite {
    pub declared: Key,
    pub stored: Key,
}

impl Rewrite {
    pub fn key(&self) -> Key {
        Key::new([STORED, &digest(self.declared.as_str())]).join(&self.stored)
    }
}

/// The entries of one group as they were before a write whose result has not been seen. Only one that is not among
/// them can have come from that write. Stored as `before|`, a hash of the group, and a short hash of each.
#[derive(Default)]
pub struct Before(pub BTreeSet<String>);

impl Before {
    pub fn key(&self, group: &Key) -> Key {
        Key::new([BEFORE, &digest(group.as_str()), &joined(&self.0)])
    }
}

/// The entries on the record that the service has never shown. Any other was there once, so if it is missing it may
/// have been renamed. Stored as `unseen|` and a short hash of each.
#[derive(Default)]
pub struct Unseen(pub BTreeSet<String>);

impl Unseen {
    pub fn key(&self) -> Option<Key> {
        (!self.0.is_empty()).then(|| Key::new([UNSEEN, &joined(&self.0)]))
    }
}

pub fn proof() -> Key {
    Key::new([PROVEN])
}

/// The entries that an authoritative object answers for.
#[derive(Clone)]
pub struct Scope {
    key: Key,
    bounds: Option<Arc<Bounds>>,
}

struct Bounds {
    /// On record, it shows that the object has held this very part of the scope.
    licence: Key,
    includes: Box<dyn Fn(&Key) -> bool + Send + Sync>,
}

impl Scope {
    pub fn everything() -> Self {
        Self { key: Key::new([SCOPE]), bounds: None }
    }

    /// The entries whose [paths](super::Grants::scope_path) begin with the parts of `start`.
    pub fn under(start: &Key) -> Self {
        Self { key: Self::everything().key.join(start), bounds: None }
    }

    /// It keeps others out of the whole scope, but removes only what `includes` is true of. Bounds that differ have
    /// different names.
    pub fn bounded(self, name: &str, includes: impl Fn(&Key) -> bool + Send + Sync + 'static) -> Self {
        let bounds = Bounds { licence: self.key.child(WITHIN, &digest(name)), includes: Box::new(includes) };
        Self { bounds: Some(Arc::new(bounds)), ..self }
    }

    pub fn is_under(&self, start: &Key) -> bool {
        self.key.is_within(&Self::under(start).key)
    }

    pub(super) fn key(&self) -> &Key {
        &self.key
    }

    /// Without this on record, removing what nobody declares needs `adopt`.
    pub(super) fn licence(&self) -> &Key {
        self.bounds.as_ref().map_or(&self.key, |bounds| &bounds.licence)
    }

    /// `place` is the key of the narrowest scope that has the entry.
    pub(super) fn covers(&self, place: &Key, entry: &Key) -> bool {
        place.is_within(&self.key) && self.bounds.as_ref().is_none_or(|bounds| (bounds.includes)(entry))
    }
}
