//! Whole resources: one object holds each, and only the holder changes or deletes it.

mod ownership;
mod plan;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    marker::PhantomData,
    sync::Arc,
};

use secrecy::SecretString;
use serde_json::Value;

use super::{
    Failure, Problem, Result, Target,
    claimant::Intent,
    cluster::Uid,
    contract::ClientOf,
    memory::Memory,
    plan::{Change, Model, Outcome, Plan, Scene, Task},
};
use crate::api::{self, Action, Difference, Key, LocalSecretKeyRef, Operation, Outputs, Scalar};

/// A target whose entries are whole resources.
pub trait Resources: Target {
    /// Whether a resource can bear an owner mark. One that cannot is held by its id alone.
    const MARKED: bool;
    /// Whether `secret` ever names one.
    const READS_SECRETS: bool = false;
    /// Whether updates and a deletion may go while an operation runs.
    const INTERRUPTIBLE: bool = false;
    /// A spec, checked and normalised.
    type Want: Send + Sync;
    type Remote: Send + Sync;
    /// One update, ready to send.
    type Patch: Send + Sync;

    /// `keys` are all the entries that objects want or have on record.
    fn read(
        &self,
        client: &ClientOf<Self>,
        keys: &BTreeSet<Key>,
        wants: &[&Self::Want],
    ) -> impl Future<Output = Result<Self::Remote>> + Send;
    fn find(remote: &Self::Remote, key: &Key) -> Option<Found>;
    /// The map keys that `want` sets, as (map, key).
    fn map_keys(want: &Self::Want) -> Vec<(&'static str, String)>;
    /// Everything that goes into creating the resource, to tell one attempt from another.
    fn creation(&self, want: &Self::Want) -> Value;
    /// The updates that would bring an existing resource in line, in the order in which to send them.
    fn diff(remote: &Self::Remote, want: &Self::Want, holding: &Holding<'_>) -> Vec<Step<Self::Patch>>;

    /// Returns one answer for each write, in order. No two writes are to the same entry.
    fn write(
        &self,
        client: &ClientOf<Self>,
        remote: &Self::Remote,
        writes: &[Write<'_, Self>],
    ) -> impl Future<Output = Vec<Answer>> + Send;

    /// The creation, less what may hold a secret.
    fn creation_to_show(&self, want: &Self::Want) -> Value {
        self.creation(want)
    }

    /// The updates that a create leaves for later, each as its field and differences.
    fn after_creation(_want: &Self::Want) -> Vec<(String, Vec<Difference>)> {
        Vec::new()
    }

    /// What messages call an entry.
    fn describe(&self, _key: &Key) -> String {
        self.to_string()
    }

    /// Why nothing can be done about this one entry, as when the read does not tell whether it exists.
    fn obstacle(_remote: &Self::Remote, _key: &Key) -> Option<Problem> {
        None
    }

    /// The Secret whose value goes with every create and update. It cannot be read back, so its version is recorded.
    fn secret(_want: &Self::Want) -> Option<&LocalSecretKeyRef> {
        None
    }

    /// Whether a deletion has anything to remove from a resource that exists. It may be only the holder's map keys.
    fn has_remains(_remote: &Self::Remote, _holding: &Holding<'_>) -> bool {
        true
    }

    /// Checks what only the service can tell.
    fn check(_remote: &Self::Remote, _want: &Self::Want) -> Result<()> {
        Ok(())
    }

    fn poll(&self, _client: &ClientOf<Self>, _operation: &str) -> impl Future<Output = Result<Progress>> + Send {
        async { Ok(Progress::Forgotten) }
    }

    /// How an operation stands, where the read tells that and there is nothing to poll.
    fn progress(_remote: &Self::Remote, _key: &Key) -> Option<Progress> {
        None
    }

    /// The operation that made a resource busy or broken, for when its name was never saved.
    fn find_operation(
        &self,
        _client: &ClientOf<Self>,
        _remote: &Self::Remote,
    ) -> impl Future<Output = Result<Option<(String, Action)>>> + Send {
        async { Ok(None) }
    }
}

pub struct Found {
    /// What tells it from an earlier or later resource of the same name.
    pub id: String,
    pub owner: Option<String>,
    pub phase: Phase,
    pub outputs: Outputs,
}

impl Found {
    /// A resource with no id, mark, phases or outputs.
    pub fn plain() -> Self {
        Self { id: String::new(), owner: None, phase: Phase::Steady, outputs: Outputs::new() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    Steady,
    /// In the middle of an operation.
    Busy(Action),
    /// Cannot be updated, only deleted.
    Broken,
    /// Takes no write until someone acts.
    Dormant(Problem),
    /// Belongs to the service, and is never held or written.
    BuiltIn,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    Running,
    Succeeded,
    Failed(String),
    /// The service no longer knows the operation; the resource's own state has to tell.
    Forgotten,
}

/// What the holder has on a resource beside its spec.
pub struct Holding<'a> {
    /// The owner mark to keep on it; `None` when only comparing.
    pub mark: Option<&'a str>,
    pub key: &'a Key,
    /// Whether the Secret has to be written again.
    pub secret_is_outdated: bool,
    /// Whether an operation that the holder began is running.
    pub has_operation: bool,
    record: &'a BTreeSet<Key>,
}

impl<'a> Holding<'a> {
    pub fn new(mark: Option<&'a str>, key: &'a Key, record: &'a BTreeSet<Key>) -> Self {
        Self { mark, key, secret_is_outdated: false, has_operation: false, record }
    }

    /// The keys of `map` that the holder has set at some time. Those that it no longer declares are to be removed.
    pub fn once_set(&self, map: &str) -> Vec<String> {
        self.record.iter().filter_map(|key| key.name_under(self.key, map)).collect()
    }
}

pub struct Step<P> {
    pub field: String,
    fingerprint: String,
    pub differences: Vec<Difference>,
    /// `None` if the service cannot apply these differences.
    pub patch: Option<P>,
    /// The map keys that this step removes, as (map, key). They stay on record until they are gone.
    removes: Vec<(&'static str, String)>,
    /// What a second update of the same field does, where this one only clears the way.
    second_half: Option<Vec<Difference>>,
}

impl<P> Step<P> {
    /// `value` is what is declared for `field`. A step that failed is not repeated until that changes.
    pub fn update(field: impl Into<String>, value: &Value, differences: Vec<Difference>, patch: P) -> Self {
        let fingerprint = api::digest(&value.to_string());
        Self {
            field: field.into(),
            fingerprint,
            differences,
            patch: Some(patch),
            removes: Vec::new(),
            second_half: None,
        }
    }

    pub fn removing(self, removes: Vec<(&'static str, String)>) -> Self {
        Self { removes, ..self }
    }

    pub fn followed_by(self, second_half: Option<Vec<Difference>>) -> Self {
        Self { second_half, ..self }
    }

    pub fn impossible(differences: Vec<Difference>) -> Self {
        Self {
            field: String::new(),
            fingerprint: String::new(),
            differences,
            patch: None,
            removes: Vec::new(),
            second_half: None,
        }
    }
}

pub enum Request<T: Resources> {
    Create { want: Arc<T::Want>, mark: String },
    Update(T::Patch),
    Delete { record: BTreeSet<Key> },
}

pub struct Write<'a, T: Resources> {
    pub key: &'a Key,
    pub request: &'a Request<T>,
    pub secret: Option<SecretString>,
}

pub type Answer = Result<Accepted, Failure>;

#[derive(Clone)]
pub enum Accepted {
    Done,
    /// Made the resource with this id. Where there are no marks, only that tells it from a namesake.
    Created(String),
    /// Goes on as the operation of this name.
    Running(String),
}

pub struct Claim<W> {
    pub key: Key,
    pub want: Arc<W>,
}

pub struct Observation<T: Resources> {
    remote: T::Remote,
    operations: HashMap<Uid, (Operation, Progress)>,
    assumed_gone: Vec<Key>,
}

pub struct Exclusive<T>(PhantomData<T>);

impl<T: Resources> Model for Exclusive<T> {
    const ADOPTS: bool = true;
    const READS_SECRETS: bool = T::READS_SECRETS;
    type Target = T;
    type Claim = Claim<T::Want>;
    type Observation = Observation<T>;
    type Payload = Request<T>;

    fn entries(claim: &Self::Claim) -> Option<Vec<&Key>> {
        Some(vec![&claim.key])
    }

    fn describe(target: &T, key: &Key) -> String {
        target.describe(key)
    }

    fn monopoly(claim: &Self::Claim) -> Option<&Key> {
        Some(&claim.key)
    }

    fn assume(observed: &mut Observation<T>, task: &Task) {
        observed.assumed_gone.extend((task.action == Action::Delete).then(|| task.key.clone()));
    }

    fn particulars(target: &T, request: &Request<T>) -> Vec<Difference> {
        let Request::Create { want, .. } = request else { return Vec::new() };
        leaves("", &target.creation_to_show(want)).into_iter().filter(|leaf| leaf.field != "name").collect()
    }

    async fn observe(scene: &Scene<'_, Self>, client: &ClientOf<T>, memory: &mut Memory) -> Result<Observation<T>> {
        let writers = scene.acting().filter(|(_, each)| matches!(each.intent, Intent::Manage(_) | Intent::Withdraw));
        let holders: Vec<_> = writers.filter_map(|(_, each)| Some((ownership::recorded(each)?, each))).collect();
        let held: HashSet<_> = holders.iter().map(|(key, _)| key).collect();
        // What an earlier holder wrote may have been to an earlier resource.
        let sought = scene.acting().filter_map(|(_, each)| each.claim()).filter(|claim| !held.contains(&claim.key));
        sought.for_each(|claim| memory.discard_receipt(&claim.key));
        let mut operations = HashMap::new();
        // Polling comes first, so that the read shows what a finished operation did.
        for (_, holder) in &holders {
            let object = &holder.object;
            let saved = memory.started.get(&object.id.uid).or(object.status.operation.as_deref()).cloned();
            if let Some(operation) = saved {
                let progress = scene.target.poll(client, &operation.name).await?;
                operations.insert(object.id.uid.clone(), (operation, progress));
            }
        }
        let claims: Vec<_> = scene.acting().filter_map(|(_, claimant)| claimant.claim()).collect();
        let keys = claims.iter().map(|claim| &claim.key).chain(holders.iter().map(|(key, _)| key)).cloned().collect();
        let wants: Vec<_> = claims.iter().map(|claim| &*claim.want).collect();
        let remote = scene.target.read(client, &keys, &wants).await?;
        for (key, holder) in &holders {
            let object = &holder.object;
            if let Some((operation, progress)) = operations.get_mut(&object.id.uid) {
                *progress = T::progress(&remote, key).unwrap_or(progress.clone());
                if *progress == Progress::Succeeded {
                    memory.operation_succeeded(scene.provider, key, operation, tokio::time::Instant::now());
                }
                continue;
            }
            let explained = object.status.failed_changes.iter().any(|failed| failed.action == Action::Create);
            let unexplained = T::find(&remote, key).is_some_and(|found| {
                matches!(found.phase, Phase::Busy(_)) || (found.phase == Phase::Broken && !explained)
            });
            if unexplained && let Some((name, action)) = scene.target.find_operation(client, &remote).await? {
                let progress = scene.target.poll(client, &name).await?;
                let operation = Operation { name, action, field: String::new(), fingerprint: String::new() };
                operations.insert(object.id.uid.clone(), (operation, progress));
            }
        }
        Ok(Observation { remote, operations, assumed_gone: Vec::new() })
    }

    fn plan(scene: &Scene<'_, Self>, observed: &Observation<T>, memory: &Memory) -> Plan<Request<T>> {
        plan::plan(scene, observed, memory)
    }

    async fn apply(
        scene: &Scene<'_, Self>,
        client: &ClientOf<T>,
        observed: &Observation<T>,
        changes: &[Change<Request<T>>],
    ) -> Vec<Outcome> {
        let (mut writes, mut unsent) = (Vec::new(), Vec::new());
        for change in changes {
            let secret = secret_for(scene, change).await;
            unsent.push(secret.as_ref().err().cloned());
            writes.extend(secret.map(|secret| Write { key: &change.task.key, request: &change.payload, secret }));
        }
        let mut answers = scene.target.write(client, &observed.remote, &writes).await.into_iter();
        let outcome =
            |unsent: Option<Problem>| match unsent.map(|problem| Err(problem.into())).or_else(|| answers.next()) {
                Some(Ok(Accepted::Done)) => Outcome::Done,
                Some(Ok(Accepted::Created(id))) => Outcome::Created(id),
                Some(Ok(Accepted::Running(operation))) => Outcome::Running(operation),
                Some(Err(failure)) => Outcome::Failed(failure),
                None => Outcome::Skipped,
            };
        unsent.into_iter().map(outcome).collect()
    }

    fn secret(claim: &Self::Claim) -> Option<&LocalSecretKeyRef> {
        T::secret(&claim.want)
    }
}

fn leaves(path: &str, value: &Value) -> Vec<Difference> {
    match value {
        Value::Object(fields) => {
            let within = |name: &String| if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
            fields.iter().flat_map(|(name, field)| leaves(&within(name), field)).collect()
        }
        _ if value.is_null() || value.as_array().is_some_and(Vec::is_empty) => Vec::new(),
        _ => vec![Difference { field: path.into(), current: None, desired: Some(Scalar::text_of(value)) }],
    }
}

async fn secret_for<T: Resources>(
    scene: &Scene<'_, Exclusive<T>>,
    change: &Change<Request<T>>,
) -> Result<Option<SecretString>> {
    let claimant = change.claimants.first().map(|&place| &scene.claimants[place]);
    match claimant.and_then(|claimant| Some((&claimant.object.id, T::secret(&claimant.claim()?.want)?))) {
        Some((user, reference)) => scene.secrets.read(user, reference).await.map(Some),
        None => Ok(None),
    }
}

/// For a service that has no batches.
pub async fn one_by_one<'a, T: Resources, F: Future<Output = Answer>>(
    writes: &'a [Write<'a, T>],
    send: impl Fn(&'a Request<T>) -> F,
) -> Vec<Answer> {
    let mut answers = Vec::new();
    for write in writes {
        answers.push(send(write.request).await);
    }
    answers
}
