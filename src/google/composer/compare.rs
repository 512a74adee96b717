//! Finds the declared fields that the live environment does not satisfy. It sees through what the service rewrites.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    desired::{IMAGE, NETWORKING_TYPE, PRIVATE_FLAG, RANGE_LISTS, is_zero, parse_range},
    image::Image,
};
use crate::{
    api::{Difference, Scalar},
    google::names,
    json::{get, is_under, text},
};

/// Blocks whose other fields the service drops while this field has this value: (block, field, value).
const SWITCHES: [(&str, &str, &str); 4] = [
    ("config.recoveryConfig.scheduledSnapshotsConfig", "enabled", "false"),
    ("config.masterAuthorizedNetworksConfig", "enabled", "false"),
    ("config.workloadsConfig.triggerer", "count", "0"),
    ("config.dataRetentionConfig.airflowMetadataRetentionConfig", "retentionMode", "RETENTION_MODE_DISABLED"),
];

pub fn differences(declared: &Value, live: &Value) -> Vec<Difference> {
    let mut leaves = Vec::new();
    collect_leaves(declared, String::new(), &mut leaves);
    let is_switched_off = |path: &str| {
        SWITCHES.iter().any(|(block, field, off)| {
            let switch = format!("{block}.{field}");
            is_under(path, block) && path != switch && Scalar::text_of(get(declared, &switch)) == *off
        })
    };
    let is_first_version = Image::parse(text(live, IMAGE)).and_then(|image| image.major()) == Some(1);
    let difference = |(path, wanted): (String, &Value)| {
        let current = match (path.as_str(), get(live, &path)) {
            (NETWORKING_TYPE, _) => networking_type(live),
            // Always so from Composer 2 on, and left out of what it shows.
            ("config.nodeConfig.ipAllocationPolicy.useIpAliases", Value::Null) if !is_first_version => json!(true),
            ("config.softwareConfig.pythonVersion", Value::Null) if !is_first_version => json!("3"),
            (_, current) => current.clone(),
        };
        (!is_switched_off(&path) && !satisfies(&path, wanted, &current)).then(|| Difference {
            current: (!current.is_null()).then(|| Scalar::text_of(&current)),
            desired: Some(Scalar::text_of(wanted)),
            field: path,
        })
    };
    leaves.into_iter().filter_map(difference).collect()
}

fn collect_leaves<'a>(node: &'a Value, path: String, leaves: &mut Vec<(String, &'a Value)>) {
    let Value::Object(fields) = node else { return leaves.push((path, node)) };
    for (name, value) in fields {
        collect_leaves(value, if path.is_empty() { name.clone() } else { format!("{path}.{name}") }, leaves);
    }
}

/// Some answers have the enum, some the older flag.
fn networking_type(live: &Value) -> Value {
    match get(live, NETWORKING_TYPE) {
        stated if !is_zero(stated) => stated.clone(),
        _ if *get(live, PRIVATE_FLAG) == true => json!("PRIVATE"),
        _ => json!("PUBLIC"),
    }
}

fn satisfies(path: &str, wanted: &Value, live: &Value) -> bool {
    match (wanted, live) {
        _ if is_zero(wanted) || is_zero(live) => is_zero(wanted) == is_zero(live),
        // The API's numbers are 32 bits wide.
        (Value::Number(wanted), Value::Number(live)) => {
            wanted.as_f64().map(|number| number as f32) == live.as_f64().map(|number| number as f32)
        }
        (Value::String(wanted), Value::String(live)) => wanted == live || means_the_same(path, wanted, live),
        (Value::Array(wanted), Value::Array(live)) => match RANGE_LISTS.iter().find(|(list, _)| *list == path) {
            Some((_, field)) => same_ranges(field, wanted, live),
            None => members(wanted) == members(live),
        },
        _ => wanted == live,
    }
}

fn means_the_same(path: &str, wanted: &str, live: &str) -> bool {
    let words = |rule: &str| rule.split([';', ',', '=']).map(str::to_uppercase).collect::<BTreeSet<_>>();
    match path.rsplit('.').next().unwrap_or_default() {
        _ if path == IMAGE => {
            Image::parse(wanted).zip(Image::parse(live)).is_some_and(|(ours, live)| ours.matches(&live))
        }
        "startTime" | "endTime" => wanted.parse::<Timestamp>().ok() == live.parse().ok(),
        "recurrence" => words(wanted) == words(live),
        "serviceAccount" => wanted.eq_ignore_ascii_case(names::last_part(live)),
        "snapshotLocation" => wanted.trim_end_matches('/') == live.trim_end_matches('/'),
        // A size alone, such as /14, comes back as the range that was picked.
        field if field.ends_with("CidrBlock") => wanted.starts_with('/') && live.ends_with(wanted),
        _ => same_resource(wanted, names::path(live)),
    }
}

/// A project's number cannot be told from its id here, so a number on either side matches.
fn same_resource(wanted: &str, live: &str) -> bool {
    fn split(name: &str) -> Option<(&str, &str)> {
        name.strip_prefix("projects/")?.split_once('/')
    }
    let is_number = |project: &str| project.bytes().all(|byte| byte.is_ascii_digit());
    split(wanted).zip(split(live)).is_some_and(|((ours, our_rest), (theirs, their_rest))| {
        our_rest == their_rest && (ours == theirs || is_number(ours) != is_number(theirs))
    })
}

