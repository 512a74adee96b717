use crate::support::*;

fn database(team: &Team) -> String {
    format!("projects/{}/instances/main/databases/orders", team.name)
}

fn bindings(team: &Team) -> Value {
    team.google.service().iam.policy(&database(team))["bindings"].clone()
}

fn users(members: &[&str]) -> Value {
    json!([{"role": "roles/spanner.databaseUser", "members": members.iter().map(|it| format!("user:{it}@example.com")).collect::<Vec<_>>()}])
}

#[test]
fn a_member_is_granted_repaired_edited_and_revoked() {
    let team = Team::new("spanner-life");
    let object = team.reach(MEMBER, "one", member("Ann"), "InSync");
    assert_eq!(object["status"]["target"], format!("//spanner.googleapis.com/{}", database(&team)));
    assert_eq!(object["status"]["claimed"], json!(["roles/spanner.databaseUser||||user:ann@example.com"]));
    assert_eq!(bindings(&team), users(&["Ann"]));
    team.google.service().iam.plant(&database(&team), json!({}));
    team.until("the repair", || bindings(&team) == users(&["Ann"]));
    team.reach(MEMBER, "one", member("bob"), "InSync");
    assert_eq!(bindings(&team), users(&["bob"]));
    let refusal = team.try_patch(MEMBER, "one", json!({"spec": {"database": "other"}})).unwrap_err().to_string();
    assert!(refusal.contains("cannot change once status.target is set"), "{refusal}");
    team.delete(MEMBER, "one");
    assert_eq!(bindings(&team), Value::Null);
}

#[test]
fn what_belongs_to_others_goes_back_exactly_and_a_condition_is_part_of_a_grant() {
    let team = Team::new("spanner-others");
    let theirs = json!([
        {"role": "roles/spanner.databaseUser", "members": ["user:ann@example.com"], "condition": {"title": "t", "expression": "false", "location": "x"}},
        {"role": "roles/spanner.databaseUser", "members": ["deleted:user:ann@example.com?uid=1", "user:Mixed@Example.com"], "future": 1},
    ]);
    team.google
        .service()
        .iam
        .plant(&database(&team), json!({"version": 3, "bindings": theirs, "futureField": {"a": [1]}}));
    team.reach(MEMBER, "plain", member("ann"), "InSync");
    team.reach(
        MEMBER,
        "conditional",
        with(member("ann"), json!({"condition": {"title": "t", "expression": "a || b\n"}})),
        "InSync",
    );
    assert_eq!(bindings(&team).to_string().matches("\"user:ann@example.com").count(), 3);
    let writes = matching(team.google.calls(), "setIamPolicy").len();
    team.reach(MEMBER, "folded", with(member("mixed"), json!({"deletionPolicy": "Orphan"})), "InSync");
    assert_eq!(matching(team.google.calls(), "setIamPolicy").len(), writes);
    ["plain", "conditional", "folded"].iter().for_each(|name| team.delete(MEMBER, name));
    let policy = team.google.service().iam.policy(&database(&team));
    assert_eq!((&policy["bindings"], &policy["futureField"]), (&theirs, &json!({"a": [1]})));
    assert!(team.google.calls().iter().all(|call| call.status == 200));
}

#[test]
fn many_members_share_their_calls_and_a_missing_one_holds_up_nobody() {
    let team = Team::new("spanner-batch");
    team.edit("GoogleProvider", team.name, json!({"access": [], "driftInterval": "1h"}));
    team.wait("GoogleProvider", team.name, "InSync");
    let names: Vec<_> = (0..40).map(|n| format!("user-{n}")).chain(["missing".into()]).collect();
    team.apply_all(&names.iter().map(|name| team.manifest(MEMBER, name, member(name))).collect::<Vec<_>>());
    names.iter().for_each(|name| drop(team.wait(MEMBER, name, "NotPermitted")));
    team.edit("GoogleProvider", team.name, json!({"access": [{"namespaces": [team.name]}]}));
    names[..40].iter().for_each(|name| drop(team.wait(MEMBER, name, "InSync")));
    team.wait_saying(MEMBER, "missing", "DependencyMissing", "missing@example.com does not exist");
    let calls: Vec<_> =
        team.google.calls().iter().map(|call| (call.path.ends_with("setIamPolicy"), call.status)).collect();
    assert_eq!(calls[..4], [(false, 200), (true, 400), (false, 200), (true, 200)]);
    assert_eq!(bindings(&team)[0]["members"].as_array().unwrap().len(), 40);
    team.delete(MEMBER, "missing");
}

