//! The providers of one family, as passes see them.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{
    api::Reason,
    engine::{
        error::{Problem, Result},
        kind::Provider,
        kube::{ObjectId, Snapshot},
        plan::{missing_provider, not_ready},
        run::definitions::INSTALL_CRDS,
    },
    metrics::METRICS,
};

pub enum Providers<P: Provider> {
    Known(Snapshot<ProviderView<P>>),
    /// Their CRD may have pruned a limit, so none is used.
    Outdated,
}

impl<P: Provider> Providers<P> {
    pub fn get(&self, name: &str) -> Result<&Arc<ProviderView<P>>> {
        match self {
            Self::Known(views) => views.get(name).ok_or_else(|| missing_provider::<P>(name)),
            Self::Outdated => {
                let message = format!("The CRD of {} is older than this release. {INSTALL_CRDS}", P::NAMES.kind);
                Err(Problem::new(Reason::ProviderNotReady, message))
            }
        }
    }

    pub fn spec(&self, name: &str) -> Result<&P> {
        self.get(name)?.spec.as_deref().map_err(|problem| not_ready::<P>(name, problem))
    }

    /// Whether both say the same of one provider.
    pub fn agrees_with(&self, other: &Self, name: &str) -> bool {
        match (self, other) {
            (Self::Known(ours), Self::Known(theirs)) => {
                ours.get(name).map(Arc::as_ptr) == theirs.get(name).map(Arc::as_ptr)
            }
            (Self::Outdated, Self::Outdated) => true,
            _ => false,
        }
    }
}

impl<P: Provider> Default for Providers<P> {
    fn default() -> Self {
        Self::Known(Snapshot::default())
    }
}

impl<P: Provider> Clone for Providers<P> {
    fn clone(&self) -> Self {
        match self {
            Self::Known(views) => Self::Known(views.clone()),
            Self::Outdated => Self::Outdated,
        }
    }
}

/// A spec together with the client made from it, so that no pass can mix old access rules with new credentials.
pub struct ProviderView<P: Provider> {
    pub spec: Result<Arc<P>>,
    pub connection: Connection<P::Client>,
    pub health: Arc<Health>,
}

pub enum Connection<C> {
    /// Not yet tried, so there is nothing to report.
    Pending,
    Ready(Arc<C>),
    Failed(Problem),
}

/// The outages that passes have met. They show on the provider, in place of its Ready objects.
pub struct Health {
    labels: [(&'static str, String); 2],
    /// By target first, so that the same outages give the same status.
    outages: Mutex<BTreeMap<(String, u64), Problem>>,
    reported: AtomicU64,
    pub changed: Notify,
}

/// Shows on the provider until it is dropped.
pub struct Outage {
    health: Arc<Health>,
    key: (String, u64),
}

impl Health {
    pub(super) fn new(id: &ObjectId) -> Self {
        let labels = [("kind", id.names.kind.to_owned()), ("provider", id.name.to_string())];
        Self { labels, outages: Mutex::default(), reported: AtomicU64::new(0), changed: Notify::new() }
    }

    pub(super) fn set_ready(&self, ready: bool) {
        METRICS.provider_ready.get_or_create(&self.labels).set(ready.into());
    }

    pub fn read_succeeded(&self) {
        METRICS.provider_last_good_read.get_or_create(&self.labels).set(Timestamp::now().as_second());
    }

    pub fn report(self: &Arc<Self>, target: String, problem: Problem) -> Outage {
        let key = (target, self.reported.fetch_add(1, Ordering::Relaxed));
        self.outages.lock().insert(key.clone(), problem);
        self.changed.notify_one();
        Outage { health: self.clone(), key }
    }

    pub(super) fn outage(&self) -> Option<Problem> {
        self.outages.lock().values().next().cloned()
    }
}

impl Drop for Health {
    fn drop(&mut self) {
        METRICS.provider_ready.remove(&self.labels);
        METRICS.provider_last_good_read.remove(&self.labels);
    }
}

impl Drop for Outage {
    fn drop(&mut self) {
        self.health.outages.lock().remove(&self.key);
        self.health.changed.notify_one();
    }
}
