mod removal;
mod secret;

use std::collections::BTreeSet;

use self::secret::SecretState;
use super::{
    Claim, Exclusive, Found, Holding, Observation, Phase, Progress, Request, Resources, Step,
    ownership::{self, Member, Title},
};
use crate::{
    api::{self, Action, Difference, FailedChange, Key, OWNER_MARK, REQUESTED_AT, Reason},
    engine::{
        Problem,
        claimant::{Intent, Turn},
        events,
        memory::{Effect, Memory},
        plan::{Change, Pace, Plan, Scene, Task, Verdict, drifted, in_sync},
        problem::clip,
        triage,
    },
};

pub fn plan<T: Resources>(
    scene: &Scene<'_, Exclusive<T>>,
    observed: &Observation<T>,
    memory: &Memory,
) -> Plan<Request<T>> {
    let (mut plan, rivals) = (Plan::default(), ownership::rivals(scene));
    for (place, claimant) in scene.acting() {
        let key = match &claimant.intent {
            Intent::Manage(claim) | Intent::Observe(claim) => Some(claim.key.clone()),
            Intent::Withdraw => ownership::recorded(claimant),
            _ => None,
        };
        let Some(key) = key else { continue };
        if let Some(problem) = T::obstacle(&observed.remote, &key) {
            if problem.reason.is_outage() {
                plan.wake.paced(Pace::Retry);
            }
            let verdict = triage::unread_verdict(claimant, &problem.about(scene.target.describe(&key)));
            plan.verdicts.extend(verdict.map(|verdict| (place, verdict)));
            continue;
        }
        let found = T::find(&observed.remote, &key).filter(|_| !observed.assumed_gone.contains(&key));
        let rivals = rivals.get(&key).map_or(&[][..], Vec::as_slice);
        // A rival whose copy is behind may have recorded the resource already.
        if !claimant.records(&key) && rivals.iter().any(|rival| rival.turn == Turn::Stale) {
            plan.wake.paced(Pace::Poll);
            continue;
        }
        let name = scene.target.describe(&key);
        let (verdict, plan) = (Verdict::empty(&claimant.object, in_sync(&name)), &mut plan);
        let mut case =
            Case { scene, observed, memory, place, claimant, key, name, rivals, receipt: None, verdict, plan };
        case.verdict.state = match &claimant.intent {
            Intent::Manage(claim) => case.manage(claim, found.as_ref()),
            Intent::Observe(claim) => case.observe(claim, found.as_ref()),
            _ => case.withdraw(found.as_ref()),
        };
        let Case { verdict, plan, .. } = case;
        plan.verdicts.push((place, verdict));
    }
    plan
}

/// The planning for one object. Its methods fill in the verdict and return the object's state.
struct Case<'a, T: Resources> {
    scene: &'a Scene<'a, Exclusive<T>>,
    observed: &'a Observation<T>,
    memory: &'a Memory,
    place: usize,
    claimant: &'a Member<T>,
    key: Key,
    name: String,
    rivals: &'a [&'a Member<T>],
    /// What to record once the present version of its Secret is written.
    receipt: Option<Key>,
    verdict: Verdict,
    plan: &'a mut Plan<Request<T>>,
}

