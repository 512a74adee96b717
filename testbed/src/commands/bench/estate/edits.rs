//! Times single edits, and finds which program was busy during the slow ones.

use anyhow::{Context, Result};
use testbed::process::Process;

use super::{
    Estate,
    objects::{Kind, Object, PER_NAMESPACE},
};
use crate::commands::bench::{
    samples::{median, p99},
    stand::{cpu_time, timed},
};

const EDITS: usize = 300;
/// How many of the slowest edits are compared with all edits.
const SLOWEST: usize = 10;

/// In milliseconds.
struct Edit {
    kind: Kind,
    time: f64,
    /// For each program.
    cpu: Vec<f64>,
}

pub fn measure(estate: &Estate, operator: &Process, add: &mut impl FnMut(&str, f64)) -> Result<()> {
    let programs = [
        ("the operator", operator.id()),
        ("the API server", estate.stand.cluster.api_server_id().context("the API server has stopped")?),
        ("Kafka", estate.kafka.broker_id().context("Kafka has stopped")?),
    ];
    let cpu_times = || programs.iter().map(|(_, id)| cpu_time(*id)).collect::<Result<Vec<_>>>();
    let edit = |object: Object| {
        let before = cpu_times()?;
        let time = timed(|| estate.stand.edit_until_ready(&object.collection(), &object.name(), object.edit()))?;
        let cpu = cpu_times()?.iter().zip(before).map(|(after, before)| (after - before) * 1000.0).collect();
        Ok(Edit { kind: object.kind, time: time * 1000.0, cpu })
    };
    // Each step is whole namespaces plus one object, so every kind gets its share of the edits.
    let step = estate.size / EDITS / PER_NAMESPACE * PER_NAMESPACE + 1;
    let mut edits = (0..EDITS.min(estate.size)).map(|n| edit(Object::at(n * step))).collect::<Result<Vec<_>>>()?;
    edits.sort_by(|one, other| other.time.total_cmp(&one.time));

    let times = Vec::from_iter(edits.iter().map(|edit| edit.time));
    add("one edit to Ready, median (ms)", median(&times));
    add("one edit to Ready, p99 (ms)", p99(&times));
    for (kind, _) in Kind::MIX {
        let times = Vec::from_iter(edits.iter().filter(|edit| edit.kind == kind).map(|edit| edit.time));
        add(&format!("one edit of a {} to Ready, median (ms)", kind.names().0), median(&times));
    }
    let slowest = &edits[..SLOWEST.min(edits.len())];
    add("one of the slowest edits to Ready, median (ms)", median(&times[..slowest.len()]));
    for (which, edits) in [("an edit", &edits[..]), ("one of the slowest edits", slowest)] {
        for (place, (program, _)) in programs.iter().enumerate() {
            let cpu = Vec::from_iter(edits.iter().map(|edit| edit.cpu[place]));
            add(&format!("CPU of {program} during {which}, median (ms)"), median(&cpu));
        }
    }
    Ok(())
}
