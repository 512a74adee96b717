//! Providers, and the targets that they reach.

use std::{fmt::Display, hash::Hash, time::Duration};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::{
    api::{AccessRule, CommonSpec, Refusal},
    engine::{
        error::Result,
        kube::{Names, Secrets},
    },
};

/// The spec of a provider: where to connect, as whom, and who may use it.
pub trait Provider: DeserializeOwned + JsonSchema + PartialEq + Send + Sync + 'static {
    const NAMES: &'static Names;
    /// Whether `probe` returns a cluster id.
    const TIED_TO_CLUSTER: bool = false;
    type Rule: Rule;
    type Client: Send + Sync + 'static;

    fn access(&self) -> &[Self::Rule];
    fn drift_interval(&self) -> Duration;
    fn client(&self, secrets: &Secrets) -> Result<Self::Client>;
    /// Shows that the credentials work. Returns the cluster's id where targets are named after their provider.
    fn probe(client: &Self::Client) -> impl Future<Output = Result<Option<String>>> + Send;

    /// What its status should say even while it is Ready.
    fn warning(&self) -> Option<&'static str> {
        None
    }

    /// The cluster id that the spec insists on.
    fn cluster_id(&self) -> Option<&str> {
        None
    }
}

/// One entry of a provider's `spec.access`, with the limits of its family.
pub trait Rule: AsRef<AccessRule> {
    /// What an object would touch, in the terms of those limits and in one spelling.
    type Request: Default;

    /// The engine has checked the namespace and the kind, and checks the deadline.
    fn check(&self, request: &Self::Request, common: &CommonSpec) -> Result<(), Refusal>;
}

/// The address of a remote thing that is read as a whole. It is displayed as `status.target` stores it.
pub trait Target: Clone + Eq + Hash + Display + Send + Sync + 'static {
    type Provider: Provider;

    /// Where a provider reaches several services, each has its own share of the workers.
    fn service(&self) -> &'static str {
        ""
    }
}

pub type ClientOf<T> = <<T as Target>::Provider as Provider>::Client;
