//! The kind `ComposerEnvironment`.

mod compare;
mod config;
#[cfg(test)]
mod contract;
mod desired;
mod image;
mod import;
mod maps;
mod masks;
mod references;
mod target;

use std::{collections::BTreeMap, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::{
    config::{EnvironmentConfig, Mode, StorageConfig},
    desired::Desired,
    target::{COLLECTIONS, Environment},
};
use super::{
    limits::Request,
    names::{Project, Region},
    object_ref::{Account, Attachment, Bucket, CryptoKey, Network, Referent, Subnetwork, Values},
    provider::GoogleProvider,
    service::Service,
};
use crate::{
    api::Key,
    engine::{
        Column, Contents, HeldBy, KindInfo, Names, Reference, ReferenceValues, Result, Spec, TypedKind,
        resources::{Claim, ResourceStrategy},
    },
};

/// A Cloud Composer environment. Only the fields that are given are compared with the live one.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ComposerEnvironment {
    /// The environment's id, or its path. Default: `metadata.name`.
    #[serde(skip_serializing)]
    #[schemars(length(max = 400), extend("x-kubernetes-validations" = [{
        "rule": "self.matches('^(.*/environments/)?[a-z]([a-z0-9-]{0,61}[a-z0-9])?$')",
        "message": "write up to 63 lower-case letters, digits and hyphens, beginning with a letter and not ending in \
                   a hyphen",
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
        "title": "only lower-case letters, digits, hyphens and underscores",
    }, "x-kubernetes-validations" = [
        {
            "rule": "self.all(key, key.matches(r'^[\\p{Ll}\\p{Lo}][\\p{Ll}\\p{Lo}\\p{N}_-]{0,62}$'))",
            "message": "write keys of up to 63 lower-case letters, digits, hyphens and underscores, beginning with a \
                       letter",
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
    #[serde(skip)]
    values: Values,
}

impl TypedKind for ComposerEnvironment {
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
        held_by: HeldBy::Mark,
        ..KindInfo::DEFAULTS
    };
    const REFERS_TO: &[&[&str]] =
        &[Account::KINDS, Attachment::KINDS, Bucket::KINDS, CryptoKey::KINDS, Network::KINDS, Subnetwork::KINDS];
    type Outputs = target::Outputs;
}

impl Spec for ComposerEnvironment {
    type Strategy = ResourceStrategy<Environment>;

    fn target(&self, object_name: &str, _: &str, provider: &GoogleProvider) -> Result<Environment> {
        let (name, own) = (self.name.as_deref().unwrap_or(object_name), (self.project.as_ref(), self.region.as_ref()));
        provider.regional(COLLECTIONS, name, own).map(Environment)
    }

    fn claim(&self, _: &str, target: &Environment) -> Result<Claim<Desired>> {
        let mut fields = serde_json::json!(self);
        references::fill_in(&mut fields, &self.references(), &self.values)?;
        Ok(Claim { key: Key::new(["environment"]), desired: Arc::new(Desired::new(fields, target)?) })
    }

    fn request(&self, target: &Environment, claim: &Claim<Desired>) -> Request {
        Request { links: claim.desired.links(), ..Request::of(Service::Composer, &target.0) }
    }

    fn references(&self) -> Vec<Reference> {
        let bucket = self.storage_config.as_ref().and_then(StorageConfig::reference);
        self.config.iter().flat_map(EnvironmentConfig::references).chain(bucket).collect()
    }

    fn with_references(&self, values: &ReferenceValues) -> Option<Arc<dyn Spec<Strategy = Self::Strategy>>> {
        Some(Arc::new(Self { values: Values::of(values), ..self.clone() }))
    }
}
