//! Feeds the index of one model from its watches, and keeps a task running for each target.

use std::sync::{Arc, Mutex};

use futures::{StreamExt, future::OptionFuture, stream::select_all};
use tokio::{
    sync::{Notify, Semaphore},
    task::JoinSet,
};

use super::{
    Names,
    catch_up::Follower,
    cluster::{Document, Metadata, Source, Watched},
    contract::ProviderOf,
    index::Index,
    lane,
    mirror::{self, Mirror},
    object::Object,
    plan::Model,
    providers::ProviderView,
    runtime::{Engine, lock, resume_panic},
    tenant_secrets::TenantSecrets,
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
    pub kinds: Vec<Follower>,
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
    let kinds = feeds.iter().map(|feed| Follower::new(feed.names)).collect();
    let mut tasks = JoinSet::new();
    let mut secrets = (M::READS_SECRETS && engine.settings.read_tenant_secrets).then(|| {
        let events = engine.cluster.watch(Source::SecretVersions);
        let (versions, follow) = mirror::mirror(events, Metadata::address, TenantSecrets::version_of);
        tasks.spawn(follow);
        versions
    });
    let readable = |versions| TenantSecrets::Readable { cluster: engine.cluster.clone(), versions };
    if let Some(secrets) = &mut secrets {
        index.secrets_changed(readable(mirror::synced(secrets).await));
    }
    let watch = |feed: Feed<M>| {
        engine.cluster.watch(Source::Kind(feed.names)).map(move |event| (feed.names, feed.parse, event))
    };
    let mut events = select_all(feeds.into_iter().map(watch));
    let pool = Arc::new(Pool {
        engine: engine.clone(),
        kinds,
        index: Mutex::new(index),
        checks: Semaphore::new(CONCURRENT_CHECKS),
        writes: Semaphore::new(CONCURRENT_WRITES),
        moved: Notify::new(),
    });
    loop {
        let surroundings = async {
            tokio::select! {
                biased;
                () = mirror::changed(&mut providers) => {}
                () = mirror::changed(&mut namespaces) => {}
            }
        };
        let new_secrets = OptionFuture::from(secrets.as_mut().map(|secrets| async {
            mirror::changed(secrets).await;
            mirror::synced(secrets).await
        }));
        tokio::select! {
            biased;
            () = surroundings => {
                let (providers, namespaces) = (mirror::synced(&mut providers).await, mirror::synced(&mut namespaces).await);
                lock(&pool.index).surroundings_changed(providers, namespaces);
            }
            Some(versions) = new_secrets => lock(&pool.index).secrets_changed(readable(versions)),
            Some(ended) = tasks.join_next() => resume_panic(ended),
            Some((names, parse, event)) = events.next() => take_in(&pool, &Feed { names, parse }, event),
            () = pool.moved.notified() => {}
        }
        for (id, wake) in lock(&pool.index).take_opened() {
            tasks.spawn(lane::run(pool.clone(), id, wake));
        }
    }
}

fn take_in<M: Model>(pool: &Pool<M>, feed: &Feed<M>, event: Watched) {
    // Locked first, so that whoever hears of the event finds it in the index.
    let mut index = lock(&pool.index);
    pool.kinds.iter().filter(|kind| kind.names.kind == feed.names.kind).for_each(|kind| kind.delivered(&event));
    match event {
        Watched::Listing => index.begin_listing(feed.names.kind),
        Watched::Listed => index.end_listing(feed.names.kind),
        Watched::Deleted(document) => index.remove(&document.metadata.uid),
        Watched::Applied(document) => {
            let (id, version) = (document.metadata.id(feed.names), document.metadata.version());
            match (feed.parse)(*document) {
                Ok(object) => index.watched(object),
                Err(error) => {
                    tracing::error!(object = %id, %error, "its status cannot be read, so it is left alone");
                    index.await_version(&id.uid, version);
                }
            }
        }
    }
}
