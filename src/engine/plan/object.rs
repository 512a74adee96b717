//! A managed object, parsed once and kept small.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::shared;
use crate::{
    api::{self, CommonSpec, ConditionType, DeletionPolicy, Expiry, FINALIZER, Reason, Status},
    engine::{
        error::Result,
        kind::{Claims, Kind, Reference, Spec},
        kube::{Document, ObjectId, parse_spec},
    },
};

/// Times that few objects have are boxed to save memory: 8 bytes each, and not 24.
pub struct Object<S: Claims> {
    pub id: ObjectId,
    pub kind: Arc<dyn Kind<S>>,
    pub version: u64,
    pub generation: i64,
    pub created: Timestamp,
    pub deleted: Option<Box<Timestamp>>,
    pub finalizers: Arc<[String]>,
    pub requested_at: Option<String>,
    /// A hash of the annotation that asks for a new password.
    pub rotate: Option<Box<str>>,
    pub common: CommonSpec,
    /// As the spec has it, which need not be the deadline that holds.
    pub expires_at: Option<Box<Timestamp>>,
    pub spec: Result<Arc<dyn Spec<Strategy = S>>>,
    pub status: Status,
    /// Why `status` holds no more than the record, as after a rollback. Such an object is never written.
    pub status_error: Option<Arc<str>>,
}

impl<S: Claims> Object<S> {
    pub fn parse(kind: &Arc<dyn Kind<S>>, document: Document) -> Self {
        let Document { mut metadata, spec, status, .. } = document;
        metadata.namespace = metadata.namespace.map(shared::text);
        let (common, own) = split(spec, &CommonSpec::FIELDS);
        // Apart from the common fields, so that a time which cannot be read does not hide the provider's name.
        let (expiry, own) = split(own, if kind.info().can_expire { &[Expiry::FIELD] } else { &[] });
        // In UTC, an earlier time can have a negative year, which the API server would refuse in status.
        let expiry = parse_spec::<Expiry>(&expiry).map(|it| it.expires_at.map(|at| at.max(Timestamp::UNIX_EPOCH)));
        let mut common = parse_spec::<CommonSpec>(&common);
        if let Ok(CommonSpec { provider_ref, .. }) = &mut common {
            provider_ref.name = shared::text(provider_ref.name.clone());
        }
        // Policies that cannot be read must not fall back to ones that delete.
        let cautious = || CommonSpec { deletion_policy: Some(DeletionPolicy::Prevent), ..CommonSpec::default() };
        let (status, status_error) = match Option::<Status>::deserialize(&status) {
            Ok(status) => (status.unwrap_or_default(), None),
            Err(error) => (record_alone(&status), Some(error.to_string().into())),
        };
        Self {
            id: metadata.id(kind.names()),
            kind: kind.clone(),
            version: metadata.version(),
            generation: metadata.generation,
            created: metadata.creation_timestamp,
            deleted: metadata.deletion_timestamp.map(Box::new),
            expires_at: expiry.clone().unwrap_or_default().map(Box::new),
            spec: common.clone().and(expiry).and_then(|_| kind.parse_spec(&metadata.id(kind.names()), &own)),
            requested_at: metadata.annotations.requested_at,
            rotate: metadata.annotations.rotate.map(|request| api::digest(&request).into()),
            finalizers: shared::list(metadata.finalizers),
            common: common.unwrap_or_else(|_| cautious()),
            status: compact(status),
            status_error,
        }
    }

    /// The same object after one of our own writes.
    pub fn written(&self, version: u64, finalizers: Vec<String>, status: Status) -> Self {
        Self {
            id: self.id.clone(),
            kind: self.kind.clone(),
            status_error: None,
            deleted: self.deleted.clone(),
            expires_at: self.expires_at.clone(),
            requested_at: self.requested_at.clone(),
            rotate: self.rotate.clone(),
            common: self.common.clone(),
            spec: self.spec.clone(),
            version,
            finalizers: shared::list(finalizers),
            status: compact(status),
            ..*self
        }
    }

    pub fn provider(&self) -> &Arc<str> {
        &self.common.provider_ref.name
    }

