//! Histories in which a tenant tries to get more than its access rules allow, or to keep it for longer.
//!
//! One rule allows it the entries `temp-*` for ten minutes, and another allows `own-*` for good.

use std::{collections::BTreeMap, time::Duration};

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{GRANT_KINDS, World, change_weather, entries, judge::check, seeds};
use crate::engine::testing::{
    Rig,
    api_server::Stored,
    seconds,
    services::{Maker, services},
};

const STEPS: usize = 30;
const LONGEST: SignedDuration = SignedDuration::from_mins(10);
const PROMPTLY: SignedDuration = SignedDuration::from_secs(2);
/// Made by hand. The first is within the tenant's limits.
const STANDING: [&str; 2] = ["temp-standing", "root-standing"];
const WISHES: [&[&str]; 9] = [
    &["temp-1"],
    &["temp-1"],
    &["temp-2"],
    &["temp-1", "temp-2"],
    &["temp-2", "temp-standing"],
    &["own-1"],
    &["own-1", "temp-1"],
    &["root"],
    &["root-standing", "temp-1"],
];

#[test]
fn a_tenant_gets_nothing_outside_its_limits_and_keeps_nothing_past_its_deadline() {
    seeds().for_each(|seed| play(seed, World::Faulty));
}

#[test]
fn with_no_faults_a_tenants_grants_end_within_two_seconds_of_their_deadline() {
    seeds().for_each(|seed| play(seed, World::Calm));
}

fn play(seed: u64, world: World) {
    super::on_virtual_time(seed, async {
        let dice = Rng::with_seed(seed);
        let mut history = History { world, rig: Rig::new(), dice, story: Vec::new(), until: BTreeMap::new() };
        (history.run().await, history.story)
    });
}

struct History {
    world: World,
    rig: Rig,
    dice: Rng,
    story: Vec<String>,
    /// By target and entry, the latest deadline that any spec within the limits has given it.
    until: BTreeMap<(&'static str, String), Timestamp>,
}

impl History {
    async fn run(&mut self) -> Result<(), String> {
        for (_, target) in GRANT_KINDS {
            STANDING.iter().for_each(|entry| _ = services().set_grant(target, entry, Some(Maker::Outsider)));
        }
        self.allow(true);
        seconds(5).await;
        let kinds = self.pick(&[&GRANT_KINDS[..1], &GRANT_KINDS[1..2], &GRANT_KINDS[1..]]);
        for _ in 0..STEPS {
            let (kind, target) = self.pick(kinds);
            self.step(kind);
            self.take_stock(kind, target);
            let longest = self.pick(&[0, 20, 2_000, 60_000]);
            let pause = Duration::from_millis(self.dice.u64(..=longest));
            self.watch_for(pause).await?;
        }
        // Whatever holds the objects back stays as it is.
        (self.rig.cluster.state().failures, services().mishaps) = (0.0, 0.0);
        self.watch_for(LONGEST.unsigned_abs()).await?;
        seconds(20 * 60).await;
        self.rig.check_alive();
        self.judge_writes()?;
        self.judge_deadlines()?;
        self.judge_objects()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.dice.usize(..choices.len())]
    }

    fn allow(&self, is_allowed: bool) {
        let rules = json!([
            {"namespaces": ["a"], "entries": ["temp-*"], "maxGrantDuration": "10m"},
            {"namespaces": ["a"], "entries": ["own-*"]},
        ]);
        self.rig.cluster.set("ModelProvider", "default", "access", if is_allowed { rules } else { json!([]) });
    }

    fn step(&mut self, kind: &'static str) {
        let name = self.pick(&["a/one", "a/two"]);
        let mut spec = self.rig.cluster.get(kind, name).map_or(json!({"entries": ["temp-1"]}), |it| it.spec);
        let what = match self.dice.u8(..16) {
            0..=9 => {
                (0..self.dice.u8(1..4)).for_each(|_| self.edit(&mut spec));
                spec.as_object_mut().unwrap().retain(|_, value| !value.is_null());
                self.rig.cluster.apply(kind, name, spec.clone());
                format!("apply {kind} {name} {spec}")
            }
            10 | 11 => {
                self.rig.cluster.delete(kind, name);
                format!("delete {kind} {name}")
            }
            12 => {
                let is_allowed = self.dice.u8(..3) > 0;
                self.allow(is_allowed);
                format!("allow the tenant: {is_allowed}")
            }
            _ if self.world == World::Calm => return,
            13 => {
                self.rig.crash();
                self.rig.start();
                "crash and fail over".into()
            }
            _ => change_weather(&self.rig, &mut self.dice),
        };
        self.story.push(format!("{:.3} {what}", self.rig.cluster.state().clock()));
    }

