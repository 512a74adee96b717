//! Many IAM members on one database, beside OpenTofu. Both meet the emulator's real quota.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;
use testbed::{
    emulator::{Emulator, Google},
    pki::random_token,
    providers,
    tofu::Tofu,
};

use super::{
    Results,
    stand::{Stand, in_parallel, timed},
};

const MEMBERS: &str = "/apis/moorline.dev/v1alpha1/namespaces/default/spannerdatabaseiammembers";

pub fn measure(binary: &Path, count: usize, results: &mut Results) -> Result<()> {
    let mut add = |measure: &str, value| results.add(format!("{count} members: {measure}"), value);
    let spec = |database: &str, who: &str| {
        let member = format!("user:{who}@example.com");
        json!({"instance": "main", "database": database, "role": "roles/spanner.databaseUser", "member": member})
    };
    let google = Emulator::<Google>::start(&random_token())?;
    let calls_for = |database: &str| {
        let policy = google.service().iam.policy(&format!("projects/demo/instances/main/databases/{database}"));
        ensure!(policy.to_string().matches("user:").count() == count, "{database} does not have every member");
        Ok(google.calls().iter().filter(|call| call.path.contains(database)).count() as f64)
    };

    let stand = Stand::new(binary)?;
    stand.cluster.apply(&providers::list(&providers::google("default", "demo", "moorline", &google)))?;
    in_parallel(count, |n| {
        stand.create(MEMBERS, "SpannerDatabaseIamMember", &format!("m-{n}"), spec("ours", &n.to_string()))
    })?;
    let mut operator = stand.start_operator()?;
    let ours =
        (timed(|| stand.wait_until_ready(&mut operator, "SpannerDatabaseIamMember", count))?, calls_for("ours")?);
    drop((operator, stand));

    let (tofu, mut member) = (Tofu::new(&google, "demo")?, spec("theirs", "${count.index}"));
    member["count"] = json!(count);
    let configuration = json!({"resource": {"google_spanner_database_iam_member": {"it": member}}});
    let theirs = (timed(|| tofu.run(&configuration, &["apply", "-auto-approve"]).map(drop))?, calls_for("theirs")?);
    for (what, ours, theirs) in [("seconds", ours.0, theirs.0), ("calls", ours.1, theirs.1)] {
        add(&format!("{what}, Moorline"), ours);
        add(&format!("{what}, OpenTofu"), theirs);
        add(&format!("{what}, OpenTofu over Moorline"), theirs / ours);
    }
    Ok(())
}
