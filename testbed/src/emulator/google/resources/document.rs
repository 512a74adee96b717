//! A discovery document: its methods, and which of them a request calls.

use anyhow::Result;
use serde_json::Value;

use super::{notes::Api, schema::Schema};
use crate::{emulator::json::text, tools};

pub struct Document {
    pub methods: Vec<Method>,
    /// The query parameters that every method takes.
    pub parameters: Value,
    schemas: Value,
}

pub struct Method {
    pub id: String,
    pub name: String,
    pub collection: String,
    pub http: String,
    pub parameters: Value,
    /// The names of the schemas of its body, of its response, and of its collection's resources. Empty for none.
    pub request: String,
    pub response: String,
    pub resource: String,
    /// How many segments the path of one resource has.
    pub depth: usize,
    segments: Vec<String>,
    /// What follows a colon at the end of its path.
    suffix: Option<String>,
}

impl Document {
    pub fn load(api: &Api) -> Result<Self> {
        let mut raw = tools::discovery(&format!("{}.{}", api.service, api.version))?;
        let mut methods = Vec::new();
        collect(&raw, "", &format!("{}/", api.version), &mut methods);
        // A word in a path outranks a parameter in the same place.
        methods.sort_by_key(|method| method.segments.iter().filter(|segment| segment.starts_with('{')).count());
        Ok(Self { methods, parameters: raw["parameters"].take(), schemas: raw["schemas"].take() })
    }

    pub fn schema(&self, name: &str) -> Schema<'_> {
        Schema::new(&self.schemas, &self.schemas[name])
    }

    /// The method that a request calls, and the path without its suffix. A project's id may have a colon too.
    pub fn route<'a>(&self, http: &str, path: &'a str) -> Option<(&Method, &'a str)> {
        let find = |path: &'a str, suffix: Option<&str>| {
            let segments: Vec<_> = path.split('/').collect();
            let fits =
                |(wanted, given): (&String, &&str)| wanted == given || (wanted.starts_with('{') && !given.is_empty());
            let is_called = |method: &&Method| {
                method.segments.len() == segments.len()
                    && method.http == http
                    && method.suffix.as_deref() == suffix
                    && method.segments.iter().zip(&segments).all(fits)
            };
            Some((self.methods.iter().find(is_called)?, path))
        };
        path.rsplit_once(':').and_then(|(path, suffix)| find(path, Some(suffix))).or_else(|| find(path, None))
    }
}

fn collect(node: &Value, collection: &str, version: &str, methods: &mut Vec<Method>) {
    let get = &node["methods"]["get"];
    for (name, method) in node["methods"].as_object().into_iter().flatten() {
        let (segments, suffix) = template(method, version);
        methods.push(Method {
            id: text(method, "id").into(),
            name: name.clone(),
            collection: collection.into(),
            http: text(method, "httpMethod").into(),
            parameters: method["parameters"].clone(),
            request: text(method, "request.$ref").into(),
            response: text(method, "response.$ref").into(),
            resource: text(get, "response.$ref").into(),
            depth: template(get, version).0.len(),
            segments,
            suffix,
        });
    }
    for (name, child) in node["resources"].as_object().into_iter().flatten() {
        collect(child, format!("{collection}.{name}").trim_start_matches('.'), version, methods);
    }
}

fn template(method: &Value, version: &str) -> (Vec<String>, Option<String>) {
    let path = method["flatPath"].as_str().unwrap_or(text(method, "path"));
    let path = path.split_once(version).map_or(path, |(_, rest)| rest);
    let (path, suffix) = path.split_once(':').map_or((path, None), |(path, suffix)| (path, Some(suffix.to_owned())));
    (path.split('/').map(str::to_owned).collect(), suffix)
}
