//! A local copy of a small collection: namespaces, Secrets, providers or ConfigMaps.

use std::{collections::BTreeMap, sync::Arc};

use futures::{StreamExt, stream::BoxStream};
use tokio::sync::watch;

use super::cluster::{Document, Metadata, Watched};

pub type Snapshot<V> = Arc<BTreeMap<Arc<str>, Arc<V>>>;
/// `None` until the first listing is complete.
pub type Mirror<V> = watch::Receiver<Option<Snapshot<V>>>;

/// Returns the mirror, and the future that keeps it up to date.
pub fn mirror<V: Send + Sync + 'static>(
    mut events: BoxStream<'static, Watched>,
    key: fn(&Metadata) -> Arc<str>,
    convert: fn(Document) -> V,
) -> (Mirror<V>, impl Future<Output = ()> + Send) {
    let (sender, receiver) = watch::channel(None);
    let follow = async move {
        let mut current = Snapshot::default();
        let mut complete = false;
        while let Some(event) = events.next().await {
            match event {
                Watched::Listing => (current, complete) = (Snapshot::default(), false),
                Watched::Listed => complete = true,
                Watched::Applied(document) => {
                    Arc::make_mut(&mut current).insert(key(&document.metadata), Arc::new(convert(*document)));
                }
                Watched::Deleted(document) => {
                    Arc::make_mut(&mut current).remove(&key(&document.metadata));
                }
            }
            if complete {
                sender.send_replace(Some(current.clone()));
            }
        }
    };
    (receiver, follow)
}

pub fn by_name(metadata: &Metadata) -> Arc<str> {
    metadata.name.clone()
}

/// The present contents, once there are any.
pub async fn synced<V>(mirror: &mut Mirror<V>) -> Snapshot<V> {
    loop {
        if let Some(snapshot) = mirror.borrow_and_update().clone() {
            return snapshot;
        }
        changed(mirror).await;
    }
}

pub async fn changed<V>(mirror: &mut Mirror<V>) {
    if mirror.changed().await.is_err() {
        // The engine is stopping, and drops this task next.
        std::future::pending::<()>().await;
    }
}
