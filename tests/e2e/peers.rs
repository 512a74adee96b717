//! The emulators are only our reading of the services, so clients that we did not write are run against them.

use std::{fs, process::Command};

use testbed::{
    operator::confinement,
    process::{Scratch, output},
    tofu::Tofu,
};

use crate::{
    iam::{IAM_MEMBER, PARENTS, full_name, stored},
    support::*,
};

fn environment_and_member(name: &str, who: &str, size: &str) -> Value {
    yaml(&format!(
        "
        google_composer_environment:
          it:
            name: {name}
            config:
              environment_size: {size}
              node_config:
                service_account: airflow@example.iam.gserviceaccount.com
              software_config:
                image_version: composer-3-airflow-2
                pypi_packages:
                  pandas: '>=2'
                env_variables:
                  SIZE: {size}
        google_spanner_database_iam_member:
          it:
            instance: main
            database: orders
            role: roles/spanner.databaseUser
            member: user:{who}@example.com
            condition:
              title: t
              expression: 'true'
        "
    ))
}

const MEDIUM: &str = "ENVIRONMENT_SIZE_MEDIUM";

/// Has Moorline make what `environment_and_member("ours", "ann", MEDIUM)` describes.
fn make_ours(team: &Team) {
    let software = yaml("{imageVersion: composer-3-airflow-2, pypiPackages: {pandas: '>=2'}}");
    let software = with(software, json!({"envVariables": {"SIZE": MEDIUM}}));
    let spec = with(environment(), json!({"config": {"environmentSize": MEDIUM, "softwareConfig": software}}));
    team.reach(ENVIRONMENT, "ours", spec, "InSync");
    let spec = with(member("ann"), json!({"condition": {"title": "t", "expression": "true"}}));
    team.reach(MEMBER, "ours", spec, "InSync");
}

#[test]
#[ignore = "installs OpenTofu and its Google provider; .ci/run runs it"]
fn opentofu_manages_an_environment_and_a_member_beside_moorlines() {
    let team = Team::new("peer-tofu");
    let tofu = Tofu::new(&team.google, team.name).unwrap();
    let environments = || Vec::from_iter(team.google.service().composer.environments.values().cloned());
    for size in ["ENVIRONMENT_SIZE_SMALL", "ENVIRONMENT_SIZE_LARGE"] {
        let configuration = json!({"resource": environment_and_member("theirs", "tofu", size)});
        tofu.run(&configuration, &["apply", "-auto-approve"]).unwrap();
        assert_eq!(environments()[0]["config"]["environmentSize"], size);
    }
    make_ours(&team);
    assert!(team.grants("tofu"), "Moorline removed OpenTofu's grant");
    tofu.run(&json!({}), &["destroy", "-auto-approve"]).unwrap();
    assert!(!team.grants("tofu"), "OpenTofu's grant stayed");
    assert!(team.grants("ann"), "OpenTofu removed Moorline's grant");
    assert_eq!(environments().len(), 1);
}

#[test]
#[ignore = "installs OpenTofu and its Google provider; .ci/run runs it"]
fn opentofu_reads_back_the_environment_and_member_that_moorline_wrote() {
    let team = Team::new("peer-reads");
    let tofu = Tofu::new(&team.google, team.name).unwrap();
    make_ours(&team);
    let imports = yaml(
        "
        - to: google_composer_environment.it
          id: projects/peer-reads/locations/us-central1/environments/ours
        - to: google_spanner_database_iam_member.it
          id: peer-reads/main/orders roles/spanner.databaseUser user:ann@example.com t
        ",
    );
    let configuration = json!({"resource": environment_and_member("ours", "ann", MEDIUM), "import": imports});
    assert_contains(&tofu.run(&configuration, &["plan"]).unwrap(), "2 to import, 0 to add, 0 to change, 0 to destroy");
}

