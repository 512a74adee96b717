//! What an object with a deadline does beyond granting.

use std::collections::HashSet;

use super::{
    planner::{Planner, unwanted},
    target::{Claim, Grants, Member},
};
use crate::{
    api::{Difference, Key, Reason},
    engine::{
        error::Problem,
        plan::{Intent, Report, STALE_READS, State, events},
    },
};

impl<T: Grants> Planner<'_, T> {
    /// `ended` is what the object declared until its deadline.
    pub fn expire(&mut self, index: usize, object: &Member<T>, ended: Option<&Claim<T::Spelling>>) -> Report {
        let mut report = self.manage(index, object, &[]);
        if !report.record.is_empty() {
            return report;
        }
        report.state = State::expired(object.deadline());
        if object.has_record() {
            report.events.push(events::expired(self.input.target, object.deadline()));
            return report;
        }
        let keys = ended.into_iter().flat_map(|claim| &claim.entries).map(|(key, _)| key);
        report.pending = keys.filter(|key| self.is_undeclared(key)).map(unwanted::<T>).collect();
        if !report.pending.is_empty() {
            let message = format!(
                "{}: this object has expired, but its grant exists and no object declares it ({}). With no record of \
                 making it, Moorline leaves it. Revoke it by hand, or declare it in another object.",
                self.input.target,
                Difference::summary(&report.pending)
            );
            report.state = State::new(Reason::Drifted, message);
            if !object.says(Reason::Drifted) {
                // The read may not yet show a revocation by the previous process.
                self.plan.wake.by(self.input.now + STALE_READS);
            }
        }
        report
    }

    /// Why an object may not put an entry on its record: the deadline would take away access that it did not give.
    pub fn standing_grant(&mut self, object: &Member<T>, key: &Key) -> Option<Problem> {
        let may_take = object.deadline().is_none() || object.common.adopt || self.has_made(object, key);
        (!may_take && self.is_undeclared(key)).then(|| {
            let why = "it exists already, and expiresAt would revoke it. Take it out of this object, or set adopt: true \
                       to let it expire.";
            self.about(key, &Problem::new(Reason::AlreadyExists, why))
        })
    }

    /// Whether the entry is on its record, or is what the service has made of one that is.
    fn has_made(&self, object: &Member<T>, key: &Key) -> bool {
        let mut rewrites = object.declared().into_iter().flat_map(|claim| &claim.rewrites);
        object.records(key)
            || rewrites.any(|it| it.stored == *key && object.records(&it.declared))
            || self.doubts.is_chosen(object, key)
    }

    /// Whether the entry exists, and no object answers for it.
    fn is_undeclared(&mut self, key: &Key) -> bool {
        if !(T::contains(self.remote, key) && self.is_present(key)) {
            return false;
        }
        let (objects, provider) = (self.input.objects, self.input.provider);
        !self.answered_for.get_or_init(|| answered_for(objects, provider)).contains(key)
    }
}

/// A declaration with a deadline does not count, or two such objects would vouch for each other. Nor does another
/// provider's, which may have no right to write here, or the record of an object that keeps no grant alive.
fn answered_for<'a, T: Grants>(objects: &'a [Member<T>], provider: &str) -> HashSet<&'a Key> {
    let holders =
        objects.iter().filter(|it| !matches!(it.intent, Intent::Release | Intent::Observe(_) | Intent::Denied(_)));
    let standing = objects.iter().filter(|it| it.deadline().is_none() && **it.provider() == *provider);
    let declared = standing.filter_map(Member::declared).flat_map(|claim| &claim.entries).map(|(key, _)| key);
    holders.flat_map(|it| &it.status.claimed).chain(declared).collect()
}
