//! What a service with grants supplies, and what objects claim of it.

use std::{
    collections::{BTreeMap, BTreeSet},
    marker::PhantomData,
    sync::Arc,
};

use super::{
    record::{Record, Rewrite, Scope},
    unresolved::{Awaited, Unresolved},
};
use crate::{
    api::{Key, KeySet, digest},
    engine::{
        error::{Failure, Problem, Result},
        kind::{Claims, ClientOf, Target},
        plan::{ChangedKeys, Intent, ResolvedObject},
    },
};

/// A target whose entries are grants. A grant is wholly described by its key: it exists or it does not.
pub trait Grants: Target {
    /// Whether one write adds and removes together, all or nothing.
    const ATOMIC: bool;
    /// How an entry is spelled when it is written, where its key is folded for comparing.
    type Spelling: Clone + Send + Sync;
    type Observed: Send + Sync;

    /// With `changed_keys`, other entries may be left out.
    fn read(
        &self,
        client: &ClientOf<Self>,
        changed_keys: Option<&ChangedKeys>,
    ) -> impl Future<Output = Result<Reading<Self::Observed>>> + Send;
    fn contains(remote: &Self::Observed, key: &Key) -> bool;
    fn entries(remote: &Self::Observed) -> Vec<Key>;
    fn describe(key: &Key) -> String;

    fn write(
        &self,
        client: &ClientOf<Self>,
        remote: &Self::Observed,
        add: &[(&Key, &Self::Spelling)],
        remove: &[&Key],
    ) -> impl Future<Output = Result<Reply<Self::Observed>, Failure>> + Send;

    /// Whether removing this entry widens access.
    fn restricts(_key: &Key) -> bool {
        false
    }

    /// Who gets the grant.
    fn grantee(key: &Key) -> Option<String> {
        key.parts().pop()
    }

    /// What the start of a [`Scope`] is compared with.
    fn scope_path(key: &Key) -> Key {
        key.clone()
    }

    /// Refuses a scope that no object may hold, given all entries under it, also those outside its bounds.
    fn check_scope<'a>(_: &Self::Observed, _: &Scope, _entries: impl Iterator<Item = &'a Key>) -> Result<()> {
        Ok(())
    }

    /// Where the service may store another entry than it was sent, as for an alias: what the two have in common. Such a
    /// service is atomic, guards writes with an etag, reads all entries, and replies with what it stored.
    fn rewrite_group(_key: &Key) -> Option<Key> {
        None
    }
}

/// The response to a write that was not refused as a whole.
pub enum Reply<R> {
    /// These entries failed by themselves. All others succeeded.
    Failed(BTreeMap<Key, Failure>),
    /// All succeeded, and the target is now this.
    Stored(R),
}

pub struct Claim<S> {
    pub entries: Vec<(Key, S)>,
    /// Makes the claim authoritative.
    pub scope: Option<Scope>,
    /// The declared entries that the service stores as others. `entries` has those in their place.
    pub(super) rewrites: Vec<Rewrite>,
    pub(super) unresolved: Option<Box<Unresolved>>,
}

impl<S> Claim<S> {
    pub fn of(mut entries: Vec<(Key, S)>) -> Self {
        entries.shrink_to_fit();
        Self { entries, scope: None, rewrites: Vec::new(), unresolved: None }
    }

    pub fn authoritative(entries: Vec<(Key, S)>, scope: Scope) -> Self {
        Self { scope: Some(scope), ..Self::of(entries) }
    }

    /// For a claim that is not complete, since some references have no value.
    pub fn awaiting(self, awaited: impl Awaited + 'static) -> Self {
        let unresolved = Unresolved { awaited: Some(Arc::new(awaited)), ..Unresolved::default() };
        Self { unresolved: Some(Box::new(unresolved)), ..self }
    }

    pub(super) fn awaited(&self) -> Option<&dyn Awaited> {
        self.unresolved.as_ref()?.awaited.as_deref()
    }

    pub(super) fn is_unconfirmed(&self, key: &Key) -> bool {
        self.unresolved.as_ref().is_some_and(|unresolved| unresolved.unconfirmed.contains(key))
    }

    pub(super) fn declares(&self, key: &Key) -> bool {
        self.entries.iter().any(|(declared, _)| declared == key) || self.rewrites.iter().any(|it| it.declared == *key)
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

pub struct GrantStrategy<T>(PhantomData<T>);

pub type Member<T> = ResolvedObject<GrantStrategy<T>>;

impl<T: Grants> Claims for GrantStrategy<T> {
    const ADOPTS: bool = false;
    const HAS_OUTPUTS: bool = false;
    type Target = T;
    type Claim = Claim<T::Spelling>;

    fn entries(claim: &Self::Claim) -> Option<Vec<&Key>> {
        claim.scope.is_none().then(|| claim.entries.iter().map(|(key, _)| key).collect())
    }

    fn monopoly(claim: &Self::Claim) -> Option<&Key> {
        claim.scope.as_ref().map(Scope::key)
    }

    fn concerns_all(record: &KeySet) -> bool {
        Record(record).has_doubts()
    }

    fn covers(claim: &Self::Claim, record: &KeySet) -> bool {
        let mut declared: BTreeSet<_> = claim.entries.iter().map(|(key, _)| key).collect();
        let rewrites: BTreeMap<_, _> = Record(record).rewrites().collect();
        declared.extend(claim.entries.iter().filter_map(|(key, _)| rewrites.get(&digest(key.as_str()))));
        Record(record).entries().all(|key| declared.contains(key))
    }

    fn count(record: &KeySet) -> usize {
        Record(record).entries().count().saturating_sub(Record(record).rewrites().count())
    }

    fn share_keys(claim: &mut Self::Claim, record: &KeySet) {
        for (key, _) in &mut claim.entries {
            record.get(key).into_iter().for_each(|same| *key = same.clone());
        }
    }

    fn limited_to(mut claim: Self::Claim, confirmed: impl FnOnce() -> Result<Self::Claim>) -> Result<Self::Claim> {
        let confirmed: BTreeSet<_> = confirmed()?.entries.into_iter().map(|(key, _)| key).collect();
        let others = claim.entries.iter().map(|(key, _)| key).filter(|key| !confirmed.contains(key));
        claim.unresolved.get_or_insert_default().unconfirmed = others.cloned().collect();
        Ok(claim)
    }
}

impl<T: Grants> Member<T> {
    pub(super) fn record(&self) -> Record<'_> {
        Record(&self.status.claimed)
    }

    /// The entries on its record that it no longer wants.
    pub(super) fn given_up(&self) -> impl Iterator<Item = &Key> {
        self.record().entries().filter(|key| match &self.intent {
            Intent::Manage(claim) => !claim.declares(key) && !self.may_replace(claim, key),
            Intent::Delete | Intent::Expire(_) => true,
            _ => false,
        })
    }

    /// The entries on its record that it no longer declares, but that an unresolved reference may have replaced.
    pub(super) fn undecided(&self) -> impl Iterator<Item = &Key> {
        let claim = self.declared().filter(|claim| claim.awaited().is_some());
        claim.into_iter().flat_map(|claim| {
            self.record().entries().filter(|key| !claim.declares(key) && self.may_replace(claim, key))
        })
    }

    fn may_replace(&self, claim: &Claim<T::Spelling>, key: &Key) -> bool {
        let dropped = || Vec::from_iter(self.dropped_references().map(|reference| &*reference.value));
        claim.awaited().is_some_and(|awaited| awaited.may_replace(key, &dropped()))
    }
}
