//! The tokens of SASL OAUTHBEARER. One is fetched for each connection, and connections last.

use std::time::Duration;

use aws_lc_rs::{rand::SystemRandom, signature};
use base64::{
    Engine,
    engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD},
};
use jiff::Timestamp;
use reqwest::{
    Method, Url,
    header::{AUTHORIZATION, HeaderMap, HeaderValue},
};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use tokio_rustls::rustls::pki_types::{PrivatePkcs8KeyDer, pem::PemObject};

use crate::{
    api::Reason,
    engine::{Problem, Result},
    net::{Body, Endpoint, Http, Limiter, Rate, Reply, google_credentials::Source},
};

const GOOGLE_TOKEN_URL: &str = "https://oauth2.googleapis.com/token";
/// The credentials library does not tell when its token expires, but renews it earlier than this.
const GOOGLE_LIFETIME: Duration = Duration::from_mins(3);

pub enum Issuer {
    ClientCredentials { endpoint: Box<TokenEndpoint>, scope: String },
    Google { account: String, credentials: GoogleCredentials },
}

pub enum GoogleCredentials {
    /// For a key, the library signs tokens of its own, which Google's APIs take but are not access tokens.
    Key {
        endpoint: Box<TokenEndpoint>,
        email: String,
        key: signature::RsaKeyPair,
    },
    Other(Source),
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
            (_, Some(key)) => GoogleCredentials::key(&key)?,
            (Some(file), None) => GoogleCredentials::Other(Source::from_file(file)?),
            (None, None) => GoogleCredentials::Other(Source::application_default()?),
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

fn unsigned_jwt(algorithm: &str, claims: &Value) -> String {
    [&json!({"typ": "JWT", "alg": algorithm}), claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".")
}

impl GoogleCredentials {
    fn key(file: &Value) -> Result<Self> {
        let der = file["private_key"].as_str().and_then(|pem| PrivatePkcs8KeyDer::from_pem_slice(pem.as_bytes()).ok());
        let key = der.and_then(|der| signature::RsaKeyPair::from_pkcs8(der.secret_pkcs8_der()).ok());
        let (key, email) = key
            .zip(file["client_email"].as_str())
            .ok_or_else(|| Problem::invalid("The credentials file lacks a usable private_key or client_email."))?;
        let endpoint = TokenEndpoint::new(file["token_uri"].as_str().unwrap_or(GOOGLE_TOKEN_URL), HeaderMap::new())?;
        Ok(Self::Key { endpoint: Box::new(endpoint), email: email.to_owned(), key })
    }

    async fn access_token(&self) -> Result<SecretString> {
        match self {
            Self::Key { endpoint, email, key } => {
                let (now, scope) = (Timestamp::now().as_second(), "https://www.googleapis.com/auth/cloud-platform");
                let claims =
                    json!({"iss": email, "aud": endpoint.url.as_str(), "scope": scope, "iat": now, "exp": now + 3600});
                let (start, mut signed) = (unsigned_jwt("RS256", &claims), vec![0; key.public_modulus_len()]);
                key.sign(&signature::RSA_PKCS1_SHA256, &SystemRandom::new(), start.as_bytes(), &mut signed)
                    .map_err(|_| Problem::invalid("The key in credentialsSecretRef cannot sign."))?;
                let assertion = format!("{start}.{}", URL_SAFE_NO_PAD.encode(signed));
                let grant = "urn:ietf:params:oauth:grant-type:jwt-bearer";
                endpoint.fetch(&[("grant_type", grant), ("assertion", &assertion)]).await
            }
            Self::Other(source) => {
                let headers = source.headers().await?;
                let token = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
                token.map(Into::into).ok_or_else(|| Problem::invalid("These Google credentials give no access token."))
            }
        }
    }
}

pub struct TokenEndpoint {
    url: Url,
    headers: HeaderMap,
    http: Http,
    limiter: Limiter,
}

impl TokenEndpoint {
    fn new(url: &str, headers: HeaderMap) -> Result<Self> {
        let url = Url::parse(url).map_err(|error| Problem::invalid(format!("The token URL is not valid: {error}.")))?;
        Ok(Self { url, headers, http: Http::new()?, limiter: Limiter::new("oauth", Rate::per_second(5)) })
    }

    async fn fetch(&self, fields: &[(&str, &str)]) -> Result<SecretString> {
        let (url, headers) = (self.url.clone(), self.headers.clone());
        let Reply { status, body } =
            self.http.send(self.limiter.wait().await, Method::POST, url, headers, Some(Body::Form(fields))).await?;
        let body = body.unwrap_or_default();
        // Anything else in a token would end it early in the SASL message.
        let is_token = |token: &&str| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
        if let Some(token) = body["access_token"].as_str().filter(|_| status.is_success()).filter(is_token) {
            return Ok(token.into());
        }
        // The rest of a refusal may quote the credentials.
        let codes = ["invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "invalid_scope"];
        let code = codes.into_iter().find(|code| body["error"] == *code).unwrap_or("no token");
        let is_lasting = status.is_client_error() && status != reqwest::StatusCode::TOO_MANY_REQUESTS;
        let reason = if is_lasting { Reason::ProviderNotReady } else { Reason::Retrying };
        Err(Problem::new(reason, format!("{} answered {status}: {code}. Check spec.sasl.", self.url)))
    }
}
