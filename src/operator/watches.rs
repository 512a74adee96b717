//! Watches on the API server, in the engine's terms.

use std::{borrow::Cow, collections::BTreeMap, fmt, sync::Arc, time::Duration};

use futures::{StreamExt, TryStreamExt, stream, stream::BoxStream};
use k8s_openapi::api::core::v1::{ConfigMap, Namespace, Secret};
use kube::{
    Api, Client, Resource,
    api::{ApiResource, GroupVersionKind, ListParams, ObjectMeta},
    core::{DynamicResourceScope, PartialObjectMeta},
    runtime::watcher,
};
use serde::Deserialize;
use serde_json::Value;

use super::{
    config_maps, definitions,
    standing::{Listing, Standing},
};
use crate::{
    api::{GROUP, VERSION},
    engine::{
        Definition, Names,
        cluster::{Document, Metadata, Owner, Source, Watched},
    },
    metrics::METRICS,
};

const INSTALL_CRDS: &str = "Run: moorline crds | kubectl apply --server-side --force-conflicts -f -";
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(1);
/// A page is held whole while it is parsed, so this bounds the peak of memory.
const PAGE_SIZE: u32 = 250;

pub fn watch(
    client: Client,
    namespace: &str,
    source: Source,
    definition: Option<Definition>,
    standing: Arc<Standing>,
) -> BoxStream<'static, Watched> {
    let config = watcher::Config::default().page_size(PAGE_SIZE);
    let (resource, config) = match source {
        Source::Kind(names) => (resource_of(names), config),
        Source::Namespaces => (ApiResource::erase::<Namespace>(&()), config),
        // Helm keeps its releases in Secrets, which are large and of no use here.
        Source::Secrets | Source::SecretVersions => {
            (ApiResource::erase::<Secret>(&()), config.fields("type!=helm.sh/release.v1"))
        }
        Source::Outputs => (ApiResource::erase::<ConfigMap>(&()), config.labels(config_maps::LABEL)),
    };
    let api = match source {
        Source::Secrets => Api::<Wire>::namespaced_with(client.clone(), namespace, &resource),
        _ => Api::all_with(client.clone(), &resource),
    };
    let events = match source {
        Source::SecretVersions => versions_only(Api::all(client.clone()), config),
        _ => watcher(api, config).boxed(),
    };
    // Outputs are written without their watch too.
    let standing = (!matches!(source, Source::Outputs)).then_some(standing);
    let feed = Feed {
        events,
        plural: resource.plural,
        listing: standing.as_deref().map(Standing::begin_listing),
        next_step: Step::Read,
        last_error: None,
        client,
        definition,
        standing,
    };
    stream::unfold(feed, |mut feed| async move { Some((feed.next().await?, feed)) }).boxed()
}

fn resource_of(names: &Names) -> ApiResource {
    ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(GROUP, VERSION, names.kind), names.plural)
}

pub async fn newest_version(client: Client, names: &'static Names) -> kube::Result<u64> {
    let api = Api::<Wire>::all_with(client, &resource_of(names));
    let (mut page, mut newest) = (ListParams::default().limit(PAGE_SIZE), 0);
    loop {
        let list = match api.list_metadata(&page).await {
            Err(kube::Error::Api(status)) if status.code == 404 => return Ok(0),
            list => list?,
        };
        let versions = list.items.iter().filter_map(|it| it.metadata.resource_version.as_ref()?.parse().ok());
        newest = versions.fold(newest, u64::max);
        page.continue_token = list.metadata.continue_.filter(|token| !token.is_empty());
        if page.continue_token.is_none() {
            return Ok(newest);
        }
    }
}

type Events = BoxStream<'static, watcher::Result<watcher::Event<Wire>>>;

