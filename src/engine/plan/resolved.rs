//! Decides which target an object belongs to and what it asks of it, from the object, its provider and its namespace.

use std::{ops::Deref, sync::Arc};

use super::{
    object::Object,
    references::{Obstacle, Resolution},
};
use crate::{
    api::{DeletionPolicy, Key, Labels, ManagementPolicy, Outputs, Reason, RecordedReference},
    engine::{
        error::{Problem, Result},
        kind::{Claims, Provider, ProviderOf, ReferenceValues, RuleOf, Spec},
    },
};

pub enum Intent<C> {
    Manage(Arc<C>),
    Observe(Arc<C>),
    /// Deleted: remove what it recorded.
    Delete,
    /// Deleted: leave the remote side as it is.
    Release,
    /// Makes no write. Its record counts, and so does its claim if it has one.
    Suspend(Option<Arc<C>>),
    /// Cannot go on, but its record counts.
    Blocked(Problem),
    /// Cannot go on, and keeps no grant alive.
    Denied(Problem),
}

/// Whether a pass may act for an object. One that has to wait still protects what it declares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Eligibility {
    Now,
    /// Over this pass's share of work.
    OverBudget,
    /// Our copy of it, or of its namespace, is known to be behind.
    Stale,
    /// It cannot be written just now, or must not be.
    Unwritable,
}

pub struct ResolvedObject<S: Claims> {
    pub object: Arc<Object<S>>,
    pub intent: Intent<S::Claim>,
    pub eligibility: Eligibility,
    pub resolution: Option<Arc<Resolution>>,
}

impl<S: Claims> Deref for ResolvedObject<S> {
    type Target = Object<S>;

    fn deref(&self) -> &Object<S> {
        &self.object
    }
}

impl<S: Claims> Clone for ResolvedObject<S> {
    fn clone(&self) -> Self {
        let intent = match &self.intent {
            Intent::Manage(claim) => Intent::Manage(claim.clone()),
            Intent::Observe(claim) => Intent::Observe(claim.clone()),
            Intent::Delete => Intent::Delete,
            Intent::Release => Intent::Release,
            Intent::Suspend(claim) => Intent::Suspend(claim.clone()),
            Intent::Blocked(problem) => Intent::Blocked(problem.clone()),
            Intent::Denied(problem) => Intent::Denied(problem.clone()),
        };
        Self { object: self.object.clone(), intent, eligibility: self.eligibility, resolution: self.resolution.clone() }
    }
}

impl<S: Claims> ResolvedObject<S> {
    /// `labels` is `None` where the namespace is not known.
    pub fn resolve(
        object: Arc<Object<S>>,
        provider: Result<&ProviderOf<S>>,
        labels: Option<&Labels>,
        resolution: Option<Arc<Resolution>>,
    ) -> (Option<S::Target>, Self) {
        let spec = spec_with(&object, resolution.as_deref().map(Resolution::values));
        let target = target_of(&object, &spec, provider.clone());
        let claim = rules_for(&object, provider, labels)
            .and_then(|rules| claim_of(&object, &*spec?, &target, &rules, resolution.as_deref()));
        let intent = intent_of(&object, &target, claim);
        // A listing soon ends, and what the object would say meanwhile is no news.
        let awaits_listing = resolution.iter().any(|it| it.with(Obstacle::Listing).next().is_some());
        let eligibility = match (&object.status_error, labels) {
            (Some(_), _) => Eligibility::Unwritable,
            (None, Some(_)) if awaits_listing && !object.is_changed() => Eligibility::Stale,
            (None, None) => Eligibility::Stale,
            (None, Some(_)) => Eligibility::Now,
        };
        (target.ok(), Self { object, intent, eligibility, resolution })
    }

    pub fn expected_outputs(&self, target: &S::Target) -> Outputs {
        let spec = spec_with(self, self.resolution.as_deref().map(Resolution::values));
        spec.map(|spec| spec.expected_outputs(&self.id.name, target)).unwrap_or_default()
    }

    /// Why it may not create or adopt anything.
    pub fn unresolved(&self) -> Option<Problem> {
        self.resolution.as_ref()?.unresolved()
    }

    /// Why it may not delete its resource yet.
    pub fn in_use(&self) -> Option<&Problem> {
        self.resolution.as_ref()?.in_use.as_ref()
    }

    /// The references on its record that its spec no longer has.
    pub fn dropped_references(&self) -> impl Iterator<Item = &RecordedReference> {
        self.status.references.iter().filter(|it| self.resolution.as_ref().is_none_or(|now| !now.has(it)))
    }

    /// Whether its record has the values of its references and no others, and it waits for none.
    pub fn has_settled_references(&self) -> bool {
        let Some(resolution) = &self.resolution else { return self.status.references.is_empty() };
        resolution.waiting().is_none() && resolution.to_record().eq(self.status.references.iter().cloned())
    }

    /// What it wants to exist, whether or not it may write just now.
    pub fn declared(&self) -> Option<&S::Claim> {
        match &self.intent {
            Intent::Manage(claim) | Intent::Suspend(Some(claim)) => Some(claim),
            _ => None,
        }
    }

    /// What it asks for, if it is to be acted on or compared.
    pub fn claim(&self) -> Option<&S::Claim> {
        match &self.intent {
            Intent::Manage(claim) | Intent::Observe(claim) => Some(claim),
            _ => None,
        }
    }

    pub fn records(&self, key: &Key) -> bool {
        self.status.claimed.contains(key)
    }

