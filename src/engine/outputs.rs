//! Keeps the ConfigMaps that `writeOutputsTo` asks for.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use futures::{StreamExt, stream};
use tokio::{sync::Notify, task::JoinSet};

use super::{
    Problem, Result,
    cluster::{ApiError, Cluster, ConfigMapWrite, Document, Metadata, ObjectId, Source, Uid},
    mirror::{Mirror, mirror},
};
use crate::api::{Outputs, Reason, Scalar};

type Data = BTreeMap<String, String>;

/// A ConfigMap that bears our label.
struct Written {
    name: Arc<str>,
    uid: Uid,
    owner: Option<Uid>,
    data: Data,
}

pub struct ConfigMaps {
    cluster: Arc<dyn Cluster>,
    written: Mirror<Written>,
    /// The watch waits for the first object that asks, so that no right to ConfigMaps is needed until then.
    wanted: Arc<Notify>,
}

/// The ConfigMaps as last seen, by owner. It only saves calls: nothing is overwritten on its word.
pub struct Survey<'a> {
    maps: &'a ConfigMaps,
    by_owner: HashMap<Uid, Vec<Arc<Written>>>,
}

impl ConfigMaps {
    pub fn start(cluster: &Arc<dyn Cluster>, tasks: &mut JoinSet<()>) -> Self {
        let wanted = Arc::new(Notify::new());
        let (signal, watcher) = (wanted.clone(), cluster.clone());
        let events = stream::once(async move {
            signal.notified().await;
            watcher.watch(Source::Outputs)
        });
        let (written, follow) =
            mirror(events.flatten().boxed(), Metadata::address, |Document { metadata, data, .. }| {
                let owner = metadata.owner_references.first().map(|owner| owner.uid.clone());
                Written { name: metadata.name, uid: metadata.uid, owner, data }
            });
        tasks.spawn(follow);
        Self { cluster: cluster.clone(), written, wanted }
    }

    pub fn survey(&self) -> Survey<'_> {
        let (snapshot, mut by_owner) = (self.written.borrow().clone(), HashMap::<_, Vec<_>>::new());
        for written in snapshot.iter().flat_map(|snapshot| snapshot.values()) {
            written.owner.iter().for_each(|owner| by_owner.entry(owner.clone()).or_default().push(written.clone()));
        }
        Survey { maps: self, by_owner }
    }
}

impl Survey<'_> {
    pub fn has_any(&self, owner: &ObjectId) -> bool {
        self.by_owner.contains_key(&owner.uid)
    }

    /// With no outputs the ConfigMap stays as it is, since pods may depend on it.
    pub async fn keep(&self, owner: &ObjectId, name: Option<&Arc<str>>, outputs: &Outputs) -> Result<()> {
        let owned = self.by_owner.get(&owner.uid).map_or(&[][..], Vec::as_slice);
        if let Some(name) = name {
            self.maps.wanted.notify_one();
            if outputs.is_empty() {
                return Ok(());
            }
            let data: Data = outputs.iter().map(|(key, value)| (key.clone(), Scalar::text_of(value))).collect();
            if !owned.iter().any(|written| written.name == *name && written.data == data) {
                self.write(owner, name, data).await?;
            }
        }
        for Written { name, uid, .. } in owned.iter().map(Arc::as_ref).filter(|written| Some(&written.name) != name) {
            let delete = ConfigMapWrite::Delete { name: name.clone(), uid: uid.clone() };
            match self.maps.cluster.write_config_map(owner, delete).await {
                Ok(()) | Err(ApiError::Superseded) => {}
                Err(error) => return Err(unwritten(name, &error)),
            }
        }
        Ok(())
    }

    async fn write(&self, owner: &ObjectId, name: &Arc<str>, data: Data) -> Result<()> {
        let (cluster, namespace) = (&self.maps.cluster, owner.namespace.as_deref().unwrap_or_default());
        let write = match cluster.read_config_map(namespace, name).await.map_err(|error| unwritten(name, &error))? {
            None => ConfigMapWrite::Create { name: name.clone(), data },
            Some(live) if !live.metadata.owner_references.iter().any(|each| each.uid == owner.uid) => {
                let message = format!(
                    "ConfigMap {name} is not this object's, so the outputs are not written. Name another in \
                     spec.writeOutputsTo, or delete it."
                );
                return Err(Problem::new(Reason::Conflict, message));
            }
            Some(live) if live.data == data => return Ok(()),
            Some(live) => ConfigMapWrite::Replace { seen: live.metadata, data },
        };
        cluster.write_config_map(owner, write).await.map_err(|error| unwritten(name, &error))
    }
}

fn unwritten(name: &str, error: &ApiError) -> Problem {
    let reason = if matches!(error, ApiError::Refused(_)) { Reason::Rejected } else { Reason::Retrying };
    Problem::new(reason, format!("ConfigMap {name} was not written: {error}."))
}
