//! Sends a plan's changes to the service, and learns from the outcomes.

use std::collections::HashSet;

use tokio::time::Instant;

use super::{
    context::{Pass, Read},
    record::Recorded,
};
use crate::{
    api::{Action, Difference, Operation},
    engine::{
        error::Failure,
        plan::{Change, Outcome, Pace, Report, Sending, events},
        strategy::Strategy,
    },
    metrics::METRICS,
};

impl<S: Strategy> Pass<'_, S> {
    /// Returns what to say about each object afterwards.
    pub(super) async fn write(&mut self, read: &Read<'_, S>, recorded: Recorded<S::Payload>) -> Vec<(usize, Report)> {
        if !recorded.plan.changes.is_empty() {
            self.send(read, &recorded).await;
        }
        let mut plan = recorded.plan;
        if recorded.has_reported || !plan.changes.is_empty() {
            // The history now holds the outcomes, so the same plan over the same read gives the reports after them.
            plan = self.plan(read);
        }
        if !plan.changes.is_empty() {
            self.wake.by(Instant::now());
            // Only the pass that sends a change may put it on record, or it could not tell what was held before.
            let unsent: HashSet<_> = plan.changes.iter().flat_map(|change| &change.objects).collect();
            let grows = |index: usize, report: &Report| !report.record.is_subset(&self.objects[index].status.claimed);
            plan.reports.retain(|(index, report)| !(unsent.contains(index) && grows(*index, report)));
        }
        self.wake.merge(plan.wake);
        plan.reports
    }

    async fn send(&mut self, read: &Read<'_, S>, Recorded { plan, held, resting, .. }: &Recorded<S::Payload>) {
        let (engine, provider, changes) = (&self.controller.engine, &read.provider, &plan.changes);
        if !engine.cluster.is_leading() {
            // The engine is about to be dropped.
            return std::future::pending().await;
        }
        let sent = Instant::now();
        let outcomes = S::write(&self.input(read.target, provider), &read.client, &read.observed, changes).await;
        let (settling_time, drift_interval, answered) =
            (engine.settings.settling_time, self.drift_interval, Instant::now());
        let sending = Sending { provider, entries: S::ENTRIES, sent, answered, settling_time, drift_interval, held };
        self.state.history.learn(&sending, changes, &outcomes);
        for (change, outcome) in changes.iter().zip(&outcomes) {
            self.log(provider, change, outcome);
            let accepted = outcome.is_done() || matches!(outcome, Outcome::Running(_));
            self.tally.has_written |= accepted;
            for &index in &change.objects {
                self.note_result(index, change, outcome);
                if accepted && change.is_repair && resting.contains(&index) && !change.differences.is_empty() {
                    let id = &self.objects[index].id;
                    engine.cluster.publish(id, events::drift_repaired(read.target, &change.differences));
                    METRICS.drift_repaired.get_or_create(&[("kind", id.names.kind)]).inc();
                    // Reading it back at once tells a repair that worked from one that never will.
                    self.wake.paced(Pace::Poll);
                    self.tally.has_repaired = true;
                }
            }
        }
    }

    /// Keeps what the answer told of an object's operation or resource, until its status has it.
    fn note_result(&mut self, index: usize, change: &Change<S::Payload>, outcome: &Outcome) {
        let (id, history, task) = (&self.objects[index].id, &mut self.state.history, &change.task);
        if task.action == Action::Create {
            match outcome {
                Outcome::Failed(Failure::Refused(_) | Failure::Raced(_)) | Outcome::Skipped => {
                    history.not_created.insert(id.uid.clone())
                }
                _ => history.not_created.remove(&id.uid),
            };
        }
        match outcome {
            Outcome::Running(name) => {
                let (field, fingerprint) = (task.field.clone(), change.fingerprint.clone());
                let operation = Operation { name: name.clone(), action: task.action, field, fingerprint };
                self.controller.engine.cluster.publish(id, events::operation_started(&operation));
                history.started.insert(id.uid.clone(), operation);
            }
            Outcome::Created(made) => _ = history.created.insert(id.uid.clone(), made.clone()),
            Outcome::Failed(Failure::Unknown(_)) if task.action == Action::Create => {
                _ = history.created.remove(&id.uid)
            }
            _ => {}
        }
    }

    fn log(&self, provider: &str, change: &Change<S::Payload>, outcome: &Outcome) {
        let objects: Vec<_> = change.objects.iter().map(|&at| self.objects[at].id.to_string()).collect();
        let (objects, diff) = (objects.join(", "), Difference::lines(&change.differences).join("; "));
        let action = tracing::field::debug(change.task.action);
        match outcome {
            Outcome::StoredAs(stored) => tracing::info!(provider, action, objects, diff, %stored, "remote write"),
            Outcome::Done | Outcome::Created(_) | Outcome::Published(_) => {
                tracing::info!(provider, action, objects, diff, "remote write");
            }
            Outcome::Unpublished(problem) => {
                tracing::warn!(provider, action, objects, diff, error = &*problem.message, "remote write");
            }
            Outcome::Running(operation) => tracing::info!(provider, action, objects, diff, operation, "remote write"),
            Outcome::Failed(failure) => {
                let error = &*failure.problem().message;
                tracing::warn!(provider, action, objects, diff, error, "remote write failed");
            }
            Outcome::Suspected(_) | Outcome::Skipped => tracing::debug!(provider, action, objects, diff, "put off"),
        }
    }
}
