//! References from the kinds that are written by hand to those of the catalogue. A project whose id starts with
//! `strict-` has only what was created in it.

use fastrand::Rng;

use crate::{cli::offline, support::*};

const ACCOUNT: &str = "IamServiceAccount";
const GRANT: &str = "GoogleIamMember";
const BINDING: &str = "GoogleIamBinding";

type Manifest = (&'static str, &'static str, Value);

fn team(name: &'static str) -> Team {
    Team::on(Bed::shared_with_catalogue(), name)
}

/// Each comes after all that it refers to.
fn stack(team: &Team) -> Vec<Manifest> {
    let environment = "
        storageConfig: {bucketRef: {name: dags}}
        config:
          nodeConfig:
            serviceAccountRef: {name: checkout}
            networkRef: {name: main}
            subnetworkRef: {name: apps}";
    let whole_policy = "
        resourceRef: {kind: IamServiceAccount, name: checkout}
        bindings: [{role: roles/iam.serviceAccountUser, memberRefs: [{name: checkout}]}]";
    let readers = "
        resourceRef: {kind: PubSubTopic, name: orders}
        roleRef: {name: reader}
        members: [user:ann@example.com]
        memberRefs: [{name: checkout}]";
    let all = [
        (ACCOUNT, "checkout", json!({})),
        ("IamCustomRole", "reader", yaml("{title: Reader, includedPermissions: [pubsub.topics.get]}")),
        ("PubSubTopic", "orders", json!({})),
        ("StorageBucket", "dags", json!({"name": format!("{}-dags", team.name), "location": "US"})),
        ("ComputeNetwork", "main", yaml("autoCreateSubnetworks: false")),
        ("ComputeSubnetwork", "apps", yaml("{networkRef: {name: main}, ipCidrRange: 10.0.0.0/20}")),
        ("SpannerInstance", "main", yaml("{config: regional-us-central1, displayName: Main, processingUnits: 100}")),
        ("SpannerDatabase", "orders", yaml("instanceRef: {name: main}")),
        (MEMBER, "writes", yaml("{databaseRef: {name: orders}, role: roles/a.user, memberRef: {name: checkout}}")),
        (GRANT, "dags", grant_on("StorageBucket", "dags")),
        (BINDING, "readers", yaml(readers)),
        ("GoogleIamPolicy", "acts-as-itself", yaml(whole_policy)),
        (ENVIRONMENT, "etl", yaml(environment)),
    ];
    all.map(|(kind, name, spec)| (kind, name, with(spec, json!({"deletionPolicy": "Delete"})))).into()
}

fn grant_on(kind: &str, name: &str) -> Value {
    json!({"resourceRef": {"kind": kind, "name": name}, "role": "roles/a.user", "memberRef": {"name": "checkout"}})
}

fn manifests(team: &Team, objects: &[Manifest]) -> Vec<Value> {
    objects.iter().map(|(kind, name, spec)| team.manifest(kind, name, spec.clone())).collect()
}

fn bring_up(team: &Team, objects: &[Manifest]) {
    team.apply_all(&manifests(team, objects));
    objects.iter().for_each(|(kind, name, _)| drop(team.wait(kind, name, "InSync")));
}

fn email(team: &Team) -> String {
    format!("checkout@{}.iam.gserviceaccount.com", team.name)
}

fn policy_of(team: &Team, path: &str) -> String {
    team.google.service().iam.policy(&format!("projects/{}/{path}", team.name)).to_string()
}

/// Each as its method and path. A write that came too early or too late would have been refused.
fn writes(team: &Team) -> Vec<String> {
    let calls = team.google.calls().into_iter().filter(|it| it.method != "GET" && !it.path.contains("getIamPolicy"));
    let (done, refused): (Vec<_>, Vec<_>) = calls.partition(|call| call.status < 300);
    assert_eq!(failures(refused), Vec::<String>::new());
    done.iter().map(|call| format!("{} {}", call.method, call.path.split('?').next().unwrap())).collect()
}

