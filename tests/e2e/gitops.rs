//! How Flux and Argo CD judge real objects in each state, by their own code.

use std::{process::Command, time::Duration};

use testbed::{process::output, repository};

use crate::support::*;

#[test]
#[ignore = "needs argocd and kstatus on PATH; .ci/run installs them and runs it"]
fn flux_and_argo_cd_call_only_an_object_in_sync_healthy() {
    let team = Team::on(Bed::idle(), "gitops");
    let judge = |object: Value, flux: &str, argo: &str| {
        assert_eq!(output(&mut Command::new("kstatus"), &object.to_string()).unwrap(), flux, "{}", object["status"]);
        let mut argocd = Command::new("argocd");
        argocd
            .args(["admin", "settings", "resource-overrides", "health"])
            .env("KUBECONFIG", &team.cluster().kubeconfig);
        argocd.arg(team.cluster().scratch.write("object.yaml", object.to_string()).unwrap());
        let said =
            output(argocd.arg("--argocd-cm-path").arg(repository().join("deploy/argocd/argocd-cm.yaml")), "").unwrap();
        assert!(said.contains(&format!("STATUS: {argo}")), "{said}\n{}", object["status"]);
    };
    team.google.service().composer.operation_time = Duration::from_hours(1);
    team.apply(ENVIRONMENT, "etl", environment());
    judge(team.get(ENVIRONMENT, "etl"), "InProgress", "Progressing");
    judge(team.get("GoogleProvider", team.name), "InProgress", "Progressing");

    team.bed.start(&[]);
    team.until("the operation", || team.get(ENVIRONMENT, "etl")["status"]["operation"].is_object());
    judge(team.get(ENVIRONMENT, "etl"), "InProgress", "Progressing");
    team.google.service().composer.operation_time = Duration::ZERO;
    judge(team.wait(ENVIRONMENT, "etl", "InSync"), "Current", "Healthy");
    judge(team.get("GoogleProvider", team.name), "Current", "Healthy");
    judge(
        team.reach(POLICY, "wrong", with(policy(), json!({"targetKind": "secrets"})), "InvalidSpec"),
        "Failed",
        "Degraded",
    );
    judge(
        team.reach(POLICY, "paused", with(policy(), json!({"suspend": true})), "Suspended"),
        "InProgress",
        "Suspended",
    );

    team.bed.kill();
    team.edit(ENVIRONMENT, "etl", json!({"labels": {"team": "data"}}));
    judge(team.get(ENVIRONMENT, "etl"), "InProgress", "Progressing");
}
