//! A descriptor as a kind of the engine.

use std::sync::Arc;

use serde_json::Value;

use super::{
    collection::Collection,
    crd,
    descriptor::{Descriptor, Holder},
    identity::NAME,
    spec::CatalogueSpec,
};
use crate::engine::{
    Column, Contents, Definition, DuringOperation, HeldBy, Kind, KindInfo, Names, ObjectId, Result, Spec,
    resources::ResourceStrategy,
};

pub struct CatalogueKind {
    descriptor: &'static Descriptor,
}

impl CatalogueKind {
    pub fn new(descriptor: &'static Descriptor) -> Self {
        Self { descriptor }
    }
}

impl Descriptor {
    pub fn info(&'static self) -> &'static KindInfo {
        self.info.get_or_init(|| {
            let parent = self.parent_field().map(|(field, _)| &*format!("{field}Ref").leak());
            let in_id = self.id.fields.iter().skip(1).map(String::as_str).filter(|field| *field != NAME);
            KindInfo {
                names: Names {
                    kind: &self.kind,
                    plural: &self.plural,
                    short: "",
                    columns: &[Column { name: "Resource", path: ".status.remote.resourceName" }],
                },
                identity: Vec::from_iter(self.naming_fields().into_iter().chain(parent).chain(in_id)).leak(),
                contents: if self.orphan { Contents::Data } else { Contents::Settings },
                held_by: match self.holder {
                    Holder::Mark => HeldBy::Mark,
                    Holder::LateMark => HeldBy::LateMark,
                    Holder::Id => HeldBy::Id,
                    Holder::Everyone => HeldBy::Everyone,
                },
                during_operation: DuringOperation::Wait,
                reads_secrets: self.reads_secrets,
            }
        })
    }
}

impl Definition for CatalogueKind {
    fn names(&self) -> &'static Names {
        &self.descriptor.info().names
    }

    fn crd(&self) -> Value {
        crd::of(self.descriptor)
    }

    fn service(&self) -> Option<&'static str> {
        Some(&self.descriptor.service)
    }
}

impl Kind<ResourceStrategy<Collection>> for CatalogueKind {
    fn info(&self) -> &'static KindInfo {
        self.descriptor.info()
    }

    fn parse_spec(
        &self,
        object: &ObjectId,
        spec: &Value,
    ) -> Result<Arc<dyn Spec<Strategy = ResourceStrategy<Collection>>>> {
        Ok(Arc::new(CatalogueSpec::parse(self.descriptor, object, spec)?))
    }

    fn parse_target(&self, recorded: &str) -> Option<Collection> {
        Collection::parse(self.descriptor, recorded).filter(|collection| collection.to_string() == recorded)
    }

    fn can_name(&self, collection: &Collection) -> bool {
        std::ptr::eq(collection.descriptor, self.descriptor)
    }
}
