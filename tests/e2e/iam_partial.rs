//! Many grants in one object.

use crate::support::*;

const PARTIAL: &str = "GoogleIamPartialPolicy";

fn declaring(team: &Team, bindings: &str) -> Value {
    json!({"resource": format!("gs://{}", team.name), "bindings": yaml(bindings)})
}

/// Each as `ROLE MEMBER`.
fn grants(team: &Team) -> Vec<String> {
    let (policy, mut all) = (team.google.service().iam.policy(&format!("b/{}", team.name)), Vec::new());
    for binding in policy["bindings"].as_array().into_iter().flatten() {
        let members = binding["members"].as_array().unwrap().iter().map(|member| member.as_str().unwrap());
        all.extend(members.map(|member| format!("{} {member}", binding["role"].as_str().unwrap())));
    }
    all.sort();
    all
}

#[test]
fn it_adds_and_removes_only_what_it_has_declared() {
    let team = Team::new("partial-adds");
    let theirs = yaml("{bindings: [{role: roles/a, members: ['user:old@example.com']}]}");
    team.google.service().iam.plant("b/partial-adds", theirs);
    let two = "[{role: roles/a, members: [allUsers, 'domain:example.com']}, {role: roles/b, members: [allUsers]}]";
    team.reach(PARTIAL, "many", declaring(&team, two), "InSync");
    let old = "roles/a user:old@example.com";
    assert_eq!(grants(&team), ["roles/a allUsers", "roles/a domain:example.com", old, "roles/b allUsers"]);

    team.reach(PARTIAL, "many", declaring(&team, "[{role: roles/a, members: [allUsers]}]"), "InSync");
    assert_eq!(grants(&team), ["roles/a allUsers", old]);
    team.delete(PARTIAL, "many");
    assert_eq!(grants(&team), [old]);
}

#[test]
fn it_shares_a_grant_with_a_member_object() {
    let team = Team::new("partial-shares");
    team.reach(PARTIAL, "many", declaring(&team, "[{role: roles/a, members: [allUsers]}]"), "InSync");
    let one = json!({"resource": "gs://partial-shares", "role": "roles/a", "member": "allUsers"});
    team.reach("GoogleIamMember", "one", one, "InSync");
    team.delete(PARTIAL, "many");
    assert_eq!(grants(&team), ["roles/a allUsers"]);
}

#[test]
fn a_member_that_google_refuses_holds_up_no_other() {
    let team = Team::new("partial-refused");
    team.google.service().iam.failing.insert("user:bad@example.com".into(), 400);
    let with_bad = |good: &str| format!("[{{role: roles/a, members: ['user:bad@example.com', '{good}']}}]");
    team.reach(PARTIAL, "many", declaring(&team, &with_bad("user:ann@example.com")), "Rejected");
    team.until("the good member", || grants(&team) == ["roles/a user:ann@example.com"]);
    team.apply(PARTIAL, "many", declaring(&team, &with_bad("user:bob@example.com")));
    team.until("the edit", || grants(&team) == ["roles/a user:bob@example.com"]);
    team.wait_saying(PARTIAL, "many", "Rejected", "user:bad@example.com");
}

#[test]
fn a_member_that_is_missing_holds_up_no_other_and_is_granted_once_it_exists() {
    let team = crate::catalogue::team("strict-partial");
    team.reach("StorageBucket", team.name, json!({"location": "US"}), "InSync");
    let spec = yaml(
        "{resourceRef: {kind: StorageBucket, name: strict-partial},
          bindings: [{role: roles/storage.objectViewer, members: [allUsers], memberRefs: [{name: not-yet}]}]}",
    );
    let viewers = || grants(&team).iter().filter(|grant| grant.starts_with("roles/storage.objectViewer")).count();
    team.apply(PARTIAL, "many", spec);
    team.wait_saying(PARTIAL, "many", "DependencyMissing", "not-yet");
    team.until("the other member", || viewers() == 1);
    team.apply("IamServiceAccount", "not-yet", json!({}));
    team.wait(PARTIAL, "many", "InSync");
    assert_eq!(viewers(), 2);
}
