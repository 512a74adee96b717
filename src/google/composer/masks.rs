//! Sorts differences into updates. The service takes one mask in each, and what has no mask cannot be changed.

use std::ops::RangeInclusive;

use serde_json::{Value, json};

use super::{
    compare,
    desired::{ATTACHMENT, Desired, IMAGE, NETWORK, NETWORKING_TYPE, SUBNETWORK},
    image::Image,
    maps::Map,
};
use crate::{
    api::Difference,
    engine::resources::{Holding, Step},
    json::{get, is_under, overlay, set, text},
};

pub struct Patch {
    pub mask: String,
    pub body: Value,
}

/// The major versions of Composer on which a mask works.
type Majors = RangeInclusive<u32>;
const ALL: Majors = 1..=u32::MAX;
const FROM_2: Majors = 2..=u32::MAX;
const FROM_3: Majors = 3..=u32::MAX;

/// In the order of sending: who may connect comes first, and the size goes before the workloads that need it.
const MASKS: [(&str, Majors); 18] = [
    ("config.webServerNetworkAccessControl", ALL),
    ("config.masterAuthorizedNetworksConfig", 1..=2),
    (NETWORKING_TYPE, FROM_3),
    ("config.privateEnvironmentConfig.enablePrivateBuildsOnly", FROM_3),
    (IMAGE, ALL),
    ("config.environmentSize", FROM_2),
    ("config.workloadsConfig", FROM_2),
    ("config.resilienceMode", FROM_2),
    ("config.maintenanceWindow", ALL),
    ("config.recoveryConfig.scheduledSnapshotsConfig", FROM_2),
    ("config.dataRetentionConfig.airflowMetadataRetentionConfig", FROM_2),
    ("config.dataRetentionConfig.taskLogsRetentionConfig.storageMode", FROM_2),
    ("config.softwareConfig.cloudDataLineageIntegration", FROM_2),
    ("config.softwareConfig.webServerPluginsMode", FROM_3),
    ("config.nodeCount", 1..=1),
    ("config.softwareConfig.schedulerCount", 1..=1),
    ("config.databaseConfig.machineType", 1..=1),
    ("config.webServerConfig.machineType", 1..=1),
];

pub fn steps(desired: &Desired, live: &Value, holding: &Holding<'_>) -> Vec<Step<Patch>> {
    let map_step = |map: Map| map.step(desired.maps.get(&map)?, live, holding);
    let major = Image::parse(text(live, IMAGE)).and_then(|image| image.major()).unwrap_or(*FROM_3.start());
    let mut left = compare::differences(&desired.fields, live);
    let mut take = |paths: &[&str]| -> Vec<Difference> {
        left.extract_if(.., |difference| paths.iter().any(|path| is_under(&difference.field, path))).collect()
    };
    // Labels carry the owner mark, so an adoption begins with them.
    let mut steps = Vec::from_iter(map_step(Map::Labels));
    for (mask, _) in
        MASKS.iter().filter(|(mask, majors)| majors.contains(&major) && (*mask != IMAGE || can_move(desired, live)))
    {
        let (declared, differences) = (get(&desired.fields, mask), take(&[mask]));
        if !differences.is_empty() {
            // What a masked block leaves out may be cleared, so it is sent as it is live.
            let mut body = Value::Null;
            set(&mut body, mask, overlay(get(live, mask), declared));
            steps.push(Step::update(*mask, declared, differences, Patch { mask: (*mask).into(), body }));
        }
    }
    if FROM_3.contains(&major) {
        steps.extend(network_step(desired, live, take(&[NETWORK, SUBNETWORK, ATTACHMENT])));
    }
    // Packages come last: they may need the network, and overrides that point at a private index.
    steps.extend([Map::Overrides, Map::Variables, Map::Packages].into_iter().filter_map(map_step));
    if !left.is_empty() {
        steps.push(Step::impossible(left));
    }
    steps
}

fn can_move(desired: &Desired, live: &Value) -> bool {
    let Some(wanted) = Image::parse(text(&desired.fields, IMAGE)) else { return false };
    let rollbacks = get(live, "config.softwareConfig.imageVersionRollbackTargets").as_array().into_iter().flatten();
    Image::parse(text(live, IMAGE)).is_some_and(|current| wanted.is_upgrade_of(&current))
        || rollbacks.into_iter().any(|target| target["imageVersion"] == *get(&desired.fields, IMAGE))
}

