//! A local copy of a small collection: Secrets, CRDs, providers or ConfigMaps.

use std::{collections::BTreeMap, sync::Arc};

use futures::{Stream, StreamExt};
use tokio::sync::watch;

use super::{
    cluster::Watched,
    document::{Document, Metadata},
};

pub type Snapshot<V> = Arc<BTreeMap<Arc<str>, Arc<V>>>;

/// Holds nothing until the first listing is complete.
pub struct Cache<T>(watch::Receiver<Option<T>>);

impl<T> Clone for Cache<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Clone> Cache<T> {
    pub fn of(sender: &watch::Sender<Option<T>>) -> Self {
        Self(sender.subscribe())
    }

    pub fn now(&self) -> Option<T> {
        self.0.borrow().clone()
    }

    /// The present contents, once there are any.
    pub async fn synced(&mut self) -> T {
        loop {
            if let Some(contents) = self.0.borrow_and_update().clone() {
                return contents;
            }
            self.changed().await;
        }
    }

    pub async fn changed(&mut self) {
        if self.0.changed().await.is_err() {
            // The engine is stopping, and drops this task next.
            std::future::pending::<()>().await;
        }
    }
}

pub struct CacheWriter<V> {
    sender: watch::Sender<Option<Snapshot<V>>>,
    /// Shown to readers only between listings, so that they never see a part for the whole.
    current: Snapshot<V>,
    is_complete: bool,
    key: fn(&Metadata) -> Arc<str>,
    convert: fn(Document) -> V,
}

impl<V> CacheWriter<V> {
    pub fn new(key: fn(&Metadata) -> Arc<str>, convert: fn(Document) -> V) -> Self {
        Self { sender: watch::Sender::default(), current: Snapshot::default(), is_complete: false, key, convert }
    }

    pub fn cache(&self) -> Cache<Snapshot<V>> {
        Cache::of(&self.sender)
    }

    pub fn apply(&mut self, event: Watched) {
        match event {
            Watched::Listing => (self.current, self.is_complete) = (Snapshot::default(), false),
            Watched::Listed => self.is_complete = true,
            Watched::Applied(document) => {
                let key = (self.key)(&document.metadata);
                Arc::make_mut(&mut self.current).insert(key, Arc::new((self.convert)(*document)));
            }
            Watched::Deleted(document) => {
                Arc::make_mut(&mut self.current).remove(&(self.key)(&document.metadata));
            }
        }
        if self.is_complete {
            self.sender.send_replace(Some(self.current.clone()));
        }
    }

    pub async fn follow(mut self, mut events: impl Stream<Item = Watched> + Unpin) {
        while let Some(event) = events.next().await {
            self.apply(event);
        }
    }
}

pub fn by_name(metadata: &Metadata) -> Arc<str> {
    metadata.name.clone()
}
