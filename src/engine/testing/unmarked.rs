//! A kind whose resources hold data, share one target, bear no mark, and can have a password.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use schemars::JsonSchema;
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::json;

use super::{
    kinds::{Address, ModelProvider, names},
    services::{self, Maker},
};
use crate::{
    api::{Action, Difference, Key, LocalSecretKeyRef, Reason},
    engine::{
        Failure, KindInfo, Outcome, Problem, Result, Spec, TypedKind,
        resources::{
            Claim, Creation, Desired, Entry, Existing, Holding, MapKey, Request, ResourceStrategy, Resources, Step,
            Write,
        },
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

impl TypedKind for Topic {
    const INFO: &'static KindInfo =
        &KindInfo { names: names("Topic"), identity: &["name"], reads_secrets: true, ..KindInfo::DEFAULTS };
    type Outputs = ();
}

impl Spec for Topic {
    type Strategy = ResourceStrategy<Address<false>>;

    fn target(&self, _: &str, _: &str, _: &ModelProvider) -> Result<Address<false>> {
        Ok(Address("topics".into()))
    }

    fn claim(&self, _: &str, _: &Address<false>) -> Result<Claim<Self>> {
        Ok(Claim { key: Key::new([self.name.as_str()]), desired: Arc::new(self.clone()) })
    }

    fn request(&self, _: &Address<false>, _: &Claim<Self>) -> Vec<String> {
        Vec::new()
    }
}

impl Resources for Address<false> {
    type Desired = Topic;
    type Observed = BTreeMap<Key, services::Topic>;
    type Patch = u8;

    async fn read(&self, _: &ModelProvider, keys: &BTreeSet<Key>, _: &[&Topic]) -> Result<Self::Observed> {
        services::read(|all| {
            keys.iter().filter_map(|key| Some((key.clone(), all.topics.get(&key.to_string())?.clone()))).collect()
        })
        .await
    }

    fn entry(&self, remote: &Self::Observed, key: &Key) -> Entry {
        remote.get(key).map(|topic| Existing { id: topic.id.to_string(), ..Existing::default() }).into()
    }

    /// The log has `NAME made by MAKER` for each write.
    async fn write(&self, client: &ModelProvider, remote: &Self::Observed, writes: &[Write<'_, Self>]) -> Vec<Outcome> {
        let mut answers = Vec::new();
        for write in writes {
            let (action, size) = match write.request {
                Request::Create { desired, .. } => (Action::Create, desired.size),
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
                    Action::Delete if !is_as_read => return Ok(Outcome::Done),
                    Action::Delete => drop(all.topics.remove(&name)),
                    _ => {
                        let base = read.unwrap_or_else(|| services::Topic::new(Maker::Operator));
                        all.topics.insert(name.clone(), services::Topic { size, password, ..base });
                    }
                }
                all.writes.push(written);
                Ok(if action == Action::Create {
                    Outcome::Created(all.topics[&name].id.to_string())
                } else {
                    Outcome::Done
                })
            });
            answers.push(answer.await.into());
        }
        answers
    }
}

impl Desired<Address<false>> for Topic {
    fn creation(&self, _: &Address<false>) -> Creation {
        json!(self.size).into()
    }

    fn diff(&self, remote: &BTreeMap<Key, services::Topic>, holding: &Holding<'_>) -> Result<Vec<Step<u8>>> {
        let differs = remote.get(holding.key).is_some_and(|live| live.size != self.size || holding.secret_is_outdated);
        let step = || Step::update("all", &json!(self.size), vec![Difference::missing("all")], self.size);
        Ok(Vec::from_iter(differs.then(step)))
    }

    fn owned_keys(&self) -> Vec<MapKey> {
        Vec::new()
    }

    fn secret(&self) -> Option<&LocalSecretKeyRef> {
        self.password.as_ref()
    }
}
