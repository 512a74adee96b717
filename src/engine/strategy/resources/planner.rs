//! What the planning of a creation, an update and a deletion have in common.

use std::collections::HashMap;

use tokio::time::Instant;

use super::{
    ownership::{self, Ownership},
    record::{OwnershipKeys, Record},
    target::{Existing, Member, Payload, Phase, Progress, ResourceStrategy, Resources},
};
use crate::{
    api::{self, Action, Difference, FailedChange, Key, Operation, REQUESTED_AT, Reason, StateClass},
    engine::{
        error::{Problem, clip},
        plan::{Change, Effect, Pace, Plan, PlanInput, ProviderHistory, Report, State, Task, WriteHistory, events},
    },
};

/// Whether a value that cannot be read back has been written.
#[derive(Clone, Copy, PartialEq)]
pub enum SecretState {
    Current,
    /// Written, but an earlier write may land on top of it until then.
    Doubtful(Instant),
    Outdated,
}

/// The planning for one object. Its methods fill in the report and the record, and return the object's state.
pub struct ResourcePlanner<'a, T: Resources> {
    pub input: &'a PlanInput<'a, ResourceStrategy<T>>,
    pub remote: &'a T::Observed,
    pub history: &'a WriteHistory,
    pub index: usize,
    pub object: &'a Member<T>,
    pub key: Key,
    pub name: String,
    pub found: Option<&'a Existing>,
    pub polled: Option<&'a (Operation, Progress)>,
    /// The second entry that it declares or has on record, if that exists.
    pub second_found: Option<&'a Existing>,
    /// Whether the entry `key` itself exists. If not, `found` may be the second entry.
    pub has_first: bool,
    pub rivals: &'a HashMap<Key, Vec<&'a Member<T>>>,
    /// As status has it.
    pub recorded: Record,
    /// As status is to have it.
    pub record: Record,
    /// What to record once the present version of its Secret is written.
    pub receipt: Option<Key>,
    pub report: Report,
    pub plan: &'a mut Plan<Payload<T>>,
}

impl<'a, T: Resources> ResourcePlanner<'a, T> {
    /// Carries the record, the operation and the failures over from status, and folds in what polling showed.
    pub fn resume(&mut self) {
        let (object, phase) = (self.object, self.found.map(|found| &found.phase));
        self.record = self.recorded.clone();
        if let Some(id) = self.history.created.get(&object.id.uid).filter(|_| self.record.ownership.creating) {
            self.record.ownership = OwnershipKeys { id: Some(id.clone()), ..OwnershipKeys::default() };
        }
        let report = &mut self.report;
        report.outputs = self.found.map(|found| found.outputs.clone()).unwrap_or_default();
        report.failed = object.status.failed_changes.to_vec();
        if object.is_requested() {
            // A failed creation that left something behind is the licence to delete it, so it is kept.
            report.failed.retain(|failed| failed.action == Action::Create && phase.is_some());
        }
        match self.polled {
            Some((operation, Progress::Running)) => report.operation = Some(Box::new(operation.clone())),
            Some((operation, Progress::Failed(problem))) => {
                let Operation { action, field, fingerprint, .. } = operation.clone();
                report.failed.retain(|failed| (failed.action, &failed.field) != (action, &field));
                // What a creation has left broken cannot be created again as it is, whatever the cause.
                if problem.reason.class() != StateClass::Waiting
                    || (action == Action::Create && phase == Some(&Phase::Broken))
                {
                    report.failed.push(FailedChange {
                        action,
                        field,
                        fingerprint,
                        message: clip(&problem.message, 500),
                    });
                }
                report.events.push(events::operation_failed(operation, &problem.message));
            }
            Some((operation, Progress::Succeeded)) => {
                if operation.action == Action::Delete {
                    report.failed.clear();
                }
                report.events.push(events::operation_succeeded(operation));
            }
            Some((_, Progress::Forgotten)) | None => {}
        }
        let started = self.history.started.get(&object.id.uid);
        if let Some(started) = started.filter(|started| self.polled.is_none_or(|(old, _)| old.name != started.name)) {
            report.operation = Some(Box::new(started.clone()));
        }
        if matches!(phase, Some(Phase::Steady | Phase::Dormant(_))) {
            report.failed.retain(|failed| failed.action != Action::Create);
        }
    }

    /// Plans a change, or finds it already made, and returns the state meanwhile. Fails with what stands in its way.
    pub fn attempt(
        &mut self,
        task: Task,
        fingerprint: String,
        payload: Payload<T>,
        differences: Vec<Difference>,
    ) -> Result<State, State> {
        let (input, summary) = (self.input, Difference::summary(&differences));
        let fingerprint = self.with_receipt(&fingerprint);
        let same = |failed: &&FailedChange| {
            (failed.action, &failed.field, &failed.fingerprint) == (task.action, &task.field, &fingerprint)
        };
        if let Some(failed) = self.report.failed.iter().find(same) {
            let cause = sentence(&failed.message);
            let advice = format!("Change the value, or the annotation {REQUESTED_AT}, to try again.");
            return Err(
                self.say(Reason::OperationFailed, format!("did not accept a change: {cause} {advice} ({summary})"))
            );
        }
        if self.tried().just_applied(&task, &fingerprint, input.now) {
            return Ok(self.awaiting(task.action));
        }
        let about = |problem: &Problem| State::new(problem.reason, format!("{}: {problem} ({summary})", self.name));
        if let Some(obstacle) =
            self.history.obstacle(input.provider, &task, &fingerprint, input.now, &mut self.plan.wake)
        {
            return Err(about(&obstacle));
        }
        if input.target.is_locked(self.remote, &self.key) {
            let reason = self.awaiting(task.action).reason;
            return Err(self.say(reason, "waits for another operation to end."));
        }
        // While a refused change is tried again the object stays as it was, and does not flap.
        let refused = self.tried().refusal(&task).map(|it| &it.backoff).filter(|it| it.fingerprint == fingerprint);
        let state = refused.map_or_else(|| self.working(task.action), |refused| about(&refused.problem));
        let change = Change::new(task, payload, self.index, differences);
        self.plan.changes.push(Change { fingerprint, receipt: self.receipt.clone(), ..change });
        Ok(state)
    }

