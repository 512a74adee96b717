//! Google's resource names, which people write as a short name, a path or a self-link.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::engine::{Problem, Result};

// A project has a number too, but one project under two names would be two targets that revoke each other's grants.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[schemars(extend("maxLength" = 200, "x-kubernetes-validations" = [{
    "rule": "self.matches('^(.*/projects/|projects/)?[a-z][a-z0-9.:-]*$')",
    "message": "write the project's id, such as acme-prod; its number or display name will not do",
}]))]
pub struct Project(String);

#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[schemars(extend("maxLength" = 200, "x-kubernetes-validations" = [{
    "rule": "self.matches('^(.*/)?[a-z]+(-[a-z]+)+[0-9]+$')",
    "message": "write a region, such as us-central1",
}]))]
pub struct Region(String);

#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[schemars(extend("maxLength" = 200, "x-kubernetes-validations" = [{
    "rule": "self.matches('^(.*/)?[a-z]+(-[a-z]+)+[0-9]+-[a-z0-9]+$')",
    "message": "write a zone, such as us-central1-a",
}]))]
pub struct Zone(String);

impl Zone {
    pub fn id(&self) -> &str {
        last_part(&self.0)
    }
}

impl Project {
    pub fn id(&self) -> &str {
        last_part(&self.0)
    }
}

impl Region {
    pub fn id(&self) -> &str {
        last_part(&self.0)
    }
}

pub fn last_part(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// The path within a self-link or full resource name. Anything else comes back as it is.
pub fn path(name: &str) -> &str {
    name.find("/projects/").map_or(name, |start| &name[start + 1..])
}

/// E-mail addresses and domains compare without case. Other identifiers do not, and a `deleted:` one is no longer ours.
pub fn fold_member(member: &str) -> String {
    match member.split_once(':') {
        Some((kind @ ("user" | "group" | "serviceAccount" | "domain"), name)) => {
            format!("{kind}:{}", name.to_lowercase())
        }
        _ => member.to_owned(),
    }
}

/// The ids of a name such as `projects/p/instances/i`, gathered from fields that may each give several of them.
pub struct Ids {
    collections: &'static [&'static str],
    ids: Vec<Option<Given>>,
}

#[derive(Clone)]
struct Given {
    id: String,
    field: String,
}