/// A connection is moved in two steps, off and then on, which is the only way that every client relies on.
fn network_step(desired: &Desired, live: &Value, differences: Vec<Difference>) -> Option<Step<Patch>> {
    let paths = |environment: &Value| -> &[&str] {
        match (text(environment, NETWORK), text(environment, ATTACHMENT)) {
            ("", "") => &[],
            ("", _) => &[ATTACHMENT],
            _ => &[NETWORK, SUBNETWORK],
        }
    };
    let mut body = json!({"config": {"nodeConfig": {}}});
    let mut masked = paths(live);
    let reconnection = paths(&desired.fields).iter().map(|path| Difference {
        field: (*path).into(),
        current: None,
        desired: Some(text(&desired.fields, path).into()),
    });
    let reconnection = Some(reconnection.collect::<Vec<_>>()).filter(|it| !it.is_empty() && !masked.is_empty());
    if masked.is_empty() {
        masked = paths(&desired.fields);
        masked.iter().for_each(|path| set(&mut body, path, json!(text(&desired.fields, path))));
    }
    let mask = masked.join(",");
    (!differences.is_empty()).then(|| {
        Step::update("config.nodeConfig", &body.clone(), differences, Patch { mask, body }).followed_by(reconnection)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Key;

    const TWO: &str = "composer-2.9.0-airflow-2.9.3";
    const THREE: &str = "composer-3-airflow-2.10.5-build.1";

    fn patches(image: &str, live: Value, declared: Value) -> Vec<Option<Patch>> {
        let mut live = json!({"config": live});
        set(&mut live, IMAGE, json!(image));
        let desired = Desired { fields: json!({"config": declared}), maps: Default::default() };
        steps(&desired, &live, &Holding::nothing(&Key::new(["etl"]))).into_iter().map(|step| step.patch).collect()
    }

    #[test]
    fn each_difference_gets_the_mask_that_its_version_of_composer_has() {
        let image = |version: &str| json!({"softwareConfig": {"imageVersion": version}});
        let private = json!({"privateEnvironmentConfig": {"networkingType": "PRIVATE"}});
        let grown = json!({"workloadsConfig": {"worker": {"cpu": 2}}, "environmentSize": "ENVIRONMENT_SIZE_LARGE"});
        for (version, declared, masks) in [
            (THREE, json!({}), vec![]),
            (THREE, grown, vec![Some("config.environmentSize"), Some("config.workloadsConfig")]),
            (THREE, private.clone(), vec![Some(NETWORKING_TYPE)]),
            (TWO, private, vec![None]),
            (THREE, json!({"nodeConfig": {"serviceAccount": "a@p.com"}}), vec![None]),
            (TWO, image("composer-2.10.0-airflow-2.9.3"), vec![Some(IMAGE)]),
            (TWO, image("composer-2.8.0-airflow-2.9.3"), vec![None]),
        ] {
            let patches = patches(version, json!({}), declared.clone());
            let found: Vec<_> = patches.iter().map(|patch| Some(patch.as_ref()?.mask.as_str())).collect();
            assert_eq!(found, masks, "{declared} on {version}");
        }
    }

    #[test]
    fn a_masked_block_keeps_the_live_fields_that_are_not_declared() {
        let worker = |fields: Value| json!({"workloadsConfig": {"worker": fields}});
        let patch = patches(THREE, worker(json!({"cpu": 1, "maxCount": 6})), worker(json!({"cpu": 2}))).remove(0);
        assert_eq!(patch.unwrap().body["config"], worker(json!({"cpu": 2, "maxCount": 6})));
    }

    #[test]
    fn a_connection_is_taken_off_before_another_is_made() {
        let attached = |name: &str| json!({"nodeConfig": {"composerNetworkAttachment": name}});
        let patch = patches(THREE, attached("old"), attached("new")).remove(0).unwrap();
        assert_eq!(patch.mask, ATTACHMENT);
        assert_eq!(patch.body, json!({"config": {"nodeConfig": {}}}));
    }
}
