mod ruling;

use std::collections::{BTreeMap, HashMap};

use super::{
    Claim, Edit, Grants, Reading, Shared,
    authority::{self, Mandate},
    contest::{Contests, Member, given_up, proof},
};
use crate::{
    api::{Action, ConditionType, Difference, Key, Reason},
    engine::{
        Problem,
        claimant::Intent,
        events,
        memory::{Company, Effect, Memory, STALE_READS},
        plan::{Change, Pace, Plan, Scene, Task, Verdict, drifted, in_sync},
        triage,
    },
};

type Entries<T> = [(Key, <T as Grants>::Spelling)];

pub fn plan<T: Grants>(
    scene: &Scene<'_, Shared<T>>,
    observed: &Reading<T::Remote>,
    memory: &Memory,
) -> Plan<Edit<T::Spelling>> {
    let remote = match observed {
        Reading::Found(remote) => remote,
        Reading::ParentGone(problem) => return without_parent(scene, problem),
    };
    let mandates = authority::mandates(scene.claimants, remote);
    let mut planner = Planner {
        scene,
        remote,
        memory,
        mandates: &mandates,
        contests: Contests::new(scene, &mandates, remote, memory),
        in_sync: in_sync(scene.target),
        wanted: BTreeMap::new(),
        plan: Plan::default(),
    };
    for (place, claimant) in scene.acting() {
        let verdict = match &claimant.intent {
            Intent::Manage(claim) => match claim.scope.as_ref().zip(mandates.get(&place)) {
                Some((scope, mandate)) => planner.rule(place, claimant, &claim.entries, scope, mandate),
                None if planner.has_no_news(claimant, &claim.entries) => continue,
                None => planner.manage(place, claimant, &claim.entries),
            },
            Intent::Withdraw => planner.manage(place, claimant, &[]),
            Intent::Observe(claim) => planner.observe(claimant, claim),
            Intent::Suspend(claim) => planner.suspend(place, claimant, claim.as_deref().map_or(&[], |it| &it.entries)),
            Intent::Release | Intent::Hold(_) | Intent::Barred(_) => continue,
        };
        planner.plan.verdicts.push((place, with_proof(claimant, verdict)));
    }
    planner.finish()
}

fn without_parent<T: Grants>(scene: &Scene<'_, Shared<T>>, problem: &Problem) -> Plan<Edit<T::Spelling>> {
    let mut plan = Plan::default();
    for (place, claimant) in scene.acting().filter(|(_, claimant)| claimant.needs_remote()) {
        let mut verdict = Verdict::empty(&claimant.object, problem.about(scene.target));
        if let Intent::Manage(_) = claimant.intent {
            verdict.record = claimant.object.status.claimed.clone();
        }
        plan.verdicts.push((place, verdict));
    }
    plan.wake.paced(Pace::Retry);
    plan
}

/// A proof stays on record for as long as anything else does.
fn with_proof<T: Grants>(claimant: &Member<T>, mut verdict: Verdict) -> Verdict {
    let is_proven = verdict.record.remove(&proof()) || claimant.records(&proof());
    if is_proven && !verdict.record.is_empty() {
        verdict.record.insert(proof());
    }
    verdict
}

fn unwanted<T: Grants>(key: &Key) -> Difference {
    Difference::unwanted(T::describe(key))
}

struct Planner<'a, T: Grants> {
    scene: &'a Scene<'a, Shared<T>>,
    remote: &'a T::Remote,
    memory: &'a Memory,
    mandates: &'a HashMap<usize, Mandate<'a>>,
    contests: Contests<'a, T>,
    in_sync: Problem,
    /// Changes that nothing stands in the way of. An entry is either added or removed, never both.
    wanted: BTreeMap<Key, Change<Edit<T::Spelling>>>,
    plan: Plan<Edit<T::Spelling>>,
}

/// How far the entries that an edit adds have come, which decides when those that it replaces may go.
#[derive(Default)]
struct Replacements {
    unsent: Vec<Key>,
    refused: bool,
}

impl<'a, T: Grants> Planner<'a, T> {
    /// True of nearly every object in a large target, and far cheaper to tell than a verdict is to make and compare.
    fn has_no_news(&mut self, claimant: &Member<T>, claim: &Entries<T>) -> bool {
        let object = &claimant.object;
        object.is_at_rest()
            && object.has_finalizer()
            && object.status.claimed.len() == claim.len()
            && claim.iter().all(|(key, _)| {
                claimant.records(key) && self.is_present(key) && !self.contests.must_prove(claimant, key)
            })
    }

