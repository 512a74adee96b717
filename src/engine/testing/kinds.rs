//! A provider and four kinds over the model services.
//!
//! Entries and values that begin with `bad` are rejected, without naming them unless they begin with `bad-named`.
//! Those that begin with `fail` fail their operation, and those that begin with `ignored` never read back.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    str::FromStr,
    sync::Arc,
    time::Duration,
};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::services::{self, Maker, Operation, Services, Written, services};
use crate::{
    api::{AccessRule, Action, Difference, Key, OWNER_MARK, Reason},
    engine::{
        Contents, Failure, Focus, Kind, KindInfo, Names, Problem, Provider, Result, Secrets, Target,
        exclusive::{
            self, Accepted, Answer, Claim, Exclusive, Found, Holding, Phase, Progress, Request, Resources, Step, Write,
        },
        preview::{Destination, LocalSecret, Portable},
        shared::{self, Grants, Reading, Scope, Shared},
    },
};

pub const fn names(kind: &'static str) -> Names {
    Names { kind, plural: "", short: "", columns: &[] }
}

#[derive(Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelProvider {
    name: String,
    access: Vec<AccessRule>,
    read_only: bool,
    /// Its reads of grants are refused.
    shut_out: bool,
    default_target: Option<String>,
}

impl ModelProvider {
    pub fn may_write(&self) -> Result<()> {
        if self.read_only { Err(Problem::new(Reason::PermissionDenied, "read only")) } else { Ok(()) }
    }

    pub fn written(&self, target: &str, action: Action, what: &str) -> Written {
        let (provider, sent) = (self.name.clone(), Instant::now());
        Written { provider, target: target.into(), action, what: what.into(), sent, effective: true }
    }
}

impl Provider for ModelProvider {
    const NAMES: &'static Names = &names("ModelProvider");
    type Rule = AccessRule;
    type Client = Self;

    fn access(&self) -> &[AccessRule] {
        &self.access
    }

    fn drift_interval(&self) -> Duration {
        super::DRIFT_INTERVAL
    }

    fn client(&self, _: &Secrets) -> Result<Self> {
        Ok(self.clone())
    }

    async fn probe(_: &Self) -> Result<Option<String>> {
        Ok(None)
    }
}

impl Portable for ModelProvider {
    fn stand_in(_: &str, _: &Value) -> Value {
        json!({})
    }

    fn destinations(&self) -> Vec<Destination> {
        Vec::new()
    }

    fn localise(_: &mut Value, _: &mut LocalSecret<'_>) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Address<const ATOMIC: bool>(pub String);

impl<const ATOMIC: bool> fmt::Display for Address<ATOMIC> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl<const ATOMIC: bool> FromStr for Address<ATOMIC> {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        Ok(Self(name.into()))
    }
}

impl<const ATOMIC: bool> Target for Address<ATOMIC> {
    type Provider = ModelProvider;
}

/// The kind `Member` if one write adds and removes, else `Acl`. Their targets are `policy` and `acls` by default.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Grant<const ATOMIC: bool> {
    target: Option<String>,
    entries: BTreeSet<String>,
}

impl<const ATOMIC: bool> Kind for Grant<ATOMIC> {
    const INFO: &'static KindInfo =
        &KindInfo { names: names(if ATOMIC { "Member" } else { "Acl" }), identity: &[], contents: Contents::Settings };
    type Model = Shared<Address<ATOMIC>>;
    type Outputs = ();

    fn target(&self, _: &str, _: &str, provider: &ModelProvider) -> Result<Address<ATOMIC>> {
        let named = self.target.as_deref().or(provider.default_target.as_deref());
        Ok(Address(named.unwrap_or(if ATOMIC { "policy" } else { "acls" }).into()))
    }

    fn claim(&self, _: &str, _: &Address<ATOMIC>, _: &[&AccessRule]) -> Result<shared::Claim<()>> {
        Ok(shared::Claim::of(keys(&self.entries)))
    }
}

fn keys(entries: &BTreeSet<String>) -> Vec<(Key, ())> {
    entries.iter().map(|entry| (Key::new(entry.split('|')), ())).collect()
}

/// Rules over the target `policy`, or over its entries that begin with `scope` and a bar.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Authority {
    scope: Option<String>,
    entries: BTreeSet<String>,
}

impl Kind for Authority {
    const INFO: &'static KindInfo =
        &KindInfo { names: names("Authority"), identity: &[], contents: Contents::Settings };
    type Model = Shared<Address<true>>;
    type Outputs = ();

    fn target(&self, _: &str, _: &str, _: &ModelProvider) -> Result<Address<true>> {
        Ok(Address("policy".into()))
    }

