//! The only part of the engine with tasks and locks.
//!
//! ```text
//! watches ─▶ index ─▶ queue ─▶ workers ─▶ pass: read, decide, record, write, report
//! ```

mod barrier;
mod by_provider;
mod controller;
mod deadlines;
mod definitions;
mod engine;
mod heirs;
mod inbox;
mod index;
mod kinds;
mod line;
mod members;
mod namespaces;
mod outputs;
mod pass;
mod priority;
mod providers;
mod queue;
mod references;
mod schedule;
mod secrets;
mod startup;
mod target_state;
mod targets;
mod workers;
mod write_permits;

pub use self::{
    engine::{Engine, Settings},
    line::Line,
    schedule::PASS_BUDGET,
    startup::Startup,
    write_permits::WritePermits,
};
