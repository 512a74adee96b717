//! IAM policies, by the path of their parent. That of a bucket is `b/NAME`.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, VecDeque},
    time::{Duration, Instant},
};

use base64::{Engine, engine::general_purpose::STANDARD as BASE64};
use serde_json::{Value, json};

use super::{
    Answer, Google, has_part_starting, invalid,
    parents::{Api, Route},
    unknown_name,
};
use crate::emulator::{
    Reply, Request, Service,
    json::{items, matches, merge, put, text, unknown_field},
};

/// Spanner's: five calls a second for each project and caller, averaged over 100 seconds.
const QUOTA: (usize, Duration) = (500, Duration::from_secs(100));
const MOST_MEMBERS: usize = 1500;
const NEVER_WRITTEN: &str = "ACAB";

#[derive(Default)]
pub struct Iam {
    policies: HashMap<String, Value>,
    writes: u64,
    recent_calls: HashMap<(String, String), VecDeque<Instant>>,
    /// Parents that were deleted, though their names do not say so.
    pub deleted: BTreeSet<String>,
    /// Members that are taken, and stored as another.
    pub aliases: BTreeMap<String, String>,
    /// Roles that no caller may grant or revoke, as under a condition on `modifiedGrantsByRole`.
    pub forbidden_roles: BTreeSet<String>,
    /// Buckets that refuse public members, members outside `example.com`, and conditions.
    pub locked_buckets: BTreeSet<String>,
    /// Members that make any write which holds them fail with this status.
    pub failing: BTreeMap<String, u16>,
}

impl Iam {
    /// Stores a policy unchecked, as one with deleted members or with fields that are newer than any client.
    pub fn plant(&mut self, parent: &str, mut policy: Value) {
        self.writes += 1;
        policy["etag"] = json!(BASE64.encode(self.writes.to_be_bytes()));
        self.policies.insert(parent.to_owned(), policy);
    }

    pub fn policy(&self, parent: &str) -> Value {
        self.policies.get(parent).cloned().unwrap_or_else(|| json!({"etag": NEVER_WRITTEN}))
    }

    pub(super) fn forget(&mut self, parent: &str) {
        self.policies.remove(parent);
    }

    /// Replaces a member in every policy.
    pub(super) fn rename_member(&mut self, old: &str, new: &str) {
        let (old, new) = (json!(old).to_string(), json!(new).to_string());
        let texts = self.policies.iter().map(|(parent, policy)| (parent.clone(), policy.to_string()));
        for (parent, policy) in texts.filter(|(_, policy)| policy.contains(&old)).collect::<Vec<_>>() {
            self.plant(&parent, serde_json::from_str(&policy.replace(&old, &new)).unwrap_or_default());
        }
    }

    pub(super) fn answer(&mut self, route: &Route, caller: &str, request: &Request) -> Answer {
        let parent = &route.parent;
        if route.api == Api::Spanner {
            self.charge(parent.split('/').nth(1).unwrap_or_default(), caller)?;
        }
        if has_part_starting(parent, "missing") || self.deleted.contains(parent) {
            if route.api == Api::ResourceManager {
                return Err(Google::error(403, "The caller does not have permission"));
            }
            let what = if route.api == Api::Spanner { "Database" } else { "Resource" };
            return Err(Google::error(404, &format!("{what} not found: {parent}")));
        }
        let mut policy = match route.is_read {
            true => self.get(parent, &route.requested_version(request)?)?,
            false => self.set(route, &request.body)?,
        };
        if route.api == Api::Storage {
            merge(
                &mut policy,
                &json!({"kind": "storage#policy", "resourceId": parent.replacen("b/", "projects/_/buckets/", 1)}),
            );
        }
        Ok(policy)
    }

    fn charge(&mut self, project: &str, caller: &str) -> Result<(), Reply> {
        let recent = self.recent_calls.entry((project.into(), caller.into())).or_default();
        recent.retain(|call| call.elapsed() < QUOTA.1);
        if recent.len() >= QUOTA.0 {
            let message = "Quota exceeded for quota metric 'Administrative requests' and limit 'Administrative \
                           requests per minute' of service 'spanner.googleapis.com'.";
            return Err(Google::error(429, message));
        }
        recent.push_back(Instant::now());
        Ok(())
    }

