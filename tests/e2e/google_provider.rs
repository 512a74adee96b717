use crate::support::*;

const PROVIDER: &str = "GoogleProvider";

/// Its provider has no key, and so asks the operator's metadata server.
fn with_default_credentials(name: &'static str) -> Team {
    let team = Team::new(name);
    let spec = json!({"credentialsSecretRef": null, "endpoints": {"default": team.bed.outside.url()}});
    team.edit(PROVIDER, team.name, spec);
    team.wait(PROVIDER, team.name, "InSync");
    team
}

#[track_caller]
fn assert_last_write(team: &Team, caller: &str, quota_project: Option<&str>) {
    let (emulator, path) = (&team.bed.outside, format!("{}/instances/main/databases/orders:setIamPolicy", team.name));
    let request = matching(emulator.calls(), &path).pop().unwrap().request;
    assert_eq!(emulator.service().caller(&request).unwrap(), caller);
    assert_eq!(request.header("x-goog-user-project"), quota_project);
}

fn store_key(team: &Team, file: &str) {
    team.apply_all(&[providers::secret(&format!("{}-google", team.name), json!({"credentials.json": file}))]);
}

#[test]
fn default_credentials_reach_the_service() {
    let team = with_default_credentials("google-default");
    team.reach(MEMBER, "one", member("ann"), "InSync");
    assert_last_write(&team, "workload@demo.iam.gserviceaccount.com", None);
    team.assert_hidden("ya29.");
}

#[test]
fn the_impersonated_account_and_the_quota_project_reach_the_service() {
    let team = with_default_credentials("google-identity");
    team.edit(PROVIDER, team.name, json!({"impersonateServiceAccount": "ops@x.com", "quotaProject": "billing"}));
    team.wait(PROVIDER, team.name, "InSync");
    team.reach(MEMBER, "one", member("ann"), "InSync");
    assert_last_write(&team, "ops@x.com", Some("billing"));
    team.assert_hidden("ya29.");
}

#[test]
fn an_account_that_cannot_be_impersonated_is_named_until_it_is_replaced() {
    let team = with_default_credentials("google-acting");
    team.reach(MEMBER, "one", member("ann"), "InSync");
    team.edit(PROVIDER, team.name, json!({"impersonateServiceAccount": "missing@x.com"}));
    team.wait_saying(PROVIDER, team.name, "PermissionDenied", "Cannot act as missing@x.com");
    team.edit(PROVIDER, team.name, json!({"impersonateServiceAccount": "ops@x.com"}));
    team.reach(MEMBER, "two", member("bob"), "InSync");
}

#[test]
fn a_drift_check_shows_a_revoked_key_on_the_provider_and_not_on_ready_objects() {
    let team = Team::checking_drift(Bed::shared(), "google-revoked");
    team.reach(MEMBER, "one", member("ann"), "InSync");
    team.google.service().revoke_keys("moorline@google-revoked.iam.gserviceaccount.com");
    team.wait(PROVIDER, team.name, "PermissionDenied");
    team.wait(MEMBER, "one", "InSync");
}

