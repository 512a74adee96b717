//! An instance's capacity, and databases, which are made and changed by DDL.

use serde_json::{Value, json};

use super::{Quirks, ddl, typed};
use crate::emulator::{
    google::resources::{
        Outcome, Resources,
        call::{Action, Call},
        fields::{camel_case, values},
        refusal::{Refusal, require},
        write::Draft,
    },
    json::{at, items, matches, put, text},
};

pub struct Spanner;

impl Quirks for Spanner {
    fn answer(&self, resources: &mut Resources, call: &Call) -> Outcome<Option<Value>> {
        match call.action() {
            Action::Verb("getDdl") => {
                let ddl = &resources.find(call)?.unseen.ddl;
                Ok(Some(if ddl.is_empty() { json!({}) } else { json!({"statements": ddl}) }))
            }
            Action::Verb("updateDdl") => update_ddl(resources, call).map(Some),
            _ => Ok(None),
        }
    }

    fn id(&self, call: &Call) -> Outcome<Option<String>> {
        let quote = if call.body["databaseDialect"] == "POSTGRESQL" { '"' } else { '`' };
        let name = || ddl::database_name(text(&call.body, "createStatement"), quote);
        (call.collection() == "databases").then(name).transpose()
    }

    fn complete(&self, resources: &Resources, call: &Call, draft: &mut Draft) -> Outcome<()> {
        match call.collection() {
            "instances" => capacity(call, draft),
            _ if draft.is_new() => new_database(resources, call, draft),
            _ => Ok(()),
        }
    }

    fn operation_name(&self, call: &Call, id: &str) -> String {
        let automatic = format!("_auto_op_{}", &id[24..]);
        format!("{}/operations/{}", call.path, call.body["operationId"].as_str().unwrap_or(&automatic))
    }

    fn operation_metadata(&self, call: &Call, resource: &Value) -> Value {
        let verb = if call.action() == Action::Create { "Create" } else { "Update" };
        let (name, metadata) = match (call.collection(), call.action()) {
            ("instances", _) => (format!("instance.v1.{verb}Instance"), json!({"instance": resource})),
            (_, Action::Verb(_)) => (
                "database.v1.UpdateDatabaseDdl".into(),
                json!({"database": call.path, "statements": call.body["statements"]}),
            ),
            _ => (format!("database.v1.{verb}Database"), json!({"database": call.path})),
        };
        typed(&format!("google.spanner.admin.{name}Metadata"), metadata)
    }

    fn operation_response(&self, call: &Call, resource: Value) -> Value {
        match (call.collection(), call.action()) {
            (_, Action::Verb(_)) => typed("google.protobuf.Empty", json!({})),
            ("instances", _) => typed("google.spanner.admin.instance.v1.Instance", resource),
            _ => typed("google.spanner.admin.database.v1.Database", resource),
        }
    }
}

/// Nodes and processing units are one size in two units. Under autoscaling, both are output only.
fn capacity(call: &Call, draft: &mut Draft) -> Outcome<()> {
    let (is_new, body) = (draft.is_new(), &mut draft.entry.body);
    let is_asked = |field: &str| is_new || call.mask().unwrap_or_default().split(',').any(|it| camel_case(it) == field);
    let asked = |field| body[field].as_i64().filter(|_| is_asked(field));
    let limit = |name: &str| at(body, &format!("autoscalingConfig.autoscalingLimits.{name}")).as_i64();
    let least = limit("minProcessingUnits").or(limit("minNodes").map(|nodes| nodes * 1000));
    let units = match (least, asked("nodeCount").map(|nodes| nodes * 1000), asked("processingUnits")) {
        (Some(least), ..) => least.max(draft.old["processingUnits"].as_i64().unwrap_or_default()),
        (_, Some(by_nodes), Some(units)) if by_nodes != units => {
            return Err(Refusal::invalid("Only one of nodeCount and processingUnits can be specified."));
        }
        (_, Some(units), _) | (_, _, Some(units)) => units,
        _ if body["instanceType"] == "FREE_INSTANCE" => return Ok(()),
        _ => body["processingUnits"].as_i64().unwrap_or_default(),
    };
    // An update of something else leaves the unit as it was.
    let stays_in_nodes =
        asked("processingUnits").is_none() && draft.old["replicaComputeCapacity"][0]["nodeCount"].is_number();
    let is_in_nodes = least.is_none() && (asked("nodeCount").is_some() || stays_in_nodes);
    let step = if units < 1000 { 100 } else { 1000 };
    require(units > 0 && units % step == 0, "processingUnits", format!("It must be a positive multiple of {step}."))?;
    body["processingUnits"] = json!(units);
    if let Some((_, region)) = text(body, "config").to_owned().split_once("/regional-") {
        let (unit, size) = if is_in_nodes { ("nodeCount", units / 1000) } else { ("processingUnits", units) };
        body["replicaComputeCapacity"] = json!([{"replicaSelection": {"location": region}, unit: size}]);
        // Google sends this field, though its document does not have it.
        body["resourceLocation"] = json!(region);
    }
    put(body, "nodeCount", &json!((units >= 1000).then_some(units / 1000)));
    Ok(())
}

fn statements<'a>(call: &'a Call, field: &str) -> Outcome<Vec<&'a str>> {
    let given = items(&call.body[field]).iter().filter_map(Value::as_str);
    given.map(|statement| ddl::check_syntax(statement).map(|()| statement)).collect()
}

fn new_database(resources: &Resources, call: &Call, draft: &mut Draft) -> Outcome<()> {
    let (is_postgres, extra) = (call.body["databaseDialect"] == "POSTGRESQL", statements(call, "extraStatements")?);
    require(!is_postgres || extra.is_empty(), "extraStatements", "A PostgreSQL database cannot be created with any.")?;
    let encryption = &call.body["encryptionConfig"];
    let keys = [values(encryption, "kmsKeyName"), values(encryption, "kmsKeyNames")].concat();
    for key in keys.iter().filter_map(|key| key.as_str()) {
        resources.check_link(call, &format!("cloudkms/{key}"))?;
    }
    let body = &mut draft.entry.body;
    body["databaseDialect"] = json!(if is_postgres { "POSTGRESQL" } else { "GOOGLE_STANDARD_SQL" });
    match keys.is_empty() {
        true => body["encryptionInfo"] = json!([{"encryptionType": "GOOGLE_DEFAULT_ENCRYPTION"}]),
        false => body["encryptionConfig"] = encryption.clone(),
    }
    draft.failure = extra.iter().try_for_each(|statement| ddl::apply(&mut draft.entry, statement)).err();
    Ok(())
}

/// The statements before one that fails stay applied.
fn update_ddl(resources: &mut Resources, call: &Call) -> Outcome {
    let statements = statements(call, "statements")?;
    require(!statements.is_empty(), "statements", "There must be at least one.")?;
    if let Some(id) = call.body["operationId"].as_str() {
        require(matches("[a-z][a-z0-9_]*", id), "operationId", "It is not an identifier.")?;
        let name = format!("{}/operations/{id}", call.path);
        if resources.operations.under(&name).iter().any(|(path, _)| *path == name) {
            return Err(Refusal::exists(format!("The operation {name} already exists.")));
        }
    }
    resources.revise(call, |draft| {
        draft.failure = statements.iter().try_for_each(|statement| ddl::apply(&mut draft.entry, statement)).err();
        Ok(())
    })
}
