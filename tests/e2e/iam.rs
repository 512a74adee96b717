use crate::support::*;

pub const IAM_MEMBER: &str = "GoogleIamMember";
const BINDING: &str = "GoogleIamBinding";
const WHOLE: &str = "GoogleIamPolicy";

/// Each as its service, and its path.
pub const PARENTS: [(&str, &str); 19] = [
    ("spanner", "projects/acme-prod/instances/main/databases/orders"),
    ("spanner", "projects/acme-prod/instances/main"),
    ("cloudresourcemanager", "projects/acme-prod"),
    ("cloudresourcemanager", "folders/12"),
    ("cloudresourcemanager", "organizations/34"),
    ("pubsub", "projects/acme-prod/topics/Orders.v1"),
    ("pubsub", "projects/acme-prod/subscriptions/billing"),
    ("cloudkms", "projects/acme-prod/locations/global/keyRings/Main"),
    ("cloudkms", "projects/acme-prod/locations/global/keyRings/Main/cryptoKeys/ledger_1"),
    ("iam", "projects/acme-prod/serviceAccounts/runner@acme-prod.iam.gserviceaccount.com"),
    ("storage", "projects/_/buckets/acme.assets"),
    ("compute", "projects/acme-prod/regions/us-central1/subnetworks/apps"),
    ("clouddeploy", "projects/acme-prod/locations/us-central1/targets/prod"),
    ("secretmanager", "projects/acme-prod/secrets/Db_password"),
    ("run", "projects/acme-prod/locations/us-central1/services/web"),
    ("run", "projects/acme-prod/locations/us-central1/jobs/nightly"),
    ("cloudfunctions", "projects/acme-prod/locations/us-central1/functions/onUpload"),
    ("artifactregistry", "projects/acme-prod/locations/us/repositories/images"),
    ("cloudbilling", "billingAccounts/0A0A0A-123456-BCDEF0"),
];

pub fn full_name((service, path): (&str, &str)) -> String {
    format!("//{service}.googleapis.com/{path}")
}

pub fn stored(team: &Team, path: &str) -> Value {
    team.google.service().iam.policy(&path.replace("projects/_/buckets", "b"))
}

fn binding(role: &str, people: &[&str]) -> Value {
    let members: Vec<_> = people.iter().map(|it| format!("user:{it}@example.com")).collect();
    json!({"role": format!("roles/{role}"), "members": members})
}

fn audit_configs(service: &str) -> Value {
    match service {
        "spanner" | "pubsub" | "storage" | "artifactregistry" => Value::Null,
        _ => yaml("[{service: allServices, auditLogConfigs: [{logType: DATA_READ}]}]"),
    }
}

fn theirs(service: &str) -> Value {
    let condition = (service != "pubsub").then(|| json!({"title": "t", "expression": "true"}));
    with(binding("a.theirs", &["eve"]), json!({"condition": condition}))
}

/// Every parent has someone else's grant and audit configs, and a member for `ann`.
fn with_every_parent(name: &'static str) -> Team {
    // The parents have fixed names, so the objects of two tests on one cluster would conflict.
    let team = Team::alone(name);
    team.edit("GoogleProvider", team.name, json!({"requestsPerSecond": {"default": 100}}));
    for (service, path) in PARENTS {
        let policy = with(json!({"bindings": [theirs(service)]}), json!({"auditConfigs": audit_configs(service)}));
        team.google.service().iam.plant(&path.replace("projects/_/buckets", "b"), policy);
    }
    everywhere(&team, IAM_MEMBER, json!({"role": "roles/b.shared", "member": "user:ann@example.com"}), "InSync");
    team
}

fn everywhere(team: &Team, kind: &str, spec: Value, reason: &str) {
    let spec_for = |n: usize| with(spec.clone(), json!({"resource": full_name(PARENTS[n])}));
    team.apply_all(&Vec::from_iter((0..PARENTS.len()).map(|n| team.manifest(kind, &format!("p{n}"), spec_for(n)))));
    (0..PARENTS.len()).for_each(|n| drop(team.wait(kind, &format!("p{n}"), reason)));
}

