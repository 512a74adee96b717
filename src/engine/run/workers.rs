//! Runs a pass for each job that the queue hands out.

use std::sync::Arc;

use futures::future::BoxFuture;
use tokio::task::JoinSet;

use super::{
    engine::{Engine, resume_panic},
    queue::Worker,
};

/// A controller, with its strategy erased.
pub trait Runner: Send + Sync {
    fn run(&self, worker: Worker) -> BoxFuture<'_, ()>;
}

pub async fn run(engine: Arc<Engine>, controllers: Vec<Arc<dyn Runner>>) {
    let mut workers = JoinSet::new();
    loop {
        let worker = tokio::select! {
            biased;
            Some(ended) = workers.join_next() => {
                resume_panic(ended);
                continue;
            }
            worker = engine.queue.next() => worker,
        };
        let (engine, controller) = (engine.clone(), controllers[worker.job.controller].clone());
        workers.spawn(async move {
            let _running = engine.passes.read().await;
            controller.run(worker).await;
        });
    }
}
