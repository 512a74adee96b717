//! `moorline plan` shows all that the operator will do to a resource, and what it will refuse.

use super::*;
use crate::cli::offline;

impl Team {
    /// Each item of the plan, as its action and the fields that differ. A destructive action is in capitals.
    fn planned(&self, manifests: &[Value], options: &[&str]) -> Vec<String> {
        let line = |item: &Value| {
            let action = item["action"].as_str().unwrap();
            let action = if item["destructive"] == true { action.to_uppercase() } else { action.to_owned() };
            let fields = item["differences"].as_array().unwrap().iter().map(|it| it["field"].as_str().unwrap());
            Vec::from_iter([action.as_str()].into_iter().chain(item["reason"].as_str()).chain(fields)).join(" ")
        };
        self.plan(manifests, &[options, &["-o", "json"]].concat()).items().iter().map(line).collect()
    }

    /// The plan for an edit of an object that is Ready.
    fn planned_edit(&self, kind: &str, spec: Value, edit: Value) -> Vec<String> {
        self.reach(kind, self.name, spec.clone(), "InSync");
        self.planned(&[self.manifest(kind, self.name, with(spec, edit))], &[])
    }
}

/// The plan for six new tables, a statement that drops one, and a last table.
fn statements(name: &'static str, allow_data_loss: bool) -> Vec<String> {
    let team = team(name);
    team.apply("SpannerInstance", "main", example_spec("SpannerInstance"));
    let mut statements = Vec::from_iter((0..8).map(|n| format!("CREATE TABLE T{n} (Id INT64) PRIMARY KEY (Id)")));
    statements[6] = "DROP TABLE T0".into();
    let edit = json!({"extraStatements": statements, "allowDataLoss": allow_data_loss});
    let planned = team.planned_edit("SpannerDatabase", json!({"instanceRef": {"name": "main"}}), edit);
    assert_eq!(planned[..6], Vec::from_iter((0..6).map(|n| format!("update extraStatements[{n}]"))));
    planned[6..].to_vec()
}

#[test]
fn every_new_statement_shows_and_one_that_drops_data_is_destructive() {
    assert_eq!(statements("strict-plan-drop", true), ["UPDATE extraStatements[6]", "update extraStatements[7]"]);
}

#[test]
fn a_late_statement_that_needs_approval_is_refused_and_those_after_it_wait() {
    assert_eq!(
        statements("strict-plan-unasked", false),
        ["refuse ApprovalNeeded extraStatements[6]", "wait extraStatements[7]"]
    );
}

#[test]
fn a_change_that_waits_for_another_shows_after_it() {
    let policy =
        |period: u32, is_locked: bool| json!({"retentionPolicy": {"retentionPeriod": period, "isLocked": is_locked}});
    assert_eq!(
        team("strict-plan-lock").planned_edit(BUCKET, policy(6000, false), policy(60, true)),
        ["update retentionPolicy.retentionPeriod", "update retentionPolicy.isLocked"]
    );
}

#[test]
fn a_change_that_needs_approval_is_refused_beside_one_that_is_sent() {
    let edit = json!({"settings": {"tier": "db-custom-4-15360", "userLabels": {"team": "ops"}}});
    assert_eq!(
        team("strict-plan-restart").planned_edit(SQL, example_spec(SQL), edit),
        ["update settings.userLabels.team", "refuse ApprovalNeeded settings.tier"]
    );
}

#[test]
fn an_update_is_destructive_only_if_a_list_loses_an_item() {
    let team = team("strict-plan-items");
    let access = |users: &[&str]| {
        let entries = users.iter().map(|user| json!({"role": "OWNER", "userByEmail": format!("{user}@example.com")}));
        json!({"name": "sales", "access": Value::from_iter(entries)})
    };
    for (users, planned) in [(&["ann", "bob"][..], "update access"), (&["bob"], "UPDATE access")] {
        assert_eq!(team.planned_edit("BigQueryDataset", access(&["ann"]), access(users)), [planned]);
    }
}

#[test]
fn a_referent_is_deleted_once_its_referrer_has_been_pointed_elsewhere() {
    let team = team("strict-plan-repoint");
    let subscription = |topic: &str| {
        let spec = json!({"topicRef": {"name": "orders"}, "deadLetterPolicy": {"deadLetterTopicRef": {"name": topic}}});
        team.manifest("PubSubSubscription", "billing", spec)
    };
    let topic = |name| team.manifest(PUBSUB_TOPIC, name, json!({"deletionPolicy": "Delete"}));
    let old = with(topic("older"), json!({"metadata": {"labels": {"app": "shop"}}}));
    team.apply_all(&[topic("orders"), old, topic("newer"), subscription("older")]);
    team.wait("PubSubSubscription", "billing", "InSync");
    team.wait(PUBSUB_TOPIC, "newer", "InSync");
    let prune = ["--prune", "--selector", "app=shop"];
    assert_eq!(team.planned(&[subscription("older")], &prune), ["wait InUse"]);
    assert_eq!(team.planned(&[subscription("newer")], &prune), ["update deadLetterPolicy.deadLetterTopic", "DELETE"]);
}

#[test]
fn a_resource_that_cannot_be_read_is_unknown() {
    let team = team("strict-plan-unread");
    let buckets = ["strict-plan-one", "strict-plan-two"];
    buckets.iter().for_each(|name| drop(team.reach(BUCKET, name, json!({}), "InSync")));
    let files = buckets.map(|name| team.manifest(BUCKET, name, json!({})));
    for status in [503, 403] {
        team.google.inject(Fault::always("GET /storage/", Effect::Error(status, "Not now.".into())));
        team.plan(&files, &[]).exits(2).says(&["? unknown", "Not now.", "2 that could not be read"]);
        team.google.heal();
    }
}

#[test]
fn a_kind_that_is_not_installed_is_refused() {
    let team = Team::new("plan-uninstalled");
    let topic = team.manifest(PUBSUB_TOPIC, "orders", json!({}));
    team.plan(&[topic], &[]).exits(1).says(&["! refuse", "PubSubTopic has no CRD", "googleServices"]);
}

#[test]
fn with_no_provider_in_the_files_a_referents_project_is_not_held_against_its_referrer() {
    let files = |project: Value| {
        let object = |kind: &str, spec| json!({"apiVersion": "moorline.dev/v1alpha1", "kind": kind, "metadata": {"name": "main"}, "spec": spec});
        providers::list(&[
            object("SpannerInstance", with(example_spec("SpannerInstance"), json!({"project": project}))),
            object("SpannerDatabase", json!({"project": "acme-prod", "instanceRef": {"name": "main"}})),
        ])
    };
    offline(&["validate", "-f", "-"], files(Value::Null)).exits(0);
    offline(&["validate", "-f", "-"], files("acme-test".into())).exits(1).says(&["Make them agree"]);
}
