//! The requests that write the ConfigMaps of outputs.

use http::{Method, Request, header::CONTENT_TYPE};
use serde_json::json;

use crate::{
    api::{GROUP, VERSION},
    engine::cluster::{ConfigMapWrite, ObjectId},
};

/// Lets the watch leave out everyone else's ConfigMaps.
pub const LABEL: &str = "moorline.dev/outputs";

pub fn request(owner: &ObjectId, write: ConfigMapWrite) -> http::Result<Request<Vec<u8>>> {
    let collection = format!("/api/v1/namespaces/{}/configmaps", owner.namespace.as_deref().unwrap_or_default());
    let (method, path, body) = match write {
        ConfigMapWrite::Create { name, data } => {
            let owner = json!({
                "apiVersion": format!("{GROUP}/{VERSION}"), "kind": owner.names.kind, "name": owner.name,
                "uid": owner.uid, "controller": true,
            });
            let metadata = json!({"name": name, "labels": {LABEL: "true"}, "ownerReferences": [owner]});
            (Method::POST, collection, json!({"metadata": metadata, "data": data}))
        }
        ConfigMapWrite::Replace { seen, data } => {
            let patch = json!([
                {"op": "replace", "path": "/metadata/resourceVersion", "value": seen.resource_version},
                {"op": "add", "path": "/data", "value": data},
            ]);
            (Method::PATCH, format!("{collection}/{}", seen.name), patch)
        }
        ConfigMapWrite::Delete { name, uid } => {
            (Method::DELETE, format!("{collection}/{name}"), json!({"preconditions": {"uid": uid}}))
        }
    };
    let content_type = if method == Method::PATCH { "application/json-patch+json" } else { "application/json" };
    let request = Request::builder().method(method).uri(format!("{path}?fieldManager=moorline"));
    request.header(CONTENT_TYPE, content_type).body(body.to_string().into_bytes())
}
