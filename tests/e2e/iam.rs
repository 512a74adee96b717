use crate::support::*;

pub const IAM_MEMBER: &str = "GoogleIamMember";
const BINDING: &str = "GoogleIamBinding";
const WHOLE: &str = "GoogleIamPolicy";

/// Each as its service, and its path.
pub const PARENTS: [(&str, &str); 13] = [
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
];

pub fn full_name((service, path): (&str, &str)) -> String {
    format!("//{service}.googleapis.com/{path}")
}

pub fn stored(team: &Team, path: &str) -> Value {
    team.google.service().iam.policy(&path.replace("projects/_/buckets", "b"))
}

fn binding(role: &str, people: &[&str]) -> Value {
    json!({"role": format!("roles/{role}"), "members": Vec::from_iter(people.iter().map(|it| format!("user:{it}@example.com")))})
}

#[test]
fn every_parent_takes_all_three_kinds_and_keeps_conditions_and_audit_configs() {
    let team = Team::new("iam-parents");
    team.edit("GoogleProvider", team.name, json!({"requestsPerSecond": {"default": 100}, "driftInterval": "1h"}));
    let audit = json!([{"service": "allServices", "auditLogConfigs": [{"logType": "DATA_READ"}]}]);
    let audit_of =
        |service: &str| if ["spanner", "pubsub", "storage"].contains(&service) { Value::Null } else { audit.clone() };
    let theirs = |service: &str| {
        let condition = (service != "pubsub").then(|| json!({"title": "t", "expression": "true"}));
        with(binding("a.theirs", &["eve"]), json!({"condition": condition}))
    };
    for (service, path) in PARENTS {
        let policy = with(json!({"bindings": [theirs(service)]}), json!({"auditConfigs": audit_of(service)}));
        team.google.service().iam.plant(&path.replace("projects/_/buckets", "b"), policy);
    }
    let everywhere = |kind: &str, spec: Value, reason: &str| {
        let manifest = |n: usize| {
            team.manifest(kind, &format!("p{n}"), with(spec.clone(), json!({"resource": full_name(PARENTS[n])})))
        };
        team.apply_all(&Vec::from_iter((0..13).map(manifest)));
        (0..13).for_each(|n| drop(team.wait(kind, &format!("p{n}"), reason)));
    };
    let expect = |bindings: &dyn Fn(&str) -> Value| {
        for (service, path) in PARENTS {
            let policy = stored(&team, path);
            assert_eq!(
                (&policy["bindings"], &policy["auditConfigs"]),
                (&bindings(service), &audit_of(service)),
                "{path}"
            );
        }
    };
    let delete_all =
        |plural| team.cluster().kubectl(&["delete", plural, "--all", "-n", team.name, "--timeout=90s"], "").unwrap();

    everywhere(IAM_MEMBER, json!({"role": "roles/b.shared", "member": "user:ann@example.com"}), "InSync");
    everywhere(BINDING, binding("b.shared", &["bob"]), "InSync");
    expect(&|service| json!([theirs(service), binding("b.shared", &["ann", "bob"])]));
    delete_all("googleiambindings");
    let whole = json!({"bindings": [binding("c.own", &["cy"])], "acknowledgeLockoutRisk": true});
    everywhere(WHOLE, whole.clone(), "AlreadyExists");
    assert!(
        team.get(WHOLE, "p2")["status"]["pendingChanges"][0]["field"].to_string().contains("a.theirs for user:eve")
    );
    everywhere(WHOLE, with(whole, json!({"adopt": true})), "InSync");
    expect(&|_| json!([binding("b.shared", &["ann"]), binding("c.own", &["cy"])]));
    delete_all("googleiampolicies,googleiammembers");
    expect(&|_| Value::Null);
    assert!(team.google.calls().iter().all(|call| call.status == 200));
}

#[test]
fn all_six_kinds_share_one_target_and_never_fight() {
    let team = Team::new("iam-six");
    let path = format!("projects/{}/instances/main/databases/orders", team.name);
    let (short, full) =
        (json!({"instance": "main", "database": "orders"}), json!({"resource": full_name(("spanner", &path))}));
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
        team.wait_saying(kind, "one", "Conflict", "IamBinding iam-six/one");
    }
    let settled = json!([binding("a", &["al", "ann"]), binding("b", &["bob"])]);
    let calls = |verb| matching(team.google.calls(), verb).len();
    let (writes, reads) = (calls("setIamPolicy"), calls("getIamPolicy"));
    team.until("three drift checks", || calls("getIamPolicy") >= reads + 3);
    assert_eq!((&stored(&team, &path)["bindings"], calls("setIamPolicy")), (&settled, writes));
    assert_eq!(team.get(BINDING, "one")["status"]["claimed"], json!(["scope|roles/b|||"]));

    let conditional = with(binding("b", &["eve"]), json!({"condition": {"title": "t", "expression": "true"}}));
    let meddled = json!([binding("a", &["al", "ann", "eve"]), binding("b", &["bob", "eve"]), conditional]);
    team.google.service().iam.plant(&path, json!({"bindings": meddled}));
    team.until("the repair", || stored(&team, &path)["bindings"] == json!([conditional, settled[0], settled[1]]));
    assert_eq!(calls("setIamPolicy"), writes + 1);
}

#[test]
fn every_spelling_of_a_parent_is_one_target_and_a_wrong_one_is_named() {
    let team = Team::new("iam-names");
    let spec = |resource: &str| json!({"resource": resource, "role": "roles/viewer", "member": "user:ann@example.com"});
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
        let object = team.reach(IAM_MEMBER, &format!("m{n}"), spec(spelling), "InSync");
        assert_eq!(object["status"]["target"], full_name(PARENTS[parent]));
    }
    let conditional = json!({"role": "roles/pubsub.viewer", "condition": {"title": "t", "expression": "true"}});
    for (spec, words) in [
        (spec("//pubsub.googleapis.com/projects/p/topic/t"), "projects/ID/topics/ID or"),
        (spec("//pubsub.googleapis.com/projects/p/topics/.."), "projects/ID/topics/ID or"),
        (spec("//bigquery.googleapis.com/projects/p"), "one of these services"),
        (spec("//iam.googleapis.com/projects/p/serviceAccounts/1234"), "serviceAccounts/EMAIL"),
        (with(spec(&full_name(PARENTS[5])), conditional), "takes no conditions"),
    ] {
        team.apply(IAM_MEMBER, "wrong", spec);
        team.wait_saying(IAM_MEMBER, "wrong", "InvalidSpec", words);
    }
}
