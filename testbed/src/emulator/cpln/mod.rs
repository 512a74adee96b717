//! Control Plane's policies. Every org exists, unless its name starts with `missing`.

mod policy;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    Reply, Request, Service,
    json::{items, merge, text, uuid},
};

const PAGE_SIZE: usize = 50;
const BASIC: &str = "create delete edit manage view";

/// The kinds that have permissions, with the basic ones or without, and their own.
const KINDS: [(&str, &str, &str); 20] = [
    ("agent", BASIC, "use"),
    ("auditctx", "", "create edit manage readAudit view writeAudit"),
    ("cloudaccount", BASIC, ""),
    ("domain", BASIC, "use"),
    ("group", BASIC, ""),
    ("gvc", BASIC, "configureLoadBalancer"),
    ("identity", BASIC, "use"),
    ("image", BASIC, "pull"),
    ("ipset", BASIC, ""),
    ("location", BASIC, "use"),
    ("mk8s", BASIC, "clusterAdmin"),
    ("org", "", "edit exec exec.echo grafanaAdmin manage readLogs readMetrics readUsage view viewAccessReport"),
    ("policy", BASIC, ""),
    ("quota", BASIC, ""),
    ("secret", BASIC, "reveal use"),
    ("serviceaccount", BASIC, "addKey"),
    ("task", BASIC, ""),
    ("user", "", "delete edit impersonate invite manage view"),
    ("volumeset", BASIC, ""),
    ("workload", BASIC, "configureLoadBalancer connect exec exec.runCronWorkload exec.stopReplica"),
];

pub struct Cpln {
    pub tokens: BTreeSet<String>,
    /// How many policies of its own an org may have.
    pub quota: usize,
    pub patches: Patches,
    /// The status with which lists of permissions are refused, if they are.
    pub permissions_refused: Option<u16>,
    /// Whether listings leave out every policy, as they do for a key that may view none.
    pub hides_policies: bool,
    orgs: BTreeMap<String, BTreeMap<String, Value>>,
}

/// The two readings of what the service does not document about a patch.
#[derive(Clone, Copy, PartialEq)]
pub enum Patches {
    /// `id` and `version` are a lock, tags merge, and empty lists and nulls clear.
    Exact,
    /// There is no lock, tags are replaced, and an empty `targetLinks` and a null order are ignored.
    Loose,
}

type Answer = Result<Reply, Reply>;

fn refuse(status: u16, message: impl AsRef<str>) -> Reply {
    Cpln::error(status, message.as_ref())
}

impl Service for Cpln {
    fn new(token: &str) -> Self {
        Self {
            tokens: BTreeSet::from([token.to_owned()]),
            quota: 5000,
            patches: Patches::Exact,
            permissions_refused: None,
            hides_policies: false,
            orgs: BTreeMap::new(),
        }
    }

    fn handle(&mut self, request: &Request) -> Reply {
        match request.bearer() {
            Some(token) if self.tokens.contains(token) => self.route(request).unwrap_or_else(|refusal| refusal),
            // Quoting the key is the worst that a server can do here.
            token => refuse(401, format!("Invalid token {}", token.unwrap_or_default())),
        }
    }

    fn error(status: u16, message: &str) -> Reply {
        Reply::new(status, json!({"status": status, "message": message, "id": uuid()}))
    }
}

