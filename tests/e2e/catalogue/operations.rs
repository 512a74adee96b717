//! Long operations, locks, parts, and refusals that pass.

use super::*;

const INTERFACE: &str = "ComputeRouterInterface";

#[test]
fn the_databases_of_one_sql_instance_take_turns() {
    let team = team("strict-ops-turns");
    team.reach(SQL, "main", example_spec(SQL), "InSync");
    let names = ["a", "b", "c", "d", "e", "f"];
    team.edit(SQL, "main", json!({"settings": {"dataDiskSizeGb": 30}}));
    team.apply_all(&names.map(|name| team.manifest("SqlDatabase", name, json!({"instance": "main"}))));
    names.iter().for_each(|name| _ = team.wait("SqlDatabase", name, "InSync"));
    team.wait(SQL, "main", "InSync");
    assert_eq!(Vec::from_iter(failures(team.google.calls()).into_iter().filter(|it| it.ends_with("409"))), NONE);
}

/// Its interfaces wait for the router, so they all meet in one pass.
fn interfaces(team: &Team, specs: &[(&str, Value)]) {
    let interface = |(name, spec): &(&str, Value)| {
        team.manifest(INTERFACE, name, with(spec.clone(), json!({"routerRef": {"name": "edge"}})))
    };
    team.apply_all(&specs.iter().map(interface).collect::<Vec<_>>());
    specs.iter().for_each(|(name, _)| _ = team.wait(INTERFACE, name, "DependencyMissing"));
    team.apply(NETWORK, "edge", json!({}));
    team.apply("ComputeRouter", "edge", example_spec("ComputeRouter"));
}

fn range(n: u8) -> Value {
    json!({"ipRange": format!("169.254.{n}.1/30")})
}

#[test]
fn the_interfaces_of_a_router_share_one_write() {
    let team = team("strict-ops-parts");
    interfaces(&team, &[("a", range(1)), ("b", range(2)), ("c", range(3))]);
    ["a", "b", "c"].iter().for_each(|name| _ = team.wait(INTERFACE, name, "InSync"));
    assert_eq!(matching(team.google.calls(), "PATCH").len(), 1);
}

#[test]
fn one_bad_interface_holds_up_no_other() {
    let team = team("strict-ops-bad-part");
    interfaces(&team, &[("a", range(1)), ("bad", json!({"subnetwork": "nowhere"})), ("c", range(3))]);
    ["a", "c"].iter().for_each(|name| _ = team.wait(INTERFACE, name, "InSync"));
    team.wait_saying(INTERFACE, "bad", "DependencyMissing", "nowhere");
}

#[test]
fn a_router_and_its_interfaces_leave_what_is_not_theirs() {
    let team = team("strict-ops-foreign");
    interfaces(&team, &[("ours", range(1))]);
    team.wait(INTERFACE, "ours", "InSync");
    let mut all = team.remote("ComputeRouter", "edge")["interfaces"].as_array().unwrap().clone();
    all.push(with(range(2), json!({"name": "theirs"})));
    team.ask(Method::PATCH, "/compute/v1/projects/{}/regions/us-central1/routers/edge", json!({"interfaces": all}));
    team.edit("ComputeRouter", "edge", json!({"description": "Other"}));
    team.delete(INTERFACE, "ours");
    team.wait("ComputeRouter", "edge", "InSync");
    assert!(has_part(
        &team.remote("ComputeRouter", "edge"),
        &json!({"description": "Other", "interfaces": [{"name": "theirs"}]})
    ));
}

#[test]
fn a_deletion_that_stays_in_use_stalls_names_the_user_and_goes_on_trying() {
    let team = team("strict-ops-in-use");
    team.reach(NETWORK, "main", json!({}), "InSync");
    let subnetworks = "/compute/v1/projects/{}/regions/us-central1/subnetworks";
    team.ask(
        Method::POST,
        subnetworks,
        json!({"name": "theirs", "network": "global/networks/main", "ipCidrRange": "10.0.0.0/24"}),
    );
    team.begin_delete(NETWORK, "main");
    team.wait_saying(NETWORK, "main", "InUse", "subnetworks/theirs");
    assert_contains(
        message(&team.wait_saying(NETWORK, "main", "Rejected", "subnetworks/theirs")),
        "deletionPolicy: Orphan",
    );
    team.ask(Method::DELETE, &format!("{subnetworks}/theirs"), Value::Null);
    team.gone(NETWORK, "main");
}

#[test]
fn a_link_by_name_waits_for_what_it_names() {
    let team = team("strict-ops-by-name");
    team.reach(
        "ComputeSubnetwork",
        "data",
        json!({"network": "later", "ipCidrRange": "10.0.0.0/24"}),
        "DependencyMissing",
    );
    team.apply(NETWORK, "later", json!({}));
    team.wait("ComputeSubnetwork", "data", "InSync");
}

#[test]
fn an_api_that_is_not_enabled_yet_is_waited_for() {
    let team = team("strict-ops-disabled");
    let words = "Cloud Pub/Sub API has not been used in project 1 before or it is disabled.";
    team.google.inject(Fault::always("/topics", Effect::Error(403, words.into())));
    team.reach(PUBSUB_TOPIC, "orders", json!({}), "DependencyMissing");
    team.google.heal();
    team.wait(PUBSUB_TOPIC, "orders", "InSync");
}

#[test]
fn a_failed_operation_is_not_repeated_until_the_spec_changes() {
    let team = team("strict-ops-failed");
    team.reach(NETWORK, "main", json!({}), "InSync");
    team.google.service().resources.fail_next_operation(400, "That size will not do.");
    team.edit(NETWORK, "main", json!({"mtu": 1500}));
    team.wait_saying(NETWORK, "main", "OperationFailed", "That size will not do");
    team.edit(NETWORK, "main", json!({"mtu": 1600}));
    team.wait(NETWORK, "main", "InSync");
    assert_eq!(matching(team.google.calls(), "PATCH").len(), 2);
}

#[test]
fn one_entrys_long_operation_holds_up_no_other() {
    let team = team("strict-ops-side");
    team.google.service().resources.hold_operations();
    team.reach(NETWORK, "slow", json!({}), "Creating");
    team.reach(NETWORK, "next", json!({}), "Creating");
    team.until("both to be under way", || team.google.service().resources.running_operations() == 2);
}

#[test]
fn a_new_account_that_reads_as_absent_for_a_while_is_still_ours() {
    let team = team("strict-ops-lag");
    // Longer than the operator takes a read to be stale.
    team.google.service().resources.read_lag = std::time::Duration::from_secs(8);
    team.reach("IamServiceAccount", "checkout", json!({}), "InSync");
    team.delete("IamServiceAccount", "checkout");
    assert_eq!(team.in_google(), NONE);
}
