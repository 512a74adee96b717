//! Every kind, with its family and its schema.

use std::{cell::OnceCell, sync::Arc};

use kube_cel::CompiledSchema;
use serde_json::Value;

use crate::{
    engine::{Definition, Family, Names},
    operator::FamilyName,
};

pub struct Catalogue {
    pub families: Vec<Box<dyn Family>>,
    pub kinds: Vec<Entry>,
}

pub struct Entry {
    pub names: &'static Names,
    /// Its place in `families`.
    pub family: usize,
    pub is_provider: bool,
    definition: Arc<dyn Definition>,
    schema: OnceCell<Value>,
    rules: OnceCell<CompiledSchema>,
}

impl Catalogue {
    pub fn new() -> Self {
        let (families, mut kinds) = (Vec::from(FamilyName::ALL.map(FamilyName::family)), Vec::new());
        for (place, family) in families.iter().enumerate() {
            for definition in family.definitions().iter().cloned() {
                let names = definition.names();
                let (is_provider, (schema, rules)) = (names.kind == family.provider().names().kind, Default::default());
                kinds.push(Entry { names, family: place, is_provider, definition, schema, rules });
            }
        }
        Self { families, kinds }
    }

    pub fn find(&self, kind: &str) -> Option<&Entry> {
        self.kinds.iter().find(|entry| entry.names.kind == kind)
    }
}

impl Entry {
    pub fn schema(&self) -> &Value {
        self.schema.get_or_init(|| self.definition.crd()["spec"]["versions"][0]["schema"]["openAPIV3Schema"].take())
    }

    pub fn warnings(&self, spec: &Value) -> Vec<(String, String)> {
        self.definition.warnings(spec)
    }

    pub fn rules(&self) -> &CompiledSchema {
        self.rules.get_or_init(|| kube_cel::compile_schema(self.schema()))
    }
}

/// A question that names the nearest of `known`, if any is near.
pub fn did_you_mean<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let given: String = given.to_lowercase().chars().take(100).collect();
    let scored = known.into_iter().map(|name| (strsim::jaro_winkler(&given, &name.to_lowercase()), name));
    let nearest = scored.filter(|(score, _)| *score > 0.82).max_by(|one, other| one.0.total_cmp(&other.0));
    nearest.map(|(_, name)| format!("; did you mean {name}?")).unwrap_or_default()
}
