//! Writes a pass's reports to the API server.

use std::{collections::BTreeSet, time::Duration};

use futures::{StreamExt, stream};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::{
    context::Pass,
    store::{StatusWrite, Written},
};
use crate::engine::{
    kube::ApiError,
    plan::{Eligibility, Pace, Report},
    run::{
        priority::Priority,
        target_state::FailedWrite,
        write_permits::{Namespace, WritePermits},
    },
    strategy::Strategy,
};

/// Bounds how long a revocation waits when every object of a large target has news to report.
const MOST_REPORTS: usize = 500;
/// A write that fails after this long, as behind a webhook that hangs, ends the pass's writes to its namespace.
const SLOW_FAILURE: Duration = Duration::from_secs(2);

struct PendingWrite<S: Strategy> {
    /// Among the objects of the pass.
    index: usize,
    write: StatusWrite<S>,
    namespace: Namespace,
    priority: Priority,
    failures: u32,
    /// Whether it is left to the next pass, should a revocation come to wait for this one.
    can_wait: bool,
}

impl<S: Strategy> Pass<'_, S> {
    /// Outputs come before status, so that an object that is Ready has its ConfigMap.
    pub(super) async fn report(&mut self, mut reports: Vec<(usize, Report)>) {
        self.write_outputs(&mut reports).await;
        self.store(reports).await;
    }

    /// For the objects whose state the service has no part in.
    pub(super) async fn report_local(&mut self) {
        let acting = self.objects.iter().enumerate().filter(|(_, object)| object.eligibility == Eligibility::Now);
        let reports = acting.filter_map(|(index, object)| Some((index, Report::local(object)?)));
        self.store(reports.collect()).await;
    }

    /// The writes for the reports that say something new.
    fn writes_for(&mut self, reports: Vec<(usize, Report)>) -> Vec<PendingWrite<S>> {
        let mut writes = Vec::new();
        for (index, mut report) in reports {
            let object = &mut self.objects[index];
            if !object.needs_remote() || report.state.reason.is_outage() {
                // No plan has seen the operation, and it must not be lost.
                let started = self.state.history.started.get(&object.id.uid).filter(|_| !report.record.is_empty());
                report.operation = started.cloned().map(Box::new).or(report.operation);
            }
            match StatusWrite::of(object, self.name.as_ref(), report) {
                Some(write) if writes.len() < MOST_REPORTS || object.is_changed() => {
                    let failures = self.tally.retried.get(&object.id.uid).copied().unwrap_or_default();
                    let (namespace, priority) = (object.id.namespace.clone(), Priority::of(object));
                    writes.push(PendingWrite { index, write, namespace, priority, failures, can_wait: false });
                }
                Some(_) => object.eligibility = Eligibility::OverBudget,
                None => {}
            }
        }
        // If the writes are cut short, those that have yet to say anything have had their turn.
        writes.sort_by_key(|write| !self.objects[write.index].is_changed());
        let is_ordinary = |it: &PendingWrite<S>| it.priority != Priority::Revocation && !it.write.amends_record();
        let is_bulk = writes.iter().filter(|it| is_ordinary(it)).count() > self.least_budget();
        let certain = if is_bulk && self.may_give_way() { 0 } else { self.least_budget() };
        writes.iter_mut().filter(|it| is_ordinary(it)).skip(certain).for_each(|write| write.can_wait = true);
        writes
    }

    /// An object that could not be written sits out the rest of the pass.
    pub(super) async fn store(&mut self, reports: Vec<(usize, Report)>) {
        let (controller, id, writes) = (self.controller, self.id, self.writes_for(reports));
        let (slow, current, mut left) = (&Mutex::new(BTreeSet::new()), &self.priority.clone(), Vec::new());
        let is_awaited = || current.has_changed().is_ok_and(|it| it) && *current.borrow() == Priority::Revocation;
        let send = |pending: PendingWrite<S>| async move {
            if pending.can_wait && is_awaited() {
                return Err(pending);
            }
            let _permit = controller.engine.settings.write_permits.acquire(&pending.namespace, pending.priority).await;
            if slow.lock().contains(&pending.namespace) {
                return Err(pending);
            }
            let began = Instant::now();
            let written = pending.write.send(controller, id, pending.failures).await;
            if written.1.is_err() && began.elapsed() > SLOW_FAILURE {
                slow.lock().insert(pending.namespace);
            }
            Ok((pending.index, pending.failures, written))
        };
        let mut sent = stream::iter(writes).map(send).buffer_unordered(WritePermits::PER_NAMESPACE);
        while let Some(outcome) = sent.next().await {
            match outcome {
                Ok((index, failures, written)) => self.note_written(index, failures, written),
                Err(unsent) => left.push(unsent),
            }
        }
        for PendingWrite { index, write, namespace, failures, .. } in left {
            // One that is likely to hang counts as failed, or it would hold up the next pass too.
            if failures > 0 || slow.lock().contains(&namespace) {
                self.note_written(index, failures, write.skip(ApiError::Unavailable("it was not tried".into())));
            } else {
                self.objects[index].eligibility = Eligibility::OverBudget;
                self.tally.has_given_way = true;
            }
        }
    }

    fn note_written(&mut self, index: usize, failures: u32, (written, result): Written<S>) {
        let (object, uid) = (&mut self.objects[index], written.id.uid.clone());
        if object.status.claimed != written.status.claimed {
            self.tally.earlier_records.entry(index).or_insert_with(|| object.status.claimed.clone());
        }
        self.tally.has_progressed |= object.version != written.version || result.is_ok();
        object.object = written;
        let Err(error) = result else {
            self.state.history.started.remove(&uid);
            return;
        };
        let is_refused = matches!(error, ApiError::Refused(_));
        object.eligibility = if is_refused { Eligibility::Unwritable } else { Eligibility::Stale };
        self.tally.has_progressed |= failures == 0;
        self.state.failed_writes.insert(uid, FailedWrite::new(error, object, failures));
    }

    async fn write_outputs(&mut self, reports: &mut [(usize, Report)]) {
        let (engine, objects, mut writes) = (&self.controller.engine, &self.objects, Vec::new());
        for (index, report) in reports.iter_mut().filter(|(index, _)| objects[*index].claim().is_some()) {
            let object = &objects[*index];
            let name = object.common.config_map();
            let Some(work) = engine.outputs.work_for(&object.id, name, &report.outputs) else { continue };
            writes.push(async move {
                let _permit = engine.settings.write_permits.acquire(&object.id.namespace, Priority::of(object)).await;
                let problem = engine.outputs.write(&object.id, work).await.err()?;
                report.worsen(problem.clone());
                Some(problem.reason)
            });
        }
        let failures: Vec<_> = stream::iter(writes).buffer_unordered(WritePermits::PER_NAMESPACE).collect().await;
        if failures.into_iter().flatten().any(|reason| reason.is_outage()) {
            self.wake.paced(Pace::Retry);
        }
    }
}
