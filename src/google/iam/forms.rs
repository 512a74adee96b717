//! The three ways in which a kind declares grants: one member, all members of a role, or the whole policy.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    grant::{self, Condition, ListedMember, Member, Role},
    parents::{Parent, Traits},
};
use crate::{
    api::Key,
    engine::{
        Problem, Result,
        grants::{Claim, Scope},
    },
};

/// Google's limit for one policy.
const MOST_MEMBERS: usize = 1500;

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Member,
    Binding,
    Policy,
}

pub trait Form {
    const EXTENT: Extent;

    fn rules() -> Vec<Value> {
        vec![json!({
            "rule": "!has(self.condition) || !(self.role in ['roles/owner', 'roles/editor', 'roles/viewer'])",
            "fieldPath": ".condition",
            "message": "owner, editor and viewer cannot carry a condition; choose a narrower role",
        })]
    }

    fn claim(&self, parent: &Parent) -> Result<Claim<String>>;
}

fn binding<'a>(role: &'a Role, condition: Option<&'a Condition>, parent: &Parent) -> Result<grant::Binding<'a>> {
    match condition {
        None => Ok([&role.0, "", "", ""]),
        Some(Condition { title, .. }) if parent.traits == Traits::Unconditional => Err(Problem::invalid(format!(
            "{} takes no conditions. Leave the condition {title:?} out of the grant of {}.",
            parent.service.host(),
            role.0
        ))),
        Some(Condition { title, description, expression }) => {
            Ok([&role.0, title, description.as_deref().unwrap_or_default(), expression])
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct OneMember {
    /// The role, such as `roles/spanner.databaseUser`.
    role: Role,
    /// Who gets it, such as `serviceAccount:checkout@acme-prod.iam.gserviceaccount.com`.
    member: Member,
    /// Limits the grant. The same role and member under another condition is another grant.
    condition: Option<Condition>,
}

impl Form for OneMember {
    const EXTENT: Extent = Extent::Member;

    fn claim(&self, parent: &Parent) -> Result<Claim<String>> {
        let key = grant::key(binding(&self.role, self.condition.as_ref(), parent)?, &self.member.0);
        Ok(Claim::of(vec![(key, self.member.0.clone())]))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Binding {
    /// The role, such as `roles/spanner.databaseUser`.
    role: Role,
    /// Everyone who has it, such as `group:data@example.com`. An empty list means nobody.
    #[schemars(length(max = MOST_MEMBERS))]
    members: Vec<ListedMember>,
    /// Limits the grants. The same role under another condition is another binding.
    condition: Option<Condition>,
}

impl Binding {
    fn entries(&self, parent: &Parent) -> Result<BTreeMap<Key, String>> {
        let binding = binding(&self.role, self.condition.as_ref(), parent)?;
        Ok(self.members.iter().map(|member| (grant::key(binding, &member.0), member.0.clone())).collect())
    }
}

impl Form for Binding {
    const EXTENT: Extent = Extent::Binding;

    fn claim(&self, parent: &Parent) -> Result<Claim<String>> {
        let start = grant::binding_key(binding(&self.role, self.condition.as_ref(), parent)?);
        authoritative(self.entries(parent)?, Scope::under(&start))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct WholePolicy {
    /// Every binding of the policy. An empty list means none.
    bindings: Bindings,
}

#[derive(Deserialize, JsonSchema)]
struct Bindings(#[schemars(length(max = 1000))] Vec<ListedBinding>);

impl Bindings {
    fn claim(&self, parent: &Parent) -> Result<Claim<String>> {
        let entries: Vec<_> = self.0.iter().map(|binding| binding.0.entries(parent)).collect::<Result<_>>()?;
        authoritative(entries.into_iter().flatten().collect(), Scope::everything())
    }
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = Binding::rules()))]
struct ListedBinding(Binding);

impl Form for WholePolicy {
    const EXTENT: Extent = Extent::Policy;

    fn rules() -> Vec<Value> {
        Vec::new()
    }

    fn claim(&self, parent: &Parent) -> Result<Claim<String>> {
        self.bindings.claim(parent)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GuardedPolicy {
    /// Every binding of the policy. An empty list means none.
    bindings: Bindings,
    /// Needed on a project, folder or organization, where a wrong or deleted policy can lock everyone out.
    #[serde(default)]
    acknowledge_lockout_risk: bool,
}

const LOCKOUT: &str = "the whole policy of a project, folder or organization can lock everyone out, Moorline too; use \
                       GoogleIamBinding, or set acknowledgeLockoutRisk: true";

impl Form for GuardedPolicy {
    const EXTENT: Extent = Extent::Policy;

    fn rules() -> Vec<Value> {
        vec![json!({
            "rule": "self.acknowledgeLockoutRisk || !self.resource.contains('//cloudresourcemanager.')",
            "fieldPath": ".acknowledgeLockoutRisk",
            "message": LOCKOUT,
        })]
    }

    fn claim(&self, parent: &Parent) -> Result<Claim<String>> {
        if parent.traits == Traits::Hierarchy && !self.acknowledge_lockout_risk {
            return Err(Problem::invalid(format!("spec.resource: {LOCKOUT}.")));
        }
        self.bindings.claim(parent)
    }
}

fn authoritative(entries: BTreeMap<Key, String>, scope: Scope) -> Result<Claim<String>> {
    // The record repeats a condition for each member, and has to fit in the object.
    const LARGEST_RECORD: usize = 512 << 10;
    let size: usize = entries.keys().map(|key| key.as_str().len()).sum();
    if entries.len() > MOST_MEMBERS || size > LARGEST_RECORD {
        return Err(Problem::invalid(format!(
            "One object can declare {MOST_MEMBERS} grants, of {} KiB in all with each one's condition. This one's \
             members make {} grants, of {} KiB. Use groups.",
            LARGEST_RECORD >> 10,
            entries.len(),
            size.div_ceil(1 << 10)
        )));
    }
    Ok(Claim::authoritative(entries.into_iter().collect(), scope))
}
