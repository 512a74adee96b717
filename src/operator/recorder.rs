//! Sends events in the background, so that no pass waits for one.

use k8s_openapi::api::core::v1::ObjectReference;
use kube::{Client, runtime::events};
use tokio::sync::mpsc;

use crate::{
    api::{self, GROUP, VERSION},
    engine::cluster::{Event, ObjectId, Severity},
};

/// Past this many waiting, events are dropped. Status has the same news.
const QUEUE: usize = 512;

pub struct Recorder(mpsc::Sender<(ObjectId, Event)>);

impl Recorder {
    pub fn start(client: Client) -> Self {
        let (sender, mut queue) = mpsc::channel::<(ObjectId, Event)>(QUEUE);
        let recorder = events::Recorder::new(client, "moorline".into());
        tokio::spawn(async move {
            while let Some((id, event)) = queue.recv().await {
                if let Err(error) = recorder.publish(&convert(event), &reference(&id)).await {
                    tracing::debug!(object = %id, %error, "an event was not sent");
                }
            }
        });
        Self(sender)
    }

    pub fn publish(&self, id: &ObjectId, event: Event) {
        if self.0.try_send((id.clone(), event)).is_err() {
            tracing::debug!(object = %id, "an event was dropped");
        }
    }
}

fn convert(event: Event) -> events::Event {
    events::Event {
        type_: match event.severity {
            Severity::Normal => events::EventType::Normal,
            Severity::Warning => events::EventType::Warning,
        },
        // Events with the same reason and action are merged into a series that keeps only the first note.
        action: format!("Reconcile-{}", api::digest(&event.note)),
        reason: event.reason,
        note: Some(event.note),
        secondary: None,
    }
}

fn reference(id: &ObjectId) -> ObjectReference {
    ObjectReference {
        api_version: Some(format!("{GROUP}/{VERSION}")),
        kind: Some(id.names.kind.into()),
        namespace: id.namespace.as_deref().map(str::to_owned),
        name: Some(id.name.to_string()),
        uid: Some(id.uid.to_string()),
        ..ObjectReference::default()
    }
}
