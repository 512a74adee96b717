//! When a target needs another pass before its next drift check.

use std::time::Duration;

use tokio::time::Instant;

/// For this long after a write, a read that does not show it is taken as stale.
pub const STALE_READS: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wake {
    pub at: Option<Instant>,
    /// When a write that no read has shown yet is to be read back. Other objects need no pass for that.
    pub confirmation: Option<Instant>,
    polls: bool,
    retries: bool,
}

/// A wait that grows each time it is asked for in a row. Each grows by itself, so that one entry's failure does not
/// slow down the polling of another's operation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// Something is under way in the service.
    Poll,
    /// Something failed.
    Retry,
}

impl Wake {
    pub fn by(&mut self, at: Instant) {
        self.at = Some(self.at.map_or(at, |earlier| earlier.min(at)));
    }

    pub fn confirm_at(&mut self, at: Instant) {
        self.confirmation = Some(self.confirmation.map_or(at, |earlier| earlier.min(at)));
    }

    pub fn paced(&mut self, pace: Pace) {
        match pace {
            Pace::Poll => self.polls = true,
            Pace::Retry => self.retries = true,
        }
    }

    pub fn has(&self, pace: Pace) -> bool {
        match pace {
            Pace::Poll => self.polls,
            Pace::Retry => self.retries,
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.at.into_iter().for_each(|at| self.by(at));
        other.confirmation.into_iter().for_each(|at| self.confirm_at(at));
        self.polls |= other.polls;
        self.retries |= other.retries;
    }
}

/// Doubles from 0.1 s to 0.5 s, and is then an eighth of the wait so far, up to 15 s. Whatever depends on an operation
/// starts that much late, so with doubling throughout a chain of them could take twice its time.
pub fn poll_delay(waited: Duration) -> Duration {
    let doubled = waited + Duration::from_millis(100);
    doubled.min((waited / 8).clamp(Duration::from_millis(500), Duration::from_secs(15)))
}

/// From 1 s to 5 min, doubling, with jitter.
pub fn retry_delay(failures: u32) -> Duration {
    let doubled = Duration::from_secs(1 << failures.min(8));
    doubled.mul_f64(1.0 + fastrand::f64() / 4.0).min(Duration::from_mins(5))
}

/// When to try something again.
#[derive(Clone, Copy)]
pub struct RetryTime {
    pub at: Instant,
    /// From then on a pass that runs anyway takes it along. Otherwise each failure would cost a pass of its own.
    earliest: Instant,
}

impl RetryTime {
    pub fn after(pause: Duration, now: Instant) -> Self {
        Self { at: now + pause, earliest: now + pause * 3 / 5 }
    }

    pub fn is_due(&self, now: Instant) -> bool {
        self.earliest <= now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_an_operation_is_seen_at_most_an_eighth_late_and_with_few_polls() {
        for seconds in 4..=1500 {
            let length = Duration::from_secs(seconds);
            let times = std::iter::successors(Some(Duration::ZERO), |waited| Some(*waited + poll_delay(*waited)));
            let (polls, seen) = (0..).zip(times).find(|(_, at)| *at >= length).unwrap();
            assert!(seen <= length + length / 8, "{length:?} is seen after {seen:?}");
            assert!(polls <= 35 + seconds / 15, "{length:?} takes {polls} polls");
        }
    }
}
