//! One family's objects and providers, as far as they are in view.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::{
    api::{Labels, Reason},
    cli::{
        Error, Result,
        catalogue::Catalogue,
        cluster::Reader,
        providers::{Connecting, HOW_TO_SEE},
        terminal,
        validate::Checked,
        view::View,
    },
    engine::{
        Family, Problem, TenantSecrets,
        preview::{
            Access, Candidate, World,
            audit::{Findings, Question, Sight},
        },
    },
    json::{items, text},
};

pub struct Inventory<'a> {
    family: &'a dyn Family,
    /// By the name of their provider.
    objects: BTreeMap<String, Vec<Candidate>>,
    /// `None` if this account may not list them.
    installed: Option<Vec<Value>>,
    providers: BTreeMap<String, Access>,
    namespaces: BTreeMap<String, Labels>,
    /// The namespaces whose labels may not be read.
    hidden_labels: BTreeSet<String>,
    missing_kinds: Vec<&'static str>,
    sight: Sight,
}

impl<'a> Inventory<'a> {
    pub async fn read(catalogue: &'a Catalogue, family: usize, view: &mut View<'_>) -> Result<Self> {
        let (mut objects, mut installed) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        let (mut namespaces, mut missing_kinds) = (BTreeSet::new(), Vec::new());
        for entry in catalogue.kinds.iter().filter(|entry| entry.family == family) {
            let kind = entry.names.kind;
            match view.objects(entry, "").await? {
                None => missing_kinds.push(kind),
                Some(listed) if entry.is_provider => installed = listed,
                Some(listed) => {
                    for object in listed {
                        let candidate = Candidate::new(kind, &object, false)
                            .map_err(|error| Error(format!("cannot read a {kind}: {error}")))?;
                        objects.entry(text(&object, "spec.providerRef.name").to_owned()).or_default().push(candidate);
                        namespaces.insert(text(&object, "metadata.namespace").to_owned());
                    }
                }
            }
        }
        namespaces.extend(view.gaps.only_namespaces.iter().cloned());
        Ok(Self {
            family: &*catalogue.families[family],
            objects,
            installed: view.gaps.providers.is_empty().then_some(installed),
            providers: BTreeMap::new(),
            namespaces: view.labels(&namespaces).await?,
            hidden_labels: view.gaps.labels.clone(),
            missing_kinds,
            sight: if view.gaps.hides_objects() { Sight::SomeNamespaces } else { Sight::Cluster },
        })
    }

    /// Finds each provider's credentials. One that is `given` in a file takes the place of the cluster's.
    pub async fn connect(&mut self, given: &[Checked<'_>], how: &Connecting, cluster: &Reader, question: &Question) {
        let (family, installed) = (self.family, self.installed.as_deref().unwrap_or_default());
        let given = given.iter().filter(|it| it.object.text("/kind") == family.provider().names().kind);
        let all = installed.iter().cloned().chain(given.map(|it| it.object.value()));
        let mut all: BTreeMap<_, _> = all.map(|it| (text(&it, "metadata.name").to_owned(), it)).collect();
        if let Some(implicit) = how.implicit(family).filter(|_| all.is_empty()) {
            if self.installed.is_none() {
                let kind = family.provider().names().kind;
                terminal::warning(&format!(
                    "the {kind}s are out of view, so the environment stands in, with no limits"
                ));
            }
            let chosen = question.provider.clone().unwrap_or_else(|| "default".into());
            all.extend(self.objects.keys().cloned().chain([chosen]).map(|name| (name, implicit.clone())));
        }
        for (name, provider) in all {
            self.providers.insert(name, how.access(family, &provider, installed, Some(cluster)).await);
        }
    }

    pub async fn audit(mut self, question: &Question) -> Findings {
        let mut findings = Findings::default();
        self.set_aside_hidden_providers(question, &mut findings);
        self.name_hidden_labels(&mut findings);
        let world = World {
            objects: &Vec::from_iter(self.objects.into_values().flatten()),
            providers: self.providers,
            namespaces: &self.namespaces,
            secrets: &TenantSecrets::Listed(BTreeMap::new()),
            missing_kinds: &self.missing_kinds,
            cluster_name: "",
            progress: &|_, _| {},
        };
        findings.extend(self.family.audit(&world, question, self.sight).await);
        findings
    }

    /// The engine would take a provider that is out of view for one that does not exist.
    fn set_aside_hidden_providers(&mut self, question: &Question, findings: &mut Findings) {
        if self.installed.is_some() {
            return;
        }
        let kind = self.family.provider().names().kind;
        let hidden = self.objects.extract_if(.., |name, _| !self.providers.contains_key(name));
        let mut sources: Vec<_> =
            hidden.filter(|(name, _)| question.may_use(name)).map(|(name, _)| format!("{kind} {name}")).collect();
        if sources.is_empty() && self.providers.is_empty() {
            sources.push(format!("the cluster's {kind}s"));
        }
        let problem = Problem::new(Reason::NotPermitted, format!("out of view. {HOW_TO_SEE}"));
        sources.into_iter().for_each(|source| findings.unread(source, &problem));
    }

    /// Without the labels, an object that a selector permits would seem to declare nothing.
    fn name_hidden_labels(&self, findings: &mut Findings) {
        let mut rules = self.providers.values().flat_map(|provider| items(&provider.spec["access"]));
        if rules.any(|rule| rule["namespaceSelector"].as_object().is_some_and(|selector| !selector.is_empty())) {
            let problem = Problem::new(
                Reason::NotPermitted,
                "a provider selects by them, so its objects' grants may seem undeclared.",
            );
            self.hidden_labels
                .iter()
                .for_each(|it| findings.unread(format_args!("the labels of namespace {it}"), &problem));
        }
    }
}
