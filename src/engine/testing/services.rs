//! Models of a service with grants and of one with whole resources, and the ways in which their calls go wrong.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use tokio::time::{Instant, sleep};

use crate::{
    api::{Action, Reason},
    engine::{Failure, Problem, Result, resources::Progress},
    net::Limiter,
};

thread_local! {
    static SERVICES: &'static Mutex<Services> = Box::leak(Box::default());
}

/// Each test runs on one thread, and so has services of its own.
pub fn services() -> MutexGuard<'static, Services> {
    SERVICES.with(|services| services.try_lock().expect("the services are borrowed twice"))
}

#[derive(Default)]
pub struct Services {
    /// By target, then entry, with who made it.
    pub grants: BTreeMap<String, BTreeMap<String, Maker>>,
    /// Each target's earlier states, with when each ended.
    past: BTreeMap<String, Vec<(Instant, BTreeSet<String>)>>,
    pub things: BTreeMap<String, Thing>,
    /// Resources that bear no mark, by name.
    pub topics: BTreeMap<String, Topic>,
    /// By entry. They are set with `set_password`.
    pub passwords: BTreeMap<String, String>,
    pub operations: Vec<Operation>,
    pub operation_time: Duration,
    /// The things whose operations fail for now, whose writes do, and whose polls do.
    pub in_use: BTreeSet<String>,
    pub unwritable: BTreeSet<String>,
    pub unpollable: BTreeSet<String>,
    /// Every call waits for this first.
    pub limiter: Option<Arc<Limiter>>,
    /// What happens to the next writes, before chance has its say.
    pub script: VecDeque<Mishap>,
    /// The share of calls that meet a mishap.
    pub mishaps: f32,
    pub latency: Duration,
    /// How old a read of grants may be.
    pub staleness: Duration,
    /// Every read fails with this reason.
    pub unreadable: Option<Reason>,
    pub reads: usize,
    /// The reads of grants that were not narrowed to some entries.
    pub whole_reads: usize,
    /// Those that were refused too.
    pub write_calls: usize,
    pub writes: Vec<Written>,
    /// Runs after each write has landed.
    pub audit: Option<fn(&mut Services)>,
    pub findings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Maker {
    Operator,
    Outsider,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
    Unavailable,
    LostReply,
    /// No answer, and the write lands this much later.
    Late(Duration),
}

#[derive(Clone, Debug)]
pub struct Written {
    pub provider: String,
    pub target: String,
    pub action: Action,
    /// The entry; the field of an update; or the owner mark of what is created or deleted.
    pub what: String,
    pub sent: Instant,
    /// Whether it changed anything.
    pub effective: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Thing {
    pub id: usize,
    pub broken: bool,
    pub busy: Option<Action>,
    /// `fixed`, `size`, `colour`, the owner mark and any labels.
    pub fields: BTreeMap<String, String>,
}

impl Thing {
    pub fn is_usable(&self) -> bool {
        !self.broken && matches!(self.busy, None | Some(Action::Update))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Topic {
    pub id: u64,
    pub maker: Maker,
    pub size: u8,
    /// It can be written, but no read shows it.
    pub password: Option<String>,
}

impl Topic {
    pub fn new(maker: Maker) -> Self {
        Self { id: fastrand::u64(..), maker, size: 0, password: None }
    }
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub thing_id: usize,
    pub action: Action,
    pub progress: Progress,
}

impl Services {
    pub fn entries(&self, target: &str) -> Vec<String> {
        self.grants.get(target).into_iter().flat_map(BTreeMap::keys).cloned().collect()
    }

    /// Adds the entry, or with `None` removes it. Returns whether that changed anything.
    pub fn set_grant(&mut self, target: &str, entry: &str, maker: Option<Maker>) -> bool {
        let before: BTreeSet<_> = self.entries(target).into_iter().collect();
        let changes = before.contains(entry) != maker.is_some();
        if changes {
            let grants = self.grants.entry(target.into()).or_default();
            grants.remove(entry);
            grants.extend(maker.map(|maker| (entry.to_owned(), maker)));
            let past = self.past.entry(target.into()).or_default();
            past.retain(|(ended, _)| ended.elapsed() < Duration::from_mins(1));
            past.push((Instant::now(), before));
        }
        changes
    }

    pub fn read_grants(&self, target: &str) -> BTreeSet<String> {
        let stale = self.past.get(target).into_iter().flatten().find(|(ended, _)| ended.elapsed() < self.staleness);
        stale.map_or_else(|| self.entries(target).into_iter().collect(), |(_, entries)| entries.clone())
    }

    /// The writes so far, each as `Create x`.
    pub fn log(&self) -> Vec<String> {
        self.writes.iter().map(|write| format!("{:?} {}", write.action, write.what)).collect()
    }
}

async fn travel() {
    let latency = services().latency.mul_f32(fastrand::f32());
    sleep(latency + Duration::from_millis(1)).await;
}

async fn keep_to_rate() {
    let limiter = services().limiter.clone();
    if let Some(limiter) = limiter {
        limiter.wait().await;
    }
}

pub async fn read<T>(read: impl FnOnce(&Services) -> T) -> Result<T> {
    keep_to_rate().await;
    travel().await;
    let answer = {
        let mut services = services();
        services.reads += 1;
        let by_chance = (fastrand::f32() < services.mishaps).then_some(Reason::Retrying);
        services.unreadable.or(by_chance).map_or_else(|| Ok(read(&services)), |reason| Err(Problem::new(reason, "no")))
    };
    travel().await;
    answer
}

/// The write lands even if the caller has crashed by then.
pub async fn write<T: Send + 'static>(
    write: impl FnOnce(&mut Services) -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    keep_to_rate().await;
    let mishap = {
        let mut services = services();
        services.write_calls += 1;
        let late = Mishap::Late(Duration::from_millis(fastrand::u64(..15_000)));
        let by_chance = fastrand::choice([Mishap::Unavailable, Mishap::LostReply, late]);
        services.script.pop_front().or(by_chance.filter(|_| fastrand::f32() < services.mishaps))
    };
    if mishap == Some(Mishap::Unavailable) {
        travel().await;
        return Err(Problem::retrying("unavailable").into());
    }
    let landing = tokio::spawn(async move {
        match mishap {
            Some(Mishap::Late(delay)) => sleep(delay).await,
            _ => travel().await,
        }
        let mut services = services();
        let answer = write(&mut services);
        services.audit.into_iter().for_each(|audit| audit(&mut services));
        answer
    });
    let answer = match mishap {
        None => landing.await.unwrap(),
        Some(_) => Err(Failure::Unknown(Problem::retrying("no answer"))),
    };
    travel().await;
    answer
}
