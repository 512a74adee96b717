//! Keeps the labels of all namespaces, and tells each controller which have changed.

use std::{collections::BTreeMap, mem, sync::Arc};

use futures::{Stream, StreamExt};
use parking_lot::Mutex;
use tokio::sync::watch;

use super::inbox::Inbox;
use crate::{api::Labels, engine::kube::Watched};

type LabelsByName = BTreeMap<Arc<str>, Arc<Labels>>;

#[derive(Default)]
pub struct Namespaces {
    labels: Mutex<LabelsByName>,
    inboxes: Mutex<Vec<Arc<Inbox>>>,
    is_listed: watch::Sender<bool>,
}

impl Namespaces {
    pub fn labels(&self, name: &str) -> Option<Arc<Labels>> {
        self.labels.lock().get(name).cloned()
    }

    /// Waits for the first listing. The inbox gets the name of each namespace that changes from then on.
    pub async fn subscribe(&self) -> Arc<Inbox> {
        let _ = self.is_listed.subscribe().wait_for(|is_listed| *is_listed).await;
        let inbox = Arc::<Inbox>::default();
        self.inboxes.lock().push(inbox.clone());
        inbox
    }

    pub async fn follow(self: Arc<Self>, mut events: impl Stream<Item = Watched> + Unpin) {
        // Kept apart until it is complete, so that nobody takes a part for the whole.
        let mut listing: Option<LabelsByName> = None;
        while let Some(event) = events.next().await {
            match (event, &mut listing) {
                (Watched::Listing, listing) => *listing = Some(BTreeMap::new()),
                (Watched::Listed, listing) => listing.take().into_iter().for_each(|all| self.replace(all)),
                (Watched::Applied(it), Some(all)) => _ = all.insert(it.metadata.name, it.metadata.labels.into()),
                (Watched::Applied(it), None) => self.set(it.metadata.name, Some(it.metadata.labels.into())),
                (Watched::Deleted(it), _) => self.set(it.metadata.name, None),
            }
        }
    }

    fn set(&self, name: Arc<str>, labels: Option<Arc<Labels>>) {
        let before = match labels.clone() {
            Some(labels) => self.labels.lock().insert(name.clone(), labels),
            None => self.labels.lock().remove(&name),
        };
        if before != labels {
            self.announce(&name);
        }
    }

    fn replace(&self, all: LabelsByName) {
        let before = mem::replace(&mut *self.labels.lock(), all.clone());
        let changed = before.keys().chain(all.keys()).filter(|name| before.get(*name) != all.get(*name));
        changed.for_each(|name| self.announce(name));
        self.is_listed.send_replace(true);
    }

    fn announce(&self, name: &Arc<str>) {
        self.inboxes.lock().iter().for_each(|inbox| inbox.insert(name.clone()));
    }
}
