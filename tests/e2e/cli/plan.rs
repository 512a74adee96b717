use std::collections::{BTreeMap, BTreeSet};

use anyhow::ensure;
use fastrand::Rng;
use testbed::{
    gate::Gate,
    kafka::{ADMIN_PASSWORD, Kafka},
};

use super::run;
use crate::support::*;

const PRUNE: [&str; 3] = ["--prune", "--selector", "app=shop"];

fn labelled(team: &Team, kind: &str, name: &str, spec: Value) -> Value {
    with(team.manifest(kind, name, spec), json!({"metadata": {"labels": {"app": "shop"}}}))
}

/// Objects come, go, change and change their names, around one that is never in the files.
fn scenario(team: &Team, dice: &mut Rng, round: usize) -> Vec<Value> {
    let mut manifests = Vec::new();
    let mut pick = |choices: &[&'static str]| choices[dice.usize(..choices.len())];
    for name in ["a", "b", "c"] {
        let ending = json!(pick(&["Delete", "Delete", "Delete", "Orphan"]));
        let grant = with(
            acl("planned", pick(&["x", "y", "kept"])),
            json!({"operations": [pick(&["Read", "Write"]), "Describe"]}),
        );
        let who = member(pick(&["ann", "bob", "cy"]));
        for (kind, spec) in [(ACL, grant), (MEMBER, who)] {
            let spec = with(spec, json!({"deletionPolicy": ending, "suspend": false}));
            manifests.extend((pick(&["in", "in", "out"]) == "in").then(|| labelled(team, kind, name, spec)));
        }
    }
    let users = json!([format!("user:{}@example.com", pick(&["ann", "dee"]))]);
    let binding = with(member(""), json!({"member": null, "members": users, "adopt": pick(&["yes", "no"]) == "yes"}));
    let partitions = round + pick(&["", "", "more"]).len();
    let topic = json!({"name": "planned", "partitions": partitions, "config": {pick(&["retention.ms", "segment.ms"]): 100_000}, "deletionPolicy": "Delete"});
    let readers = with(policy(), json!({"name": "readers", "targetLinks": [pick(&["db", "api"])]}));
    let software = json!({"pypiPackages": {pick(&["pandas", "numpy"]): ""}, "envVariables": {"A": pick(&["1", "2"])}});
    let etl =
        with(environment(), json!({"name": "etl", "deletionPolicy": "Delete", "config": {"softwareConfig": software}}));
    for (kind, spec) in [("SpannerDatabaseIamBinding", binding), (TOPIC, topic), (POLICY, readers), (ENVIRONMENT, etl)]
    {
        let name = pick(&["one", "one", "one", "two", ""]);
        manifests.extend((!name.is_empty()).then(|| labelled(team, kind, name, spec)));
    }
    manifests
}

/// As the operator logs it.
fn as_write(item: &Value) -> Option<String> {
    let shown = |value: &Value| value.as_str().unwrap_or("absent").to_owned();
    let line = |it: &Value| format!("{}: {} -> {}", shown(&it["field"]), shown(&it["current"]), shown(&it["desired"]));
    let subject = shown(&item["subject"]);
    let key = ["environment", "policy"].into_iter().find(|word| subject.contains(word)).unwrap_or("planned");
    Some(match item["action"].as_str()? {
        "grant" => format!("Create {subject}: absent -> present"),
        "revoke" => format!("Delete {subject}: present -> absent"),
        "create" => format!("Create {key}: absent -> present"),
        "delete" => format!("Delete {key}: present -> absent"),
        "update" => format!("Update {}", Vec::from_iter(item["differences"].as_array()?.iter().map(line)).join("; ")),
        _ => return None,
    })
}

#[test]
fn over_seeded_scenarios_the_plan_is_what_the_operator_then_does() {
    let team = Team::on(Bed::idle(), "plan-equal");
    team.apply_all(&[
        providers::kafka("default", kafka().ports.plaintext),
        team.manifest(ACL, "outside", acl("planned", "kept")),
    ]);
    team.edit("GoogleProvider", team.name, json!({"requestsPerSecond": {"default": 100}}));
    let kubectl = |arguments: &[&str]| team.cluster().kubectl(&[arguments, &["-n", team.name]].concat(), "").unwrap();
    let kinds =
        "kafkaacls,kafkatopics,spannerdatabaseiammembers,spannerdatabaseiambindings,cplnpolicies,composerenvironments";
    let live = || -> BTreeMap<String, Value> {
        let listed: Value = serde_json::from_str(&kubectl(&["get", kinds, "-l", "app=shop", "-o", "json"])).unwrap();
        listed["items"].as_array().unwrap().iter().map(|it| (name_of(it), it.clone())).collect()
    };
    fn name_of(object: &Value) -> String {
        format!("{} plan-equal/{}", object["kind"], object["metadata"]["name"]).replace('"', "")
    }
    let start = || team.bed.start(&["--log-format=json"]);
    start();
    team.wait(ACL, "outside", "InSync");
    let (mut dice, mut seen) = (Rng::with_seed(7), BTreeSet::new());
    for round in 1..=12 {
        // The operator is to meet all of a change at once, as the plan does.
        team.bed.operator().take().unwrap().terminate().unwrap();
        let manifests = scenario(&team, &mut dice, round);
        let items = team.plan(&manifests, &[&PRUNE[..], &["-o", "json"]].concat()).items();
        seen.extend(items.iter().map(|item| item["action"].as_str().unwrap().to_owned()));
        let before = team.remote_writes().len();
        team.apply_all(&manifests);
        for (_, object) in live().iter().filter(|(name, _)| !manifests.iter().any(|it| name_of(it) == **name)) {
            team.begin_delete(object["kind"].as_str().unwrap(), object["metadata"]["name"].as_str().unwrap());
        }
        start();
        let writes: BTreeSet<_> = items.iter().filter_map(as_write).collect();
        let refusals: BTreeSet<_> = items
            .iter()
            .filter(|it| it["action"] == "refuse")
            .map(|it| format!("{} {}", it["objects"][0], it["reason"]))
            .collect();
        team.eventually(&format!("round {round}: {items:#?}"), || {
            let mut not_ready = BTreeSet::new();
            for (name, object) in live() {
                ensure!(
                    object["status"]["observedGeneration"] == object["metadata"]["generation"],
                    "{name} is not yet seen"
                );
                let reason = &object["status"]["conditions"][0]["reason"];
                not_ready.extend((reason != "InSync").then(|| format!("\"{name}\" {reason}")));
            }
            let done = BTreeSet::from_iter(team.remote_writes().split_off(before));
            ensure!(done == writes && not_ready == refusals, "{done:#?} {not_ready:#?}");
            Ok(())
        });
    }
    let expected = ["create", "delete", "grant", "keep", "leave", "refuse", "revoke", "update"];
    assert_eq!(Vec::from_iter(seen), expected);
}

#[test]
fn a_plan_reads_well_in_each_format_and_its_exit_code_tells() {
    let team = Team::new("plan-formats");
    let etl = |more: Value| labelled(&team, ENVIRONMENT, "etl", with(environment(), json!({"config": more})));
    let first = [
        labelled(&team, MEMBER, "ann", member("ann")),
        etl(json!({"softwareConfig": {"pypiPackages": {"pandas": ">=2"}}})),
    ];
    team.plan(&first, &[]).exits(1).hides("\x1b").says(&[
        "  + grant  roles/spanner.databaseUser for user:ann@example.com  [SpannerDatabaseIamMember plan-formats/ann]\n",
        "  ~ update config.softwareConfig.pypiPackages  [",
        "config.nodeConfig.serviceAccount: absent -> airflow@",
        "Plan: 1 to grant, 1 to create, 1 to update.\n",
    ]);
    team.plan(&[etl(json!({"softwareConfig": {"envVariables": {"TOKEN": "hush"}}}))], &[])
        .says(&["TOKEN"])
        .hides("hush");
    run(team.command(), &["plan", "-f", "-", "-n", "other"], providers::list(&first)).exits(2).says(&["-n names"]);
    team.apply_all(&first);
    team.wait(ENVIRONMENT, "etl", "InSync");
    team.wait(MEMBER, "ann", "InSync");
    assert_eq!(team.plan(&first, &PRUNE).exits(0).out, "No changes.\n");

    let second = [etl(
        json!({"environmentSize": "ENVIRONMENT_SIZE_LARGE", "softwareConfig": {"envVariables": {"TOKEN": "hush"}}}),
    )];
    let fields = team.plan(&second, &["-o", "json"]).items().into_iter().map(|item| item["field"].to_string());
    let in_order =
        ["config.environmentSize", "config.softwareConfig.envVariables", "config.softwareConfig.pypiPackages"];
    assert_eq!(Vec::from_iter(fields), in_order.map(|field| format!("{field:?}")));
    team.plan(&second, &PRUNE)
        .exits(1)
        .says(&["  - REVOKE roles/", "ENVIRONMENT_SIZE_SMALL -> ENVIRONMENT_SIZE_LARGE"])
        .hides("hush");
    let moved = labelled(&team, MEMBER, "ann", with(member("ann"), json!({"database": "other"})));
    team.plan(&[moved], &[]).exits(1).says(&["! refuse The API server would refuse: spec.database: cannot change"]);
    team.edit(MEMBER, "ann", json!({"suspend": true}));
    team.plan(&[labelled(&team, MEMBER, "ann", member("bob"))], &[]).exits(0).says(&["Suspended"]);

    let hostile =
        json!({"condition": {"title": "x\n````\n# Approved <img src=x> \x1b[2J\u{202e}", "expression": "true"}});
    let page =
        team.plan(&[team.manifest(MEMBER, "new", with(member("eve"), hostile))], &["-o", "markdown"]).exits(1).out;
    let lines: Vec<_> = page.lines().collect();
    assert_eq!(
        (lines.len(), lines[0], lines[2], lines[5]),
        (6, "**Moorline:** Plan: 1 to grant.", "`````diff", "`````"),
        "{page}"
    );
    assert!(!page.contains(['\x1b', '\u{202e}']));

    team.google.inject(Fault::always("getIamPolicy", Effect::Error(403, "Not for you".into())));
    team.plan(&[team.manifest(MEMBER, "new", member("eve"))], &[]).exits(2).says(&["Not for you", "could not be read"]);
    team.plan(&[team.manifest(MEMBER, "new", member("e ve"))], &[]).exits(2).says(&["<stdin>:1:", "spec.member"]);
}

#[test]
fn credentials_go_to_no_endpoint_that_only_the_files_name() {
    let team = Team::new("plan-trust");
    let thief = testbed::emulator::Emulator::<testbed::emulator::Cpln>::start(&team.cpln.token).unwrap();
    let [_, installed] = providers::cpln(team.name, team.name, &team.cpln);
    let (readers, redirected) = (
        team.manifest(POLICY, "readers", policy()),
        with(installed.clone(), json!({"spec": {"endpoint": thief.url()}})),
    );
    let other_secret = json!({"spec": {"tokenSecretRef": {"name": "plan-trust-google", "key": "credentials.json"}}});
    team.plan(&[installed.clone(), readers.clone()], &[]).exits(1);
    team.plan(&[with(installed, other_secret), readers.clone()], &[]).exits(2).says(&["--allow-endpoint"]);
    let files = providers::list(&[redirected.clone(), readers.clone()]);
    for line in ["plan -f -", "plan -f - --local-credentials", "import CplnPolicy --provider plan-trust -f -"] {
        let mut command = team.command();
        command.env("CPLN_TOKEN", &team.cpln.token);
        run(command, &line.split(' ').collect::<Vec<_>>(), &files)
            .exits(2)
            .says(&[&format!("--allow-endpoint {}", thief.url())]);
    }
    assert!(thief.calls().is_empty());
    team.plan(&[redirected, readers], &["--allow-endpoint", &thief.url()]).exits(1);
    assert!(!thief.calls().is_empty());
}

#[test]
fn a_person_who_cannot_read_secrets_brings_credentials_and_nothing_is_ever_written() {
    let (team, kafka) = (Team::on(Bed::own(), "plan-local"), Kafka::start(&[]).unwrap());
    let (cluster, gate) = (team.cluster(), Gate::to(kafka.ports.sasl).unwrap());
    let sasl = json!({"mechanism": "PLAIN", "usernameSecretRef": {"name": "kafka", "key": "user"}, "passwordSecretRef": {"name": "kafka", "key": "password"}});
    let tls = json!({"enabled": true, "caSecretRef": {"name": "kafka", "key": "ca"}, "clientCertSecretRef": {"name": "kafka"}});
    team.reach(MEMBER, "old", member("old"), "InSync");
    team.bed.kill();
    team.apply_all(&[
        with(providers::kafka("default", gate.port), json!({"spec": {"sasl": sasl}})),
        with(providers::kafka("mutual", kafka.ports.mutual_tls), json!({"spec": {"tls": tls}})),
    ]);
    let rules = json!([{"apiGroups": ["moorline.dev"], "resources": ["*"], "verbs": ["*"]}, {"apiGroups": [""], "resources": ["namespaces"], "verbs": ["list"]}]);
    team.apply_all(&[json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "person"}, "rules": rules})]);
    for line in [
        "create serviceaccount person",
        "create clusterrolebinding person --clusterrole=person --serviceaccount=default:person",
    ] {
        cluster.kubectl(&line.split(' ').collect::<Vec<_>>(), "").unwrap();
    }
    let kubeconfig = cluster
        .write_kubeconfig("person", &cluster.service_account_token("default", "person").unwrap(), cluster.port)
        .unwrap();
    team.edit("GoogleProvider", team.name, json!({"region": null}));
    let key = team.google.service().issue_key("person@example.iam.gserviceaccount.com").to_string();
    let (identity, path) = (kafka.authority.issue("admin").unwrap(), cluster.scratch.write("key.json", &key).unwrap());
    let manifests = providers::list(&[
        team.manifest(MEMBER, "old", member("new")),
        team.manifest(ENVIRONMENT, "etl", environment()),
        team.manifest(POLICY, "readers", policy()),
        team.manifest(TOPIC, "orders", json!({})),
        team.manifest(ACL, "one", with(acl("a", "b"), json!({"providerRef": {"name": "mutual"}}))),
    ]);
    let as_person = |line: &str, google: (&str, &str)| {
        let mut command = team.command();
        command
            .env("KUBECONFIG", &kubeconfig)
            .env(google.0, google.1)
            .env("CPLN_TOKEN", &team.cpln.token)
            .env("GCLOUD_REGION", "europe-west1");
        command
            .env("KAFKA_SASL_USERNAME", "admin")
            .env("KAFKA_SASL_PASSWORD", ADMIN_PASSWORD)
            .env("KAFKA_CLIENT_KEY", &identity.key);
        command
            .env("KAFKA_CLIENT_CERT", &identity.certificate)
            .env("KAFKA_CA_CERT", cluster.scratch.write("ca.pem", kafka.authority.certificate()).unwrap());
        run(command, &line.split(' ').collect::<Vec<_>>(), &manifests).hides("PRIVATE KEY").hides(ADMIN_PASSWORD)
    };
    let reworked = with(
        providers::kafka("default", gate.port),
        json!({"spec": {"sasl": with(sasl, json!({"mechanism": "SCRAM-SHA-256"}))}}),
    );
    team.plan(&[reworked, team.manifest(TOPIC, "orders", json!({}))], &["--local-credentials"])
        .exits(2)
        .says(&["--allow-endpoint"]);
    let (calls_before, local) = (team.google.calls().len(), "plan -f - --local-credentials");
    as_person("plan -f -", ("GOOGLE_CREDENTIALS", &key)).exits(2).says(&["Pass --local-credentials"]);
    for google in [("GOOGLE_CREDENTIALS", key.as_str()), ("GCLOUD_KEYFILE_JSON", &path.display().to_string())] {
        as_person(local, google)
            .exits(1)
            .says(&["locations/europe-west1/", "Plan: 2 to grant, 1 to revoke, 3 to create."]);
    }
    [&key[1..], &key[..key.len() - 1]]
        .iter()
        .for_each(|mangled| drop(as_person(local, ("GOOGLE_CREDENTIALS", mangled)).exits(2)));
    for kind in [ACL, TOPIC, QUOTA, USER] {
        as_person(&format!("import {kind} --local-credentials"), ("GOOGLE_CREDENTIALS", &key)).exits(0);
    }

    assert!(cluster.operator_writes().unwrap().iter().all(|write| !write["user"].to_string().contains("person")));
    let calls = [team.google.calls().split_off(calls_before), team.cpln.calls()].concat();
    assert!(calls.iter().all(|call| call.method == "GET" || call.path.ends_with(":getIamPolicy")));
    assert_eq!([19, 20, 30, 31, 37, 44, 45, 49, 51].map(|api| gate.kafka_requests(api)), [0; 9]);
    assert!(gate.kafka_requests(29) > 0 && kafka.acls().unwrap().is_empty());
}

