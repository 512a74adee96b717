//! Narrows a pass that a change has started to the objects that the change can concern.
//!
//! A pass that a timer starts takes in everything, and a narrow one never puts that timer off.

use std::collections::HashSet;

use super::{
    claimant::{Claimant, Intent},
    plan::Model,
};
use crate::api::Key;

/// Past this many objects with something to do, little would be saved.
const MOST_RESTLESS: usize = 100;

/// The only entries that a pass reads and writes.
pub type Focus = HashSet<Key>;

/// Ready, and with all that it declares on record: only drift can give it something to do.
pub fn is_quiet<M: Model>(claimant: &Claimant<M>) -> bool {
    let Intent::Manage(claim) = &claimant.intent else { return false };
    claimant.object.is_at_rest()
        && claimant.object.has_finalizer()
        && M::entries(claim).is_some_and(|entries| entries.into_iter().all(|key| claimant.records(key)))
}

/// Takes each claimant with whether it is quiet. Returns the places of those that are not, and of everyone who shares
/// an entry with one.
pub fn narrow<M: Model>(all: &[(&Claimant<M>, bool)]) -> Option<(Vec<usize>, Focus)> {
    let restless = || all.iter().filter(|(_, quiet)| !quiet).map(|(claimant, _)| *claimant);
    if !(1..=MOST_RESTLESS).contains(&restless().count()) {
        return None;
    }
    let changing = entries(restless())?;
    let is_concerned = |(claimant, quiet): (&Claimant<M>, bool)| {
        !quiet || claimant.object.status.claimed.iter().any(|key| changing.contains(key))
    };
    let places: Vec<_> = (0..all.len()).filter(|&place| is_concerned(all[place])).collect();
    let focus = entries(places.iter().map(|&place| all[place].0))?;
    Some((places, focus))
}

/// All that the claimants declare or have on record; `None` if one is about the whole target.
pub fn entries<'a, M: Model>(claimants: impl Iterator<Item = &'a Claimant<M>>) -> Option<Focus> {
    let mut entries = Focus::new();
    for claimant in claimants {
        entries.extend(claimant.object.status.claimed.iter().cloned());
        if let Intent::Manage(claim) | Intent::Observe(claim) | Intent::Suspend(Some(claim)) = &claimant.intent {
            entries.extend(M::entries(claim)?.into_iter().cloned());
        }
    }
    Some(entries)
}
