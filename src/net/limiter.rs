//! Keeps the calls to one service within its rate, the most urgent first.

use std::{num::NonZeroU32, time::Duration};

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{Instant, sleep_until};

use crate::engine::Line;

/// So many seconds' worth of calls may go at once after a lull.
const BURST: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_mins(1);

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Rate(#[schemars(range(max = 100_000))] NonZeroU32);

impl Rate {
    pub fn per_second(calls: u32) -> Self {
        Self(NonZeroU32::new(calls).unwrap_or(NonZeroU32::MIN))
    }
}

pub struct Limiter {
    pub service: &'static str,
    interval: Duration,
    line: Line,
    times: Mutex<Times>,
}

struct Times {
    /// When the calls so far would have ended, had they come at exactly the rate.
    used_until: Instant,
    paused_until: Instant,
}

/// The right to make one call, now.
pub struct Permit<'a> {
    pub(super) limiter: &'a Limiter,
}

impl Limiter {
    pub fn new(service: &'static str, Rate(rate): Rate) -> Self {
        let times = Mutex::new(Times { used_until: Instant::now(), paused_until: Instant::now() });
        Self { service, interval: Duration::from_secs(1) / rate.get(), line: Line::default(), times }
    }

    pub async fn wait(&self) -> Permit<'_> {
        self.line.wait(|| self.take()).await;
        Permit { limiter: self }
    }

    /// Holds back every call for as long as the service has asked.
    pub fn pause(&self, wait: Duration) {
        let mut times = self.times.lock();
        times.paused_until = times.paused_until.max(Instant::now() + wait.min(LONGEST_PAUSE));
    }

    async fn take(&self) {
        while let Err(later) = self.try_take(Instant::now()) {
            sleep_until(later).await;
        }
    }

    fn try_take(&self, now: Instant) -> Result<(), Instant> {
        let mut times = self.times.lock();
        let used_until = times.used_until.max(now) + self.interval;
        let earliest = times.paused_until.max(now + used_until.saturating_duration_since(now + BURST));
        if now < earliest {
            return Err(earliest);
        }
        times.used_until = used_until;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn time_for(calls: usize, limiter: &Limiter) -> Duration {
        let began = Instant::now();
        for _ in 0..calls {
            limiter.wait().await;
        }
        began.elapsed()
    }

    #[tokio::test(start_paused = true)]
    async fn five_seconds_of_calls_go_at_once_and_the_rest_at_the_rate() {
        let limiter = Limiter::new("test", Rate::per_second(4));
        assert_eq!(time_for(20, &limiter).await, Duration::ZERO);
        assert_eq!(time_for(12, &limiter).await, Duration::from_secs(3));
    }

    #[tokio::test(start_paused = true)]
    async fn a_pause_holds_back_every_call_for_at_most_a_minute() {
        for (asked, seconds) in [(7, 7), (3600, 60)] {
            let limiter = Limiter::new("test", Rate::per_second(4));
            limiter.pause(Duration::from_secs(asked));
            assert_eq!(time_for(1, &limiter).await, Duration::from_secs(seconds));
        }
    }
}