impl Cpln {
    fn route(&mut self, request: &Request) -> Answer {
        if !request.body.is_null()
            && !request.header("content-type").is_none_or(|it| it.starts_with("application/json"))
        {
            return Err(refuse(415, "Unsupported media type"));
        }
        let (body, quota) = (&request.body, self.quota);
        if let Some(status) = self.permissions_refused.filter(|_| request.path.ends_with("/-schema/permissions")) {
            return Err(refuse(status, "No"));
        }
        match (request.method.as_str(), request.segments().as_slice()) {
            ("GET", ["org", "-schema", "permissions"]) => permissions("org"),
            (_, ["org", org, ..]) if org.starts_with("missing") => {
                Err(refuse(403, "You are not allowed to access this org"))
            }
            ("GET", ["org", _, kind, "-schema", "permissions"]) if *kind != "org" => permissions(kind),
            (method, ["org", org, "policy", rest @ ..]) => {
                let mut org = Org {
                    name: org,
                    quota,
                    policies: self.orgs.entry((*org).into()).or_insert_with(|| built_ins(org)),
                };
                match (method, rest) {
                    ("GET", []) if self.hides_policies => {
                        Ok(Org { policies: &mut BTreeMap::new(), ..org }.list(request))
                    }
                    ("GET", []) => Ok(org.list(request)),
                    ("POST", []) => org.create(body),
                    ("PUT", []) => org.put(text(body, "name"), body),
                    ("GET", [name]) => Ok(Reply::new(200, org.find(name)?.clone())),
                    ("PUT", [name]) => org.put(name, body),
                    ("PATCH", [name]) => org.patch(name, body, self.patches),
                    ("DELETE", [name]) => org.delete(name),
                    _ => Err(refuse(405, "Method not allowed")),
                }
            }
            _ => Err(refuse(404, "Not found")),
        }
    }
}

fn permissions(kind: &str) -> Answer {
    let (_, basic, own) = KINDS.iter().find(|(name, ..)| *name == kind).ok_or_else(|| refuse(404, "Not found"))?;
    let names = basic.split_whitespace().chain(own.split_whitespace());
    let items: Vec<_> = names.map(|name| json!({"name": name, "description": name})).collect();
    Ok(Reply::new(200, json!({"kind": "permissions", "targetKind": kind, "items": items, "implied": {}})))
}

fn server_fields(org: &str, name: &str, origin: &str) -> Value {
    let links = [
        json!({"rel": "org", "href": format!("/org/{org}")}),
        json!({"rel": "self", "href": format!("/org/{org}/policy/{name}")}),
    ];
    let now = Timestamp::now();
    json!({
        "name": name, "kind": "policy", "id": uuid(), "version": 0, "created": now, "lastModified": now,
        "origin": origin, "links": links,
    })
}

fn built_ins(org: &str) -> BTreeMap<String, Value> {
    let built_in = |kind: &str, (group, permission): (&str, &str)| {
        let name = format!("{group}-{kind}");
        let mut policy = server_fields(org, &name, "builtin");
        let binding = json!({"permissions": [permission], "principalLinks": [format!("/org/{org}/group/{group}")]});
        merge(
            &mut policy,
            &json!({"description": name, "tags": {}, "targetKind": kind, "target": "all", "bindings": [binding]}),
        );
        (name, policy)
    };
    KINDS
        .iter()
        .flat_map(|(kind, ..)| [("superusers", "manage"), ("viewers", "view")].map(|who| built_in(kind, who)))
        .collect()
}

struct Org<'a> {
    name: &'a str,
    quota: usize,
    policies: &'a mut BTreeMap<String, Value>,
}

