//! Checks the calls and the policy edits against recorded traffic.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    grant,
    parent_names::{ParentName, Resource},
    policy::Policy,
    target::IamPolicy,
};
use crate::google::recordings::{Exchange, logs, responses};

fn named(resource: &str) -> IamPolicy {
    let place: Resource = serde_json::from_value(json!({"resource": resource})).unwrap();
    place.policy(None, &Default::default()).unwrap()
}

fn exchanges(folder: &str) -> impl Iterator<Item = Exchange> {
    logs(folder, "").into_iter().flat_map(|(_, exchanges)| exchanges).filter(|it| it.request_line.contains("IamPolicy"))
}

/// Resource Manager has the same calls in v1, which the recordings use.
fn as_v1(path: &str) -> String {
    path.replace("v3/", "v1/")
}

#[test]
#[cfg_attr(not(google_data), ignore = "MOORLINE_GOOGLE_DATA is not set")]
fn calls_go_where_and_how_the_recorded_ones_went() {
    let mut parents = BTreeSet::new();
    for Exchange { request_line, request, .. } in exchanges("real").chain(exchanges("mock")) {
        let (method, url) = request_line.split_once(' ').unwrap();
        let (resource, verb) = url.split('?').next().unwrap().rsplit_once(':').unwrap();
        let policy = named(resource);
        let (call, body) =
            if verb == "getIamPolicy" { policy.getter() } else { policy.setter(request["policy"].clone()) };
        let ours = format!("{} https://{}/{}", call.method, call.service.host(), as_v1(&call.path));
        assert_eq!(ours, as_v1(&format!("{method} {resource}:{verb}")));
        if request_line.contains("PolicyVersion") {
            assert!(request_line.contains(&format!("{}={}", call.query[0].0, call.query[0].1)), "{request_line}");
        }
        for (field, value) in body.iter().filter_map(Value::as_object).flatten() {
            assert!(request[field].is_null() || request[field] == *value, "{request_line}");
        }
        parents.insert(policy.parent.form());
    }
    let files: Vec<_> = responses("").into_iter().map(|(name, _)| name).collect();
    for resource in [
        "gs://iam-test-bucket-wuc48fhtok",
        "//cloudresourcemanager.googleapis.com/organizations/926683928810",
        "//spanner.googleapis.com/projects/cloud-custodian/instances/spanner-instance-0/databases/custodian-database-0",
    ] {
        let policy = named(resource);
        for (call, _) in [policy.getter(), policy.setter(Value::Null)] {
            let file = format!(
                "{}-{}_1.json",
                call.method.as_str().to_lowercase(),
                as_v1(&call.path).replace(['/', ':'], "-")
            );
            assert!(files.contains(&file), "{file}");
        }
        parents.insert(policy.parent.form());
    }
    assert!(parents.len() >= 7, "{parents:?}");
}

#[test]
#[cfg_attr(not(google_data), ignore = "MOORLINE_GOOGLE_DATA is not set")]
fn a_real_policy_is_the_same_after_a_grant_and_its_removal_and_keeps_its_audit_configs_when_emptied() {
    let answers = responses("IamPolicy_").into_iter().chain(responses("-iam_")).map(|(_, body)| body);
    let policies: Vec<_> = answers.chain(exchanges("real").map(|exchange| exchange.response)).collect();
    assert!(policies.len() >= 20);
    assert!(policies.iter().any(|policy| policy["auditConfigs"].is_array()));
    for mut document in policies {
        let (policy, member) = (Policy::new(document.clone()).unwrap(), "user:new@example.com".to_owned());
        let key = grant::key([document["bindings"][0]["role"].as_str().unwrap_or("roles/viewer"), "", "", ""], &member);
        let granted = Policy::new(policy.edited(&[(&key, &member)], &[])).unwrap();
        assert_eq!(Vec::from_iter(granted.grants.difference(&policy.grants)), [&key]);
        document["version"] = json!(3);
        document["bindings"] = json!(document["bindings"].as_array().cloned().unwrap_or_default());
        assert_eq!(granted.edited(&[], &[&key]), document);
        document["bindings"] = json!([]);
        assert_eq!(policy.edited(&[], &Vec::from_iter(&policy.grants)), document);
    }
}
