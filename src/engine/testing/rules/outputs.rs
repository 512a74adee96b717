use serde_json::json;

use crate::engine::testing::{Rig, seconds};

async fn with_outputs_in(rig: &Rig, config_map: &str) {
    rig.thing("a/one", json!({"writeOutputsTo": {"configMap": config_map}}));
    seconds(5).await;
}

fn config_maps(rig: &Rig) -> Vec<String> {
    rig.cluster.list("ConfigMap").into_iter().map(|(name, it)| format!("{name} {:?}", it.data)).collect()
}

#[tokio::test(start_paused = true)]
async fn outputs_move_to_the_config_map_that_is_named_now() {
    let rig = Rig::new();
    with_outputs_in(&rig, "first").await;
    assert_eq!(config_maps(&rig), [r#"a/first {"id": "0"}"#]);
    with_outputs_in(&rig, "second").await;
    assert_eq!(config_maps(&rig), [r#"a/second {"id": "0"}"#]);
}

#[tokio::test(start_paused = true)]
async fn a_config_map_of_another_is_never_written() {
    let rig = Rig::new();
    rig.cluster.apply("ConfigMap", "a/theirs", json!(null));
    with_outputs_in(&rig, "theirs").await;
    assert_eq!(rig.reason("Thing", "a/one"), "Conflict");
    assert_eq!(config_maps(&rig), ["a/theirs {}"]);
}
