//! The limits of a KafkaProvider's access rules.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    api::{AccessRule, CommonSpec, Patterns, Refusal},
    engine::Rule,
};

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KafkaAccessRule {
    #[serde(flatten)]
    common: AccessRule,
    /// Admits only the topics, groups, transactional ids and users whose names begin with one of these; never `*`, a
    /// default or the cluster.
    #[schemars(length(min = 1, max = 100), inner(length(min = 1, max = 249), regex(pattern = "^[^*]*$")))]
    resource_prefixes: Option<Vec<String>>,
    /// Whom objects may give ACLs, logins and quotas, such as `User:shop-*`.
    #[serde(default)]
    principals: Patterns,
}

impl AsRef<AccessRule> for KafkaAccessRule {
    fn as_ref(&self) -> &AccessRule {
        &self.common
    }
}

#[derive(Default)]
pub struct Request {
    /// What the object is about, for a message.
    pub what: String,
    /// `None` for what no prefix can admit. It may itself be a prefix: all under it is then under the rule's too.
    pub name: Option<String>,
    pub principal: Option<String>,
    pub is_deny: bool,
}

impl Request {
    /// With no user, it concerns every one.
    pub fn about_user(user: Option<&str>, what: String) -> Self {
        let principal = Some(format!("User:{}", user.unwrap_or("*")));
        Self { what, name: user.map(str::to_owned), principal, is_deny: false }
    }
}

impl Rule for KafkaAccessRule {
    type Request = Request;

    fn check(&self, request: &Request, _: &CommonSpec) -> Result<(), Refusal> {
        let name = request.name.as_deref().filter(|name| *name != "*");
        if let Some(prefixes) = &self.resource_prefixes
            && !prefixes.iter().any(|prefix| name.is_some_and(|name| name.starts_with(prefix)))
        {
            let under: Vec<_> = prefixes.iter().map(|prefix| format!("names under {prefix}")).collect();
            return Err(Refusal::outside("resourcePrefixes", &under, &request.what));
        }
        self.principals.check("principals", request.principal.as_slice())?;
        // Deleting the object would take away a Deny that was made by hand, and so give access with no end.
        if request.is_deny { self.common.check_standing("a Deny ACL") } else { Ok(()) }
    }
}