    /// Those of its spec, each once. A deleted object works from its record, and has none.
    pub fn references(&self) -> Vec<Reference> {
        let spec = self.spec.as_ref().ok().filter(|_| self.deleted.is_none());
        let mut all = spec.map(|spec| spec.references()).unwrap_or_default();
        all.sort();
        all.dedup();
        all
    }

    /// Sorts the oldest first.
    pub fn seniority(&self) -> (Timestamp, Option<Arc<str>>, Arc<str>, &'static str) {
        (self.created, self.id.namespace.clone(), self.id.name.clone(), self.id.names.kind)
    }

    pub fn deletion_policy(&self) -> DeletionPolicy {
        self.common.deletion_policy.unwrap_or(self.kind.info().default_deletion_policy())
    }

    pub fn has_finalizer(&self) -> bool {
        self.finalizers.iter().any(|name| name == FINALIZER)
    }

    pub fn has_record(&self) -> bool {
        !self.status.claimed.is_empty()
    }

    /// Whether someone has taken off the finalizer that guards its record.
    pub fn lacks_finalizer(&self) -> bool {
        self.has_record() && !self.has_finalizer()
    }

    /// Deleted and no longer held by us, though other finalizers may keep it around.
    pub fn is_released(&self) -> bool {
        self.deleted.is_some() && !self.has_finalizer()
    }

    /// A request to a suspended object waits until it is resumed.
    pub fn is_requested(&self) -> bool {
        !self.common.suspend
            && self.requested_at.is_some()
            && self.requested_at != self.status.common.last_handled_requested_at
    }

    /// Whether no pass has reported on it yet.
    pub fn is_new(&self) -> bool {
        self.status.common.conditions.is_empty() && !self.has_record()
    }

    /// Whether it was created, edited or deleted since its status was written.
    pub fn is_changed(&self) -> bool {
        self.status.common.observed_generation != self.generation
    }

    /// Whether this is the reason of its Ready condition.
    pub fn says(&self, reason: Reason) -> bool {
        self.status.common.condition(ConditionType::Ready).is_some_and(|ready| *ready.reason == reason.to_string())
    }

    /// Ready, with no work pending.
    pub fn is_at_rest(&self) -> bool {
        let common = &self.status.common;
        common.is(ConditionType::Ready)
            && !common.is(ConditionType::Suspended)
            && !self.is_changed()
            && !self.is_requested()
            && self.deleted.is_none()
    }

    /// Whether a pass could come out differently for `other`. Labels and foreign annotations do not matter.
    pub fn differs_from(&self, other: &Self) -> bool {
        (self.generation, &self.deleted, self.has_finalizer(), &self.requested_at, &self.status)
            != (other.generation, &other.deleted, other.has_finalizer(), &other.requested_at, &other.status)
            || (&self.rotate, &self.status_error) != (&other.rotate, &other.status_error)
    }

    /// The value of the owner mark. It leaves out the uid, so that an object restored from git knows its own.
    pub fn mark(&self, cluster_name: &str) -> String {
        let namespace = self.id.namespace.as_deref().unwrap_or_default();
        api::digest(&format!("{cluster_name}/{namespace}/{}", self.id.name))
    }
}

/// Into the fields with these names, and the others.
fn split(spec: Value, names: &[&str]) -> (Value, Value) {
    let Value::Object(fields) = spec else { return (spec.clone(), spec) };
    let (shared, own) = fields.into_iter().partition(|(name, _)| names.contains(&name.as_str()));
    (Value::Object(shared), Value::Object(own))
}

fn record_alone(status: &Value) -> Status {
    let target = status["target"].as_str().map(Arc::from);
    let claimed = Deserialize::deserialize(&status["claimed"]).unwrap_or_default();
    let references = Deserialize::deserialize(&status["references"]).unwrap_or_default();
    let expires_at = Deserialize::deserialize(&status[Expiry::FIELD]).unwrap_or_default();
    Status { target, claimed, references, expires_at, ..Status::default() }
}

fn compact(mut status: Status) -> Status {
    status.claimed.shrink_to_fit();
    status.target = status.target.map(shared::text);
    for condition in &mut status.common.conditions {
        for text in [&mut condition.reason, &mut condition.message] {
            *text = shared::text(text.clone());
        }
    }
    status
}
