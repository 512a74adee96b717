//! Seeded random histories of users, outside writers and faults, and the invariants that hold in all of them.
//!
//! `MOORLINE_SEEDS=FIRST..END` chooses the histories.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use fastrand::Rng;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{
    Rig,
    api_server::Stored,
    seconds,
    services::{self, Maker, services},
};
use crate::api::{self, Action, OWNER_MARK};

const STEPS: usize = 40;
const GRANT_KINDS: [(&str, &str); 2] = [("Acl", "acls"), ("Member", "policy")];
const KINDS: [&str; 3] = ["Acl", "Member", "Thing"];
/// Longer than the watch can lag and a pass can take together. A change younger than this may not have been seen.
const BLIND_SPOT: Duration = Duration::from_secs(30);

/// A target and one of its entries.
type Entry = (String, String);

#[test]
fn random_histories_keep_every_invariant() {
    let seeds = std::env::var("MOORLINE_SEEDS").unwrap_or("0..300".into());
    let (first, end) = seeds.split_once("..").expect("MOORLINE_SEEDS is FIRST..END");
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        fastrand::seed(seed);
        let (verdict, story) = runtime.block_on(History::run(seed));
        if let Err(broken) = verdict {
            panic!("seed {seed}: {broken}\n{}", story.join("\n"));
        }
    }
}

struct History {
    rig: Rig,
    dice: Rng,
    began: Instant,
    story: Vec<String>,
    /// When each entry was declared without a break, by one object or by several in turn.
    spans: BTreeMap<Entry, Vec<(Instant, Option<Instant>)>>,
    ever_claimed: BTreeSet<Entry>,
    /// What a user chose to leave behind, by `Orphan` or `Observe`. For a resource, the entry is its owner mark.
    let_go: BTreeSet<Entry>,
    /// The marks of the objects that were deleted with `Delete`, and when.
    deletions: Vec<(String, Instant)>,
    /// Since when namespace `b` has been admitted.
    admitted: Option<Instant>,
}

