//! What a target's passes remember about their writes. None of it has to survive a restart.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use tokio::time::Instant;

use super::{
    Failure, Problem,
    cluster::Uid,
    plan::{Change, Half, Outcome, Pace, Task, Wake},
};
use crate::api::{Action, Key, Operation, Outlook, Reason};

/// For this long after a write, a read that does not show it is taken as stale.
pub const STALE_READS: Duration = Duration::from_secs(5);
const FUTILE_AFTER: u32 = 3;
const FUTILE_PAUSE: Duration = Duration::from_hours(1);
/// Ample time to put a receipt on record. Should that fail, the write is made again.
const RECEIPTS_KEPT: Duration = Duration::from_mins(1);
/// Lost races are normal, so this many in a row are run again at once and without a word.
const QUIET_RACES: u32 = 3;

#[derive(Default)]
pub struct Memory {
    written: HashMap<Key, Written>,
    /// Until when a write of unknown outcome may still land.
    unsettled: HashMap<Key, Instant>,
    /// When to look again for what such a write did.
    recheck: Option<Instant>,
    /// Operations that were started, but are not yet saved in their object's status.
    pub started: HashMap<Uid, Operation>,
    /// The ids of the resources that objects have created, until those objects are Ready.
    pub created: HashMap<Uid, String>,
    /// Why this pass may remove nothing.
    pub removals_held: Option<Problem>,
    receipts: HashMap<Key, Receipt>,
    dealings: HashMap<Arc<str>, Dealings>,
}

/// The last acknowledged write to an entry, of a value that cannot be read back.
pub struct Receipt {
    pub key: Key,
    /// Until when an earlier write may still land on top of it. It then has to be made again.
    pub doubtful_until: Option<Instant>,
    at: Instant,
}

#[derive(Clone, Copy, Debug)]
pub struct Written {
    pub effect: Effect,
    pub at: Instant,
    pub until: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Added,
    Removed,
    /// Removed while an earlier write could still land, so it has to be removed again.
    RemovedEarly,
    MaybeRemoved,
}

/// What one provider has tried on the target.
#[derive(Default)]
struct Dealings {
    standing: Standing,
    /// By task, then by the fingerprint of the value.
    attempts: HashMap<Task, HashMap<String, Attempts>>,
    refusals: HashMap<Task, Refusal>,
    /// The part of a rejected batch that a task is now tried with.
    suspects: HashMap<Task, u32>,
    next_group: u32,
    /// An outage met by this pass's write.
    setback: Option<Problem>,
    races: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Standing {
    /// The service accepted a write to this target.
    pub has_written: bool,
    /// The service refused its last read.
    pub is_shut_out: bool,
}

#[derive(Clone, Copy)]
struct Attempts {
    count: u32,
    last: Instant,
}

pub struct Refusal {
    pub problem: Problem,
    pub fingerprint: String,
    count: u32,
    retry_at: Instant,
    /// Whether the entry was put on record only for this refused write, so that the record can be withdrawn.
    pub never_held: bool,
}

/// Which batch a task may go in. Lower ones go first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Company {
    Anyone,
    Suspects(u32),
    Alone,
}

/// The circumstances of one batch of writes.
pub struct Sending<'a> {
    pub provider: &'a Arc<str>,
    pub sent: Instant,
    pub answered: Instant,
    pub settling_time: Duration,
    pub drift_interval: Duration,
    /// The entries that were on record before this pass.
    pub held: &'a HashSet<Key>,
}

