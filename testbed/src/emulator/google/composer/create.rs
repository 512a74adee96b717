//! What the service makes of a create request: the image that an alias stands for, and its defaults.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::fields;
use crate::emulator::{
    Reply,
    google::{error, invalid},
    json::{at, matches, merge, put, text, uuid},
};

/// Newest first within each line, with the default line first.
pub const IMAGES: [&str; 7] = [
    "composer-3-airflow-2.11.1-build.14",
    "composer-3-airflow-2.10.5-build.11",
    "composer-3-airflow-2.9.3-build.20",
    "composer-3-airflow-3.1.0-build.2",
    "composer-2.11.3-airflow-2.10.2",
    "composer-2.9.7-airflow-2.9.3",
    "composer-1.20.12-airflow-2.4.3",
];

const ONLY_3: &str = "nodeConfig.composerNetworkAttachment nodeConfig.composerInternalIpv4CidrBlock \
    softwareConfig.webServerPluginsMode privateEnvironmentConfig.enablePrivateBuildsOnly workloadsConfig.dagProcessor";
const NOT_3: &str = "nodeConfig.enableIpMasqAgent nodeConfig.ipAllocationPolicy.clusterIpv4CidrBlock \
    masterAuthorizedNetworksConfig privateEnvironmentConfig.privateClusterConfig \
    privateEnvironmentConfig.cloudSqlIpv4CidrBlock";
const ONLY_1: &str = "nodeCount softwareConfig.schedulerCount softwareConfig.pythonVersion nodeConfig.machineType \
    nodeConfig.diskSizeGb nodeConfig.location nodeConfig.oauthScopes databaseConfig.machineType \
    webServerConfig.machineType";

pub fn resolve_image(alias: &str) -> Result<&'static str, Reply> {
    let (composer, airflow) =
        alias.strip_prefix("composer-").and_then(|rest| rest.split_once("-airflow-")).unwrap_or(("", ""));
    let composer = if composer == "latest" { "3" } else { composer };
    let pattern = format!(
        r"composer-{}(\.[0-9.]+)?-airflow-{}([.-].*)?",
        regex_lite::escape(composer),
        regex_lite::escape(airflow)
    );
    let found = IMAGES.into_iter().find(|image| alias.is_empty() || matches(&pattern, image));
    found.ok_or_else(|| invalid(format!("Found 1 problem: Image version {alias} is not supported.")))
}

pub fn major(environment: &Value) -> u32 {
    let image = text(environment, "config.softwareConfig.imageVersion");
    image.trim_start_matches("composer-").chars().next().and_then(|digit| digit.to_digit(10)).unwrap_or(3)
}

pub fn environment(request: &Value) -> Result<Value, Reply> {
    let mut asked = request.clone();
    let no_triggerer = *at(&asked, "config.workloadsConfig.triggerer.count") == 0;
    fields::normalise(&mut asked);
    fields::check_values(&asked)?;
    let image = resolve_image(text(&asked, "config.softwareConfig.imageVersion"))?;
    put(&mut asked, "config.softwareConfig.imageVersion", &json!(image));
    check(&asked)?;
    let mut environment = defaults(&asked);
    // A list of who may connect replaces the default even when it is empty.
    if at(&asked, "config.webServerNetworkAccessControl").is_object() {
        put(&mut environment, "config.webServerNetworkAccessControl", &Value::Null);
    }
    if no_triggerer {
        put(&mut environment, "config.workloadsConfig.triggerer", &Value::Null);
    }
    merge(&mut environment, &asked);
    for range in ["clusterIpv4CidrBlock", "servicesIpv4CidrBlock"] {
        let path = format!("config.nodeConfig.ipAllocationPolicy.{range}");
        if text(&environment, &path).starts_with('/') {
            let picked = json!(format!("10.64.0.0{}", text(&environment, &path)));
            put(&mut environment, &path, &picked);
        }
    }
    derive_networking(&mut environment);
    Ok(environment)
}

fn check(asked: &Value) -> Result<(), Reply> {
    let unsupported = match major(asked) {
        1 => [ONLY_3, "workloadsConfig environmentSize"],
        2 => [ONLY_3, ONLY_1],
        _ => [NOT_3, ONLY_1],
    };
    if let Some(field) = unsupported.join(" ").split(' ').find(|field| !at(&asked["config"], field).is_null()) {
        return Err(invalid(format!("Found 1 problem: {field} is not supported in Composer {}.", major(asked))));
    }
    if !at(asked, "config.softwareConfig.pypiPackages").is_null() {
        return Err(invalid("Found 1 problem: PyPI packages cannot be installed during environment creation."));
    }
    match text(asked, "config.nodeConfig.serviceAccount") {
        "" => Err(invalid("Composer environment service account is required to be explicitly specified.")),
        account if account.starts_with("missing") => {
            Err(error(400, "FAILED_PRECONDITION", format!("The service account {account} does not exist.")))
        }
        _ => Ok(()),
    }
}

