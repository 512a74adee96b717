//! Hands a controller the uids or names of what has changed, without taking the lock on its index.

use std::{collections::BTreeSet, mem, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::Notify;

#[derive(Default)]
pub struct Inbox {
    changed: Mutex<BTreeSet<Arc<str>>>,
    filled: Notify,
}

impl Inbox {
    pub fn insert(&self, changed: Arc<str>) {
        self.changed.lock().insert(changed);
        self.filled.notify_one();
    }

    pub async fn next(&self) -> BTreeSet<Arc<str>> {
        self.filled.notified().await;
        mem::take(&mut self.changed.lock())
    }
}
