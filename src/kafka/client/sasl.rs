//! SASL PLAIN (RFC 4616) and SCRAM (RFC 5802), as Kafka has them: passwords are raw UTF-8, with no SASLprep.

use std::{num::NonZeroU32, ops::RangeInclusive, time::Duration};

use aws_lc_rs::{digest, hmac, pbkdf2, rand};
use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use kafka_protocol::{
    messages::{SaslAuthenticateRequest, SaslAuthenticateResponse, SaslHandshakeRequest},
    protocol::StrBytes,
};
use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;

use super::connection::Connection;
use crate::{
    api::Reason,
    engine::{Problem, Result},
};

/// Fewer would make the proof easy to crack; more would let a server stall the process.
const ITERATIONS: RangeInclusive<u32> = 4096..=65_536;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
pub enum Mechanism {
    #[serde(rename = "PLAIN")]
    Plain,
    #[serde(rename = "SCRAM-SHA-256")]
    ScramSha256,
    #[serde(rename = "SCRAM-SHA-512")]
    ScramSha512,
}

pub struct Login {
    pub mechanism: Mechanism,
    pub username: SecretString,
    pub password: SecretString,
}

impl Login {
    /// Returns how long the login lasts, if it expires.
    pub(super) async fn authenticate(&self, connection: &mut Connection) -> Result<Option<Duration>> {
        let (name, hashes) = match self.mechanism {
            Mechanism::Plain => ("PLAIN", None),
            Mechanism::ScramSha256 => ("SCRAM-SHA-256", Some((hmac::HMAC_SHA256, pbkdf2::PBKDF2_HMAC_SHA256))),
            Mechanism::ScramSha512 => ("SCRAM-SHA-512", Some((hmac::HMAC_SHA512, pbkdf2::PBKDF2_HMAC_SHA512))),
        };
        let offer = SaslHandshakeRequest::default().with_mechanism(StrBytes::from_static_str(name));
        let handshake = connection.call(&offer).await?;
        if handshake.error_code != 0 {
            let offered: Vec<_> = handshake.mechanisms.iter().map(StrBytes::as_str).collect();
            let offered = if offered.is_empty() { "no SASL at all".into() } else { offered.join(", ") };
            return Err(refused(format!("this port does not take {name}; it offers {offered}. Check spec.sasl.")));
        }
        let last = match hashes {
            Some(hashes) => self.scram(connection, hashes).await?,
            None => {
                let (username, password) = (self.username.expose_secret(), self.password.expose_secret());
                self.exchange(connection, format!("\0{username}\0{password}")).await?
            }
        };
        Ok(u64::try_from(last.session_lifetime_ms).ok().filter(|ms| *ms > 0).map(Duration::from_millis))
    }

    async fn scram(
        &self,
        connection: &mut Connection,
        (mac, kdf): (hmac::Algorithm, pbkdf2::Algorithm),
    ) -> Result<SaslAuthenticateResponse> {
        let mut nonce = [0; 24];
        rand::fill(&mut nonce).map_err(|_| Problem::retrying("the system gave no random bytes."))?;
        let nonce = hex::encode(nonce);
        let first = format!("n={},r={nonce}", self.username.expose_secret().replace('=', "=3D").replace(',', "=2C"));
        let challenge = self.exchange(connection, format!("n,,{first}")).await?.auth_bytes;
        let challenge = String::from_utf8_lossy(&challenge);
        let (full_nonce, salt, iterations) =
            parse_challenge(&challenge, &nonce).ok_or_else(|| refused("its SCRAM challenge is not valid."))?;

        let mut salted = vec![0; mac.digest_algorithm().output_len()];
        pbkdf2::derive(kdf, iterations, &salt, self.password.expose_secret().as_bytes(), &mut salted);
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
        if response.error_code == 0 {
            return Ok(response);
        }
        let words = response.error_message.as_deref().unwrap_or("Authentication failed");
        let words = words.replace(self.password.expose_secret(), "(hidden)");
        Err(refused(format!("{words}. Check the user name and password in spec.sasl.")))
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
