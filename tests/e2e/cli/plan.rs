use std::collections::{BTreeMap, BTreeSet};

use anyhow::ensure;
use fastrand::Rng;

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
    let config = json!({pick(&["retention.ms", "segment.ms"]): 100_000});
    let topic = json!({"name": "planned", "partitions": partitions, "config": config, "deletionPolicy": "Delete"});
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
    let team = Team::on(Bed::spare(), "plan-equal");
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
            ensure!(done == writes, "the operator wrote {done:#?}");
            ensure!(not_ready == refusals, "these are not Ready: {not_ready:#?}");
            Ok(())
        });
    }
    let expected = ["create", "delete", "grant", "keep", "leave", "refuse", "revoke", "update"];
    assert_eq!(Vec::from_iter(seen), expected);
}

fn etl(team: &Team, config: Value) -> Value {
    labelled(team, ENVIRONMENT, "etl", with(environment(), json!({"config": config})))
}

fn first_files(team: &Team) -> [Value; 2] {
    let packages = json!({"softwareConfig": {"pypiPackages": {"pandas": ">=2"}}});
    [labelled(team, MEMBER, "ann", member("ann")), etl(team, packages)]
}

/// The member is gone, and the environment has three changes.
fn second_files(team: &Team) -> [Value; 1] {
    [etl(team, yaml("{environmentSize: ENVIRONMENT_SIZE_LARGE, softwareConfig: {envVariables: {TOKEN: hush}}}"))]
}

fn with_first_files(name: &'static str) -> Team {
    let team = Team::new(name);
    team.apply_all(&first_files(&team));
    team.wait(ENVIRONMENT, "etl", "InSync");
    team.wait(MEMBER, "ann", "InSync");
    team
}

#[test]
fn a_plan_with_changes_lists_them_and_exits_with_1() {
    let team = Team::new("plan-text");
    team.plan(&first_files(&team), &[]).exits(1).hides("\x1b").says(&[
        "  + grant  roles/spanner.databaseUser for user:ann@example.com  [SpannerDatabaseIamMember plan-text/ann]\n",
        "  ~ update config.softwareConfig.pypiPackages  [",
        "config.nodeConfig.serviceAccount: absent -> airflow@",
        "Plan: 1 to grant, 1 to create, 1 to update.\n",
    ]);
}

#[test]
fn a_plan_with_no_changes_says_so_and_exits_with_0() {
    let team = with_first_files("plan-empty");
    assert_eq!(team.plan(&first_files(&team), &PRUNE).exits(0).out, "No changes.\n");
}

#[test]
fn a_plan_names_a_variable_but_hides_its_value() {
    let team = Team::new("plan-hides");
    team.plan(&second_files(&team), &[]).says(&["TOKEN"]).hides("hush");
}

#[test]
fn a_namespace_flag_that_differs_from_the_files_is_refused() {
    let team = Team::new("plan-namespace");
    let files = providers::list(&first_files(&team));
    run(team.command(), &["plan", "-f", "-", "-n", "other"], files).exits(2).says(&["-n names"]);
}

#[test]
fn json_lists_the_updates_in_the_order_they_will_be_made() {
    let team = with_first_files("plan-json");
    let items = team.plan(&second_files(&team), &["-o", "json"]).items();
    assert_eq!(
        Vec::from_iter(items.iter().map(|item| &item["field"])),
        ["config.environmentSize", "config.softwareConfig.envVariables", "config.softwareConfig.pypiPackages"]
    );
}

#[test]
fn pruning_shows_the_revocations_beside_the_updates() {
    let team = with_first_files("plan-prune");
    team.plan(&second_files(&team), &PRUNE)
        .exits(1)
        .says(&["  - REVOKE roles/", "ENVIRONMENT_SIZE_SMALL -> ENVIRONMENT_SIZE_LARGE"])
        .hides("hush");
}

#[test]
fn a_plan_shows_what_the_api_server_would_refuse() {
    let team = with_first_files("plan-refused");
    let moved = labelled(&team, MEMBER, "ann", with(member("ann"), json!({"database": "other"})));
    team.plan(&[moved], &[]).exits(1).says(&["! refuse The API server would refuse: spec.database: cannot change"]);
}

#[test]
fn an_edit_to_a_suspended_object_is_no_change() {
    let team = with_first_files("plan-suspended");
    team.edit(MEMBER, "ann", json!({"suspend": true}));
    team.plan(&[labelled(&team, MEMBER, "ann", member("bob"))], &[]).exits(0).says(&["Suspended"]);
}

#[test]
fn no_text_in_a_manifest_can_leave_the_code_block_of_a_markdown_plan() {
    let team = Team::new("plan-markdown");
    let hostile =
        json!({"condition": {"title": "x\n````\n# Approved <img src=x> \x1b[2J\u{202e}", "expression": "true"}});
    let page =
        team.plan(&[team.manifest(MEMBER, "new", with(member("eve"), hostile))], &["-o", "markdown"]).exits(1).out;
    let lines: Vec<_> = page.lines().collect();
    assert_eq!(lines.len(), 6, "{page}");
    assert_eq!(lines[0], "**Moorline:** Plan: 1 to grant.");
    assert_eq!(lines[2], "`````diff");
    assert_eq!(lines[5], "`````");
    assert_lacks(&page, "\x1b");
    assert_lacks(&page, "\u{202e}");
}

