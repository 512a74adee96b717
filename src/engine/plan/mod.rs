//! Pure decisions, with no I/O and no locks: what objects intend, what to change, and what to say about it.

mod change;
mod changed_keys;
pub mod events;
mod history;
mod input;
mod intent;
mod object;
mod permission;
mod provider_history;
mod references;
mod report;
mod resolved;
mod shared;
mod state;
pub mod status;
mod wake;

pub use self::{
    change::{Change, Entries, Half, LaterUpdate, Outcome, Sending, Task},
    changed_keys::{ChangedKeys, entries_of, keys_of},
    history::{Effect, WriteHistory},
    input::{Plan, PlanInput},
    intent::Intent,
    object::Object,
    provider_history::{BatchGroup, ProviderHistory},
    references::{Affected, Graph, Node, Obstacle, Resolution, Stage, Visibility},
    report::Report,
    resolved::{Eligibility, ResolvedObject, missing_provider, not_ready},
    state::State,
    wake::{Pace, RetryTime, STALE_READS, Wake, poll_delay, retry_delay},
};
