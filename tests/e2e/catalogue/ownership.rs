//! Whose a resource is, and whose its parts are.

use super::*;

#[test]
fn two_objects_with_one_bucket_name_conflict_whatever_their_projects() {
    let team = team("strict-own-bucket");
    team.reach(BUCKET, "first", json!({"name": "one-name"}), "InSync");
    let second =
        team.reach(BUCKET, "second", json!({"name": "one-name", "project": "strict-other", "adopt": true}), "Conflict");
    assert_contains(message(&second), "StorageBucket strict-own-bucket/first");
}

#[test]
fn a_bucket_in_another_project_is_not_adopted() {
    let team = team("strict-own-elsewhere");
    team.ask(Method::POST, "/storage/v1/b?project=strict-stranger", json!({"name": "squatted"}));
    let object = team.reach(BUCKET, "squatted", json!({"adopt": true}), "ImmutableField");
    assert_contains(message(&object), "project");
    assert_eq!(object["status"]["remote"]["resourceName"], Value::Null, "others could refer to it");
    assert_eq!(team.google_writes(), NONE);
}

#[test]
fn a_bucket_is_not_adopted_if_its_project_cannot_be_told() {
    let team = team("strict-own-unplaced");
    team.ask(Method::POST, "/storage/v1/b?project=strict-stranger", json!({"name": "unplaced"}));
    team.google.service().resources.forbid_lists(team.name);
    team.reach(BUCKET, "unplaced", json!({"adopt": true}), "PermissionDenied");
    assert_eq!(team.google_writes(), NONE);
}

#[test]
fn an_api_stays_enabled_until_its_last_object_goes() {
    const API: &str = "ServiceUsageService";
    let (team, spec) = (team("strict-own-api"), json!({"name": "vision.googleapis.com", "deletionPolicy": "Delete"}));
    let key = key_of(&team.reach(API, "one", spec.clone(), "InSync"));
    team.reach(API, "two", spec, "InSync");
    team.delete(API, "one");
    assert_eq!(team.stored(&key)["state"], "ENABLED");
    team.delete(API, "two");
    assert_ne!(team.stored(&key)["state"], "ENABLED");
}

#[test]
fn an_api_that_is_already_enabled_needs_no_adoption() {
    let team = team("strict-own-enabled");
    team.reach("ServiceUsageService", "pubsub.googleapis.com", json!({}), "InSync");
    assert_eq!(team.google_writes(), NONE);
}

#[test]
fn a_namesake_of_a_service_account_is_neither_changed_nor_deleted() {
    const ACCOUNT: &str = "IamServiceAccount";
    let team = team("strict-own-namesake");
    let key = key_of(&team.reach(ACCOUNT, "checkout", example_spec(ACCOUNT), "InSync"));
    team.ask(Method::DELETE, &key.replacen("iam", "/v1", 1), Value::Null);
    team.ask(Method::POST, "/v1/projects/{}/serviceAccounts", json!({"accountId": "checkout"}));
    team.request(ACCOUNT, "checkout");
    team.wait(ACCOUNT, "checkout", "AlreadyExists");
    team.delete(ACCOUNT, "checkout");
    assert!(has_part(&team.stored(&key), &json!({"displayName": null, "projectId": team.name})));
}

#[test]
fn a_deleted_role_is_restored_with_the_declared_permissions() {
    const ROLE: &str = "IamCustomRole";
    let team = team("strict-own-role");
    team.reach(ROLE, "reader", json!({"includedPermissions": ["pubsub.topics.get"]}), "InSync");
    team.delete(ROLE, "reader");
    team.reach(ROLE, "reader", json!({"includedPermissions": ["pubsub.topics.list"]}), "InSync");
    assert!(has_part(
        &team.remote(ROLE, "reader"),
        &json!({"deleted": null, "includedPermissions": ["pubsub.topics.list"]})
    ));
}

#[test]
fn a_role_can_belong_to_an_organization() {
    let team = team("strict-own-org");
    let role = team.reach("IamCustomRole", "reader", json!({"organization": 1234, "title": "Reader"}), "InSync");
    assert_eq!(team.stored(&key_of(&role))["name"], "organizations/1234/roles/reader");
}

#[test]
fn labels_that_others_add_are_left_alone() {
    let team = team("strict-own-labels");
    let key = key_of(&team.reach(PUBSUB_TOPIC, "orders", json!({"labels": {"ours": 1}}), "InSync"));
    let labelled = with(team.stored(&key), json!({"labels": {"theirs": "yes"}}));
    team.google.service().resources.overwrite(&key, labelled);
    team.edit(PUBSUB_TOPIC, "orders", json!({"labels": null}));
    team.wait(PUBSUB_TOPIC, "orders", "InSync");
    assert!(has_part(&team.stored(&key)["labels"], &json!({"ours": null, "theirs": "yes"})));
}

