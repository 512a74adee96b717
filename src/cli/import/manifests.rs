//! Turns drafts into manifests that are named, tidy and valid.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use clap::{Args, ValueEnum};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    api::{GROUP, VERSION, present_fields},
    cli::{
        Error, Result,
        catalogue::Catalogue,
        input::{self, Manifest},
        terminal::{self, counted, one_line},
        validate::{self, Fault},
    },
    engine::preview::import::{Draft, Importer, Name},
    tfstate::{HIDDEN, conform, in_the_open},
};

#[derive(Args)]
pub struct Shape {
    /// The namespace to put in the manifests [default: none]
    #[arg(long, short, value_parser = input::namespace)]
    namespace: Option<String>,
    /// The provider to read with, and to put in the manifests
    #[arg(long, default_value = "default", value_name = "NAME")]
    pub provider: String,
    /// With Orphan, backing out of a migration removes nothing
    #[arg(long, default_value = "Orphan", ignore_case = true, value_name = "POLICY")]
    deletion_policy: Policy,
}

#[derive(Clone, Copy, Serialize, ValueEnum)]
#[value(rename_all = "verbatim")]
enum Policy {
    Delete,
    Orphan,
    Prevent,
}

/// A kind, and a provider where that is not the one of the command line.
type Group = (&'static str, Option<String>);

#[derive(Default)]
pub struct Found<'a> {
    by_kind: BTreeMap<Group, (&'a dyn Importer, Vec<Draft>)>,
    /// What was not imported, and why.
    pub left_out: Vec<String>,
}

impl<'a> Found<'a> {
    pub fn add(&mut self, importer: &'a dyn Importer, provider: Option<String>, drafts: Vec<Draft>) {
        self.by_kind.entry((importer.kind().names.kind, provider)).or_insert((importer, Vec::new())).1.extend(drafts);
    }

    /// Returns how many were left out.
    pub fn print(mut self, catalogue: &Catalogue, shape: &Shape) -> Result<usize> {
        for provider in self.by_kind.keys().filter_map(|(_, provider)| provider.as_ref()).collect::<BTreeSet<_>>() {
            terminal::warning(&format!(
                "the state has several providers of one service; some manifests need one named {provider}"
            ));
        }
        let (mut manifests, mut notes) = (Vec::new(), Vec::new());
        for ((kind, provider), (importer, drafts)) in self.by_kind {
            let schema = catalogue.find(kind).map_or(&Value::Null, |entry| &entry.schema()["properties"]["spec"]);
            for (name, Draft { spec, note, .. }) in named(importer, schema, importer.fold(drafts)) {
                let name = provider.as_ref().map_or(name.clone(), |provider| format!("{name}.{provider}"));
                manifests.push(Manifest::made(shape.manifest(
                    importer,
                    &name,
                    provider.as_ref().unwrap_or(&shape.provider),
                    spec,
                )));
                notes.push(note);
            }
        }
        let (mut documents, checked) = (Vec::new(), validate::check(catalogue, &manifests, "default"));
        for (checked, note) in checked.iter().zip(notes) {
            let (manifest, faults) = (checked.manifest, checked.faults.iter().map(Fault::describe));
            let name = format!("{} {}", manifest.text("/kind"), manifest.text("/metadata/name"));
            if let Err(problem) = in_the_open(&manifest.value) {
                self.left_out.push(format!("{name}: {problem}"));
            } else if !checked.faults.is_empty() {
                self.left_out.push(format!("{name}: {}", faults.collect::<Vec<_>>().join("; ")));
            } else {
                let unfolded = serde_saphyr::ser_options! { prefer_block_scalars: false };
                let yaml = serde_saphyr::to_string_with_options(&manifest.value, unfolded)
                    .map_err(|error| Error(error.to_string()))?;
                documents.push(note.map(|note| format!("# {}\n", one_line(&note))).unwrap_or_default() + &yaml);
            }
        }
        self.left_out.iter().for_each(|what| terminal::warning(&format!("not imported: {what}")));
        if documents.is_empty() || !self.left_out.is_empty() {
            terminal::warning(&format!(
                "{} printed, {} left out",
                counted(documents.len(), "manifest"),
                self.left_out.len()
            ));
        }
        terminal::print(&documents.join("---\n")).map(|()| self.left_out.len())
    }
}

/// Tidied, without repeats, and sorted by name.
fn named(importer: &dyn Importer, schema: &Value, drafts: Vec<Draft>) -> Vec<(String, Draft)> {
    let tidy = |mut draft: Draft| {
        draft.spec = conform(&draft.spec, schema);
        let secret_keys = drop_secret_keys(&mut draft.spec, schema);
        draft.spec = Value::Object(present_fields(&conform(&draft.spec, schema)));
        if !secret_keys.is_empty() {
            let note = format!("These are secret in the state, and left out: {}.", secret_keys.join(", "));
            draft.note = Some([draft.note, Some(note)].into_iter().flatten().collect::<Vec<_>>().join(" "));
        }
        (draft.spec.to_string(), draft)
    };
    let identity = |draft: &Draft| {
        let mut fields = present_fields(&draft.spec);
        match &draft.name {
            Name::Own(_) => fields.retain(|name, _| importer.kind().identity.contains(&name.as_str())),
            Name::Described(words) => {
                fields.retain(|_, value| !value.is_array());
                fields.insert(String::new(), json!(words));
            }
        }
        Value::Object(fields).to_string()
    };
    let drafts: BTreeMap<_, _> = drafts.into_iter().map(tidy).collect();
    let mut named: Vec<_> =
        drafts.into_values().map(|draft| (draft.name.for_object(&identity(&draft)), draft)).collect();
    let mut bearers = HashMap::<_, usize>::new();
    named.iter().for_each(|(name, _)| *bearers.entry(name.clone()).or_default() += 1);
    // Namesakes in two projects or regions.
    for (name, draft) in
        named.iter_mut().filter(|(name, draft)| bearers[name] > 1 && matches!(draft.name, Name::Own(_)))
    {
        *name = Name::Described(name.clone()).for_object(&identity(draft));
    }
    named.sort_by(|one, other| one.0.cmp(&other.0));
    named
}

/// Takes secrets out of maps, where a key that is not declared is simply left alone. Returns their keys.
fn drop_secret_keys(value: &mut Value, schema: &Value) -> Vec<String> {
    let Value::Object(fields) = value else { return Vec::new() };
    if schema["additionalProperties"].is_object() {
        let keys = fields.iter().filter(|(_, value)| *value == HIDDEN).map(|(key, _)| key.clone()).collect();
        fields.retain(|_, value| value != HIDDEN);
        return keys;
    }
    fields.iter_mut().flat_map(|(name, field)| drop_secret_keys(field, &schema["properties"][name])).collect()
}

impl Shape {
    fn manifest(&self, importer: &dyn Importer, name: &str, provider: &str, mut spec: Value) -> Value {
        spec["name"] = Some(spec["name"].take()).filter(|own| own != name).unwrap_or_default();
        spec["deletionPolicy"] = json!(self.deletion_policy);
        spec["adopt"] = json!(importer.needs_adoption().then_some(true));
        spec["providerRef"] = json!((provider != "default").then(|| json!({"name": provider})));
        json!({
            "apiVersion": format!("{GROUP}/{VERSION}"),
            "kind": importer.kind().names.kind,
            "metadata": present_fields(&json!({"name": name, "namespace": self.namespace})),
            "spec": present_fields(&spec),
        })
    }
}
