//! Reads the topics that objects name, and no others.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use kafka_protocol::{
    ResponseError,
    messages::{
        BrokerId, DescribeConfigsRequest, ListPartitionReassignmentsRequest, MetadataRequest, TopicName,
        describe_configs_request::DescribeConfigsResource, metadata_request::MetadataRequestTopic,
        metadata_response::MetadataResponseTopic,
    },
};
use uuid::Uuid;

use super::{
    Desired,
    config::{Override, Type},
    placement::{Brokers, Partition},
};
use crate::{
    api::{Key, Reason},
    engine::{Problem, Result},
    kafka::client::{Client, check, text},
};

pub const TOPIC_RESOURCE: i8 = 2;
/// Shorter than our own wait, so that the broker's response comes first.
pub const BROKER_TIMEOUT_MS: i32 = 15_000;
const SET_ON_TOPIC: i8 = 1;
/// The broker lists every config of every topic, default or not, and the answer is held whole.
const BATCH: usize = 500;

#[derive(Default)]
pub struct Cluster {
    pub brokers: Brokers,
    /// Those that do not exist are left out.
    pub topics: HashMap<Key, Result<Topic>>,
}

#[derive(Default)]
pub struct Topic {
    pub id: Uuid,
    pub is_internal: bool,
    /// With the replicas that each will have once any move is over.
    pub partitions: Vec<Partition>,
    /// Whether a move is changing how many replicas a partition has.
    pub is_resizing: bool,
    /// The partitions that it does so for, and that have an old replica in sync to go back to.
    pub revertible: BTreeSet<i32>,
    /// Why moves could not be listed, where one may be under way.
    pub moves_hidden: Option<Problem>,
    pub config: BTreeMap<String, Override>,
    /// Redpanda shows some overrides as defaults if they have the default's value.
    pub possible_overrides: BTreeMap<String, Override>,
}

impl Topic {
    /// A move ends once its new replicas are in sync. One that has just begun may not show yet.
    fn may_be_moving(&self, factor: Option<i16>) -> bool {
        let is_off = |count: usize| factor.is_some_and(|factor| usize::try_from(factor) != Ok(count));
        self.partitions.iter().any(|it| it.in_sync.len() != it.replicas.len() || is_off(it.replicas.len()))
    }
}

pub async fn read(client: &Client, keys: &BTreeSet<Key>, desired: &[&Desired]) -> Result<Cluster> {
    let mut cluster = Cluster::default();
    for batch in Vec::from_iter(keys).chunks(BATCH) {
        let named = |key: &&Key| MetadataRequestTopic::default().with_name(Some(TopicName(text(&key.to_string()))));
        let request = MetadataRequest::default().with_topics(Some(batch.iter().map(named).collect()));
        let response = client.read(&request.with_allow_auto_topic_creation(false)).await?;
        cluster.brokers =
            response.brokers.iter().map(|it| (*it.node_id, it.rack.as_deref().map(str::to_owned))).collect();
        let listed: HashMap<_, _> =
            response.topics.iter().filter_map(|it| Some((Key::new([it.name.as_ref()?.as_str()]), it))).collect();
        for key in batch {
            let listed = listed.get(*key).ok_or_else(|| Problem::retrying("the broker's response is incomplete."))?;
            if listed.error_code != ResponseError::UnknownTopicOrPartition.code() {
                cluster.topics.insert((*key).clone(), topic(listed));
            }
        }
        add_configs(client, batch, &mut cluster).await?;
    }
    // Only the controller knows of moves, and it may be down while the brokers can answer the rest.
    let factors: HashMap<_, _> = desired.iter().map(|it| (it.name.as_str(), it.replication_factor)).collect();
    let may_move = |key: &Key, topic: &Topic| topic.may_be_moving(factors.get(key.as_str()).copied().flatten());
    let doubtful = cluster.topics.iter().filter(|(key, topic)| topic.as_ref().is_ok_and(|it| may_move(key, it)));
    let doubtful: Vec<_> = doubtful.map(|(key, _)| key.clone()).collect();
    if !doubtful.is_empty() {
        add_moves(client, &mut cluster, &doubtful).await;
    }
    Ok(cluster)
}

