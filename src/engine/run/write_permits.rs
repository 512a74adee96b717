//! Bounds the writes to the API server that a whole process has in flight, however many kinds it runs.

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

use super::{
    line::Line,
    priority::{CURRENT, Priority},
};

const SHARED: usize = 48;
const RESERVED: usize = 8;

pub type Namespace = Option<Arc<str>>;

pub struct WritePermits {
    line: Line,
    shared: Semaphore,
    /// For revocations and edits, so that they do not wait for creations that a slow webhook holds up.
    reserved: Semaphore,
    /// By the priority of the pass too, since these are handed out in the order of arrival.
    namespaces: Mutex<BTreeMap<(Namespace, Priority), Weak<Semaphore>>>,
}

impl WritePermits {
    /// Less than all, so that a namespace whose writes hang leaves some for the others.
    pub(super) const PER_NAMESPACE: usize = 32;

    /// `priority` is that of the object.
    pub(super) async fn acquire(
        &self,
        namespace: &Namespace,
        priority: Priority,
    ) -> Option<(OwnedSemaphorePermit, SemaphorePermit<'_>)> {
        let own = self.of(namespace).acquire_owned().await.ok()?;
        let common = tokio::select! {
            biased;
            permit = self.line.wait(|| self.shared.acquire()) => permit,
            permit = self.reserved.acquire(), if priority <= Priority::Edit => permit,
        };
        Some((own, common.ok()?))
    }

    fn of(&self, namespace: &Namespace) -> Arc<Semaphore> {
        let key = (namespace.clone(), CURRENT.try_with(|priority| *priority.borrow()).unwrap_or(Priority::Edit));
        let mut all = self.namespaces.lock();
        all.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let permits = Arc::new(Semaphore::new(Self::PER_NAMESPACE));
            all.retain(|_, permits| permits.strong_count() > 0);
            all.insert(key, Arc::downgrade(&permits));
            permits
        })
    }
}

impl Default for WritePermits {
    fn default() -> Self {
        let (shared, reserved) = (Semaphore::new(SHARED), Semaphore::new(RESERVED));
        Self { line: Line::default(), shared, reserved, namespaces: Mutex::default() }
    }
}
