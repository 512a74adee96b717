use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::{
    sync::RwLock,
    task::{JoinError, JoinSet},
};

use super::{
    Family,
    cluster::{Cluster, Source},
    mirror::{Mirror, by_name, mirror},
    outputs::ConfigMaps,
    secrets::SecretData,
};
use crate::api::Labels;

pub struct Settings {
    /// Goes into owner marks, to tell this cluster's resources from another's.
    pub cluster_name: String,
    /// How long a write of unknown outcome may take to land.
    pub settling_time: Duration,
    /// Whether objects may name Secrets in their own namespaces.
    pub read_tenant_secrets: bool,
}

/// What all of the engine's tasks share.
pub struct Engine {
    pub(super) cluster: Arc<dyn Cluster>,
    pub(super) settings: Settings,
    pub(super) namespaces: Mirror<Labels>,
    pub(super) secrets: Mirror<SecretData>,
    pub(super) outputs: ConfigMaps,
    /// Each pass holds this for reading.
    pub(super) passes: RwLock<()>,
}

impl Engine {
    /// Starts the watches. The engine runs until the returned tasks are dropped; none of them ends by itself.
    pub fn start(cluster: Arc<dyn Cluster>, settings: Settings, family: &Family) -> (Arc<Self>, JoinSet<()>) {
        let mut tasks = JoinSet::new();
        let (namespaces, follow) =
            mirror(cluster.watch(Source::Namespaces), by_name, |document| document.metadata.labels);
        tasks.spawn(follow);
        let (secrets, follow) = mirror(cluster.watch(Source::Secrets), by_name, |document| document.data);
        tasks.spawn(follow);
        let outputs = ConfigMaps::start(&cluster, &mut tasks);
        let engine = Arc::new(Self { cluster, settings, namespaces, secrets, outputs, passes: RwLock::default() });
        family.kinds.start(&engine, &mut tasks);
        (engine, tasks)
    }

    /// Waits for the passes under way. No other begins while the result is held.
    pub async fn pause(&self) -> impl Drop {
        self.passes.write().await
    }
}

/// A panic ends the process, so a poisoned lock is only ever met on the way out.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A task that died would leave its objects unattended without a word, so its panic goes up to the process.
pub fn resume_panic(ended: Result<(), JoinError>) {
    if let Some(panic) = ended.err().and_then(|error| error.try_into_panic().ok()) {
        std::panic::resume_unwind(panic);
    }
}
