//! Where one object's references stand, and what to say and record about them.

use std::sync::Arc;

use crate::{
    api::{Reason, RecordedReference},
    engine::{
        error::Problem,
        kind::{Reference, ReferenceValues},
    },
};

const MOST_NAMED: usize = 5;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resolution {
    pub links: Vec<Link>,
    /// Why the spec cannot work, whatever the referents do.
    pub fault: Option<Problem>,
    /// For a deleted object, why its resource may not be deleted yet.
    pub in_use: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub reference: Reference,
    /// Beside an obstacle, this is the value on record.
    pub value: Option<Arc<str>>,
    pub obstacle: Option<Obstacle>,
}

/// Why a referent gives no value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    NotFound,
    NotInstalled,
    NotServed,
    OutdatedCrd,
    Listing,
    NotUsable,
    Deleted,
    /// In a preview: its resource is yet to be created. That holds nothing back, and the value may be known already.
    Planned,
}

impl Resolution {
    pub fn values(&self) -> ReferenceValues {
        values_of(self.links.iter())
    }

    /// Without those that only the record gives. `None` if there are none such.
    pub fn confirmed_values(&self) -> Option<ReferenceValues> {
        let has_others = self.links.iter().any(|link| link.is_blocked() && link.value.is_some());
        has_others.then(|| values_of(self.links.iter().filter(|link| !link.is_blocked())))
    }

    /// Why nothing may be created or adopted.
    pub fn unresolved(&self) -> Option<Problem> {
        waits_for(self.links.iter().filter(|link| link.is_blocked()))
    }

    /// Why the object is not Ready. A referent that is in trouble is no news for one that has its value on record.
    pub fn waiting(&self) -> Option<Problem> {
        let is_gone = |link: &Link| matches!(link.obstacle, Some(Obstacle::NotFound | Obstacle::NotInstalled));
        waits_for(self.links.iter().filter(|link| link.is_blocked() && (link.value.is_none() || is_gone(link))))
    }

    pub fn with(&self, obstacle: Obstacle) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(move |link| link.obstacle == Some(obstacle))
    }

    pub fn lacks_value_in(&self, field: &str) -> bool {
        self.links.iter().any(|link| link.value.is_none() && *link.reference.field == *field)
    }

    pub fn has(&self, recorded: &RecordedReference) -> bool {
        self.links.iter().any(|link| is_record_of(recorded, &link.reference))
    }

    pub fn to_record(&self) -> impl Iterator<Item = RecordedReference> {
        self.links.iter().filter_map(|Link { reference: Reference { field, kind, name, .. }, value, .. }| {
            Some(RecordedReference {
                field: field.clone(),
                kind: (*kind).into(),
                name: name.clone(),
                value: value.clone()?,
            })
        })
    }
}

impl Link {
    fn is_blocked(&self) -> bool {
        self.obstacle.is_some_and(|obstacle| obstacle != Obstacle::Planned)
    }

    fn describe(&self) -> String {
        let Reference { field, kind, name, .. } = &self.reference;
        let why = match self.obstacle {
            Some(Obstacle::NotFound) => "which is not in this namespace",
            Some(Obstacle::NotInstalled) => "whose CRD is not installed",
            Some(Obstacle::NotServed) => "whose CRD is not served",
            Some(Obstacle::OutdatedCrd) => "whose CRD is older than this release",
            Some(Obstacle::Listing) => "whose kind the operator is still listing",
            Some(Obstacle::Deleted) => "which is being deleted",
            Some(Obstacle::NotUsable | Obstacle::Planned) | None => "whose resource is not usable yet",
        };
        format!("{kind} {name} (spec.{field}), {why}")
    }
}

pub fn is_record_of(recorded: &RecordedReference, reference: &Reference) -> bool {
    (&recorded.name, &*recorded.kind, &recorded.field) == (&reference.name, reference.kind, &reference.field)
}

fn values_of<'a>(links: impl Iterator<Item = &'a Link>) -> ReferenceValues {
    links.filter_map(|link| Some((link.reference.clone(), link.value.clone()?))).collect()
}

fn waits_for<'a>(links: impl Iterator<Item = &'a Link>) -> Option<Problem> {
    let named = some_of(links.map(Link::describe).collect(), "; ")?;
    Some(Problem::new(Reason::DependencyMissing, format!("Waiting for {named}.")))
}

/// The first few, and how many more there are.
pub fn some_of(mut all: Vec<String>, separator: &str) -> Option<String> {
    let more = all.len().saturating_sub(MOST_NAMED);
    all.truncate(MOST_NAMED);
    all.extend((more > 0).then(|| format!("and {more} more")));
    (!all.is_empty()).then(|| all.join(separator))
}
