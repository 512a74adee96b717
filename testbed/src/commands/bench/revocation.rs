//! Revocations while many other targets wait their turn at the same provider, which has its default rate limit.

use std::{path::Path, thread::sleep, time::Duration};

use anyhow::{Result, ensure};
use reqwest::Method;
use serde_json::json;

use super::{
    Results,
    buckets::{Buckets, KIND, MEMBERS},
    samples::{Samples, Sampling},
    stand::Stand,
};

/// Lets the waiting targets take all of the rate again.
const PAUSE: Duration = Duration::from_secs(1);

pub fn measure(binary: &Path, count: usize, sampling: Sampling, results: &mut Results) -> Result<()> {
    let stand = Stand::new(binary)?;
    let buckets = Buckets::new(&stand, "default", json!({"driftInterval": "24h"}))?;
    buckets.create_many("revoked", sampling.samples)?;
    let mut operator = stand.start_operator()?;
    stand.wait_until_ready(&mut operator, KIND, sampling.samples)?;
    buckets.create_many("waiting", count)?;

    let mut revocations = Samples::new(sampling);
    for name in (0..sampling.samples).map(|n| format!("revoked-{n}")) {
        if revocations.wants_more() {
            sleep(PAUSE);
            ensure!(buckets.grants(&name, "ann"), "{name} has no grant to revoke");
            let delete = || stand.cluster.request(Method::DELETE, &format!("{MEMBERS}/{name}"), None).map(drop);
            revocations.take(delete, || !buckets.grants(&name, "ann"))?;
        }
    }
    operator.check_alive()?;
    let mut add = |measure: &str, value| results.add(format!("revocation behind {count} targets: {measure}"), value);
    add(&format!("delete to write, median (s){}", revocations.caveat()), revocations.median());
    add(&format!("delete to write, worst (s){}", revocations.caveat()), revocations.worst());
    add("targets still waiting afterwards", (count - buckets.count_granted("waiting", count)) as f64);
    Ok(())
}
