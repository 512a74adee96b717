//! Histories of resources whose id the service picks, so that each create that lands makes another.

use std::{collections::BTreeSet, fmt, str::FromStr, sync::Arc, time::Duration};

use fastrand::Rng;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::time::sleep;

use super::{Rig, change_weather, seconds, seeds};
use crate::{
    api::{Key, OWNER_MARK},
    engine::{
        HeldBy, KindInfo, Kinds, Outcome, Registry, Result, Spec, Target, TypedKind,
        resources::{
            self, Claim, Creation, Desired, Entry, Existing, Holding, MapKey, Request, Resources, Search, Step, Write,
        },
        testing::{
            kinds::{ModelProvider, names},
            services::{self, Services, Thing, services},
        },
    },
};

const KIND: &str = "Alert";
const NAMES: [&str; 3] = ["a/one", "a/two", "b/three"];

#[derive(Deserialize, JsonSchema)]
struct Alert {}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Alerts;

type Found = Vec<(Key, Thing)>;

impl TypedKind for Alert {
    const INFO: &'static KindInfo = &KindInfo { names: names(KIND), held_by: HeldBy::Mark, ..KindInfo::DEFAULTS };
    type Outputs = ();
}

impl Spec for Alert {
    type Strategy = resources::ResourceStrategy<Alerts>;

    fn target(&self, _: &str, _: &str, _: &ModelProvider) -> Result<Alerts> {
        Ok(Alerts)
    }

    fn claim(&self, object_name: &str, _: &Alerts) -> Result<Claim<Self>> {
        Ok(Claim { key: Key::new([object_name]), desired: Arc::new(Self {}) })
    }

    fn request(&self, _: &Alerts, _: &Claim<Self>) -> Vec<String> {
        Vec::new()
    }
}

impl fmt::Display for Alerts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("alerts")
    }
}

impl FromStr for Alerts {
    type Err = ();

    fn from_str(_: &str) -> Result<Self, ()> {
        Ok(Self)
    }
}

impl Target for Alerts {
    type Provider = ModelProvider;
}

fn found<'a>(all: &'a Found, key: &Key) -> Option<&'a Thing> {
    all.iter().find(|(own, _)| own == key).map(|(_, thing)| thing)
}

impl Resources for Alerts {
    type Desired = Alert;
    type Observed = Found;
    type Patch = ();

    async fn read(&self, _: &ModelProvider, _: &BTreeSet<Key>, _: &[&Alert]) -> Result<Found> {
        Ok(Vec::new())
    }

    async fn search(
        &self,
        _: &ModelProvider,
        all: &mut Found,
        searches: impl Iterator<Item = Search> + Send,
    ) -> Result<()> {
        let things = services::read(|all| all.things.clone()).await?;
        let marked = |search: Search| {
            Some((search.key, things.values().find(|it| it.fields[OWNER_MARK] == search.mark)?.clone()))
        };
        all.extend(searches.filter_map(marked));
        Ok(())
    }

    fn entry(&self, all: &Found, key: &Key) -> Entry {
        let existing = |it: &Thing| Existing {
            id: it.id.to_string(),
            owner: it.fields.get(OWNER_MARK).cloned(),
            ..Existing::default()
        };
        found(all, key).map(existing).into()
    }

    async fn write(&self, _: &ModelProvider, all: &Found, writes: &[Write<'_, Self>]) -> Vec<Outcome> {
        resources::side_by_side(writes, |write| {
            let mark = if let Request::Create { mark, .. } = write.request { Some(mark.clone()) } else { None };
            let id = found(all, write.key).map_or_else(|| fastrand::usize(..), |thing| thing.id);
            services::write(move |services| {
                let Some(mark) = mark else {
                    services.things.remove(&id.to_string());
                    return Ok(Outcome::Done);
                };
                services.things.insert(
                    id.to_string(),
                    Thing { id, fields: [(OWNER_MARK.into(), mark)].into(), ..Thing::default() },
                );
                Ok(Outcome::Created(id.to_string()))
            })
        })
        .await
    }
}

impl Desired<Alerts> for Alert {
    fn creation(&self, _: &Alerts) -> Creation {
        json!({}).into()
    }

    fn diff(&self, _: &Found, _: &Holding<'_>) -> Result<Vec<Step<()>>> {
        Ok(Vec::new())
    }

    fn owned_keys(&self) -> Vec<MapKey> {
        Vec::new()
    }

    fn is_named_by_service(&self) -> bool {
        true
    }
}

fn audit(services: &mut Services) {
    let marks: BTreeSet<_> = services.things.values().map(|thing| &thing.fields[OWNER_MARK]).collect();
    let doubled = (marks.len() < services.things.len()).then(|| format!("doubled: {:?}", services.things));
    services.findings.extend(doubled);
}

async fn play(seed: u64) {
    let (mut rig, mut dice) = (Rig::of(Registry::new().group(Kinds::new().typed::<Alert>())), Rng::with_seed(seed));
    services().audit = Some(audit);
    let mut story = Vec::new();
    for _ in 0..dice.usize(1..=30) {
        let (step, name) = (dice.u8(..10), NAMES[dice.usize(..NAMES.len())]);
        story.push(format!("{step} {name}"));
        match step {
            0..=3 => rig.cluster.apply(KIND, name, json!({"deletionPolicy": "Delete"})),
            4 | 5 if rig.cluster.get(KIND, name).is_some() => rig.cluster.delete(KIND, name),
            6 => {
                rig.crash();
                rig.start();
            }
            7 => _ = services().things.pop_first(),
            _ => {
                story.push(change_weather(&rig, &mut dice));
                services().mishaps = 0.4;
            }
        }
        let longest = [0, 20, 500, 5_000, 30_000][dice.usize(..5)];
        sleep(Duration::from_millis(dice.u64(..=longest))).await;
    }
    (rig.cluster.state().failures, services().mishaps) = (0.0, 0.0);
    seconds(30 * 60).await;
    rig.check_alive();
    let reasons: Vec<_> = rig.cluster.list(KIND).into_iter().map(|(_, object)| object.ready("reason")).collect();
    let services = services();
    assert_eq!(services.findings, [""; 0], "seed {seed}: {story:?}");
    assert_eq!(reasons, vec!["InSync"; services.things.len()], "seed {seed}: {story:?}");
}

#[test]
fn histories_with_ids_from_the_service_double_and_leak_nothing() {
    for seed in seeds() {
        fastrand::seed(seed);
        tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .start_paused(true)
            .build()
            .unwrap()
            .block_on(play(seed));
    }
}