    fn get(&self, parent: &str, requested: &Value) -> Answer {
        let mut policy = self.policy(parent);
        if version(requested)? < 3 && has_conditions(&policy) {
            let hide = |binding: &Value| match binding["condition"].to_string().len() {
                _ if binding["condition"].is_null() => binding.clone(),
                hash => {
                    json!({
                        "role": format!("{}_withcond_{hash:020x}", text(binding, "role")),
                        "members": binding["members"],
                    })
                }
            };
            policy["bindings"] = items(&policy["bindings"]).iter().map(hide).collect();
            policy["version"] = json!(1);
        }
        Ok(policy)
    }

    fn set(&mut self, route: &Route, body: &Value) -> Answer {
        let (parent, stored, (sent, mask)) = (&route.parent, self.policy(&route.parent), route.sent(body)?);
        let fields = sent.as_object().ok_or_else(|| invalid("The request has no policy."))?;
        let is_known = |name: &&String| route.policy_fields().contains(&name.as_str()) || !stored[name].is_null();
        if let Some(name) = fields.keys().find(|name| !is_known(name)) {
            return Err(unknown_name(name));
        }
        let has_etag = !sent["etag"].is_null();
        if has_etag && sent["etag"] != stored["etag"] {
            let message = "There were concurrent policy changes. Please retry the whole read-modify-write with \
                           exponential backoff.";
            return Err(match route.api {
                Api::Storage => condition_not_met("At least one of the pre-conditions you specified did not hold."),
                Api::Compute => Google::error(412, message),
                _ => Google::error(409, message),
            });
        }
        self.check_rules(parent, sent, &stored)?;
        if version(&sent["version"])? < 3 && (has_conditions(sent) || (has_etag && has_conditions(&stored))) {
            return Err(invalid("Specified policy version (1) must be at least 3 based on the policy's contents."));
        }
        let members = || items(&sent["bindings"]).iter().flat_map(|binding| items(&binding["members"]));
        let public = members().filter_map(Value::as_str).find(|member| member.starts_with("all"));
        if let Some(member) = public.filter(|_| route.api == Api::ResourceManager) {
            return Err(invalid(format!("Policy members of type {member} are not allowed on this resource.")));
        }
        let mut policy = sent.clone();
        merge(&mut policy, &json!({"kind": null, "resourceId": null}));
        if mask.is_some_and(|mask| !mask.contains("auditConfigs")) {
            put(&mut policy, "auditConfigs", &stored["auditConfigs"]);
        }
        if route.api == Api::PubSub && has_conditions(sent) {
            return Err(invalid("Conditions are not supported for this resource."));
        }
        let bindings = regrouped(&self.with_primary_names(sent), items(&stored["bindings"]))?;
        put(&mut policy, "bindings", &json!((!bindings.is_empty()).then_some(bindings)));
        policy["version"] = json!(if has_conditions(&policy) { 3 } else { 1 });
        self.plant(parent, policy);
        Ok(self.policy(parent))
    }

    fn check_rules(&self, parent: &str, sent: &Value, stored: &Value) -> Result<(), Reply> {
        let (sent_grants, stored_grants) = (grants(sent), grants(stored));
        if sent_grants.symmetric_difference(&stored_grants).any(|(role, _)| self.forbidden_roles.contains(*role)) {
            return Err(Google::error(403, "Policy update access denied."));
        }
        let added = || sent_grants.difference(&stored_grants).map(|(_, member)| *member);
        if let Some(status) = added().find_map(|member| self.failing.get(member)) {
            return Err(Google::error(*status, "The request could not be carried out."));
        }
        let message = match () {
            () if !self.locked_buckets.contains(parent) => return Ok(()),
            () if added().any(|member| member.starts_with("all")) => {
                "The member bindings allUsers and allAuthenticatedUsers are not allowed since public access prevention \
                 is enforced."
            }
            () if added().any(|member| !member.ends_with("@example.com")) => {
                "One or more users named in the policy do not belong to a permitted customer."
            }
            () if has_conditions(sent) => "To set IAM conditions in this bucket, enable uniform bucket-level access.",
            () => return Ok(()),
        };
        Err(condition_not_met(message))
    }

    fn with_primary_names(&self, policy: &Value) -> Vec<Value> {
        let mut bindings = items(&policy["bindings"]).to_vec();
        for member in bindings.iter_mut().filter_map(|binding| binding["members"].as_array_mut()).flatten() {
            if let Some(primary) = member.as_str().and_then(|member| self.aliases.get(member)) {
                *member = json!(primary);
            }
        }
        bindings
    }
}