    fn claim(&self, _: &str, _: &Address<true>, _: &[&AccessRule]) -> Result<shared::Claim<()>> {
        let scope = self.scope.as_deref().map_or(Scope::everything(), |start| Scope::under(&Key::new([start])));
        Ok(shared::Claim { entries: keys(&self.entries), scope: Some(scope) })
    }
}

impl<const ATOMIC: bool> Grants for Address<ATOMIC> {
    const ATOMIC: bool = ATOMIC;
    type Spelling = ();
    type Remote = BTreeSet<String>;

    async fn read(&self, client: &ModelProvider, focus: Option<&Focus>) -> Result<Reading<Self::Remote>> {
        if client.shut_out {
            return Err(Problem::new(Reason::PermissionDenied, "shut out"));
        }
        let matters = |entry: &String| focus.is_none_or(|focus| focus.iter().any(|key| key.to_string() == *entry));
        match services::read(|services| services.read_grants(&self.0).into_iter().filter(matters).collect()).await {
            Err(problem) if problem.reason == Reason::DependencyMissing => Ok(Reading::ParentGone(problem)),
            read => read.map(Reading::Found),
        }
    }

    fn contains(remote: &Self::Remote, key: &Key) -> bool {
        remote.contains(&key.to_string())
    }

    fn entries(remote: &Self::Remote) -> Vec<Key> {
        keys(remote).into_iter().map(|(key, ())| key).collect()
    }

    fn describe(key: &Key) -> String {
        key.to_string()
    }

    fn restricts(key: &Key) -> bool {
        key.to_string().starts_with("deny")
    }

    async fn write(
        &self,
        client: &ModelProvider,
        _: &Self::Remote,
        add: &[(&Key, &())],
        remove: &[&Key],
    ) -> Result<BTreeMap<Key, Failure>, Failure> {
        client.may_write()?;
        let adds = add.iter().map(|(key, ())| client.written(&self.0, Action::Create, &key.to_string()));
        let writes: Vec<_> =
            adds.chain(remove.iter().map(|key| client.written(&self.0, Action::Delete, &key.to_string()))).collect();
        services::write(move |services| {
            let rejected = Problem::new(Reason::Rejected, "rejected");
            match writes.iter().find(|write| write.action == Action::Create && write.what.starts_with("bad")) {
                Some(bad) if bad.what.starts_with("bad-named") => {
                    return Err(Failure::Blamed(vec![Key::new([bad.what.as_str()])], rejected));
                }
                Some(_) => return Err(rejected.into()),
                None => {}
            }
            for write in writes {
                let maker =
                    (write.action == Action::Create && !write.what.starts_with("ignored")).then_some(Maker::Operator);
                let effective = services.set_grant(&write.target, &write.what, maker);
                services.writes.push(Written { effective, ..write });
            }
            Ok(BTreeMap::new())
        })
        .await
    }
}

/// A resource that holds data, and changes by long operations. Its field `fixed` cannot change.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Thing {
    name: Option<String>,
    #[serde(default)]
    fields: Fields,
}

type Fields = BTreeMap<String, String>;

impl Kind for Thing {
    const INFO: &'static KindInfo = &KindInfo { names: names("Thing"), identity: &["name"], contents: Contents::Data };
    type Model = Exclusive<Address<true>>;
    type Outputs = ();

    fn target(&self, _: &str, _: &str, _: &ModelProvider) -> Result<Address<true>> {
        Ok(Address(self.name.as_deref().unwrap_or("thing").into()))
    }

    fn claim(&self, _: &str, _: &Address<true>, _: &[&AccessRule]) -> Result<Claim<Fields>> {
        Ok(Claim { key: Key::new(["thing"]), want: Arc::new(self.fields.clone()) })
    }
}

impl Resources for Address<true> {
    const MARKED: bool = true;
    type Want = Fields;
    type Remote = Option<services::Thing>;
    type Patch = (String, Option<String>);

    async fn read(&self, _: &ModelProvider, _: &BTreeSet<Key>, _: &[&Fields]) -> Result<Self::Remote> {
        services::read(|services| services.things.get(&self.0).cloned()).await
    }

    fn find(remote: &Self::Remote, _: &Key) -> Option<Found> {
        let thing = remote.as_ref()?;
        let phase = thing.busy.map_or(if thing.broken { Phase::Broken } else { Phase::Steady }, Phase::Busy);
        Some(Found {
            id: thing.id.to_string(),
            owner: thing.fields.get(OWNER_MARK).cloned(),
            phase,
            outputs: Default::default(),
        })
    }

    fn map_keys(want: &Fields) -> Vec<(&'static str, String)> {
        want.keys().map(|key| ("fields", key.clone())).collect()
    }

    fn creation(&self, want: &Fields) -> Value {
        json!(want)
    }

