//! Properties of the plan for whole resources, over seeded random inputs.

use std::collections::HashMap;

use proptest::prelude::*;
use serde_json::json;

use super::{observation::Observation, target::ResourceStrategy};
use crate::{
    api::{Action, Key, OWNER_MARK},
    engine::{
        plan::WriteHistory,
        strategy::Strategy as _,
        testing::{
            inputs::{self, Life, life},
            kinds::Address,
            services,
            things::Thing,
        },
    },
};

#[derive(Clone, Debug)]
struct Sample {
    life: Life,
    adopts: bool,
    /// 0 for no record, 1 for the entry alone, and 2 for the entry with the id 0.
    record: usize,
}

#[derive(Clone, Debug)]
struct Case {
    samples: Vec<Sample>,
    /// The id of the resource, which differs from every spec, if it exists.
    id: Option<usize>,
    /// An index past the samples stands for a foreign mark.
    marked_by: Option<usize>,
}

fn cases() -> impl Strategy<Value = Case> {
    let sample = (life(), any::<bool>(), 0..3_usize).prop_map(|(life, adopts, record)| Sample { life, adopts, record });
    (prop::collection::vec(sample, 1..5), prop::option::of(0..2_usize), prop::option::of(0..6_usize))
        .prop_map(|(samples, id, marked_by)| Case { samples, id, marked_by })
}

impl Case {
    /// Each change, as the index of its object and its action.
    fn changes(&self) -> Vec<(usize, Action)> {
        let records = [json!([]), json!(["thing"]), json!(["thing", "thing|id|0"])];
        let object = |(index, it): (usize, &Sample)| {
            it.life.object::<Thing>(
                index,
                json!({"adopt": it.adopts, "fields": {"size": "1"}}),
                records[it.record].clone(),
            )
        };
        let objects: Vec<_> = self.samples.iter().enumerate().map(object).collect();
        let mark = self.marked_by.map(|index| objects.get(index).map_or("foreign".into(), |it| it.mark("default")));
        let fields = mark.into_iter().map(|mark| (OWNER_MARK.to_owned(), mark)).collect();
        let thing = self.id.map(|id| (Key::new(["thing"]), services::Thing { id, fields, ..Default::default() }));
        let observed =
            Observation { remote: thing.into_iter().collect(), operations: HashMap::new(), assumed_gone: Vec::new() };
        let target = Address("thing".into());
        let plan = ResourceStrategy::plan(&inputs::input(&target, &objects), &observed, &WriteHistory::default());
        plan.changes.iter().map(|change| (change.objects[0], change.task.action)).collect()
    }

    fn owns(&self, index: usize) -> bool {
        self.marked_by.map_or(self.samples[index].record == 2 && self.id == Some(0), |marker| marker == index)
    }

    fn with_record(&self) -> Vec<usize> {
        (0..self.samples.len()).filter(|&index| self.samples[index].record > 0).collect()
    }
}

proptest! {
    #![proptest_config(inputs::seeded())]

    #[test]
    fn at_most_one_object_writes(case in cases()) {
        prop_assert!(case.changes().len() <= 1);
    }

    #[test]
    fn an_object_writes_only_what_is_its_own(case in cases()) {
        for (index, action) in case.changes() {
            let Sample { life, adopts, .. } = &case.samples[index];
            let is_wanted = case.samples.iter().any(|it| it.life.wants());
            prop_assert!(match action {
                Action::Create => life.writes() && case.id.is_none(),
                Action::Update => life.writes() && (case.owns(index) || *adopts),
                Action::Delete => life.deleted && life.may_remove() && case.owns(index) && !is_wanted,
            }, "{action:?} by {index}");
        }
    }

    #[test]
    fn a_recorded_holder_keeps_the_resource(case in cases()) {
        let holders = case.with_record();
        prop_assert!(holders.is_empty() || case.changes().iter().all(|(index, _)| holders.contains(index)));
    }

    #[test]
    fn what_is_wanted_and_absent_is_created(mut case in cases()) {
        case.id = None;
        case.samples.iter_mut().for_each(|it| it.record = 0);
        let oldest = case.samples.iter().position(|it| it.life.writes());
        prop_assert_eq!(case.changes(), Vec::from_iter(oldest.map(|index| (index, Action::Create))));
    }

    #[test]
    fn the_holder_updates_or_deletes_what_is_its_own(mut case in cases()) {
        (case.id, case.marked_by) = (Some(0), Some(0));
        case.samples.iter_mut().enumerate().for_each(|(index, it)| it.record = if index == 0 { 2 } else { 0 });
        let (life, is_wanted) = (&case.samples[0].life, case.samples.iter().any(|it| it.life.wants()));
        let removal = (life.may_remove() && !is_wanted).then_some(Action::Delete);
        let action = if life.writes() { Some(Action::Update) } else { removal };
        prop_assert_eq!(case.changes(), Vec::from_iter(action.map(|action| (0, action))));
    }
}
