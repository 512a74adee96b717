//! A kind whose resources hold data, bear a mark, and change by long operations.
//!
//! Values that begin with `bad` are rejected, and those that begin with `ignored` never read back. Those that begin
//! with `fail` fail their operation. The field `fixed` cannot change.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::time::sleep;

use super::{
    kinds::{Address, ModelProvider, names},
    services::{self, Services, Written, services},
};
use crate::{
    api::{Action, Difference, Key, OWNER_MARK, Operation, Reason},
    engine::{
        Failure, HeldBy, KindInfo, Outcome, Problem, Result, Spec, TypedKind,
        resources::{
            self, Claim, Creation, Desired, Entry, Existing, Holding, MapKey, Phase, Progress, Request,
            ResourceStrategy, Resources, Sought, Step, Write,
        },
    },
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Thing {
    pub name: Option<String>,
    /// With this, the collection is the target. Else each thing is a target of its own.
    pub collection: Option<String>,
    #[serde(default)]
    pub fields: Fields,
}

/// A thing with this field can be referred to.
pub const PART: &str = "part";

pub type Fields = BTreeMap<String, String>;
type Observed = BTreeMap<Key, services::Thing>;

impl TypedKind for Thing {
    const INFO: &'static KindInfo =
        &KindInfo { names: names("Thing"), identity: &["name"], held_by: HeldBy::Mark, ..KindInfo::DEFAULTS };
    type Outputs = ();
}

impl Spec for Thing {
    type Strategy = ResourceStrategy<Address<true>>;

    fn target(&self, _: &str, _: &str, _: &ModelProvider) -> Result<Address<true>> {
        Ok(Address(self.collection.as_deref().or(self.name.as_deref()).unwrap_or("thing").into()))
    }

    fn claim(&self, object_name: &str, _: &Address<true>) -> Result<Claim<Fields>> {
        let key = if self.collection.is_some() { object_name } else { "thing" };
        Ok(Claim { key: Key::new([key]), desired: Arc::new(self.fields.clone()) })
    }

    fn request(&self, _: &Address<true>, _: &Claim<Fields>) -> Vec<String> {
        Vec::new()
    }
}

impl Resources for Address<true> {
    type Desired = Fields;
    type Observed = Observed;
    type Patch = (String, Option<String>);

    async fn read(&self, _: &ModelProvider, keys: &BTreeSet<Key>, _: &[&Fields]) -> Result<Observed> {
        let find = |all: &Services, key: &Key| Some((key.clone(), all.things.get(&self.describe(key))?.clone()));
        services::read(|all| keys.iter().filter_map(|key| find(all, key)).collect()).await
    }

    fn entry(&self, observed: &Observed, key: &Key) -> Entry {
        let for_referrers = |thing: &services::Thing| {
            let outputs = [("name", self.describe(key)), ("serial", thing.id.to_string())];
            let is_part = thing.fields.contains_key(PART) && thing.is_usable();
            outputs.into_iter().filter(move |_| is_part).map(|(name, value)| (name.to_owned(), json!(value)))
        };
        let existing = |thing: &services::Thing| Existing {
            id: thing.id.to_string(),
            owner: thing.fields.get(OWNER_MARK).cloned(),
            phase: thing.busy.map_or(if thing.broken { Phase::Broken } else { Phase::Steady }, Phase::Busy),
            outputs: [("id".to_owned(), json!(thing.id))].into_iter().chain(for_referrers(thing)).collect(),
            ..Existing::default()
        };
        observed.get(key).map(existing).into()
    }

    async fn write(&self, client: &ModelProvider, observed: &Observed, writes: &[Write<'_, Self>]) -> Vec<Outcome> {
        resources::side_by_side(writes, |write| {
            send(client, self.describe(write.key), observed.get(write.key), write.request)
        })
        .await
    }

    async fn operation(
        &self,
        _: &ModelProvider,
        key: &Key,
        sought: Sought<'_, Self>,
    ) -> Result<Option<(Operation, Progress)>> {
        if services().unpollable.contains(&self.describe(key)) {
            return Err(Problem::retrying("no poll"));
        }
        services::read(|all| match sought {
            Sought::Saved(saved) => {
                Some((saved.clone(), all.operations[saved.name.parse::<usize>().unwrap()].progress.clone()))
            }
            Sought::CauseOf(observed) => {
                let explains = |(_, it): &(usize, &services::Operation)| {
                    let never_ran = it.action == Action::Create && matches!(it.progress, Progress::Failed(_));
                    observed[key].id == it.thing_id && (it.progress == Progress::Running || never_ran)
                };
                let (name, it) = all.operations.iter().enumerate().rfind(explains)?;
                let (field, fingerprint) = Default::default();
                Some((Operation { name: name.to_string(), action: it.action, field, fingerprint }, it.progress.clone()))
            }
        })
        .await
    }

    /// Its name in the service.
    fn describe(&self, key: &Key) -> String {
        if key.as_str() == "thing" { self.0.clone() } else { format!("{self}/{key}") }
    }
}

impl Desired<Address<true>> for Fields {
    fn creation(&self, _: &Address<true>) -> Creation {
        json!(self).into()
    }

    fn diff(&self, observed: &Observed, holding: &Holding<'_>) -> Result<Vec<Step<(String, Option<String>)>>> {
        let Some(thing) = observed.get(holding.key) else { return Ok(Vec::new()) };
        let mark = holding.mark.map(|mark| (OWNER_MARK.to_owned(), Some(mark.to_owned())));
        let removed =
            holding.once_set("fields").into_iter().filter(|key| !self.contains_key(key)).map(|key| (key, None));
        let edits =
            mark.into_iter().chain(self.iter().map(|(key, value)| (key.clone(), Some(value.clone())))).chain(removed);
        let step = |(field, desired): (String, Option<String>)| {
            let current = thing.fields.get(&field).cloned();
            let differences = vec![Difference { field: field.clone(), current, desired: desired.clone() }];
            let removes = desired.is_none().then(|| ("fields", field.clone())).into_iter().collect();
            match field.as_str() {
                "fixed" => Step::impossible(differences),
                _ => Step::update(&field, &json!(desired), differences, (field.clone(), desired)).removing(removes),
            }
        };
        Ok(edits.filter(|(field, desired)| thing.fields.get(field) != desired.as_ref()).map(step).collect())
    }

    fn owned_keys(&self) -> Vec<MapKey> {
        self.keys().map(|key| ("fields", key.clone())).collect()
    }
}

async fn send(
    client: &ModelProvider,
    name: String,
    live: Option<&services::Thing>,
    request: &Request<Address<true>>,
) -> Result<Outcome, Failure> {
    client.may_write()?;
    let (action, what, edits): (_, _, Vec<(String, Option<String>)>) = match request {
        Request::Create { desired, mark } => {
            let fields = desired.iter().map(|(key, value)| (key.as_str(), value)).chain([(OWNER_MARK, mark)]);
            (Action::Create, mark.clone(), fields.map(|(key, value)| (key.to_owned(), Some(value.clone()))).collect())
        }
        Request::Update(edit) => (Action::Update, edit.0.clone(), vec![edit.clone()]),
        Request::Delete { .. } => {
            (Action::Delete, live.and_then(|it| it.fields.get(OWNER_MARK).cloned()).unwrap_or_default(), Vec::new())
        }
    };
    let written = client.written(&name, action, &what);
    services::write(move |services| begin(services, written, edits)).await
}

fn begin(services: &mut Services, written: Written, edits: Vec<(String, Option<String>)>) -> Result<Outcome, Failure> {
    let begins = |prefix| edits.iter().any(|(_, value)| value.as_ref().is_some_and(|value| value.starts_with(prefix)));
    let (name, action, number) = (written.target.clone(), written.action, services.operations.len());
    match services.things.get(&name) {
        _ if begins("bad") => return Err(Problem::new(Reason::Rejected, "rejected").into()),
        _ if services.unwritable.contains(&name) => return Err(Problem::retrying("unavailable").into()),
        None if action == Action::Delete => return Ok(Outcome::Done),
        None if action == Action::Create => {}
        Some(thing) if action != Action::Create && thing.busy.is_none() => {}
        _ => return Err(Failure::Raced(Problem::retrying("in another state"))),
    }
    let end = match () {
        () if begins("fail") => Progress::failed("it failed"),
        () if services.in_use.contains(&name) => Progress::failed_for_now("it is in use"),
        () => Progress::Succeeded,
    };
    let apply = move |thing: &mut services::Thing| {
        for (field, value) in
            edits.iter().filter(|(_, value)| !value.as_ref().is_some_and(|it| it.starts_with("ignored")))
        {
            thing.fields.remove(field);
            thing.fields.extend(value.clone().map(|value| (field.clone(), value)));
        }
    };
    let thing = services.things.entry(name.clone()).or_insert(services::Thing { id: number, ..Default::default() });
    thing.busy = Some(action);
    if action == Action::Create {
        apply(thing);
    }
    let (thing_id, time) = (thing.id, services.operation_time);
    services.operations.push(services::Operation { thing_id, action, progress: Progress::Running });
    services.writes.push(written);
    tokio::spawn(async move {
        sleep(time).await;
        let (mut services, fails) = (self::services(), end != Progress::Succeeded);
        services.operations[number].progress = end;
        let Some(thing) = services.things.get_mut(&name).filter(|thing| thing.id == thing_id) else { return };
        thing.busy = None;
        match action {
            Action::Create => thing.broken = fails,
            _ if fails => {}
            Action::Update => apply(thing),
            Action::Delete => drop(services.things.remove(&name)),
        }
    });
    Ok(Outcome::Running(number.to_string()))
}
