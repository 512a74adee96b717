//! Previews in the order of references: what one round shows of referents and referrers is what the next works from.

use futures::future::{LocalBoxFuture, join_all};

use super::world::Preview;
use crate::engine::{
    kube::ObjectId,
    plan::{Graph, Node},
};

/// Longer than any chain of references that a service allows.
pub const MOST_ROUNDS: usize = 64;

/// An object as it would be once the change is applied; `None` if it would be gone.
pub type Forecast = (ObjectId, Option<Node>);

/// One controller's kinds, with their strategy erased.
pub trait Previewer {
    /// Previews the targets of the objects whose references stand differently than in the round before.
    fn round<'r>(&'r mut self, graph: &'r Graph, round: usize) -> LocalBoxFuture<'r, Vec<Forecast>>;
    fn finish(self: Box<Self>) -> Vec<Preview>;
}

pub async fn in_rounds(mut previewers: Vec<Box<dyn Previewer + '_>>, mut graph: Graph) -> Vec<Preview> {
    for round in 0..MOST_ROUNDS {
        let forecasts = join_all(previewers.iter_mut().map(|previewer| previewer.round(&graph, round))).await;
        if forecasts.into_iter().flatten().flat_map(|(id, node)| graph.set(&id, node)).count() == 0 {
            break;
        }
    }
    previewers.into_iter().flat_map(Previewer::finish).collect()
}
