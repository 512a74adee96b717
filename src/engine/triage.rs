//! The decisions that need no read of the target: whose turn it is, and what to say when the service has no part in it.

use super::{
    Problem,
    claimant::{Claimant, Intent, Turn},
    events,
    object::Object,
    plan::{Model, Verdict},
};
use crate::api::{ConditionType, ManagementPolicy, Reason};

/// How many changed objects one pass takes on. It bounds how long a revocation waits behind a bulk import.
const SHARE: usize = 200;
/// New objects always get this much, so that a steady stream of edits cannot starve them.
const LEAST_NEW: usize = 20;

/// Defers what is over this pass's share. Removals and edits come before new objects.
pub fn share_out<M: Model>(claimants: &mut [Claimant<M>]) {
    let changed = claimants.iter_mut().filter(|each| each.turn == Turn::Now && each.object.is_changed());
    let (mut revoking, mut new): (Vec<_>, Vec<_>) = changed.partition(|each| each.object.has_record());
    new.sort_by_key(|each| each.object.created);
    let room = if revoking.is_empty() { SHARE } else { LEAST_NEW };
    for claimant in revoking.iter_mut().skip(SHARE).chain(new.iter_mut().skip(room)) {
        claimant.turn = Turn::Deferred;
    }
}

pub fn local_verdict<M: Model>(claimant: &Claimant<M>) -> Option<Verdict> {
    let object = &claimant.object;
    match &claimant.intent {
        Intent::Release => {
            let mut verdict = Verdict::empty(object, Problem::new(Reason::Deleting, "Nothing is held any more."));
            let left = object.status.target.iter().map(|target| events::left_behind(target, "the object was orphaned"));
            verdict.events.extend(left);
            Some(verdict)
        }
        Intent::Suspend(_) => Some(suspended(object)),
        Intent::Hold(problem) | Intent::Barred(problem) => Some(answered(object, problem.clone())),
        Intent::Manage(_) | Intent::Observe(_) | Intent::Withdraw => None,
    }
}

pub fn suspended<M: Model>(object: &Object<M>) -> Verdict {
    let message = "suspend is true, so nothing is written or deleted for this object.";
    Verdict::keeping(object, Problem::new(Reason::Suspended, message))
}

/// What to say when the target could not be read. An outage is no news for an object that has nothing to do.
pub fn unread_verdict<M: Model>(claimant: &Claimant<M>, problem: &Problem) -> Option<Verdict> {
    let object = &claimant.object;
    if !problem.reason.is_outage() {
        Some(answered(object, problem.clone()))
    } else if !object.is_at_rest() {
        Some(unchanged(object, problem.clone()))
    } else {
        (object.has_record() && !object.has_finalizer()).then(|| {
            let ready = object.status.progression.condition(ConditionType::Ready);
            unchanged(object, Problem::new(Reason::InSync, ready.map_or("", |ready| &ready.message)))
        })
    }
}

/// A lasting answer, which also answers a request to try again.
fn answered<M: Model>(object: &Object<M>, problem: Problem) -> Verdict {
    let mut verdict = unchanged(object, problem);
    verdict.handled_request = object.requested_at.clone().or(verdict.handled_request);
    verdict
}

fn unchanged<M: Model>(object: &Object<M>, problem: Problem) -> Verdict {
    if object.common.management_policy == ManagementPolicy::Observe && !object.common.suspend {
        Verdict::empty(object, problem)
    } else {
        Verdict::keeping(object, problem)
    }
}