    fn manage(&mut self, place: usize, claimant: &Member<T>, claim: &Entries<T>) -> Verdict {
        let mut verdict = Verdict::empty(&claimant.object, self.in_sync.clone());
        let mut replacements = Replacements::default();
        for (key, spelling) in claim {
            verdict.record.insert(key.clone());
            if !self.is_present(key) {
                self.add(place, key, spelling, &mut verdict, &mut replacements);
            } else if self.contests.must_prove(claimant, key) {
                self.prove(place, key, spelling, &mut verdict);
            }
        }
        let withheld = authority::withheld(claimant, self.mandates.get(&place), self.remote);
        for key in given_up(claimant) {
            let state = match withheld.contains(key) {
                true => Some(self.working(place, format!("keeping {} until it can be replaced", T::describe(key)))),
                false => self.give_up(place, key, &replacements, &mut verdict),
            };
            if let Some(state) = state {
                verdict.record.insert(key.clone());
                verdict.pending.push(unwanted::<T>(key));
                verdict.worsen(state);
            }
        }
        verdict
    }

    fn observe(&mut self, claimant: &Member<T>, claim: &Claim<T::Spelling>) -> Verdict {
        let mut verdict = Verdict::empty(&claimant.object, self.in_sync.clone());
        if let Some(scope) = &claim.scope {
            let strays = authority::unclaimed(self.scene.claimants, &T::entries(self.remote), scope);
            verdict.pending = strays.iter().filter(|key| !claim.declares(key)).map(unwanted::<T>).collect();
        }
        let missing = claim.entries.iter().filter(|(key, _)| !self.is_present(key));
        verdict.pending.extend(missing.map(|(key, _)| Difference::missing(T::describe(key))));
        if !verdict.pending.is_empty() {
            verdict.state = drifted(self.scene.target, &verdict.pending);
        }
        verdict
    }

    /// A suspended object still takes over what another gives up, or that one could never finish.
    fn suspend(&mut self, place: usize, claimant: &Member<T>, claim: &Entries<T>) -> Verdict {
        let mut verdict = triage::suspended(&claimant.object);
        for (key, spelling) in claim {
            if !self.contests.leavers(key).is_empty() {
                verdict.record.insert(key.clone());
                if self.contests.must_prove(claimant, key) && self.is_present(key) {
                    self.prove(place, key, spelling, &mut verdict);
                }
                let refusal = self.memory.refusal(self.scene.provider, &Task::whole(key, Action::Create));
                if refusal.is_some_and(|refusal| refusal.never_held) && !self.wanted.contains_key(key) {
                    verdict.record.remove(key);
                }
            }
        }
        verdict
    }

    /// What was just written outranks what was just read.
    fn is_present(&mut self, key: &Key) -> bool {
        let read = T::contains(self.remote, key);
        let written = self.memory.written(key, self.scene.now);
        if read {
            return written.is_none_or(|written| written.effect == Effect::Added);
        }
        let task = Task::whole(key, Action::Create);
        let trusted = written.filter(|written| written.effect == Effect::Added);
        let trusted = trusted.filter(|_| !self.memory.has_proved_futile(self.scene.provider, &task));
        self.plan.open.insert(task);
        trusted.inspect(|written| self.plan.wake.by(written.until)).is_some()
    }

    fn add(&mut self, place: usize, key: &Key, spelling: &T::Spelling, verdict: &mut Verdict, edit: &mut Replacements) {
        let (task, entry) = (Task::whole(key, Action::Create), T::describe(key));
        let refusal = self.memory.refusal(self.scene.provider, &task);
        let difference = Difference::missing(&entry);
        verdict.pending.push(difference.clone());
        if let Some(obstacle) = self.obstacle(&task) {
            // Removing it would be denied as well, and the object could never be deleted.
            if obstacle.reason == Reason::PermissionDenied && refusal.is_some_and(|refusal| refusal.never_held) {
                verdict.record.remove(key);
            }
            match obstacle.reason.is_outage() {
                true => edit.unsent.push(key.clone()),
                false => edit.refused = true,
            }
            return verdict.worsen(obstacle);
        }
        match refusal {
            Some(refusal) => {
                edit.refused = true;
                verdict.worsen(self.about(key, &refusal.problem));
            }
            None => {
                edit.unsent.push(key.clone());
                verdict.worsen(self.working(place, format!("adding {entry}")));
            }
        }
        self.want(place, task, Edit::Add(spelling.clone()), vec![difference]);
    }

    /// Writes an entry that is already there, which changes nothing but shows the right to write.
    fn prove(&mut self, place: usize, key: &Key, spelling: &T::Spelling, verdict: &mut Verdict) {
        let task = Task::whole(key, Action::Create);
        if self.memory.standing(self.scene.provider).has_written {
            verdict.record.insert(proof());
        } else if self.obstacle(&task).is_none() {
            self.want(place, task, Edit::Add(spelling.clone()), Vec::new());
        }
    }

