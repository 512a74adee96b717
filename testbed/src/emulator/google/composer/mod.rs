//! Composer environments and their operations.
//!
//! A package whose name starts with `missing` fails to install. A network named so fails a creation, and leaves the
//! environment in ERROR.

mod create;
mod fields;
mod patch;

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Answer, Google, error, has_part_starting, invalid};
use crate::emulator::{
    Reply, Request, Service,
    json::{at, matches, text, uuid},
};

const TYPES: &str = "type.googleapis.com/google.cloud.orchestration.airflow.service.v1";
/// Small, so that a client that reads only one page is found out.
const PAGE_SIZE: usize = 2;

pub struct Composer {
    /// How long an operation takes. It applies to those already running too.
    pub operation_time: Duration,
    /// Makes creations fail, as a lack of capacity would.
    pub out_of_capacity: bool,
    /// The gRPC code with which creations and updates fail, by the id of their environment.
    pub failing: BTreeMap<String, u8>,
    pub environments: BTreeMap<String, Value>,
    operations: Vec<Operation>,
}

struct Operation {
    document: Value,
    began: Instant,
    /// The environment as it will then be; `None` if it will be gone.
    result: Option<Value>,
    failure: Option<Failure>,
}

/// A gRPC code, and a message.
type Failure = (u8, String);

const INVALID_ARGUMENT: u8 = 3;

impl Default for Composer {
    fn default() -> Self {
        Self {
            operation_time: Duration::from_secs(2),
            out_of_capacity: false,
            failing: BTreeMap::new(),
            environments: BTreeMap::new(),
            operations: Vec::new(),
        }
    }
}

impl Composer {
    pub fn forget_operations(&mut self) {
        for operation in &mut self.operations {
            operation.document["name"] = Value::Null;
        }
    }

    pub fn answer(&mut self, project: &str, region: &str, rest: &[&str], request: &Request) -> Answer {
        self.finish_operations();
        if project.starts_with("missing") {
            return Err(Google::error(403, &format!("Permission denied on resource project {project}.")));
        }
        let parent = format!("projects/{project}/locations/{region}");
        let name = format!("{parent}/{}", rest.join("/"));
        let under = |document: &&Value| text(document, "name").starts_with(&format!("{name}/"));
        let mut operations = self.operations.iter().map(|operation| &operation.document);
        match (request.method.as_str(), rest) {
            ("POST", ["environments"]) => self.create(&parent, &request.body),
            ("GET", ["environments"]) => page("environments", self.environments.values().filter(under), request),
            ("GET", ["environments", _]) => self.find(&name).cloned(),
            ("PATCH", ["environments", _]) => self.patch(&name, request),
            ("DELETE", ["environments", _]) => self.delete(&name),
            ("GET", ["operations"]) => page("operations", operations.filter(under), request),
            ("GET", ["operations", _]) => {
                let found = operations.find(|operation| operation["name"] == name).cloned();
                found.ok_or_else(|| Google::error(404, &format!("No such operation found: {name}")))
            }
            _ => Err(Reply::new(404, Value::Null)),
        }
    }

    fn find(&self, name: &str) -> Result<&Value, Reply> {
        self.environments.get(name).ok_or_else(|| Google::error(404, &format!("No such environment found: {name}")))
    }

    fn create(&mut self, parent: &str, body: &Value) -> Answer {
        fields::check(body)?;
        let name = text(body, "name");
        let id = name.strip_prefix(&format!("{parent}/environments/")).unwrap_or_default();
        if !matches("[a-z]([-a-z0-9]{0,62}[a-z0-9])?", id) {
            return Err(invalid(format!("The environment name {name:?} is not valid under {parent}.")));
        }
        if self.environments.contains_key(name) {
            return Err(error(409, "ALREADY_EXISTS", format!("Environment {name} already exists.")));
        }
        let mut created = create::environment(body)?;
        let network = text(&created, "config.nodeConfig.network");
        let failure = match has_part_starting(network, "missing") {
            true => Some(format!("The network {network} was not found.")),
            false => self.out_of_capacity.then(|| "The region does not have enough resources available.".to_owned()),
        };
        let failure = self.failure(name, failure);
        let pending = create::while_creating(&created);
        if failure.is_some() {
            created = pending.clone();
            created["state"] = json!("ERROR");
        }
        Ok(self.begin("CREATE", pending, Some(created), failure))
    }

