//! Lets the writes to one parent take turns, across kinds. A turn lasts until the write's operation has ended.
//!
//! Others write too, and a restart forgets all this, so Google's own "busy" is retried as well.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use parking_lot::Mutex;

use super::{collection::Collection, request::Values};
use crate::{api::Key, engine::resources::Progress, google::client::Client};

#[derive(Default)]
pub struct Locks {
    held: Mutex<HashMap<String, Holder>>,
    /// By collection of parts, the last write that had several in it.
    batches: Mutex<HashMap<String, Batch>>,
}

#[derive(Clone, PartialEq)]
enum Holder {
    Call,
    Operation { collection: Collection, id: String, name: String },
}

struct Batch {
    operation: Option<String>,
    has_failed: bool,
}

/// Gives the lock up when it is dropped, unless an operation has taken it over.
pub struct Turn<'a> {
    locks: &'a Locks,
    name: String,
}

impl Collection {
    pub fn lock_name(&self, key: &Key) -> Option<String> {
        let name = Values::of(self, key).text(self.descriptor.lock.as_ref()?)?;
        Some(format!("{}/{name}", self.descriptor.api.name()))
    }
}

impl Locks {
    /// `None` if the lock is held.
    pub fn take(&self, name: &str) -> Option<Turn<'_>> {
        let mut held = self.held.lock();
        (!held.contains_key(name)).then(|| {
            held.insert(name.to_owned(), Holder::Call);
            Turn { locks: self, name: name.to_owned() }
        })
    }

    /// Those of `keys` whose lock is held. A lock whose operation has ended is given up.
    pub async fn locked(&self, client: &Client, collection: &Collection, keys: &BTreeSet<Key>) -> BTreeSet<Key> {
        let mut by_lock = BTreeMap::<_, Vec<_>>::new();
        for (name, key) in keys.iter().filter_map(|key| Some((collection.lock_name(key)?, key))) {
            by_lock.entry(name).or_default().push(key.clone());
        }
        let mut locked = BTreeSet::new();
        for (lock, keys) in by_lock {
            let holder = self.held.lock().get(&lock).cloned();
            match holder {
                Some(Holder::Operation { collection, id, name }) => match collection.poll(client, &id, &name).await {
                    Ok(Some(Progress::Running)) => locked.extend(keys),
                    _ => self.ended(&name),
                },
                Some(Holder::Call) => locked.extend(keys),
                None => {}
            }
        }
        locked
    }

    pub fn ended(&self, operation: &str) {
        self.held.lock().retain(|_, holder| !matches!(holder, Holder::Operation { name, .. } if name == operation));
    }

    /// How many of `count` parts one write may take. After a failure they go one by one, to find the one at fault.
    pub fn batch_size(&self, collection: &Collection, count: usize) -> usize {
        let mut batches = self.batches.lock();
        if count <= 1 && batches.get(&collection.path).is_some_and(|batch| batch.operation.is_none()) {
            batches.remove(&collection.path);
        }
        if batches.get(&collection.path).is_some_and(|batch| batch.has_failed) { 1 } else { count }
    }

    /// With no operation, it was refused.
    pub fn batch_sent(&self, collection: &Collection, operation: Option<String>) {
        self.batches.lock().insert(collection.path.clone(), Batch { has_failed: operation.is_none(), operation });
    }

    /// Returns whether this operation had several parts in it, so that its failure is no one part's fault.
    pub fn batch_failed(&self, collection: &Collection, operation: &str) -> bool {
        let mut batches = self.batches.lock();
        let batch = batches.get_mut(&collection.path).filter(|batch| batch.operation.as_deref() == Some(operation));
        batch.map(|batch| batch.has_failed = true).is_some()
    }
}

impl Turn<'_> {
    pub fn hand_to(&self, collection: &Collection, id: &str, operation: &str) {
        let holder = Holder::Operation { collection: collection.clone(), id: id.into(), name: operation.into() };
        self.locks.held.lock().insert(self.name.clone(), holder);
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut held = self.locks.held.lock();
        if held.get(&self.name) == Some(&Holder::Call) {
            held.remove(&self.name);
        }
    }
}
