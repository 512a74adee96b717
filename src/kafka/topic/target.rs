//! The topics of one cluster, as a target.

use std::collections::{BTreeMap, BTreeSet};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde_json::{Value, json};

use super::{
    Outputs, Want,
    read::{self, Cluster, Topic},
    write,
};
use crate::{
    api::{self, Action, Difference, Key},
    engine::{
        Problem, Result,
        exclusive::{Answer, Found, Holding, Phase, Progress, Resources, Step, Write},
    },
    kafka::{client::Client, targets::Topics},
};

const CONFIG: &str = "config";

pub enum Patch {
    /// `None` goes back to the broker's default.
    Config(BTreeMap<String, Option<String>>),
    ReplicationFactor(usize),
    Partitions(i32),
}

impl Cluster {
    pub fn topic(&self, key: &Key) -> Option<&Topic> {
        self.topics.get(key)?.as_ref().ok()
    }
}

impl Resources for Topics {
    const MARKED: bool = false;
    type Want = Want;
    type Remote = Cluster;
    type Patch = Patch;

    async fn read(&self, client: &Client, keys: &BTreeSet<Key>, _: &[&Want]) -> Result<Cluster> {
        read::read(client, keys).await
    }

    fn describe(&self, key: &Key) -> String {
        format!("{self}/{key}")
    }

    fn obstacle(cluster: &Cluster, key: &Key) -> Option<Problem> {
        cluster.topics.get(key)?.as_ref().err().cloned()
    }

    fn find(cluster: &Cluster, key: &Key) -> Option<Found> {
        let topic = cluster.topic(key)?;
        let phase = match topic {
            Topic { is_internal: true, .. } => Phase::BuiltIn,
            Topic { is_resizing: true, .. } => Phase::Busy(Action::Update),
            _ => Phase::Steady,
        };
        let outputs = Outputs {
            name: key.to_string(),
            topic_id: URL_SAFE_NO_PAD.encode(topic.id),
            partitions: topic.partitions.len(),
            replication_factor: factors(topic).min().unwrap_or_default(),
            config: topic.config.iter().filter_map(|(name, own)| Some((name.clone(), own.value.clone()?))).collect(),
        };
        Some(Found { outputs: api::present_fields(&outputs), id: outputs.topic_id, owner: None, phase })
    }

    fn progress(cluster: &Cluster, key: &Key) -> Option<Progress> {
        cluster.topic(key).map(|topic| if topic.is_resizing { Progress::Running } else { Progress::Succeeded })
    }

    fn map_keys(want: &Want) -> Vec<(&'static str, String)> {
        want.config.keys().map(|name| (CONFIG, name.clone())).collect()
    }

    fn creation(&self, want: &Want) -> Value {
        json!(want)
    }

    /// New partitions get as many replicas as the old ones have, so they come last.
    fn diff(cluster: &Cluster, want: &Want, holding: &Holding<'_>) -> Vec<Step<Patch>> {
        let Some(topic) = cluster.topic(holding.key) else { return Vec::new() };
        let steps = [config_step(topic, want, holding), factor_step(topic, want), partitions_step(topic, want)];
        steps.into_iter().flatten().collect()
    }

    async fn write(&self, client: &Client, cluster: &Cluster, writes: &[Write<'_, Self>]) -> Vec<Answer> {
        write::write(client, cluster, writes).await
    }
}

fn factors(topic: &Topic) -> impl Iterator<Item = usize> {
    topic.partitions.iter().map(|partition| partition.replicas.len())
}

fn counts(field: &str, current: usize, desired: usize) -> Vec<Difference> {
    vec![Difference { field: field.into(), current: Some(current.to_string()), desired: Some(desired.to_string()) }]
}

fn config_step(topic: &Topic, want: &Want, holding: &Holding<'_>) -> Option<Step<Patch>> {
    let mut removed = holding.once_set(CONFIG);
    removed.retain(|name| !want.config.contains_key(name) && topic.config.contains_key(name));
    let changed =
        want.config.iter().filter(|(name, value)| !topic.config.get(*name).is_some_and(|own| own.means(value)));
    let changed = changed.map(|(name, value)| (name.clone(), Some(value.clone())));
    let edits: BTreeMap<_, _> = changed.chain(removed.iter().map(|name| (name.clone(), None))).collect();
    let differences = edits.iter().map(|(name, desired)| Difference {
        field: format!("{CONFIG}.{name}"),
        current: topic.config.get(name).and_then(|own| own.value.clone()),
        desired: desired.clone(),
    });
    let step = Step::update(CONFIG, &json!(edits), differences.collect(), Patch::Config(edits.clone()));
    (!edits.is_empty()).then(|| step.removing(removed.into_iter().map(|name| (CONFIG, name)).collect()))
}

fn factor_step(topic: &Topic, want: &Want) -> Option<Step<Patch>> {
    let (field, desired) = ("replicationFactor", usize::try_from(want.replication_factor?).ok()?);
    let current = factors(topic).find(|factor| *factor != desired)?;
    Some(Step::update(field, &json!(desired), counts(field, current, desired), Patch::ReplicationFactor(desired)))
}

fn partitions_step(topic: &Topic, want: &Want) -> Option<Step<Patch>> {
    let (field, total) = ("partitions", want.partitions?);
    let (current, desired) = (topic.partitions.len(), usize::try_from(total).ok()?);
    let differences = counts(field, current, desired);
    match desired.cmp(&current) {
        std::cmp::Ordering::Less => Some(Step::impossible(differences)),
        std::cmp::Ordering::Equal => None,
        std::cmp::Ordering::Greater => Some(Step::update(field, &json!(total), differences, Patch::Partitions(total))),
    }
}
