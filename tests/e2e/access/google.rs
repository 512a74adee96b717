//! Google's IAM policies, and what they inherit.

use super::DATABASE_USER;
use crate::support::*;

const MANAGER: &str = "//cloudresourcemanager.googleapis.com";
const VIEWER: &str = "roles/viewer";

/// The project is in a folder, in a folder, in an organization. Each of them grants a role to a user of its own.
fn in_hierarchy(team: Team) -> Team {
    let levels = [&format!("projects/{}", team.name), "folders/2", "folders/1", "organizations/9"];
    team.google.service().resources.hierarchy.extend(levels.windows(2).map(|it| (it[0].into(), it[1].into())));
    for (level, user) in levels.iter().zip(["project", "inner", "outer", "org"]) {
        team.grant_by_hand(level, VIEWER, &format!("user:{user}@example.com"));
    }
    team
}

#[test]
fn a_database_inherits_from_its_instance_project_folders_and_organization() {
    let team = in_hierarchy(Team::new("access-inherits"));
    team.reach(MEMBER, "ann", member("Ann"), "InSync");
    let project = json!({"resource": format!("{MANAGER}/projects/{}", team.name), "role": VIEWER});
    team.reach("GoogleIamMember", "viewer", with(project, json!({"member": "user:project@example.com"})), "InSync");
    team.grant_by_hand("projects/access-inherits/instances/main", "roles/spanner.admin", "group:dba@example.com");
    team.grant_by_hand("projects/access-inherits/instances/other", "roles/spanner.admin", "group:other@example.com");
    let run = team.access_to_database("-o json").exits(0);
    let instance = "//spanner.googleapis.com/projects/access-inherits/instances/main";
    assert_eq!(
        run.columns("principal setOn inherited declaredBy"),
        [
            format!("user:ann@example.com | {instance}/databases/orders | false | {MEMBER} access-inherits/ann"),
            format!("group:dba@example.com | {instance} | true | -"),
            format!(
                "user:project@example.com | {MANAGER}/projects/access-inherits | true | GoogleIamMember access-inherits/viewer"
            ),
            format!("user:inner@example.com | {MANAGER}/folders/2 | true | -"),
            format!("user:outer@example.com | {MANAGER}/folders/1 | true | -"),
            format!("user:org@example.com | {MANAGER}/organizations/9 | true | -"),
        ]
    );
    run.says(&["members of groups"]);
    team.access_to_database("--undeclared").exits(1).says(&["4 undeclared grants in 6 sources."]);
    team.access_to_database("--undeclared --no-inherited").exits(0).says(&["inherited grants were not read"]);
}

#[test]
fn a_bucket_and_a_billing_account_inherit_from_what_google_says_they_are_in() {
    let team = in_hierarchy(Team::new("access-bucket"));
    let created =
        team.google.ask(Method::POST, "/storage/v1/b?project=access-bucket", json!({"name": "files"})).unwrap();
    assert_eq!(created.status, 200);
    let principals = |resource| team.access(&format!("--resource {resource} -o json")).exits(0).columns("principal");
    assert_eq!(
        principals("gs://files"),
        ["project", "inner", "outer", "org"].map(|it| format!("user:{it}@example.com"))
    );
    let account = "billingAccounts/0A0A0A-1B1B1B-2C2C2C";
    team.google.service().resources.hierarchy.insert(account.into(), "organizations/9".into());
    assert_eq!(principals(account), ["user:org@example.com"]);
}

#[test]
fn a_condition_is_shown_and_not_evaluated() {
    let team = Team::new("access-condition");
    let condition = json!({"title": "over", "expression": "request.time < timestamp('2001-01-01T00:00:00Z')"});
    team.reach(MEMBER, "ann", with(member("ann"), json!({"condition": condition})), "InSync");
    team.grant_by_hand(&team.database(), DATABASE_USER, "user:ann@example.com");
    assert_eq!(
        team.access_to_database("-o json").exits(0).columns("effect condition state"),
        ["Allow | over: request.time < timestamp('2001-01-01T00:00:00Z') | Declared", "Allow | - | Undeclared"]
    );
}

