//! Makes the plan, and checks before a grant is revoked that no claim on it is out of view.

use std::collections::HashSet;

use futures::future::try_join_all;

use super::context::{Pass, Read};
use crate::{
    api::Action,
    engine::{
        error::Result,
        plan::{Change, Eligibility, Entries, Intent, Pace, Plan, ResolvedObject, Task},
        strategy::Strategy,
    },
};

impl<S: Strategy> Pass<'_, S> {
    /// `None` if a claim has come to light that the plan did not see. The next pass sees it.
    pub(super) async fn decide(&mut self, read: &Read<'_, S>) -> Option<Plan<S::Payload>> {
        let mut plan = self.plan(read);
        if plan.changes.iter().any(|change| change.scope.is_some()) {
            self.missing_kind = self.find_missing_kind(read.target).await;
            plan = self.plan(read);
        }
        match self.may_revoke(read.target, &plan.changes).await {
            Ok(true) => {}
            Ok(false) => {
                self.wake.paced(Pace::Retry);
                return None;
            }
            Err(problem) => {
                self.state.history.removals_held = Some(problem);
                plan = self.plan(read);
            }
        }
        // An object that sits this pass out may have tasks that the plan does not show, unless it is new.
        let may_have_tasks = |object: &ResolvedObject<S>| match object.eligibility {
            Eligibility::Stale => true,
            Eligibility::OverBudget => !object.can_wait_unseen(),
            Eligibility::Now | Eligibility::Unwritable => false,
        };
        if !self.objects.iter().any(may_have_tasks) {
            let is_out_of_view = |task: &Task| self.changed_keys.as_ref().is_some_and(|keys| !keys.contains(&task.key));
            self.state.history.of_mut(&read.provider).retain(|task| plan.open.contains(task) || is_out_of_view(task));
        }
        Some(plan)
    }

    /// The numbers of the kinds whose objects could be about this target.
    fn kinds_naming(&self, target: &S::Target) -> Vec<usize> {
        (0..self.controller.kinds.len()).filter(|&number| self.controller.kinds[number].0.can_name(target)).collect()
    }

    /// A kind whose CRD is missing, being deleted or unreadable. Its objects may be gone without anyone's meaning it.
    async fn find_missing_kind(&self, target: &S::Target) -> Option<&'static str> {
        for number in self.kinds_naming(target) {
            let (names, is_missing) =
                (self.controller.kinds[number].0.names(), self.controller.index.lock().is_missing(number));
            if is_missing || !matches!(self.controller.engine.cluster.definition_deleted(names).await, Ok(None)) {
                return Some(names.kind);
            }
        }
        None
    }

    async fn may_revoke(&self, target: &S::Target, changes: &[Change<S::Payload>]) -> Result<bool> {
        let removals = changes.iter().filter(|change| change.task.action == Action::Delete);
        let keys: HashSet<_> = removals.map(|change| &change.task.key).collect();
        if S::ENTRIES != Entries::Grants || keys.is_empty() {
            return Ok(true);
        }
        // One watch is in order, so there is no need to wait for a kind whose own events are the only cause.
        let is_denied = |object: &ResolvedObject<S>| {
            matches!(object.intent, Intent::Denied(_)) && object.status.claimed.iter().any(|key| keys.contains(key))
        };
        let has_other_causes = changes.iter().any(|it| it.scope.is_some()) || self.objects.iter().any(is_denied);
        let is_doubtful =
            |kind: &usize| has_other_causes || !self.controller.index.lock().has_only_known(self.id, *kind);
        let catch_up = || {
            let barriers =
                self.kinds_naming(target).into_iter().filter(is_doubtful).map(|it| &self.controller.kinds[it].1);
            try_join_all(barriers.map(|barrier| barrier.catch_up(&*self.controller.engine.cluster, self.began)))
        };
        // The first round may bring another kind to light.
        catch_up().await?;
        catch_up().await?;
        let may_declare = |object: &ResolvedObject<S>| {
            let entries = object.declared().map(S::entries);
            entries.is_some_and(|entries| entries.is_none_or(|all| all.iter().any(|key| keys.contains(key))))
        };
        Ok(!self.controller.index.lock().has_unseen(self.id, may_declare))
    }
}
