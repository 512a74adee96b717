//! Makes callers wait for something scarce in the order of their priority.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use super::priority::{CURRENT, Priority};

/// After this many turns in a row, a priority gives one to those below it. So nothing starves.
const MOST_IN_A_ROW: u32 = 4;

#[derive(Default)]
pub struct Line(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    /// By priority, then in the order of arrival.
    callers: [BTreeMap<u64, Arc<Notify>>; 4],
    /// For each priority, the turns that it has had since a lower one had any.
    streaks: [u32; 4],
    arrivals: u64,
}

impl Line {
    /// Runs `turn` while the caller is first. It is dropped, and later begun anew, if a more urgent caller arrives.
    pub async fn wait<F: Future>(&self, turn: impl Fn() -> F) -> F::Output {
        // A provider's own calls are part of no pass, and its objects wait for them.
        let mut priority = CURRENT.try_with(Clone::clone).unwrap_or_else(|_| watch::channel(Priority::Edit).1);
        let mut ticket = Ticket::take(self, *priority.borrow_and_update());
        loop {
            let is_first = self.0.lock().first().is_some_and(|first| Arc::ptr_eq(first, &ticket.moved));
            tokio::select! {
                biased;
                output = turn(), if is_first => {
                    self.change(|waiting| waiting.served(&ticket));
                    return output;
                }
                () = ticket.moved.notified() => {}
                Ok(()) = priority.changed() => {
                    let now = *priority.borrow_and_update();
                    if now as usize != ticket.rank {
                        ticket = Ticket::take(self, now);
                    }
                }
            }
        }
    }

    fn change<T>(&self, change: impl FnOnce(&mut Waiting) -> T) -> T {
        let mut waiting = self.0.lock();
        let before = waiting.first().cloned();
        let result = change(&mut waiting);
        let after = waiting.first();
        if before.as_ref().map(Arc::as_ptr) != after.map(Arc::as_ptr) {
            before.iter().chain(after).for_each(|caller| caller.notify_one());
        }
        result
    }
}

impl Waiting {
    fn first(&self) -> Option<&Arc<Notify>> {
        let mut waiting = self.callers.iter().zip(self.streaks).filter_map(|(all, n)| Some((all.values().next()?, n)));
        let lowest = waiting.next_back()?;
        Some(waiting.find(|(_, streak)| *streak < MOST_IN_A_ROW).unwrap_or(lowest).0)
    }

    fn served(&mut self, Ticket { rank, number, .. }: &Ticket<'_>) {
        self.callers[*rank].remove(number);
        let has_overtaken = self.callers[rank + 1..].iter().any(|lower| !lower.is_empty());
        self.streaks[*rank] = if has_overtaken { self.streaks[*rank] + 1 } else { 0 };
        self.streaks[..*rank].fill(0);
    }
}

struct Ticket<'a> {
    line: &'a Line,
    rank: usize,
    number: u64,
    moved: Arc<Notify>,
}

impl<'a> Ticket<'a> {
    fn take(line: &'a Line, priority: Priority) -> Self {
        let (rank, moved) = (priority as usize, Arc::new(Notify::new()));
        let number = line.change(|waiting| {
            waiting.arrivals += 1;
            waiting.callers[rank].insert(waiting.arrivals, moved.clone());
            waiting.arrivals
        });
        Self { line, rank, number, moved }
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.line.change(|waiting| waiting.callers[self.rank].remove(&self.number));
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use futures::future::join_all;
    use tokio::time::sleep;

    use super::{Priority::*, *};

    /// The order in which callers that all arrive at once are served, by their indexes.
    async fn order(priorities: Vec<watch::Receiver<Priority>>) -> Vec<usize> {
        let (line, served) = (&Line::default(), &Mutex::new(Vec::new()));
        let call = |(index, priority)| {
            CURRENT.scope(priority, async move {
                line.wait(|| sleep(Duration::from_secs(1))).await;
                served.lock().push(index);
            })
        };
        join_all(priorities.into_iter().enumerate().map(call)).await;
        served.lock().clone()
    }

    fn fixed(priorities: &[Priority]) -> Vec<watch::Receiver<Priority>> {
        priorities.iter().map(|priority| watch::channel(*priority).1).collect()
    }

    #[tokio::test(start_paused = true)]
    async fn the_more_urgent_go_first_and_equals_in_the_order_of_arrival() {
        assert_eq!(order(fixed(&[DriftCheck, Creation, Edit, Creation, Revocation])).await, [4, 2, 1, 3, 0]);
    }

    #[tokio::test(start_paused = true)]
    async fn every_fifth_turn_goes_to_the_less_urgent() {
        let all = [&[DriftCheck; 2][..], &[Creation; 9]].concat();
        assert_eq!(order(fixed(&all)).await, [2, 3, 4, 5, 0, 6, 7, 8, 9, 1, 10]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_caller_that_is_told_the_same_priority_again_keeps_its_place() {
        let (repeat, repeated) = watch::channel(Revocation);
        let later = async {
            sleep(Duration::from_millis(500)).await;
            repeat.send_replace(Revocation);
        };
        let all = [fixed(&[Revocation]), vec![repeated], fixed(&[Revocation])].concat();
        assert_eq!(tokio::join!(order(all), later).0, [0, 1, 2]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_caller_whose_priority_rises_moves_up() {
        let (raise, rising) = watch::channel(DriftCheck);
        let later = async {
            sleep(Duration::from_millis(1500)).await;
            raise.send_replace(Revocation);
        };
        let (served, ()) = tokio::join!(order([fixed(&[Creation; 3]), vec![rising]].concat()), later);
        assert_eq!(served, [0, 3, 1, 2]);
    }
}
