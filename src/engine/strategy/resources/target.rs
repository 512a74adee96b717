//! What a service with whole resources supplies, and what objects claim of it.

use std::{
    collections::BTreeSet,
    marker::PhantomData,
    sync::{Arc, OnceLock},
};

use futures::{StreamExt, stream};
use secrecy::SecretString;
use serde_json::Value;

use super::{
    passwords::{
        secret::{SecretTexts, Seen, SetPassword},
        state::Rotation,
    },
    record::entry_of,
    secret_outputs::store::Label,
    step::{Holding, MapKey, Step},
};
use crate::{
    api::{Action, Key, KeySet, LocalSecretKeyRef, Operation, Outputs, Reason},
    engine::{
        error::{Failure, Problem, Result},
        kind::{Claims, ClientOf, Target},
        kube::SecretData,
        plan::{LaterUpdate, Outcome, ResolvedObject},
    },
};

/// How many calls one pass has in flight, where each entry needs its own.
pub const CALLS_AT_ONCE: usize = 8;

/// A target whose entries are whole resources: a single one, or a collection. This trait does the I/O.
pub trait Resources: Target {
    type Desired: Desired<Self>;
    type Observed: Send + Sync;
    /// One update, ready to send.
    type Patch: Send + Sync;

    /// `keys` are all the entries that objects want or have on record.
    fn read(
        &self,
        client: &ClientOf<Self>,
        keys: &BTreeSet<Key>,
        desired: &[&Self::Desired],
    ) -> impl Future<Output = Result<Self::Observed>> + Send;

    /// Adds to a read the resources that can be found only by their holder's mark or record.
    fn search(
        &self,
        _client: &ClientOf<Self>,
        _observed: &mut Self::Observed,
        _searches: impl Iterator<Item = Search> + Send,
    ) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }

    /// Whether a write to this entry has to wait for an operation on something else.
    fn is_locked(&self, _observed: &Self::Observed, _key: &Key) -> bool {
        false
    }

    fn entry(&self, observed: &Self::Observed, key: &Key) -> Entry;

    /// Returns one outcome for each write, in order. No two writes are to the same entry.
    fn write(
        &self,
        client: &ClientOf<Self>,
        observed: &Self::Observed,
        writes: &[Write<'_, Self>],
    ) -> impl Future<Output = Vec<Outcome>> + Send;

    /// A long operation on one entry, and how it stands. `None` if the service knows of none.
    fn operation(
        &self,
        _client: &ClientOf<Self>,
        _key: &Key,
        _sought: Sought<'_, Self>,
    ) -> impl Future<Output = Result<Option<(Operation, Progress)>>> + Send {
        async { Ok(None) }
    }

    /// The name under which an audit finds the grants in or on a resource, if it can have any.
    fn grants_at(&self, _key: &Key) -> Option<String> {
        None
    }

    /// What messages call an entry.
    fn describe(&self, _key: &Key) -> String {
        self.to_string()
    }

    /// What an entry's Secret says that it was made for. No two entries have the same.
    fn name_in_secret(&self, key: &Key) -> String {
        self.describe(key)
    }

    /// For [`SecretSource::Read`]. No error may quote the result.
    fn secret_outputs(&self, _client: &ClientOf<Self>, _key: &Key) -> impl Future<Output = Result<SecretData>> + Send {
        async { Ok(SecretData::new()) }
    }
}

/// What is known of one object's resource, where the service picks its name.
pub struct Search {
    pub key: Key,
    pub mark: String,
    /// Of the resource that the object has created or held.
    pub id: Option<String>,
}

/// A spec, checked and normalised. Its methods are pure.
pub trait Desired<T: Resources>: Send + Sync {
    fn creation(&self, target: &T) -> Creation;

