//! The deadlines of one controller's objects: those to come, and those that have passed with grants still on record.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use jiff::Timestamp;
use tokio::sync::Notify;

use crate::{
    engine::{kind::Claims, kube::Uid, plan::ResolvedObject},
    metrics::{Counted, METRICS},
};

/// The wall clock can be set, or run on while the machine sleeps. No timer notices that.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Deadlines {
    upcoming: BTreeSet<(Timestamp, Uid)>,
    overdue: BTreeMap<Uid, Counted>,
    /// Told when another deadline has become the first.
    pub moved: Arc<Notify>,
}

impl Deadlines {
    pub fn insert<S: Claims>(&mut self, object: &ResolvedObject<S>, now: Timestamp) {
        let Some(deadline) = object.deadline().filter(|_| !object.is_released()) else { return };
        let uid = object.id.uid.clone();
        if now < deadline {
            if self.upcoming.first().is_none_or(|(first, _)| deadline < *first) {
                self.moved.notify_one();
            }
            self.upcoming.insert((deadline, uid));
        } else if object.has_record() {
            let grants = S::count(&object.status.claimed);
            self.overdue.insert(uid, METRICS.count_overdue(object.id.names.kind, grants));
        }
    }

    /// Returns whether it had a deadline.
    pub fn remove<S: Claims>(&mut self, object: &ResolvedObject<S>) -> bool {
        let Some(deadline) = object.deadline() else { return false };
        self.upcoming.remove(&(deadline, object.id.uid.clone()));
        self.overdue.remove(&object.id.uid);
        true
    }

    pub fn passed(&self, now: Timestamp) -> BTreeSet<Uid> {
        self.upcoming.iter().take_while(|(deadline, _)| *deadline <= now).map(|(_, uid)| uid.clone()).collect()
    }

    /// How long until it is time to look again; `None` if no deadline is to come.
    pub fn wait(&self, now: Timestamp) -> Option<Duration> {
        let (first, _) = self.upcoming.first()?;
        Some(first.duration_since(now).try_into().map_or(Duration::ZERO, |left: Duration| left.min(LONGEST_WAIT)))
    }
}
