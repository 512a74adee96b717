//! What references need to know of one object, whatever its kind.

use std::{collections::BTreeSet, fmt, sync::Arc};

use crate::{
    api::{DeletionPolicy, ManagementPolicy, Outputs},
    engine::{kind::Claims, kube::ObjectId, plan::object::Object},
};

/// The kind comes first, so that all of one kind are a range.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub kind: &'static str,
    pub namespace: Option<Arc<str>>,
    pub name: Arc<str>,
}

impl Name {
    pub fn of(id: &ObjectId) -> Self {
        Self { kind: id.names.kind, namespace: id.namespace.clone(), name: id.name.clone() }
    }

    /// Another object of the same namespace.
    pub fn beside(&self, kind: &'static str, name: &Arc<str>) -> Self {
        Self { kind, namespace: self.namespace.clone(), name: name.clone() }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Live,
    /// In a preview: its resource is yet to be created.
    Planned,
    /// Deleted, but held back by its own spec.
    Staying,
    /// Deleted, and on its way out.
    Leaving,
}

impl Stage {
    pub fn of<S: Claims>(object: &Object<S>) -> Self {
        match object.deleted {
            None => Self::Live,
            Some(_) if object.common.suspend || object.deletion_policy() == DeletionPolicy::Prevent => Self::Staying,
            Some(_) => Self::Leaving,
        }
    }
}

/// Lets a node share its object, in place of a copy of the outputs.
pub trait HasOutputs: Send + Sync {
    fn outputs(&self) -> &Outputs;

    /// Whether the outputs may be those of another resource than the spec now names.
    fn may_have_moved(&self) -> bool;
}

impl<S: Claims> HasOutputs for Object<S> {
    fn outputs(&self) -> &Outputs {
        &self.status.remote
    }

    fn may_have_moved(&self) -> bool {
        // Only a record ties an object to one resource, and one that observes is about to drop its record.
        self.is_changed()
            && (self.status.target.is_none() || self.common.management_policy == ManagementPolicy::Observe)
    }
}

pub struct Node {
    pub(super) version: u64,
    pub(super) stage: Stage,
    pub(super) object: Arc<dyn HasOutputs>,
    /// The referents in its spec, sorted.
    pub(super) wants: Box<[Name]>,
    /// Those on its record, or about to be, sorted.
    pub(super) holds: Box<[Name]>,
}

impl Node {
    pub(super) fn outputs(&self) -> Option<&Outputs> {
        (self.stage == Stage::Planned || !self.object.may_have_moved()).then(|| self.object.outputs())
    }

    pub(super) fn referents(&self) -> impl Iterator<Item = &Name> {
        self.wants.iter().chain(&self.holds)
    }

    pub(super) fn hold(&mut self, more: impl IntoIterator<Item = Name>) {
        self.holds = sorted(self.holds.iter().cloned().chain(more));
    }
}

pub fn sorted(names: impl Iterator<Item = Name>) -> Box<[Name]> {
    BTreeSet::from_iter(names).into_iter().collect()
}
