//! A kind is a value, so one implementation can serve many kinds that differ only in data.

use std::sync::Arc;

use serde_json::Value;

use super::{
    info::KindInfo,
    provider::{Provider, Rule, Target},
    reference::{Reference, ReferenceValues},
};
use crate::{
    api::{Key, KeySet, LocalSecretKeyRef, Outputs},
    engine::{
        error::Result,
        kube::{Names, ObjectId},
    },
};

/// Anything that has a CRD: a provider, or a managed kind.
pub trait Definition: Send + Sync {
    fn names(&self) -> &'static Names;
    fn crd(&self) -> Value;

    /// The service of an optional kind. Such a kind is installed only with its service, and an access rule allows it
    /// only through `kinds`.
    fn service(&self) -> Option<&'static str> {
        None
    }

    /// Whether it hands a secret of the service to a namespace. An access rule allows such a kind only by its exact name.
    fn gives_secrets(&self) -> bool {
        false
    }

    /// What looks wrong in a spec, but may be right. Each comes with the path of its field.
    fn warnings(&self, _spec: &Value) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Whether its objects can refer to one of `kind`. A deletion of that kind waits until this one is in view.
    fn may_refer_to(&self, _kind: &str) -> bool {
        false
    }
}

/// A managed kind.
pub trait Kind<S: Claims>: Definition {
    fn info(&self) -> &'static KindInfo;
    /// `spec` is without the fields that all kinds share.
    fn parse_spec(&self, object: &ObjectId, spec: &Value) -> Result<Arc<dyn Spec<Strategy = S>>>;
    /// Reads `status.target`.
    fn parse_target(&self, recorded: &str) -> Option<S::Target>;

    /// Whether any object of this kind could be about `target`. If not, the target never waits for this kind.
    fn can_name(&self, _target: &S::Target) -> bool {
        true
    }
}

/// The spec of one object. Its methods are pure.
pub trait Spec: Send + Sync + 'static {
    /// `GrantStrategy` for grants, `ResourceStrategy` for whole resources, `LookupStrategy` for what is only read.
    type Strategy: Claims;

    fn target(
        &self,
        object_name: &str,
        provider_name: &str,
        provider: &ProviderOf<Self::Strategy>,
    ) -> Result<<Self::Strategy as Claims>::Target>;

    /// What the object wants of `target`.
    fn claim(
        &self,
        object_name: &str,
        target: &<Self::Strategy as Claims>::Target,
    ) -> Result<<Self::Strategy as Claims>::Claim>;

    /// All of `claim` that an access rule can limit.
    fn request(
        &self,
        target: &<Self::Strategy as Claims>::Target,
        claim: &<Self::Strategy as Claims>::Claim,
    ) -> RequestOf<Self::Strategy>;

    /// What `claim` and `request` would find whatever the target, for when a reference leaves the target unknown.
    fn check(&self, _object_name: &str) -> Result<RequestOf<Self::Strategy>> {
        Ok(Default::default())
    }

    /// The claim under the rule that has permitted it, where the rule bounds what it may remove.
    fn within(
        &self,
        claim: <Self::Strategy as Claims>::Claim,
        _rule: &RuleOf<Self::Strategy>,
    ) -> <Self::Strategy as Claims>::Claim {
        claim
    }

    /// Whether a deletion may take along what the resource contains.
    fn allows_data_loss(&self) -> bool {
        false
    }

    fn references(&self) -> Vec<Reference> {
        Vec::new()
    }

    /// The same spec with these values for its references; `None` if it has no references.
    fn with_references(&self, _values: &ReferenceValues) -> Option<Arc<dyn Spec<Strategy = Self::Strategy>>> {
        None
    }

    /// The outputs that it will have once it exists, as far as they are known in advance.
    fn expected_outputs(&self, _object_name: &str, _target: &<Self::Strategy as Claims>::Target) -> Outputs {
        Outputs::new()
    }
}

/// The part of a strategy that says what objects can ask of a target.
pub trait Claims: Sized + Send + Sync + 'static {
    /// Whether what exists has to be adopted before an object holds it.
    const ADOPTS: bool;
    /// Whether its objects can be referred to.
    const HAS_OUTPUTS: bool = true;
    type Target: Target;
    type Claim: Send + Sync;

    /// The entries that a claim is about; `None` if it is about the whole target.
    fn entries(claim: &Self::Claim) -> Option<Vec<&Key>>;

    /// The key at and under which no other object may have a monopoly.
    fn monopoly(claim: &Self::Claim) -> Option<&Key>;

    /// An entry that it does not declare, but may take over unless another object holds it.
    fn spare_entry(_claim: &Self::Claim) -> Option<&Key> {
        None
    }

    /// Two claims with different keys cannot both be met if this is the same.
    fn collides_as(_claim: &Self::Claim) -> Option<String> {
        None
    }

    /// The entry on this record, if the claim is about another.
    fn moved_from(_claim: &Self::Claim, _record: &KeySet) -> Option<Key> {
        None
    }

    /// Whether an object with this record can be planned only with all objects of the target in view.
    fn concerns_all(_record: &KeySet) -> bool {
        false
    }

    /// Whether the claim declares every entry of this record.
    fn covers(_claim: &Self::Claim, record: &KeySet) -> bool {
        record.is_empty()
    }

    /// How many entries a record stands for.
    fn count(record: &KeySet) -> usize {
        record.len()
    }

    /// Lets the claim point to the keys of the record, so that memory holds each text once.
    fn share_keys(_claim: &mut Self::Claim, _record: &KeySet) {}

    /// `claim` uses values that only the record gives. `confirmed` makes the claim without those.
    fn limited_to(claim: Self::Claim, _confirmed: impl FnOnce() -> Result<Self::Claim>) -> Result<Self::Claim> {
        Ok(claim)
    }

    fn secret(_claim: &Self::Claim) -> Option<&LocalSecretKeyRef> {
        None
    }
}

pub type ProviderOf<S> = <<S as Claims>::Target as Target>::Provider;
pub type RuleOf<S> = <ProviderOf<S> as Provider>::Rule;
pub type RequestOf<S> = <RuleOf<S> as Rule>::Request;
