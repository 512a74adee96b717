//! AWS credentials. The library's errors can quote tokens, so none is passed on.

use std::time::{Duration, SystemTime};

use aws_config::{Region, sts::AssumeRoleProvider};
use aws_credential_types::{
    Credentials,
    provider::{ProvideCredentials, SharedCredentialsProvider, error::CredentialsError},
};
use tokio::{sync::Mutex, time::timeout};

use super::{CALL_TIMEOUT, Endpoint};
use crate::{
    api::Reason,
    engine::{Problem, Result},
};

/// Longer than a token that is signed with them lasts.
const RENEWED_BEFORE: Duration = Duration::from_mins(20);
/// The only words of a refusal that are passed on.
const ERROR_CODES: [&str; 7] = [
    "AccessDenied",
    "ExpiredToken",
    "InvalidClientTokenId",
    "InvalidIdentityToken",
    "RegionDisabled",
    "SignatureDoesNotMatch",
    "ValidationError",
];

pub enum Identity {
    /// The environment, a profile, a web identity, the container's or the instance's role.
    DefaultChain {
        profile: Option<String>,
    },
    Keys(Credentials),
}

pub struct Role {
    pub arn: String,
    pub external_id: Option<String>,
    pub session_name: String,
    pub sts_endpoint: Option<Endpoint>,
}

pub struct Source {
    region: Region,
    identity: Identity,
    role: Option<Role>,
    /// Only those that expire: others may be replaced in their file at any time.
    kept: Mutex<Option<Credentials>>,
}

impl Source {
    pub fn new(region: &str, identity: Identity, role: Option<Role>) -> Self {
        Self { region: Region::new(region.to_owned()), identity, role, kept: Mutex::default() }
    }

    pub fn region(&self) -> &str {
        self.region.as_ref()
    }

    pub async fn credentials(&self) -> Result<Credentials> {
        if let (Identity::Keys(keys), None) = (&self.identity, &self.role) {
            return Ok(keys.clone());
        }
        let mut kept = self.kept.lock().await;
        if let Some(fresh) = kept.as_ref().filter(|it| it.expiry() > Some(SystemTime::now() + RENEWED_BEFORE)) {
            return Ok(fresh.clone());
        }
        // Boxed, or the library's large future would be part of every call to a broker.
        let fetched = timeout(CALL_TIMEOUT, Box::pin(self.fetch())).await;
        let credentials = fetched.unwrap_or_else(|_| Err(unanswered()))?;
        Ok(kept.insert(credentials).clone())
    }

    async fn fetch(&self) -> Result<Credentials> {
        let loader = aws_config::from_env().region(self.region.clone());
        let loader = match &self.identity {
            Identity::DefaultChain { profile } => profile.iter().fold(loader, |loader, it| loader.profile_name(it)),
            Identity::Keys(keys) => loader.credentials_provider(keys.clone()),
        };
        let config = loader.load().await;
        let advice = "Give the operator's service account a role (IRSA or Pod Identity), or set accessKey.";
        let no_identity = |cause: &str| not_ready(format!("No AWS credentials were found{cause}. {advice}"));
        let provider = config.credentials_provider().ok_or_else(|| no_identity(""))?;
        let own = provider.provide_credentials().await.map_err(|error| match (&error, code(&error)) {
            (_, Some(code)) => no_identity(&format!(" ({code})")),
            (CredentialsError::ProviderTimedOut(_), _) => unanswered(),
            _ => no_identity(""),
        })?;
        let Some(role) = &self.role else { return Ok(own) };
        let mut config = config.into_builder().credentials_provider(SharedCredentialsProvider::new(own));
        if let Some(Endpoint(url)) = &role.sts_endpoint {
            config = config.endpoint_url(url);
        }
        let request =
            AssumeRoleProvider::builder(&role.arn).configure(&config.build()).session_name(&role.session_name);
        let request = role.external_id.iter().fold(request, |request, id| request.external_id(id));
        request.build().await.provide_credentials().await.map_err(|error| match code(&error) {
            Some(code) => not_ready(format!(
                "AWS refused to assume {} ({code}). Check the keys, externalId and the role's trust policy.",
                role.arn
            )),
            None => unanswered(),
        })
    }
}

fn code(error: &CredentialsError) -> Option<&'static str> {
    let text = format!("{error:?}");
    ERROR_CODES.into_iter().find(|code| text.contains(code))
}

fn not_ready(message: String) -> Problem {
    Problem::new(Reason::ProviderNotReady, message)
}

fn unanswered() -> Problem {
    Problem::retrying("AWS's token service gave no credentials. Check that the operator can reach STS.")
}
