//! Watches on the API server, in the engine's terms.

use std::{borrow::Cow, collections::BTreeMap, fmt, time::Duration};

use futures::{StreamExt, stream, stream::BoxStream};
use k8s_openapi::{
    ByteString,
    api::core::v1::{Namespace, Secret},
};
use kube::{
    Api, Client, Resource,
    api::{ApiResource, GroupVersionKind, ObjectMeta},
    core::DynamicResourceScope,
    runtime::watcher,
};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    api::{GROUP, VERSION},
    engine::cluster::{Document, Metadata, Source, Watched},
};

const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(1);
/// A page is held whole while it is parsed, so this bounds the peak of memory.
const PAGE_SIZE: u32 = 250;

pub fn watch(client: Client, namespace: &str, source: Source) -> BoxStream<'static, Watched> {
    let config = watcher::Config::default().page_size(PAGE_SIZE);
    let (resource, config) = match source {
        Source::Kind(names) => (
            ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(GROUP, VERSION, names.kind), names.plural),
            config,
        ),
        Source::Namespaces => (ApiResource::erase::<Namespace>(&()), config),
        // Helm keeps its releases in Secrets, which are large and of no use here.
        Source::Secrets => (ApiResource::erase::<Secret>(&()), config.fields("type!=helm.sh/release.v1")),
    };
    let api = match source {
        Source::Secrets => Api::<Wire>::namespaced_with(client, namespace, &resource),
        Source::Kind(_) | Source::Namespaces => Api::all_with(client, &resource),
    };
    let feed =
        Feed { events: watcher(api, config).boxed(), plural: resource.plural, last_error: None, must_pause: false };
    stream::unfold(feed, |mut feed| async move { Some((feed.next().await?, feed)) }).boxed()
}

struct Feed {
    events: BoxStream<'static, watcher::Result<watcher::Event<Wire>>>,
    plural: String,
    /// Kept so that a lasting error is logged once.
    last_error: Option<String>,
    must_pause: bool,
}

impl Feed {
    async fn next(&mut self) -> Option<Watched> {
        loop {
            if std::mem::take(&mut self.must_pause) {
                tokio::time::sleep(PAUSE_AFTER_ERROR).await;
            }
            match self.events.next().await? {
                Ok(event) => {
                    self.last_error.take_if(|_| !matches!(event, watcher::Event::Init));
                    return Some(convert(event));
                }
                Err(watcher::Error::InitialListFailed(kube::Error::Api(status))) if status.code == 404 => {
                    self.failed(
                        "the CRD is not installed; run: moorline crds | kubectl apply --server-side -f -".into(),
                    );
                    return Some(Watched::Listed);
                }
                Err(error) => self.failed(error.to_string()),
            }
        }
    }

    fn failed(&mut self, message: String) {
        if self.last_error.as_ref() != Some(&message) {
            tracing::warn!(resource = self.plural, "cannot watch: {message}");
        }
        (self.last_error, self.must_pause) = (Some(message), true);
    }
}

fn convert(event: watcher::Event<Wire>) -> Watched {
    match event {
        watcher::Event::Init => Watched::Listing,
        watcher::Event::InitDone => Watched::Listed,
        watcher::Event::Apply(object) | watcher::Event::InitApply(object) => Watched::Applied(object.into()),
        watcher::Event::Delete(object) => Watched::Deleted(object.into()),
    }
}

/// Any object, in the shape that kube's watcher needs.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: ObjectMeta,
    spec: Value,
    status: Value,
    data: BTreeMap<String, ByteString>,
}

impl From<Wire> for Box<Document> {
    fn from(Wire { metadata, spec, status, data }: Wire) -> Self {
        let metadata = Metadata {
            name: metadata.name.unwrap_or_default().into(),
            namespace: metadata.namespace.map(Into::into),
            uid: metadata.uid.unwrap_or_default().into(),
            resource_version: metadata.resource_version.unwrap_or_default(),
            generation: metadata.generation.unwrap_or_default(),
            creation_timestamp: metadata.creation_timestamp.map(|time| time.0).unwrap_or_default(),
            deletion_timestamp: metadata.deletion_timestamp.map(|time| time.0),
            finalizers: metadata.finalizers.unwrap_or_default(),
            labels: metadata.labels.unwrap_or_default(),
            annotations: metadata.annotations.unwrap_or_default(),
        };
        Box::new(Document { metadata, spec, status, data })
    }
}

// Written out, since a derived one would print the data of Secrets.
impl fmt::Debug for Wire {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.metadata.name.fmt(f)
    }
}

impl Resource for Wire {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        (&resource.kind).into()
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        (&resource.group).into()
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        (&resource.version).into()
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        (&resource.plural).into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
