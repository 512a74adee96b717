use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use serde_json::{Value, json};

use super::log;
use crate::engine::{
    kube::ApiError,
    testing::{Mishap, Rig, SETTLING_TIME, logins::LOGIN, seconds, services},
};

const ANN: &str = "a/ann";

/// Past the time in which a write of an earlier process could land, and with a day between drift checks.
async fn with_login(spec: Value) -> Rig {
    let rig = Rig::of_logins();
    rig.provider("default", json!({"driftHours": 24}));
    seconds(30).await;
    rig.login(ANN, spec);
    seconds(10).await;
    rig
}

fn overlapping() -> Value {
    json!({"every": 100, "overlap": 30})
}

fn given() -> Value {
    json!({"password": {"name": "login", "key": "password"}})
}

impl Rig {
    fn password_of(&self, secret: &str) -> String {
        self.secret_key(secret, "password").unwrap()
    }

    #[track_caller]
    fn assert_works(&self, secret: &str) {
        assert!(services().takes(&self.cluster.get("Secret", secret).unwrap()));
    }
}

fn entries() -> Vec<String> {
    services().passwords.keys().cloned().collect()
}

#[tokio::test(start_paused = true)]
async fn a_login_at_rest_costs_no_write_even_after_a_restart() {
    let mut rig = with_login(json!({})).await;
    let (version, writes) = (rig.cluster.get("Secret", ANN).unwrap().metadata.version(), rig.cluster.state().writes);
    rig.crash();
    rig.start();
    seconds(600).await;
    assert_eq!(log(), ["Update ann.1"]);
    assert_eq!(rig.cluster.state().writes, writes);
    assert_eq!(rig.cluster.get("Secret", ANN).unwrap().metadata.version(), version);
}

#[tokio::test(start_paused = true)]
async fn the_old_password_works_until_the_overlap_ends_and_neither_step_is_drift() {
    let rig = with_login(overlapping()).await;
    let old = rig.password_of(ANN);
    seconds(115).await;
    rig.assert_works(ANN);
    assert!(rig.password_of(ANN) != old && services().knows(&old));
    seconds(7).await;
    assert_eq!((entries(), rig.reason(LOGIN, ANN)), (vec!["ann.2".to_owned()], "InSync".into()));
    assert_eq!(Vec::from_iter(rig.events(ANN).iter().map(|it| it.split(':').next().unwrap())), ["PasswordRotated"]);
}

#[tokio::test(start_paused = true)]
async fn a_request_ends_both_passwords_of_an_overlap_at_once() {
    let rig = with_login(overlapping()).await;
    let first = rig.password_of(ANN);
    seconds(95).await;
    let second = rig.password_of(ANN);
    rig.rotate(ANN, "leak");
    seconds(1).await;
    rig.assert_works(ANN);
    assert!(!services().knows(&first) && !services().knows(&second));
}

#[tokio::test(start_paused = true)]
async fn a_request_does_not_wait_after_a_restart() {
    let mut rig = with_login(json!({})).await;
    let old = rig.password_of(ANN);
    rig.crash();
    rig.rotate(ANN, "leak");
    rig.start();
    seconds(3).await;
    assert!(!services().knows(&old));
}

#[tokio::test(start_paused = true)]
async fn a_request_rotates_once_and_not_when_it_comes_with_the_object_or_is_taken_off() {
    let rig = Rig::of_logins();
    rig.login(ANN, json!({}));
    rig.rotate(ANN, "from git");
    seconds(10).await;
    rig.cluster.edit(LOGIN, ANN, |it| it.metadata.annotations.rotate = None);
    seconds(10).await;
    rig.rotate(ANN, "from git");
    seconds(10).await;
    assert_eq!(log(), ["Update ann.1"]);
}

#[tokio::test(start_paused = true)]
async fn a_new_password_waits_for_a_write_that_may_land_on_top_of_it() {
    let rig = with_login(json!({})).await;
    services().script.push_back(Mishap::Late(SETTLING_TIME - Duration::from_secs(1)));
    rig.rotate(ANN, "one");
    seconds(5).await;
    let sent_twice = rig.password_of(ANN);
    rig.rotate(ANN, "two");
    seconds(10).await;
    assert_eq!(rig.password_of(ANN), sent_twice);
    seconds(30).await;
    rig.assert_works(ANN);
    assert_ne!(rig.password_of(ANN), sent_twice);
}

#[tokio::test(start_paused = true)]
async fn a_secret_that_cannot_be_written_keeps_the_password_from_the_service() {
    let rig = Rig::of_logins();
    rig.cluster.state().secret_webhook = Some(|write| Some(ApiError::Refused(format!("no: {:?}", write.data))));
    rig.login(ANN, json!({}));
    seconds(10).await;
    assert_eq!((rig.reason(LOGIN, ANN), log().len()), ("Rejected".into(), 0));
    assert!(rig.message(LOGIN, ANN).contains("its message quotes the Secret, so it is not shown"));
}

