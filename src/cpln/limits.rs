//! The limits of a CplnProvider's access rules.

use schemars::JsonSchema;
use serde::Deserialize;

use super::links;
use crate::{
    api::{AccessRule, CommonSpec, Patterns, Refusal},
    engine::Rule,
};

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CplnAccessRule {
    #[serde(flatten)]
    common: AccessRule,
    /// Whom policies may name, such as `group/shop-*` or `gvc/shop/identity/*`.
    #[serde(default)]
    #[schemars(!default)]
    principals: Patterns,
    /// The kinds that policies may be about, such as `secret`.
    #[serde(default)]
    #[schemars(!default)]
    target_kinds: Patterns,
    /// The permissions that policies may give, such as `view`.
    #[serde(default)]
    #[schemars(!default)]
    permissions: Patterns,
}

impl AsRef<AccessRule> for CplnAccessRule {
    fn as_ref(&self) -> &AccessRule {
        &self.common
    }
}

#[derive(Default)]
pub struct Request {
    pub org: String,
    pub target_kind: String,
    /// In full, and in the form to compare.
    pub principals: Vec<String>,
    pub permissions: Vec<String>,
}

impl Rule for CplnAccessRule {
    type Request = Request;

    fn check(&self, request: &Request, common: &CommonSpec) -> Result<(), Refusal> {
        let in_full = |pattern: &str| match pattern.starts_with('/') {
            true => links::fold(&request.org, pattern),
            false => links::fold(&request.org, &format!("//{pattern}")),
        };
        self.target_kinds.check("targetKinds", &[&request.target_kind])?;
        self.principals.check_as("principals", &request.principals, in_full)?;
        self.permissions.check("permissions", &request.permissions)?;
        let limits =
            [("targetKinds", &self.target_kinds), ("principals", &self.principals), ("permissions", &self.permissions)];
        if let Some((name, limit)) = limits.into_iter().find(|(_, limit)| common.adopt && limit.restricts()) {
            return Err(Refusal::outside(name, limit.all(), "adopt, which can replace any policy's bindings"));
        }
        self.common.check_standing("a CplnPolicy")
    }
}
