//! Waits for the watch of a kind to deliver all that happened before some moment. Watches keep no order among
//! themselves, and one may be reconnecting while another runs.

use std::time::Duration;

use tokio::{
    sync::{Mutex, watch},
    time::{Instant, timeout},
};

use super::{
    Names,
    cluster::{ApiError, Cluster, Watched},
};

const PATIENCE: Duration = Duration::from_secs(5);

pub struct Follower {
    pub names: &'static Names,
    /// The newest version that the watch has delivered.
    newest: watch::Sender<u64>,
    /// Everything before this is known to be delivered. Passes that wait together share one listing.
    complete_until: Mutex<Option<Instant>>,
}

impl Follower {
    pub fn new(names: &'static Names) -> Self {
        Self { names, newest: watch::Sender::new(0), complete_until: Mutex::default() }
    }

    pub fn delivered(&self, event: &Watched) {
        self.newest.send_modify(|newest| match event {
            Watched::Listing => *newest = 0,
            Watched::Applied(it) | Watched::Deleted(it) => *newest = it.metadata.version().max(*newest),
            Watched::Listed => {}
        });
    }

    pub async fn catch_up(&self, cluster: &dyn Cluster, with: Instant) -> Result<(), ApiError> {
        let mut complete_until = self.complete_until.lock().await;
        if *complete_until <= Some(with) {
            let asked = Instant::now();
            let wanted = cluster.newest_version(self.names).await?;
            let mut newest = self.newest.subscribe();
            let arrived = timeout(PATIENCE, newest.wait_for(|newest| *newest >= wanted)).await.is_ok();
            arrived.then_some(()).ok_or_else(|| ApiError::Unknown("the watch is behind".into()))?;
            *complete_until = Some(asked);
        }
        Ok(())
    }
}
