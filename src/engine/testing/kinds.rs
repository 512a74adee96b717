//! A provider and three kinds of grant over the model services.
//!
//! Entries that begin with `bad` are rejected, without naming them unless they begin with `bad-named`. Those that begin
//! with `ignored` never read back. Those in `LASTING` fail every batch that they are in. `m|alias-of-NAME` is stored as
//! `m|NAME`, and writes to entries that begin with `m|` carry an etag. Any write renames `m|maiden`.

use std::{collections::BTreeSet, fmt, str::FromStr, time::Duration};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::services::{self, Maker, Written};
use crate::{
    api::{AccessRule, Action, CommonSpec, Key, Patterns, Reason, Refusal},
    engine::{
        ChangedKeys, Contents, Failure, KindInfo, Names, Problem, Provider, Result, Rule, Secrets, Spec, Target,
        TypedKind,
        grants::{self, GrantStrategy, Grants, Reading, Reply, Scope},
        preview::{Destination, LocalSecret, Portable},
    },
};

pub const DRIFT_INTERVAL: Duration = Duration::from_mins(5);

type Class = fn(Problem) -> Failure;

/// By the status code that each stands for.
pub const LASTING: [(&str, Class, Reason); 7] = [
    ("error-400", Failure::Refused, Reason::Rejected),
    ("error-401", Failure::Refused, Reason::ProviderNotReady),
    ("error-403", Failure::Refused, Reason::PermissionDenied),
    ("error-404", Failure::Refused, Reason::DependencyMissing),
    ("error-409", Failure::Raced, Reason::Retrying),
    ("error-429", Failure::Refused, Reason::Retrying),
    ("error-500", Failure::Unknown, Reason::Retrying),
];

pub const fn names(kind: &'static str) -> Names {
    Names { kind, plural: kind, short: "", columns: &[] }
}

#[derive(Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelProvider {
    name: String,
    access: Vec<ModelRule>,
    read_only: bool,
    /// Its reads of grants are refused.
    shut_out: bool,
    /// Its reads of grants time out.
    hangs: bool,
    drift_hours: Option<u64>,
    default_target: Option<String>,
}

#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ModelRule {
    #[serde(flatten)]
    common: AccessRule,
    #[serde(default)]
    entries: Patterns,
}

impl AsRef<AccessRule> for ModelRule {
    fn as_ref(&self) -> &AccessRule {
        &self.common
    }
}

impl Rule for ModelRule {
    type Request = Vec<String>;

    fn check(&self, entries: &Vec<String>, _: &CommonSpec) -> Result<(), Refusal> {
        self.entries.check("entries", entries)
    }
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
    type Rule = ModelRule;
    type Client = Self;

    fn access(&self) -> &[ModelRule] {
        &self.access
    }

    fn drift_interval(&self) -> Duration {
        self.drift_hours.map_or(DRIFT_INTERVAL, Duration::from_hours)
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

impl<const ATOMIC: bool> TypedKind for Grant<ATOMIC> {
    const INFO: &'static KindInfo = &KindInfo {
        names: names(if ATOMIC { "Member" } else { "Acl" }),
        contents: Contents::Settings,
        can_expire: true,
        ..KindInfo::DEFAULTS
    };
    type Outputs = ();
}

impl<const ATOMIC: bool> Spec for Grant<ATOMIC> {
    type Strategy = GrantStrategy<Address<ATOMIC>>;

    fn target(&self, _: &str, _: &str, provider: &ModelProvider) -> Result<Address<ATOMIC>> {
        let named = self.target.as_deref().or(provider.default_target.as_deref());
        Ok(Address(named.unwrap_or(if ATOMIC { "policy" } else { "acls" }).into()))
    }

    fn claim(&self, _: &str, _: &Address<ATOMIC>) -> Result<grants::Claim<()>> {
        Ok(grants::Claim::of(keys(&self.entries)))
    }

