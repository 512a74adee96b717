//! The operator as a program, and what happens to it when the cluster around it changes.

use std::process::Command;

use testbed::{process::output, repository};

use crate::support::*;

#[test]
fn the_examples_converge_and_a_restart_writes_nothing() {
    let team = Team::on(Bed::idle(), "examples");
    team.bed.start(&["--log-format=json"]);
    let defaults = [
        providers::google("default", "demo", "moorline", &team.google),
        providers::cpln("default", "demo", &team.cpln),
    ];
    team.apply_all(&[&defaults.concat()[..], &[providers::kafka("default", kafka().ports.plaintext)]].concat());
    let examples = repository().join("examples").display().to_string();
    let kubectl = |arguments: &[&str]| {
        team.cluster().kubectl(&[arguments, &["-n", team.name, "-R", "-f", &examples]].concat(), "").unwrap()
    };
    team.store_password("billing-kafka", "example-password");
    kubectl(&["apply"]);
    kubectl(&["wait", "--for=condition=Ready", "--timeout=90s"]);

    // Neither way of applying sees anything that the operator or the API server has added as a difference.
    assert_eq!(kubectl(&["apply"]).matches("unchanged").count(), 14);
    assert_eq!(kubectl(&["diff"]), "");
    kubectl(&["apply", "--server-side"]);
    assert_eq!(kubectl(&["diff", "--server-side"]), "");

    assert!(team.bed.operator().take().unwrap().terminate().unwrap().success());
    let lines: Vec<Value> = team.bed.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let logged = |line: &Value| {
        line["objects"] == "KafkaAcl examples/checkout-writes-orders"
            && line["span"]["target"] == "kafka/default/acls"
            && line["diff"].to_string().contains("Write Topic orders")
    };
    assert!(lines.iter().any(logged));

    let remote_writes = || {
        [team.google.calls(), team.cpln.calls()]
            .concat()
            .iter()
            .filter(|it| it.method != "GET" && !it.path.ends_with("getIamPolicy"))
            .count()
    };
    let reads = || matching(team.google.calls(), "topics/orders:getIamPolicy").len();
    let (before, reads_before) = ((team.api_writes(), remote_writes()), reads());
    let logged_writes = team.bed.log().matches("remote write").count();
    team.bed.start(&[]);
    team.until("two drift checks", || reads() >= reads_before + 2);
    assert_eq!((team.api_writes(), remote_writes()), before);
    assert_eq!(team.bed.log().matches("remote write").count(), logged_writes);
    kubectl(&["delete", "--timeout=90s"]);
    assert!(team.google.service().composer.environments.is_empty());
}

#[test]
fn deleting_a_namespace_revokes_its_grants_but_deleting_a_crd_revokes_nothing() {
    let bed = Bed::own();
    bed.cluster.start_controllers().unwrap();
    let (leaving, staying) = (Team::on(bed.clone(), "leaving"), Team::on(bed.clone(), "staying"));
    [&leaving, &staying].iter().for_each(|team| drop(team.reach(MEMBER, "one", member("ann"), "InSync")));
    leaving.reach(MEMBER, "guarded", with(member("guarded"), json!({"deletionPolicy": "Prevent"})), "InSync");
    bed.cluster.kubectl(&["delete", "namespace", leaving.name, "--wait=false"], "").unwrap();
    leaving.gone(MEMBER, "one");
    leaving.wait(MEMBER, "guarded", "DeletionPrevented");
    leaving.edit(MEMBER, "guarded", json!({"deletionPolicy": "Orphan"}));
    bed.cluster.kubectl(&["delete", "crd", "spannerdatabaseiammembers.moorline.dev", "--timeout=90s"], "").unwrap();
    assert_eq!((leaving.grants("ann"), staying.grants("ann")), (false, true));
    assert!(leaving.grants("guarded"));

    // Nor does an authoritative object remove what the objects of that CRD had claimed.
    let whole = json!({"instance": "main", "database": "orders", "bindings": [], "adopt": true});
    staying.apply("SpannerDatabaseIamPolicy", "whole", whole);
    staying.wait_saying("SpannerDatabaseIamPolicy", "whole", "DependencyMissing", "CRD of SpannerDatabaseIamMember");
    staying.delete("SpannerDatabaseIamPolicy", "whole");
    assert!(staying.grants("ann"));

    // It also starts without that CRD, and takes it up once it is there.
    bed.kill();
    bed.start(&[]);
    staying.reach(POLICY, "readers", policy(), "InSync");
    bed.cluster.apply(&output(bed.launcher.command().arg("crds"), "").unwrap()).unwrap();
    staying.eventually("the CRD", || bed.cluster.apply(&staying.manifest(MEMBER, "two", member("bob")).to_string()));
    staying.wait(MEMBER, "two", "InSync");
    bed.cluster.restart_api_server().unwrap();
    staying.delete(MEMBER, "two");
}

#[test]
fn without_a_cluster_it_says_what_is_missing() {
    let run =
        |arguments: &[&str]| output(Command::new(BINARY).env_clear().env("HOME", "/nonexistent").args(arguments), "");
    assert!(run(&["run"]).unwrap_err().to_string().contains("pass --kubeconfig"));
    assert!(run(&["run", "--settling-time=soon"]).unwrap_err().to_string().contains("such as 30s"));
}
