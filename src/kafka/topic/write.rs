//! Sorts the writes of a pass by the request that they need, and sends each sort in batches.

use std::collections::BTreeMap;

use kafka_protocol::{
    ResponseError,
    messages::{
        AlterPartitionReassignmentsRequest, BrokerId, CreatePartitionsRequest, CreateTopicsRequest,
        DeleteTopicsRequest, IncrementalAlterConfigsRequest, TopicName,
        alter_partition_reassignments_request::{ReassignablePartition, ReassignableTopic},
        create_partitions_request::CreatePartitionsTopic,
        create_topics_request::{CreatableTopic, CreatableTopicConfig},
        delete_topics_request::DeleteTopicState,
        incremental_alter_configs_request::{AlterConfigsResource, AlterableConfig},
    },
};
use uuid::Uuid;

use super::{
    Desired, placement,
    read::{self, BROKER_TIMEOUT_MS, Cluster, TOPIC_RESOURCE, Topic},
    target::Patch,
};
use crate::{
    api::Reason,
    engine::{
        Outcome, Problem, Result,
        resources::{Request, Write},
    },
    kafka::{
        batch::{self, Answers, in_order},
        client::{Client, check, text},
        targets::Topics,
    },
};

const BROKERS_DEFAULT: i16 = -1;
/// A generous guess at the broker's default, for sizing a batch.
const USUAL_PARTITIONS: usize = 50;
const SET: i8 = 0;
const DELETE: i8 = 1;

/// Entries of one request type, with their places among the writes.
type Sorted<E> = (Vec<usize>, Vec<E>);

