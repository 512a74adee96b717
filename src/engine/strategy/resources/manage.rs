//! When a resource is compared, created and updated.

use std::mem::take;

use super::{
    ownership::Ownership,
    passwords::state::Slot,
    planner::{ResourcePlanner, SecretState},
    record::{self, OwnershipKeys, Record},
    step::{Holding, MapKey, Step, Unverified},
    target::{Claim, Desired, Existing, Phase, Progress, Request, Resources, SecretSource},
};
use crate::{
    api::{self, Action, Difference, Key, KeySet, OWNER_MARK, Reason},
    engine::{
        error::Result,
        kind::{DuringOperation, HeldBy},
        plan::{LaterUpdate, Pace, State, Task},
    },
};

impl<T: Resources> ResourcePlanner<'_, T> {
    pub fn observe(&mut self, claim: &Claim<T::Desired>) -> Result<State> {
        let steps = claim.desired.diff(self.remote, &Holding::nothing(&self.key))?;
        self.report.pending = match self.found {
            Some(found) => {
                self.report.outputs = found.outputs.clone().into_iter().chain(found.for_referrers.clone()).collect();
                differences(&steps)
            }
            None => vec![Difference::missing(self.key.to_string())],
        };
        Ok(match self.found {
            _ if !self.report.pending.is_empty() => State::drifted(&self.name, &self.report.pending),
            Some(Existing { phase: Phase::Broken, .. }) => {
                self.say(Reason::Drifted, "is in an error state. Repair it in the service.")
            }
            _ => State::in_sync(&self.name),
        })
    }

    pub fn manage(&mut self, claim: &Claim<T::Desired>) -> Result<State> {
        let other_holder = self.holder().filter(|holder| holder.id.uid != self.object.id.uid);
        if let Some(holder) = other_holder.filter(|_| !claim.desired.is_shared()) {
            let message = format!("is held by {}. Delete or rename one of the two objects.", holder.id);
            return Ok(self.say(Reason::Conflict, message));
        }
        let ownership = self.found.map(|found| self.ownership(found));
        if ownership == Some(Ownership::Stranger) {
            return Ok(self.already_exists());
        }
        self.resume();
        if ownership == Some(Ownership::Displaced) {
            let advice = "was marked or replaced by someone else, so it is left alone. To take it back, set adopt: \
                          true and switch managementPolicy to Observe and back.";
            return Ok(self.say(Reason::Conflict, advice));
        }
        if let Some(problem) = self.object.unresolved().filter(|_| ownership == Some(Ownership::MayAdopt)) {
            return Err(problem);
        }
        let is_creating = self.report.operation.as_ref().is_some_and(|it| it.action == Action::Create);
        let is_usable = !is_creating && claim.desired.is_fit_to_refer_to(self.remote);
        if let Some(found) = self.found.filter(|_| ownership != Some(Ownership::MayAdopt) && is_usable) {
            self.report.outputs.extend(found.for_referrers.clone());
        }
        match self.object.common.secret().map(|name| (name, claim.desired.secret_source())) {
            Some((name, SecretSource::Password)) => self.manage_password(claim, name, ownership),
            Some((name, SecretSource::Read)) => self.manage_with_read_secret(claim, name, ownership),
            Some((name, SecretSource::Creation)) => self.manage_with_given_secret(claim, name, ownership),
            None => {
                let state = self.create_or_update(claim, ownership)?;
                let is_done = state.reason == Reason::InSync;
                Ok(is_done.then(|| self.clean_up(&claim.desired, Some(Slot::Second), None)).flatten().unwrap_or(state))
            }
        }
    }

    pub fn create_or_update(&mut self, claim: &Claim<T::Desired>, ownership: Option<Ownership>) -> Result<State> {
        self.find_secret(claim)?;
        let (mark, secret) = (self.object.mark(self.input.cluster_name), self.secret_state(&self.key));
        let mut holding = Holding::new(Some(&mark), &self.key, &self.object.status.claimed);
        holding.secret_is_outdated = secret == SecretState::Outdated;
        holding.has_operation = self.report.operation.is_some();
        let succeeded = self.polled.filter(|(_, progress)| *progress == Progress::Succeeded);
        holding.just_updated = succeeded.map(|(operation, _)| operation.field.as_str());
        let steps = claim.desired.diff(self.remote, &holding)?;
        Ok(match self.found.zip(ownership) {
            Some((found, ownership)) => self.update(claim, found, ownership, steps),
            None => self.create(claim, mark),
        })
    }

    fn already_exists(&self) -> State {
        match self.found {
            Some(Existing { phase: Phase::BuiltIn, .. }) => {
                self.say(Reason::Rejected, "is built in, and is never written. Choose another name.")
            }
            Some(Existing { owner: Some(_), .. }) => self.say(
                Reason::AlreadyExists,
                format!("already exists, with another object's {OWNER_MARK} mark. Set adopt: true to take it over."),
            ),
            _ => self.say(Reason::AlreadyExists, "already exists. Set adopt: true to take it over."),
        }
    }

    fn create(&mut self, claim: &Claim<T::Desired>, mark: String) -> State {
        let (task, creation) = (Task::whole(&self.key, Action::Create), claim.desired.creation(self.input.target));
        let fingerprint = api::digest(&creation.body.to_string());
        self.plan.open.insert(task.clone());
        self.report.pending = vec![Difference::missing(self.key.to_string())];
        if let Some(state) = self.under_way() {
            return state;
        }
        if self.was_just_written(&self.key) {
            return self.awaiting(Action::Create);
        }
        if let Some(problem) = self.object.unresolved() {
            return problem.into();
        }
        self.report.failed.retain(|failed| failed.action == Action::Create && failed.fingerprint == fingerprint);
        let refusal = self.tried().refusal(&task);
        if let Some(until) = self.unsettled_until().filter(|_| !claim.desired.is_safe_to_repeat()) {
            self.plan.wake.by(until);
            let why = "was not found. An earlier create may still land, so Moorline waits before it sends another.";
            return self.say(Reason::Creating, why);
        }
        let has_made_it = self.history.created.contains_key(&self.object.id.uid);
        if has_made_it && refusal.is_some_and(|it| it.backoff.problem.reason == Reason::AlreadyExists) {
            // Reads lag behind our own create.
            self.plan.wake.paced(Pace::Retry);
        }
        let request = Request::Create { desired: claim.desired.clone(), mark };
        match self.attempt(task.clone(), fingerprint, request.into(), self.report.pending.clone()) {
            Ok(state) => {
                self.describe_change(false, creation.later_updates);
                let ownership = match self.object.kind.info().held_by {
                    HeldBy::Mark | HeldBy::Everyone => OwnershipKeys::default(),
                    // With no mark to go by, the old id stays: the read that missed the resource may have been stale.
                    HeldBy::Id | HeldBy::LateMark => OwnershipKeys { creating: true, ..self.record.ownership.clone() },
                };
                let mut keys = self.declared_keys(claim);
                creation.later_keys.iter().for_each(|(map, name)| _ = keys.remove(&self.key.child(map, name)));
                let once = creation.once_keys.iter().map(|(map, name)| self.key.child(map, name));
                once.filter(|key| !self.record.keys.contains(key)).for_each(|key| _ = keys.remove(&key));
                self.record = Record { ownership, receipt: None, keys, ..take(&mut self.record) };
                state
            }
            Err(obstacle) => self.refused_creation(&task, obstacle),
        }
    }

    fn update(
        &mut self,
        claim: &Claim<T::Desired>,
        found: &Existing,
        ownership: Ownership,
        mut steps: Vec<Step<T::Patch>>,
    ) -> State {
        let (info, secret) = (self.object.kind.info(), self.secret_state(&self.key));
        self.plan.open.extend(steps.iter().map(|step| update_task(&self.key, step)));
        let keys = self.keys_to_hold(claim, found, &steps);
        let count = steps.len();
        steps.retain(|step| !(step.unverified.is_all && self.is_carried_out(step)));
        if steps.len() < count {
            // Another step may have been waiting for this one to be on record.
            self.plan.wake.paced(Pace::Poll);
        }
        self.report.pending = differences(&steps);
        let impossible = differences(steps.iter().filter(|step| step.patch.is_none() && step.refusal.is_none()));
        if !steps.iter().any(Step::is_misfit) || ownership != Ownership::MayAdopt {
            // With no mark to write, an adoption is complete once the Secret is written, if there is one.
            let is_current = secret == SecretState::Current;
            let is_adopted = info.held_by == HeldBy::Id && ownership != Ownership::Presumed && is_current;
            self.record = Record {
                ownership: if is_adopted { Ownership::Owns } else { ownership }.keys(found),
                receipt: self.receipt.clone().filter(|_| is_current),
                keys,
                ..take(&mut self.record)
            };
        }
        let open = Vec::from_iter(steps.iter().map(|step| (&step.field, self.with_receipt(&step.fingerprint))));
        self.report.failed.retain(|failed| {
            failed.action != Action::Update || open.contains(&(&failed.field, failed.fingerprint.clone()))
        });
        let waits = info.during_operation == DuringOperation::Wait || steps.is_empty();
        if let Some(state) = self.under_way().filter(|_| waits) {
            return state;
        }
        if let SecretState::Doubtful(until) = secret {
            return self.doubtful(until);
        }
        match &found.phase {
            Phase::Broken => self.broken(ownership),
            _ if !impossible.is_empty() => {
                let summary = Difference::summary(&impossible);
                let advice = "Put the old value back, or declare a new resource under another name.";
                self.say(Reason::ImmutableField, format!("cannot be changed in place ({summary}). {advice}"))
            }
            // What does not fit the spec may be the wrong resource, so it is not adopted.
            _ if ownership == Ownership::MayAdopt
                && let Some(problem) = steps.iter().filter(|it| it.is_misfit()).find_map(|it| it.refusal.as_ref()) =>
            {
                problem.about(&self.name).into()
            }
            Phase::Dormant(problem) if !steps.is_empty() => problem.about(&self.name).into(),
            _ => self.next_step(steps),
        }
    }

    /// Sends the first step that nothing stands in the way of.
    fn next_step(&mut self, steps: Vec<Step<T::Patch>>) -> State {
        let (mut first_obstacle, mut passed_over) = (None, Vec::new());
        let mut steps = steps.into_iter();
        while let Some(mut step) = steps.next() {
            let task = update_task(&self.key, &step);
            first_obstacle = first_obstacle.or(step.refusal.as_ref().map(|problem| problem.about(&self.name).into()));
            let Some(patch) = step.patch.take() else {
                passed_over.push(step);
                continue;
            };
            match self.attempt(task, step.fingerprint, Request::Update(patch).into(), step.differences) {
                Ok(state) => {
                    let mut later = Vec::from_iter(step.second_half.map(|rest| LaterUpdate::new(step.field, rest)));
                    let has_failed = |step: &Step<_>| {
                        self.report.failed.iter().any(|it| it.fingerprint == step.fingerprint && it.field == step.field)
                    };
                    let rest = steps.chain(passed_over).filter(|step| !has_failed(step));
                    later.extend(rest.flat_map(|step| step.for_later(&self.name)));
                    self.describe_change(step.is_destructive, later);
                    return state;
                }
                // The order of the steps may matter, so a failure that will pass is waited out.
                Err(obstacle) if obstacle.reason.is_outage() => return first_obstacle.unwrap_or(obstacle),
                Err(obstacle) => first_obstacle = first_obstacle.or(Some(obstacle)),
            }
        }
        first_obstacle.unwrap_or_else(|| State::in_sync(&self.name))
    }

    /// Adds what only a preview needs to the change that was just planned.
    fn describe_change(&mut self, is_destructive: bool, later_updates: Vec<LaterUpdate>) {
        if let Some(change) = self.plan.changes.last_mut().filter(|change| change.objects == [self.index]) {
            (change.is_destructive, change.later_updates) = (is_destructive, later_updates);
        }
    }

    fn declared_keys(&self, claim: &Claim<T::Desired>) -> KeySet {
        let map_keys = claim.desired.owned_keys().into_iter().map(|(map, name)| self.key.child(map, &name));
        map_keys.chain([self.key.clone()]).collect()
    }

    /// The map keys that are declared, and those that may still have to be removed.
    fn keys_to_hold(&self, claim: &Claim<T::Desired>, found: &Existing, steps: &[Step<T::Patch>]) -> KeySet {
        let mut keys = self.declared_keys(claim);
        let stored = |(map, name): &MapKey| self.key.child(map, name);
        keys.extend(steps.iter().flat_map(|step| &step.removes).map(stored));
        let may_yet_change =
            found.phase != Phase::Steady || self.report.operation.is_some() || self.unsettled_until().is_some();
        if may_yet_change || (self.was_just_written(&self.key) && !steps.is_empty()) {
            keys.extend(self.record.keys.iter().cloned());
        }
        for step in steps {
            let Unverified { adds, drops, .. } = &step.unverified;
            let (kept, left_out) = if self.is_carried_out(step) { (adds, drops) } else { (drops, adds) };
            left_out.iter().for_each(|key| _ = keys.remove(&stored(key)));
            keys.extend(kept.iter().map(stored));
        }
        keys
    }

    /// Whether the service has accepted this very step, and its operation, if it had one, has ended well.
    fn is_carried_out(&self, step: &Step<T::Patch>) -> bool {
        let has_failed = self.report.failed.iter().any(|it| it.action == Action::Update && it.field == step.field);
        self.tried().has_accepted(&update_task(&self.key, step), &self.with_receipt(&step.fingerprint))
            && self.report.operation.is_none()
            && !has_failed
    }

    fn find_secret(&mut self, claim: &Claim<T::Desired>) -> Result<()> {
        let is_needed = self.found.is_none() || !claim.desired.uses_secret_once();
        if let Some(reference) = claim.desired.secret().filter(|_| is_needed) {
            let version = self.input.secrets.version(&self.object.id, reference)?;
            self.receipt = version.map(|version| record::receipt(&self.key, &record::source(reference, version)));
        }
        Ok(())
    }
}

fn update_task<P>(key: &Key, step: &Step<P>) -> Task {
    Task { key: key.clone(), action: Action::Update, field: step.field.clone() }
}

fn differences<'a, P: 'a>(steps: impl IntoIterator<Item = &'a Step<P>>) -> Vec<Difference> {
    steps.into_iter().flat_map(|step| step.differences.clone()).collect()
}
