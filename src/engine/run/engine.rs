//! What all of one family's tasks share.

use std::{sync::Arc, time::Duration};

use tokio::{sync::RwLock, task::JoinError, time::Instant};

use super::{
    definitions::Definitions, namespaces::Namespaces, outputs::ConfigMaps, queue::Queue, references::References,
    write_permits::WritePermits,
};
use crate::engine::kube::{Cache, Cluster, SecretData, Snapshot};

pub struct Settings {
    /// Goes into owner marks, to tell this cluster's resources from another's.
    pub cluster_name: String,
    /// How long a write of unknown outcome may take to land.
    pub settling_time: Duration,
    /// Whether the operator may list the Secrets of all namespaces, so that one watch does for all.
    pub read_tenant_secrets: bool,
    /// How many changed objects one pass takes on. A target with more members than this is large.
    pub pass_budget: usize,
    /// Shared with the other families of the process.
    pub write_permits: Arc<WritePermits>,
}

pub struct Engine {
    pub(super) cluster: Arc<dyn Cluster>,
    pub(super) settings: Settings,
    pub(super) started: Instant,
    pub(super) definitions: Definitions,
    pub(super) namespaces: Arc<Namespaces>,
    pub(super) secrets: Cache<Snapshot<SecretData>>,
    pub(super) outputs: ConfigMaps,
    pub(super) queue: Arc<Queue>,
    pub(super) references: Arc<References>,
    /// Each pass holds this for reading.
    pub(super) passes: RwLock<()>,
}

impl Engine {
    /// Waits for the passes under way. No other begins while the result is held.
    pub async fn pause(&self) -> impl Drop {
        self.passes.write().await
    }
}

/// A task that died would leave its objects unattended without a word, so its panic goes up to the process.
pub fn resume_panic(ended: Result<(), JoinError>) {
    if let Some(panic) = ended.err().and_then(|error| error.try_into_panic().ok()) {
        std::panic::resume_unwind(panic);
    }
}
