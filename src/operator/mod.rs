//! The running process.

mod api_server;
mod options;
mod recorder;
mod watches;

use std::{sync::Arc, time::Duration};

use tokio::{
    signal::unix::{SignalKind, signal},
    time::timeout,
};

use self::api_server::ApiServer;
pub use self::options::{FamilyName, Options};
use crate::engine::{Engine, Settings};

/// How long passes under way get to finish. One that is cut short is safe too: the record is written first.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot start: {0}")]
    System(#[from] std::io::Error),
    #[error("no cluster to connect to; pass --kubeconfig or set KUBECONFIG ({0})")]
    Kubeconfig(String),
    #[error("cannot set up the connection to the cluster: {0}")]
    Client(#[from] kube::Error),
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
    let (config, namespace) = options.connection().await?;
    tracing::info!(version = env!("CARGO_PKG_VERSION"), server = %config.cluster_url, namespace, "starting");
    let cluster = Arc::new(ApiServer::new(config.try_into()?, namespace));
    let settings = Settings { cluster_name: options.cluster_name, settling_time: options.settling_time };
    let (engine, mut tasks) = Engine::start(cluster, settings, &FamilyName::ALL.map(FamilyName::family));
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        _ = tasks.join_next() => return Err(Error::TaskEnded),
    }
    tracing::info!("stopping");
    let _paused = timeout(GRACE, engine.pause()).await;
    tasks.shutdown().await;
    Ok(())
}
