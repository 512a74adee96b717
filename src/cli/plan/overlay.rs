//! The cluster's objects as they would be after `kubectl apply`.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde_json::{Map, Value, json};

use crate::{
    cli::{
        catalogue::Entry,
        input::Manifest,
        validate::{self, Checked},
    },
    engine::preview::{Item, Verb},
};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Untouched,
    /// In the files, as it is in the cluster.
    Given,
    Changed,
}

/// The files may hold many new objects, so those stay packed until they are needed.
enum Stored {
    Live(Value),
    New(Manifest, Timestamp),
}

/// By the object's name as messages give it.
#[derive(Default)]
pub struct Overlay<'a> {
    objects: BTreeMap<String, (&'a Entry, Stored, Effect)>,
    pruned: BTreeSet<String>,
}

pub fn name_of(kind: &Entry, object: &Value) -> String {
    let parts = ["namespace", "name"].map(|field| object["metadata"][field].as_str());
    format!("{} {}", kind.names.kind, parts.into_iter().flatten().collect::<Vec<_>>().join("/"))
}

impl<'a> Overlay<'a> {
    pub fn add_live(&mut self, kind: &'a Entry, object: Value) {
        self.objects.insert(name_of(kind, &object), (kind, Stored::Live(object), Effect::Untouched));
    }

    pub fn prune_unless_given(&mut self, kind: &Entry, object: &Value) {
        self.pruned.insert(name_of(kind, object));
    }

    /// Returns what the API server would refuse, in which case the object stays as it is.
    pub fn apply(&mut self, kind: &'a Entry, given: &Checked<'_>) -> Vec<Item> {
        let object = given.object.value();
        let name = name_of(kind, &object);
        self.pruned.remove(&name);
        let Some((_, Stored::Live(live), effect)) = self.objects.get_mut(&name) else {
            self.objects.insert(name, (kind, Stored::New(given.object.clone(), Timestamp::now()), Effect::Changed));
            return Vec::new();
        };
        let mut applied = live.clone();
        let spec = json!({"spec": merged(&live["spec"], &last_applied(live), &given.manifest.value()["spec"])});
        applied["spec"] = kube_cel::apply_defaults(kind.schema(), &spec)["spec"].take();
        for (key, value) in object["metadata"]["annotations"].as_object().into_iter().flatten() {
            applied["metadata"]["annotations"][key] = value.clone();
        }
        *effect = Effect::Given;
        let faults = validate::broken_rules(kind, &applied, Some(live));
        if faults.is_empty() {
            if applied["spec"] != live["spec"] {
                next_generation(&mut applied);
                *effect = Effect::Changed;
            }
            *live = applied;
        }
        let refusal = |fault: &validate::Fault| {
            Item::new(Verb::Refuse, format!("The API server would refuse: {}", fault.describe()), vec![name.clone()])
        };
        faults.iter().map(refusal).collect()
    }

    pub fn into_providers_and_others(self) -> (impl Iterator<Item = Laid<'a>>, impl Iterator<Item = Laid<'a>>) {
        let (providers, others) = self.objects.into_iter().partition(|(_, (kind, ..))| kind.is_provider);
        let others = Self { objects: others, pruned: self.pruned };
        (Self { objects: providers, pruned: BTreeSet::new() }.into_objects(), others.into_objects())
    }

    fn into_objects(self) -> impl Iterator<Item = Laid<'a>> {
        self.objects.into_iter().map(move |(name, (kind, stored, effect))| match stored {
            Stored::New(manifest, created) => {
                let mut object = manifest.value();
                let metadata = &mut object["metadata"];
                (metadata["uid"], metadata["generation"], metadata["creationTimestamp"]) =
                    (json!(name), json!(1), json!(created));
                (kind, object, effect)
            }
            Stored::Live(mut object) if self.pruned.contains(&name) => {
                object["metadata"]["deletionTimestamp"] = json!(Timestamp::now());
                next_generation(&mut object);
                (kind, object, Effect::Changed)
            }
            Stored::Live(object) => (kind, object, effect),
        })
    }
}

type Laid<'a> = (&'a Entry, Value, Effect);

fn next_generation(object: &mut Value) {
    object["metadata"]["generation"] = json!(object["metadata"]["generation"].as_i64().unwrap_or_default() + 1);
}

/// A tree of the fields of the spec that came from manifests, whichever tool applied them.
fn last_applied(live: &Value) -> Value {
    fn add(tree: &mut Value, managed: &Value) {
        for (name, within) in managed.as_object().into_iter().flatten() {
            if let Some(name) = name.strip_prefix("f:") {
                add(&mut tree[name], within);
            }
        }
    }
    let noted = live["metadata"]["annotations"][LAST_APPLIED].as_str();
    if let Some(mut last) = noted.and_then(|it| serde_json::from_str::<Map<String, Value>>(it).ok()) {
        return last.remove("spec").unwrap_or_default();
    }
    let mut tree = Value::Null;
    let managers = live["metadata"]["managedFields"].as_array().into_iter().flatten();
    for manager in managers.filter(|it| it["operation"] == "Apply" || it["manager"] == "helm") {
        add(&mut tree, &manager["fieldsV1"]["f:spec"]);
    }
    tree
}

/// A field that was set some other way, such as `suspend` by a patch, outlasts an apply that does not name it.
fn merged(live: &Value, last: &Value, given: &Value) -> Value {
    let Value::Object(given) = given else { return given.clone() };
    let mut fields = live.as_object().cloned().unwrap_or_default();
    fields.retain(|name, _| last.get(name).is_none());
    fields.extend(given.iter().map(|(name, value)| (name.clone(), merged(&live[name], &last[name], value))));
    fields.retain(|_, value| !value.is_null());
    Value::Object(fields)
}
