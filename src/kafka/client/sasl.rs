//! SASL PLAIN (RFC 4616), SCRAM (RFC 5802) and OAUTHBEARER (RFC 7628), as Kafka has them: passwords are raw UTF-8,
//! with no SASLprep.

use std::{collections::BTreeMap, num::NonZeroU32, ops::RangeInclusive, time::Duration};

use aws_lc_rs::{digest, hmac, pbkdf2, rand};
use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use kafka_protocol::{
    messages::{SaslAuthenticateRequest, SaslAuthenticateResponse, SaslHandshakeRequest},
    protocol::StrBytes,
};
use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;

use super::{connection::Connection, token::Issuer};
use crate::{
    api::Reason,
    engine::{Problem, Result},
};

/// Fewer would make the proof easy to crack; more would let a server stall the process.
const ITERATIONS: RangeInclusive<u32> = 4096..=65_536;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
pub enum Scram {
    #[serde(rename = "SCRAM-SHA-256")]
    Sha256 = 1,
    #[serde(rename = "SCRAM-SHA-512")]
    Sha512 = 2,
}

impl Scram {
    pub const ALL: [Self; 2] = [Self::Sha256, Self::Sha512];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sha256 => "SCRAM-SHA-256",
            Self::Sha512 => "SCRAM-SHA-512",
        }
    }

    fn algorithms(self) -> (hmac::Algorithm, pbkdf2::Algorithm) {
        match self {
            Self::Sha256 => (hmac::HMAC_SHA256, pbkdf2::PBKDF2_HMAC_SHA256),
            Self::Sha512 => (hmac::HMAC_SHA512, pbkdf2::PBKDF2_HMAC_SHA512),
        }
    }

    pub fn salted(self, password: &SecretString, salt: &[u8], iterations: NonZeroU32) -> Vec<u8> {
        let (mac, kdf) = self.algorithms();
        let mut salted = vec![0; mac.digest_algorithm().output_len()];
        pbkdf2::derive(kdf, iterations, salt, password.expose_secret().as_bytes(), &mut salted);
        salted
    }
}

pub fn random_bytes() -> Result<[u8; 24]> {
    let mut bytes = [0; 24];
    rand::fill(&mut bytes).map_err(|_| Problem::retrying("the system gave no random bytes."))?;
    Ok(bytes)
}

pub enum Login {
    /// PLAIN, unless `scram` is set.
    Password {
        scram: Option<Scram>,
        username: SecretString,
        password: SecretString,
    },
    Bearer {
        issuer: Box<Issuer>,
        extensions: BTreeMap<String, String>,
    },
}

/// A login with its password or a fresh token at hand.
pub struct Attempt<'a> {
    login: &'a Login,
    secret: SecretString,
}

impl Login {
    pub(super) async fn prepare(&self) -> Result<Attempt<'_>> {
        let secret = match self {
            Self::Password { password, .. } => password.clone(),
            Self::Bearer { issuer, .. } => issuer.token().await?,
        };
        Ok(Attempt { login: self, secret })
    }
}

