//! Decides which target an object belongs to and what it asks of it, from the object, its provider and its namespace.

use std::{mem::discriminant, ops::Deref, sync::Arc};

use jiff::Timestamp;

use super::{
    intent::{Intent, deadline_of, intent_of},
    object::Object,
    permission::Rules,
    references::{Obstacle, Resolution},
};
use crate::{
    api::{Key, Labels, ManagementPolicy, Outputs, Reason, RecordedReference},
    engine::{
        error::{Problem, Result},
        kind::{Claims, Provider, ProviderOf, ReferenceValues, Spec},
    },
};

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
    deadline: Option<Timestamp>,
}

impl<S: Claims> Deref for ResolvedObject<S> {
    type Target = Object<S>;

    fn deref(&self) -> &Object<S> {
        &self.object
    }
}

impl<S: Claims> Clone for ResolvedObject<S> {
    fn clone(&self) -> Self {
        Self { object: self.object.clone(), intent: self.intent.clone(), resolution: self.resolution.clone(), ..*self }
    }
}

impl<S: Claims> ResolvedObject<S> {
    /// `labels` is `None` where the namespace is not known.
    pub fn resolve(
        object: Arc<Object<S>>,
        provider: Result<&ProviderOf<S>>,
        labels: Option<&Labels>,
        resolution: Option<Arc<Resolution>>,
        now: Timestamp,
    ) -> (Option<S::Target>, Self) {
        let spec = spec_with(&object, resolution.as_deref().map(Resolution::values));
        let target = target_of(&object, &spec, provider.clone());
        let claim = provider
            .and_then(|provider| Rules::of(&object, provider, labels))
            .and_then(|rules| claim_of(&object, &*spec?, &target, &rules, resolution.as_deref()));
        let deadline = deadline_of(&object, claim.as_deref().ok());
        let intent = intent_of(&object, &target, claim, deadline, now);
        // A listing soon ends, and what the object would say meanwhile is no news.
        let awaits_listing = resolution.iter().any(|it| it.with(Obstacle::Listing).next().is_some());
        let eligibility = match (&object.status_error, labels) {
            (Some(_), _) => Eligibility::Unwritable,
            (None, Some(_)) if awaits_listing && !object.is_changed() => Eligibility::Stale,
            (None, None) => Eligibility::Stale,
            (None, Some(_)) => Eligibility::Now,
        };
        (target.ok(), Self { object, intent, eligibility, resolution, deadline })
    }

    /// When its grants end. It is `spec.expiresAt`, unless an edit to that has not been permitted.
    pub fn deadline(&self) -> Option<Timestamp> {
        self.deadline
    }

    /// The passing of a deadline can make this true with no edit, and so can the revocation that follows.
    pub fn has_moved_on_from(&self, earlier: &Self) -> bool {
        self.deadline != earlier.deadline || discriminant(&self.intent) != discriminant(&earlier.intent)
    }

    /// Past its deadline, with grants still on record.
    pub fn is_overdue(&self) -> bool {
        matches!(self.intent, Intent::Expire(_)) && self.has_record()
    }

    /// For a message: how to be rid of it with no remote write.
    pub fn way_to_let_go(&self) -> &'static str {
        match self.deadline {
            Some(_) => "have an administrator remove the object's finalizer",
            None => "set deletionPolicy: Orphan to let the object go",
        }
    }

    /// Whether all of its record is to be removed.
    pub fn is_leaving(&self) -> bool {
        matches!(self.intent, Intent::Delete) || self.is_overdue()
    }

    /// As for the object alone, but a deadline can give it work too.
    pub fn is_at_rest(&self) -> bool {
        self.object.is_at_rest() && !self.is_overdue() && self.deadline.as_ref() == self.status.expires_at.as_deref()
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

    /// The Secrets that it takes its password from, or keeps it in.
    pub fn secret_names(&self) -> impl Iterator<Item = &str> {
        let claim = self.declared().filter(|_| matches!(self.intent, Intent::Manage(_)));
        let given = claim.and_then(S::secret).map(|reference| reference.name.as_str());
        given.into_iter().chain(claim.and(self.common.secret()).map(Arc::as_ref))
    }

    pub fn records(&self, key: &Key) -> bool {
        self.status.claimed.contains(key)
    }

    /// Ready, and with all that it declares on record: only drift can give it something to do.
    pub fn is_settled(&self) -> bool {
        let Intent::Manage(claim) = &self.intent else {
            return matches!(self.intent, Intent::Expire(_)) && self.is_at_rest() && self.says(Reason::Expired);
        };
        self.is_at_rest()
            && self.has_finalizer()
            && self.has_settled_references()
            && S::entries(claim).is_some_and(|entries| entries.into_iter().all(|key| self.records(key)))
    }

    /// New, with a whole claim and nothing written for it. It matters only to objects that share an entry with it.
    pub fn can_wait_unseen(&self) -> bool {
        let Intent::Manage(claim) = &self.intent else { return false };
        self.is_new()
            && self.is_changed()
            && !self.has_finalizer()
            && !self.is_requested()
            && self.unresolved().is_none()
            && S::entries(claim).is_some()
    }

    /// Whether its provider has to read the target: for it, or so that it can take over what another gives up.
    pub fn takes_part(&self) -> bool {
        self.needs_remote() || self.declared().is_some()
    }

    /// Whether anything can be said about it only after reading the target.
    pub fn needs_remote(&self) -> bool {
        self.is_leaving() || matches!(self.intent, Intent::Manage(_) | Intent::Observe(_) | Intent::Expire(Some(_)))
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

fn claim_of<S: Claims>(
    object: &Object<S>,
    spec: &dyn Spec<Strategy = S>,
    target: &Result<S::Target>,
    rules: &Rules<'_, S>,
    resolution: Option<&Resolution>,
) -> Result<Arc<S::Claim>> {
    let name = &object.id.name;
    resolution.and_then(|it| it.fault.clone()).map_or(Ok(()), Err)?;
    let both = target.as_ref().map_err(Problem::clone).and_then(|target| Ok((target, spec.claim(name, target)?)));
    let (target, claim) = match both {
        Err(problem) if problem.reason == Reason::DependencyMissing => {
            rules.permit(&spec.check(name)?)?;
            return Err(resolution.and_then(Resolution::unresolved).unwrap_or(problem));
        }
        both => both?,
    };
    let rule = rules.permit(&spec.request(target, &claim))?;
    let is_managed = object.common.management_policy == ManagementPolicy::Manage;
    if let Some(recorded) =
        resolution.filter(|_| is_managed).and_then(|_| S::moved_from(&claim, &object.status.claimed))
    {
        let advice = "Put back what it named, or create a new object and delete this one.";
        let message = format!("This object holds {recorded} in {target}, and a reference now names another. {advice}");
        return Err(Problem::new(Reason::ImmutableField, message));
    }
    let mut claim = spec.within(claim, rule);
    S::share_keys(&mut claim, &object.status.claimed);
    Ok(Arc::new(match resolution.and_then(Resolution::confirmed_values) {
        Some(values) => S::limited_to(claim, || spec_with(object, Some(values))?.claim(name, target))?,
        None => claim,
    }))
}
