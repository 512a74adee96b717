//! Which objects count as declaring a grant, and for how long.

use super::DATABASE_USER;
use crate::support::*;

const FAR: &str = "2999-01-01T00:00:00Z";

#[test]
fn an_object_that_is_no_longer_permitted_has_its_grant_on_record_and_does_not_declare_it() {
    let team = Team::new("access-lapsed");
    team.reach(MEMBER, "ann", member("ann"), "InSync");
    team.reach(POLICY, "readers", policy(), "InSync");
    team.access("--undeclared").exits(0);
    for kind in ["GoogleProvider", "CplnProvider"] {
        team.edit(kind, team.name, json!({"access": [{"namespaces": ["other"]}]}));
    }
    let mut rows = team.access("--undeclared -o json").exits(1).columns("declaredBy recordedBy");
    rows.sort();
    assert_eq!(
        rows,
        [
            "- | CplnPolicy access-lapsed/readers (NotPermitted)",
            "- | SpannerDatabaseIamMember access-lapsed/ann (NotPermitted)"
        ]
    );
}

#[test]
fn an_object_that_observes_declares_nothing_and_one_that_is_suspended_still_does() {
    let team = Team::new("access-observes");
    team.grant_by_hand(&team.database(), DATABASE_USER, "user:ann@example.com");
    team.reach(MEMBER, "ann", with(member("ann"), json!({"managementPolicy": "Observe"})), "InSync");
    team.reach(MEMBER, "bob", member("bob"), "InSync");
    team.edit(MEMBER, "bob", json!({"suspend": true}));
    assert_eq!(team.access_to_database("-o json").exits(0).columns("state"), ["Undeclared", "Declared"]);
}

#[test]
fn a_member_that_google_stores_under_another_name_is_declared() {
    let team = Team::new("access-alias");
    team.google.service().iam.aliases.insert("user:ann@example.com".into(), "user:a.smith@example.com".into());
    team.reach(MEMBER, "ann", member("ann"), "InSync");
    let rows = team.access_to_database("-o json").exits(0).columns("principal state");
    assert_eq!(rows, ["user:a.smith@example.com | Declared"]);
}

#[test]
fn a_grant_lasts_until_its_deadline_unless_another_object_has_none() {
    let team = Team::new("access-until");
    team.reach(MEMBER, "visit", with(member("ann"), json!({"expiresAt": FAR})), "InSync");
    assert_eq!(team.access_to_database("-o json").exits(0).columns("until"), [FAR]);
    team.reach(MEMBER, "standing", member("ann"), "InSync");
    assert_eq!(
        team.access_to_database("-o json").exits(0).columns("declaredBy until"),
        [format!("{MEMBER} access-until/standing, {MEMBER} access-until/visit | -")]
    );
}

#[test]
fn a_deadline_is_not_shown_for_a_grant_that_it_will_not_end() {
    let team = Team::new("access-standing");
    team.grant_by_hand(&team.database(), DATABASE_USER, "user:ann@example.com");
    team.reach(MEMBER, "visit", with(member("ann"), json!({"expiresAt": FAR})), "AlreadyExists");
    assert_eq!(team.access_to_database("-o json").exits(0).columns("state until"), ["Undeclared | -"]);
}

#[test]
fn a_grant_that_is_past_its_deadline_is_undeclared_and_says_when_it_was_due() {
    const PAST: &str = "2001-01-01T00:00:00Z";
    let team = Team::new("access-overdue");
    team.reach(MEMBER, "visit", with(member("ann"), json!({"expiresAt": FAR})), "InSync");
    team.google.inject(Fault::always("setIamPolicy", Effect::Error(503, "Down".into())));
    team.edit(MEMBER, "visit", json!({"expiresAt": PAST}));
    assert_eq!(
        team.access("--undeclared -o json").exits(1).columns("recordedBy until"),
        [format!("{MEMBER} access-overdue/visit (Expired) | {PAST}")]
    );
}

#[test]
fn the_resource_of_an_expired_object_with_no_record_is_still_read() {
    let team = Team::new("access-restored");
    team.grant_by_hand(&team.database(), DATABASE_USER, "user:ann@example.com");
    team.reach(MEMBER, "visit", with(member("ann"), json!({"expiresAt": "2001-01-01T00:00:00Z"})), "Drifted");
    assert_eq!(team.access("--undeclared -o json").exits(1).columns("principal"), ["user:ann@example.com"]);
}

#[test]
fn a_partial_policy_declares_each_of_its_grants_and_no_other() {
    let team = Team::new("access-partial");
    team.grant_by_hand(&team.database(), DATABASE_USER, "user:eve@example.com");
    let bindings = json!([{"role": DATABASE_USER, "members": ["user:ann@example.com", "user:bob@example.com"]}]);
    let resource = format!("//spanner.googleapis.com/{}", team.database());
    let spec = json!({"resource": resource, "bindings": bindings, "expiresAt": FAR});
    team.reach("GoogleIamPartialPolicy", "visitors", spec, "InSync");
    let declared = format!("GoogleIamPartialPolicy access-partial/visitors | {FAR}");
    assert_eq!(
        team.access_to_database("-o json").exits(0).columns("declaredBy until"),
        [&declared, &declared, "- | -"]
    );
}
