//! When one target's next pass is due, and how urgent it is.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use tokio::time::Instant;

use super::priority::Priority;
use crate::engine::{
    kind::Claims,
    kube::Uid,
    plan::{Object, Pace, Wake, poll_delay, retry_delay},
};

/// How many changed objects one pass takes on. It bounds how long an edit waits behind a bulk import.
pub const PASS_BUDGET: usize = 200;
/// Changes that are made together, as by a rename, get this long to share a pass.
const LINGER: Duration = Duration::from_millis(10);
/// A stream of changes, as from `kubectl apply`, is gathered until it pauses this long.
const STREAM_PAUSE: Duration = Duration::from_millis(300);
const LONGEST_GATHERING: Duration = Duration::from_secs(2);

/// On whose behalf a pass runs.
#[derive(Clone, Default)]
pub struct Tenant {
    pub provider: Option<Arc<str>>,
    pub namespace: Option<Arc<str>>,
}

impl Tenant {
    pub fn of<S: Claims>(object: &Object<S>) -> Self {
        Self { provider: Some(object.provider().clone()), namespace: object.id.namespace.clone() }
    }
}

/// Why an object needs a pass.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Created,
    /// Its spec has changed.
    Edited,
    /// Something else in it has, which may be the echo of our own write.
    Touched,
    /// Its provider, namespace or Secret has changed, or it was listed, or it has left.
    Surroundings,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PassScope {
    Everything,
    /// Only what the changes concern. Such a pass never puts off the next one over everything.
    Changes,
}

/// What a pass asks for when it ends.
pub struct Next {
    pub scope: PassScope,
    pub wake: Wake,
    /// How much a poll has to take in.
    pub poll_scope: PassScope,
    /// When single objects need another try, which is no reason to look at the rest.
    pub follow_up: Option<Instant>,
    /// The most urgent work that is left, and whose it is.
    pub pending: (Priority, Tenant),
    pub has_written: bool,
    pub drift_interval: Duration,
}

pub struct Schedule {
    /// The objects that have changed since the last pass began, other than by its own writes.
    dirty: BTreeMap<Uid, Box<Dirty>>,
    /// `dirty` in sum, since that can be long.
    changes: Option<Changes>,
    last_created: Option<Instant>,
    /// When the next pass over everything is due.
    timer: Timer,
    /// A pass over everything is owed, whatever the one that is running asks for.
    owed_since: Option<Instant>,
    follow_up: Option<Instant>,
    pending: (Priority, Tenant),
    /// Since when every pass has asked for a poll, and none has written.
    polling_since: Option<Instant>,
    /// How many passes in a row have asked for a retry.
    retries: u32,
}

struct Dirty {
    changes: Changes,
    /// Only a change to the object itself can be the echo of our write, and be forgotten for that reason.
    may_be_echo: bool,
}

#[derive(Clone)]
struct Changes {
    priority: Priority,
    tenant: Tenant,
    /// Of those with that priority.
    first: Instant,
    last: Instant,
    edits: usize,
    /// Whether a new object came close behind another.
    is_stream: bool,
}

#[derive(Clone, Copy)]
enum Timer {
    Work(Instant),
    DriftCheck(Instant),
}

impl Timer {
    fn at(self) -> Instant {
        let (Self::Work(at) | Self::DriftCheck(at)) = self;
        at
    }
}

pub struct When<'a> {
    pub at: Instant,
    pub priority: Priority,
    pub tenant: &'a Tenant,
    pub is_follow_up: bool,
}

impl Schedule {
    pub fn new(now: Instant) -> Self {
        Self {
            dirty: BTreeMap::new(),
            changes: None,
            last_created: None,
            timer: Timer::DriftCheck(now),
            owed_since: None,
            follow_up: None,
            pending: (Priority::DriftCheck, Tenant::default()),
            polling_since: None,
            retries: 0,
        }
    }

    pub fn mark_dirty(&mut self, uid: &Uid, cause: Cause, priority: Priority, tenant: Tenant, now: Instant) {
        let is_stream =
            cause == Cause::Created && self.last_created.replace(now).is_some_and(|it| now < it + STREAM_PAUSE);
        let earlier = self.dirty.get(uid);
        let is_new_edit = cause == Cause::Edited && earlier.is_none_or(|earlier| earlier.changes.edits == 0);
        let changes = Changes { priority, tenant, first: now, last: now, edits: is_new_edit.into(), is_stream };
        self.changes = Some(changes.added_to(self.changes.as_ref()));
        let may_be_echo = cause != Cause::Surroundings && earlier.is_none_or(|earlier| earlier.may_be_echo);
        let changes = changes.added_to(earlier.map(|earlier| &earlier.changes));
        self.dirty.insert(uid.clone(), Box::new(Dirty { changes, may_be_echo }));
    }

