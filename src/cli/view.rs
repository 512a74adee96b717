//! As much of the cluster as this account may read, and a list of what it may not.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use serde::Deserialize;
use serde_json::Value;

use super::{
    Result,
    catalogue::Entry,
    cluster::{Read, Reader},
};
use crate::api::Labels;

pub struct View<'a> {
    cluster: &'a Reader,
    /// Where to look if the whole cluster may not be listed.
    namespaces: BTreeSet<String>,
    pub gaps: Gaps,
}

/// What is out of view.
#[derive(Clone, Default)]
pub struct Gaps {
    /// The only namespaces in which some kind was listed. Empty if each was listed in the whole cluster.
    pub only_namespaces: BTreeSet<String>,
    /// The kinds that may not be listed even there, by namespace.
    pub kinds: BTreeMap<String, BTreeSet<&'static str>>,
    /// The kinds of provider that may not be listed.
    pub providers: BTreeSet<&'static str>,
    /// The namespaces whose labels may not be read.
    pub labels: BTreeSet<String>,
}

impl<'a> View<'a> {
    pub fn new(cluster: &'a Reader, namespaces: impl IntoIterator<Item = String>) -> Self {
        Self { cluster, namespaces: namespaces.into_iter().collect(), gaps: Gaps::default() }
    }

    /// The objects or providers that are in view. `None` if the CRD is not installed.
    pub async fn objects(&mut self, kind: &Entry, selector: &str) -> Result<Option<Vec<Value>>> {
        match self.cluster.objects_in(kind.names, None, selector).await? {
            Read::Found(objects) => return Ok(Some(objects)),
            Read::Absent => return Ok(None),
            // The API server checks the right first, so it also forbids what is not installed.
            Read::Forbidden(_) if !self.cluster.serves(kind.names).await? => return Ok(None),
            Read::Forbidden(_) => {}
        }
        let mut objects = Vec::new();
        if kind.is_provider {
            self.gaps.providers.insert(kind.names.kind);
            return Ok(Some(objects));
        }
        self.gaps.only_namespaces.clone_from(&self.namespaces);
        for namespace in &self.namespaces {
            match self.cluster.objects_in(kind.names, Some(namespace), selector).await? {
                Read::Found(found) => objects.extend(found),
                Read::Absent => return Ok(None),
                Read::Forbidden(_) => self.gaps.kinds.entry(namespace.clone()).or_default().extend([kind.names.kind]),
            }
        }
        Ok(Some(objects))
    }

    /// The labels of those of `wanted` that exist. One that may not be read is taken to exist, with no labels.
    pub async fn labels(&mut self, wanted: &BTreeSet<String>) -> Result<BTreeMap<String, Labels>> {
        let labelled = |namespace: Value| {
            let metadata = &namespace["metadata"];
            let name = metadata["name"].as_str().filter(|name| wanted.contains(*name))?;
            Some((name.to_owned(), Labels::deserialize(&metadata["labels"]).unwrap_or_default()))
        };
        if let Read::Found(all) = self.cluster.namespaces().await? {
            return Ok(all.into_iter().filter_map(labelled).collect());
        }
        let mut found = BTreeMap::new();
        for name in wanted {
            match self.cluster.one_namespace(name).await? {
                Read::Found(namespace) => found.extend(labelled(namespace)),
                Read::Absent => {}
                Read::Forbidden(_) => {
                    self.gaps.labels.insert(name.clone());
                    found.insert(name.clone(), Labels::new());
                }
            }
        }
        Ok(found)
    }
}

impl Gaps {
    /// Whether there may be objects that were not listed.
    pub fn hides_objects(&self) -> bool {
        !self.only_namespaces.is_empty()
    }

    pub fn add(&mut self, other: Self) {
        self.only_namespaces.extend(other.only_namespaces);
        other.kinds.into_iter().for_each(|(namespace, kinds)| self.kinds.entry(namespace).or_default().extend(kinds));
        self.providers.extend(other.providers);
        self.labels.extend(other.labels);
    }

    /// Each thing that is out of view, in words that can follow "Out of view:".
    pub fn list(&self) -> Vec<String> {
        let others =
            self.hides_objects().then(|| format!("objects in namespaces other than {}", listed(&self.only_namespaces)));
        let kinds =
            self.kinds.iter().map(|(namespace, kinds)| format!("{} objects in namespace {namespace}", listed(kinds)));
        let providers = self.providers.iter().map(|kind| format!("the cluster's {kind}s"));
        let labels = self.labels.iter().map(|namespace| format!("the labels of namespace {namespace}"));
        others.into_iter().chain(kinds).chain(providers).chain(labels).collect()
    }
}

fn listed(names: &BTreeSet<impl fmt::Display>) -> String {
    Vec::from_iter(names.iter().map(ToString::to_string)).join(", ")
}
