//! Keeps targets as their claims declare them. It names no kind and no service.
//!
//! ```text
//! watches ─▶ index of claims by target ─▶ pass: observe ─▶ plan ─▶ record ─▶ apply ─▶ report
//! ```

mod catch_up;
mod claimant;
pub mod cluster;
mod contract;
mod events;
pub mod exclusive;
mod focus;
pub mod import;
mod index;
mod lane;
pub mod lookup;
mod memory;
mod mirror;
mod object;
mod outputs;
mod pass;
mod plan;
mod pool;
pub mod preview;
mod problem;
mod provider_task;
mod providers;
mod registry;
mod runtime;
pub mod schema;
mod secrets;
pub mod shared;
mod status;
mod store;
mod tenant_secrets;
#[cfg(test)]
mod testing;
mod triage;

pub use contract::{Column, Contents, Kind, KindInfo, Names, Provider, Target};
pub use focus::Focus;
pub use problem::{Failure, Problem, Result};
pub use registry::{Definition, Family};
pub use runtime::{Engine, Settings};
pub use secrets::{SecretData, Secrets};
pub use tenant_secrets::TenantSecrets;
