//! Makes KafkaTopic objects from topics that exist.

use std::collections::{BTreeMap, BTreeSet};

use kafka_protocol::messages::MetadataRequest;
use serde_json::{Value, json};

use super::{KafkaTopic, read};
use crate::{
    api::Key,
    engine::{
        Result,
        preview::import::{Draft, Filter, Identified, Importable, Name, Selection},
    },
    kafka::{client::Client, provider::KafkaProvider},
    tfstate::{attribute, text},
};

impl Importable for KafkaTopic {
    const FILTERS: &[Filter] = &[Filter::Name, Filter::Prefix];

    async fn live(client: &Client, _: &KafkaProvider, selection: &Selection) -> Result<Vec<Draft>> {
        let all =
            client.read(&MetadataRequest::default().with_topics(None).with_allow_auto_topic_creation(false)).await?;
        let names = all
            .topics
            .iter()
            .filter(|topic| !topic.is_internal)
            .filter_map(|topic| Some(topic.name.as_ref()?.as_str()));
        let keys = names.filter(|name| selection.allows_name(name)).map(|name| Key::new([name])).collect();
        let draft = |(key, topic): (Key, Result<read::Topic>)| {
            let topic = topic.map_err(|problem| problem.about(&key))?;
            let factors: BTreeSet<_> = topic.partitions.iter().map(|partition| partition.replicas.len()).collect();
            let config: BTreeMap<_, _> = topic.config.iter().map(|(name, own)| (name, &own.value)).collect();
            let factor = factors.first().filter(|_| factors.len() == 1);
            let spec = json!({
                "name": key, "partitions": topic.partitions.len(), "replicationFactor": factor, "config": config,
            });
            Ok(Draft::new(Name::Own(key.to_string()), spec))
        };
        read::read(client, &keys, &[]).await?.topics.into_iter().map(draft).collect()
    }

    fn from_id(id: &str) -> Result<Identified> {
        Ok(Identified::ToRead(Selection::of([(Filter::Name, id)])))
    }

    fn from_state(r#type: &str, attributes: &Value) -> Option<Result<Vec<Draft>>> {
        // A count of -1 leaves it to the broker.
        let count = |name| Some(attribute(attributes, name)).filter(|count| **count != -1 && **count != "-1");
        let (name, config) = (text(attributes, "name"), attribute(attributes, "config"));
        let spec = json!({
            "name": name, "partitions": count("partitions"), "replicationFactor": count("replication_factor"),
            "config": config,
        });
        (r#type == "kafkatopic").then(|| Ok(vec![Draft::new(Name::Own(name.into()), spec)]))
    }
}