#[test]
fn a_principal_is_sought_in_every_policy_that_an_object_names_and_above_them() {
    let team = in_hierarchy(Team::new("access-principal"));
    team.reach(MEMBER, "orders", member("org"), "InSync");
    team.reach(MEMBER, "bills", with(member("bob"), json!({"database": "bills"})), "InSync");
    team.grant_by_hand(&team.database().replace("orders", "bills"), DATABASE_USER, "domain:example.com");
    let run =
        team.access("--principal user:ORG@example.com -o json").exits(0).says(&["only resources that an object names"]);
    assert_eq!(
        run.columns("principal state inherited"),
        [
            "domain:example.com | Undeclared | false",
            "user:org@example.com | Declared | false",
            "user:org@example.com | Undeclared | true"
        ]
    );
    assert_eq!(matching(team.google.calls(), "organizations/9:getIamPolicy").len(), 1);
    assert_eq!(team.access("--undeclared -o json").exits(1).columns("principal"), ["domain:example.com"]);
}

#[test]
fn a_level_that_cannot_be_read_is_named_and_the_others_still_show() {
    let team = in_hierarchy(Team::new("access-unread"));
    let refuse = |call| team.google.inject(Fault::always(call, Effect::Error(403, "No".into())));
    refuse("folders/2:getIamPolicy");
    let run = team.access_to_database("--undeclared -o json").exits(2);
    assert_eq!(
        run.columns("principal"),
        ["user:project@example.com", "?", "user:outer@example.com", "user:org@example.com"]
    );
    run.says(&[&format!("cannot read {MANAGER}/folders/2: No")]);
    refuse("GET /v3/projects/");
    let above = format!("cannot read what is above {MANAGER}/projects/access-unread");
    team.access_to_database("").exits(2).says(&[&above, "Incomplete", "user:project@"]);
}

#[test]
fn a_resource_that_does_not_exist_is_an_error_only_if_it_was_asked_about() {
    let team = Team::new("access-missing");
    team.reach(MEMBER, "ann", with(member("ann"), json!({"database": "missing"})), "DependencyMissing");
    let name = format!("//spanner.googleapis.com/{}", team.database().replace("orders", "missing"));
    team.access(&format!("--resource {name}")).exits(2).says(&["Database not found"]);
    team.access("--undeclared").exits(0).says(&[&format!("{name} does not exist")]);
}

#[test]
fn a_dataset_declares_its_own_access_list_and_references_are_followed() {
    let team = Team::on(Bed::shared_with_catalogue(), "access-dataset");
    let access = json!([{"role": "OWNER", "userByEmail": "ann@example.com"}]);
    team.reach("BigQueryDataset", "sales", json!({"access": access}), "InSync");
    team.reach("IamServiceAccount", "reports", json!({}), "InSync");
    let grant = yaml(
        "{resourceRef: {kind: BigQueryDataset, name: sales}, memberRef: {name: reports}, role: roles/bigquery.user}",
    );
    team.reach("GoogleIamMember", "reports", grant, "InSync");
    assert_eq!(
        team.access("--resource projects/access-dataset/datasets/sales -o json").exits(0).columns("right declaredBy"),
        [
            "roles/bigquery.dataOwner | BigQueryDataset access-dataset/sales",
            "roles/bigquery.user | GoogleIamMember access-dataset/reports"
        ]
    );
    let account = "projects/access-dataset/serviceAccounts/reports@access-dataset.iam.gserviceaccount.com";
    team.grant_by_hand(account, "roles/iam.serviceAccountUser", "user:eve@example.com");
    assert_eq!(team.access("--undeclared -o json").exits(1).columns("principal"), ["user:eve@example.com"]);
}

#[test]
fn what_is_above_is_read_through_the_provider_that_may_read_it() {
    let (team, blind) = (Team::on(Bed::spare(), "access-second"), Team::new("access-first"));
    blind.google.inject(Fault::always("IamPolicy", Effect::Error(403, "No".into())));
    let [secret, provider] = providers::google("default", "elsewhere", "first", &blind.google);
    team.apply_all(&[secret, provider]);
    team.grant_by_hand("projects/third", VIEWER, "user:ann@example.com");
    let run = team.admin().moorline("access --resource projects/third/topics/orders -o json", &[]).exits(0);
    assert_eq!(run.columns("principal inherited"), ["user:ann@example.com | true"]);
}
