//! Compute's writes. Each takes a request id and answers with an operation, whose failure comes inside an HTTP 200.

use reqwest::Method;
use serde_json::Value;

use super::ROOT;
use crate::{
    engine::{Failure, Outcome, Problem, Result, resources::Progress},
    google::{
        client::{Call, Client, if_exists},
        service::Service,
    },
    json,
};

/// The causes of failure that can pass with no change to the request.
const PASSING: [&str; 3] = ["RESOURCE_IN_USE_BY_ANOTHER_RESOURCE", "RESOURCE_NOT_READY", "INTERNAL_ERROR"];

pub struct Write<'a> {
    /// The path of the resource, and what the last read showed of it.
    pub resource: (&'a str, Option<&'a Value>),
    pub method: Method,
    pub path: String,
    pub body: Option<Value>,
}

pub async fn begin(client: &Client, Write { resource, method, path, body }: Write<'_>) -> Result<Outcome, Failure> {
    let request = client.request_ids.take(resource, &format!("{method} {path} {body:?}"));
    let call = Call::new(Service::Compute, method, format!("{ROOT}/{path}"));
    let answer = client.call(Call { query: &[("requestId", &request.id)], body: body.as_ref(), ..call }).await;
    let answer = answer.and_then(|operation| {
        let name = operation["name"].as_str().filter(|_| operation["status"].is_string());
        name.map(str::to_owned).ok_or_else(|| {
            Failure::Unknown(Problem::retrying("the response is not an operation. Check the provider's endpoints."))
        })
    });
    client.request_ids.answered(resource.0, request, answer.as_ref().err());
    answer.map(Outcome::Running)
}

/// `region` is its path. `None` if Compute no longer knows the operation.
pub async fn poll(client: &Client, region: &str, id: &str) -> Result<Option<Progress>> {
    let call = Call::new(Service::Compute, Method::GET, format!("{ROOT}/{region}/operations/{id}"));
    Ok(if_exists(client.call(call).await)?.as_ref().map(progress))
}

pub fn progress(operation: &Value) -> Progress {
    if operation["status"] != "DONE" {
        return Progress::Running;
    }
    if operation["error"].is_null() {
        return Progress::Succeeded;
    }
    let errors = json::items(&operation["error"]["errors"]);
    let words: Vec<_> = errors.iter().flat_map(|it| [&it["code"], &it["message"]]).filter_map(Value::as_str).collect();
    match errors {
        _ if words.is_empty() => Progress::failed("no cause given"),
        all if all.iter().all(|it| PASSING.contains(&json::text(it, "code"))) => {
            Progress::failed_for_now(&words.join(": "))
        }
        _ => Progress::failed(&words.join(": ")),
    }
}
