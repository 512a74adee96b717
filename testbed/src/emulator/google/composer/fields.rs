//! What the API accepts in an environment, and how it prints one.

use std::{collections::HashMap, sync::LazyLock};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::emulator::{
    Reply,
    google::{invalid, unknown_name},
    json::{at, items, matches, put, text},
};

/// Types by dotted path.
static FIELDS: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    let mut path = Vec::new();
    let entry = |line: &'static str| {
        let (name, kind) = line.trim_start().split_once(' ')?;
        path.truncate((line.len() - line.trim_start().len()) / 2);
        path.push(name);
        Some((path.join("."), kind))
    };
    include_str!("fields.txt").lines().filter(|line| !line.starts_with('#')).filter_map(entry).collect()
});

const RESERVED: &str = "AIRFLOW__[A-Z0-9_]+__[A-Z0-9_]+|AIRFLOW_(HOME|DATABASE_VERSION|SRC_DIR|WEBSERVER)|C_FORCE_ROOT|\
    CONTAINER_NAME|DAGS_FOLDER|GCP_(TENANT_)?PROJECT|GCS_BUCKET|GKE_(CLUSTER_NAME|IN_TENANT)|AUTO_GKE|PATH|\
    PORT|PROJECT_ID|SQL_(DATABASE|INSTANCE|PASSWORD|PROJECT|REGION|USER|HOST)|REDIS_(PASSWORD|PORT|USER)|\
    (MAJOR|MINOR)_VERSION|COMPOSER_(AGENT_BUILD_SERVICE_ACCOUNT|ENVIRONMENT(_SIZE)?|GKE_(LOCATION|NAME|ZONE)|\
    LOCATION|OPERATION_UUID|(PYTHON_)?VERSION)|\
    GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_PROJECT)|PYTHON(PYCACHEPREFIX|WARNINGS)|PIP_DISABLE_PIP_VERSION_CHECK|\
    CLOUDSDK_METRICS_ENVIRONMENT|CLOUD_LOGGING_ONLY|GCE_METADATA_TIMEOUT|GCSFUSE_EXTRACTED";

/// Refuses unknown fields and values of the wrong type.
pub fn check(environment: &Value) -> Result<(), Reply> {
    check_message(environment, "")
}

fn check_message(message: &Value, prefix: &str) -> Result<(), Reply> {
    let fields = message.as_object().ok_or_else(|| invalid(format!("Invalid value at '{prefix}'.")))?;
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        let path = format!("{prefix}{name}");
        let inner = |message| check_message(message, &format!("{path}."));
        let fits = match *FIELDS.get(&path).ok_or_else(|| unknown_name(name))? {
            "message" => inner(value).map(|()| true)?,
            "messages" => items(value).iter().try_for_each(inner).map(|()| value.is_array())?,
            "map" => value.as_object().is_some_and(|map| map.values().all(Value::is_string)),
            "strings" => value.as_array().is_some_and(|list| list.iter().all(Value::is_string)),
            "string" => value.is_string(),
            "boolean" => value.is_boolean(),
            "integer" => value.is_i64(),
            "number" => value.is_number(),
            choices => choices.split('|').any(|choice| value == choice),
        };
        if !fits {
            return Err(invalid(format!("Invalid value at '{path}': {value}")));
        }
    }
    Ok(())
}