impl Attempt<'_> {
    /// Returns how long the login lasts, if it expires.
    pub(super) async fn authenticate(&self, connection: &mut Connection) -> Result<Option<Duration>> {
        let name = match self.login {
            Login::Password { scram, .. } => scram.map_or("PLAIN", Scram::name),
            Login::Bearer { .. } => "OAUTHBEARER",
        };
        let offer = SaslHandshakeRequest::default().with_mechanism(StrBytes::from_static_str(name));
        let handshake = connection.call(&offer).await?;
        if handshake.error_code != 0 {
            let offered: Vec<_> = handshake.mechanisms.iter().map(StrBytes::as_str).collect();
            let offered = if offered.is_empty() { "no SASL at all".into() } else { offered.join(", ") };
            return Err(refused(format!("this port does not take {name}; it offers {offered}. Check spec.sasl.")));
        }
        let last = match self.login {
            Login::Password { scram: Some(scram), username, .. } => self.scram(connection, *scram, username).await?,
            Login::Password { scram: None, username, .. } => {
                let message = format!("\0{}\0{}", username.expose_secret(), self.secret.expose_secret());
                self.exchange(connection, message).await?
            }
            Login::Bearer { extensions, .. } => self.bearer(connection, extensions).await?,
        };
        Ok(u64::try_from(last.session_lifetime_ms).ok().filter(|ms| *ms > 0).map(Duration::from_millis))
    }

    async fn bearer(
        &self,
        connection: &mut Connection,
        extensions: &BTreeMap<String, String>,
    ) -> Result<SaslAuthenticateResponse> {
        let extensions: String = extensions.iter().map(|(name, value)| format!("{name}={value}\x01")).collect();
        let message = format!("n,,\x01auth=Bearer {}\x01{extensions}\x01", self.secret.expose_secret());
        let response = self.exchange(connection, message).await?;
        // A refusal comes as a challenge, with no error code.
        match String::from_utf8_lossy(&response.auth_bytes).as_ref() {
            "" => Ok(response),
            words => Err(self.refusal(&format!("it refused the token: {words}"))),
        }
    }

    async fn scram(
        &self,
        connection: &mut Connection,
        scram: Scram,
        username: &SecretString,
    ) -> Result<SaslAuthenticateResponse> {
        let nonce = hex::encode(random_bytes()?);
        let first = format!("n={},r={nonce}", username.expose_secret().replace('=', "=3D").replace(',', "=2C"));
        let challenge = self.exchange(connection, format!("n,,{first}")).await?.auth_bytes;
        let challenge = String::from_utf8_lossy(&challenge);
        let (full_nonce, salt, iterations) =
            parse_challenge(&challenge, &nonce).ok_or_else(|| refused("its SCRAM challenge is not valid."))?;

        let (salted, (mac, _)) = (scram.salted(&self.secret, &salt, iterations), scram.algorithms());
        let sign = |key: &[u8], data: &str| hmac::sign(&hmac::Key::new(mac, key), data.as_bytes());
        let reply = format!("c=biws,r={full_nonce}");
        let transcript = format!("{first},{challenge},{reply}");
        let client_key = sign(&salted, "Client Key");
        let signature = sign(digest::digest(mac.digest_algorithm(), client_key.as_ref()).as_ref(), &transcript);
        let proof: Vec<u8> = client_key.as_ref().iter().zip(signature.as_ref()).map(|(key, mask)| key ^ mask).collect();

        let last = self.exchange(connection, format!("{reply},p={}", BASE64.encode(proof))).await?;
        let expected = BASE64.encode(sign(sign(&salted, "Server Key").as_ref(), &transcript));
        if attribute(&String::from_utf8_lossy(&last.auth_bytes), "v=") != Some(&expected) {
            return Err(refused("it could not prove that it knows the password."));
        }
        Ok(last)
    }

    async fn exchange(&self, connection: &mut Connection, message: String) -> Result<SaslAuthenticateResponse> {
        let response = connection.call(&SaslAuthenticateRequest::default().with_auth_bytes(message.into())).await?;
        match response.error_code {
            0 => Ok(response),
            _ => Err(self.refusal(response.error_message.as_deref().unwrap_or("Authentication failed"))),
        }
    }

    fn refusal(&self, words: &str) -> Problem {
        let suspect = match self.login {
            Login::Password { .. } => "the user name and password",
            Login::Bearer { .. } => "the client, its scopes and the extensions",
        };
        refused(format!("{}. Check {suspect} in spec.sasl.", words.replace(self.secret.expose_secret(), "(hidden)")))
    }
}

fn refused(message: impl AsRef<str>) -> Problem {
    Problem::new(Reason::ProviderNotReady, message)
}

fn attribute<'a>(message: &'a str, prefix: &str) -> Option<&'a str> {
    message.split(',').find_map(|part| part.strip_prefix(prefix))
}

fn parse_challenge<'a>(challenge: &'a str, our_nonce: &str) -> Option<(&'a str, Vec<u8>, NonZeroU32)> {
    let nonce = attribute(challenge, "r=").filter(|nonce| nonce.starts_with(our_nonce))?;
    let salt = BASE64.decode(attribute(challenge, "s=")?).ok()?;
    let iterations = attribute(challenge, "i=")?.parse().ok().filter(|count| ITERATIONS.contains(count))?;
    Some((nonce, salt, NonZeroU32::new(iterations)?))
}
