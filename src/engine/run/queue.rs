//! The one queue of targets. It says which is next, and how many may run at once.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Bound::{Excluded, Unbounded},
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    time::{Instant, timeout_at},
};

use super::priority::Priority;

/// Past this many passes, only a share that has none running may start one, or a provider that has few. So no number of
/// providers that hang can stop another.
const MOST_WORKERS: usize = 64;
const LEAST_WORKERS_PER_PROVIDER: usize = 8;

/// One target of one controller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Job {
    pub controller: usize,
    pub target: u64,
}

#[derive(Clone, PartialEq)]
pub struct Due {
    pub at: Instant,
    pub share: Share,
    pub flow: Flow,
}

/// Has workers of its own, which nothing else can use up.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Share {
    pub priority: Priority,
    pub provider: Option<Arc<str>>,
    pub service: &'static str,
}

impl Share {
    fn workers(&self) -> usize {
        match self.priority {
            Priority::Revocation | Priority::Edit => 8,
            Priority::Creation => 16,
            Priority::DriftCheck => 4,
        }
    }
}

/// The flows of a share take turns, so that one tenant's bulk import is not ahead of all that comes after it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Flow {
    pub namespace: Option<Arc<str>>,
    pub controller: usize,
    /// A poll or a retry, and not a change that has just come in.
    pub is_follow_up: bool,
}

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    jobs: BTreeMap<Job, Due>,
    /// Those that are not yet due.
    timers: BTreeSet<(Instant, Job)>,
    shares: BTreeMap<Share, ShareState>,
    running: usize,
}

#[derive(Default)]
struct ShareState {
    due: BTreeMap<Flow, BTreeSet<(Instant, Job)>>,
    last_served: Option<Flow>,
    running: usize,
}

/// The right to run one pass, until it is dropped.
pub struct Worker {
    pub job: Job,
    share: Share,
    queue: Arc<Queue>,
}

impl Queue {
    /// Replaces what was set for this job before.
    pub fn schedule(&self, job: Job, due: Due) {
        let mut state = self.state.lock();
        if state.jobs.get(&job) != Some(&due) {
            state.remove(job);
            state.timers.insert((due.at, job));
            state.jobs.insert(job, due);
            self.changed.notify_one();
        }
    }

    pub fn remove(&self, job: Job) {
        self.state.lock().remove(job);
    }

    /// Waits until a job is due and may run. It is then out of the queue.
    pub async fn next(self: &Arc<Self>) -> Worker {
        loop {
            let timer = {
                let mut state = self.state.lock();
                if let Some((job, share)) = state.take(Instant::now()) {
                    return Worker { job, share, queue: self.clone() };
                }
                state.timers.first().map(|(at, _)| *at)
            };
            match timer {
                Some(at) => _ = timeout_at(at, self.changed.notified()).await,
                None => self.changed.notified().await,
            }
        }
    }
}

impl State {
    fn remove(&mut self, job: Job) {
        let Some(Due { at, share, flow }) = self.jobs.remove(&job) else { return };
        self.timers.remove(&(at, job));
        if let Some(share) = self.shares.get_mut(&share) {
            share.due.get_mut(&flow).map(|jobs| jobs.remove(&(at, job)));
            share.due.extract_if(&flow..=&flow, |_, jobs| jobs.is_empty()).for_each(drop);
        }
    }

    fn take(&mut self, now: Instant) -> Option<(Job, Share)> {
        while let Some((at, job)) = self.timers.first().copied().filter(|(at, _)| *at <= now) {
            self.timers.pop_first();
            let Some(Due { share, flow, .. }) = self.jobs.get(&job).cloned() else { continue };
            self.shares.entry(share).or_default().due.entry(flow).or_default().insert((at, job));
        }
        self.shares.retain(|_, share| share.running > 0 || !share.due.is_empty());
        let waiting = self.shares.iter().filter(|(share, it)| !it.due.is_empty() && self.has_room(share));
        let share = waiting.min_by_key(|(share, it)| (share.priority, it.running))?.0.clone();
        let state = self.shares.get_mut(&share)?;
        let following = state.last_served.as_ref().and_then(|last| state.due.range((Excluded(last), Unbounded)).next());
        let (flow, jobs) = following.or(state.due.first_key_value())?;
        let job = jobs.first()?.1;
        state.last_served = Some(flow.clone());
        self.occupy(&share);
        self.remove(job);
        Some((job, share))
    }

    fn has_room(&self, share: &Share) -> bool {
        let running = self.shares.get(share).map_or(0, |it| it.running);
        let has_few = || {
            let same_provider = self.shares.iter().filter(|(other, _)| other.provider == share.provider);
            same_provider.map(|(_, it)| it.running).sum::<usize>() < LEAST_WORKERS_PER_PROVIDER
        };
        running == 0 || (running < share.workers() && (self.running < MOST_WORKERS || has_few()))
    }

    fn occupy(&mut self, share: &Share) {
        self.shares.entry(share.clone()).or_default().running += 1;
        self.running += 1;
    }

    fn release(&mut self, share: &Share) {
        self.shares.get_mut(share).into_iter().for_each(|share| share.running -= 1);
        self.running -= 1;
    }
}

impl Worker {
    /// Makes the rest of the pass count against this provider's share. Fails if that is full.
    pub fn move_to(&mut self, provider: &Arc<str>) -> bool {
        let share = Share { provider: Some(provider.clone()), ..self.share.clone() };
        let mut state = self.queue.state.lock();
        if share != self.share && state.has_room(&share) {
            state.release(&self.share);
            state.occupy(&share);
            self.share = share.clone();
            self.queue.changed.notify_one();
        }
        share == self.share
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.queue.state.lock().release(&self.share);
        self.queue.changed.notify_one();
    }
}