/// Requires these bindings, the audit configs as they were, and that no call has failed.
#[track_caller]
fn assert_everywhere(team: &Team, bindings: impl Fn(&str) -> Value) {
    for (service, path) in PARENTS {
        let policy = stored(team, path);
        assert_eq!(policy["bindings"], bindings(service), "{path}");
        assert_eq!(policy["auditConfigs"], audit_configs(service), "{path}");
    }
    assert_eq!(failures(team.google.calls()), NONE);
}

fn delete_all(team: &Team, plurals: &str) {
    team.cluster().kubectl(&["delete", plurals, "--all", "-n", team.name, "--timeout=90s"], "").unwrap();
}

fn whole_policy(adopt: bool) -> Value {
    json!({"bindings": [binding("c.own", &["cy"])], "acknowledgeLockoutRisk": true, "adopt": adopt})
}

#[test]
fn on_every_parent_a_binding_comes_and_goes_beside_members_and_the_grants_of_others() {
    let team = with_every_parent("iam-bindings");
    everywhere(&team, BINDING, binding("b.shared", &["bob"]), "InSync");
    assert_everywhere(&team, |service| json!([theirs(service), binding("b.shared", &["ann", "bob"])]));
    delete_all(&team, "googleiambindings");
    assert_everywhere(&team, |service| json!([theirs(service), binding("b.shared", &["ann"])]));
}

#[test]
fn on_every_parent_a_policy_removes_the_grants_of_others_only_with_adopt() {
    let team = with_every_parent("iam-adopt");
    everywhere(&team, WHOLE, whole_policy(false), "AlreadyExists");
    let pending = team.get(WHOLE, "p2")["status"]["pendingChanges"][0]["field"].to_string();
    assert_contains(&pending, "a.theirs for user:eve");
    everywhere(&team, WHOLE, whole_policy(true), "InSync");
    assert_everywhere(&team, |_| json!([binding("b.shared", &["ann"]), binding("c.own", &["cy"])]));
}

#[test]
fn on_every_parent_deleting_the_last_grant_keeps_the_audit_configs() {
    let team = with_every_parent("iam-emptied");
    everywhere(&team, WHOLE, whole_policy(true), "InSync");
    delete_all(&team, "googleiampolicies,googleiammembers");
    assert_everywhere(&team, |_| Value::Null);
}

fn database(team: &Team) -> String {
    format!("projects/{}/instances/main/databases/orders", team.name)
}

fn calls(team: &Team, verb: &str) -> usize {
    matching(team.google.calls(), verb).len()
}

/// Puts an object of each IAM kind on one database. The two policies conflict with the bindings.
fn apply_all_six_kinds(team: &Team) {
    let short = json!({"instance": "main", "database": "orders"});
    let full = json!({"resource": full_name(("spanner", &database(team)))});
    let objects = [
        (MEMBER, with(short.clone(), json!({"role": "roles/a", "member": "user:ann@example.com"}))),
        (IAM_MEMBER, with(full.clone(), json!({"role": "roles/b", "member": "user:bob@example.com"}))),
        ("SpannerDatabaseIamBinding", with(short.clone(), binding("a", &["al"]))),
        (BINDING, with(full.clone(), binding("b", &[]))),
    ];
    team.apply_all(&objects.clone().map(|(kind, spec)| team.manifest(kind, "one", spec)));
    objects.iter().for_each(|(kind, _)| drop(team.wait(kind, "one", "InSync")));
    for (kind, place) in [("SpannerDatabaseIamPolicy", short), (WHOLE, full)] {
        team.apply(kind, "one", with(place, json!({"bindings": [binding("c", &["cy"])], "adopt": true})));
        team.wait_saying(kind, "one", "Conflict", &format!("IamBinding {}/one", team.name));
    }
}

