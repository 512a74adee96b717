//! Serves a plain port over TLS.

use std::{
    net::{Ipv4Addr, TcpListener},
    sync::Arc,
};

use anyhow::Result;
use tokio::{net::TcpStream, runtime::Runtime};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::aws_lc_rs::default_provider,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

use crate::pki::Identity;

pub struct TlsFront {
    pub port: u16,
    _runtime: Runtime,
}

impl TlsFront {
    pub fn to(upstream: u16, identity: &Identity) -> Result<Self> {
        let certificate = CertificateDer::from_pem_slice(identity.certificate.as_bytes())?;
        let key = PrivateKeyDer::from_pem_slice(identity.key.as_bytes())?;
        let builder =
            ServerConfig::builder_with_provider(default_provider().into()).with_safe_default_protocol_versions()?;
        let config = builder.with_no_client_auth().with_single_cert(vec![certificate], key)?;
        let (acceptor, listener) = (TlsAcceptor::from(Arc::new(config)), TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let handshake = acceptor.accept(stream);
                tokio::spawn(async move {
                    let mut plain = TcpStream::connect((Ipv4Addr::LOCALHOST, upstream)).await?;
                    tokio::io::copy_bidirectional(&mut handshake.await?, &mut plain).await
                });
            }
        });
        Ok(Self { port, _runtime: runtime })
    }
}
