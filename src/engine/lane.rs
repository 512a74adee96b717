//! The task of one target: a pass, then a wait for a change, a retry or the next drift check.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use tokio::{
    sync::{Notify, SemaphorePermit},
    time::{Instant, sleep, sleep_until},
};
use tracing::Instrument;

use super::{
    Provider,
    cluster::Uid,
    contract::ProviderOf,
    index::{Breadth, Demand, LaneId, View},
    memory::{Memory, retry_delay},
    pass::Pass,
    plan::{Model, Pace, Wake},
    pool::Pool,
    providers::ProviderView,
    runtime::lock,
};
use crate::metrics::METRICS;

/// Changes that arrive together, as from one `kubectl apply`, get this long to share a pass.
const LINGER: Duration = Duration::from_millis(10);
const FIRST_POLL: Duration = Duration::from_millis(100);
const SLOWEST_POLL: Duration = Duration::from_secs(15);
/// For objects that have no provider to say how often.
const DEFAULT_DRIFT_INTERVAL: Duration = Duration::from_mins(5);

/// What outlasts a pass.
pub struct LaneState<M: Model> {
    pub memory: Memory,
    /// Objects whose last write may or may not have landed.
    pub unverified: HashSet<Uid>,
    /// The requests to try again that have been granted, but that status does not yet show as handled.
    pub requests: HashSet<(Uid, Option<String>)>,
    /// The providers as the last pass saw them.
    pub providers: HashMap<Arc<str>, Arc<ProviderView<ProviderOf<M>>>>,
    /// How many passes in a row have asked for each pace.
    pub polls: u32,
    retries: u32,
}

pub async fn run<M: Model>(pool: Arc<Pool<M>>, id: LaneId<M>, wake: Arc<Notify>) {
    let name = id.as_ref().map(ToString::to_string);
    let mut state: Option<LaneState<M>> = None;
    let mut due = Due::Check(Instant::now());
    loop {
        let check = wait_for_turn(&pool, &id, &wake, due).await;
        let is_early = check.is_none() && Instant::now() < due.at();
        let can_narrow =
            state.as_ref().is_some_and(|state| state.unverified.is_empty() && state.memory.started.is_empty());
        let _running = pool.engine.passes.read().await;
        let view = {
            let mut index = lock(&pool.index);
            // An object that arrives just after the last one left still needs to know what was written for that one.
            let remembers = state.as_ref().and_then(|state| state.memory.useful_until()) > Some(Instant::now());
            if !remembers && index.close_if_empty(&id) {
                break;
            }
            index.begin_pass(&id, if is_early && can_narrow { Breadth::Changes } else { Breadth::Everything })
        };
        let Some(view) = view else { continue };
        let state = state.get_or_insert_with(|| LaneState::new(&view, pool.engine.settings.settling_time));
        let Some(kind) = view.claimants.first().map(|claimant| claimant.object.id.names.kind) else {
            due = Due::Work(state.memory.useful_until().unwrap_or_else(Instant::now));
            continue;
        };
        let (drift_interval, began) = (drift_interval(&view), Instant::now());
        let standing_due = view.focus.is_some().then_some(due);
        let span = tracing::info_span!("pass", target = name.as_deref());
        let asked = Pass::new(&pool, &id, name.as_deref(), view, state, drift_interval).run().instrument(span).await;
        METRICS.pass_duration.get_or_create(&[("kind", kind)]).observe(began.elapsed().as_secs_f64());
        due = state.next(asked, drift_interval);
        due = standing_due.filter(|standing| standing.at() < due.at()).unwrap_or(due);
    }
    for provider in state.iter().flat_map(|state| state.providers.values()) {
        provider.health.report(name.as_deref().unwrap_or_default(), None);
    }
}

#[derive(Clone, Copy)]
enum Due {
    Work(Instant),
    Check(Instant),
}

impl Due {
    fn at(self) -> Instant {
        let (Self::Work(at) | Self::Check(at)) = self;
        at
    }
}

/// Returns when a pass is due. A mere drift check also waits for one of the few places kept for them.
async fn wait_for_turn<'a, M: Model>(
    pool: &'a Pool<M>,
    id: &LaneId<M>,
    wake: &Notify,
    due: Due,
) -> Option<SemaphorePermit<'a>> {
    let timer = |demand| async move {
        match due {
            Due::Work(at) if demand != Demand::Check => sleep_until(at).await,
            Due::Check(at) if demand != Demand::Check => {
                sleep_until(at).await;
                return pool.checks.acquire().await.ok();
            }
            _ => return pool.checks.acquire().await.ok(),
        }
        None
    };
    loop {
        let demand = lock(&pool.index).demand(id);
        match demand {
            Demand::Unsynced => wake.notified().await,
            Demand::Work => {
                sleep(LINGER).await;
                return None;
            }
            Demand::Quiet | Demand::Check => tokio::select! {
                biased;
                permit = timer(demand) => return permit,
                () = wake.notified() => {}
            },
        }
    }
}

fn drift_interval<M: Model>(view: &View<M>) -> Duration {
    let specs = view.claimants.iter().filter_map(|each| view.providers.get(each.object.provider())?.spec.as_ref().ok());
    specs.map(|spec| spec.drift_interval()).min().unwrap_or(DEFAULT_DRIFT_INTERVAL)
}

impl<M: Model> LaneState<M> {
    fn new(view: &View<M>, settling_time: Duration) -> Self {
        let recorded = view.claimants.iter().flat_map(|claimant| &claimant.object.status.claimed);
        Self {
            memory: Memory::inheriting(recorded, Instant::now() + settling_time),
            unverified: HashSet::new(),
            requests: HashSet::new(),
            providers: HashMap::new(),
            polls: 0,
            retries: 0,
        }
    }

    fn next(&mut self, mut wake: Wake, drift_interval: Duration) -> Due {
        let now = Instant::now();
        match wake.pace {
            Some(Pace::Poll) => wake.by(now + (FIRST_POLL * (1 << self.polls.min(8))).min(SLOWEST_POLL)),
            Some(Pace::Retry) => wake.by(now + retry_delay(self.retries)),
            None => {}
        }
        let count = |pace, so_far: u32| if wake.pace == Some(pace) { so_far.saturating_add(1) } else { 0 };
        (self.polls, self.retries) = (count(Pace::Poll, self.polls), count(Pace::Retry, self.retries));
        // Jitter spreads out the targets that all began together at start-up.
        let check = now + drift_interval.mul_f64(1.0 + fastrand::f64() / 10.0);
        wake.at.filter(|at| *at < check).map_or(Due::Check(check), Due::Work)
    }
}
