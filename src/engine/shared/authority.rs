//! Which authoritative object rules over which entries.
//!
//! An object that rules has its scope on record: `scope` for a whole target, else `scope|` and the start of the keys.

use std::collections::{HashMap, HashSet};

use super::{
    Grants,
    contest::{Member, given_up},
};
use crate::{
    api::Key,
    engine::{claimant::Intent, cluster::ObjectId},
};

const SCOPE: &str = "scope";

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

    pub(super) fn from_record(key: &Key) -> Option<Self> {
        key.begins_with(SCOPE).then(|| Self(key.clone()))
    }

    pub(super) fn key(&self) -> &Key {
        &self.0
    }

    fn covers(&self, entry: &Key) -> bool {
        Self::under(entry).0.is_within(&self.0)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.0.is_within(&other.0) || other.0.is_within(&self.0)
    }
}

pub enum Mandate<'a> {
    /// `strays` are the entries in its scope that it does not declare. Others may.
    Rules {
        strays: Vec<Key>,
    },
    /// Has never ruled here, and would remove these.
    NeedsAdoption(Vec<Key>),
    Overlaps(&'a ObjectId),
}

/// The entries from an object's old scope that stay, because their successors cannot be added in the new one yet. The
/// last part of a key says who gets the grant.
pub fn withheld<'a, T: Grants>(
    claimant: &'a Member<T>,
    mandate: Option<&Mandate<'_>>,
    remote: &T::Remote,
) -> HashSet<&'a Key> {
    let (Intent::Manage(claim), Some(Mandate::NeedsAdoption(_) | Mandate::Overlaps(_))) = (&claimant.intent, mandate)
    else {
        return HashSet::new();
    };
    let missing = claim.entries.iter().filter(|(key, _)| !T::contains(remote, key));
    let waiting: HashSet<_> = missing.map(|(key, _)| key.parts().pop()).collect();
    let is_old = |key: &&Key| claim.scope.as_ref().is_some_and(|scope| !scope.covers(key));
    given_up(claimant).filter(is_old).filter(|key| waiting.contains(&key.parts().pop())).collect()
}

/// By place among the claimants. The recorded holder of a scope keeps it; else the oldest that may take it gets it.
pub fn mandates<'a, T: Grants>(claimants: &'a [Member<T>], remote: &T::Remote) -> HashMap<usize, Mandate<'a>> {
    let mut candidates: Vec<_> =
        claimants.iter().enumerate().filter_map(|(place, each)| Some((place, each, scope_of(each)?))).collect();
    candidates.sort_by_key(|(_, each, scope)| (!each.records(scope.key()), each.object.seniority()));
    let present = if candidates.is_empty() { Vec::new() } else { T::entries(remote) };
    let mut rulers: Vec<(&Member<T>, Scope)> = Vec::new();
    let mut mandates = HashMap::new();
    for (place, claimant, scope) in candidates {
        if let Some((ruler, _)) = rulers.iter().find(|(_, ruled)| ruled.overlaps(&scope)) {
            mandates.insert(place, Mandate::Overlaps(&ruler.object.id));
            continue;
        }
        if let Intent::Manage(claim) = &claimant.intent {
            let is_licensed = claimant.records(scope.key()) || claimant.object.common.adopt;
            let lost = if is_licensed { Vec::new() } else { unclaimed(claimants, &present, &scope) };
            if !lost.is_empty() {
                mandates.insert(place, Mandate::NeedsAdoption(lost));
                continue;
            }
            let strays = present.iter().filter(|key| scope.covers(key) && !claim.declares(key));
            mandates.insert(place, Mandate::Rules { strays: strays.cloned().collect() });
        }
        rulers.push((claimant, scope));
    }
    mandates
}

/// An object that cannot act keeps the scope that it has, and takes no other.
fn scope_of<T: Grants>(claimant: &Member<T>) -> Option<Scope> {
    match &claimant.intent {
        Intent::Manage(claim) => claim.scope.clone(),
        Intent::Suspend(_) | Intent::Hold(_) => claimant.object.status.claimed.iter().find_map(Scope::from_record),
        _ => None,
    }
}

/// The entries in `scope` that no object declares, holds or is giving up.
pub fn unclaimed<T: Grants>(claimants: &[Member<T>], present: &[Key], scope: &Scope) -> Vec<Key> {
    let mut claimed = HashSet::new();
    for claimant in claimants.iter().filter(|each| !matches!(each.intent, Intent::Barred(_) | Intent::Release)) {
        claimed.extend(claimant.declared().iter().flat_map(|claim| &claim.entries).map(|(key, _)| key));
        if !matches!(claimant.intent, Intent::Observe(_)) {
            claimed.extend(&claimant.object.status.claimed);
        }
    }
    present.iter().filter(|key| scope.covers(key) && !claimed.contains(key)).cloned().collect()
}
