//! Whether one of its provider's access rules permits all of an object.

use super::object::Object;
use crate::{
    api::{AccessRule, Labels, Lifetime, Reason, Refusal},
    engine::{
        error::{Problem, Result},
        kind::{Claims, Provider, ProviderOf, RequestOf, Rule, RuleOf},
    },
};

/// The rules that allow an object's namespace and kind, each with its place in `spec.access`. There is at least one.
pub struct Rules<'a, S: Claims> {
    object: &'a Object<S>,
    rules: Vec<(usize, &'a RuleOf<S>)>,
}

impl<'a, S: Claims> Rules<'a, S> {
    /// `labels` is `None` where the namespace is not known.
    pub fn of(object: &'a Object<S>, provider: &'a ProviderOf<S>, labels: Option<&Labels>) -> Result<Self> {
        let (namespace, access) = (object.id.namespace.as_deref().unwrap_or_default(), provider.access());
        let is_named = labels.is_none() && access.iter().any(|rule| rule.as_ref().names(namespace));
        // An object in an unknown namespace does nothing, but what it declares must not be revoked meanwhile.
        let admits = |rule: &AccessRule| match labels {
            Some(labels) => rule.admits(namespace, labels),
            None => !is_named || rule.names(namespace) || rule.namespace_selector.is_some(),
        };
        let mut rules: Vec<_> = access.iter().enumerate().filter(|(_, rule)| admits(rule.as_ref())).collect();
        if rules.is_empty() {
            let words = format!("namespace {namespace}. An administrator can add it to spec.access.");
            return Err(not_permitted(object, &words));
        }
        let (kind, gives_secrets) = (object.id.names.kind, object.kind.gives_secrets());
        rules.retain(|(_, rule)| match gives_secrets {
            true => rule.as_ref().names_kind(kind),
            false => rule.as_ref().allows_kind(kind, object.kind.service()),
        });
        if rules.is_empty() {
            let caveat =
                if gives_secrets { " It gives out secrets, so list it by name: a pattern does not count." } else { "" };
            let words = format!(
                "the kind {kind} in namespace {namespace}. An administrator can add it to the kinds of a rule in \
                 spec.access.{caveat}"
            );
            return Err(not_permitted(object, &words));
        }
        Ok(Self { object, rules })
    }

    /// The first rule that permits it.
    pub fn permit(&self, request: &RequestOf<S>) -> Result<&'a RuleOf<S>> {
        const SHOWN: usize = 3;
        let mut refusals = Vec::new();
        for (place, rule) in &self.rules {
            match rule.check(request, &self.object.common).and_then(|()| self.check_deadline(rule.as_ref())) {
                Ok(()) => return Ok(rule),
                Err(Refusal { limit, words }) => refusals.push(format!("spec.access[{place}].{limit} {words}")),
            }
        }
        if refusals.len() > SHOWN {
            let others = refusals.drain(SHOWN..).count();
            refusals.push(format!("{others} more rules refuse it too"));
        }
        let words = format!("this object: {}. Change the object, or ask an administrator.", refusals.join("; "));
        Err(not_permitted(self.object, &words))
    }

    fn check_deadline(&self, rule: &AccessRule) -> Result<(), Refusal> {
        let Object { kind, created, expires_at, .. } = self.object;
        let Some(Lifetime(longest)) = rule.max_grant_duration.filter(|_| kind.info().can_expire) else { return Ok(()) };
        let words = match expires_at.as_deref() {
            Some(deadline) if deadline.duration_since(*created) <= longest => return Ok(()),
            Some(deadline) => format!("allows only {longest:#} from the object's creation, not until {deadline}"),
            None => format!("allows only {longest:#}, so the object needs expiresAt"),
        };
        Err(Refusal::new(AccessRule::MAX_GRANT_DURATION, words))
    }
}

fn not_permitted<S: Claims>(object: &Object<S>, what: &str) -> Problem {
    let (kind, name) = (ProviderOf::<S>::NAMES.kind, object.provider());
    Problem::new(Reason::NotPermitted, format!("{kind} {name} does not allow {what}"))
}
