//! Starts a kind's watch when its CRD is installed and up to date, and stops it when that ends.

use std::{convert::Infallible, future::ready, sync::Arc};

use futures::{StreamExt, stream, stream::BoxStream};
use tokio::{sync::Semaphore, task::JoinSet};

use crate::{
    api::GROUP,
    engine::{
        kind::{Definition, schema},
        kube::{Cache, CacheWriter, Cluster, Snapshot, Source, Uid, Watched, by_name},
    },
    metrics::METRICS,
};

pub const INSTALL_CRDS: &str = "Run: moorline crds | kubectl apply --server-side --force-conflicts -f -";
/// A CRD is large, and each is held whole while it is compared.
const READS_AT_ONCE: usize = 2;

pub enum KindEvent {
    Watched(Watched),
    /// Its CRD is not installed, so it has no objects.
    Missing,
    /// Its CRD would prune some of spec or status, so its objects cannot be trusted.
    Outdated,
}

pub struct Definitions {
    cluster: Arc<dyn Cluster>,
    /// The uid and generation of each of our CRDs.
    installed: Cache<Snapshot<(Uid, i64)>>,
    reads: Semaphore,
}

enum Installed {
    No,
    Outdated,
    Current(Uid),
}

impl Definitions {
    pub fn start(cluster: &Arc<dyn Cluster>, tasks: &mut JoinSet<()>) -> Self {
        let writer = CacheWriter::new(by_name, |crd| (crd.metadata.uid, crd.metadata.generation));
        let definitions =
            Self { cluster: cluster.clone(), installed: writer.cache(), reads: Semaphore::new(READS_AT_ONCE) };
        let is_ours = |event: &Watched| match event {
            Watched::Applied(crd) | Watched::Deleted(crd) => crd.metadata.name.ends_with(GROUP),
            Watched::Listing | Watched::Listed => true,
        };
        tasks.spawn(writer.follow(cluster.watch(Source::Definitions).filter(move |event| ready(is_ours(event)))));
        definitions
    }

    /// Delivers all that happens to a kind, for as long as the engine runs.
    pub async fn follow(&self, definition: &dyn Definition, mut deliver: impl FnMut(KindEvent)) -> Infallible {
        let (names, mut all) = (definition.names(), self.installed.clone());
        let (name, outdated) = (schema::name(names), METRICS.crd_outdated(names.kind));
        let (mut checked, mut watched, mut events) = (None, None, stream::pending().boxed());
        loop {
            let version = all.synced().await.get(name.as_str()).cloned();
            if checked.replace(version.clone()).as_ref() != Some(&version) {
                let installed = match version {
                    Some(_) => meanwhile(&mut events, &mut deliver, self.check(definition)).await,
                    None => Installed::No,
                };
                outdated.set(matches!(installed, Installed::Outdated));
                match installed {
                    Installed::Current(uid) if watched.as_ref() == Some(&uid) => {}
                    Installed::Current(uid) => (watched, events) = (Some(uid), self.cluster.watch(Source::Kind(names))),
                    Installed::Outdated => {
                        (watched, events) = (None, stream::pending().boxed());
                        deliver(KindEvent::Outdated);
                    }
                    Installed::No => {
                        tracing::warn!(resource = names.plural, "the CRD is not installed. {INSTALL_CRDS}");
                        (watched, events) = (None, stream::pending().boxed());
                        deliver(KindEvent::Missing);
                    }
                }
            }
            meanwhile(&mut events, &mut deliver, all.changed()).await;
        }
    }

    async fn check(&self, definition: &dyn Definition) -> Installed {
        let (names, _permit) = (definition.names(), self.reads.acquire().await);
        let Some(crd) = self.cluster.definition(names).await else { return Installed::No };
        let pruned = schema::pruned_fields(|| definition.crd(), &crd.spec).join(", ");
        if pruned.is_empty() {
            return Installed::Current(crd.metadata.uid);
        }
        tracing::warn!(
            resource = names.plural,
            "the CRD is older than this release and would prune {pruned}, so {} objects are left alone. {INSTALL_CRDS}",
            names.kind,
        );
        Installed::Outdated
    }
}

/// Delivers events until `other` is done.
async fn meanwhile<T>(
    events: &mut BoxStream<'static, Watched>,
    deliver: &mut impl FnMut(KindEvent),
    other: impl Future<Output = T>,
) -> T {
    let mut other = std::pin::pin!(other);
    loop {
        tokio::select! {
            biased;
            output = &mut other => return output,
            Some(event) = events.next() => deliver(KindEvent::Watched(event)),
        }
    }
}
