//! Checks the kind against Google's discovery document and against recordings of the real service.
//!
//! `MOORLINE_GOOGLE_DATA` names a folder with `discovery/composer.v1.json` and `traffic/real/composer*.log`.

use std::{collections::BTreeMap, fs};

use serde_json::{Value, json};

use super::{ComposerEnvironment, masks, target::Environment};
use crate::{
    api::KeySet,
    engine::{
        Family, Spec,
        resources::{Holding, Step},
    },
    google::recordings::{Exchange, data, logs},
    json,
};

fn crd() -> Value {
    crate::google::family().definitions().iter().find(|it| it.names().kind == "ComposerEnvironment").unwrap().crd()
}

fn discovery() -> Value {
    let document: Value = serde_json::from_slice(&fs::read(data("discovery/composer.v1.json")).unwrap()).unwrap();
    document["schemas"].clone()
}

fn resolve<'a>(schemas: &'a Value, node: &'a Value) -> &'a Value {
    node["$ref"].as_str().map_or(node, |name| &schemas[name])
}

/// The type and choices of every input field under `node`, which is a discovery schema or a CRD's.
fn inputs(schemas: &Value, node: &Value, path: &str, found: &mut BTreeMap<String, (Value, Value)>) {
    for (name, field) in node["properties"].as_object().into_iter().flatten() {
        // The readOnly flag is missing on many of them.
        if !field["description"].as_str().unwrap_or_default().starts_with("Output only") {
            let (path, field) = (format!("{path}{name}"), resolve(schemas, field));
            inputs(schemas, field, &format!("{path}."), found);
            inputs(schemas, resolve(schemas, &field["items"]), &format!("{path}[]."), found);
            found.insert(path, (field["type"].clone(), field["enum"].clone()));
        }
    }
}

#[test]
#[cfg_attr(not(google_data), ignore = "MOORLINE_GOOGLE_DATA is not set")]
fn the_crd_has_every_input_field_and_no_other() {
    let (schemas, crd) = (discovery(), crd());
    let (mut theirs, mut ours) = (BTreeMap::new(), BTreeMap::new());
    inputs(&schemas, &schemas["Environment"], "", &mut theirs);
    inputs(&schemas, &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"], "", &mut ours);
    theirs.remove("state");
    let own = [
        "project",
        "region",
        "providerRef",
        "managementPolicy",
        "deletionPolicy",
        "suspend",
        "adopt",
        "writeOutputsTo",
    ];
    ours.retain(|path, _| !own.iter().any(|own| json::is_under(path, own)));
    ours.retain(|path, _| !path.split('.').any(|field| field.ends_with("Ref")));
    assert!(theirs.len() > 100);
    assert_eq!(ours, theirs);
}

/// Some clients ask for enums as numbers. For the values in the recordings, the number is the place in the list.
fn spell_enums(schemas: &Value, node: &Value, value: &mut Value) {
    match value {
        Value::Object(fields) => fields
            .iter_mut()
            .for_each(|(name, field)| spell_enums(schemas, resolve(schemas, &node["properties"][name]), field)),
        Value::Number(number) if node["enum"].is_array() => {
            *value = node["enum"][number.as_u64().unwrap() as usize].clone()
        }
        _ => {}
    }
}

/// The successful Composer calls of each recording, with enums as words.
fn recordings() -> Vec<(String, Vec<Exchange>)> {
    let (schemas, mut found) = (discovery(), logs("real", "composer"));
    for (_, exchanges) in &mut found {
        exchanges.retain(|it| {
            it.request_line.contains("composer.googleapis.com") && it.request_line.contains("/environments")
        });
        for body in exchanges.iter_mut().flat_map(|exchange| [&mut exchange.request, &mut exchange.response]) {
            spell_enums(&schemas, &schemas["Environment"], body);
        }
    }
    assert!(found.len() >= 4);
    found
}

fn steps(spec: &Value, live: &Value) -> Vec<Step<masks::Patch>> {
    let target: Environment = live["name"].as_str().unwrap().parse().unwrap();
    let claim = serde_json::from_value::<ComposerEnvironment>(spec.clone()).unwrap().claim("", &target).unwrap();
    masks::steps(&claim.desired, live, &Holding::new(None, &claim.key, &KeySet::new()))
}

fn first<'a>(exchanges: &'a [Exchange], method: &str) -> &'a Exchange {
    exchanges.iter().find(|exchange| exchange.request_line.starts_with(method)).unwrap()
}

#[test]
#[cfg_attr(not(google_data), ignore = "MOORLINE_GOOGLE_DATA is not set")]
fn each_real_environment_is_in_sync_with_the_request_that_created_it() {
    for (name, exchanges) in recordings() {
        let (created, live) = (&first(&exchanges, "POST").request, &first(&exchanges, "GET").response);
        let differences: Vec<_> = steps(created, live).into_iter().flat_map(|step| step.differences).collect();
        assert_eq!(differences, [], "{name}");

        let resized = json::overlay(created, &json!({"config": {"environmentSize": "ENVIRONMENT_SIZE_LARGE"}}));
        let masks: Vec<_> = steps(&resized, live).into_iter().map(|step| step.patch.unwrap().mask).collect();
        assert_eq!(masks, ["config.environmentSize"], "{name}");
    }
}

#[test]
#[cfg_attr(not(google_data), ignore = "MOORLINE_GOOGLE_DATA is not set")]
fn each_real_update_is_planned_with_the_mask_that_the_service_took() {
    let mut checked = 0;
    for (name, exchanges) in recordings() {
        for patch in exchanges.iter().filter(|exchange| exchange.request_line.starts_with("PATCH")) {
            let mask = patch.request_line.split("updateMask=").nth(1).unwrap();
            let field = if mask.starts_with("labels") { "labels" } else { mask };
            let mut spec = Value::Null;
            json::set(&mut spec, field, json::get(&patch.request, field).clone());
            let planned = steps(&spec, &first(&exchanges, "GET").response);
            assert!(
                matches!(planned.as_slice(), [step] if json::is_under(&step.patch.as_ref().unwrap().mask, field)),
                "{name}: {mask}"
            );
            checked += 1;
        }
    }
    assert!(checked >= 8);
}
