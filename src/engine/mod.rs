//! Keeps targets as their claims declare them. It names no kind and no service.
//!
//! Each part imports only those above it:
//!
//! ```text
//! error      what can go wrong
//! kube       the API server as the engine sees it
//! kind       what a family supplies
//! plan       pure decisions
//! strategy   the three ways to own something
//! run        tasks and locks           preview   validate, plan and import
//! registry   joins run and preview
//! ```

mod error;
mod kind;
pub mod kube;
mod plan;
pub mod preview;
mod registry;
mod run;
mod strategy;
#[cfg(test)]
mod testing;

pub use self::{
    error::{Failure, Problem, Result},
    kind::{
        Contents, Definition, DuringOperation, HeldBy, Kind, KindInfo, Provider, Reference, ReferenceValues, Rule,
        Spec, Target, TypedKind, schema,
    },
    kube::{Column, Names, ObjectId, SecretData, SecretMetadata, Secrets, TenantSecrets},
    plan::{ChangedKeys, LaterUpdate, Outcome},
    registry::{Family, Kinds, Registry},
    run::{Line, PASS_BUDGET, Settings, WritePermits},
    strategy::{grants, lookup, resources, secret_lookup},
};
