//! Which object is authoritative for which entries.

use std::collections::{HashMap, HashSet};

use super::{
    record::Scope,
    target::{Grants, Member},
};
use crate::{
    api::Key,
    engine::{kube::ObjectId, plan::Intent},
};

pub enum ScopeStatus<'a> {
    /// `undeclared` are the entries in its scope that it does not declare. Others may.
    Held {
        undeclared: Vec<Key>,
    },
    /// Has never held this scope, and would remove these.
    NeedsAdoption(Vec<Key>),
    /// Has never held this scope. Whether it would remove anything depends on this object's references.
    Undecided(&'a ObjectId),
    Overlaps(&'a ObjectId),
}

/// The objects whose claims wait for references.
pub struct Incomplete<'a, T: Grants>(Vec<&'a Member<T>>);

impl<'a, T: Grants> Incomplete<'a, T> {
    pub fn among(objects: &'a [Member<T>]) -> Self {
        Self(objects.iter().filter(|it| it.declared().is_some_and(|claim| claim.awaited().is_some())).collect())
    }

    /// One that may turn out to declare the entry. Another provider's object has not shown that it could grant it.
    pub fn may_declare(&self, key: &Key, provider: &str) -> Option<&'a ObjectId> {
        let may =
            |it: &Member<T>| it.declared().and_then(|claim| claim.awaited()).is_some_and(|it| it.may_stand_for(key));
        self.0.iter().copied().find(|it| **it.provider() == *provider && may(it)).map(|it| &it.id)
    }
}

/// The entries from an object's old scope that stay, because their successors cannot be added in the new one yet. The
/// last part of a key says who gets the grant.
pub fn withheld<'a, T: Grants>(
    object: &'a Member<T>,
    status: Option<&ScopeStatus<'_>>,
    remote: &T::Observed,
) -> HashSet<&'a Key> {
    let is_held_up =
        status.is_some_and(|status| matches!(status, ScopeStatus::NeedsAdoption(_) | ScopeStatus::Overlaps(_)));
    let (Intent::Manage(claim), true) = (&object.intent, is_held_up) else {
        return HashSet::new();
    };
    let missing = claim.entries.iter().filter(|(key, _)| !T::contains(remote, key));
    let waiting: HashSet<_> = missing.map(|(key, _)| key.parts().pop()).collect();
    let is_old = |key: &&Key| claim.scope.as_ref().is_some_and(|scope| !scope.covers(key));
    object.given_up().filter(is_old).filter(|key| waiting.contains(&key.parts().pop())).collect()
}

/// By index among the objects. The recorded holder of a scope keeps it; else the oldest that may take it gets it.
pub fn scopes<'a, T: Grants>(objects: &'a [Member<T>], remote: &T::Observed) -> HashMap<usize, ScopeStatus<'a>> {
    let mut candidates: Vec<_> =
        objects.iter().enumerate().filter_map(|(index, each)| Some((index, each, scope_of(each)?))).collect();
    candidates.sort_by_key(|(_, each, scope)| (!each.records(scope.key()), each.seniority()));
    let present = if candidates.is_empty() { Vec::new() } else { T::entries(remote) };
    let mut holders: Vec<(&Member<T>, Scope)> = Vec::new();
    let mut scopes = HashMap::new();
    for (index, object, scope) in candidates {
        if let Some((holder, _)) = holders.iter().find(|(_, held)| held.overlaps(&scope)) {
            scopes.insert(index, ScopeStatus::Overlaps(&holder.id));
            continue;
        }
        if let Intent::Manage(claim) = &object.intent {
            let is_licensed = object.records(scope.key()) || object.common.adopt;
            let lost = if is_licensed { Vec::new() } else { unclaimed(objects, &present, &scope) };
            if !lost.is_empty() {
                let incomplete = Incomplete::among(objects);
                let all: Option<Vec<_>> = lost.iter().map(|it| incomplete.may_declare(it, object.provider())).collect();
                let waits_for = all.and_then(|all| all.first().copied());
                scopes.insert(index, waits_for.map_or(ScopeStatus::NeedsAdoption(lost), ScopeStatus::Undecided));
                continue;
            }
            let undeclared = present.iter().filter(|key| scope.covers(key) && !claim.declares(key));
            scopes.insert(index, ScopeStatus::Held { undeclared: undeclared.cloned().collect() });
        }
        holders.push((object, scope));
    }
    scopes
}

/// An object that cannot act keeps the scope that it has, and takes no other.
fn scope_of<T: Grants>(object: &Member<T>) -> Option<Scope> {
    match &object.intent {
        Intent::Manage(claim) => claim.scope.clone(),
        Intent::Suspend(_) | Intent::Blocked(_) => object.record().scope(),
        _ => None,
    }
}

/// The entries in `scope` that no object declares, holds or is giving up.
pub fn unclaimed<T: Grants>(objects: &[Member<T>], present: &[Key], scope: &Scope) -> Vec<Key> {
    let mut claimed = HashSet::new();
    for object in objects.iter().filter(|each| !matches!(each.intent, Intent::Denied(_) | Intent::Release)) {
        claimed.extend(object.declared().iter().flat_map(|claim| &claim.entries).map(|(key, _)| key));
        if !matches!(object.intent, Intent::Observe(_)) {
            claimed.extend(&object.status.claimed);
        }
    }
    present.iter().filter(|key| scope.covers(key) && !claimed.contains(key)).cloned().collect()
}