impl<T: Resources> Case<'_, T> {
    fn observe(&mut self, claim: &Claim<T::Want>, found: Option<&Found>) -> Problem {
        if let Err(problem) = T::check(&self.observed.remote, &claim.want) {
            return problem;
        }
        self.verdict.pending = match found {
            Some(found) => {
                self.verdict.outputs = found.outputs.clone();
                let nothing = BTreeSet::new();
                differences(&T::diff(&self.observed.remote, &claim.want, &Holding::new(None, &self.key, &nothing)))
            }
            None => vec![Difference::missing(self.key.to_string())],
        };
        match found {
            _ if !self.verdict.pending.is_empty() => drifted(&self.name, &self.verdict.pending),
            Some(Found { phase: Phase::Broken, .. }) => self.say(Reason::Drifted, "is in an error state."),
            _ => in_sync(&self.name),
        }
    }

    fn manage(&mut self, claim: &Claim<T::Want>, found: Option<&Found>) -> Problem {
        let holder = ownership::holder(self.rivals, &self.observed.remote, &self.key, found, self.scene.cluster_name);
        if let Some(holder) = holder.filter(|holder| holder.object.id.uid != self.claimant.object.id.uid) {
            let id = &holder.object.id;
            return self.say(Reason::Conflict, format!("is held by {id}. Delete or rename one of the two objects."));
        }
        let title = found.map(|found| self.title(found));
        if title == Some(Title::Stranger) {
            return self.already_exists(found);
        }
        self.resume(found);
        if title == Some(Title::Displaced) {
            let advice = "was marked or replaced by someone else, so it is left alone. To take it back, set adopt: true and \
                          switch managementPolicy to Observe and back.";
            return self.say(Reason::Conflict, advice);
        }
        if let Err(problem) = T::check(&self.observed.remote, &claim.want).and_then(|()| self.find_secret(claim)) {
            return problem;
        }
        match found.zip(title) {
            Some((found, title)) => self.update(claim, found, title),
            None => self.create(claim),
        }
    }

    fn already_exists(&self, found: Option<&Found>) -> Problem {
        match found {
            Some(Found { phase: Phase::BuiltIn, .. }) => {
                self.say(Reason::Rejected, "is built in, and is never written. Choose another name.")
            }
            Some(Found { owner: Some(_), .. }) => self.say(
                Reason::AlreadyExists,
                format!("already exists, with another object's {OWNER_MARK} mark. Set adopt: true to take it over."),
            ),
            _ => self.say(Reason::AlreadyExists, "already exists. Set adopt: true to take it over."),
        }
    }

    /// Carries the record, the operation and the failures over from status, and folds in what polling showed.
    fn resume(&mut self, found: Option<&Found>) {
        let (object, verdict) = (&self.claimant.object, &mut self.verdict);
        verdict.record = object.status.claimed.clone();
        let created = self.memory.created.get(&object.id.uid);
        if let Some(id) = created.filter(|_| verdict.record.contains(&ownership::creating(&self.key))) {
            verdict.record.retain(|key| !ownership::is_deed(&self.key, key));
            verdict.record.insert(ownership::id(&self.key, id));
        }
        verdict.outputs = found.map(|found| found.outputs.clone()).unwrap_or_default();
        verdict.failed = object.status.failed_changes.clone();
        if object.is_requested() {
            // A failed creation that left something behind is the licence to delete it, so it is kept.
            verdict.failed.retain(|failed| failed.action == Action::Create && found.is_some());
        }
        let polled = self.observed.operations.get(&object.id.uid);
        match polled {
            Some((operation, Progress::Running)) => verdict.operation = Some(Box::new(operation.clone())),
            Some((operation, Progress::Failed(message))) => {
                verdict.failed.retain(|failed| (failed.action, &failed.field) != (operation.action, &operation.field));
                verdict.failed.push(FailedChange {
                    action: operation.action,
                    field: operation.field.clone(),
                    fingerprint: operation.fingerprint.clone(),
                    message: clip(message, 500),
                });
                verdict.events.push(events::operation_failed(operation, message));
            }
            Some((operation, Progress::Succeeded)) => {
                if operation.action == Action::Delete {
                    verdict.failed.clear();
                }
                verdict.events.push(events::operation_succeeded(operation));
            }
            Some((_, Progress::Forgotten)) | None => {}
        }
        let started = self.memory.started.get(&object.id.uid);
        if let Some(started) = started.filter(|started| polled.is_none_or(|(old, _)| old.name != started.name)) {
            verdict.operation = Some(Box::new(started.clone()));
        }
        if found.is_some_and(|found| matches!(found.phase, Phase::Steady | Phase::Dormant(_))) {
            verdict.failed.retain(|failed| failed.action != Action::Create);
        }
    }

    fn create(&mut self, claim: &Claim<T::Want>) -> Problem {
        let task = Task::whole(&self.key, Action::Create);
        let fingerprint = api::digest(&self.scene.target.creation(&claim.want).to_string());
        self.plan.open.insert(task.clone());
        self.verdict.pending = vec![Difference::missing(self.key.to_string())];
        if let Some(state) = self.under_way(None) {
            return state;
        }
        if self.was_just_written() {
            return self.awaiting(Action::Create);
        }
        self.verdict.failed.retain(|failed| failed.action == Action::Create && failed.fingerprint == fingerprint);
        let refusal = self.memory.refusal(self.scene.provider, &task);
        let withdrawn = !self.verdict.failed.is_empty() || refusal.is_some_and(|refusal| refusal.never_held);
        let is_settled = self.memory.unsettled_until(&self.key, self.scene.now).is_none();
        let request = Request::Create { want: claim.want.clone(), mark: self.mark() };
        match self.attempt(task, fingerprint, request, self.verdict.pending.clone()) {
            Ok(state) => {
                self.note_sequel(T::after_creation(&claim.want));
                // With no mark to go by, the old id stays: the read that missed the resource may have been stale.
                self.verdict.record.retain(|key| !T::MARKED && ownership::is_deed(&self.key, key));
                self.verdict.record.extend(self.declared_keys(claim));
                self.verdict.record.extend((!T::MARKED).then(|| ownership::creating(&self.key)));
                state
            }
            Err(obstacle) => {
                // Whatever appears under this name after a refusal is someone else's.
                if !T::MARKED && refusal.is_some() && is_settled {
                    self.verdict.record.remove(&ownership::creating(&self.key));
                }
                if withdrawn {
                    self.verdict.record.clear();
                }
                obstacle
            }
        }
    }

    fn update(&mut self, claim: &Claim<T::Want>, found: &Found, title: Title) -> Problem {
        let (mark, record) = (self.mark(), &self.claimant.object.status.claimed);
        let secret = self.secret_state();
        let holding = Holding::new(Some(&mark), &self.key, record);
        let holding = Holding {
            secret_is_outdated: secret == SecretState::Outdated,
            has_operation: self.verdict.operation.is_some(),
            ..holding
        };
        let steps = T::diff(&self.observed.remote, &claim.want, &holding);
        self.verdict.pending = differences(&steps);
        let impossible = differences(steps.iter().filter(|step| step.patch.is_none()));
        if impossible.is_empty() || title != Title::MayAdopt {
            // With no mark to write, an adoption is complete once the Secret is written, if there is one.
            let is_adopted = !T::MARKED && title != Title::Presumed && secret == SecretState::Current;
            self.hold(claim, found, if is_adopted { Title::Owns } else { title }, &steps);
            self.verdict.record.extend(self.receipt.clone().filter(|_| secret == SecretState::Current));
        }
        self.plan.open.extend(steps.iter().map(|step| update_task(&self.key, step)));
        self.verdict.failed.retain(|failed| {
            let same = |step: &Step<_>| (&step.field, &step.fingerprint) == (&failed.field, &failed.fingerprint);
            failed.action != Action::Update || steps.iter().any(same)
        });
        if let Some(state) = self.under_way(Some(found)).filter(|_| !T::INTERRUPTIBLE || steps.is_empty()) {
            return state;
        }
        if let SecretState::Doubtful(until) = secret {
            self.plan.wake.by(until);
            return self.say(Reason::Updating, "is written; waiting in case an earlier write lands late.");
        }
        match &found.phase {
            Phase::Broken => self.broken(title),
            _ if !impossible.is_empty() => {
                let summary = Difference::summary(&impossible);
                let advice = "Put the old value back, or declare a new resource under another name.";
                self.say(Reason::ImmutableField, format!("cannot be changed in place ({summary}). {advice}"))
            }
            Phase::Dormant(problem) if !steps.is_empty() => problem.about(&self.name),
            _ => self.next_step(steps),
        }
    }

    /// Sends the first step that nothing stands in the way of.
    fn next_step(&mut self, steps: Vec<Step<T::Patch>>) -> Problem {
        let mut first_obstacle = None;
        let mut steps = steps.into_iter();
        while let Some(step) = steps.next() {
            let task = update_task(&self.key, &step);
            let Some(patch) = step.patch else { continue };
            match self.attempt(task, step.fingerprint, Request::Update(patch), step.differences) {
                Ok(state) => {
                    let mut sequel = Vec::from_iter(step.second_half.map(|rest| (step.field, rest)));
                    let has_failed = |step: &Step<_>| {
                        self.verdict
                            .failed
                            .iter()
                            .any(|it| it.fingerprint == step.fingerprint && it.field == step.field)
                    };
                    for step in steps.filter(|step| !has_failed(step)) {
                        let halves = [step.differences].into_iter().chain(step.second_half);
                        sequel.extend(halves.map(|differences| (step.field.clone(), differences)));
                    }
                    self.note_sequel(sequel);
                    return state;
                }
                Err(obstacle) => first_obstacle = first_obstacle.or(Some(obstacle)),
            }
        }
        first_obstacle.unwrap_or_else(|| in_sync(&self.name))
    }

    fn note_sequel(&mut self, sequel: Vec<(String, Vec<Difference>)>) {
        if let Some(change) = self.plan.changes.last_mut().filter(|change| change.claimants == [self.place]) {
            change.sequel = sequel;
        }
    }

    /// Records the resource, the map keys that are declared, and those that may still have to be removed.
    fn hold(&mut self, claim: &Claim<T::Want>, found: &Found, title: Title, steps: &[Step<T::Patch>]) {
        let may_yet_change = found.phase != Phase::Steady
            || self.verdict.operation.is_some()
            || self.memory.unsettled_until(&self.key, self.scene.now).is_some();
        let removing = steps.iter().flat_map(|step| &step.removes).map(|(map, name)| self.key.child(map, name));
        let mut record = self.declared_keys(claim);
        record.extend(removing.chain(ownership::deeds(&self.key, found, title)));
        if may_yet_change || (self.was_just_written() && !steps.is_empty()) {
            let is_map_key = |key: &&Key| !ownership::is_deed(&self.key, key) && !ownership::is_receipt(&self.key, key);
            record.extend(self.verdict.record.iter().filter(is_map_key).cloned());
        }
        self.verdict.record = record;
    }

    /// Plans a change, or finds it already made, and returns the state meanwhile. Fails with what stands in its way.
    fn attempt(
        &mut self,
        task: Task,
        fingerprint: String,
        payload: Request<T>,
        differences: Vec<Difference>,
    ) -> Result<Problem, Problem> {
        let (scene, summary) = (self.scene, Difference::summary(&differences));
        let fingerprint = match &self.receipt {
            Some(receipt) => api::digest(&format!("{fingerprint}{receipt}")),
            None => fingerprint,
        };
        let same = |failed: &&FailedChange| {
            (failed.action, &failed.field, &failed.fingerprint) == (task.action, &task.field, &fingerprint)
        };
        if let Some(failed) = self.verdict.failed.iter().find(same) {
            let cause = sentence(&failed.message);
            let advice = format!("Change the value, or the annotation {REQUESTED_AT}, to try again.");
            return Err(
                self.say(Reason::OperationFailed, format!("did not take a change: {cause} {advice} ({summary})"))
            );
        }
        if self.memory.just_applied(scene.provider, &task, &fingerprint, scene.now) {
            return Ok(self.awaiting(task.action));
        }
        let about = |problem: &Problem| Problem::new(problem.reason, format!("{}: {problem} ({summary})", self.name));
        if let Some(obstacle) =
            self.memory.obstacle(scene.provider, &task, &fingerprint, scene.now, &mut self.plan.wake)
        {
            return Err(about(&obstacle));
        }
        // While a refused change is tried again the object stays as it was, and does not flap.
        let refusal = self.memory.refusal(scene.provider, &task).filter(|refusal| refusal.fingerprint == fingerprint);
        let state = refusal.map_or_else(|| self.working(task.action), |refusal| about(&refusal.problem));
        let change = Change::new(task, payload, self.place, differences);
        self.plan.changes.push(Change { fingerprint, receipt: self.receipt.clone(), ..change });
        Ok(state)
    }

    fn under_way(&mut self, found: Option<&Found>) -> Option<Problem> {
        let action = match (&self.verdict.operation, found.map(|found| &found.phase)) {
            (Some(operation), _) => operation.action,
            (None, Some(Phase::Busy(action))) => *action,
            _ => return None,
        };
        Some(self.awaiting(action))
    }

    fn awaiting(&mut self, action: Action) -> Problem {
        self.plan.wake.paced(Pace::Poll);
        self.working(action)
    }

    fn working(&self, action: Action) -> Problem {
        match action {
            Action::Create => self.say(Reason::Creating, "is being created."),
            Action::Update => self.say(Reason::Updating, "is being updated."),
            Action::Delete => self.say(Reason::Deleting, "is being deleted."),
        }
    }

    fn was_just_written(&self) -> bool {
        self.memory.written(&self.key, self.scene.now).is_some_and(|written| written.effect == Effect::Added)
    }

    fn declared_keys(&self, claim: &Claim<T::Want>) -> BTreeSet<Key> {
        let map_keys = T::map_keys(&claim.want).into_iter().map(|(map, name)| self.key.child(map, &name));
        map_keys.chain([self.key.clone()]).collect()
    }

    fn title(&self, found: &Found) -> Title {
        let title = ownership::title(self.claimant, &self.key, found, self.scene.cluster_name);
        if !self.claimant.records(&ownership::creating(&self.key)) {
            return title;
        }
        match self.memory.created.get(&self.claimant.object.id.uid) {
            Some(id) if *id == found.id => return Title::Owns,
            Some(_) if self.claimant.object.common.adopt => return Title::Displaced,
            Some(_) => return Title::Stranger,
            None if title != Title::Presumed => return title,
            None => {}
        }
        let polled = self.observed.operations.get(&self.claimant.object.id.uid);
        match polled.filter(|(operation, _)| operation.action == Action::Create).map(|(_, progress)| progress) {
            Some(Progress::Failed(_)) if found.phase != Phase::Broken => Title::Stranger,
            Some(Progress::Running | Progress::Failed(_)) => Title::Owns,
            _ if self.memory.was_accepted(self.scene.provider, &Task::whole(&self.key, Action::Create)) => Title::Owns,
            _ => title,
        }
    }

    fn mark(&self) -> String {
        self.claimant.object.mark(self.scene.cluster_name)
    }

    fn say(&self, reason: Reason, predicate: impl AsRef<str>) -> Problem {
        Problem::new(reason, format!("{} {}", self.name, predicate.as_ref()))
    }
}

fn update_task<P>(key: &Key, step: &Step<P>) -> Task {
    Task { key: key.clone(), action: Action::Update, field: step.field.clone() }
}

fn differences<'a, P: 'a>(steps: impl IntoIterator<Item = &'a Step<P>>) -> Vec<Difference> {
    steps.into_iter().flat_map(|step| step.differences.clone()).collect()
}

fn sentence(message: &str) -> String {
    format!("{}.", message.trim_end_matches(['.', ' ']))
}
