//! References: waiting for a referent, and the record of what each resolved to.

use std::time::Duration;

use serde_json::{Value, json};

use super::{count, log};
use crate::engine::{
    kube::{ApiError, Write},
    testing::{
        Rig, seconds,
        services::{Maker, services},
    },
};

impl Rig {
    pub(super) fn part(&self, name: &str, mut spec: Value) {
        spec["deletionPolicy"] = json!("Delete");
        self.cluster.apply("Part", name, spec);
    }

    pub(super) fn access(&self, name: &str, spec: Value) {
        self.cluster.apply("Access", name, spec);
    }

    /// With these parts Ready in namespace `a`, and no drift check to do what a wakeup has missed.
    pub(super) async fn with_parts(names: &[&str]) -> Self {
        let rig = Self::linked();
        rig.provider("default", json!({"driftHours": 24}));
        names.iter().for_each(|name| rig.part(&format!("a/{name}"), json!({})));
        seconds(30).await;
        rig
    }

    pub(super) async fn orphan(&self, part: &str) {
        self.cluster.set("Part", part, "deletionPolicy", "Orphan");
        self.cluster.delete("Part", part);
        seconds(5).await;
    }

    fn recorded(&self, kind: &'static str, name: &str) -> Value {
        self.cluster.get(kind, name).unwrap().status["references"].take()
    }
}

pub(super) fn policy() -> Vec<String> {
    services().entries("policy")
}

pub(super) fn parts() -> Vec<String> {
    services().things.keys().cloned().collect()
}

#[tokio::test(start_paused = true)]
async fn an_object_waits_for_its_referent_and_names_it() {
    let rig = Rig::with_parts(&[]).await;
    rig.part("a/user", json!({"useRefs": ["used"]}));
    seconds(5).await;
    assert_eq!(rig.reason("Part", "a/user"), "DependencyMissing");
    assert_eq!(rig.message("Part", "a/user"), "Waiting for Part used (spec.useRefs), which is not in this namespace.");
    assert!(log().is_empty());
}

#[tokio::test(start_paused = true)]
async fn waiting_costs_no_calls() {
    let rig = Rig::with_parts(&[]).await;
    rig.part("a/user", json!({"useRefs": ["used"]}));
    rig.access("a/grant", json!({"parentRef": "used", "entries": ["x"]}));
    seconds(5).await;
    let calls = || (services().reads, rig.cluster.state().writes);
    let before = calls();
    seconds(3600).await;
    assert_eq!(calls(), before);
}

#[tokio::test(start_paused = true)]
async fn a_chain_that_is_applied_backwards_is_created_forwards() {
    let rig = Rig::with_parts(&[]).await;
    rig.access("a/grant", json!({"parentRef": "child", "memberRefs": ["top"]}));
    rig.part("a/child", json!({"parentRef": "top"}));
    seconds(60).await;
    rig.part("a/top", json!({}));
    seconds(2).await;
    assert_eq!(rig.reason("Access", "a/grant"), "InSync");
    assert_eq!(services().entries("parts/top/child"), ["parts/top"]);
}

#[tokio::test(start_paused = true)]
async fn a_referent_that_is_still_being_created_is_not_used() {
    let rig = Rig::with_parts(&[]).await;
    services().operation_time = Duration::from_mins(10);
    rig.part("a/used", json!({}));
    rig.part("a/user", json!({"useRefs": ["used"]}));
    seconds(300).await;
    assert_eq!(parts(), ["parts/used"]);
    assert!(rig.message("Part", "a/user").ends_with("whose resource is not usable yet."));
}

#[tokio::test(start_paused = true)]
async fn an_observed_resource_can_be_referred_to() {
    let rig = Rig::with_parts(&["theirs"]).await;
    rig.part("b/seen", json!({"name": "theirs", "managementPolicy": "Observe"}));
    rig.access("b/grant", json!({"memberRefs": ["seen"]}));
    seconds(5).await;
    assert_eq!(policy(), ["parts/theirs"]);
}

#[tokio::test(start_paused = true)]
async fn an_observer_that_was_edited_gives_no_value_until_it_has_looked_again() {
    // An edit that leaves the outputs as they were has to wake the referrer too.
    for (name, other) in [("new", "old"), ("old", "new")] {
        let rig = Rig::with_parts(&["old", "new"]).await;
        rig.part("b/seen", json!({"name": "old", "managementPolicy": "Observe"}));
        seconds(30).await;
        services().latency = Duration::from_secs(2);
        rig.part("b/seen", json!({"name": name, "managementPolicy": "Observe", "adopt": true}));
        tokio::time::sleep(Duration::from_millis(100)).await;
        rig.access("b/grant", json!({"parentRef": "seen", "entries": ["x"]}));
        services().latency = Duration::ZERO;
        seconds(30).await;
        assert!(services().entries(&format!("parts/{other}")).is_empty());
        assert_eq!(services().entries(&format!("parts/{name}")), ["x"]);
    }
}

