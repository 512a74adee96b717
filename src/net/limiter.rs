use std::{num::NonZeroU32, time::Duration};

use governor::{DefaultDirectRateLimiter, Quota};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::{
    sync::{Mutex, watch},
    time::{Instant, sleep_until},
};

/// How many seconds' worth of calls may go at once after a lull.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(5).unwrap();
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
    /// The mutex makes callers take their turns in order.
    quota: Mutex<DefaultDirectRateLimiter>,
    paused_until: watch::Sender<Instant>,
}

impl Limiter {
    pub fn new(service: &'static str, Rate(rate): Rate) -> Self {
        let quota = Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS));
        Self {
            service,
            quota: Mutex::new(DefaultDirectRateLimiter::direct(quota)),
            paused_until: watch::Sender::new(Instant::now()),
        }
    }

    pub async fn wait(&self) {
        let quota = self.quota.lock().await;
        let paused_until = *self.paused_until.borrow();
        if Instant::now() < paused_until {
            sleep_until(paused_until).await;
        }
        quota.until_ready().await;
    }

    /// Holds back every call for as long as the service has asked.
    pub fn pause(&self, wait: Duration) {
        self.paused_until.send_modify(|until| *until = (Instant::now() + wait.min(LONGEST_PAUSE)).max(*until));
    }
}
