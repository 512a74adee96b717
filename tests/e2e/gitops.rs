//! How Flux and Argo CD judge real objects in each state, by their own code.

use std::{process::Command, time::Duration};

use testbed::{process::output, repository};

use crate::support::*;

#[track_caller]
fn assert_judged(team: &Team, object: Value, flux: &str, argo: &str) {
    assert_eq!(output(&mut Command::new("kstatus"), &object.to_string()).unwrap(), flux, "{}", object["status"]);
    let mut argocd = Command::new("argocd");
    argocd.args(["admin", "settings", "resource-overrides", "health"]).env("KUBECONFIG", &team.cluster().kubeconfig);
    argocd.arg(team.cluster().scratch.write(&format!("{}.yaml", team.name), object.to_string()).unwrap());
    argocd.arg("--argocd-cm-path").arg(repository().join("deploy/argocd/argocd-cm.yaml"));
    let said = output(&mut argocd, "").unwrap();
    assert!(said.contains(&format!("STATUS: {argo}")), "{said}\n{}", object["status"]);
}

#[test]
#[ignore = "needs argocd and kstatus on PATH; .ci/run installs them and runs it"]
fn what_the_operator_has_not_seen_is_in_progress() {
    let team = Team::on(Bed::spare(), "gitops-unseen");
    team.apply(ENVIRONMENT, "etl", environment());
    assert_judged(&team, team.get(ENVIRONMENT, "etl"), "InProgress", "Progressing");
    assert_judged(&team, team.get("GoogleProvider", team.name), "InProgress", "Progressing");
}

#[test]
#[ignore = "needs argocd and kstatus on PATH; .ci/run installs them and runs it"]
fn an_object_with_an_operation_under_way_is_in_progress() {
    let team = Team::new("gitops-busy");
    team.google.service().composer.operation_time = Duration::from_hours(1);
    team.apply(ENVIRONMENT, "etl", environment());
    team.until("the operation", || team.get(ENVIRONMENT, "etl")["status"]["operation"].is_object());
    assert_judged(&team, team.get(ENVIRONMENT, "etl"), "InProgress", "Progressing");
}

#[test]
#[ignore = "needs argocd and kstatus on PATH; .ci/run installs them and runs it"]
fn what_is_in_sync_is_healthy() {
    let team = Team::new("gitops-healthy");
    assert_judged(&team, team.reach(ENVIRONMENT, "etl", environment(), "InSync"), "Current", "Healthy");
    assert_judged(&team, team.get("GoogleProvider", team.name), "Current", "Healthy");
}

#[test]
#[ignore = "needs argocd and kstatus on PATH; .ci/run installs them and runs it"]
fn a_stalled_object_has_failed() {
    let team = Team::new("gitops-stalled");
    let object = team.reach(POLICY, "wrong", with(policy(), json!({"targetKind": "secrets"})), "InvalidSpec");
    assert_judged(&team, object, "Failed", "Degraded");
}

#[test]
#[ignore = "needs argocd and kstatus on PATH; .ci/run installs them and runs it"]
fn a_suspended_object_is_not_healthy() {
    let team = Team::new("gitops-paused");
    let object = team.reach(POLICY, "paused", with(policy(), json!({"suspend": true})), "Suspended");
    assert_judged(&team, object, "InProgress", "Suspended");
}

#[test]
#[ignore = "needs argocd and kstatus on PATH; .ci/run installs them and runs it"]
fn an_edit_that_the_operator_has_not_seen_is_in_progress() {
    let team = Team::alone("gitops-edited");
    team.reach(ENVIRONMENT, "etl", environment(), "InSync");
    team.bed.kill();
    team.edit(ENVIRONMENT, "etl", json!({"labels": {"team": "data"}}));
    assert_judged(&team, team.get(ENVIRONMENT, "etl"), "InProgress", "Progressing");
}
