//! What each benchmark runs on, and its instruments.

use std::{
    fs,
    path::Path,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use reqwest::{Method, blocking::Client};
use serde_json::{Value, json};
use testbed::{
    cluster::Cluster,
    emulator::{Emulator, Google},
    operator::Launcher,
    pki::random_token,
    process::{Process, free_port},
};

/// As many calls in flight as the operator has.
const WORKERS: usize = 32;
const LIMIT: Duration = Duration::from_mins(30);

pub struct Stand {
    pub cluster: Cluster,
    pub launcher: Launcher,
    address: String,
    http: Client,
    _outside: Emulator<Google>,
}

impl Stand {
    pub fn new(operator: &Path) -> Result<Self> {
        let (cluster, outside) = (Cluster::start()?, Emulator::start(&random_token())?);
        let launcher = Launcher::install(&cluster, operator, &outside)?;
        let (address, http) = (format!("127.0.0.1:{}", free_port()?), Client::builder().no_proxy().build()?);
        Ok(Self { cluster, launcher, address, http, _outside: outside })
    }

    pub fn start_operator(&self) -> Result<Process> {
        self.launcher.start(&["--http-address", &self.address], &self.cluster.scratch.path("moorline.log"))
    }

    pub fn create(&self, collection: &str, kind: &str, name: &str, spec: Value) -> Result<()> {
        let object =
            json!({"apiVersion": "moorline.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec});
        self.cluster.request(Method::POST, collection, Some(&object)).map(drop)
    }

    /// Asks the operator's metrics, since listing the objects would load the server that is being measured.
    pub fn wait_until_ready(&self, operator: &mut Process, kind: &str, count: usize) -> Result<()> {
        let series = format!("moorline_objects{{kind=\"{kind}\",state=\"Ready\",reason=\"InSync\"}} ");
        poll(Duration::from_millis(25), || {
            operator.check_alive()?;
            let metrics =
                self.http.get(format!("http://{}/metrics", self.address)).send().and_then(|reply| reply.text());
            let metrics = metrics.unwrap_or_default();
            Ok(metrics.lines().find_map(|line| line.strip_prefix(&series)?.parse().ok()) >= Some(count))
        })
        .with_context(|| format!("waiting for {count} {kind} objects to be Ready"))
    }

    pub fn list(&self, collection: &str) -> Result<Vec<Value>> {
        Ok(serde_json::from_value(self.cluster.get(collection)?["items"].take())?)
    }

    /// Confirms with the API server what the metrics said.
    pub fn check_all_ready(&self, collection: &str) -> Result<()> {
        ensure!(self.list(collection)?.iter().all(is_ready), "not every object is Ready");
        Ok(())
    }
}

pub fn is_ready(object: &Value) -> bool {
    object["status"]["observedGeneration"] == object["metadata"]["generation"]
        && object["status"]["conditions"][0]["status"] == "True"
}

pub fn poll(every: Duration, is_done: impl FnMut() -> Result<bool>) -> Result<()> {
    ensure!(poll_within(LIMIT, every, is_done)?, "gave up after {LIMIT:?}");
    Ok(())
}

/// Returns whether it was done in time.
pub fn poll_within(limit: Duration, every: Duration, mut is_done: impl FnMut() -> Result<bool>) -> Result<bool> {
    let began = Instant::now();
    while !is_done()? {
        if began.elapsed() > limit {
            return Ok(false);
        }
        thread::sleep(every);
    }
    Ok(true)
}

/// In seconds.
pub fn timed(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let began = Instant::now();
    work().map(|()| began.elapsed().as_secs_f64())
}

pub fn in_parallel(count: usize, work: impl Fn(usize) -> Result<()> + Sync) -> Result<()> {
    let next = AtomicUsize::new(0);
    let worker = || {
        std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|n| *n < count).try_for_each(&work)
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..WORKERS).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().map_err(|_| anyhow!("a worker panicked"))?)
    })
}

/// The most that the process has had resident, in MiB.
pub fn peak_memory(process: &Process) -> Result<f64> {
    let status =
        fs::read_to_string(format!("/proc/{}/status", process.id())).context("memory is measured on Linux only")?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    Ok(peak.context("no VmHWM")? / 1024.0)
}
