//! The two ways in which a kind names a policy.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    parents::{self, SPANNER_DATABASE},
    target::IamPolicy,
};
use crate::{
    engine::{Column, Problem, Result},
    google::{
        names::{Ids, Project},
        provider::GoogleProvider,
    },
};

pub trait ParentName {
    const IDENTITY: &[&str];
    const COLUMN: Column;

    fn rules() -> Vec<Value>;
    fn policy(&self, provider: &GoogleProvider) -> Result<IamPolicy>;

    fn can_name(_policy: &IamPolicy) -> bool {
        true
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Database {
    /// The project's id, never its number. Default: the one in a path below, else the provider's.
    project: Option<Project>,
    /// The instance, as a name, a path or a self-link. Not needed if `database` is a path.
    #[schemars(length(max = 400), extend("x-kubernetes-validations" = [{
        "rule": "self.matches('^(.*/instances/|instances/)?[a-z][a-z0-9-]*$')",
        "message": "write the instance's id in lower case, or projects/ID/instances/ID",
    }]))]
    instance: Option<String>,
    /// The database, as a name, a path or a self-link.
    #[schemars(length(max = 400), extend("x-kubernetes-validations" = [{
        "rule": "self.matches('^(.*/databases/|databases/)?[a-z][a-z0-9_-]*$')",
        "message": "write the database's id in lower case, or projects/ID/instances/ID/databases/ID",
    }]))]
    database: String,
}

impl ParentName for Database {
    const IDENTITY: &[&str] = &["project", "instance", "database"];
    const COLUMN: Column = Column { name: "Database", path: ".spec.database" };

    fn rules() -> Vec<Value> {
        vec![json!({
            "rule": "has(self.instance) || self.database.contains('instances/')",
            "fieldPath": ".instance",
            "message": "name the instance, or give database as a full path",
        })]
    }

    fn policy(&self, provider: &GoogleProvider) -> Result<IamPolicy> {
        let name = Ids::new(&["projects", "instances", "databases"])
            .with(0, "project", self.project.as_ref().map(Project::id))?
            .with(1, "instance", self.instance.as_deref())?
            .with(2, "database", Some(&self.database))?
            .finish(&[("project", provider.project.as_ref().map(Project::id)), ("instance", None)])?;
        Ok(IamPolicy { parent: &SPANNER_DATABASE, name })
    }

    fn can_name(policy: &IamPolicy) -> bool {
        *policy.parent == SPANNER_DATABASE
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Resource {
    /// The full resource name or self-link, such as `//pubsub.googleapis.com/projects/acme-prod/topics/orders`.
    #[schemars(length(max = 1024), extend("x-kubernetes-validations" = [
        {
            "rule": "self.matches('^(gs://|(https:)?//[a-z]+[.]googleapis[.]com/)[^[:space:]]+$')",
            "message": "write a full resource name, such as //cloudresourcemanager.googleapis.com/projects/acme-prod",
        },
        {"rule": "!self.matches('/projects/[0-9]')", "message": "write the project's id; its number will not do"},
    ]))]
    resource: String,
}

impl ParentName for Resource {
    const IDENTITY: &[&str] = &["resource"];
    const COLUMN: Column = Column { name: "Resource", path: ".spec.resource" };

    fn rules() -> Vec<Value> {
        Vec::new()
    }

    fn policy(&self, _: &GoogleProvider) -> Result<IamPolicy> {
        let (service, path) = service_and_path(self.resource.trim_end_matches('/'));
        let path = match service {
            "storage" => bucket_path(path),
            "iam" => account_path(path)?,
            _ => path.to_owned(),
        };
        format!("//{service}.googleapis.com/{path}").parse().map_err(|()| {
            let of_service = parents::ALL.iter().filter(|parent| parent.service.name() == service);
            let mut services: Vec<_> = parents::ALL.iter().map(|parent| parent.service.name()).collect();
            services.dedup();
            let given = &self.resource;
            Problem::invalid(match of_service.map(|parent| parent.form()).collect::<Vec<_>>().as_slice() {
                [] => format!("spec.resource: {given:?} must be in one of these services: {}.", services.join(", ")),
                forms => format!(
                    "spec.resource: {given:?} has no policy. Write //{service}.googleapis.com/ and then {}.",
                    forms.join(" or ")
                ),
            })
        })
    }
}

/// Takes off what a self-link has beyond a full resource name.
fn service_and_path(resource: &str) -> (&str, &str) {
    if let Some(bucket) = resource.strip_prefix("gs://") {
        return ("storage", bucket);
    }
    let rest = resource.trim_start_matches("https:").trim_start_matches("//");
    let (service, path) = match rest.split_once(".googleapis.com/").unwrap_or_default() {
        ("www", path) => path.split_once('/').unwrap_or_default(),
        (service, path) => (service, path.strip_prefix(service).and_then(|it| it.strip_prefix('/')).unwrap_or(path)),
    };
    let is_version =
        |part: &str| part == "beta" || part.strip_prefix('v').is_some_and(|it| it.starts_with(char::is_numeric));
    (service, path.split_once('/').filter(|(first, _)| is_version(first)).map_or(path, |(_, rest)| rest))
}

fn bucket_path(path: &str) -> String {
    let name = ["projects/_/buckets/", "b/"].iter().find_map(|start| path.strip_prefix(start)).unwrap_or(path);
    format!("projects/_/buckets/{}", name.to_lowercase())
}

/// Under `projects/-` an account that does not exist answers 403, which could never end a deletion.
fn account_path(path: &str) -> Result<String> {
    let Some((project, email)) = path.strip_prefix("projects/").and_then(|it| it.split_once("/serviceAccounts/"))
    else {
        return Ok(path.to_owned());
    };
    let email = email.to_lowercase();
    let home = email.strip_suffix(".iam.gserviceaccount.com").and_then(|rest| rest.split_once('@'));
    match home.map(|(_, home)| home).filter(|home| !home.contains('.')) {
        Some(home) if ![home, "-"].contains(&project) => Err(Problem::invalid(format!(
            "spec.resource names project {project}, but the account is in {home}. Write projects/{home}."
        ))),
        home => Ok(format!("projects/{}/serviceAccounts/{email}", home.unwrap_or(project))),
    }
}