/// For each of `PARENTS`: the name of its resources, their fields that name it, and its import id.
pub fn places() -> [(&'static str, Value, &'static str); PARENTS.len()] {
    let path = |n: usize| PARENTS[n].1;
    [
        ("spanner_database", json!({"instance": "main", "database": "orders"}), "acme-prod/main/orders"),
        ("spanner_instance", json!({"instance": "main"}), "acme-prod/main"),
        ("project", json!({"project": "acme-prod"}), "acme-prod"),
        ("folder", json!({"folder": path(3)}), path(3)),
        ("organization", json!({"org_id": "34"}), "34"),
        ("pubsub_topic", json!({"topic": path(5)}), path(5)),
        ("pubsub_subscription", json!({"subscription": path(6)}), path(6)),
        ("kms_key_ring", json!({"key_ring_id": path(7)}), path(7)),
        ("kms_crypto_key", json!({"crypto_key_id": path(8)}), "acme-prod/global/Main/ledger_1"),
        ("service_account", json!({"service_account_id": path(9)}), path(9)),
        ("storage_bucket", json!({"bucket": "b/acme.assets"}), "b/acme.assets"),
        ("compute_subnetwork", json!({"subnetwork": path(11)}), path(11)),
        ("clouddeploy_target", json!({"name": path(12)}), path(12)),
        ("secret_manager_secret", json!({"secret_id": path(13)}), path(13)),
        ("cloud_run_v2_service", json!({"name": path(14)}), path(14)),
        ("cloud_run_v2_job", json!({"name": path(15)}), path(15)),
        ("cloudfunctions_function", json!({"cloud_function": path(16)}), path(16)),
        ("artifact_registry_repository", json!({"repository": path(17)}), path(17)),
        ("billing_account", json!({"billing_account_id": "0A0A0A-123456-BCDEF0"}), "0A0A0A-123456-BCDEF0"),
    ]
}

fn grant(who: &str) -> Value {
    json!({"role": "roles/viewer", "member": format!("user:{who}@example.com")})
}

fn members_and_proxy(who: &str, url_map: &str) -> Value {
    let members =
        places().map(|(kind, place, _)| (format!("google_{kind}_iam_member"), json!({"it": with(place, grant(who))})));
    let at = "projects/acme-prod/regions/us-central1";
    let proxy = json!({
        "name": who,
        "url_map": format!("{at}/urlMaps/{url_map}"),
        "ssl_certificates": [format!("{at}/sslCertificates/shop")],
        "ssl_policy": format!("{at}/sslPolicies/{url_map}"),
    });
    with(Value::from_iter(members), json!({"google_compute_region_target_https_proxy": {"it": proxy}}))
}

/// Moorline has made what `members_and_proxy("ann", "shop")` describes.
fn on_every_parent(name: &'static str) -> (Team, Tofu) {
    // The parents have fixed names, so the objects of two tests on one cluster would conflict.
    let team = Team::alone(name);
    let spec = |n: usize| with(grant("ann"), json!({"resource": full_name(PARENTS[n])}));
    team.apply_all(&Vec::from_iter((0..PARENTS.len()).map(|n| team.manifest(IAM_MEMBER, &format!("p{n}"), spec(n)))));
    team.reach(PROXY, "ann", with(proxy(), json!({"project": "acme-prod", "sslPolicy": "shop"})), "InSync");
    (0..PARENTS.len()).for_each(|n| drop(team.wait(IAM_MEMBER, &format!("p{n}"), "InSync")));
    let tofu = Tofu::new(&team.google, "acme-prod").unwrap();
    (team, tofu)
}

