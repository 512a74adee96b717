//! One policy, as a target.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    str::FromStr,
};

use reqwest::Method;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    client::{Client, Permissions},
    grants::{self, PolicyGrants},
    links,
    policy::Desired,
    provider::CplnProvider,
    query,
};
use crate::{
    api::{self, Difference, Key, OWNER_MARK, Reason, Scalar},
    engine::{
        Failure, Outcome, Problem, Result, Target,
        resources::{
            self, Creation, Desired as _, Entry, Existing, Holding, MapKey, Phase, Request, Resources, Step, Write,
        },
    },
    json::items,
};

const TAGS: &str = "tags";
const PROTECTED: &str = "cpln/protected";

/// What Control Plane reports.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outputs {
    /// The policy's id.
    cpln_id: Option<String>,
    /// `default`, or `builtin` for the service's own policies.
    origin: Option<String>,
    /// The policy's link.
    self_link: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Policy {
    pub org: String,
    name: String,
}

pub struct Remote {
    policy: Option<Value>,
    /// By target kind, as far as the service lists them.
    permissions: BTreeMap<String, Permissions>,
}

impl Policy {
    pub fn new(org: &str, name: &str) -> Option<Self> {
        let is_plain = |text: &str| text.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == b'-');
        let is_name = (3..=63).contains(&name.len()) && name.starts_with(|c: char| c.is_ascii_lowercase());
        (is_name && is_plain(name) && is_plain(org)).then(|| Self { org: org.into(), name: name.into() })
    }

    async fn send(&self, client: &Client, remote: &Remote, request: &Request<Self>) -> Result<Outcome, Failure> {
        let (link, live) = (self.to_string(), remote.policy.as_ref().unwrap_or(&Value::Null));
        // A deletion carries no version, and the service is not known to check that of a patch. So the time in which
        // another's change could be lost is kept to one round trip.
        if !matches!(request, Request::Create { .. })
            && let Some(now) = client.call(Method::GET, &link, None).await.map_err(Problem::from)?
            && ["id", "version"].iter().any(|field| now[field] != live[field])
        {
            return Err(Failure::Raced(Problem::retrying("it has been changed since it was read.")));
        }
        let answer = match request {
            Request::Create { desired, mark } => {
                let mut body = desired.creation(self).body;
                body[TAGS][OWNER_MARK] = json!(mark);
                client.call(Method::POST, &format!("/org/{}/policy", self.org), Some(&body)).await?
            }
            Request::Update(patch) => {
                // With these, the service should refuse the write if the policy has been changed or replaced.
                let mut body = patch.clone();
                (body["id"], body["version"]) = (live["id"].clone(), live["version"].clone());
                client.call(Method::PATCH, &link, Some(&body)).await?
            }
            Request::Delete { .. } if Scalar::text_of(&live[TAGS][PROTECTED]) == "true" => {
                let message =
                    format!("it is locked by the tag {PROTECTED}. Remove the tag, or set deletionPolicy: Orphan.");
                return Err(Problem::new(Reason::Rejected, message).into());
            }
            Request::Delete { .. } => return client.call(Method::DELETE, &link, None).await.map(|_| Outcome::Done),
        };
        answer
            .map(|_| Outcome::Done)
            .ok_or_else(|| Failure::Raced(Problem::retrying("it was not found when it was written.")))
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "/org/{}/policy/{}", self.org, self.name)
    }
}

impl FromStr for Policy {
    type Err = ();

    fn from_str(link: &str) -> Result<Self, ()> {
        let (org, name) = link.strip_prefix("/org/").and_then(|rest| rest.split_once("/policy/")).ok_or(())?;
        Self::new(org, name).ok_or(())
    }
}

impl Target for Policy {
    type Provider = CplnProvider;
}

impl Resources for Policy {
    type Desired = Desired;
    type Observed = Remote;
    type Patch = Value;

