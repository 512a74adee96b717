//! What one target's passes hand on to the next. None of it has to survive a restart.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use tokio::time::Instant;

use super::providers::{Outage, ProviderView};
use crate::engine::{
    kind::{Claims, Provider},
    kube::{ApiError, Uid},
    plan::{ResolvedObject, RetryTime, WriteHistory, retry_delay},
};

/// How long the watch gets to deliver the version that a conflict has promised.
const CONFLICT_PATIENCE: Duration = Duration::from_secs(5);

pub struct TargetState<P: Provider> {
    pub history: WriteHistory,
    pub failed_writes: BTreeMap<Uid, FailedWrite>,
    /// The requests to try again that have been granted, but that status does not yet show as handled.
    pub requests: BTreeMap<Uid, Option<String>>,
    /// In a large target, when to read back what was written for each object.
    pub confirmations: BTreeMap<Uid, Instant>,
    /// How many passes in a row have left all bulk work for the sake of a revocation.
    pub times_given_way: u8,
    /// The providers as the last pass saw them.
    pub providers: Vec<(Arc<str>, Arc<ProviderView<P>>)>,
    /// Those that the last pass met, by provider.
    pub outages: Vec<(Arc<str>, Outage)>,
}

impl<P: Provider> Default for TargetState<P> {
    fn default() -> Self {
        let (history, failed_writes, requests, confirmations, providers, outages) = Default::default();
        Self { history, failed_writes, requests, confirmations, times_given_way: 0, providers, outages }
    }
}

impl<P: Provider> TargetState<P> {
    pub fn has_outage(&self, provider: &str) -> bool {
        self.outages.iter().any(|(name, _)| **name == *provider)
    }

    pub fn take_due_confirmations(&mut self, now: Instant) -> Vec<Uid> {
        self.confirmations.extract_if(.., |_, at| *at <= now).map(|(uid, _)| uid).collect()
    }

    /// Whether something is open that only a pass over everything can settle.
    pub fn needs_full_pass(&self) -> bool {
        !self.history.started.is_empty() || !self.outages.is_empty()
    }
}

/// A write to an object that the API server did not take.
pub struct FailedWrite {
    pub error: ApiError,
    /// Once the object has another version, the failure says nothing about it.
    pub version: u64,
    /// Whether its deadline had passed by then. If not, the deadline ends the pause.
    was_overdue: bool,
    pub count: u32,
    pub retry: RetryTime,
}

impl FailedWrite {
    pub fn new<S: Claims>(error: ApiError, object: &ResolvedObject<S>, earlier: u32) -> Self {
        let least = if matches!(error, ApiError::Superseded) { CONFLICT_PATIENCE } else { Duration::ZERO };
        let retry = RetryTime::after(retry_delay(earlier).max(least), Instant::now());
        Self {
            error,
            version: object.version,
            was_overdue: object.is_overdue(),
            count: earlier.saturating_add(1),
            retry,
        }
    }

    pub fn is_due<S: Claims>(&self, object: &ResolvedObject<S>) -> bool {
        self.retry.is_due(Instant::now()) || (object.is_overdue() && !self.was_overdue)
    }
}
