//! Builds CustomResourceDefinitions from the spec types.

use kube::core::schema::{OptionalEnum, StructuralSchemaRewriter};
use schemars::{
    JsonSchema, Schema,
    generate::SchemaSettings,
    transform::{AddNullable, RecursiveTransform},
};
use serde_json::{Value, json};

use super::{Kind, Names, Provider};
use crate::api::{CommonSpec, GROUP, ProviderStatus, Status, VERSION};

pub fn managed<K: Kind>() -> Value {
    let (mut spec, mut common) = (of::<K>(), of::<CommonSpec>());
    common["properties"]["deletionPolicy"]["default"] = json!(K::INFO.default_deletion_policy());
    let (mut status, outputs) = (of::<Status>(), of::<K::Outputs>());
    let has_outputs = outputs.get("properties").is_some();
    let applies = |field: &&str| match *field {
        "adopt" => K::ADOPTS,
        "writeOutputsTo" => has_outputs,
        _ => true,
    };
    for field in CommonSpec::FIELDS.into_iter().filter(applies) {
        spec["properties"][field] = common["properties"][field].take();
    }
    if has_outputs {
        status["properties"]["remote"] = outputs;
    } else {
        remove_properties(&mut status, &["remote", "operation", "failedChanges"]);
    }
    let rules = K::INFO.identity.iter().chain(&["providerRef"]).map(|field| immutable_once_recorded(field));
    definition(&K::INFO.names, "Namespaced", spec, status, rules.collect())
}

pub fn provider<P: Provider>() -> Value {
    let mut status = of::<ProviderStatus>();
    if !P::TIED_TO_CLUSTER {
        remove_properties(&mut status, &["clusterId"]);
    }
    definition(P::NAMES, "Cluster", of::<P>(), status, Vec::new())
}

fn remove_properties(schema: &mut Value, names: &[&str]) {
    if let Some(properties) = schema["properties"].as_object_mut() {
        properties.retain(|name, _| !names.contains(&name.as_str()));
    }
}

/// Written with `has()`, since optional chaining is over the cost budget of CEL.
fn immutable_once_recorded(field: &str) -> Value {
    let (new, old) = (format!("self.spec.{field}"), format!("oldSelf.spec.{field}"));
    json!({
        "rule": format!(
            "!has(oldSelf.status) || !has(oldSelf.status.target) || (has({new}) ? has({old}) && {new} == {old} : !has({old}))"
        ),
        "fieldPath": format!(".spec.{field}"),
        "message": "cannot change once status.target is set; create a new object, then delete this one",
    })
}

fn definition(names: &Names, scope: &str, mut spec: Value, mut status: Value, rules: Vec<Value>) -> Value {
    // Without a default, Flux takes an object that the operator has not yet seen for healthy.
    status["default"] = json!({"observedGeneration": -1});
    status["description"] = json!("What the operator has seen and done.");
    let description = std::mem::replace(&mut spec["description"], json!("What is declared."));
    let mut root = json!({
        "type": "object",
        "description": description,
        "required": ["spec"],
        "properties": {"spec": spec, "status": status},
    });
    if !rules.is_empty() {
        root["x-kubernetes-validations"] = json!(rules);
    }
    let ready = |field: &str| format!(".status.conditions[?(@.type==\"Ready\")].{field}");
    let column = |name: &str, path: &str| json!({"name": name, "type": "string", "jsonPath": path});
    let mut columns = vec![column("Ready", &ready("status")), column("Reason", &ready("reason"))];
    columns.extend(names.columns.iter().map(|each| column(each.name, each.path)));
    columns.push(json!({"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}));
    columns.push(json!({"name": "Message", "type": "string", "jsonPath": ready("message"), "priority": 1}));
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{}.{GROUP}", names.plural)},
        "spec": {
            "group": GROUP,
            "scope": scope,
            "names": {
                "kind": names.kind,
                "plural": names.plural,
                "singular": names.kind.to_lowercase(),
                "shortNames": [names.short],
                "categories": ["moorline"],
            },
            "versions": [{
                "name": VERSION,
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "additionalPrinterColumns": columns,
                "schema": {"openAPIV3Schema": root},
            }],
        },
    })
}

pub fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::openapi3().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let settings = settings
        .with_transform(AddNullable::default())
        .with_transform(StructuralSchemaRewriter)
        .with_transform(OptionalEnum)
        .with_transform(RecursiveTransform(tidy));
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

fn tidy(schema: &mut Schema) {
    schema.remove("title");
    schema.remove("writeOnly");
    // A field left empty in YAML is then dropped by the API server, and means the same as an absent one.
    schema.remove("nullable");
    if let Some(keep) = schema.remove("x-keep-null") {
        schema.insert("nullable".into(), keep);
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    // The API server drops it, and a later server-side apply then takes that for a conflict.
    if schema.get("default") == Some(&Value::Null) {
        schema.remove("default");
    }
    // The API server refuses unknown fields by itself, and does not allow saying so.
    if schema.get("additionalProperties") == Some(&Value::Bool(false)) {
        schema.remove("additionalProperties");
    }
    // Kubernetes knows no unsigned formats, and warns about them.
    if schema.get("format").and_then(Value::as_str).is_some_and(|format| format.starts_with("uint")) {
        schema.remove("format");
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}
