//! Writes a pass's reports to the API server.

use futures::{StreamExt, stream};

use super::{context::Pass, store::StatusWrite};
use crate::engine::{
    kube::ApiError,
    plan::{Eligibility, Pace, Report},
    run::{line::WritePermits, target_state::FailedWrite},
    strategy::Strategy,
};

/// Bounds how long a revocation waits when every object of a large target has news to report.
const MOST_REPORTS: usize = 500;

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

    /// Stores the reports that say something new. An object that could not be written sits out the rest of the pass.
    pub(super) async fn store(&mut self, reports: Vec<(usize, Report)>) {
        let (controller, id, mut writes) = (self.controller, self.id, Vec::new());
        for (index, mut report) in reports {
            let object = &mut self.objects[index];
            if !object.needs_remote() || report.state.reason.is_outage() {
                // No plan has seen the operation, and it must not be lost.
                let started = self.state.history.started.get(&object.id.uid).filter(|_| !report.record.is_empty());
                report.operation = started.cloned().map(Box::new).or(report.operation);
            }
            match StatusWrite::of(&object.object, self.name.as_deref(), report) {
                Some(write) if writes.len() < MOST_REPORTS || object.is_changed() => writes.push((index, write)),
                Some(_) => object.eligibility = Eligibility::OverBudget,
                None => {}
            }
        }
        let send = |(index, write): (usize, StatusWrite<S>)| async move { (index, write.send(controller, id).await) };
        let mut sent = stream::iter(writes).map(send).buffer_unordered(WritePermits::SHARED);
        while let Some((index, (written, result))) = sent.next().await {
            let (object, uid) = (&mut self.objects[index], written.id.uid.clone());
            if object.status.claimed != written.status.claimed {
                self.tally.earlier_records.entry(index).or_insert_with(|| object.status.claimed.clone());
            }
            self.tally.has_progressed |= object.version != written.version || result.is_ok();
            object.object = written;
            let Err(error) = result else {
                self.state.history.started.remove(&uid);
                continue;
            };
            let is_refused = matches!(error, ApiError::Refused(_));
            object.eligibility = if is_refused { Eligibility::Unwritable } else { Eligibility::Stale };
            let failures = self.tally.retried.get(&uid).copied().unwrap_or_default();
            self.tally.has_progressed |= is_refused && failures == 0;
            self.state.failed_writes.insert(uid, FailedWrite::new(error, object.version, failures));
        }
    }

    async fn write_outputs(&mut self, reports: &mut [(usize, Report)]) {
        let (engine, objects, mut writes) = (&self.controller.engine, &self.objects, Vec::new());
        for (index, report) in reports.iter_mut().filter(|(index, _)| objects[*index].claim().is_some()) {
            let object = &objects[*index];
            let name = object.common.write_outputs_to.as_ref().map(|destination| &destination.config_map);
            let Some(work) = engine.outputs.work_for(&object.id, name, &report.outputs) else { continue };
            writes.push(async move {
                let _permit = engine.settings.write_permits.acquire().await;
                let problem = engine.outputs.write(&object.id, work).await.err()?;
                report.worsen(problem.clone());
                Some(problem.reason)
            });
        }
        let failures: Vec<_> = stream::iter(writes).buffer_unordered(WritePermits::SHARED).collect().await;
        if failures.into_iter().flatten().any(|reason| reason.is_outage()) {
            self.wake.paced(Pace::Retry);
        }
    }
}
