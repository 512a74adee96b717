//! Waits for the watch of a kind to deliver all that happened before some moment. Watches keep no order among
//! themselves, and one may be reconnecting while another runs.

use std::time::Duration;

use tokio::{
    sync::{Mutex, watch},
    time::{Instant, timeout},
};

use super::{
    definitions::KindEvent,
    kinds::{NOTHING_REMOVED, until_in_view},
};
use crate::engine::{
    error::Result,
    kube::{Cluster, Names, Watched},
};

const PATIENCE: Duration = Duration::from_secs(5);

pub struct WatchBarrier {
    names: &'static Names,
    /// The newest version that the watch has delivered.
    newest: watch::Sender<u64>,
    /// When it began, and how it ended. Passes that wait together share one listing.
    last_try: Mutex<Option<(Instant, Result<()>)>>,
}

impl WatchBarrier {
    pub fn new(names: &'static Names) -> Self {
        Self { names, newest: watch::Sender::new(0), last_try: Mutex::default() }
    }

    pub fn delivered(&self, event: &KindEvent) {
        self.newest.send_modify(|newest| match event {
            KindEvent::Watched(Watched::Applied(it) | Watched::Deleted(it)) => {
                *newest = it.metadata.version().max(*newest)
            }
            KindEvent::Watched(Watched::Listed) => {}
            KindEvent::Watched(Watched::Listing) | KindEvent::Missing | KindEvent::NotServed | KindEvent::Outdated => {
                *newest = 0
            }
        });
    }

    pub async fn catch_up(&self, cluster: &dyn Cluster, with: Instant) -> Result<()> {
        let mut last_try = self.last_try.lock().await;
        match &*last_try {
            Some((began, outcome)) if *began > with => outcome.clone(),
            _ => last_try.insert((Instant::now(), self.wait_for_newest(cluster).await)).1.clone(),
        }
    }

    async fn wait_for_newest(&self, cluster: &dyn Cluster) -> Result<()> {
        let behind = |cause: &str| until_in_view(NOTHING_REMOVED, self.names.kind, cause);
        let wanted = cluster.newest_version(self.names).await.map_err(|error| behind(&error.to_string()))?;
        let mut newest = self.newest.subscribe();
        let arrived = timeout(PATIENCE, newest.wait_for(|newest| *newest >= wanted)).await;
        arrived.map(drop).map_err(|_| behind("its watch is behind"))
    }
}
