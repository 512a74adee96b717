//! Subscriptions, which outlive their topic.

use serde_json::{Value, json};

use super::Quirks;
use crate::emulator::{
    google::resources::{
        Outcome, Resources,
        call::{Action, Call},
        fields::{amount, fill},
        refusal::require,
        store::{Change, Entry, Store},
        write::Draft,
    },
    json::{at, put, text},
};

pub struct PubSub;

impl Quirks for PubSub {
    fn answer(&self, resources: &mut Resources, call: &Call) -> Outcome<Option<Value>> {
        if call.method.collection != "projects.topics.subscriptions" {
            return Ok(None);
        }
        let topic = Vec::from_iter(call.request.path.split('/').skip(2).take(4)).join("/");
        let topic = resources.find(&call.about("projects.topics", topic))?;
        let names = subscriptions(&resources.store, topic).map(|it| (it.key.clone(), it.body["name"].clone()));
        resources.page(call, names.collect()).map(Some)
    }

    fn complete(&self, _: &Resources, call: &Call, draft: &mut Draft) -> Outcome<()> {
        require(!call.id().starts_with("goog"), "name", "It cannot start with goog.")?;
        if call.collection() != "subscriptions" {
            return Ok(());
        }
        let body = &mut draft.entry.body;
        // An empty policy is not the default one: it means never.
        if body["expirationPolicy"].is_null() {
            body["expirationPolicy"] = json!({"ttl": "2678400s"});
        }
        let life = amount(at(body, "expirationPolicy.ttl")).unwrap_or(f64::MAX);
        let outlasts = amount(&body["messageRetentionDuration"]).is_none_or(|retention| retention <= life);
        require(outlasts, "expirationPolicy.ttl", "It cannot be shorter than the message retention.")?;
        let ways = ["pushConfig.pushEndpoint", "bigqueryConfig", "cloudStorageConfig", "bigtableConfig"];
        let ways = ways.iter().filter(|field| !at(body, field).is_null()).count();
        require(ways <= 1, "pushConfig", "A subscription delivers in only one way.")?;
        if let Some(storage) = body.get_mut("cloudStorageConfig").filter(|it| it["avroConfig"].is_null()) {
            fill(storage, &json!({"textConfig": {}}));
        }
        Ok(())
    }

    fn delete(&self, store: &Store, _: &Call, topic: &Entry) -> Outcome<Vec<Change>> {
        let detach = |mut subscription: Entry| {
            subscription.body["topic"] = json!("_deleted-topic_");
            subscription.put()
        };
        Ok(subscriptions(store, topic).cloned().map(detach).collect())
    }

    fn show(&self, store: &Store, call: &Call, _: &Entry, body: &mut Value) {
        if let Some(topic) = store.get(&format!("pubsub/{}", text(body, "topic"))) {
            put(body, "topicMessageRetentionDuration", &topic.body["messageRetentionDuration"]);
        }
        // Only the answers to writes have this attribute.
        let is_pushed = call.action() == Action::Create && !text(body, "pushConfig.pushEndpoint").is_empty();
        if call.collection() == "subscriptions" && (is_pushed || call.action() == Action::Update) {
            fill(&mut body["pushConfig"], &json!({"attributes": {"x-goog-version": "v1"}}));
        }
    }
}

fn subscriptions<'a>(store: &'a Store, topic: &'a Entry) -> impl Iterator<Item = &'a Entry> {
    store.under("pubsub/").filter(|entry| entry.body["topic"] == topic.path())
}