    /// The updates that would bring the resource in line, in the order in which to send them; none if it is absent.
    /// Fails if the read shows that the spec cannot work.
    fn diff(&self, observed: &T::Observed, holding: &Holding<'_>) -> Result<Vec<Step<T::Patch>>>;

    /// Its name, where the service allows no two resources for which this is the same.
    fn collides_as(&self) -> Option<String> {
        None
    }

    /// The grants that it declares at [`Resources::grants_at`].
    fn grants(&self, _target: &T) -> Vec<Key> {
        Vec::new()
    }

    /// The map keys that it sets.
    fn owned_keys(&self) -> Vec<MapKey>;

    /// The Secret whose value goes with every create and update. It cannot be read back, so its version is recorded.
    fn secret(&self) -> Option<&LocalSecretKeyRef> {
        None
    }

    /// Whether the Secret goes with the create alone, and is not needed afterwards.
    fn uses_secret_once(&self) -> bool {
        false
    }

    fn secret_source(&self) -> SecretSource {
        SecretSource::Password
    }

    /// What `writeOutputsTo.secret` holds beside the password, while the entry `key` has that.
    fn secret_texts(&self, _observed: &T::Observed, _key: &Key, _password: &str) -> Result<SecretTexts> {
        Ok(SecretTexts::new())
    }

    /// For a password that is generated, which it is if there is no [`Self::secret`].
    fn rotation(&self) -> Rotation {
        Rotation::default()
    }

    /// Whether others may build on the resource as it is.
    fn is_fit_to_refer_to(&self, _remote: &T::Observed) -> bool {
        true
    }

    /// Another entry that could have a password of the same login.
    fn spare_entry(&self) -> Option<&Key> {
        None
    }

    /// The spare entry, if the spec has an overlap. It holds that too, so that two passwords can work at once.
    fn second_entry(&self) -> Option<&Key> {
        self.spare_entry().filter(|_| self.rotation().overlap.is_some())
    }

    /// Whether the service picks the name, so that a repeated create would make a second resource.
    fn is_named_by_service(&self) -> bool {
        false
    }

    /// Whether the service would refuse a second create, or take no harm from it.
    fn is_safe_to_repeat(&self) -> bool {
        !self.is_named_by_service()
    }

    /// See [`HeldBy::Everyone`](crate::engine::HeldBy::Everyone).
    fn is_shared(&self) -> bool {
        false
    }
}

/// Where the contents of `writeOutputsTo.secret` come from.
#[derive(Clone, Copy, PartialEq)]
pub enum SecretSource {
    /// Moorline sends a password to the service.
    Password,
    /// The service gives them whenever it is asked.
    Read,
    /// The service gives them once, in its response to the create. It picks the id, which is a key for a deletion.
    Creation,
}

pub struct Creation {
    /// Everything that goes into creating the resource. Its hash, which is stored, tells one attempt from another.
    pub body: Value,
    /// What to show in its place, where the body may hold a secret.
    pub shown: Option<Value>,
    /// The updates that a create leaves for later.
    pub later_updates: Vec<LaterUpdate>,
    /// The declared keys that stand for what a create leaves for later, and so do not go on record with it.
    pub later_keys: Vec<MapKey>,
    /// As `later_keys`, but for what is not done again if it was done to an earlier resource.
    pub once_keys: Vec<MapKey>,
}

impl From<Value> for Creation {
    fn from(body: Value) -> Self {
        Self { body, shown: None, later_updates: Vec::new(), later_keys: Vec::new(), once_keys: Vec::new() }
    }
}

/// What a read shows of one resource.
pub enum Entry {
    Absent,
    /// Nothing can be done about this one, as when the read does not tell whether it exists.
    Unreadable(Problem),
    Present(Existing),
}

impl From<Option<Existing>> for Entry {
    fn from(found: Option<Existing>) -> Self {
        found.map_or(Self::Absent, Self::Present)
    }
}

#[derive(Default)]
pub struct Existing {
    /// What tells it from an earlier or later resource of the same name.
    pub id: String,
    pub owner: Option<String>,
    pub phase: Phase,
    pub outputs: Outputs,
    /// The outputs that others refer to. An object gives them only for a resource that it observes or holds, and
    /// not while it is still creating it.
    pub for_referrers: Outputs,
    /// How the holder's operation stands, where the read tells that and there is nothing to poll.
    pub progress: Option<Progress>,
    /// Where a deletion removes only the holder's map keys, those that the resource has.
    pub map_keys: Option<Vec<MapKey>>,
    /// Why the service may keep it after a deletion has done all that it can.
    pub outlasts_deletion: Option<&'static str>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Phase {
    #[default]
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

/// Which operation to look for.
pub enum Sought<'a, T: Resources> {
    Saved(&'a Operation),
    /// The one that made the resource busy or broken, for when its name was never saved.
    CauseOf(&'a T::Observed),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    Running,
    Succeeded,
    /// With a reason that waits, the change is sent again after a pause; with any other, not until it differs.
    Failed(Problem),
    /// The service no longer knows the operation; the resource's own state has to tell.
    Forgotten,
}

impl Progress {
    pub fn failed(words: &str) -> Self {
        Self::Failed(Problem::new(Reason::OperationFailed, words))
    }

    /// For a cause that may pass, such as a resource that is still in use.
    pub fn failed_for_now(words: &str) -> Self {
        Self::Failed(Problem::retrying(words))
    }
}

pub enum Request<T: Resources> {
    Create { desired: Arc<T::Desired>, mark: String },
    Update(T::Patch),
    Delete { record: KeySet, allows_data_loss: bool },
}

/// What it takes to carry out one change.
pub enum Payload<T: Resources> {
    /// It is sent only if `guard` is as the plan saw it.
    Request {
        request: Request<T>,
        guard: Option<Seen>,
    },
    /// `given` is the part of the receipt that stands for a password which is not generated.
    Password {
        request: Request<T>,
        desired: Arc<T::Desired>,
        set: Box<SetPassword>,
        given: String,
    },
    /// Fills this Secret with what [`Resources::secret_outputs`] gives.
    FillSecret(Arc<str>, Box<Label>),
    DeleteSecret(Arc<str>),
}

impl<T: Resources> Payload<T> {
    pub fn request(&self) -> Option<&Request<T>> {
        match self {
            Self::Request { request, .. } | Self::Password { request, .. } => Some(request),
            Self::FillSecret(..) | Self::DeleteSecret(_) => None,
        }
    }
}

impl<T: Resources> From<Request<T>> for Payload<T> {
    fn from(request: Request<T>) -> Self {
        Self::Request { request, guard: None }
    }
}

pub struct Write<'a, T: Resources> {
    pub key: &'a Key,
    pub request: &'a Request<T>,
    pub secret: Option<SecretString>,
    /// Where a create leaves the secret that it was given, for [`SecretSource::Creation`].
    pub given: OnceLock<SecretData>,
}

/// For a service that has no batches.
pub async fn side_by_side<'a, T: Resources, F: Future<Output = Result<Outcome, Failure>>>(
    writes: &'a [Write<'a, T>],
    send: impl Fn(&'a Write<'a, T>) -> F,
) -> Vec<Outcome> {
    at_once(writes.iter().map(send).collect()).await.into_iter().map(Outcome::from).collect()
}