#[test]
fn a_broken_key_is_named_until_it_is_replaced_and_never_shown() {
    let team = Team::new("google-broken");
    store_key(&team, r#"{"private_key": "very-private-7c1"#);
    team.wait_saying(PROVIDER, team.name, "InvalidSpec", "is not JSON");
    team.reach(MEMBER, "one", member("ann"), "ProviderNotReady");
    team.assert_hidden("very-private-7c1");
    let key = team.google.service().issue_key("next@x.com");
    store_key(&team, &key.to_string());
    team.wait(MEMBER, "one", "InSync");
    team.wait(PROVIDER, team.name, "InSync");
}

#[test]
fn a_new_key_replaces_a_revoked_one_without_a_restart() {
    let team = Team::new("google-keys");
    team.reach(MEMBER, "one", member("ann"), "InSync");
    team.google.service().revoke_keys("moorline@google-keys.iam.gserviceaccount.com");
    team.reach(MEMBER, "two", member("bob"), "ProviderNotReady");
    let key = team.google.service().issue_key("next@x.com");
    store_key(&team, &format!("\u{feff}{key:#}\r\n"));
    team.wait(MEMBER, "two", "InSync");
    team.wait(PROVIDER, team.name, "InSync");
}

#[test]
fn an_object_waits_until_it_names_a_provider_that_exists() {
    let team = Team::new("google-absent");
    team.reach(MEMBER, "one", with(member("ann"), json!({"providerRef": {"name": "absent"}})), "ProviderNotReady");
    team.reach(MEMBER, "one", member("ann"), "InSync");
}

#[test]
fn access_follows_the_namespaces_labels() {
    let team = Team::new("google-labels");
    let selector = json!({"matchExpressions": [{"key": "team", "operator": "In", "values": ["data"]}]});
    team.edit(PROVIDER, team.name, json!({"access": [{"namespaces": ["other"]}, {"namespaceSelector": selector}]}));
    team.wait(PROVIDER, team.name, "InSync");
    team.reach(MEMBER, "one", member("ann"), "NotPermitted");
    assert_eq!(team.google.calls().len(), 0, "it called Google for a namespace with no access");
    team.cluster().kubectl(&["label", "namespace", team.name, "team=data"], "").unwrap();
    team.wait(MEMBER, "one", "InSync");
}

#[test]
fn access_ends_when_the_provider_drops_its_rules() {
    let team = Team::new("google-access");
    team.reach(MEMBER, "one", member("ann"), "InSync");
    team.edit(PROVIDER, team.name, json!({"access": null}));
    team.wait(MEMBER, "one", "NotPermitted");
}

/// A person's credentials of this type, with a quota project of their own.
fn as_a_person(name: &'static str, kind: &str, refresh_token: Option<&str>) -> Team {
    let team = Team::new(name);
    let url = format!("{}/token", team.google.url());
    let file = json!({
        "type": kind, "client_id": "id", "client_secret": "secret", "token_uri": url, "token_url": url,
        "refresh_token": refresh_token.unwrap_or(&team.google.token), "quota_project_id": "personal", "audience": "pool",
    });
    store_key(&team, &file.to_string());
    team
}

fn last_quota_project(team: &Team) -> Option<String> {
    let request = matching(team.google.calls(), "setIamPolicy").pop().unwrap().request;
    request.header("x-goog-user-project").map(str::to_owned)
}

fn wait_for_new_credentials(team: &Team) {
    team.until("a token to be fetched", || !matching(team.google.calls(), "/token").is_empty());
    team.wait(PROVIDER, team.name, "InSync");
}

#[test]
fn a_persons_quota_project_is_not_charged_for_the_account_that_they_act_as() {
    let team = as_a_person("google-person", "authorized_user", None);
    wait_for_new_credentials(&team);
    team.reach(MEMBER, "one", member("ann"), "InSync");
    assert_eq!(last_quota_project(&team).as_deref(), Some("personal"));
    team.edit(PROVIDER, team.name, json!({"impersonateServiceAccount": "ops@x.com"}));
    team.wait(PROVIDER, team.name, "InSync");
    team.reach(MEMBER, "two", member("bob"), "InSync");
    assert_eq!(last_quota_project(&team), None);
}

#[test]
fn a_workforce_users_credentials_reach_the_service() {
    let team = as_a_person("google-workforce", "external_account_authorized_user", None);
    wait_for_new_credentials(&team);
    team.reach(MEMBER, "one", member("ann"), "InSync");
    assert!(team.grants("ann"));
}

#[test]
fn a_refusal_of_the_credentials_gives_its_status_and_code_and_nothing_else() {
    let team = as_a_person("google-refused", "authorized_user", Some("very-private-9d2"));
    team.wait_saying(PROVIDER, team.name, "PermissionDenied", "401 Unauthorized, invalid_grant");
    team.assert_hidden("very-private-9d2");
}

#[test]
fn credentials_for_another_universe_are_refused_while_any_service_has_no_endpoint() {
    let team = Team::new("google-universe");
    let key = with(team.google.service().issue_key("next@x.com"), json!({"universe_domain": "example.net"}));
    store_key(&team, &key.to_string());
    team.edit(PROVIDER, team.name, json!({"endpoints": {"default": null, "spanner": team.google.url()}}));
    team.wait_saying(PROVIDER, team.name, "InvalidSpec", "are for example.net");
}

#[test]
fn a_key_is_exchanged_for_an_access_token_if_storage_refuses_a_signed_one() {
    let team = Team::new("google-exchange");
    team.google.service().storage_needs_access_tokens = true;
    let key = team.google.service().issue_key("next@x.com");
    store_key(&team, &with(key, json!({"token_uri": format!("{}/token", team.google.url())})).to_string());
    for who in ["ann", "bob"] {
        let spec = json!({"resource": "gs://google-exchange", "role": "roles/x", "member": member(who)["member"]});
        team.reach("GoogleIamMember", who, spec, "InSync");
    }
    assert_eq!(matching(team.google.calls(), "/token").len(), 1);
    team.assert_hidden("ya29.");
}
