//! Many targets, each with one object.

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use testbed::{emulator::Emulator, pki::random_token, providers};

use super::{
    Results,
    stand::{Stand, in_parallel, peak_memory, timed},
};

pub fn measure(binary: &Path, count: usize, results: &mut Results) -> Result<()> {
    let (cpln, google) = (Emulator::start(&random_token())?, Emulator::start(&random_token())?);
    let binding = json!({"permissions": ["view"], "principalLinks": ["group/data"]});
    let policy = json!({"targetKind": "secret", "target": "all", "bindings": [binding]});
    let environment = json!({"config": {
        "nodeConfig": {"serviceAccount": "composer@demo.iam.gserviceaccount.com"},
        "softwareConfig": {"imageVersion": "composer-3-airflow-2"},
    }});
    let (mut for_policies, mut for_environments) =
        (providers::cpln("default", "demo", &cpln), providers::google("default", "demo", "moorline", &google));
    // Otherwise this would measure the rate limits.
    for_policies[1]["spec"]["requestsPerSecond"] = json!(100_000);
    for_environments[1]["spec"]["requestsPerSecond"] = json!({"default": 100_000});
    let kinds = [
        ("CplnPolicy", "cplnpolicies", policy, for_policies),
        ("ComposerEnvironment", "composerenvironments", environment, for_environments),
    ];
    for (kind, plural, spec, provider) in kinds {
        let (stand, collection) =
            (Stand::new(binary)?, format!("/apis/moorline.dev/v1alpha1/namespaces/default/{plural}"));
        stand.cluster.apply(&providers::list(&provider))?;
        in_parallel(count, |n| stand.create(&collection, kind, &format!("target-{n}"), spec.clone()))?;
        let mut operator = stand.start_operator()?;
        results.add(
            format!("{count} {plural}: start to all Ready (s)"),
            timed(|| stand.wait_until_ready(&mut operator, kind, count))?,
        );
        results.add(format!("{count} {plural}: memory at peak (MiB)"), peak_memory(&operator)?);
        stand.check_all_ready(&collection)?;
    }
    Ok(())
}
