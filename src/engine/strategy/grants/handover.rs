//! The entries that some object wants gone, and who wants them to stay.

use std::collections::HashMap;

use tokio::time::Instant;

use super::{
    scopes::{self, ScopeStatus},
    target::{GrantStrategy, Grants, Member},
};
use crate::{
    api::{Action, Key, Reason},
    engine::plan::{Effect, Eligibility, Intent, PlanInput, Task, WriteHistory},
};

pub struct Handovers<'a, T: Grants> {
    by_entry: HashMap<Key, Handover<'a, T>>,
    provider: &'a str,
    remote: &'a T::Observed,
    history: &'a WriteHistory,
    now: Instant,
}

struct Handover<'a, T: Grants> {
    leavers: Vec<&'a Member<T>>,
    keepers: Vec<&'a Member<T>>,
}

/// What stands between an authoritative object and an entry in its scope.
pub enum Protection<'a, T: Grants> {
    Kept(&'a Member<T>),
    /// This object wants it, and its provider has yet to show whether it may write.
    Unproven(&'a Member<T>),
    None,
}

impl<'a, T: Grants> Handovers<'a, T> {
    pub fn new(
        input: &PlanInput<'a, GrantStrategy<T>>,
        scopes: &HashMap<usize, ScopeStatus<'_>>,
        remote: &'a T::Observed,
        history: &'a WriteHistory,
    ) -> Self {
        let mut by_entry = HashMap::new();
        for (index, object) in input.objects.iter().enumerate() {
            let undeclared = match scopes.get(&index) {
                Some(ScopeStatus::Held { undeclared }) => undeclared.as_slice(),
                _ => &[],
            };
            let withheld = scopes::withheld(object, scopes.get(&index), remote);
            for key in object.given_up().filter(|key| !withheld.contains(key)).chain(undeclared) {
                let unclaimed = Handover { leavers: Vec::new(), keepers: Vec::new() };
                by_entry.entry(key.clone()).or_insert(unclaimed).leavers.push(object);
            }
        }
        for object in input.objects {
            let record_counts = matches!(object.intent, Intent::Suspend(_) | Intent::Blocked(_));
            let held = object.status.claimed.iter().filter(|_| record_counts);
            let declared = object.declared().into_iter().flat_map(|claim| &claim.entries).map(|(key, _)| key);
            // It could not show its right to write for an entry that it does not declare.
            let undecided = object.undecided().filter(|_| **object.provider() == *input.provider);
            for key in declared.chain(held).chain(undecided) {
                by_entry.get_mut(key).into_iter().for_each(|handover| handover.keepers.push(object));
            }
        }
        Self { by_entry, provider: input.provider, remote, history, now: input.now }
    }

    pub fn leavers(&self, key: &Key) -> &[&'a Member<T>] {
        self.by_entry.get(key).map_or(&[], |handover| &handover.leavers)
    }

    pub fn is_ours(&self, object: &Member<T>) -> bool {
        **object.provider() == *self.provider
    }

    /// Whether another provider's object wants this entry gone, and no record shows that ours could have made it.
    pub fn must_prove(&self, keeper: &Member<T>, key: &Key) -> bool {
        !self.leavers(key).iter().all(|leaver| self.is_ours(leaver)) && !keeper.record().is_proven()
    }

    fn is_proven(&self, keeper: &Member<T>) -> bool {
        self.is_ours(keeper) || self.history.of(keeper.provider()).rights.has_written || keeper.record().is_proven()
    }

    fn may_exist(&self, key: &Key) -> bool {
        T::contains(self.remote, key)
            || self.history.written(key, self.now).is_some_and(|written| written.effect == Effect::Added)
            || self.history.unsettled_until(key, self.now).is_some()
    }

    fn was_refused(&self, keeper: &Member<T>, key: &Key) -> bool {
        self.history.of(keeper.provider()).refusal(&Task::whole(key, Action::Create)).is_some()
    }

    /// Those who want the entry to stay, less those whose provider has turned out unable to write it.
    pub fn keepers(&self, key: &Key) -> Vec<&'a Member<T>> {
        let counts = |keeper: &&Member<T>| {
            let can_prove = match &keeper.intent {
                Intent::Manage(_) => true,
                Intent::Suspend(Some(claim)) => claim.declares(key) && self.may_exist(key),
                _ => false,
            };
            let cannot_write = self.history.of(keeper.provider()).rights.is_shut_out || self.was_refused(keeper, key);
            match self.is_proven(keeper) {
                true => self.is_ours(keeper) || keeper.records(key) || !cannot_write,
                false => can_prove && !cannot_write,
            }
        };
        self.by_entry
            .get(key)
            .into_iter()
            .flat_map(|handover| handover.keepers.iter().copied())
            .filter(counts)
            .collect()
    }

    /// A record counts even where the provider cannot be tried just now, since nobody asked for this removal by name.
    pub fn protection(&self, key: &Key) -> Protection<'a, T> {
        let keepers = self.keepers(key);
        if let Some(keeper) = keepers.iter().find(|keeper| self.is_proven(keeper)) {
            return Protection::Kept(keeper);
        }
        let all = self.by_entry.get(key).into_iter().flat_map(|handover| handover.keepers.iter().copied());
        let holders = all.filter(|keeper| keeper.records(key) && !self.was_refused(keeper, key));
        keepers.into_iter().chain(holders).next().map_or(Protection::None, Protection::Unproven)
    }

    /// Another object that gives the entry up too, but keeps it until a replacement that always fails has landed. It
    /// answers for the entry from here on, or `leaver` would wait for as long.
    pub fn held_up_leaver(&self, leaver: &Member<T>, key: &Key) -> Option<&'a Member<T>> {
        let is_held_up = |object: &Member<T>| {
            let mut declared = object.declared().into_iter().flat_map(|claim| &claim.entries);
            declared.any(|(key, _)| self.history.of(self.provider).is_set_back(&Task::whole(key, Action::Create)))
        };
        let can_inherit = |other: &&Member<T>| {
            let holds = other.eligibility == Eligibility::Now && other.records(key) && other.has_finalizer();
            holds && self.is_ours(other) && is_held_up(other)
        };
        self.leavers(key).iter().copied().find(can_inherit).filter(|_| !is_held_up(leaver))
    }

    pub fn has_taken_over(&self, keeper: &Member<T>, key: &Key) -> bool {
        let provider = keeper.provider();
        // A record that is about to be withdrawn takes over nothing.
        let withdrawing =
            self.history.of(provider).refusal(&Task::whole(key, Action::Create)).is_some_and(|refusal| {
                refusal.never_held && refusal.backoff.problem.reason == Reason::PermissionDenied
            });
        keeper.records(key) && keeper.has_finalizer() && !withdrawing && self.is_proven(keeper)
    }
}
