//! Seeded random histories of users, outside writers and faults, and the invariants that hold in all of them.
//!
//! `MOORLINE_SEEDS=FIRST..END` chooses the histories.

mod judge;
mod references;
mod refusals;
mod rotation;
mod server_ids;
mod tenants;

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
use crate::{api, engine::PASS_BUDGET};

const STEPS: usize = 40;
const GRANT_KINDS: [(&str, &str); 3] = [("Acl", "acls"), ("Member", "policy"), ("Authority", "policy")];
const KINDS: [&str; 5] = ["Acl", "Member", "Authority", "Thing", "Topic"];
const ENTRIES: [&str; 5] = ["w", "x", "r|y", "r|z", "deny"];
const TOPICS: [&str; 2] = ["orders", "payments"];
/// Longer than the watch can lag and a pass can take together. A change younger than this may not have been seen.
const BLIND_SPOT: Duration = Duration::from_secs(30);

/// A target and one of its entries.
type Entry = (String, String);

#[derive(Clone, Copy, PartialEq)]
enum World {
    Faulty,
    /// No fault and no outside writer, and a day between drift checks. So only a wakeup gets anything done.
    Calm,
}

fn seeds() -> std::ops::Range<u64> {
    let seeds = std::env::var("MOORLINE_SEEDS").unwrap_or("0..300".into());
    let (first, end) = seeds.split_once("..").expect("MOORLINE_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn random_histories_keep_every_invariant() {
    seeds().for_each(|seed| play(seed, World::Faulty, budget_for(seed)));
}

#[test]
fn random_histories_with_no_faults_settle_within_thirty_seconds() {
    seeds().for_each(|seed| play(seed, World::Calm, budget_for(seed)));
}

/// Watches that overtake each other, a namesake made just after a create, and a password that lands very late.
#[test]
fn histories_with_rare_races_keep_every_invariant() {
    [2415, 5032, 7512, 11210, 13291, 14606, 82036, 86303, 86405, 88112]
        .into_iter()
        .for_each(|seed| play(seed, World::Faulty, PASS_BUDGET));
}

/// With a budget of one or two, a few objects make a large target, whose new objects wait their turn out of view.
fn budget_for(seed: u64) -> usize {
    [PASS_BUDGET, PASS_BUDGET, 1, 2][seed as usize % 4]
}

fn play(seed: u64, world: World, budget: usize) {
    on_virtual_time(seed, History::run(seed, world, budget));
}

/// `history` gives its verdict, and its story.
fn on_virtual_time(seed: u64, history: impl Future<Output = (Result<(), String>, Vec<String>)>) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    fastrand::seed(seed);
    let (verdict, story) = runtime.block_on(history);
    if let Err(broken) = verdict {
        panic!("seed {seed}: {broken}\n{}", story.join("\n"));
    }
}

struct History {
    world: World,
    rig: Rig,
    dice: Rng,
    began: Instant,
    story: Vec<String>,
    /// When each entry was declared without a break, by one object or by several in turn.
    spans: BTreeMap<Entry, Vec<(Instant, Option<Instant>)>>,
    ever_claimed: BTreeSet<Entry>,
    /// What a user chose to leave behind, by `Orphan` or `Observe`. For a resource, the entry is its owner mark.
    let_go: BTreeSet<Entry>,
    /// The scopes that authorities were free to sweep, each from one step to the next.
    rulings: Vec<(Value, Instant, Option<Instant>)>,
    /// What objects with `adopt` have named: the topic, or the scope.
    adopted: Vec<Value>,
    /// The marks of the things, and the names of the topics, that were deleted with `Delete`, and when.
    deletions: Vec<(String, Instant)>,
    /// Since when namespace `b` has been admitted.
    admitted: Option<Instant>,
}

