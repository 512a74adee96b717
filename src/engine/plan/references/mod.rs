//! References between the objects of one namespace: what each stands for, and who still uses whom.

mod graph;
mod node;
mod resolution;

pub use self::{
    graph::{Affected, Graph, Visibility},
    node::{Node, Stage},
    resolution::{Obstacle, Resolution},
};
