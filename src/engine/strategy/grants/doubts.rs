//! Writes whose result was never seen, on a service that may store another entry than it was sent.
//!
//! Such a write may have left a grant that is on no record. Nothing is revoked on a guess: the object stalls, and names
//! the entries that have appeared since.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, HashMap, HashSet},
};

use super::{
    record::{Before, Record, Scope},
    scopes,
    target::{GrantStrategy, Grants, Member},
};
use crate::{
    api::{Action, ConditionType, Key, Reason},
    engine::{
        error::Problem,
        plan::{Effect, PlanInput, Report, Task, WriteHistory},
    },
};

pub struct Doubts<'a, T: Grants> {
    input: &'a PlanInput<'a, GrantStrategy<T>>,
    remote: &'a T::Observed,
    history: &'a WriteHistory,
    /// The entries that exist, by group.
    groups: OnceCell<HashMap<Key, Vec<Existing>>>,
}

struct Existing {
    key: Key,
    hash: String,
    is_claimed: bool,
}

impl<'a, T: Grants> Doubts<'a, T> {
    pub fn new(input: &'a PlanInput<'a, GrantStrategy<T>>, remote: &'a T::Observed, history: &'a WriteHistory) -> Self {
        Self { input, remote, history, groups: OnceCell::new() }
    }

    /// Why an object cannot let go of this entry.
    pub fn problem(&self, object: &Member<T>, key: &Key) -> Option<Problem> {
        let group = self.group_if_unseen(key)?;
        self.stall(key, &group, &object.record().before(&group)?)
    }

    /// Keeps on record what the groups were like, for as long as a write to one of them is unaccounted for.
    pub fn report(&self, object: &Member<T>, is_being_added: impl Fn(&Key) -> bool, report: &mut Report) {
        let mut doubts = BTreeMap::new();
        let entries: Vec<_> = Record(&report.record).entries().cloned().collect();
        for (key, group) in entries.iter().filter_map(|key| Some((key, self.group_if_unseen(key)?))) {
            let refusal = self.history.of(self.input.provider).refusal(&Task::whole(key, Action::Create));
            let was_swallowed = refusal.is_some_and(|it| it.backoff.problem.reason == Reason::NotConverging);
            let present = || self.existing(&group).map(|it| it.hash.clone());
            let before = match object.record().before(&group) {
                // One that has gone and comes back may be the work of a later write.
                Some(before) => Before(present().filter(|hash| before.0.contains(hash)).collect()),
                // An account was renamed, or an earlier release wrote this. Any entry could be the one.
                None if was_swallowed || (object.records(key) && is_not_converging(object)) => Before::default(),
                // The repair of an entry that has been seen as declared needs no record.
                None if is_being_added(key) && !object.is_at_rest() => Before(present().collect()),
                None => continue,
            };
            let stall = self.stall(key, &group, &before);
            let may_land = is_being_added(key) || self.history.unsettled_until(key, self.input.now).is_some();
            // The etag of a removal that is acknowledged shows that the read was not stale.
            let is_leaving = object.given_up().any(|it| it == key);
            if may_land || is_leaving || was_swallowed || stall.is_some() {
                doubts.insert(group, before);
            }
            if let Some(stall) = stall.filter(|_| was_swallowed) {
                report.state = stall.into();
            }
        }
        report.record.extend(doubts.iter().map(|(group, before)| before.key(group)));
    }

    /// `None` if the entry is known to have been stored as it is.
    fn group_if_unseen(&self, key: &Key) -> Option<Key> {
        let is_seen = T::contains(self.remote, key) || self.effect(key) == Some(Effect::Added);
        (!is_seen).then(|| T::rewrite_group(key)).flatten()
    }

    fn effect(&self, key: &Key) -> Option<Effect> {
        self.history.written(key, self.input.now).map(|written| written.effect)
    }

    fn stall(&self, key: &Key, group: &Key, before: &Before) -> Option<Problem> {
        let candidates = self.existing(group).filter(|it| !it.is_claimed && !before.0.contains(&it.hash));
        let candidates: Vec<_> = candidates.map(|it| T::describe(&it.key)).collect();
        let message = format!(
            "{}: {} may have been stored under another name, and nothing is revoked on a guess. Declare the right one \
             in an object or remove it by hand; deletionPolicy: Orphan leaves it. The candidates: {}.",
            self.input.target,
            T::describe(key),
            candidates.join("; "),
        );
        (!candidates.is_empty()).then(|| Problem::new(Reason::NotConverging, message))
    }

    fn existing(&self, group: &Key) -> impl Iterator<Item = &Existing> {
        let groups = self.groups.get_or_init(|| {
            let mut all = T::entries(self.remote);
            all.retain(|key| !matches!(self.effect(key), Some(Effect::Removed | Effect::RemovedEarly)));
            let unclaimed: HashSet<_> =
                scopes::unclaimed(self.input.objects, &all, &Scope::everything()).into_iter().collect();
            let mut groups = HashMap::<_, Vec<_>>::new();
            for (group, key) in all.into_iter().filter_map(|key| Some((T::rewrite_group(&key)?, key))) {
                let (hash, is_claimed) = (Before::hash(&key), !unclaimed.contains(&key));
                groups.entry(group).or_default().push(Existing { key, hash, is_claimed });
            }
            groups
        });
        groups.get(group).into_iter().flatten()
    }
}

fn is_not_converging<T: Grants>(object: &Member<T>) -> bool {
    let ready = object.status.common.condition(ConditionType::Ready);
    ready.is_some_and(|ready| ready.reason == Reason::NotConverging.to_string())
}
