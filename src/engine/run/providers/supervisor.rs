//! Keeps one task running for each provider.

use std::{collections::HashMap, marker::PhantomData, sync::Arc};

use parking_lot::Mutex;
use tokio::{
    sync::watch,
    task::{AbortHandle, JoinSet},
};

use super::{
    connection,
    registry::{ProviderObject, ProviderRegistry},
    view::{Connection, Health, ProviderView, Providers},
};
use crate::engine::{
    kind::{Provider, TypedProvider},
    kube::{Cache, CacheWriter, Snapshot, Uid, Watched, by_name},
    run::{
        definitions::KindEvent,
        engine::{Engine, resume_panic},
    },
};

pub fn start<P: Provider>(engine: &Arc<Engine>, tasks: &mut JoinSet<()>) -> Cache<Providers<P>> {
    let registry = Arc::new(ProviderRegistry { views: watch::Sender::default(), clusters: Mutex::default() });
    let (views, engine) = (Cache::of(&registry.views), engine.clone());
    tasks.spawn(async move {
        let (mut writer, (set_outdated, is_outdated)) =
            (CacheWriter::new(by_name, ProviderObject::parse), watch::channel(false));
        let supervising = supervise(&engine, registry, writer.cache(), is_outdated);
        let take_in = |event| {
            // It stays outdated until a listing has ended, since only that tells the supervisor to look.
            if !matches!(event, KindEvent::Watched(Watched::Listing | Watched::Applied(_) | Watched::Deleted(_))) {
                set_outdated.send_replace(matches!(event, KindEvent::Outdated));
            }
            match event {
                KindEvent::Watched(event) => writer.apply(event),
                _ => [Watched::Listing, Watched::Listed].into_iter().for_each(|event| writer.apply(event)),
            }
        };
        tokio::join!(biased; engine.definitions.follow(&TypedProvider::<P>(PhantomData), take_in), supervising);
    });
    views
}

async fn supervise<P: Provider>(
    engine: &Arc<Engine>,
    registry: Arc<ProviderRegistry<P>>,
    mut objects: Cache<Snapshot<ProviderObject<P>>>,
    is_outdated: watch::Receiver<bool>,
) {
    let mut tasks = JoinSet::new();
    let mut running: HashMap<Arc<str>, (Uid, AbortHandle)> = HashMap::new();
    loop {
        let current = objects.synced().await;
        let is_gone = |name: &Arc<str>, uid: &Uid| current.get(name).is_none_or(|object| object.id.uid != *uid);
        running.extract_if(|name, (uid, _)| is_gone(name, uid)).for_each(|(_, (_, task))| task.abort());
        registry.clusters.lock().retain(|_, name| running.contains_key(name));
        let mut new: Vec<_> = current.values().filter(|object| !running.contains_key(&object.id.name)).collect();
        new.sort_by_key(|object| object.created);
        let new: Vec<_> = new.into_iter().map(|object| (object, Arc::new(Health::new(&object.id)))).collect();
        registry.views.send_modify(|published| {
            let mut views = match published.take() {
                Some(Providers::Known(views)) => Arc::unwrap_or_clone(views),
                _ => Default::default(),
            };
            views.retain(|name, _| running.contains_key(name));
            for (object, health) in &new {
                let view =
                    ProviderView { spec: object.spec.clone(), connection: Connection::Pending, health: health.clone() };
                views.insert(object.id.name.clone(), Arc::new(view));
            }
            *published = Some(if *is_outdated.borrow() { Providers::Outdated } else { Providers::Known(views.into()) });
        });
        // Recorded ties are all restored before any provider connects.
        for (object, _) in &new {
            if let Some(cluster_id) = &object.status.cluster_id {
                registry.clusters.lock().entry(cluster_id.clone()).or_insert_with(|| object.id.name.clone());
            }
        }
        for (object, health) in new {
            let task = connection::run(engine.clone(), registry.clone(), objects.clone(), object.clone(), health);
            running.insert(object.id.name.clone(), (object.id.uid.clone(), tasks.spawn(task)));
        }
        tokio::select! {
            biased;
            () = objects.changed() => {}
            Some(ended) = tasks.join_next() => resume_panic(ended),
        }
    }
}
