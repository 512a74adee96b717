//! Data is never lost unasked.

use super::*;

fn deleting(spec: Value) -> Value {
    with(spec, json!({"deletionPolicy": "Delete"}))
}

/// Makes a resource, lets someone else put something into it, and deletes the object. Returns the key of that thing.
fn filled_and_deleted(team: &Team, kind: &str) -> String {
    let (spec, path, body) = match kind {
        // Two tests share the cluster, and a bucket's name is global.
        BUCKET => (json!({"name": team.name}), "/storage/v1/b/{}/o", json!({"name": "2026/receipt #1.pdf"})),
        "BigQueryDataset" => (
            json!({}),
            "/bigquery/v2/projects/{}/datasets/full/tables",
            json!({"tableReference": {"projectId": team.name, "datasetId": "full", "tableId": "receipts"}}),
        ),
        "SpannerInstance" => (
            example_spec(kind),
            "/v1/projects/{}/instances/full/databases",
            json!({"createStatement": "CREATE DATABASE receipts"}),
        ),
        SQL => (example_spec(kind), "/sqladmin/v1/projects/{}/instances/full/databases", json!({"name": "receipts"})),
        "DnsManagedZone" => (
            json!({"dnsName": "example.com"}),
            "/dns/v1/projects/{}/managedZones/full/rrsets",
            json!({"name": "receipts.example.com.", "type": "A", "ttl": 5, "rrdatas": ["203.0.113.1"]}),
        ),
        _ => (example_spec(kind), "/v1/projects/{}/secrets/full:addVersion", json!({"payload": {"data": "aHVzaA=="}})),
    };
    team.reach(kind, "full", deleting(spec), "InSync");
    let before = team.in_google();
    team.ask(Method::POST, path, body);
    team.begin_delete(kind, "full");
    team.wait_saying(kind, "full", "ApprovalNeeded", "allowDataLoss");
    team.in_google().into_iter().find(|key| !before.contains(key)).unwrap()
}

const PARENTS: [&str; 6] = [BUCKET, "BigQueryDataset", "SpannerInstance", SQL, "DnsManagedZone", "SecretManagerSecret"];

#[test]
fn a_parent_that_holds_something_is_not_deleted() {
    let team = team("strict-data-stays");
    for kind in PARENTS {
        let child = filled_and_deleted(&team, kind);
        assert!(team.stored(&child).is_object(), "{child}");
    }
    assert_eq!(Vec::from_iter(team.google_writes().into_iter().filter(|it| it.starts_with("DELETE"))), NONE);
}

#[test]
fn allow_data_loss_lets_a_waiting_deletion_go_on_at_once() {
    let team = team("strict-data-goes");
    for kind in PARENTS {
        filled_and_deleted(&team, kind);
        team.edit(kind, "full", json!({"allowDataLoss": true}));
        team.gone(kind, "full");
    }
    assert_eq!(team.in_google(), NONE);
}

#[test]
fn a_parent_whose_contents_cannot_be_listed_is_not_deleted() {
    let team = team("strict-data-unlisted");
    let instance = key_of(&team.reach(SQL, "main", deleting(example_spec(SQL)), "InSync"));
    team.google.inject(Fault::always("/databases", Effect::Error(403, "No.".into())));
    team.begin_delete(SQL, "main");
    team.wait_saying(SQL, "main", "PermissionDenied", "its databases cannot be listed");
    assert!(team.stored(&instance).is_object());
}

#[test]
fn a_large_bucket_is_emptied_over_several_passes() {
    let team = team("strict-data-large");
    team.reach(BUCKET, "large", deleting(json!({"allowDataLoss": true})), "InSync");
    (0..70).for_each(|n| _ = team.ask(Method::POST, "/storage/v1/b/large/o", json!({"name": n.to_string()})));
    team.delete(BUCKET, "large");
    assert_eq!(team.in_google(), NONE);
}

#[test]
fn a_keys_versions_are_destroyed_only_with_allow_data_loss() {
    const KEY: &str = "KmsCryptoKey";
    let team = team("strict-data-key");
    team.apply("KmsKeyRing", "payments", json!({}));
    let key = key_of(&team.reach(KEY, "cards", deleting(example_spec(KEY)), "InSync"));
    let state = || team.stored(&format!("{key}/cryptoKeyVersions/1"))["state"].clone();
    team.begin_delete(KEY, "cards");
    team.wait_saying(KEY, "cards", "ApprovalNeeded", "versions");
    assert_eq!(state(), "ENABLED");
    team.edit(KEY, "cards", json!({"allowDataLoss": true}));
    team.gone(KEY, "cards");
    assert_eq!(state(), "DESTROY_SCHEDULED");
    assert_eq!(team.stored(&key)["rotationPeriod"], Value::Null);
}

