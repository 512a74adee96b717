//! What goes into a preview, and what comes out.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    api::{Difference, Labels},
    engine::{
        error::Result,
        kube::{Document, SecretData, TenantSecrets},
    },
};

/// An object as it is in the cluster, or as it would be.
pub struct Candidate {
    pub kind: &'static str,
    /// As text, since a plan may have many and a `Document` takes several times as much.
    json: Box<str>,
    /// Whether the change under study concerns it. The others are in view, as they are for the operator.
    pub is_affected: bool,
}

impl Candidate {
    pub fn new(kind: &'static str, object: &Value, is_affected: bool) -> serde_json::Result<Self> {
        Document::deserialize(object)?;
        Ok(Self { kind, json: object.to_string().as_str().into(), is_affected })
    }

    pub fn document(&self) -> Document {
        serde_json::from_str(&self.json).unwrap_or_default()
    }
}

/// Objects to check. Each is loaded only while it is looked at, since all at once would take too much memory.
pub struct Candidates<'a> {
    pub kinds: &'a [&'static str],
    pub load: &'a dyn Fn(usize) -> Value,
}

impl Candidates<'_> {
    /// With their indexes.
    pub fn of(&self, kind: &str) -> impl Iterator<Item = (usize, Document)> {
        let indexes = (0..self.kinds.len()).filter(move |index| self.kinds[*index] == kind);
        indexes.filter_map(|index| Some((index, Document::deserialize((self.load)(index)).ok()?)))
    }
}

/// A provider, and what it takes to connect with it.
pub struct Access {
    pub spec: Value,
    pub recorded_cluster_id: Option<String>,
    pub secrets: Result<BTreeMap<Arc<str>, Arc<SecretData>>>,
}

/// Everything that one family's passes would work from.
pub struct World<'a> {
    pub objects: &'a [Candidate],
    pub providers: BTreeMap<String, Access>,
    pub namespaces: &'a BTreeMap<String, Labels>,
    pub secrets: &'a TenantSecrets,
    /// The kinds whose CRDs are not installed.
    pub missing_kinds: &'a [&'static str],
    pub cluster_name: &'a str,
    /// Told how many more targets there are to read, and how many more have been read.
    pub progress: &'a dyn Fn(u64, u64),
}

#[derive(Serialize)]
pub struct Preview {
    /// `None` gathers the objects whose target cannot be told.
    pub target: Option<String>,
    /// Those about one resource are in the order in which they would happen.
    pub items: Vec<Item>,
    /// A target has a later round than those that it waits for.
    #[serde(skip)]
    pub round: usize,
}

impl Preview {
    pub fn without_target(items: Vec<Item>) -> Self {
        Self { target: None, items, round: 0 }
    }
}

#[derive(Serialize)]
pub struct Item {
    pub action: Verb,
    /// The entry or resource; or, where nothing is written, a sentence that says why.
    pub subject: String,
    /// The part of a resource that an update changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub objects: Vec<String>,
    pub destructive: bool,
    pub differences: Vec<Difference>,
    /// What would make it turn out otherwise, where part of the cluster is out of view.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unless: Vec<&'static str>,
    /// Whether it is written for a claim that only one object can hold.
    #[serde(skip)]
    pub is_exclusive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Grant,
    Revoke,
    Create,
    Update,
    Delete,
    Refuse,
    /// Has something to do once an operation, or another object, is done.
    Wait,
    /// Stays, because another object claims it.
    Keep,
    /// Stays, though its object goes.
    Leave,
    /// Differs, or is suspended, and nothing is done about it.
    Note,
    /// The service could not be read, so nothing can be said.
    Unknown,
}

impl Item {
    pub fn new(action: Verb, subject: String, objects: Vec<String>) -> Self {
        let destructive = matches!(action, Verb::Revoke | Verb::Delete);
        let (field, reason, differences, unless) = Default::default();
        Self { action, subject, field, reason, objects, destructive, differences, unless, is_exclusive: false }
    }
}
