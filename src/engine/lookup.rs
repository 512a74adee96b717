//! Lookups: objects that hold nothing, and only report what a read finds.

use std::{convert::Infallible, marker::PhantomData};

use super::{
    Problem, Result, Target,
    contract::ClientOf,
    memory::Memory,
    plan::{Change, Model, Outcome, Pace, Plan, Scene, Verdict},
};
use crate::api::{Key, Outlook, Outputs, Reason};

/// A target that is a question. Objects that ask the same one share its read.
pub trait Question: Target {
    fn ask(&self, client: &ClientOf<Self>) -> impl Future<Output = Result<Answer>> + Send;
}

pub enum Answer {
    Found {
        name: String,
        outputs: Outputs,
    },
    /// The service answered, but not with exactly one thing.
    Unclear(Problem),
}

pub struct Lookup<T>(PhantomData<T>);

impl<T: Question> Model for Lookup<T> {
    const ADOPTS: bool = false;
    type Target = T;
    type Claim = ();
    type Observation = Answer;
    type Payload = Infallible;

    fn entries((): &()) -> Option<Vec<&Key>> {
        None
    }

    fn describe(target: &T, _: &Key) -> String {
        target.to_string()
    }

    fn monopoly((): &()) -> Option<&Key> {
        None
    }

    async fn observe(scene: &Scene<'_, Self>, client: &ClientOf<T>, _: &mut Memory) -> Result<Answer> {
        scene.target.ask(client).await
    }

    fn plan(scene: &Scene<'_, Self>, answer: &Answer, _: &Memory) -> Plan<Infallible> {
        let (state, outputs) = match answer {
            Answer::Found { name, outputs } => {
                (Problem::new(Reason::InSync, format!("Found {name}.")), outputs.clone())
            }
            Answer::Unclear(problem) => (problem.about(scene.target), Outputs::new()),
        };
        let mut plan = Plan::default();
        if state.reason.outlook() == Outlook::Waiting {
            plan.wake.paced(Pace::Retry);
        }
        for (place, claimant) in scene.acting().filter(|(_, claimant)| claimant.needs_remote()) {
            let verdict = Verdict { outputs: outputs.clone(), ..Verdict::empty(&claimant.object, state.clone()) };
            plan.verdicts.push((place, verdict));
        }
        plan
    }

    async fn apply(_: &Scene<'_, Self>, _: &ClientOf<T>, _: &Answer, _: &[Change<Infallible>]) -> Vec<Outcome> {
        Vec::new()
    }
}