#[test]
fn a_stack_comes_up_in_whatever_order_it_is_applied() {
    for (name, seed) in [("strict-backwards", None), ("strict-shuffled", Some(1)), ("strict-reshuffled", Some(2))] {
        let team = team(name);
        let mut objects = stack(&team);
        objects.reverse();
        seed.into_iter().for_each(|seed| Rng::with_seed(seed).shuffle(&mut objects));
        bring_up(&team, &objects);
        assert!(writes(&team).len() >= objects.len());
        assert_contains(&policy_of(&team, "instances/main/databases/orders"), &email(&team));
        for granted in [&email(&team), "user:ann@example.com", &format!("projects/{name}/roles/reader")] {
            assert_contains(&policy_of(&team, "topics/orders"), granted);
        }
        let environment = team.google.service().composer.environments.values().next().unwrap().clone();
        assert_eq!(environment["storageConfig"]["bucket"], format!("{name}-dags"));
        let node = &environment["config"]["nodeConfig"];
        assert_eq!(node["serviceAccount"], email(&team));
        assert_eq!(node["subnetwork"], format!("projects/{name}/regions/us-central1/subnetworks/apps"));
    }
}

#[test]
fn a_namespace_is_deleted_in_the_order_of_its_references() {
    let team = team("strict-deleted");
    let objects = stack(&team);
    bring_up(&team, &objects);
    let before = writes(&team).len();
    // As the namespace controller does it, but in the worst order.
    objects.iter().for_each(|(kind, name, _)| team.begin_delete(kind, name));
    objects.iter().for_each(|(kind, name, _)| team.gone(kind, name));
    let writes = writes(&team).split_off(before);
    let place =
        |end: &str| writes.iter().rposition(|it| it.ends_with(end)).unwrap_or_else(|| panic!("{end}: {writes:#?}"));
    let account = email(&team);
    for (first, then) in [
        ("databases/orders:setIamPolicy", "databases/orders"),
        ("databases/orders", "instances/main"),
        ("topics/orders:setIamPolicy", "topics/orders"),
        ("topics/orders:setIamPolicy", "roles/reader"),
        (":setIamPolicy", &account),
        ("-dags/iam", &account),
        ("environments/etl", &account),
        ("environments/etl", "-dags"),
        ("environments/etl", "subnetworks/apps"),
        ("subnetworks/apps", "networks/main"),
    ] {
        assert!(place(first) < place(then), "{first} must come before {then}: {writes:#?}");
    }
}

fn with_grant(name: &'static str) -> Team {
    let team = team(name);
    let grant = (GRANT, "publishes", grant_on("PubSubTopic", "orders"));
    bring_up(&team, &[(ACCOUNT, "checkout", json!({})), ("PubSubTopic", "orders", json!({})), grant]);
    team
}

#[test]
fn an_account_that_has_a_grant_is_not_deleted_and_says_why() {
    let team = with_grant("strict-in-use");
    team.begin_delete(ACCOUNT, "checkout");
    team.wait_saying(ACCOUNT, "checkout", "InUse", "GoogleIamMember publishes");
    assert!(!writes(&team).iter().any(|write| write.starts_with("DELETE")));
}

#[test]
fn a_resource_reference_that_resolves_elsewhere_moves_no_grant() {
    let team = with_grant("strict-moved");
    team.edit("PubSubTopic", "orders", json!({"deletionPolicy": "Orphan"}));
    team.delete("PubSubTopic", "orders");
    team.apply("PubSubTopic", "orders", json!({"name": "other"}));
    team.wait_saying(GRANT, "publishes", "ImmutableField", "topics/other");
    assert_contains(&policy_of(&team, "topics/orders"), &email(&team));
    assert_lacks(&policy_of(&team, "topics/other"), &email(&team));
}

#[test]
fn a_member_reference_that_is_replaced_by_an_unresolved_one_is_revoked() {
    let team = with_grant("strict-replaced");
    team.edit(GRANT, "publishes", json!({"memberRef": {"name": "never"}}));
    team.wait_saying(GRANT, "publishes", "DependencyMissing", "IamServiceAccount never");
    team.until("the grant to be revoked", || !policy_of(&team, "topics/orders").contains(&email(&team)));
}