#[tokio::test(start_paused = true)]
async fn what_an_object_observed_before_an_edit_is_no_value_while_it_cannot_go_on() {
    let rig = Rig::with_parts(&["old"]).await;
    rig.part("b/seen", json!({"name": "old", "managementPolicy": "Observe"}));
    seconds(30).await;
    rig.part("b/seen", json!({"name": "new", "parentRef": "missing"}));
    seconds(30).await;
    rig.access("b/grant", json!({"memberRefs": ["seen"]}));
    seconds(30).await;
    assert!(policy().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_reference_stays_within_its_namespace() {
    let rig = Rig::with_parts(&["account"]).await;
    rig.access("b/grant", json!({"memberRefs": ["account"]}));
    seconds(5).await;
    assert_eq!((rig.reason("Access", "b/grant").as_str(), policy()), ("DependencyMissing", vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_referent_whose_crd_is_not_installed_is_named_as_such() {
    let rig = Rig::with_parts(&[]).await;
    rig.access("a/grant", json!({"memberRefs": ["account"]}));
    seconds(5).await;
    rig.cluster.uninstall("Part");
    seconds(5).await;
    assert!(rig.message("Access", "a/grant").ends_with("whose CRD is not installed."));
}

#[tokio::test(start_paused = true)]
async fn nothing_is_adopted_while_a_reference_is_unresolved() {
    let rig = Rig::with_parts(&[]).await;
    services().things.entry("parts/user".into()).or_default();
    rig.part("a/user", json!({"useRefs": ["used"], "adopt": true}));
    seconds(5).await;
    assert_eq!((rig.reason("Part", "a/user").as_str(), log()), ("DependencyMissing", vec![]));
    assert!(rig.cluster.get("Part", "a/user").unwrap().claimed().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_resource_that_is_held_takes_other_changes_while_a_reference_is_unresolved() {
    let rig = Rig::with_parts(&["user"]).await;
    rig.part("a/user", json!({"useRefs": ["used"], "fields": {"size": "2"}}));
    seconds(5).await;
    assert_eq!(services().things["parts/user"].fields["size"], "2");
    assert_eq!(rig.reason("Part", "a/user"), "DependencyMissing");
}

#[tokio::test(start_paused = true)]
async fn a_resource_is_not_created_again_from_a_value_that_only_the_record_has() {
    let rig = Rig::with_parts(&["used"]).await;
    rig.part("a/user", json!({"useRefs": ["used"]}));
    seconds(30).await;
    rig.orphan("a/used").await;
    services().things.clear();
    rig.request("Part", "a/user", "1");
    seconds(30).await;
    assert!(parts().is_empty());
}

#[tokio::test(start_paused = true)]
async fn the_record_has_each_value() {
    let rig = Rig::with_parts(&["account"]).await;
    rig.access("a/grant", json!({"memberRefs": ["account"]}));
    seconds(5).await;
    let expected = json!([{"field": "memberRefs", "kind": "Part", "name": "account", "value": "parts/account"}]);
    assert_eq!(rig.recorded("Access", "a/grant"), expected);
}

#[tokio::test(start_paused = true)]
async fn a_value_that_cannot_be_recorded_is_not_written() {
    let rig = Rig::with_parts(&["used", "user"]).await;
    rig.cluster.state().webhook = Some(|_, write| match write {
        Write::Status(status) if !status["references"].is_null() => Some(ApiError::Refused("no".into())),
        _ => None,
    });
    rig.part("a/user", json!({"useRefs": ["used"]}));
    seconds(60).await;
    assert_eq!(count("Update"), 0);
}

#[tokio::test(start_paused = true)]
async fn a_referent_that_stops_being_ready_does_not_affect_its_referrers() {
    let rig = Rig::with_parts(&["account"]).await;
    rig.access("a/grant", json!({"memberRefs": ["account"]}));
    seconds(5).await;
    let before = rig.cluster.get("Access", "a/grant").unwrap().metadata.version();
    services().things.get_mut("parts/account").unwrap().broken = true;
    rig.request("Part", "a/account", "1");
    seconds(60).await;
    assert_eq!(rig.reason("Part", "a/account"), "OperationFailed");
    assert_eq!(rig.cluster.get("Access", "a/grant").unwrap().metadata.version(), before);
}

#[tokio::test(start_paused = true)]
async fn a_reference_that_stops_resolving_revokes_nothing() {
    let rig = Rig::with_parts(&["account"]).await;
    rig.access("a/grant", json!({"memberRefs": ["account"], "authoritative": true}));
    seconds(5).await;
    rig.orphan("a/account").await;
    assert_eq!(rig.reason("Access", "a/grant"), "DependencyMissing");
    assert_eq!(policy(), ["parts/account"]);
}

#[tokio::test(start_paused = true)]
async fn a_reference_that_stops_resolving_grants_nothing_again() {
    let rig = Rig::with_parts(&["account"]).await;
    rig.access("a/grant", json!({"memberRefs": ["account"]}));
    seconds(30).await;
    rig.orphan("a/account").await;
    services().set_grant("policy", "parts/account", None);
    rig.cluster.set("Access", "a/grant", "entries", json!(["x"]));
    seconds(30).await;
    assert_eq!(policy(), ["x"]);
}

#[tokio::test(start_paused = true)]
async fn a_reference_that_is_taken_out_is_revoked_while_another_is_unresolved() {
    let rig = Rig::with_parts(&["gone", "dropped"]).await;
    rig.access("a/grant", json!({"memberRefs": ["gone", "dropped"]}));
    seconds(30).await;
    rig.orphan("a/gone").await;
    rig.access("a/grant", json!({"memberRefs": ["gone", "never"]}));
    seconds(5).await;
    assert_eq!(policy(), ["parts/gone"]);
    assert_eq!(rig.recorded("Access", "a/grant").as_array().unwrap().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn the_other_members_go_on_while_one_is_unresolved() {
    let rig = Rig::with_parts(&[]).await;
    rig.access("a/grant", json!({"entries": ["x"], "memberRefs": ["never"], "authoritative": true}));
    seconds(5).await;
    assert_eq!(policy(), ["x"]);
    rig.cluster.set("Access", "a/grant", "entries", json!(["y"]));
    seconds(5).await;
    assert_eq!((rig.reason("Access", "a/grant").as_str(), policy()), ("DependencyMissing", vec!["y".into()]));
}

#[tokio::test(start_paused = true)]
async fn a_member_that_is_rewritten_as_a_reference_is_never_revoked() {
    let rig = Rig::with_parts(&[]).await;
    rig.access("a/grant", json!({"entries": ["parts/account"]}));
    seconds(30).await;
    rig.access("a/grant", json!({"memberRefs": ["account"]}));
    seconds(30).await;
    rig.part("a/account", json!({}));
    seconds(5).await;
    assert_eq!((rig.reason("Access", "a/grant").as_str(), count("Delete")), ("InSync", 0));
}

#[tokio::test(start_paused = true)]
async fn a_member_that_was_kept_for_a_reference_goes_once_that_stands_for_another() {
    let rig = Rig::with_parts(&[]).await;
    rig.access("a/grant", json!({"entries": ["parts/account"]}));
    seconds(30).await;
    rig.access("a/grant", json!({"memberRefs": ["account"]}));
    seconds(30).await;
    rig.part("a/account", json!({"name": "other"}));
    seconds(5).await;
    assert_eq!(policy(), ["parts/other"]);
}

#[tokio::test(start_paused = true)]
async fn an_authoritative_object_spares_only_what_an_unresolved_reference_may_stand_for() {
    let rig = Rig::with_parts(&[]).await;
    ["parts/some", "stray"].iter().for_each(|it| _ = services().set_grant("policy", it, Some(Maker::Outsider)));
    rig.access("a/grant", json!({"memberRefs": ["account"], "authoritative": true, "adopt": true}));
    seconds(30).await;
    assert_eq!(policy(), ["parts/some"]);
    rig.part("a/account", json!({}));
    seconds(5).await;
    assert_eq!(policy(), ["parts/account"]);
}

#[tokio::test(start_paused = true)]
async fn an_authoritative_object_spares_what_another_objects_reference_may_stand_for() {
    let rig = Rig::with_parts(&[]).await;
    services().set_grant("policy", "parts/account", Some(Maker::Outsider));
    rig.access("a/grant", json!({"memberRefs": ["account"]}));
    rig.access("a/all", json!({"authoritative": true, "adopt": true}));
    seconds(30).await;
    assert_eq!(rig.reason("Access", "a/all"), "DependencyMissing");
    rig.part("a/account", json!({}));
    seconds(5).await;
    assert_eq!((rig.reason("Access", "a/all").as_str(), count("Delete")), ("InSync", 0));
}

#[tokio::test(start_paused = true)]
async fn waiting_for_a_reference_is_no_way_around_adopt() {
    let rig = Rig::with_parts(&[]).await;
    services().set_grant("policy", "parts/some", Some(Maker::Outsider));
    rig.access("a/grant", json!({"entries": ["x"], "memberRefs": ["account"], "authoritative": true}));
    seconds(30).await;
    assert_eq!(rig.reason("Access", "a/grant"), "DependencyMissing");
    rig.part("a/account", json!({}));
    seconds(30).await;
    assert_eq!((rig.reason("Access", "a/grant").as_str(), count("Delete")), ("AlreadyExists", 0));
}

#[tokio::test(start_paused = true)]
async fn a_grant_follows_its_reference_to_another_value() {
    let rig = Rig::with_parts(&["account"]).await;
    rig.access("a/grant", json!({"memberRefs": ["account"]}));
    seconds(30).await;
    rig.orphan("a/account").await;
    rig.part("a/account", json!({"name": "other"}));
    seconds(5).await;
    assert_eq!(policy(), ["parts/other"]);
}

#[tokio::test(start_paused = true)]
async fn a_parent_that_resolves_elsewhere_moves_nothing() {
    let rig = Rig::with_parts(&["top"]).await;
    rig.part("a/child", json!({"parentRef": "top"}));
    seconds(30).await;
    rig.orphan("a/top").await;
    rig.part("a/top", json!({"name": "other"}));
    seconds(5).await;
    assert_eq!(rig.reason("Part", "a/child"), "ImmutableField");
    assert_eq!(parts(), ["parts/other", "parts/top", "parts/top/child"]);
    assert_eq!(rig.recorded("Part", "a/child")[0]["value"], "parts/top");
}

#[tokio::test(start_paused = true)]
async fn a_restart_writes_nothing_while_the_referents_are_listed() {
    let mut rig = Rig::with_parts(&["account"]).await;
    rig.access("a/grant", json!({"memberRefs": ["account"]}));
    rig.access("a/waiting", json!({"memberRefs": ["never"]}));
    seconds(30).await;
    rig.crash();
    rig.cluster.state().listing_pace.insert("Part", Duration::from_secs(20));
    let before = (rig.cluster.state().writes, log());
    rig.start();
    seconds(120).await;
    assert_eq!((rig.cluster.state().writes, log()), before);
}

#[tokio::test(start_paused = true)]
async fn a_grant_that_is_renamed_during_a_restart_outlasts_the_listing_of_its_referents() {
    let mut rig = Rig::with_parts(&["top"]).await;
    rig.access("a/old", json!({"parentRef": "top", "entries": ["x"]}));
    seconds(30).await;
    rig.crash();
    rig.access("a/new", json!({"parentRef": "top", "entries": ["x"]}));
    rig.cluster.delete("Access", "a/old");
    rig.cluster.state().listing_pace.insert("Part", Duration::from_secs(20));
    rig.start();
    seconds(120).await;
    assert_eq!((rig.reason("Access", "a/old").as_str(), count("Delete")), ("Gone", 0));
}

async fn with_cycle() -> Rig {
    let rig = Rig::with_parts(&[]).await;
    for (name, used) in [("one", "two"), ("two", "three"), ("outside", "one"), ("three", "one")] {
        rig.part(&format!("a/{name}"), json!({"useRefs": [used]}));
        seconds(5).await;
    }
    rig
}

#[tokio::test(start_paused = true)]
async fn a_cycle_in_the_specs_is_invalid_and_names_its_members() {
    let rig = with_cycle().await;
    let reasons = ["a/one", "a/two", "a/three", "a/outside"].map(|name| rig.reason("Part", name));
    assert_eq!(reasons, ["InvalidSpec", "InvalidSpec", "InvalidSpec", "DependencyMissing"]);
    assert!(rig.message("Part", "a/two").contains("(Part two -> Part three -> Part one -> Part two)"));
}

#[tokio::test(start_paused = true)]
async fn all_members_of_a_cycle_go_on_once_it_is_broken() {
    let rig = with_cycle().await;
    rig.part("a/three", json!({}));
    seconds(5).await;
    assert_eq!(parts().len(), 4);
}

#[tokio::test(start_paused = true)]
async fn an_object_that_refers_to_itself_is_invalid() {
    let rig = Rig::with_parts(&[]).await;
    rig.part("a/one", json!({"parentRef": "one"}));
    seconds(5).await;
    assert!(rig.message("Part", "a/one").starts_with("spec.parentRef: references form a cycle (Part one -> Part one)"));
}
