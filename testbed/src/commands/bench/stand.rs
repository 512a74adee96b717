//! What each benchmark runs on, and its instruments.

use std::{
    fs,
    path::Path,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use reqwest::{Method, blocking::Client};
use serde::Deserialize;
use serde_json::{Value, json};
use testbed::{
    cluster::Cluster,
    emulator::{Emulator, Google},
    operator::Launcher,
    pki::random_token,
    process::{Process, free_port},
    wait_for,
};

/// As many calls in flight as the operator has.
const WORKERS: usize = 32;
const LIMIT: Duration = Duration::from_mins(60);
const PAGE: usize = 500;

/// A list, or one of its items.
#[derive(Deserialize)]
struct Listed {
    metadata: Metadata,
    #[serde(default)]
    items: Vec<Listed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    resource_version: String,
    #[serde(default)]
    r#continue: String,
}

pub struct Stand {
    pub cluster: Cluster,
    pub launcher: Launcher,
    address: String,
    http: Client,
    _outside: Emulator<Google>,
}

impl Stand {
    pub fn new(operator: &Path) -> Result<Self> {
        Self::installed_with(operator, &[])
    }

    /// `options` are Helm's.
    pub fn installed_with(operator: &Path, options: &[&str]) -> Result<Self> {
        let (cluster, outside) = (Cluster::start()?, Emulator::start(&random_token())?);
        let launcher = Launcher::install_with(&cluster, operator, &outside, options)?;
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

    /// Returns the version of the edited object.
    pub fn edit(&self, path: &str, spec: Value) -> Result<String> {
        let edited: Value =
            serde_json::from_str(&self.cluster.request(Method::PATCH, path, Some(&json!({"spec": spec})))?)?;
        Ok(edited["metadata"]["resourceVersion"].as_str().unwrap_or_default().to_owned())
    }

    pub fn edit_until_ready(&self, collection: &str, name: &str, spec: Value) -> Result<()> {
        let version = self.edit(&format!("{collection}/{name}"), spec)?;
        let query = format!("fieldSelector=metadata.name%3D{name}&resourceVersion={version}");
        let mut events = self.cluster.watch(collection, &query)?.map_while(Result::ok);
        ensure!(events.any(|event| is_ready(&event["object"])), "the watch ended");
        Ok(())
    }

    /// The three writes that take an object to Ready: its finalizer, its record, and then the status `ready`.
    pub fn write_as_the_operator(&self, path: &str, ready: &Value) -> Result<()> {
        let mut recorded = ready.clone();
        recorded["conditions"][0]["status"] = json!("False");
        let writes = [
            ("", json!({"metadata": {"finalizers": ["moorline.dev/finalizer"]}})),
            ("/status", json!({"status": recorded})),
            ("/status", json!({"status": ready})),
        ];
        writes.iter().try_for_each(|(subresource, patch)| {
            let path = format!("{path}{subresource}");
            self.cluster.request_as(&self.launcher.token, Method::PATCH, &path, Some(patch)).map(drop)
        })
    }

    /// Lists in pages, and decodes nothing but the version of each object.
    pub fn versions(&self, collection: &str) -> Result<Vec<String>> {
        let (mut versions, mut token) = (Vec::new(), String::new());
        loop {
            let page =
                self.cluster.request(Method::GET, &format!("{collection}?limit={PAGE}&continue={token}"), None)?;
            let page: Listed = serde_json::from_str(&page)?;
            versions.extend(page.items.into_iter().map(|item| item.metadata.resource_version));
            token = page.metadata.r#continue;
            if token.is_empty() {
                return Ok(versions);
            }
        }
    }

    /// Empty while the operator does not answer.
    pub fn metrics(&self) -> String {
        let reply = self.http.get(format!("http://{}/metrics", self.address)).send();
        reply.and_then(|reply| reply.text()).unwrap_or_default()
    }

    /// Returns once the provider `default` is Ready, and the operator has listed every kind that is installed.
    pub fn wait_until_started(&self, operator: &mut Process) -> Result<()> {
        let definitions = self.list("/apis/apiextensions.k8s.io/v1/customresourcedefinitions")?;
        let plurals = definitions.iter().filter_map(|definition| definition["spec"]["names"]["plural"].as_str());
        let series: Vec<_> = plurals.map(listed_series).collect();
        wait_for("the operator to start", || {
            operator.check_alive()?;
            let metrics = self.metrics();
            if let Some(missing) = series.iter().find(|series| !metrics.contains(*series)) {
                bail!("its metrics lack {missing}");
            }
            let provider = self.cluster.get("/apis/moorline.dev/v1alpha1/googleproviders/default")?;
            ensure!(is_ready(&provider), "the provider is not Ready: {}", provider["status"]);
            Ok(())
        })
    }

    /// Asks the operator's metrics, since listing the objects would load the server that is being measured.
    pub fn wait_until_ready(&self, operator: &mut Process, kind: &str, count: usize) -> Result<()> {
        poll(Duration::from_millis(25), || {
            operator.check_alive()?;
            Ok(count_ready(&self.metrics(), kind) >= count)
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

/// The metrics contain this text once the operator has listed the kind.
pub fn listed_series(plural: &str) -> String {
    format!("resource=\"{plural}\"}} 1")
}

pub fn count_ready(metrics: &str, kind: &str) -> usize {
    let series = format!("moorline_objects{{kind=\"{kind}\",state=\"Ready\",reason=\"InSync\"}} ");
    metrics.lines().find_map(|line| line.strip_prefix(&series)?.parse().ok()).unwrap_or(0)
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

/// Returns what `read` gives, once that has not changed for `pause`.
pub fn steady<T: PartialEq>(pause: Duration, mut read: impl FnMut() -> Result<T>) -> Result<T> {
    let (mut last, mut since) = (read()?, Instant::now());
    poll(Duration::from_millis(250), || {
        let now = read()?;
        if now != last {
            (last, since) = (now, Instant::now());
        }
        Ok(since.elapsed() >= pause)
    })?;
    Ok(last)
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
    memory(process, "VmHWM:")
}

/// What the process has resident now, in MiB.
pub fn resident_memory(process: &Process) -> Result<f64> {
    memory(process, "VmRSS:")
}

/// The processor time that the threads of the process have had, in seconds. It counts those that still run.
pub fn cpu_time(process_id: u32) -> Result<f64> {
    let threads = fs::read_dir(format!("/proc/{process_id}/task")).context("time is measured on Linux only")?;
    let statistics = threads.flatten().filter_map(|thread| fs::read_to_string(thread.path().join("schedstat")).ok());
    Ok(statistics.filter_map(|text| text.split(' ').next()?.parse::<f64>().ok()).sum::<f64>() / 1e9)
}

fn memory(process: &Process, label: &str) -> Result<f64> {
    let status =
        fs::read_to_string(format!("/proc/{}/status", process.id())).context("memory is measured on Linux only")?;
    let size =
        status.lines().find_map(|line| line.strip_prefix(label)?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    Ok(size.with_context(|| format!("no {label}"))? / 1024.0)
}
