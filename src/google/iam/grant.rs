//! A grant: a role, a condition and a member.

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    api::Key,
    google::names::{fold_member, last_part},
};

#[derive(Clone, Deserialize, JsonSchema)]
#[schemars(extend("maxLength" = 256, "x-kubernetes-validations" = [{
    "rule": "self.matches('^(roles|projects/[a-z][a-z0-9.:-]*/roles|organizations/[0-9]+/roles)/[A-Za-z0-9_.]+$') \
             && !self.contains('_withcond_')",
    "message": "write roles/NAME, or for a custom role projects/ID/roles/NAME or organizations/NUMBER/roles/NAME; \
                NAME has only letters, digits, underscores and dots, with no hyphen and no _withcond_ suffix",
}]))]
pub struct Role(pub String);

const MEMBER: &str = "^(allUsers|allAuthenticatedUsers\
                      |(user|group|serviceAccount):[^@,[:space:]]+@[^@,[:space:]]+\
                      |serviceAccount:[^,[:space:]]+[.]id[.]goog\\[[^,[:space:]]+\\]\
                      |domain:[A-Za-z0-9.-]+\
                      |project(Owner|Editor|Viewer):[a-z0-9.:-]+\
                      |principal(Set|Hierarchy)?://[^[:space:]]+( +[^[:space:]]+)*)$";
const MEMBER_IN_WORDS: &str = "one member with its type in front and no spaces: user:EMAIL, group:EMAIL, \
                               serviceAccount:EMAIL, domain:DOMAIN, principal://... or principalSet://...";

/// For text that has not been through a schema.
pub fn is_member(text: &str) -> bool {
    Regex::new(MEMBER).is_ok_and(|member| member.is_match(text))
}

#[derive(Clone, Deserialize, JsonSchema)]
#[schemars(extend("maxLength" = 1024, "x-kubernetes-validations" = [{
    "rule": format!("self.matches(r'{MEMBER}')"),
    "message": format!("write {MEMBER_IN_WORDS}"),
}]))]
pub struct Member(pub String);

// In a list, the rule with its message would be over the cost budget of CEL.
#[derive(Clone, Deserialize, JsonSchema)]
#[schemars(extend("maxLength" = 1024, "pattern" = MEMBER, "title" = MEMBER_IN_WORDS))]
pub struct ListedMember(pub String);

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// A short name for the condition.
    #[schemars(length(max = 100), regex(pattern = "[^[:space:]]"))]
    pub title: String,
    /// What it is for.
    #[schemars(length(max = 256))]
    pub description: Option<String>,
    /// When the grant applies, in IAM's CEL.
    #[schemars(length(max = 12_800), regex(pattern = "[^[:space:]]"))]
    pub expression: String,
}

/// The role, then the condition's title, description and expression, all empty if there is none.
pub type Binding<'a> = [&'a str; 4];

/// White space around a condition's parts, such as YAML's block style leaves, does not make it another condition.
pub fn binding_key([role, title, description, expression]: Binding<'_>) -> Key {
    Key::new([role, title.trim(), description.trim(), expression.trim()])
}

pub fn key(binding: Binding<'_>, member: &str) -> Key {
    binding_key(binding).join(&Key::new([fold_member(member).as_str()]))
}

/// The member that a service account's full resource name stands for.
pub fn member_of(account: &str) -> String {
    format!("serviceAccount:{}", last_part(account))
}

/// The role that a custom role's full resource name stands for.
pub fn role_of(custom_role: &str) -> &str {
    custom_role.trim_start_matches("//iam.googleapis.com/")
}

/// The role and the type of member. Google stores an alias as the account's primary address, or primary domain.
pub fn rewrite_group(key: &Key) -> Option<Key> {
    let parts = key.parts();
    let (kind, _) = parts.last()?.split_once(':')?;
    Some(Key::new([parts.first()?.as_str(), kind]))
}

pub fn describe(key: &Key) -> String {
    match key.parts().as_slice() {
        [role, _, _, expression, member] if expression.is_empty() => format!("{role} for {member}"),
        [role, title, _, _, member] => format!("{role} for {member} under condition \"{title}\""),
        _ => key.to_string(),
    }
}
