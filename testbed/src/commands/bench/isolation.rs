//! An edit and a drift repair at one provider: first while it is alone, then while another provider's targets hang.

use std::{path::Path, thread::sleep, time::Duration};

use anyhow::{Result, ensure};
use reqwest::Method;
use serde_json::json;
use testbed::emulator::{Effect, Fault};

use super::{
    Results,
    buckets::{Buckets, KIND, MEMBERS},
    samples::{Samples, Sampling},
    stand::{Stand, poll_within},
};

/// A repair's time includes the wait for the next check, so this is as short as it can be.
const DRIFT_INTERVAL: &str = "1s";
const THEIR_DRIFT_INTERVAL: Duration = Duration::from_secs(10);
/// For a few seconds after a write the operator doubts what it reads, and looks again by itself.
const REST: Duration = Duration::from_secs(6);
/// So many buckets drift in turn, so that each has its rest.
const DRIFTING: usize = 4;

pub fn measure(binary: &Path, count: usize, sampling: Sampling, results: &mut Results) -> Result<()> {
    let stand = Stand::new(binary)?;
    let ours = Buckets::new(&stand, "ours", json!({"driftInterval": DRIFT_INTERVAL}))?;
    ours.create("edited")?;
    ours.create_many("drifting", DRIFTING)?;
    let mut operator = stand.start_operator()?;
    stand.wait_until_ready(&mut operator, KIND, 1 + DRIFTING)?;
    sleep(REST);
    let idle = [edits(&stand, &ours, "idle", sampling)?, repairs(&ours, sampling)?];

    // With no rate limit to hold them back, as many calls hang as the operator lets.
    let interval = format!("{}s", THEIR_DRIFT_INTERVAL.as_secs());
    let settings = json!({"driftInterval": interval, "requestsPerSecond": {"default": 100_000}});
    let theirs = Buckets::new(&stand, "theirs", settings)?;
    theirs.create_many("hung", count)?;
    stand.wait_until_ready(&mut operator, KIND, 1 + DRIFTING + count)?;
    sleep(REST);
    // A call that hangs is never logged, so each strikes a fault of its own to be counted.
    let hang = "/storage/";
    theirs.google.inject(Fault::always(hang, Effect::Hang));
    (0..count).for_each(|_| theirs.google.inject(Fault::once(hang, Effect::Hang)));
    // Every one of their targets falls due.
    sleep(THEIR_DRIFT_INTERVAL.mul_f64(1.2));
    let hanging = count + 1 - theirs.google.faults_left();
    ensure!(hanging > 0, "no call of the other provider hangs");
    let beside = [edits(&stand, &ours, "beside", sampling)?, repairs(&ours, sampling)?];
    operator.check_alive()?;

    let mut add = |measure: String, value| results.add(format!("beside {count} hung targets: {measure}"), value);
    add("their calls left hanging at the start".into(), hanging as f64);
    for (what, (idle, beside)) in ["edit", "drift"].into_iter().zip(idle.iter().zip(&beside)) {
        ensure!(idle.caveat().is_empty(), "an idle operator did not answer the {what} in time");
        add(format!("{what} to write, median when idle (ms)"), idle.median() * 1000.0);
        add(format!("{what} to write, median meanwhile (ms){}", beside.caveat()), beside.median() * 1000.0);
        add(format!("{what} to write, meanwhile over idle{}", beside.caveat()), beside.median() / idle.median());
    }
    Ok(())
}

fn edits(stand: &Stand, ours: &Buckets, phase: &str, sampling: Sampling) -> Result<Samples> {
    let mut samples = Samples::new(sampling);
    for who in (0..sampling.samples).map(|n| format!("{phase}-{n}")) {
        if samples.wants_more() {
            // Each is a lone edit, well within the rate limit, and out of step with the drift checks.
            sleep(Duration::from_millis(1300));
            let patch = json!({"spec": {"member": format!("user:{who}@example.com")}});
            let edit = || stand.cluster.request(Method::PATCH, &format!("{MEMBERS}/edited"), Some(&patch)).map(drop);
            samples.take(edit, || ours.grants("edited", &who))?;
        }
    }
    Ok(samples)
}

fn repairs(ours: &Buckets, sampling: Sampling) -> Result<Samples> {
    let mut samples = Samples::new(sampling);
    for bucket in (0..sampling.samples).map(|n| format!("drifting-{}", n % DRIFTING)) {
        if samples.wants_more() {
            sleep(REST / DRIFTING as u32);
            // Drift comes just after a check, so that every sample waits as long for the next. If none comes, neither
            // will the repair, and the sample says so.
            let path = format!("/b/{bucket}/iam");
            let reads = || ours.google.calls().iter().filter(|call| call.path.ends_with(&path)).count();
            let before = reads();
            poll_within(sampling.patience(), Duration::from_millis(20), || Ok(reads() > before))?;
            let drift = || {
                ours.google.service().iam.plant(&format!("b/{bucket}"), json!({}));
                Ok(())
            };
            samples.take(drift, || ours.grants(&bucket, "ann"))?;
        }
    }
    Ok(samples)
}
