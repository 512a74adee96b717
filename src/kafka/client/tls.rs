use std::sync::Arc;

use rustls_platform_verifier::BuilderVerifierExt;
use tokio_rustls::{
    TlsConnector,
    rustls::{
        ClientConfig, RootCertStore,
        crypto::aws_lc_rs,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

use crate::engine::{Problem, Result};

/// All arguments are PEM. `identity` is a certificate chain and its key.
pub fn connector(ca: Option<&str>, identity: Option<(&str, &str)>) -> Result<TlsConnector> {
    let unusable = |what: &'static str| move |error| Problem::invalid(format!("{what} cannot be used: {error}."));
    let builder = ClientConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()));
    let builder = builder.with_safe_default_protocol_versions().map_err(unusable("TLS"))?;
    let builder = match ca {
        Some(ca) => {
            let mut roots = RootCertStore::empty();
            for certificate in certificates(ca, "caSecretRef")? {
                roots.add(certificate).map_err(unusable("The certificate in caSecretRef"))?;
            }
            builder.with_root_certificates(roots)
        }
        None => builder.with_platform_verifier().map_err(unusable("The system's certificates"))?,
    };
    let config = match identity {
        Some((chain, key)) => {
            // The parser's own message could quote the key.
            let key = PrivateKeyDer::from_pem_slice(key.as_bytes())
                .map_err(|_| Problem::invalid("tls.key holds no PEM private key without a passphrase."))?;
            let config = builder.with_client_auth_cert(certificates(chain, "tls.crt")?, key);
            config.map_err(unusable("The pair in clientCertSecretRef"))?
        }
        None => builder.with_no_client_auth(),
    };
    Ok(Arc::new(config).into())
}

fn certificates(pem: &str, source: &str) -> Result<Vec<CertificateDer<'static>>> {
    let parsed: Option<Vec<_>> = CertificateDer::pem_slice_iter(pem.as_bytes()).map(|each| each.ok()).collect();
    parsed.filter(|all| !all.is_empty()).ok_or_else(|| Problem::invalid(format!("{source} holds no PEM certificate.")))
}
