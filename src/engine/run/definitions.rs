//! Starts a kind's watch when its CRD is installed and up to date, and stops it when that ends.

use std::{convert::Infallible, future::ready, sync::Arc};

use futures::{StreamExt, stream, stream::BoxStream};
use tokio::{task::JoinSet, time::sleep};

use crate::{
    api::GROUP,
    engine::{
        kind::{Definition, schema},
        kube::{Cache, CacheWriter, Cluster, Document, Snapshot, Source, Uid, Watched, by_name},
        plan::retry_delay,
    },
    json,
    metrics::METRICS,
};

pub const INSTALL_CRDS: &str = "Run: moorline crds | kubectl apply --server-side --force-conflicts -f -";

fn how_to_upgrade(definition: &dyn Definition) -> String {
    match definition.service() {
        Some(service) => format!(
            "Upgrade the chart with {service} in googleServices, or run: moorline crds --services {service} \
             | kubectl apply --server-side --force-conflicts -f -"
        ),
        None => INSTALL_CRDS.to_owned(),
    }
}

pub enum KindEvent {
    Watched(Watched),
    /// Its CRD is not installed, so it has no objects.
    Missing,
    /// Its CRD is installed but cannot be read, so it may have objects that are out of view.
    NotServed,
    /// Its CRD would prune some of spec or status, so its objects cannot be trusted.
    Outdated,
}

pub struct Definitions {
    cluster: Arc<dyn Cluster>,
    /// The version of each of our CRDs.
    installed: Cache<Snapshot<u64>>,
}

enum Installed {
    No,
    /// The watch has it, but the API server does not serve it, as when one of its names is taken.
    NotServed,
    Outdated,
    Current(Uid),
}

impl Definitions {
    pub fn start(cluster: &Arc<dyn Cluster>, tasks: &mut JoinSet<()>) -> Self {
        let writer = CacheWriter::new(by_name, |crd| crd.metadata.version());
        let definitions = Self { cluster: cluster.clone(), installed: writer.cache() };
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
        let mut failures = 0;
        loop {
            let version = all.synced().await.get(name.as_str()).cloned();
            if checked.replace(version.clone()).as_ref() != Some(&version) {
                let installed = match version {
                    Some(_) => meanwhile(&mut events, &mut deliver, self.check(definition)).await,
                    None => Installed::No,
                };
                outdated.set(matches!(installed, Installed::Outdated));
                failures = if matches!(installed, Installed::NotServed) { failures + 1 } else { 0 };
                match installed {
                    Installed::Current(uid) if watched.as_ref() == Some(&uid) => {}
                    Installed::Current(uid) => (watched, events) = (Some(uid), self.cluster.watch(Source::Kind(names))),
                    Installed::Outdated => {
                        (watched, events) = (None, stream::pending().boxed());
                        deliver(KindEvent::Outdated);
                    }
                    Installed::No | Installed::NotServed => {
                        match failures {
                            // Its service was not chosen.
                            0 if definition.service().is_some() => {}
                            0 => tracing::warn!(resource = names.plural, "the CRD is not installed. {INSTALL_CRDS}"),
                            // Every new CRD is like this for a moment.
                            1 | 2 => {}
                            _ => tracing::warn!(resource = names.plural, "the CRD is not served. See its conditions"),
                        }
                        (watched, events) = (None, stream::pending().boxed());
                        deliver(if failures == 0 { KindEvent::Missing } else { KindEvent::NotServed });
                    }
                }
            }
            tokio::select! {
                biased;
                () = meanwhile(&mut events, &mut deliver, all.changed()) => {}
                () = sleep(retry_delay(failures)), if failures > 0 => checked = None,
            }
        }
    }

    async fn check(&self, definition: &dyn Definition) -> Installed {
        let names = definition.names();
        let Some(crd) = self.cluster.definition(names).await.filter(is_established) else {
            return Installed::NotServed;
        };
        let pruned = schema::pruned_fields(|| definition.crd(), &crd.spec).join(", ");
        if pruned.is_empty() {
            return Installed::Current(crd.metadata.uid);
        }
        tracing::warn!(
            resource = names.plural,
            "the CRD is older than this release and would prune {pruned}, so {} objects are left alone. {}",
            names.kind,
            how_to_upgrade(definition),
        );
        Installed::Outdated
    }
}

fn is_established(crd: &Document) -> bool {
    json::items(&crd.status["conditions"]).iter().any(|it| it["type"] == "Established" && it["status"] == "True")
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