    async fn read(&self, client: &Client, _: &BTreeSet<Key>, all: &[&Desired]) -> Result<Remote> {
        let mut permissions = BTreeMap::new();
        for desired in all {
            let listed = client.permissions(&self.org, &desired.target_kind).await;
            permissions.extend(listed.map(|listed| (desired.target_kind.clone(), listed)));
        }
        match client.call(Method::GET, &self.to_string(), None).await? {
            Some(policy) if !policy["id"].is_string() || !policy["version"].is_number() => {
                Err(Problem::retrying("the response is not a policy. Check the provider's endpoint."))
            }
            policy => Ok(Remote { policy, permissions }),
        }
    }

    fn grants_at(&self, _: &Key) -> Option<String> {
        Some(self.to_string())
    }

    fn entry(&self, remote: &Remote, _: &Key) -> Entry {
        let Some(policy) = &remote.policy else { return Entry::Absent };
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let self_link =
            items(&policy["links"]).iter().find(|link| link["rel"] == "self").and_then(|link| text(&link["href"]));
        Entry::Present(Existing {
            id: text(&policy["id"]).unwrap_or_default(),
            owner: text(&policy[TAGS][OWNER_MARK]),
            phase: if policy["origin"] == "builtin" { Phase::BuiltIn } else { Phase::Steady },
            outputs: api::present_fields(&Outputs {
                cpln_id: text(&policy["id"]),
                origin: text(&policy["origin"]),
                self_link,
            }),
            ..Existing::default()
        })
    }

    async fn write(&self, client: &Client, remote: &Remote, writes: &[Write<'_, Self>]) -> Vec<Outcome> {
        resources::side_by_side(writes, |write| self.send(client, remote, write.request)).await
    }
}

impl resources::Desired<Policy> for Desired {
    fn creation(&self, policy: &Policy) -> Creation {
        let mut body = access(self);
        body["name"] = json!(policy.name);
        body["targetKind"] = json!(self.target_kind);
        body["description"] = json!(self.description);
        body[TAGS] = json!(self.tags);
        Value::Object(api::present_fields(&body)).into()
    }

    fn diff(&self, remote: &Remote, holding: &Holding<'_>) -> Result<Vec<Step<Value>>> {
        check_permissions(remote, self)?;
        let Some(live) = &remote.policy else { return Ok(Vec::new()) };
        if let Some(other_kind) = difference("targetKind", &live["targetKind"], &json!(self.target_kind)) {
            return Ok(vec![Step::impossible(vec![other_kind])]);
        }
        let mut patch = access(self);
        let mut differences = access_differences(&self.org, live, &patch);
        // A query is merged into the stored one, so an order that is no longer declared has to be cleared by name.
        let sort = |policy: &Value| policy["targetQuery"]["spec"]["sort"].is_object();
        if patch["targetQuery"].is_object() && sort(live) && !sort(&patch) {
            patch["targetQuery"]["spec"]["$drop"] = json!(["sort"]);
        }
        if let Some(description) = &self.description {
            patch["description"] = json!(description);
            differences.extend(difference("description", &live["description"], &patch["description"]));
        }
        let mut removes = holding.once_set(TAGS);
        removes.retain(|key| !self.tags.contains_key(key) && !live[TAGS][key].is_null());
        let declared = self.tags.iter().map(|(key, value)| (key.as_str(), json!(value)));
        let removed = removes.iter().map(|key| (key.as_str(), Value::Null));
        let mut tags: BTreeMap<_, _> =
            declared.chain(holding.mark.map(|mark| (OWNER_MARK, json!(mark)))).chain(removed).collect();
        differences
            .extend(tags.iter().filter_map(|(key, value)| difference(&format!("tags.{key}"), &live[TAGS][key], value)));
        // Sent again, a tag that someone stored as a number would become a string, and match other queries.
        tags.retain(|key, value| difference(key, &live[TAGS][key], value).is_some());
        patch[TAGS] = json!(tags);
        let removes = removes.into_iter().map(|key| (TAGS, key)).collect();
        let step =
            (!differences.is_empty()).then(|| Step::update("policy", &patch, differences, sendable(&patch, live)));
        Ok(Vec::from_iter(step.map(|step| step.removing(removes))))
    }

