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
        if self.objects.iter().any(|object| object.eligibility == Eligibility::OverBudget) {
            // Going straight on without having got anywhere would spin.
            if self.tally.has_progressed { self.wake.by(now) } else { self.wake.paced(Pace::Retry) }
        }
        self.state.history.recheck().into_iter().for_each(|at| self.wake.by(at));
        let retries = self.state.failed_writes.values().map(|failed| failed.retry.at);
        let follow_up = retries.chain(self.may_have_freed_another().then_some(now)).min();
        self.state.outages = mem::take(&mut self.tally.outages);
        // The next pass must not wait among the retries of a provider that is down, if another has a part in it.
        let pending = self.objects.iter().map(|object| (Priority::of(object), object));
        let most_urgent =
            pending.min_by_key(|(priority, object)| (self.state.has_outage(object.provider()), *priority));
        let next = Next {
            scope: if self.changed_keys.is_some() { PassScope::Changes } else { PassScope::Everything },
            wake: self.wake,
            follow_up,
            pending: most_urgent.map_or((Priority::DriftCheck, Tenant::default()), |(it, of)| (it, Tenant::of(of))),
            has_written: self.tally.has_written,
            drift_interval: self.drift_interval,
        };
        self.state.history.shrink();
        (self.state, next)
    }

    /// Whether one object's record has changed in a way that another, which is not Ready, may have been waiting for.
    fn may_have_freed_another(&self) -> bool {
        let mut changed_by = HashMap::new();
        for (&index, earlier) in &self.tally.earlier_records {
            changed_by
                .extend(earlier.symmetric_difference(&self.objects[index].status.claimed).map(|key| (key, index)));
        }
        let acting = self.objects.iter().enumerate().filter(|(_, object)| object.eligibility == Eligibility::Now);
        let mut waiting = acting.filter(|(_, it)| !changed_by.is_empty() && !it.is_at_rest() && !it.is_released());
        waiting.any(|(index, object)| match keys_of([object]) {
            Some(keys) => keys.iter().any(|key| changed_by.get(key).is_some_and(|other| *other != index)),
            None => changed_by.values().any(|other| *other != index),
        })
    }
}
