//! What the service says about one entry blocks no other, whatever the status code.

use serde_json::json;

use crate::engine::testing::{Rig, kinds::LASTING, seconds, services};

#[tokio::test(start_paused = true)]
async fn a_revocation_lands_beside_an_entry_that_always_fails() {
    for (code, ..) in LASTING {
        for gap in [0, 1, 30, 3600] {
            let rig = Rig::new();
            rig.member("a/old", &["x"]);
            seconds(30).await;
            rig.member("b/bad", &[code]);
            seconds(gap).await;
            rig.cluster.delete("Member", "a/old");
            seconds(5).await;
            assert!(services().entries("policy").is_empty(), "{code}, {gap} s later");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn grants_land_beside_an_entry_that_always_fails_and_only_its_object_says_so() {
    for (code, _, reason) in LASTING {
        let rig = Rig::new();
        rig.member("b/bad", &[code]);
        (0..20).for_each(|n| rig.member(&format!("a/{n}"), &[&format!("good-{n}")]));
        seconds(60).await;
        assert_eq!(rig.reason("Member", "b/bad"), reason.to_string(), "{code}");
        (0..20).for_each(|n| assert_eq!(rig.reason("Member", &format!("a/{n}")), "InSync", "{n} beside {code}"));
    }
}

#[tokio::test(start_paused = true)]
async fn an_object_whose_entry_always_fails_can_be_deleted() {
    for (code, ..) in LASTING {
        let rig = Rig::new();
        rig.member("b/bad", &[code, "x"]);
        seconds(60).await;
        rig.cluster.delete("Member", "b/bad");
        seconds(30).await;
        assert_eq!(rig.reason("Member", "b/bad"), "Gone", "{code}");
        assert!(services().entries("policy").is_empty(), "{code}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_denied_entry_is_not_tried_again_in_the_batch_of_another() {
    let rig = Rig::new();
    rig.member("b/bad", &["error-403"]);
    seconds(30).await;
    rig.request("Member", "b/bad", "again");
    rig.member("a/good", &["x"]);
    seconds(1).await;
    assert_eq!(rig.reason("Member", "a/good"), "InSync");
    assert_eq!(services().write_calls, 3);
}

#[tokio::test(start_paused = true)]
async fn a_provider_that_may_write_nothing_is_not_tried_entry_by_entry() {
    let rig = Rig::new();
    rig.provider("default", json!({"readOnly": true}));
    (0..50).for_each(|n| rig.member(&format!("a/{n}"), &[&format!("good-{n}")]));
    seconds(400).await;
    assert_eq!(rig.reason("Member", "a/49"), "PermissionDenied");
    assert!(services().reads <= 4, "{} reads", services().reads);
}

#[tokio::test(start_paused = true)]
async fn a_deletion_does_not_wait_for_another_objects_edit_that_always_fails() {
    let rig = Rig::new();
    ["a/one", "b/two"].iter().for_each(|name| rig.member(name, &["x"]));
    seconds(30).await;
    rig.member("b/two", &["error-500"]);
    rig.cluster.delete("Member", "a/one");
    seconds(30).await;
    assert_eq!(rig.reason("Member", "a/one"), "Gone");
    rig.member("b/two", &["y"]);
    seconds(1).await;
    assert_eq!(services().entries("policy"), ["y"]);
}
