use crate::support::*;

fn ask(team: &Team, method: Method, name: &str, body: Value) -> Value {
    team.cpln.ask(method, &format!("/org/{}/policy/{name}", team.name), body).unwrap().body
}

fn live(team: &Team) -> Value {
    ask(team, Method::GET, "readers", Value::Null)
}

fn writes(team: &Team) -> Vec<(String, u16)> {
    team.cpln.calls().into_iter().filter(|call| call.method != "GET").map(|call| (call.method, call.status)).collect()
}

#[test]
fn a_policy_is_created_once_in_whatever_spelling_then_repaired_and_deleted() {
    let team = Team::new("cpln-life");
    let spec = json!({
        "description": " Readers\n", "tags": {"n": 3, "on": true}, "targetKind": "workload", "gvc": "prod",
        "targetLinks": ["api", "//gvc/dev/workload/api", "/org/cpln-life/gvc/prod/workload/api"],
        "targetQuery": {"spec": {"terms": [{"tag": "public", "value": true}, {"property": "name", "op": "exists"}]}},
        "bindings": [
            {"permissions": ["view", "connect", "view"], "principalLinks": ["user/Ann@Example.com", "//group/data"]},
            {"permissions": ["exec"], "principalLinks": ["identity/ci"]},
        ],
    });
    let status = team.reach(POLICY, "readers", spec, "InSync")["status"].clone();
    team.request(POLICY, "readers");
    let policy = live(&team);
    assert_eq!(writes(&team), [("POST".into(), 201)]);
    assert_eq!(
        status["remote"],
        json!({"cplnId": policy["id"], "origin": "default", "selfLink": "/org/cpln-life/policy/readers"})
    );
    assert_eq!(
        policy["targetLinks"],
        json!(["/org/cpln-life/gvc/prod/workload/api", "/org/cpln-life/gvc/dev/workload/api"])
    );
    assert_eq!(
        policy["bindings"][0],
        json!({"permissions": ["exec"], "principalLinks": ["/org/cpln-life/gvc/prod/identity/ci"]})
    );
    let intruder = json!([{"permissions": ["manage"], "principalLinks": ["//user/eve@example.com"]}]);
    ask(&team, Method::PATCH, "readers", json!({"$append/bindings": intruder, "target": "all"}));
    team.until("the repair", || live(&team)["bindings"] == policy["bindings"] && live(&team)["target"].is_null());
    team.delete(POLICY, "readers");
    assert_eq!(live(&team)["status"], 404);
}

#[test]
fn what_decides_access_really_narrows_and_the_tags_of_others_stay() {
    let team = Team::new("cpln-narrow");
    team.reach(
        POLICY,
        "readers",
        with(policy(), json!({"target": "all", "targetLinks": null, "tags": {"ours": "1"}})),
        "InSync",
    );
    ask(&team, Method::PATCH, "readers", json!({"tags": {"theirs": 7}, "description": "Theirs"}));
    let query = json!({"spec": {"terms": [{"tag": "a", "value": "b"}]}});
    team.reach(
        POLICY,
        "readers",
        with(policy(), json!({"targetQuery": with(query.clone(), json!({"spec": {"sort": {"by": "name"}}}))})),
        "InSync",
    );
    assert_eq!(
        (&live(&team)["target"], &live(&team)["targetLinks"]),
        (&Value::Null, &json!(["/org/cpln-narrow/secret/db"]))
    );
    team.reach(POLICY, "readers", with(policy(), json!({"targetQuery": query})), "InSync");
    team.reach(POLICY, "readers", json!({"targetKind": "secret"}), "InSync");
    let policy = live(&team);
    assert_eq!(
        [&policy["targetLinks"], &policy["targetQuery"], &policy["bindings"]],
        [&json!([]), &Value::Null, &json!([])]
    );
    assert_eq!(
        [&policy["tags"]["theirs"], &policy["tags"]["ours"], &policy["description"]],
        [&json!(7), &Value::Null, &json!("Theirs")]
    );
    team.reach(POLICY, "readers", json!({"targetKind": "image"}), "ImmutableField");
}

#[test]
fn an_update_carries_the_version_that_was_read() {
    let team = Team::new("cpln-race");
    team.reach(POLICY, "readers", policy(), "InSync");
    team.cpln.inject(Fault::once("PATCH", Effect::Slow(3000)));
    team.edit(POLICY, "readers", json!({"description": "Ours"}));
    team.until("the patch to be sent", || team.cpln.faults_left() == 0);
    ask(&team, Method::PATCH, "readers", json!({"tags": {"cpln/protected": true}}));
    team.wait(POLICY, "readers", "InSync");
    assert_eq!(writes(&team)[1..], [("PATCH".into(), 409), ("PATCH".into(), 200)]);
    team.begin_delete(POLICY, "readers");
    team.wait_saying(POLICY, "readers", "Rejected", "cpln/protected");
    ask(&team, Method::PATCH, "readers", json!({"tags": {"cpln/protected": null}}));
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
    assert_eq!(writes(&team), []);
}

#[test]
fn a_429_is_waited_out_unless_it_is_the_orgs_quota() {
    let team = Team::new("cpln-limits");
    team.cpln.inject(Fault::always("POST", Effect::Error(429, "Too many requests".into())));
    team.reach(POLICY, "readers", policy(), "Retrying");
    team.cpln.service().quota = 0;
    team.cpln.heal();
    team.wait_saying(POLICY, "readers", "Rejected", "quota");
    team.cpln.service().quota = 1;
    team.wait(POLICY, "readers", "InSync");
}

#[test]
fn a_token_rotates_without_a_restart_and_is_never_shown() {
    let team = Team::new("cpln-token");
    let store = |token: &str| team.apply_all(&[providers::secret("cpln-token-cpln", json!({"token": token}))]);
    store("two\nlines");
    team.wait_saying("CplnProvider", team.name, "InvalidSpec", "line break");
    store("\u{feff}Bearer s-rotated-key-81f\r\n");
    team.wait("CplnProvider", team.name, "PermissionDenied");
    team.reach(POLICY, "readers", policy(), "ProviderNotReady");
    team.cpln.service().tokens.insert("s-rotated-key-81f".into());
    team.wait(POLICY, "readers", "InSync");
    team.assert_hidden("s-rotated-key-81f");
}