impl Org<'_> {
    fn find(&self, name: &str) -> Result<&Value, Reply> {
        self.policies.get(name).ok_or_else(|| refuse(404, format!("Policy {name} does not exist")))
    }

    fn writable(&self, name: &str) -> Result<Value, Reply> {
        let policy = self.find(name)?;
        if policy["origin"] == "builtin" {
            Err(refuse(403, "A built-in policy cannot be changed"))
        } else {
            Ok(policy.clone())
        }
    }

    fn list(&self, request: &Request) -> Reply {
        let start = request.query.get("start").and_then(|start| start.parse().ok()).unwrap_or(0);
        let mut links = vec![json!({"rel": "self", "href": request.path})];
        if start + PAGE_SIZE < self.policies.len() {
            links.push(json!({"rel": "next", "href": format!("{}?start={}", request.path, start + PAGE_SIZE)}));
        }
        let items: Vec<_> = self.policies.values().skip(start).take(PAGE_SIZE).collect();
        Reply::new(200, json!({"kind": "list", "itemKind": "policy", "items": items, "links": links}))
    }

    fn create(&mut self, body: &Value) -> Answer {
        let name = text(body, "name");
        if self.policies.contains_key(name) {
            return Err(refuse(409, format!("Policy {name} already exists")));
        }
        if self.policies.values().filter(|policy| policy["origin"] != "builtin").count() >= self.quota {
            return Err(Reply::new(
                429,
                json!({"status": 429, "message": "Too many policies", "code": "QUOTA_EXCEEDED"}),
            ));
        }
        let mut policy = policy::normalised(self.name, body)?;
        merge(&mut policy, &server_fields(self.name, name, "default"));
        self.policies.insert(name.to_owned(), policy);
        Ok(Reply { location: Some(format!("/org/{}/policy/{name}", self.name)), ..Reply::new(201, Value::Null) })
    }

    fn put(&mut self, name: &str, body: &Value) -> Answer {
        if self.policies.contains_key(name) { self.replace(&self.writable(name)?, body) } else { self.create(body) }
    }

    fn patch(&mut self, name: &str, body: &Value, patches: Patches) -> Answer {
        let stored = self.writable(name)?;
        let body = &if patches == Patches::Loose { loosened(body) } else { body.clone() };
        if ["id", "version"].iter().any(|lock| !body[lock].is_null() && body[lock] != stored[lock]) {
            return Err(refuse(409, "The policy was modified since it was read"));
        }
        let mut patched = stored.clone();
        apply_patch(&mut patched, body);
        self.replace(&stored, &patched)
    }

    fn replace(&mut self, stored: &Value, sent: &Value) -> Answer {
        let mut policy = policy::normalised(self.name, sent)?;
        if let Some(field) = ["name", "targetKind"].iter().find(|field| policy[field] != stored[field]) {
            return Err(refuse(400, format!("\"{field}\" cannot be changed")));
        }
        for field in ["id", "kind", "created", "origin", "links"] {
            policy[field] = stored[field].clone();
        }
        policy["version"] = json!(stored["version"].as_u64().unwrap_or_default() + 1);
        policy["lastModified"] = json!(Timestamp::now());
        self.policies.insert(text(stored, "name").to_owned(), policy.clone());
        Ok(Reply::new(200, policy))
    }

    fn delete(&mut self, name: &str) -> Answer {
        if self.writable(name)?["tags"]["cpln/protected"] == "true" {
            return Err(refuse(409, "The policy is protected"));
        }
        self.policies.remove(name);
        Ok(Reply::new(202, Value::Null))
    }
}

fn loosened(patch: &Value) -> Value {
    let mut patch = patch.as_object().cloned().unwrap_or_default();
    patch.retain(|key, value| {
        !(["id", "version"].contains(&key.as_str()) || key == "targetLinks" && *value == json!([]))
    });
    if let Some(tags) = patch.remove("tags") {
        patch.insert("$replace/tags".into(), tags);
    }
    if let Some(Value::Object(spec)) = patch.get_mut("targetQuery").and_then(|query| query.get_mut("spec")) {
        spec.retain(|_, value| !value.is_null());
    }
    patch.into()
}

/// The service's own dialect: objects merge, lists replace, and keys that begin with `$` are operators.
fn apply_patch(document: &mut Value, patch: &Value) {
    for (key, value) in patch.as_object().into_iter().flatten() {
        let listed = |field: &str| items(&document[field]).to_vec();
        match key.split_once('/').unwrap_or((key, "")) {
            ("$replace", field) => document[field] = value.clone(),
            ("$append", field) => document[field] = json!([listed(field), items(value).to_vec()].concat()),
            ("$drop", "") => {
                items(value).iter().filter_map(Value::as_str).for_each(|field| merge(document, &json!({field: null})))
            }
            ("$drop", field) => {
                document[field] = listed(field).into_iter().filter(|item| !items(value).contains(item)).collect()
            }
            _ if value.is_object() && document[key].is_object() => apply_patch(&mut document[key], value),
            _ => merge(document, &json!({key: value})),
        }
    }
}
