//! What a pass, and a preview, ask of a strategy.

use std::collections::BTreeSet;

use crate::{
    api::{Difference, Key, Reason, RecordedReference},
    engine::{
        error::{Problem, Result},
        kind::{Claims, ClientOf},
        plan::{Change, Entries, Outcome, Plan, PlanInput, Report, ResolvedObject, Task, WriteHistory},
    },
};

/// A way of owning the entries of a target.
pub trait Strategy: Claims {
    const ENTRIES: Entries = Entries::Resources;
    type Observation: Send + Sync;
    /// What `write` needs to carry out one change.
    type Payload: Send + Sync;

    fn read(
        input: &PlanInput<'_, Self>,
        client: &ClientOf<Self::Target>,
        history: &mut WriteHistory,
    ) -> impl Future<Output = Result<Self::Observation>> + Send;

    /// Pure.
    fn plan(input: &PlanInput<'_, Self>, observed: &Self::Observation, history: &WriteHistory) -> Plan<Self::Payload>;

    /// Returns one outcome for each change, in order.
    fn write(
        input: &PlanInput<'_, Self>,
        client: &ClientOf<Self::Target>,
        observed: &Self::Observation,
        changes: &[Change<Self::Payload>],
    ) -> impl Future<Output = Vec<Outcome>> + Send;

    /// Whether an object that is not deleted may be about to take access away, as far as that shows with no read.
    fn revokes(_object: &ResolvedObject<Self>) -> bool {
        false
    }

    /// Whether the remote side may still use a reference that the spec no longer has, once `report` is true.
    fn may_use(object: &ResolvedObject<Self>, report: &Report, dropped: &RecordedReference) -> bool {
        // A field that waits for its new value is left as it is.
        report.state.reason != Reason::InSync || object.resolution.iter().any(|it| it.lacks_value_in(&dropped.field))
    }
}

/// The strategy's plan, with what its reports have to say about references.
pub fn plan<S: Strategy>(
    input: &PlanInput<'_, S>,
    observed: &S::Observation,
    history: &WriteHistory,
) -> Plan<S::Payload> {
    let mut plan = S::plan(input, observed, history);
    for (index, report) in &mut plan.reports {
        let object = &input.objects[*index];
        // A write that got no answer may yet land with the old value.
        let unsettled = || object.status.claimed.iter().filter_map(|it| history.unsettled_until(it, input.now)).max();
        let until = object.dropped_references().next().and_then(|_| unsettled());
        until.into_iter().for_each(|until| plan.wake.by(until));
        report.add_references(object, |report, dropped| until.is_some() || S::may_use(object, report, dropped));
    }
    plan
}

/// The grants that one object declares, and has on record, in one place.
pub struct ObjectGrants {
    /// The name of what the grants are in.
    pub place: String,
    pub declared: BTreeSet<Key>,
    pub recorded: BTreeSet<Key>,
}

/// What only `moorline plan` and `moorline access` need.
pub trait Previewable: Strategy {
    /// What to call an entry.
    fn describe(target: &Self::Target, key: &Key) -> String;

    /// `None` if the object has nothing to do with access.
    fn grants_of(_target: &Self::Target, _object: &ResolvedObject<Self>) -> Option<ObjectGrants> {
        None
    }

    /// Why a read that worked as a whole tells nothing about this object's entry.
    fn unreadable(
        _target: &Self::Target,
        _observed: &Self::Observation,
        _object: &ResolvedObject<Self>,
    ) -> Option<Problem> {
        None
    }

    /// Amends an observation by what a change would do, where the history does not tell.
    fn assume(_observed: &mut Self::Observation, _task: &Task) {}

    /// What a claim would write to a target that does not exist yet.
    fn creations(_claim: &Self::Claim) -> Vec<(Key, Self::Payload)> {
        Vec::new()
    }

    /// The fields that a new resource would have.
    fn particulars(_target: &Self::Target, _payload: &Self::Payload) -> Vec<Difference> {
        Vec::new()
    }
}
