//! Switching APIs on and off.

use serde_json::{Value, json};

use super::{Quirks, typed};
use crate::emulator::{
    google::resources::{
        Outcome, Resources,
        call::{Action, Call},
        projects::State,
        refusal::{Refusal, require},
        store::Change,
    },
    json::{items, matches},
};

/// A sample of the APIs that switch another on with them, and keep it on.
const NEEDS: [(&str, &str); 2] = [
    ("container.googleapis.com", "compute.googleapis.com"),
    ("cloudfunctions.googleapis.com", "source.googleapis.com"),
];

pub struct ServiceUsage;

impl Quirks for ServiceUsage {
    fn answer(&self, resources: &mut Resources, call: &Call) -> Outcome<Option<Value>> {
        let current = |api: &str| service(call, api, resources.projects.state(&call.project, api));
        let answer = match call.action() {
            _ if call.collection() != "services" => return Ok(None),
            Action::Get => check_name(call.id()).map(|()| current(call.id())),
            Action::List => {
                let all = resources.projects.apis(&call.project).into_iter().map(|api| (api.clone(), current(&api)));
                resources.page(call, all.collect())
            }
            Action::Verb("enable") => enable(resources, call, &[call.id()]),
            Action::Verb("batchEnable") => {
                let apis: Vec<_> = items(&call.body["serviceIds"]).iter().filter_map(Value::as_str).collect();
                require((1..=20).contains(&apis.len()), "serviceIds", "A batch has 1 to 20 services.")?;
                enable(resources, call, &apis)
            }
            Action::Verb("disable") => disable(resources, call),
            _ => return Ok(None),
        };
        answer.map(Some)
    }

    fn operation_name(&self, call: &Call, id: &str) -> String {
        format!("operations/acat.p2-{}-{id}", call.number)
    }

    fn operation_response(&self, call: &Call, response: Value) -> Value {
        typed(&format!("google.api.serviceusage.v1.{}", call.method.request.replace("Request", "Response")), response)
    }
}

fn check_name(api: &str) -> Outcome<()> {
    match matches(r"[a-z][-a-z0-9.]*\.(googleapis\.com|goog)", api) && !api.starts_with("missing") {
        true => Ok(()),
        false => Err(Refusal::denied(format!("Not found or permission denied for service(s): {api}."))),
    }
}

fn service(call: &Call, api: &str, state: State) -> Value {
    let parent = format!("projects/{}", call.number);
    let state = if state == State::Enabled { "ENABLED" } else { "DISABLED" };
    json!({"name": format!("{parent}/services/{api}"), "parent": parent, "config": {"name": api}, "state": state})
}

fn switch<'a>(call: &Call, apis: impl Iterator<Item = &'a str>, state: State) -> Vec<Change> {
    apis.map(|api| Change::Switch { project: call.project.clone(), api: api.to_owned(), state }).collect()
}

fn enable(resources: &mut Resources, call: &Call, apis: &[&str]) -> Outcome {
    apis.iter().try_for_each(|api| check_name(api))?;
    let needed = NEEDS.iter().filter(|(api, _)| apis.contains(api)).map(|(_, needed)| *needed);
    let changes = switch(call, apis.iter().copied().chain(needed), State::Enabled);
    let services: Vec<_> = apis.iter().map(|api| service(call, api, State::Enabled)).collect();
    let response =
        if call.method.name == "enable" { json!({"service": services[0]}) } else { json!({"services": services}) };
    Ok(resources.begin(call, &Value::Null, response, changes, None))
}

fn disable(resources: &mut Resources, call: &Call) -> Outcome {
    let (api, is_on) = (call.id(), |api: &str| resources.projects.state(&call.project, api) == State::Enabled);
    check_name(api)?;
    if !is_on(api) {
        return Err(Refusal::precondition(format!("The service {api} is not enabled.")));
    }
    let dependents: Vec<_> = NEEDS.iter().filter(|it| it.1 == api && is_on(it.0)).map(|it| it.0).collect();
    if !dependents.is_empty() && call.body["disableDependentServices"] != true {
        return Err(Refusal::precondition(format!("The service {api} is depended on by: {}", dependents.join(", "))));
    }
    let mut stored = resources.store.children(api.trim_end_matches(".googleapis.com"));
    if call.body["checkIfServiceHasUsage"] == "CHECK" && stored.any(|entry| entry.project == call.project) {
        return Err(Refusal::precondition(format!("The service {api} is in use.")));
    }
    drop(stored);
    let changes = switch(call, dependents.into_iter().chain([api]), State::Disabled);
    Ok(resources.begin(call, &Value::Null, json!({"service": service(call, api, State::Disabled)}), changes, None))
}
