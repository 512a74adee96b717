//! Grants: an entry lives while any permitted object declares it. An authoritative object also removes the entries in
//! its scope that nobody declares.

mod apply;
mod authority;
mod contest;
mod plan;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, marker::PhantomData};

pub use self::authority::Scope;
use super::{
    Failure, Focus, Problem, Result, Target,
    contract::ClientOf,
    memory::Memory,
    plan::{Change, Entries, Model, Outcome, Plan, Scene},
};
use crate::api::Key;

/// A target whose entries are grants. A grant is wholly described by its key: it exists or it does not.
pub trait Grants: Target {
    /// Whether one write adds and removes together, all or nothing.
    const ATOMIC: bool;
    /// How an entry is spelled when it is written, where its key is folded for comparing.
    type Spelling: Clone + Send + Sync;
    type Remote: Send + Sync;

    /// With a `focus`, other entries may be left out.
    fn read(
        &self,
        client: &ClientOf<Self>,
        focus: Option<&Focus>,
    ) -> impl Future<Output = Result<Reading<Self::Remote>>> + Send;
    fn contains(remote: &Self::Remote, key: &Key) -> bool;
    fn entries(remote: &Self::Remote) -> Vec<Key>;
    fn describe(key: &Key) -> String;

    /// Returns the entries that failed by themselves; all others succeeded.
    fn write(
        &self,
        client: &ClientOf<Self>,
        remote: &Self::Remote,
        add: &[(&Key, &Self::Spelling)],
        remove: &[&Key],
    ) -> impl Future<Output = Result<BTreeMap<Key, Failure>, Failure>> + Send;

    /// Whether removing this entry widens access.
    fn restricts(_key: &Key) -> bool {
        false
    }
}

pub struct Claim<S> {
    pub entries: Vec<(Key, S)>,
    /// Makes the claim authoritative.
    pub scope: Option<Scope>,
}

impl<S> Claim<S> {
    pub fn of(entries: Vec<(Key, S)>) -> Self {
        Self { entries, scope: None }
    }

    fn declares(&self, key: &Key) -> bool {
        self.entries.iter().any(|(declared, _)| declared == key)
    }
}

pub enum Reading<R> {
    Found(R),
    /// The thing that the grants are on does not exist, and so neither do they.
    ParentGone(Problem),
}

pub enum Edit<S> {
    Add(S),
    /// `after` are the entries that replace this one, and go first.
    Remove {
        after: Vec<Key>,
    },
}

pub struct Shared<T>(PhantomData<T>);

impl<T: Grants> Model for Shared<T> {
    const ADOPTS: bool = false;
    const ENTRIES: Entries = Entries::Grants;
    type Target = T;
    type Claim = Claim<T::Spelling>;
    type Observation = Reading<T::Remote>;
    type Payload = Edit<T::Spelling>;

    fn entries(claim: &Self::Claim) -> Option<Vec<&Key>> {
        claim.scope.is_none().then(|| claim.entries.iter().map(|(key, _)| key).collect())
    }

    fn describe(_: &T, key: &Key) -> String {
        T::describe(key)
    }

    fn monopoly(claim: &Self::Claim) -> Option<&Key> {
        claim.scope.as_ref().map(Scope::key)
    }

    async fn observe(scene: &Scene<'_, Self>, client: &ClientOf<T>, _: &mut Memory) -> Result<Self::Observation> {
        scene.target.read(client, scene.focus).await
    }

    fn plan(scene: &Scene<'_, Self>, observed: &Self::Observation, memory: &Memory) -> Plan<Self::Payload> {
        plan::plan(scene, observed, memory)
    }

    async fn apply(
        scene: &Scene<'_, Self>,
        client: &ClientOf<T>,
        observed: &Self::Observation,
        changes: &[Change<Self::Payload>],
    ) -> Vec<Outcome> {
        match observed {
            Reading::Found(remote) => apply::apply(scene.target, client, remote, changes).await,
            Reading::ParentGone(_) => vec![Outcome::Skipped; changes.len()],
        }
    }
}
