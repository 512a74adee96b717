//! Shares one family's graph of references among its controllers, and wakes the objects that a change concerns.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;

use super::inbox::Inbox;
use crate::{
    api::RecordedReference,
    engine::{
        kind::{Claims, Definition},
        kube::ObjectId,
        plan::{Affected, Graph, Object, Resolution, Visibility},
    },
};

/// An index is locked before this, never after. So another controller hears of a change through its inbox.
pub struct References {
    graph: Mutex<Graph>,
    /// By kind. They get the uids of the objects that have to be resolved again.
    inboxes: Mutex<BTreeMap<&'static str, Arc<Inbox>>>,
}

impl References {
    pub fn new(kinds: &[Arc<dyn Definition>]) -> Self {
        Self { graph: Mutex::new(Graph::new(kinds, |_| Visibility::Listing)), inboxes: Mutex::default() }
    }

    pub fn inbox(&self, kinds: impl Iterator<Item = &'static str>) -> Arc<Inbox> {
        let inbox = Arc::<Inbox>::default();
        self.inboxes.lock().extend(kinds.map(|kind| (kind, inbox.clone())));
        inbox
    }

    pub fn set_visibility(&self, kind: &'static str, visibility: Visibility) {
        self.wake(self.graph.lock().set_visibility(kind, visibility));
    }

    /// Takes in the object as it now is, and says where its references stand.
    pub fn update<S: Claims>(&self, object: &Arc<Object<S>>) -> Option<Arc<Resolution>> {
        let mut graph = self.graph.lock();
        self.wake(graph.update(object));
        graph.resolve(object)
    }

    pub fn remove(&self, id: &ObjectId) {
        self.wake(self.graph.lock().set(id, None));
    }

    /// Whether `record` may be written to this version of the object. See [`Graph::reserve`].
    pub fn reserve<S: Claims>(&self, object: &Object<S>, record: &[RecordedReference]) -> bool {
        let added: Vec<_> = record.iter().filter(|it| !object.status.references.contains(it)).collect();
        added.is_empty() || self.graph.lock().reserve(&object.id, object.version, &added)
    }

    fn wake(&self, affected: Affected) {
        for (kind, uid) in affected {
            if let Some(inbox) = self.inboxes.lock().get(kind) {
                inbox.insert(uid);
            }
        }
    }
}
