//! Plans the grants and removals of one target.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, HashMap, HashSet},
};

use super::{
    doubts::Doubts,
    handover::Handovers,
    record::proof,
    scopes::{self, Incomplete, ScopeStatus, Survey},
    target::{Claim, Edit, GrantStrategy, Grants, Member},
};
use crate::{
    api::{Action, Difference, Key, Reason},
    engine::{
        error::Problem,
        plan::{
            BatchGroup, Change, Effect, Pace, Plan, PlanInput, ProviderHistory, Report, STALE_READS, State, Task,
            WriteHistory, events,
        },
    },
};

pub type Entries<T> = [(Key, <T as Grants>::Spelling)];

pub fn unwanted<T: Grants>(key: &Key) -> Difference {
    Difference::unwanted(T::describe(key))
}

pub struct Planner<'a, T: Grants> {
    pub input: &'a PlanInput<'a, GrantStrategy<T>>,
    pub remote: &'a T::Observed,
    pub history: &'a WriteHistory,
    scopes: &'a HashMap<usize, ScopeStatus<'a>>,
    pub handovers: Handovers<'a, T>,
    pub doubts: Doubts<'a, T>,
    pub incomplete: Incomplete<'a, T>,
    pub tried: &'a ProviderHistory,
    in_sync: State,
    /// The entries that some object holds, or is about to. Only deadlines need them.
    pub answered_for: OnceCell<HashSet<&'a Key>>,
    /// Changes that nothing stands in the way of. An entry is either added or removed, never both.
    pub wanted: BTreeMap<Key, Change<Edit<T::Spelling>>>,
    pub plan: Plan<Edit<T::Spelling>>,
}

/// How far the entries that an edit adds have come, which decides when those that it replaces may go.
#[derive(Default)]
struct Replacements {
    unsent: Vec<Key>,
    refused: bool,
}

impl<'a, T: Grants> Planner<'a, T> {
    pub fn new(
        input: &'a PlanInput<'a, GrantStrategy<T>>,
        remote: &'a T::Observed,
        history: &'a WriteHistory,
        scopes: &'a HashMap<usize, ScopeStatus<'a>>,
    ) -> Self {
        Self {
            input,
            remote,
            history,
            scopes,
            handovers: Handovers::new(input, scopes, remote, history),
            doubts: Doubts::new(input, remote, history),
            incomplete: Incomplete::among(input.objects),
            tried: history.of(input.provider),
            in_sync: State::in_sync(input.target),
            answered_for: OnceCell::new(),
            wanted: BTreeMap::new(),
            plan: Plan::default(),
        }
    }

    /// True of nearly every object in a large target, and far cheaper to tell than a report is to make and compare.
    pub fn has_no_news(&mut self, object: &Member<T>, claim: &Entries<T>) -> bool {
        object.is_at_rest()
            && object.has_finalizer()
            && object.has_settled_references()
            && object.status.claimed.len() == claim.len()
            && claim
                .iter()
                .all(|(key, _)| object.records(key) && self.is_present(key) && !self.handovers.must_prove(object, key))
    }

    pub fn manage(&mut self, index: usize, object: &Member<T>, claim: &Entries<T>) -> Report {
        let mut report = Report::empty(object, self.in_sync.clone());
        let mut replacements = Replacements::default();
        for (key, spelling) in claim {
            if let Some(problem) = self.standing_grant(object, key) {
                report.worsen(problem);
                continue;
            }
            report.record.insert(key.clone());
            if self.is_present(key) {
                if self.handovers.must_prove(object, key) {
                    self.prove(index, key, spelling, &mut report);
                }
            } else if object.declared().is_some_and(|claim| claim.is_unconfirmed(key)) {
                report.pending.push(Difference::missing(T::describe(key)));
                object.unresolved().into_iter().for_each(|problem| report.worsen(problem));
            } else {
                self.add(index, key, spelling, &mut report, &mut replacements);
            }
        }
        report.record.extend(object.undecided().cloned());
        let withheld = scopes::withheld(object, self.scopes.get(&index), self.remote);
        for key in object.given_up() {
            let state = match withheld.contains(key) {
                true => Some(self.working(index, format!("keeping {} until it can be replaced", T::describe(key)))),
                false => self.give_up(index, key, &replacements, &mut report),
            };
            if let Some(state) = state {
                report.record.insert(key.clone());
                report.pending.push(unwanted::<T>(key));
                report.worsen(state);
            }
        }
        let is_being_added = |key: &Key| self.wanted.get(key).is_some_and(|it| it.task.action == Action::Create);
        self.doubts.report(object, is_being_added, &mut report);
        report
    }

