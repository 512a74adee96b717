//! One registration of a kind drives its watch, its CRD, its reference page and the commands.

use std::{
    any::{Any, TypeId},
    collections::BTreeMap,
    sync::Arc,
};

use futures::future::{LocalBoxFuture, join_all};
use serde_json::Value;
use tokio::task::JoinSet;

use super::{
    Kind, Names, Problem, Provider, Result, Target,
    import::{Importable, Importer},
    mirror::Mirror,
    object::{Object, parse_spec},
    plan::Model,
    pool::{self, Feed},
    preview::{self, Candidate, Connections, Destination, Forecast, LocalSecret, Portable, World},
    providers::{ProviderView, Providers},
    runtime::Engine,
    schema,
};

/// A provider and the kinds that use it.
pub struct Family {
    definitions: Vec<Definition>,
    pub importers: Vec<Importer>,
    pub kinds: Box<dyn Kinds>,
}

#[derive(Clone, Copy)]
pub struct Definition {
    pub names: &'static Names,
    /// Makes the CustomResourceDefinition.
    pub crd: fn() -> Value,
}

impl Family {
    pub fn of<P: Portable>() -> Registration<P> {
        let definitions = vec![Definition { names: P::NAMES, crd: schema::provider::<P> }];
        Registration { definitions, importers: Vec::new(), pools: BTreeMap::new() }
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.definitions.iter()
    }

    pub fn provider(&self) -> Definition {
        self.definitions[0]
    }
}

pub struct Registration<P: Provider> {
    definitions: Vec<Definition>,
    /// Kinds of one model share a pool, and so see each other's claims.
    pools: BTreeMap<TypeId, Box<dyn Feeds<P>>>,
    importers: Vec<Importer>,
}

impl<P: Portable> Registration<P> {
    pub fn kind<K: Kind<Model: Model<Target: Target<Provider = P>>>>(mut self) -> Self {
        let names = &K::INFO.names;
        self.definitions.push(Definition { names, crd: schema::managed::<K> });
        let pool = self.pools.entry(TypeId::of::<K::Model>()).or_insert(Box::new(Vec::<Feed<K::Model>>::new()));
        if let Some(feeds) = (pool.as_mut() as &mut dyn Any).downcast_mut::<Vec<Feed<K::Model>>>() {
            feeds.push(Feed { names, parse: Object::parse::<K> });
        }
        self
    }

    pub fn importable<K: Importable<Model: Model<Target: Target<Provider = P>>>>(mut self) -> Self {
        self.importers.push(Importer::of::<K>());
        self.kind::<K>()
    }

    pub fn done(self) -> Family {
        let Self { definitions, importers, pools } = self;
        Family { definitions, importers, kinds: Box::new(Pools(pools.into_values().collect())) }
    }
}

/// The kinds of a family, with the type of their provider erased.
pub trait Kinds: Send + Sync {
    fn start(&self, engine: &Arc<Engine>, tasks: &mut JoinSet<()>);
    /// What is wrong with `objects`, by their places, as far as that shows with no cluster and no service.
    fn check(&self, objects: &[Candidate]) -> Vec<(usize, Problem)>;
    fn forecast<'a>(&'a self, world: &'a World<'a>) -> LocalBoxFuture<'a, Vec<Forecast>>;
    fn destinations(&self, provider: &Value) -> Result<Vec<Destination>>;
    fn localise(&self, provider: &mut Value, local: &mut LocalSecret<'_>) -> Result<()>;
    fn implicit_provider(&self, local: &LocalSecret<'_>) -> Option<Value>;
}

struct Pools<P: Provider>(Vec<Box<dyn Feeds<P>>>);

impl<P: Portable> Kinds for Pools<P> {
    fn start(&self, engine: &Arc<Engine>, tasks: &mut JoinSet<()>) {
        let providers = Providers::<P>::start(engine, tasks);
        self.0.iter().for_each(|feeds| feeds.start(engine, providers.clone(), tasks));
    }

    fn check(&self, objects: &[Candidate]) -> Vec<(usize, Problem)> {
        let providers = objects.iter().enumerate().filter(|(_, each)| each.kind == P::NAMES.kind);
        let unreadable =
            providers.filter_map(|(place, each)| Some((place, parse_spec::<P>(&each.document.spec).err()?)));
        unreadable.chain(self.0.iter().flat_map(|feeds| feeds.check(objects))).collect()
    }

    fn forecast<'a>(&'a self, world: &'a World<'a>) -> LocalBoxFuture<'a, Vec<Forecast>> {
        Box::pin(async move {
            let connections = Connections::<P>::new(world);
            join_all(self.0.iter().map(|feeds| feeds.forecast(world, &connections)))
                .await
                .into_iter()
                .flatten()
                .collect()
        })
    }

    fn destinations(&self, provider: &Value) -> Result<Vec<Destination>> {
        parse_spec::<P>(provider).map(|provider| provider.destinations())
    }

    fn localise(&self, provider: &mut Value, local: &mut LocalSecret<'_>) -> Result<()> {
        P::localise(provider, local)
    }

    fn implicit_provider(&self, local: &LocalSecret<'_>) -> Option<Value> {
        P::implicit(local)
    }
}

trait Feeds<P: Provider>: Any + Send + Sync {
    fn start(&self, engine: &Arc<Engine>, providers: Mirror<ProviderView<P>>, tasks: &mut JoinSet<()>);
    fn check(&self, objects: &[Candidate]) -> Vec<(usize, Problem)>;
    fn forecast<'a>(&'a self, world: &'a World<'a>, to: &'a Connections<'a, P>) -> LocalBoxFuture<'a, Vec<Forecast>>;
}

impl<P: Portable, M: Model<Target: Target<Provider = P>>> Feeds<P> for Vec<Feed<M>> {
    fn start(&self, engine: &Arc<Engine>, providers: Mirror<ProviderView<P>>, tasks: &mut JoinSet<()>) {
        let feeds = self.iter().map(|feed| Feed { names: feed.names, parse: feed.parse }).collect();
        tasks.spawn(pool::run(engine.clone(), feeds, providers));
    }

    fn check(&self, objects: &[Candidate]) -> Vec<(usize, Problem)> {
        preview::check(self, objects)
    }

    fn forecast<'a>(&'a self, world: &'a World<'a>, to: &'a Connections<'a, P>) -> LocalBoxFuture<'a, Vec<Forecast>> {
        Box::pin(preview::forecast(self, world, to))
    }
}
