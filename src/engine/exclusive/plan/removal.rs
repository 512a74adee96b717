//! When a resource may be deleted.

use super::{Case, sentence};
use crate::{
    api::{self, Action, Difference, REQUESTED_AT, Reason},
    engine::{
        Contents, Problem, events,
        exclusive::{
            Found, Holding, Phase, Request, Resources,
            ownership::{self, Member, Title},
        },
        plan::{Pace, Task},
    },
};

impl<T: Resources> Case<'_, T> {
    /// Only a resource that never ran is deleted to be made again, and only on request.
    pub(super) fn broken(&mut self, title: Title) -> Problem {
        let stillborn = self.verdict.failed.iter().find(|failed| failed.action == Action::Create);
        let Some(stillborn) = stillborn.filter(|_| title == Title::Owns) else {
            let advice = "is in an error state and takes no updates. It may hold data, so repair or delete it in the \
                          service.";
            return self.say(Reason::OperationFailed, advice);
        };
        let failed = self.say(
            Reason::OperationFailed,
            format!(
                "could not be created: {} Mend the cause, then change the annotation {REQUESTED_AT} to delete what \
                 is left and create it again.",
                sentence(&stillborn.message)
            ),
        );
        if !self.claimant.object.is_requested() {
            return failed;
        }
        let state = self.delete();
        if state.reason.outlook() < api::Outlook::Stalled {
            self.verdict.handled_request = self.claimant.object.status.progression.last_handled_requested_at.clone();
        }
        state
    }

    pub(super) fn withdraw(&mut self, found: Option<&Found>) -> Problem {
        let gone = self.say(Reason::Deleting, "is no longer held.");
        let holder = ownership::holder(self.rivals, &self.observed.remote, &self.key, found, self.scene.cluster_name);
        let holds = holder.is_some_and(|holder| holder.object.id.uid == self.claimant.object.id.uid);
        let holds_data = self.claimant.object.kind.contents == Contents::Data;
        let doubt = match found.map(|found| self.title(found)) {
            None | Some(Title::Owns) if holds => None,
            Some(Title::Presumed) if holds && (!holds_data || self.claimant.object.common.adopt) => None,
            Some(Title::Presumed) => Some("its creation was never acknowledged, so it may be someone else's"),
            _ => Some("it belongs to someone else"),
        };
        if let Some(why) = doubt {
            return self.leave_behind(found, why).unwrap_or(gone);
        }
        let inherits = |rival: &&&Member<T>| rival.declared().is_some() && (holds_data || rival.object.common.adopt);
        if let Some(heir) = self.rivals.iter().find(inherits) {
            let why = format!("{} names it too", heir.object.id);
            return self.leave_behind(found, &why).unwrap_or(gone);
        }
        self.resume(found);
        if let Some(state) = self.under_way(found).filter(|_| !T::INTERRUPTIBLE) {
            return state.with_reason(Reason::Deleting);
        }
        let holding = Holding::new(None, &self.key, &self.claimant.object.status.claimed);
        match found.filter(|_| T::has_remains(&self.observed.remote, &holding)).map(|found| &found.phase) {
            Some(Phase::Dormant(problem)) => problem.about(&self.name),
            Some(_) => self.delete(),
            None if self.may_yet_appear() => {
                self.plan.wake.paced(Pace::Poll);
                self.say(Reason::Deleting, "reads as absent; waiting in case an earlier write lands late.")
            }
            None => {
                self.verdict.record.clear();
                gone
            }
        }
    }

    /// Returns why it cannot let go yet: a password on its way could land on the next holder's, where no read shows it.
    fn leave_behind(&mut self, found: Option<&Found>, why: &str) -> Option<Problem> {
        let Some(until) = self.memory.unsettled_until(&self.key, self.scene.now).filter(|_| T::READS_SECRETS) else {
            self.verdict.events.push(events::left_behind(&self.name, why));
            return None;
        };
        self.resume(found);
        self.plan.wake.by(until);
        Some(self.say(Reason::Deleting, "stays; waiting in case an earlier write lands late."))
    }

    fn delete(&mut self) -> Problem {
        let unwanted = vec![Difference::unwanted(self.key.to_string())];
        let task = Task::whole(&self.key, Action::Delete);
        self.plan.open.insert(task.clone());
        let request = Request::Delete { record: self.claimant.object.status.claimed.clone() };
        self.attempt(task, String::new(), request, unwanted).unwrap_or_else(|obstacle| obstacle)
    }

    /// Whether a create may be in flight, or done but not yet readable. One that was seen to land cannot be, but where
    /// there are no marks an update may create too.
    fn may_yet_appear(&self) -> bool {
        let seen = T::MARKED && ownership::has_id(&self.key, &self.verdict.record);
        let deleting = Task::whole(&self.key, Action::Delete);
        let just_deleted = self.memory.just_applied(self.scene.provider, &deleting, "", self.scene.now);
        (self.was_just_written() && !just_deleted)
            || (!seen && self.memory.unsettled_until(&self.key, self.scene.now).is_some())
    }
}