    /// Ready, and with all that it declares on record: only drift can give it something to do.
    pub fn is_settled(&self) -> bool {
        let Intent::Manage(claim) = &self.intent else { return false };
        self.is_at_rest()
            && self.has_finalizer()
            && self.has_settled_references()
            && S::entries(claim).is_some_and(|entries| entries.into_iter().all(|key| self.records(key)))
    }

    /// Whether its provider has to read the target: for it, or so that it can take over what another gives up.
    pub fn takes_part(&self) -> bool {
        self.needs_remote() || self.declared().is_some()
    }

    /// Whether anything can be said about it only after reading the target.
    pub fn needs_remote(&self) -> bool {
        matches!(self.intent, Intent::Manage(_) | Intent::Observe(_) | Intent::Delete)
    }
}

pub fn missing_provider<P: Provider>(name: &str) -> Problem {
    let kind = P::NAMES.kind;
    Problem::new(
        Reason::ProviderNotReady,
        format!("{kind} {name} does not exist. Create it, or name another in spec.providerRef."),
    )
}

pub fn not_ready<P: Provider>(name: &str, cause: &Problem) -> Problem {
    Problem::new(Reason::ProviderNotReady, format!("{} {name} is not ready: {cause}", P::NAMES.kind))
}

type SpecOf<S> = Result<Arc<dyn Spec<Strategy = S>>>;

fn spec_with<S: Claims>(object: &Object<S>, values: Option<ReferenceValues>) -> SpecOf<S> {
    let spec = object.spec.clone()?;
    Ok(values.and_then(|values| spec.with_references(&values)).unwrap_or(spec))
}

/// The recorded target comes first, so that a change to a provider's defaults never moves an object.
fn target_of<S: Claims>(object: &Object<S>, spec: &SpecOf<S>, provider: Result<&ProviderOf<S>>) -> Result<S::Target> {
    match &object.status.target {
        Some(recorded) => object.kind.parse_target(recorded).ok_or_else(|| {
            Problem::invalid(format!(
                "status.target {recorded:?} was not written by Moorline. Set managementPolicy: Observe to drop it."
            ))
        }),
        None => spec.clone()?.target(&object.id.name, object.provider(), provider?),
    }
}

/// The provider's rules that allow the object's namespace and kind. Fails if there are none.
fn rules_for<'a, S: Claims>(
    object: &Object<S>,
    provider: Result<&'a ProviderOf<S>>,
    labels: Option<&Labels>,
) -> Result<Vec<&'a RuleOf<S>>> {
    let namespace = object.id.namespace.as_deref().unwrap_or_default();
    // An object in a namespace that is not yet known does nothing, but what it declares must not be revoked meanwhile.
    let admits = |rule: &&RuleOf<S>| labels.is_none_or(|labels| rule.as_ref().admits(namespace, labels));
    let mut rules: Vec<_> = provider?.access().iter().filter(admits).collect();
    let (kind, name) = (ProviderOf::<S>::NAMES.kind, object.provider());
    if rules.is_empty() {
        return Err(Problem::new(
            Reason::NotPermitted,
            format!("{kind} {name} does not allow namespace {namespace}. An administrator can add it to spec.access."),
        ));
    }
    let own = object.id.names.kind;
    rules.retain(|rule| rule.as_ref().allows_kind(own, object.kind.service()));
    if rules.is_empty() {
        let message = format!(
            "{kind} {name} does not allow the kind {own} in namespace {namespace}. An administrator can add it to the \
             kinds of a rule in spec.access."
        );
        return Err(Problem::new(Reason::NotPermitted, message));
    }
    Ok(rules)
}

fn claim_of<S: Claims>(
    object: &Object<S>,
    spec: &dyn Spec<Strategy = S>,
    target: &Result<S::Target>,
    rules: &[&RuleOf<S>],
    resolution: Option<&Resolution>,
) -> Result<Arc<S::Claim>> {
    let name = &object.id.name;
    resolution.and_then(|it| it.fault.clone()).map_or(Ok(()), Err)?;
    let target = match target {
        Ok(target) => target,
        Err(problem) if problem.reason == Reason::DependencyMissing => {
            spec.check(name)?;
            return Err(resolution.and_then(Resolution::unresolved).unwrap_or_else(|| problem.clone()));
        }
        Err(problem) => return Err(problem.clone()),
    };
    let claim = spec.claim(name, target, rules)?;
    Ok(Arc::new(match resolution.and_then(Resolution::confirmed_values) {
        Some(values) => S::limited_to(claim, || spec_with(object, Some(values))?.claim(name, target, rules))?,
        None => claim,
    }))
}

fn intent_of<S: Claims>(
    object: &Object<S>,
    target: &Result<S::Target>,
    claim: Result<Arc<S::Claim>>,
) -> Intent<S::Claim> {
    let permitted = claim.as_ref().err().is_none_or(|problem| problem.reason != Reason::NotPermitted);
    let blocked = |problem| if permitted { Intent::Blocked(problem) } else { Intent::Denied(problem) };
    let observes = object.common.management_policy == ManagementPolicy::Observe;
    let deleted = object.deleted.is_some();
    if deleted && !object.has_record() {
        return Intent::Release;
    }
    if object.common.suspend || object.status_error.is_some() {
        return match claim {
            Err(problem) if !permitted => Intent::Denied(problem),
            claim => Intent::Suspend(claim.ok().filter(|_| !deleted && !observes)),
        };
    }
    if !deleted {
        return match claim {
            Ok(claim) if observes => Intent::Observe(claim),
            Ok(claim) => Intent::Manage(claim),
            Err(problem) if observes => Intent::Denied(problem),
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
        (DeletionPolicy::Delete, Ok(_)) => Intent::Delete,
        (DeletionPolicy::Delete, Err(problem)) => blocked(problem.clone()),
    }
}
