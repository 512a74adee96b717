//! What a pass has to say about an object.

use std::collections::BTreeSet;

use super::{events, intent::Intent, object::Object, resolved::ResolvedObject, state::State};
use crate::{
    api::{
        ConditionType, Difference, FailedChange, KeySet, ManagementPolicy, Operation, Outputs, Reason,
        RecordedReference,
    },
    engine::{error::Problem, kind::Claims, kube::Event},
};

/// Status is derived from this alone.
#[derive(Clone, Debug)]
pub struct Report {
    pub state: State,
    pub record: KeySet,
    /// They go when the record does.
    pub references: Box<[RecordedReference]>,
    pub pending: Vec<Difference>,
    pub operation: Option<Box<Operation>>,
    pub failed: Vec<FailedChange>,
    pub outputs: Outputs,
    pub handled_request: Option<String>,
    /// Published once the report is stored.
    pub events: Vec<Event>,
}

impl Report {
    /// Changes the object's state and nothing else.
    pub fn keeping<S: Claims>(object: &Object<S>, state: State) -> Self {
        let status = &object.status;
        Self {
            state,
            record: status.claimed.clone(),
            references: status.references.clone(),
            pending: status.pending_changes.to_vec(),
            operation: status.operation.clone(),
            failed: status.failed_changes.to_vec(),
            outputs: status.remote.clone(),
            handled_request: status.common.last_handled_requested_at.clone(),
            events: Vec::new(),
        }
    }

    /// Holds nothing. For a deleted object, this lets it go.
    pub fn empty<S: Claims>(object: &Object<S>, state: State) -> Self {
        let handled = object.status.common.last_handled_requested_at.as_ref();
        Self {
            state,
            record: KeySet::new(),
            references: object.status.references.clone(),
            pending: Vec::new(),
            operation: None,
            failed: Vec::new(),
            outputs: Outputs::new(),
            handled_request: object.requested_at.as_ref().or(handled).cloned(),
            events: Vec::new(),
        }
    }

    /// What to say where the service has no part in it.
    pub fn local<S: Claims>(object: &ResolvedObject<S>) -> Option<Self> {
        match &object.intent {
            Intent::Release => {
                let left = object.status.target.iter().map(|it| events::left_behind(it, "the object was orphaned"));
                let state = State::new(Reason::Deleting, "Nothing is held any more.");
                Some(Self { events: left.collect(), ..Self::empty(object, state) })
            }
            Intent::Suspend(_) => Some(Self::suspended(object)),
            Intent::Blocked(problem) | Intent::Denied(problem) => Some(Self::answered(object, problem)),
            Intent::Expire(_) if !object.needs_remote() => Some(Self::empty(object, State::expired(object.deadline()))),
            Intent::Manage(_) | Intent::Observe(_) | Intent::Delete | Intent::Expire(_) => None,
        }
    }

    pub fn suspended<S: Claims>(object: &Object<S>) -> Self {
        let message =
            "spec.suspend is true, so nothing is written or deleted for this object. Set it to false to resume.";
        Self::keeping(object, State::new(Reason::Suspended, message))
    }

    /// What to say when the target could not be read. An outage is no news for an object that has nothing to do.
    pub fn unread<S: Claims>(object: &ResolvedObject<S>, problem: &Problem) -> Option<Self> {
        if matches!(object.intent, Intent::Expire(_)) && object.is_settled() {
            // It is done, and its target need not outlast it.
            None
        } else if problem.reason == Reason::PermissionDenied && object.deleted.is_some() {
            let message = format!(
                "{problem} A project or other parent that has been deleted can cause this error too. If so, {}.",
                object.way_to_let_go()
            );
            Some(Self::answered(object, &Problem::new(problem.reason, message)))
        } else if !problem.reason.is_outage() {
            Some(Self::answered(object, problem))
        } else if !object.is_at_rest() {
            Some(Self::unchanged(object, problem.clone().into()))
        } else {
            object.lacks_finalizer().then(|| {
                let ready = object.status.common.condition(ConditionType::Ready);
                Self::unchanged(object, State::new(Reason::InSync, ready.map_or("", |ready| &ready.message)))
            })
        }
    }

    /// Takes on `state` if it needs more attention than the present one.
    pub fn worsen(&mut self, state: impl Into<State>) {
        self.state.worsen(state.into());
    }

    /// Records the values that the plan has used, and says what the object waits for. A reference that is no longer in
    /// the spec stays on record for as long as `may_be_used` says so.
    pub fn add_references<S: Claims>(
        &mut self,
        object: &ResolvedObject<S>,
        may_be_used: impl Fn(&Self, &RecordedReference) -> bool,
    ) {
        let takes_over = object.declared().is_some() && !self.record.is_subset(&object.status.claimed);
        if matches!(object.intent, Intent::Manage(_)) || takes_over {
            let dropped = object.dropped_references().filter(|it| takes_over || may_be_used(self, it)).cloned();
            let current = object.resolution.iter().flat_map(|resolution| resolution.to_record());
            self.references = BTreeSet::from_iter(current.chain(dropped)).into_iter().collect();
        }
        if let Some(problem) = object.claim().and(object.resolution.as_ref()).and_then(|it| it.waiting()) {
            self.worsen(problem);
        }
    }

    /// A lasting answer, which also answers a request to try again.
    fn answered<S: Claims>(object: &ResolvedObject<S>, problem: &Problem) -> Self {
        let mut report = Self::unchanged(object, problem.clone().into());
        report.handled_request = object.requested_at.clone().or(report.handled_request);
        report
    }

    fn unchanged<S: Claims>(object: &ResolvedObject<S>, state: State) -> Self {
        if object.common.management_policy == ManagementPolicy::Observe
            && !object.common.suspend
            && !object.is_leaving()
        {
            Self::empty(object, state)
        } else if object.status.target.is_none() && object.is_changed() && !object.common.suspend {
            // What it observed before the edit may be another resource.
            Self { outputs: Outputs::new(), ..Self::keeping(object, state) }
        } else {
            Self::keeping(object, state)
        }
    }
}
