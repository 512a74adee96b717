use crate::support::*;

const PROVIDER: &str = "GoogleProvider";

#[test]
fn default_credentials_impersonation_and_the_quota_project_reach_the_service() {
    let team = Team::new("google-identity");
    let emulator = &team.bed.outside;
    let last_write = || {
        let request = matching(emulator.calls(), "setIamPolicy").pop().unwrap().request;
        (emulator.service().caller(&request).unwrap(), request.header("x-goog-user-project").map(str::to_owned))
    };
    team.edit(PROVIDER, team.name, json!({"credentialsSecretRef": null, "endpoints": {"default": emulator.url()}}));
    team.wait(PROVIDER, team.name, "InSync");
    team.reach(MEMBER, "one", member("ann"), "InSync");
    assert_eq!(last_write(), ("workload@demo.iam.gserviceaccount.com".into(), None));
    team.edit(PROVIDER, team.name, json!({"impersonateServiceAccount": "missing@x.com"}));
    team.wait_saying(PROVIDER, team.name, "PermissionDenied", "Cannot act as missing@x.com");
    team.edit(PROVIDER, team.name, json!({"impersonateServiceAccount": "ops@x.com", "quotaProject": "billing"}));
    team.reach(MEMBER, "two", member("bob"), "InSync");
    assert_eq!(last_write(), ("ops@x.com".into(), Some("billing".into())));
    team.assert_hidden("ya29.");
}

#[test]
fn a_key_rotates_without_a_restart_and_a_bad_one_is_named_but_not_shown() {
    let team = Team::new("google-keys");
    let store =
        |file: String| team.apply_all(&[providers::secret("google-keys-google", json!({"credentials.json": file}))]);
    team.reach(MEMBER, "one", member("ann"), "InSync");
    team.google.service().revoke_keys("moorline@google-keys.iam.gserviceaccount.com");
    team.wait(PROVIDER, team.name, "PermissionDenied");
    team.wait(MEMBER, "one", "InSync");
    store(r#"{"private_key": "very-private-7c1"#.into());
    team.wait_saying(PROVIDER, team.name, "InvalidSpec", "is not JSON");
    team.reach(MEMBER, "two", member("bob"), "ProviderNotReady");
    let key = team.google.service().issue_key("next@x.com");
    store(format!("\u{feff}{key:#}\r\n"));
    team.wait(MEMBER, "two", "InSync");
    team.wait(PROVIDER, team.name, "InSync");
    team.assert_hidden("very-private-7c1");
}

#[test]
fn access_follows_the_provider_and_the_namespaces_labels() {
    let team = Team::new("google-access");
    let selector = json!({"matchExpressions": [{"key": "team", "operator": "In", "values": ["data"]}]});
    team.reach(MEMBER, "one", with(member("ann"), json!({"providerRef": {"name": "absent"}})), "ProviderNotReady");
    team.edit(PROVIDER, team.name, json!({"access": [{"namespaces": ["other"]}, {"namespaceSelector": selector}]}));
    team.wait(PROVIDER, team.name, "InSync");
    team.reach(MEMBER, "one", member("ann"), "NotPermitted");
    assert!(team.google.calls().is_empty());
    team.cluster().kubectl(&["label", "namespace", team.name, "team=data"], "").unwrap();
    team.wait(MEMBER, "one", "InSync");
    team.edit(PROVIDER, team.name, json!({"access": null}));
    team.wait(MEMBER, "one", "NotPermitted");
}