    fn diff(remote: &Self::Remote, want: &Fields, holding: &Holding<'_>) -> Vec<Step<Self::Patch>> {
        let Some(thing) = remote else { return Vec::new() };
        let mark = holding.mark.map(|mark| (OWNER_MARK.to_owned(), Some(mark.to_owned())));
        let removed =
            holding.once_set("fields").into_iter().filter(|key| !want.contains_key(key)).map(|key| (key, None));
        let edits =
            mark.into_iter().chain(want.iter().map(|(key, value)| (key.clone(), Some(value.clone())))).chain(removed);
        let step = |(field, desired): Self::Patch| {
            let difference = Difference {
                field: field.clone(),
                current: thing.fields.get(&field).cloned(),
                desired: desired.clone(),
            };
            let removes = desired.is_none().then(|| ("fields", field.clone())).into_iter().collect();
            match field.as_str() {
                "fixed" => Step::impossible(vec![difference]),
                _ => {
                    Step::update(&field, &json!(desired), vec![difference], (field.clone(), desired)).removing(removes)
                }
            }
        };
        edits.filter(|(field, desired)| thing.fields.get(field) != desired.as_ref()).map(step).collect()
    }

    async fn write(&self, client: &ModelProvider, remote: &Self::Remote, writes: &[Write<'_, Self>]) -> Vec<Answer> {
        exclusive::one_by_one(writes, |request| self.send(client, remote.as_ref(), request)).await
    }

    async fn poll(&self, _: &ModelProvider, operation: &str) -> Result<Progress> {
        services::read(|services| match &services.operations[operation.parse::<usize>().unwrap()].outcome {
            None => Progress::Running,
            Some(Ok(())) => Progress::Succeeded,
            Some(Err(message)) => Progress::Failed(message.clone()),
        })
        .await
    }

    async fn find_operation(&self, _: &ModelProvider, remote: &Self::Remote) -> Result<Option<(String, Action)>> {
        let explains = |(_, operation): &(usize, &Operation)| {
            let stillborn = operation.action == Action::Create && matches!(operation.outcome, Some(Err(_)));
            remote.as_ref().is_some_and(|thing| thing.id == operation.thing_id)
                && (operation.outcome.is_none() || stillborn)
        };
        services::read(|services| {
            services.operations.iter().enumerate().rfind(explains).map(|(name, it)| (name.to_string(), it.action))
        })
        .await
    }
}

impl Address<true> {
    async fn send(&self, client: &ModelProvider, remote: Option<&services::Thing>, request: &Request<Self>) -> Answer {
        client.may_write()?;
        let (action, what, edits): (_, _, Vec<(String, Option<String>)>) = match request {
            Request::Create { want, mark } => {
                let fields = want.iter().map(|(key, value)| (key.as_str(), value)).chain([(OWNER_MARK, mark)]);
                (
                    Action::Create,
                    mark.clone(),
                    fields.map(|(key, value)| (key.to_owned(), Some(value.clone()))).collect(),
                )
            }
            Request::Update(edit) => (Action::Update, edit.0.clone(), vec![edit.clone()]),
            Request::Delete { .. } => (
                Action::Delete,
                remote.and_then(|thing| thing.fields.get(OWNER_MARK).cloned()).unwrap_or_default(),
                Vec::new(),
            ),
        };
        let written = client.written(&self.0, action, &what);
        services::write(move |services| begin(services, written, edits)).await
    }
}

fn begin(services: &mut Services, written: Written, edits: Vec<(String, Option<String>)>) -> Answer {
    let begins = |prefix| edits.iter().any(|(_, value)| value.as_ref().is_some_and(|value| value.starts_with(prefix)));
    let (name, action, number, fails) =
        (written.target.clone(), written.action, services.operations.len(), begins("fail"));
    match services.things.get(&name) {
        _ if begins("bad") => return Err(Problem::new(Reason::Rejected, "rejected").into()),
        None if action == Action::Delete => return Ok(Accepted::Done),
        None if action == Action::Create => {}
        Some(thing) if action != Action::Create && thing.busy.is_none() => {}
        _ => return Err(Failure::Raced(Problem::retrying("in another state"))),
    }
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
    services.operations.push(Operation { thing_id, action, outcome: None });
    services.writes.push(written);
    tokio::spawn(async move {
        sleep(time).await;
        let mut services = self::services();
        services.operations[number].outcome = Some(if fails { Err("it failed".into()) } else { Ok(()) });
        let Some(thing) = services.things.get_mut(&name).filter(|thing| thing.id == thing_id) else { return };
        thing.busy = None;
        match action {
            Action::Create => thing.broken = fails,
            Action::Update if !fails => apply(thing),
            Action::Update => {}
            Action::Delete => drop(services.things.remove(&name)),
        }
    });
    Ok(Accepted::Running(number.to_string()))
}
