//! The last check before a grant is revoked: that no object has declared it on a watch that is behind.

use std::collections::HashSet;

use futures::future::try_join_all;

use super::Pass;
use crate::{
    api::Action,
    engine::{
        Result,
        catch_up::Follower,
        claimant::{Claimant, Intent},
        plan::{Change, Entries, Model},
        runtime::lock,
    },
};

impl<M: Model> Pass<'_, M> {
    /// `false` if a claim has come to light that the plan did not see.
    pub(super) async fn may_revoke(&self, changes: &[Change<M::Payload>]) -> Result<bool> {
        let removals = changes.iter().filter(|change| change.task.action == Action::Delete);
        let keys: HashSet<_> = removals.map(|change| &change.task.key).collect();
        if M::ENTRIES != Entries::Grants || keys.is_empty() {
            return Ok(true);
        }
        // One watch is in order, so there is no need to wait for a kind whose own events are the only cause.
        let is_barred = |each: &Claimant<M>| {
            matches!(each.intent, Intent::Barred(_)) && each.object.status.claimed.iter().any(|key| keys.contains(key))
        };
        let has_other_causes = changes.iter().any(|it| it.scope.is_some()) || self.claimants.iter().any(is_barred);
        let is_doubtful =
            |kind: &&Follower| has_other_causes || !lock(&self.pool.index).has_only_known(self.lane, kind.names.kind);
        let catch_up = || {
            let doubtful = self.pool.kinds.iter().filter(is_doubtful);
            try_join_all(doubtful.map(|kind| kind.catch_up(&*self.pool.engine.cluster, self.began)))
        };
        // The first round may bring another kind to light.
        catch_up().await?;
        catch_up().await?;
        let may_declare = |claimant: &Claimant<M>| {
            claimant
                .declared()
                .is_some_and(|claim| M::entries(claim).is_none_or(|all| all.iter().any(|it| keys.contains(it))))
        };
        Ok(!lock(&self.pool.index).has_unseen(self.lane, may_declare))
    }
}