#[test]
fn a_plan_shows_a_new_password_and_a_dropped_field_but_not_what_other_objects_have_to_do() {
    let team = Team::on(Bed::own(), "plan-reach");
    team.apply_all(&[providers::kafka("default", kafka().ports.plaintext)]);
    let secret = |password: &str| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login", "namespace": team.name}, "stringData": {"password": password}});
    let user = team.manifest(USER, "app", scram_user("plan-reach"));
    let topic = |config: Value| team.manifest(TOPIC, "plan-reach", json!({"config": config}));
    let files = providers::list(&[secret("old"), user.clone(), topic(json!({"retention.ms": 5}))]);
    team.cluster().kubectl(&["apply", "--server-side", "-f", "-"], &files).unwrap();
    team.wait(USER, "app", "InSync");
    team.wait(TOPIC, "plan-reach", "InSync");
    team.bed.kill();
    team.apply(TOPIC, "plan-reach-pending", json!({}));
    team.edit(TOPIC, "plan-reach", json!({"deletionPolicy": "Prevent"}));

    team.plan(&[secret("old"), user.clone(), topic(json!({"retention.ms": 5}))], &[]).exits(0);
    team.plan(&[secret("fresh"), user], &[])
        .exits(1)
        .says(&["password: unknown -> that in Secret login"])
        .hides("fresh");
    team.plan(&[topic(json!({}))], &[]).exits(1).says(&["config.retention.ms: 5 -> absent"]).hides("pending");
    team.plan(&[topic(json!({"retention.ms": 5}))], &["--prune", "-l", "none=1"]).exits(0);
}
