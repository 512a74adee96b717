//! What a pass settles with the API server before it acts.

use std::collections::{BTreeMap, HashSet};

use tokio::time::Instant;

use super::Pass;
use crate::engine::{
    claimant::{Intent, Turn},
    cluster::ApiError,
    plan::{Model, Pace},
    runtime::lock,
    triage,
};

impl<M: Model> Pass<'_, M> {
    pub(super) async fn prepare(&mut self) {
        let now = Instant::now();
        self.state.memory.begin_pass(now);
        self.verify_unknown_writes().await;
        triage::share_out(&mut self.claimants);
        self.orphan_if_definition_deleted().await;
        let granted = std::mem::take(&mut self.state.requests);
        for object in self.claimants.iter().map(|each| &each.object).filter(|object| object.is_requested()) {
            let request = (object.id.uid.clone(), object.requested_at.clone());
            if !granted.contains(&request) {
                self.state.memory.forgive(object.provider(), now);
                object.status.claimed.iter().for_each(|key| self.state.memory.discard_receipt(key));
            }
            self.state.requests.insert(request);
        }
        self.state.memory.started.retain(|uid, _| self.claimants.iter().any(|each| each.object.id.uid == *uid));
        let restless = self.claimants.iter().map(|each| &each.object).filter(|object| !object.is_at_rest());
        let restless: HashSet<_> = restless.map(|object| &object.id.uid).collect();
        self.state.memory.created.retain(|uid, _| restless.contains(uid));
        if self.focus.is_some() {
            return;
        }
        let in_use: HashSet<_> = self.claimants.iter().map(|each| each.object.provider()).collect();
        for (_, unused) in self.state.providers.extract_if(|name, _| !in_use.contains(name)) {
            unused.health.report(self.name.unwrap_or_default(), None);
        }
    }

    /// After a write of unknown outcome, nothing is done for an object until a read has shown where it stands.
    async fn verify_unknown_writes(&mut self) {
        let unverified = std::mem::take(&mut self.state.unverified);
        for claimant in self.claimants.iter_mut().filter(|each| unverified.contains(&each.object.id.uid)) {
            let object = &claimant.object;
            let version = match self.pool.engine.cluster.read(&object.id).await {
                Ok(read) if read.metadata.uid == object.id.uid => read.metadata.version(),
                Ok(_) | Err(ApiError::Superseded) => object.version + 1,
                Err(_) => {
                    self.state.unverified.insert(object.id.uid.clone());
                    self.wake.paced(Pace::Retry);
                    claimant.turn = Turn::Stale;
                    continue;
                }
            };
            if version > object.version {
                lock(&self.pool.index).await_version(&object.id.uid, version);
                claimant.turn = Turn::Stale;
            }
        }
    }

    /// Deleting a CRD marks all of its objects as deleted. Nobody asked for that to revoke anything.
    async fn orphan_if_definition_deleted(&mut self) {
        let mut answers = BTreeMap::new();
        for claimant in &mut self.claimants {
            let (names, Some(deleted)) = (claimant.object.id.names, claimant.object.deleted) else { continue };
            if claimant.turn != Turn::Now || matches!(claimant.intent, Intent::Release) {
                continue;
            }
            if !answers.contains_key(names.kind) {
                let answer = self.pool.engine.cluster.definition_deleted(names).await;
                let answer =
                    answer.inspect_err(|error| tracing::warn!(%error, "cannot read the CRD, so deletions wait"));
                answers.insert(names.kind, answer.ok());
            }
            match answers.get(names.kind) {
                Some(Some(Some(definition))) if deleted >= *definition => claimant.intent = Intent::Release,
                Some(Some(_)) => {}
                _ => {
                    claimant.turn = Turn::Stale;
                    self.wake.paced(Pace::Retry);
                }
            }
        }
    }

    /// A kind whose CRD is missing, being deleted or unreadable. Its objects may be gone without anyone's meaning it.
    pub(super) async fn unseen_kind(&self) -> Option<&'static str> {
        for names in self.pool.kinds.iter().map(|kind| kind.names) {
            if !matches!(self.pool.engine.cluster.definition_deleted(names).await, Ok(None)) {
                return Some(names.kind);
            }
        }
        None
    }
}
