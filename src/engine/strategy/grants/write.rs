//! Sends one batch of grants and removals.

use std::collections::{BTreeMap, HashMap};

use super::target::{Edit, Grants};
use crate::{
    api::{Action, Key, Reason},
    engine::{
        error::{Failure, Result},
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
    let answer = target.write(client, remote, &add, &remove).await;
    // Removals form a half of their own, so that no bad grant can hold up a revocation.
    let first_half = if add.is_empty() || remove.is_empty() { batch.len() / 2 } else { add.len() };
    let outcomes = batch.iter().enumerate().map(|(index, change)| {
        let half = if index < first_half { Half::Second } else { Half::First };
        (change.task.key.clone(), outcome(&answer, &change.task.key, (batch.len() > 1).then_some(half)))
    });
    outcomes.collect()
}

/// `half` is `None` for an entry that went alone.
fn outcome(answer: &Result<BTreeMap<Key, Failure>, Failure>, key: &Key, half: Option<Half>) -> Outcome {
    match (answer, half) {
        (Ok(failed), _) => failed.get(key).cloned().map_or(Outcome::Done, Outcome::Failed),
        (Err(Failure::Blamed(culprits, _)), _) if !culprits.contains(key) => Outcome::Skipped,
        (Err(Failure::Refused(problem)), Some(half)) if problem.reason == Reason::Rejected => Outcome::Suspected(half),
        (Err(failure), _) => Outcome::Failed(failure.clone()),
    }
}
