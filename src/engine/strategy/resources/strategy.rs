//! How a pass reads, plans and writes whole resources.

use std::sync::Arc;

use secrecy::SecretString;
use serde_json::Value;

use super::{
    observation::{self, Observation},
    ownership,
    planner::ResourcePlanner,
    record::{Record, entry_of},
    target::{Desired, Entry, Member, Request, ResourceStrategy, Resources, Write, at_once},
};
use crate::{
    api::{Action, Difference, Key, Reason, Scalar, StateClass},
    engine::{
        error::{Problem, Result},
        kind::ClientOf,
        plan::{Change, Eligibility, Intent, Outcome, Pace, Plan, PlanInput, Report, State, Task, WriteHistory},
        strategy::{ObjectGrants, Previewable, Strategy},
    },
};

impl<T: Resources> Strategy for ResourceStrategy<T> {
    type Observation = Observation<T>;
    type Payload = Request<T>;

    async fn read(
        input: &PlanInput<'_, Self>,
        client: &ClientOf<T>,
        history: &mut WriteHistory,
    ) -> Result<Observation<T>> {
        observation::read(input, client, history).await
    }

    fn plan(input: &PlanInput<'_, Self>, observed: &Observation<T>, history: &WriteHistory) -> Plan<Request<T>> {
        let (mut plan, rivals) = (Plan::default(), ownership::rivals(input.objects));
        for (index, object) in input.acting() {
            let Some(key) = key_of(object) else { continue };
            let rivals = rivals.get(&key).map_or(&[][..], Vec::as_slice);
            let report = plan_one(input, observed, history, (index, key), rivals, &mut plan);
            plan.reports.extend(report.map(|report| (index, report)));
        }
        plan
    }

    async fn write(
        input: &PlanInput<'_, Self>,
        client: &ClientOf<T>,
        observed: &Observation<T>,
        changes: &[Change<Request<T>>],
    ) -> Vec<Outcome> {
        let secrets = at_once(changes.iter().map(|change| secret_for(input, change)).collect()).await;
        let (mut writes, mut unsent) = (Vec::new(), Vec::new());
        for (change, secret) in changes.iter().zip(secrets) {
            unsent.push(secret.as_ref().err().map(|problem| Outcome::Failed(problem.clone().into())));
            writes.extend(secret.map(|secret| Write { key: &change.task.key, request: &change.payload, secret }));
        }
        let mut sent = input.target.write(client, &observed.remote, &writes).await.into_iter();
        unsent.into_iter().map(|unsent| unsent.or_else(|| sent.next()).unwrap_or(Outcome::Skipped)).collect()
    }
}

/// The resource that an object has something to do with.
fn key_of<T: Resources>(object: &Member<T>) -> Option<Key> {
    match &object.intent {
        Intent::Manage(claim) | Intent::Observe(claim) => Some(claim.key.clone()),
        Intent::Delete => entry_of(&object.status.claimed),
        _ => None,
    }
}

