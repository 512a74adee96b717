use std::fs;

use fastrand::Rng;
use testbed::{process::Scratch, repository};

use super::{Run, offline};
use crate::support::*;

const TOPIC_YAML: &str =
    "apiVersion: moorline.dev/v1alpha1\nkind: KafkaTopic\nmetadata:\n  name: orders\nspec:\n  partitions: 3\n";

fn validate(input: impl AsRef<[u8]>) -> Run {
    offline(&["validate", "-f", "-"], input)
}

fn object(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": "moorline.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec})
}

#[test]
fn however_a_file_is_saved_the_same_fault_is_found_on_its_line() {
    let wrong = TOPIC_YAML.replace("partitions", "partitons");
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(wrong.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let strimzi = "apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\nspec: {any: 1}\n";
    let json = format!("{:#}", object(TOPIC, "orders", json!({"partitons": 3}))).replace("  ", "\t");
    let anchored = "kind: List\nitems:\n- &a {apiVersion: v1, kind: Pod, metadata: {name: orders}}\n- <<: *a\n  \
                    kind: KafkaTopic\n  apiVersion: moorline.dev/v1alpha1\n  spec: {partitons: 3}\n";
    let typed_list = "apiVersion: moorline.dev/v1alpha1\nkind: KafkaTopicList\nitems:\n\
                      - metadata: {name: orders}\n  spec: {partitons: 3}\n";
    for (input, line) in [
        (wrong.clone().into_bytes(), 6),
        (format!("\u{feff}{}", wrong.replace('\n', "\r\n")).into_bytes(), 6),
        (utf16, 6),
        (format!("{strimzi}---\n\u{feff}{wrong}").into_bytes(), 10),
        (typed_list.into(), 5),
        (format!("# A comment\n---\n---\n{wrong}---\n# Nothing\n---\n{strimzi}").into_bytes(), 9),
        (json.clone().into_bytes(), 8),
        (format!("{{\"kind\": \"Pod\"}}\n{json}\n").into_bytes(), 9),
        (anchored.into(), 7),
    ] {
        let fault = format!(
            "<stdin>:{line}: KafkaTopic orders: spec.partitons: unknown field; did you mean partitions?\n1 of 1 object"
        );
        validate(input).exits(1).says(&[&fault]).hides("\x1b");
    }
}

/// A folder that declares one topic, and again in a subfolder. Its path ends with a slash.
fn folder() -> (Scratch, String) {
    let folder = Scratch::new().unwrap();
    fs::create_dir(folder.path("deep")).unwrap();
    for (file, text) in [("a.yml", TOPIC_YAML), ("notes.txt", "{{"), ("deep/b.yaml", TOPIC_YAML)] {
        folder.write(file, text).unwrap();
    }
    let root = folder.path("").display().to_string();
    (folder, root)
}

#[test]
fn a_folder_with_only_subfolders_asks_for_the_recursive_flag() {
    let (folder, root) = folder();
    fs::remove_file(folder.path("a.yml")).unwrap();
    offline(&["validate", "-f", &root], "").exits(2).says(&["pass -R"]);
}

#[test]
fn each_manifest_of_a_folder_is_read_once_and_nothing_else_is() {
    let (_folder, root) = folder();
    offline(&["validate", "-f", &root, "-f", &format!("{root}a.yml")], "").exits(0).says(&["1 object valid"]);
}

#[test]
fn an_object_that_a_subfolder_declares_again_is_named_with_both_places() {
    let (_folder, root) = folder();
    offline(&["validate", "-Rf", &root], "").exits(1).says(&["deep/b.yaml:4:", "declared twice", "a.yml:1"]);
}

#[test]
fn a_file_that_does_not_exist_is_named() {
    offline(&["validate", "-f", "absent.yaml"], "").exits(2).says(&["absent.yaml: No such file"]);
}

#[test]
fn input_that_has_no_end_is_refused_with_the_limit() {
    let bomb: String = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    let long_bomb = format!("a: &a {}\nb: [{}]\n", "x".repeat(1 << 20), "*a,".repeat(100_000));
    validate(format!("a0: &a0 x\n{bomb}")).exits(2).says(&["repeated by aliases"]);
    validate(long_bomb).exits(2).says(&["the limits are"]);
    validate("[".repeat(100_000)).exits(2).says(&["64 levels"]);
    validate("#".repeat(33 << 20)).exits(2).says(&["over the limit of 32 MiB"]);
}

#[test]
fn input_that_is_broken_is_refused_with_the_cause() {
    validate("# Nothing\n").exits(2).says(&["no objects"]);
    validate(format!("{TOPIC_YAML}---\nError: no such chart\n")).exits(2).says(&["<stdin>:8: kind is not set"]);
    validate("- a\n").exits(2).says(&["<stdin>:1: this is not a Kubernetes object"]);
    validate(b"kind: Caf\xe9").exits(2).says(&["save it as UTF-8"]);
    validate("kind: Secret\nstringData: {password: \"hunter2}\n").exits(2).says(&["<stdin>:2:"]).hides("hunter2");
}

#[test]
fn each_kinds_own_checks_and_conflicts_among_the_files_show() {
    let shop =
        json!({"bootstrapServers": ["a:1"], "access": [{"namespaces": ["default"], "resourcePrefixes": ["shop."]}]});
    let binding = json!({"resource": "gs://a-b", "role": "roles/viewer", "members": []});
    for (objects, words) in [
        (
            vec![object(POLICY, "readers", with(policy(), json!({"targetKind": "workload", "suspend": true})))],
            "needs its GVC",
        ),
        (vec![object(TOPIC, "one", json!({"config": {"a": ["b"]}}))], "spec.config.a: must be a string"),
        (
            vec![object("KafkaProvider", "default", shop), object(TOPIC, "one", json!({}))],
            "only names under shop., not topic one",
        ),
        (
            vec![object(TOPIC, "one", json!({})), object(TOPIC, "two", json!({"name": "one"}))],
            "KafkaTopic default/one claims",
        ),
        (
            vec![
                object("GoogleIamBinding", "one", binding),
                object("GoogleIamPolicy", "all", json!({"resource": "gs://a-b", "bindings": []})),
            ],
            "GoogleIamBinding one: spec: GoogleIamPolicy default/all claims",
        ),
        (
            vec![object(
                ENVIRONMENT,
                "etl",
                with(environment(), json!({"config": {"maintenanceWindow": {"startTime": "2026-01-01 03:00Z"}}})),
            )],
            "a time such as",
        ),
        (vec![object("KafkaACL", "one", json!({}))], "did you mean KafkaAcl?"),
        (vec![object(ACL, "one", with(acl("a", "b"), json!({"deletionPolicy": "orphan"})))], "did you mean Orphan?"),
    ] {
        validate(providers::list(&objects)).exits(1).says(&[words]);
    }
}

#[test]
fn an_observer_a_shared_acl_and_a_link_with_its_org_are_valid() {
    let observer = object(TOPIC, "two", json!({"name": "one", "managementPolicy": "Observe"}));
    let linked = object(POLICY, "readers", with(policy(), json!({"targetLinks": ["/org/acme/secret/db"]})));
    let shared = ["one", "two"].map(|name| object(ACL, name, acl("a", "b")));
    validate(providers::list(&[&[object(TOPIC, "one", json!({})), observer, linked], &shared[..]].concat())).exits(0);
}

fn pointers(value: &Value, at: String) -> Vec<String> {
    let children: Vec<(String, _)> = match value {
        Value::Object(fields) => fields.iter().map(|(name, it)| (name.replace('/', "~1"), it)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(place, it)| (place.to_string(), it)).collect(),
        _ => Vec::new(),
    };
    children.into_iter().flat_map(|(name, child)| pointers(child, format!("{at}/{name}"))).chain([at.clone()]).collect()
}

fn mutate(object: &mut Value, donors: &[Value], dice: &mut Rng) {
    let at = dice.choice(["spec", "spec", "spec", "spec", "metadata"]).unwrap();
    let at = dice.choice(pointers(&object[at], format!("/{at}"))).unwrap();
    let donor = &dice.choice(donors).unwrap()["spec"];
    let odd = [
        json!(null),
        json!(""),
        json!(0),
        json!(-1),
        json!(1.5),
        json!(true),
        json!([]),
        json!({}),
        json!([null]),
        json!(1_u64 << 33),
        json!("*"),
    ];
    match (dice.u8(..4), object.pointer_mut(&at).unwrap()) {
        (0, value) => *value = dice.choice(odd).unwrap(),
        (1, value) => *value = donor.pointer(&dice.choice(pointers(donor, String::new())).unwrap()).unwrap().clone(),
        (_, Value::Object(fields)) => fields.extend(dice.choice(donor.as_object().unwrap().clone())),
        (_, Value::Array(items)) => {
            *items = items.iter().cycle().take(dice.choice([2, 17, 101]).unwrap()).cloned().collect()
        }
        (_, Value::String(text)) => {
            let edits = [
                text.to_uppercase(),
                format!("{text} "),
                format!("{text}\n"),
                format!("é{text}"),
                text.repeat(70),
                format!("{text}/x"),
            ];
            *text = dice.choice(edits).unwrap();
        }
        (_, value) => *value = json!(value.to_string()),
    }
}

#[test]
fn it_accepts_the_examples() {
    let examples = repository().join("examples");
    let files = walkdir::WalkDir::new(&examples).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let count: usize = files.map(|file| fs::read_to_string(file.path()).unwrap().matches("\nkind: ").count()).sum();
    let valid = format!("{count} objects valid");
    offline(&["validate", "-Rf", &examples.display().to_string()], "").exits(0).says(&[&valid]);
}

/// What only a kind's own checks see is not the server's to refuse, so the test goes one way.
#[test]
fn it_refuses_whatever_the_api_server_refuses_of_mutated_examples() {
    let team = Team::new("differential");
    let examples = repository().join("examples");
    let files =
        [examples.clone(), examples.join("opt-in")].into_iter().flat_map(|it| fs::read_dir(it).unwrap().flatten());
    let mut paths: Vec<_> = files.map(|file| file.path()).filter(|path| path.is_file()).collect();
    paths.sort();
    let mut seeds: Vec<Value> =
        paths.iter().map(|path| serde_saphyr::from_str(&fs::read_to_string(path).unwrap()).unwrap()).collect();
    let login = yaml("spec: {sasl: {mechanism: PLAIN, username: a, passwordSecretRef: {name: a, key: a}}}");
    seeds.extend([
        providers::google("g", "demo", "a", &team.google)[1].clone(),
        providers::cpln("c", "demo", &team.cpln)[1].clone(),
    ]);
    seeds.push(with(providers::kafka("k", 1), login));
    let mut dice = Rng::with_seed(1);
    let mutants = (0..1800).map(|n| {
        let mut mutant =
            with(seeds[n % seeds.len()].clone(), json!({"metadata": {"name": format!("m-{n}"), "labels": {"a": "b"}}}));
        // Otherwise they would be refused for conflicting.
        if !mutant["kind"].as_str().unwrap().ends_with("Provider") {
            mutant["spec"]["managementPolicy"] = json!("Observe");
        }
        (0..dice.u8(1..3)).for_each(|_| mutate(&mut mutant, &seeds, &mut dice));
        mutant
    });
    let mutants: Vec<_> = mutants.collect();
    let report = validate(mutants.iter().map(|mutant| format!("{mutant}\n")).collect::<String>()).exits(1).out;
    let (mut both_refuse, mut both_accept, mut only_ours) = (0, 0, Vec::new());
    for (n, mutant) in mutants.iter().enumerate() {
        let path = team.path(mutant["kind"].as_str().unwrap(), "?dryRun=All&fieldValidation=Strict");
        let ours = report.lines().find(|line| line.starts_with(&format!("<stdin>:{}:", n + 1)));
        match (team.cluster().request(Method::POST, &path, Some(mutant)), ours) {
            (Err(refusal), None) => panic!("{mutant}\n{refusal}"),
            (Err(_), Some(_)) => both_refuse += 1,
            (Ok(_), None) => both_accept += 1,
            (Ok(_), Some(line)) => only_ours.push(line),
        }
    }
    assert!(both_refuse > 700, "only {both_refuse} are refused by both");
    assert!(both_accept > 150, "only {both_accept} are accepted by both");
    assert!(only_ours.len() < 100, "too many are refused by validate alone: {only_ours:#?}");
}

/// A YAML document for a topic with this text as its spec.
fn topic_yaml(name: &str, spec: &str) -> String {
    format!("{}---\n", TOPIC_YAML.replace("orders", name).replace("partitions: 3", spec))
}

/// What kubectl prints of the objects that the API server accepts.
fn dry_run(team: &Team, documents: &str) -> String {
    let mut kubectl = std::process::Command::new(testbed::tools::kubernetes("kubectl").unwrap());
    kubectl
        .env("KUBECONFIG", &team.cluster().kubeconfig)
        .env("KUBECACHEDIR", team.cluster().scratch.path("kubectl-cache"));
    super::run(kubectl, &["create", "--dry-run=server", "-f", "-"], documents).out
}

#[test]
fn scalars_have_the_types_that_kubectl_gives_them() {
    let scalars =
        "yes No ON y n ~ null 010 08 0x1F 0o17 0b11 1_000 1e3 3.0 .5 +4 1:30 2001-12-14 'yes' 1.2.3 !!str%20on";
    let mut documents = String::new();
    for (n, scalar) in scalars.split(' ').enumerate() {
        for (m, field) in ["name", "partitions", "suspend"].into_iter().enumerate() {
            let spec = format!("{field}: {}\n  managementPolicy: Observe", scalar.replace("%20", " "));
            documents += &topic_yaml(&format!("s-{n}-{m}"), &spec);
        }
    }
    let (theirs, ours) = (dry_run(&Team::new("scalars"), &documents), validate(&documents).out);
    for (n, scalar) in scalars.split(' ').enumerate() {
        for name in (0..3).map(|m| format!("s-{n}-{m}")) {
            assert_eq!(
                theirs.contains(&format!("/{name} ")),
                !ours.contains(&format!(" {name}:")),
                "{scalar} in {name}\n{ours}"
            );
        }
    }
}

#[test]
fn merge_keys_take_effect_in_the_order_that_kubectl_gives_them() {
    let team = Team::new("merges");
    for (merge, is_valid) in [
        ("partitions: x, <<: {partitions: 1}", true),
        ("<<: {partitions: 1}, partitions: x", false),
        ("<<: [{partitions: 1}, {partitions: x}]", true),
    ] {
        let document = topic_yaml("merged", &format!("{{{merge}, managementPolicy: Observe}}"));
        assert_eq!(dry_run(&team, &document).contains("/merged "), is_valid, "kubectl on {merge}");
        assert_eq!(!validate(&document).out.contains(" merged:"), is_valid, "validate on {merge}");
    }
}

#[test]
fn members_of_any_workload_pool_and_with_inner_spaces_are_valid() {
    let subject = "principal://iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/ci/subject/Prod EU";
    for member in ["serviceAccount:acme-prod.hub.id.goog[agents/connector]", subject] {
        let grant = json!({"resource": "gs://files", "role": "roles/viewer"});
        validate(object("GoogleIamMember", "one", with(grant.clone(), json!({"member": member}))).to_string()).exits(0);
        validate(object("GoogleIamBinding", "all", with(grant, json!({"members": [member]}))).to_string()).exits(0);
    }
}

#[test]
fn topics_that_differ_only_in_dots_and_underscores_are_named_as_a_pair() {
    let topics = [object(TOPIC, "pay.events", json!({})), object(TOPIC, "pay-events", json!({"name": "pay_events"}))];
    validate(providers::list(&topics)).exits(1).says(&["pay_events and pay.events", "count as one name"]);
}

#[test]
fn a_scram_user_who_could_never_log_in_is_refused() {
    validate(object("KafkaScramUser", "zoe", scram_user("zoë")).to_string()).exits(1).says(&["zoë", "only ASCII"]);
}

#[test]
fn a_reserved_variable_is_named_on_its_own_line_without_its_value() {
    let variables =
        "config:\n    softwareConfig:\n      envVariables:\n        STAGE: prod\n        SQL_PASSWORD: hunter2";
    let input = TOPIC_YAML.replace(TOPIC, ENVIRONMENT).replace("partitions: 3", variables);
    validate(input).exits(1).says(&["<stdin>:10:", "\"SQL_PASSWORD\" is not allowed", "reserved"]).hides("hunter2");
}

#[test]
fn a_role_with_a_hyphen_is_told_the_rule() {
    let grant = json!({"resource": "gs://files", "role": "projects/acme/roles/log-reader", "member": "allUsers"});
    validate(object("GoogleIamMember", "one", grant).to_string()).exits(1).says(&["no hyphen"]);
}
