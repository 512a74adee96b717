//! What a pass writes to the API server.

use futures::{StreamExt, stream};

use super::Pass;
use crate::engine::{
    Problem,
    claimant::Turn,
    cluster::ApiError,
    plan::{Model, Pace, Verdict},
    pool::CONCURRENT_WRITES,
    store::Revision,
    triage,
};

/// Bounds how long a revocation waits when every object of a large target has news to report.
const MOST_REPORTS: usize = 500;

impl<M: Model> Pass<'_, M> {
    pub(super) async fn report_unread(&mut self, target: &M::Target, provider: &str, problem: &Problem) {
        let affected = self.scene(target, provider).acting().filter(|(_, each)| each.needs_remote());
        let verdicts = affected.filter_map(|(place, each)| Some((place, triage::unread_verdict(each, problem)?)));
        self.report(verdicts.collect()).await;
    }

    /// Stores the verdicts that say something new. An object that could not be written sits out the rest of the pass.
    pub(super) async fn report(&mut self, verdicts: Vec<(usize, Verdict)>) {
        let mut revisions = Vec::new();
        for (place, mut verdict) in verdicts {
            let claimant = &mut self.claimants[place];
            let started = self.state.memory.started.get(&claimant.object.id.uid);
            if !claimant.needs_remote() || verdict.state.reason.is_outage() {
                // No plan has seen the operation, and it must not be lost.
                verdict.operation =
                    started.filter(|_| !verdict.record.is_empty()).cloned().map(Box::new).or(verdict.operation);
            }
            match Revision::of(&claimant.object, self.name, verdict) {
                Some(revision) if revisions.len() < MOST_REPORTS || claimant.object.is_changed() => {
                    revisions.push((place, revision));
                }
                Some(_) => claimant.turn = Turn::Deferred,
                None => {}
            }
        }
        let (pool, lane) = (self.pool, self.lane);
        let store = |(place, revision): (usize, Revision<M>)| async move { (place, revision.store(pool, lane).await) };
        let mut stored = stream::iter(revisions).map(store).buffer_unordered(CONCURRENT_WRITES);
        while let Some((place, (object, result))) = stored.next().await {
            let uid = object.id.uid.clone();
            self.claimants[place].object = object;
            let Err(error) = result else {
                self.state.memory.started.remove(&uid);
                self.stored += 1;
                continue;
            };
            self.claimants[place].turn = Turn::Stale;
            if !matches!(error, ApiError::Superseded) {
                self.wake.paced(Pace::Retry);
            }
            if matches!(error, ApiError::Unknown(_)) {
                self.state.unverified.insert(uid);
            }
        }
    }

    /// Comes before status, so that an object that is Ready has its ConfigMap.
    pub(super) async fn write_outputs(&mut self, verdicts: &mut [(usize, Verdict)]) {
        let (pool, claimants) = (self.pool, &self.claimants);
        let survey = &pool.engine.outputs.survey();
        let mut writes = Vec::new();
        for (place, verdict) in verdicts.iter_mut().filter(|(place, _)| claimants[*place].claim().is_some()) {
            let object = &claimants[*place].object;
            let name = object.common.write_outputs_to.as_ref().map(|destination| &destination.config_map);
            if name.is_some() || survey.has_any(&object.id) {
                writes.push(async move {
                    let problem = survey.keep(&object.id, name, &verdict.outputs).await.err()?;
                    verdict.worsen(problem.clone());
                    Some(problem.reason)
                });
            }
        }
        let failures: Vec<_> = stream::iter(writes).buffer_unordered(CONCURRENT_WRITES).collect().await;
        if failures.into_iter().flatten().any(|reason| reason.is_outage()) {
            self.wake.paced(Pace::Retry);
        }
    }
}
