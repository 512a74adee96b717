//! Leader election, with two real processes.

use testbed::{
    gate::{Gate, Passage},
    operator::Launcher,
    process::Process,
};

use crate::support::*;

/// Reaches the API server through a gate of its own.
struct Replica {
    process: Process,
    probes: Probes,
    gate: Gate,
}

impl Replica {
    fn start(team: &Team, name: &str, arguments: &[&str]) -> Self {
        let (cluster, probes) = (team.cluster(), Probes::new());
        let gate = Gate::to(cluster.port).unwrap();
        let mut launcher: Launcher = team.bed.launcher.clone();
        launcher.kubeconfig = cluster.write_kubeconfig(name, &launcher.token, gate.port).unwrap();
        let arguments = [&["--http-address", &probes.0], arguments].concat();
        let process = launcher.start(&arguments, &cluster.scratch.path(&format!("{name}.log"))).unwrap();
        team.until("readiness", || probes.get("/readyz").0 == 200);
        Self { process, probes, gate }
    }

    fn leads(&self) -> bool {
        self.probes.metric(r#"moorline_leader{family="google"}"#) == Some(1.0)
    }
}

fn lease(team: &Team, family: &str) -> anyhow::Result<Value> {
    let path = format!("/apis/coordination.k8s.io/v1/namespaces/moorline-system/leases/moorline-{family}");
    Ok(team.cluster().get(&path)?["spec"].clone())
}

#[test]
fn sigterm_hands_over_at_once() {
    // With a Lease of an hour, only a release can let the standby in.
    let (team, arguments) = (Team::on(Bed::idle(), "sigterm"), ["--lease-duration=1h"]);
    let (mut leader, standby) = (Replica::start(&team, "one", &arguments), Replica::start(&team, "two", &arguments));
    team.reach(MEMBER, "one", member("ann"), "InSync");
    assert!(leader.leads() && !standby.leads() && standby.probes.get("/readyz").1.contains("google: standing by"));
    assert!(leader.process.terminate().unwrap().success());
    team.reach(MEMBER, "two", member("bob"), "InSync");
    assert!(standby.leads() && standby.process.log().contains("user:bob"));
}

#[test]
fn after_a_kill_the_standby_takes_over_when_the_lease_runs_out() {
    let team = Team::on(Bed::idle(), "killed");
    let (mut leader, standby) = (Replica::start(&team, "one", &[]), Replica::start(&team, "two", &[]));
    leader.process.kill();
    let last = lease(&team, "google").unwrap();
    team.reach(MEMBER, "one", member("ann"), "InSync");
    let time = |value: &Value| value.as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    let waited = time(&lease(&team, "google").unwrap()["acquireTime"]).duration_since(time(&last["renewTime"]));
    assert!(standby.leads() && waited.as_secs() >= 15, "it took over after {waited:#}");
}

#[test]
fn a_leader_that_is_cut_off_stops_writing_before_another_starts() {
    let team = Team::on(Bed::idle(), "cut-off");
    let (mut leader, standby) = (Replica::start(&team, "one", &[]), Replica::start(&team, "two", &[]));
    team.reach(MEMBER, "one", member("ann"), "InSync");
    leader.gate.set(Passage::Silent);
    team.until("the standby to lead", || standby.leads());
    assert!(!leader.leads() && leader.process.log().contains("no longer leading"));
    assert_eq!((leader.probes.get("/healthz").0, leader.probes.get("/readyz").0), (200, 503));

    // The old leader last saw this grant declared, and would put it back at its next drift check.
    team.reach(MEMBER, "one", member("bob"), "InSync");
    let reads = matching(team.google.calls(), "getIamPolicy").len();
    team.until("several drift checks", || matching(team.google.calls(), "getIamPolicy").len() >= reads + 3);
    assert!(!team.grants("ann") && leader.process.log().matches("remote write").count() == 1);

    leader.gate.set(Passage::Open);
    team.until("the old leader to stand by", || leader.probes.get("/readyz").1.contains("google: standing by"));
    leader.process.check_alive().unwrap();
}

#[test]
fn families_run_apart_each_with_its_own_lease() {
    let team = Team::on(Bed::idle(), "families");
    team.apply(POLICY, "readers", policy());
    let google = Replica::start(&team, "one", &["--families=google"]);
    team.reach(MEMBER, "one", member("ann"), "InSync");
    assert!(lease(&team, "cpln").is_err() && team.cpln.calls().is_empty());
    let others = Replica::start(&team, "two", &["--families=kafka,cpln"]);
    team.wait(POLICY, "readers", "InSync");
    assert_eq!(google.probes.get("/readyz").1, "google: leading\n");
    assert!(others.probes.get("/readyz").1.contains("cpln: leading"));
}

#[test]
fn a_lease_that_is_emptied_by_hand_never_makes_two_leaders() {
    let team = Team::on(Bed::idle(), "emptied");
    let replicas = [Replica::start(&team, "one", &[]), Replica::start(&team, "two", &[])];
    let patch = [
        "patch",
        "lease",
        "moorline-google",
        "-n",
        "moorline-system",
        "--type=merge",
        "-p",
        r#"{"spec":{"holderIdentity":""}}"#,
    ];
    team.cluster().kubectl(&patch, "").unwrap();
    team.until("a new holder", || {
        assert!(!(replicas[1].leads() && replicas[0].leads()));
        lease(&team, "google").unwrap()["holderIdentity"] != ""
    });
    assert!(replicas[0].process.log().contains("no longer leading"));
}