#[test]
fn googles_own_deletion_protection_is_never_switched_off() {
    let team = team("strict-data-protected");
    let spec = with(example_spec(SQL), json!({"allowDataLoss": true, "settings": {"deletionProtectionEnabled": true}}));
    let instance = key_of(&team.reach(SQL, "main", deleting(spec), "InSync"));
    team.begin_delete(SQL, "main");
    team.wait_saying(SQL, "main", "Rejected", "protect");
    assert_eq!(team.stored(&instance)["settings"]["deletionProtectionEnabled"], true);
}

#[test]
fn a_change_that_restarts_waits_for_allow_restart_while_others_go_on() {
    let team = team("strict-data-restart");
    let restarts = || team.google.service().resources.restarts(team.name, "main");
    team.reach(SQL, "main", example_spec(SQL), "InSync");
    let flags = json!([{"name": "max_connections", "value": "500"}]);
    team.edit(
        SQL,
        "main",
        json!({"settings": {"tier": "db-custom-4-15360", "databaseFlags": flags, "dataDiskSizeGb": 50}}),
    );
    team.wait_saying(SQL, "main", "ApprovalNeeded", "allowRestart");
    let unchanged = json!({"tier": "db-custom-2-7680", "databaseFlags": null, "dataDiskSizeGb": "50"});
    assert!(has_part(&team.remote(SQL, "main")["settings"], &unchanged));
    assert_eq!(restarts(), 0);
    team.edit(SQL, "main", json!({"allowRestart": true}));
    team.wait(SQL, "main", "InSync");
    assert_eq!(restarts(), 1);
}

#[test]
fn a_disk_that_has_grown_by_itself_is_no_drift() {
    let team = team("strict-data-disk");
    let key = key_of(&team.reach(SQL, "main", example_spec(SQL), "InSync"));
    let grown = with(team.stored(&key), json!({"settings": {"dataDiskSizeGb": "35", "storageAutoResize": true}}));
    team.google.service().resources.overwrite(&key, grown);
    let before = team.google_writes().len();
    team.request(SQL, "main");
    team.wait(SQL, "main", "InSync");
    assert_eq!(team.google_writes()[before..], NONE);
}

const DATABASE: &str = "SpannerDatabase";
const TABLES: [&str; 3] = [
    "CREATE TABLE A (Id INT64) PRIMARY KEY (Id)",
    "CREATE TABLE B (Id INT64) PRIMARY KEY (Id)",
    "CREATE TABLE C (Id INT64) PRIMARY KEY (Id)",
];

fn with_database(name: &'static str) -> Team {
    let team = team(name);
    team.apply("SpannerInstance", "main", example_spec("SpannerInstance"));
    team.reach(DATABASE, "orders", json!({"instanceRef": {"name": "main"}, "extraStatements": TABLES[..1]}), "InSync");
    team
}

fn tables(team: &Team) -> usize {
    let schema = team.ask(Method::GET, "/v1/projects/{}/instances/main/databases/orders/ddl", Value::Null);
    schema.to_string().matches("CREATE TABLE").count()
}

#[test]
fn each_new_statement_is_run_once_and_in_order() {
    let team = with_database("strict-data-schema");
    // The first is carried out, and its answer is lost.
    team.google.inject(Fault::once("/ddl", Effect::CutOff));
    team.edit(DATABASE, "orders", json!({"extraStatements": TABLES}));
    team.wait(DATABASE, "orders", "InSync");
    let run = matching(team.google.calls(), "/ddl").into_iter().filter(|call| call.status == 200);
    assert_eq!(
        Vec::from_iter(run.map(|call| call.request.body["statements"].clone())),
        [json!([TABLES[1]]), json!([TABLES[2]])]
    );
    assert_eq!(tables(&team), 3);
}

