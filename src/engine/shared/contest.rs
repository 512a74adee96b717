//! The entries that some object wants gone, and who wants them to stay.

use std::collections::HashMap;

use super::{Grants, Scope, Shared, authority::Mandate};
use crate::{
    api::{Action, Key, Reason},
    engine::{
        claimant::{Claimant, Intent},
        memory::{Memory, Standing},
        plan::{Scene, Task},
    },
};

pub type Member<T> = Claimant<Shared<T>>;

pub struct Contests<'a, T: Grants> {
    by_entry: HashMap<Key, Contest<'a, T>>,
    provider: &'a str,
    remote: &'a T::Remote,
    memory: &'a Memory,
}

struct Contest<'a, T: Grants> {
    leavers: Vec<&'a Member<T>>,
    keepers: Vec<&'a Member<T>>,
}

/// The entries on its record that it no longer wants.
pub fn given_up<T: Grants>(claimant: &Member<T>) -> impl Iterator<Item = &Key> {
    let unwanted = claimant.object.status.claimed.iter().filter(|key| match &claimant.intent {
        Intent::Manage(claim) => !claim.declares(key),
        Intent::Withdraw => true,
        _ => false,
    });
    unwanted.filter(|key| Scope::from_record(key).is_none())
}

impl<'a, T: Grants> Contests<'a, T> {
    pub fn new(
        scene: &Scene<'a, Shared<T>>,
        mandates: &HashMap<usize, Mandate<'_>>,
        remote: &'a T::Remote,
        memory: &'a Memory,
    ) -> Self {
        let mut by_entry = HashMap::new();
        for (place, claimant) in scene.claimants.iter().enumerate() {
            let strays = match mandates.get(&place) {
                Some(Mandate::Rules { strays }) => strays.as_slice(),
                _ => &[],
            };
            for key in given_up(claimant).chain(strays) {
                let uncontested = Contest { leavers: Vec::new(), keepers: Vec::new() };
                by_entry.entry(key.clone()).or_insert(uncontested).leavers.push(claimant);
            }
        }
        for claimant in scene.claimants {
            let record_counts = matches!(claimant.intent, Intent::Suspend(_) | Intent::Hold(_));
            let held = claimant.object.status.claimed.iter().filter(|_| record_counts);
            let declared = claimant.declared().into_iter().flat_map(|claim| &claim.entries).map(|(key, _)| key);
            for key in declared.chain(held) {
                by_entry.get_mut(key).into_iter().for_each(|contest| contest.keepers.push(claimant));
            }
        }
        Self { by_entry, provider: scene.provider, remote, memory }
    }

    pub fn leavers(&self, key: &Key) -> &[&'a Member<T>] {
        self.by_entry.get(key).map_or(&[], |contest| &contest.leavers)
    }

    pub fn is_ours(&self, claimant: &Member<T>) -> bool {
        **claimant.object.provider() == *self.provider
    }

    /// Whether another provider's object wants this entry gone, and ours has yet to show that it could have made it.
    pub fn must_prove(&self, key: &Key) -> bool {
        !self.leavers(key).iter().all(|leaver| self.is_ours(leaver))
            && self.memory.standing(self.provider) != Standing::Proven
    }

    /// Those who want the entry to stay, less those whose provider has turned out unable to write it.
    pub fn keepers(&self, key: &Key) -> Vec<&'a Member<T>> {
        let counts = |keeper: &&Member<T>| {
            let provider = keeper.object.provider();
            let refused = self.memory.refusal(provider, &Task::whole(key, Action::Create)).is_some();
            let can_prove = match &keeper.intent {
                Intent::Manage(_) => true,
                Intent::Suspend(Some(claim)) => claim.declares(key) && T::contains(self.remote, key),
                _ => false,
            };
            self.is_ours(keeper)
                || match self.memory.standing(provider) {
                    Standing::Proven => true,
                    Standing::Untried => can_prove && !refused,
                    Standing::ShutOut => false,
                }
        };
        self.by_entry.get(key).into_iter().flat_map(|contest| contest.keepers.iter().copied()).filter(counts).collect()
    }

    /// Whether an object that cannot act just now has the entry on record, whichever its provider.
    pub fn is_held_still(&self, key: &Key) -> bool {
        let holds = |keeper: &&Member<T>| keeper.records(key) && !keeper.needs_remote();
        self.by_entry.get(key).is_some_and(|contest| contest.keepers.iter().any(holds))
    }

    pub fn has_taken_over(&self, keeper: &Member<T>, key: &Key) -> bool {
        let provider = keeper.object.provider();
        // A record that is about to be withdrawn takes over nothing.
        let withdrawing = self
            .memory
            .refusal(provider, &Task::whole(key, Action::Create))
            .is_some_and(|refusal| refusal.never_held && refusal.problem.reason == Reason::PermissionDenied);
        keeper.records(key)
            && keeper.object.has_finalizer()
            && !withdrawing
            && (self.is_ours(keeper) || self.memory.standing(provider) == Standing::Proven)
    }
}
