//! A policy as grants: each of its permissions for each of its principals, on each thing that it covers.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{links, query};
use crate::{
    api::{Key, Scalar},
    json::items,
};

pub struct PolicyGrants {
    pub rights: BTreeSet<(String, String)>,
    /// Links, or words for more than one object.
    pub scopes: BTreeSet<String>,
}

impl PolicyGrants {
    /// `policy` is in the service's form.
    pub fn of(org: &str, kind: &str, policy: &Value) -> Self {
        let query = Some(query::canonical(&policy["targetQuery"])).filter(|query| !query.is_null());
        let matching = query.map(|query| format!("every {kind} that matches {}", query["spec"]));
        let mut scopes = match policy["target"] == "all" {
            true => BTreeSet::from([format!("every {kind}")]),
            false => links::fold_all(org, &policy["targetLinks"]).chain(matching).collect(),
        };
        scopes.extend(scopes.is_empty().then(|| format!("no {kind}")));
        Self { rights: rights(org, policy), scopes }
    }

    /// Rights and scopes have separate keys, since a policy may have thousands of the one and 200 of the other.
    pub fn keys(&self) -> Vec<Key> {
        self.rights.iter().map(right_key).chain(self.scopes.iter().map(|scope| scope_key(scope))).collect()
    }
}

/// Principals, each with a permission.
pub fn rights(org: &str, policy: &Value) -> BTreeSet<(String, String)> {
    let mut rights = BTreeSet::new();
    for binding in items(&policy["bindings"]) {
        for principal in links::fold_all(org, &binding["principalLinks"]) {
            let permissions = items(&binding["permissions"]).iter().map(Scalar::text_of);
            rights.extend(permissions.map(|permission| (principal.clone(), permission)));
        }
    }
    rights
}

pub fn right_key((principal, permission): &(String, String)) -> Key {
    Key::new(["right", principal, permission])
}

pub fn scope_key(scope: &str) -> Key {
    Key::new(["scope", scope])
}
