use std::{fs, path::Path};

use testbed::repository;

use super::{Facts, assert_cases, assert_compatible, lost, schema::narrowings};
use crate::{support::*, upgrade::releases};

struct Chart {
    values: Value,
    schema: Value,
}

impl Chart {
    fn read(source: &Path) -> Self {
        let read = |file: &str| fs::read_to_string(source.join("deploy/helm/moorline").join(file)).unwrap();
        let values = serde_saphyr::from_str(&read("values.yaml")).unwrap();
        Self { values, schema: serde_json::from_str(&read("values.schema.json")).unwrap() }
    }
}

/// An upgrade takes the new chart's defaults, so a changed one changes the installation.
fn defaults(path: &str, value: &Value) -> Facts {
    let mut facts = Facts::from([format!("{path} exists")]);
    match value.as_object() {
        Some(fields) => facts.extend(fields.iter().flat_map(|(name, it)| defaults(&format!("{path}.{name}"), it))),
        // These follow the measurements.
        None if path.starts_with(".resources.") => {}
        None => facts.extend([format!("{path} is {value} by default")]),
    }
    facts
}

/// A required value that has a default asks nothing of the user.
fn drop_requirements_with_defaults(schema: &mut Value, values: &Value) {
    if let Some(required) = schema.get_mut("required").and_then(Value::as_array_mut) {
        required.retain(|name| values[name.as_str().unwrap()].is_null());
    }
    for (name, field) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
        drop_requirements_with_defaults(field, &values[name]);
    }
}

fn breaks(old: &Chart, mut new: Chart) -> Vec<String> {
    drop_requirements_with_defaults(&mut new.schema, &new.values);
    [lost(&defaults("", &old.values), &defaults("", &new.values)), narrowings("", &old.schema, &new.schema)].concat()
}

#[test]
#[ignore = "builds earlier releases from git history; .ci/run runs it"]
fn the_chart_takes_every_value_that_a_release_took() {
    for release in releases() {
        assert_compatible(release, &breaks(&Chart::read(&release.source), Chart::read(&repository())));
    }
}

#[test]
fn a_helm_value_that_is_lost_or_changed_is_noticed() {
    let old = "
        values: {log: {level: info}, resources: {memory: 64Mi}}
        schema: {required: [], properties: {log: {properties: {level: {enum: [info, debug]}}}}}";
    let parse = |text: &str| {
        let mut chart: Value = serde_saphyr::from_str(text).unwrap();
        Chart { values: chart["values"].take(), schema: chart["schema"].take() }
    };
    let cases = [
        ("level: info", "level: info, format: json", None),
        ("64Mi", "96Mi", None),
        ("required: []", "required: [log]", None),
        ("required: []", "required: [token]", Some("required")),
        ("level: info", "level: debug", Some(".log.level is \"info\" by default")),
        ("level", "severity", Some(".log.level is lost")),
        ("memory", "cpu", Some(".resources.memory exists")),
        ("[info, debug]", "[info]", Some("enum")),
    ];
    assert_cases(old, |old, new| breaks(&parse(old), parse(new)), &cases);
}