impl Memory {
    /// An earlier process may have had a write in flight for anything on record.
    pub fn inheriting<'a>(recorded: impl Iterator<Item = &'a Key>, settled_at: Instant) -> Self {
        Self { unsettled: recorded.map(|key| (key.clone(), settled_at)).collect(), ..Self::default() }
    }

    pub fn written(&self, key: &Key, now: Instant) -> Option<Written> {
        self.written.get(key).copied().filter(|written| now < written.until)
    }

    pub fn unsettled_until(&self, key: &Key, now: Instant) -> Option<Instant> {
        self.unsettled.get(key).copied().filter(|until| now < *until)
    }

    pub fn receipt(&self, key: &Key) -> Option<&Receipt> {
        self.receipts.get(key)
    }

    /// Until when it knows something that a read may not show.
    pub fn useful_until(&self) -> Option<Instant> {
        self.written.values().map(|written| written.until).chain(self.recheck).max()
    }

    pub fn recheck(&self) -> Option<Instant> {
        self.recheck
    }

    pub fn standing(&self, provider: &str) -> Standing {
        self.dealings.get(provider).map(|dealings| dealings.standing).unwrap_or_default()
    }

    pub fn refusal(&self, provider: &str, task: &Task) -> Option<&Refusal> {
        self.dealings.get(provider)?.refusals.get(task)
    }

    fn attempts(&self, provider: &str, task: &Task, fingerprint: &str) -> Option<Attempts> {
        self.dealings.get(provider)?.attempts.get(task)?.get(fingerprint).copied()
    }

    /// Whether this very change was applied so recently that a read may not show it, and is likely to have worked.
    pub fn just_applied(&self, provider: &str, task: &Task, fingerprint: &str, now: Instant) -> bool {
        self.attempts(provider, task, fingerprint)
            .is_some_and(|attempts| attempts.count <= FUTILE_AFTER && now < attempts.last + STALE_READS)
    }

    /// Whether the service has accepted this task, with any value, since a read last showed nothing left to do.
    pub fn was_accepted(&self, provider: &str, task: &Task) -> bool {
        self.dealings.get(provider).is_some_and(|dealings| dealings.attempts.contains_key(task))
    }

    pub fn has_proved_futile(&self, provider: &str, task: &Task) -> bool {
        self.attempts(provider, task, "").is_some_and(|attempts| attempts.count > FUTILE_AFTER)
    }

    /// Why this change must not be sent now. Notes in `wake` when that ends.
    pub fn obstacle(
        &self,
        provider: &str,
        task: &Task,
        fingerprint: &str,
        now: Instant,
        wake: &mut Wake,
    ) -> Option<Problem> {
        let refusal = self.refusal(provider, task).filter(|refusal| refusal.fingerprint == fingerprint);
        if let Some(refusal) = refusal.filter(|refusal| now < refusal.retry_at) {
            wake.by(refusal.retry_at);
            return Some(refusal.problem.clone());
        }
        let held = self.removals_held.as_ref().filter(|_| task.action == Action::Delete);
        if let Some(setback) = held.or_else(|| self.dealings.get(provider)?.setback.as_ref()) {
            wake.paced(Pace::Retry);
            return Some(setback.clone());
        }
        let futile = self.attempts(provider, task, fingerprint).filter(|attempts| attempts.count >= FUTILE_AFTER);
        if let Some(retry_at) = futile.map(|attempts| attempts.last + FUTILE_PAUSE).filter(|at| now < *at) {
            wake.by(retry_at);
            return Some(Problem::new(
                Reason::NotConverging,
                "this change was applied three times and never read back, so it is now tried hourly. Look for \
                 another writer, or a value that the service rewrites.",
            ));
        }
        None
    }

    pub fn company(&self, provider: &str, task: &Task) -> Company {
        let suspected = || self.dealings.get(provider)?.suspects.get(task).copied().map(Company::Suspects);
        match self.refusal(provider, task) {
            // A lack of rights is no one entry's fault, so there is nothing to keep apart.
            Some(refusal) if refusal.problem.reason != Reason::PermissionDenied => Company::Alone,
            _ => suspected().unwrap_or(Company::Anyone),
        }
    }

    pub fn begin_pass(&mut self, now: Instant) {
        self.written.retain(|_, written| now < written.until);
        self.written.shrink_to_fit();
        self.unsettled.retain(|_, until| now < *until);
        self.unsettled.shrink_to_fit();
        self.receipts.retain(|_, receipt| now < receipt.at + RECEIPTS_KEPT);
        self.removals_held = None;
        self.recheck.take_if(|at| *at <= now);
        self.dealings.values_mut().for_each(|dealings| dealings.setback = None);
    }

    /// Lets everything that failed be tried again at once.
    pub fn forgive(&mut self, provider: &str, now: Instant) {
        if let Some(dealings) = self.dealings.get_mut(provider) {
            dealings.attempts.clear();
            dealings.refusals.values_mut().for_each(|refusal| refusal.retry_at = now);
        }
    }

    /// New credentials have proved nothing, and may succeed where the old ones failed.
    pub fn reconnected(&mut self, provider: &Arc<str>, now: Instant) {
        self.forgive(provider, now);
        self.dealings.entry(provider.clone()).or_default().standing = Standing::default();
    }

    pub fn read_answered(&mut self, provider: &Arc<str>, problem: Option<&Problem>) {
        if problem.is_none_or(|problem| !problem.reason.is_outage()) {
            self.dealings.entry(provider.clone()).or_default().standing.is_shut_out = problem.is_some();
        }
    }

    /// Forgets the tasks that a read has shown to be done, or that nobody asks for any more.
    pub fn retain(&mut self, provider: &str, is_open: impl Fn(&Task) -> bool) {
        if let Some(dealings) = self.dealings.get_mut(provider) {
            dealings.attempts.retain(|task, _| is_open(task));
            dealings.attempts.shrink_to_fit();
            dealings.refusals.retain(|task, _| is_open(task));
            dealings.suspects.retain(|task, _| is_open(task));
        }
    }

    /// Reads can lag behind the end of a long operation just as they can behind a write.
    pub fn operation_succeeded(&mut self, provider: &str, key: &Key, operation: &Operation, now: Instant) {
        let task = Task { key: key.clone(), action: operation.action, field: operation.field.clone() };
        let by_value = self.dealings.entry(provider.into()).or_default().attempts.entry(task).or_default();
        by_value.entry(operation.fingerprint.clone()).or_insert(Attempts { count: 1, last: now }).last = now;
        if operation.action == Action::Create {
            self.written.insert(key.clone(), Written { effect: Effect::Added, at: now, until: now + STALE_READS });
        }
    }

    pub fn learn<P>(&mut self, sending: &Sending<'_>, changes: &[Change<P>], outcomes: &[Outcome]) {
        let dealings = self.dealings.entry(sending.provider.clone()).or_default();
        let raced = outcomes.iter().any(|outcome| matches!(outcome, Outcome::Failed(Failure::Raced(_))));
        dealings.races = if raced { dealings.races + 1 } else { 0 };
        dealings.next_group += 2;
        for (change, outcome) in changes.iter().zip(outcomes) {
            dealings.learn(sending, change, outcome);
        }
        for (change, outcome) in changes.iter().zip(outcomes) {
            self.learn_receipt(sending, change, outcome);
            self.learn_effect(sending, &change.task, outcome);
        }
    }

    fn learn_receipt<P>(&mut self, sending: &Sending<'_>, change: &Change<P>, outcome: &Outcome) {
        let entry = &change.task.key;
        self.receipts.remove(entry);
        if let Some(key) = change.receipt.clone().filter(|_| outcome.is_done()) {
            let doubtful_until = self.unsettled_until(entry, sending.sent);
            self.receipts.insert(entry.clone(), Receipt { key, doubtful_until, at: sending.answered });
        }
    }

    /// So that a value which cannot be read back is written again.
    pub fn discard_receipt(&mut self, key: &Key) {
        self.receipts.remove(key);
    }

    fn learn_effect(&mut self, sending: &Sending<'_>, task: &Task, outcome: &Outcome) {
        let at = sending.answered;
        let written = |effect| Written { effect, at, until: at + STALE_READS };
        let written = match (outcome, task.action) {
            (Outcome::Done | Outcome::Created(_), Action::Create | Action::Update) => written(Effect::Added),
            (Outcome::Done, Action::Delete) => match self.unsettled_until(&task.key, sending.sent) {
                Some(settled) => Written { until: settled, ..written(Effect::RemovedEarly) },
                None => written(Effect::Removed),
            },
            (Outcome::Failed(Failure::Unknown(_)), action) => {
                let settled = at + sending.settling_time;
                self.unsettled.insert(task.key.clone(), settled);
                self.recheck = Some(settled);
                if action != Action::Delete {
                    self.written.remove(&task.key);
                    return;
                }
                written(Effect::MaybeRemoved)
            }
            _ => return,
        };
        self.written.insert(task.key.clone(), written);
    }
}