/// The API server sends metadata alone. Annotations go as well, since `kubectl apply` copies a Secret's data there.
fn versions_only(api: Api<PartialObjectMeta<Secret>>, config: watcher::Config) -> Events {
    let wire = |secret: PartialObjectMeta<Secret>| Wire {
        metadata: ObjectMeta { annotations: None, ..secret.metadata },
        ..Wire::default()
    };
    let convert = move |event| match event {
        watcher::Event::Init => watcher::Event::Init,
        watcher::Event::InitDone => watcher::Event::InitDone,
        watcher::Event::Apply(secret) | watcher::Event::InitApply(secret) => watcher::Event::Apply(wire(secret)),
        watcher::Event::Delete(secret) => watcher::Event::Delete(wire(secret)),
    };
    watcher(api, config).map_ok(convert).boxed()
}

struct Feed {
    events: Events,
    plural: String,
    client: Client,
    definition: Option<Definition>,
    /// `None` for a watch that has no say in whether the process is ready.
    standing: Option<Arc<Standing>>,
    /// Keeps the process from being ready. A CRD that is missing or old does not: the other kinds work.
    listing: Option<Listing>,
    next_step: Step,
    /// Kept so that a lasting error is logged once.
    last_error: Option<String>,
}

enum Step {
    Read,
    Pause,
    CheckDefinition,
}

impl Drop for Feed {
    /// A process that no longer leads no longer knows.
    fn drop(&mut self) {
        if let Some(definition) = self.definition {
            METRICS.crd_outdated.remove(&[("kind", definition.names.kind)]);
        }
    }
}

impl Feed {
    async fn next(&mut self) -> Option<Watched> {
        loop {
            match std::mem::replace(&mut self.next_step, Step::Read) {
                Step::Read => {}
                Step::Pause => tokio::time::sleep(PAUSE_AFTER_ERROR).await,
                Step::CheckDefinition => self.wait_for_definition().await,
            }
            match self.events.next().await? {
                Ok(watcher::Event::Init) => {
                    self.next_step = Step::CheckDefinition;
                    return Some(Watched::Listing);
                }
                Ok(event) => {
                    self.listing.take_if(|_| matches!(event, watcher::Event::InitDone));
                    self.last_error = None;
                    return Some(convert(event));
                }
                Err(watcher::Error::InitialListFailed(kube::Error::Api(status))) if status.code == 404 => {
                    self.failed(format!("the CRD is not installed. {INSTALL_CRDS}"));
                    self.listing = None;
                    return Some(Watched::Listed);
                }
                Err(error) => {
                    if matches!(error, watcher::Error::InitialListFailed(_)) {
                        self.listing = self.standing.as_deref().map(Standing::begin_listing);
                    }
                    self.failed(error.to_string());
                }
            }
        }
    }

    /// Holds the listing back, and with it every pass for this kind, while the CRD would prune part of the record.
    async fn wait_for_definition(&mut self) {
        let Some(Definition { names, crd }) = self.definition else { return };
        let outdated = METRICS.crd_outdated.get_or_create_owned(&[("kind", names.kind)]);
        loop {
            match definitions::pruned_fields(&self.client, names.plural, crd).await {
                Ok(fields) if fields.is_empty() => break,
                Ok(fields) => {
                    outdated.set(1);
                    self.listing = None;
                    let (kind, fields) = (names.kind, fields.join(", "));
                    self.failed(format!(
                        "the CRD is older than this release and would prune {fields}, so {kind} objects are left \
                         alone. {INSTALL_CRDS}"
                    ));
                }
                Err(error) => self.failed(error),
            }
            tokio::time::sleep(PAUSE_AFTER_ERROR).await;
        }
        outdated.set(0);
        self.next_step = Step::Read;
    }

    fn failed(&mut self, message: String) {
        if self.last_error.as_ref() != Some(&message) {
            tracing::warn!(resource = self.plural, "cannot watch: {message}");
        }
        (self.last_error, self.next_step) = (Some(message), Step::Pause);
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
    data: BTreeMap<String, String>,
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
            owner_references: metadata
                .owner_references
                .into_iter()
                .flatten()
                .map(|it| Owner { uid: it.uid.into() })
                .collect(),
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
