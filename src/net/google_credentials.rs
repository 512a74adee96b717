//! The credentials that calls start from. The library's errors can quote keys and tokens, so none is passed on.

use google_cloud_auth::credentials::{
    Builder, CacheableResource, Credentials, external_account, impersonated, service_account, user_account,
};
use reqwest::header::HeaderMap;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::time::timeout;

use crate::{
    api::Reason,
    engine::{Problem, Result},
    net::CALL_TIMEOUT,
};

pub struct Source {
    credentials: Credentials,
    /// What to check when no token can be had.
    advice: &'static str,
}

impl Source {
    pub fn from_file(text: &SecretString) -> Result<Self> {
        let invalid = |what: String| Problem::invalid(format!("The credentials file {what}."));
        let file: Value = serde_json::from_str(text.expose_secret())
            .map_err(|error| invalid(format!("is not JSON (line {}, column {})", error.line(), error.column())))?;
        let credentials = match file["type"].as_str() {
            Some("service_account") => service_account::Builder::new(file).build(),
            Some("authorized_user") => user_account::Builder::new(file).build(),
            Some("external_account") => external_account::Builder::new(file).build(),
            Some("impersonated_service_account") => impersonated::Builder::new(file).build(),
            _ => {
                let types = "service_account, authorized_user, external_account or impersonated_service_account";
                return Err(invalid(format!("must have the type {types}")));
            }
        };
        let credentials = credentials.map_err(|_| invalid("lacks a field that its type needs".into()))?;
        Ok(Self { credentials, advice: "Check the credentials file." })
    }

    pub fn application_default() -> Result<Self> {
        let credentials = Builder::default().build().map_err(|_| {
            Problem::invalid("The file with the application default credentials is missing or cannot be read.")
        })?;
        Ok(Self {
            credentials,
            advice: "Set up Workload Identity or other application default credentials, or give a credentials file.",
        })
    }

    pub async fn headers(&self) -> Result<HeaderMap> {
        let failed = |reason, what| Problem::new(reason, format!("No access token: {what}. {}", self.advice));
        match timeout(CALL_TIMEOUT, self.credentials.headers(http::Extensions::new())).await {
            Ok(Ok(CacheableResource::New { data, .. })) => Ok(data),
            Ok(Err(error)) if !error.is_transient() => {
                Err(failed(Reason::ProviderNotReady, "the credentials do not work"))
            }
            _ => Err(failed(Reason::Retrying, "the token service does not answer")),
        }
    }
}
