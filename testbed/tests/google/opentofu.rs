//! Terraform's Google provider as a client that is not ours.

use serde_json::{Value, json};
use testbed::{
    emulator::{Emulator, Google, merge},
    tofu::{Tofu, every_fixture},
};

const PROJECT: &str = "strict-tofu";

fn applied() -> (Emulator<Google>, Tofu, Value) {
    let google = Emulator::start("token").unwrap();
    let (tofu, configuration) = (Tofu::quick(&google, PROJECT).unwrap(), every_fixture().unwrap());
    tofu.run(&configuration, &["apply", "-auto-approve", "-parallelism=40"]).unwrap();
    (google, tofu, configuration)
}

#[test]
#[ignore = "installs OpenTofu and its Google provider; .ci/run runs it"]
fn opentofu_finds_no_change_in_what_it_applied() {
    let (_google, tofu, configuration) = applied();
    assert_eq!(tofu.changes(&configuration).unwrap(), [""; 0]);
}

#[test]
#[ignore = "installs OpenTofu and its Google provider; .ci/run runs it"]
fn opentofu_imports_every_kind_with_no_change() {
    let (_google, tofu, mut configuration) = applied();
    let state: Value = serde_json::from_str(&tofu.read(&["state", "pull"]).unwrap()).unwrap();
    let import = |resource: &Value| {
        let (kind, attributes) = (resource["type"].as_str().unwrap(), &resource["instances"][0]["attributes"]);
        json!({"to": format!("{kind}.{}", resource["name"].as_str().unwrap()), "id": attributes["id"]})
    };
    let imports: Vec<_> = state["resources"].as_array().unwrap().iter().map(import).collect();
    let addresses = imports.iter().map(|import| import["to"].as_str().unwrap());
    tofu.read(&Vec::from_iter(["state", "rm"].into_iter().chain(addresses))).unwrap();
    configuration["import"] = json!(imports);
    assert_eq!(tofu.changes(&configuration).unwrap(), [""; 0]);
}

#[test]
#[ignore = "installs OpenTofu and its Google provider; .ci/run runs it"]
fn opentofu_destroys_all_but_keys_and_the_trace_of_a_role() {
    let (google, tofu, configuration) = applied();
    tofu.run(&configuration, &["destroy", "-auto-approve", "-parallelism=40"]).unwrap();
    let mut left = google.service().resources.keys(PROJECT);
    left.retain(|key| !key.starts_with("cloudkms/"));
    assert_eq!(left, ["iam/projects/strict-tofu/roles/orderReader"]);
}

#[test]
#[ignore = "installs OpenTofu and its Google provider; .ci/run runs it"]
fn opentofu_changes_resources_in_place_and_then_finds_no_change() {
    let (_google, tofu, mut configuration) = applied();
    merge(&mut configuration, &serde_saphyr::from_str(include_str!("changes.yaml")).unwrap());
    let output = tofu.run(&configuration, &["apply", "-auto-approve", "-parallelism=40"]).unwrap();
    assert!(output.contains("0 added") && output.contains("0 destroyed"), "{output}");
    assert_eq!(tofu.changes(&configuration).unwrap(), [""; 0]);
}
