//! Reads each target that a change concerns, as a pass would.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use futures::{StreamExt, future::LocalBoxFuture, stream};
use jiff::Timestamp;

use super::{
    dry_run::DryRun,
    portable::Connections,
    rounds::{Forecast, Previewer},
    world::{Candidate, Item, Preview, Verb, World},
};
use crate::{
    api::Labels,
    engine::{
        kind::{Kind, ProviderOf},
        plan::{Graph, Object, Resolution, ResolvedObject, WriteHistory},
        strategy::Previewable,
    },
};

const CONCURRENT_READS: usize = 8;

/// Previews the objects of kinds that share a type of target.
pub struct Reader<'a, S: Previewable> {
    kinds: &'a [Arc<dyn Kind<S>>],
    world: &'a World<'a>,
    connections: &'a Connections<'a, ProviderOf<S>>,
    objects: Vec<Known<S>>,
    unreadable: Vec<Item>,
    /// Each with the number of objects that it was made for.
    previews: HashMap<Option<S::Target>, (usize, Preview)>,
}

struct Known<S: Previewable> {
    object: Arc<Object<S>>,
    is_affected: bool,
    resolution: Option<Arc<Resolution>>,
    /// Whether this round has something new to say about it.
    is_due: bool,
}

/// Each with whether the change concerns it.
type Members<S> = Vec<(ResolvedObject<S>, bool)>;

impl<'a, S: Previewable> Reader<'a, S> {
    pub fn new(
        kinds: &'a [Arc<dyn Kind<S>>],
        world: &'a World<'a>,
        connections: &'a Connections<'a, ProviderOf<S>>,
        graph: &mut Graph,
    ) -> Self {
        let (mut objects, mut unreadable) = (Vec::new(), Vec::new());
        for (candidate, object) in parsed(kinds, world) {
            if let Some(error) = object.status_error.as_ref().filter(|_| candidate.is_affected) {
                let subject = format!("Its status cannot be read: {error}");
                unreadable.push(Item::new(Verb::Unknown, subject, vec![object.id.to_string()]));
            }
            if !object.is_released() {
                graph.update(&object);
                let is_affected = candidate.is_affected && object.status_error.is_none();
                objects.push(Known { object, is_affected, resolution: None, is_due: false });
            }
        }
        Self { kinds, world, connections, objects, unreadable, previews: HashMap::new() }
    }

    /// The targets that have to be previewed, for the first time or again.
    fn due(&mut self, graph: &Graph, round: usize) -> Vec<(Option<S::Target>, Members<S>)> {
        for known in &mut self.objects {
            let resolution = graph.resolve(&known.object);
            known.is_due = if round == 0 { known.is_affected } else { resolution != known.resolution };
            known.is_affected |= known.is_due && known.object.status_error.is_none();
            known.resolution = resolution;
        }
        if !self.objects.iter().any(|known| known.is_due) {
            return Vec::new();
        }
        let mut targets = HashMap::<_, (bool, Members<S>)>::new();
        for Known { object, is_affected, resolution, is_due } in &self.objects {
            let (target, object) = resolved(object.clone(), self.world, self.connections, resolution.clone());
            let (has_news, members) = targets.entry(target).or_default();
            *has_news |= *is_due;
            members.push((object, *is_affected));
        }
        self.previews.retain(|target, _| targets.contains_key(target));
        let has_lost_some = |target: &_, now: usize| self.previews.get(target).is_some_and(|(then, _)| *then != now);
        targets.retain(|target, (has_news, members)| *has_news || has_lost_some(target, members.len()));
        targets.into_iter().map(|(target, (_, members))| (target, members)).collect()
    }

    async fn dry_run(&self, target: Option<&S::Target>, members: Members<S>) -> DryRun<'a, S> {
        let naming = self.kinds.iter().filter(|kind| target.is_some_and(|target| kind.can_name(target)));
        let missing_kind = naming.map(|kind| kind.names().kind).find(|kind| self.world.missing_kinds.contains(kind));
        let mut dry_run = DryRun::new(self.world, missing_kind, members);
        let observations = match target {
            Some(target) => read(&mut dry_run, target, self.connections).await,
            None => Vec::new(),
        };
        (self.world.progress)(0, 1);
        dry_run.play(target, observations);
        dry_run
    }
}

impl<S: Previewable> Previewer for Reader<'_, S> {
    fn round<'r>(&'r mut self, graph: &'r Graph, round: usize) -> LocalBoxFuture<'r, Vec<Forecast>> {
        Box::pin(async move {
            let targets = self.due(graph, round);
            (self.world.progress)(targets.len() as u64, 0);
            let one = async |(target, members): (Option<S::Target>, Members<S>)| {
                let size = members.len();
                let (items, forecasts) = self.dry_run(target.as_ref(), members).await.finish(target.as_ref(), graph);
                let preview = Preview { target: target.as_ref().map(ToString::to_string), items, round };
                ((target, (size, preview)), forecasts)
            };
            let done = stream::iter(targets).map(one).buffer_unordered(CONCURRENT_READS);
            let (previews, forecasts): (Vec<_>, Vec<_>) = done.unzip().await;
            self.previews.extend(previews);
            forecasts.into_iter().flatten().collect()
        })
    }

    fn finish(self: Box<Self>) -> Vec<Preview> {
        let previews = self.previews.into_values().map(|(_, preview)| preview);
        previews.chain([Preview::without_target(self.unreadable)]).collect()
    }
}

/// The world's objects of these kinds.
pub fn parsed<'a, S: Previewable>(
    kinds: &'a [Arc<dyn Kind<S>>],
    world: &'a World<'a>,
) -> impl Iterator<Item = (&'a Candidate, Arc<Object<S>>)> {
    world.objects.iter().filter_map(|candidate| {
        let kind = kinds.iter().find(|kind| kind.names().kind == candidate.kind)?;
        Some((candidate, Arc::new(Object::parse(kind, candidate.document()))))
    })
}

pub fn resolved<S: Previewable>(
    object: Arc<Object<S>>,
    world: &World<'_>,
    connections: &Connections<'_, ProviderOf<S>>,
    resolution: Option<Arc<Resolution>>,
) -> (Option<S::Target>, ResolvedObject<S>) {
    let (none, provider) = (Labels::new(), connections.spec(object.provider()));
    let labels = object.id.namespace.as_deref().and_then(|name| world.namespaces.get(name));
    ResolvedObject::resolve(object, provider, labels.or(Some(&none)), resolution, Timestamp::now())
}

async fn read<S: Previewable>(
    dry_run: &mut DryRun<'_, S>,
    target: &S::Target,
    connections: &Connections<'_, ProviderOf<S>>,
) -> Vec<(Arc<str>, S::Observation)> {
    let taking_part = dry_run.objects.iter().filter(|object| object.takes_part());
    let providers: BTreeSet<_> = taking_part.map(|object| object.provider().clone()).collect();
    let mut observations = Vec::new();
    for provider in providers {
        let observed = match connections.client(&provider).await {
            Ok(client) => S::read(&dry_run.input(target, &provider), client, &mut WriteHistory::default()).await,
            Err(problem) => Err(problem),
        };
        match observed {
            Ok(observed) => observations.push((provider, observed)),
            Err(problem) => dry_run.unread(&provider, &problem),
        }
    }
    observations
}
