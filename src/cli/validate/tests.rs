//! What `validate` says. Those that walk every schema hold for kinds that are added later too.

use serde_json::{Value, json};

use super::{pattern::Pattern, *};
use crate::json::items;

/// `body` is YAML for the fields beside `apiVersion` and `kind`.
fn object(kind: &str, body: &str) -> Value {
    let envelope = json!({"apiVersion": "moorline.dev/v1alpha1", "kind": kind, "metadata": {"name": "one"}});
    crate::json::overlay(&envelope, &serde_saphyr::from_str(&format!("{{{body}}}")).unwrap())
}

fn said(catalogue: &Catalogue, kind: &str, body: &str) -> String {
    let manifests = [Manifest::made(&object(kind, body))];
    let checked = check(catalogue, &manifests, "default");
    checked[0].faults.iter().map(Fault::describe).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn assert_said(cases: &[(&str, &str, &str)]) {
    let catalogue = Catalogue::new();
    let said = cases.iter().map(|(kind, body, expected)| (said(&catalogue, kind, body), expected));
    let wrong: Vec<_> = said.filter(|(said, expected)| said != *expected).map(|(said, _)| said).collect();
    assert!(wrong.is_empty(), "said instead:\n{}", wrong.join("\n\n"));
}

const TOPIC: &str = "KafkaTopic";
const COMPOSER: &str = "ComposerEnvironment";

#[test]
fn a_common_mistake_is_told_its_fix() {
    assert_said(&[
        (
            "GoogleIamMember",
            "spec: {resource: 'gs://files', role: projects/acme/roles/db-admin, member: allUsers}",
            "spec.role: \"projects/acme/roles/db-admin\" is not allowed; write roles/NAME, or for a custom role \
             projects/ID/roles/NAME or organizations/NUMBER/roles/NAME; NAME has only letters, digits, underscores \
             and dots, with no hyphen and no _withcond_ suffix",
        ),
        (
            TOPIC,
            "spec: {replicationFactor: -1}",
            "spec.replicationFactor: -1 is too small; write a number that is at least 1 and at most 1000, or leave it \
             out for the broker's default",
        ),
        (
            TOPIC,
            "metadata: {name: page_views}, spec: {}",
            "metadata.name: \"page_views\" cannot have \"_\" in it; write lower-case letters, digits, hyphens and \
             dots, beginning and ending with a letter or digit, and put the topic's own name in spec.name",
        ),
        (
            COMPOSER,
            "spec: {config: {softwareConfig: {envVariables: {A: a, GCS_BUCKET: b, PORT: c}}}}",
            "spec.config.softwareConfig.envVariables.GCS_BUCKET: \"GCS_BUCKET\" is not allowed; the name is reserved \
             by Composer; choose another\n\
             spec.config.softwareConfig.envVariables.PORT: \"PORT\" is not allowed; the name is reserved by Composer; \
             choose another",
        ),
    ]);
}

#[test]
fn a_name_is_sent_to_the_spec_only_where_it_would_be_taken() {
    let catalogue = Catalogue::new();
    for (kind, spec, advice) in [
        ("KafkaScramUser", "{passwordSecretRef: {name: a, key: a}}", Some("the user's own name in spec.username")),
        (TOPIC, "{name: page_views}", None),
        (COMPOSER, "{}", None),
        ("KafkaQuota", "{user: a, producerByteRate: 1}", None),
    ] {
        let said = said(&catalogue, kind, &format!("metadata: {{name: a_b}}, spec: {spec}"));
        assert_eq!(said.split_once(", and put ").map(|(_, advice)| advice), advice, "{said}");
    }
}

#[test]
fn a_value_outside_the_schema_is_named_with_the_rule_and_the_fix() {
    assert_said(&[
        (TOPIC, "spec: {partitions: '3'}", "spec.partitions: \"3\" is not a whole number; remove the quotes"),
        (TOPIC, "spec: {name: 7}", "spec.name: 7 is not text; put it in quotes"),
        (
            TOPIC,
            "spec: {providerRef: a}",
            "spec.providerRef: it is a single value, but must be a map; put name under it",
        ),
        (TOPIC, "partitions: 3, spec: {}", "partitions: unknown field; move it to spec.partitions"),
        (TOPIC, "spec: {providerRef: {x: a}}", "spec.providerRef.x: unknown field; remove it, or use one of name"),
        (
            TOPIC,
            "spec: {managementPolicy: observe}",
            "spec.managementPolicy: \"observe\" is not allowed; write one of Manage, Observe; did you mean Observe?",
        ),
        (
            TOPIC,
            "spec: {providerRef: {name: ''}}",
            "spec.providerRef.name: \"\" is empty; give it at least 1 character, or leave it out for the default, \
             \"default\"",
        ),
        (
            "KafkaQuota",
            "spec: {user: a, requestPercentage: 0}",
            "spec.requestPercentage: 0 is too small; write a number that is more than 0",
        ),
        (
            "CplnPolicy",
            "spec: {}",
            "spec.targetKind: it is required; add it. The kind of object that the policy is about, such as secret or \
             workload",
        ),
        (
            "CplnPolicy",
            "spec: {targetKind: secret, gvc: Prod}",
            "spec.gvc: \"Prod\" cannot have \"P\" in it; write one or more lower-case letters, digits and hyphens, \
             beginning with a lower-case letter or a digit",
        ),
        (
            COMPOSER,
            "spec: {config: {nodeConfig: {composerInternalIpv4CidrBlock: 10.0.0.0/24}}}",
            "spec.config.nodeConfig.composerInternalIpv4CidrBlock: \"10.0.0.0/24\" is not allowed; write an IPv4 \
             range of size /20, such as 100.64.128.0/20",
        ),
        ("Topic", "spec: {}", "kind: Moorline has no kind \"Topic\"; use one of those that `moorline crds` prints"),
    ]);
}

#[test]
fn a_broken_rule_names_the_values_that_broke_it() {
    assert_said(&[
        (
            "KafkaAcl",
            "spec: {principal: 'User:a', resourceType: DelegationToken, resourceName: a, operations: [All, Write]}",
            "spec.operations[1]: \"Write\" is not allowed with resourceType: \"DelegationToken\"; for a \
             DelegationToken, choose from All, Describe",
        ),
        (
            "KafkaAcl",
            "spec: {principal: 'User:a', resourceType: Topic, operations: [Read]}",
            "spec.resourceName: it is required with resourceType: \"Topic\"; give a resourceName; \"*\" stands for all",
        ),
        (
            COMPOSER,
            "spec: {config: {workloadsConfig: {worker: {minCount: 3, maxCount: 1}}}}",
            "spec.config.workloadsConfig.worker: it has maxCount: 1 and minCount: 3; minCount cannot be more than \
             maxCount; lower the one or raise the other",
        ),
        (
            "ComputeInstanceTemplateLookup",
            "spec: {}",
            "spec: it has no filter, name or selfLinkUnique; give exactly one of name, selfLinkUnique and filter",
        ),
    ]);
}

#[test]
fn a_field_that_cannot_change_is_named_with_both_values() {
    let catalogue = Catalogue::new();
    let old = object(TOPIC, "spec: {providerRef: {name: a}}, status: {target: t}");
    for (spec, change) in [
        ("{providerRef: {name: b}}", r#"(it was "a", and would be "b")"#),
        ("{providerRef: {name: a}, name: b}", r#"(it was absent, and would be "b")"#),
    ] {
        let faults = broken_rules(catalogue.find(TOPIC).unwrap(), &object(TOPIC, &format!("spec: {spec}")), Some(&old));
        assert!(faults[0].message.ends_with(change), "{}", faults[0].message);
    }
}

#[test]
fn a_kinds_own_check_names_the_field_the_value_and_the_fix() {
    assert_said(&[
        (
            "KafkaQuota",
            "spec: {ip: 10.0.0.300, connectionCreationRate: 1}",
            "spec.ip: \"10.0.0.300\" is not an IP address. Write one such as 192.0.2.1.",
        ),
        (
            "CplnPolicy",
            "spec: {targetKind: secret, targetQuery: {spec: {terms: [{tag: a, value: b}, {tag: c}]}}}",
            "spec.targetQuery.spec.terms[1]: the op \"=\" needs a value. Give it one, or use exists or !exists.",
        ),
        (
            "ComputeInstanceTemplateLookup",
            "spec: {project: a, name: projects/b/global/instanceTemplates/web}",
            "spec.name names b, but spec.project names a. Make them agree.",
        ),
    ]);
}

#[test]
fn what_may_be_a_secret_is_never_shown() {
    let catalogue = Catalogue::new();
    let software = |fields: &str| format!("spec: {{config: {{softwareConfig: {{{fields}}}}}}}");
    let kafka = |fields: &str| format!("spec: {{bootstrapServers: ['a:1'], {fields}}}");
    for (kind, body) in [
        (COMPOSER, software("envVariables: {PIN: 7777}")),
        (COMPOSER, software("envVariables: {PATH: '7777'}")),
        (COMPOSER, software("envVariables: 'PIN=7777'")),
        (COMPOSER, software("envVariables: ['PIN=7777']")),
        (COMPOSER, software("envVariables: {'PIN=7777': ''}")),
        (COMPOSER, software("airflowConfigOverrides: {'smtp-password=7777': ''}")),
        (COMPOSER, software("pypiPackages: {a: 'https://jo:7777@host'}")),
        (TOPIC, "metadata: {annotations: {pin: 7777}}, spec: {}".into()),
        (TOPIC, "spec: {config: {pin: [7777]}}".into()),
        (TOPIC, "spec: {config: {'pin = 7777': ''}}".into()),
        ("KafkaScramUser", "spec: {password=7777}".into()),
        ("KafkaScramUser", "spec: {password: '7777'}".into()),
        ("KafkaScramUser", "spec: {passwordSecretRef: '7777'}".into()),
        ("KafkaScramUser", "spec: {passwordSecretRef: {name: '7777!', key: 7777}}".into()),
        ("KafkaProvider", "spec: {bootstrapServers: ['jo:7777@host:9092']}".into()),
        ("KafkaProvider", kafka("sasl: 'jo 7777'")),
        ("KafkaProvider", kafka("sasl: {mechanism: 'PlainLoginModule required password=7777'}")),
        ("KafkaProvider", kafka("sasl: {mechanism: OAUTHBEARER, extensions: {a: '7777é'}}")),
        ("GoogleProvider", "spec: {endpoints: {default: 'https://jo:7777@host'}}".into()),
        ("GoogleProvider", "spec: {endpoints: {default: 'https://host?key=7777'}}".into()),
        ("GoogleProvider", "spec: {impersonateServiceAccount: '{\"private_key\": \"7777\"}'}".into()),
    ] {
        let said = said(&catalogue, kind, &body);
        assert!(!said.is_empty() && !said.contains("7777"), "{body}: {said}");
    }
}

/// Every schema within those of every kind, with its path.
fn every_schema() -> Vec<(String, Value)> {
    fn walk(path: String, schema: &Value, all: &mut Vec<(String, Value)>) {
        words::fields(schema).for_each(|(name, field)| walk(format!("{path}.{name}"), field, all));
        for inner in ["items", "additionalProperties", "propertyNames"].iter().filter_map(|it| schema.get(it)) {
            walk(format!("{path}[]"), inner, all);
        }
        all.push((path, schema.clone()));
    }
    let mut all = Vec::new();
    Catalogue::new().kinds.iter().for_each(|kind| walk(kind.names.kind.into(), kind.schema(), &mut all));
    walk("metadata".into(), &metadata::SCHEMA, &mut all);
    all
}

fn looks_like_code(words: &str) -> bool {
    ["^[", "^(", "[^", "]*", "]+", "]{", "]$", ")$", "[:", "a-z", "A-Z", "0-9", "\\p", "self."]
        .iter()
        .any(|sign| words.contains(sign))
}

#[test]
fn every_pattern_is_shown_in_words() {
    let (mut checker, mut seen) = (Checker::default(), 0);
    for (path, schema) in every_schema() {
        let Some(source) = schema["pattern"].as_str() else { continue };
        let pattern = Pattern::new(source).unwrap();
        let words = schema["title"].as_str().map(str::to_owned).or_else(|| pattern.in_words());
        let words = words.unwrap_or_else(|| panic!("{path}: give it a title that says in words what {source} takes"));
        let wrong = ["", " ", "*", "\n", "é", "a"].into_iter().find(|text| !pattern.matches(text));
        let Some(wrong) = wrong else { continue };
        let (schema, mut faults) = (json!({"pattern": source, "title": schema["title"]}), Vec::new());
        checker.check(&mut wrong.into(), &schema, &Place::root(), &mut faults);
        let said = &faults[0].message;
        assert!(said.ends_with(&words) && !said.contains(source) && !looks_like_code(said), "{path}: {said}");
        seen += 1;
    }
    assert!(seen > 30, "only {seen} patterns were found");
}

#[test]
fn every_rule_has_a_message_in_words() {
    for (path, schema) in every_schema() {
        for rule in items(&schema["x-kubernetes-validations"]) {
            let message = rule["message"].as_str().unwrap_or_default();
            assert!(!message.is_empty() && !looks_like_code(message), "{path}: {rule}");
        }
    }
}

#[test]
fn a_pattern_that_has_no_words_is_still_not_shown() {
    let mut faults = Vec::new();
    Checker::default().check(&mut "ba".into(), &json!({"pattern": "^(ab|cd)+$"}), &Place::root(), &mut faults);
    assert_eq!(faults[0].message, "\"ba\" is not allowed; write it as `kubectl explain` describes this field");
}
