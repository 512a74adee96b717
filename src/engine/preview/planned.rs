//! What a preview can say of an object whose referents are yet to be created.

use std::sync::Arc;

use super::world::{Item, Verb};
use crate::{
    api::{Difference, ManagementPolicy, Reason, Status},
    engine::{
        kind::Claims,
        plan::{Entries, Intent, Object, Obstacle, ResolvedObject},
        strategy::Strategy,
    },
};

const UNKNOWN: &str = "(known after apply)";

/// Whether it fails for `reason` only because what it is part of does not exist yet.
pub fn awaits_parent<S: Claims>(object: &ResolvedObject<S>, reason: Reason) -> bool {
    let identity = object.kind.info().identity;
    let mut planned = object.resolution.iter().flat_map(|resolution| resolution.with(Obstacle::Planned));
    reason == Reason::DependencyMissing
        && object.common.management_policy == ManagementPolicy::Manage
        && object.unresolved().is_none()
        && planned.any(|link| link.reference.field.split('.').next().is_some_and(|root| identity.contains(&root)))
}

/// The fields whose values the service has yet to choose.
pub fn unknown_fields<S: Claims>(object: &ResolvedObject<S>) -> Vec<Difference> {
    let acts = object.unresolved().is_none()
        && match &object.intent {
            Intent::Manage(_) => true,
            Intent::Blocked(problem) => awaits_parent(object, problem.reason),
            _ => false,
        };
    let planned = object.resolution.iter().filter(|_| acts).flat_map(|resolution| resolution.with(Obstacle::Planned));
    let unknown = planned.filter(|link| link.value.is_none()).map(|link| &link.reference);
    let desired = |kind, name| Some(format!("{kind} {name} {UNKNOWN}"));
    unknown
        .map(|it| Difference { field: it.field.to_string(), current: None, desired: desired(it.kind, &it.name) })
        .collect()
}

/// The write that those fields come to, where no other item stands for it.
pub fn unknown_write<S: Strategy>(object: &ResolvedObject<S>, differences: Vec<Difference>) -> Item {
    let verb = match S::ENTRIES {
        Entries::Grants => Verb::Grant,
        Entries::Resources if object.has_record() => Verb::Update,
        Entries::Resources => Verb::Create,
    };
    Item { differences, ..Item::new(verb, UNKNOWN.into(), vec![object.id.to_string()]) }
}

/// The object with the outputs that are known before its resource exists.
pub fn as_created<S: Claims>(object: &ResolvedObject<S>, target: Option<&S::Target>) -> Arc<Object<S>> {
    let remote = target.map(|target| object.expected_outputs(target)).unwrap_or_default();
    Arc::new(object.written(object.version, object.finalizers.to_vec(), Status { remote, ..object.status.clone() }))
}

/// The object once its updates have been made. A resource then no longer uses the referents that its spec has dropped.
pub fn as_updated<S: Strategy>(object: &ResolvedObject<S>) -> Arc<Object<S>> {
    let is_updated = S::ENTRIES == Entries::Resources && matches!(object.intent, Intent::Manage(_));
    if !is_updated || object.dropped_references().next().is_none() || object.unresolved().is_some() {
        return object.object.clone();
    }
    let references = object.resolution.iter().flat_map(|resolution| resolution.to_record()).collect();
    let status = Status { references, ..object.status.clone() };
    Arc::new(object.written(object.version + 1, object.finalizers.to_vec(), status))
}
