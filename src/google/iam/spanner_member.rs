//! The kind `SpannerDatabaseIamMember`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    grant::{self, Condition, Member, Role},
    parents::SPANNER_DATABASE,
    target::IamPolicy,
};
use crate::{
    api::{AccessRule, Key},
    engine::{Column, Contents, Kind, KindInfo, Names, Result, shared::Shared},
    google::{
        names::{Ids, Project},
        provider::GoogleProvider,
    },
};

/// Grants one role on a Spanner database to one member, and leaves the rest of the policy alone.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("x-kubernetes-validations" = [
    {
        "rule": "has(self.instance) || self.database.contains('instances/')",
        "fieldPath": ".instance",
        "message": "name the instance, or give database as a full path",
    },
    {
        "rule": "!has(self.condition) || !(self.role in ['roles/owner', 'roles/editor', 'roles/viewer'])",
        "fieldPath": ".condition",
        "message": "owner, editor and viewer cannot carry a condition; choose a Spanner role",
    },
]))]
pub struct SpannerDatabaseIamMember {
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
    /// The role, such as `roles/spanner.databaseUser`.
    role: Role,
    /// Who gets it, such as `serviceAccount:checkout@acme-prod.iam.gserviceaccount.com`.
    member: Member,
    /// Limits the grant. The same role and member under another condition is another grant.
    condition: Option<Condition>,
}

impl Kind for SpannerDatabaseIamMember {
    const INFO: &'static KindInfo = &KindInfo {
        names: Names {
            kind: "SpannerDatabaseIamMember",
            plural: "spannerdatabaseiammembers",
            short: "spannermember",
            columns: &[
                Column { name: "Database", path: ".spec.database" },
                Column { name: "Role", path: ".spec.role" },
                Column { name: "Member", path: ".spec.member" },
            ],
        },
        identity: &["project", "instance", "database"],
        contents: Contents::Settings,
    };
    type Model = Shared<IamPolicy>;
    type Outputs = ();

    fn target(&self, _: &str, _: &str, provider: &GoogleProvider) -> Result<IamPolicy> {
        let name = Ids::new(SPANNER_DATABASE.collections)
            .with(0, "project", self.project.as_ref().map(Project::id))?
            .with(1, "instance", self.instance.as_deref())?
            .with(2, "database", Some(&self.database))?
            .finish(&[("project", provider.project.as_ref().map(Project::id)), ("instance", None)])?;
        Ok(IamPolicy { parent: &SPANNER_DATABASE, name })
    }

    fn claim(&self, _: &IamPolicy, _: &[&AccessRule]) -> Result<Vec<(Key, String)>> {
        let none = Condition::default();
        let Condition { title, description, expression } = self.condition.as_ref().unwrap_or(&none);
        let binding = [&self.role.0, title, description.as_deref().unwrap_or_default(), expression];
        Ok(vec![(grant::key(binding, &self.member.0), self.member.0.clone())])
    }
}