impl Dealings {
    fn learn<P>(&mut self, sending: &Sending<'_>, change: &Change<P>, outcome: &Outcome) {
        let task = &change.task;
        match outcome {
            Outcome::Done | Outcome::Created(_) | Outcome::Running(_) => {
                self.standing.has_written = true;
                self.refusals.remove(task);
                self.suspects.remove(task);
                let first = Attempts { count: 0, last: sending.answered };
                let by_value = self.attempts.entry(task.clone()).or_default();
                let attempts = by_value.entry(change.fingerprint.clone()).or_insert(first);
                *attempts = Attempts { count: attempts.count + 1, ..first };
            }
            Outcome::Suspected(half) => {
                self.refusals.remove(task);
                self.suspects.insert(task.clone(), self.next_group + u32::from(*half == Half::Second));
            }
            Outcome::Failed(Failure::Raced(_)) if self.races <= QUIET_RACES => {}
            Outcome::Failed(Failure::Refused(problem) | Failure::Blamed(_, problem)) if !problem.reason.is_outage() => {
                self.refuse(sending, change, problem);
            }
            Outcome::Failed(failure) => {
                // After a write that may have landed, the entry counts as held whatever comes next.
                if let Some(refusal) = self.refusals.get_mut(task) {
                    refusal.never_held = false;
                }
                self.setback = Some(failure.problem().clone());
            }
            Outcome::Skipped => {}
        }
    }

    fn refuse<P>(&mut self, sending: &Sending<'_>, change: &Change<P>, problem: &Problem) {
        let earlier = self.refusals.get(&change.task);
        let count = earlier.map_or(0, |refusal| refusal.count);
        let pause = match problem.reason.outlook() {
            Outlook::Stalled => sending.drift_interval,
            _ => retry_delay(count).min(sending.drift_interval),
        };
        let refusal = Refusal {
            problem: problem.clone(),
            fingerprint: change.fingerprint.clone(),
            count: count.saturating_add(1),
            retry_at: sending.answered + pause,
            never_held: earlier.is_some_and(|refusal| refusal.never_held) || !sending.held.contains(&change.task.key),
        };
        self.suspects.remove(&change.task);
        self.refusals.insert(change.task.clone(), refusal);
    }
}

/// From 1 s to 5 min, doubling, with jitter.
pub fn retry_delay(failures: u32) -> Duration {
    let doubled = Duration::from_secs(1 << failures.min(8));
    doubled.mul_f64(1.0 + fastrand::f64() / 4.0).min(Duration::from_mins(5))
}