    fn grants(&self, _: &Policy) -> Vec<Key> {
        PolicyGrants::of(&self.org, &self.target_kind, &access(self)).keys()
    }

    fn owned_keys(&self) -> Vec<MapKey> {
        self.tags.keys().map(|key| (TAGS, key.clone())).collect()
    }
}

/// The patch in a form that has the same effect however the service reads what it does not document.
fn sendable(patch: &Value, live: &Value) -> Value {
    let mut patch = patch.as_object().cloned().unwrap_or_default();
    // Tags may be merged or replaced, so all are sent or none.
    if let Some(Value::Object(changed)) = patch.remove(TAGS).filter(|tags| *tags != json!({})) {
        let kept = live[TAGS].as_object().cloned().unwrap_or_default();
        patch.insert(TAGS.into(), kept.into_iter().chain(changed).collect());
    }
    // An empty list may be taken for none, which would leave the policy wide.
    if patch.get("targetLinks").is_none_or(|links| items(links).is_empty()) {
        patch.remove("targetLinks");
        let links = items(&live["targetLinks"]);
        patch.extend((!links.is_empty()).then(|| ("$drop/targetLinks".into(), json!(links))));
    }
    patch.into()
}

fn check_permissions(remote: &Remote, desired: &Desired) -> Result<()> {
    let kind = &desired.target_kind;
    let Some(known) = remote.permissions.get(kind) else { return Ok(()) };
    match desired.bindings.iter().flat_map(|binding| &binding.permissions).find(|name| !known.contains(*name)) {
        None => Ok(()),
        Some(_) if known.is_empty() => {
            Err(Problem::invalid(format!("Control Plane has no permissions for {kind}. Check spec.targetKind.")))
        }
        Some(unknown) => Err(Problem::invalid(format!(
            "spec.bindings: {unknown} is not a permission on {kind}, and would grant nothing. Choose from {}.",
            Vec::from_iter(known.iter().map(String::as_str)).join(", "),
        ))),
    }
}

/// The fields that decide access. A patch leaves out nothing, since only an explicit null clears `target: all`.
fn access(desired: &Desired) -> Value {
    json!({
        "target": desired.target,
        "targetLinks": desired.target_links,
        "targetQuery": desired.target_query,
        "bindings": desired.bindings,
    })
}

fn access_differences(org: &str, live: &Value, wanted: &Value) -> Vec<Difference> {
    // However the service groups and orders them, what counts is which link is covered and who has which permission.
    let entries = |policy: &Value| -> BTreeSet<_> {
        let covered = links::fold_all(org, &policy["targetLinks"]).map(|link| format!("targetLinks[{link}]"));
        let rights = grants::rights(org, policy).into_iter();
        covered.chain(rights.map(|(principal, permission)| format!("bindings[{permission} for {principal}]"))).collect()
    };
    let (current, desired) = (entries(live), entries(wanted));
    let scopes = [
        difference("target", &live["target"], &wanted["target"]),
        difference("targetQuery", &query::canonical(&live["targetQuery"]), &wanted["targetQuery"]),
    ];
    let unwanted = current.difference(&desired).map(Difference::unwanted);
    scopes.into_iter().flatten().chain(unwanted).chain(desired.difference(&current).map(Difference::missing)).collect()
}

/// Compares as text, since others store tags as numbers and booleans too.
fn difference(field: &str, live: &Value, wanted: &Value) -> Option<Difference> {
    let text = |value: &Value| (!value.is_null()).then(|| Scalar::text_of(value));
    let (current, desired) = (text(live), text(wanted));
    (current != desired).then(|| Difference { field: field.into(), current, desired })
}