    /// Returns why the entry stays on the leaver's record, if it does.
    fn give_up(&mut self, place: usize, key: &Key, edit: &Replacements, verdict: &mut Verdict) -> Option<Problem> {
        let entry = T::describe(key);
        let keepers = self.contests.keepers(key);
        if let Some(keeper) = keepers.iter().find(|keeper| self.contests.has_taken_over(keeper, key)) {
            verdict.events.push(events::kept(&entry, &keeper.object.id));
            return None;
        }
        if let Some(keeper) = keepers.first() {
            self.plan.wake.paced(Pace::Retry);
            return Some(self.working(place, format!("waiting for {} to take over {entry}", keeper.object.id)));
        }
        let now = self.scene.now;
        match self.memory.written(key, now) {
            Some(written) if written.effect == Effect::Removed => return None,
            Some(written) if written.effect == Effect::RemovedEarly => {
                let reappeared = T::contains(self.remote, key) && now >= written.at + STALE_READS;
                if !reappeared {
                    self.plan.wake.by(written.until);
                    let doing = format!("removed {entry}; waiting in case an earlier write lands late");
                    return Some(self.working(place, doing));
                }
            }
            _ => {}
        }
        let task = Task::whole(key, Action::Delete);
        // A removal is never futile: each one is acknowledged, and the record then goes.
        if let Some(obstacle) = self.obstacle(&task).filter(|obstacle| obstacle.reason != Reason::NotConverging) {
            return Some(obstacle);
        }
        let state = self.working(place, format!("removing {entry}"));
        let mut after = edit.unsent.clone();
        if edit.refused && T::restricts(key) {
            // Waiting on itself, it holds back the removal for every other leaver too.
            after.push(key.clone());
        }
        self.want(place, task, Edit::Remove { after }, vec![Difference::unwanted(entry)]);
        Some(state)
    }

    fn obstacle(&mut self, task: &Task) -> Option<Problem> {
        self.plan.open.insert(task.clone());
        let obstacle = self.memory.obstacle(self.scene.provider, task, "", self.scene.now, &mut self.plan.wake)?;
        Some(self.about(&task.key, &obstacle))
    }

    fn about(&self, key: &Key, problem: &Problem) -> Problem {
        problem.about(format_args!("{}: {}", self.scene.target, T::describe(key)))
    }

    fn working(&self, place: usize, doing: String) -> Problem {
        let object = &self.scene.claimants[place].object;
        let ready = object.status.progression.condition(ConditionType::Ready);
        let creating = !object.has_record() || ready.is_some_and(|ready| ready.reason == Reason::Creating.to_string());
        let reason = match object.deleted {
            Some(_) => Reason::Deleting,
            None if creating => Reason::Creating,
            None => Reason::Updating,
        };
        Problem::new(reason, format!("{}: {doing}.", self.scene.target))
    }

    fn want(&mut self, place: usize, task: Task, edit: Edit<T::Spelling>, differences: Vec<Difference>) {
        match (self.wanted.get_mut(&task.key), edit) {
            (Some(change), edit) => {
                change.claimants.push(place);
                if let (Edit::Remove { after }, Edit::Remove { after: more }) = (&mut change.payload, edit) {
                    after.extend(more);
                }
            }
            (None, payload) => {
                self.wanted.insert(task.key.clone(), Change::new(task, payload, place, differences));
            }
        }
    }

    /// Picks one batch. Suspects and known culprits go after the others, and apart from them.
    fn finish(mut self) -> Plan<Edit<T::Spelling>> {
        let company = |change: &Change<_>| self.memory.company(self.scene.provider, &change.task);
        let add_company =
            |key: &Key| self.wanted.get(key).filter(|change| change.task.action == Action::Create).map(&company);
        let can_go = |change: &&Change<Edit<_>>| match &change.payload {
            Edit::Add(_) => true,
            Edit::Remove { after } => after.iter().all(|key| {
                add_company(key).is_some_and(|theirs| theirs == company(change) && theirs != Company::Alone)
            }),
        };
        let ready: Vec<_> = self.wanted.values().filter(can_go).collect();
        let first = ready.iter().map(|change| company(change)).min();
        let size = if first == Some(Company::Alone) { 1 } else { usize::MAX };
        let batch = ready.iter().filter(|change| Some(company(change)) == first).take(size);
        let keys: Vec<_> = batch.map(|change| change.task.key.clone()).collect();
        self.plan.changes = keys.iter().filter_map(|key| self.wanted.remove(key)).collect();
        self.plan
    }
}
