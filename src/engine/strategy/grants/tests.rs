//! Properties of the plan for grants, over seeded random inputs.

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::json;

use super::target::{Edit, GrantStrategy, Reading};
use crate::{
    api::Action,
    engine::{
        plan::{Plan, ResolvedObject, WriteHistory},
        strategy::Strategy as _,
        testing::{
            inputs::{self, Life, life},
            kinds::{Address, Grant},
        },
    },
};

type Acls = GrantStrategy<Address<false>>;
type Entries = BTreeSet<String>;

#[derive(Clone, Debug)]
struct Sample {
    life: Life,
    declared: Entries,
    recorded: Entries,
}

fn entries() -> impl Strategy<Value = Entries> {
    prop::collection::btree_set("[w-z]", 0..3)
}

fn samples() -> impl Strategy<Value = Vec<Sample>> {
    let sample =
        (life(), entries(), entries()).prop_map(|(life, declared, recorded)| Sample { life, declared, recorded });
    prop::collection::vec(sample, 1..6)
}

fn plan(samples: &[Sample], remote: &Entries) -> Plan<Edit<()>> {
    let object = |(index, it): (usize, &Sample)| {
        it.life.object::<Grant<false>>(index, json!({"entries": it.declared}), json!(it.recorded))
    };
    let objects: Vec<ResolvedObject<Acls>> = samples.iter().enumerate().map(object).collect();
    Acls::plan(
        &inputs::input(&Address("acls".into()), &objects),
        &Reading::Found(remote.clone()),
        &WriteHistory::default(),
    )
}

fn changed(plan: &Plan<Edit<()>>, action: Action) -> Entries {
    plan.changes
        .iter()
        .filter(|change| change.task.action == action)
        .map(|change| change.task.key.to_string())
        .collect()
}

proptest! {
    #![proptest_config(inputs::seeded())]

    #[test]
    fn only_what_was_recorded_and_nobody_declares_is_removed(samples in samples(), remote in entries()) {
        for entry in changed(&plan(&samples, &remote), Action::Delete) {
            prop_assert!(samples.iter().any(|it| it.recorded.contains(&entry) && it.life.may_remove()));
            prop_assert!(!samples.iter().any(|it| it.life.wants() && it.declared.contains(&entry)));
            prop_assert!(!samples.iter().any(|it| it.life.holds_still() && it.recorded.contains(&entry)));
        }
    }

    #[test]
    fn exactly_what_is_declared_and_absent_is_added(samples in samples(), remote in entries()) {
        let writers = samples.iter().filter(|it| it.life.writes());
        let declared: Entries = writers.flat_map(|it| it.declared.clone()).collect();
        prop_assert_eq!(changed(&plan(&samples, &remote), Action::Create), &declared - &remote);
    }

    #[test]
    fn every_change_is_on_the_record_of_those_behind_it(samples in samples(), remote in entries()) {
        let plan = plan(&samples, &remote);
        for change in &plan.changes {
            let key = &change.task.key;
            let on_record = |index| plan.reports.iter().any(|(of, report)| of == index && report.record.contains(key));
            prop_assert!(!change.objects.is_empty());
            prop_assert!(change.objects.iter().all(on_record));
        }
    }

    #[test]
    fn a_record_shrinks_only_where_another_object_holds_the_entry(samples in samples(), remote in entries()) {
        let reports = plan(&samples, &remote).reports;
        for (index, report) in reports.iter().filter(|(index, _)| samples[*index].life.may_remove()) {
            for entry in &samples[*index].recorded - &report.record.iter().map(ToString::to_string).collect() {
                let keeps = |it: &Sample| it.life.holds_still() || (it.life.wants() && it.declared.contains(&entry));
                prop_assert!(samples.iter().any(|it| it.recorded.contains(&entry) && keeps(it)));
            }
        }
    }

    #[test]
    fn the_order_of_objects_does_not_matter(samples in samples(), remote in entries()) {
        let reversed: Vec<_> = samples.iter().rev().cloned().collect();
        for action in [Action::Create, Action::Delete] {
            prop_assert_eq!(changed(&plan(&samples, &remote), action), changed(&plan(&reversed, &remote), action));
        }
    }
}