impl Ids {
    pub fn new(collections: &'static [&'static str]) -> Self {
        Self { collections, ids: vec![None; collections.len()] }
    }

    /// Reads a whole path.
    pub fn parse(collections: &'static [&'static str], name: &str) -> Option<String> {
        let parsed = Self::new(collections).with(collections.len() - 1, "", Some(name)).ok()?;
        parsed.finish(&[]).ok().filter(|path| path == name)
    }

    /// Takes in `field`, which names the thing at `level`, and those above it too if it is a path.
    pub fn with(mut self, level: usize, field: &str, value: Option<&str>) -> Result<Self> {
        let Some(value) = value else { return Ok(self) };
        let parts: Vec<_> = path(value).split('/').collect();
        let named = &self.collections[..=level];
        let ids: Vec<_> = match parts.as_slice() {
            [id] => vec![*id],
            _ if parts.len() % 2 == 0 && named.ends_with(&parts.iter().copied().step_by(2).collect::<Vec<_>>()) => {
                parts.iter().copied().skip(1).step_by(2).collect()
            }
            _ => {
                let form = named.iter().map(|collection| format!("{collection}/…")).collect::<Vec<_>>().join("/");
                return Err(Problem::invalid(format!(
                    "spec.{field} must be a name, or a path such as {form}, not {value:?}."
                )));
            }
        };
        for (known, id) in self.ids[..=level].iter_mut().rev().zip(ids.into_iter().rev()) {
            let other = known.get_or_insert_with(|| Given { id: id.into(), field: field.into() });
            if other.id != id {
                return Err(Problem::invalid(format!(
                    "spec.{field} names {id}, but spec.{} names {}. Make them agree.",
                    other.field, other.id
                )));
            }
        }
        Ok(self)
    }

    /// The path. `defaults` gives, for each level from the top, its field's name and the provider's value.
    pub fn finish(self, defaults: &[(&str, Option<&str>)]) -> Result<String> {
        let mut parts = Vec::new();
        for (level, (collection, given)) in self.collections.iter().zip(&self.ids).enumerate() {
            let (field, default) = defaults.get(level).copied().unwrap_or((collection, None));
            let id = given.as_ref().map(|given| given.id.as_str()).or(default).ok_or_else(|| {
                Problem::invalid(format!(
                    "spec.{field} is needed, since neither a path nor the provider gives it. Set it."
                ))
            })?;
            let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_.:".contains(c);
            if !id.starts_with(|c: char| c.is_ascii_lowercase()) || !id.chars().all(is_plain) {
                let field = given.as_ref().map_or(field, |given| &given.field);
                return Err(Problem::invalid(format!(
                    "spec.{field}: {id:?} is not an id in {collection}. Write lower-case letters, digits, hyphens, \
                     underscores, dots and colons, beginning with a letter."
                )));
            }
            parts.push(format!("{collection}/{id}"));
        }
        Ok(parts.join("/"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DATABASE: &[&str] = &["projects", "instances", "databases"];

    fn database(project: Option<&str>, instance: Option<&str>, database: &str) -> Result<String> {
        let ids = Ids::new(DATABASE).with(0, "project", project)?.with(1, "instance", instance)?;
        ids.with(2, "database", Some(database))?.finish(&[("project", Some("default")), ("instance", None)])
    }

    #[test]
    fn every_spelling_gives_the_same_path() {
        for (project, instance, name) in [
            (Some("p"), Some("i"), "d"),
            (Some("projects/p"), Some("instances/i"), "databases/d"),
            (None, Some("projects/p/instances/i"), "d"),
            (Some("p"), None, "instances/i/databases/d"),
            (Some("p"), Some("i"), "projects/p/instances/i/databases/d"),
            (None, None, "//spanner.googleapis.com/projects/p/instances/i/databases/d"),
            (None, None, "https://spanner.googleapis.com/v1/projects/p/instances/i/databases/d"),
        ] {
            assert_eq!(database(project, instance, name).unwrap(), "projects/p/instances/i/databases/d", "{name}");
        }
    }

    #[test]
    fn the_provider_fills_in_what_no_field_gives() {
        assert_eq!(database(None, Some("i"), "d").unwrap(), "projects/default/instances/i/databases/d");
    }

    #[test]
    fn a_wrong_name_is_refused_with_its_cause() {
        for (instance, name, cause) in [
            (None, "d", "spec.instance is needed"),
            (Some("i"), "instances/j/databases/d", "spec.database names j, but spec.instance names i"),
            (Some("i"), "tables/d", "spec.database must be a name, or a path"),
            (Some("i"), "i/databases/d", "spec.database must be a name, or a path"),
            (Some("i"), "Orders", r#"spec.database: "Orders" is not an id in databases"#),
            (Some("i"), "d?x=1", r#"spec.database: "d?x=1" is not an id"#),
            (Some("i"), "..", r#"spec.database: ".." is not an id"#),
            (Some("i"), "", r#"spec.database: "" is not an id"#),
            (None, "projects/123/instances/i/databases/d", r#"spec.database: "123" is not an id in projects"#),
        ] {
            let problem = database(None, instance, name).unwrap_err();
            assert!(problem.message.starts_with(cause), "{name}: {problem}");
        }
    }

    #[test]
    fn only_a_whole_path_is_parsed() {
        for (name, is_parsed) in [
            ("projects/p/instances/i/databases/d", true),
            ("instances/i/databases/d", false),
            ("projects/p/instances/i", false),
            ("//spanner.googleapis.com/projects/p/instances/i/databases/d", false),
        ] {
            assert_eq!(Ids::parse(DATABASE, name).is_some(), is_parsed, "{name}");
        }
    }
}