#[test]
fn a_statement_that_drops_data_waits_for_allow_data_loss_and_holds_up_later_ones() {
    let team = with_database("strict-data-drop");
    team.edit(DATABASE, "orders", json!({"extraStatements": [TABLES[0], "DROP TABLE A", TABLES[1]]}));
    team.wait_saying(DATABASE, "orders", "ApprovalNeeded", "extraStatements[1]");
    assert_eq!(matching(team.google.calls(), "/ddl").len(), 0);
    team.edit(DATABASE, "orders", json!({"allowDataLoss": true}));
    team.wait(DATABASE, "orders", "InSync");
    assert_eq!(matching(team.google.calls(), "/ddl").len(), 2);
}

#[test]
fn a_statement_that_has_run_cannot_be_edited() {
    let team = with_database("strict-data-edited");
    team.edit(DATABASE, "orders", json!({"extraStatements": TABLES[1..]}));
    team.wait_saying(DATABASE, "orders", "ImmutableField", "extraStatements");
    team.edit(DATABASE, "orders", json!({"extraStatements": TABLES[..1]}));
    team.wait(DATABASE, "orders", "InSync");
    assert_eq!(tables(&team), 1);
}

#[test]
fn a_statement_that_failed_is_run_again_on_request() {
    let team = with_database("strict-data-again");
    team.google.service().resources.fail_next_operation(400, "Two rows have that key.");
    team.edit(DATABASE, "orders", json!({"extraStatements": TABLES}));
    team.wait_saying(DATABASE, "orders", "OperationFailed", "Two rows");
    assert_eq!(tables(&team), 1);
    team.request(DATABASE, "orders");
    team.wait(DATABASE, "orders", "InSync");
    assert_eq!(tables(&team), 3);
}

#[test]
fn a_statement_that_is_moved_while_it_runs_is_not_run_again() {
    let team = with_database("strict-data-moved");
    team.google.service().resources.hold_operations();
    team.edit(DATABASE, "orders", json!({"extraStatements": TABLES[..2]}));
    team.until("it to run", || team.get(DATABASE, "orders")["status"]["operation"].is_object());
    team.edit(DATABASE, "orders", json!({"extraStatements": [TABLES[0], TABLES[2], TABLES[1]]}));
    team.wait(DATABASE, "orders", "Updating");
    team.google.service().resources.release_operations();
    team.wait_saying(DATABASE, "orders", "ImmutableField", "extraStatements");
    assert_eq!(matching(team.google.calls(), "/ddl").len(), 1);
}

#[test]
fn an_adoption_goes_on_while_one_change_waits_for_another() {
    let team = team("strict-data-adopted");
    team.ask(
        Method::POST,
        "/storage/v1/b?project={}",
        json!({"name": "adopted", "retentionPolicy": {"retentionPeriod": "6000"}}),
    );
    let spec = json!({"adopt": true, "retentionPolicy": {"retentionPeriod": 60, "isLocked": true}});
    assert_eq!(
        team.stored(&key_of(&team.reach(BUCKET, "adopted", spec, "InSync")))["retentionPolicy"]["retentionPeriod"],
        "60"
    );
}

#[test]
fn a_retention_policy_is_locked_only_once_it_has_the_declared_period() {
    let team = team("strict-data-lock");
    team.reach(BUCKET, "kept", json!({"retentionPolicy": {"retentionPeriod": 6000}}), "InSync");
    team.edit(BUCKET, "kept", json!({"retentionPolicy": {"retentionPeriod": 60, "isLocked": true}}));
    team.wait(BUCKET, "kept", "InSync");
    assert!(has_part(
        &team.remote(BUCKET, "kept")["retentionPolicy"],
        &json!({"retentionPeriod": "60", "isLocked": true})
    ));
}

#[test]
fn a_root_password_reaches_google_and_nothing_else() {
    const PASSWORD: &str = "marker-5f1c9d";
    let team = team("strict-data-password");
    team.store_password("root", PASSWORD);
    team.google.inject(Fault::once("POST /sqladmin", Effect::Error(503, format!("Cannot set {PASSWORD}."))));
    let reference = json!({"rootPasswordSecretRef": {"name": "root", "key": "password"}});
    team.reach(SQL, "main", with(example_spec(SQL), reference), "InSync");
    assert_eq!(matching(team.google.calls(), "POST /sqladmin").pop().unwrap().request.body["rootPassword"], PASSWORD);
    team.assert_hidden(PASSWORD);
}