#[test]
fn plan_shows_a_whole_new_stack_and_writes_nothing() {
    let team = team("strict-planned");
    let items = team.plan(&manifests(&team, &stack(&team)), &["-o", "json"]).exits(1).items();
    let count = |action: &str| items.iter().filter(|item| item["action"] == action).count();
    assert_eq!((count("create"), count("grant"), items.len()), (9, 5, 14), "{items:#?}");
    let place = |object: &str| items.iter().position(|item| item["objects"][0].as_str().unwrap().starts_with(object));
    assert!(place("SpannerInstance ") < place("SpannerDatabase ") && place("SpannerDatabase ") < place(MEMBER));
    assert_eq!(writes(&team), Vec::<String>::new());
}

#[test]
fn a_binding_goes_on_without_an_account_whose_kind_is_not_installed() {
    let team = Team::new("refers-to-uninstalled");
    let binding = |who: &str| {
        let members = json!({"members": [format!("user:{who}@example.com")], "memberRefs": [{"name": "checkout"}]});
        with(with(member(""), json!({"member": null})), members)
    };
    for who in ["ann", "bob"] {
        team.apply("SpannerDatabaseIamBinding", "users", binding(who));
        team.wait_saying("SpannerDatabaseIamBinding", "users", "DependencyMissing", "whose CRD is not installed");
        team.until("the grant", || team.grants(who));
    }
    assert!(!team.grants("ann"));
}

fn validate(kind: &str, spec: &str) -> crate::cli::Run {
    let object =
        json!({"apiVersion": "moorline.dev/v1alpha1", "kind": kind, "metadata": {"name": "one"}, "spec": yaml(spec)});
    offline(&["validate", "-f", "-"], object.to_string())
}

#[test]
fn validate_accepts_referents_that_are_not_in_the_files() {
    validate(MEMBER, "{databaseRef: {name: a}, roleRef: {name: b}, memberRef: {name: c}}").exits(0);
    validate(ENVIRONMENT, "config: {nodeConfig: {networkRef: {name: a}, subnetwork: b}}").exits(0);
}

#[test]
fn validate_refuses_a_kind_that_does_not_fit() {
    let wrong_resource = "{resourceRef: {kind: ComputeNetwork, name: a}, role: roles/a, member: allUsers}";
    validate(GRANT, wrong_resource).exits(1).says(&["spec.resourceRef.kind", "StorageBucket"]);
    let wrong_member = "{resource: gs://a, role: roles/a, memberRef: {kind: PubSubTopic, name: a}}";
    validate(GRANT, wrong_member).exits(1).says(&["spec.memberRef.kind", ACCOUNT]);
}

#[test]
fn validate_refuses_a_value_in_both_forms_or_in_neither() {
    for (kind, spec, words) in [
        (GRANT, "{resource: gs://a, role: roles/a, member: allUsers, memberRef: {name: a}}", "member or memberRef"),
        (GRANT, "{role: roles/a, member: allUsers}", "resource or resourceRef"),
        (BINDING, "{resource: gs://a, role: roles/a}", "members, memberRefs or both"),
        (MEMBER, "{instance: a, instanceRef: {name: a}, database: b, role: roles/a, member: allUsers}", "is set too"),
        (ENVIRONMENT, "storageConfig: {bucket: a, bucketRef: {name: a}}", "spec.storageConfig.bucket is set too"),
    ] {
        validate(kind, spec).exits(1).says(&[words]);
    }
}

/// Compute shows a network from the start of its creation, with nothing to say that it is unfinished.
#[test]
fn a_referrer_waits_for_the_operation_that_creates_its_referent() {
    let team = Team::on(Bed::shared_with_catalogue(), "strict-unfinished");
    team.google.service().resources.hold_operations();
    team.apply("ComputeNetwork", "main", json!({}));
    team.apply("ComputeSubnetwork", "data", json!({"networkRef": {"name": "main"}, "ipCidrRange": "10.0.0.0/24"}));
    team.until("some polls", || matching(team.google.calls(), "/operations/").len() > 3);
    team.wait("ComputeSubnetwork", "data", "DependencyMissing");
    assert_eq!(matching(team.google.calls(), "/subnetworks").iter().filter(|call| call.method == "POST").count(), 0);
    team.google.service().resources.release_operations();
    team.wait("ComputeSubnetwork", "data", "InSync");
}
