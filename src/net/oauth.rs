//! Fetches OAuth tokens.

use aws_lc_rs::{rand::SystemRandom, signature};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jiff::Timestamp;
use reqwest::{Method, Url, header::HeaderMap};
use secrecy::SecretString;
use serde_json::{Value, json};
use tokio_rustls::rustls::pki_types::{PrivatePkcs8KeyDer, pem::PemObject};

use super::{
    http::{Body, Http, Reply},
    limiter::{Limiter, Rate},
};
use crate::{
    api::Reason,
    engine::{Problem, Result},
};

const GOOGLE_TOKEN_URL: &str = "https://oauth2.googleapis.com/token";
/// The only words of a refusal that are passed on.
pub const ERROR_CODES: [&str; 6] =
    ["invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "invalid_scope", "invalid_target"];

pub struct TokenEndpoint {
    url: Url,
    headers: HeaderMap,
    http: Http,
    limiter: Limiter,
}

impl TokenEndpoint {
    pub fn new(url: &str, headers: HeaderMap) -> Result<Self> {
        let url = Url::parse(url).map_err(|error| Problem::invalid(format!("The token URL is not valid: {error}.")))?;
        Ok(Self { url, headers, http: Http::new()?, limiter: Limiter::new("oauth", Rate::per_second(5)) })
    }

    pub async fn fetch(&self, fields: &[(&str, &str)]) -> Result<SecretString> {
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
        let code = ERROR_CODES.into_iter().find(|code| body["error"] == *code).unwrap_or("no token");
        let is_lasting = status.is_client_error() && status != reqwest::StatusCode::TOO_MANY_REQUESTS;
        let reason = if is_lasting { Reason::ProviderNotReady } else { Reason::Retrying };
        Err(Problem::new(reason, format!("{} answered {status}: {code}. Check the credentials.", self.url)))
    }
}

/// A Google service account's key.
pub struct ServiceAccountKey {
    endpoint: TokenEndpoint,
    email: String,
    key: signature::RsaKeyPair,
}

impl ServiceAccountKey {
    pub fn new(file: &Value) -> Result<Self> {
        let der = file["private_key"].as_str().and_then(|pem| PrivatePkcs8KeyDer::from_pem_slice(pem.as_bytes()).ok());
        let key = der.and_then(|der| signature::RsaKeyPair::from_pkcs8(der.secret_pkcs8_der()).ok());
        let (key, email) = key
            .zip(file["client_email"].as_str())
            .ok_or_else(|| Problem::invalid("The credentials file lacks a usable private_key or client_email."))?;
        let endpoint = TokenEndpoint::new(file["token_uri"].as_str().unwrap_or(GOOGLE_TOKEN_URL), HeaderMap::new())?;
        Ok(Self { endpoint, email: email.to_owned(), key })
    }

    /// It lasts an hour.
    pub async fn access_token(&self) -> Result<SecretString> {
        let Self { endpoint, email, key } = self;
        let (now, scope) = (Timestamp::now().as_second(), "https://www.googleapis.com/auth/cloud-platform");
        let claims = json!({"iss": email, "aud": endpoint.url.as_str(), "scope": scope, "iat": now, "exp": now + 3600});
        let (start, mut signed) = (unsigned_jwt("RS256", &claims), vec![0; key.public_modulus_len()]);
        key.sign(&signature::RSA_PKCS1_SHA256, &SystemRandom::new(), start.as_bytes(), &mut signed)
            .map_err(|_| Problem::invalid("The key in credentialsSecretRef cannot sign."))?;
        let assertion = format!("{start}.{}", URL_SAFE_NO_PAD.encode(signed));
        let grant = "urn:ietf:params:oauth:grant-type:jwt-bearer";
        endpoint.fetch(&[("grant_type", grant), ("assertion", &assertion)]).await
    }
}

pub fn unsigned_jwt(algorithm: &str, claims: &Value) -> String {
    [&json!({"typ": "JWT", "alg": algorithm}), claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".")
}
