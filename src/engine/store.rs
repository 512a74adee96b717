//! The one place where managed objects are written.

use std::sync::Arc;

use super::{
    cluster::{ApiError, Document, Event, Write},
    events,
    index::LaneId,
    object::Object,
    plan::{Model, Verdict},
    pool::Pool,
    runtime::lock,
    status,
};
use crate::api::{FINALIZER, ManagementPolicy, Status};

/// The writes that bring an object in line with a verdict.
pub struct Revision<M: Model> {
    object: Arc<Object<M>>,
    status: Status,
    events: Vec<Event>,
}

impl<M: Model> Revision<M> {
    /// `None` if the object already says it all.
    pub fn of(object: &Arc<Object<M>>, target: Option<&str>, mut verdict: Verdict) -> Option<Self> {
        let mut events = std::mem::take(&mut verdict.events);
        events.extend(events::failure(&object.status.progression, &verdict.state));
        let status = status::derive(&object.status, object.generation, target, verdict, status::wall_clock());
        let revision = Self { object: object.clone(), status, events };
        (revision.status != object.status || revision.needs_finalizer() != object.has_finalizer()).then_some(revision)
    }

    fn needs_finalizer(&self) -> bool {
        let object = &self.object;
        // An object whose record was withdrawn will soon try again, so its finalizer is not taken off and on.
        let keeps = object.deleted.is_none() && object.common.management_policy == ManagementPolicy::Manage;
        !self.status.claimed.is_empty() || (keeps && object.has_finalizer())
    }

    /// The finalizer goes on before the record, and comes off after it. Returns the object as far as it got.
    pub async fn store(self, pool: &Pool<M>, lane: &LaneId<M>) -> (Arc<Object<M>>, Result<(), ApiError>) {
        let _permit = pool.writes.acquire().await;
        let mut writer = Writer { pool, lane, object: self.object.clone() };
        let needs_finalizer = self.needs_finalizer();
        let result = writer.revise(self.status, needs_finalizer).await;
        let id = &writer.object.id;
        match &result {
            Ok(()) => self.events.into_iter().for_each(|event| pool.engine.cluster.publish(id, event)),
            Err(ApiError::Superseded) => lock(&pool.index).await_version(&id.uid, writer.object.version + 1),
            Err(error) => tracing::warn!(object = %id, %error, "the object was not written"),
        }
        (writer.object, result)
    }
}

struct Writer<'a, M: Model> {
    pool: &'a Pool<M>,
    lane: &'a LaneId<M>,
    object: Arc<Object<M>>,
}

impl<M: Model> Writer<'_, M> {
    async fn revise(&mut self, status: Status, needs_finalizer: bool) -> Result<(), ApiError> {
        let others: Vec<_> = self.object.finalizers.iter().filter(|name| *name != FINALIZER).cloned().collect();
        if needs_finalizer && !self.object.has_finalizer() {
            self.set_finalizers([others.clone(), vec![FINALIZER.to_owned()]].concat()).await?;
        }
        let about_to_vanish = self.object.deleted.is_some() && !needs_finalizer && others.is_empty();
        if status != self.object.status && !about_to_vanish {
            let answer = self.send(Write::Status(serde_json::json!(status))).await?;
            self.advance(&answer, self.object.finalizers.clone(), status);
        }
        if !needs_finalizer && self.object.has_finalizer() {
            self.set_finalizers(others).await?;
        }
        Ok(())
    }

    async fn set_finalizers(&mut self, finalizers: Vec<String>) -> Result<(), ApiError> {
        let answer = self.send(Write::Finalizers(finalizers.clone())).await?;
        self.advance(&answer, finalizers, self.object.status.clone());
        Ok(())
    }

    async fn send(&self, write: Write) -> Result<Document, ApiError> {
        self.pool.engine.cluster.write(&self.object.id, self.object.version, write).await
    }

    fn advance(&mut self, answer: &Document, finalizers: Vec<String>, status: Status) {
        let had_target = self.object.status.target.is_some();
        self.object = Arc::new(self.object.written(answer.metadata.version(), finalizers, status));
        lock(&self.pool.index).wrote(self.object.clone(), self.lane);
        if had_target != self.object.status.target.is_some() {
            self.pool.moved.notify_one();
        }
    }
}
