//! Starts the tasks of one family.

use std::sync::Arc;

use tokio::{sync::RwLock, task::JoinSet, time::Instant};

use super::{
    controller,
    definitions::Definitions,
    engine::{Engine, Settings},
    outputs::ConfigMaps,
    providers::{self, Providers},
    references::References,
    workers::{self, Runner},
};
use crate::engine::{
    kind::{Definition, Kind, Provider, Target},
    kube::{Cache, CacheWriter, Cluster, Metadata, Snapshot, Source, TenantSecrets, by_name},
    strategy::Strategy,
};

pub struct Startup<P: Provider> {
    engine: Arc<Engine>,
    tasks: JoinSet<()>,
    providers: Cache<Providers<P>>,
    secret_versions: Option<Cache<Snapshot<String>>>,
    controllers: Vec<Arc<dyn Runner>>,
}

impl<P: Provider> Startup<P> {
    /// `kinds` are all that the controllers will have.
    pub fn new(cluster: Arc<dyn Cluster>, settings: Settings, kinds: &[Arc<dyn Definition>]) -> Self {
        let mut tasks = JoinSet::new();
        let namespaces = CacheWriter::new(by_name, |document| document.metadata.labels);
        let secrets = CacheWriter::new(by_name, |document| document.data);
        let engine = Arc::new(Engine {
            settings,
            started: Instant::now(),
            definitions: Definitions::start(&cluster, &mut tasks),
            namespaces: namespaces.cache(),
            secrets: secrets.cache(),
            outputs: ConfigMaps::start(&cluster, &mut tasks),
            queue: Arc::default(),
            references: Arc::new(References::new(kinds)),
            passes: RwLock::default(),
            cluster,
        });
        tasks.spawn(namespaces.follow(engine.cluster.watch(Source::Namespaces)));
        tasks.spawn(secrets.follow(engine.cluster.watch(Source::Secrets)));
        let providers = providers::start(&engine, &mut tasks);
        Self { engine, tasks, providers, secret_versions: None, controllers: Vec::new() }
    }

    /// The kinds share a type of target, and so see each other's claims.
    pub fn add_controller<S: Strategy<Target: Target<Provider = P>>>(&mut self, kinds: &[Arc<dyn Kind<S>>]) {
        let reads_secrets = self.engine.settings.read_tenant_secrets && kinds.iter().any(|it| it.info().reads_secrets);
        let secrets = reads_secrets.then(|| self.secret_versions());
        let controller = controller::new(&self.engine, self.controllers.len(), kinds);
        self.tasks.spawn(controller::follow(controller.clone(), self.providers.clone(), secrets));
        self.controllers.push(controller);
    }

    /// The engine runs until the returned tasks are dropped; none of them ends by itself.
    pub fn finish(mut self) -> (Arc<Engine>, JoinSet<()>) {
        self.tasks.spawn(workers::run(self.engine.clone(), self.controllers));
        (self.engine, self.tasks)
    }

    fn secret_versions(&mut self) -> Cache<Snapshot<String>> {
        let start = || {
            let versions = CacheWriter::new(Metadata::address, TenantSecrets::version_of);
            let cache = versions.cache();
            self.tasks.spawn(versions.follow(self.engine.cluster.watch(Source::SecretVersions)));
            cache
        };
        self.secret_versions.get_or_insert_with(start).clone()
    }
}
