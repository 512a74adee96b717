//! The entries that some object wants gone, and who wants them to stay.

use std::collections::HashMap;

use tokio::time::Instant;

use super::{
    Grants, Scope, Shared,
    authority::{self, Mandate},
};
use crate::{
    api::{Action, Key, Reason},
    engine::{
        claimant::{Claimant, Intent},
        memory::{Effect, Memory},
        plan::{Scene, Task},
    },
};

const PROVEN: &str = "proven";

pub type Member<T> = Claimant<Shared<T>>;

pub struct Contests<'a, T: Grants> {
    by_entry: HashMap<Key, Contest<'a, T>>,
    provider: &'a str,
    remote: &'a T::Remote,
    memory: &'a Memory,
    now: Instant,
}

struct Contest<'a, T: Grants> {
    leavers: Vec<&'a Member<T>>,
    keepers: Vec<&'a Member<T>>,
}

/// What stands between an authoritative object and an entry in its scope.
pub enum Shelter<'a, T: Grants> {
    Kept(&'a Member<T>),
    /// This object wants it, and its provider has yet to show whether it may write.
    Unproven(&'a Member<T>),
    None,
}

/// On the record of an object that has kept an entry from another provider's object: its own has written the target.
pub fn proof() -> Key {
    Key::new([PROVEN])
}

fn has_proof<T: Grants>(claimant: &Member<T>) -> bool {
    claimant.records(&proof())
}

/// The entries on its record that it no longer wants.
pub fn given_up<T: Grants>(claimant: &Member<T>) -> impl Iterator<Item = &Key> {
    let unwanted = claimant.object.status.claimed.iter().filter(|key| match &claimant.intent {
        Intent::Manage(claim) => !claim.declares(key),
        Intent::Withdraw => true,
        _ => false,
    });
    unwanted.filter(|key| Scope::from_record(key).is_none() && **key != proof())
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
            let withheld = authority::withheld(claimant, mandates.get(&place), remote);
            for key in given_up(claimant).filter(|key| !withheld.contains(key)).chain(strays) {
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
        Self { by_entry, provider: scene.provider, remote, memory, now: scene.now }
    }

    pub fn leavers(&self, key: &Key) -> &[&'a Member<T>] {
        self.by_entry.get(key).map_or(&[], |contest| &contest.leavers)
    }

    pub fn is_ours(&self, claimant: &Member<T>) -> bool {
        **claimant.object.provider() == *self.provider
    }

    /// Whether another provider's object wants this entry gone, and nothing on record shows that ours could have made it.
    pub fn must_prove(&self, keeper: &Member<T>, key: &Key) -> bool {
        !self.leavers(key).iter().all(|leaver| self.is_ours(leaver)) && !has_proof(keeper)
    }

    fn is_proven(&self, keeper: &Member<T>) -> bool {
        self.is_ours(keeper) || self.memory.standing(keeper.object.provider()).has_written || has_proof(keeper)
    }

    fn may_exist(&self, key: &Key) -> bool {
        T::contains(self.remote, key)
            || self.memory.written(key, self.now).is_some_and(|written| written.effect == Effect::Added)
            || self.memory.unsettled_until(key, self.now).is_some()
    }

    fn was_refused(&self, keeper: &Member<T>, key: &Key) -> bool {
        self.memory.refusal(keeper.object.provider(), &Task::whole(key, Action::Create)).is_some()
    }

    /// Those who want the entry to stay, less those whose provider has turned out unable to write it.
    pub fn keepers(&self, key: &Key) -> Vec<&'a Member<T>> {
        let counts = |keeper: &&Member<T>| {
            let can_prove = match &keeper.intent {
                Intent::Manage(_) => true,
                Intent::Suspend(Some(claim)) => claim.declares(key) && self.may_exist(key),
                _ => false,
            };
            let is_barred = self.memory.standing(keeper.object.provider()).is_shut_out || self.was_refused(keeper, key);
            match self.is_proven(keeper) {
                true => self.is_ours(keeper) || keeper.records(key) || !is_barred,
                false => can_prove && !is_barred,
            }
        };
        self.by_entry.get(key).into_iter().flat_map(|contest| contest.keepers.iter().copied()).filter(counts).collect()
    }

    /// A record counts even where the provider cannot be tried just now, since nobody asked for this removal by name.
    pub fn shelter(&self, key: &Key) -> Shelter<'a, T> {
        let keepers = self.keepers(key);
        if let Some(keeper) = keepers.iter().find(|keeper| self.is_proven(keeper)) {
            return Shelter::Kept(keeper);
        }
        let all = self.by_entry.get(key).into_iter().flat_map(|contest| contest.keepers.iter().copied());
        let holders = all.filter(|keeper| keeper.records(key) && !self.was_refused(keeper, key));
        keepers.into_iter().chain(holders).next().map_or(Shelter::None, Shelter::Unproven)
    }

    pub fn has_taken_over(&self, keeper: &Member<T>, key: &Key) -> bool {
        let provider = keeper.object.provider();
        // A record that is about to be withdrawn takes over nothing.
        let withdrawing = self
            .memory
            .refusal(provider, &Task::whole(key, Action::Create))
            .is_some_and(|refusal| refusal.never_held && refusal.problem.reason == Reason::PermissionDenied);
        keeper.records(key) && keeper.object.has_finalizer() && !withdrawing && self.is_proven(keeper)
    }
}
