//! The token of Amazon MSK's IAM login: a presigned URL that nobody fetches.

use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_sigv4::{
    http_request::{SignableBody, SignableRequest, SignatureLocation, SigningSettings, sign},
    sign::v4::SigningParams,
};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use reqwest::Url;
use secrecy::SecretString;

use crate::engine::{Problem, Result};

const LIFETIME: Duration = Duration::from_mins(15);

pub fn token(region: &str, credentials: Credentials, now: SystemTime) -> Result<SecretString> {
    let url = presigned(region, credentials, now)
        .ok_or_else(|| Problem::invalid("No token can be signed for awsMskIam. Check its region and keys."))?;
    Ok(URL_SAFE_NO_PAD.encode(url.as_str()).into())
}

fn presigned(region: &str, credentials: Credentials, now: SystemTime) -> Option<Url> {
    let mut url = Url::parse(&format!("https://kafka.{region}.amazonaws.com/?Action=kafka-cluster%3AConnect")).ok()?;
    let mut settings = SigningSettings::default();
    (settings.signature_location, settings.expires_in) = (SignatureLocation::QueryParams, Some(LIFETIME));
    let identity = credentials.into();
    let params = SigningParams::builder().identity(&identity).region(region).name("kafka-cluster").time(now);
    let request = SignableRequest::new("GET", url.as_str(), std::iter::empty(), SignableBody::Bytes(b"")).ok()?;
    let (signed, _) = sign(request, &params.settings(settings).build().ok()?.into()).ok()?.into_parts();
    // The user agent is not signed.
    let agent = concat!("moorline/", env!("CARGO_PKG_VERSION"));
    url.query_pairs_mut().extend_pairs(signed.params()).append_pair("User-Agent", agent);
    Some(url)
}

#[cfg(test)]
mod tests {
    use secrecy::ExposeSecret;

    use super::*;

    /// The signatures are those of aws-msk-iam-sasl-signer-python 1.0.2, for the same keys and time.
    #[test]
    fn a_token_is_what_the_signer_of_aws_makes() {
        for (session_token, theirs) in [
            (None, "X-Amz-Signature=14ca62b4e9c3ba877498ee6e5e6d716d5d03ed66fa53ee7285661a48f8ce9511"),
            (
                Some("a+b/c=="),
                "X-Amz-Security-Token=a%2Bb%2Fc%3D%3D\
                 &X-Amz-Signature=1eee43730b5d3aee6e4fde854b11820cbbfde542c63387dcd73a4124b8ce63e7",
            ),
        ] {
            let theirs = format!(
                "https://kafka.eu-west-1.amazonaws.com/?Action=kafka-cluster%3AConnect&X-Amz-Algorithm=AWS4-HMAC-SHA256\
                 &X-Amz-Credential=AKIDEXAMPLE%2F20260102%2Feu-west-1%2Fkafka-cluster%2Faws4_request\
                 &X-Amz-Date=20260102T030405Z&X-Amz-Expires=900&X-Amz-SignedHeaders=host&{theirs}"
            );
            let keys = Credentials::new("AKIDEXAMPLE", "secret/key+1", session_token.map(Into::into), None, "test");
            let now = "2026-01-02T03:04:05Z".parse::<jiff::Timestamp>().unwrap().into();
            let ours = URL_SAFE_NO_PAD.decode(token("eu-west-1", keys, now).unwrap().expose_secret()).unwrap();
            let ours = String::from_utf8(ours).unwrap();
            let parts = |url: &str| std::collections::BTreeSet::from_iter(url.split('&').map(str::to_owned));
            assert_eq!(parts(ours.split_once("&User-Agent=moorline%2F").unwrap().0), parts(&theirs));
        }
    }
}
