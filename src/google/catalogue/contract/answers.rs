//! Each resource that Google has shown must make a manifest that shows no drift, and outputs that fit the CRD.

use std::sync::Arc;

use serde_json::Value;

use super::{
    Findings,
    equivalence::{field_of, leaves},
    recording::{Exchange, Recording, is_operation},
};
use crate::{
    api::{Key, KeySet, OWNER_MARK},
    engine::{
        ObjectId, Spec,
        resources::{Desired as _, Entry, Holding, Resources, Step},
    },
    google::{
        catalogue::{
            collection::Collection,
            crd,
            descriptor::{Descriptor, State},
            desired::Desired,
            field::{Field, Trait, Type},
            links,
            read::{Found, Observed},
            same::entries,
            spec::CatalogueSpec,
            steps::Patch,
        },
        names::last_part,
    },
    json,
};

pub const MARK: &str = "ours";

/// A manifest, and the record that it leaves once it has been applied.
#[derive(Clone)]
pub struct Object {
    pub desired: Arc<Desired>,
    pub record: KeySet,
}

impl Object {
    pub fn parse(collection: &Collection, spec: &Value) -> Result<Self, String> {
        let descriptor = collection.descriptor;
        let id = ObjectId { names: &descriptor.info().names, namespace: None, name: "object".into(), uid: "1".into() };
        let claim = CatalogueSpec::parse(descriptor, &id, spec).and_then(|it| it.claim("object", collection));
        let claim = claim.map_err(|problem| format!("the manifest is refused: {problem}"))?;
        let keys = claim.desired.owned_keys().into_iter().map(|(section, name)| claim.key.child(section, &name));
        Ok(Self { record: keys.chain([claim.key.clone()]).collect(), desired: claim.desired })
    }

    /// The resource is taken to have the mark, which the recorded client knew nothing of.
    pub fn steps(&self, found: &Found, record: &KeySet) -> Result<Vec<Step<Patch>>, String> {
        let (key, mut found) = (&self.desired.key, found.clone());
        if let Some(map) = &self.desired.descriptor.mark {
            json::set(&mut found.value, &format!("{map}.{}", OWNER_MARK), MARK.into());
        }
        self.desired.diff(&observed(key, found), &Holding::new(Some(MARK), key, record)).map_err(|it| it.to_string())
    }

    pub fn drift(&self, found: &Found) -> Vec<String> {
        match self.steps(found, &self.record) {
            Ok(steps) => steps.iter().flat_map(|step| &step.differences).map(|it| format!("{it:?}")).collect(),
            Err(fault) => vec![fault],
        }
    }
}

fn observed(key: &Key, found: Found) -> Observed {
    Observed { entries: [(key.clone(), Ok(found))].into(), ..Observed::default() }
}

/// The resources in an answer, which may be one, a listing or a listing of all regions.
pub fn resources(descriptor: &Descriptor, answer: &Value) -> Vec<Found> {
    let (own, list) =
        (last_part(&descriptor.at[0]), descriptor.list.as_ref().map(|it| &it.items).or(descriptor.part.as_ref()));
    let listed = &answer[list.map_or("", String::as_str)];
    let scoped = entries(listed).flat_map(|(_, scope)| json::items(&scope[own]));
    let whole = Some(answer).filter(|it| !is_operation(it));
    let is_own = |it: &&Value| {
        descriptor.id.slashes.is_some()
            || json::text(it, "name").rsplit('/').nth(1).is_none_or(|collection| collection == own)
    };
    json::items(listed)
        .iter()
        .chain(scoped)
        .chain(whole)
        .filter(is_own)
        .filter_map(|it| descriptor.found(it.clone()))
        .collect()
}

/// Where the resource says that it is; otherwise anywhere.
fn collection_of(descriptor: &'static Descriptor, found: &Found) -> Collection {
    let parent = |field| links::path(json::text(&found.value, field)).rsplit_once('/');
    let told = ["selfLink", "name"].into_iter().find_map(|it| Collection::parse(descriptor, parent(it)?.0));
    told.or_else(|| Collection::parse(descriptor, &links::fill(&descriptor.at[0], |_| Some("acme")).ok()?)).unwrap()
}

pub fn check(descriptor: &'static Descriptor, recording: &Recording, findings: &mut Findings) {
    let crd = crd::of(descriptor);
    let schema = json::get(&crd["spec"]["versions"][0], "schema.openAPIV3Schema.properties");
    let answers: Vec<Exchange> = super::dialects::translate(descriptor, &recording.exchanges);
    let answers =
        answers.iter().filter(|it| it.is_success() && !it.is_poll() && (it.method == "GET" || !recording.has_requests));
    for (exchange, found) in
        answers.flat_map(|it| resources(descriptor, &it.response).into_iter().map(move |found| (it, found)))
    {
        let collection = collection_of(descriptor, &found);
        let spec = collection.spec_of(&found);
        let mut faults = misfits(&schema["spec"], &spec, "spec");
        match Object::parse(&collection, &spec) {
            Ok(object) => faults.extend(object.drift(&found)),
            Err(fault) => faults.push(fault),
        }
        faults
            .extend([descriptor.inputs(), descriptor.outputs()].into_iter().flat_map(|it| mistyped(it, &found.value)));
        faults.retain(|fault| !exchange.has_numbered_enums() || !fault.ends_with("another type"));
        let key = Key::new([found.id.as_str()]);
        match collection.entry(&observed(&key, found.clone()), &key) {
            Entry::Present(existing) => {
                faults.extend(misfits(&schema["status"]["properties"]["remote"], &existing.outputs.into(), "remote"));
            }
            _ if descriptor.state(&found.value) == Some(State::Absent) => {}
            _ => faults.push("it is not seen to exist".into()),
        }
        findings.note("answer", faults.into_iter().map(|fault| format!("{}: {fault}", found.id)));
    }
}

/// The known fields that are lost because Google gives them another type than its document says.
fn mistyped(tree: &Field, resource: &Value) -> Vec<String> {
    let kept = leaves(&tree.prune(resource).unwrap_or_default());
    let is_known = |path: &String| {
        let field = field_of(path).split('.').try_fold(tree, |field, name| field.item().fields.get(name));
        field.is_some_and(|it| it.r#type != Type::Any && !it.is(Trait::Secret))
    };
    let lost = leaves(resource).into_keys().filter(|path| is_known(path) && !kept.contains_key(path));
    lost.map(|path| format!("{path} has another type")).collect()
}

fn misfits(schema: &Value, value: &Value, path: &str) -> Vec<String> {
    let inner = |name: &str| {
        Some(&schema["properties"][name]).filter(|it| it.is_object()).unwrap_or(&schema["additionalProperties"])
    };
    match (json::text(schema, "type"), value) {
        _ if schema["x-kubernetes-preserve-unknown-fields"] == true => Vec::new(),
        (_, Value::String(_) | Value::Number(_)) if schema["x-kubernetes-int-or-string"] == true => Vec::new(),
        ("object", Value::Object(all)) => {
            all.iter().flat_map(|(name, it)| misfits(inner(name), it, &format!("{path}.{name}"))).collect()
        }
        ("array", Value::Array(items)) => items.iter().flat_map(|it| misfits(&schema["items"], it, path)).collect(),
        ("string", Value::String(_)) | ("boolean", Value::Bool(_)) | ("number", Value::Number(_)) => Vec::new(),
        ("integer", _) if value.is_i64() => Vec::new(),
        _ => vec![format!("{path} does not fit the CRD")],
    }
}