impl History {
    async fn run(seed: u64) -> (Result<(), String>, Vec<String>) {
        let began = Instant::now();
        let mut history = Self {
            rig: Rig::new(),
            dice: Rng::with_seed(seed),
            began,
            story: Vec::new(),
            spans: BTreeMap::new(),
            ever_claimed: BTreeSet::new(),
            let_go: BTreeSet::new(),
            deletions: Vec::new(),
            admitted: Some(began),
        };
        for (_, target) in GRANT_KINDS {
            services().set_grant(target, "foreign", Some(Maker::Outsider));
        }
        for _ in 0..STEPS {
            history.step();
            history.take_stock();
            let longest = history.pick(&[0, 20, 500, 5_000, 60_000]);
            sleep(Duration::from_millis(history.dice.u64(..=longest))).await;
        }
        history.settle().await;
        let verdict = history.judge().await;
        let writes = services().writes.clone();
        history.story.extend(writes.iter().map(|it| format!("{:>9.3?} the operator: {it:?}", it.sent - began)));
        (verdict, history.story)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.dice.usize(..choices.len())]
    }

    fn note(&mut self, what: String) {
        self.story.push(format!("{:>9.3?} {what}", self.began.elapsed()));
    }

    fn step(&mut self) {
        let (kind, name) = (self.pick(&KINDS), self.pick(&["a/one", "a/two", "a/three", "b/one", "b/two"]));
        let existing = self.rig.cluster.list(kind);
        let chosen = self.dice.choice(&existing).cloned();
        match (self.dice.u8(..20), chosen) {
            (0..=5, _) => self.write(kind, name),
            (6..=8, Some((name, _))) => self.delete(kind, &name),
            (9..=10, Some((old, object))) if self.rig.cluster.get(kind, name).is_none() => {
                self.note(format!("rename {kind} {old} to {name}"));
                self.rig.cluster.apply(kind, name, object.spec);
                self.take_stock();
                self.delete(kind, &old);
            }
            (11, Some((name, object))) => {
                let observes = if object.spec["managementPolicy"] == "Observe" { "Manage" } else { "Observe" };
                let suspend = ("suspend", json!(object.spec["suspend"] != true));
                let options = [
                    suspend.clone(),
                    suspend,
                    ("managementPolicy", json!(observes)),
                    ("deletionPolicy", json!("Orphan")),
                ];
                let (field, value) = self.dice.choice(options).unwrap();
                self.note(format!("set {field} of {kind} {name} to {value}"));
                self.rig.cluster.set(kind, &name, field, value);
            }
            (12..=13, _) => self.meddle(),
            (14..=15, _) => {
                self.note("crash and fail over".into());
                self.rig.crash();
                self.rig.start();
            }
            (16, _) if self.dice.bool() => {
                self.admitted = self.admitted.is_none().then(Instant::now);
                self.note(format!("admit namespace b: {}", self.admitted.is_some()));
                self.rig.admit("b", self.admitted.is_some());
            }
            (16, _) => self.rig.cluster.relist(),
            _ => self.change_weather(),
        }
    }

    fn write(&mut self, kind: &'static str, name: &str) {
        let fresh =
            json!({"providerRef": {"name": self.pick(&["default", "default", "other"])}, "deletionPolicy": "Delete"});
        let mut spec = self.rig.cluster.get(kind, name).map_or(fresh, |object| object.spec);
        if kind == "Thing" {
            spec["fields"] = json!({self.pick(&["size", "colour"]): self.pick(&["1", "2"])});
            spec["adopt"] = json!(self.dice.u8(..4) == 0);
        } else {
            spec["entries"] = (0..self.dice.u8(1..3)).map(|_| self.pick(&["w", "x", "y", "z", "deny"])).collect();
        }
        self.note(format!("apply {kind} {name} {spec}"));
        self.rig.cluster.apply(kind, name, spec);
    }

    fn delete(&mut self, kind: &'static str, name: &str) {
        self.note(format!("delete {kind} {name}"));
        if kind == "Thing" && self.rig.cluster.get(kind, name).is_some_and(|it| it.spec["deletionPolicy"] == "Delete") {
            self.deletions.push((mark(name), Instant::now()));
        }
        self.rig.cluster.delete(kind, name);
    }

    fn meddle(&mut self) {
        let ((_, target), entry, adds) = (self.pick(&GRANT_KINDS), self.pick(&["w", "x", "y", "z"]), self.dice.bool());
        self.note(format!("an outsider sets {entry} in {target} to {adds}"));
        services().set_grant(target, entry, adds.then_some(Maker::Outsider));
        if self.dice.u8(..4) == 0 {
            self.note("an outsider makes the thing, unless it exists".into());
            let theirs = services::Thing { id: 1000 + self.story.len(), ..Default::default() };
            services().things.entry("thing".into()).or_insert(theirs);
        }
    }

    fn change_weather(&mut self) {
        let mut time = |choices: &[u64]| Duration::from_millis(self.pick(choices));
        let (lag, api_latency, latency) = (time(&[0, 100, 3000]), time(&[0, 200]), time(&[0, 500]));
        let (staleness, operation_time) = (time(&[0, 0, 3000]), time(&[100, 40_000]));
        let (failures, mishaps) = (self.pick(&[0.0, 0.0, 0.3]), self.pick(&[0.0, 0.5]));
        self.note(format!("watch lag {lag:?}, stale reads {staleness:?}, API failures {failures}, mishaps {mishaps}"));
        let (mut cluster, mut services) = (self.rig.cluster.state(), services());
        (cluster.watch_lag, cluster.latency, cluster.failures) = (lag, api_latency, failures);
        (services.latency, services.staleness, services.mishaps) = (latency, staleness, mishaps);
        services.operation_time = operation_time;
    }

    /// Notes what is declared just now, from the specs alone.
    fn take_stock(&mut self) {
        let (now, mut declared) = (Instant::now(), BTreeSet::new());
        let b_is_known_admitted =
            self.admitted.is_some_and(|since| since == self.began || since.elapsed() > BLIND_SPOT);
        for (kind, target) in GRANT_KINDS.into_iter().chain([("Thing", "thing")]) {
            for (name, object) in self.rig.cluster.list(kind) {
                let entries = if kind == "Thing" { vec![mark(&name)] } else { entries(&object) };
                let (observes, deleted) =
                    (object.spec["managementPolicy"] == "Observe", object.metadata.deletion_timestamp.is_some());
                let entries = entries.into_iter().map(|entry| (target.to_owned(), entry));
                if observes || object.spec["deletionPolicy"] == "Orphan" {
                    self.let_go.extend(
                        entries.clone().chain(object.claimed().iter().map(|it| (target.into(), it.to_string()))),
                    );
                }
                if !observes {
                    self.ever_claimed.extend(entries.clone());
                }
                if !observes && !deleted && (name.starts_with("a/") || b_is_known_admitted) {
                    declared.extend(entries);
                }
            }
        }
        for (entry, spans) in &mut self.spans {
            let open = spans.last_mut().filter(|(_, end)| end.is_none());
            open.into_iter().filter(|_| !declared.remove(entry)).for_each(|(_, end)| *end = Some(now));
        }
        declared.into_iter().for_each(|entry| self.spans.entry(entry).or_default().push((now, None)));
    }

    /// Ends the faults, lifts what holds objects back, and waits out even the hourly retries.
    async fn settle(&mut self) {
        self.note("settle".into());
        (self.rig.cluster.state().failures, services().mishaps) = (0.0, 0.0);
        self.rig.admit("b", true);
        for kind in KINDS {
            let suspended =
                self.rig.cluster.list(kind).into_iter().filter(|(_, object)| object.spec["suspend"] == true);
            suspended.for_each(|(name, _)| self.rig.cluster.set(kind, &name, "suspend", false));
        }
        seconds(80 * 60).await;
        self.admitted = Some(self.began);
        self.take_stock();
    }

    async fn judge(&mut self) -> Result<(), String> {
        self.rig.check_alive();
        self.judge_writes()?;
        self.judge_outcome()?;
        let writes = || (self.rig.cluster.state().writes, services().writes.len());
        let before = writes();
        seconds(11 * 60).await;
        check(writes() == before, "a pass after everything had settled wrote something")
    }

    fn judge_writes(&self) -> Result<(), String> {
        for write in &services().writes {
            let entry = (write.target.clone(), write.what.clone());
            if write.target == "thing" {
                let by_holder = self.deletions.iter().any(|(mark, at)| *mark == write.what && *at <= write.sent);

                check(write.action != Action::Delete || by_holder, "a resource was deleted by other than its holder")?;
                continue;
            }
            check(self.ever_claimed.contains(&entry), format!("{entry:?} was written, though nobody claimed it"))?;
            let throughout = |(start, end): &(Instant, Option<Instant>)| {
                *start + BLIND_SPOT <= write.sent && end.is_none_or(|end| write.sent < end)
            };
            let declared = self.spans.get(&entry).is_some_and(|spans| spans.iter().any(throughout));
            let revoked = write.action == Action::Delete && write.effective;
            check(
                !(revoked && declared),
                format!("{entry:?} was revoked at {:?} while declared", write.sent - self.began),
            )?;
        }
        Ok(())
    }

    fn judge_outcome(&self) -> Result<(), String> {
        let is_declared =
            |entry: &Entry| self.spans.get(entry).is_some_and(|spans| spans.iter().any(|(_, end)| end.is_none()));
        let services = services();
        for (target, entries) in &services.grants {
            for entry in entries
                .iter()
                .filter(|(_, maker)| **maker == Maker::Operator)
                .map(|(it, _)| (target.clone(), it.clone()))
            {
                check(is_declared(&entry) || self.let_go.contains(&entry), format!("{entry:?} was leaked"))?;
            }
        }
        for (target, entry) in self.spans.keys().filter(|entry| entry.0 != "thing" && is_declared(entry)) {
            check(services.entries(target).contains(entry), format!("{entry} is missing from {target}"))?;
        }
        for kind in KINDS {
            for (name, object) in self.rig.cluster.list(kind) {
                let reason = object.ready("reason");
                let at_rest = ["InSync", "Drifted", "Conflict", "AlreadyExists"].contains(&reason.as_str());
                check(
                    at_rest && object.metadata.deletion_timestamp.is_none(),
                    format!("{kind} {name} is stuck in {reason}"),
                )?;
                let owner = services.things.get("thing").and_then(|thing| thing.fields.get(OWNER_MARK));
                let holds = kind == "Thing" && reason == "InSync" && object.spec["managementPolicy"] != "Observe";
                check(
                    !holds || owner == Some(&mark(&name)),
                    format!("{name} is Ready, but the resource is not its own"),
                )?;
            }
        }
        Ok(())
    }
}

fn check(holds: bool, otherwise: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn mark(name: &str) -> String {
    api::digest(&format!("default/{name}"))
}

fn entries(object: &Stored) -> Vec<String> {
    object.spec["entries"].as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}