    pub fn observe(&mut self, object: &Member<T>, claim: &Claim<T::Spelling>, survey: &Survey<'_, T>) -> Report {
        let mut report = Report::empty(object, self.in_sync.clone());
        if let Some(scope) = &claim.scope {
            let undeclared = survey.unclaimed(scope);
            let is_stray = |key: &&Key| !claim.declares(key) && claim.awaited().is_none_or(|it| !it.may_stand_for(key));
            report.pending = undeclared.iter().filter(is_stray).map(unwanted::<T>).collect();
        }
        let missing = claim.entries.iter().filter(|(key, _)| !self.is_present(key));
        report.pending.extend(missing.map(|(key, _)| Difference::missing(T::describe(key))));
        if !report.pending.is_empty() {
            report.state = State::drifted(self.input.target, &report.pending);
        }
        report
    }

    /// A suspended object still takes over what another gives up, or that one could never finish.
    pub fn suspend(&mut self, index: usize, object: &Member<T>, claim: &Entries<T>) -> Report {
        let mut report = Report::suspended(object);
        for (key, spelling) in claim {
            if !self.handovers.leavers(key).is_empty() {
                report.record.insert(key.clone());
                if self.handovers.must_prove(object, key) && self.is_present(key) {
                    self.prove(index, key, spelling, &mut report);
                }
                let refusal = self.tried.refusal(&Task::whole(key, Action::Create));
                if refusal.is_some_and(|refusal| refusal.never_held) && !self.wanted.contains_key(key) {
                    report.record.remove(key);
                }
            }
        }
        report
    }

    /// What was just written outranks what was just read.
    pub fn is_present(&mut self, key: &Key) -> bool {
        let read = T::contains(self.remote, key);
        let written = self.history.written(key, self.input.now);
        if read {
            return written.is_none_or(|written| written.effect == Effect::Added);
        }
        let task = Task::whole(key, Action::Create);
        let trusted = written.filter(|written| written.effect == Effect::Added);
        let trusted = trusted.filter(|_| !self.tried.has_proved_futile(&task));
        self.plan.open.insert(task);
        trusted.inspect(|written| self.plan.wake.confirm_at(written.until)).is_some()
    }

    fn add(&mut self, index: usize, key: &Key, spelling: &T::Spelling, report: &mut Report, edit: &mut Replacements) {
        let (task, entry) = (Task::whole(key, Action::Create), T::describe(key));
        let refusal = self.tried.refusal(&task);
        let difference = Difference::missing(&entry);
        report.pending.push(difference.clone());
        if let Some(obstacle) = self.obstacle(&task) {
            // Removing it would be denied as well, and the object could never be deleted.
            if obstacle.reason == Reason::PermissionDenied && refusal.is_some_and(|refusal| refusal.never_held) {
                report.record.remove(key);
            }
            match obstacle.reason.is_outage() {
                true => edit.unsent.push(key.clone()),
                false => edit.refused = true,
            }
            return report.worsen(obstacle);
        }
        match refusal {
            Some(refusal) => {
                edit.refused = true;
                report.worsen(self.about(key, &refusal.backoff.problem));
            }
            None => {
                edit.unsent.push(key.clone());
                report.worsen(self.working(index, format!("adding {entry}")));
            }
        }
        self.want(index, task, Edit::Add(spelling.clone()), vec![difference]);
    }

    /// Writes an entry that is already there, which changes nothing but shows the right to write.
    fn prove(&mut self, index: usize, key: &Key, spelling: &T::Spelling, report: &mut Report) {
        let task = Task::whole(key, Action::Create);
        if self.tried.rights.has_written {
            report.record.insert(proof());
        } else if self.obstacle(&task).is_none() {
            self.want(index, task, Edit::Add(spelling.clone()), Vec::new());
        }
    }

