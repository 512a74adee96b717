//! Lookups: objects that hold nothing, and only report what a read finds.

use std::{convert::Infallible, marker::PhantomData};

use super::traits::{Previewable, Strategy};
use crate::{
    api::{Key, Outputs, Reason, StateClass},
    engine::{
        error::{Problem, Result},
        kind::{Claims, ClientOf, Target},
        plan::{Change, Outcome, Pace, Plan, PlanInput, Report, State, WriteHistory},
    },
};

/// A target that is a search. Objects that make the same one share its read.
pub trait Query: Target {
    fn run(&self, client: &ClientOf<Self>) -> impl Future<Output = Result<QueryResult>> + Send;
}

pub enum QueryResult {
    Found {
        name: String,
        outputs: Outputs,
    },
    /// The service answered, but not with exactly one thing.
    Unclear(Problem),
}

pub struct LookupStrategy<T>(PhantomData<T>);

impl<T: Query> Claims for LookupStrategy<T> {
    const ADOPTS: bool = false;
    type Target = T;
    type Claim = ();

    fn entries((): &()) -> Option<Vec<&Key>> {
        None
    }

    fn monopoly((): &()) -> Option<&Key> {
        None
    }
}

impl<T: Query> Strategy for LookupStrategy<T> {
    type Observation = QueryResult;
    type Payload = Infallible;

    async fn read(input: &PlanInput<'_, Self>, client: &ClientOf<T>, _: &mut WriteHistory) -> Result<QueryResult> {
        input.target.run(client).await
    }

    fn plan(input: &PlanInput<'_, Self>, result: &QueryResult, _: &WriteHistory) -> Plan<Infallible> {
        let (state, outputs) = match result {
            QueryResult::Found { name, outputs } => {
                (State::new(Reason::InSync, format!("Found {name}.")), outputs.clone())
            }
            QueryResult::Unclear(problem) => (problem.about(input.target).into(), Outputs::new()),
        };
        let mut plan = Plan::default();
        if state.reason.class() == StateClass::Waiting {
            plan.wake.paced(Pace::Retry);
        }
        for (index, object) in input.acting().filter(|(_, object)| object.needs_remote()) {
            plan.reports.push((index, Report { outputs: outputs.clone(), ..Report::empty(object, state.clone()) }));
        }
        plan
    }

    async fn write(
        _: &PlanInput<'_, Self>,
        _: &ClientOf<T>,
        _: &QueryResult,
        _: &[Change<Infallible>],
    ) -> Vec<Outcome> {
        Vec::new()
    }
}

impl<T: Query> Previewable for LookupStrategy<T> {
    fn describe(target: &T, _: &Key) -> String {
        target.to_string()
    }
}
