//! Objects whose names are as long as the API server allows.

use crate::{fault_support::*, support::*};

#[test]
fn an_object_with_the_longest_name_gets_events() {
    let team = connected_team(Bed::shared(), "long-names");
    // Wherever an event's name cuts them short, one of the two ends in a dash, which no part of a name may.
    for name in ["a-".repeat(126) + "a", "b".to_owned() + &"b-".repeat(125) + "bb"] {
        assert_eq!(name.len(), 253);
        team.reach(MEMBER, &name, with(member("ann"), json!({"database": "forbidden"})), "PermissionDenied");
        team.until("its event", || {
            let events: Vec<Value> = serde_json::from_str(&team.events()).unwrap();
            events.iter().any(|event| event["regarding"]["name"] == name && event["reason"] == "PermissionDenied")
        });
    }
}
