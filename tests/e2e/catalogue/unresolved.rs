//! A resource that is held while one of its references has no value.

use super::*;

const FIREWALL: &str = "ComputeFirewall";

/// Returns the rule as it is while the edit's reference is unresolved.
fn edited_firewall(name: &'static str, before: Value, edit: Value) -> Value {
    let team = team(name);
    team.apply(NETWORK, "web", json!({}));
    ["primary", "second"].iter().for_each(|name| team.apply("IamServiceAccount", name, json!({})));
    team.reach(FIREWALL, "rule", with(example_spec(FIREWALL), before), "InSync");
    team.edit(FIREWALL, "rule", edit);
    team.wait(FIREWALL, "rule", "DependencyMissing");
    team.request(FIREWALL, "rule");
    team.until("its operations to end", || team.google.service().resources.running_operations() == 0);
    team.remote(FIREWALL, "rule")
}

#[test]
fn a_firewall_keeps_its_old_target_until_the_new_one_resolves() {
    let edit = json!({"targetTags": null, "targetServiceAccountRefs": [{"name": "not-yet"}]});
    assert_eq!(edited_firewall("strict-wait-target", json!({}), edit)["targetTags"], json!(["web"]));
}

#[test]
fn new_ports_are_not_opened_to_the_old_sources() {
    let edit = json!({
        "sourceRanges": null, "sourceServiceAccountRefs": [{"name": "not-yet"}], "targetTags": null,
        "allowed": [{"IPProtocol": "tcp", "ports": [22]}],
    });
    assert_eq!(edited_firewall("strict-wait-ports", json!({}), edit)["allowed"][0]["ports"][0], "443");
}

#[test]
fn a_source_that_is_taken_out_goes_while_another_is_unresolved() {
    let sources =
        |names: [&str; 2]| json!({"targetTags": null, "sourceServiceAccountRefs": names.map(|it| json!({"name": it}))});
    let rule = edited_firewall("strict-wait-source", sources(["primary", "second"]), sources(["primary", "not-yet"]));
    assert_eq!(rule["sourceServiceAccounts"], json!(["primary@strict-wait-source.iam.gserviceaccount.com"]));
}

#[test]
fn a_datasets_entry_that_is_taken_out_goes_while_its_successor_is_unresolved() {
    const DATASET: &str = "BigQueryDataset";
    let team = team("strict-wait-dataset");
    team.reach(DATASET, "sales", json!({}), "InSync");
    team.reach(DATASET, "sales", json!({"access": [{"role": "READER", "userByEmail": "al@example.com"}]}), "InSync");
    team.edit(DATASET, "sales", json!({"access": [{"role": "READER", "userByEmailRef": {"name": "not-yet"}}]}));
    team.wait(DATASET, "sales", "DependencyMissing");
    team.until("the entry to go", || !team.remote(DATASET, "sales")["access"].to_string().contains("al@"));
}
