//! Histories of one policy whose service refuses some entries for good, and stores others under another name.

use std::{collections::BTreeSet, time::Duration};

use fastrand::Rng;
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{entries, seeds};
use crate::api::digest;
use crate::engine::testing::{
    Rig,
    api_server::Stored,
    kinds::LASTING,
    seconds,
    services::{Maker, services},
};

/// No object declares this by its own name.
const THEIRS: &str = "m|theirs";
const ENTRIES: [&str; 7] = ["x", "m|y", "m|joanna", "m|jo-of-joanna", "m|j-of-joanna", "m|al-of-alex", "m|t-of-theirs"];
const NAMES: [&str; 5] = ["a/one", "a/two", "a/three", "b/one", "b/two"];

#[test]
fn random_histories_with_refused_and_rewritten_entries_block_and_leak_nothing() {
    for seed in seeds() {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        fastrand::seed(seed);
        let mut story = Vec::new();
        if let Err(broken) = runtime.block_on(play(Rng::with_seed(seed), &mut story)) {
            panic!("seed {seed}: {broken}\n{}", story.join("\n"));
        }
    }
}

async fn play(mut dice: Rng, story: &mut Vec<String>) -> Result<(), String> {
    let (mut rig, began) = (Rig::new(), Instant::now());
    services().set_grant("policy", THEIRS, Some(Maker::Outsider));
    seconds(5).await;
    for _ in 0..dice.usize(1..=30) {
        story.push(format!("{:>9.3?} {}", began.elapsed(), step(&mut rig, &mut dice)));
        let longest = dice.choice([0, 20, 500, 5_000, 60_000]).unwrap();
        sleep(Duration::from_millis(dice.u64(..=longest))).await;
    }
    (rig.cluster.state().failures, services().mishaps) = (0.0, 0.0);
    seconds(30 * 60).await;
    rig.check_alive();
    let objects = rig.cluster.list("Member");
    story.extend(services().writes.iter().map(|it| format!("{:>9.3?} the operator: {it:?}", it.sent - began)));
    story.extend(objects.iter().map(|(name, it)| format!("{name}: {:?} {}", it.claimed(), it.ready("message"))));
    judge(&objects)
}

fn step(rig: &mut Rig, dice: &mut Rng) -> String {
    let name = dice.choice(NAMES).unwrap();
    match dice.u8(..12) {
        0..=4 => {
            let mut pick =
                || if dice.u8(..6) == 0 { dice.choice(LASTING).unwrap().0 } else { dice.choice(ENTRIES).unwrap() };
            let entries = BTreeSet::from([pick(), pick()]);
            rig.cluster.apply("Member", name, json!({"entries": entries}));
            format!("apply {name} {entries:?}")
        }
        5..=7 => {
            rig.cluster.delete("Member", name);
            format!("delete {name}")
        }
        8 => {
            let entry = dice.choice(["m|joanna", "m|alex", "m|y"]).unwrap();
            services().set_grant("policy", entry, None);
            format!("an outsider removes {entry}")
        }
        9 => {
            rig.crash();
            rig.start();
            "crash and fail over".into()
        }
        _ => {
            let [lag, latency, staleness] =
                [[0, 100, 3000], [0, 0, 500], [0, 0, 3000]].map(|it| Duration::from_millis(dice.choice(it).unwrap()));
            let (failures, mishaps) = (dice.choice([0.0, 0.0, 0.3]).unwrap(), dice.choice([0.0, 0.5]).unwrap());
            let (mut cluster, mut services) = (rig.cluster.state(), services());
            (cluster.watch_lag, cluster.failures) = (lag, failures);
            (services.latency, services.staleness, services.mishaps) = (latency, staleness, mishaps);
            format!("lag {lag:?}, latency {latency:?}, stale {staleness:?}, API failures {failures}, mishaps {mishaps}")
        }
    }
}

fn stored_as(entry: &str) -> String {
    entry.split_once("-of-").map_or(entry.to_owned(), |(_, name)| format!("m|{name}"))
}

fn is_refused(entry: &String) -> bool {
    LASTING.iter().any(|(code, ..)| code == entry)
}

fn judge(objects: &[(String, Stored)]) -> Result<(), String> {
    let grants = services().entries("policy");
    let is_deleted = |object: &Stored| object.metadata.deletion_timestamp.is_some();
    let declared = |object: &Stored| if is_deleted(object) { Vec::new() } else { entries(object) };
    let names = |object: &Stored, entry: &str| {
        object.ready("message").split_once("candidates: ").is_some_and(|(_, all)| all.contains(entry))
    };
    // An edit whose new entry seems to meet an outage keeps the old one.
    let is_waiting = |object: &Stored| declared(object).iter().any(is_refused);
    let waits_with = |entry: &str| objects.iter().any(|(_, it)| is_waiting(it) && it.claimed().contains(&entry));
    if !grants.contains(&THEIRS.into()) {
        return Err("a grant that was there before was removed".into());
    }
    for entry in grants.iter().filter(|entry| *entry != THEIRS) {
        let holds = |it: &Stored| {
            it.claimed().contains(&entry.as_str()) && declared(it).iter().any(|it| stored_as(it) == *entry)
        };
        // Its record has the entry as a candidate, while its message is about the refusal.
        let hash = &digest(entry)[..6];
        let doubts = |it: &Stored| {
            let is_newer = |key: &&str| key.starts_with("before|") && !key.contains(hash);
            it.ready("status") == "False" && it.claimed().iter().any(is_newer)
        };
        if !waits_with(entry)
            && !objects.iter().any(|(_, it)| holds(it) || names(it, entry) || (is_waiting(it) && doubts(it)))
        {
            return Err(format!("{entry} was leaked silently"));
        }
    }
    for (name, object) in objects {
        let wanted = declared(object).into_iter().filter(|entry| !is_refused(entry));
        if let Some(entry) = wanted.map(|it| stored_as(&it)).find(|entry| !grants.contains(entry)) {
            return Err(format!("{entry} of {name} is missing"));
        }
        let is_stalled = object.ready("reason") == "NotConverging" && grants.iter().any(|entry| names(object, entry));
        let is_ready = object.ready("reason") == "InSync" && !is_deleted(object);
        if !is_ready && !is_stalled && !is_waiting(object) {
            return Err(format!("{name} is stuck"));
        }
    }
    Ok(())
}
