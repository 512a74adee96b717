//! Random objects for the property tests of the two plans.

use std::sync::Arc;

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::kinds::ModelProvider;
use crate::{
    api::{FINALIZER, Labels},
    engine::{
        Kind, Target,
        claimant::Claimant,
        cluster::{Document, Metadata},
        object::Object,
        plan::{Model, Scene},
        tenant_secrets::TenantSecrets,
    },
};

pub fn seeded() -> Config {
    Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Everything about an object but what it declares and has recorded.
#[derive(Clone, Debug)]
pub struct Life {
    pub deleted: bool,
    permitted: bool,
    readable: bool,
    suspended: bool,
    observes: bool,
    deletion_policy: &'static str,
}

pub fn life() -> impl Strategy<Value = Life> {
    let (seldom, policy) =
        (prop::bool::weighted(0.15), prop::sample::select(&["Delete", "Delete", "Orphan", "Prevent"][..]));
    (prop::bool::weighted(0.4), seldom, seldom, seldom, seldom, policy).prop_map(
        |(deleted, barred, broken, suspended, observes, deletion_policy)| Life {
            deleted,
            permitted: !barred,
            readable: !broken,
            suspended,
            observes,
            deletion_policy,
        },
    )
}

impl Life {
    pub fn wants(&self) -> bool {
        self.permitted && self.readable && !self.observes && !self.deleted
    }

    pub fn writes(&self) -> bool {
        self.wants() && !self.suspended
    }

    pub fn may_remove(&self) -> bool {
        self.writes() || (self.deleted && self.deletion_policy == "Delete" && !self.suspended && !self.observes)
    }

    /// Whether its whole record stays held, whatever it declares.
    pub fn holds_still(&self) -> bool {
        let stuck = if self.deleted { self.deletion_policy == "Prevent" } else { !self.readable };
        self.permitted && (self.suspended || (stuck && !self.observes))
    }

    pub fn claimant<K>(&self, place: usize, mut spec: Value, record: Value) -> Claimant<K::Model>
    where
        K: Kind<Model: Model<Target: Target<Provider = ModelProvider>>>,
    {
        spec["suspend"] = json!(self.suspended);
        spec["managementPolicy"] = json!(if self.observes { "Observe" } else { "Manage" });
        spec["deletionPolicy"] = json!(self.deletion_policy);
        if !self.readable {
            spec["unknown"] = json!(1);
        }
        let metadata = Metadata {
            name: place.to_string().into(),
            uid: place.to_string().into(),
            namespace: Some(if self.permitted { "a" } else { "b" }.into()),
            deletion_timestamp: self.deleted.then(Default::default),
            finalizers: vec![FINALIZER.into()],
            ..Metadata::default()
        };
        let status = json!({"target": (record != json!([])).then_some("target"), "claimed": record});
        let object = Object::parse::<K>(Document { metadata, spec, status, ..Document::default() }).unwrap();
        let provider = serde_json::from_value(json!({"access": [{"namespaces": ["a"]}]})).unwrap();
        Claimant::resolve(Arc::new(object), Some(&Ok(Arc::new(provider))), Some(&Labels::new())).1
    }
}

pub fn scene<'a, M: Model>(target: &'a M::Target, claimants: &'a [Claimant<M>]) -> Scene<'a, M> {
    Scene {
        target,
        provider: "default",
        claimants,
        focus: None,
        unseen: None,
        secrets: &TenantSecrets::OffLimits,
        cluster_name: "default",
        now: Instant::now(),
    }
}
