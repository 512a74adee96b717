//! What the API server refuses at apply, and what it says.

use crate::support::*;

#[test]
fn what_the_schema_can_see_is_refused_with_the_fix() {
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
        (TOPIC, json!({"name": "__consumer_offsets"}), "Kafka's own"),
        (TOPIC, json!({"name": "a b"}), "letters, digits"),
        (TOPIC, json!({"partitions": 0}), "greater than or equal to 1"),
        (QUOTA, json!({"user": null}), "name a user"),
        (QUOTA, json!({"user": "User:a"}), "bare name"),
        (QUOTA, json!({"user": "<default>"}), "defaultUser: true"),
        (QUOTA, json!({"defaultUser": true}), "either user or defaultUser"),
        (QUOTA, json!({"ip": "10.0.0.1"}), "or else an ip"),
        (QUOTA, json!({"producerByteRate": null}), "one or more of"),
        (QUOTA, json!({"connectionCreationRate": 1}), "connectionCreationRate alone"),
        (QUOTA, json!({"requestPercentage": 0}), "greater than 0"),
        (USER, json!({"iterations": 100}), "4096"),
        (USER, json!({"passwordSecretRef": {"namespace": "other"}}), "unknown field"),
        ("GoogleIamPolicy", json!({"resource": "projects/a"}), "full resource name"),
        ("GoogleIamPolicy", json!({"resource": "//pubsub.googleapis.com/projects/123/topics/t"}), "project's id"),
        (
            "GoogleIamPolicy",
            json!({"resource": "//cloudresourcemanager.googleapis.com/folders/1"}),
            "lock everyone out",
        ),
        ("GoogleIamPolicy", json!({"bindings": null}), "Required"),
        (
            "GoogleIamPolicy",
            json!({"bindings": [{"role": "roles/viewer", "members": ["ann@example.com"]}]}),
            "members[0]",
        ),
        (PROXY, json!({"certificateManagerCertificates": ["a"]}), "not both"),
        (PROXY, json!({"sslCertificates": null}), "give either"),
        (PROXY, json!({"sslCertificates": vec!["a"; 16]}), "at most 15"),
        (PROXY, json!({"httpKeepAliveTimeoutSec": 610}), "600"),
        (LOOKUP, json!({"filter": "name = a"}), "exactly one of"),
        (LOOKUP, json!({"mostRecent": true}), "only with filter"),
        (ACL, json!({"writeOutputsTo": {"configMap": "a"}}), "unknown field"),
        ("KafkaProvider", json!({"sasl": {"mechanism": "OAUTHBEARER"}}), "one of clientCredentials,"),
        ("KafkaProvider", json!({"sasl": {"mechanism": "PLAIN", "username": "a"}}), "give passwordSecretRef"),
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
            QUOTA => json!({"user": "a", "producerByteRate": 1}),
            USER => scram_user("a"),
            PROXY => proxy(),
            LOOKUP => json!({"name": "web"}),
            "GoogleIamPolicy" => json!({"resource": "gs://bucket", "bindings": []}),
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
