//! A model of the API server: versions, finalizers and watches, and the ways in which they go wrong.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use futures::{
    FutureExt, StreamExt,
    future::BoxFuture,
    stream::{self, BoxStream},
};
use jiff::Timestamp;
use serde_json::Value;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, sleep_until},
};

use crate::engine::{
    Names,
    cluster::{ApiError, Cluster, ConfigMapWrite, Document, Event, Metadata, ObjectId, Source, Watched, Write},
};

pub type Stored = Document;

impl Stored {
    pub fn ready(&self, field: &str) -> String {
        self.status["conditions"][0][field].as_str().unwrap_or_default().to_owned()
    }

    pub fn claimed(&self) -> Vec<&str> {
        self.status["claimed"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }
}

#[derive(Default)]
pub struct ModelCluster(Mutex<State>);

#[derive(Default)]
pub struct State {
    /// By kind, then `namespace/name`.
    objects: BTreeMap<(&'static str, String), Stored>,
    version: u64,
    watchers: Vec<(&'static str, mpsc::UnboundedSender<(Instant, Watched)>)>,
    pub watch_lag: Duration,
    /// The time between the objects of a listing.
    pub listing_pace: Duration,
    pub latency: Duration,
    /// The share of calls that fail. Half of the writes among them are applied all the same.
    pub failures: f32,
    /// So many of the next writes are applied, and not answered.
    pub lost_replies: u32,
    pub definition_deleted: Option<Timestamp>,
    pub writes: usize,
    pub events: Vec<(String, Event)>,
}

fn address(id: &ObjectId) -> (&'static str, String) {
    (id.names.kind, id.namespace.as_ref().map_or(id.name.to_string(), |namespace| format!("{namespace}/{}", id.name)))
}

impl ModelCluster {
    pub fn new() -> Arc<Self> {
        Arc::default()
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.try_lock().expect("the cluster is borrowed twice")
    }

    pub fn get(&self, kind: &'static str, name: &str) -> Option<Stored> {
        self.state().objects.get(&(kind, name.to_owned())).cloned()
    }

    pub fn list(&self, kind: &str) -> Vec<(String, Stored)> {
        let state = self.state();
        state
            .objects
            .iter()
            .filter(|((of, _), _)| *of == kind)
            .map(|((_, name), it)| (name.clone(), it.clone()))
            .collect()
    }

    pub fn apply(&self, kind: &'static str, name: &str, spec: Value) {
        let mut object = self.get(kind, name).unwrap_or_else(|| {
            let (namespace, name) =
                name.split_once('/').map_or((None, name), |(namespace, name)| (Some(namespace), name));
            let state = self.state();
            let metadata = Metadata {
                name: name.into(),
                namespace: namespace.map(Into::into),
                uid: format!("uid-{}", state.version).into(),
                creation_timestamp: state.clock(),
                ..Metadata::default()
            };
            Stored { metadata, ..Stored::default() }
        });
        object.metadata.generation += 1;
        object.spec = spec;
        self.state().store((kind, name.to_owned()), object);
    }

    pub fn edit(&self, kind: &'static str, name: &str, edit: impl FnOnce(&mut Stored)) {
        if let Some(mut object) = self.get(kind, name) {
            edit(&mut object);
            self.state().store((kind, name.to_owned()), object);
        }
    }

    pub fn set(&self, kind: &'static str, name: &str, field: &str, value: impl Into<Value>) {
        self.edit(kind, name, |object| {
            object.spec[field] = value.into();
            object.metadata.generation += 1;
        });
    }

    pub fn delete(&self, kind: &'static str, name: &str) {
        let now = self.state().clock();
        self.edit(kind, name, |object| {
            object.metadata.deletion_timestamp.get_or_insert(now);
            object.metadata.generation += 1;
        });
    }

    /// As when a watch has expired.
    pub fn relist(&self) {
        let state = self.state();
        state.watchers.iter().for_each(|(kind, watcher)| state.send_listing(kind, watcher));
    }

    /// Runs `call` after the latency, even if the caller has crashed by then.
    fn serve<T: Send + 'static>(
        self: &Arc<Self>,
        call: impl FnOnce(&mut State) -> Result<T, ApiError> + Send + 'static,
    ) -> BoxFuture<'static, Result<T, ApiError>> {
        let cluster = self.clone();
        let served = tokio::spawn(async move {
            let latency = cluster.state().latency.mul_f32(fastrand::f32()) + Duration::from_millis(1);
            sleep(latency).await;
            let fails = fastrand::f32() < cluster.state().failures;
            let answer = (!fails || fastrand::bool()).then(|| call(&mut cluster.state()));
            sleep(latency).await;
            answer.filter(|_| !fails).unwrap_or(Err(ApiError::Unknown("lost".into())))
        });
        served.map(Result::unwrap).boxed()
    }
}

impl State {
    pub fn clock(&self) -> Timestamp {
        Timestamp::from_second(self.version as i64).unwrap()
    }

