//! Turns a spec into the environment that it asks for, spelt as the API wants it.

use std::{collections::BTreeMap, net::IpAddr};

use ipnet::IpNet;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{maps::Map, target::Environment};
use crate::{
    api::OWNER_MARK,
    engine::{Problem, Result},
    google::{
        limits::{account_name, bucket_name, full_name},
        names,
        service::Service,
    },
    json::{self, get, set, take, text},
};

pub const NETWORK: &str = "config.nodeConfig.network";
pub const SUBNETWORK: &str = "config.nodeConfig.subnetwork";
pub const ATTACHMENT: &str = "config.nodeConfig.composerNetworkAttachment";
const CONNECTION_SUBNETWORK: &str = "config.privateEnvironmentConfig.cloudComposerConnectionSubnetwork";
const ACCOUNT: &str = "config.nodeConfig.serviceAccount";
const KEY: &str = "config.encryptionConfig.kmsKeyName";
pub const BUCKET: &str = "storageConfig.bucket";
const SNAPSHOTS: &str = "config.recoveryConfig.scheduledSnapshotsConfig.snapshotLocation";
pub const NETWORKING_TYPE: &str = "config.privateEnvironmentConfig.networkingType";
pub const PRIVATE_FLAG: &str = "config.privateEnvironmentConfig.enablePrivateEnvironment";
pub const IMAGE: &str = "config.softwareConfig.imageVersion";

/// Where the API's zero value is a choice. Elsewhere it means "use the default", and is as good as absent.
const ZERO_IS_A_CHOICE: [&str; 5] =
    [NETWORK, SUBNETWORK, ATTACHMENT, "config.resilienceMode", "config.workloadsConfig.triggerer.count"];

/// Lists of address ranges, with the field of an item that holds the range.
pub const RANGE_LISTS: [(&str, &str); 2] = [
    ("config.webServerNetworkAccessControl.allowedIpRanges", "value"),
    ("config.masterAuthorizedNetworksConfig.cidrBlocks", "cidrBlock"),
];

pub struct Desired {
    /// The declared fields, without the maps.
    pub fields: Value,
    pub maps: BTreeMap<Map, BTreeMap<String, String>>,
}

impl Desired {
    pub fn new(mut fields: Value, target: &Environment) -> Result<Self> {
        let declared = Map::ALL.map(|map| Ok((map, map.declared(&take(&mut fields, map.path()).unwrap_or_default())?)));
        let maps = declared.into_iter().collect::<Result<_>>()?;
        drop_unset(&mut fields, "");
        expand_names(&mut fields, target)?;
        settle_networking(&mut fields)?;
        for (path, field) in RANGE_LISTS {
            zero_host_bits(&mut fields, path, field)?;
        }
        for path in ["config.maintenanceWindow.startTime", "config.maintenanceWindow.endTime"] {
            if let Some(time) = get(&fields, path).as_str() {
                let time: Timestamp =
                    time.parse().map_err(|error| Problem::invalid(format!("spec.{path}: {error}")))?;
                set(&mut fields, path, json!(time));
            }
        }
        Ok(Self { fields, maps })
    }

    /// The full names of the other resources that it names.
    pub fn links(&self) -> Vec<String> {
        let given = |path| Some(text(&self.fields, path)).filter(|name| !name.is_empty());
        let compute = [NETWORK, SUBNETWORK, ATTACHMENT, CONNECTION_SUBNETWORK].into_iter().filter_map(given);
        let folders = [BUCKET, SNAPSHOTS].into_iter().filter_map(given);
        let buckets = folders.filter_map(|folder| folder.trim_start_matches("gs://").split('/').next());
        (compute.map(|path| full_name(Service::Compute, path)))
            .chain(given(KEY).map(|path| full_name(Service::Kms, path)))
            .chain(given(ACCOUNT).map(account_name))
            .chain(buckets.map(bucket_name))
            .collect()
    }

    /// The body of a create call. The service refuses packages there, so they are patched in afterwards.
    pub fn body(&self, target: &Environment, mark: Option<&str>) -> Value {
        let mut body = json::overlay(&self.fields, &json!({"name": target.0}));
        for (map, entries) in self.maps.iter().filter(|(map, entries)| **map != Map::Packages && !entries.is_empty()) {
            set(&mut body, map.path(), json!(entries));
        }
        if let Some(mark) = mark {
            set(&mut body, &format!("{}.{OWNER_MARK}", Map::Labels.path()), json!(mark));
        }
        body
    }
}

