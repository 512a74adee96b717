//! Checks that an installed CRD can hold all that this release records.

use std::time::Duration;

use http::Request;
use kube::Client;
use serde_json::Value;
use tokio::time::timeout;

use crate::api::{GROUP, VERSION};

const TIMEOUT: Duration = Duration::from_secs(15);

pub fn path(plural: &str) -> String {
    format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{plural}.{GROUP}")
}

/// The fields of status that the installed CRD would prune; none if it is not installed.
pub async fn pruned_fields(client: &Client, plural: &str, ours: fn() -> Value) -> Result<Vec<String>, String> {
    let request = Request::get(path(plural)).body(Vec::new()).map_err(|error| error.to_string())?;
    let installed: Value = match timeout(TIMEOUT, client.request(request)).await.map_err(|error| error.to_string())? {
        Err(kube::Error::Api(status)) if status.code == 404 => return Ok(Vec::new()),
        answer => answer.map_err(|error| error.to_string())?,
    };
    Ok(missing(status_schema(&ours()), status_schema(&installed), "status"))
}

fn status_schema(crd: &Value) -> &Value {
    let served = crd["spec"]["versions"].as_array().into_iter().flatten().find(|version| version["name"] == VERSION);
    &served.unwrap_or(&Value::Null)["schema"]["openAPIV3Schema"]["properties"]["status"]
}

fn missing(ours: &Value, theirs: &Value, path: &str) -> Vec<String> {
    if ours.is_null() || theirs["x-kubernetes-preserve-unknown-fields"] == true {
        return Vec::new();
    }
    if theirs.is_null() {
        return vec![path.to_owned()];
    }
    let fields = ours["properties"].as_object().into_iter().flatten();
    let in_fields =
        fields.flat_map(|(name, field)| missing(field, &theirs["properties"][name], &format!("{path}.{name}")));
    in_fields.chain(missing(&ours["items"], &theirs["items"], path)).collect()
}