#[tokio::test(start_paused = true)]
async fn a_credential_stays_on_record_though_its_password_cannot_be_published() {
    let rig = Rig::of_logins();
    rig.cluster.state().secret_webhook =
        Some(|write| write.data.contains_key("password").then(|| ApiError::Refused("no".into())));
    rig.login(ANN, json!({}));
    seconds(10).await;
    assert!(services().knows(&rig.secret_key(ANN, "pendingPassword").unwrap()));
    rig.cluster.delete(LOGIN, ANN);
    seconds(60).await;
    assert_eq!((entries().len(), rig.reason(LOGIN, ANN)), (0, "Gone".into()));
}

#[tokio::test(start_paused = true)]
async fn a_secret_that_was_made_by_hand_or_for_another_login_is_never_touched() {
    let rig = with_login(json!({})).await;
    rig.password("a", "theirs");
    let before = ["a/login", ANN].map(|name| rig.cluster.get("Secret", name).unwrap().metadata.version());
    for (name, secret) in [("a/bob", "login"), ("a/eve", "ann")] {
        rig.login(name, json!({"writeOutputsTo": {"secret": secret}, "adopt": true}));
        seconds(5).await;
        assert_eq!(rig.reason(LOGIN, name), "Conflict");
        rig.cluster.delete(LOGIN, name);
    }
    seconds(5).await;
    assert_eq!(["a/login", ANN].map(|name| rig.cluster.get("Secret", name).unwrap().metadata.version()), before);
    assert_eq!(entries(), ["ann.1"]);
}

#[tokio::test(start_paused = true)]
async fn a_forged_secret_cannot_reach_an_entry_that_the_object_does_not_hold() {
    let rig = with_login(json!({})).await;
    rig.login("b/other", json!({"user": "ann", "reversed": true}));
    seconds(10).await;
    let forged = json!({"for": "ann.1", "pending": {"slot": "second", "overlaps": true}}).to_string();
    rig.cluster.edit("Secret", ANN, |it| it.metadata.annotations.password_state = Some(forged.into()));
    seconds(10).await;
    ["b/other", ANN].iter().for_each(|secret| rig.assert_works(secret));
}

#[tokio::test(start_paused = true)]
async fn a_secret_that_is_edited_or_deleted_is_made_to_work_again() {
    let rig = with_login(json!({})).await;
    rig.cluster.edit("Secret", ANN, |it| _ = it.data.insert("password".into(), BASE64.encode("restored")));
    seconds(10).await;
    rig.assert_works(ANN);
    assert_eq!(rig.secret_key(ANN, "url").unwrap(), "//ann.1:restored@server");
    rig.cluster.delete("Secret", ANN);
    seconds(10).await;
    rig.assert_works(ANN);
    assert!(!services().knows("restored"));
}

#[tokio::test(start_paused = true)]
async fn a_credential_that_someone_deletes_comes_back_with_the_same_password() {
    let rig = with_login(json!({})).await;
    let password = rig.password_of(ANN);
    services().set_password("ann.1", None);
    seconds(27 * 3600).await;
    assert!(services().knows(&password));
    assert!(rig.events(ANN)[0].starts_with("DriftRepaired"));
}

#[tokio::test(start_paused = true)]
async fn the_password_moves_to_the_secret_that_is_named_now() {
    let rig = with_login(json!({})).await;
    let password = rig.password_of(ANN);
    rig.login(ANN, json!({"writeOutputsTo": {"secret": "moved"}}));
    seconds(10).await;
    assert_eq!(rig.password_of("a/moved"), password);
    assert_eq!((rig.cluster.list("Secret").len(), rig.reason(LOGIN, ANN)), (1, "InSync".into()));
}

#[tokio::test(start_paused = true)]
async fn a_given_password_stays_when_it_is_no_longer_given_and_the_secret_goes_when_it_is_no_longer_named() {
    let rig = Rig::of_logins();
    rig.password("a", "given");
    for spec in [given(), json!({})] {
        rig.login(ANN, spec);
        seconds(30).await;
        assert_eq!((rig.password_of(ANN), rig.reason(LOGIN, ANN)), ("given".into(), "InSync".into()));
    }
    rig.login(ANN, json!({"password": given()["password"], "writeOutputsTo": null}));
    seconds(10).await;
    assert!(rig.cluster.get("Secret", ANN).is_none() && services().knows("given"));
}

