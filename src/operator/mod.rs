//! The running process: a Lease and an engine for each family, probes, and a clean end.

mod api_server;
mod kubeconfig;
mod leadership;
mod lease;
mod options;
mod probes;
mod recorder;
pub mod requests;
mod watches;

use std::{collections::BTreeSet, net::SocketAddr, sync::Arc, time::Duration};

use futures::future::try_join_all;
use kube::Client;
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
    sync::watch,
    time::timeout,
};

use self::{api_server::ApiServer, leadership::Leadership, lease::Election};
pub use self::{
    kubeconfig::{DEFAULT_NAMESPACE, Kubeconfig},
    options::{FamilyName, Options},
};
use crate::engine::{PASS_BUDGET, Settings, WritePermits};

/// How long passes under way get to finish. One that is cut short is safe too: the record is written first.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot start: {0}")]
    System(#[from] std::io::Error),
    #[error("no cluster to connect to; pass --kubeconfig or set KUBECONFIG ({0})")]
    Kubeconfig(String),
    #[error("cannot set up the connection to the cluster: {0}")]
    Client(#[from] kube::Error),
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, std::io::Error),
    #[error("a part of the operator has stopped, which is a bug")]
    TaskEnded,
}

pub fn run(options: Options) -> Result<(), Error> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(serve(options));
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    outcome
}

async fn serve(options: Options) -> Result<(), Error> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let (config, namespace) = options.kubeconfig.load().await?;
    let namespace = options.namespace.clone().unwrap_or(namespace);
    // The random part tells a restarted container from the one before it, whose writes may still be in flight.
    let identity = format!("{}_{:08x}", std::env::var("HOSTNAME").unwrap_or("moorline".into()), fastrand::u32(..));
    tracing::info!(version = env!("CARGO_PKG_VERSION"), server = %config.cluster_url, namespace, identity, "starting");

    let families = BTreeSet::from_iter(options.families.iter().copied());
    let leaderships: Arc<[_]> = families.iter().map(|family| Arc::new(Leadership::new(family.name()))).collect();
    if let Some(address) = options.http_address {
        let listener = TcpListener::bind(address).await.map_err(|error| Error::Listen(address, error))?;
        tokio::spawn(axum::serve(listener, probes::router(leaderships.clone())).into_future());
    }
    let (stop, stopping) = watch::channel(false);
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("stopping");
        stop.send_replace(true);
    });
    let process = Process {
        client: config.clone().try_into()?,
        lease_client: config.try_into()?,
        write_permits: Arc::default(),
        options,
        namespace,
        identity,
        stopping,
    };
    try_join_all(families.iter().zip(leaderships.iter()).map(|(family, leadership)| process.run(*family, leadership)))
        .await
        .map(drop)
}

struct Process {
    options: Options,
    client: Client,
    /// Shares no connection and no queue with the other calls.
    lease_client: Client,
    write_permits: Arc<WritePermits>,
    namespace: String,
    identity: String,
    stopping: watch::Receiver<bool>,
}

impl Process {
    /// Runs the family's engine whenever this process holds its Lease.
    async fn run(&self, name: FamilyName, leadership: &Arc<Leadership>) -> Result<(), Error> {
        let (options, family) = (&self.options, name.family());
        let election = Election::new(
            self.lease_client.clone(),
            &self.namespace,
            &self.identity,
            options.lease_duration,
            leadership,
        );
        loop {
            tokio::select! {
                biased;
                () = self.stopped() => break,
                () = election.win() => tracing::info!(family = name.name(), "leading"),
            }
            let cluster = Arc::new(ApiServer::new(self.client.clone(), self.namespace.clone(), leadership.clone()));
            let settings = Settings {
                cluster_name: options.cluster_name.clone(),
                settling_time: options.settling_time.unwrap_or(name.settling_time()),
                read_tenant_secrets: options.read_tenant_secrets,
                pass_budget: PASS_BUDGET,
                write_permits: self.write_permits.clone(),
            };
            let (engine, mut tasks) = family.start(cluster, settings);
            let finish_passes = async {
                self.stopped().await;
                timeout(GRACE, engine.pause()).await
            };
            let _paused = tokio::select! {
                paused = finish_passes => paused.ok(),
                () = election.hold() => {
                    tracing::warn!(family = name.name(), "no longer leading");
                    None
                }
                _ = tasks.join_next() => return Err(Error::TaskEnded),
            };
            tasks.shutdown().await;
        }
        election.release().await;
        Ok(())
    }

    async fn stopped(&self) {
        let _ = self.stopping.clone().wait_for(|stopping| *stopping).await;
    }
}
