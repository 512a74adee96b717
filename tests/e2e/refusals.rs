//! What the API server refuses at apply, and what it says.

use crate::support::*;

#[test]
fn what_the_schema_can_see_is_refused_with_the_mend() {
    let team = Team::new("refusals");
    let software = |software: Value| json!({"config": {"softwareConfig": software}});
    let kafka = providers::kafka("", 1)["spec"].clone();
    for (kind, change, words) in [
        (ACL, json!({"operations": ["Any"]}), "write one of All, Read"),
        (ACL, json!({"operations": []}), "at least 1"),
        (ACL, json!({"patternType": "match"}), "write one of Literal, Prefixed"),
        (ACL, json!({"resourceType": "UNKNOWN"}), "write one of Topic"),
        (ACL, json!({"permissionType": "any"}), "write one of Allow, Deny"),
        (ACL, json!({"principal": "checkout"}), "as in User:checkout"),
        (ACL, json!({"principal": "user:checkout"}), "capital U"),
        (ACL, json!({"principal": "User:checkout\n"}), "on one line"),
        (ACL, json!({"resourceType": "Group"}), "for a Group, choose from All, Read"),
        (ACL, json!({"resourceName": null}), "give a resourceName"),
        (ACL, json!({"resourceName": "orders.*"}), "patternType: Prefixed"),
        (ACL, json!({"resourceName": "*", "patternType": "Prefixed"}), "whole Literal name"),
        (ACL, json!({"resourceType": "Cluster", "operations": ["Alter"]}), "leave out resourceName"),
        (ACL, json!({"resourceName": "orders, payments"}), "name one topic"),
        (ACL, json!({"host": "10.0.0.0/8"}), "one IP address"),
        (ACL, json!({"operation": "Write"}), "unknown field"),
        (MEMBER, json!({"project": "123456"}), "project's id"),
        (MEMBER, json!({"member": "ann@example.com"}), "type in front"),
        (MEMBER, json!({"member": "deleted:user:ann@example.com?uid=1"}), "type in front"),
        (MEMBER, json!({"role": "databaseUser"}), "roles/NAME"),
        (MEMBER, json!({"database": "a/../b"}), "database's id"),
        (
            MEMBER,
            json!({"role": "roles/owner", "condition": {"title": "t", "expression": "true"}}),
            "cannot carry a condition",
        ),
        (ENVIRONMENT, software(json!({"envVariables": {"PATH": "/"}})), "PATH is reserved"),
        (ENVIRONMENT, software(json!({"envVariables": {"AIRFLOW__CORE__X": "1"}})), "airflowConfigOverrides"),
        (ENVIRONMENT, software(json!({"pypiPackages": {"pandas>=2": ""}})), "name alone"),
        (ENVIRONMENT, software(json!({"imageVersion": "3"})), "composer-3-airflow-2"),
        (ENVIRONMENT, json!({"labels": {"Team": "data"}}), "lower-case"),
        (ENVIRONMENT, json!({"labels": {"moorline-owner": "x"}}), "Moorline sets it"),
        (POLICY, json!({"target": "all"}), "remove it to narrow"),
        (POLICY, json!({"targetQuery": {"spec": {"terms": []}}}), "at least 1"),
        (POLICY, json!({"targetQuery": {"spec": {"terms": [{"value": 1}]}}}), "exactly one of"),
        ("KafkaProvider", json!({"bootstrapServers": ["a:1,b:2"]}), "one host:port"),
        ("KafkaProvider", json!({"driftInterval": "1d"}), "such as 30s"),
        ("KafkaProvider", json!({"access": [{}]}), "either namespaces or namespaceSelector"),
        ("GoogleProvider", json!({"endpoints": {"spaner": "https://x"}}), "the keys are"),
        ("GoogleProvider", json!({"endpoints": {"default": "https://a:b@x"}}), "no user name"),
    ] {
        let sound = match kind {
            ACL => acl("a", "orders"),
            MEMBER => member("ann"),
            ENVIRONMENT => environment(),
            POLICY => policy(),
            "KafkaProvider" => kafka.clone(),
            _ => json!({}),
        };
        let path = team.path(kind, "?dryRun=All&fieldValidation=Strict");
        let create = |spec| team.cluster().request(Method::POST, &path, Some(&team.manifest(kind, "sample", spec)));
        create(sound.clone()).unwrap();
        let refusal = create(with(sound, change.clone())).expect_err(&change.to_string()).to_string();
        assert!(refusal.contains(words), "{change}: {refusal}");
    }
}
