use serde_json::json;

use super::log;
use crate::engine::testing::{DRIFT_INTERVAL, Mishap, Rig, seconds, services, services::Maker};

fn plant(entries: &[&str]) {
    for entry in entries {
        services().set_grant("policy", entry, Some(Maker::Outsider));
    }
}

fn policy() -> Vec<String> {
    services().entries("policy")
}

#[tokio::test(start_paused = true)]
async fn an_authority_needs_adopt_to_remove_what_it_finds_and_then_keeps_its_scope_clean() {
    let rig = Rig::new();
    plant(&["r|old", "rr|other"]);
    rig.cluster.apply("Authority", "a/role", json!({"scope": "r", "entries": ["r|new"]}));
    seconds(1).await;
    let waiting = rig.cluster.get("Authority", "a/role").unwrap();
    assert_eq!((waiting.ready("reason"), waiting.claimed(), log()), ("AlreadyExists".into(), vec![], vec![]));
    assert_eq!(waiting.status["pendingChanges"][0], json!({"field": "r|old", "current": "present"}));
    rig.cluster.set("Authority", "a/role", "adopt", true);
    seconds(1).await;
    assert_eq!(policy(), ["rr|other", "r|new"]);
    assert_eq!(rig.cluster.get("Authority", "a/role").unwrap().claimed(), ["r|new", "scope|r"]);

    rig.cluster.set("Authority", "a/role", "adopt", false);
    seconds(10).await;
    plant(&["r|late"]);
    seconds(DRIFT_INTERVAL.as_secs() * 2).await;
    assert_eq!(policy(), ["rr|other", "r|new"]);
    assert!(rig.events("a/role").last().unwrap().starts_with("DriftRepaired"));
}

#[tokio::test(start_paused = true)]
async fn an_authority_keeps_what_others_claim_never_adds_it_and_takes_only_its_own_along() {
    let rig = Rig::new();
    rig.cluster.apply("Member", "b/member", json!({"entries": ["theirs"]}));
    rig.cluster.apply("Member", "b/paused", json!({"entries": ["unwritten"], "suspend": true}));
    rig.cluster.apply("Authority", "a/all", json!({"entries": ["own"]}));
    seconds(DRIFT_INTERVAL.as_secs() * 2).await;
    assert_eq!((rig.reason("Authority", "a/all"), policy()), ("InSync".into(), vec!["own".into(), "theirs".into()]));
    plant(&["stray"]);
    rig.cluster.delete("Authority", "a/all");
    seconds(1).await;
    assert_eq!((rig.reason("Authority", "a/all"), policy()), ("Gone".into(), vec!["stray".into(), "theirs".into()]));
}

#[tokio::test(start_paused = true)]
async fn overlapping_scopes_conflict_and_a_rename_hands_over_with_no_write() {
    let rig = Rig::new();
    rig.cluster.apply("Authority", "a/old", json!({"scope": "r", "entries": ["r|x"]}));
    rig.cluster.apply("Authority", "a/apart", json!({"scope": "s", "entries": []}));
    seconds(1).await;
    rig.cluster.apply("Authority", "a/new", json!({"scope": "r", "entries": ["r|x"]}));
    rig.cluster.apply("Authority", "a/all", json!({"entries": ["y"], "adopt": true}));
    seconds(1).await;
    let reasons = || ["a/old", "a/apart", "a/new", "a/all"].map(|name| rig.reason("Authority", name));
    assert_eq!(reasons(), ["InSync", "InSync", "Conflict", "Conflict"]);
    rig.cluster.delete("Authority", "a/old");
    seconds(1).await;
    assert_eq!(reasons(), ["Gone", "InSync", "InSync", "Conflict"]);
    assert_eq!(log(), ["Create r|x"]);
}

#[tokio::test(start_paused = true)]
async fn a_provider_that_cannot_write_shields_nothing_from_an_authority() {
    let rig = Rig::new();
    rig.provider("other", json!({"readOnly": true}));
    plant(&["x"]);
    rig.cluster.apply("Member", "b/shield", json!({"entries": ["x"], "providerRef": {"name": "other"}}));
    rig.cluster.apply("Authority", "a/all", json!({"entries": [], "adopt": true}));
    seconds(DRIFT_INTERVAL.as_secs() * 2).await;
    assert!(policy().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_missing_crd_holds_back_removals_but_not_grants() {
    let rig = Rig::new();
    plant(&["stray"]);
    rig.cluster.state().definition_deleted = Some(Default::default());
    rig.cluster.apply("Authority", "a/all", json!({"entries": ["x"], "adopt": true}));
    seconds(60).await;
    assert_eq!((rig.reason("Authority", "a/all"), log()), ("DependencyMissing".into(), vec!["Create x".into()]));
    rig.cluster.state().definition_deleted = None;
    seconds(DRIFT_INTERVAL.as_secs()).await;
    assert_eq!(policy(), ["x"]);
}

#[tokio::test(start_paused = true)]
async fn an_authority_whose_first_write_did_not_go_through_still_needs_adopt() {
    let rig = Rig::new();
    services().script.push_back(Mishap::Unavailable);
    rig.cluster.apply("Authority", "a/all", json!({"entries": ["x"]}));
    tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    plant(&["missed"]);
    seconds(DRIFT_INTERVAL.as_secs()).await;
    assert!(rig.reason("Authority", "a/all") == "AlreadyExists" && policy().contains(&"missed".into()));
}
