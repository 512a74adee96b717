//! Watches on the API server, in the engine's terms.

use std::{borrow::Cow, fmt, sync::Arc, time::Duration};

use futures::{StreamExt, stream, stream::BoxStream};
use k8s_openapi::{
    api::core::v1::{ConfigMap, Namespace, Secret},
    apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition,
};
use kube::{
    Api, Client, Resource,
    api::{ApiResource, GroupVersionKind, ObjectMeta},
    core::DynamicResourceScope,
    runtime::{
        utils::Backoff,
        watcher::{self, DefaultBackoff, watcher},
    },
};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::value::RawValue;
use tokio::time::{sleep, timeout};

use super::{
    leadership::{Leadership, Unsynced},
    requests::{OUTPUTS_LABEL, PAGE_SIZE, TIMEOUT},
};
use crate::{
    api::{GROUP, VERSION},
    engine::kube::{Document, Source, Watched, decode},
    metrics::{Flag, METRICS},
};

/// Even the metadata of a CRD can hold a copy of all of it.
const CRD_PAGE_SIZE: u32 = 50;
/// Pages shrink to this if they take too long, since a tenant can make each object a megabyte.
const LEAST_PAGE_SIZE: u32 = 15;
/// kube does not say when a watch has started, so after a failure one counts as started once it has lasted this long.
const PROBATION: Duration = Duration::from_secs(2);

type Events = BoxStream<'static, watcher::Result<Watched>>;

pub fn watch(
    client: Client,
    namespace: &str,
    source: Source,
    leadership: &Arc<Leadership>,
) -> BoxStream<'static, Watched> {
    let config = watcher::Config::default();
    let page_size = if matches!(source, Source::Definitions) { CRD_PAGE_SIZE } else { PAGE_SIZE };
    let (resource, config) = match source {
        Source::Kind(names) => (
            ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(GROUP, VERSION, names.kind), names.plural),
            config,
        ),
        Source::Definitions => (ApiResource::erase::<CustomResourceDefinition>(&()), config),
        Source::Namespaces => (ApiResource::erase::<Namespace>(&()), config),
        // Helm keeps its releases in Secrets, which are large and of no use here.
        Source::Secrets | Source::SecretVersions => {
            (ApiResource::erase::<Secret>(&()), config.fields("type!=helm.sh/release.v1"))
        }
        Source::Outputs => (ApiResource::erase::<ConfigMap>(&()), config.labels(OUTPUTS_LABEL)),
    };
    let name = if matches!(source, Source::SecretVersions) { "tenantsecrets".into() } else { resource.plural.clone() };
    let namespace = namespace.to_owned();
    let start = move |page_size| {
        let config = config.clone().page_size(page_size);
        match source {
            Source::Definitions | Source::SecretVersions => {
                events::<true>(Api::all_with(client.clone(), &resource), &config)
            }
            Source::Secrets => events::<false>(Api::namespaced_with(client.clone(), &namespace, &resource), &config),
            _ => events::<false>(Api::all_with(client.clone(), &resource), &config),
        }
    };
    let mut watch = Watch {
        events: start(page_size),
        page_size,
        start: Box::new(start),
        synced: METRICS.watch_synced(leadership.family, &name),
        name,
        // Outputs are written without their watch too.
        leadership: (!matches!(source, Source::Outputs)).then(|| leadership.clone()),
        unsynced: None,
        is_listing: true,
        pauses: DefaultBackoff::default(),
        last_error: None,
        has_failed_to_watch: false,
    };
    watch.set_synced(false);
    stream::unfold(watch, |mut watch| async move { Some((watch.next().await?, watch)) }).boxed()
}

fn events<const METADATA: bool>(api: Api<Item<METADATA>>, config: &watcher::Config) -> Events {
    let convert = |event| match event {
        watcher::Event::Init => Watched::Listing,
        watcher::Event::InitDone => Watched::Listed,
        watcher::Event::Apply(Item { document, .. }) | watcher::Event::InitApply(Item { document, .. }) => {
            Watched::Applied(document)
        }
        watcher::Event::Delete(Item { document, .. }) => Watched::Deleted(document),
    };
    watcher(api, config.clone()).map(move |event| event.map(convert)).boxed()
}

