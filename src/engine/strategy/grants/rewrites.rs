//! Entries that the service stores as others, such as an e-mail alias that becomes the primary address.
//!
//! Once a reply has shown the stored entry, the plan treats each object as if it had declared that one. So it is
//! shared, kept and revoked like any other.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use super::{
    record::Rewrite,
    target::{Claim, GrantStrategy, Grants, Member},
};
use crate::{
    api::{Key, Reason, digest},
    engine::plan::{Effect, Intent, PlanInput, Report, State, WriteHistory},
};

/// The objects, with the stored entries in their claims. `None` if nothing has been rewritten.
pub fn as_stored<T: Grants>(
    input: &PlanInput<'_, GrantStrategy<T>>,
    remote: &T::Observed,
    history: &WriteHistory,
) -> Option<Vec<Member<T>>> {
    let recorded = input.objects.iter().flat_map(|object| object.record().rewrites());
    let seen = history.rewrites().map(|(declared, stored)| (digest(declared.as_str()), stored.clone()));
    // One that has gone is granted again as it was declared, since an alias can move to another account.
    let exists = |stored: &Key| match history.written(stored, input.now).map(|written| written.effect) {
        Some(Effect::Added) => true,
        Some(Effect::Removed | Effect::RemovedEarly) => false,
        Some(Effect::MaybeRemoved) | None => T::contains(remote, stored),
    };
    let known: HashMap<_, _> = recorded.chain(seen).filter(|(_, stored)| exists(stored)).collect();
    let amend = |mut object: Member<T>| {
        if let Intent::Manage(claim) | Intent::Observe(claim) | Intent::Suspend(Some(claim)) = &mut object.intent {
            *claim = Arc::new(rewritten(claim, &known));
        }
        object
    };
    (!known.is_empty()).then(|| input.objects.iter().cloned().map(amend).collect())
}

/// The entries that an object declares, and those that its record says the service has made of them.
pub fn declared_or_stored<T: Grants>(object: &Member<T>) -> BTreeSet<Key> {
    let stored: HashMap<_, _> = object.record().rewrites().collect();
    let stored_as = |key: &Key| Some(&stored).filter(|it| !it.is_empty())?.get(&digest(key.as_str()));
    let declared = object.declared().into_iter().flat_map(|claim| &claim.entries);
    declared.flat_map(|(key, _)| [Some(key), stored_as(key)]).flatten().cloned().collect()
}

fn rewritten<S: Clone>(claim: &Claim<S>, known: &HashMap<String, Key>) -> Claim<S> {
    let (entries, scope, unresolved) = (claim.entries.clone(), claim.scope.clone(), claim.unresolved.clone());
    let mut claim = Claim { entries, scope, rewrites: Vec::new(), unresolved };
    for (key, _) in &mut claim.entries {
        if let Some(stored) = known.get(&digest(key.as_str())) {
            let declared = std::mem::replace(key, stored.clone());
            claim.rewrites.push(Rewrite { declared, stored: stored.clone() });
        }
    }
    claim
}

/// Puts the object's rewrites on its record, and names them.
pub fn report<T: Grants>(object: &Member<T>, report: &mut Report) {
    let mut named = Vec::new();
    for rewrite in object.declared().into_iter().flat_map(|claim| &claim.rewrites) {
        if report.record.contains(&rewrite.stored) {
            report.record.extend([rewrite.declared.clone(), rewrite.key()]);
            named.push(format!("{} as {}", T::describe(&rewrite.declared), T::describe(&rewrite.stored)));
        }
    }
    if report.state.reason == Reason::InSync && !named.is_empty() {
        let message = format!("{} The service stores {}.", report.state.message, named.join(", and "));
        report.state = State::new(Reason::InSync, message);
    }
}