fn plan_one<T: Resources>(
    input: &PlanInput<'_, ResourceStrategy<T>>,
    observed: &Observation<T>,
    history: &WriteHistory,
    (index, key): (usize, Key),
    rivals: &[&Member<T>],
    plan: &mut Plan<Request<T>>,
) -> Option<Report> {
    let (object, name) = (&input.objects[index], input.target.describe(&key));
    let polled = observed.operations.get(&object.id.uid).map(Result::as_ref).transpose();
    let entry = input.target.entry(&observed.remote, &key);
    let (found, polled) = match (&entry, polled) {
        (Entry::Unreadable(problem), _) | (_, Err(problem)) => {
            if problem.reason.class() == StateClass::Waiting {
                plan.wake.paced(Pace::Retry);
            }
            return Report::unread(object, &problem.about(name));
        }
        (Entry::Present(found), Ok(polled)) if !observed.assumed_gone.contains(&key) => (Some(found), polled),
        (_, Ok(polled)) => (None, polled),
    };
    // A rival whose copy is behind may have recorded the resource already.
    if !object.records(&key) && rivals.iter().any(|rival| rival.eligibility == Eligibility::Stale) {
        plan.wake.paced(Pace::Poll);
        return None;
    }
    let mut planner = ResourcePlanner {
        input,
        remote: &observed.remote,
        history,
        index,
        object,
        found,
        polled,
        rivals,
        recorded: Record::parse(&key, &object.status.claimed),
        record: Record::default(),
        receipt: None,
        report: Report::empty(object, State::in_sync(&name)),
        key,
        name,
        plan,
    };
    let state = match &object.intent {
        Intent::Manage(claim) => planner.manage(claim),
        Intent::Observe(claim) => planner.observe(claim),
        _ => Ok(planner.delete()),
    };
    Some(Report {
        state: state.unwrap_or_else(State::from),
        record: planner.record.stored(&planner.key),
        ..planner.report
    })
}

async fn secret_for<T: Resources>(
    input: &PlanInput<'_, ResourceStrategy<T>>,
    change: &Change<Request<T>>,
) -> Result<Option<SecretString>> {
    let object = change.objects.first().map(|&index| &input.objects[index]);
    let is_needed = |desired: &&Arc<T::Desired>| change.task.action == Action::Create || !desired.uses_secret_once();
    let needed = |object: &Member<T>| Some(&object.claim()?.desired).filter(is_needed)?.secret().cloned();
    match object.and_then(|object| Some((&object.id, needed(object)?))) {
        Some((user, reference)) => input.secrets.read(user, &reference).await.map(Some),
        None => Ok(None),
    }
}

impl<T: Resources> Previewable for ResourceStrategy<T> {
    fn describe(target: &T, key: &Key) -> String {
        target.describe(key)
    }

    /// Only the holder of a resource has a say in the access that it gives.
    fn grants_of(target: &T, object: &Member<T>) -> Option<ObjectGrants> {
        let key = entry_of(&object.status.claimed)?;
        let place = target.grants_at(&key)?;
        let declared = object.declared().into_iter().flat_map(|claim| claim.desired.grants(target)).collect();
        Some(ObjectGrants { place, declared, recorded: [key].into() })
    }

    fn unreadable(target: &T, observed: &Observation<T>, object: &Member<T>) -> Option<Problem> {
        let key = key_of(object)?;
        match target.entry(&observed.remote, &key) {
            // That is a verdict on the object, and no failure to read.
            Entry::Unreadable(problem) if problem.reason == Reason::NotPermitted => None,
            Entry::Unreadable(problem) => Some(problem.about(target.describe(&key))),
            Entry::Absent | Entry::Present(_) => None,
        }
    }

    fn assume(observed: &mut Observation<T>, task: &Task) {
        observed.assumed_gone.extend((task.action == Action::Delete).then(|| task.key.clone()));
    }

    fn creations(claim: &Self::Claim) -> Vec<(Key, Request<T>)> {
        vec![(claim.key.clone(), Request::Create { desired: claim.desired.clone(), mark: String::new() })]
    }

    fn particulars(target: &T, request: &Request<T>) -> Vec<Difference> {
        let Request::Create { desired, .. } = request else { return Vec::new() };
        let creation = desired.creation(target);
        leaves("", &creation.shown.unwrap_or(creation.body)).into_iter().filter(|leaf| leaf.field != "name").collect()
    }
}

fn leaves(path: &str, value: &Value) -> Vec<Difference> {
    match value {
        Value::Object(fields) => {
            let within = |name: &String| if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
            fields.iter().flat_map(|(name, field)| leaves(&within(name), field)).collect()
        }
        _ if value.is_null() || value.as_array().is_some_and(Vec::is_empty) => Vec::new(),
        _ => vec![Difference { field: path.into(), current: None, desired: Some(Scalar::text_of(value)) }],
    }
}
