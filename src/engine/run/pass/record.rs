//! Puts entries on record before they are written.

use std::collections::HashSet;

use super::context::Pass;
use crate::{
    api::Key,
    engine::{
        plan::{Change, Eligibility, Entries, Plan, Report, ResolvedObject},
        strategy::Strategy,
    },
};

pub struct Recorded<P> {
    /// Without the changes that could not be put on record.
    pub plan: Plan<P>,
    /// Whether any object was written, so that the plan's other reports may be out of date.
    pub has_reported: bool,
    /// The entries that were on record before.
    pub held: HashSet<Key>,
    /// The objects for which a change can only be the repair of drift.
    pub resting: HashSet<usize>,
}

impl<S: Strategy> Pass<'_, S> {
    pub(super) async fn record(&mut self, mut plan: Plan<S::Payload>) -> Recorded<S::Payload> {
        let (held, resting) = (self.held(&plan.changes), self.resting(&plan.changes));
        let writers: HashSet<_> = plan.changes.iter().flat_map(|change| change.objects.iter().copied()).collect();
        let comes_first = |(index, report): &mut (usize, Report)| {
            let object = &self.objects[*index];
            let unprotected = !report.record.is_empty() && !object.has_finalizer();
            // A revocation must not depend on a status write that it does not need.
            let only_revokes = S::ENTRIES == Entries::Grants && object.is_leaving();
            unprotected
                || !report.record.is_subset(&object.status.claimed)
                || (writers.contains(index)
                    && !only_revokes
                    && (report.record != object.status.claimed || report.references != object.status.references))
        };
        let mut first: Vec<_> = plan.reports.extract_if(.., comes_first).collect();
        for (index, report) in &mut first {
            // A request counts as handled once its outcome is known.
            report.handled_request = self.objects[*index].status.common.last_handled_requested_at.clone();
        }
        let has_reported = !first.is_empty();
        self.report(first).await;
        plan.changes.retain(|change| {
            let mut behind = change.objects.iter().map(|&index| &self.objects[index]);
            behind
                .any(|it| it.eligibility == Eligibility::Now && it.records(change.required_key()) && it.has_finalizer())
        });
        Recorded { plan, has_reported, held, resting }
    }

    fn held(&self, changes: &[Change<S::Payload>]) -> HashSet<Key> {
        let is_held = |change: &&Change<_>| change.objects.iter().any(|&at| self.objects[at].records(&change.task.key));
        changes.iter().filter(is_held).map(|change| change.task.key.clone()).collect()
    }

    fn resting(&self, changes: &[Change<S::Payload>]) -> HashSet<usize> {
        let rests = |change: &Change<_>, object: &ResolvedObject<S>| {
            object.is_at_rest()
                && object.has_settled_references()
                && change.receipt.as_ref().is_none_or(|receipt| object.records(receipt))
        };
        let indexes = changes.iter().flat_map(|change| change.objects.iter().map(move |&index| (change, index)));
        indexes.filter(|(change, index)| rests(change, &self.objects[*index])).map(|(_, index)| index).collect()
    }
}
