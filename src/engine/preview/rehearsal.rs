//! Runs the operator's own plan over one read, again and again as if each write had worked, until nothing is left.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
    time::Duration,
};

use tokio::time::Instant;

use super::{Item, Verb, World};
use crate::{
    api::{Action, ConditionType, Difference, FINALIZER, Outlook, Reason},
    engine::{
        Problem,
        claimant::{Claimant, Intent},
        cluster::Uid,
        events, focus,
        memory::{Memory, Sending},
        plan::{Change, Entries, Model, Outcome, Scene, Verdict},
        status, triage,
    },
};

/// The longest chain is a deletion, a release, and then another object's create.
const MOST_ROUNDS: usize = 8;

pub struct Rehearsal<'a, M: Model> {
    world: &'a World<'a>,
    unseen: Option<&'static str>,
    pub claimants: Vec<Claimant<M>>,
    affected: HashSet<Uid>,
    /// Those, and the objects that share an entry with one. What others have to do is no result of the change.
    concerned: HashSet<Uid>,
    /// The objects behind a write.
    writers: HashSet<Uid>,
    /// The last word on each object, by its name.
    endings: BTreeMap<String, Option<Item>>,
    memory: Memory,
    /// It stands still, so that every write stays fresh in memory.
    now: Instant,
    items: Vec<Item>,
}

impl<'a, M: Model> Rehearsal<'a, M> {
    pub fn new(world: &'a World<'a>, unseen: Option<&'static str>, members: Vec<(Claimant<M>, bool)>) -> Self {
        let affected =
            members.iter().filter(|(_, is_affected)| *is_affected).map(|(it, _)| it.object.id.uid.clone()).collect();
        let (claimants, now): (Vec<_>, _) =
            (members.into_iter().map(|(claimant, _)| claimant).collect(), Instant::now());
        let concerned = concerned(&claimants, &affected);
        let (writers, endings, memory, items) = Default::default();
        Self { world, unseen, claimants, affected, concerned, writers, endings, memory, now, items }
    }

