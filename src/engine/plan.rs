//! What goes into a plan and what comes out. Planning is pure: the models in `shared`, `exclusive` and `lookup` do it.

use std::{
    collections::{BTreeSet, HashSet},
    fmt::Display,
    sync::Arc,
};

use tokio::time::Instant;

use super::{
    Failure, Focus, Problem, Result, Target,
    claimant::{Claimant, Turn},
    cluster::Event,
    contract::ClientOf,
    memory::Memory,
    object::Object,
    tenant_secrets::TenantSecrets,
};
use crate::api::{Action, Difference, FailedChange, Key, LocalSecretKeyRef, Operation, Outputs, Reason};

/// A way of owning the entries of a target.
pub trait Model: Sized + Send + Sync + 'static {
    /// Whether its kinds have the field `adopt`.
    const ADOPTS: bool;
    const ENTRIES: Entries = Entries::Resources;
    /// Whether a claim can name a Secret.
    const READS_SECRETS: bool = false;
    type Target: Target;
    type Claim: Send + Sync;
    type Observation: Send + Sync;
    /// What `apply` needs to carry out one change.
    type Payload: Send + Sync;

    /// The entries that a claim is about; `None` if it is about the whole target.
    fn entries(claim: &Self::Claim) -> Option<Vec<&Key>>;

    fn observe(
        scene: &Scene<'_, Self>,
        client: &ClientOf<Self::Target>,
        memory: &mut Memory,
    ) -> impl Future<Output = Result<Self::Observation>> + Send;

    fn plan(scene: &Scene<'_, Self>, observed: &Self::Observation, memory: &Memory) -> Plan<Self::Payload>;

    /// Returns one outcome for each change, in order.
    fn apply(
        scene: &Scene<'_, Self>,
        client: &ClientOf<Self::Target>,
        observed: &Self::Observation,
        changes: &[Change<Self::Payload>],
    ) -> impl Future<Output = Vec<Outcome>> + Send;

    /// What messages call an entry.
    fn describe(target: &Self::Target, key: &Key) -> String;

    /// The key at and under which no other object may have a monopoly.
    fn monopoly(claim: &Self::Claim) -> Option<&Key>;

    /// For a forecast: amends an observation by what a change would do, where memory does not tell.
    fn assume(_observed: &mut Self::Observation, _task: &Task) {}

    /// For a forecast: the fields that a new resource would have.
    fn particulars(_target: &Self::Target, _payload: &Self::Payload) -> Vec<Difference> {
        Vec::new()
    }

    fn secret(_claim: &Self::Claim) -> Option<&LocalSecretKeyRef> {
        None
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Entries {
    Grants,
    Resources,
}

/// All claims on a target, seen from one provider.
pub struct Scene<'a, M: Model> {
    pub target: &'a M::Target,
    pub provider: &'a str,
    pub claimants: &'a [Claimant<M>],
    /// If set, only these entries matter, and `claimants` are only those who have a part in them.
    pub focus: Option<&'a Focus>,
    /// A kind that feeds this target, and whose CRD is missing. What its objects would claim is not in view.
    pub unseen: Option<&'static str>,
    pub secrets: &'a TenantSecrets,
    pub cluster_name: &'a str,
    pub now: Instant,
}

impl<'a, M: Model> Scene<'a, M> {
    /// The claimants that this provider acts for in this pass, with their places in `claimants`.
    pub fn acting(&self) -> impl Iterator<Item = (usize, &'a Claimant<M>)> + use<'a, M> {
        let provider = self.provider;
        let acts =
            move |claimant: &Claimant<M>| claimant.turn == Turn::Now && **claimant.object.provider() == *provider;
        self.claimants.iter().enumerate().filter(move |(_, claimant)| acts(claimant))
    }
}

pub struct Plan<P> {
    /// What to say about each claimant, by its place in the scene, if `changes` were not yet made. Some with no news
    /// are left out.
    pub verdicts: Vec<(usize, Verdict)>,
    pub changes: Vec<Change<P>>,
    /// Everything that the read showed as still to do, whether or not it is among `changes`.
    pub open: HashSet<Task>,
    pub wake: Wake,
}

impl<P> Default for Plan<P> {
    fn default() -> Self {
        Self { verdicts: Vec::new(), changes: Vec::new(), open: HashSet::new(), wake: Wake::default() }
    }
}

/// One thing to do to one entry, whatever the value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Task {
    pub key: Key,
    pub action: Action,
    /// Which part an update changes; otherwise empty.
    pub field: String,
}

impl Task {
    pub fn whole(key: &Key, action: Action) -> Self {
        Self { key: key.clone(), action, field: String::new() }
    }
}

pub struct Change<P> {
    pub task: Task,
    /// A hash of the value to write; empty where the key says it all.
    pub fingerprint: String,
    pub payload: P,
    /// The claimants behind it. It is sent only if one of them has its warrant on record.
    pub claimants: Vec<usize>,
    pub differences: Vec<Difference>,
    /// For the removal of an entry that nobody has recorded, the key of the scope that it lies in.
    pub scope: Option<Key>,
    /// For a write that cannot be read back, the key to record once it is acknowledged.
    pub receipt: Option<Key>,
    /// The updates that later passes will send if this one works, each as its field and differences.
    pub sequel: Vec<(String, Vec<Difference>)>,
}

impl<P> Change<P> {
    pub fn new(task: Task, payload: P, claimant: usize, differences: Vec<Difference>) -> Self {
        let (fingerprint, claimants) = (String::new(), vec![claimant]);
        Self { task, fingerprint, payload, claimants, differences, scope: None, receipt: None, sequel: Vec::new() }
    }

    pub fn warrant(&self) -> &Key {
        self.scope.as_ref().unwrap_or(&self.task.key)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Done,
    /// Done, and the new resource has this id.
    Created(String),
    /// Accepted as the long-running operation of this name.
    Running(String),
    Failed(Failure),
    /// In a batch that was rejected without naming a culprit. The two halves are tried apart.
    Suspected(Half),
    /// Not applied, through no fault of its own.
    Skipped,
}

impl Outcome {
    pub fn is_done(&self) -> bool {
        matches!(self, Self::Done | Self::Created(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Half {
    First,
    Second,
}

/// Everything that a pass has to say about one object. Status is derived from this alone.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub state: Problem,
    pub record: BTreeSet<Key>,
    pub pending: Vec<Difference>,
    pub operation: Option<Box<Operation>>,
    pub failed: Vec<FailedChange>,
    pub outputs: Outputs,
    pub handled_request: Option<String>,
    /// Published once the verdict is stored.
    pub events: Vec<Event>,
}

impl Verdict {
    /// Changes the object's state and nothing else.
    pub fn keeping<M: Model>(object: &Object<M>, state: Problem) -> Self {
        let status = &object.status;
        Self {
            state,
            record: status.claimed.clone(),
            pending: status.pending_changes.clone(),
            operation: status.operation.clone(),
            failed: status.failed_changes.clone(),
            outputs: status.remote.clone(),
            handled_request: status.progression.last_handled_requested_at.clone(),
            events: Vec::new(),
        }
    }

    /// Holds nothing. For a deleted object, this lets it go.
    pub fn empty<M: Model>(object: &Object<M>, state: Problem) -> Self {
        let handled = object.status.progression.last_handled_requested_at.as_ref();
        Self {
            state,
            record: BTreeSet::new(),
            pending: Vec::new(),
            operation: None,
            failed: Vec::new(),
            outputs: Outputs::new(),
            handled_request: object.requested_at.as_ref().or(handled).cloned(),
            events: Vec::new(),
        }
    }

    /// Takes on `state` if it needs more attention than the present one.
    pub fn worsen(&mut self, state: Problem) {
        if state.reason.outlook() > self.state.reason.outlook() {
            self.state = state;
        }
    }
}

pub fn in_sync(target: impl Display) -> Problem {
    Problem { reason: Reason::InSync, message: Arc::from(format!("{target} is as declared.")) }
}

pub fn drifted(target: impl Display, differences: &[Difference]) -> Problem {
    let summary = Difference::summary(differences);
    Problem::new(Reason::Drifted, format!("{target} differs ({summary}). Set managementPolicy: Manage to apply this."))
}

/// Why the target needs another pass before its next drift check.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wake {
    pub at: Option<Instant>,
    pub pace: Option<Pace>,
}

/// A wait that grows each time it is asked for in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pace {
    /// Something is under way in the service.
    Poll,
    /// Something failed. This outranks polling, so that a service in trouble is left in peace.
    Retry,
}

impl Wake {
    pub fn by(&mut self, at: Instant) {
        self.at = Some(self.at.map_or(at, |earlier| earlier.min(at)));
    }

    pub fn paced(&mut self, pace: Pace) {
        self.pace = self.pace.max(Some(pace));
    }

    pub fn merge(&mut self, other: Self) {
        other.at.into_iter().for_each(|at| self.by(at));
        self.pace = self.pace.max(other.pace);
    }
}
