//! The same ACLs through Moorline and through Crossplane's provider-kafka, on one API server and one broker.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use anyhow::{Result, ensure};
use clap::Args;
use reqwest::Method;
use serde_json::{Value, json};
use testbed::{kafka::Kafka, process::Process, providers};

use super::{
    Results, acls,
    stand::{Stand, in_parallel, peak_memory, poll, timed},
};

const COUNT: usize = 1000;
const THEIR_ACLS: &str = "/apis/acl.kafka.m.crossplane.io/v1alpha1/namespaces/default/accesscontrollists";
const THEIR_USAGES: &str = "/apis/kafka.m.crossplane.io/v1alpha1/namespaces/default/providerconfigusages";

#[derive(Args)]
pub struct Peer {
    /// A build of Crossplane's provider-kafka, to set 1,000 ACLs against
    #[arg(long, requires = "provider_kafka_crds")]
    provider_kafka: Option<PathBuf>,
    /// The folder of its CRDs
    #[arg(long, requires = "provider_kafka")]
    provider_kafka_crds: Option<PathBuf>,
    /// The values of its --max-reconcile-rate to try. Its default is 10
    #[arg(long, value_delimiter = ',', default_value = "10,100,1000")]
    provider_kafka_rates: Vec<u32>,
}

pub fn measure(binary: &Path, peer: &Peer, results: &mut Results) -> Result<()> {
    let (Some(their_binary), Some(their_crds)) = (&peer.provider_kafka, &peer.provider_kafka_crds) else {
        return Ok(());
    };
    let (kafka, stand) = (Kafka::start(&[])?, Stand::new(binary)?);
    stand.cluster.apply(&providers::kafka("default", kafka.ports.plaintext).to_string())?;
    stand.cluster.kubectl(&["create", "-f", &their_crds.display().to_string()], "")?;
    stand.cluster.kubectl(&["wait", "--for=condition=Established", "crd", "--all"], "")?;
    configure(&stand, &kafka)?;

    in_parallel(COUNT, |n| acls::create(&stand, &format!("topic-{n}")))?;
    let ours = race(&stand, &kafka, acls::ACLS, || stand.start_operator())?;
    results.add("beside provider-kafka: seconds, Moorline".into(), ours.0);
    results.add("beside provider-kafka: MiB, Moorline".into(), ours.1);
    for rate in &peer.provider_kafka_rates {
        in_parallel(COUNT, |n| create(&stand, &format!("topic-{n}")))?;
        let theirs = race(&stand, &kafka, THEIR_ACLS, || {
            let mut command = Command::new(their_binary);
            command.env_clear().env("KUBECONFIG", &stand.cluster.kubeconfig);
            command.arg(format!("--max-reconcile-rate={rate}"));
            Process::start(&mut command, &stand.cluster.scratch.path("provider-kafka.log"))
        })?;
        remove_all(&stand, THEIR_USAGES)?;
        for (what, ours, theirs) in [("seconds", ours.0, theirs.0), ("MiB", ours.1, theirs.1)] {
            results.add(format!("provider-kafka at rate {rate}: {what}"), theirs);
            results.add(format!("provider-kafka at rate {rate}: {what}, over Moorline"), theirs / ours);
        }
    }
    Ok(())
}

fn configure(stand: &Stand, kafka: &Kafka) -> Result<()> {
    let metadata = json!({"name": "kafka", "namespace": "default"});
    let credentials = json!({"credentials": json!({"brokers": [kafka.bootstrap()]}).to_string()});
    let reference = json!({"name": "kafka", "namespace": "default", "key": "credentials"});
    let manifests = [
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": credentials}),
        json!({
            "apiVersion": "kafka.m.crossplane.io/v1alpha1", "kind": "ProviderConfig", "metadata": metadata,
            "spec": {"credentials": {"source": "Secret", "secretRef": reference}},
        }),
    ];
    stand.cluster.apply(&providers::list(&manifests)).map(drop)
}

fn create(stand: &Stand, name: &str) -> Result<()> {
    let acl = json!({
        "resourceName": name, "resourceType": "Topic", "resourcePrincipal": "User:bench", "resourceHost": "*",
        "resourceOperation": "Write", "resourcePermissionType": "Allow", "resourcePatternTypeFilter": "Literal",
    });
    let object = json!({
        "apiVersion": "acl.kafka.m.crossplane.io/v1alpha1", "kind": "AccessControlList", "metadata": {"name": name},
        "spec": {"forProvider": acl, "providerConfigRef": {"kind": "ProviderConfig", "name": "kafka"}},
    });
    stand.cluster.request(Method::POST, THEIR_ACLS, Some(&object)).map(drop)
}

/// Seconds from start to all Ready, as one watch sees it, and peak memory. Leaves cluster and broker empty again.
fn race(stand: &Stand, kafka: &Kafka, collection: &str, start: impl FnOnce() -> Result<Process>) -> Result<(f64, f64)> {
    let (mut process, mut ready) = (start()?, HashSet::new());
    let seconds = timed(|| {
        // Under load the API server ends a watch now and then.
        poll(Duration::ZERO, || {
            process.check_alive()?;
            let mut objects =
                stand.cluster.watch(collection, "")?.map_while(Result::ok).map(|mut it| it["object"].take());
            Ok(objects.any(|object| {
                let is_ready = |condition: &Value| condition["type"] == "Ready" && condition["status"] == "True";
                if object["status"]["conditions"].as_array().is_some_and(|conditions| conditions.iter().any(is_ready)) {
                    ready.insert(object["metadata"]["name"].to_string());
                }
                ready.len() == COUNT
            }))
        })
    })?;
    let memory = peak_memory(&process)?;
    drop(process);
    ensure!(kafka.acls()?.len() == COUNT, "Kafka does not have every ACL");
    remove_all(stand, collection)?;
    let topics: Vec<_> = (0..COUNT).map(|n| format!("--topic=topic-{n}")).collect();
    let arguments: Vec<_> = ["--remove", "--force"].into_iter().chain(topics.iter().map(String::as_str)).collect();
    kafka.tool("kafka-acls", &arguments)?;
    ensure!(kafka.acls()?.is_empty(), "Kafka still has ACLs");
    Ok((seconds, memory))
}

fn remove_all(stand: &Stand, collection: &str) -> Result<()> {
    let objects = stand.list(collection)?;
    in_parallel(objects.len(), |n| {
        let path = format!("{collection}/{}", objects[n]["metadata"]["name"].as_str().unwrap_or_default());
        stand.cluster.request(Method::PATCH, &path, Some(&json!({"metadata": {"finalizers": null}})))?;
        stand.cluster.request(Method::DELETE, &path, None).map(drop)
    })
}