/// Whether the API leaves this value out of its answers.
pub fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(value) => !value,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty() || text.ends_with("_UNSPECIFIED"),
        Value::Array(items) => items.is_empty(),
        Value::Object(_) => false,
    }
}

fn drop_unset(node: &mut Value, path: &str) {
    match node {
        Value::Object(fields) => fields.retain(|name, value| {
            let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
            drop_unset(value, &path);
            let is_choice = value.is_boolean() || (value.is_array() && name != "oauthScopes");
            !is_zero(value) || is_choice || (!value.is_null() && ZERO_IS_A_CHOICE.contains(&path.as_str()))
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| drop_unset(item, path)),
        _ => {}
    }
}

fn expand_names(fields: &mut Value, target: &Environment) -> Result<()> {
    let (project, region) = (target.project(), target.region());
    let zone = names::last_part(text(fields, "config.nodeConfig.location")).to_owned();
    let subnetworks = format!("regions/{region}/subnetworks");
    for (path, collection) in [
        (NETWORK, "global/networks"),
        (SUBNETWORK, &subnetworks),
        (ATTACHMENT, &format!("regions/{region}/networkAttachments")),
        (CONNECTION_SUBNETWORK, &subnetworks),
        ("config.nodeConfig.location", "zones"),
        ("config.nodeConfig.machineType", &format!("zones/{zone}/machineTypes")),
    ] {
        let full = match names::path(text(fields, path)) {
            "" => continue,
            name if name.starts_with("projects/") => name.to_owned(),
            name if name.contains('/') => format!("projects/{project}/{name}"),
            name if collection.contains("//") => {
                return Err(Problem::invalid(format!(
                    "spec.{path}: {name:?} needs a location. Set spec.config.nodeConfig.location, or write a full path."
                )));
            }
            name => format!("projects/{project}/{collection}/{name}"),
        };
        set(fields, path, json!(full));
    }
    type Shorten = fn(&str) -> &str;
    let shorten: [(&str, Shorten); 4] = [
        (ACCOUNT, |name| names::last_part(name).trim_start_matches("serviceAccount:")),
        (KEY, names::path),
        ("config.databaseConfig.zone", names::last_part),
        (BUCKET, |name| name.trim_start_matches("gs://").trim_end_matches('/')),
    ];
    for (path, shorten) in shorten {
        if let Some(short) = get(fields, path).as_str().map(|name| json!(shorten(name))) {
            set(fields, path, short);
        }
    }
    Ok(())
}

fn settle_networking(fields: &mut Value) -> Result<()> {
    if !text(fields, ATTACHMENT).is_empty() {
        take(fields, NETWORK);
        take(fields, SUBNETWORK);
    } else if !text(fields, NETWORK).is_empty() {
        // The service fills in an attachment of its own.
        take(fields, ATTACHMENT);
    } else if !text(fields, SUBNETWORK).is_empty() {
        return Err(Problem::invalid(format!(
            "spec.{SUBNETWORK}: {:?} needs spec.{NETWORK} beside it. Name the network that it is in.",
            text(fields, SUBNETWORK)
        )));
    }
    if let Some(private) = take(fields, PRIVATE_FLAG) {
        let implied = if private == true { "PRIVATE" } else { "PUBLIC" };
        if !["", implied].contains(&text(fields, NETWORKING_TYPE)) {
            return Err(Problem::invalid(format!(
                "spec.{PRIVATE_FLAG}: {private} contradicts networkingType: {}. Leave it out.",
                text(fields, NETWORKING_TYPE)
            )));
        }
        set(fields, NETWORKING_TYPE, json!(implied));
    }
    Ok(())
}

pub fn parse_range(range: &str) -> Option<IpNet> {
    range.parse().or_else(|_| range.parse::<IpAddr>().map(IpNet::from)).ok()
}

fn zero_host_bits(fields: &mut Value, path: &str, field: &str) -> Result<()> {
    let Some(Value::Array(mut items)) = take(fields, path) else { return Ok(()) };
    for item in &mut items {
        let written = text(item, field);
        let range = parse_range(written).ok_or_else(|| {
            Problem::invalid(format!(
                "spec.{path}: {written:?} is not an IP address or a CIDR range. Write one such as 192.0.2.0/24."
            ))
        })?;
        if range != range.trunc() {
            set(item, field, json!(range.trunc().to_string()));
        }
    }
    set(fields, path, Value::Array(items));
    Ok(())
}
