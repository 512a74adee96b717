//! A managed object, parsed once and kept small.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    Kind, KindInfo, Problem, Result,
    cluster::{Document, ObjectId},
    contract::{ProviderOf, RuleOf},
    plan::Model,
};
use crate::api::{self, CommonSpec, ConditionType, DeletionPolicy, FINALIZER, REQUESTED_AT, Status};

pub struct Object<M: Model> {
    pub id: ObjectId,
    pub kind: &'static KindInfo,
    pub version: u64,
    pub generation: i64,
    pub created: Timestamp,
    pub deleted: Option<Timestamp>,
    pub finalizers: Vec<String>,
    pub requested_at: Option<String>,
    pub common: CommonSpec,
    pub spec: Result<Arc<dyn Spec<M>>>,
    pub status: Status,
}

/// A [`Kind`] with its type erased, so that several kinds can feed one target.
pub trait Spec<M: Model>: Send + Sync {
    fn target(&self, object_name: &str, provider_name: &str, provider: &ProviderOf<M>) -> Result<M::Target>;
    fn claim(&self, object_name: &str, target: &M::Target, rules: &[&RuleOf<M>]) -> Result<M::Claim>;
}

impl<M: Model, K: Kind<Model = M>> Spec<M> for K {
    fn target(&self, object_name: &str, provider_name: &str, provider: &ProviderOf<M>) -> Result<M::Target> {
        Kind::target(self, object_name, provider_name, provider)
    }

    fn claim(&self, object_name: &str, target: &M::Target, rules: &[&RuleOf<M>]) -> Result<M::Claim> {
        Kind::claim(self, object_name, target, rules)
    }
}

pub fn parse_spec<T: DeserializeOwned>(spec: &Value) -> Result<T> {
    serde_path_to_error::deserialize(spec).map_err(|error| match error.path().iter().next() {
        Some(_) => Problem::invalid(format!("spec.{}: {}", error.path(), error.inner())),
        None => Problem::invalid(format!("spec: {}", error.inner())),
    })
}

pub fn parse_status<T: DeserializeOwned>(status: &Value) -> serde_json::Result<Option<T>> {
    Option::deserialize(status)
}

impl<M: Model> Object<M> {
    /// Fails only if the record cannot be read, when nothing is safe to do.
    pub fn parse<K: Kind<Model = M>>(document: Document) -> serde_json::Result<Self> {
        let Document { mut metadata, mut spec, status, .. } = document;
        let common = parse_spec::<CommonSpec>(&spec);
        if let Some(fields) = spec.as_object_mut() {
            fields.retain(|name, _| !CommonSpec::FIELDS.contains(&name.as_str()));
        }
        let spec = common.clone().and_then(|_| parse_spec::<K>(&spec));
        // Policies that cannot be read must not fall back to ones that delete.
        let cautious = || CommonSpec { deletion_policy: Some(DeletionPolicy::Prevent), ..CommonSpec::default() };
        Ok(Self {
            id: metadata.id(&K::INFO.names),
            kind: K::INFO,
            version: metadata.version(),
            generation: metadata.generation,
            created: metadata.creation_timestamp,
            deleted: metadata.deletion_timestamp,
            requested_at: metadata.annotations.remove(REQUESTED_AT),
            finalizers: metadata.finalizers,
            common: common.unwrap_or_else(|_| cautious()),
            spec: spec.map(|spec| Arc::new(spec) as Arc<dyn Spec<M>>),
            status: parse_status(&status)?.unwrap_or_default(),
        })
    }

    /// The same object after one of our own writes.
    pub fn written(&self, version: u64, finalizers: Vec<String>, status: Status) -> Self {
        Self {
            id: self.id.clone(),
            requested_at: self.requested_at.clone(),
            common: self.common.clone(),
            spec: self.spec.clone(),
            version,
            finalizers,
            status,
            ..*self
        }
    }

    pub fn provider(&self) -> &Arc<str> {
        &self.common.provider_ref.name
    }

    /// Sorts the oldest first.
    pub fn seniority(&self) -> (Timestamp, Option<Arc<str>>, Arc<str>, &'static str) {
        (self.created, self.id.namespace.clone(), self.id.name.clone(), self.id.names.kind)
    }

    pub fn deletion_policy(&self) -> DeletionPolicy {
        self.common.deletion_policy.unwrap_or(self.kind.default_deletion_policy())
    }

    pub fn has_finalizer(&self) -> bool {
        self.finalizers.iter().any(|name| name == FINALIZER)
    }

    pub fn has_record(&self) -> bool {
        !self.status.claimed.is_empty()
    }

    /// Deleted and no longer held by us, though other finalizers may keep it around.
    pub fn is_released(&self) -> bool {
        self.deleted.is_some() && !self.has_finalizer()
    }

    /// A request to a suspended object waits until it is resumed.
    pub fn is_requested(&self) -> bool {
        !self.common.suspend
            && self.requested_at.is_some()
            && self.requested_at != self.status.progression.last_handled_requested_at
    }

    /// Whether it was created, edited or deleted since its status was written.
    pub fn is_changed(&self) -> bool {
        self.status.progression.observed_generation != self.generation
    }

    /// Ready, with no work pending.
    pub fn is_at_rest(&self) -> bool {
        let progression = &self.status.progression;
        progression.is(ConditionType::Ready)
            && !progression.is(ConditionType::Suspended)
            && !self.is_changed()
            && !self.is_requested()
            && self.deleted.is_none()
    }

    /// Whether a pass could come out differently for `other`. Labels and foreign annotations do not matter.
    pub fn differs_from(&self, other: &Self) -> bool {
        (self.generation, self.deleted, self.has_finalizer(), &self.requested_at, &self.status)
            != (other.generation, other.deleted, other.has_finalizer(), &other.requested_at, &other.status)
    }

    /// The value of the owner mark. It leaves out the uid, so that an object restored from git knows its own.
    pub fn mark(&self, cluster_name: &str) -> String {
        let namespace = self.id.namespace.as_deref().unwrap_or_default();
        api::digest(&format!("{cluster_name}/{namespace}/{}", self.id.name))
    }
}