#[test]
fn a_write_that_loses_a_race_starts_again_from_the_read() {
    let team = Team::new("spanner-race");
    team.google.inject(Fault::once("setIamPolicy", Effect::Slow(3000)));
    team.apply(MEMBER, "one", member("ann"));
    team.wait(MEMBER, "one", "Creating");
    team.google.service().iam.plant(&database(&team), json!({"bindings": users(&["rival"])}));
    team.wait(MEMBER, "one", "InSync");
    assert_eq!(bindings(&team), users(&["ann", "rival"]));
    assert_eq!(
        matching(team.google.calls(), "setIamPolicy").iter().map(|call| call.status).collect::<Vec<_>>(),
        [409, 200]
    );
}

#[test]
fn every_spelling_of_a_database_is_one_target_and_a_typo_can_be_mended() {
    let team = Team::new("spanner-names");
    let path = database(&team);
    team.reach(MEMBER, "0", with(member("ann"), json!({"database": "missing"})), "DependencyMissing");
    team.reach(MEMBER, "0", with(member("ann"), json!({"project": "other", "database": path})), "InvalidSpec");
    for (n, spelling) in [
        json!({}),
        json!({"instance": null, "database": path}),
        json!({"instance": format!("//spanner.googleapis.com/projects/{}/instances/main", team.name)}),
        json!({"project": format!("projects/{}", team.name), "database": format!("https://spanner.googleapis.com/v1/{path}")}),
    ]
    .into_iter()
    .enumerate()
    {
        let object = team.reach(MEMBER, &n.to_string(), with(member("ann"), spelling), "InSync");
        assert_eq!(object["status"]["target"], format!("//spanner.googleapis.com/{path}"));
    }
}

#[test]
fn only_googles_own_404_ends_a_deletion() {
    let team = Team::new("spanner-gone");
    team.reach(MEMBER, "one", member("ann"), "InSync");
    team.google.inject(Fault::always("IamPolicy", Effect::Garbage(404)));
    team.begin_delete(MEMBER, "one");
    team.wait(MEMBER, "one", "Retrying");
    team.google.inject(Fault::always("IamPolicy", Effect::Error(403, "Not for you".into())));
    team.wait_saying(MEMBER, "one", "PermissionDenied", "Not for you");
    team.google.service().iam.deleted.insert(database(&team));
    team.google.heal();
    team.gone(MEMBER, "one");
}

#[test]
fn replies_that_hang_never_end_or_break_off_are_outlived() {
    let team = Team::new("spanner-faults");
    [Effect::Hang, Effect::Endless, Effect::Garbage(200)]
        .into_iter()
        .for_each(|it| team.google.inject(Fault::once("getIamPolicy", it)));
    team.google.inject(Fault::once("setIamPolicy", Effect::CutOff));
    team.reach(MEMBER, "one", member("ann"), "InSync");
    assert!(team.bed.log().contains("its reply is over 8 MiB"));
    team.delete(MEMBER, "one");
    assert_eq!(bindings(&team), Value::Null);
}

#[test]
fn calls_keep_to_the_providers_rate() {
    let team = Team::new("spanner-rate");
    team.edit("GoogleProvider", team.name, json!({"driftInterval": "1h"}));
    team.wait("GoogleProvider", team.name, "InSync");
    let began = std::time::Instant::now();
    let spec = |n| with(member("ann"), json!({"database": format!("db-{n}")}));
    team.apply_all(&(0..20).map(|n| team.manifest(MEMBER, &format!("m-{n}"), spec(n))).collect::<Vec<_>>());
    (0..20).for_each(|n| drop(team.wait(MEMBER, &format!("m-{n}"), "InSync")));
    // A burst of 20 and then 4 a second stays under 500 in any 100 seconds.
    assert!(team.google.calls().len() as f64 <= 21.0 + 4.0 * began.elapsed().as_secs_f64());
}
