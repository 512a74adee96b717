//! Decides which target an object belongs to and what it asks of it, from the object, its provider and its namespace.

use std::sync::Arc;

use super::{
    Problem, Provider, Result,
    contract::{ProviderOf, RuleOf},
    object::Object,
    plan::Model,
};
use crate::api::{DeletionPolicy, Key, Labels, ManagementPolicy, Reason};

pub enum Intent<C> {
    Manage(Arc<C>),
    Observe(Arc<C>),
    /// Deleted: remove what it recorded.
    Withdraw,
    /// Deleted: leave the remote side as it is.
    Release,
    /// Makes no write. Its record counts, and so does its claim if it has one.
    Suspend(Option<Arc<C>>),
    /// Cannot go on, but its record counts.
    Hold(Problem),
    /// Cannot go on, and keeps no grant alive.
    Barred(Problem),
}

/// Whether a pass may act for an object. One that has to wait still protects what it declares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turn {
    Now,
    /// Over this pass's share of work.
    Deferred,
    /// Our copy of it, or of its namespace, is known to be behind.
    Stale,
}

pub struct Claimant<M: Model> {
    pub object: Arc<Object<M>>,
    pub intent: Intent<M::Claim>,
    pub turn: Turn,
}

impl<M: Model> Clone for Claimant<M> {
    fn clone(&self) -> Self {
        let intent = match &self.intent {
            Intent::Manage(claim) => Intent::Manage(claim.clone()),
            Intent::Observe(claim) => Intent::Observe(claim.clone()),
            Intent::Withdraw => Intent::Withdraw,
            Intent::Release => Intent::Release,
            Intent::Suspend(claim) => Intent::Suspend(claim.clone()),
            Intent::Hold(problem) => Intent::Hold(problem.clone()),
            Intent::Barred(problem) => Intent::Barred(problem.clone()),
        };
        Self { object: self.object.clone(), intent, turn: self.turn }
    }
}

impl<M: Model> Claimant<M> {
    /// `provider` and `labels` are `None` where the provider or the namespace is not known.
    pub fn resolve(
        object: Arc<Object<M>>,
        provider: Option<&Result<Arc<ProviderOf<M>>>>,
        labels: Option<&Labels>,
    ) -> (Option<M::Target>, Self) {
        let provider = match provider {
            Some(Ok(spec)) => Ok(&**spec),
            Some(Err(problem)) => Err(not_ready::<M>(object.provider(), problem)),
            None => Err(missing_provider::<M>(object.provider())),
        };
        let target = target_of(&object, provider.clone());
        let claim = claim_of(&object, provider, &target, labels);
        let intent = intent_of(&object, &target, claim);
        let turn = if labels.is_some() { Turn::Now } else { Turn::Stale };
        (target.ok(), Self { object, intent, turn })
    }

    /// What it wants to exist, whether or not it may write just now.
    pub fn declared(&self) -> Option<&M::Claim> {
        match &self.intent {
            Intent::Manage(claim) | Intent::Suspend(Some(claim)) => Some(claim),
            _ => None,
        }
    }

    /// What it asks for, if it is to be acted on or compared.
    pub fn claim(&self) -> Option<&M::Claim> {
        match &self.intent {
            Intent::Manage(claim) | Intent::Observe(claim) => Some(claim),
            _ => None,
        }
    }

    pub fn records(&self, key: &Key) -> bool {
        self.object.status.claimed.contains(key)
    }

    /// Whether anything can be said about it only after reading the target.
    pub fn needs_remote(&self) -> bool {
        matches!(self.intent, Intent::Manage(_) | Intent::Observe(_) | Intent::Withdraw)
    }
}

pub fn missing_provider<M: Model>(name: &str) -> Problem {
    let kind = ProviderOf::<M>::NAMES.kind;
    Problem::new(
        Reason::ProviderNotReady,
        format!("{kind} {name} does not exist. Create it, or name another in spec.providerRef."),
    )
}

pub fn not_ready<M: Model>(name: &str, cause: &Problem) -> Problem {
    Problem::new(Reason::ProviderNotReady, format!("{} {name} is not ready: {cause}", ProviderOf::<M>::NAMES.kind))
}

/// The recorded target comes first, so that a change to a provider's defaults never moves an object.
fn target_of<M: Model>(object: &Object<M>, provider: Result<&ProviderOf<M>>) -> Result<M::Target> {
    match &object.status.target {
        Some(recorded) => recorded.parse().map_err(|_| {
            Problem::invalid(format!(
                "status.target {recorded:?} was not written by Moorline. Set managementPolicy: Observe to drop it."
            ))
        }),
        None => object.spec.clone()?.target(&object.id.name, object.provider(), provider?),
    }
}

fn claim_of<M: Model>(
    object: &Object<M>,
    provider: Result<&ProviderOf<M>>,
    target: &Result<M::Target>,
    labels: Option<&Labels>,
) -> Result<Arc<M::Claim>> {
    let namespace = object.id.namespace.as_deref().unwrap_or_default();
    // An object in a namespace that is not yet known does nothing, but what it declares must not be revoked meanwhile.
    let admits = |rule: &&RuleOf<M>| labels.is_none_or(|labels| rule.as_ref().admits(namespace, labels));
    let rules: Vec<_> = provider?.access().iter().filter(admits).collect();
    if rules.is_empty() {
        let (kind, name) = (ProviderOf::<M>::NAMES.kind, object.provider());
        return Err(Problem::new(
            Reason::NotPermitted,
            format!("{kind} {name} does not admit namespace {namespace}. An administrator can add it to spec.access."),
        ));
    }
    object.spec.clone()?.claim(&object.id.name, &target.clone()?, &rules).map(Arc::new)
}

fn intent_of<M: Model>(
    object: &Object<M>,
    target: &Result<M::Target>,
    claim: Result<Arc<M::Claim>>,
) -> Intent<M::Claim> {
    let permitted = claim.as_ref().err().is_none_or(|problem| problem.reason != Reason::NotPermitted);
    let blocked = |problem| if permitted { Intent::Hold(problem) } else { Intent::Barred(problem) };
    let observes = object.common.management_policy == ManagementPolicy::Observe;
    let deleted = object.deleted.is_some();
    if deleted && !object.has_record() {
        return Intent::Release;
    }
    if object.common.suspend {
        return match claim {
            Err(problem) if !permitted => Intent::Barred(problem),
            claim => Intent::Suspend(claim.ok().filter(|_| !deleted && !observes)),
        };
    }
    if !deleted {
        return match claim {
            Ok(claim) if observes => Intent::Observe(claim),
            Ok(claim) => Intent::Manage(claim),
            Err(problem) if observes => Intent::Barred(problem),
            Err(problem) => blocked(problem),
        };
    }
    match (object.deletion_policy(), target) {
        _ if observes => Intent::Release,
        (DeletionPolicy::Orphan, _) => Intent::Release,
        (DeletionPolicy::Prevent, _) => blocked(Problem::new(
            Reason::DeletionPrevented,
            "deletionPolicy is Prevent, so this object removes nothing. Set it to Delete or Orphan to let it go.",
        )),
        (DeletionPolicy::Delete, Ok(_)) => Intent::Withdraw,
        (DeletionPolicy::Delete, Err(problem)) => blocked(problem.clone()),
    }
}