#[tokio::test(start_paused = true)]
async fn a_deletion_takes_both_entries_and_the_secret_and_orphan_takes_none() {
    for (policy, left) in [("Delete", (0, 0)), ("Orphan", (2, 1))] {
        let rig = with_login(json!({"every": 100, "overlap": 30, "deletionPolicy": policy})).await;
        seconds(95).await;
        rig.cluster.delete(LOGIN, ANN);
        seconds(10).await;
        assert_eq!(
            ((entries().len(), rig.cluster.list("Secret").len()), rig.reason(LOGIN, ANN)),
            (left, "Gone".into())
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_deletion_needs_no_right_to_secrets_and_the_password_that_it_leaves_is_not_used_again() {
    let rig = with_login(json!({})).await;
    let revoked = rig.password_of(ANN);
    rig.cluster.state().closed_namespace = Some("a");
    rig.cluster.delete(LOGIN, ANN);
    seconds(10).await;
    assert_eq!((entries().len(), rig.reason(LOGIN, ANN)), (0, "Gone".into()));
    rig.cluster.state().closed_namespace = None;
    rig.login(ANN, json!({}));
    seconds(10).await;
    rig.assert_works(ANN);
    assert_ne!(rig.password_of(ANN), revoked);
}

#[tokio::test(start_paused = true)]
async fn a_renamed_object_that_adopts_keeps_the_password() {
    let rig = with_login(overlapping()).await;
    seconds(130).await;
    let password = rig.password_of(ANN);
    let heir = json!({"user": "ann", "writeOutputsTo": {"secret": "ann"}, "adopt": true, "every": 100, "overlap": 30});
    rig.login("a/renamed", heir);
    rig.cluster.delete(LOGIN, ANN);
    seconds(10).await;
    rig.assert_works(ANN);
    assert_eq!((rig.password_of(ANN), rig.reason(LOGIN, "a/renamed")), (password, "InSync".into()));
}

#[tokio::test(start_paused = true)]
async fn an_overlap_takes_no_entry_that_exists_or_that_another_object_holds() {
    let rig = with_login(json!({"reversed": true})).await;
    services().set_password("bob.2", Some("theirs".into()));
    rig.login("b/rival", json!({"user": "ann", "every": 100, "overlap": 30, "adopt": true}));
    rig.login("b/bob", overlapping());
    seconds(200).await;
    assert_eq!(["b/rival", "b/bob"].map(|name| rig.reason(LOGIN, name)), ["Conflict", "AlreadyExists"]);
    assert_eq!(log(), ["Update ann.2"]);
}

#[tokio::test(start_paused = true)]
async fn no_other_object_takes_the_idle_entry_of_an_overlap_until_that_is_given_up() {
    let rig = with_login(overlapping()).await;
    rig.login("b/rival", json!({"user": "ann", "reversed": true, "adopt": true}));
    seconds(10).await;
    assert_eq!(rig.reason(LOGIN, "b/rival"), "Conflict");
    rig.login(ANN, json!({}));
    seconds(10).await;
    ["b/rival", ANN].iter().for_each(|secret| rig.assert_works(secret));
}

#[tokio::test(start_paused = true)]
async fn a_namespace_whose_secrets_are_closed_holds_back_no_other_and_opens_with_no_restart() {
    let rig = Rig::of_logins();
    rig.cluster.state().closed_namespace = Some("b");
    [ANN, "b/bob"].iter().for_each(|name| rig.login(name, json!({})));
    seconds(5).await;
    assert_eq!([ANN, "b/bob"].map(|name| rig.reason(LOGIN, name)), ["InSync", "NotPermitted"]);
    rig.cluster.state().closed_namespace = None;
    seconds(11).await;
    assert_eq!(rig.reason(LOGIN, "b/bob"), "InSync");
}

#[tokio::test(start_paused = true)]
async fn a_generated_secret_that_the_spec_comes_to_read_its_password_from_is_kept() {
    let rig = with_login(json!({})).await;
    let password = rig.password_of(ANN);
    rig.cluster.apply(LOGIN, ANN, json!({"user": "ann", "password": {"name": "ann", "key": "password"}}));
    seconds(120).await;
    assert_eq!((rig.reason(LOGIN, ANN), rig.password_of(ANN)), ("InSync".into(), password));
    rig.assert_works(ANN);
}

#[tokio::test(start_paused = true)]
async fn a_password_in_the_second_entry_outlasts_the_loss_of_the_record_and_ends_with_the_next_rotation() {
    let rig = with_login(json!({"every": 100, "overlap": 30, "deletionPolicy": "Orphan"})).await;
    seconds(130).await;
    let password = rig.password_of(ANN);
    rig.cluster.delete(LOGIN, ANN);
    seconds(60).await;
    rig.login(ANN, json!({}));
    seconds(60).await;
    assert_eq!((rig.reason(LOGIN, ANN), entries()), ("AlreadyExists".into(), vec!["ann.2".to_owned()]));
    rig.login(ANN, json!({"adopt": true}));
    seconds(60).await;
    assert_eq!((rig.reason(LOGIN, ANN), rig.password_of(ANN)), ("InSync".into(), password));
    rig.assert_works(ANN);
    rig.rotate(ANN, "leak");
    seconds(60).await;
    assert_eq!(entries(), ["ann.1"]);
}

#[tokio::test(start_paused = true)]
async fn a_lost_second_entry_is_not_taken_back_from_an_object_that_has_adopted_it() {
    let rig = with_login(json!({"every": 100, "overlap": 30, "deletionPolicy": "Orphan"})).await;
    seconds(130).await;
    rig.cluster.delete(LOGIN, ANN);
    seconds(60).await;
    rig.login("b/other", json!({"user": "ann", "reversed": true, "adopt": true}));
    seconds(60).await;
    rig.login(ANN, json!({"adopt": true}));
    seconds(60).await;
    rig.rotate(ANN, "leak");
    seconds(60).await;
    [ANN, "b/other"].iter().for_each(|secret| rig.assert_works(secret));
}
