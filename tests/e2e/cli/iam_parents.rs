//! The names that Terraform and Pulumi give to one IAM parent.

use super::offline;
use crate::support::*;

fn imported(flag: &str, state: Value) -> Value {
    offline(&["import", flag, "-"], state.to_string()).exits(0).manifests()[0]["spec"]["resource"].clone()
}

fn grant(fields: &str) -> Value {
    with(yaml("{project: acme, role: roles/viewer, member: 'group:ops@example.com'}"), yaml(fields))
}

const SECRET: &str = "//secretmanager.googleapis.com/projects/acme/secrets/db";
const SERVICE: &str = "//run.googleapis.com/projects/acme/locations/us-east1/services/web";
const JOB: &str = "//run.googleapis.com/projects/acme/locations/us-east1/jobs/etl";
const FUNCTION: &str = "//cloudfunctions.googleapis.com/projects/acme/locations/us-east1/functions/f";
const REPOSITORY: &str = "//artifactregistry.googleapis.com/projects/acme/locations/us/repositories/apps";
const DATASET: &str = "//bigquery.googleapis.com/projects/acme/datasets/Sales";
const BILLING: &str = "//cloudbilling.googleapis.com/billingAccounts/00AA00-BBBBBB-111111";

#[test]
fn terraforms_types_name_their_parent() {
    for (r#type, fields, resource) in [
        ("secret_manager_secret", "{secret_id: db}", SECRET),
        ("secret_manager_secret", "{secret_id: projects/1234/secrets/db}", SECRET),
        ("cloud_run_service", "{service: v1/projects/acme/locations/us-east1/services/web}", SERVICE),
        ("cloud_run_service", "{service: web, location: us-east1}", SERVICE),
        ("cloud_run_v2_service", "{name: projects/acme/locations/us-east1/services/web}", SERVICE),
        ("cloud_run_v2_job", "{name: etl, location: us-east1}", JOB),
        ("cloudfunctions_function", "{cloud_function: f, region: us-east1}", FUNCTION),
        ("cloudfunctions2_function", "{cloud_function: f, location: us-east1}", FUNCTION),
        ("artifact_registry_repository", "{repository: apps, location: us}", REPOSITORY),
        ("bigquery_dataset", "{dataset_id: Sales}", DATASET),
        ("bigquery_dataset", "{dataset_id: projects/acme/datasets/Sales}", DATASET),
        ("billing_account", "{billing_account_id: 00AA00-BBBBBB-111111}", BILLING),
    ] {
        let (r#type, instances) = (format!("google_{type}_iam_member"), [json!({"attributes": grant(fields)})]);
        let resources = [json!({"mode": "managed", "type": r#type, "name": "it", "instances": instances})];
        assert_eq!(imported("--terraform-state", json!({"version": 4, "resources": resources})), resource, "{fields}");
    }
}

#[test]
fn pulumis_types_name_their_parent() {
    for (r#type, fields, resource) in [
        ("secretmanager/secretIamMember:SecretIamMember", "{secretId: projects/acme/secrets/db}", SECRET),
        ("cloudrun/iamMember:IamMember", "{service: web, location: us-east1}", SERVICE),
        ("cloudrunv2/serviceIamMember:ServiceIamMember", "{name: web, location: us-east1}", SERVICE),
        ("cloudrunv2/jobIamMember:JobIamMember", "{name: etl, location: us-east1}", JOB),
        ("cloudfunctions/functionIamMember:FunctionIamMember", "{cloudFunction: f, region: us-east1}", FUNCTION),
        ("cloudfunctionsv2/functionIamMember:FunctionIamMember", "{cloudFunction: f, location: us-east1}", FUNCTION),
        ("artifactregistry/repositoryIamMember:RepositoryIamMember", "{repository: apps, location: us}", REPOSITORY),
        ("bigquery/datasetIamMember:DatasetIamMember", "{datasetId: Sales}", DATASET),
        ("billing/accountIamMember:AccountIamMember", "{billingAccountId: 00AA00-BBBBBB-111111}", BILLING),
    ] {
        let (r#type, urn) = (format!("gcp:{type}"), format!("urn:pulumi:prod::shop::gcp:{type}::it"));
        let resources = [json!({"type": r#type, "urn": urn, "custom": true, "outputs": grant(fields)})];
        let state = json!({"version": 3, "deployment": {"resources": resources}});
        assert_eq!(imported("--pulumi-state", state), resource, "{type}");
    }
}

#[test]
fn terraforms_import_ids_name_their_parent() {
    for (id, resource) in [
        ("projects/acme/secrets/db", SECRET),
        ("v1/projects/acme/locations/us-east1/services/web", SERVICE),
        ("projects/acme/datasets/Sales", DATASET),
        ("00AA00-BBBBBB-111111", BILLING),
    ] {
        let id = format!("{id} roles/viewer group:ops@example.com");
        let run = offline(&["import", "GoogleIamMember", "--id", &id], "").exits(0);
        assert_eq!(run.manifests()[0]["spec"]["resource"], resource);
    }
}

#[test]
fn an_access_entry_of_a_dataset_is_a_member_unless_it_is_for_a_view() {
    let entries =
        ["{role: READER, user_by_email: '', special_group: projectReaders}", "{role: '', view: [{table_id: t}]}"];
    let instances = entries.map(|it| json!({"attributes": with(yaml(it), yaml("{project: acme, dataset_id: Sales}"))}));
    let resources = [json!({"type": "google_bigquery_dataset_access", "name": "it", "instances": instances})];
    let run = offline(&["import", "--terraform-state", "-"], json!({"version": 4, "resources": resources}).to_string());
    run.exits(0).says(&[DATASET, "roles/bigquery.dataViewer", "projectViewer:acme", "it is for a view"]);
}