/// Refuses values that have the right type but that the service does not take.
pub fn check_values(environment: &Value) -> Result<(), Reply> {
    let refuse = |what: &str, value: &str| Err(invalid(format!("Found 1 problem: {what} {value:?} is not valid.")));
    for (path, key_form, value_form) in [
        ("labels", "[a-z][-_a-z0-9]{0,62}", "[-_a-z0-9]{0,63}"),
        ("config.softwareConfig.airflowConfigOverrides", r"[^-.\[\]]+-[^.=;]+", "(?s).*"),
        ("config.softwareConfig.envVariables", "[a-zA-Z_][a-zA-Z0-9_]*", "(?s).*"),
        ("config.softwareConfig.pypiPackages", "[a-z0-9][-_.a-z0-9]*", r"(\[[-_.,a-z0-9]+\])?([=<>!~][^A-Z]+)?"),
    ] {
        for (key, value) in at(environment, path).as_object().into_iter().flatten() {
            let is_reserved = path.ends_with("envVariables") && matches(RESERVED, key);
            if is_reserved || !matches(key_form, key) || !matches(value_form, value.as_str().unwrap_or_default()) {
                return refuse(path, key);
            }
        }
    }
    for (path, form) in [
        ("config.nodeConfig.network", "projects/[^/]+/global/networks/[^/]+"),
        ("config.nodeConfig.subnetwork", "projects/[^/]+/regions/[^/]+/subnetworks/[^/]+"),
        ("config.nodeConfig.composerNetworkAttachment", "projects/[^/]+/regions/[^/]+/networkAttachments/[^/]+"),
        ("config.nodeConfig.serviceAccount", "[^/:@]+@[^/@]+"),
        ("config.nodeConfig.composerInternalIpv4CidrBlock", "[0-9.]+/20"),
        ("config.maintenanceWindow.recurrence", "FREQ=DAILY|FREQ=WEEKLY;BYDAY=[A-Z,]+"),
        ("storageConfig.bucket", "[-_.a-z0-9]+"),
    ] {
        let value = text(environment, path);
        if !value.is_empty() && !matches(form, value) {
            return refuse(path, value);
        }
    }
    for range in items(at(environment, "config.webServerNetworkAccessControl.allowedIpRanges")) {
        let value = text(range, "value");
        let parsed = value
            .split_once('/')
            .and_then(|(address, bits)| Some((address.parse::<std::net::Ipv4Addr>().ok()?, bits.parse().ok()?)));
        if parsed.is_some_and(|(address, bits)| address.to_bits().unbounded_shl(bits) != 0) {
            return refuse("The IP range with host bits set", value);
        }
    }
    Ok(())
}

/// Prints as protocol buffers do: no zero values, floats in 32 bits, times in UTC.
pub fn normalise(environment: &mut Value) {
    normalise_message(environment, "");
    for path in ["config.maintenanceWindow.startTime", "config.maintenanceWindow.endTime"] {
        if let Ok(time) = text(environment, path).parse::<Timestamp>() {
            put(environment, path, &json!(time));
        }
    }
    if let Some(Value::Array(ranges)) = environment.pointer_mut("/config/webServerNetworkAccessControl/allowedIpRanges")
    {
        ranges.sort_by_key(|range| text(range, "value").to_owned());
    }
    let snapshots = "config.recoveryConfig.scheduledSnapshotsConfig";
    if at(environment, snapshots)["enabled"] != true {
        put(environment, "config.recoveryConfig", &Value::Null);
    }
    if at(environment, "config.workloadsConfig.triggerer").is_object()
        && at(environment, "config.workloadsConfig.triggerer.count").is_null()
    {
        put(environment, "config.workloadsConfig.triggerer", &Value::Null);
    }
}

fn normalise_message(message: &mut Value, prefix: &str) {
    let Some(fields) = message.as_object_mut() else { return };
    fields.retain(|name, value| {
        let path = format!("{prefix}{name}");
        let kind = FIELDS.get(&path).copied().unwrap_or_default();
        match (kind, value.as_f64()) {
            ("message", _) => normalise_message(value, &format!("{path}.")),
            ("number", Some(number)) if number.fract() == 0.0 => *value = json!(number as i64),
            ("number", Some(number)) => *value = json!(f64::from(number as f32)),
            _ => {}
        }
        let zeroes = [Value::Null, json!(false), json!(0), json!(""), json!([])];
        let is_unspecified = value.as_str().is_some_and(|word| kind.contains('|') && word.ends_with("_UNSPECIFIED"));
        !(zeroes.contains(value) || is_unspecified || (kind == "map" && *value == json!({})))
    });
}
