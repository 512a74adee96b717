//! The tokens of SASL OAUTHBEARER. One is fetched for each connection, and connections last.

use std::time::{Duration, SystemTime};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jiff::Timestamp;
use reqwest::header::AUTHORIZATION;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

use super::{client_credentials::OauthClient, msk};
use crate::{
    engine::{Problem, Result},
    net::{TokenFile, aws_credentials, google_credentials::Source, jwt, oauth::ServiceAccountKey},
};

/// The credentials library does not tell when its token expires, but renews it earlier than this.
const GOOGLE_LIFETIME: Duration = Duration::from_mins(3);

pub enum Issuer {
    Oauth(Box<OauthClient>),
    Aws(Box<aws_credentials::Source>),
    File(TokenFile),
    Google { account: String, credentials: GoogleCredentials },
}

pub enum GoogleCredentials {
    /// For a key, the library signs tokens of its own, which Google's APIs take but are not access tokens.
    Key(Box<ServiceAccountKey>),
    Other(Box<Source>),
}

impl Issuer {
    pub fn google(account: &str, file: Option<&SecretString>) -> Result<Self> {
        let parsed = file.and_then(|file| serde_json::from_str::<Value>(file.expose_secret()).ok());
        let credentials = match (file, parsed.filter(|parsed| parsed["type"] == "service_account")) {
            (_, Some(key)) => GoogleCredentials::Key(ServiceAccountKey::new(&key)?.into()),
            (Some(file), None) => GoogleCredentials::Other(Source::from_file(file)?.into()),
            (None, None) => GoogleCredentials::Other(Source::application_default()?.into()),
        };
        Ok(Self::Google { account: account.to_owned(), credentials })
    }

    pub async fn token(&self) -> Result<SecretString> {
        match self {
            Self::Oauth(client) => client.token().await,
            Self::Aws(source) => msk::token(source.region(), source.credentials().await?, SystemTime::now()),
            Self::File(file) => file.read().await,
            Self::Google { account, credentials } => {
                let (access_token, now) = (credentials.access_token().await?, Timestamp::now().as_second());
                let expiry = now.saturating_add_unsigned(GOOGLE_LIFETIME.as_secs());
                let claims = json!({"exp": expiry, "iat": now, "scope": "kafka", "sub": account});
                let start = jwt::unsigned("GOOG_OAUTH2_TOKEN", None, &claims);
                Ok(format!("{start}.{}", URL_SAFE_NO_PAD.encode(access_token.expose_secret())).into())
            }
        }
    }
}

impl GoogleCredentials {
    async fn access_token(&self) -> Result<SecretString> {
        match self {
            Self::Key(key) => key.access_token().await,
            Self::Other(source) => {
                let headers = source.headers().await?;
                let token = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
                token.map(Into::into).ok_or_else(|| Problem::invalid("These Google credentials give no access token."))
            }
        }
    }
}
