//! The quotas of one cluster, as a target.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fmt,
};

use kafka_protocol::{
    messages::{
        AlterClientQuotasRequest, DescribeClientQuotasRequest,
        alter_client_quotas_request::{EntityData, EntryData, OpData},
    },
    protocol::StrBytes,
};
use serde_json::json;

use crate::{
    api::{Difference, Key},
    engine::{
        Outcome, Result,
        resources::{self, Creation, Desired as _, Entry, Existing, Holding, MapKey, Request, Resources, Step, Write},
    },
    kafka::{
        batch::{self, Answers, in_order},
        client::{Client, check, text},
        targets::Quotas,
        words::java_spelling,
    },
};

pub const USER: &str = "user";
pub const CLIENT_ID: &str = "client-id";
pub const IP: &str = "ip";
const QUOTAS: &str = "quotas";

/// Each side with its name, or with none if it is the default.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Entity(pub BTreeMap<String, Option<String>>);

impl Entity {
    fn from_wire<'a>(sides: impl Iterator<Item = (&'a StrBytes, &'a Option<StrBytes>)>) -> Self {
        Self(sides.map(|(side, name)| (side.to_string(), name.as_deref().map(str::to_owned))).collect())
    }

    pub fn key(&self) -> Key {
        Key::new([self.to_string().as_str()])
    }
}

/// As a query string, such as `client-id=app&user`. The broker stores an address however it was written.
impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut query = form_urlencoded::Serializer::new(String::new());
        for (side, name) in &self.0 {
            match name {
                Some(name) => {
                    query.append_pair(side, &java_spelling(name).filter(|_| side == IP).unwrap_or(name.clone()))
                }
                None => query.append_key_only(side),
            };
        }
        f.write_str(&query.finish())
    }
}

/// What is declared for an entity, or what it has.
pub struct Desired {
    pub entity: Entity,
    pub quotas: BTreeMap<String, f64>,
}

type Remote = HashMap<Key, Desired>;
/// `None` removes.
type Edits = BTreeMap<String, Option<f64>>;

impl Resources for Quotas {
    type Desired = Desired;
    type Observed = Remote;
    type Patch = Edits;

    async fn read(&self, client: &Client, _: &BTreeSet<Key>, _: &[&Desired]) -> Result<Remote> {
        let response = client.read(&DescribeClientQuotasRequest::default()).await?;
        check(response.error_code, response.error_message.as_ref(), "DescribeConfigs")?;
        let live = response.entries.iter().flatten().map(|entry| {
            let entity = Entity::from_wire(entry.entity.iter().map(|side| (&side.entity_type, &side.entity_name)));
            let quotas = entry.values.iter().map(|quota| (quota.key.to_string(), quota.value)).collect();
            (entity.key(), Desired { entity, quotas })
        });
        Ok(live.collect())
    }

    fn describe(&self, key: &Key) -> String {
        format!("{self}/{key}")
    }

    fn entry(&self, remote: &Remote, key: &Key) -> Entry {
        remote.get(key).map(|live| Existing { map_keys: Some(live.owned_keys()), ..Existing::default() }).into()
    }

    async fn write(&self, client: &Client, remote: &Remote, writes: &[Write<'_, Self>]) -> Vec<Outcome> {
        let entry = |Write { key, request, .. }: &Write<'_, Self>| {
            let live = remote.get(key).map(|live| live.entity.clone()).unwrap_or_default();
            match request {
                Request::Create { desired, .. } => (
                    desired.entity.clone(),
                    desired.quotas.iter().map(|(name, value)| (name.clone(), Some(*value))).collect(),
                ),
                Request::Update(edits) => (live, edits.clone()),
                Request::Delete { record, .. } => (live, removals(remote, &Holding::new(None, key, record))),
            }
        };
        let entries: Vec<_> = writes.iter().map(entry).collect();
        let answers = batch::send(&entries, |(_, edits)| edits.len(), |batch| alter(client, batch)).await;
        answers.into_iter().map(|answer| answer.map(|()| Outcome::Done).into()).collect()
    }
}

impl resources::Desired<Quotas> for Desired {
    fn creation(&self, _: &Quotas) -> Creation {
        json!(self.quotas).into()
    }

    fn diff(&self, remote: &Remote, holding: &Holding<'_>) -> Result<Vec<Step<Edits>>> {
        let Some(live) = remote.get(holding.key) else { return Ok(Vec::new()) };
        let mut edits = removals(remote, holding);
        edits.extend(self.quotas.iter().map(|(name, value)| (name.clone(), Some(*value))));
        edits.retain(|name, value| live.quotas.get(name) != value.as_ref());
        let difference = |(name, desired): (&String, &Option<f64>)| Difference {
            field: name.clone(),
            current: live.quotas.get(name).map(f64::to_string),
            desired: desired.as_ref().map(f64::to_string),
        };
        let removed = edits.iter().filter(|(_, value)| value.is_none()).map(|(name, _)| (QUOTAS, name.clone()));
        let step = Step::update(QUOTAS, &json!(edits), edits.iter().map(difference).collect(), edits.clone());
        Ok(Vec::from_iter((!edits.is_empty()).then(|| step.removing(removed.collect()))))
    }

    fn owned_keys(&self) -> Vec<MapKey> {
        self.quotas.keys().map(|name| (QUOTAS, name.clone())).collect()
    }
}

/// The live quotas that the holder has set.
fn removals(remote: &Remote, holding: &Holding<'_>) -> Edits {
    let is_live = |name: &String| remote.get(holding.key).is_some_and(|live| live.quotas.contains_key(name));
    holding.once_set(QUOTAS).into_iter().filter(is_live).map(|name| (name, None)).collect()
}

async fn alter(client: &Client, batch: Vec<(Entity, Edits)>) -> Answers {
    let side = |(side, name): (&String, &Option<String>)| {
        EntityData::default().with_entity_type(text(side)).with_entity_name(name.as_deref().map(text))
    };
    let edit = |(name, value): (&String, &Option<f64>)| {
        OpData::default().with_key(text(name)).with_value(value.unwrap_or_default()).with_remove(value.is_none())
    };
    let entry = |(entity, edits): &(Entity, Edits)| {
        EntryData::default().with_entity(entity.0.iter().map(side).collect()).with_ops(edits.iter().map(edit).collect())
    };
    let request = AlterClientQuotasRequest::default().with_entries(batch.iter().map(entry).collect());
    let given = client.write(&request).await?.entries.into_iter().map(|entry| {
        let entity = Entity::from_wire(entry.entity.iter().map(|side| (&side.entity_type, &side.entity_name)));
        (entity, check(entry.error_code, entry.error_message.as_ref(), "AlterConfigs"))
    });
    in_order(batch.into_iter().map(|(entity, _)| entity).collect(), given)
}
