//! Feeds the index of one model from its watches, and keeps a task running for each target.

use std::sync::{Arc, Mutex};

use futures::{StreamExt, stream::select_all};
use tokio::{
    sync::{Notify, Semaphore},
    task::JoinSet,
};

use super::{
    Names,
    cluster::{Document, Source, Watched},
    contract::ProviderOf,
    index::Index,
    lane,
    mirror::{self, Mirror},
    object::Object,
    plan::Model,
    providers::ProviderView,
    runtime::{Engine, lock, resume_panic},
};

/// So few drift checks run at once that a change never queues long behind them at a provider's rate limit.
const CONCURRENT_CHECKS: usize = 4;
/// Writes to the API server in flight, over all targets of one model.
pub const CONCURRENT_WRITES: usize = 32;

pub struct Feed<M: Model> {
    pub names: &'static Names,
    pub parse: fn(Document) -> serde_json::Result<Object<M>>,
}

pub struct Pool<M: Model> {
    pub engine: Arc<Engine>,
    pub index: Mutex<Index<M>>,
    pub checks: Semaphore,
    pub writes: Semaphore,
    /// Signalled when a write has moved an object, perhaps to a lane that has no task yet.
    pub moved: Notify,
}

pub async fn run<M: Model>(
    engine: Arc<Engine>,
    feeds: Vec<Feed<M>>,
    mut providers: Mirror<ProviderView<ProviderOf<M>>>,
) {
    let mut namespaces = engine.namespaces.clone();
    let mut index = Index::new(feeds.iter().map(|feed| feed.names.kind));
    index.surroundings_changed(mirror::synced(&mut providers).await, mirror::synced(&mut namespaces).await);
    let watch = |feed: Feed<M>| {
        engine.cluster.watch(Source::Kind(feed.names)).map(move |event| (feed.names, feed.parse, event))
    };
    let mut events = select_all(feeds.into_iter().map(watch));
    let pool = Arc::new(Pool {
        engine: engine.clone(),
        index: Mutex::new(index),
        checks: Semaphore::new(CONCURRENT_CHECKS),
        writes: Semaphore::new(CONCURRENT_WRITES),
        moved: Notify::new(),
    });
    let mut lanes = JoinSet::new();
    loop {
        let surroundings = async {
            tokio::select! {
                biased;
                () = mirror::changed(&mut providers) => {}
                () = mirror::changed(&mut namespaces) => {}
            }
        };
        tokio::select! {
            biased;
            () = surroundings => {
                let (providers, namespaces) = (mirror::synced(&mut providers).await, mirror::synced(&mut namespaces).await);
                lock(&pool.index).surroundings_changed(providers, namespaces);
            }
            Some(ended) = lanes.join_next() => resume_panic(ended),
            Some((names, parse, event)) = events.next() => take_in(&pool.index, &Feed { names, parse }, event),
            () = pool.moved.notified() => {}
        }
        for (id, wake) in lock(&pool.index).take_opened() {
            lanes.spawn(lane::run(pool.clone(), id, wake));
        }
    }
}

fn take_in<M: Model>(index: &Mutex<Index<M>>, feed: &Feed<M>, event: Watched) {
    match event {
        Watched::Listing => lock(index).begin_listing(feed.names.kind),
        Watched::Listed => lock(index).end_listing(feed.names.kind),
        Watched::Deleted(document) => lock(index).remove(&document.metadata.uid),
        Watched::Applied(document) => {
            let (id, version) = (document.metadata.id(feed.names), document.metadata.version());
            match (feed.parse)(*document) {
                Ok(object) => lock(index).watched(object),
                Err(error) => {
                    tracing::error!(object = %id, %error, "its status cannot be read, so it is left alone");
                    lock(index).await_version(&id.uid, version);
                }
            }
        }
    }
}
