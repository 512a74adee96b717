//! The tokens of SASL OAUTHBEARER. One is fetched for each connection, and connections last.

use std::time::Duration;

use base64::{
    Engine,
    engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD},
};
use jiff::Timestamp;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

use crate::{
    engine::{Problem, Result},
    net::{
        Endpoint,
        google_credentials::Source,
        oauth::{ServiceAccountKey, TokenEndpoint, unsigned_jwt},
    },
};

/// The credentials library does not tell when its token expires, but renews it earlier than this.
const GOOGLE_LIFETIME: Duration = Duration::from_mins(3);

pub enum Issuer {
    ClientCredentials { endpoint: Box<TokenEndpoint>, scope: String },
    Google { account: String, credentials: GoogleCredentials },
}

pub enum GoogleCredentials {
    /// For a key, the library signs tokens of its own, which Google's APIs take but are not access tokens.
    Key(Box<ServiceAccountKey>),
    Other(Box<Source>),
}

impl Issuer {
    pub fn client_credentials(url: &Endpoint, id: &str, secret: &SecretString, scopes: &[String]) -> Result<Self> {
        let escaped = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        let basic = STANDARD.encode(format!("{}:{}", escaped(id), escaped(secret.expose_secret())));
        let header = HeaderValue::from_str(&format!("Basic {basic}")).ok().map(|mut value| {
            value.set_sensitive(true);
            (AUTHORIZATION, value)
        });
        let endpoint = TokenEndpoint::new(&url.0, HeaderMap::from_iter(header))?;
        Ok(Self::ClientCredentials { endpoint: endpoint.into(), scope: scopes.join(" ") })
    }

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
            Self::ClientCredentials { endpoint, scope } => {
                let fields = [("grant_type", "client_credentials"), ("scope", scope)];
                endpoint.fetch(&fields[..if scope.is_empty() { 1 } else { 2 }]).await
            }
            Self::Google { account, credentials } => {
                let (access_token, now) = (credentials.access_token().await?, Timestamp::now().as_second());
                let expiry = now.saturating_add_unsigned(GOOGLE_LIFETIME.as_secs());
                let claims = json!({"exp": expiry, "iat": now, "scope": "kafka", "sub": account});
                let start = unsigned_jwt("GOOG_OAUTH2_TOKEN", &claims);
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
