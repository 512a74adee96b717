//! Compute's writes. Each takes a request id and answers with an operation, whose failure comes inside an HTTP 200.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use reqwest::Method;
use serde_json::Value;
use uuid::Builder;

use super::ROOT;
use crate::{
    api,
    engine::{
        Failure, Problem, Result,
        exclusive::{Accepted, Answer, Progress},
    },
    google::{
        client::{Call, Client, if_exists},
        service::Service,
    },
};

/// For each resource whose last write got no answer, a hash of that write and its id. Sent again under the same id,
/// it is not carried out twice.
#[derive(Default)]
pub struct RequestIds(Mutex<HashMap<String, (String, String)>>);

impl RequestIds {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, (String, String)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub async fn begin(client: &Client, resource: &str, method: Method, path: &str, body: Option<&Value>) -> Answer {
    let write = api::digest(&format!("{method} {path} {body:?}"));
    let unanswered = client.request_ids.lock().remove(resource).filter(|(earlier, _)| *earlier == write);
    let fresh = || Builder::from_random_bytes(fastrand::u128(..).to_be_bytes()).into_uuid().to_string();
    let (is_repeat, id) = (unanswered.is_some(), unanswered.map_or_else(fresh, |(_, id)| id));
    let call = Call::new(Service::Compute, method, format!("{ROOT}/{path}"));
    let answer = client.call(Call { query: &[("requestId", &id)], body, ..call }).await.and_then(|operation| {
        let name = operation["name"].as_str().filter(|_| operation["status"].is_string());
        name.map(str::to_owned).ok_or_else(|| Failure::Unknown(Problem::retrying("the answer is not an operation.")))
    });
    let is_open = |failure: &Failure| {
        matches!(failure, Failure::Unknown(_)) || (is_repeat && failure.problem().reason.is_outage())
    };
    if answer.as_ref().is_err_and(is_open) {
        client.request_ids.lock().insert(resource.to_owned(), (write, id));
    }
    answer.map(Accepted::Running)
}

/// `region` is its path.
pub async fn poll(client: &Client, region: &str, id: &str) -> Result<Progress> {
    let call = Call::new(Service::Compute, Method::GET, format!("{ROOT}/{region}/operations/{id}"));
    Ok(if_exists(client.call(call).await)?.as_ref().map_or(Progress::Forgotten, progress))
}

pub fn progress(operation: &Value) -> Progress {
    if operation["status"] != "DONE" {
        return Progress::Running;
    }
    if operation["error"].is_null() {
        return Progress::Succeeded;
    }
    let errors = operation["error"]["errors"].as_array().into_iter().flatten();
    let words: Vec<_> =
        errors.flat_map(|error| [&error["code"], &error["message"]]).filter_map(Value::as_str).collect();
    Progress::Failed(if words.is_empty() { "no cause given".into() } else { words.join(": ") })
}