impl History {
    async fn run(seed: u64, world: World, budget: usize) -> (Result<(), String>, Vec<String>) {
        let began = Instant::now();
        let mut history = Self {
            world,
            rig: Rig::new().with_budget(budget),
            dice: Rng::with_seed(seed),
            began,
            story: Vec::new(),
            spans: BTreeMap::new(),
            ever_claimed: BTreeSet::new(),
            let_go: BTreeSet::new(),
            rulings: Vec::new(),
            adopted: Vec::new(),
            deletions: Vec::new(),
            admitted: Some(began),
        };
        for (_, target) in GRANT_KINDS {
            services().set_grant(target, "foreign", Some(Maker::Outsider));
        }
        if world == World::Calm {
            ["default", "other"].iter().for_each(|name| history.rig.provider(name, json!({"driftHours": 24})));
        }
        // An entry that no read can show yet is as good as made later.
        seconds(5).await;
        ["a", "b"].iter().for_each(|namespace| history.rig.password(namespace, namespace));
        // A few kinds at a time, so that their objects often meet.
        let kinds = history.pick(&[&KINDS[..], &KINDS[..1], &KINDS[1..3], &KINDS[1..3], &KINDS[3..4], &KINDS[4..]]);
        // What a lost wakeup leaves undone, a later step may mend. So calm histories end at any step.
        for _ in 0..if world == World::Calm { history.dice.usize(1..=STEPS) } else { STEPS } {
            history.step(kinds);
            history.take_stock();
            let longest = history.pick(&[0, 20, 500, 5_000, 60_000]);
            sleep(Duration::from_millis(history.dice.u64(..=longest))).await;
        }
        let mut verdict = if world == World::Calm { history.judge_promptness().await } else { Ok(()) };
        if verdict.is_ok() {
            history.settle().await;
            verdict = history.judge().await;
        }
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

    fn step(&mut self, kinds: &[&'static str]) {
        let (kind, name) = (self.pick(kinds), self.pick(&["a/one", "a/two", "a/three", "b/one", "b/two"]));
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
            (12..=15, _) if self.world == World::Calm => self.change_password(&name[..1]),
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
            _ if self.world == World::Calm => {
                let (lag, latency) = (self.pick(&[0, 100]), self.pick(&[0, 50, 200]));
                self.note(format!("watch lag {lag} ms, latency {latency} ms"));
                let mut cluster = self.rig.cluster.state();
                (cluster.watch_lag, cluster.latency) = (Duration::from_millis(lag), Duration::from_millis(latency));
            }
            _ => {
                let weather = change_weather(&self.rig, &mut self.dice);
                self.note(weather);
            }
        }
    }

    fn write(&mut self, kind: &'static str, name: &str) {
        let fresh =
            json!({"providerRef": {"name": self.pick(&["default", "default", "other"])}, "deletionPolicy": "Delete"});
        let mut spec = self.rig.cluster.get(kind, name).map_or(fresh, |object| object.spec);
        if kind == "Thing" {
            spec["fields"] = json!({self.pick(&["size", "colour"]): self.pick(&["1", "2"])});
        } else if kind == "Topic" {
            spec["name"] = json!(spec["name"].as_str().unwrap_or(self.pick(&TOPICS)));
            (spec["size"], spec["password"]) = (json!(self.dice.u8(..2)), json!({"name": "login", "key": "password"}));
        } else {
            if kind == "Authority" {
                spec["scope"] = json!(self.dice.bool().then_some("r"));
            }
            let allowed: Vec<_> = ENTRIES.into_iter().filter(|entry| covers(&spec["scope"], entry)).collect();
            spec["entries"] = (0..self.dice.u8(1..3)).map(|_| self.pick(&allowed)).collect();
        }
        if !["Acl", "Member"].contains(&kind) {
            spec["adopt"] = json!(self.dice.u8(..4) == 0);
        }
        if spec["adopt"] == true && kind != "Thing" {
            self.adopted.push(spec[if kind == "Topic" { "name" } else { "scope" }].clone());
        }
        self.note(format!("apply {kind} {name} {spec}"));
        self.rig.cluster.apply(kind, name, spec);
    }

    fn delete(&mut self, kind: &'static str, name: &str) {
        self.note(format!("delete {kind} {name}"));
        match self.rig.cluster.get(kind, name).filter(|it| it.spec["deletionPolicy"] == "Delete") {
            Some(_) if kind == "Thing" => self.deletions.push((mark(name), Instant::now())),
            Some(it) if kind == "Topic" => {
                self.deletions.push((it.spec["name"].as_str().unwrap().into(), Instant::now()))
            }
            _ => {}
        }
        self.rig.cluster.delete(kind, name);
    }

    /// Whether an object is giving the entry up, and all that declare it are suspended and have another provider.
    fn has_only_a_removal_coming(&self, target: &str, entry: &str) -> bool {
        let kinds = GRANT_KINDS.iter().filter(|(_, its)| *its == target);
        let objects = kinds.flat_map(|(kind, _)| self.rig.cluster.list(kind)).map(|(_, object)| object);
        let (keepers, others): (Vec<_>, Vec<_>) = objects
            .partition(|it| it.metadata.deletion_timestamp.is_none() && entries(it).iter().any(|it| it == entry));
        others.iter().filter(|it| it.claimed().contains(&entry)).any(|leaver| {
            keepers.iter().all(|it| it.spec["suspend"] == true && it.spec["providerRef"] != leaver.spec["providerRef"])
        })
    }

    fn meddle(&mut self) {
        let ((_, target), entry, adds) = (self.pick(&GRANT_KINDS), self.pick(&ENTRIES[..4]), self.dice.bool());
        self.note(format!("an outsider sets {entry} in {target} to {adds}"));
        let is_changed = services().set_grant(target, entry, adds.then_some(Maker::Outsider));
        if is_changed && adds && self.has_only_a_removal_coming(target, entry) {
            // No read need show it yet, so the suspended objects have had something to keep only from now on.
            let spans = self.spans.get_mut(&(target.into(), entry.into())).and_then(|spans| spans.last_mut());
            spans.into_iter().for_each(|(_, end)| *end = end.or(Some(Instant::now())));
        }
        if self.dice.u8(..4) == 0 {
            self.note("an outsider makes the thing, unless it exists".into());
            let theirs = services::Thing { id: 1000 + self.story.len(), ..Default::default() };
            services().things.entry("thing".into()).or_insert(theirs);
        }
        let (topic, namespace) = (self.pick(&TOPICS), self.pick(&["a", "b"]));
        match self.dice.u8(..4) {
            0 => {
                self.note(format!("an outsider makes topic {topic} anew"));
                services().topics.insert(topic.into(), services::Topic::new(Maker::Outsider));
            }
            1 | 2 => self.change_password(namespace),
            _ => {}
        }
    }

    fn change_password(&mut self, namespace: &str) {
        self.note(format!("change the password in {namespace}"));
        self.rig.password(namespace, &format!("{namespace}{}", self.story.len()));
    }

    /// Notes what is declared just now, from the specs alone.
    fn take_stock(&mut self) {
        let (now, mut declared) = (Instant::now(), BTreeSet::new());
        self.rulings.iter_mut().for_each(|(_, _, end)| *end = end.or(Some(now)));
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
                if kind == "Authority" && !observes && !deleted && object.spec["suspend"] != true {
                    self.rulings.push((object.spec["scope"].clone(), now, None));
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
        self.take_stock();
        seconds(if self.world == World::Calm { 30 } else { 80 * 60 }).await;
        self.admitted = Some(self.began);
        self.take_stock();
    }
}

/// Returns what it has become, in words.
fn change_weather(rig: &Rig, dice: &mut Rng) -> String {
    let mut time = |choices: &[u64]| Duration::from_millis(choices[dice.usize(..choices.len())]);
    let (lag, api_latency, latency) = (time(&[0, 100, 3000]), time(&[0, 200]), time(&[0, 500]));
    let (staleness, operation_time) = (time(&[0, 0, 3000]), time(&[100, 40_000]));
    let (failures, mishaps) = ([0.0, 0.0, 0.3][dice.usize(..3)], [0.0, 0.5][dice.usize(..2)]);
    let (mut cluster, mut services) = (rig.cluster.state(), services());
    (cluster.watch_lag, cluster.latency, cluster.failures) = (lag, api_latency, failures);
    (services.latency, services.staleness, services.mishaps) = (latency, staleness, mishaps);
    services.operation_time = operation_time;
    format!("watch lag {lag:?}, stale reads {staleness:?}, API failures {failures}, mishaps {mishaps}")
}

fn covers(scope: &Value, entry: &str) -> bool {
    scope.as_str().is_none_or(|start| entry.starts_with(&format!("{start}|")))
}

fn mark(name: &str) -> String {
    api::digest(&format!("default/{name}"))
}

fn entries(object: &Stored) -> Vec<String> {
    object.spec["entries"].as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}
