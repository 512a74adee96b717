//! The one seam between the engine and the API server.

use std::{collections::BTreeMap, fmt, sync::Arc};

use futures::{future::BoxFuture, stream::BoxStream};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::Names;

pub trait Cluster: Send + Sync + 'static {
    /// Never ends. A kind whose CRD is not installed lists as empty.
    fn watch(&self, source: Source) -> BoxStream<'static, Watched>;
    /// Applies `write` only to this very version of this very object.
    fn write(&self, id: &ObjectId, version: u64, write: Write) -> BoxFuture<'static, Result<Document, ApiError>>;
    fn read(&self, id: &ObjectId) -> BoxFuture<'static, Result<Document, ApiError>>;
    /// The highest version among the objects of a kind; 0 if there are none.
    fn newest_version(&self, names: &'static Names) -> BoxFuture<'static, Result<u64, ApiError>>;
    /// `None` if it does not exist.
    fn read_secret(&self, namespace: &str, name: &str) -> BoxFuture<'static, Result<Option<Document>, ApiError>>;
    /// `None` if it does not exist.
    fn read_config_map(&self, namespace: &str, name: &str) -> BoxFuture<'static, Result<Option<Document>, ApiError>>;
    /// Writes a ConfigMap in the namespace of `owner`.
    fn write_config_map(&self, owner: &ObjectId, write: ConfigMapWrite) -> BoxFuture<'static, Result<(), ApiError>>;
    /// When the kind's CRD was marked as deleted, if it was. The dawn of time if it is not installed.
    fn definition_deleted(&self, names: &'static Names) -> BoxFuture<'static, Result<Option<Timestamp>, ApiError>>;
    /// Whether this process still holds the Lease. One that was frozen can wake in the middle of a pass.
    fn is_leading(&self) -> bool;
    /// Best effort: an event that cannot be sent holds nothing up.
    fn publish(&self, id: &ObjectId, event: Event);
}

#[derive(Clone, Copy, Debug)]
pub enum Source {
    Kind(&'static Names),
    Namespaces,
    /// Those of the operator's own namespace.
    Secrets,
    /// Those of all namespaces, without their contents.
    SecretVersions,
    /// The ConfigMaps that hold outputs.
    Outputs,
}

pub enum Watched {
    /// A full listing follows, as `Applied`, up to `Listed`.
    Listing,
    Listed,
    Applied(Box<Document>),
    Deleted(Box<Document>),
}

/// Any object. Spec and status stay unparsed, so that a spec that cannot be read does not take the record with it.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Document {
    pub metadata: Metadata,
    pub spec: Value,
    pub status: Value,
    /// Of a ConfigMap, or in base64 of a Secret.
    pub data: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: Arc<str>,
    pub namespace: Option<Arc<str>>,
    pub uid: Uid,
    pub resource_version: String,
    pub generation: i64,
    pub creation_timestamp: Timestamp,
    pub deletion_timestamp: Option<Timestamp>,
    pub finalizers: Vec<String>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub owner_references: Vec<Owner>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Owner {
    pub uid: Uid,
}

impl Metadata {
    /// The resourceVersions of one resource are increasing integers.
    pub fn version(&self) -> u64 {
        self.resource_version.parse().unwrap_or_default()
    }

    /// What tells it from others of its kind.
    pub fn address(&self) -> Arc<str> {
        self.namespace.as_ref().map_or(self.name.clone(), |namespace| format!("{namespace}/{}", self.name).into())
    }

    pub fn id(&self, names: &'static Names) -> ObjectId {
        ObjectId { names, namespace: self.namespace.clone(), name: self.name.clone(), uid: self.uid.clone() }
    }
}

pub type Uid = Arc<str>;

#[derive(Clone, Debug)]
pub struct ObjectId {
    pub names: &'static Names,
    pub namespace: Option<Arc<str>>,
    pub name: Arc<str>,
    pub uid: Uid,
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.names.kind, self.name),
            None => write!(f, "{} {}", self.names.kind, self.name),
        }
    }
}

pub enum Write {
    Finalizers(Vec<String>),
    Status(Value),
}

/// Each names the ConfigMap, and fails as `Superseded` if that is not as the caller saw it.
pub enum ConfigMapWrite {
    Create { name: Arc<str>, data: BTreeMap<String, String> },
    Replace { seen: Metadata, data: BTreeMap<String, String> },
    Delete { name: Arc<str>, uid: Uid },
}

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("the object has changed or is gone")]
    Superseded,
    #[error("the API server refused: {0}")]
    Refused(String),
    #[error("no answer from the API server: {0}")]
    Unknown(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub severity: Severity,
    pub reason: String,
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Severity {
    Normal,
    Warning,
}
