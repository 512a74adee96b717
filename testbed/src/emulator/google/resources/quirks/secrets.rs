//! Secrets and their versions.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::Quirks;
use crate::emulator::{
    google::resources::{
        Outcome, Resources,
        call::{Action, Call},
        fields::{amount, values},
        refusal::{Refusal, require},
        store::Store,
        write::Draft,
    },
    json::text,
};

pub struct SecretManager;

impl Quirks for SecretManager {
    fn locate(&self, store: &Store, path: String) -> String {
        let Some(secret) = path.strip_suffix("/versions/latest") else { return path };
        let latest = store.get(&format!("secretmanager/{secret}")).map_or(0, |secret| secret.unseen.versions);
        format!("{secret}/versions/{latest}")
    }

    fn answer(&self, resources: &mut Resources, call: &Call) -> Outcome<Option<Value>> {
        let state = match call.action() {
            Action::Verb("addVersion") => return add_version(resources, call).map(Some),
            Action::Verb("access") => {
                let version = resources.find(call)?;
                return match text(&version.body, "state") {
                    "ENABLED" => Ok(Some(json!({"name": version.body["name"], "payload": version.unseen.payload}))),
                    state => Err(Refusal::precondition(format!("{} is in {state} state.", call.path))),
                };
            }
            Action::Verb("enable") => "ENABLED",
            Action::Verb("disable") => "DISABLED",
            Action::Verb("destroy") => "DESTROYED",
            _ => return Ok(None),
        };
        let switch = |draft: &mut Draft| {
            draft.entry.body["state"] = json!(state);
            match text(&draft.old, "state") {
                "DESTROYED" => Err(Refusal::precondition(format!("{} is in DESTROYED state.", call.path))),
                _ => Ok(()),
            }
        };
        resources.revise(call, switch).map(Some)
    }

    fn complete(&self, _: &Resources, call: &Call, draft: &mut Draft) -> Outcome<()> {
        if call.collection() != "secrets" {
            return Ok(());
        }
        let (is_new, versions, body) = (draft.is_new(), draft.entry.unseen.versions, &mut draft.entry.body);
        let policies = body["replication"].as_object().map_or(0, |policies| policies.len());
        require(policies == 1, "replication", "It must be either automatic or user-managed.")?;
        // Only the keys may change.
        let places = |secret| values(secret, "replication.userManaged.replicas.location");
        require(is_new || places(&draft.old) == places(body), "replication", "The field is immutable.")?;
        require(body["rotation"].is_null() || body["topics"].is_array(), "rotation", "It needs a topic.")?;
        let is_timed = body["rotation"]["rotationPeriod"].is_null() || body["rotation"]["nextRotationTime"].is_string();
        require(is_timed, "rotation.nextRotationTime", "A rotation period needs one.")?;
        let mut aliased = body["versionAliases"].as_object().into_iter().flatten().filter_map(|(_, it)| amount(it));
        require(aliased.all(|it| it <= versions as f64), "versionAliases", "An alias names no version.")?;
        if let Some(seconds) = amount(&body["ttl"]) {
            require(!is_new || body["expireTime"].is_null(), "ttl", "It cannot be given with expireTime.")?;
            let end = SignedDuration::try_from_secs_f64(seconds).and_then(|ttl| Timestamp::now().checked_add(ttl));
            body["expireTime"] = json!(end.map_err(|_| Refusal::invalid_field("ttl", "It is out of range."))?);
        }
        Ok(())
    }
}

fn add_version(resources: &mut Resources, call: &Call) -> Outcome {
    let mut secret = resources.find(call)?.clone();
    require(call.body["payload"]["data"].is_string(), "payload", "It is required.")?;
    secret.unseen.versions += 1;
    let about = call.about("projects.secrets.versions", format!("{}/versions/{}", call.path, secret.unseen.versions));
    let mut version = resources.draft(&about, json!({}))?.entry;
    version.unseen.payload = call.body["payload"].clone();
    let body = version.body.clone();
    resources.apply(vec![secret.put(), version.put()]);
    Ok(body)
}
