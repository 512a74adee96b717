//! The entries that objects have a part in. A pass that a change has started is narrowed to these.

use std::collections::HashSet;

use super::{intent::Intent, resolved::ResolvedObject};
use crate::{api::Key, engine::kind::Claims};

/// The only entries that a pass reads and writes.
pub type ChangedKeys = HashSet<Key>;

/// All that the object declares, may come to hold or has on record; `None` if it is about the whole target.
pub fn entries_of<S: Claims>(object: &ResolvedObject<S>) -> Option<Vec<&Key>> {
    let mut entries = match &object.intent {
        Intent::Manage(claim) | Intent::Observe(claim) | Intent::Suspend(Some(claim)) | Intent::Expire(Some(claim)) => {
            S::entries(claim)?.into_iter().chain(S::spare_entry(claim)).collect()
        }
        _ => Vec::new(),
    };
    entries.extend(&object.status.claimed);
    (!S::concerns_all(&object.status.claimed)).then_some(entries)
}

pub fn keys_of<'a, S: Claims>(objects: impl IntoIterator<Item = &'a ResolvedObject<S>>) -> Option<ChangedKeys> {
    let mut keys = ChangedKeys::new();
    for object in objects {
        keys.extend(entries_of(object)?.into_iter().cloned());
    }
    Some(keys)
}