    fn request(&self, _: &Address<ATOMIC>, _: &grants::Claim<()>) -> Vec<String> {
        self.entries.iter().cloned().collect()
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

impl TypedKind for Authority {
    const INFO: &'static KindInfo =
        &KindInfo { names: names("Authority"), contents: Contents::Settings, ..KindInfo::DEFAULTS };
    type Outputs = ();

    fn can_name(target: &Address<true>) -> bool {
        target.0 == "policy"
    }
}

impl Spec for Authority {
    type Strategy = GrantStrategy<Address<true>>;

    fn target(&self, _: &str, _: &str, _: &ModelProvider) -> Result<Address<true>> {
        Ok(Address("policy".into()))
    }

    fn claim(&self, _: &str, _: &Address<true>) -> Result<grants::Claim<()>> {
        let scope = self.scope.as_deref().map_or(Scope::everything(), |start| Scope::under(&Key::new([start])));
        Ok(grants::Claim::authoritative(keys(&self.entries), scope))
    }

    fn request(&self, _: &Address<true>, _: &grants::Claim<()>) -> Vec<String> {
        // It can remove any entry.
        vec!["*".into()]
    }
}

impl<const ATOMIC: bool> Grants for Address<ATOMIC> {
    const ATOMIC: bool = ATOMIC;
    type Spelling = ();
    type Observed = BTreeSet<String>;

    async fn read(
        &self,
        client: &ModelProvider,
        changed_keys: Option<&ChangedKeys>,
    ) -> Result<Reading<Self::Observed>> {
        if client.shut_out {
            return Err(Problem::new(Reason::PermissionDenied, "shut out"));
        }
        if client.hangs {
            sleep(Duration::from_secs(20)).await;
            return Err(Problem::retrying("no answer"));
        }
        services::services().whole_reads += usize::from(changed_keys.is_none());
        let matters = |entry: &String| {
            entry.starts_with("m|")
                || changed_keys.is_none_or(|changed_keys| changed_keys.iter().any(|key| key.to_string() == *entry))
        };
        match services::read(|services| services.read_grants(&self.0).into_iter().filter(matters).collect()).await {
            Err(problem) if problem.reason == Reason::DependencyMissing => Ok(Reading::ParentGone(problem)),
            read => read.map(Reading::Found),
        }
    }

    fn contains(remote: &Self::Observed, key: &Key) -> bool {
        remote.contains(&key.to_string())
    }

    fn entries(remote: &Self::Observed) -> Vec<Key> {
        keys(remote).into_iter().map(|(key, ())| key).collect()
    }

    fn describe(key: &Key) -> String {
        key.to_string()
    }

    fn rewrite_group(key: &Key) -> Option<Key> {
        key.begins_with("m").then(|| key.root())
    }

    fn restricts(key: &Key) -> bool {
        key.to_string().starts_with("deny")
    }

    async fn write(
        &self,
        client: &ModelProvider,
        read: &Self::Observed,
        add: &[(&Key, &())],
        remove: &[&Key],
    ) -> Result<Reply<Self::Observed>, Failure> {
        client.may_write()?;
        let adds = add.iter().map(|(key, ())| client.written(&self.0, Action::Create, &key.to_string()));
        let writes: Vec<_> =
            adds.chain(remove.iter().map(|key| client.written(&self.0, Action::Delete, &key.to_string()))).collect();
        let (target, read) = (self.0.clone(), read.clone());
        services::write(move |services| {
            let guarded = |entry: &&String| entry.starts_with("m|");
            let has_etag = writes.iter().any(|write| guarded(&&write.what));
            if has_etag && !services.entries(&target).iter().filter(guarded).eq(read.iter().filter(guarded)) {
                return Err(Failure::Raced(Problem::retrying("stale")));
            }
            let is_added = |entry: &str| writes.iter().any(|it| it.action == Action::Create && it.what == entry);
            if let Some((code, class, reason)) = LASTING.iter().find(|(code, ..)| is_added(code)) {
                return Err(class(Problem::new(*reason, code)));
            }
            let rejected = Problem::new(Reason::Rejected, "rejected");
            match writes.iter().find(|write| write.action == Action::Create && write.what.starts_with("bad")) {
                Some(bad) if bad.what.starts_with("bad-named") => {
                    return Err(Failure::Blamed(vec![Key::new([bad.what.as_str()])], rejected));
                }
                Some(_) => return Err(rejected.into()),
                None => {}
            }
            let stored_as = |write: &Written| write.what.split_once("-of-").map(|(_, name)| format!("m|{name}"));
            let aliases = writes.iter().filter(|write| write.action == Action::Create).filter_map(stored_as);
            let kept: Vec<_> = aliases.collect();
            kept.iter().for_each(|entry| _ = services.set_grant(&target, entry, Some(Maker::Operator)));
            for write in writes {
                if stored_as(&write).is_some() || kept.contains(&write.what) {
                    services.writes.push(write);
                    continue;
                }
                let maker =
                    (write.action == Action::Create && !write.what.starts_with("ignored")).then_some(Maker::Operator);
                let effective = services.set_grant(&write.target, &write.what, maker);
                services.writes.push(Written { effective, ..write });
            }
            if services.set_grant(&target, "m|maiden", None) {
                services.set_grant(&target, "m|married", Some(Maker::Outsider));
            }
            let stored = services.entries(&target).into_iter().collect();
            Ok(if has_etag { Reply::Stored(stored) } else { Reply::Failed(Default::default()) })
        })
        .await
    }
}