#[test]
fn a_datasets_access_and_its_grants_do_not_fight() {
    const DATASET: &str = "BigQueryDataset";
    let team = team("strict-own-dataset");
    let entry = |role: &str, who: &str| json!({"role": role, "userByEmail": format!("{who}@example.com")});
    let users = || {
        let access = team.remote(DATASET, "sales")["access"].as_array().unwrap().clone();
        let mut users: Vec<_> =
            access.iter().filter_map(|it| Some(it["userByEmail"].as_str()?.replace("@example.com", ""))).collect();
        users.sort();
        users
    };
    let grant = json!({"resourceRef": {"kind": DATASET, "name": "sales"}, "role": "roles/bigquery.dataViewer", "member": "user:cy@example.com"});
    team.apply(DATASET, "sales", json!({"access": [entry("OWNER", "al"), entry("READER", "bo")]}));
    team.reach("GoogleIamMember", "cy", grant, "InSync");
    team.edit(DATASET, "sales", json!({"access": [entry("OWNER", "al")]}));
    team.wait(DATASET, "sales", "InSync");
    assert_eq!(users(), ["al", "cy"]);
}

#[test]
fn a_network_that_someone_opened_to_a_sql_instance_is_closed_again() {
    let team = team("strict-own-closed");
    let key = key_of(&team.reach(SQL, "main", example_spec(SQL), "InSync"));
    let opened = json!({"settings": {"ipConfiguration": {"authorizedNetworks": [{"value": "0.0.0.0/0"}]}}});
    let opened = with(team.stored(&key), opened);
    team.google.service().resources.overwrite(&key, opened);
    team.request(SQL, "main");
    team.until("it to be closed", || {
        has_part(&team.stored(&key)["settings"]["ipConfiguration"]["authorizedNetworks"], &Value::Null)
    });
}

#[test]
fn an_ingress_firewall_with_no_source_is_refused_at_apply() {
    let team = team("strict-own-firewall");
    let spec = json!({"network": "main", "allowed": [{"IPProtocol": "tcp"}], "sourceRanges": []});
    let refusal = team.cluster().apply(&team.manifest("ComputeFirewall", "open", spec).to_string()).unwrap_err();
    assert_contains(&format!("{refusal:#}"), "an ingress rule must name a source");
}

fn policies(team: &Team) -> usize {
    team.in_google().iter().filter(|key| key.contains("alertPolicies")).count()
}

#[test]
fn a_create_with_no_answer_is_searched_for_and_not_repeated() {
    for (name, effect) in [("strict-own-lost", Effect::CutOff), ("strict-own-late", Effect::Late(2000))] {
        let team = team(name);
        team.google.inject(Fault::once("POST /v3", effect));
        team.reach(ALERT, "backlog", example_spec(ALERT), "InSync");
        assert_eq!((matching(team.google.calls(), "POST /v3").len(), policies(&team)), (1, 1));
    }
}

#[test]
fn nothing_with_an_id_of_googles_is_created_while_it_cannot_be_searched_for() {
    let team = team("strict-own-unlisted");
    team.google.service().resources.forbid_lists(team.name);
    let object = team.reach(ALERT, "backlog", example_spec(ALERT), "PermissionDenied");
    assert_contains(message(&object), "nothing is created until a listing shows");
    assert_eq!(policies(&team), 0);
}

#[test]
fn a_policy_whose_mark_was_wiped_is_marked_again_and_not_doubled() {
    let team = team("strict-own-wiped");
    let key = key_of(&team.reach(ALERT, "backlog", example_spec(ALERT), "InSync"));
    let wiped = with(team.stored(&key), json!({"userLabels": null}));
    team.google.service().resources.overwrite(&key, wiped);
    team.request(ALERT, "backlog");
    team.until("the mark to be back", || team.stored(&key)["userLabels"]["moorline-owner"].is_string());
    assert_eq!(policies(&team), 1);
}

#[test]
fn an_object_that_is_restored_from_git_finds_its_policy_again() {
    let (team, spec) = (team("strict-own-restored"), with(example_spec(ALERT), json!({"deletionPolicy": "Orphan"})));
    let before = key_of(&team.reach(ALERT, "backlog", spec.clone(), "InSync"));
    team.delete(ALERT, "backlog");
    assert_eq!(key_of(&team.reach(ALERT, "backlog", spec, "InSync")), before);
}
