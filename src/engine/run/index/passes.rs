//! What the index does at the start and end of a pass, and what a running pass asks of it.

use std::mem;

use jiff::Timestamp;
use tokio::{sync::watch, time::Instant};

use super::{Index, Slot, View};
use crate::engine::{
    kind::ProviderOf,
    kube::Uid,
    plan::{self, ChangedKeys, Eligibility, ResolvedObject},
    run::{
        heirs::wait_for_possible_heir,
        kinds::{Hidden, KindState},
        schedule::{Next, PassScope},
        target_state::TargetState,
        targets::{Activity, TargetId},
    },
    strategy::Strategy,
};

impl<S: Strategy> Index<S> {
    /// `None` if there is nothing to run.
    pub fn begin_pass(&mut self, id: TargetId) -> Option<View<S>> {
        let (now, hidden) = (Instant::now(), self.hidden(id));
        self.targets.dequeue(id);
        let entry = self.targets.get_mut(id)?;
        let Activity::Idle(state) = &mut entry.activity else { return None };
        let mut state = state.take().unwrap_or_default();
        if entry.members.is_empty() {
            self.retire(id, state);
            return None;
        }
        let (mut objects, changed_keys) = self.select(id, &mut state, now)?;
        for object in &mut objects {
            let Some(slot) = self.slots.get_mut(&object.id.uid) else { continue };
            object.eligibility = slot.eligibility(&self.kinds, &self.secrets);
            if mem::take(&mut slot.is_inherited) && now < self.settled_at {
                state.history.inherit(&object.status.claimed, self.settled_at);
            }
        }
        let entry = self.targets.get_mut(id)?;
        let (running, priority) = watch::channel(entry.schedule.when().priority);
        (entry.activity, entry.saw_part) = (Activity::Running(running), hidden.is_some());
        entry.schedule.begin_pass();
        let size = entry.members.len();
        let (target, providers, secrets) = (entry.target.clone(), self.providers.clone(), self.secrets.snapshot());
        for object in &mut objects {
            let unplaced = self.targets.unplaced().filter_map(|uid| self.slots.get(uid)).map(|slot| &slot.object);
            self.awaiting_heir.extend(wait_for_possible_heir(object, unplaced).then(|| object.id.uid.clone()));
        }
        Some(View { target, objects, changed_keys, size, hidden, providers, secrets, state, priority })
    }

    /// The objects of a pass, and its entries unless it covers the whole target.
    fn select(
        &self,
        id: TargetId,
        state: &mut TargetState<ProviderOf<S>>,
        now: Instant,
    ) -> Option<(Vec<ResolvedObject<S>>, Option<ChangedKeys>)> {
        let (entry, to_confirm) = (self.targets.get(id)?, state.take_due_confirmations(now));
        let member = |uid: &Uid| self.slots.get(uid).filter(|slot| slot.target == Some(id)).map(|slot| &slot.object);
        if entry.schedule.scope(now) == PassScope::Changes && !state.needs_full_pass() {
            let can_act = |uid: &Uid| {
                let eligibility = self.slots.get(uid).map(|slot| slot.eligibility(&self.kinds, &self.secrets));
                eligibility == Some(Eligibility::Now) && !state.failed_writes.contains_key(uid)
            };
            // One more than the pass takes on, so that it knows to ask for another.
            let backlog = self.members.oldest_in_backlog(id, self.pass_budget + 1, can_act);
            let changing = entry.schedule.dirty().chain(state.failed_writes.keys()).chain(&to_confirm);
            let concerned =
                self.members.concerned(id, changing.chain(self.members.unsettled(id)).chain(backlog), member);
            if let Some((keys, objects)) = concerned.and_then(|it| Some((plan::keys_of(it.iter().copied())?, it))) {
                return Some((objects.into_iter().cloned().collect(), Some(keys)));
            }
        }
        let mut all = Vec::with_capacity(entry.members.len());
        all.extend(entry.members.iter().filter_map(member).cloned());
        Some((all, None))
    }

    pub fn end_pass(&mut self, id: TargetId, state: Box<TargetState<ProviderOf<S>>>, next: Next) {
        let Some(entry) = self.targets.get_mut(id) else { return };
        entry.activity = Activity::Idle(Some(state));
        entry.schedule.end_pass(next, Instant::now());
        self.targets.enqueue(id);
    }

    /// An object that arrives just after the last one left still needs to know what was written for that one.
    fn retire(&mut self, id: TargetId, mut state: Box<TargetState<ProviderOf<S>>>) {
        let useful_until = state.history.useful_until().filter(|until| Instant::now() < *until);
        let Some((entry, until)) = self.targets.get_mut(id).zip(useful_until) else { return self.targets.close(id) };
        state.outages.clear();
        entry.activity = Activity::Idle(Some(state));
        entry.schedule.rest_until(until);
        self.targets.enqueue(id);
    }

    pub fn is_missing(&self, kind: usize) -> bool {
        matches!(self.kinds[kind].state, KindState::Missing | KindState::NotServed)
    }

    pub fn has_only_known(&self, id: TargetId, kind: usize) -> bool {
        self.targets.get(id).is_some_and(|entry| entry.sole_kind == Some(kind))
    }

    pub fn has_deadline_by(&self, id: TargetId, time: Timestamp) -> bool {
        self.deadlines.passed(time).iter().any(|uid| self.slots.get(uid).is_some_and(|slot| slot.target == Some(id)))
    }

    /// Whether an object of interest may have changed since the target's pass began.
    pub fn has_unseen(&self, id: TargetId, of_interest: impl Fn(&ResolvedObject<S>) -> bool) -> bool {
        self.targets.get(id).is_none_or(|entry| {
            let mut changed = entry.schedule.dirty().filter_map(|uid| self.slots.get(uid));
            self.hidden(id).is_some() || changed.any(|slot| of_interest(&slot.object))
        })
    }

    fn hidden(&self, id: TargetId) -> Option<Hidden> {
        let target = self.targets.get(id)?.target.as_ref();
        let may_claim_here = |uid: &Uid| {
            let Some(Slot { target: Some(its), object, .. }) = self.slots.get(uid).map(Box::as_ref) else {
                return false;
            };
            let has_none = || self.targets.get(*its).is_some_and(|entry| entry.target.is_none());
            target.is_some_and(|target| *its == id || (has_none() && object.kind.can_name(target)))
        };
        let awaited = || self.awaiting_listing.iter().find(|(uid, _)| may_claim_here(uid));
        Hidden::among(&self.kinds, target).or_else(|| awaited().map(|(_, kind)| Hidden::listing(kind)))
    }
}
