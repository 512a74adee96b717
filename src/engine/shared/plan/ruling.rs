//! What an authoritative object does beyond granting.

use super::{Entries, Planner, unwanted};
use crate::{
    api::{Action, Difference, Key, Reason},
    engine::{
        Problem, events,
        memory::Effect,
        plan::{Change, Pace, Task, Verdict},
        shared::{
            Edit, Grants, Scope,
            authority::Mandate,
            contest::{Member, Shelter},
        },
    },
};

impl<T: Grants> Planner<'_, T> {
    pub(super) fn rule(
        &mut self,
        place: usize,
        claimant: &Member<T>,
        claim: &Entries<T>,
        scope: &Scope,
        mandate: &Mandate<'_>,
    ) -> Verdict {
        let (reason, why, lost) = match mandate {
            Mandate::Rules { strays } => {
                let mut verdict = self.manage(place, claimant, claim);
                // The read that showed nothing to lose may be stale, and only its first write going through tells.
                let is_established =
                    claimant.records(scope.key()) || claim.iter().all(|(key, _)| self.is_answered(key));
                if is_established || claimant.object.common.adopt {
                    verdict.record.insert(scope.key().clone());
                    strays.iter().for_each(|key| self.sweep(place, key, scope, &mut verdict));
                }
                return verdict;
            }
            Mandate::NeedsAdoption(lost) => {
                let why = "applying this would remove entries that no object declares; see pendingChanges. Declare them, \
                           or set adopt: true to remove them.";
                (Reason::AlreadyExists, why.to_owned(), lost.as_slice())
            }
            Mandate::Overlaps(ruler) => {
                let why =
                    format!("{ruler} is authoritative for some of the same entries. Delete or narrow one of the two.");
                (Reason::Conflict, why, &[][..])
            }
        };
        // It grants nothing new. But it keeps what it has, and takes over from another, or that one could never finish.
        let (held, waiting): (Vec<_>, Vec<_>) =
            claim.iter().cloned().partition(|(key, _)| claimant.records(key) || !self.contests.leavers(key).is_empty());
        let mut verdict = self.manage(place, claimant, &held);
        verdict.pending.extend(lost.iter().map(unwanted::<T>));
        let missing = waiting.iter().filter(|(key, _)| !T::contains(self.remote, key));
        verdict.pending.extend(missing.map(|(key, _)| Difference::missing(T::describe(key))));
        verdict.state = Problem::new(reason, why).about(self.scene.target);
        verdict
    }

    /// Removes an entry in an authoritative scope, unless another object answers for it.
    fn sweep(&mut self, place: usize, key: &Key, scope: &Scope, verdict: &mut Verdict) {
        let contests = &self.contests;
        let is_on_its_way = contests.leavers(key).iter().any(|leaver| contests.is_ours(leaver) && leaver.records(key));
        match contests.shelter(key) {
            _ if is_on_its_way => return,
            Shelter::Kept(keeper) => {
                let is_news = self.scene.claimants[place].object.is_changed();
                return verdict.events.extend(is_news.then(|| events::kept(&T::describe(key), &keeper.object.id)));
            }
            Shelter::Unproven(keeper) => {
                self.plan.wake.paced(Pace::Retry);
                verdict.pending.push(unwanted::<T>(key));
                let (id, entry) = (&keeper.object.id, T::describe(key));
                return verdict
                    .worsen(self.working(place, format!("waiting for {id} to show that it may grant {entry}")));
            }
            Shelter::None => {}
        }
        let task = Task::whole(key, Action::Delete);
        let removed = self.memory.written(key, self.scene.now).filter(|written| written.effect != Effect::Added);
        if let Some(written) = removed.filter(|written| written.effect != Effect::MaybeRemoved) {
            self.plan.open.insert(task);
            return self.plan.wake.by(written.until);
        }
        verdict.pending.push(unwanted::<T>(key));
        if let Some(kind) = self.scene.unseen {
            self.plan.wake.paced(Pace::Retry);
            let why = format!("nothing is removed while the CRD of {kind} is missing or cannot be read. Install it.");
            return verdict.worsen(Problem::new(Reason::DependencyMissing, why).about(self.scene.target));
        }
        if let Some(obstacle) = self.obstacle(&task) {
            return verdict.worsen(obstacle);
        }
        verdict.worsen(self.working(place, format!("removing {}", T::describe(key))));
        let change = Change::new(task, Edit::Remove { after: Vec::new() }, place, vec![unwanted::<T>(key)]);
        self.wanted.insert(key.clone(), Change { scope: Some(scope.key().clone()), ..change });
    }

    /// Whether the entry is there, or the service has found fault with the entry itself.
    fn is_answered(&mut self, key: &Key) -> bool {
        let refusal = self.memory.refusal(self.scene.provider, &Task::whole(key, Action::Create));
        self.is_present(key) || refusal.is_some_and(|refusal| refusal.problem.reason != Reason::PermissionDenied)
    }
}
