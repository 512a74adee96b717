//! A kind whose resources hold data, share one target, bear no mark, and can have a password.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use schemars::JsonSchema;
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    kinds::{Address, ModelProvider, names},
    services::{self, Maker},
};
use crate::{
    api::{AccessRule, Action, Difference, Key, LocalSecretKeyRef, Reason},
    engine::{
        Contents, Failure, Kind, KindInfo, Problem, Result,
        exclusive::{Accepted, Answer, Claim, Exclusive, Found, Holding, Request, Resources, Step, Write},
    },
};

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Topic {
    name: String,
    #[serde(default)]
    size: u8,
    password: Option<LocalSecretKeyRef>,
}

impl Kind for Topic {
    const INFO: &'static KindInfo = &KindInfo { names: names("Topic"), identity: &["name"], contents: Contents::Data };
    type Model = Exclusive<Address<false>>;
    type Outputs = ();

    fn target(&self, _: &str, _: &str, _: &ModelProvider) -> Result<Address<false>> {
        Ok(Address("topics".into()))
    }

    fn claim(&self, _: &str, _: &Address<false>, _: &[&AccessRule]) -> Result<Claim<Self>> {
        Ok(Claim { key: Key::new([self.name.as_str()]), want: Arc::new(self.clone()) })
    }
}

impl Resources for Address<false> {
    const MARKED: bool = false;
    const READS_SECRETS: bool = true;
    type Want = Topic;
    type Remote = BTreeMap<Key, services::Topic>;
    type Patch = u8;

    async fn read(&self, _: &ModelProvider, keys: &BTreeSet<Key>, _: &[&Topic]) -> Result<Self::Remote> {
        services::read(|all| {
            keys.iter().filter_map(|key| Some((key.clone(), all.topics.get(&key.to_string())?.clone()))).collect()
        })
        .await
    }

    fn find(remote: &Self::Remote, key: &Key) -> Option<Found> {
        remote.get(key).map(|topic| Found { id: topic.id.to_string(), ..Found::plain() })
    }

    fn secret(want: &Topic) -> Option<&LocalSecretKeyRef> {
        want.password.as_ref()
    }

    fn map_keys(_: &Topic) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    fn creation(&self, want: &Topic) -> Value {
        json!(want.size)
    }

    fn diff(remote: &Self::Remote, want: &Topic, holding: &Holding<'_>) -> Vec<Step<u8>> {
        let differs = remote[holding.key].size != want.size || holding.secret_is_outdated;
        Vec::from_iter(
            differs.then(|| Step::update("all", &json!(want.size), vec![Difference::missing("all")], want.size)),
        )
    }

    /// The log has `NAME made by MAKER` for each write.
    async fn write(&self, client: &ModelProvider, remote: &Self::Remote, writes: &[Write<'_, Self>]) -> Vec<Answer> {
        let mut answers = Vec::new();
        for write in writes {
            let (action, size) = match write.request {
                Request::Create { want, .. } => (Action::Create, want.size),
                Request::Update(size) => (Action::Update, *size),
                Request::Delete { .. } => (Action::Delete, 0),
            };
            let (name, read) = (write.key.to_string(), remote.get(write.key).cloned());
            let maker = read.as_ref().map_or(Maker::Operator, |topic| topic.maker);
            let written = client.written(&self.0, action, &format!("{name} made by {maker:?}"));
            let password = write.secret.as_ref().map(|secret| secret.expose_secret().to_owned());
            let answer = services::write(move |all| {
                let is_as_read = all.topics.get(&name).map(|it| it.id) == read.as_ref().map(|it| it.id);
                match action {
                    Action::Create if !is_as_read => return Err(Problem::new(Reason::AlreadyExists, "exists").into()),
                    Action::Update if !is_as_read => return Err(Failure::Raced(Problem::retrying("replaced"))),
                    Action::Delete if !is_as_read => return Ok(Accepted::Done),
                    Action::Delete => drop(all.topics.remove(&name)),
                    _ => {
                        let base = read.unwrap_or_else(|| services::Topic::new(Maker::Operator));
                        all.topics.insert(name.clone(), services::Topic { size, password, ..base });
                    }
                }
                all.writes.push(written);
                Ok(if action == Action::Create {
                    Accepted::Created(all.topics[&name].id.to_string())
                } else {
                    Accepted::Done
                })
            });
            answers.push(answer.await);
        }
        answers
    }
}
