use serde_json::{Map, Value};

use super::Hooks;
use crate::{
    engine::{Problem, Result},
    google::catalogue::collection::Collection,
};

pub struct ManagedZone;

impl Hooks for ManagedZone {
    fn is_data(&self, zone: &Value, record: &Value) -> bool {
        record["name"] != zone["dnsName"] || !matches!(record["type"].as_str(), Some("NS" | "SOA"))
    }
}

/// Its id is its name and its type.
pub struct RecordSet;

impl Hooks for RecordSet {
    fn name_and_id(&self, name: &str, spec: &Map<String, Value>, _: &Collection) -> Result<(String, String)> {
        let is_type =
            |text: &&str| !text.is_empty() && text.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit());
        let r#type = spec.get("type").and_then(Value::as_str).filter(is_type);
        let r#type =
            r#type.ok_or_else(|| Problem::invalid("spec.type: write the type in capitals, such as A or TXT."))?;
        let name = format!("{}.", name.trim_end_matches('.').to_lowercase());
        Ok((name.clone(), format!("{name}/{type}")))
    }

    fn name_of(&self, id: &str, _: &Collection) -> String {
        id.split('/').next().unwrap_or(id).to_owned()
    }

    fn is_permanent(&self, live: &Value) -> Option<&'static str> {
        (live["type"] == "SOA").then_some("a zone always has an SOA record")
    }
}
