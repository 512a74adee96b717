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

#[test]
#[ignore = "installs OpenTofu and its Google provider; .ci/run runs it"]
fn opentofu_manages_an_environment_and_members_and_reads_back_what_moorline_wrote() {
    let team = Team::new("peer-tofu");
    let tofu = Tofu::new(&team.google, team.name).unwrap();
    let resources = |name: &str, who: &str, size: &str| {
        let node = json!({"service_account": "airflow@example.iam.gserviceaccount.com"});
        let software = json!({"image_version": "composer-3-airflow-2", "pypi_packages": {"pandas": ">=2"}, "env_variables": {"SIZE": size}});
        json!({
            "google_composer_environment": {"it": {"name": name, "config": {"environment_size": size, "node_config": node, "software_config": software}}},
            "google_spanner_database_iam_member": {"it": {
                "instance": "main", "database": "orders", "role": "roles/spanner.databaseUser", "member": format!("user:{who}@example.com"),
                "condition": {"title": "t", "expression": "true"},
            }},
        })
    };
    for size in ["ENVIRONMENT_SIZE_SMALL", "ENVIRONMENT_SIZE_LARGE"] {
        tofu.run(&json!({"resource": resources("theirs", "tofu", size)}), &["apply", "-auto-approve"]).unwrap();
        assert_eq!(
            team.google.service().composer.environments.values().next().unwrap()["config"]["environmentSize"],
            size
        );
    }
    let size = "ENVIRONMENT_SIZE_MEDIUM";
    let software = json!({"imageVersion": "composer-3-airflow-2", "pypiPackages": {"pandas": ">=2"}, "envVariables": {"SIZE": size}});
    team.reach(
        ENVIRONMENT,
        "ours",
        with(environment(), json!({"config": {"environmentSize": size, "softwareConfig": software}})),
        "InSync",
    );
    team.reach(
        MEMBER,
        "ours",
        with(member("ann"), json!({"condition": {"title": "t", "expression": "true"}})),
        "InSync",
    );
    assert!(team.grants("tofu"));
    tofu.run(&json!({}), &["destroy", "-auto-approve"]).unwrap();
    assert_eq!(
        (team.grants("tofu"), team.grants("ann"), team.google.service().composer.environments.len()),
        (false, true, 1)
    );

    let imports = json!([
        {"to": "google_composer_environment.it", "id": "projects/peer-tofu/locations/us-central1/environments/ours"},
        {"to": "google_spanner_database_iam_member.it", "id": "peer-tofu/main/orders roles/spanner.databaseUser user:ann@example.com t"},
    ]);
    let plan = tofu.run(&json!({"resource": resources("ours", "ann", size), "import": imports}), &["plan"]).unwrap();
    assert!(plan.contains("2 to import, 0 to add, 0 to change, 0 to destroy"), "{plan}");
}

/// For each of `PARENTS`: the name of its resources, their fields that name it, and its import id.
pub fn places() -> [(&'static str, Value, &'static str); 13] {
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
    ]
}

