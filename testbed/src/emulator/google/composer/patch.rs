//! Update masks: one kind of update in each request, and a masked field that the body lacks is cleared.

use serde_json::{Value, json};

use super::{
    create::{self, IMAGES},
    fields,
};
use crate::emulator::{
    Reply,
    google::invalid,
    json::{at, merge, put, text},
};

const KEYED: [&str; 3] =
    ["labels", "config.softwareConfig.pypiPackages", "config.softwareConfig.airflowConfigOverrides"];
const IMAGE: &str = "config.softwareConfig.imageVersion";
const PAIR: [&str; 2] = ["config.nodeConfig.network", "config.nodeConfig.subnetwork"];
const ATTACHMENT: &str = "config.nodeConfig.composerNetworkAttachment";
const NETWORKING_TYPE: &str = "config.privateEnvironmentConfig.networkingType";

/// Each mask, with the major versions of Composer that have it.
const MASKS: [(&str, &str); 25] = [
    (KEYED[0], "123"),
    (KEYED[1], "123"),
    (KEYED[2], "123"),
    ("config.softwareConfig.envVariables", "123"),
    (IMAGE, "123"),
    ("config.softwareConfig.cloudDataLineageIntegration", "23"),
    ("config.softwareConfig.webServerPluginsMode", "3"),
    ("config.softwareConfig.schedulerCount", "1"),
    ("config.webServerNetworkAccessControl", "123"),
    ("config.workloadsConfig", "23"),
    ("config.environmentSize", "23"),
    ("config.maintenanceWindow", "123"),
    ("config.resilienceMode", "23"),
    ("config.recoveryConfig.scheduledSnapshotsConfig", "23"),
    ("config.dataRetentionConfig.airflowMetadataRetentionConfig", "23"),
    ("config.dataRetentionConfig.taskLogsRetentionConfig.storageMode", "23"),
    ("config.masterAuthorizedNetworksConfig", "12"),
    (PAIR[0], "3"),
    (PAIR[1], "3"),
    (ATTACHMENT, "3"),
    (NETWORKING_TYPE, "3"),
    ("config.privateEnvironmentConfig.enablePrivateBuildsOnly", "3"),
    ("config.nodeCount", "1"),
    ("config.databaseConfig.machineType", "1"),
    ("config.webServerConfig.machineType", "1"),
];

/// A path of a mask: a field, or one key of a map.
type Path<'a> = (&'static str, Option<&'a str>);

/// Takes lowerCamel, snake_case and capitalised segments alike.
fn parse<'a>(path: &'a str, major: u32) -> Result<Path<'a>, Reply> {
    let spelt = |ours: &str, theirs: &str| ours.eq_ignore_ascii_case(&theirs.replace('_', ""));
    let field = MASKS.iter().find(|(mask, majors)| spelt(mask, path) && majors.contains(&major.to_string()));
    let key = path
        .rsplit_once('.')
        .and_then(|(map, key)| Some((KEYED.into_iter().find(|keyed| spelt(keyed, map))?, Some(key))));
    field
        .map(|(mask, _)| (*mask, None))
        .or(key)
        .ok_or_else(|| invalid(format!("Field mask path {path:?} cannot be updated.")))
}

pub fn apply(current: &Value, mask: &str, body: &Value) -> Result<Value, Reply> {
    let paths = mask.split(',').map(|path| parse(path, create::major(current))).collect::<Result<Vec<_>, _>>()?;
    let mut patched = current.clone();
    match paths.as_slice() {
        [(first, None), (second, None)] if PAIR.contains(first) && PAIR.contains(second) && first != second => {
            connect(&mut patched, &PAIR, body)?;
        }
        [(ATTACHMENT, None)] => connect(&mut patched, &[ATTACHMENT], body)?,
        [(IMAGE, None)] => put(&mut patched, IMAGE, &json!(upgrade(text(current, IMAGE), text(body, IMAGE))?)),
        [(NETWORKING_TYPE, None)] => {
            let replaced = json!({"enablePrivateEnvironment": null, "networkingType": at(body, NETWORKING_TYPE)});
            merge(&mut patched["config"]["privateEnvironmentConfig"], &replaced);
        }
        [(field, None)] if !PAIR.contains(field) => put(&mut patched, field, at(body, field)),
        [(map, _), ..] if paths.iter().all(|(other, key)| other == map && key.is_some()) => {
            let mut entries = at(current, map).clone();
            for key in paths.iter().filter_map(|(_, key)| *key) {
                merge(&mut entries, &json!({key: at(body, map)[key]}));
            }
            put(&mut patched, map, &entries);
        }
        _ => {
            return Err(invalid(
                "Only one type of update is allowed in a request, and a network needs its subnetwork.",
            ));
        }
    }
    fields::normalise(&mut patched);
    fields::check_values(&patched)?;
    create::derive_networking(&mut patched);
    if patched == *current {
        return Err(invalid("Update request does not result in any change to the environment's configuration."));
    }
    Ok(patched)
}

/// An environment that is connected has to be detached before it is connected to anything else.
fn connect(environment: &mut Value, masked: &[&str], body: &Value) -> Result<(), Reply> {
    let is_connected = !text(environment, ATTACHMENT).is_empty();
    if masked.iter().all(|path| text(body, path) == text(environment, path)) {
        return Ok(());
    }
    if is_connected && masked.iter().any(|path| !text(body, path).is_empty()) {
        return Err(invalid("The environment is connected to a VPC network already. Detach it first."));
    }
    for path in PAIR.into_iter().chain([ATTACHMENT]) {
        put(environment, path, if masked.contains(&path) { at(body, path) } else { &Value::Null });
    }
    Ok(())
}

fn upgrade(current: &str, alias: &str) -> Result<&'static str, Reply> {
    let image = create::resolve_image(alias)?;
    let place = |image: &str| IMAGES.iter().position(|known| *known == image);
    let line = |image: &str| {
        image.split('-').filter_map(|part| part.chars().next().filter(char::is_ascii_digit)).collect::<String>()
    };
    if place(image) > place(current) || line(image) != line(current) {
        return Err(invalid(format!("Cannot change the image from {current} to {image}.")));
    }
    Ok(image)
}
