//! What the Google catalogue costs in memory while it has no objects.

use std::{path::Path, time::Duration};

use anyhow::Result;
use testbed::{emulator::Emulator, operator::EVERY_SERVICE, pki::random_token, providers};

use super::{
    Results,
    stand::{Stand, resident_memory, steady},
};

/// The operator is idle once its memory has not changed for this long.
const PAUSE: Duration = Duration::from_secs(5);

pub fn measure(binary: &Path, results: &mut Results) -> Result<()> {
    let (none, all) = (memory(binary, &[])?, memory(binary, &[EVERY_SERVICE])?);
    results.add("idle: memory with no service (MiB)".into(), none);
    results.add("idle: memory with every service (MiB)".into(), all);
    results.add("idle: memory that the services add (MiB)".into(), all - none);
    Ok(())
}

fn memory(binary: &Path, options: &[&str]) -> Result<f64> {
    let (stand, google) = (Stand::installed_with(binary, options)?, Emulator::start(&random_token())?);
    stand.cluster.apply(&providers::list(&providers::google("default", "demo", "moorline", &google)))?;
    let mut operator = stand.start_operator()?;
    stand.wait_until_started(&mut operator)?;
    steady(PAUSE, || resident_memory(&operator))
}