#[test]
#[ignore = "installs OpenTofu and its Google provider; .ci/run runs it"]
fn opentofu_shares_every_iam_parent_with_moorline_which_reads_back_its_proxy() {
    let (team, tofu) = on_every_parent("peer-parents");
    for url_map in ["first", "second"] {
        let configuration = json!({"resource": members_and_proxy("tofu", url_map)});
        tofu.run(&configuration, &["apply", "-auto-approve", "-parallelism=20"]).unwrap();
    }
    let members = |path| stored(&team, path)["bindings"][0]["members"].take();
    for (n, (_, path)) in PARENTS.into_iter().enumerate() {
        team.request(IAM_MEMBER, &format!("p{n}"));
        team.wait(IAM_MEMBER, &format!("p{n}"), "InSync");
        assert_eq!(members(path), json!(["user:ann@example.com", "user:tofu@example.com"]), "{path}");
    }
    let seen = yaml("{project: acme-prod, urlMap: second, sslPolicy: second, managementPolicy: Observe}");
    team.reach(PROXY, "tofu", with(proxy(), seen), "InSync");
    tofu.run(&json!({}), &["destroy", "-auto-approve", "-parallelism=20"]).unwrap();
    for (_, path) in PARENTS {
        assert_eq!(members(path), json!(["user:ann@example.com"]), "{path}");
    }
}

#[test]
#[ignore = "installs OpenTofu and its Google provider; .ci/run runs it"]
fn opentofu_reads_back_moorlines_proxy_and_its_member_on_every_iam_parent() {
    let (_team, tofu) = on_every_parent("peer-imports");
    let members = places().map(|(kind, _, id)| {
        json!({"to": format!("google_{kind}_iam_member.it"), "id": format!("{id} roles/viewer user:ann@example.com")})
    });
    let proxy = json!({"to": "google_compute_region_target_https_proxy.it", "id": "acme-prod/us-central1/ann"});
    let imports = [&members[..], &[proxy]].concat();
    let plan = tofu.run(&json!({"resource": members_and_proxy("ann", "shop"), "import": imports}), &["plan"]).unwrap();
    assert_contains(&plan, "20 to import, 0 to add, 0 to change, 0 to destroy");
}

#[track_caller]
fn cpln(team: &Team, home: &Scratch, line: &str) -> String {
    let mut command = Command::new("cpln");
    command.envs(confinement(&team.google)).env_remove("CPLN_PROFILE").env("CPLN_SKIP_UPDATE_CHECK", "1");
    command.env("CPLN_ENDPOINT", team.cpln.url()).env("CPLN_TOKEN", &team.cpln.token).env("CPLN_ORG", team.name);
    output(command.env("CPLN_HOME", home.path("")).current_dir(home.path("")).args(line.split(' ')), "").unwrap()
}

/// Makes the policy `theirs`, with the access of `policy()`. Returns the command's home folder.
fn make_with_cpln(team: &Team) -> Scratch {
    let home = Scratch::new().unwrap();
    let theirs = json!({"kind": "policy", "name": "theirs", "targetKind": "secret", "targetLinks": ["//secret/db"]});
    fs::write(home.path("policy.json"), theirs.to_string()).unwrap();
    cpln(team, &home, "apply --file policy.json");
    cpln(team, &home, "policy add-binding theirs --permission reveal --group data");
    home
}

#[test]
#[ignore = "needs cpln on PATH; .ci/run installs it and runs it"]
fn the_cpln_command_reads_moorlines_policy_as_it_reads_its_own() {
    let team = Team::new("peer-cpln");
    let home = make_with_cpln(&team);
    team.reach(POLICY, "ours", policy(), "InSync");
    let [ours, theirs] = ["ours", "theirs"].map(|name| {
        serde_json::from_str::<Value>(&cpln(&team, &home, &format!("policy get {name} --output json"))).unwrap()
    });
    for field in ["targetKind", "target", "targetLinks", "bindings"] {
        assert_eq!(ours[field], theirs[field], "{field}");
    }
    assert_eq!(ours["bindings"], json!([{"permissions": ["reveal"], "principalLinks": ["/org/peer-cpln/group/data"]}]));
}

#[test]
#[ignore = "needs cpln on PATH; .ci/run installs it and runs it"]
fn an_observed_policy_drifts_when_the_cpln_command_deletes_it() {
    let team = Team::checking_drift(Bed::shared(), "peer-observed");
    let home = make_with_cpln(&team);
    team.reach(POLICY, "theirs", with(policy(), json!({"managementPolicy": "Observe"})), "InSync");
    cpln(&team, &home, "policy delete theirs");
    team.wait(POLICY, "theirs", "Drifted");
}
