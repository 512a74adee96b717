//! The kind `ComposerEnvironment`.

mod compare;
mod config;
#[cfg(test)]
mod contract;
mod image;
mod maps;
mod masks;
mod target;
mod tree;
mod want;

use std::{collections::BTreeMap, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::{
    config::{EnvironmentConfig, Mode, StorageConfig},
    target::{COLLECTIONS, Environment},
    want::Want,
};
use super::{
    names::{Ids, Project, Region, last_part},
    provider::GoogleProvider,
};
use crate::{
    api::{AccessRule, Key},
    engine::{
        Column, Contents, Kind, KindInfo, Names, Problem, Result,
        exclusive::{Claim, Exclusive},
    },
};

/// A Cloud Composer environment. Only the fields that are given are compared with the live one.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ComposerEnvironment {
    /// The environment's id, or its path. Default: `metadata.name`.
    #[serde(skip_serializing)]
    #[schemars(length(max = 400), extend("x-kubernetes-validations" = [{
        "rule": "self.matches('^(.*/environments/)?[a-z]([a-z0-9-]{0,61}[a-z0-9])?$')",
        "message": "write up to 63 lower-case letters, digits and hyphens, beginning with a letter and not ending in a hyphen",
    }]))]
    name: Option<String>,
    /// The project's id, never its number. Default: the provider's.
    #[serde(skip_serializing)]
    project: Option<Project>,
    /// The region. Default: the provider's.
    #[serde(skip_serializing)]
    region: Option<Region>,
    /// Labels. Those that others set are left alone.
    #[schemars(extend("maxProperties" = 63, "additionalProperties" = {
        "type": "string", "maxLength": 63, "pattern": "^[\\p{Ll}\\p{Lo}\\p{N}_-]*$",
    }, "x-kubernetes-validations" = [
        {
            "rule": "self.all(key, key.matches(r'^[\\p{Ll}\\p{Lo}][\\p{Ll}\\p{Lo}\\p{N}_-]{0,62}$'))",
            "message": "write keys of up to 63 lower-case letters, digits, hyphens and underscores, beginning with a letter",
        },
        {"rule": "!('moorline-owner' in self)", "message": "leave out moorline-owner; Moorline sets it"},
    ]))]
    labels: Option<BTreeMap<String, String>>,
    /// `DEVELOPMENT` makes a Composer 3 environment that can hibernate. Fixed at creation.
    mode: Option<Mode>,
    /// Where DAGs and data are kept.
    storage_config: Option<StorageConfig>,
    /// The API's `EnvironmentConfig`, under its own names.
    config: Option<EnvironmentConfig>,
}

impl Kind for ComposerEnvironment {
    const INFO: &'static KindInfo = &KindInfo {
        names: Names {
            kind: "ComposerEnvironment",
            plural: "composerenvironments",
            short: "composerenv",
            columns: &[
                Column { name: "State", path: ".status.remote.state" },
                Column { name: "Image", path: ".status.remote.imageVersion" },
            ],
        },
        identity: &["name", "project", "region"],
        contents: Contents::Data,
    };
    type Model = Exclusive<Environment>;
    type Outputs = target::Outputs;

    fn target(&self, object_name: &str, _: &str, provider: &GoogleProvider) -> Result<Environment> {
        let name = self.name.as_deref().unwrap_or(object_name);
        let id = last_part(name);
        if id.len() > 63 || id.contains('.') || !id.starts_with(|c: char| c.is_ascii_lowercase()) {
            return Err(Problem::invalid(format!(
                "{id} cannot name an environment. Set spec.name to at most 63 lower-case letters, digits and hyphens, \
                 beginning with a letter."
            )));
        }
        let (project, region) = (provider.project.as_ref().map(Project::id), provider.region.as_ref().map(Region::id));
        let path = Ids::new(COLLECTIONS)
            .with(0, "project", self.project.as_ref().map(Project::id))?
            .with(1, "region", self.region.as_ref().map(Region::id))?
            .with(2, "name", Some(name))?
            .finish(&[("project", project), ("region", region)])?;
        Ok(Environment(path))
    }

    fn claim(&self, target: &Environment, _: &[&AccessRule]) -> Result<Claim<Want>> {
        Ok(Claim { key: Key::new(["environment"]), want: Arc::new(Want::new(serde_json::json!(self), target)?) })
    }
}