    pub fn scene<'s>(&'s self, target: &'s M::Target, provider: &'s str) -> Scene<'s, M> {
        let (claimants, World { secrets, cluster_name, .. }) = (&self.claimants, self.world);
        Scene { target, provider, claimants, focus: None, unseen: self.unseen, secrets, cluster_name, now: self.now }
    }

    /// A provider that only other objects use need not be within the person's reach.
    pub fn unread(&mut self, provider: &str, problem: &Problem) {
        let objects = self.claimants.iter().map(|each| &each.object).filter(|it| **it.provider() == *provider);
        let objects: Vec<_> =
            objects.filter(|it| self.affected.contains(&it.id.uid)).map(|it| it.id.to_string()).collect();
        if !objects.is_empty() {
            let item = Item::new(Verb::Unknown, problem.to_string(), objects);
            self.items.push(Item { reason: Some(problem.reason.to_string()), ..item });
        }
    }

    pub fn play(mut self, target: Option<&M::Target>, mut observations: Vec<(Arc<str>, M::Observation)>) -> Vec<Item> {
        let local =
            self.claimants.iter().enumerate().filter_map(|(place, each)| Some((place, triage::local_verdict(each)?)));
        self.store(local.collect());
        for _ in 0..MOST_ROUNDS {
            let mut has_moved = false;
            for ((provider, observed), target) in observations.iter_mut().zip(target.into_iter().cycle()) {
                let plan = M::plan(&self.scene(target, provider), observed, &self.memory);
                for change in &plan.changes {
                    self.note(target, change);
                    M::assume(observed, &change.task);
                }
                self.succeed(provider, &plan.changes);
                has_moved |= self.store(plan.verdicts) || !plan.changes.is_empty();
            }
            if !has_moved {
                break;
            }
        }
        self.items.extend(self.endings.into_values().flatten());
        self.items
    }

    fn succeed(&mut self, provider: &Arc<str>, changes: &[Change<M::Payload>]) {
        let (now, unused, held) = (self.now, Duration::ZERO, &HashSet::new());
        let sending =
            Sending { provider, sent: now, answered: now, settling_time: unused, drift_interval: unused, held };
        self.memory.learn(&sending, changes, &vec![Outcome::Done; changes.len()]);
    }

    fn note(&mut self, target: &M::Target, change: &Change<M::Payload>) {
        let objects = change.claimants.iter().map(|&place| &self.claimants[place].object.id);
        // With no differences, it only shows a provider's right to write.
        if change.differences.is_empty() || !objects.clone().any(|id| self.concerned.contains(&id.uid)) {
            return;
        }
        self.writers.extend(objects.clone().map(|id| id.uid.clone()));
        let item = |action| {
            Item::new(action, M::describe(target, &change.task.key), objects.clone().map(ToString::to_string).collect())
        };
        let update = |(field, differences): (String, Vec<Difference>)| Item {
            field: Some(field),
            destructive: differences.iter().any(|difference| difference.desired.is_none()),
            differences,
            ..item(Verb::Update)
        };
        self.items.push(match (M::ENTRIES, change.task.action) {
            (_, Action::Update) => update((change.task.field.clone(), change.differences.clone())),
            (Entries::Grants, Action::Create) => item(Verb::Grant),
            (Entries::Grants, Action::Delete) => item(Verb::Revoke),
            (Entries::Resources, Action::Create) => {
                Item { differences: M::particulars(target, &change.payload), ..item(Verb::Create) }
            }
            (Entries::Resources, Action::Delete) => item(Verb::Delete),
        });
        self.items.extend(change.sequel.iter().cloned().map(update));
    }

    /// Does what the API server would with the verdicts. Returns whether any record changed.
    fn store(&mut self, verdicts: Vec<(usize, Verdict)>) -> bool {
        let mut has_moved = false;
        for (place, verdict) in verdicts {
            let object = self.claimants[place].object.clone();
            let is_concerned = self.concerned.contains(&object.id.uid);
            for event in verdict.events.iter().filter(|_| is_concerned) {
                let action = [(events::KEPT, Verb::Keep), (events::LEFT_BEHIND, Verb::Leave)]
                    .into_iter()
                    .find(|it| it.0 == event.reason);
                self.items.extend(
                    action.map(|(_, action)| Item::new(action, event.note.clone(), vec![object.id.to_string()])),
                );
            }
            let is_news = object
                .status
                .progression
                .condition(ConditionType::Ready)
                .is_none_or(|it| it.reason != verdict.state.reason.to_string());
            if is_concerned && is_news && verdict.state.reason.outlook() >= Outlook::Waiting {
                self.affected.insert(object.id.uid.clone());
            }
            self.endings.insert(object.id.to_string(), self.ending(&self.claimants[place], &verdict));
            has_moved |= verdict.record != object.status.claimed;
            let status = status::derive(&object.status, object.generation, None, verdict, status::wall_clock());
            let finalizers = Vec::from_iter((!status.claimed.is_empty()).then(|| FINALIZER.to_owned()));
            self.claimants[place].object = Arc::new(object.written(object.version, finalizers, status));
        }
        self.claimants.retain(|claimant| !claimant.object.is_released());
        has_moved
    }

    fn ending(&self, claimant: &Claimant<M>, verdict: &Verdict) -> Option<Item> {
        let (object, Problem { reason, message }) = (&claimant.object, &verdict.state);
        let is_done = object.deleted.is_some() && verdict.record.is_empty();
        let action = match reason.outlook() {
            _ if is_done || !self.affected.contains(&object.id.uid) => return None,
            Outlook::Ready => return None,
            Outlook::Working if self.writers.contains(&object.id.uid) => return None,
            Outlook::Working => Verb::Wait,
            _ if *reason == Reason::Drifted || matches!(claimant.intent, Intent::Suspend(_)) => Verb::Note,
            _ => Verb::Refuse,
        };
        let item = Item::new(action, message.to_string(), vec![object.id.to_string()]);
        Some(Item { reason: Some(reason.to_string()), differences: verdict.pending.clone(), ..item })
    }
}

fn concerned<M: Model>(claimants: &[Claimant<M>], affected: &HashSet<Uid>) -> HashSet<Uid> {
    let is_affected = |claimant: &&Claimant<M>| affected.contains(&claimant.object.id.uid);
    let changing = focus::entries(claimants.iter().filter(is_affected));
    let shares = |claimant: &&Claimant<M>| {
        let both = changing.as_ref().zip(focus::entries([*claimant].into_iter()));
        is_affected(claimant) || both.is_none_or(|(changing, own)| !own.is_disjoint(changing))
    };
    claimants.iter().filter(shares).map(|claimant| claimant.object.id.uid.clone()).collect()
}
