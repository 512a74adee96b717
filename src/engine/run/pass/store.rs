//! The one place where managed objects are written.

use std::sync::Arc;

use super::context::Controller;
use crate::{
    api::{FINALIZER, ManagementPolicy, Reason, Status},
    engine::{
        kube::{ApiError, Document, Event, Write},
        plan::{Object, Report, ResolvedObject, State, events, status},
        run::targets::TargetId,
        strategy::Strategy,
    },
};

pub type Written<S> = (Arc<Object<S>>, Result<(), ApiError>);

/// The writes that bring an object in line with a report.
pub struct StatusWrite<S: Strategy> {
    object: Arc<Object<S>>,
    status: Status,
    events: Vec<Event>,
}

impl<S: Strategy> StatusWrite<S> {
    /// `None` if the object already says it all.
    pub fn of(object: &ResolvedObject<S>, target: Option<&Arc<str>>, mut report: Report) -> Option<Self> {
        let mut events = std::mem::take(&mut report.events);
        events.extend(events::failure(&object.status.common, &report.state));
        let status = status::derive(object, target, report, status::wall_clock());
        let write = Self { object: object.object.clone(), status, events };
        (write.status != object.status || write.needs_finalizer() != object.has_finalizer()).then_some(write)
    }

    /// Whether it changes a record that exists. It may then carry an outcome that only memory has, and not for long.
    pub fn amends_record(&self) -> bool {
        self.object.has_record() && self.status.claimed != self.object.status.claimed
    }

    pub fn skip(self, error: ApiError) -> Written<S> {
        (self.object, Err(error))
    }

    fn needs_finalizer(&self) -> bool {
        let object = &self.object;
        // An object whose record was withdrawn will soon try again, so its finalizer is not taken off and on.
        let keeps = object.deleted.is_none() && object.common.management_policy == ManagementPolicy::Manage;
        !self.status.claimed.is_empty() || (keeps && object.has_finalizer())
    }

    /// The finalizer goes on before the record, and comes off after it. Returns the object as far as it got.
    pub async fn send(self, controller: &Controller<S>, target: TargetId, failures: u32) -> Written<S> {
        let needs_finalizer = self.needs_finalizer();
        let mut writer = Writer { controller, target, object: self.object, failures };
        let result = writer.revise(self.status, needs_finalizer).await;
        let id = &writer.object.id;
        match &result {
            Ok(()) => self.events.into_iter().for_each(|event| controller.engine.cluster.publish(id, event)),
            Err(ApiError::Superseded) => controller.index.lock().await_version(&id.uid, writer.object.version + 1),
            Err(error) => tracing::warn!(object = %id, %error, "the object was not written"),
        }
        (writer.object, result)
    }
}

struct Writer<'a, S: Strategy> {
    controller: &'a Controller<S>,
    target: TargetId,
    object: Arc<Object<S>>,
    /// How often a write to this object has failed just before.
    failures: u32,
}

impl<S: Strategy> Writer<'_, S> {
    async fn revise(&mut self, status: Status, needs_finalizer: bool) -> Result<(), ApiError> {
        let others: Vec<_> = self.object.finalizers.iter().filter(|name| *name != FINALIZER).cloned().collect();
        if needs_finalizer
            && !self.object.has_finalizer()
            && let Err(error) = self.set_finalizers([others.clone(), vec![FINALIZER.to_owned()]].concat()).await
        {
            return self.explain("added, so nothing is written", error, self.object.status.clone()).await;
        }
        let about_to_vanish = self.object.deleted.is_some() && !needs_finalizer && others.is_empty();
        if about_to_vanish {
            return match self.set_finalizers(others).await {
                Ok(()) => Ok(()),
                Err(error) => self.explain("removed", error, status).await,
            };
        }
        if !needs_finalizer && self.object.has_finalizer() {
            // With the record already gone, status waits, or each refusal would make it flap.
            if self.object.has_record() {
                self.set_status(status.clone()).await?;
            }
            if let Err(error) = self.set_finalizers(others).await {
                return self.explain("removed", error, self.object.status.clone()).await;
            }
        }
        self.set_status(status).await
    }

    /// Says on the object why its finalizer was refused. Status is a resource of its own, which may still be written.
    async fn explain(&mut self, what: &str, error: ApiError, status: Status) -> Result<(), ApiError> {
        if let ApiError::Refused(words) | ApiError::WebhookFailed(words) = &error {
            let message = format!("The finalizer {FINALIZER} cannot be {what}: {words}");
            let state = State::new(error.reason(Reason::Rejected), message);
            let (before, generation) = (&self.object.status.common, self.object.generation);
            let (event, handled) = (events::failure(before, &state), before.last_handled_requested_at.clone());
            let common = status::common(before, generation, &state, handled, status::wall_clock());
            self.set_status(Status { common, ..status }).await?;
            event.into_iter().for_each(|event| self.controller.engine.cluster.publish(&self.object.id, event));
        }
        Err(error)
    }

    async fn set_status(&mut self, status: Status) -> Result<(), ApiError> {
        if status != self.object.status {
            if !self.controller.engine.references.reserve(&self.object, &status.references) {
                return Err(ApiError::Unavailable("an object that it refers to has just been deleted".into()));
            }
            let answer = self.send(Write::Status(serde_json::json!(status))).await;
            if let (Err(ApiError::Refused(words) | ApiError::WebhookFailed(words)), 0) = (&answer, self.failures) {
                self.controller.engine.cluster.publish(&self.object.id, events::status_refused(words));
            }
            self.advance(&answer?, self.object.finalizers.to_vec(), status);
        }
        Ok(())
    }

    async fn set_finalizers(&mut self, finalizers: Vec<String>) -> Result<(), ApiError> {
        let answer = self.send(Write::Finalizers(finalizers.clone())).await?;
        self.advance(&answer, finalizers, self.object.status.clone());
        Ok(())
    }

    async fn send(&self, write: Write) -> Result<Document, ApiError> {
        self.controller.engine.cluster.write(&self.object.id, self.object.version, write).await
    }

    fn advance(&mut self, answer: &Document, finalizers: Vec<String>, status: Status) {
        self.object = Arc::new(self.object.written(answer.metadata.version(), finalizers, status));
        self.controller.index.lock().wrote(self.object.clone(), self.target);
    }
}