    fn patch(&mut self, name: &str, request: &Request) -> Answer {
        fields::check(&request.body)?;
        let mut current = self.find(name)?.clone();
        if current["state"] != "RUNNING" {
            let state = text(&current, "state");
            let message = format!("Cannot update environment in state {state}. Environment must be in RUNNING state.");
            return Err(error(400, "FAILED_PRECONDITION", message));
        }
        let mask = request.query.get("updateMask").ok_or_else(|| invalid("An update mask is required."))?;
        let patched = patch::apply(&current, mask, &request.body)?;
        let packages = at(&patched, "config.softwareConfig.pypiPackages").as_object();
        let failure = packages.into_iter().flatten().find(|(package, _)| package.starts_with("missing"));
        let failure = failure
            .map(|(package, _)| format!("Failed to install Python packages. No distribution of {package} was found."));
        let failure = self.failure(name, failure);
        let result = if failure.is_some() { current.clone() } else { patched };
        current["state"] = json!("UPDATING");
        Ok(self.begin("UPDATE", current, Some(result), failure))
    }

    fn delete(&mut self, name: &str) -> Answer {
        let mut current = self.find(name)?.clone();
        let state = text(&current, "state");
        if !["RUNNING", "ERROR"].contains(&state) {
            return Err(error(400, "FAILED_PRECONDITION", format!("Cannot delete environment in state {state}.")));
        }
        current["state"] = json!("DELETING");
        Ok(self.begin("DELETE", current, None, None))
    }

    /// `mistake` is what is wrong with the request itself.
    fn failure(&self, name: &str, mistake: Option<String>) -> Option<Failure> {
        let injected = name.rsplit('/').next().and_then(|id| self.failing.get(id));
        let injected = injected.map(|code| (*code, "The operation could not be completed.".to_owned()));
        mistake.map(|message| (INVALID_ARGUMENT, message)).or(injected)
    }

    fn begin(&mut self, kind: &str, meanwhile: Value, result: Option<Value>, failure: Option<Failure>) -> Value {
        let resource = text(&meanwhile, "name").to_owned();
        let parent = resource.split("/environments/").next().unwrap_or_default();
        let first_answer = json!({
            "name": format!("{parent}/operations/{}", uuid()),
            "metadata": {
                "@type": format!("{TYPES}.OperationMetadata"),
                "state": "PENDING",
                "operationType": kind,
                "resource": resource,
                "resourceUuid": meanwhile["uuid"],
                "createTime": Timestamp::now(),
            },
        });
        let mut document = first_answer.clone();
        document["metadata"]["state"] = json!("RUNNING");
        self.operations.push(Operation { document, began: Instant::now(), result, failure });
        self.environments.insert(resource, meanwhile);
        first_answer
    }

    pub(super) fn finish_operations(&mut self) {
        let is_due = |operation: &&mut Operation| {
            operation.document["done"] != true && operation.began.elapsed() >= self.operation_time
        };
        for Operation { document, result, failure, .. } in self.operations.iter_mut().filter(is_due) {
            let resource = text(document, "metadata.resource").to_owned();
            let mut response = json!({"@type": "type.googleapis.com/google.protobuf.Empty"});
            self.environments.remove(&resource);
            if let Some(mut environment) = result.take() {
                environment["updateTime"] = json!(Timestamp::now());
                response = environment.clone();
                response["@type"] = json!(format!("{TYPES}.Environment"));
                self.environments.insert(resource, environment);
            }
            document["done"] = json!(true);
            document["metadata"]["endTime"] = json!(Timestamp::now());
            document["metadata"]["state"] = json!(if failure.is_some() { "FAILED" } else { "SUCCEEDED" });
            match failure {
                Some((code, message)) => document["error"] = json!({"code": code, "message": message}),
                None => document["response"] = response,
            }
        }
    }
}

fn page<'a>(field: &str, all: impl Iterator<Item = &'a Value>, request: &Request) -> Answer {
    let token = request.query.get("pageToken").filter(|token| !token.is_empty());
    let start = token.map_or(Ok(0), |token| token.parse()).map_err(|_| invalid("Invalid page token."))?;
    let mut rest = all.skip(start);
    let found: Vec<_> = rest.by_ref().take(PAGE_SIZE).collect();
    let mut page = if found.is_empty() { json!({}) } else { json!({field: found}) };
    if rest.next().is_some() {
        page["nextPageToken"] = json!((start + PAGE_SIZE).to_string());
    }
    Ok(page)
}
