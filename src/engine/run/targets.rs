//! The targets of one controller, each with its members and its place in the queue. An idle one costs no more.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use tokio::{sync::watch, time::Instant};

use super::{
    priority::Priority,
    queue::{Due, Flow, Job, Queue, Share},
    schedule::{Cause, Schedule, Tenant, When},
    target_state::TargetState,
};
use crate::engine::{
    kind::{Claims, ProviderOf, Target},
    kube::Uid,
};

pub type TargetId = u64;

pub struct Targets<S: Claims> {
    controller: usize,
    queue: Arc<Queue>,
    /// `None` gathers the objects whose target cannot be told.
    ids: HashMap<Option<S::Target>, TargetId>,
    entries: BTreeMap<TargetId, Box<TargetEntry<S>>>,
    last_id: TargetId,
    not_before: Option<Instant>,
}

pub struct TargetEntry<S: Claims> {
    pub target: Option<S::Target>,
    pub members: BTreeSet<Uid>,
    /// The kind of all members, past and present, if they have had only one.
    pub sole_kind: Option<usize>,
    pub schedule: Schedule,
    /// Whether the last pass began with a kind out of view.
    pub saw_part: bool,
    pub activity: Activity<S>,
}

pub enum Activity<S: Claims> {
    /// With no state before its first pass.
    Idle(Option<Box<TargetState<ProviderOf<S>>>>),
    Running(watch::Sender<Priority>),
}

impl<S: Claims> Targets<S> {
    pub fn new(controller: usize, queue: Arc<Queue>) -> Self {
        Self { controller, queue, ids: HashMap::new(), entries: BTreeMap::new(), last_id: 0, not_before: None }
    }

    pub fn get(&self, id: TargetId) -> Option<&TargetEntry<S>> {
        self.entries.get(&id).map(Box::as_ref)
    }

    pub fn get_mut(&mut self, id: TargetId) -> Option<&mut TargetEntry<S>> {
        self.entries.get_mut(&id).map(Box::as_mut)
    }

    /// The objects whose target cannot be told. They are looked up only if they are wanted.
    pub fn unplaced(&self) -> impl Iterator<Item = &Uid> {
        [None].into_iter().filter_map(|none| self.get(*self.ids.get(&none)?)).flat_map(|entry| &entry.members)
    }

    pub fn join(&mut self, target: Option<S::Target>, uid: &Uid, kind: usize) -> TargetId {
        let id = *self.ids.entry(target.clone()).or_insert(self.last_id + 1);
        self.last_id = self.last_id.max(id);
        let entry = self.entries.entry(id).or_insert_with(|| {
            let (schedule, activity) = (Schedule::new(Instant::now()), Activity::Idle(None));
            let members = BTreeSet::new();
            Box::new(TargetEntry { target, members, sole_kind: Some(kind), schedule, saw_part: false, activity })
        });
        entry.members.insert(uid.clone());
        entry.sole_kind.take_if(|sole| *sole != kind);
        id
    }

    /// Those who stay may have been waiting for the one who leaves.
    pub fn leave(&mut self, id: TargetId, uid: &Uid) {
        let Some(entry) = self.get_mut(id) else { return };
        entry.members.remove(uid);
        let (priority, tenant) = entry.schedule.pending().clone();
        let tenant = if entry.members.is_empty() { Tenant::default() } else { tenant };
        entry.schedule.mark_dirty(uid, Cause::Surroundings, priority, tenant, Instant::now());
        self.enqueue(id);
    }

    pub fn mark_dirty(&mut self, id: TargetId, uid: &Uid, cause: Cause, priority: Priority, tenant: Tenant) {
        let Some(entry) = self.get_mut(id) else { return };
        entry.schedule.mark_dirty(uid, cause, priority, tenant, Instant::now());
        // Passes on one target never overlap, so the running one is in this change's way.
        if let Activity::Running(running) = &entry.activity
            && cause != Cause::Touched
            && (priority < *running.borrow() || priority == Priority::Revocation)
        {
            running.send_replace(priority);
        }
        self.enqueue(id);
    }

    /// Starts no pass before then. `None` lifts that.
    pub fn hold_until(&mut self, not_before: Option<Instant>) {
        if std::mem::replace(&mut self.not_before, not_before).is_some() {
            let waiting = self.entries.iter().filter(|(_, entry)| entry.schedule.dirty().next().is_some());
            waiting.for_each(|(id, _)| self.enqueue(*id));
        }
    }

    /// More may be in view now.
    pub fn repeat_partial_passes(&mut self) {
        let partial: Vec<_> = self.entries.iter().filter(|(_, entry)| entry.saw_part).map(|(id, _)| *id).collect();
        for id in partial {
            self.get_mut(id).into_iter().for_each(|entry| entry.schedule.owe_full_pass(Instant::now()));
            self.enqueue(id);
        }
    }

    /// A running target goes back in the queue when its pass ends.
    pub fn enqueue(&self, id: TargetId) {
        let Some(TargetEntry { target, schedule, activity: Activity::Idle(_), .. }) = self.get(id) else { return };
        let When { at, priority, tenant, is_follow_up } = schedule.when();
        let due = Due {
            at: self.not_before.map_or(at, |earliest| earliest.max(at)),
            share: Share {
                priority,
                provider: tenant.provider.clone(),
                service: target.as_ref().map_or("", Target::service),
            },
            flow: Flow { namespace: tenant.namespace.clone(), controller: self.controller, is_follow_up },
        };
        self.queue.schedule(self.job(id), due);
    }

    pub fn dequeue(&self, id: TargetId) {
        self.queue.remove(self.job(id));
    }

    pub fn close(&mut self, id: TargetId) {
        self.entries.remove(&id).map(|entry| self.ids.remove(&entry.target));
    }

    fn job(&self, target: TargetId) -> Job {
        Job { controller: self.controller, target }
    }
}
