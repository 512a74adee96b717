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
    assert_eq!(waiting.ready("reason"), "AlreadyExists");
    assert!(waiting.claimed().is_empty(), "{:?}", waiting.claimed());
    assert!(log().is_empty(), "{:?}", log());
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
    assert_eq!(rig.reason("Authority", "a/all"), "InSync");
    assert_eq!(policy(), ["own", "theirs"]);
    plant(&["stray"]);
    rig.cluster.delete("Authority", "a/all");
    seconds(1).await;
    assert_eq!(rig.reason("Authority", "a/all"), "Gone");
    assert_eq!(policy(), ["stray", "theirs"]);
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
    for (provider, suspend) in [("readOnly", false), ("readOnly", true), ("shutOut", false)] {
        let rig = Rig::new();
        rig.provider("other", json!({provider: true}));
        plant(&["x"]);
        rig.cluster.apply(
            "Member",
            "b/shield",
            json!({"entries": ["x"], "providerRef": {"name": "other"}, "suspend": suspend}),
        );
        rig.cluster.apply("Authority", "a/all", json!({"entries": [], "adopt": true}));
        seconds(DRIFT_INTERVAL.as_secs() * 2).await;
        assert!(policy().is_empty(), "{provider} {suspend}");
        assert!(rig.cluster.get("Member", "b/shield").unwrap().claimed().is_empty(), "{provider} {suspend}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_missing_crd_holds_back_removals_but_not_grants() {
    let rig = Rig::new();
    plant(&["stray"]);
    rig.cluster.uninstall("Member");
    rig.cluster.apply("Authority", "a/all", json!({"entries": ["x"], "adopt": true}));
    seconds(60).await;
    assert_eq!(rig.reason("Authority", "a/all"), "DependencyMissing");
    assert_eq!(log(), ["Create x"]);
    rig.cluster.install("Member");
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
    assert!(rig.reason("Authority", "a/all") == "AlreadyExists");
    assert!(policy().contains(&"missed".into()));
}

#[tokio::test(start_paused = true)]
async fn a_grant_outlasts_its_providers_loss_of_access_and_a_restart() {
    for (met_before, reason) in [(true, "InSync"), (false, "Updating")] {
        let mut rig = Rig::new();
        let rule = |rig: &Rig| rig.cluster.apply("Authority", "a/all", json!({"entries": []}));
        rig.cluster.apply("Member", "b/member", json!({"entries": ["x"], "providerRef": {"name": "other"}}));
        if met_before {
            rule(&rig);
        }
        seconds(DRIFT_INTERVAL.as_secs() * 2).await;
        rig.crash();
        rig.provider("other", json!({"shutOut": true}));
        rule(&rig);
        rig.start();
        seconds(DRIFT_INTERVAL.as_secs() * 2).await;
        assert_eq!(rig.reason("Member", "b/member"), "PermissionDenied");
        assert_eq!(log(), ["Create x"]);
        let ruler = rig.cluster.get("Authority", "a/all").unwrap();
        assert_eq!(ruler.ready("reason").replace("Creating", "Updating"), reason);
        assert_eq!(ruler.ready("message").contains("waiting for Member b/member"), !met_before);
        rig.provider("other", json!({}));
        rig.cluster.delete("Member", "b/member");
        seconds(60).await;
        assert_eq!(rig.reason("Member", "b/member"), "Gone");
        assert!(policy().is_empty(), "{:?}", policy());
    }
}

#[tokio::test(start_paused = true)]
async fn an_authority_keeps_its_old_grants_until_it_may_make_the_new_ones() {
    let rig = Rig::new();
    plant(&["s|theirs"]);
    rig.cluster.apply("Authority", "a/role", json!({"scope": "r", "entries": ["r|app", "r|leaver"]}));
    seconds(10).await;
    rig.cluster.apply("Authority", "a/role", json!({"scope": "s", "entries": ["s|app"]}));
    seconds(DRIFT_INTERVAL.as_secs() * 2).await;
    assert_eq!(rig.reason("Authority", "a/role"), "AlreadyExists");
    assert_eq!(policy(), ["r|app", "s|theirs"]);
    rig.cluster.set("Authority", "a/role", "adopt", true);
    seconds(10).await;
    assert_eq!(policy(), ["s|app"]);
}

#[tokio::test(start_paused = true)]
async fn one_rejected_entry_does_not_keep_an_authority_from_its_scope() {
    let rig = Rig::new();
    rig.cluster.apply("Authority", "a/all", json!({"entries": ["app", "bad-named"]}));
    seconds(60).await;
    plant(&["stray"]);
    seconds(DRIFT_INTERVAL.as_secs() * 2).await;
    assert_eq!(rig.reason("Authority", "a/all"), "Rejected");
    assert_eq!(policy(), ["app"]);
}

#[tokio::test(start_paused = true)]
async fn a_move_to_a_kind_whose_watch_is_behind_interrupts_nothing() {
    let rig = Rig::new();
    rig.cluster.apply("Member", "a/old", json!({"entries": ["x"]}));
    seconds(10).await;
    rig.cluster.state().watch_lag = std::time::Duration::from_secs(40);
    rig.cluster.apply("Authority", "a/new", json!({"entries": ["x"]}));
    rig.cluster.state().watch_lag = std::time::Duration::ZERO;
    rig.cluster.delete("Member", "a/old");
    rig.cluster.apply("Member", "a/other", json!({"entries": ["y"]}));
    seconds(20).await;
    assert!(
        rig.cluster
            .get("Member", "a/old")
            .unwrap()
            .ready("message")
            .contains("until the operator can see every Authority")
    );
    assert_eq!(rig.reason("Member", "a/other"), "InSync");
    seconds(90).await;
    assert_eq!(rig.reason("Member", "a/old"), "Gone");
    assert_eq!(log(), ["Create x", "Create y"]);
}
