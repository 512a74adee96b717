//! A controller's objects by provider and namespace, so that a change to one of those looks at no other's objects.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::engine::{kind::Claims, kube::Uid, plan::Object};

type ByNamespace = BTreeMap<Arc<str>, BTreeSet<Uid>>;

#[derive(Default)]
pub struct ByProvider(BTreeMap<Arc<str>, ByNamespace>);

impl ByProvider {
    pub fn insert<S: Claims>(&mut self, object: &Object<S>) {
        let namespaces = self.0.entry(object.provider().clone()).or_default();
        namespaces.entry(object.id.namespace.clone().unwrap_or_default()).or_default().insert(object.id.uid.clone());
    }

    pub fn remove<S: Claims>(&mut self, object: &Object<S>) {
        let Some(namespaces) = self.0.get_mut(object.provider()) else { return };
        let namespace = object.id.namespace.as_deref().unwrap_or_default();
        if namespaces.get_mut(namespace).is_some_and(|uids| uids.remove(&object.id.uid) && uids.is_empty()) {
            namespaces.remove(namespace);
        }
        if namespaces.is_empty() {
            self.0.remove(object.provider());
        }
    }

    pub fn in_namespaces(&self, names: &BTreeSet<Arc<str>>) -> Vec<Uid> {
        let sets = names.iter().flat_map(|name| self.0.values().filter_map(|namespaces| namespaces.get(name)));
        sets.flatten().cloned().collect()
    }

    pub fn with_providers(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Uid> {
        let wanted = self.0.iter().filter(|(provider, _)| is_wanted(provider));
        wanted.flat_map(|(_, namespaces)| namespaces.values().flatten()).cloned().collect()
    }
}