fn topic(listed: &MetadataResponseTopic) -> Result<Topic> {
    check(listed.error_code, None, "Describe")?;
    if listed.topic_id.is_nil() {
        return Err(Problem::new(
            Reason::Rejected,
            "the service gives no topic ids, which tell a topic from an earlier one of the same name. KafkaTopic \
             needs a cluster that gives them, as Kafka 2.8 and later do.",
        ));
    }
    let partitions = listed.partitions.iter().map(|partition| Partition {
        index: partition.partition_index,
        replicas: ids(&partition.replica_nodes),
        in_sync: ids(&partition.isr_nodes),
    });
    let mut partitions: Vec<_> = partitions.collect();
    partitions.sort_by_key(|partition| partition.index);
    let (id, is_internal) = (listed.topic_id, listed.is_internal);
    Ok(Topic { id, is_internal, partitions, ..Topic::default() })
}

/// As Kafka's tools print it.
pub fn id_text(id: Uuid) -> String {
    URL_SAFE_NO_PAD.encode(id)
}

fn ids(brokers: &[BrokerId]) -> Vec<i32> {
    brokers.iter().map(|id| id.0).collect()
}

async fn add_configs(client: &Client, batch: &[&Key], cluster: &mut Cluster) -> Result<()> {
    let existing = batch.iter().filter(|key| cluster.topics.get(key).is_some_and(Result::is_ok));
    let resource = DescribeConfigsResource::default().with_resource_type(TOPIC_RESOURCE).with_configuration_keys(None);
    let resources: Vec<_> = existing.map(|key| resource.clone().with_resource_name(text(&key.to_string()))).collect();
    if resources.is_empty() {
        return Ok(());
    }
    let asked = resources.len();
    let results = client.read(&DescribeConfigsRequest::default().with_resources(resources)).await?.results;
    if results.len() != asked {
        return Err(Problem::retrying("the broker's response is incomplete."));
    }
    for result in results {
        let Some(topic) = cluster.topics.get_mut(&Key::new([result.resource_name.as_str()])) else { continue };
        if let Err(failure) = check(result.error_code, result.error_message.as_ref(), "DescribeConfigs") {
            *topic = Err(failure.into());
        } else if let Ok(topic) = topic {
            for own in &result.configs {
                let configs = match own.name.as_str() {
                    _ if own.config_source == SET_ON_TOPIC => &mut topic.config,
                    name if name.starts_with("redpanda.") || name.ends_with(".schema.validation") => {
                        &mut topic.possible_overrides
                    }
                    _ => continue,
                };
                let value = own.value.as_deref().filter(|_| !own.is_sensitive).map(str::to_owned);
                configs.insert(own.name.to_string(), Override { value, r#type: Type::from_code(own.config_type) });
            }
        }
    }
    Ok(())
}

/// During a move, the metadata lists old and new replicas together.
async fn add_moves(client: &Client, cluster: &mut Cluster, doubtful: &[Key]) {
    let request = ListPartitionReassignmentsRequest::default().with_timeout_ms(BROKER_TIMEOUT_MS).with_topics(None);
    let listed = client.ask_controller(&request).await.and_then(|response| {
        check(response.error_code, response.error_message.as_ref(), "Describe")?;
        Ok(response.topics)
    });
    let moving = listed.map_err(Problem::from).unwrap_or_else(|problem| {
        for key in doubtful {
            match cluster.topics.get_mut(key) {
                Some(Ok(topic)) if !problem.reason.is_outage() => topic.moves_hidden = Some(problem.clone()),
                topic => topic.into_iter().for_each(|topic| *topic = Err(problem.clone())),
            }
        }
        Vec::new()
    });
    for moving in moving {
        let Some(Ok(topic)) = cluster.topics.get_mut(&Key::new([moving.name.as_str()])) else { continue };
        for moved in moving.partitions {
            let resizes = moved.adding_replicas.len() != moved.removing_replicas.len();
            topic.is_resizing |= resizes;
            if let Some(partition) = topic.partitions.iter_mut().find(|each| each.index == moved.partition_index) {
                let has_old = partition.in_sync.iter().any(|id| !moved.adding_replicas.contains(&BrokerId(*id)));
                topic.revertible.extend((resizes && has_old).then_some(partition.index));
                partition.replicas = ids(&moved.replicas);
                partition.replicas.retain(|id| !moved.removing_replicas.contains(&BrokerId(*id)));
            }
        }
    }
}