/// Each as its role and member.
fn grants(policy: &Value) -> BTreeSet<(&str, &str)> {
    let mut grants = BTreeSet::new();
    for binding in items(&policy["bindings"]) {
        grants
            .extend(items(&binding["members"]).iter().filter_map(Value::as_str).map(|it| (text(binding, "role"), it)));
    }
    grants
}

/// Storage has one status and one reason for a stale etag and for its lasting refusals.
fn condition_not_met(message: &str) -> Reply {
    let errors = [json!({"message": message, "domain": "global", "reason": "conditionNotMet"})];
    Reply::new(412, json!({"error": {"code": 412, "message": message, "errors": errors}}))
}

fn version(value: &Value) -> Result<u64, Reply> {
    match value.as_u64() {
        Some(version @ (0 | 1 | 3)) => Ok(version),
        None if value.is_null() => Ok(0),
        _ => Err(invalid("Invalid policy version.")),
    }
}

fn has_conditions(policy: &Value) -> bool {
    items(&policy["bindings"]).iter().any(|binding| !binding["condition"].is_null())
}

/// Checks the bindings, merges those of one role and condition, and sorts them: order means nothing.
fn regrouped(bindings: &[Value], stored: &[Value]) -> Result<Vec<Value>, Reply> {
    let known: BTreeSet<_> =
        stored.iter().flat_map(|binding| items(&binding["members"])).filter_map(Value::as_str).collect();
    let mut groups = BTreeMap::<String, (Value, BTreeSet<&str>)>::new();
    for binding in bindings {
        check_binding(binding, stored)?;
        let mut rest = binding.clone();
        merge(&mut rest, &json!({"members": null}));
        let (_, members) = groups.entry(rest.to_string()).or_insert((rest, BTreeSet::new()));
        for member in items(&binding["members"]).iter().map(|member| member.as_str().unwrap_or_default()) {
            if !known.contains(member) {
                check_member(member)?;
            }
            members.insert(member);
        }
    }
    if groups.values().map(|(_, members)| members.len()).sum::<usize>() > MOST_MEMBERS {
        return Err(invalid(format!(
            "The number of members in the policy is larger than the maximum allowed size {MOST_MEMBERS}."
        )));
    }
    let join = |(mut binding, members): (Value, BTreeSet<&str>)| {
        binding["members"] = json!(members);
        binding
    };
    Ok(groups.into_values().map(join).collect())
}

fn check_binding(binding: &Value, stored: &[Value]) -> Result<(), Reply> {
    let (role, condition) = (text(binding, "role"), &binding["condition"]);
    let unknown =
        unknown_field(binding, "role members condition").filter(|name| stored.iter().all(|old| old[name].is_null()));
    if let Some(name) = unknown.or(unknown_field(condition, "title description expression location")) {
        return Err(unknown_name(name));
    }
    if !matches(r"((projects|organizations)/[^/]+/)?roles/[\w.]+", role)
        || role.contains("_withcond_")
        || has_part_starting(role, "missing")
    {
        return Err(invalid(format!("Role {role} is not supported for this resource.")));
    }
    if items(&binding["members"]).is_empty() {
        return Err(invalid("A binding must have at least one member."));
    }
    let expression = text(condition, "expression");
    let is_sound = expression.matches('(').count() == expression.matches(')').count() && !expression.is_empty();
    if !condition.is_null()
        && (!is_sound || text(condition, "title").is_empty() || matches("roles/(owner|editor|viewer)", role))
    {
        return Err(invalid("Condition expression compilation failed."));
    }
    Ok(())
}

fn check_member(member: &str) -> Result<(), Reply> {
    let kind = match member.split_once(':') {
        None if matches("allUsers|allAuthenticatedUsers", member) => return Ok(()),
        Some(("domain" | "principal" | "principalSet" | "principalHierarchy" | "deleted", _)) => return Ok(()),
        Some(("projectOwner" | "projectEditor" | "projectViewer", _)) => return Ok(()),
        Some(("serviceAccount", _)) => "Service account",
        Some(("user", _)) => "User",
        Some(("group", _)) => "Group",
        _ => return Err(invalid(format!("The member {member} is of an unknown type."))),
    };
    match member.split_once(':').map(|(_, name)| name.to_lowercase()).filter(|name| name.starts_with("missing")) {
        Some(name) => Err(invalid(format!("{kind} {name} does not exist."))),
        None => Ok(()),
    }
}
