//! Memory and open files with very many objects, each a target of its own.

use std::{
    fs,
    path::Path,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::json;

use super::{
    Results,
    buckets::{Buckets, KIND},
    stand::{Stand, peak_memory, timed},
};

/// Linux keeps no peak of open files, so they are counted this often.
const COUNT_EVERY: Duration = Duration::from_millis(20);

pub fn measure(binary: &Path, count: usize, results: &mut Results) -> Result<()> {
    let stand = Stand::new(binary)?;
    // The default drift interval. At the default rate limit this would take most of an hour.
    let settings = json!({"driftInterval": null, "requestsPerSecond": {"default": 100_000}});
    let buckets = Buckets::new(&stand, "default", settings)?;
    buckets.create_many("target", count)?;

    let mut operator = stand.start_operator()?;
    let (process, (running, stopped)) = (operator.id(), mpsc::channel());
    let counter = thread::spawn(move || most_open_files(process, &stopped));
    let seconds = timed(|| stand.wait_until_ready(&mut operator, KIND, count))?;
    drop(running);
    let files = counter.join().map_err(|_| anyhow!("the count of open files panicked"))??;
    ensure!(buckets.count_granted("target", count) == count, "not every bucket has its grant");

    let mut add = |measure: &str, value| results.add(format!("{count} buckets: {measure}"), value);
    add("start to all Ready (s)", seconds);
    add("memory at peak (MiB)", peak_memory(&operator)?);
    add("open files at peak", files as f64);
    Ok(())
}

fn most_open_files(process: u32, stopped: &Receiver<()>) -> Result<usize> {
    let mut most = 0;
    loop {
        let files = fs::read_dir(format!("/proc/{process}/fd")).context("open files are counted on Linux only")?;
        most = most.max(files.count());
        if stopped.recv_timeout(COUNT_EVERY) != Err(RecvTimeoutError::Timeout) {
            return Ok(most);
        }
    }
}
