//! The topics of one cluster, as a target.

use std::collections::{BTreeMap, BTreeSet};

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
const MIN_IN_SYNC: &str = "min.insync.replicas";

/// `None` goes back to the broker's default.
type Edits = BTreeMap<String, Option<String>>;

pub enum Patch {
    Config(Edits),
    ReplicationFactor(usize),
    /// A move that merely replaced another would still wait for the brokers that the first one adds.
    CancelMove(Vec<i32>),
    Partitions(i32),
}

impl Cluster {
    pub fn topic(&self, key: &Key) -> Option<&Topic> {
        self.topics.get(key)?.as_ref().ok()
    }
}

impl Resources for Topics {
    const MARKED: bool = false;
    /// A move never ends if a broker that it copies to is lost.
    const INTERRUPTIBLE: bool = true;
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
            topic_id: read::id_text(topic.id),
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
        let (mut edits, mut factor) = (config_edits(topic, want, holding), factor_step(topic, want, holding));
        if minimum_must_wait(topic, want) {
            let later = Edits::from_iter(edits.remove_entry(MIN_IN_SYNC));
            factor = factor.map(|step| step.followed_by((!later.is_empty()).then(|| differences(topic, &later))));
        }
        let partitions = partitions_step(topic, want).filter(|step| !topic.is_resizing || step.patch.is_none());
        [config_step(topic, edits), factor, partitions].into_iter().flatten().collect()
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

fn config_edits(topic: &Topic, want: &Want, holding: &Holding<'_>) -> Edits {
    let mut removed = holding.once_set(CONFIG);
    removed.retain(|name| !want.config.contains_key(name) && topic.config.contains_key(name));
    let changed =
        want.config.iter().filter(|(name, value)| !topic.config.get(*name).is_some_and(|own| own.means(value)));
    let changed = changed.map(|(name, value)| (name.clone(), Some(value.clone())));
    changed.chain(removed.into_iter().map(|name| (name, None))).collect()
}

/// Producers are refused while the minimum counts on replicas that have yet to be copied.
fn minimum_must_wait(topic: &Topic, want: &Want) -> bool {
    let number = |text: &String| text.trim().parse::<usize>().ok();
    let current = topic.config.get(MIN_IN_SYNC).and_then(|own| number(own.value.as_ref()?));
    let higher = want.config.get(MIN_IN_SYNC).and_then(number).filter(|minimum| Some(*minimum) > current);
    let Some(minimum) = higher else { return false };
    let will_grow = |now: usize| want.replication_factor.is_some_and(|to| usize::try_from(to).is_ok_and(|to| to > now));
    topic.partitions.iter().any(|partition| match topic.is_resizing {
        true => partition.in_sync.len() < minimum,
        false => partition.replicas.len() < minimum && will_grow(partition.replicas.len()),
    })
}

fn differences(topic: &Topic, edits: &Edits) -> Vec<Difference> {
    let differences = edits.iter().map(|(name, desired)| Difference {
        field: format!("{CONFIG}.{name}"),
        current: topic.config.get(name).and_then(|own| own.value.clone()),
        desired: desired.clone(),
    });
    differences.collect()
}

fn config_step(topic: &Topic, edits: Edits) -> Option<Step<Patch>> {
    let removed = edits.iter().filter(|(_, value)| value.is_none()).map(|(name, _)| (CONFIG, name.clone())).collect();
    (!edits.is_empty()).then(|| {
        Step::update(CONFIG, &json!(edits), differences(topic, &edits), Patch::Config(edits)).removing(removed)
    })
}

/// A move that is under way is cancelled first if it is the holder's own, and else waited for.
fn factor_step(topic: &Topic, want: &Want, holding: &Holding<'_>) -> Option<Step<Patch>> {
    let (field, desired) = ("replicationFactor", usize::try_from(want.replication_factor?).ok()?);
    let differences = counts(field, factors(topic).find(|factor| *factor != desired)?, desired);
    if !topic.is_resizing {
        return Some(Step::update(field, &json!(desired), differences, Patch::ReplicationFactor(desired)));
    }
    let astray =
        topic.partitions.iter().filter(|it| it.replicas.len() != desired && topic.revertible.contains(&it.index));
    let astray: Vec<_> = astray.map(|partition| partition.index).collect();
    (holding.has_operation && !astray.is_empty())
        .then(|| Step::update(field, &json!(astray), differences, Patch::CancelMove(astray)))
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
