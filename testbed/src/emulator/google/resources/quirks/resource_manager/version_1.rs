//! Projects in version 1 of the API, which has other names for their fields and changes them at once.

use serde_json::{Value, json};

use super::hierarchy;
use crate::emulator::{
    google::resources::{Outcome, Resources, call::Call, document::Method, notes::APIS, refusal::Refusal},
    json::{merge, put, text},
};

/// The same call to the method `name` of version 3.
fn in_version_3<'a>(call: &Call<'a>, name: &str, body: Value) -> Outcome<Call<'a>> {
    let unserved = || Refusal::unserved(&call.method.id);
    let api = APIS.iter().find(|api| api.service == call.api.service && api.version == "v3").ok_or_else(unserved)?;
    let document = api.document()?;
    let method = document.methods.iter().find(|it| it.collection == "projects" && it.name == name);
    let (method, notes): (&Method, _) = method.zip(api.collections.get("projects")).ok_or_else(unserved)?;
    Ok(Call { api, document, method, notes, body, ..call.clone() })
}

fn newer(project: &Value) -> Value {
    let parent = project.get("parent").map(|it| format!("{}s/{}", text(it, "type"), text(it, "id")));
    json!({"projectId": project["projectId"], "displayName": project["name"], "labels": project["labels"], "parent": parent})
}

fn older(call: &Call, project: &Value) -> Value {
    let parent = text(project, "parent").split_once("s/").map(|(kind, id)| json!({"type": kind, "id": id}));
    without_nulls(&json!({
        "projectId": call.project, "projectNumber": call.number, "name": project["displayName"], "parent": parent,
        "labels": project["labels"], "lifecycleState": project["state"], "createTime": project["createTime"],
    }))
}

fn without_nulls(fields: &Value) -> Value {
    let mut kept = json!({});
    merge(&mut kept, fields);
    kept
}

pub fn answer(resources: &mut Resources, call: &Call) -> Outcome {
    let sent = newer(&call.body);
    match call.method.name.as_str() {
        "get" => Ok(older(call, &hierarchy::read(resources, call))),
        "create" => resources.create(&in_version_3(call, "create", without_nulls(&sent))?),
        "delete" => {
            let call = in_version_3(call, "delete", json!({}))?;
            hierarchy::answer(resources, &call)?;
            resources.finish_operations_on(&call.key());
            Ok(json!({}))
        }
        "update" => {
            let mut entry = resources.find(call)?.clone();
            ["displayName", "labels", "parent"].into_iter().for_each(|it| put(&mut entry.body, it, &sent[it]));
            let answer = older(call, &entry.body);
            resources.store.put(entry);
            Ok(answer)
        }
        _ => Err(Refusal::unserved(&call.method.id)),
    }
}
