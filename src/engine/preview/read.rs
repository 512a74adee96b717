//! Reads each target that a change concerns, as a pass would.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use futures::{StreamExt, stream};

use super::{
    dry_run::DryRun,
    portable::Connections,
    world::{Item, Preview, Verb, World},
};
use crate::{
    api::Labels,
    engine::{
        kind::{Kind, ProviderOf},
        plan::{Object, ResolvedObject, WriteHistory},
        strategy::Previewable,
    },
};

const CONCURRENT_READS: usize = 8;

pub async fn preview<S: Previewable>(
    kinds: &[Arc<dyn Kind<S>>],
    world: &World<'_>,
    connections: &Connections<'_, ProviderOf<S>>,
) -> Vec<Preview> {
    let (mut targets, mut unreadable) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    for candidate in world.objects {
        let Some(kind) = kinds.iter().find(|kind| kind.names().kind == candidate.kind) else { continue };
        let object = Object::parse(kind, candidate.document());
        if let Some(error) = object.status_error.as_ref().filter(|_| candidate.is_affected) {
            let subject = format!("Its status cannot be read: {error}");
            unreadable.push(Item::new(Verb::Unknown, subject, vec![object.id.to_string()]));
        }
        if !object.is_released() {
            let is_affected = candidate.is_affected && object.status_error.is_none();
            let (none, provider) = (Labels::new(), connections.spec(object.provider()));
            let labels = object.id.namespace.as_deref().and_then(|name| world.namespaces.get(name)).unwrap_or(&none);
            let (target, object) = ResolvedObject::resolve(Arc::new(object), provider, Some(labels));
            targets.entry(target).or_default().push((object, is_affected));
        }
    }
    targets.retain(|_, members| members.iter().any(|(_, is_affected)| *is_affected));
    (world.progress)(targets.len() as u64, 0);
    let one = async |(target, members): (Option<S::Target>, _)| {
        let naming = kinds.iter().filter(|kind| target.as_ref().is_some_and(|target| kind.can_name(target)));
        let missing_kind = naming.map(|kind| kind.names().kind).find(|kind| world.missing_kinds.contains(kind));
        let mut dry_run = DryRun::new(world, missing_kind, members);
        let observations = match &target {
            Some(target) => read(&mut dry_run, target, connections).await,
            None => Vec::new(),
        };
        (world.progress)(0, 1);
        Preview { items: dry_run.play(target.as_ref(), observations), target: target.map(|it| it.to_string()) }
    };
    let mut previews: Vec<_> = stream::iter(targets).map(one).buffer_unordered(CONCURRENT_READS).collect().await;
    previews.push(Preview { target: None, items: unreadable });
    previews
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
