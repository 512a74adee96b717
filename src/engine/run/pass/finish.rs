//! What a pass asks of the queue when it ends.

use std::{collections::HashMap, mem};

use tokio::time::Instant;

use super::context::Pass;
use crate::engine::{
    kind::ProviderOf,
    plan::{Eligibility, Pace, keys_of},
    run::{
        priority::Priority,
        schedule::{Next, PassScope, Tenant},
        target_state::TargetState,
    },
    strategy::Strategy,
};

impl<S: Strategy> Pass<'_, S> {
    pub(super) fn finish(mut self) -> (Box<TargetState<ProviderOf<S>>>, Next) {
        let now = Instant::now();
        let (rest, confirmation) = (self.schedule_rest(now), self.schedule_confirmations());
        self.state.history.recheck().into_iter().for_each(|at| self.wake.by(at));
        let retries = self.state.failed_writes.values().map(|failed| failed.retry.at);
        let follow_up =
            retries.chain(rest).chain(confirmation).chain(self.may_have_freed_another().then_some(now)).min();
        self.state.outages = mem::take(&mut self.tally.outages);
        // The next pass must not wait among the retries of a provider that is down, if another has a part in it.
        let pending = self.objects.iter().map(|object| (Priority::of(object), object));
        let most_urgent =
            pending.min_by_key(|(priority, object)| (self.state.has_outage(object.provider()), *priority));
        let next = Next {
            scope: if self.changed_keys.is_some() { PassScope::Changes } else { PassScope::Everything },
            wake: self.wake,
            // An object whose drift was repaired is Ready, so only a pass over everything would look at it again.
            poll_scope: if self.is_large() && !self.tally.has_repaired {
                PassScope::Changes
            } else {
                PassScope::Everything
            },
            follow_up,
            pending: most_urgent.map_or((Priority::DriftCheck, Tenant::default()), |(it, of)| (it, Tenant::of(of))),
            has_written: self.tally.has_written,
            drift_interval: self.drift_interval,
        };
        let has_given_way = self.tally.has_given_way && self.may_give_way();
        self.state.times_given_way = if has_given_way { self.state.times_given_way + 1 } else { 0 };
        self.state.history.shrink();
        (self.state, next)
    }

    /// Asks for a pass over everything if the objects that were over the budget need one. Else returns when to follow up.
    fn schedule_rest(&mut self, now: Instant) -> Option<Instant> {
        let mut rest = self.objects.iter().filter(|object| object.eligibility == Eligibility::OverBudget).peekable();
        rest.peek()?;
        if !self.tally.has_progressed {
            // Going straight on without having got anywhere would spin.
            self.wake.paced(Pace::Retry);
        } else if rest.any(|object| object.is_settled()) {
            self.wake.by(now);
        } else {
            return Some(now);
        }
        None
    }

    /// A small target is read back whole, which confirms all its writes at once. In a large one, edits would wait for
    /// that, so only the objects concerned are. Returns when the next of those is due.
    fn schedule_confirmations(&mut self) -> Option<Instant> {
        let Some(first) = self.wake.confirmation else { return self.state.confirmations.values().min().copied() };
        if !self.is_large() {
            self.wake.by(first);
        } else {
            let TargetState { history, confirmations, .. } = &mut *self.state;
            for object in &self.objects {
                let writes = object.status.claimed.iter().filter_map(|key| history.written(key, self.began));
                confirmations.extend(writes.map(|it| it.until).min().map(|at| (object.id.uid.clone(), at)));
            }
        }
        self.state.confirmations.values().copied().chain([first]).min()
    }

    /// Whether one object's record has changed in a way that another, which is not Ready, may have been waiting for.
    fn may_have_freed_another(&self) -> bool {
        let mut changed_by = HashMap::new();
        for (&index, earlier) in &self.tally.earlier_records {
            let now = &self.objects[index].status.claimed;
            changed_by.extend(earlier.difference(now).chain(now.difference(earlier)).map(|key| (key, index)));
        }
        let acting = self.objects.iter().enumerate().filter(|(_, object)| object.eligibility == Eligibility::Now);
        let mut waiting = acting.filter(|(_, it)| !changed_by.is_empty() && !it.is_at_rest() && !it.is_released());
        waiting.any(|(index, object)| match keys_of([object]) {
            Some(keys) => keys.iter().any(|key| changed_by.get(key).is_some_and(|other| *other != index)),
            None => changed_by.values().any(|other| *other != index),
        })
    }
}
