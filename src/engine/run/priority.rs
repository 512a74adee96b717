//! What goes first, in the queue and wherever a pass has to wait.

use tokio::sync::watch;

use crate::{
    api::Reason,
    engine::{
        plan::{Intent, ResolvedObject},
        strategy::Strategy,
    },
};

/// The most urgent sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Revocation,
    Edit,
    Creation,
    DriftCheck,
}

tokio::task_local! {
    /// That of the running pass. It rises if something more urgent comes to wait for the pass to end.
    pub static CURRENT: watch::Receiver<Priority>;
}

impl Priority {
    /// That of the work which an object has pending.
    pub fn of<S: Strategy>(object: &ResolvedObject<S>) -> Self {
        // Only a record has references.
        let has_new_values = || object.has_record() && !object.has_settled_references();
        let is_idle = || object.is_at_rest() && !object.lacks_finalizer() && !has_new_values();
        match &object.intent {
            _ if object.is_released() || is_idle() => Self::DriftCheck,
            _ if object.is_leaving() => Self::Revocation,
            Intent::Manage(_) if S::revokes(object) => Self::Revocation,
            Intent::Manage(_) | Intent::Observe(_) if object.is_new() => Self::Creation,
            Intent::Manage(_) | Intent::Observe(_) if object.is_changed() => Self::Edit,
            Intent::Manage(_) if !object.has_record() || object.says(Reason::Creating) => Self::Creation,
            _ => Self::Edit,
        }
    }
}
