//! Sends many writes as a few requests.

use std::{collections::HashMap, hash::Hash};

use crate::engine::{Failure, Problem, Result};

/// Half of the controller's limit of records in one request.
const MOST_RECORDS: usize = 5000;
/// A longer request would make the broker's response slow to build.
const MOST_ENTRIES: usize = 500;

pub type Answer<T = ()> = Result<T, Failure>;
/// The outer error is the whole request's.
pub type Answers<T = ()> = Result<Vec<Answer<T>>, Failure>;

/// Returns one answer for each entry, in order. After a request fails as a whole, the rest are not sent.
pub async fn send<E: Clone, T: Clone, F: Future<Output = Answers<T>>>(
    entries: &[E],
    records: impl Fn(&E) -> usize,
    call: impl Fn(Vec<E>) -> F,
) -> Vec<Answer<T>> {
    let (mut answers, mut rest) = (Vec::new(), entries);
    while !rest.is_empty() {
        let mut total = 0;
        let fits = |entry: &&E| {
            total += records(entry);
            total <= MOST_RECORDS
        };
        let size = rest.iter().take(MOST_ENTRIES).take_while(fits).count().max(1);
        let (batch, later) = rest.split_at(size);
        rest = later;
        match call(batch.to_vec()).await {
            Ok(given) if given.len() == size => answers.extend(given),
            Ok(_) => answers.extend(vec![Err(incomplete()); size]),
            Err(failure) => {
                let unsent = Err(failure.problem().clone().into());
                answers.extend(vec![Err(failure); size]);
                answers.resize(entries.len(), unsent);
                break;
            }
        }
    }
    answers
}

/// Puts answers that come in any order into that of the request.
pub fn in_order<K: Eq + Hash, T>(asked: Vec<K>, given: impl Iterator<Item = (K, Answer<T>)>) -> Answers<T> {
    let mut given: HashMap<_, _> = given.collect();
    Ok(asked.iter().map(|key| given.remove(key).unwrap_or_else(|| Err(incomplete()))).collect())
}

fn incomplete() -> Failure {
    Failure::Unknown(Problem::retrying("the broker's response is incomplete."))
}
