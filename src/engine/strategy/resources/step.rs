//! What goes into the comparison of one resource, and the updates that come out.

use serde_json::Value;

use crate::{
    api::{self, Difference, Key, KeySet, Reason},
    engine::{error::Problem, plan::LaterUpdate},
};

/// The name of a map, such as a resource's labels, and one of its keys.
pub type MapKey = (&'static str, String);

/// What the holder has on a resource beside its spec.
pub struct Holding<'a> {
    /// The owner mark to keep on it; `None` when only comparing.
    pub mark: Option<&'a str>,
    pub key: &'a Key,
    /// Whether the Secret has to be written again.
    pub secret_is_outdated: bool,
    /// Whether an operation that the holder began is running.
    pub has_operation: bool,
    /// The field of an update whose operation has just succeeded.
    pub just_updated: Option<&'a str>,
    record: &'a KeySet,
}

impl<'a> Holding<'a> {
    pub fn new(mark: Option<&'a str>, key: &'a Key, record: &'a KeySet) -> Self {
        Self { mark, key, secret_is_outdated: false, has_operation: false, just_updated: None, record }
    }

    /// For an object that only compares.
    pub fn nothing(key: &'a Key) -> Self {
        static NOTHING: KeySet = KeySet::new();
        Self::new(None, key, &NOTHING)
    }

    /// Whether the resource is on the holder's record.
    pub fn is_recorded(&self) -> bool {
        self.record.contains(self.key)
    }

    /// Whether the record has the id of a resource that was seen. It has none where a mark alone tells the holder.
    pub fn has_existed(&self) -> bool {
        !self.once_set(super::record::ID).is_empty()
    }

    /// The keys of `map` that the holder has set at some time. Those that it no longer declares are to be removed.
    pub fn once_set(&self, map: &str) -> Vec<String> {
        self.record.iter().filter_map(|key| key.name_under(self.key, map)).collect()
    }
}

pub struct Step<P> {
    pub field: String,
    pub(super) fingerprint: String,
    pub differences: Vec<Difference>,
    /// `None` if the service cannot apply these differences.
    pub patch: Option<P>,
    /// Why there is no patch, where the other steps may go on all the same.
    pub(super) refusal: Option<Problem>,
    /// The map keys that this step removes. They stay on record until they are gone.
    pub(super) removes: Vec<MapKey>,
    /// What a second update of the same field does, where this one only clears the way.
    pub(super) second_half: Option<Vec<Difference>>,
    pub(super) unverified: Unverified,
    pub(super) is_destructive: bool,
}

/// The part of a step that no read can confirm. The record tells whether it has been made.
#[derive(Default)]
pub struct Unverified {
    /// Declared keys that go on record only once the service has carried out the step.
    pub adds: Vec<MapKey>,
    /// Keys that stay on record until then.
    pub drops: Vec<MapKey>,
    /// Whether the step has no other part, and so is complete once it has been carried out.
    pub is_all: bool,
}

impl<P> Step<P> {
    /// `value` is what is declared for `field`. A step that failed is not repeated until that changes.
    pub fn update(field: impl Into<String>, value: &Value, differences: Vec<Difference>, patch: P) -> Self {
        let fingerprint = api::digest(&value.to_string());
        Self {
            field: field.into(),
            fingerprint,
            differences,
            patch: Some(patch),
            refusal: None,
            removes: Vec::new(),
            second_half: None,
            unverified: Unverified::default(),
            is_destructive: false,
        }
    }

    pub fn removing(self, removes: Vec<MapKey>) -> Self {
        Self { removes, ..self }
    }

    pub fn with_unverified(self, unverified: Unverified) -> Self {
        Self { unverified, ..self }
    }

    /// For a step that destroys something, beside the fields that it clears.
    pub fn destroying(self, is_destructive: bool) -> Self {
        Self { is_destructive, ..self }
    }

    pub fn followed_by(self, second_half: Option<Vec<Difference>>) -> Self {
        Self { second_half, ..self }
    }

    pub fn refused(differences: Vec<Difference>, problem: Problem) -> Self {
        Self { refusal: Some(problem), ..Self::impossible(differences) }
    }

    /// Whether it shows that the resource does not fit the spec. One that only waits for another step does not.
    pub(super) fn is_misfit(&self) -> bool {
        self.patch.is_none() && self.refusal.as_ref().is_none_or(|problem| problem.reason != Reason::Updating)
    }

    /// What it comes to, for a preview. One that only waits for another step is not refused.
    pub(super) fn for_later(self, resource: &str) -> impl Iterator<Item = LaterUpdate> + use<P> {
        let refusal = self.refusal.filter(|problem| problem.reason != Reason::Updating).map(|it| it.about(resource));
        let second = self.second_half.map(|rest| LaterUpdate::new(self.field.clone(), rest));
        let Self { field, differences, is_destructive, .. } = self;
        [LaterUpdate { field, differences, is_destructive, refusal }].into_iter().chain(second)
    }

    /// It stops all other steps.
    pub fn impossible(differences: Vec<Difference>) -> Self {
        Self {
            field: String::new(),
            fingerprint: String::new(),
            differences,
            patch: None,
            refusal: None,
            removes: Vec::new(),
            second_half: None,
            unverified: Unverified::default(),
            is_destructive: false,
        }
    }
}
