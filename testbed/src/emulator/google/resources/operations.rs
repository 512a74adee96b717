//! Operations in their five shapes. A change is checked when it is asked for, and made when its operation ends.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Instant,
};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Outcome, Resources,
    call::{Action, Call},
    refusal::{Refusal, require},
    store::Change,
};
use crate::emulator::{
    Request,
    google::compute::LINKS,
    json::{merge, uuid},
};

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Shape {
    #[default]
    LongRunning,
    Compute,
    Sql,
    Dns,
    Gke,
}

#[derive(Default)]
pub struct Operations {
    pub are_held: bool,
    /// For the next operations to begin.
    pub failures: VecDeque<Refusal>,
    /// By the path that polls them, below their service's root.
    documents: BTreeMap<String, (&'static [String], Value)>,
    by_request_id: BTreeMap<String, String>,
    running: Vec<Operation>,
}

struct Operation {
    path: String,
    shape: Shape,
    began: Instant,
    action: Action,
    /// The key of its resource, and the key on which it takes turns with others.
    key: String,
    lock: Option<String>,
    changes: Vec<Change>,
    response: Value,
    failure: Option<Refusal>,
}

impl Call<'_> {
    pub fn starts_operation(&self) -> bool {
        self.method.response == "Operation" || self.method.response == "GoogleLongrunningOperation"
    }

    fn lock(&self) -> Option<String> {
        match self.api.operations {
            Shape::Sql | Shape::Gke => Some(self.parent().map_or_else(|| self.key(), |parent| parent.key())),
            _ if self.api.service == "appengine" => Some(format!("appengine/apps/{}", self.project)),
            _ if self.api.service == "serviceusage" || self.collection() == "changes" => None,
            _ => Some(self.key()),
        }
    }
}

impl Shape {
    pub fn not_ready(self, path: &str) -> Refusal {
        match self {
            Self::Compute => {
                Refusal::invalid(format!("The resource '{path}' is not ready")).because("resourceNotReady")
            }
            Self::Sql => Refusal::with_code(409, "Operation failed because another operation was already in progress.")
                .because("operationInProgress"),
            Self::Dns => Refusal::with_code(409, format!("An operation on '{path}' is in progress."))
                .because("operationInProgress"),
            Self::Gke => Refusal::precondition(format!("Cluster is running incompatible operation on '{path}'.")),
            Self::LongRunning => Refusal::precondition(format!("'{path}' is not ready: an operation is in progress.")),
        }
    }

