//! What the steps of a pass share.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{sync::watch, time::Instant};

use crate::{
    api::KeySet,
    engine::{
        kind::{ClientOf, Kind, Provider, ProviderOf},
        kube::{TenantSecrets, Uid},
        plan::{ChangedKeys, Plan, PlanInput, ResolvedObject, Wake},
        run::{
            barrier::WatchBarrier,
            engine::Engine,
            index::{Index, View},
            kinds::Hidden,
            priority::Priority,
            providers::{Outage, Providers},
            target_state::TargetState,
            targets::TargetId,
        },
        strategy::{self, Strategy},
    },
};

/// For objects that have no provider to say how often.
const DEFAULT_DRIFT_INTERVAL: Duration = Duration::from_mins(5);
/// One revocation takes two passes: the one that it finds running, and its own.
const MOST_TIMES_GIVEN_WAY: u8 = 2;

/// Runs all kinds that share a type of target.
pub struct Controller<S: Strategy> {
    pub engine: Arc<Engine>,
    pub kinds: Vec<(Arc<dyn Kind<S>>, WatchBarrier)>,
    pub index: Mutex<Index<S>>,
}

pub struct Pass<'a, S: Strategy> {
    pub(super) controller: &'a Controller<S>,
    pub(super) id: TargetId,
    pub(super) target: Option<S::Target>,
    /// The target, as `status.target` has it.
    pub(super) name: Option<Arc<str>>,
    pub(super) objects: Vec<ResolvedObject<S>>,
    pub(super) changed_keys: Option<ChangedKeys>,
    /// How many members the target has, whether or not they are in view.
    pub(super) size: usize,
    pub(super) hidden: Option<Hidden>,
    pub(super) missing_kind: Option<&'static str>,
    pub(super) providers: Providers<ProviderOf<S>>,
    pub(super) secrets: TenantSecrets,
    pub(super) state: Box<TargetState<ProviderOf<S>>>,
    pub(super) drift_interval: Duration,
    pub(super) began: Instant,
    /// It is sent anew for each revocation that comes to wait for this pass.
    pub(super) priority: watch::Receiver<Priority>,
    pub(super) wake: Wake,
    pub(super) tally: Tally,
}

/// What a pass has done so far.
#[derive(Default)]
pub struct Tally {
    /// They replace those of the last pass when this one ends, so a target that is no longer read has none.
    pub outages: Vec<(Arc<str>, Outage)>,
    /// For each object whose write is being tried again, how often it has failed.
    pub retried: BTreeMap<Uid, u32>,
    /// By index, the earlier record of each object whose record has been written.
    pub earlier_records: BTreeMap<usize, KeySet>,
    /// A write has been stored, or an object has been set aside for the first time.
    pub has_progressed: bool,
    pub has_written: bool,
    pub has_repaired: bool,
    /// Bulk work was left to the next pass for the sake of a revocation.
    pub has_given_way: bool,
}

/// One provider's read of the target.
pub struct Read<'a, S: Strategy> {
    pub target: &'a S::Target,
    pub provider: Arc<str>,
    pub client: Arc<ClientOf<S::Target>>,
    pub observed: S::Observation,
}

impl<'a, S: Strategy> Pass<'a, S> {
    pub fn new(controller: &'a Controller<S>, id: TargetId, name: Option<Arc<str>>, view: View<S>) -> Self {
        let View { target, objects, changed_keys, size, hidden, providers, secrets, state, priority } = view;
        let in_use: BTreeSet<_> = objects.iter().map(|object| object.provider()).collect();
        let intervals = in_use.into_iter().filter_map(|name| Some(providers.spec(name).ok()?.drift_interval()));
        Self {
            drift_interval: intervals.min().unwrap_or(DEFAULT_DRIFT_INTERVAL),
            controller,
            id,
            target,
            name,
            objects,
            changed_keys,
            size,
            hidden,
            missing_kind: None,
            providers,
            secrets,
            state,
            began: Instant::now(),
            priority,
            wake: Wake::default(),
            tally: Tally::default(),
        }
    }

    pub(super) fn budget(&self) -> usize {
        self.controller.engine.settings.pass_budget
    }

    /// What is less urgent gets this much of a pass, so that a steady stream of urgent work cannot starve it.
    pub(super) fn least_budget(&self) -> usize {
        self.budget().div_ceil(10)
    }

    pub(super) fn is_large(&self) -> bool {
        self.size > self.budget()
    }

    /// Whether bulk work may get nothing at all of this pass, for the sake of a revocation.
    pub(super) fn may_give_way(&self) -> bool {
        self.is_large() && self.state.times_given_way < MOST_TIMES_GIVEN_WAY
    }

    pub(super) fn input<'s>(&'s self, target: &'s S::Target, provider: &'s str) -> PlanInput<'s, S> {
        PlanInput {
            target,
            provider,
            objects: &self.objects,
            changed_keys: self.changed_keys.as_ref(),
            missing_kind: self.missing_kind,
            secrets: &self.secrets,
            cluster_name: &self.controller.engine.settings.cluster_name,
            now: Instant::now(),
            clock: self.controller.engine.cluster.now(),
        }
    }

    pub(super) fn plan(&self, read: &Read<'_, S>) -> Plan<S::Payload> {
        strategy::plan(&self.input(read.target, &read.provider), &read.observed, &self.state.history)
    }
}