/// Fills in the attachment that goes with a network, and reports privacy only in the older of its two forms.
pub fn derive_networking(environment: &mut Value) {
    let node = at(environment, "config.nodeConfig");
    if major(environment) == 3 && node["network"].is_string() && node["composerNetworkAttachment"].is_null() {
        let location = text(environment, "name").replace("/locations/", "/regions/");
        let made = location.replace("/environments/", "/networkAttachments/composer-");
        put(environment, "config.nodeConfig.composerNetworkAttachment", &json!(made));
    }
    let private = at(environment, "config.privateEnvironmentConfig");
    if private["networkingType"] == "PRIVATE" || private["enablePrivateEnvironment"] == true {
        merge(
            &mut environment["config"]["privateEnvironmentConfig"],
            &json!({"networkingType": null, "enablePrivateEnvironment": true}),
        );
    }
}

fn defaults(asked: &Value) -> Value {
    let parts: Vec<_> = text(asked, "name").split('/').collect();
    let ([_, project, _, region, _, id], uuid) = (<[&str; 6]>::try_from(parts).unwrap_or_default(), uuid());
    let stem = format!("{region}-{}-{}", &id[..id.len().min(15)], &uuid[..8]);
    let bucket = at(asked, "storageConfig.bucket").as_str().map_or(format!("{stem}-bucket"), str::to_owned);
    let host = format!("https://{}-dot-{region}.composer", uuid.replace('-', ""));
    let everyone = |version, value| {
        json!({
            "value": value, "description": format!("Allows access from all {version} addresses (default value)"),
        })
    };
    let mut config = json!({
        "airflowUri": format!("{host}.googleusercontent.com"),
        "airflowByoidUri": format!("{host}.byoid.googleusercontent.com"),
        "dagGcsPrefix": format!("gs://{bucket}/dags"),
        "encryptionConfig": {},
        "environmentSize": "ENVIRONMENT_SIZE_SMALL",
        "nodeConfig": {"ipAllocationPolicy": {}},
        "softwareConfig": {"cloudDataLineageIntegration": {}},
        "webServerNetworkAccessControl": {
            "allowedIpRanges": [everyone("IPv4", "0.0.0.0/0"), everyone("IPv6", "::0/0")],
        },
        "workloadsConfig": {
            "scheduler": {"cpu": 0.5, "memoryGb": 2, "storageGb": 1, "count": 1},
            "webServer": {"cpu": 0.5, "memoryGb": 2, "storageGb": 1},
            "worker": {"cpu": 0.5, "memoryGb": 2, "storageGb": 1, "minCount": 1, "maxCount": 3},
        },
    });
    let by_version = match major(asked) {
        3 => json!({
            "dataRetentionConfig": {
                "airflowMetadataRetentionConfig": {"retentionMode": "RETENTION_MODE_ENABLED", "retentionDays": 60},
            },
            "nodeConfig": {"composerInternalIpv4CidrBlock": "100.64.128.0/20"},
            "privateEnvironmentConfig": {"networkingType": "PUBLIC", "networkingConfig": {}},
            "softwareConfig": {
                "webServerPluginsMode": "PLUGINS_ENABLED",
                "auditLogsReplicationMode": "AUDIT_LOGS_REPLICATION_DISABLED",
            },
            "workloadsConfig": {
                "dagProcessor": {"cpu": 1, "memoryGb": 4, "storageGb": 1, "count": 1},
                "triggerer": {"cpu": 1, "memoryGb": 2, "count": 1},
                "webServer": {"cpu": 1, "memoryGb": 4},
                "worker": {"storageGb": 10},
            },
        }),
        _ => json!({
            "gkeCluster": format!("projects/{project}/locations/{region}/clusters/{stem}-gke"),
            "databaseConfig": {},
            "dataRetentionConfig": {
                "airflowMetadataRetentionConfig": {"retentionMode": "RETENTION_MODE_DISABLED"},
                "taskLogsRetentionConfig": {"storageMode": "CLOUD_LOGGING_ONLY"},
            },
            "maintenanceWindow": {
                "startTime": "1970-01-01T00:00:00Z", "endTime": "1970-01-01T04:00:00Z",
                "recurrence": "FREQ=WEEKLY;BYDAY=FR,SA,SU",
            },
            "nodeConfig": {"network": format!("projects/{project}/global/networks/default")},
            "privateEnvironmentConfig": {
                "cloudComposerNetworkIpv4CidrBlock": "172.31.245.0/24",
                "cloudSqlIpv4CidrBlock": "10.0.0.0/12",
                "privateClusterConfig": {},
            },
        }),
    };
    merge(&mut config, &by_version);
    if major(asked) == 1 {
        merge(
            &mut config,
            &json!({"workloadsConfig": null, "environmentSize": null, "dataRetentionConfig": null, "nodeCount": 3}),
        );
    }
    let now = Timestamp::now();
    json!({
        "uuid": uuid, "state": "RUNNING", "createTime": now, "updateTime": now, "storageConfig": {"bucket": bucket},
        "config": config,
    })
}

/// The addresses exist only once the environment runs.
pub fn while_creating(created: &Value) -> Value {
    let mut pending = created.clone();
    merge(
        &mut pending,
        &json!({"state": "CREATING", "config": {"airflowUri": null, "airflowByoidUri": null, "dagGcsPrefix": null}}),
    );
    pending
}
