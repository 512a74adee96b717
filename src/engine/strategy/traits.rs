//! What a pass, and a preview, ask of a strategy.

use crate::{
    api::{Difference, Key},
    engine::{
        error::Result,
        kind::{Claims, ClientOf},
        plan::{Change, Entries, Outcome, Plan, PlanInput, ResolvedObject, Task, WriteHistory},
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
}

/// What only `moorline plan` needs.
pub trait Previewable: Strategy {
    /// What to call an entry.
    fn describe(target: &Self::Target, key: &Key) -> String;

    /// Amends an observation by what a change would do, where the history does not tell.
    fn assume(_observed: &mut Self::Observation, _task: &Task) {}

    /// The fields that a new resource would have.
    fn particulars(_target: &Self::Target, _payload: &Self::Payload) -> Vec<Difference> {
        Vec::new()
    }
}