#[test]
fn all_six_kinds_share_one_target_and_never_fight_at_a_drift_check() {
    let team = Team::checking_drift(Bed::shared(), "iam-six");
    apply_all_six_kinds(&team);
    let (writes, reads) = (calls(&team, "setIamPolicy"), calls(&team, "getIamPolicy"));
    team.until("three drift checks", || calls(&team, "getIamPolicy") >= reads + 3);
    let settled = json!([binding("a", &["al", "ann"]), binding("b", &["bob"])]);
    assert_eq!(stored(&team, &database(&team))["bindings"], settled);
    assert_eq!(calls(&team, "setIamPolicy"), writes, "a drift check wrote");
}

#[test]
fn a_binding_with_no_members_records_only_its_scope() {
    let team = Team::new("iam-scope");
    apply_all_six_kinds(&team);
    assert_eq!(team.get(BINDING, "one")["status"]["claimed"], json!(["scope|roles/b|||"]));
}

#[test]
fn a_drift_check_clears_the_scopes_of_all_bindings_in_one_write() {
    let team = Team::checking_drift(Bed::shared(), "iam-repair");
    apply_all_six_kinds(&team);
    let (path, writes) = (database(&team), calls(&team, "setIamPolicy"));
    let conditional = with(binding("b", &["eve"]), json!({"condition": {"title": "t", "expression": "true"}}));
    let meddled = json!([binding("a", &["al", "ann", "eve"]), binding("b", &["bob", "eve"]), conditional]);
    team.google.service().iam.plant(&path, json!({"bindings": meddled}));
    let repaired = json!([conditional, binding("a", &["al", "ann"]), binding("b", &["bob"])]);
    team.until("the repair", || stored(&team, &path)["bindings"] == repaired);
    assert_eq!(calls(&team, "setIamPolicy"), writes + 1);
}

fn viewer(resource: &str) -> Value {
    json!({"resource": resource, "role": "roles/viewer", "member": "user:ann@example.com"})
}

#[test]
fn every_spelling_of_a_parent_is_one_target() {
    let team = Team::new("iam-names");
    for (n, (spelling, parent)) in [
        ("gs://acme.assets/", 10),
        ("//storage.googleapis.com/acme.assets", 10),
        ("https://www.googleapis.com/storage/v1/b/acme.assets", 10),
        ("https://www.googleapis.com/compute/v1/projects/acme-prod/regions/us-central1/subnetworks/apps", 11),
        ("https://compute.googleapis.com/compute/beta/projects/acme-prod/regions/us-central1/subnetworks/apps", 11),
        ("//iam.googleapis.com/projects/-/serviceAccounts/Runner@acme-prod.iam.gserviceaccount.com", 9),
        ("https://cloudresourcemanager.googleapis.com/v3/folders/12", 3),
    ]
    .into_iter()
    .enumerate()
    {
        let object = team.reach(IAM_MEMBER, &format!("m{n}"), viewer(spelling), "InSync");
        assert_eq!(object["status"]["target"], full_name(PARENTS[parent]), "{spelling}");
    }
}

#[test]
fn a_wrong_parent_is_refused_with_the_right_form() {
    let team = Team::new("iam-wrong");
    let conditional = json!({"role": "roles/pubsub.viewer", "condition": {"title": "t", "expression": "true"}});
    for (spec, words) in [
        (viewer("//pubsub.googleapis.com/projects/p/topic/t"), "projects/ID/topics/ID or"),
        (viewer("//pubsub.googleapis.com/projects/p/topics/.."), "projects/ID/topics/ID or"),
        (viewer("//bigtable.googleapis.com/projects/p"), "one of these services"),
        (viewer("//iam.googleapis.com/projects/p/serviceAccounts/1234"), "serviceAccounts/EMAIL"),
        (viewer("//cloudbilling.googleapis.com/billingAccounts/0a0a0a-123456-bcdef0"), "ID-IN-CAPITALS"),
        (with(viewer(&full_name(PARENTS[5])), conditional), "takes no conditions"),
    ] {
        team.apply(IAM_MEMBER, "wrong", spec);
        team.wait_saying(IAM_MEMBER, "wrong", "InvalidSpec", words);
    }
}
