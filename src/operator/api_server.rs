//! The engine's seam, on a real API server.

use std::{error::Error, sync::Arc, time::Duration};

use futures::{FutureExt, TryFutureExt, future::BoxFuture, stream::BoxStream};
use http::{Method, Request, header::CONTENT_TYPE};
use jiff::Timestamp;
use kube::Client;
use serde_json::json;
use tokio::time::timeout;

use super::{config_maps, definitions, recorder::Recorder, standing::Standing, watches};
use crate::{
    api::{GROUP, VERSION},
    engine::{
        Definition, Family, Names,
        cluster::{ApiError, Cluster, ConfigMapWrite, Document, Event, ObjectId, Source, Watched, Write},
    },
};

const TIMEOUT: Duration = Duration::from_secs(15);

pub struct ApiServer {
    client: Client,
    namespace: String,
    recorder: Recorder,
    definitions: Vec<Definition>,
    standing: Arc<Standing>,
}

impl ApiServer {
    pub fn new(client: Client, namespace: String, family: &Family, standing: Arc<Standing>) -> Self {
        let definitions = family.definitions().copied().collect();
        Self { recorder: Recorder::start(client.clone()), client, namespace, definitions, standing }
    }

    fn send(&self, request: http::Result<Request<Vec<u8>>>) -> BoxFuture<'static, Result<Document, ApiError>> {
        let client = self.client.clone();
        let answer = async move {
            let request = request.map_err(|error| ApiError::Refused(error.to_string()))?;
            match timeout(TIMEOUT, client.request(request)).await {
                Ok(Ok(document)) => Ok(document),
                Ok(Err(kube::Error::Api(status))) => Err(match status.code {
                    404 | 409 => ApiError::Superseded,
                    400..500 => ApiError::Refused(status.message),
                    _ => ApiError::Unknown(status.message),
                }),
                Ok(Err(error)) => Err(ApiError::Unknown(error.to_string())),
                Err(elapsed) => Err(ApiError::Unknown(elapsed.to_string())),
            }
        };
        answer.boxed()
    }

    fn read_if_exists(&self, path: String) -> BoxFuture<'static, Result<Option<Document>, ApiError>> {
        let found = self.send(Request::get(path).body(Vec::new())).map(|answer| match answer {
            Err(ApiError::Superseded) => Ok(None),
            answer => answer.map(Some),
        });
        found.boxed()
    }
}

fn path(id: &ObjectId) -> String {
    let namespace = id.namespace.as_ref().map(|namespace| format!("/namespaces/{namespace}")).unwrap_or_default();
    format!("/apis/{GROUP}/{VERSION}{namespace}/{}/{}", id.names.plural, id.name)
}

impl Cluster for ApiServer {
    fn watch(&self, source: Source) -> BoxStream<'static, Watched> {
        let is_watched = |each: &&Definition| matches!(source, Source::Kind(names) if names.kind == each.names.kind);
        let definition = self.definitions.iter().find(is_watched).copied();
        watches::watch(self.client.clone(), &self.namespace, source, definition, self.standing.clone())
    }

    fn write(&self, id: &ObjectId, version: u64, write: Write) -> BoxFuture<'static, Result<Document, ApiError>> {
        let (subresource, field, value) = match write {
            Write::Finalizers(finalizers) => ("", "/metadata/finalizers", json!(finalizers)),
            Write::Status(status) => ("/status", "/status", status),
        };
        // A JSON patch replaces the field whole, and unlike an apply it can never create the object again.
        let patch = json!([
            {"op": "replace", "path": "/metadata/uid", "value": id.uid},
            {"op": "replace", "path": "/metadata/resourceVersion", "value": version.to_string()},
            {"op": "add", "path": field, "value": value},
        ]);
        // Strict, so that a CRD that is too old for the record refuses it and does not prune it.
        let uri = format!("{}{subresource}?fieldManager=moorline&fieldValidation=Strict", path(id));
        let request =
            Request::builder().method(Method::PATCH).uri(uri).header(CONTENT_TYPE, "application/json-patch+json");
        self.send(request.body(patch.to_string().into_bytes()))
    }

    fn read(&self, id: &ObjectId) -> BoxFuture<'static, Result<Document, ApiError>> {
        self.send(Request::get(path(id)).body(Vec::new()))
    }

    fn newest_version(&self, names: &'static Names) -> BoxFuture<'static, Result<u64, ApiError>> {
        let newest = timeout(TIMEOUT, watches::newest_version(self.client.clone(), names));
        let unknown = |cause: &dyn Error| ApiError::Unknown(cause.to_string());
        newest.map(move |answer| answer.map_err(|it| unknown(&it))?.map_err(|it| unknown(&it))).boxed()
    }

    fn read_secret(&self, namespace: &str, name: &str) -> BoxFuture<'static, Result<Option<Document>, ApiError>> {
        self.read_if_exists(format!("/api/v1/namespaces/{namespace}/secrets/{name}"))
    }

    fn read_config_map(&self, namespace: &str, name: &str) -> BoxFuture<'static, Result<Option<Document>, ApiError>> {
        self.read_if_exists(format!("/api/v1/namespaces/{namespace}/configmaps/{name}"))
    }

    fn write_config_map(&self, owner: &ObjectId, write: ConfigMapWrite) -> BoxFuture<'static, Result<(), ApiError>> {
        self.send(config_maps::request(owner, write)).map_ok(drop).boxed()
    }

    fn definition_deleted(&self, names: &'static Names) -> BoxFuture<'static, Result<Option<Timestamp>, ApiError>> {
        let deleted = |found: Option<Document>| found.map_or(Some(Timestamp::MIN), |it| it.metadata.deletion_timestamp);
        self.read_if_exists(definitions::path(names.plural)).map_ok(deleted).boxed()
    }

    fn is_leading(&self) -> bool {
        self.standing.leading_until().is_some()
    }

    fn publish(&self, id: &ObjectId, event: Event) {
        self.recorder.publish(id, event);
    }
}
