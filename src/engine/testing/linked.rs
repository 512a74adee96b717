//! Two kinds with references to a `Part`: `Part` itself, which is a resource, and `Access`, which grants.
//!
//! A part's output `name` is its name in the service, such as `parts/one`. Its output `serial` is chosen by the service.

use std::{collections::BTreeSet, sync::Arc};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{
    Rig,
    kinds::{Address, Grant, ModelProvider, names},
    things::{Fields, PART},
};
use crate::{
    api::{Key, Outputs, Reason},
    engine::{
        Contents, HeldBy, KindInfo, Kinds, Problem, Reference, ReferenceValues, Registry, Result, Spec, TypedKind,
        grants::{self, Awaited, GrantStrategy, Scope},
        resources::{self, ResourceStrategy},
    },
};

pub fn family() -> Registry<ModelProvider> {
    Registry::new().group(Kinds::new().typed::<Part>()).group(Kinds::new().typed::<Access>().typed::<Grant<true>>())
}

impl Rig {
    pub fn linked() -> Self {
        Self::of(family())
    }
}

fn reference(field: &str, name: &str) -> Reference {
    let output = if field == "serialRef" { "serial" } else { "name" };
    Reference { field: field.into(), kind: "Part", name: name.into(), output }
}

fn parent(name: Option<&String>, values: &ReferenceValues) -> Result<Option<String>> {
    let value = |name: &String| values.get(&reference("parentRef", name)).map(ToString::to_string);
    name.map(|name| value(name).ok_or(Problem::new(Reason::DependencyMissing, "no parent"))).transpose()
}

/// Each of `useRefs` becomes the field `uses:NAME`.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Part {
    name: Option<String>,
    parent_ref: Option<String>,
    use_refs: Vec<String>,
    serial_ref: Option<String>,
    fields: Fields,
    #[serde(skip)]
    values: ReferenceValues,
}

impl Part {
    fn collection(&self) -> Result<Address<true>> {
        Ok(Address(parent(self.parent_ref.as_ref(), &self.values)?.unwrap_or("parts".into())))
    }
}

impl TypedKind for Part {
    const INFO: &'static KindInfo = &KindInfo {
        names: names("Part"),
        identity: &["name", "parentRef"],
        held_by: HeldBy::Mark,
        ..KindInfo::DEFAULTS
    };
    const REFERS_TO: &[&[&str]] = &[&["Part"]];
    type Outputs = ();
}

impl Spec for Part {
    type Strategy = ResourceStrategy<Address<true>>;

    fn target(&self, _: &str, _: &str, _: &ModelProvider) -> Result<Address<true>> {
        self.collection()
    }

    fn claim(&self, object_name: &str, held: &Address<true>) -> Result<resources::Claim<Fields>> {
        if self.collection().is_ok_and(|now| now != *held) {
            return Err(Problem::new(Reason::ImmutableField, "its parent has moved"));
        }
        let mut fields = self.fields.clone();
        fields.insert(PART.into(), String::new());
        let used = self.values.iter().filter(|(reference, _)| &*reference.field != "parentRef");
        fields.extend(used.map(|(reference, value)| (format!("uses:{}", reference.name), value.to_string())));
        Ok(resources::Claim { key: Key::new([self.name.as_deref().unwrap_or(object_name)]), desired: Arc::new(fields) })
    }

    fn request(&self, _: &Address<true>, _: &resources::Claim<Fields>) -> Vec<String> {
        Vec::new()
    }

    fn references(&self) -> Vec<Reference> {
        let uses = self.use_refs.iter().map(|name| reference("useRefs", name));
        let others = [("parentRef", &self.parent_ref), ("serialRef", &self.serial_ref)];
        uses.chain(others.into_iter().filter_map(|(field, name)| Some(reference(field, name.as_ref()?)))).collect()
    }

    fn with_references(&self, values: &ReferenceValues) -> Option<Arc<dyn Spec<Strategy = Self::Strategy>>> {
        Some(Arc::new(Self { values: values.clone(), ..self.clone() }))
    }

    fn expected_outputs(&self, object_name: &str, target: &Address<true>) -> Outputs {
        Outputs::from_iter([(
            "name".into(),
            json!(format!("{target}/{}", self.name.as_deref().unwrap_or(object_name))),
        )])
    }
}

/// Grants `entries`, and the name of each part in `memberRefs`, on `policy` or on its parent.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Access {
    parent_ref: Option<String>,
    entries: BTreeSet<String>,
    member_refs: Vec<String>,
    authoritative: bool,
    #[serde(skip)]
    values: ReferenceValues,
}

impl TypedKind for Access {
    const INFO: &'static KindInfo = &KindInfo {
        names: names("Access"),
        identity: &["parentRef"],
        contents: Contents::Settings,
        ..KindInfo::DEFAULTS
    };
    const REFERS_TO: &[&[&str]] = &[&["Part"]];
    type Outputs = ();
}

impl Spec for Access {
    type Strategy = GrantStrategy<Address<true>>;

    fn target(&self, _: &str, _: &str, _: &ModelProvider) -> Result<Address<true>> {
        Ok(Address(parent(self.parent_ref.as_ref(), &self.values)?.unwrap_or("policy".into())))
    }

    fn claim(&self, _: &str, _: &Address<true>) -> Result<grants::Claim<()>> {
        let value = |name: &String| self.values.get(&reference("memberRefs", name)).map(Arc::as_ref);
        let members = self.entries.iter().map(String::as_str).chain(self.member_refs.iter().filter_map(value));
        let entries = BTreeSet::from_iter(members).into_iter().map(|entry| (Key::new([entry]), ())).collect();
        let claim = match self.authoritative {
            true => grants::Claim::authoritative(entries, Scope::everything()),
            false => grants::Claim::of(entries),
        };
        let unknown: Vec<_> = self.member_refs.iter().filter(|name| value(name).is_none()).cloned().collect();
        Ok(if unknown.is_empty() { claim } else { claim.awaiting(UnknownParts(unknown)) })
    }

    fn request(&self, _: &Address<true>, _: &grants::Claim<()>) -> Vec<String> {
        Vec::new()
    }

    fn references(&self) -> Vec<Reference> {
        let members = self.member_refs.iter().map(|name| reference("memberRefs", name));
        members.chain(self.parent_ref.iter().map(|name| reference("parentRef", name))).collect()
    }

    fn with_references(&self, values: &ReferenceValues) -> Option<Arc<dyn Spec<Strategy = Self::Strategy>>> {
        Some(Arc::new(Self { values: values.clone(), ..self.clone() }))
    }
}

struct UnknownParts(Vec<String>);

impl Awaited for UnknownParts {
    fn may_stand_for(&self, entry: &Key) -> bool {
        entry.as_str().starts_with("parts/")
    }

    fn may_replace(&self, entry: &Key, dropped: &[&str]) -> bool {
        !dropped.contains(&entry.as_str()) && self.0.iter().any(|name| entry.as_str() == format!("parts/{name}"))
    }
}
