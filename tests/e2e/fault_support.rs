//! What the tests of faults share.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use testbed::{cluster::Cluster, emulator::Emulator, operator::Launcher, pki::random_token};

use crate::{api_gate::ApiGate, support::*};

pub const BUCKET_MEMBER: &str = "GoogleIamMember";
/// The path of the list and the watch of `MEMBER`, which no call on one object contains.
pub const ALL_MEMBERS: &str = "/v1alpha1/spannerdatabaseiammembers";
pub const LEASE: &str = "/leases/moorline-google";

pub fn connected_team(bed: Arc<Bed>, name: &'static str) -> Team {
    let team = Team::on(bed, name);
    // A provider that changes later would wake its objects.
    if team.bed.operator().is_some() {
        team.wait("GoogleProvider", name, "InSync");
    }
    team
}

pub fn add_kafka(team: &Team) {
    team.apply_all(&[providers::kafka("default", kafka().ports.plaintext)]);
}

/// An idle bed whose operator reaches the API server through the gate.
pub fn gated_bed() -> (Arc<Bed>, ApiGate) {
    let (cluster, outside) = (Cluster::start().unwrap(), Emulator::start(&random_token()).unwrap());
    let mut launcher = Launcher::install(&cluster, Path::new(BINARY), &outside).unwrap();
    let gate = ApiGate::to(&cluster).unwrap();
    launcher.kubeconfig = edited_kubeconfig(&launcher.kubeconfig, |config| {
        config["clusters"][0]["cluster"]["server"] = json!(gate.url);
    });
    (Bed::from_parts(launcher, cluster, outside), gate)
}

pub fn gated_team(name: &'static str) -> (Team, ApiGate) {
    let (bed, gate) = gated_bed();
    (connected_team(bed, name), gate)
}

/// Writes a changed copy beside the original.
pub fn edited_kubeconfig(original: &Path, edit: impl FnOnce(&mut Value)) -> PathBuf {
    let mut config = serde_json::from_slice(&fs::read(original).unwrap()).unwrap();
    edit(&mut config);
    let copy = original.with_extension(random_token());
    fs::write(&copy, config.to_string()).unwrap();
    copy
}

pub fn start_with_probes(team: &Team) -> Probes {
    let probes = Probes::new();
    team.bed.start(&["--http-address", &probes.0]);
    probes
}

/// Stops the operator so that it releases its Leases, which the next one would otherwise wait out.
pub fn stop(team: &Team) {
    let mut operator = team.bed.operator().take().unwrap();
    operator.terminate().unwrap();
}

pub fn restart(team: &Team) {
    stop(team);
    team.bed.start(&[]);
}

#[track_caller]
pub fn wait_for_metric(team: &Team, probes: &Probes, series: &str, value: f64) {
    team.eventually(&format!("{series} to be {value}"), || {
        let found = probes.metric(series);
        anyhow::ensure!(found == Some(value), "it is {found:?}");
        Ok(())
    });
}

/// Lets the operator run for a while by its own clock, before a test says that something did not happen.
#[track_caller]
pub fn wait_for_two_renewals(team: &Team) {
    let path = format!("/apis/coordination.k8s.io/v1/namespaces/moorline-system{LEASE}");
    let renewed = || team.cluster().get(&path).ok().map(|mut lease| lease["spec"]["renewTime"].take());
    for _ in 0..2 {
        let before = renewed();
        team.until("a renewal of the Lease", || renewed() != before);
    }
}

/// Requires that attempts go on, but that fewer than seven come in 14 s. Pauses that double from 1 s meet that even if
/// jitter halves each and one attempt follows another at once. A slow machine cannot make this fail.
#[track_caller]
pub fn assert_backs_off(team: &Team, begin: impl FnOnce(), attempts: impl Fn() -> usize) {
    let (began, before) = (Instant::now(), attempts());
    begin();
    for attempt in 1..=7 {
        team.until(&format!("attempt {attempt}"), || attempts() >= before + attempt);
        if began.elapsed() >= Duration::from_secs(14) && attempt >= 3 {
            return;
        }
    }
    panic!("7 attempts came within {:?}", began.elapsed());
}

pub fn bucket_member(who: &str) -> Value {
    json!({
        "resource": "//storage.googleapis.com/projects/_/buckets/assets",
        "role": "roles/storage.objectViewer",
        "member": format!("user:{who}@example.com"),
    })
}

pub fn bucket_grants(team: &Team, who: &str) -> bool {
    team.google.service().iam.policy("b/assets").to_string().contains(&format!("user:{who}@"))
}
