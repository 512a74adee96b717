//! What the providers' tasks share.

use std::{collections::HashMap, sync::Arc};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::watch;

use super::view::{ProviderView, Providers};
use crate::{
    api::ProviderStatus,
    engine::{
        error::{Problem, Result},
        kind::Provider,
        kube::{Document, ObjectId, parse_spec},
    },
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

impl<P: Provider> ProviderObject<P> {
    pub fn parse(Document { metadata, spec, status, .. }: Document) -> Self {
        let status = Option::<ProviderStatus>::deserialize(&status);
        let spec = match &status {
            Ok(_) => parse_spec(&spec).map(Arc::new),
            Err(error) => Err(Problem::invalid(format!(
                "status cannot be read: {error}. If a newer release wrote it, run that release again."
            ))),
        };
        Self {
            id: metadata.id(P::NAMES),
            version: metadata.version(),
            generation: metadata.generation,
            created: metadata.creation_timestamp,
            requested_at: metadata.annotations.requested_at,
            spec,
            status: status.ok().flatten().unwrap_or_default(),
        }
    }
}

pub struct ProviderRegistry<P: Provider> {
    pub views: watch::Sender<Option<Providers<P>>>,
    /// Which provider serves each cluster id.
    pub clusters: Mutex<HashMap<String, Arc<str>>>,
}

impl<P: Provider> ProviderRegistry<P> {
    pub fn publish(&self, name: &Arc<str>, view: ProviderView<P>) {
        self.views.send_modify(|views| {
            // A task that is being stopped must not bring its provider back.
            if let Some(Providers::Known(views)) = views
                && let Some(current) = Arc::make_mut(views).get_mut(name)
                && Arc::ptr_eq(&current.health, &view.health)
            {
                *current = Arc::new(view);
            }
        });
    }

    /// Makes `name` the provider of this cluster, or returns the provider that already is.
    pub fn serve_cluster(&self, name: &Arc<str>, cluster_id: &str) -> Result<(), Arc<str>> {
        let mut clusters = self.clusters.lock();
        let serving = clusters.entry(cluster_id.to_owned()).or_insert_with(|| name.clone()).clone();
        if serving != *name {
            return Err(serving);
        }
        clusters.retain(|id, provider| provider != name || id == cluster_id);
        Ok(())
    }
}