    /// The path that polls a new operation, and its first state.
    fn start(self, call: &Call, old: &Value, new: &Value) -> (String, Value) {
        let (id, now) = (uuid(), Timestamp::now());
        match self {
            Self::Compute => {
                let depth = if call.location().is_empty() { 3 } else { 4 };
                let scope = Vec::from_iter(call.path.split('/').take(depth)).join("/");
                let path = format!("{scope}/operations/operation-{id}");
                let document = json!({
                    "kind": "compute#operation", "id": call.spell("{uid}"), "name": format!("operation-{id}"),
                    "operationType": call.method.name, "status": "RUNNING", "progress": 0, "user": call.caller,
                    "insertTime": now, "startTime": now, "selfLink": format!("{LINKS}{path}"),
                    "targetLink": format!("{LINKS}{}", call.path), "targetId": old.get("id").or(new.get("id")),
                    "region": scope.contains("/regions/").then(|| format!("{LINKS}{scope}")),
                    "zone": scope.contains("/zones/").then(|| format!("{LINKS}{scope}")),
                    "clientOperationId": call.query("requestId"),
                });
                (path, document)
            }
            Self::Sql => {
                let path = format!("projects/{}/operations/{id}", call.project);
                let verb = match call.action() {
                    Action::Create => "CREATE".into(),
                    Action::Update => "UPDATE".into(),
                    _ => call.method.name.to_uppercase(),
                };
                let object = if call.collection() == "databases" { "_DATABASE" } else { "" };
                let link = |path: &str| format!("https://sqladmin.googleapis.com/v1/{path}");
                let document = json!({
                    "kind": "sql#operation", "name": id, "operationType": format!("{verb}{object}"),
                    "status": "PENDING", "user": call.caller, "insertTime": now, "selfLink": link(&path),
                    "targetId": call.path.split('/').nth(3), "targetLink": link(&call.path),
                    "targetProject": call.project,
                });
                (path, document)
            }
            Self::Gke => {
                let path = format!("projects/{}/locations/{}/operations/operation-{id}", call.project, call.location());
                let kind = match (call.action(), call.collection()) {
                    (Action::Create, "clusters") => "CREATE_CLUSTER",
                    (Action::Delete, "clusters") => "DELETE_CLUSTER",
                    (_, "clusters") => "UPDATE_CLUSTER",
                    (Action::Create, _) => "CREATE_NODE_POOL",
                    (Action::Delete, _) => "DELETE_NODE_POOL",
                    _ => "UPGRADE_NODES",
                };
                let link = |path: &str| {
                    format!("https://container.googleapis.com/v1/{}", path.replacen(&call.project, &call.number, 1))
                };
                let document = json!({
                    "name": format!("operation-{id}"), "operationType": kind, "status": "RUNNING", "startTime": now,
                    "zone": call.location(), "selfLink": link(&path), "targetLink": link(&call.path),
                });
                (path, document)
            }
            Self::Dns if call.collection() == "changes" => (call.path.clone(), new.clone()),
            Self::Dns => {
                let document = json!({
                    "kind": "dns#operation", "id": id, "type": "UPDATE", "status": "pending", "user": call.caller,
                    "startTime": now, "zoneContext": {"oldValue": old, "newValue": new},
                });
                (format!("{}/operations/{id}", call.path), document)
            }
            Self::LongRunning => {
                let name = call.quirks().operation_name(call, &id);
                (name.clone(), json!({"name": name, "metadata": call.quirks().operation_metadata(call, new)}))
            }
        }
    }

    /// What an operation gains when it ends.
    fn end(self, response: Value, failure: Option<Refusal>) -> Value {
        let now = Timestamp::now();
        match (self, failure) {
            (Self::Dns, _) => json!({"status": "done"}),
            (Self::LongRunning, None) => json!({"done": true, "response": response}),
            (Self::LongRunning, Some(failure)) => {
                json!({"done": true, "error": {"code": failure.grpc_code(), "message": failure.message}})
            }
            (Self::Compute, None) => json!({"status": "DONE", "progress": 100, "endTime": now}),
            (Self::Compute, Some(failure)) => json!({
                "status": "DONE", "progress": 100, "endTime": now, "httpErrorStatusCode": failure.code,
                "httpErrorMessage": axum::http::StatusCode::from_u16(failure.code).ok()
                    .and_then(|code| code.canonical_reason()).map(str::to_uppercase),
                "error": {"errors": [{"code": failure.operation_code(), "message": failure.message}]},
            }),
            (Self::Gke, failure) => json!({
                "status": "DONE", "endTime": now, "statusMessage": failure.as_ref().map(|it| &it.message),
                "error": failure.as_ref().map(|it| json!({"code": it.grpc_code(), "message": it.message})),
            }),
            (Self::Sql, failure) => {
                let error = failure.map(|it| {
                    let error =
                        json!({"kind": "sql#operationError", "code": it.operation_code(), "message": it.message});
                    json!({"kind": "sql#operationErrors", "errors": [error]})
                });
                json!({"status": "DONE", "startTime": now, "endTime": now, "error": error})
            }
        }
    }
}

impl Operations {
    pub fn running(&self) -> usize {
        self.running.len()
    }

    /// A wait returns at once, as Google's may.
    pub fn poll(&self, request: &Request) -> Option<Value> {
        let path = match request.method.as_str() {
            "GET" => &request.path,
            "POST" => request.path.strip_suffix("/wait")?,
            _ => return None,
        };
        let (root, path) =
            path.split_at(["/projects/", "/apps/", "/operations/"].iter().filter_map(|it| path.find(it)).min()? + 1);
        let (roots, document) = self.documents.get(path)?;
        roots.iter().any(|it| it == root).then(|| document.clone())
    }

