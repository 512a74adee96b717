//! `moorline plan`.

mod overlay;
mod render;
mod surroundings;

use std::collections::{BTreeMap, BTreeSet};

use clap::Args;
use serde_json::Value;

use self::{
    overlay::{Effect, Overlay},
    render::Format,
};
use super::{
    Error, Exit, Result,
    catalogue::{Catalogue, Entry},
    cluster::Reader,
    input::{self, Files, Manifest},
    providers::Connecting,
    terminal, validate,
};
use crate::engine::preview::{Candidate, Preview, Verb, World};

#[derive(Args)]
#[group(id = "plan")]
pub struct Options {
    #[command(flatten)]
    files: Files,
    /// The namespace of objects that name none, and the only one to prune [default: the context's, and all]
    #[arg(long, short, value_parser = input::namespace)]
    namespace: Option<String>,
    /// Also plan the deletion of the objects that match --selector and are not in the files
    #[arg(long, requires = "selector")]
    prune: bool,
    /// The label selector of --prune
    #[arg(long, short = 'l', requires = "prune", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    selector: Option<String>,
    /// How to print the plan; markdown is for a comment on a pull request
    #[arg(long, short, default_value = "text")]
    output: Format,
    /// The operator's --cluster-name, which owner marks are made from
    #[arg(long, env = "MOORLINE_CLUSTER_NAME", default_value = "default", value_name = "NAME")]
    cluster_name: String,
    #[command(flatten)]
    connecting: Connecting,
}

pub async fn run(options: &Options) -> Result<Exit> {
    let (catalogue, manifests) = (Catalogue::new(), options.files.require()?);
    let cluster = Reader::connect(&options.connecting.kubeconfig).await?;
    let mut given = validate::check(&catalogue, &manifests, options.namespace.as_ref().unwrap_or(&cluster.namespace));
    if given.iter().flat_map(validate::Checked::report).inspect(terminal::error).count() > 0 {
        return Err(Error("nothing was planned, since the manifests are not valid".into()));
    }
    let is_elsewhere = |it: &&validate::Checked<'_>| {
        Some(it.object.text("/metadata/namespace"))
            .filter(|its| !its.is_empty())
            .zip(options.namespace.as_deref())
            .is_some_and(|(its, ours)| its != ours)
    };
    if let Some(stray) = given.iter().find(is_elsewhere) {
        let position = stray.manifest.position("metadata.namespace");
        return Err(Error(format!(
            "{position}: the namespace is not the one that -n names, so kubectl would refuse it"
        )));
    }
    let secrets = manifests.iter().filter(|it| it.is_core("Secret")).collect();
    let planner = Planner { options, catalogue: &catalogue, manifests: &manifests, secrets, cluster };
    let mut previews = Vec::new();
    for family in 0..catalogue.families.len() {
        let given = given.extract_if(.., |it| it.kind.is_some_and(|kind| kind.family == family));
        let given: Vec<_> = given.filter_map(|it| Some((it.kind?, it))).collect();
        if !given.is_empty() || options.prune {
            previews.extend(planner.preview(family, given).await?);
        }
    }
    let previews = render::sorted(previews);
    terminal::print(&options.output.render(&previews))?;
    let exit = |verb| match verb {
        Verb::Unknown => Exit::Trouble,
        Verb::Keep | Verb::Leave | Verb::Note => Exit::Clean,
        _ => Exit::Found,
    };
    let exits = previews.iter().flat_map(|preview| &preview.items).map(|item| exit(item.action));
    Ok(exits.max_by_key(|exit| *exit as u8).unwrap_or(Exit::Clean))
}

struct Planner<'a> {
    options: &'a Options,
    catalogue: &'a Catalogue,
    manifests: &'a [Manifest],
    secrets: Vec<&'a Manifest>,
    cluster: Reader,
}

impl<'a> Planner<'a> {
    async fn preview(&self, place: usize, given: Vec<(&'a Entry, validate::Checked<'_>)>) -> Result<Vec<Preview>> {
        let (family, connecting) = (&*self.catalogue.families[place], &self.options.connecting);
        let reading = terminal::progress("Reading the cluster");
        let (mut overlay, installed, missing_kinds) = self.read_cluster(place).await?;
        let refusals = given.into_iter().flat_map(|(kind, checked)| overlay.apply(kind, &checked)).collect();
        let (mut providers, mut changed_providers, mut objects) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
        let (provider_objects, others) = overlay.into_providers_and_others();
        for (_, provider, effect) in provider_objects {
            let name = provider["metadata"]["name"].as_str().unwrap_or_default().to_owned();
            changed_providers.extend((effect == Effect::Changed).then(|| name.clone()));
            providers.insert(name, connecting.access(family, &provider, &installed, Some(&self.cluster)).await);
        }
        let implicit = connecting.implicit(family).filter(|_| providers.is_empty());
        for (kind, object, effect) in others {
            let provider = object["spec"]["providerRef"]["name"].as_str().unwrap_or_default();
            if let Some(implicit) = implicit.as_ref().filter(|_| !providers.contains_key(provider)) {
                let kind = family.provider().names().kind;
                terminal::warning(&format!("there is no {kind} {provider}; the operator will need one to do this"));
                providers.insert(provider.into(), connecting.access(family, implicit, &installed, None).await);
            }
            let is_affected =
                effect != Effect::Untouched || changed_providers.contains(provider) || self.gives_secret_of(&object);
            let unreadable = |error| Error(format!("cannot read a {}: {error}", kind.names.kind));
            objects.push(Candidate::new(kind.names.kind, &object, is_affected).map_err(unreadable)?);
        }
        let (namespaces, secrets) = (&self.namespaces(&objects).await?, &self.tenant_secrets(&objects).await);
        drop(reading);
        let bar = terminal::progress_bar("Reading the services");
        let progress = &|more, done| {
            bar.inc_length(more);
            bar.inc(done);
        };
        let (objects, missing_kinds, cluster_name) = (&objects, &missing_kinds, &self.options.cluster_name);
        let world = World { objects, providers, namespaces, secrets, missing_kinds, cluster_name, progress };
        let mut previews = family.preview(&world).await;
        previews.push(Preview::without_target(refusals));
        Ok(previews)
    }

    /// The family's objects, its providers, and the kinds that have no CRD.
    async fn read_cluster(&self, family: usize) -> Result<(Overlay<'a>, Vec<Value>, Vec<&'static str>)> {
        let (mut overlay, mut providers, mut missing) = (Overlay::default(), Vec::new(), Vec::new());
        for kind in self.catalogue.kinds.iter().filter(|kind| kind.family == family) {
            let Some(objects) = self.cluster.objects(kind.names, "").await? else {
                missing.push(kind.names.kind);
                continue;
            };
            providers.extend(objects.iter().filter(|_| kind.is_provider).cloned());
            objects.into_iter().for_each(|object| overlay.add_live(kind, object));
            if let Some(selector) = self.options.selector.as_ref().filter(|_| !kind.is_provider) {
                let is_in_reach = |it: &&Value| {
                    self.options.namespace.as_ref().is_none_or(|only| it["metadata"]["namespace"] == **only)
                };
                let matching = self.cluster.objects(kind.names, selector).await?.unwrap_or_default();
                matching.iter().filter(is_in_reach).for_each(|object| overlay.prune_unless_given(kind, object));
            }
        }
        Ok((overlay, providers, missing))
    }
}
