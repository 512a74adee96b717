//! Control Plane's policies.

use crate::support::*;

#[test]
fn a_principal_or_a_target_that_was_added_by_hand_is_undeclared() {
    let team = Team::new("access-policy");
    team.reach(POLICY, "readers", policy(), "InSync");
    team.access("--policy readers --undeclared").exits(0).says(&["0 undeclared grants in 1 source."]);
    let binding = json!({"permissions": ["edit"], "principalLinks": ["//user/eve@example.com"]});
    let more = json!({"$append/bindings": [binding], "$append/targetLinks": ["//secret/root"]});
    assert_eq!(team.cpln.ask(Method::PATCH, "/org/access-policy/policy/readers", more).unwrap().status, 200);
    let rows = team
        .access("--policy /org/access-policy/policy/readers -o json")
        .exits(0)
        .columns("principal right setOn declaredBy");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row.replace("/org/access-policy/", ""))),
        [
            "group/data | reveal | secret/db | CplnPolicy access-policy/readers",
            "group/data | reveal | secret/root | -",
            "user/eve@example.com | edit | secret/db | -",
            "user/eve@example.com | edit | secret/root | -",
        ]
    );
    assert_eq!(team.access("--principal user/Eve@example.com -o json").exits(0).columns("right"), ["edit"; 2]);
}

#[test]
fn a_policy_with_no_object_is_undeclared_unless_it_is_built_in() {
    let team = Team::new("access-org");
    let query = yaml("{spec: {terms: [{tag: team, value: shop}]}}");
    team.reach(POLICY, "tagged", with(policy(), json!({"targetLinks": null, "targetQuery": query})), "InSync");
    team.access("--undeclared").exits(0);
    let binding = json!({"permissions": ["reveal"], "principalLinks": ["//group/viewers"]});
    let stray = json!({"name": "stray", "targetKind": "secret", "target": "all", "bindings": [binding]});
    assert_eq!(team.cpln.ask(Method::POST, "/org/access-org/policy", stray).unwrap().status, 201);
    let found = team.access("--undeclared -o json").exits(1).columns("setOn source");
    assert_eq!(found, ["every secret | /org/access-org/policy/stray"]);
    let viewers = team.access("--principal group/viewers -o json").exits(0).columns("setOn right state");
    assert!(viewers.contains(&"every secret | view | BuiltIn".to_owned()), "{viewers:?}");
}

#[test]
fn a_policy_or_a_listing_that_cannot_be_read_is_named() {
    let team = Team::new("access-hidden");
    team.access("--policy readers")
        .exits(2)
        .says(&["cannot read /org/access-hidden/policy/readers: it does not exist"]);
    team.cpln.service().tokens.clear();
    team.access("--undeclared").exits(2).says(&["cannot read /org/access-hidden/policy: "]).hides(&team.cpln.token);
}

#[test]
fn a_key_that_may_view_no_policy_does_not_make_the_org_look_empty() {
    let team = Team::new("access-viewless");
    team.cpln.service().hides_policies = true;
    team.access("--principal group/data").exits(2).says(&["the key may view no policy"]).hides("0 grants");
}
