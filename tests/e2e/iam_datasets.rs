//! Grants on a BigQuery dataset, whose list `access` is its policy.

use testbed::tofu::Tofu;

use crate::{cli::run, iam::IAM_MEMBER, support::*};

const VIEWER: &str = "roles/bigquery.dataViewer";

fn path(team: &Team) -> String {
    format!("/bigquery/v2/projects/{}/datasets", team.name)
}

fn owners() -> Value {
    json!({"role": "OWNER", "specialGroup": "projectOwners"})
}

fn view() -> Value {
    json!({"view": {"projectId": "reports", "datasetId": "daily", "tableId": "totals"}})
}

fn ask(team: &Team, method: Method, rest: &str, body: Value) -> Value {
    let reply = team.google.ask(method, &format!("{}{rest}?accessPolicyVersion=3", path(team)), body).unwrap();
    assert_eq!(reply.status, 200, "{}", reply.body);
    reply.body
}

fn with_dataset(name: &'static str) -> Team {
    let team = Team::new(name);
    let dataset =
        json!({"datasetReference": {"datasetId": "sales"}, "description": "Kept", "access": [owners(), view()]});
    ask(&team, Method::POST, "", dataset);
    team
}

#[track_caller]
fn assert_access(team: &Team, expected: &[Value]) {
    let dataset = ask(team, Method::GET, "/sales", Value::Null);
    let sorted = |entries: &[Value]| std::collections::BTreeSet::from_iter(entries.iter().map(Value::to_string));
    assert_eq!(sorted(dataset["access"].as_array().unwrap()), sorted(expected));
    assert_eq!(dataset["description"], "Kept");
}

fn on_sales(team: &Team, spec: Value) -> Value {
    with(spec, json!({"resource": format!("//bigquery.googleapis.com/projects/{}/datasets/sales", team.name)}))
}

fn viewer(team: &Team, member: &str) -> Value {
    on_sales(team, json!({"role": VIEWER, "member": member}))
}

fn ann() -> Value {
    json!({"role": "READER", "userByEmail": "ann@example.com"})
}

#[test]
fn every_type_of_member_is_granted_once_and_revoked() {
    let team = with_dataset("dataset-members");
    let members = [
        "user:ann@example.com",
        "serviceAccount:etl@other.iam.gserviceaccount.com",
        "serviceAccount:other.svc.id.goog[shop/etl]",
        "group:ops@example.com",
        "domain:example.com",
        "projectViewer:dataset-members",
        "allAuthenticatedUsers",
        "allUsers",
    ];
    team.reach("GoogleIamBinding", "all", on_sales(&team, json!({"role": VIEWER, "members": members})), "InSync");
    team.request("GoogleIamBinding", "all");
    assert_eq!(matching(team.google.calls(), "PATCH").len(), 1);
    assert_eq!(ask(&team, Method::GET, "/sales", Value::Null)["access"].as_array().unwrap().len(), members.len() + 2);
    team.delete("GoogleIamBinding", "all");
    assert_access(&team, &[owners(), view()]);
}

#[test]
fn a_self_link_and_a_full_name_share_one_grant() {
    let team = with_dataset("dataset-link");
    let link = json!({"resource": format!("https://bigquery.googleapis.com{}/sales", path(&team))});
    team.reach(IAM_MEMBER, "one", viewer(&team, "user:ann@example.com"), "InSync");
    team.reach(IAM_MEMBER, "two", with(viewer(&team, "user:Ann@example.com"), link), "InSync");
    team.delete(IAM_MEMBER, "one");
    assert_access(&team, &[owners(), view(), ann()]);
}

#[test]
fn a_conditional_grant_outlasts_the_plain_one() {
    let (team, condition) =
        (with_dataset("dataset-condition"), json!({"condition": {"title": "t", "expression": "true"}}));
    team.reach(IAM_MEMBER, "limited", with(viewer(&team, "user:ann@example.com"), condition.clone()), "InSync");
    team.reach(IAM_MEMBER, "plain", viewer(&team, "user:ann@example.com"), "InSync");
    team.delete(IAM_MEMBER, "plain");
    assert_access(&team, &[owners(), view(), with(ann(), condition)]);
}

