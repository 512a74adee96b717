//! Sends events in the background, so that no pass waits for one.
//!
//! kube's own recorder names an event after the whole name of its object, which is too long for the longest names.

use jiff::Timestamp;
use kube::{Client, api::PostParams, core::Request};
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::sync::mpsc;
use uuid::Uuid;

use super::requests::{self, Built};
use crate::{
    api::{GROUP, VERSION},
    engine::kube::{Event, ObjectId},
};

/// Past this many waiting, events are dropped. Status has the same news.
const QUEUE: usize = 512;
/// So much of an object's name goes into that of its event.
const NAME_KEPT: usize = 200;

pub struct Recorder(mpsc::Sender<(ObjectId, Event)>);

impl Recorder {
    pub fn start(client: Client) -> Self {
        let (sender, mut queue) = mpsc::channel::<(ObjectId, Event)>(QUEUE);
        tokio::spawn(async move {
            while let Some((id, event)) = queue.recv().await {
                if let Err(error) = requests::one::<IgnoredAny>(&client, create(&id, &event)).await {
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

fn create(id: &ObjectId, event: &Event) -> Built {
    let stem = id.name[..id.name.floor_char_boundary(NAME_KEPT)].trim_end_matches(['.', '-']);
    let body = json!({
        "metadata": {"name": format!("{stem}.{}", Uuid::new_v4().simple())},
        "eventTime": format!("{:.6}", Timestamp::now()),
        "regarding": {
            "apiVersion": format!("{GROUP}/{VERSION}"), "kind": id.names.kind,
            "namespace": id.namespace, "name": id.name, "uid": id.uid,
        },
        "reportingController": "moorline",
        "reportingInstance": "moorline",
        "action": "Reconcile",
        "type": format!("{:?}", event.severity),
        "reason": event.reason,
        "note": event.note,
    });
    let all = format!("/apis/events.k8s.io/v1/namespaces/{}/events", id.namespace.as_deref().unwrap_or("default"));
    Request::new(all).create(&PostParams::default(), body.to_string().into())
}