    /// Returns the object as the API server would answer.
    fn store(&mut self, address: (&'static str, String), mut object: Stored) -> Stored {
        let as_sent = object.clone();
        self.version += 1;
        object.metadata.resource_version = self.version.to_string();
        let is_gone = object.metadata.deletion_timestamp.is_some() && object.metadata.finalizers.is_empty();
        let event = if is_gone { Watched::Deleted } else { Watched::Applied };
        self.watchers.retain(|(_, watcher)| !watcher.is_closed());
        for (_, watcher) in self.watchers.iter().filter(|(kind, _)| *kind == address.0) {
            let _ = watcher.send((Instant::now() + self.watch_lag, event(Box::new(object.clone()))));
        }
        if is_gone {
            self.objects.remove(&address);
            return as_sent;
        }
        self.objects.insert(address, object.clone());
        object
    }

    fn send_listing(&self, kind: &str, watcher: &mpsc::UnboundedSender<(Instant, Watched)>) {
        let objects = self
            .objects
            .iter()
            .filter(|((of, _), _)| *of == kind)
            .map(|(_, it)| Watched::Applied(Box::new(it.clone())));
        for (place, event) in [Watched::Listing].into_iter().chain(objects).chain([Watched::Listed]).enumerate() {
            let _ = watcher.send((Instant::now() + self.listing_pace * place as u32, event));
        }
    }
}

impl Cluster for Arc<ModelCluster> {
    fn watch(&self, source: Source) -> BoxStream<'static, Watched> {
        let kind = match source {
            Source::Kind(names) => names.kind,
            Source::Namespaces => "Namespace",
            Source::Secrets | Source::SecretVersions => "Secret",
            Source::Outputs => "ConfigMap",
        };
        let (sender, receiver) = mpsc::unbounded_channel();
        self.state().send_listing(kind, &sender);
        self.state().watchers.push((kind, sender));
        let next = |mut receiver: mpsc::UnboundedReceiver<(Instant, Watched)>| async move {
            let (due, event) = receiver.recv().await?;
            sleep_until(due).await;
            Some((event, receiver))
        };
        stream::unfold(receiver, next).boxed()
    }

    fn write(&self, id: &ObjectId, version: u64, write: Write) -> BoxFuture<'static, Result<Document, ApiError>> {
        let (address, uid) = (address(id), id.uid.clone());
        self.serve(move |state| {
            let is_managed = usize::from(address.1.contains('/'));
            state.writes += is_managed;
            let current =
                state.objects.get(&address).filter(|it| it.metadata.uid == uid && it.metadata.version() == version);
            let mut object = current.cloned().ok_or(ApiError::Superseded)?;
            match write {
                Write::Finalizers(finalizers) => object.metadata.finalizers = finalizers,
                Write::Status(status) => object.status = status,
            }
            let stored = state.store(address, object);
            if is_managed == 1 && state.lost_replies > 0 {
                state.lost_replies -= 1;
                return Err(ApiError::Unknown("lost".into()));
            }
            Ok(stored)
        })
    }

    fn read(&self, id: &ObjectId) -> BoxFuture<'static, Result<Document, ApiError>> {
        let address = address(id);
        self.serve(move |state| state.objects.get(&address).cloned().ok_or(ApiError::Superseded))
    }

    fn newest_version(&self, names: &'static Names) -> BoxFuture<'static, Result<u64, ApiError>> {
        self.serve(move |state| {
            let objects = state.objects.iter().filter(|((kind, _), _)| *kind == names.kind);
            Ok(objects.map(|(_, it)| it.metadata.version()).max().unwrap_or_default())
        })
    }

    fn read_secret(&self, namespace: &str, name: &str) -> BoxFuture<'static, Result<Option<Document>, ApiError>> {
        let address = ("Secret", format!("{namespace}/{name}"));
        self.serve(move |state| Ok(state.objects.get(&address).cloned()))
    }

    fn read_config_map(&self, _: &str, _: &str) -> BoxFuture<'static, Result<Option<Document>, ApiError>> {
        panic!("no model kind has outputs")
    }

    fn write_config_map(&self, _: &ObjectId, _: ConfigMapWrite) -> BoxFuture<'static, Result<(), ApiError>> {
        panic!("no model kind has outputs")
    }

    fn definition_deleted(&self, _: &'static Names) -> BoxFuture<'static, Result<Option<Timestamp>, ApiError>> {
        self.serve(|state| Ok(state.definition_deleted))
    }

    fn is_leading(&self) -> bool {
        true
    }

    fn publish(&self, id: &ObjectId, event: Event) {
        self.state().events.push((address(id).1, event));
    }
}
