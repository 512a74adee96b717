//! One binding as a spec declares it, and the grants that it comes to.

use std::collections::BTreeMap;

use super::{
    awaited::{Accounts, OpenBinding},
    grant::{self, Condition, Role},
    parents::{Parent, Traits},
};
use crate::{
    api::Key,
    engine::{Problem, Reference, Result},
    google::{
        names::fold_member,
        object_ref::{Values, exactly_one},
    },
};

pub struct Declared<'a> {
    /// What comes before its fields in their paths.
    pub within: &'static str,
    pub role: Option<&'a Role>,
    pub role_ref: Option<Reference>,
    pub condition: Option<&'a Condition>,
    pub members: Vec<&'a str>,
    pub member_refs: Vec<Reference>,
}

pub struct Resolved {
    /// What the keys of its entries begin with; `None` until its role is known.
    pub start: Option<Key>,
    /// Each with its member as it is written.
    pub entries: BTreeMap<Key, String>,
    pub open: Option<OpenBinding>,
}

impl Declared<'_> {
    pub fn references(self) -> Vec<Reference> {
        self.role_ref.into_iter().chain(self.member_refs).collect()
    }

    /// Its role, unless that is not known yet.
    pub fn role<'s>(&'s self, values: &'s Values) -> Option<&'s str> {
        let custom_role = || self.role_ref.as_ref().and_then(|role| values.get(role)).map(grant::role_of);
        self.role.map(|role| &*role.0).or_else(custom_role)
    }

    /// Those that are known, as they are written.
    pub fn members(&self, values: &Values) -> Vec<String> {
        let accounts = self.member_refs.iter().filter_map(|account| values.get(account)).map(grant::member_of);
        self.members.iter().map(|member| (*member).to_owned()).chain(accounts).collect()
    }

    pub fn resolve(&self, parent: &Parent, values: &Values) -> Result<Resolved> {
        exactly_one(&format!("{}role", self.within), &self.role, &self.role_ref)?;
        let (role, members) = (self.role(values), self.members(values));
        let [title, description, expression] = self.condition(role, parent)?;
        let unknown = self.member_refs.iter().filter(|account| values.get(account).is_none());
        let unknown: Vec<_> = unknown.map(|account| account.name.clone()).collect();
        let open = (role.is_none() || !unknown.is_empty()).then(|| OpenBinding {
            role: role.map(str::to_owned),
            condition: [title, description, expression].map(|part| part.trim().to_owned()),
            members: members.iter().map(|member| fold_member(member)).collect(),
            accounts: Accounts::Listed(unknown),
            known_bindings: Default::default(),
        });
        let binding = role.map(|role| [role, title, description, expression]);
        let entries = members.into_iter().filter_map(|member| Some((grant::key(binding?, &member), member)));
        Ok(Resolved { start: binding.map(grant::binding_key), entries: entries.collect(), open })
    }

    fn condition(&self, role: Option<&str>, parent: &Parent) -> Result<[&str; 3]> {
        match self.condition {
            None => Ok([""; 3]),
            Some(Condition { title, .. }) if parent.traits == Traits::Unconditional => Err(Problem::invalid(format!(
                "{} takes no conditions. Leave the condition {title:?} out of the grant of {}.",
                parent.service.host(),
                role.unwrap_or("the custom role")
            ))),
            Some(Condition { title, description, expression }) => {
                Ok([title, description.as_deref().unwrap_or_default(), expression])
            }
        }
    }
}
