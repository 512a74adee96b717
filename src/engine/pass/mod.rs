//! One run over one target.

mod confirm;
mod prepare;
mod report;

use std::{
    collections::{BTreeSet, HashSet},
    sync::Arc,
    time::Duration,
};

use tokio::time::Instant;

use super::{
    Failure, Focus, Result,
    claimant::{self, Claimant, Turn},
    contract::{ClientOf, ProviderOf},
    events,
    index::{LaneId, View},
    lane::LaneState,
    memory::Sending,
    mirror::Snapshot,
    plan::{Change, Model, Outcome, Pace, Plan, Scene, Task, Verdict, Wake},
    pool::Pool,
    providers::{Connection, ProviderView},
    tenant_secrets::TenantSecrets,
    triage,
};
use crate::{
    api::{Action, Difference, Key, Operation},
    metrics::METRICS,
};

pub struct Pass<'a, M: Model> {
    pool: &'a Pool<M>,
    lane: &'a LaneId<M>,
    name: Option<&'a str>,
    claimants: Vec<Claimant<M>>,
    focus: Option<Focus>,
    providers: Snapshot<ProviderView<ProviderOf<M>>>,
    secrets: TenantSecrets,
    unseen: Option<&'static str>,
    state: &'a mut LaneState<M>,
    drift_interval: Duration,
    began: Instant,
    wake: Wake,
    /// How many objects this pass has written.
    stored: usize,
}

impl<'a, M: Model> Pass<'a, M> {
    pub fn new(
        pool: &'a Pool<M>,
        lane: &'a LaneId<M>,
        name: Option<&'a str>,
        view: View<M>,
        state: &'a mut LaneState<M>,
        drift_interval: Duration,
    ) -> Self {
        let (View { claimants, focus, providers, secrets }, wake) = (view, Wake::default());
        Self {
            pool,
            lane,
            name,
            claimants,
            focus,
            providers,
            secrets,
            unseen: None,
            state,
            drift_interval,
            began: Instant::now(),
            wake,
            stored: 0,
        }
    }

    pub async fn run(mut self) -> Wake {
        self.prepare().await;
        let acting = self.claimants.iter().enumerate().filter(|(_, each)| each.turn == Turn::Now);
        let local = acting.filter_map(|(place, each)| Some((place, triage::local_verdict(each)?)));
        self.report(local.collect()).await;
        if let Some(target) = self.lane
            && self.claimants.iter().any(Claimant::needs_remote)
        {
            let takes_part = |each: &&Claimant<M>| each.needs_remote() || each.declared().is_some();
            let acting = self.claimants.iter().filter(|each| each.turn == Turn::Now).filter(takes_part);
            let providers: BTreeSet<_> = acting.map(|each| each.object.provider().clone()).collect();
            for provider in &providers {
                self.run_with(target, provider).await;
            }
        }
        if self.claimants.iter().any(|each| each.turn == Turn::Deferred) {
            // Going straight on without having got anywhere would spin.
            if self.stored > 0 { self.wake.by(Instant::now()) } else { self.wake.paced(Pace::Retry) }
        }
        self.state.memory.recheck().into_iter().for_each(|at| self.wake.by(at));
        self.wake
    }

    /// Everything that is done with one provider's credentials, with all claims in view.
    async fn run_with(&mut self, target: &M::Target, provider: &Arc<str>) {
        let Some(client) = self.client(provider) else { return };
        let observed = match client {
            Ok(client) => self.observe(target, provider, &client).await.map(|observed| (client, observed)),
            Err(problem) => Err(problem),
        };
        let (client, observed) = match observed {
            Ok(both) => both,
            Err(problem) => return self.report_unread(target, provider, &problem).await,
        };
        let mut plan = self.plan(target, provider, &observed);
        if plan.changes.iter().any(|change| change.scope.is_some()) {
            self.unseen = self.unseen_kind().await;
            plan = self.plan(target, provider, &observed);
        }
        match self.may_revoke(&plan.changes).await {
            Ok(true) => {}
            Ok(false) => return self.wake.paced(Pace::Retry),
            Err(problem) => {
                self.state.memory.removals_held = Some(problem);
                plan = self.plan(target, provider, &observed);
            }
        }
        if self.claimants.iter().all(|each| each.turn == Turn::Now) {
            let is_out_of_view = |task: &Task| self.focus.as_ref().is_some_and(|focus| !focus.contains(&task.key));
            self.state.memory.retain(provider, |task| plan.open.contains(task) || is_out_of_view(task));
        }
        let (held, resting) = (self.held(&plan.changes), self.resting(&plan.changes));
        let recorded = self.record(&mut plan).await;
        if recorded || !plan.changes.is_empty() {
            let changes = std::mem::take(&mut plan).changes;
            self.apply(target, provider, &client, &observed, changes, (&held, &resting)).await;
            // Memory now holds the outcomes, so the same plan over the same read gives the verdicts after them.
            plan = self.plan(target, provider, &observed);
        }
        if !plan.changes.is_empty() {
            self.wake.by(Instant::now());
            // Only the pass that sends a change may put it on record, or it could not tell what was held before.
            let unsent: HashSet<_> = plan.changes.iter().flat_map(|change| &change.claimants).collect();
            let grows = |place: &usize, verdict: &Verdict| {
                !verdict.record.is_subset(&self.claimants[*place].object.status.claimed)
            };
            plan.verdicts.retain(|(place, verdict)| !(unsent.contains(place) && grows(place, verdict)));
        }
        self.wake.merge(plan.wake);
        self.write_outputs(&mut plan.verdicts).await;
        self.report(plan.verdicts).await;
    }

