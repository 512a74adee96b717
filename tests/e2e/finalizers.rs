//! Admission policies and webhooks that refuse the operator's finalizer.

use std::{net::TcpListener, sync::Arc};

use jiff::Timestamp;

use crate::{fault_support::*, support::*};

const WORDS: &str = "Ask the platform team first";

/// A team in whose namespace no member whose name starts with `barred` may have a finalizer.
fn team_under_policy(bed: Arc<Bed>, name: &'static str) -> Team {
    let team = connected_team(bed, name);
    let manifest = |kind: &str, spec: Value| {
        let version = "admissionregistration.k8s.io/v1";
        json!({"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec})
    };
    let writes = json!({
        "apiGroups": ["moorline.dev"], "apiVersions": ["*"], "resources": ["spannerdatabaseiammembers"],
        "operations": ["CREATE", "UPDATE"],
    });
    let rule = "!object.metadata.name.startsWith('barred') || !has(object.metadata.finalizers)";
    let policy = json!({
        "matchConstraints": {
            "resourceRules": [writes],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}},
        },
        "validations": [{"expression": rule, "message": WORDS}],
    });
    team.apply_all(&[
        manifest("ValidatingAdmissionPolicy", policy),
        manifest("ValidatingAdmissionPolicyBinding", json!({"policyName": name, "validationActions": ["Deny"]})),
    ]);
    wait_until_finalizers_are_refused(&team, WORDS);
    team
}

fn wait_until_finalizers_are_refused(team: &Team, words: &str) {
    let probe = team.manifest(MEMBER, "barred", member("ann"));
    let probe = with(probe, json!({"metadata": {"finalizers": ["example.com/probe"]}}));
    team.until("admission to refuse finalizers", || {
        let outcome = team.cluster().kubectl(&["create", "--dry-run=server", "-f", "-"], &probe.to_string());
        outcome.is_err_and(|error| error.to_string().contains(words))
    });
}

/// How often the policy has refused the operator.
fn refusals(team: &Team) -> usize {
    let is_refusal = |it: &&Value| it["objectRef"]["namespace"] == team.name && it["responseStatus"]["code"] == 422;
    team.cluster().operator_writes().unwrap().iter().filter(is_refusal).count()
}

#[test]
fn the_object_says_why_and_nothing_is_granted() {
    let team = team_under_policy(Bed::shared(), "policy-says");
    team.apply(MEMBER, "barred", member("ann"));
    let object = team.wait_saying(MEMBER, "barred", "Rejected", WORDS);
    assert!(message(&object).contains("finalizer"), "{}", message(&object));
    assert!(!team.grants("ann"));
}

#[test]
fn a_rejected_object_becomes_ready_once_the_policy_goes() {
    let team = team_under_policy(Bed::shared(), "policy-goes");
    team.reach(MEMBER, "barred", member("ann"), "Rejected");
    team.cluster().kubectl(&["delete", "validatingadmissionpolicybinding", team.name], "").unwrap();
    team.wait(MEMBER, "barred", "InSync");
    assert!(team.grants("ann"));
}

#[test]
fn it_is_tried_less_and_less_often() {
    let team = team_under_policy(Bed::shared(), "policy-pauses");
    assert_backs_off(&team, || team.apply(MEMBER, "barred", member("ann")), || refusals(&team));
}

#[test]
fn hundreds_of_refused_objects_do_not_hold_a_newer_one_on_their_target() {
    let team = team_under_policy(Bed::idle(), "policy-crowd");
    let names = (0..210).map(|number| format!("barred-{number}"));
    team.apply_all(&Vec::from_iter(names.map(|name| team.manifest(MEMBER, &name, member(&name)))));
    let created = Timestamp::now().as_second();
    team.bed.start(&[]);
    team.until("the refusals", || refusals(&team) >= 200);
    // Creation times are in whole seconds.
    team.until("a later second", || Timestamp::now().as_second() > created);
    team.reach(MEMBER, "newer", member("ann"), "InSync");
    assert!(team.grants("ann"));
}

#[test]
fn an_object_says_that_a_webhook_does_not_answer() {
    let team = connected_team(Bed::shared(), "webhook-hangs");
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let webhook = json!({
        "name": "silent.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None", "timeoutSeconds": 1,
        "clientConfig": {"url": format!("https://{}", silent.local_addr().unwrap())},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": team.name}},
        "matchConditions": [{"name": "finalizers", "expression": "has(object.metadata.finalizers)"}],
        "rules": [{"apiGroups": ["moorline.dev"], "apiVersions": ["*"], "resources": ["*"], "operations": ["*"]}],
    });
    team.apply_all(&[json!({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": team.name}, "webhooks": [webhook],
    })]);
    wait_until_finalizers_are_refused(&team, "silent.example.com");
    team.apply(MEMBER, "one", member("ann"));
    team.wait_saying(MEMBER, "one", "Retrying", "silent.example.com");
    assert!(!team.grants("ann"));
}
