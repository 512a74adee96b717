//! One run over one target. Passes on one target never overlap.

mod context;
mod decide;
mod finish;
mod prepare;
mod read;
mod record;
mod report;
mod store;
mod write;

use std::sync::Arc;

pub use self::context::{Controller, Pass};
use super::{queue::Worker, schedule::Next, target_state::TargetState};
use crate::engine::{kind::ProviderOf, strategy::Strategy};

impl<S: Strategy> Pass<'_, S> {
    pub async fn run(mut self, worker: &mut Worker) -> (Box<TargetState<ProviderOf<S>>>, Next) {
        self.prepare().await;
        self.report_local().await;
        if let Some(target) = self.target.clone() {
            for provider in self.providers_at_work() {
                // A provider that did not answer last time may hang again, and must not use up another's workers.
                if self.state.has_outage(&provider) && !worker.move_to(&provider) {
                    self.keep_outage(&provider);
                } else {
                    self.run_with(&target, provider).await;
                }
            }
        }
        self.finish()
    }

    /// Everything that is done with one provider's credentials, with all claims in view.
    async fn run_with(&mut self, target: &S::Target, provider: Arc<str>) {
        let Some(read) = self.read(target, provider).await else { return };
        let Some(plan) = self.decide(&read).await else { return };
        let recorded = self.record(plan).await;
        let outcome = self.write(&read, recorded).await;
        self.report(outcome).await;
    }
}
