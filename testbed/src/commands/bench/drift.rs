//! The calls of one drift check over many resources, beside OpenTofu's refresh of the same resources.

use std::{collections::BTreeSet, path::Path, time::Duration};

use anyhow::{Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};
use testbed::{
    emulator::{Emulator, Google, merge},
    operator::EVERY_SERVICE,
    pki::random_token,
    providers,
    tofu::Tofu,
};

use super::{
    Results,
    stand::{Stand, in_parallel, poll, steady},
};

const PROJECTS: [&str; 4] = ["strict-one", "strict-two", "strict-three", "strict-four"];
const DRIFT_INTERVAL: &str = "30s";
/// The calls of one check are closer together than this, and those of two checks further apart.
const PAUSE: Duration = Duration::from_secs(10);

/// Each is one collection in each project.
struct Kind {
    name: &'static str,
    spec: Value,
    /// Its path within a project.
    collection: &'static str,
    tofu_type: &'static str,
    /// The argument that names one, and the others that the provider needs.
    tofu_arguments: (&'static str, Value),
}

fn kinds() -> [Kind; 5] {
    let kind =
        |name, spec, collection, tofu_type, tofu_arguments| Kind { name, spec, collection, tofu_type, tofu_arguments };
    let (permissions, none) = (["pubsub.topics.get"], || json!({}));
    [
        kind("PubSubTopic", none(), "topics", "google_pubsub_topic", ("name", none())),
        kind("ComputeNetwork", none(), "global/networks", "google_compute_network", ("name", none())),
        kind("IamServiceAccount", none(), "serviceAccounts", "google_service_account", ("account_id", none())),
        kind(
            "IamCustomRole",
            json!({"title": "Reader", "includedPermissions": permissions}),
            "roles",
            "google_project_iam_custom_role",
            ("role_id", json!({"title": "Reader", "permissions": permissions})),
        ),
        kind(
            "SecretManagerSecret",
            json!({"replication": {"automatic": {}}}),
            "secrets",
            "google_secret_manager_secret",
            ("secret_id", json!({"replication": {"auto": {}}})),
        ),
    ]
}

pub fn measure(binary: &Path, per_collection: usize, results: &mut Results) -> Result<()> {
    let google = Emulator::<Google>::start(&random_token())?;
    let count = kinds().len() * PROJECTS.len() * per_collection;
    let mut add = |measure: &str, value| results.add(format!("drift check of {count} resources: {measure}"), value);
    let ours = drift_check(binary, &google, per_collection)? as f64;
    add("calls, Moorline", ours);
    let theirs = refresh(&google, per_collection)? as f64;
    add("calls, OpenTofu", theirs);
    add("calls, OpenTofu over Moorline", theirs / ours);
    Ok(())
}

/// The project and the name of a kind's nth resource.
fn place(n: usize) -> (&'static str, String) {
    (PROJECTS[n % PROJECTS.len()], format!("resource{n}"))
}

fn drift_check(binary: &Path, google: &Emulator<Google>, per_collection: usize) -> Result<usize> {
    let (stand, per_kind) = (Stand::installed_with(binary, &[EVERY_SERVICE])?, per_collection * PROJECTS.len());
    let mut provider = providers::google("default", PROJECTS[0], "moorline", google);
    // Only to create the resources sooner. The rate has no effect on the number of calls.
    merge(
        &mut provider[1]["spec"],
        &json!({"driftInterval": DRIFT_INTERVAL, "requestsPerSecond": {"default": 100_000}}),
    );
    stand.cluster.apply(&providers::list(&provider))?;
    for kind in kinds() {
        let objects = format!("/apis/moorline.dev/v1alpha1/namespaces/default/{}s", kind.name.to_lowercase());
        in_parallel(per_kind, |n| {
            let ((project, name), mut spec) = (place(n), kind.spec.clone());
            spec["project"] = json!(project);
            stand.create(&objects, kind.name, &name, spec)
        })?;
    }
    let mut operator = stand.start_operator()?;
    kinds().iter().try_for_each(|kind| stand.wait_until_ready(&mut operator, kind.name, per_kind))?;
    // After a restart the checks of all collections fall due together, so that one round can be told from the next.
    operator.terminate()?;
    let _operator = stand.start_operator()?;
    let at_start = next_round(google, google.calls().len())?;
    next_round(google, at_start)?;
    let calls = google.calls().split_off(at_start);

    ensure!(calls.iter().all(|call| call.request.method == Method::GET || call.path == "/token"), "a check wrote");
    let mut unread = BTreeSet::new();
    for kind in kinds() {
        unread.extend(PROJECTS.map(|project| format!("projects/{project}/{}", kind.collection)));
    }
    unread.retain(|collection| !calls.iter().any(|call| call.path.contains(collection)));
    ensure!(unread.is_empty(), "the check that was counted left out {unread:?}");
    Ok(calls.len())
}

/// Waits for further calls, and for their end. Returns how many there have been in all.
fn next_round(google: &Emulator<Google>, so_far: usize) -> Result<usize> {
    poll(Duration::from_millis(250), || Ok(google.calls().len() > so_far))?;
    steady(PAUSE, || Ok(google.calls().len()))
}

/// Imports what Moorline has made, and counts the calls of a refresh after that.
fn refresh(google: &Emulator<Google>, per_collection: usize) -> Result<usize> {
    let (tofu, mut resources, mut imports) = (Tofu::new(google, PROJECTS[0])?, json!({}), Vec::new());
    for kind in kinds() {
        for (project, name) in (0..per_collection * PROJECTS.len()).map(place) {
            let (argument, mut arguments) = kind.tofu_arguments.clone();
            // The import must change nothing, not even the owner mark.
            merge(&mut arguments, &json!({argument: name, "project": project, "lifecycle": {"ignore_changes": "all"}}));
            resources[kind.tofu_type][&name] = arguments;
            let is_account = kind.collection == "serviceAccounts";
            let id = if is_account { format!("{name}@{project}.iam.gserviceaccount.com") } else { name.clone() };
            let id = format!("projects/{project}/{}/{id}", kind.collection);
            imports.push(json!({"to": format!("{}.{name}", kind.tofu_type), "id": id}));
        }
    }
    tofu.run(&json!({"resource": resources, "import": imports}), &["apply", "-auto-approve"])?;
    let before = google.calls().len();
    tofu.run(&json!({"resource": resources}), &["plan", "-refresh-only"])?;
    let calls = google.calls().split_off(before);
    // What the provider tries to reach beside the APIs is not held against it.
    Ok(calls.iter().filter(|call| call.request.method != Method::CONNECT).count())
}