    pub fn under(&self, prefix: &str) -> Vec<(String, Value)> {
        let found = self.documents.range(prefix.to_owned()..).take_while(|(path, _)| path.starts_with(prefix));
        found.map(|(path, (_, document))| (path.clone(), document.clone())).collect()
    }

    /// The operation of an earlier call with the same `requestId`.
    pub fn repeated(&self, call: &Call) -> Outcome<Option<Value>> {
        let Some(id) = call.query("requestId") else { return Ok(None) };
        let is_uuid = id.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            && u128::from_str_radix(&id.replace('-', ""), 16).is_ok_and(|number| number != 0);
        require(is_uuid, "requestId", "It must be a UUID that is not zero.")?;
        Ok(self.by_request_id.get(id).and_then(|path| self.documents.get(path)).map(|(_, document)| document.clone()))
    }

    /// Whether the resource is being created or deleted.
    pub fn comes_or_goes(&self, key: &str) -> bool {
        self.running.iter().any(|it| it.key == key && matches!(it.action, Action::Create | Action::Delete))
    }

    pub fn check_idle(&self, call: &Call) -> Outcome<()> {
        let lock = call.lock();
        let is_locked = lock.is_some() && self.running.iter().any(|operation| operation.lock == lock);
        match call.parent().filter(|parent| self.comes_or_goes(&parent.key())) {
            Some(parent) => Err(call.api.operations.not_ready(&parent.path)),
            None if is_locked => Err(call.api.operations.not_ready(&call.path)),
            None => Ok(()),
        }
    }
}

impl Resources {
    /// `old` and `new` are the resource before and after, and `Null` where there is none.
    pub(super) fn begin(
        &mut self,
        call: &Call,
        old: &Value,
        new: Value,
        mut changes: Vec<Change>,
        mut failure: Option<Refusal>,
    ) -> Value {
        let (shape, operations) = (call.api.operations, &mut self.operations);
        let (path, started) = shape.start(call, old, &new);
        let mut document = Value::Null;
        merge(&mut document, &started);
        // An operation of DNS has no way to report a failure.
        if let Some(injected) = operations.failures.pop_front_if(|_| shape != Shape::Dns) {
            (changes, failure) = (Vec::new(), Some(injected));
        }
        if failure.is_some() && call.action() == Action::Create && (changes.is_empty() || !call.notes.keeps_failed) {
            changes = vec![Change::Remove(call.key())];
        }
        operations.by_request_id.extend(call.query("requestId").map(|id| (id.to_owned(), path.clone())));
        operations.documents.insert(path.clone(), (&call.api.roots, document.clone()));
        let (action, key, lock) = (call.action(), call.key(), call.lock());
        let response = call.quirks().operation_response(call, new);
        let began = Instant::now();
        operations.running.push(Operation { path, shape, began, action, key, lock, changes, response, failure });
        document
    }

    pub(super) fn finish_operations(&mut self) {
        let (are_held, time) = (self.operations.are_held, self.operation_time);
        self.finish(|it| !are_held && it.began.elapsed() >= time);
    }

    /// For a method that returns no operation, and so is done when it returns.
    pub(super) fn finish_operations_on(&mut self, key: &str) {
        self.finish(|it| it.key == key);
    }

    fn finish(&mut self, is_due: impl FnMut(&mut Operation) -> bool) {
        let due: Vec<_> = self.operations.running.extract_if(.., is_due).collect();
        for mut operation in due {
            // Its resource went with a parent meanwhile.
            let is_lost = operation.lock.is_some() && self.store.get(&operation.key).is_none();
            if is_lost {
                operation.failure = Some(Refusal::not_found("The resource was deleted during the operation."));
            } else {
                self.apply(operation.changes);
            }
            if let Some((_, document)) = self.operations.documents.get_mut(&operation.path) {
                merge(document, &operation.shape.end(operation.response, operation.failure));
            }
        }
    }

    /// Answers a call about operations that no poll has answered.
    pub(super) fn answer_on_operations(&self, call: &Call) -> Outcome {
        if call.method.name != "list" {
            return Err(call.absent());
        }
        let mut found = self.operations.under(&format!("{}/", call.path));
        found.retain(|(_, operation)| call.query("instance").is_none_or(|name| operation["targetId"] == name));
        self.page(call, found)
    }
}