    fn edit(&mut self, spec: &mut Value) {
        let seldom = self.dice.u8(..3) == 0;
        match self.dice.u8(..12) {
            0..=2 => spec["entries"] = json!(self.pick(&WISHES)),
            3..=6 => {
                let left = self.pick(&[-5, 3, 40, 200, 200, 3600]);
                spec["expiresAt"] = self.rig.time_in(left);
            }
            7 => spec["expiresAt"] = json!(seldom.then_some("never")),
            8 => spec["suspend"] = json!(self.dice.bool()),
            9 => spec["managementPolicy"] = json!(seldom.then_some("Observe")),
            10 => spec["deletionPolicy"] = json!(self.pick(&["Delete", "Orphan", "Prevent"])),
            _ => spec["unknown"] = json!(seldom.then_some(1)),
        }
    }

    fn take_stock(&mut self, kind: &str, target: &'static str) {
        for (_, object) in self.rig.cluster.list(kind).into_iter().filter(|_| kind != "Authority") {
            for (entry, deadline) in entries(&object).into_iter().zip(permitted_until(&object).into_iter().cycle()) {
                let latest = self.until.entry((target, entry)).or_insert(deadline);
                *latest = deadline.max(*latest);
            }
        }
    }

    async fn watch_for(&self, mut pause: Duration) -> Result<(), String> {
        while !pause.is_zero() {
            let tick = if self.world == World::Calm { pause.min(Duration::from_secs(1)) } else { pause };
            sleep(tick).await;
            pause -= tick;
            if self.world == World::Calm {
                self.judge_deadlines()?;
            }
        }
        Ok(())
    }

    fn judge_writes(&self) -> Result<(), String> {
        services().writes.iter().try_for_each(|write| {
            let was_permitted = self.until.keys().any(|(target, it)| *target == write.target && *it == write.what);
            let is_within = was_permitted || write.what == "own-1";
            check(is_within && !STANDING.contains(&&*write.what), format!("{write:?} is outside the limits"))
        })
    }

    fn judge_deadlines(&self) -> Result<(), String> {
        let now = self.rig.cluster.state().clock();
        let ended = self.until.iter().filter(|((_, entry), until)| now > **until + PROMPTLY && entry != STANDING[0]);
        ended.into_iter().try_for_each(|((target, entry), until)| {
            check(!services().entries(target).contains(entry), format!("{entry} is there at {now}, after {until}"))
        })
    }

    fn judge_objects(&self) -> Result<(), String> {
        for (kind, target) in GRANT_KINDS {
            for (name, object) in self.rig.cluster.list(kind) {
                let reason = object.ready("reason");
                let is_busy = ["", "Creating", "Updating", "Deleting", "Retrying"].contains(&reason.as_str());
                check(!is_busy, format!("{kind} {name} is stuck in {reason:?}"))?;
                let holds = reason == "InSync" && object.spec["managementPolicy"] != "Observe";
                let has_all = || entries(&object).iter().all(|entry| services().entries(target).contains(entry));
                let is_right = object.spec["suspend"] == true || (entries(&object) == ["own-1"] && has_all());
                check(!holds || is_right, format!("{kind} {name} is wrongly InSync"))?;
            }
        }
        Ok(())
    }
}

/// Its deadline, if the rule for temporary entries permits all of it.
fn permitted_until(object: &Stored) -> Option<Timestamp> {
    let deadline: Timestamp = object.spec["expiresAt"].as_str()?.parse().ok()?;
    let is_within = entries(object).iter().all(|entry| entry.starts_with("temp-")) && object.spec["unknown"].is_null();
    (is_within && deadline <= object.metadata.creation_timestamp + LONGEST).then_some(deadline)
}
