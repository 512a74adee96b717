//! Many targets, each with one object.

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use testbed::{emulator::Emulator, pki::random_token, providers};

use super::{
    Results,
    stand::{Stand, in_parallel, peak_memory, timed},
};

const POLICIES: &str = "/apis/moorline.dev/v1alpha1/namespaces/default/cplnpolicies";

pub fn measure(binary: &Path, count: usize, results: &mut Results) -> Result<()> {
    let (stand, cpln) = (Stand::new(binary)?, Emulator::start(&random_token())?);
    let [secret, mut provider] = providers::cpln("default", "demo", &cpln);
    // Otherwise this would measure the rate limit.
    provider["spec"]["requestsPerSecond"] = json!(100_000);
    stand.cluster.apply(&providers::list(&[secret, provider]))?;
    let spec = json!({"targetKind": "secret", "target": "all", "bindings": [{"permissions": ["view"], "principalLinks": ["group/data"]}]});
    in_parallel(count, |n| stand.create(POLICIES, "CplnPolicy", &format!("policy-{n}"), spec.clone()))?;
    let operator = stand.start_operator()?;
    results.add(
        format!("{count} policies: start to all Ready (s)"),
        timed(|| stand.wait_until_ready("CplnPolicy", count))?,
    );
    results.add(format!("{count} policies: memory at peak (MiB)"), peak_memory(&operator)?);
    stand.check_all_ready(POLICIES)
}
