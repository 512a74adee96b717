use testbed::emulator::Patches;

use crate::support::*;

const PROVIDER: &str = "CplnProvider";

fn ask(team: &Team, method: Method, body: Value) -> Value {
    team.cpln.ask(method, &format!("/org/{}/policy/readers", team.name), body).unwrap().body
}

fn live(team: &Team) -> Value {
    ask(team, Method::GET, Value::Null)
}

fn writes(team: &Team) -> Vec<String> {
    let writes = team.cpln.calls().into_iter().filter(|call| call.method != "GET");
    writes.map(|call| format!("{} {}", call.method, call.status)).collect()
}

/// Written in forms that the service changes.
fn oddly_spelt(team: &Team) -> Value {
    let spec = r#"
        description: " Readers\n"
        tags: {"n": 3, "on": true}
        targetKind: workload
        gvc: prod
        targetLinks: [api, //gvc/dev/workload/api, /org/ORG/gvc/prod/workload/api]
        targetQuery: {spec: {terms: [{tag: public, value: true}, {property: name, op: exists}]}}
        bindings:
          - {permissions: [view, connect, view], principalLinks: [user/Ann@Example.com, //group/data]}
          - {permissions: [exec], principalLinks: [identity/ci]}
        "#;
    yaml(&spec.replace("ORG", team.name))
}

#[test]
fn a_policy_is_written_once_in_whatever_spelling() {
    let team = Team::new("cpln-once");
    team.reach(POLICY, "readers", oddly_spelt(&team), "InSync");
    team.request(POLICY, "readers");
    assert_eq!(writes(&team), ["POST 201"]);
    let policy = live(&team);
    let links = ["/org/cpln-once/gvc/prod/workload/api", "/org/cpln-once/gvc/dev/workload/api"];
    assert_eq!(policy["targetLinks"], json!(links));
    let binding = json!({"permissions": ["exec"], "principalLinks": ["/org/cpln-once/gvc/prod/identity/ci"]});
    assert_eq!(policy["bindings"][0], binding);
}

#[test]
fn a_new_policy_shows_its_id_origin_and_link_in_status() {
    let team = Team::new("cpln-status");
    let remote = team.reach(POLICY, "readers", policy(), "InSync")["status"]["remote"].take();
    let link = "/org/cpln-status/policy/readers";
    assert_eq!(remote, json!({"cplnId": live(&team)["id"], "origin": "default", "selfLink": link}));
}

#[test]
fn a_drift_check_takes_back_access_that_was_added_outside() {
    let team = Team::checking_drift(Bed::shared(), "cpln-repair");
    team.reach(POLICY, "readers", oddly_spelt(&team), "InSync");
    let bindings = live(&team)["bindings"].take();
    let intruder = json!([{"permissions": ["manage"], "principalLinks": ["//user/eve@example.com"]}]);
    ask(&team, Method::PATCH, json!({"$append/bindings": intruder, "target": "all"}));
    team.until("the bindings to be repaired", || live(&team)["bindings"] == bindings);
    team.until("the target to be removed", || live(&team)["target"].is_null());
}

#[test]
fn deleting_the_object_deletes_the_policy() {
    let team = Team::new("cpln-delete");
    team.reach(POLICY, "readers", policy(), "InSync");
    team.delete(POLICY, "readers");
    assert_eq!(live(&team)["status"], 404);
}

#[test]
fn what_decides_access_really_narrows() {
    let team = Team::new("cpln-narrow");
    team.reach(POLICY, "readers", with(policy(), json!({"target": "all", "targetLinks": null})), "InSync");
    let query = json!({"spec": {"terms": [{"tag": "a", "value": "b"}]}});
    let sorted = with(query.clone(), json!({"spec": {"sort": {"by": "name"}}}));
    team.reach(POLICY, "readers", with(policy(), json!({"targetQuery": sorted})), "InSync");
    assert_eq!(live(&team)["target"], Value::Null);
    assert_eq!(live(&team)["targetLinks"], json!(["/org/cpln-narrow/secret/db"]));
    team.reach(POLICY, "readers", with(policy(), json!({"targetQuery": query})), "InSync");
    team.reach(POLICY, "readers", json!({"targetKind": "secret"}), "InSync");
    let policy = live(&team);
    assert_eq!(policy["targetLinks"], json!([]));
    assert_eq!(policy["targetQuery"], Value::Null);
    assert_eq!(policy["bindings"], json!([]));
}

#[test]
fn an_edit_keeps_the_tags_and_description_of_others() {
    let team = Team::new("cpln-tags");
    team.reach(POLICY, "readers", with(policy(), json!({"tags": {"ours": "1"}})), "InSync");
    ask(&team, Method::PATCH, json!({"tags": {"theirs": 7}, "description": "Theirs"}));
    team.reach(POLICY, "readers", json!({"targetKind": "secret"}), "InSync");
    let policy = live(&team);
    assert_eq!(policy["tags"]["theirs"], 7);
    assert_eq!(policy["tags"]["ours"], Value::Null);
    assert_eq!(policy["description"], "Theirs");
}

#[test]
fn the_kind_of_target_cannot_change() {
    let team = Team::new("cpln-fixed");
    team.reach(POLICY, "readers", policy(), "InSync");
    team.reach(POLICY, "readers", json!({"targetKind": "image"}), "ImmutableField");
}

#[test]
fn an_update_carries_the_version_that_was_read() {
    let team = Team::new("cpln-race");
    team.reach(POLICY, "readers", policy(), "InSync");
    team.cpln.inject(Fault::once("PATCH", Effect::Slow(3000)));
    team.edit(POLICY, "readers", json!({"description": "Ours"}));
    team.until("the patch to be sent", || team.cpln.faults_left() == 0);
    ask(&team, Method::PATCH, json!({"tags": {"cpln/protected": true}}));
    team.wait(POLICY, "readers", "InSync");
    assert_eq!(writes(&team)[1..], ["PATCH 409", "PATCH 200"]);
}

#[test]
fn a_protected_policy_is_deleted_at_the_drift_check_after_its_protection_goes() {
    let team = Team::checking_drift(Bed::shared(), "cpln-protected");
    team.reach(POLICY, "readers", policy(), "InSync");
    ask(&team, Method::PATCH, json!({"tags": {"cpln/protected": true}}));
    team.begin_delete(POLICY, "readers");
    team.wait_saying(POLICY, "readers", "Rejected", "cpln/protected");
    ask(&team, Method::PATCH, json!({"tags": {"cpln/protected": null}}));
    team.gone(POLICY, "readers");
}

#[test]
fn what_would_grant_nothing_or_is_built_in_is_never_written() {
    let team = Team::new("cpln-checks");
    let binding =
        |permission, principal| json!({"bindings": [{"permissions": [permission], "principalLinks": [principal]}]});
    for (name, change, reason, words) in [
        ("permission", binding("read", "group/data"), "InvalidSpec", "reveal, use, view"),
        ("principal", binding("view", "identity/ci"), "InvalidSpec", "needs its GVC"),
        ("kind", json!({"targetKind": "secrets"}), "InvalidSpec", "Check spec.targetKind"),
        ("tags", json!({"tags": {"a": {"b": 1}}}), "InvalidSpec", "spec.tags.a"),
        ("operator", json!({"tags": {"$drop": "x"}}), "InvalidSpec", "$drop"),
        ("with.dots", json!({}), "InvalidSpec", "Set spec.name"),
        ("superusers-secret", json!({"adopt": true}), "Rejected", "built in"),
    ] {
        team.apply(POLICY, name, with(policy(), change));
        team.wait_saying(POLICY, name, reason, words);
        team.delete(POLICY, name);
    }
    assert_eq!(writes(&team), NONE);
}

#[test]
fn a_429_is_waited_out() {
    let team = Team::new("cpln-limit");
    team.cpln.inject(Fault::always("POST", Effect::Error(429, "Too many requests".into())));
    team.reach(POLICY, "readers", policy(), "Retrying");
    team.cpln.heal();
    team.wait(POLICY, "readers", "InSync");
}

#[test]
fn a_429_for_the_orgs_quota_is_a_rejection_until_a_drift_check_finds_room() {
    let team = Team::checking_drift(Bed::shared(), "cpln-quota");
    team.cpln.service().quota = 0;
    team.apply(POLICY, "readers", policy());
    team.wait_saying(POLICY, "readers", "Rejected", "quota");
    team.cpln.service().quota = 1;
    team.wait(POLICY, "readers", "InSync");
}

fn store_token(team: &Team, token: &str) {
    team.apply_all(&[providers::secret(&format!("{}-cpln", team.name), json!({"token": token}))]);
}

#[test]
fn a_token_of_two_lines_is_refused() {
    let team = Team::new("cpln-lines");
    store_token(&team, "two\nlines");
    team.wait_saying(PROVIDER, team.name, "InvalidSpec", "line break");
}

#[test]
fn a_token_rotates_without_a_restart_and_is_never_shown() {
    let team = Team::new("cpln-token");
    team.wait(PROVIDER, team.name, "InSync");
    store_token(&team, "\u{feff}Bearer s-rotated-key-81f\r\n");
    team.wait(PROVIDER, team.name, "PermissionDenied");
    team.reach(POLICY, "readers", policy(), "ProviderNotReady");
    team.cpln.service().tokens.insert("s-rotated-key-81f".into());
    team.wait(POLICY, "readers", "InSync");
    team.assert_hidden("s-rotated-key-81f");
}

#[test]
fn policies_are_written_though_permissions_cannot_be_listed() {
    for (name, status) in [("cpln-list-403", 403), ("cpln-list-404", 404)] {
        let team = Team::new(name);
        team.cpln.service().permissions_refused = Some(status);
        team.edit(PROVIDER, team.name, json!({"requestsPerSecond": 30}));
        team.wait(PROVIDER, team.name, "InSync");
        team.reach(POLICY, "readers", policy(), "InSync");
        assert_eq!(writes(&team), ["POST 201"]);
    }
}

/// Applies both specs in turn under each reading of a patch, and checks what is stored.
fn assert_edit(names: [&'static str; 2], (before, after): (Value, Value), check: impl Fn(Value)) {
    for (name, patches) in names.into_iter().zip([Patches::Exact, Patches::Loose]) {
        let team = Team::new(name);
        team.cpln.service().patches = patches;
        team.reach(POLICY, "readers", with(policy(), before.clone()), "InSync");
        let tags = with(live(&team)["tags"].take(), json!({"theirs": 7}));
        ask(&team, Method::PATCH, json!({"tags": tags}));
        team.edit(POLICY, "readers", after.clone());
        team.wait(POLICY, "readers", "InSync");
        check(live(&team));
    }
}

#[test]
fn the_last_target_link_is_removed_however_the_service_reads_a_patch() {
    let edit = (json!({"target": null, "targetLinks": ["one"]}), json!({"targetLinks": null}));
    assert_edit(["cpln-links-a", "cpln-links-b"], edit, |live| assert_eq!(live["targetLinks"], json!([])));
}

#[test]
fn other_peoples_tags_outlast_a_change_of_tags_however_the_service_reads_a_patch() {
    let edit = (json!({"tags": {"old": "1", "same": "2"}}), json!({"tags": {"old": null, "new": "3"}}));
    assert_edit(["cpln-tags-a", "cpln-tags-b"], edit, |mut live| {
        assert!(live["tags"]["moorline-owner"].is_string());
        let others = with(live["tags"].take(), json!({"moorline-owner": null}));
        assert_eq!(others, json!({"same": "2", "new": "3", "theirs": 7}));
    });
}

#[test]
fn an_order_is_cleared_and_no_tag_is_lost_however_the_service_reads_a_patch() {
    let sorted = json!({"target": null, "targetQuery": {"spec": {"terms": [{"tag": "a", "op": "exists"}], "sort": {"by": "name"}}}});
    assert_edit(["cpln-sort-a", "cpln-sort-b"], (sorted, json!({"targetQuery": {"spec": {"sort": null}}})), |live| {
        assert_eq!(live["targetQuery"]["spec"]["sort"], Value::Null);
        assert_eq!(live["tags"]["theirs"], 7);
    });
}

#[test]
fn a_change_since_the_read_is_not_lost_though_the_service_has_no_lock() {
    let team = Team::new("cpln-no-lock");
    team.cpln.service().patches = Patches::Loose;
    team.reach(POLICY, "readers", policy(), "InSync");
    let tags = live(&team)["tags"].take();
    // The newest fault comes first: the pass's own read goes through, and the one before the write is held.
    team.cpln.inject(Fault::once("/policy/readers", Effect::Slow(3000)));
    team.cpln.inject(Fault::once("/policy/readers", Effect::Slow(0)));
    team.edit(POLICY, "readers", json!({"tags": {"ours": "1"}}));
    team.until("the call after the read", || team.cpln.faults_left() == 0);
    ask(&team, Method::PATCH, json!({"tags": with(tags, json!({"theirs": "2"}))}));
    team.wait(POLICY, "readers", "InSync");
    assert_eq!(live(&team)["tags"]["theirs"], "2");
}