    /// A change is another one once its Secret has changed.
    pub fn with_receipt(&self, fingerprint: &str) -> String {
        self.receipt.as_ref().map_or(fingerprint.into(), |receipt| api::digest(&format!("{fingerprint}{receipt}")))
    }

    /// The state of a resource that is in the middle of an operation.
    pub fn under_way(&mut self) -> Option<State> {
        let action = match (&self.report.operation, self.found.map(|found| &found.phase)) {
            (Some(operation), _) => operation.action,
            (None, Some(Phase::Busy(action))) => *action,
            _ => return None,
        };
        Some(self.awaiting(action))
    }

    pub fn awaiting(&mut self, action: Action) -> State {
        self.plan.wake.paced(Pace::Poll);
        self.working(action)
    }

    pub fn working(&self, action: Action) -> State {
        match action {
            Action::Create => self.say(Reason::Creating, "is being created."),
            Action::Update => self.say(Reason::Updating, "is being updated."),
            Action::Delete => self.say(Reason::Deleting, "is being deleted."),
        }
    }

    pub fn holder(&self) -> Option<&'a Member<T>> {
        ownership::holder(self.rivals_for(&self.key), self.remote, &self.key, self.found, self.input.cluster_name)
    }

    pub fn holder_of(&self, second: &Key) -> Option<&'a Member<T>> {
        ownership::holder(self.rivals_for(second), self.remote, second, self.second_found, self.input.cluster_name)
    }

    pub fn rivals_for(&self, key: &Key) -> &'a [&'a Member<T>] {
        self.rivals.get(key).map_or(&[], Vec::as_slice)
    }

    /// `key` is the object's entry, or its spare one.
    pub fn existing(&self, key: &Key) -> Option<&'a Existing> {
        if *key == self.key { self.found.filter(|_| self.has_first) } else { self.second_found }
    }

    /// `key` is the entry that is to have the value.
    pub fn secret_state(&self, key: &Key) -> SecretState {
        let Some(receipt) = &self.receipt else { return SecretState::Current };
        match self.history.receipt(key).filter(|sent| sent.key == *receipt).map(|sent| sent.doubtful_until) {
            Some(None) => SecretState::Current,
            Some(Some(until)) if self.input.now < until => SecretState::Doubtful(until),
            None if self.recorded.receipt == self.receipt && !self.object.is_requested() => SecretState::Current,
            _ => SecretState::Outdated,
        }
    }

    pub fn doubtful(&mut self, until: Instant) -> State {
        self.plan.wake.by(until);
        self.say(Reason::Updating, "is written; waiting in case an earlier write lands late.")
    }

    /// Takes off the record what a create that cannot go on has put there for nothing.
    pub fn refused_creation(&mut self, task: &Task, obstacle: State) -> State {
        let refusal = self.tried().refusal(task);
        // Whatever appears under this name after a create that came to nothing is someone else's.
        if (refusal.is_some() || self.tried().has_failed_operation(task)) && self.unsettled_until().is_none() {
            self.record.ownership.creating = false;
        }
        if !self.report.failed.is_empty() || refusal.is_some_and(|refusal| refusal.never_held) {
            self.record = Record::default();
        }
        obstacle
    }

    /// What the record says, unless this process knows how the create that it speaks of ended.
    pub fn ownership(&self, found: &Existing) -> Ownership {
        let ownership = Ownership::of(self.object, &self.recorded.ownership, found, self.input.cluster_name);
        if !self.recorded.ownership.creating {
            return ownership;
        }
        match self.history.created.get(&self.object.id.uid) {
            Some(id) if *id == found.id => return Ownership::Owns,
            Some(_) if self.object.common.adopt => return Ownership::Displaced,
            Some(_) => return Ownership::Stranger,
            None if ownership != Ownership::Presumed => return ownership,
            None => {}
        }
        match self.polled.filter(|(operation, _)| operation.action == Action::Create).map(|(_, progress)| progress) {
            Some(Progress::Failed(_)) if found.phase != Phase::Broken => Ownership::Stranger,
            Some(Progress::Running | Progress::Failed(_)) => Ownership::Owns,
            _ if self.tried().was_accepted(&Task::whole(&self.key, Action::Create)) => Ownership::Owns,
            _ => ownership,
        }
    }

    pub fn tried(&self) -> &'a ProviderHistory {
        self.history.of(self.input.provider)
    }

    pub fn was_just_written(&self, key: &Key) -> bool {
        self.history.written(key, self.input.now).is_some_and(|written| written.effect == Effect::Added)
    }

    /// Until when a write that got no answer may still land.
    pub fn unsettled_until(&self) -> Option<Instant> {
        self.history.unsettled_until(&self.key, self.input.now)
    }

    pub fn say(&self, reason: Reason, predicate: impl AsRef<str>) -> State {
        State::new(reason, format!("{} {}", self.name, predicate.as_ref()))
    }
}

pub fn sentence(message: &str) -> String {
    format!("{}.", message.trim_end_matches(['.', ' ']))
}