#[test]
#[ignore = "installs OpenTofu and its Google provider; .ci/run runs it"]
fn opentofu_shares_every_iam_parent_with_moorline_and_reads_back_its_members_and_proxy() {
    let team = Team::new("peer-parents");
    let (tofu, path) = (Tofu::new(&team.google, "acme-prod").unwrap(), |n: usize| PARENTS[n].1);
    let places = places();
    let grant = |who: &str| json!({"role": "roles/viewer", "member": format!("user:{who}@example.com")});
    let resources = |who: &str, url_map: &str| {
        let members = places.iter().map(|(kind, place, _)| {
            (format!("google_{kind}_iam_member"), json!({"it": with(place.clone(), grant(who))}))
        });
        let at = "projects/acme-prod/regions/us-central1";
        let proxy = json!({"name": who, "url_map": format!("{at}/urlMaps/{url_map}"), "ssl_certificates": [format!("{at}/sslCertificates/shop")], "ssl_policy": format!("{at}/sslPolicies/{url_map}")});
        Value::from_iter(members.chain([("google_compute_region_target_https_proxy".into(), json!({"it": proxy}))]))
    };
    let ours = |n: usize| {
        team.manifest(IAM_MEMBER, &format!("p{n}"), with(grant("ann"), json!({"resource": full_name(PARENTS[n])})))
    };
    team.apply_all(&Vec::from_iter((0..13).map(ours)));
    team.reach(PROXY, "ann", with(proxy(), json!({"project": "acme-prod", "sslPolicy": "shop"})), "InSync");
    for url_map in ["first", "second"] {
        tofu.run(&json!({"resource": resources("tofu", url_map)}), &["apply", "-auto-approve", "-parallelism=20"])
            .unwrap();
    }
    let members = |n| stored(&team, path(n))["bindings"][0]["members"].take();
    for n in 0..13 {
        team.wait(IAM_MEMBER, &format!("p{n}"), "InSync");
        assert_eq!(members(n), json!(["user:ann@example.com", "user:tofu@example.com"]), "{}", path(n));
    }
    let seen =
        json!({"project": "acme-prod", "urlMap": "second", "sslPolicy": "second", "managementPolicy": "Observe"});
    team.reach(PROXY, "tofu", with(proxy(), seen), "InSync");
    tofu.run(&json!({}), &["destroy", "-auto-approve", "-parallelism=20"]).unwrap();
    (0..13).for_each(|n| assert_eq!(members(n), json!(["user:ann@example.com"])));

    let imports = places
        .iter()
        .map(|(kind, _, id)| (format!("google_{kind}_iam_member"), format!("{id} roles/viewer user:ann@example.com")));
    let imports =
        imports.chain([("google_compute_region_target_https_proxy".into(), "acme-prod/us-central1/ann".into())]);
    let imports: Value = imports.map(|(kind, id)| json!({"to": format!("{kind}.it"), "id": id})).collect();
    let plan = tofu.run(&json!({"resource": resources("ann", "shop"), "import": imports}), &["plan"]).unwrap();
    assert!(plan.contains("14 to import, 0 to add, 0 to change, 0 to destroy"), "{plan}");
}

#[test]
#[ignore = "needs cpln on PATH; .ci/run installs it and runs it"]
fn the_cpln_command_manages_a_policy_and_reads_back_what_moorline_wrote() {
    let (team, home) = (Team::new("peer-cpln"), Scratch::new().unwrap());
    let cpln = |line: &str| {
        let mut command = Command::new("cpln");
        command.envs(confinement(&team.google)).env_remove("CPLN_PROFILE").env("CPLN_SKIP_UPDATE_CHECK", "1");
        command.env("CPLN_ENDPOINT", team.cpln.url()).env("CPLN_TOKEN", &team.cpln.token).env("CPLN_ORG", team.name);
        output(command.env("CPLN_HOME", home.path("")).current_dir(home.path("")).args(line.split(' ')), "")
    };
    let access = |name: &str| {
        let policy: Value = serde_json::from_str(&cpln(&format!("policy get {name} --output json")).unwrap()).unwrap();
        ["targetKind", "target", "targetLinks", "bindings"].map(|field| policy[field].clone())
    };
    let theirs = json!({"kind": "policy", "name": "theirs", "targetKind": "secret", "targetLinks": ["//secret/db"]});
    fs::write(home.path("policy.json"), theirs.to_string()).unwrap();
    cpln("apply --file policy.json").unwrap();
    cpln("policy add-binding theirs --permission reveal --group data").unwrap();
    team.reach(POLICY, "ours", policy(), "InSync");
    assert_eq!(access("ours"), access("theirs"));
    assert_eq!(
        access("ours")[3],
        json!([{"permissions": ["reveal"], "principalLinks": ["/org/peer-cpln/group/data"]}])
    );
    team.reach(POLICY, "theirs", with(policy(), json!({"managementPolicy": "Observe"})), "InSync");
    cpln("policy delete theirs").unwrap();
    team.wait(POLICY, "theirs", "Drifted");
}
