//! What Google says about one object blocks no other.

use crate::{iam::IAM_MEMBER, support::*};

const ROLE: &str = "roles/storage.objectViewer";

fn on_bucket(team: &Team, member: &str) -> Value {
    json!({"resource": format!("gs://{}", team.name), "role": ROLE, "member": member})
}

fn members(team: &Team) -> Value {
    team.google.service().iam.policy(&format!("b/{}", team.name))["bindings"][0]["members"].clone()
}

/// One batch holds the bad grant, a good one and a revocation.
fn assert_blocks_no_other(team: &Team, bad: Value, reason: &str, words: &str) {
    team.reach(IAM_MEMBER, "old", on_bucket(team, "user:old@example.com"), "InSync");
    team.bed.kill();
    team.apply(IAM_MEMBER, "bad", bad);
    team.apply(IAM_MEMBER, "good", on_bucket(team, "user:good@example.com"));
    team.begin_delete(IAM_MEMBER, "old");
    team.bed.start(&[]);
    team.wait_saying(IAM_MEMBER, "bad", reason, words);
    team.wait(IAM_MEMBER, "good", "InSync");
    team.gone(IAM_MEMBER, "old");
    assert_eq!(members(team), json!(["user:good@example.com"]));
}

fn with_a_locked_bucket(name: &'static str) -> Team {
    let team = Team::alone(name);
    team.google.service().iam.locked_buckets.insert(format!("b/{name}"));
    team
}

#[test]
fn a_public_member_that_storage_refuses_blocks_no_other() {
    let team = with_a_locked_bucket("refused-public");
    assert_blocks_no_other(&team, on_bucket(&team, "allUsers"), "Rejected", "public access prevention");
}

#[test]
fn an_outside_member_that_storage_refuses_blocks_no_other() {
    let team = with_a_locked_bucket("refused-outsider");
    assert_blocks_no_other(&team, on_bucket(&team, "user:eve@other.org"), "Rejected", "permitted customer");
}

#[test]
fn a_condition_that_storage_refuses_blocks_no_other() {
    let team = with_a_locked_bucket("refused-condition");
    let bad =
        with(on_bucket(&team, "user:ann@example.com"), json!({"condition": {"title": "t", "expression": "true"}}));
    assert_blocks_no_other(&team, bad, "Rejected", "uniform bucket-level access");
}

#[test]
fn a_role_that_the_provider_may_not_grant_blocks_no_other() {
    let team = Team::alone("refused-role");
    team.google.service().iam.forbidden_roles.insert("roles/storage.admin".into());
    let bad = with(on_bucket(&team, "user:ann@example.com"), json!({"role": "roles/storage.admin"}));
    assert_blocks_no_other(&team, bad, "PermissionDenied", "Policy update access denied");
}

fn assert_status_blocks_no_other(name: &'static str, status: u16, reason: &str) {
    let team = Team::alone(name);
    team.google.service().iam.failing.insert("user:bad@example.com".into(), status);
    assert_blocks_no_other(&team, on_bucket(&team, "user:bad@example.com"), reason, "could not be carried out");
}

#[test]
fn a_member_that_always_causes_a_404_blocks_no_other() {
    assert_status_blocks_no_other("refused-404", 404, "Rejected");
}

#[test]
fn a_member_that_always_causes_a_500_blocks_no_other() {
    assert_status_blocks_no_other("refused-500", 500, "Retrying");
}

#[test]
fn a_deletion_on_a_project_that_is_gone_names_the_way_out() {
    let team = Team::new("gone-project");
    let project = json!({"resource": "//cloudresourcemanager.googleapis.com/projects/gone-project"});
    team.reach(IAM_MEMBER, "one", with(on_bucket(&team, "user:ann@example.com"), project), "InSync");
    team.google.service().iam.deleted.insert("projects/gone-project".into());
    team.begin_delete(IAM_MEMBER, "one");
    team.wait_saying(IAM_MEMBER, "one", "PermissionDenied", "deletionPolicy: Orphan");
    team.edit(IAM_MEMBER, "one", json!({"deletionPolicy": "Orphan"}));
    team.gone(IAM_MEMBER, "one");
}