    /// `None` while the provider is still connecting; it wakes this target when it is done.
    fn client(&mut self, name: &Arc<str>) -> Option<Result<Arc<ClientOf<M::Target>>>> {
        let Some(view) = self.providers.get(name) else { return Some(Err(claimant::missing_provider::<M>(name))) };
        if self.state.providers.insert(name.clone(), view.clone()).is_some_and(|old| !Arc::ptr_eq(&old, view)) {
            self.state.memory.reconnected(name, Instant::now());
        }
        match &view.connection {
            Connection::Pending => None,
            Connection::Ready(client) => Some(Ok(client.clone())),
            Connection::Failed(problem) => Some(Err(claimant::not_ready::<M>(name, problem))),
        }
    }

    async fn observe(
        &mut self,
        target: &M::Target,
        provider: &Arc<str>,
        client: &ClientOf<M::Target>,
    ) -> Result<M::Observation> {
        let mut memory = std::mem::take(&mut self.state.memory);
        let observed = M::observe(&self.scene(target, provider), client, &mut memory).await;
        self.state.memory = memory;
        let observed = observed.map_err(|problem| problem.about(target));
        let problem = observed.as_ref().err();
        self.state.memory.read_answered(provider, problem);
        let outage = problem.filter(|problem| problem.reason.is_outage());
        if let Some(view) = self.providers.get(provider) {
            view.health.report(self.name.unwrap_or_default(), outage);
            if observed.is_ok() {
                view.health.read_succeeded();
            }
        }
        if let Some(outage) = outage {
            tracing::warn!(%provider, "cannot read: {outage}");
            self.wake.paced(Pace::Retry);
        }
        observed
    }

    fn plan(&self, target: &M::Target, provider: &str, observed: &M::Observation) -> Plan<M::Payload> {
        M::plan(&self.scene(target, provider), observed, &self.state.memory)
    }

