//! `moorline access` over a cluster with many ACLs.

use std::{
    io::{Read, Write},
    net::TcpStream,
    path::Path,
    process::Command,
};

use anyhow::{Result, ensure};
use serde_json::json;
use testbed::{kafka::Kafka, process::output, providers};

use super::{
    Results,
    acls::ACLS,
    samples::{Sampling, median},
    stand::{Stand, in_parallel, timed},
};

const OPERATIONS: [&str; 4] = ["Read", "Write", "Describe", "DescribeConfigs"];
const USERS: usize = 1000;
/// The size of kubectl's pages.
const PAGE: usize = 500;

/// Objects declare four ACLs in five. The rest are made by hand, and have prefixes and Denies among them.
pub fn measure(binary: &Path, count: usize, sampling: Sampling, results: &mut Results) -> Result<()> {
    let (kafka, stand) = (Kafka::start(&[])?, Stand::new(binary)?);
    let objects = count / (OPERATIONS.len() + 1);
    let by_hand = count - objects * OPERATIONS.len();
    let provider = providers::with_drift_interval(providers::kafka("default", kafka.ports.plaintext), "24h");
    stand.cluster.apply(&provider.to_string())?;
    in_parallel(objects, |n| {
        let (principal, name) = (format!("User:app-{}", n % USERS), format!("topic-{n}"));
        let spec =
            json!({"principal": principal, "operations": OPERATIONS, "resourceType": "Topic", "resourceName": name});
        stand.create(ACLS, "KafkaAcl", &name, spec)
    })?;
    let mut operator = stand.start_operator()?;
    stand.wait_until_ready(&mut operator, "KafkaAcl", objects)?;
    operator.terminate()?;
    kafka.add_acls(&Vec::from_iter((0..by_hand).map(made_by_hand)))?;

    let audit = |options: &[&str]| {
        let mut command = Command::new(binary);
        command.env_clear().env("KUBECONFIG", &stand.cluster.kubeconfig).arg("access").args(options);
        command
    };
    let (mut floors, mut audits) = (Vec::new(), Vec::new());
    for _ in 0..sampling.samples {
        floors.push(timed(|| floor(&stand, &kafka, objects))?);
        audits.push(timed(|| {
            let done = audit(&["--undeclared"]).output()?;
            let table = String::from_utf8_lossy(&done.stdout);
            let is_right = done.status.code() == Some(1) && table.contains(&format!("\n{by_hand} undeclared grants"));
            ensure!(is_right, "the audit is wrong: {}", String::from_utf8_lossy(&done.stderr));
            Ok(())
        })?);
    }
    let one_topic = timed(|| output(&mut audit(&["--topic", "topic-0"]), "").map(drop))?;
    let mut add = |measure: &str, value| results.add(format!("{count} ACLs audited: {measure}"), value);
    add("access --undeclared (s)", median(&audits));
    add("access --topic (s)", one_topic);
    add("the floor (s)", median(&floors));
    add("access --undeclared, over the floor", median(&audits) / median(&floors));
    Ok(())
}

fn made_by_hand(n: usize) -> String {
    let (permission, pattern) =
        [("ALLOW", "LITERAL"), ("ALLOW", "PREFIXED"), ("DENY", "LITERAL"), ("DENY", "PREFIXED")][n % 4];
    let operation = if permission == "DENY" { "WRITE" } else { "ALTER" };
    format!("{permission} User:app-{} * {operation} TOPIC {pattern} topic-{n}", n % USERS)
}

/// A bare client that lists the objects as JSON, and takes in the broker's list of ACLs without decoding it.
fn floor(stand: &Stand, kafka: &Kafka, objects: usize) -> Result<()> {
    let (mut listed, mut token) = (0, String::new());
    loop {
        let page = stand.cluster.get(&format!("{ACLS}?limit={PAGE}&continue={token}"))?;
        listed += page["items"].as_array().map_or(0, Vec::len);
        page["metadata"]["continue"].as_str().unwrap_or_default().clone_into(&mut token);
        if token.is_empty() {
            break;
        }
    }
    ensure!(listed == objects, "the floor listed {listed} objects");
    describe_acls(kafka)
}

fn describe_acls(kafka: &Kafka) -> Result<()> {
    const NULL: &[u8] = &[0xff, 0xff];
    const ANY: &[u8] = &[1];
    // DescribeAcls in version 1, a correlation id and no client id; then a filter that matches everything.
    let request = [&[0, 29, 0, 1, 0, 0, 0, 1], NULL, ANY, NULL, ANY, NULL, NULL, ANY, ANY].concat();
    let (mut broker, mut length) = (TcpStream::connect(kafka.bootstrap())?, [0; 4]);
    broker.write_all(&[&u32::try_from(request.len())?.to_be_bytes()[..], &request].concat())?;
    broker.read_exact(&mut length)?;
    let mut response = vec![0; u32::from_be_bytes(length).try_into()?];
    broker.read_exact(&mut response)?;
    ensure!(response.get(8..10) == Some(&[0, 0]), "the broker refused the floor's request");
    Ok(())
}
