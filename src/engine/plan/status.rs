//! Derives status from a report. Nothing here reads a clock or counts, so the same report gives the same status.

use std::sync::Arc;

use jiff::Timestamp;

use super::{report::Report, resolved::ResolvedObject, state::State};
use crate::{
    api::{CommonStatus, Condition, ConditionStatus, ConditionType, Difference, StateClass, Status},
    engine::{error::clip, kind::Claims},
};

const MOST_PENDING: usize = 20;
const LONGEST_VALUE: usize = 300;

pub fn derive<S: Claims>(
    object: &ResolvedObject<S>,
    target: Option<&Arc<str>>,
    report: Report,
    now: Timestamp,
) -> Status {
    let (before, generation) = (&object.status, object.generation);
    let short = |value: Option<String>| value.map(|value| clip(&value, LONGEST_VALUE));
    let pending = report.pending.into_iter().take(MOST_PENDING).map(|each| Difference {
        field: clip(&each.field, LONGEST_VALUE),
        current: short(each.current),
        desired: short(each.desired),
    });
    Status {
        common: common(&before.common, generation, &report.state, report.handled_request, now),
        target: before.target.as_ref().or(target).filter(|_| !report.record.is_empty()).cloned(),
        references: if report.record.is_empty() { Box::default() } else { report.references },
        claimed: report.record,
        expires_at: object.deadline().map(Box::new),
        pending_changes: pending.collect(),
        operation: report.operation,
        failed_changes: report.failed.into(),
        remote: report.outputs,
    }
}

pub fn common(
    before: &CommonStatus,
    generation: i64,
    state: &State,
    handled_request: Option<String>,
    now: Timestamp,
) -> CommonStatus {
    let condition = |r#type, status| {
        let unchanged = before.condition(r#type).filter(|old| old.status == status);
        Condition {
            r#type,
            status,
            reason: state.reason.to_string().into(),
            message: state.message.clone(),
            last_transition_time: unchanged.map_or(now, |old| old.last_transition_time),
            observed_generation: generation,
        }
    };
    let not_ready = || condition(ConditionType::Ready, ConditionStatus::False);
    let holds = |r#type| condition(r#type, ConditionStatus::True);
    let conditions = match state.reason.class() {
        StateClass::Ready => vec![holds(ConditionType::Ready)],
        StateClass::Working | StateClass::Waiting => vec![not_ready(), holds(ConditionType::Reconciling)],
        StateClass::Stalled => vec![not_ready(), holds(ConditionType::Stalled)],
        StateClass::Suspended => {
            let ready = before.condition(ConditionType::Ready).cloned().unwrap_or_else(not_ready);
            vec![ready, holds(ConditionType::Suspended)]
        }
    };
    CommonStatus { observed_generation: generation, conditions, last_handled_requested_at: handled_request }
}

/// The time for `lastTransitionTime`, which Kubernetes keeps to the second.
pub fn wall_clock() -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default()
}
