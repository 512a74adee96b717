//! The kind `CplnProvider`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::client::Client;
use crate::{
    api::{AccessRule, Interval, SecretKeyRef},
    engine::{Column, Names, Provider, Result, Secrets},
    net::{Endpoint, Rate},
};

/// A key for one Control Plane org, and which namespaces may use it.
#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CplnProvider {
    /// Any one rule admits a namespace. With no rule, nobody may use this provider.
    #[schemars(length(max = 200))]
    access: Option<Vec<AccessRule>>,
    /// How often to look for changes made outside Moorline. Default `1m`.
    drift_interval: Option<Interval>,
    /// The org's name.
    #[schemars(length(max = 64), regex(pattern = "^[a-z0-9][a-z0-9-]*$"))]
    pub org: String,
    /// A service account key, with or without `Bearer` in front.
    token_secret_ref: SecretKeyRef,
    /// The API's base URL. Default `https://api.cpln.io`.
    endpoint: Option<Endpoint>,
    /// The most calls to make in a second. Default 20.
    requests_per_second: Option<Rate>,
}

impl Provider for CplnProvider {
    const NAMES: &'static Names = &Names {
        kind: "CplnProvider",
        plural: "cplnproviders",
        short: "cplnprov",
        columns: &[Column { name: "Org", path: ".spec.org" }],
    };
    type Rule = AccessRule;
    type Client = Client;

    fn access(&self) -> &[AccessRule] {
        self.access.as_deref().unwrap_or_default()
    }

    fn drift_interval(&self) -> Duration {
        self.drift_interval.map_or(Duration::from_mins(1), Interval::duration)
    }

    fn client(&self, secrets: &Secrets) -> Result<Client> {
        Client::new(
            self.endpoint.clone().unwrap_or_else(|| Endpoint("https://api.cpln.io".into())),
            &self.org,
            &secrets.text(&self.token_secret_ref)?,
            self.requests_per_second.unwrap_or(Rate::per_second(20)),
        )
    }

    async fn probe(client: &Client) -> Result<Option<String>> {
        client.probe().await.map(|()| None)
    }
}