    /// The running pass has written this object, so it knows all that has changed in the object itself.
    pub fn forget_echo(&mut self, uid: &Uid) {
        if self.dirty.get(uid).is_some_and(|dirty| dirty.may_be_echo) {
            self.dirty.remove(uid);
        }
    }

    pub fn dirty(&self) -> impl Iterator<Item = &Uid> {
        self.dirty.keys()
    }

    pub fn pending(&self) -> &(Priority, Tenant) {
        &self.pending
    }

    pub fn owe_full_pass(&mut self, now: Instant) {
        self.owed_since.get_or_insert(now);
    }

    pub fn when(&self) -> When<'_> {
        let work = match self.timer {
            Timer::Work(at) => Some(at),
            Timer::DriftCheck(_) => None,
        };
        let work = [work, self.owed_since, self.follow_up].into_iter().flatten().min();
        let (pending, tenant) = (self.pending.0, &self.pending.1);
        match (&self.changes, work) {
            (Some(changes), _) => {
                let at = changes.gathered_at(self.dirty.len());
                let priority = if work.is_some() { changes.priority.min(pending) } else { changes.priority };
                When {
                    at: work.map_or(at, |work| work.min(at)),
                    priority,
                    tenant: &changes.tenant,
                    is_follow_up: false,
                }
            }
            (None, Some(at)) => When { at: at.min(self.timer.at()), priority: pending, tenant, is_follow_up: true },
            (None, None) => When { at: self.timer.at(), priority: Priority::DriftCheck, tenant, is_follow_up: false },
        }
    }

    /// How little the next pass may take in.
    pub fn scope(&self, now: Instant) -> PassScope {
        if self.owed_since.is_none() && now < self.timer.at() { PassScope::Changes } else { PassScope::Everything }
    }

    pub fn begin_pass(&mut self) {
        (self.dirty, self.changes, self.owed_since) = Default::default();
    }

    pub fn end_pass(&mut self, next: Next, now: Instant) {
        let (mut wake, mut follow_up) = (next.wake, next.follow_up);
        if next.has_written || !wake.has(Pace::Poll) {
            self.polling_since = None;
        }
        if wake.has(Pace::Poll) {
            let at = now + poll_delay(now - *self.polling_since.get_or_insert(now));
            match next.poll_scope {
                PassScope::Everything => wake.by(at),
                PassScope::Changes => follow_up = follow_up.into_iter().chain([at]).min(),
            }
        }
        if wake.has(Pace::Retry) {
            wake.by(now + retry_delay(self.retries));
        }
        self.retries = if wake.has(Pace::Retry) { self.retries.saturating_add(1) } else { 0 };
        // Jitter spreads out the targets that all began together at start-up.
        let check = now + next.drift_interval.mul_f64(1.0 + fastrand::f64() / 10.0);
        let timer = wake.at.filter(|at| *at < check).map_or(Timer::DriftCheck(check), Timer::Work);
        if next.scope == PassScope::Everything || timer.at() <= self.timer.at() {
            self.timer = timer;
        } else if matches!(timer, Timer::Work(_)) {
            // The earlier pass takes this work along, so it is no mere drift check.
            self.timer = Timer::Work(self.timer.at());
        }
        (self.follow_up, self.pending) = (follow_up, next.pending);
        self.changes = self.dirty.values().fold(None, |sum, dirty| Some(dirty.changes.added_to(sum.as_ref())));
    }

    /// For a target with no objects, which is kept until then.
    pub fn rest_until(&mut self, at: Instant) {
        self.begin_pass();
        (self.timer, self.follow_up) = (Timer::Work(at), None);
        self.pending = (Priority::DriftCheck, Tenant::default());
    }
}

impl Changes {
    fn added_to(&self, others: Option<&Self>) -> Self {
        let Some(others) = others else { return self.clone() };
        let leading = if (self.priority, self.first) < (others.priority, others.first) { self } else { others };
        Self {
            last: self.last.max(others.last),
            edits: self.edits + others.edits,
            is_stream: self.is_stream || others.is_stream,
            ..leading.clone()
        }
    }

    /// A revocation never waits for a stream to end, and nor does a lone edit.
    fn gathered_at(&self, objects: usize) -> Instant {
        let is_stream = self.edits > 1 || (self.edits == 0 && self.is_stream);
        match is_stream && self.priority != Priority::Revocation && objects < PASS_BUDGET {
            true => (self.last + STREAM_PAUSE).min(self.first + LONGEST_GATHERING),
            false => self.first + LINGER,
        }
    }
}
