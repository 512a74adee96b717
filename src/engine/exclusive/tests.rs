//! Properties of the plan for whole resources, over seeded random scenes.

use std::collections::HashMap;

use proptest::prelude::*;
use serde_json::json;

use super::{Exclusive, Observation};
use crate::{
    api::{Action, OWNER_MARK},
    engine::{
        memory::Memory,
        plan::Model,
        testing::{
            kinds::{Address, Thing},
            scenes::{self, life},
            services,
        },
    },
};

proptest! {
    #![proptest_config(scenes::seeded())]

    #[test]
    fn at_most_one_object_writes_and_only_what_is_its_own(
        samples in prop::collection::vec((life(), any::<bool>(), 0..3_usize), 1..5),
        exists in any::<bool>(),
        marked_by in prop::option::of(0..6_usize),
        id in 0..2_usize,
    ) {
        let records = [json!([]), json!(["thing"]), json!(["thing", "thing|id|0"])];
        let claimants: Vec<_> = samples.iter().enumerate().map(|(place, (life, adopt, record))| {
            life.claimant::<Thing>(place, json!({"adopt": adopt, "fields": {"size": "1"}}), records[*record].clone())
        }).collect();
        let mark = marked_by.map(|place| claimants.get(place).map_or("foreign".into(), |it| it.object.mark("default")));
        let fields = mark.into_iter().map(|mark| (OWNER_MARK.to_owned(), mark)).collect();
        let remote = exists.then(|| services::Thing { id, fields, ..Default::default() });
        let observed = Observation { remote, operations: HashMap::new(), assumed_gone: Vec::new() };
        let plan = Exclusive::plan(&scenes::scene(&Address("thing".into()), &claimants), &observed, &Memory::default());

        prop_assert!(plan.changes.len() <= 1);
        for change in &plan.changes {
            let place = change.claimants[0];
            let (life, adopt, record) = &samples[place];
            let owns = marked_by == Some(place) || (marked_by.is_none() && *record == 2 && id == 0);
            let is_wanted = samples.iter().any(|(life, ..)| life.wants());
            match change.task.action {
                Action::Create => prop_assert!(life.writes() && !exists),
                Action::Update => prop_assert!(life.writes() && (owns || *adopt)),
                Action::Delete => prop_assert!(life.deleted && life.may_remove() && owns && !is_wanted),
            }
            prop_assert!(*record > 0 || claimants.iter().all(|it| !it.object.has_record()), "a recorded holder keeps it");
        }
    }
}
