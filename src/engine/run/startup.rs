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
    kube::{Cache, CacheWriter, Cluster, Source, by_name},
    strategy::Strategy,
};

pub struct Startup<P: Provider> {
    engine: Arc<Engine>,
    tasks: JoinSet<()>,
    providers: Cache<Providers<P>>,
    controllers: Vec<Arc<dyn Runner>>,
}

impl<P: Provider> Startup<P> {
    /// `kinds` are all that the controllers will have.
    pub fn new(cluster: Arc<dyn Cluster>, settings: Settings, kinds: &[Arc<dyn Definition>]) -> Self {
        let mut tasks = JoinSet::new();
        let secrets = CacheWriter::new(by_name, |document| document.data);
        let engine = Arc::new(Engine {
            settings,
            started: Instant::now(),
            definitions: Definitions::start(&cluster, &mut tasks),
            namespaces: Arc::default(),
            secrets: secrets.cache(),
            outputs: ConfigMaps::start(&cluster, &mut tasks),
            queue: Arc::default(),
            references: Arc::new(References::new(kinds)),
            passes: RwLock::default(),
            cluster,
        });
        tasks.spawn(engine.namespaces.clone().follow(engine.cluster.watch(Source::Namespaces)));
        tasks.spawn(secrets.follow(engine.cluster.watch(Source::Secrets)));
        let providers = providers::start(&engine, &mut tasks);
        Self { engine, tasks, providers, controllers: Vec::new() }
    }

    /// The kinds share a type of target, and so see each other's claims.
    pub fn add_controller<S: Strategy<Target: Target<Provider = P>>>(&mut self, kinds: &[Arc<dyn Kind<S>>]) {
        let controller = controller::new(&self.engine, self.controllers.len(), kinds);
        self.tasks.spawn(controller::follow(controller.clone(), self.providers.clone()));
        self.controllers.push(controller);
    }

    /// The engine runs until the returned tasks are dropped; none of them ends by itself.
    pub fn finish(mut self) -> (Arc<Engine>, JoinSet<()>) {
        self.tasks.spawn(workers::run(self.engine.clone(), self.controllers));
        (self.engine, self.tasks)
    }
}
