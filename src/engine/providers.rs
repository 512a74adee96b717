//! The providers of one family, as passes see them.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex},
};

use jiff::Timestamp;
use tokio::{
    sync::{Notify, watch},
    task::{AbortHandle, JoinSet},
};

use super::{
    Problem, Provider, Result,
    cluster::{Document, ObjectId, Source, Uid},
    mirror::{self, Mirror, Snapshot},
    object::{parse_spec, parse_status},
    provider_task,
    runtime::{Engine, lock, resume_panic},
};
use crate::{
    api::{ProviderStatus, REQUESTED_AT},
    metrics::METRICS,
};

pub struct ProviderObject<P> {
    pub id: ObjectId,
    pub version: u64,
    pub generation: i64,
    pub created: Timestamp,
    pub requested_at: Option<String>,
    pub spec: Result<Arc<P>>,
    pub status: ProviderStatus,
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

/// The outages that passes have met, by target. They show on the provider, in place of its Ready objects.
pub struct Health {
    labels: [(&'static str, String); 2],
    outages: Mutex<BTreeMap<String, Problem>>,
    pub changed: Notify,
}

impl Drop for Health {
    fn drop(&mut self) {
        METRICS.provider_ready.remove(&self.labels);
        METRICS.provider_last_good_read.remove(&self.labels);
    }
}

impl Health {
    fn new(id: &ObjectId) -> Self {
        let labels = [("kind", id.names.kind.to_owned()), ("provider", id.name.to_string())];
        Self { labels, outages: Mutex::default(), changed: Notify::new() }
    }

    pub fn set_ready(&self, ready: bool) {
        METRICS.provider_ready.get_or_create(&self.labels).set(ready.into());
    }

    pub fn read_succeeded(&self) {
        METRICS.provider_last_good_read.get_or_create(&self.labels).set(Timestamp::now().as_second());
    }

    pub fn report(&self, target: &str, outage: Option<&Problem>) {
        let mut outages = lock(&self.outages);
        let before = match outage {
            Some(problem) => outages.insert(target.to_owned(), problem.clone()),
            None => outages.remove(target),
        };
        if before.as_ref() != outage {
            self.changed.notify_one();
        }
    }

    pub fn outage(&self) -> Option<Problem> {
        lock(&self.outages).values().next().cloned()
    }
}

pub struct Providers<P: Provider> {
    views: watch::Sender<Option<Snapshot<ProviderView<P>>>>,
    /// Which provider serves each cluster id.
    clusters: Mutex<HashMap<String, Arc<str>>>,
}

impl<P: Provider> Providers<P> {
    pub fn start(engine: &Arc<Engine>, tasks: &mut JoinSet<()>) -> Mirror<ProviderView<P>> {
        let (objects, follow) =
            mirror::mirror(engine.cluster.watch(Source::Kind(P::NAMES)), mirror::by_name, parse::<P>);
        let (views, mirror) = watch::channel(None);
        tasks.spawn(follow);
        tasks.spawn(Arc::new(Self { views, clusters: Mutex::default() }).supervise(engine.clone(), objects));
        mirror
    }

    pub fn publish(&self, name: &Arc<str>, view: ProviderView<P>) {
        self.views.send_modify(|views| {
            // A task that is being stopped must not bring its provider back.
            let current = views.as_mut().and_then(|views| Arc::make_mut(views).get_mut(name));
            if let Some(current) = current.filter(|current| Arc::ptr_eq(&current.health, &view.health)) {
                *current = Arc::new(view);
            }
        });
    }

    /// Makes `name` the provider of this cluster, or returns the provider that already is.
    pub fn serve_cluster(&self, name: &Arc<str>, cluster_id: &str) -> Result<(), Arc<str>> {
        let mut clusters = lock(&self.clusters);
        let serving = clusters.entry(cluster_id.to_owned()).or_insert_with(|| name.clone()).clone();
        if serving != *name {
            return Err(serving);
        }
        clusters.retain(|id, provider| provider != name || id == cluster_id);
        Ok(())
    }

    /// Keeps one task running for each provider.
    async fn supervise(self: Arc<Self>, engine: Arc<Engine>, mut objects: Mirror<ProviderObject<P>>) {
        let mut tasks = JoinSet::new();
        let mut running: HashMap<Arc<str>, (Uid, AbortHandle)> = HashMap::new();
        loop {
            let current = mirror::synced(&mut objects).await;
            let is_gone = |name: &Arc<str>, uid: &Uid| current.get(name).is_none_or(|object| object.id.uid != *uid);
            running.extract_if(|name, (uid, _)| is_gone(name, uid)).for_each(|(_, (_, task))| task.abort());
            lock(&self.clusters).retain(|_, name| running.contains_key(name));
            let mut new: Vec<_> = current.values().filter(|object| !running.contains_key(&object.id.name)).collect();
            new.sort_by_key(|object| object.created);
            let new: Vec<_> = new.into_iter().map(|object| (object, Arc::new(Health::new(&object.id)))).collect();
            self.views.send_modify(|views| {
                let views = Arc::make_mut(views.get_or_insert_default());
                views.retain(|name, _| running.contains_key(name));
                for (object, health) in &new {
                    let (spec, health) = (object.spec.clone(), health.clone());
                    let view = ProviderView { spec, connection: Connection::Pending, health };
                    views.insert(object.id.name.clone(), Arc::new(view));
                }
            });
            // Recorded ties are all restored before any provider connects.
            for (object, _) in &new {
                if let Some(cluster_id) = &object.status.cluster_id {
                    lock(&self.clusters).entry(cluster_id.clone()).or_insert_with(|| object.id.name.clone());
                }
            }
            for (object, health) in new {
                let task = provider_task::run(engine.clone(), self.clone(), objects.clone(), object.clone(), health);
                running.insert(object.id.name.clone(), (object.id.uid.clone(), tasks.spawn(task)));
            }
            tokio::select! {
                biased;
                () = mirror::changed(&mut objects) => {}
                Some(ended) = tasks.join_next() => resume_panic(ended),
            }
        }
    }
}

fn parse<P: Provider>(document: Document) -> ProviderObject<P> {
    let Document { mut metadata, spec, status, .. } = document;
    let status = parse_status::<ProviderStatus>(&status);
    let spec = match &status {
        Ok(_) => parse_spec(&spec).map(Arc::new),
        Err(error) => Err(Problem::invalid(format!("status cannot be read: {error}"))),
    };
    ProviderObject {
        id: metadata.id(P::NAMES),
        version: metadata.version(),
        generation: metadata.generation,
        created: metadata.creation_timestamp,
        requested_at: metadata.annotations.remove(REQUESTED_AT),
        spec,
        status: status.ok().flatten().unwrap_or_default(),
    }
}
