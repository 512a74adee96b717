//! Where this process stands with one family: whether it leads, and whether it is fit to.

use std::sync::Arc;

use tokio::{sync::watch, time::Instant};

pub struct Leadership {
    pub family: &'static str,
    leading_until: watch::Sender<Option<Instant>>,
    /// Until when the last answer about the Lease counts as a sign that the API server is in reach.
    in_touch_until: watch::Sender<Option<Instant>>,
    /// Each watch that is listing or failing holds a clone.
    unsynced: Arc<()>,
}

/// Keeps the process from being ready while it is held.
pub struct Unsynced(#[expect(dead_code, reason = "only the count of its clones matters")] Arc<()>);

impl Leadership {
    pub fn new(family: &'static str) -> Self {
        Self {
            family,
            leading_until: watch::Sender::default(),
            in_touch_until: watch::Sender::default(),
            unsynced: Arc::default(),
        }
    }

    pub fn lead_until(&self, deadline: Option<Instant>) {
        self.leading_until.send_replace(deadline);
    }

    /// `None` unless this process may write just now.
    pub fn leading_until(&self) -> Option<Instant> {
        self.leading_until.borrow().filter(|deadline| Instant::now() < *deadline)
    }

    pub fn in_touch_until(&self, deadline: Instant) {
        self.in_touch_until.send_replace(Some(deadline));
    }

    pub fn unsynced(&self) -> Unsynced {
        Unsynced(self.unsynced.clone())
    }

    /// A standby is ready too, or a rollout would never finish. The state of the services plays no part.
    pub fn readiness(&self) -> Result<&'static str, &'static str> {
        match self.leading_until() {
            _ if self.in_touch_until.borrow().is_none_or(|until| until <= Instant::now()) => {
                Err("cannot reach its Lease")
            }
            Some(_) if Arc::strong_count(&self.unsynced) > 1 => Err("leading, but its watches have not synced"),
            Some(_) => Ok("leading"),
            None => Ok("standing by"),
        }
    }
}