    /// Returns why the entry stays on the leaver's record, if it does.
    fn give_up(&mut self, index: usize, key: &Key, edit: &Replacements, report: &mut Report) -> Option<State> {
        // The object changed during the write, so what the reply showed is not yet on its record.
        let stored = self.history.stored_as(key);
        let exists = |stored: &&Key| match self.history.written(stored, self.input.now) {
            Some(written) => written.effect == Effect::Added,
            None => T::contains(self.remote, stored),
        };
        if let Some(stored) = stored.filter(exists).filter(|stored| !self.input.objects[index].records(stored)) {
            report.record.insert(stored.clone());
            self.plan.wake.paced(Pace::Retry);
            return Some(self.working(index, format!("removing {}", T::describe(stored))));
        }
        if let Some(doubt) = self.doubts.problem(&self.input.objects[index], key) {
            // The write may yet land as it was sent, which would end the doubt.
            self.history.unsettled_until(key, self.input.now).into_iter().for_each(|at| self.plan.wake.by(at));
            return Some(doubt.into());
        }
        let entry = T::describe(key);
        let keepers = self.handovers.keepers(key);
        if let Some(keeper) = keepers.iter().find(|keeper| self.handovers.has_taken_over(keeper, key)) {
            report.events.push(events::kept(&entry, &keeper.id));
            return None;
        }
        if let Some(keeper) = keepers.first() {
            self.plan.wake.paced(Pace::Retry);
            return Some(self.working(index, format!("waiting for {} to take over {entry}", keeper.id)));
        }
        if let Some(heir) = self.handovers.held_up_leaver(&self.input.objects[index], key) {
            report.events.push(events::kept(&entry, &heir.id));
            return None;
        }
        let now = self.input.now;
        match self.history.written(key, now) {
            Some(written) if written.effect == Effect::Removed => return None,
            Some(written) if written.effect == Effect::RemovedEarly => {
                let reappeared = T::contains(self.remote, key) && now >= written.at + STALE_READS;
                if !reappeared {
                    self.plan.wake.by(written.until);
                    let doing = format!("removed {entry}; waiting in case an earlier write lands late");
                    return Some(self.working(index, doing));
                }
            }
            _ => {}
        }
        let task = Task::whole(key, Action::Delete);
        // A removal is never futile: each one is acknowledged, and the record then goes.
        if let Some(obstacle) = self.obstacle(&task).filter(|obstacle| obstacle.reason != Reason::NotConverging) {
            return Some(obstacle.into());
        }
        let state = self.working(index, format!("removing {entry}"));
        let mut after = edit.unsent.clone();
        if edit.refused && T::restricts(key) {
            // Waiting on itself, it holds back the removal for every other leaver too.
            after.push(key.clone());
        }
        self.want(index, task, Edit::Remove { after }, vec![Difference::unwanted(entry)]);
        Some(state)
    }

    pub fn obstacle(&mut self, task: &Task) -> Option<Problem> {
        self.plan.open.insert(task.clone());
        let obstacle = self.history.obstacle(self.input.provider, task, "", self.input.now, &mut self.plan.wake)?;
        Some(self.about(&task.key, &obstacle))
    }

    pub fn about(&self, key: &Key, problem: &Problem) -> Problem {
        problem.about(format_args!("{}: {}", self.input.target, T::describe(key)))
    }

    pub fn working(&self, index: usize, doing: String) -> State {
        let object = &self.input.objects[index];
        let creating = !object.has_record() || (object.says(Reason::Creating) && !object.is_leaving());
        let reason = match object.deleted {
            Some(_) => Reason::Deleting,
            None if creating => Reason::Creating,
            None => Reason::Updating,
        };
        State::new(reason, format!("{}: {doing}.", self.input.target))
    }

    fn want(&mut self, index: usize, task: Task, edit: Edit<T::Spelling>, differences: Vec<Difference>) {
        match (self.wanted.get_mut(&task.key), edit) {
            (Some(change), edit) => {
                change.objects.push(index);
                if let (Edit::Remove { after }, Edit::Remove { after: more }) = (&mut change.payload, edit) {
                    after.extend(more);
                }
            }
            (None, payload) => {
                self.wanted.insert(task.key.clone(), Change::new(task, payload, index, differences));
            }
        }
    }

    /// Picks one batch. Overdue removals go first. Suspects and known culprits go after the others, and apart from them.
    pub fn finish(mut self) -> Plan<Edit<T::Spelling>> {
        let batch_group = |change: &Change<_>| self.tried.batch_group(&change.task);
        let group_of_add =
            |key: &Key| self.wanted.get(key).filter(|change| change.task.action == Action::Create).map(&batch_group);
        let can_go = |change: &&Change<Edit<_>>| match &change.payload {
            Edit::Add(_) => true,
            Edit::Remove { after } => after.iter().all(|key| {
                group_of_add(key).is_some_and(|theirs| theirs == batch_group(change) && theirs != BatchGroup::Alone)
            }),
        };
        let mut ready: Vec<_> = self.wanted.values().filter(can_go).collect();
        // Beside additions, it could be made a suspect by a bad one, and then wait behind each new change.
        let is_overdue = |change: &&Change<Edit<_>>| {
            matches!(&change.payload, Edit::Remove { after } if after.is_empty())
                && batch_group(change) != BatchGroup::Alone
                && change.objects.iter().any(|&index| self.input.objects[index].is_overdue())
        };
        if ready.iter().any(is_overdue) {
            ready.retain(is_overdue);
        }
        let first = ready.iter().map(|change| batch_group(change)).min();
        let size = if first == Some(BatchGroup::Alone) { 1 } else { usize::MAX };
        let batch = ready.iter().filter(|change| Some(batch_group(change)) == first).take(size);
        let keys: Vec<_> = batch.map(|change| change.task.key.clone()).collect();
        self.plan.changes = keys.iter().filter_map(|key| self.wanted.remove(key)).collect();
        self.plan
    }
}
