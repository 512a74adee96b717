//! What an object asks of its target just now, and until when.

use std::sync::Arc;

use jiff::Timestamp;

use super::object::Object;
use crate::{
    api::{DeletionPolicy, ManagementPolicy, Reason},
    engine::{
        error::{Problem, Result},
        kind::Claims,
    },
};

pub enum Intent<C> {
    Manage(Arc<C>),
    Observe(Arc<C>),
    /// Remove what it recorded: it is deleted, or it is letting go of grants that have a deadline.
    Delete,
    /// Its deadline has passed: remove what it recorded, whatever else it says. With the claim that has ended, if that
    /// is valid and permitted.
    Expire(Option<Arc<C>>),
    /// Deleted: leave the remote side as it is.
    Release,
    /// Makes no write. Its record counts, and so does its claim if it has one.
    Suspend(Option<Arc<C>>),
    /// Cannot go on, but its record counts.
    Blocked(Problem),
    /// Cannot go on, and keeps no grant alive.
    Denied(Problem),
}

impl<C> Clone for Intent<C> {
    fn clone(&self) -> Self {
        match self {
            Self::Manage(claim) => Self::Manage(claim.clone()),
            Self::Observe(claim) => Self::Observe(claim.clone()),
            Self::Delete => Self::Delete,
            Self::Expire(claim) => Self::Expire(claim.clone()),
            Self::Release => Self::Release,
            Self::Suspend(claim) => Self::Suspend(claim.clone()),
            Self::Blocked(problem) => Self::Blocked(problem.clone()),
            Self::Denied(problem) => Self::Denied(problem.clone()),
        }
    }
}

/// The deadline that holds. `permitted` is the object's claim, if that is valid and permitted.
pub fn deadline_of<S: Claims>(object: &Object<S>, permitted: Option<&S::Claim>) -> Option<Timestamp> {
    let (written, recorded) = (object.expires_at.as_deref().copied(), object.status.expires_at.as_deref().copied());
    let is_no_later = recorded.is_none_or(|recorded| written.is_some_and(|written| written <= recorded));
    // The rule that permits a later deadline has seen only the claim, and not what else is still on record.
    match permitted {
        Some(claim) if is_no_later || S::covers(claim, &object.status.claimed) => written,
        _ => recorded,
    }
}

pub fn intent_of<S: Claims>(
    object: &Object<S>,
    target: &Result<S::Target>,
    claim: Result<Arc<S::Claim>>,
    deadline: Option<Timestamp>,
    now: Timestamp,
) -> Intent<S::Claim> {
    let permitted = claim.as_ref().err().is_none_or(|problem| problem.reason != Reason::NotPermitted);
    let blocked = |problem| if permitted { Intent::Blocked(problem) } else { Intent::Denied(problem) };
    let revoking = |intent| target.as_ref().map_or_else(|problem| blocked(problem.clone()), |_| intent);
    let observes = object.common.management_policy == ManagementPolicy::Observe;
    let deleted = object.deleted.is_some();
    if deleted && !object.has_record() {
        return Intent::Release;
    }
    let has_passed = |time: Option<Timestamp>| time.is_some_and(|time| time <= now);
    if has_passed(deadline) && object.status_error.is_none() {
        if object.has_record() {
            return revoking(Intent::Expire(claim.ok()));
        }
        // One that asks for more time in vain says why.
        if has_passed(object.expires_at.as_deref().copied()) {
            return Intent::Expire(claim.ok());
        }
    }
    if object.common.suspend || object.status_error.is_some() {
        return match claim {
            Err(problem) if !permitted => Intent::Denied(problem),
            claim => Intent::Suspend(claim.ok().filter(|_| !deleted && !observes)),
        };
    }
    if observes || (deleted && object.deletion_policy() == DeletionPolicy::Orphan) {
        return match claim {
            // With its record gone, nothing would revoke at the deadline.
            _ if deadline.is_some() && object.has_record() => revoking(Intent::Delete),
            _ if deleted => Intent::Release,
            claim => claim.map_or_else(Intent::Denied, Intent::Observe),
        };
    }
    match object.deletion_policy() {
        _ if !deleted => claim.map_or_else(blocked, Intent::Manage),
        DeletionPolicy::Prevent => blocked(Problem::new(
            Reason::DeletionPrevented,
            "deletionPolicy is Prevent, so this object removes nothing. To go on, set it to Delete or Orphan.",
        )),
        DeletionPolicy::Delete | DeletionPolicy::Orphan => revoking(Intent::Delete),
    }
}
