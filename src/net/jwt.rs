//! Makes JSON Web Tokens.

use aws_lc_rs::{
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, RSA_PKCS1_SHA256, RsaKeyPair},
};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde_json::{Value, json};
use tokio_rustls::rustls::pki_types::{PrivateKeyDer, pem::PemObject};

use crate::engine::{Problem, Result};

pub enum SigningKey {
    Rsa(RsaKeyPair),
    P256(EcdsaKeyPair),
}

impl SigningKey {
    /// Gives no cause, since the parser's could quote the key.
    pub fn from_pem(pem: &str) -> Option<Self> {
        let p256 = &ECDSA_P256_SHA256_FIXED_SIGNING;
        match PrivateKeyDer::from_pem_slice(pem.as_bytes()).ok()? {
            PrivateKeyDer::Pkcs1(key) => RsaKeyPair::from_der(key.secret_pkcs1_der()).map(Self::Rsa).ok(),
            key => {
                let elliptic = EcdsaKeyPair::from_private_key_der(p256, key.secret_der()).map(Self::P256);
                elliptic.or_else(|_| RsaKeyPair::from_pkcs8(key.secret_der()).map(Self::Rsa)).ok()
            }
        }
    }

    pub fn sign(&self, key_id: Option<&str>, claims: &Value) -> Result<String> {
        let start = unsigned(if matches!(self, Self::Rsa(_)) { "RS256" } else { "ES256" }, key_id, claims);
        let (random, message) = (SystemRandom::new(), start.as_bytes());
        let signature = match self {
            Self::Rsa(key) => {
                let mut signature = vec![0; key.public_modulus_len()];
                key.sign(&RSA_PKCS1_SHA256, &random, message, &mut signature).map(|()| signature)
            }
            Self::P256(key) => key.sign(&random, message).map(|signature| signature.as_ref().to_vec()),
        };
        let signature = signature.map_err(|_| Problem::invalid("The private key cannot sign. Replace it."))?;
        Ok(format!("{start}.{}", URL_SAFE_NO_PAD.encode(signature)))
    }
}

/// The header and the claims.
pub fn unsigned(algorithm: &str, key_id: Option<&str>, claims: &Value) -> String {
    let mut header = json!({"typ": "JWT", "alg": algorithm});
    key_id.into_iter().for_each(|id| header["kid"] = json!(id));
    [&header, claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".")
}

#[cfg(test)]
mod tests {
    use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED, KeyPair, UnparsedPublicKey};
    use base64::engine::general_purpose::STANDARD;

    use super::*;

    #[test]
    fn an_elliptic_key_signs_in_the_fixed_form_of_es256() {
        let der = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap().to_pkcs8v1().unwrap();
        let pem = format!("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----\n", STANDARD.encode(der));
        let key = SigningKey::from_pem(&pem).unwrap();
        let SigningKey::P256(pair) = &key else { panic!("it was taken for RSA") };
        let jwt = key.sign(None, &json!({})).unwrap();
        let (start, signature) = jwt.rsplit_once('.').unwrap();
        assert_eq!(start, unsigned("ES256", None, &json!({})));
        let public = UnparsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, pair.public_key());
        assert!(public.verify(start.as_bytes(), &URL_SAFE_NO_PAD.decode(signature).unwrap()).is_ok());
    }
}
