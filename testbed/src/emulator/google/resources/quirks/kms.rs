//! Keys and their versions. Nothing can be deleted while anything is under it.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::Quirks;
use crate::emulator::{
    google::resources::{
        Outcome, Resources,
        call::{Action, Call},
        fields::{amount, fill},
        refusal::{Refusal, require},
        store::{Change, Entry, Store},
        write::Draft,
    },
    json::{put, text},
};

const VERSIONS: &str = "projects.locations.keyRings.cryptoKeys.cryptoKeyVersions";

pub struct Kms;

impl Quirks for Kms {
    fn answer(&self, resources: &mut Resources, call: &Call) -> Outcome<Option<Value>> {
        let answer = match (call.collection(), call.action(), call.parent()) {
            ("cryptoKeyVersions", Action::Create, Some(key)) => {
                let mut entry = resources.find(&key)?.clone();
                let version = next_version(resources, &key, &mut entry)?;
                let body = version.body.clone();
                resources.apply(vec![entry.put(), version.put()]);
                Ok(body)
            }
            ("cryptoKeyVersions", Action::Verb("destroy"), Some(key)) => {
                let wait = amount(&resources.find(&key)?.body["destroyScheduledDuration"]).unwrap_or_default();
                resources.revise(call, |draft| {
                    draft.entry.body["destroyTime"] = json!(Timestamp::now() + SignedDuration::from_secs_f64(wait));
                    draft.entry.body["state"] = json!("DESTROY_SCHEDULED");
                    check_state(&draft.old, &["ENABLED", "DISABLED"])
                })
            }
            ("cryptoKeyVersions", Action::Verb("restore"), _) => resources.revise(call, |draft| {
                put(&mut draft.entry.body, "destroyTime", &Value::Null);
                draft.entry.body["state"] = json!("DISABLED");
                check_state(&draft.old, &["DESTROY_SCHEDULED"])
            }),
            ("cryptoKeys", Action::Verb("updatePrimaryVersion"), _) => {
                let path = format!("{}/cryptoKeyVersions/{}", call.path, text(&call.body, "cryptoKeyVersionId"));
                let version = resources.find(&call.about(VERSIONS, path))?.body.clone();
                resources.revise(call, |draft| {
                    draft.entry.body["primary"] = json!({"name": version["name"]});
                    check_state(&version, &["ENABLED"])
                })
            }
            _ => return Ok(None),
        };
        answer.map(Some)
    }

    fn complete(&self, resources: &Resources, call: &Call, draft: &mut Draft) -> Outcome<()> {
        match call.collection() {
            "cryptoKeys" => key(resources, call, draft),
            "cryptoKeyVersions" if call.action() == Action::Update => {
                [&draft.old, &draft.entry.body].iter().try_for_each(|it| check_state(it, &["ENABLED", "DISABLED"]))
            }
            _ => Ok(()),
        }
    }

    fn delete(&self, store: &Store, call: &Call, entry: &Entry) -> Outcome<Vec<Change>> {
        if let Some(child) = store.children(&entry.key).next() {
            return Err(Refusal::precondition(format!("{} is not empty: it still has {}.", call.path, child.path())));
        }
        if entry.collection == VERSIONS {
            check_state(&entry.body, &["DESTROYED"])?;
        }
        Ok(Vec::new())
    }

    fn show(&self, store: &Store, _: &Call, _: &Entry, body: &mut Value) {
        let primary = store.get(&format!("cloudkms/{}", text(body, "primary.name")));
        put(body, "primary", primary.map_or(&Value::Null, |version| &version.body));
    }
}

fn check_state(version: &Value, allowed: &[&str]) -> Outcome<()> {
    match text(version, "state") {
        state if allowed.contains(&state) => Ok(()),
        state => Err(Refusal::precondition(format!("{} is {state}, and not one of {allowed:?}.", version["name"]))),
    }
}

fn key(resources: &Resources, call: &Call, draft: &mut Draft) -> Outcome<()> {
    let body = &mut draft.entry.body;
    let is_symmetric = body["purpose"] == "ENCRYPT_DECRYPT";
    if is_symmetric {
        fill(&mut body["versionTemplate"], &json!({"algorithm": "GOOGLE_SYMMETRIC_ENCRYPTION"}));
    }
    let has = |field| !text(body, field).is_empty();
    require(has("versionTemplate.algorithm"), "versionTemplate.algorithm", "This purpose needs one.")?;
    require(!has("rotationPeriod") || has("nextRotationTime"), "nextRotationTime", "A rotation period needs one.")?;
    require(is_symmetric || !has("nextRotationTime"), "nextRotationTime", "Only symmetric keys rotate.")?;
    if draft.is_new() && !call.asks("skipInitialVersionCreation") {
        require(draft.entry.body["importOnly"] != true, "importOnly", "It needs skipInitialVersionCreation.")?;
        let version = next_version(resources, call, &mut draft.entry)?;
        put(&mut draft.entry.body, "primary", &json!(is_symmetric.then(|| json!({"name": version.body["name"]}))));
        draft.along.push(version.put());
    }
    Ok(())
}

fn next_version(resources: &Resources, call: &Call, key: &mut Entry) -> Outcome<Entry> {
    key.unseen.versions += 1;
    let version = call.about(VERSIONS, format!("{}/cryptoKeyVersions/{}", call.path, key.unseen.versions));
    Ok(resources.draft(&version, key.body["versionTemplate"].clone())?.entry)
}

pub fn destroy_scheduled_key_versions(store: &mut Store) {
    let scheduled = store.under("cloudkms/").filter(|entry| entry.body["state"] == "DESTROY_SCHEDULED");
    for mut version in scheduled.cloned().collect::<Vec<_>>() {
        version.body["state"] = json!("DESTROYED");
        version.body["destroyEventTime"] = json!(Timestamp::now());
        put(&mut version.body, "destroyTime", &Value::Null);
        store.put(version);
    }
}
