//! The topics of one cluster, as a target.

use std::{
    cmp::Ordering,
    collections::{BTreeMap, BTreeSet},
};

use serde_json::json;

use super::{
    Desired, Outputs,
    read::{self, Cluster, Topic},
    write,
};
use crate::{
    api::{self, Action, Difference, Key, Reason},
    engine::{
        Outcome, Problem, Result,
        resources::{self, Creation, Entry, Existing, Holding, MapKey, Phase, Progress, Resources, Step, Write},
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
    type Desired = Desired;
    type Observed = Cluster;
    type Patch = Patch;

    async fn read(&self, client: &Client, keys: &BTreeSet<Key>, all: &[&Desired]) -> Result<Cluster> {
        read::read(client, keys, all).await
    }

    fn describe(&self, key: &Key) -> String {
        format!("{self}/{key}")
    }

    fn entry(&self, cluster: &Cluster, key: &Key) -> Entry {
        let topic = match cluster.topics.get(key) {
            None => return Entry::Absent,
            Some(Err(problem)) => return Entry::Unreadable(problem.clone()),
            Some(Ok(topic)) => topic,
        };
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
        let progress = Some(if topic.is_resizing { Progress::Running } else { Progress::Succeeded });
        Entry::Present(Existing {
            outputs: api::present_fields(&outputs),
            id: outputs.topic_id,
            phase,
            progress,
            ..Existing::default()
        })
    }

    async fn write(&self, client: &Client, cluster: &Cluster, writes: &[Write<'_, Self>]) -> Vec<Outcome> {
        write::write(client, cluster, writes).await
    }
}

impl resources::Desired<Topics> for Desired {
    fn creation(&self, _: &Topics) -> Creation {
        json!(self).into()
    }

    /// New partitions get as many replicas as the old ones have, so they come last.
    fn diff(&self, cluster: &Cluster, holding: &Holding<'_>) -> Result<Vec<Step<Patch>>> {
        let Some(topic) = cluster.topic(holding.key) else { return Ok(Vec::new()) };
        let (mut edits, mut factor) = (config_edits(topic, self, holding), factor_step(topic, self, holding));
        if minimum_must_wait(topic, self) {
            let later = Edits::from_iter(edits.remove_entry(MIN_IN_SYNC));
            factor = factor.map(|step| step.followed_by((!later.is_empty()).then(|| differences(topic, &later))));
        }
        let partitions = partitions_step(topic, self).filter(|step| !topic.is_resizing || step.patch.is_none());
        Ok([config_step(topic, edits), factor, partitions].into_iter().flatten().collect())
    }

    /// Kafka's metrics cannot tell the two characters apart.
    fn collides_as(&self) -> Option<String> {
        Some(self.name.replace('.', "_"))
    }

    fn owned_keys(&self) -> Vec<MapKey> {
        self.config.keys().map(|name| (CONFIG, name.clone())).collect()
    }
}

fn factors(topic: &Topic) -> impl Iterator<Item = usize> {
    topic.partitions.iter().map(|partition| partition.replicas.len())
}

fn counts(field: &str, current: usize, desired: usize) -> Vec<Difference> {
    vec![Difference { field: field.into(), current: Some(current.to_string()), desired: Some(desired.to_string()) }]
}

fn config_edits(topic: &Topic, desired: &Desired, holding: &Holding<'_>) -> Edits {
    let mut removed = holding.once_set(CONFIG);
    removed.retain(|name| !desired.config.contains_key(name) && topic.config.contains_key(name));
    let live = |name: &String| topic.config.get(name).or(topic.possible_overrides.get(name));
    let changed = desired.config.iter().filter(|(name, value)| !live(name).is_some_and(|own| own.means(value)));
    let changed = changed.map(|(name, value)| (name.clone(), Some(value.clone())));
    changed.chain(removed.into_iter().map(|name| (name, None))).collect()
}

/// Producers are refused while the minimum counts on replicas that have yet to be copied.
fn minimum_must_wait(topic: &Topic, desired: &Desired) -> bool {
    let number = |text: &String| text.trim().parse::<usize>().ok();
    let current = topic.config.get(MIN_IN_SYNC).and_then(|own| number(own.value.as_ref()?));
    let higher = desired.config.get(MIN_IN_SYNC).and_then(number).filter(|minimum| Some(*minimum) > current);
    let Some(minimum) = higher else { return false };
    let will_grow =
        |now: usize| desired.replication_factor.is_some_and(|to| usize::try_from(to).is_ok_and(|to| to > now));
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
fn factor_step(topic: &Topic, desired: &Desired, holding: &Holding<'_>) -> Option<Step<Patch>> {
    let (field, desired) = ("replicationFactor", usize::try_from(desired.replication_factor?).ok()?);
    let differences = counts(field, factors(topic).find(|factor| *factor != desired)?, desired);
    if let Some(problem) = &topic.moves_hidden {
        return Some(Step::refused(differences, unlisted(problem)));
    }
    if !topic.is_resizing {
        return Some(Step::update(field, &json!(desired), differences, Patch::ReplicationFactor(desired)));
    }
    let astray =
        topic.partitions.iter().filter(|it| it.replicas.len() != desired && topic.revertible.contains(&it.index));
    let astray: Vec<_> = astray.map(|partition| partition.index).collect();
    (holding.has_operation && !astray.is_empty())
        .then(|| Step::update(field, &json!(astray), differences, Patch::CancelMove(astray)))
}

fn partitions_step(topic: &Topic, desired: &Desired) -> Option<Step<Patch>> {
    let is_off = desired.replication_factor.is_some_and(|it| usize::try_from(it).ok() != factors(topic).max());
    let (field, total) = ("partitions", desired.partitions?);
    let (current, desired) = (topic.partitions.len(), usize::try_from(total).ok()?);
    let differences = counts(field, current, desired);
    let hidden = topic.moves_hidden.as_ref().filter(|_| factors(topic).min() != factors(topic).max() || is_off);
    match (desired.cmp(&current), hidden) {
        (Ordering::Equal, _) => None,
        (Ordering::Less, _) => {
            let message = format!(
                "the topic has {current} partitions, and Kafka cannot take any away. Set spec.partitions to {current} \
                 or more, not {desired}."
            );
            Some(Step::refused(differences, Problem::new(Reason::ImmutableField, message)))
        }
        (Ordering::Greater, Some(problem)) => Some(Step::refused(differences, unlisted(problem))),
        (Ordering::Greater, None) => Some(Step::update(field, &json!(total), differences, Patch::Partitions(total))),
    }
}

/// During a move, a partition has its old and new replicas together.
fn unlisted(problem: &Problem) -> Problem {
    problem
        .about("its replicas differ, but are left alone since it may be in the middle of a move that cannot be listed")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kafka::topic::config::{Override, Type};

    #[test]
    fn an_override_that_redpanda_shows_as_a_default_is_written_only_if_it_differs() {
        let (name, key) = ("redpanda.remote.delete".to_owned(), Key::new(["orders"]));
        let live = Override { value: Some("true".into()), r#type: Type::Boolean };
        let topic = Topic { possible_overrides: [(name.clone(), live)].into(), ..Topic::default() };
        for (value, edits) in [("true", 0), ("false", 1)] {
            let config = [(name.clone(), value.to_owned())].into();
            let desired = Desired { name: key.to_string(), partitions: None, replication_factor: None, config };
            assert_eq!(config_edits(&topic, &desired, &Holding::nothing(&key)).len(), edits, "{value}");
        }
    }
}