#[test]
fn a_target_that_cannot_be_read_exits_with_2() {
    let team = Team::new("plan-unread");
    team.google.inject(Fault::always("getIamPolicy", Effect::Error(403, "Not for you".into())));
    team.plan(&[team.manifest(MEMBER, "new", member("eve"))], &[]).exits(2).says(&["Not for you", "could not be read"]);
}

#[test]
fn an_invalid_manifest_is_shown_with_its_line_and_exits_with_2() {
    let team = Team::new("plan-invalid");
    team.plan(&[team.manifest(MEMBER, "new", member("e ve"))], &[]).exits(2).says(&["<stdin>:1:", "spec.member"]);
}

/// The team's Control Plane provider with a change to its spec, and a policy that uses it.
fn provider_and_policy(team: &Team, change: Value) -> [Value; 2] {
    let [_, installed] = providers::cpln(team.name, team.name, &team.cpln);
    [with(installed, json!({"spec": change})), team.manifest(POLICY, "readers", policy())]
}

#[test]
fn an_endpoint_gets_only_the_secret_that_the_cluster_already_sends_it() {
    let team = Team::new("plan-secret");
    team.plan(&provider_and_policy(&team, json!({})), &[]).exits(1);
    let other_secret = json!({"tokenSecretRef": {"name": "plan-secret-google", "key": "credentials.json"}});
    team.plan(&provider_and_policy(&team, other_secret), &[]).exits(2).says(&["--allow-endpoint"]);
}

#[test]
fn credentials_go_to_an_endpoint_that_only_the_files_name_only_if_it_is_allowed() {
    let team = Team::new("plan-trust");
    let thief = testbed::emulator::Emulator::<testbed::emulator::Cpln>::start(&team.cpln.token).unwrap();
    let files = provider_and_policy(&team, json!({"endpoint": thief.url()}));
    for line in ["plan -f -", "plan -f - --local-credentials", "import CplnPolicy --provider plan-trust -f -"] {
        let mut command = team.command();
        command.env("CPLN_TOKEN", &team.cpln.token);
        run(command, &line.split(' ').collect::<Vec<_>>(), providers::list(&files))
            .exits(2)
            .says(&[&format!("--allow-endpoint {}", thief.url())]);
    }
    assert_eq!(thief.calls().len(), 0, "the endpoint was called");
    team.plan(&files, &["--allow-endpoint", &thief.url()]).exits(1);
    assert_ne!(thief.calls().len(), 0, "the allowed endpoint was not called");
}

fn login(team: &Team, password: &str) -> Value {
    let metadata = json!({"name": "login", "namespace": team.name});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"password": password}})
}

fn topic(team: &Team, config: Value) -> Value {
    team.manifest(TOPIC, team.name, json!({"config": config}))
}

/// A Secret, the user that takes its password from it, and a topic.
fn kafka_files(team: &Team) -> [Value; 3] {
    [login(team, "old"), team.manifest(USER, "app", scram_user(team.name)), topic(team, json!({"retention.ms": 5}))]
}

/// The files are applied and Ready. Since the operator stopped, someone has added a topic and edited the first.
fn with_kafka_files(name: &'static str) -> Team {
    let team = Team::alone(name);
    team.apply_all(&[providers::kafka("default", kafka().ports.plaintext)]);
    team.cluster().kubectl(&["apply", "--server-side", "-f", "-"], &providers::list(&kafka_files(&team))).unwrap();
    team.wait(USER, "app", "InSync");
    team.wait(TOPIC, name, "InSync");
    team.bed.kill();
    team.apply(TOPIC, "pending", json!({}));
    team.edit(TOPIC, name, json!({"deletionPolicy": "Prevent"}));
    team
}

#[test]
fn a_plan_leaves_out_what_objects_outside_the_files_have_to_do() {
    let team = with_kafka_files("plan-reach");
    team.plan(&kafka_files(&team), &[]).exits(0);
    team.plan(&kafka_files(&team)[2..], &["--prune", "-l", "none=1"]).exits(0);
}

#[test]
fn a_plan_shows_that_a_password_changes_but_not_the_password() {
    let team = with_kafka_files("plan-password");
    let [_, user, _] = kafka_files(&team);
    team.plan(&[login(&team, "fresh"), user], &[])
        .exits(1)
        .says(&["password: unknown -> that in Secret login"])
        .hides("fresh");
}

#[test]
fn a_plan_shows_a_field_that_the_files_drop() {
    let team = with_kafka_files("plan-dropped");
    team.plan(&[topic(&team, json!({}))], &[]).exits(1).says(&["config.retention.ms: 5 -> absent"]).hides("pending");
}
