//! Nothing here may need a drift check, so each test ends long before the first.

use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;

use super::acls;
use crate::{
    api::Reason,
    engine::testing::{Rig, seconds, services},
};

/// Makes `second` happen at every moment of the pass that `first` starts, each time on a new rig.
async fn at_every_moment(first: impl Fn(&Rig), second: impl Fn(&Rig), check: impl Fn(&Rig, u64)) {
    for milliseconds in (0..400).step_by(5) {
        fastrand::seed(milliseconds);
        let rig = Rig::new();
        seconds(1).await;
        rig.cluster.state().latency = Duration::from_millis(50);
        first(&rig);
        sleep(Duration::from_millis(milliseconds)).await;
        second(&rig);
        seconds(10).await;
        check(&rig, milliseconds);
    }
}

fn login(rig: &Rig) {
    rig.cluster.apply("Topic", "a/one", json!({"name": "orders", "password": {"name": "login", "key": "password"}}));
}

#[tokio::test(start_paused = true)]
async fn a_secret_that_arrives_during_a_status_write_wakes_its_object() {
    let check = |rig: &Rig, at| assert_eq!(rig.reason("Topic", "a/one"), "InSync", "at {at} ms");
    at_every_moment(login, |rig| rig.password("a", "first"), check).await;
}

#[tokio::test(start_paused = true)]
async fn a_password_that_changes_during_a_pass_is_written() {
    let first = |rig: &Rig| {
        rig.password("a", "first");
        login(rig);
    };
    let check = |_: &Rig, at| assert_eq!(services().topics["orders"].password.as_deref(), Some("second"), "at {at} ms");
    at_every_moment(first, |rig| rig.password("a", "second"), check).await;
}

#[tokio::test(start_paused = true)]
async fn a_namespace_that_is_admitted_during_a_status_write_wakes_its_objects() {
    let first = |rig: &Rig| {
        rig.admit("a", false);
        rig.acl("a/one", &["x"]);
    };
    at_every_moment(first, |rig| rig.admit("a", true), |_, at| assert_eq!(acls(), ["x"], "at {at} ms")).await;
}

#[tokio::test(start_paused = true)]
async fn a_provider_that_appears_during_a_status_write_wakes_its_objects() {
    let first = |rig: &Rig| {
        rig.acl("b/anchor", &["anchor"]);
        rig.cluster.apply("Acl", "a/one", json!({"entries": ["x"], "providerRef": {"name": "late"}}));
    };
    let check = |_: &Rig, at| assert_eq!(acls(), ["anchor", "x"], "at {at} ms");
    at_every_moment(first, |rig| rig.provider("late", json!({})), check).await;
}

#[tokio::test(start_paused = true)]
async fn a_provider_recovers_once_nothing_reads_its_failing_target() {
    let suspend = |rig: &Rig| rig.cluster.set("Acl", "a/one", "suspend", true);
    let ways: [&dyn Fn(&Rig); 2] = [&suspend, &|rig| rig.admit("a", false)];
    for stop_reading in ways {
        let rig = Rig::new();
        services().unreadable = Some(Reason::Retrying);
        rig.acl("a/one", &["x"]);
        seconds(100).await;
        assert_eq!(rig.reason("ModelProvider", "default"), "Retrying");
        stop_reading(&rig);
        seconds(2).await;
        assert_eq!(rig.reason("ModelProvider", "default"), "InSync");
    }
}

#[tokio::test(start_paused = true)]
async fn an_object_takes_a_resource_as_soon_as_its_holder_lets_go() {
    let rig = Rig::new();
    rig.cluster.apply("Topic", "a/holder", json!({"name": "orders"}));
    seconds(10).await;
    rig.cluster.apply("Topic", "b/heir", json!({"name": "orders", "adopt": true}));
    seconds(10).await;
    assert_eq!(rig.reason("Topic", "b/heir"), "Conflict");
    rig.cluster.set("Topic", "a/holder", "managementPolicy", "Observe");
    seconds(2).await;
    assert_eq!(rig.reason("Topic", "b/heir"), "InSync");
}
