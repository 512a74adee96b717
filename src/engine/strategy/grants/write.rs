//! Sends one batch of grants and removals.

use std::collections::{BTreeMap, HashMap};

use super::{
    doubts::CANDIDATES,
    target::{Edit, Grants, Reply},
};
use crate::{
    api::{Action, Key, Reason},
    engine::{
        error::{Failure, Problem},
        kind::ClientOf,
        plan::{Change, Half, Outcome},
    },
};

type Batch<'a, T> = Vec<&'a Change<Edit<<T as Grants>::Spelling>>>;

/// Adds before it removes, so that an edit never interrupts access.
pub async fn write<T: Grants>(
    target: &T,
    client: &ClientOf<T>,
    remote: &T::Observed,
    changes: &[Change<Edit<T::Spelling>>],
) -> Vec<Outcome> {
    let (adds, mut removals): (Batch<T>, Batch<T>) =
        changes.iter().partition(|change| change.task.action == Action::Create);
    let mut outcomes = HashMap::new();
    let batch = if T::ATOMIC {
        removals.retain(|removal| replacements(removal).all(|key| adds.iter().any(|add| add.task.key == *key)));
        [adds, removals].concat()
    } else {
        outcomes.extend(send(target, client, remote, &adds).await);
        removals.retain(|removal| replacements(removal).all(|key| outcomes.get(key) == Some(&Outcome::Done)));
        removals
    };
    outcomes.extend(send(target, client, remote, &batch).await);
    changes.iter().map(|change| outcomes.remove(&change.task.key).unwrap_or(Outcome::Skipped)).collect()
}

fn replacements<S>(change: &Change<Edit<S>>) -> impl Iterator<Item = &Key> {
    match &change.payload {
        Edit::Remove { after } => after.iter(),
        Edit::Add(_) => [].iter(),
    }
}

async fn send<T: Grants>(
    target: &T,
    client: &ClientOf<T>,
    remote: &T::Observed,
    batch: &Batch<'_, T>,
) -> Vec<(Key, Outcome)> {
    let (mut add, mut remove) = (Vec::new(), Vec::new());
    for change in batch {
        match &change.payload {
            Edit::Add(spelling) => add.push((&change.task.key, spelling)),
            Edit::Remove { .. } => remove.push(&change.task.key),
        }
    }
    if batch.is_empty() {
        return Vec::new();
    }
    let (failed, failure) = match target.write(client, remote, &add, &remove).await {
        Ok(Reply::Failed(failed)) => (failed, None),
        Ok(Reply::Stored(stored)) => {
            let mut found = compare(target, client, remote, &stored, batch).await;
            return batch
                .iter()
                .map(|it| (it.task.key.clone(), found.remove(&it.task.key).unwrap_or(Outcome::Done)))
                .collect();
        }
        Err(failure) => (BTreeMap::new(), Some(failure)),
    };
    let may_be_one_entry = match &failure {
        Some(Failure::Refused(problem)) if batch.len() > 1 && problem.reason == Reason::PermissionDenied => {
            // A right can be limited to some roles. If even a write that changes nothing is denied, it is not that.
            let is_denied = |failure: Failure| failure.problem().reason == Reason::PermissionDenied;
            T::ATOMIC && !target.write(client, remote, &[], &[]).await.is_err_and(is_denied)
        }
        Some(Failure::Refused(problem)) => batch.len() > 1 && !problem.reason.is_outage(),
        _ => false,
    };
    let outcome = |(change, half): (&&Change<_>, Half)| {
        let key = &change.task.key;
        let outcome = match &failure {
            None => failed.get(key).cloned().map_or(Outcome::Done, Outcome::Failed),
            Some(Failure::Blamed(culprits, _)) if !culprits.contains(key) => Outcome::Skipped,
            Some(_) if may_be_one_entry => Outcome::Suspected(half),
            Some(failure) => Outcome::Failed(failure.clone()),
        };
        (key.clone(), outcome)
    };
    batch.iter().zip(Half::split(batch)).map(outcome).collect()
}

/// The outcomes of the additions that the service accepted, but did not store as they were sent.
async fn compare<T: Grants>(
    target: &T,
    client: &ClientOf<T>,
    before: &T::Observed,
    stored: &T::Observed,
    batch: &Batch<'_, T>,
) -> HashMap<Key, Outcome> {
    let mut missing = BTreeMap::<_, Batch<T>>::new();
    for change in batch.iter().filter(|it| it.task.action == Action::Create && !T::contains(stored, &it.task.key)) {
        T::rewrite_group(&change.task.key).into_iter().for_each(|group| missing.entry(group).or_default().push(change));
    }
    let was_sent = |key: &Key| match batch.iter().find(|change| change.task.key == *key) {
        Some(change) => change.task.action == Action::Create,
        None => T::contains(before, key),
    };
    let (mut outcomes, mut unmatched, mut unexplained) = (HashMap::new(), Vec::new(), Vec::new());
    for (group, changes) in missing {
        let alike = T::entries(stored).into_iter().filter(|key| T::rewrite_group(key).as_ref() == Some(&group));
        let (old, new): (Vec<_>, Vec<_>) = alike.partition(was_sent);
        let has_gone = |key: &Key| was_sent(key) && !T::contains(stored, key);
        let was_renamed =
            T::entries(before).iter().any(|it| has_gone(it) && T::rewrite_group(it).as_ref() == Some(&group));
        match (changes.as_slice(), new.as_slice()) {
            // A new entry may be someone else's under its new name.
            (_, [_, ..]) if was_renamed => {
                let unknown = Failure::Unknown(Problem::retrying("the service renamed an entry during the write."));
                outcomes.extend(changes.iter().map(|it| (it.task.key.clone(), Outcome::Failed(unknown.clone()))));
            }
            (_, []) => outcomes.extend(changes.iter().map(|it| (it.task.key.clone(), swallowed::<T>(&old)))),
            ([change], [stored]) => _ = outcomes.insert(change.task.key.clone(), Outcome::StoredAs(stored.clone())),
            _ => {
                unmatched.extend(changes);
                unexplained.extend(new);
            }
        }
    }
    if !unmatched.is_empty() {
        // The etag shows that these are ours, but not which is whose. So they are taken back, and sent apart.
        let undone = target.write(client, stored, &[], &Vec::from_iter(&unexplained)).await;
        let outcome = |half| match &undone {
            Err(failure) => Outcome::Failed(Failure::Unknown(failure.problem().clone().with_reason(Reason::Retrying))),
            Ok(_) if unmatched.len() > 1 => Outcome::Suspected(half),
            Ok(_) => {
                let message = "the service stores it as several entries. Declare each of those instead.";
                Outcome::Failed(Problem::new(Reason::Rejected, message).into())
            }
        };
        outcomes.extend(
            unmatched.iter().zip(Half::split(&unmatched)).map(|(it, half)| (it.task.key.clone(), outcome(half))),
        );
    }
    outcomes
}

fn swallowed<T: Grants>(alike: &[Key]) -> Outcome {
    let candidates = alike.iter().map(T::describe).collect::<Vec<_>>().join("; ");
    let message = match alike {
        [] => "the service accepted this, but stored nothing. Check that what it names exists.".to_owned(),
        _ => format!(
            "the service accepted this, but stored nothing new. It may be another name for an entry that is there \
             already, which this object will not revoke. Declare that one instead. {CANDIDATES}{candidates}."
        ),
    };
    Outcome::Failed(Problem::new(Reason::NotConverging, message).into())
}
