//! Settles which objects a pass acts for, before it reads the target.

use std::{
    collections::{BTreeMap, HashSet},
    mem,
    sync::Arc,
};

use futures::{FutureExt, StreamExt, stream};
use jiff::SignedDuration;
use tokio::time::Instant;

use super::context::Pass;
use crate::engine::{
    kube::ApiError,
    plan::{Eligibility, Intent, Pace, ResolvedObject},
    run::{
        kinds::{HiddenBy, NOTHING_REMOVED},
        priority::Priority,
        target_state::FailedWrite,
    },
    strategy::Strategy,
};

/// A deadline this near would have to wait for the end of a full pass.
const NEAR_DEADLINE: SignedDuration = SignedDuration::from_secs(10);
const READS_AT_ONCE: usize = 4;

impl<S: Strategy> Pass<'_, S> {
    pub(super) async fn prepare(&mut self) {
        self.state.history.begin_pass(Instant::now());
        self.review_failed_writes().await;
        self.wait_for_hidden_kind();
        self.keep_to_budget();
        self.orphan_if_definition_deleted().await;
        self.grant_requests();
        self.forget_finished_work();
    }

    /// The providers that have to read the target: the most urgent first, and those that are down last.
    pub(super) fn providers_at_work(&self) -> Vec<Arc<str>> {
        let mut providers = BTreeMap::new();
        if self.objects.iter().any(|object| object.needs_remote()) {
            for object in self.objects.iter().filter(|it| it.eligibility == Eligibility::Now && it.takes_part()) {
                let priority = providers.entry(object.provider()).or_insert(Priority::DriftCheck);
                *priority = Priority::of(object).min(*priority);
            }
        }
        let mut providers = Vec::from_iter(providers);
        providers.sort_by_key(|(name, priority)| (self.state.has_outage(name), *priority));
        providers.into_iter().map(|(name, _)| name.clone()).collect()
    }

    /// An object whose write has failed sits out its pause, so that others go ahead. After a write of unknown outcome,
    /// or a conflict that no newer version has followed, nothing is done until a read has shown where it stands.
    async fn review_failed_writes(&mut self) {
        let (mut earlier, mut reads) = (mem::take(&mut self.state.failed_writes), Vec::new());
        for (index, object) in self.objects.iter_mut().enumerate() {
            let Some(failed) = earlier.remove(&object.id.uid).filter(|it| it.version == object.version) else {
                continue;
            };
            match failed.error {
                _ if !failed.is_due(object) => {
                    if object.eligibility == Eligibility::Now {
                        let is_unknown = matches!(failed.error, ApiError::Unknown(_));
                        object.eligibility = if is_unknown { Eligibility::Stale } else { Eligibility::Unwritable };
                    }
                    self.state.failed_writes.insert(object.id.uid.clone(), failed);
                    continue;
                }
                ApiError::Superseded | ApiError::Unknown(_) => {
                    let read = self.controller.engine.cluster.read(&object.id);
                    reads.push(read.map(move |read| (index, read.map(|it| (it.metadata.version(), it.metadata.uid)))));
                    if matches!(failed.error, ApiError::Superseded) {
                        tracing::warn!(object = %object.id, "a write conflicted, but no newer version has arrived");
                    }
                }
                ApiError::Refused(_) | ApiError::Unavailable(_) | ApiError::WebhookFailed(_) => {}
            }
            self.tally.retried.insert(object.id.uid.clone(), failed.count);
        }
        for (index, read) in stream::iter(reads).buffer_unordered(READS_AT_ONCE).collect::<Vec<_>>().await {
            let (object, mut cached) = (&mut self.objects[index], self.controller.index.lock());
            let (uid, version) = (object.id.uid.clone(), object.version);
            object.eligibility = Eligibility::Stale;
            let error = match read {
                Ok((live, same)) if same == uid && live > version => {
                    cached.await_version(&uid, live);
                    continue;
                }
                Ok((_, same)) if same == uid => {
                    object.eligibility = cached.stop_waiting(&uid, version);
                    continue;
                }
                Ok(_) | Err(ApiError::Superseded) => {
                    cached.await_version(&uid, version + 1);
                    ApiError::Superseded
                }
                Err(error) => ApiError::Unknown(error.to_string()),
            };
            let failures = self.tally.retried.get(&uid).copied().unwrap_or_default();
            self.state.failed_writes.insert(uid, FailedWrite::new(error, object, failures));
        }
    }

    /// With a kind out of view, nothing is removed and nothing is taken that only one object may hold. Grants go on.
    fn wait_for_hidden_kind(&mut self) {
        let Some(hidden) = self.hidden else { return };
        self.state.history.removals_held = Some(hidden.problem(NOTHING_REMOVED));
        for object in self.objects.iter_mut().filter(|object| object.eligibility == Eligibility::Now) {
            let is_about_all = object.claim().is_some_and(|claim| S::entries(claim).is_none());
            let takes_monopoly = match &object.intent {
                Intent::Manage(claim) => S::monopoly(claim).is_some_and(|it| !object.records(it)),
                _ => false,
            };
            // A listing soon ends, and what such an object would say meanwhile is no news.
            if (is_about_all || takes_monopoly) && hidden.cause == HiddenBy::Listing && !object.is_changed() {
                object.eligibility = Eligibility::Stale;
            } else if takes_monopoly {
                object.intent = Intent::Blocked(hidden.problem("This object waits"));
            }
        }
    }

    /// Revocations come first, then edits, then new objects. Those whose writes have failed before go last.
    fn keep_to_budget(&mut self) {
        let (retried, most, least) = (&self.tally.retried, self.budget(), self.least_budget());
        let is_retried = |object: &ResolvedObject<S>| retried.contains_key(&object.id.uid);
        let is_fresh_revocation = |it: &ResolvedObject<S>| {
            it.eligibility == Eligibility::Now
                && (it.is_changed() || it.is_overdue())
                && !is_retried(it)
                && Priority::of(it) == Priority::Revocation
        };
        // Their writes may hang again, and the record comes before any remote write.
        let revokes = self.objects.iter().any(is_fresh_revocation);
        let may_give_way = revokes && self.may_give_way();
        for object in self
            .objects
            .iter_mut()
            .filter(|it| revokes && it.eligibility == Eligibility::Now && is_retried(it) && !it.has_record())
        {
            object.eligibility = Eligibility::OverBudget;
        }
        let is_overdue = self.objects.iter().any(|it| it.eligibility == Eligibility::Now && it.is_overdue());
        let changed = self.objects.iter_mut().filter(|it| it.eligibility == Eligibility::Now && it.is_changed());
        let (mut holding, mut new): (Vec<_>, Vec<_>) = changed.partition(|object| object.has_record());
        holding.sort_by_cached_key(|object| (retried.get(&object.id.uid), Priority::of(object)));
        new.sort_by_key(|object| (retried.get(&object.id.uid), object.created));
        // This goes through the near deadlines of every target, so it is asked only if the answer matters.
        let has_near_deadline = || {
            self.controller.index.lock().has_deadline_by(self.id, self.controller.engine.cluster.now() + NEAR_DEADLINE)
        };
        let takes_more = new.len() > least && holding.is_empty() && !is_overdue && !has_near_deadline();
        let room = match (takes_more, may_give_way && new.len() > least) {
            (true, _) => most,
            (false, true) => 0,
            (false, false) => least,
        };
        self.tally.has_given_way = room == 0;
        for object in holding.iter_mut().skip(most).chain(new.iter_mut().skip(room)) {
            object.eligibility = Eligibility::OverBudget;
        }
    }

    /// Deleting a CRD marks all of its objects as deleted. Nobody asked for that to revoke anything. The watch on CRDs
    /// may be behind that on the objects, so the CRD itself is read.
    async fn orphan_if_definition_deleted(&mut self) {
        let mut answers = BTreeMap::new();
        for object in &mut self.objects {
            let (names, Some(&deleted)) = (object.id.names, object.deleted.as_deref()) else { continue };
            if object.eligibility != Eligibility::Now || matches!(object.intent, Intent::Release) {
                continue;
            }
            if !answers.contains_key(names.kind) {
                let answer = self.controller.engine.cluster.definition_deleted(names).await;
                let answer =
                    answer.inspect_err(|error| tracing::warn!(%error, "cannot read the CRD, so deletions wait"));
                answers.insert(names.kind, answer.ok());
            }
            match answers.get(names.kind) {
                Some(Some(Some(definition))) if deleted >= *definition => object.intent = Intent::Release,
                Some(Some(_)) => {}
                _ => {
                    object.eligibility = Eligibility::Stale;
                    self.wake.paced(Pace::Retry);
                }
            }
        }
    }

    /// Each request to try again lifts the pauses once, however many passes it takes to handle.
    fn grant_requests(&mut self) {
        let granted = mem::take(&mut self.state.requests);
        for object in self.objects.iter().filter(|object| object.is_requested()) {
            if granted.get(&object.id.uid) != Some(&object.requested_at) {
                self.state.history.of_mut(object.provider()).forgive(Instant::now());
                object.status.claimed.iter().for_each(|key| self.state.history.discard_receipt(key));
            }
            self.state.requests.insert(object.id.uid.clone(), object.requested_at.clone());
        }
    }

    fn forget_finished_work(&mut self) {
        let (objects, state) = (&self.objects, &mut self.state);
        state.history.started.retain(|uid, _| objects.iter().any(|object| object.id.uid == *uid));
        let at_work: HashSet<_> = objects.iter().filter(|it| !it.is_at_rest()).map(|object| &object.id.uid).collect();
        state.history.created.retain(|uid, _| at_work.contains(uid));
        state.history.not_created.retain(|uid| at_work.contains(uid));
        if self.changed_keys.is_none() {
            state.providers.retain(|(name, _)| objects.iter().any(|object| object.provider() == name));
        }
    }
}
