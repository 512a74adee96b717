//! A stack of resources that refer to each other, against its longest chain of operations and beside OpenTofu.

use std::{collections::BTreeMap, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use testbed::{
    PATIENCE,
    emulator::{Emulator, Google, merge},
    operator::EVERY_SERVICE,
    pki::random_token,
    providers,
    tofu::Tofu,
};

use super::{
    Results,
    stand::{Stand, count_ready, poll_within, timed},
};

const PROJECT: &str = "strict-stack";
/// Google creates the resources of these services through an operation, and the stack's others at once.
const WITH_OPERATIONS: [&str; 5] = ["Composer", "Compute", "ServiceUsage", "Spanner", "Sql"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Resource {
    kind: String,
    /// No two have the same.
    name: String,
    spec: Value,
    /// The same resource for OpenTofu: its arguments, under its type.
    tofu: BTreeMap<String, Value>,
}

pub fn measure(binary: &Path, operation_seconds: usize, results: &mut Results) -> Result<()> {
    let mut stack: Vec<Resource> = serde_saphyr::from_str(include_str!("stack.yaml"))?;
    fastrand::shuffle(&mut stack);
    let operation_time = Duration::from_secs(operation_seconds.try_into()?);
    let longest = stack.iter().map(|resource| chain(resource, &stack)).max().context("the stack is empty")?;
    let chain = (operation_time * longest).as_secs_f64();
    let title = format!("stack of {}, operations of {operation_seconds} s", stack.len());
    let mut add = |measure: &str, value| results.add(format!("{title}: {measure}"), value);
    add("longest chain (s)", chain);

    let (for_ours, for_theirs) = (emulator(operation_time)?, emulator(operation_time)?);
    let ours = kubectl_apply(binary, &for_ours, &stack, operation_time * longest * 2 + PATIENCE)?;
    add("seconds, Moorline", ours);
    add("seconds, Moorline over the chain", ours / chain);
    add("calls, Moorline", for_ours.calls().len() as f64);
    let theirs = tofu_apply(&for_theirs, &stack)?;
    add("seconds, OpenTofu", theirs);
    add("seconds, OpenTofu over Moorline", theirs / ours);
    add("calls, OpenTofu", for_theirs.calls().len() as f64);
    let (ours, theirs) = (made(&for_ours), made(&for_theirs));
    ensure!(ours == theirs, "Moorline made {ours:#?}, and OpenTofu {theirs:#?}");
    Ok(())
}

fn emulator(operation_time: Duration) -> Result<Emulator<Google>> {
    let google = Emulator::<Google>::start(&random_token())?;
    google.service().resources.operation_time = operation_time;
    google.service().composer.operation_time = operation_time;
    Ok(google)
}

/// How many operations must run, one after another, before `resource` exists.
fn chain(resource: &Resource, stack: &[Resource]) -> u32 {
    let names = referents(&resource.spec);
    let before = stack.iter().filter(|other| names.contains(&other.name.as_str())).map(|other| chain(other, stack));
    before.max().unwrap_or(0) + u32::from(WITH_OPERATIONS.iter().any(|service| resource.kind.starts_with(service)))
}

fn referents(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(fields) => {
            let own = fields.get("name").and_then(Value::as_str);
            own.into_iter().chain(fields.values().flat_map(referents)).collect()
        }
        Value::Array(items) => items.iter().flat_map(referents).collect(),
        _ => Vec::new(),
    }
}

/// The keys of the project's resources, without the ids that Google picks.
fn made(google: &Emulator<Google>) -> Vec<String> {
    let mut keys = google.service().resources.keys(PROJECT);
    keys.extend(google.service().composer.environments.keys().cloned());
    // OpenTofu writes a record through a change, which is kept.
    keys.retain(|key| !key.contains("/changes/"));
    let without_id = |key: &String| key.split_inclusive("/alertPolicies/").next().unwrap_or_default().to_owned();
    keys.iter().map(without_id).collect()
}

fn kubectl_apply(binary: &Path, google: &Emulator<Google>, stack: &[Resource], limit: Duration) -> Result<f64> {
    let stand = Stand::installed_with(binary, &[EVERY_SERVICE])?;
    let mut provider = providers::google("default", PROJECT, "moorline", google);
    merge(&mut provider[1]["spec"], &json!({"driftInterval": null}));
    stand.cluster.apply(&providers::list(&provider))?;
    let mut operator = stand.start_operator()?;
    stand.wait_until_started(&mut operator)?;
    let manifest = |Resource { kind, name, spec, .. }: &Resource| json!({"apiVersion": "moorline.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec});
    let manifests = providers::list(&Vec::from_iter(stack.iter().map(manifest)));
    // kubectl fetches the schemas once, as `tofu init` does the provider.
    stand.cluster.kubectl(&["apply", "--dry-run=server", "-f", "-"], &manifests)?;
    let mut counts = BTreeMap::<&str, usize>::new();
    stack.iter().for_each(|resource| *counts.entry(&resource.kind).or_default() += 1);
    timed(|| {
        stand.cluster.apply(&manifests)?;
        let are_ready = poll_within(limit, Duration::from_millis(50), || {
            operator.check_alive()?;
            let metrics = stand.metrics();
            Ok(counts.iter().all(|(kind, count)| count_ready(&metrics, kind) >= *count))
        })?;
        let columns = "-o=custom-columns=KIND:kind,NAME:metadata.name,MESSAGE:status.conditions[0].message";
        ensure!(are_ready, "not all are Ready:\n{}", stand.cluster.kubectl(&["get", "moorline", columns], "")?);
        Ok(())
    })
}

fn tofu_apply(google: &Emulator<Google>, stack: &[Resource]) -> Result<f64> {
    let (tofu, mut configuration) = (Tofu::new(google, PROJECT)?, json!({}));
    for resource in stack {
        for (tofu_type, arguments) in &resource.tofu {
            configuration["resource"][tofu_type][resource.name.replace('.', "-")] = arguments.clone();
        }
    }
    timed(|| tofu.run(&configuration, &["apply", "-auto-approve"]).map(drop))
}