/// The same set of ranges, each with its description if one is declared.
fn same_ranges(field: &str, wanted: &[Value], live: &[Value]) -> bool {
    let range = |item: &Value| item[field].as_str().and_then(parse_range);
    let described = |ours: &Value, theirs: &Value| {
        ours.as_object().into_iter().flatten().all(|(name, value)| name == field || theirs[name] == *value)
    };
    wanted.iter().all(|ours| live.iter().any(|theirs| range(ours) == range(theirs) && described(ours, theirs)))
        && live.iter().all(|theirs| wanted.iter().any(|ours| range(ours) == range(theirs)))
}

/// A list of names, or of roles with their members, as a set.
fn members(items: &[Value]) -> BTreeSet<(String, String)> {
    let pairs = |item: &Value| match item["members"].as_array() {
        Some(members) => members.iter().map(|it| (item["role"].to_string(), it.to_string().to_lowercase())).collect(),
        None => vec![(String::new(), item.to_string())],
    };
    items.iter().flat_map(pairs).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::set;

    const RANGES: &str = "config.webServerNetworkAccessControl.allowedIpRanges";
    const NETWORK: &str = "config.nodeConfig.network";

    fn differing(path: &str, wanted: &Value, live: &Value) -> Vec<String> {
        let [wanted, live] = [wanted, live].map(|value| {
            let mut environment = Value::Null;
            set(&mut environment, path, value.clone());
            environment
        });
        differences(&wanted, &live).into_iter().map(|difference| difference.field).collect()
    }

    #[test]
    fn what_the_service_rewrites_is_no_difference_but_another_value_is() {
        let network = |project: &str| json!(format!("projects/{project}/global/networks/n"));
        let link = json!("https://www.googleapis.com/compute/v1/projects/p/global/networks/n");
        let range = |value: &str, description: &str| json!([{"value": value, "description": description}]);
        for (path, wanted, same, other) in [
            ("config.workloadsConfig.worker.memoryGb", json!(1.1), json!(1.100000023841858), json!(1.2)),
            ("config.nodeConfig.enableIpMasqAgent", json!(false), Value::Null, json!(true)),
            ("config.nodeConfig.tags", json!(["a", "b"]), json!(["b", "a"]), json!(["a"])),
            ("config.nodeConfig.serviceAccount", json!("A@p.com"), json!("a@p.com"), json!("b@p.com")),
            (
                "config.nodeConfig.composerInternalIpv4CidrBlock",
                json!("/20"),
                json!("10.0.0.0/20"),
                json!("10.0.0.0/21"),
            ),
            ("config.maintenanceWindow.recurrence", json!("BYDAY=SA,SU"), json!("BYDAY=SU,SA"), json!("BYDAY=SA")),
            (
                "config.maintenanceWindow.startTime",
                json!("2024-01-01T01:00:00+01:00"),
                json!("2024-01-01T00:00:00Z"),
                json!("2024-01-01T01:00:00Z"),
            ),
            (
                IMAGE,
                json!("composer-3-airflow-2"),
                json!("composer-3-airflow-2.10.5-build.1"),
                json!("composer-3-airflow-3.1.0-build.1"),
            ),
            (NETWORK, network("p"), link, network("q")),
            (NETWORK, network("p"), network("123"), Value::Null),
            (RANGES, json!([{"value": "10.0.0.0/8"}]), range("10.0.0.0/8", "theirs"), range("10.0.0.0/9", "")),
            (RANGES, range("10.0.0.0/8", "ours"), range("10.0.0.0/8", "ours"), range("10.0.0.0/8", "theirs")),
        ] {
            assert_eq!(differing(path, &wanted, &same), [""; 0], "{wanted} and {same}");
            assert_eq!(differing(path, &wanted, &other), [path], "{wanted} and {other}");
        }
    }

    #[test]
    fn a_range_that_someone_added_is_a_difference() {
        let live = json!([{"value": "10.0.0.0/8"}, {"value": "0.0.0.0/0"}]);
        assert_eq!(differing(RANGES, &json!([{"value": "10.0.0.0/8"}]), &live), [RANGES]);
    }

    #[test]
    fn of_a_block_that_is_switched_off_only_the_switch_is_compared() {
        let (block, off) = ("config.workloadsConfig.triggerer", json!({"count": 0, "cpu": 1}));
        assert_eq!(differing(block, &off, &json!({})), [""; 0]);
        assert_eq!(differing(block, &off, &json!({"count": 1, "cpu": 2})), [format!("{block}.count")]);
    }

    #[test]
    fn what_is_always_so_from_composer_2_on_is_met_though_it_is_not_shown() {
        let declared = |aliases: bool, python: &str| {
            let aliases = json!({"ipAllocationPolicy": {"useIpAliases": aliases}});
            json!({"nodeConfig": aliases, "softwareConfig": {"pythonVersion": python}})
        };
        for (image, declared, count) in [
            ("composer-2.9.0-airflow-2.9.3", declared(true, "3"), 0),
            ("composer-2.9.0-airflow-2.9.3", declared(true, "2"), 1),
            ("composer-1.20.0-airflow-2.3.4", declared(true, "3"), 2),
        ] {
            let live = json!({"softwareConfig": {"imageVersion": image}});
            assert_eq!(differing("config", &declared, &live).len(), count, "{declared} on {image}");
        }
    }

    #[test]
    fn the_older_flag_stands_for_the_networking_type() {
        let (block, private) = ("config.privateEnvironmentConfig", json!({"networkingType": "PRIVATE"}));
        assert_eq!(differing(block, &private, &json!({"enablePrivateEnvironment": true})), [""; 0]);
        assert_eq!(differing(block, &private, &json!({})), [NETWORKING_TYPE]);
    }
}