    fn scene<'s>(&'s self, target: &'s M::Target, provider: &'s str) -> Scene<'s, M> {
        let (claimants, secrets, cluster_name) =
            (&self.claimants, &self.secrets, &self.pool.engine.settings.cluster_name);
        Scene {
            target,
            provider,
            claimants,
            focus: self.focus.as_ref(),
            unseen: self.unseen,
            secrets,
            cluster_name,
            now: Instant::now(),
        }
    }

    fn held(&self, changes: &[Change<M::Payload>]) -> HashSet<Key> {
        let is_held =
            |change: &&Change<_>| change.claimants.iter().any(|&at| self.claimants[at].records(&change.task.key));
        changes.iter().filter(is_held).map(|change| change.task.key.clone()).collect()
    }

    /// The objects for which a change can only be the repair of drift.
    fn resting(&self, changes: &[Change<M::Payload>]) -> HashSet<usize> {
        let rests = |change: &Change<_>, claimant: &Claimant<M>| {
            claimant.object.is_at_rest() && change.receipt.as_ref().is_none_or(|receipt| claimant.records(receipt))
        };
        let places = changes.iter().flat_map(|change| change.claimants.iter().map(move |&place| (change, place)));
        places.filter(|(change, place)| rests(change, &self.claimants[*place])).map(|(_, place)| place).collect()
    }

    /// Puts entries on record before they are written, and drops the changes for which that failed.
    async fn record(&mut self, plan: &mut Plan<M::Payload>) -> bool {
        let writers: HashSet<_> = plan.changes.iter().flat_map(|change| change.claimants.iter().copied()).collect();
        let comes_first = |(place, verdict): &mut (usize, Verdict)| {
            let object = &self.claimants[*place].object;
            let unprotected = !verdict.record.is_empty() && !object.has_finalizer();
            unprotected
                || !verdict.record.is_subset(&object.status.claimed)
                || (writers.contains(place) && verdict.record != object.status.claimed)
        };
        let mut first: Vec<_> = plan.verdicts.extract_if(.., comes_first).collect();
        for (place, verdict) in &mut first {
            // A request counts as handled once its outcome is known.
            verdict.handled_request =
                self.claimants[*place].object.status.progression.last_handled_requested_at.clone();
        }
        let any = !first.is_empty();
        self.write_outputs(&mut first).await;
        self.report(first).await;
        plan.changes.retain(|change| {
            let mut behind = change.claimants.iter().map(|&place| &self.claimants[place]);
            behind.any(|each| each.turn == Turn::Now && each.records(change.warrant()) && each.object.has_finalizer())
        });
        any
    }

    async fn apply(
        &mut self,
        target: &M::Target,
        provider: &Arc<str>,
        client: &ClientOf<M::Target>,
        observed: &M::Observation,
        changes: Vec<Change<M::Payload>>,
        (held, resting): (&HashSet<Key>, &HashSet<usize>),
    ) {
        if changes.is_empty() {
            return;
        }
        if !self.pool.engine.cluster.is_leading() {
            // The engine is about to be dropped.
            return std::future::pending().await;
        }
        let sent = Instant::now();
        let outcomes = M::apply(&self.scene(target, provider), client, observed, &changes).await;
        let (settling_time, drift_interval) = (self.pool.engine.settings.settling_time, self.drift_interval);
        let sending = Sending { provider, sent, answered: Instant::now(), settling_time, drift_interval, held };
        self.state.memory.learn(&sending, &changes, &outcomes);
        self.state.polls = 0;
        for (change, outcome) in changes.iter().zip(&outcomes) {
            self.log(provider, change, outcome);
            for place in &change.claimants {
                let (cluster, id) = (&self.pool.engine.cluster, &self.claimants[*place].object.id);
                if let Outcome::Running(name) = outcome {
                    let (action, field) = (change.task.action, change.task.field.clone());
                    let operation =
                        Operation { name: name.clone(), action, field, fingerprint: change.fingerprint.clone() };
                    cluster.publish(id, events::operation_started(&operation));
                    self.state.memory.started.insert(id.uid.clone(), operation);
                }
                match outcome {
                    Outcome::Created(made) => drop(self.state.memory.created.insert(id.uid.clone(), made.clone())),
                    Outcome::Failed(Failure::Unknown(_)) if change.task.action == Action::Create => {
                        self.state.memory.created.remove(&id.uid);
                    }
                    _ => {}
                }
                let accepted = outcome.is_done() || matches!(outcome, Outcome::Running(_));
                if accepted && resting.contains(place) && !change.differences.is_empty() {
                    cluster.publish(id, events::drift_repaired(target, &change.differences));
                    METRICS.drift_repaired.get_or_create(&[("kind", id.names.kind)]).inc();
                    // Reading it back at once tells a repair that worked from one that never will.
                    self.wake.paced(Pace::Poll);
                }
            }
        }
    }

    fn log(&self, provider: &str, change: &Change<M::Payload>, outcome: &Outcome) {
        let objects: Vec<_> = change.claimants.iter().map(|&at| self.claimants[at].object.id.to_string()).collect();
        let (objects, diff) = (objects.join(", "), Difference::lines(&change.differences).join("; "));
        let action = tracing::field::debug(change.task.action);
        match outcome {
            Outcome::Done | Outcome::Created(_) => tracing::info!(provider, action, objects, diff, "remote write"),
            Outcome::Running(operation) => tracing::info!(provider, action, objects, diff, operation, "remote write"),
            Outcome::Failed(failure) => {
                let error = &*failure.problem().message;
                tracing::warn!(provider, action, objects, diff, error, "remote write failed");
            }
            Outcome::Suspected(_) | Outcome::Skipped => tracing::debug!(provider, action, objects, diff, "put off"),
        }
    }
}
