//! Lists and watches that are slow, hang or fail.

use std::time::Duration;

use crate::{
    api_gate::{ApiGate, Interruption, Obstacle},
    fault_support::*,
    support::*,
};

const SYNCED: &str = r#"moorline_watch_synced{family="google",resource="spannerdatabaseiammembers"}"#;

/// An operator that is ready, with its watch on members open.
fn watching(name: &'static str) -> (Team, ApiGate, Probes) {
    let (team, gate) = gated_team(name);
    let probes = start_with_probes(&team);
    team.until("the watch", || gate.open_watches(ALL_MEMBERS) == 1);
    wait_for_readyz(&team, &probes, 200);
    (team, gate, probes)
}

#[track_caller]
fn wait_for_readyz(team: &Team, probes: &Probes, expected: u16) {
    team.eventually(&format!("/readyz to answer {expected}"), || {
        let (status, body) = probes.get("/readyz");
        anyhow::ensure!(status == expected, "{status} {body:?}");
        Ok(())
    });
}

fn hang_the_next_list(gate: &ApiGate) {
    gate.always("GET", ALL_MEMBERS, Obstacle::Hang);
    gate.interrupt(ALL_MEMBERS, Interruption::Expire);
}

fn refuse_the_next_watches(gate: &ApiGate, status: u16) {
    gate.always("WATCH", ALL_MEMBERS, Obstacle::Refuse(status));
    gate.interrupt(ALL_MEMBERS, Interruption::End);
}

#[test]
fn a_revocation_lands_though_the_pages_of_another_kind_together_outlast_the_timeout() {
    let (team, gate) = gated_team("slow-pages");
    // One more than a page holds.
    let suspended = with(bucket_member("bob"), json!({"suspend": true}));
    let others = (0..251).map(|number| team.manifest(BUCKET_MEMBER, &format!("other-{number}"), suspended.clone()));
    team.apply_all(&Vec::from_iter(others));
    team.bed.start(&[]);
    team.reach(MEMBER, "one", member("ann"), "InSync");
    gate.always("GET", "/v1alpha1/googleiammembers", Obstacle::Delay(Duration::from_secs(8)));
    team.delete(MEMBER, "one");
    assert!(!team.grants("ann"));
}

#[test]
fn a_list_that_hangs_is_begun_again() {
    let (team, gate) = gated_team("hung-list");
    gate.once("GET", ALL_MEMBERS, Obstacle::Hang);
    team.bed.start(&[]);
    team.reach(MEMBER, "one", member("ann"), "InSync");
    assert!(gate.calls("GET", ALL_MEMBERS) >= 2);
}

#[test]
fn the_process_is_not_ready_while_it_lists_again() {
    let (team, gate, probes) = watching("listing-ready");
    hang_the_next_list(&gate);
    wait_for_readyz(&team, &probes, 503);
    gate.heal(ALL_MEMBERS);
    wait_for_readyz(&team, &probes, 200);
}

#[test]
fn the_process_is_not_ready_while_a_watch_fails() {
    let (team, gate, probes) = watching("failing-ready");
    refuse_the_next_watches(&gate, 403);
    wait_for_readyz(&team, &probes, 503);
    gate.heal(ALL_MEMBERS);
    wait_for_readyz(&team, &probes, 200);
}

#[test]
fn the_gauge_shows_which_watch_lists_again() {
    let (team, gate, probes) = watching("listing-gauge");
    hang_the_next_list(&gate);
    wait_for_metric(&team, &probes, SYNCED, 0.0);
    assert_eq!(probes.metric(r#"moorline_watch_synced{family="google",resource="googleiammembers"}"#), Some(1.0));
    gate.heal(ALL_MEMBERS);
    wait_for_metric(&team, &probes, SYNCED, 1.0);
}

#[test]
fn the_gauge_shows_a_watch_that_fails() {
    let (team, gate, probes) = watching("failing-gauge");
    refuse_the_next_watches(&gate, 403);
    wait_for_metric(&team, &probes, SYNCED, 0.0);
    gate.heal(ALL_MEMBERS);
    wait_for_metric(&team, &probes, SYNCED, 1.0);
}

#[track_caller]
fn assert_lists_again_after(name: &'static str, status: u16) {
    let (team, gate, _) = watching(name);
    let lists = gate.calls("GET", ALL_MEMBERS);
    refuse_the_next_watches(&gate, status);
    team.until("a new list", || gate.calls("GET", ALL_MEMBERS) > lists);
    gate.heal(ALL_MEMBERS);
    team.reach(MEMBER, "one", member("ann"), "InSync");
}

#[test]
fn a_watch_that_is_answered_with_410_leads_to_a_new_list() {
    assert_lists_again_after("watch-gone", 410);
}

#[test]
fn a_watch_that_is_forbidden_leads_to_a_new_list() {
    assert_lists_again_after("watch-forbidden", 403);
}

#[test]
fn a_list_that_keeps_failing_is_tried_less_and_less_often() {
    let (team, gate, _) = watching("list-pauses");
    gate.always("GET", ALL_MEMBERS, Obstacle::Refuse(500));
    assert_backs_off(&team, || gate.interrupt(ALL_MEMBERS, Interruption::Expire), || gate.calls("GET", ALL_MEMBERS));
}

/// Each list in between succeeds, which must not set the pause back.
#[test]
fn a_watch_that_keeps_failing_is_tried_less_and_less_often() {
    let (team, gate, _) = watching("watch-pauses");
    assert_backs_off(&team, || refuse_the_next_watches(&gate, 403), || gate.calls("WATCH", ALL_MEMBERS));
}

#[test]
fn a_list_whose_pages_are_too_slow_is_begun_again_with_smaller_ones() {
    let (team, gate) = gated_team("large-pages");
    gate.always("GET", &format!("{ALL_MEMBERS}?&limit=250"), Obstacle::Hang);
    team.bed.start(&[]);
    team.reach(MEMBER, "one", member("ann"), "InSync");
    assert_eq!(gate.calls("GET", &format!("{ALL_MEMBERS}?&limit=250")), 1);
}
