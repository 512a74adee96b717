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
        let log = cluster.scratch.path(&format!("{}-{name}.log", team.name));
        let process = launcher.start(&arguments, &log).unwrap();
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
    let (team, arguments) = (Team::on(Bed::spare(), "sigterm"), ["--lease-duration=1h"]);
    let (mut leader, standby) = (Replica::start(&team, "one", &arguments), Replica::start(&team, "two", &arguments));
    team.reach(MEMBER, "one", member("ann"), "InSync");
    assert!(leader.leads(), "the first replica does not lead");
    assert!(!standby.leads(), "the second replica leads too");
    assert_contains(&standby.probes.get("/readyz").1, "google: standing by");
    let status = leader.process.terminate().unwrap();
    assert!(status.success(), "the leader ended with {status}");
    team.reach(MEMBER, "two", member("bob"), "InSync");
    assert!(standby.leads(), "the standby does not lead");
    assert_contains(&standby.process.log(), "user:bob");
}

#[test]
fn after_a_kill_the_standby_takes_over_when_the_lease_runs_out() {
    let team = Team::on(Bed::spare(), "killed");
    let (mut leader, standby) = (Replica::start(&team, "one", &[]), Replica::start(&team, "two", &[]));
    leader.process.kill();
    let last = lease(&team, "google").unwrap();
    team.reach(MEMBER, "one", member("ann"), "InSync");
    let time = |value: &Value| value.as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    let waited = time(&lease(&team, "google").unwrap()["acquireTime"]).duration_since(time(&last["renewTime"]));
    assert!(standby.leads(), "the standby does not lead");
    assert!(waited.as_secs() >= 15, "it took over after {waited:#}");
}

/// Returns a leader that has granted to `ann` and can no longer reach the API server, and its successor.
fn cut_off_leader(team: &Team) -> (Replica, Replica) {
    let (leader, standby) = (Replica::start(team, "one", &[]), Replica::start(team, "two", &[]));
    team.reach(MEMBER, "one", member("ann"), "InSync");
    leader.gate.set(Passage::Silent);
    team.until("the standby to lead", || standby.leads());
    assert!(!leader.leads(), "both replicas lead");
    assert_contains(&leader.process.log(), "no longer leading");
    (leader, standby)
}

#[test]
fn a_leader_that_is_cut_off_repairs_no_drift_once_another_leads() {
    let team = Team::checking_drift(Bed::spare(), "cut-off");
    let (old, _new) = cut_off_leader(&team);
    // The old leader last saw ann's grant declared, and would put it back at its next drift check.
    team.reach(MEMBER, "one", member("bob"), "InSync");
    let reads = matching(team.google.calls(), "getIamPolicy").len();
    team.until("several drift checks", || matching(team.google.calls(), "getIamPolicy").len() >= reads + 3);
    assert!(!team.grants("ann"), "the grant is back");
    assert_eq!(old.process.log().matches("remote write").count(), 1, "{}", old.process.log());
}

#[test]
fn a_leader_that_is_cut_off_is_alive_but_not_ready_until_it_can_stand_by() {
    let team = Team::on(Bed::spare(), "rejoins");
    let (mut old, _new) = cut_off_leader(&team);
    assert_eq!(old.probes.get("/healthz").0, 200);
    assert_eq!(old.probes.get("/readyz").0, 503);
    old.gate.set(Passage::Open);
    team.until("the old leader to stand by", || old.probes.get("/readyz").1.contains("google: standing by"));
    old.process.check_alive().unwrap();
}

#[test]
fn families_run_apart_each_with_its_own_lease() {
    let team = Team::on(Bed::spare(), "families");
    team.apply(POLICY, "readers", policy());
    let google = Replica::start(&team, "one", &["--families=google"]);
    team.reach(MEMBER, "one", member("ann"), "InSync");
    lease(&team, "cpln").expect_err("it took the Lease of another family");
    assert_eq!(team.cpln.calls().len(), 0, "it called the service of another family");
    let others = Replica::start(&team, "two", &["--families=kafka,cpln"]);
    team.wait(POLICY, "readers", "InSync");
    assert_eq!(google.probes.get("/readyz").1, "google: leading\n");
    assert_contains(&others.probes.get("/readyz").1, "cpln: leading");
}

#[test]
fn a_lease_that_is_emptied_by_hand_never_makes_two_leaders() {
    let team = Team::on(Bed::spare(), "emptied");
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
        if replicas[1].leads() {
            assert!(!replicas[0].leads(), "both replicas lead");
        }
        lease(&team, "google").unwrap()["holderIdentity"] != ""
    });
    assert_contains(&replicas[0].process.log(), "no longer leading");
}