pub async fn write(client: &Client, cluster: &Cluster, writes: &[Write<'_, Topics>]) -> Vec<Outcome> {
    let (mut creations, mut configs, mut growths, mut moves, mut deletions) = Default::default();
    let mut answers = BTreeMap::new();
    for (place, Write { key, request, .. }) in writes.iter().enumerate() {
        let name = TopicName(text(&key.to_string()));
        match (request, cluster.topic(key)) {
            (Request::Create { desired, .. }, _) => add(&mut creations, place, creation(desired)),
            (_, None) => drop(answers.insert(
                place,
                Err(Problem::retrying("the topic was not there when last read. This is tried again.").into()),
            )),
            (Request::Update(Patch::Config(edits)), _) => add(&mut configs, place, alteration(name, edits)),
            (Request::Update(Patch::Partitions(total)), _) => {
                let growth = CreatePartitionsTopic::default().with_name(name).with_count(*total);
                add(&mut growths, place, growth.with_assignments(None));
            }
            (Request::Update(Patch::ReplicationFactor(factor)), Some(topic)) => {
                match reassignment(name, topic, *factor, cluster) {
                    Ok(reassignment) => add(&mut moves, place, reassignment),
                    Err(problem) => drop(answers.insert(place, Err(problem.into()))),
                }
            }
            (Request::Update(Patch::CancelMove(partitions)), _) => {
                add(&mut moves, place, cancellation(name, partitions))
            }
            (Request::Delete { .. }, Some(topic)) => {
                add(&mut deletions, place, DeleteTopicState::default().with_name(None).with_topic_id(topic.id));
            }
        }
    }
    let partitions = |count: i32| usize::try_from(count).unwrap_or(USUAL_PARTITIONS);
    let size = |topic: &CreatableTopic| 1 + partitions(topic.num_partitions) + topic.configs.len();
    let mut note = |places: Vec<usize>, given: Vec<batch::Answer>, accepted: Outcome| {
        answers.extend(places.into_iter().zip(given.into_iter().map(|it| it.map(|()| accepted.clone()))));
    };
    note(deletions.0, batch::send(&deletions.1, |_| 1, |batch| delete(client, batch)).await, Outcome::Done);
    note(configs.0, batch::send(&configs.1, |it| it.configs.len(), |batch| alter(client, batch)).await, Outcome::Done);
    let grown = batch::send(&growths.1, |it| partitions(it.count), |batch| grow(client, batch)).await;
    note(growths.0, grown, Outcome::Done);
    let moved = batch::send(&moves.1, |it| it.partitions.len(), |batch| reassign(client, batch)).await;
    note(moves.0, moved, Outcome::Running("reassignment".into()));
    answers.extend(creations.0.into_iter().zip(batch::send(&creations.1, size, |batch| create(client, batch)).await));
    answers.into_values().map(Outcome::from).collect()
}

fn add<E>((places, entries): &mut Sorted<E>, place: usize, entry: E) {
    places.push(place);
    entries.push(entry);
}

fn creation(desired: &Desired) -> CreatableTopic {
    let config = |(name, value): (&String, &String)| {
        CreatableTopicConfig::default().with_name(text(name)).with_value(Some(text(value)))
    };
    CreatableTopic::default()
        .with_name(TopicName(text(&desired.name)))
        .with_num_partitions(desired.partitions.unwrap_or(BROKERS_DEFAULT.into()))
        .with_replication_factor(desired.replication_factor.unwrap_or(BROKERS_DEFAULT))
        .with_configs(desired.config.iter().map(config).collect())
}

fn alteration(name: TopicName, edits: &BTreeMap<String, Option<String>>) -> AlterConfigsResource {
    let edit = |(name, value): (&String, &Option<String>)| {
        let edit = AlterableConfig::default().with_name(text(name)).with_value(value.as_deref().map(text));
        edit.with_config_operation(if value.is_some() { SET } else { DELETE })
    };
    let resource = AlterConfigsResource::default().with_resource_type(TOPIC_RESOURCE).with_resource_name(name.0);
    resource.with_configs(edits.iter().map(edit).collect())
}

fn reassignment(name: TopicName, topic: &Topic, factor: usize, cluster: &Cluster) -> Result<ReassignableTopic> {
    let live = cluster.brokers.len();
    if factor > live {
        let message =
            format!("{factor} replicas need as many brokers, and {live} are up. Lower spec.replicationFactor.");
        return Err(Problem::new(Reason::Rejected, message));
    }
    let moves = placement::replicas(&topic.partitions, factor, &cluster.brokers, topic.id.as_bytes()[15].into());
    let partition = |(index, replicas): (i32, Vec<i32>)| {
        let replicas = replicas.into_iter().map(BrokerId).collect();
        ReassignablePartition::default().with_partition_index(index).with_replicas(Some(replicas))
    };
    Ok(ReassignableTopic::default().with_name(name).with_partitions(moves.into_iter().map(partition).collect()))
}

fn cancellation(name: TopicName, partitions: &[i32]) -> ReassignableTopic {
    let cancel = ReassignablePartition::default().with_replicas(None);
    let partitions = partitions.iter().map(|index| cancel.clone().with_partition_index(*index));
    ReassignableTopic::default().with_name(name).with_partitions(partitions.collect())
}

async fn create(client: &Client, topics: Vec<CreatableTopic>) -> Answers<Outcome> {
    let asked = topics.iter().map(|topic| topic.name.clone()).collect();
    let request = CreateTopicsRequest::default().with_topics(topics).with_timeout_ms(BROKER_TIMEOUT_MS);
    let given = client.ask_controller(&request).await?.topics.into_iter();
    let created = |id: Uuid| if id.is_nil() { Outcome::Done } else { Outcome::Created(read::id_text(id)) };
    in_order(
        asked,
        given.map(|it| {
            (it.name, check(it.error_code, it.error_message.as_ref(), "Create").map(|()| created(it.topic_id)))
        }),
    )
}

async fn alter(client: &Client, resources: Vec<AlterConfigsResource>) -> Answers {
    let asked = resources.iter().map(|resource| resource.resource_name.clone()).collect();
    let given = client.write(&IncrementalAlterConfigsRequest::default().with_resources(resources)).await?.responses;
    let given = given.into_iter();
    in_order(asked, given.map(|it| (it.resource_name, check(it.error_code, it.error_message.as_ref(), "AlterConfigs"))))
}

async fn grow(client: &Client, topics: Vec<CreatePartitionsTopic>) -> Answers {
    let asked = topics.iter().map(|topic| topic.name.clone()).collect();
    let request = CreatePartitionsRequest::default().with_topics(topics).with_timeout_ms(BROKER_TIMEOUT_MS);
    let given = client.ask_controller(&request).await?.results.into_iter();
    in_order(asked, given.map(|it| (it.name, check(it.error_code, it.error_message.as_ref(), "Alter"))))
}

async fn reassign(client: &Client, topics: Vec<ReassignableTopic>) -> Answers {
    let asked: Vec<_> = topics.iter().map(|topic| topic.name.clone()).collect();
    let request = AlterPartitionReassignmentsRequest::default().with_topics(topics).with_timeout_ms(BROKER_TIMEOUT_MS);
    let response = client.ask_controller(&request).await?;
    check(response.error_code, response.error_message.as_ref(), "Alter")?;
    let given = response.responses.into_iter().map(|topic| {
        let mut partitions =
            topic.partitions.iter().filter(|it| it.error_code != ResponseError::NoReassignmentInProgress.code());
        (topic.name, partitions.try_for_each(|it| check(it.error_code, it.error_message.as_ref(), "Alter")))
    });
    in_order(asked, given)
}

/// By id, so that a namesake made since the read is safe.
async fn delete(client: &Client, topics: Vec<DeleteTopicState>) -> Answers {
    let asked = topics.iter().map(|topic| topic.topic_id).collect();
    let request = DeleteTopicsRequest::default().with_topics(topics).with_timeout_ms(BROKER_TIMEOUT_MS);
    let given = client.ask_controller(&request).await?.responses.into_iter().map(|it| match it.error_code {
        code if code == ResponseError::UnknownTopicId.code() => (it.topic_id, Ok(())),
        code => (it.topic_id, check(code, it.error_message.as_ref(), "Delete")),
    });
    in_order(asked, given)
}
