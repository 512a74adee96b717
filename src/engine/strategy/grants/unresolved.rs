//! The part of a claim that waits for references. The rest of the claim goes on.

use std::{collections::BTreeSet, sync::Arc};

use crate::api::Key;

/// What is known of the entries that references with no value will come to.
pub trait Awaited: Send + Sync {
    /// Whether this may be one of them. No authoritative object removes it meanwhile.
    fn may_stand_for(&self, entry: &Key) -> bool;

    /// Whether an entry that the object no longer declares may only have been rewritten as one of them. It is not
    /// revoked meanwhile. `dropped` are the values of the references that were taken out of the spec.
    fn may_replace(&self, entry: &Key, dropped: &[&str]) -> bool;
}

#[derive(Clone, Default)]
pub struct Unresolved {
    pub awaited: Option<Arc<dyn Awaited>>,
    /// The entries that rest on a reference which has stopped resolving. They are kept, but never added.
    pub unconfirmed: BTreeSet<Key>,
}
