//! What exists, by key.

use std::{collections::BTreeMap, time::Instant};

use serde_json::Value;

use super::{call::Call, notes::Collection, projects::State};

#[derive(Default)]
pub struct Store {
    entries: BTreeMap<String, Entry>,
    /// Keys and bodies, until the policies on them are dropped.
    pub removed: Vec<(String, Value)>,
    /// Pairs of a key and of what uses it from outside this store.
    pub outside_uses: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct Entry {
    pub key: String,
    pub project: String,
    pub collection: &'static str,
    pub notes: &'static Collection,
    pub created: Instant,
    pub body: Value,
    /// The keys of what cannot be deleted while this exists.
    pub holds: Vec<String>,
    pub unseen: Unseen,
}

/// What a read of the resource does not show.
#[derive(Clone, Default)]
pub struct Unseen {
    pub restarts: u64,
    /// How many versions a key or a secret has had.
    pub versions: u64,
    pub payload: Value,
    pub ddl: Vec<String>,
    /// Google made it together with its parent or its network.
    pub is_built_in: bool,
}

pub enum Change {
    Put(Box<Entry>),
    /// Takes what is under the key along.
    Remove(String),
    Switch {
        project: String,
        api: String,
        state: State,
    },
}

impl Entry {
    pub fn new(call: &Call, body: Value) -> Self {
        Self {
            key: call.key(),
            project: call.project.clone(),
            collection: &call.method.collection,
            notes: call.notes,
            created: Instant::now(),
            body,
            holds: Vec::new(),
            unseen: Unseen::default(),
        }
    }

    pub fn path(&self) -> &str {
        path_of(&self.key)
    }

    pub fn put(self) -> Change {
        Change::Put(Box::new(self))
    }
}

pub fn path_of(key: &str) -> &str {
    key.split_once('/').map_or(key, |(_, path)| path)
}

impl Store {
    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.entries.get(key)
    }

    pub fn under(&self, prefix: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        let prefix = prefix.to_owned();
        self.entries.range(prefix.clone()..).map(|(_, entry)| entry).take_while(move |it| it.key.starts_with(&prefix))
    }

    pub fn children(&self, key: &str) -> impl Iterator<Item = &Entry> + use<'_> {
        self.under(&format!("{key}/"))
    }

    /// The keys of what keeps `key` from being deleted.
    pub fn users<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a String> {
        let inside = self.entries.values().filter(move |entry| entry.holds.iter().any(|held| held == key));
        let outside = self.outside_uses.iter().filter(move |(held, _)| held == key);
        inside.map(|entry| &entry.key).chain(outside.map(|(_, user)| user))
    }

    pub fn put(&mut self, entry: Entry) {
        self.entries.insert(entry.key.clone(), entry);
    }

    pub fn remove(&mut self, key: &str) {
        let keys: Vec<_> = self.children(key).map(|entry| entry.key.clone()).chain([key.to_owned()]).collect();
        self.removed
            .extend(keys.iter().filter_map(|key| self.entries.remove(key)).map(|entry| (entry.key, entry.body)));
    }
}