struct Watch {
    name: String,
    start: Box<dyn Fn(u32) -> Events + Send>,
    events: Events,
    page_size: u32,
    synced: Flag,
    /// `None` for a watch that has no say in whether the process is ready.
    leadership: Option<Arc<Leadership>>,
    unsynced: Option<Unsynced>,
    is_listing: bool,
    pauses: DefaultBackoff,
    /// Kept so that a lasting error is logged once.
    last_error: Option<String>,
    has_failed_to_watch: bool,
}

impl Watch {
    async fn next(&mut self) -> Option<Watched> {
        loop {
            // kube puts no time limit on a list.
            let limit = match (self.is_listing, self.has_failed_to_watch) {
                (true, _) => TIMEOUT,
                (false, true) => PROBATION,
                (false, false) => Duration::MAX,
            };
            let (error, must_list) = match timeout(limit, self.events.next()).await {
                Ok(event) => match event? {
                    Ok(event) => {
                        self.note(&event);
                        return Some(event);
                    }
                    // The usual end of a long watch. kube lists again by itself.
                    Err(watcher::Error::WatchError(status)) if status.code == 410 => (status.message, false),
                    // kube would go on asking from the same version, which may be the very thing that is refused.
                    Err(error @ watcher::Error::WatchStartFailed(kube::Error::Api(_))) => (error.to_string(), true),
                    Err(error) => (error.to_string(), false),
                },
                Err(_) if self.is_listing => {
                    self.page_size = (self.page_size / 4).max(LEAST_PAGE_SIZE);
                    (format!("a page of the list took over {TIMEOUT:?}"), true)
                }
                Err(_) => {
                    self.recovered();
                    continue;
                }
            };
            self.failed(error).await;
            if must_list {
                self.events = (self.start)(self.page_size);
            }
        }
    }

    fn note(&mut self, event: &Watched) {
        match event {
            Watched::Listing => {
                self.is_listing = true;
                self.set_synced(false);
            }
            Watched::Listed => {
                self.is_listing = false;
                if !self.has_failed_to_watch {
                    self.recovered();
                }
            }
            _ if !self.is_listing && self.has_failed_to_watch => self.recovered(),
            _ => {}
        }
    }

    async fn failed(&mut self, error: String) {
        if self.last_error.as_ref() != Some(&error) {
            tracing::warn!(resource = self.name, "cannot watch: {error}");
        }
        self.last_error = Some(error);
        self.has_failed_to_watch |= !self.is_listing;
        self.set_synced(false);
        let pause = self.pauses.next().unwrap_or(TIMEOUT);
        sleep(pause).await;
    }

    fn recovered(&mut self) {
        (self.last_error, self.has_failed_to_watch) = (None, false);
        self.pauses.reset();
        self.set_synced(true);
    }

    fn set_synced(&mut self, is_synced: bool) {
        self.synced.set(is_synced);
        self.unsynced = self.leadership.as_ref().filter(|_| !is_synced).map(|leadership| leadership.unsynced());
    }
}

/// A document, with the little that kube's watcher has to see. With `METADATA` the API server sends nothing else.
#[derive(Clone)]
struct Item<const METADATA: bool> {
    version: ObjectMeta,
    document: Box<Document>,
}

impl<'de, const METADATA: bool> Deserialize<'de> for Item<METADATA> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let document: Box<Document> = decode(&Box::<RawValue>::deserialize(deserializer)?).map_err(D::Error::custom)?;
        let resource_version = Some(document.metadata.resource_version.clone());
        Ok(Self { version: ObjectMeta { resource_version, ..ObjectMeta::default() }, document })
    }
}

// Written out, since a derived one would print the data of Secrets.
impl<const METADATA: bool> fmt::Debug for Item<METADATA> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.document.metadata.name.fmt(f)
    }
}

impl<const METADATA: bool> Resource for Item<METADATA> {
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

    fn metadata_api() -> bool {
        METADATA
    }

    fn meta(&self) -> &ObjectMeta {
        &self.version
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.version
    }
}
