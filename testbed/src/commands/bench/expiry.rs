//! Deadlines that pass while many other objects are pending.

use std::{path::Path, thread::sleep, time::Duration};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use reqwest::Method;
use serde_json::json;
use testbed::{kafka::Kafka, providers};

use super::{
    Results,
    acls::{self, ACLS},
    buckets::{self, Buckets, MEMBERS},
    samples::{Samples, Sampling},
    stand::{Stand, count_ready, in_parallel},
};

/// From the edit that sets a deadline to that deadline. The edit's own pass is over by then.
const NOTICE: Duration = Duration::from_secs(3);

/// The pending ACLs share the expiring ones' target. The pending members share their provider and its rate limit.
pub fn measure(binary: &Path, count: usize, sampling: Sampling, results: &mut Results) -> Result<()> {
    let (kafka, stand) = (Kafka::start(&[])?, Stand::new(binary)?);
    stand.cluster.apply(&providers::kafka("default", kafka.ports.plaintext).to_string())?;
    let create = |name: &str| acls::create(&stand, name);
    let is_revoked = |log: &str, name: &str| log.lines().any(|it| it.contains("action=Delete") && it.contains(name));
    Series { stand: &stand, kind: "KafkaAcl", path: ACLS, count, sampling }.run(create, is_revoked, results)?;
    drop((stand, kafka));

    let stand = Stand::new(binary)?;
    let buckets = Buckets::new(&stand, "default", json!({"driftInterval": "24h"}))?;
    let series = Series { stand: &stand, kind: buckets::KIND, path: MEMBERS, count, sampling };
    series.run(|name| buckets.create(name), |_, name| !buckets.grants(name, "ann"), results)
}

struct Series<'a> {
    stand: &'a Stand,
    kind: &'static str,
    path: &'static str,
    count: usize,
    sampling: Sampling,
}

impl Series<'_> {
    /// `is_revoked` is given the operator's log and an object's name.
    fn run(
        &self,
        create: impl Fn(&str) -> Result<()> + Sync,
        is_revoked: impl Fn(&str, &str) -> bool,
        results: &mut Results,
    ) -> Result<()> {
        let Self { stand, kind, path, count, sampling } = *self;
        let names: Vec<_> = (0..sampling.samples).map(|n| format!("expiring-{n}-grant")).collect();
        names.iter().try_for_each(|name| create(name))?;
        let mut operator = stand.start_operator()?;
        stand.wait_until_ready(&mut operator, kind, names.len())?;
        operator.terminate()?;
        in_parallel(count, |n| create(&format!("pending-{n}")))?;
        let mut operator = stand.start_operator()?;
        stand.wait_until_ready(&mut operator, kind, names.len() + 1)?;

        let mut delays = Samples::new(sampling);
        for name in &names {
            if delays.wants_more() {
                let deadline = Timestamp::now() + NOTICE;
                let edit = json!({"spec": {"expiresAt": deadline}});
                stand.cluster.request(Method::PATCH, &format!("{path}/{name}"), Some(&edit))?;
                ensure!(!is_revoked(&operator.log(), name), "{name} was revoked early");
                sleep(deadline.duration_since(Timestamp::now()).try_into()?);
                delays.take(|| Ok(()), || is_revoked(&operator.log(), name))?;
            }
        }
        let pending = (count + names.len()).saturating_sub(count_ready(&stand.metrics(), kind));
        operator.check_alive()?;
        let mut add = |measure: &str, value| results.add(format!("expiry among {count} {kind}: {measure}"), value);
        add(&format!("deadline to write, median (s){}", delays.caveat()), delays.median());
        add(&format!("deadline to write, worst (s){}", delays.caveat()), delays.worst());
        add("objects still pending afterwards", pending as f64);
        Ok(())
    }
}
