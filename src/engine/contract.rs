//! What a family supplies to the engine: its provider, its kinds, and the targets that they name.

use std::{fmt::Display, hash::Hash, str::FromStr, time::Duration};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::{Result, Secrets, plan::Model};
use crate::api::{AccessRule, DeletionPolicy};

#[derive(Debug)]
pub struct Names {
    pub kind: &'static str,
    pub plural: &'static str,
    pub short: &'static str,
    /// What `kubectl get` shows between Reason and Age.
    pub columns: &'static [Column],
}

#[derive(Debug)]
pub struct Column {
    pub name: &'static str,
    pub path: &'static str,
}

#[derive(Debug)]
pub struct KindInfo {
    pub names: Names,
    /// The spec fields that name the target. They cannot change once something is recorded.
    pub identity: &'static [&'static str],
    pub contents: Contents,
}

/// What is lost when the remote thing is deleted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Contents {
    Settings,
    Data,
}

impl KindInfo {
    pub fn default_deletion_policy(&self) -> DeletionPolicy {
        match self.contents {
            Contents::Settings => DeletionPolicy::Delete,
            Contents::Data => DeletionPolicy::Orphan,
        }
    }
}

/// The spec of a provider: where to connect, as whom, and who may use it.
pub trait Provider: DeserializeOwned + JsonSchema + PartialEq + Send + Sync + 'static {
    const NAMES: &'static Names;
    /// Whether `probe` returns a cluster id.
    const TIED_TO_CLUSTER: bool = false;
    type Rule: AsRef<AccessRule>;
    type Client: Send + Sync + 'static;

    fn access(&self) -> &[Self::Rule];
    fn drift_interval(&self) -> Duration;
    fn client(&self, secrets: &Secrets) -> Result<Self::Client>;
    /// Shows that the credentials work. Returns the cluster's id where targets are named after their provider.
    fn probe(client: &Self::Client) -> impl Future<Output = Result<Option<String>>> + Send;

    /// The cluster id that the spec insists on.
    fn cluster_id(&self) -> Option<&str> {
        None
    }
}

/// The address of a remote thing that is read as a whole. It round-trips through `status.target`.
pub trait Target: Clone + Eq + Hash + Display + FromStr + Send + Sync + 'static {
    type Provider: Provider;
}

pub type ProviderOf<M> = <<M as Model>::Target as Target>::Provider;
pub type RuleOf<M> = <ProviderOf<M> as Provider>::Rule;
pub type ClientOf<T> = <<T as Target>::Provider as Provider>::Client;

/// The spec of a managed kind, without the fields that all kinds share. Both methods are pure.
pub trait Kind: DeserializeOwned + JsonSchema + Send + Sync + 'static {
    const INFO: &'static KindInfo;
    /// Whether it has the field `adopt`.
    const ADOPTS: bool = Self::Model::ADOPTS;
    /// `Shared<T>` for grants, `Exclusive<T>` for whole resources, `Lookup<T>` for what is only read.
    type Model: Model;
    /// The schema of `status.remote`; `()` if there is none.
    type Outputs: JsonSchema;

    fn target(
        &self,
        object_name: &str,
        provider_name: &str,
        provider: &ProviderOf<Self::Model>,
    ) -> Result<<Self::Model as Model>::Target>;

    /// What the object wants of `target`. `rules` are those of the provider that admit the object's namespace.
    fn claim(
        &self,
        object_name: &str,
        target: &<Self::Model as Model>::Target,
        rules: &[&RuleOf<Self::Model>],
    ) -> Result<<Self::Model as Model>::Claim>;
}
