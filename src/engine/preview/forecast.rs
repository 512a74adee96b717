//! Reads each target that a change concerns, as a pass would.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use futures::{StreamExt, stream};

use super::{Connections, Forecast, Item, Verb, World, rehearsal::Rehearsal};
use crate::{
    api::Labels,
    engine::{
        claimant::{self, Claimant},
        contract::ProviderOf,
        memory::Memory,
        plan::Model,
        pool::Feed,
    },
};

const CONCURRENT_READS: usize = 8;

pub async fn forecast<M: Model>(
    feeds: &[Feed<M>],
    world: &World<'_>,
    connections: &Connections<'_, ProviderOf<M>>,
) -> Vec<Forecast> {
    let (mut lanes, mut unreadable) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    for candidate in world.objects {
        let Some(feed) = feeds.iter().find(|feed| feed.names.kind == candidate.kind) else { continue };
        let metadata = &candidate.document.metadata;
        match (feed.parse)(candidate.document.clone()) {
            Ok(object) if object.is_released() => {}
            Ok(object) => {
                let (none, provider) = (Labels::new(), connections.spec(object.provider()));
                let labels = metadata.namespace.as_deref().and_then(|name| world.namespaces.get(name)).unwrap_or(&none);
                let (target, claimant) = Claimant::resolve(Arc::new(object), provider, Some(labels));
                lanes.entry(target).or_default().push((claimant, candidate.is_affected));
            }
            Err(error) => {
                let item = Item::new(
                    Verb::Unknown,
                    format!("Its status cannot be read: {error}"),
                    vec![metadata.id(feed.names).to_string()],
                );
                unreadable.extend(candidate.is_affected.then_some(item));
            }
        }
    }
    lanes.retain(|_, members| members.iter().any(|(_, is_affected)| *is_affected));
    (world.progress)(lanes.len() as u64, 0);
    let unseen = feeds.iter().map(|feed| feed.names.kind).find(|kind| world.missing_kinds.contains(kind));
    let one = async |(target, members): (Option<M::Target>, _)| {
        let mut rehearsal = Rehearsal::new(world, unseen, members);
        let observations = match &target {
            Some(target) => observe(&mut rehearsal, target, connections).await,
            None => Vec::new(),
        };
        (world.progress)(0, 1);
        Forecast { items: rehearsal.play(target.as_ref(), observations), target: target.map(|it| it.to_string()) }
    };
    let mut forecasts: Vec<_> = stream::iter(lanes).map(one).buffer_unordered(CONCURRENT_READS).collect().await;
    forecasts.push(Forecast { target: None, items: unreadable });
    forecasts
}

async fn observe<M: Model>(
    rehearsal: &mut Rehearsal<'_, M>,
    target: &M::Target,
    connections: &Connections<'_, ProviderOf<M>>,
) -> Vec<(Arc<str>, M::Observation)> {
    let takes_part = |each: &&Claimant<M>| each.needs_remote() || each.declared().is_some();
    let providers: BTreeSet<_> =
        rehearsal.claimants.iter().filter(takes_part).map(|it| it.object.provider().clone()).collect();
    let mut observations = Vec::new();
    for provider in providers {
        let observed = match connections.client(&provider).await {
            Some(Ok(client)) => M::observe(&rehearsal.scene(target, &provider), client, &mut Memory::default()).await,
            Some(Err(problem)) => Err(problem),
            None => Err(claimant::missing_provider::<M>(&provider)),
        };
        match observed {
            Ok(observed) => observations.push((provider, observed)),
            Err(problem) => rehearsal.unread(&provider, &problem),
        }
    }
    observations
}
