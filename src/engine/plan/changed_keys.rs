//! Narrows a pass that a change has started to the objects that the change can concern.

use std::collections::HashSet;

use super::{intent::Intent, resolved::ResolvedObject};
use crate::{api::Key, engine::kind::Claims};

/// Past this many objects with something to do, little would be saved.
const MOST_UNSETTLED: usize = 100;

/// The only entries that a pass reads and writes.
pub type ChangedKeys = HashSet<Key>;

/// Takes each object with whether it is settled. Returns the indexes of those that are not, and of all that share an
/// entry with one.
pub fn narrow<S: Claims>(all: &[(&ResolvedObject<S>, bool)]) -> Option<(Vec<usize>, ChangedKeys)> {
    let unsettled = || all.iter().filter(|(_, is_settled)| !is_settled).map(|(object, _)| *object);
    if !(1..=MOST_UNSETTLED).contains(&unsettled().count()) {
        return None;
    }
    let changing = keys_of(unsettled())?;
    let is_concerned = |(object, is_settled): (&ResolvedObject<S>, bool)| {
        !is_settled || object.status.claimed.iter().any(|key| changing.contains(key))
    };
    let indexes: Vec<_> = (0..all.len()).filter(|&index| is_concerned(all[index])).collect();
    let keys = keys_of(indexes.iter().map(|&index| all[index].0))?;
    Some((indexes, keys))
}

/// All that the objects declare or have on record; `None` if one is about the whole target.
pub fn keys_of<'a, S: Claims>(objects: impl IntoIterator<Item = &'a ResolvedObject<S>>) -> Option<ChangedKeys> {
    let mut keys = ChangedKeys::new();
    for object in objects {
        if S::concerns_all(&object.status.claimed) {
            return None;
        }
        keys.extend(object.status.claimed.iter().cloned());
        if let Intent::Manage(claim)
        | Intent::Observe(claim)
        | Intent::Suspend(Some(claim))
        | Intent::Expire(Some(claim)) = &object.intent
        {
            keys.extend(S::entries(claim)?.into_iter().cloned());
        }
    }
    Some(keys)
}
