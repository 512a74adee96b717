//! One registration of a kind drives its watch, its CRD and its reference page.

use std::{
    any::{Any, TypeId},
    collections::BTreeMap,
    marker::PhantomData,
    sync::Arc,
};

use serde_json::Value;
use tokio::task::JoinSet;

use super::{
    Kind, Names, Provider, Target,
    mirror::Mirror,
    object::Object,
    plan::Model,
    pool::{self, Feed},
    providers::{ProviderView, Providers},
    runtime::Engine,
    schema,
};

/// A provider and the kinds that use it.
pub struct Family {
    definitions: Vec<Definition>,
    start: Box<Start>,
}

type Start = dyn Fn(&Arc<Engine>, &mut JoinSet<()>) + Send + Sync;

#[derive(Clone, Copy)]
pub struct Definition {
    pub names: &'static Names,
    /// Makes the CustomResourceDefinition.
    pub crd: fn() -> Value,
}

impl Family {
    pub fn of<P: Provider>() -> Registration<P> {
        let definitions = vec![Definition { names: P::NAMES, crd: schema::provider::<P> }];
        Registration { definitions, pools: BTreeMap::new(), provider: PhantomData }
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.definitions.iter()
    }

    pub(super) fn start(&self, engine: &Arc<Engine>, tasks: &mut JoinSet<()>) {
        (self.start)(engine, tasks);
    }
}

pub struct Registration<P: Provider> {
    definitions: Vec<Definition>,
    /// Kinds of one model share a pool, and so see each other's claims.
    pools: BTreeMap<TypeId, Box<dyn Feeds<P>>>,
    provider: PhantomData<P>,
}

impl<P: Provider> Registration<P> {
    pub fn kind<K: Kind<Model: Model<Target: Target<Provider = P>>>>(mut self) -> Self {
        let names = &K::INFO.names;
        self.definitions.push(Definition { names, crd: schema::managed::<K> });
        let pool = self.pools.entry(TypeId::of::<K::Model>()).or_insert(Box::new(Vec::<Feed<K::Model>>::new()));
        if let Some(feeds) = (pool.as_mut() as &mut dyn Any).downcast_mut::<Vec<Feed<K::Model>>>() {
            feeds.push(Feed { names, parse: Object::parse::<K> });
        }
        self
    }

    pub fn done(self) -> Family {
        let Self { definitions, pools, .. } = self;
        let start = move |engine: &Arc<Engine>, tasks: &mut JoinSet<()>| {
            let providers = Providers::<P>::start(engine, tasks);
            pools.values().for_each(|feeds| feeds.start(engine, providers.clone(), tasks));
        };
        Family { definitions, start: Box::new(start) }
    }
}

trait Feeds<P: Provider>: Any + Send + Sync {
    fn start(&self, engine: &Arc<Engine>, providers: Mirror<ProviderView<P>>, tasks: &mut JoinSet<()>);
}

impl<P: Provider, M: Model<Target: Target<Provider = P>>> Feeds<P> for Vec<Feed<M>> {
    fn start(&self, engine: &Arc<Engine>, providers: Mirror<ProviderView<P>>, tasks: &mut JoinSet<()>) {
        let feeds = self.iter().map(|feed| Feed { names: feed.names, parse: feed.parse }).collect();
        tasks.spawn(pool::run(engine.clone(), feeds, providers));
    }
}