#[test]
fn a_whole_policy_removes_other_grants_and_keeps_the_views() {
    let team = with_dataset("dataset-policy");
    let policy = json!({"adopt": true, "bindings": [{"role": VIEWER, "members": ["user:ann@example.com"]}]});
    team.reach("GoogleIamPolicy", "whole", on_sales(&team, policy), "InSync");
    assert_access(&team, &[view(), ann()]);
}

#[test]
fn an_entry_that_someone_adds_between_the_read_and_the_write_is_kept() {
    let (team, theirs) = (with_dataset("dataset-race"), json!({"role": "WRITER", "groupByEmail": "ops@example.com"}));
    team.google.inject(Fault::once("PATCH", Effect::Slow(3000)));
    team.apply(IAM_MEMBER, "one", viewer(&team, "user:ann@example.com"));
    team.until("the write", || team.google.faults_left() == 0);
    ask(&team, Method::PATCH, "/sales", json!({"access": [owners(), view(), theirs]}));
    team.wait(IAM_MEMBER, "one", "InSync");
    assert_access(&team, &[owners(), view(), theirs, ann()]);
}

#[test]
fn a_member_that_does_not_exist_holds_up_no_other() {
    let team = with_dataset("dataset-missing");
    let objects = [("bad", "user:missing@example.com"), ("good", "user:ann@example.com")];
    team.apply_all(&objects.map(|(name, member)| team.manifest(IAM_MEMBER, name, viewer(&team, member))));
    team.wait(IAM_MEMBER, "bad", "DependencyMissing");
    team.wait(IAM_MEMBER, "good", "InSync");
}

#[test]
fn an_account_that_is_written_as_a_user_is_refused() {
    let team = with_dataset("dataset-type");
    team.apply(IAM_MEMBER, "one", viewer(&team, "user:etl@other.iam.gserviceaccount.com"));
    team.wait_saying(IAM_MEMBER, "one", "InvalidSpec", "as serviceAccount:etl@");
}

#[test]
fn the_grants_are_imported_under_the_names_of_iam() {
    let team = with_dataset("dataset-import");
    let resource = format!("--resource=projects/{}/datasets/sales", team.name);
    let imported =
        run(team.command(), &["import", IAM_MEMBER, "--provider", team.name, &resource], "").exits(0).manifests();
    let grants = Vec::from_iter(imported.iter().map(|it| json!([it["spec"]["role"], it["spec"]["member"]])));
    assert_eq!(grants, [json!(["roles/bigquery.dataOwner", "projectOwner:dataset-import"])]);
}

#[test]
#[ignore = "installs OpenTofu and its Google provider; .ci/run runs it"]
fn what_opentofu_granted_comes_in_from_its_state_with_no_write() {
    let team = with_dataset("dataset-tofu");
    let configuration = yaml(
        "
        resource:
          google_bigquery_dataset_iam_member:
            it: {dataset_id: sales, role: roles/bigquery.dataViewer, member: 'user:ann@example.com'}
          google_bigquery_dataset_iam_binding:
            it: {dataset_id: sales, role: roles/bigquery.dataEditor, members: [projectWriters, 'group:ops@example.com']}
        ",
    );
    let tofu = Tofu::new(&team.google, team.name).unwrap();
    tofu.run(&configuration, &["apply", "-auto-approve", "-parallelism=1"]).unwrap();
    let (state, writes) = (tofu.read(&["state", "pull"]).unwrap(), matching(team.google.calls(), "PATCH").len());
    let import = ["import", "--terraform-state", "-", "--provider", team.name, "-n", team.name];
    let imported = run(team.command(), &import, state).exits(0).manifests();
    assert_eq!(imported.len(), 2);
    team.apply_all(&imported);
    for object in &imported {
        team.wait(object["kind"].as_str().unwrap(), object["metadata"]["name"].as_str().unwrap(), "InSync");
    }
    assert_eq!(matching(team.google.calls(), "PATCH").len(), writes);
}
