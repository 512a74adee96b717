//! OAuth's client credentials grant.

use base64::{Engine, engine::general_purpose::STANDARD};
use jiff::Timestamp;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use uuid::Uuid;

use crate::{
    engine::Result,
    net::{TokenFile, jwt::SigningKey, oauth::TokenEndpoint},
};

const ASSERTION_TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
const ASSERTION_SECONDS: i64 = 300;

pub struct OauthClient {
    pub endpoint: TokenEndpoint,
    pub id: String,
    pub proof: Proof,
    pub scope: Option<String>,
    pub audience: Option<String>,
}

/// How the client shows who it is.
pub enum Proof {
    SecretInHeader(SecretString),
    SecretInBody(SecretString),
    Key { key: SigningKey, key_id: Option<String>, audience: String },
    AssertionFile(TokenFile),
}

impl OauthClient {
    pub async fn token(&self) -> Result<SecretString> {
        let assertion = self.assertion().await?;
        let (mut fields, mut headers) = (vec![("grant_type", "client_credentials")], HeaderMap::new());
        fields.extend(self.scope.as_deref().map(|scope| ("scope", scope)));
        fields.extend(self.audience.as_deref().map(|audience| ("audience", audience)));
        match &self.proof {
            Proof::SecretInHeader(secret) => headers.extend(self.basic(secret).map(|value| (AUTHORIZATION, value))),
            Proof::SecretInBody(secret) => {
                fields.extend([("client_id", &*self.id), ("client_secret", secret.expose_secret())]);
            }
            Proof::Key { .. } | Proof::AssertionFile(_) => {
                fields.extend([("client_id", &*self.id), ("client_assertion_type", ASSERTION_TYPE)]);
            }
        }
        fields.extend(assertion.as_ref().map(|assertion| ("client_assertion", assertion.expose_secret())));
        self.endpoint.fetch(headers, &fields).await
    }

    async fn assertion(&self) -> Result<Option<SecretString>> {
        match &self.proof {
            Proof::SecretInHeader(_) | Proof::SecretInBody(_) => Ok(None),
            Proof::AssertionFile(file) => file.read().await.map(Some),
            Proof::Key { key, key_id, audience } => {
                let now = Timestamp::now().as_second();
                let claims = json!({
                    "iss": self.id, "sub": self.id, "aud": audience, "jti": Uuid::new_v4().to_string(),
                    "iat": now, "exp": now + ASSERTION_SECONDS,
                });
                Ok(Some(key.sign(key_id.as_deref(), &claims)?.into()))
            }
        }
    }

    fn basic(&self, secret: &SecretString) -> Option<HeaderValue> {
        let escaped = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        let basic = STANDARD.encode(format!("{}:{}", escaped(&self.id), escaped(secret.expose_secret())));
        let mut value = HeaderValue::from_str(&format!("Basic {basic}")).ok()?;
        value.set_sensitive(true);
        Some(value)
    }
}
