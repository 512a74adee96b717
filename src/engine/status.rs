//! Derives status from a verdict. Nothing here reads a clock or counts, so the same verdict gives the same status.

use jiff::Timestamp;

use super::{Problem, plan::Verdict, problem::clip};
use crate::api::{Condition, ConditionStatus, ConditionType, Difference, Outlook, Progression, Status};

const MOST_PENDING: usize = 20;
const LONGEST_VALUE: usize = 300;

pub fn derive(before: &Status, generation: i64, target: Option<&str>, verdict: Verdict, now: Timestamp) -> Status {
    let short = |value: Option<String>| value.map(|value| clip(&value, LONGEST_VALUE));
    let pending = verdict.pending.into_iter().take(MOST_PENDING).map(|each| Difference {
        field: clip(&each.field, LONGEST_VALUE),
        current: short(each.current),
        desired: short(each.desired),
    });
    Status {
        progression: progression(&before.progression, generation, &verdict.state, verdict.handled_request, now),
        target: before.target.as_deref().or(target).filter(|_| !verdict.record.is_empty()).map(str::to_owned),
        claimed: verdict.record,
        pending_changes: pending.collect(),
        operation: verdict.operation,
        failed_changes: verdict.failed,
        remote: verdict.outputs,
    }
}

pub fn progression(
    before: &Progression,
    generation: i64,
    state: &Problem,
    handled_request: Option<String>,
    now: Timestamp,
) -> Progression {
    let condition = |r#type, status| {
        let unchanged = before.condition(r#type).filter(|old| old.status == status);
        Condition {
            r#type,
            status,
            reason: state.reason.to_string(),
            message: state.message.to_string(),
            last_transition_time: unchanged.map_or(now, |old| old.last_transition_time),
            observed_generation: generation,
        }
    };
    let not_ready = || condition(ConditionType::Ready, ConditionStatus::False);
    let holds = |r#type| condition(r#type, ConditionStatus::True);
    let conditions = match state.reason.outlook() {
        Outlook::Ready => vec![holds(ConditionType::Ready)],
        Outlook::Working | Outlook::Waiting => vec![not_ready(), holds(ConditionType::Reconciling)],
        Outlook::Stalled => vec![not_ready(), holds(ConditionType::Stalled)],
        Outlook::Suspended => {
            let ready = before.condition(ConditionType::Ready).cloned().unwrap_or_else(not_ready);
            vec![ready, holds(ConditionType::Suspended)]
        }
    };
    Progression { observed_generation: generation, conditions, last_handled_requested_at: handled_request }
}

/// The time for `lastTransitionTime`, which Kubernetes keeps to the second.
pub fn wall_clock() -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default()
}
