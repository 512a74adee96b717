//! Many members of one database, sent one after another by `kubectl apply` while the operator runs.
//!
//! Every call that names the database counts, whatever its answer: `getIamPolicy` and `setIamPolicy`, from the start of
//! the apply until a while after all are Ready. Calls for tokens do not count, and no drift check falls in that time.

use std::{path::Path, thread::sleep, time::Duration};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use testbed::{
    emulator::{Emulator, Google},
    pki::random_token,
    providers,
};

use super::{
    Results,
    samples::{Sampling, median},
    stand::{Stand, timed},
};

const KIND: &str = "SpannerDatabaseIamMember";
/// For a read that follows the last write.
const AFTERWARDS: Duration = Duration::from_secs(2);

pub fn measure(binary: &Path, count: usize, sampling: Sampling, results: &mut Results) -> Result<()> {
    let (stand, google) = (Stand::new(binary)?, Emulator::<Google>::start(&random_token())?);
    // A provider and a project for each sample. A rate limit that was still spent would gather changes by itself.
    let projects: Vec<_> = (0..sampling.samples).map(|n| format!("project-{n}")).collect();
    for project in &projects {
        let [secret, mut provider] = providers::google(project, project, "moorline", &google);
        provider["spec"]["driftInterval"] = json!("24h");
        stand.cluster.apply(&providers::list(&[secret, provider, member(project, "warm-up", 0)]))?;
    }
    let (mut operator, mut ready) = (stand.start_operator()?, projects.len());
    stand.wait_until_ready(&mut operator, KIND, ready)?;

    let (mut calls, mut sending, mut settling) = (Vec::new(), Vec::new(), Vec::new());
    for project in &projects {
        let manifests = providers::list(&Vec::from_iter((0..count).map(|n| member(project, "orders", n))));
        ready += count;
        sending.push(timed(|| stand.cluster.apply(&manifests).map(drop))?);
        settling.push(timed(|| stand.wait_until_ready(&mut operator, KIND, ready))?);
        sleep(AFTERWARDS);
        let database = format!("projects/{project}/instances/main/databases/orders");
        let granted = google.service().iam.policy(&database).to_string().matches("user:").count();
        ensure!(granted == count, "{database} does not have every member");
        calls.push(google.calls().iter().filter(|call| call.path.contains(&database)).count() as f64);
    }
    let mut add = |measure: &str, value| results.add(format!("{count} members by kubectl apply: {measure}"), value);
    add("getIamPolicy and setIamPolicy calls, median", median(&calls));
    add("getIamPolicy and setIamPolicy calls, most", calls.iter().copied().fold(0.0, f64::max));
    add("kubectl takes, median (s)", median(&sending));
    add("from its end to all Ready, median (s)", median(&settling));
    Ok(())
}

fn member(project: &str, database: &str, n: usize) -> Value {
    json!({
        "apiVersion": "moorline.dev/v1alpha1",
        "kind": KIND,
        "metadata": {"name": format!("{project}-{database}-{n}"), "namespace": "default"},
        "spec": {
            "providerRef": {"name": project},
            "instance": "main",
            "database": database,
            "role": "roles/spanner.databaseUser",
            "member": format!("user:member-{n}@example.com"),
        },
    })
}