/// The results, in order. A slow call takes up one place, and keeps no other from starting.
pub async fn at_once<F: Future>(calls: Vec<F>) -> Vec<F::Output> {
    let mut numbered = Vec::new();
    for (index, call) in calls.into_iter().enumerate() {
        numbered.push(async move { (index, call.await) });
    }
    let mut results: Vec<_> = stream::iter(numbered).buffer_unordered(CALLS_AT_ONCE).collect().await;
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

pub struct Claim<D> {
    pub key: Key,
    pub desired: Arc<D>,
}

pub struct ResourceStrategy<T>(PhantomData<T>);

pub type Member<T> = ResolvedObject<ResourceStrategy<T>>;

impl<T: Resources> Claims for ResourceStrategy<T> {
    const ADOPTS: bool = true;
    type Target = T;
    type Claim = Claim<T::Desired>;

    fn entries(claim: &Self::Claim) -> Option<Vec<&Key>> {
        Some([&claim.key].into_iter().chain(claim.desired.second_entry()).collect())
    }

    fn spare_entry(claim: &Self::Claim) -> Option<&Key> {
        claim.desired.spare_entry()
    }

    fn monopoly(claim: &Self::Claim) -> Option<&Key> {
        (!claim.desired.is_shared()).then_some(&claim.key)
    }

    fn collides_as(claim: &Self::Claim) -> Option<String> {
        claim.desired.collides_as()
    }

    fn moved_from(claim: &Self::Claim, record: &KeySet) -> Option<Key> {
        entry_of(record).filter(|entry| *entry != claim.key)
    }

    fn secret(claim: &Self::Claim) -> Option<&LocalSecretKeyRef> {
        claim.desired.secret()
    }
}
