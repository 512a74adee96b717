//! Grants: an entry lives while any permitted object declares it. An authoritative object also removes the entries in
//! its scope that nobody declares.

mod authoritative;
mod doubts;
mod expiry;
mod handover;
mod planner;
mod record;
mod rewrites;
mod scopes;
mod strategy;
mod target;
#[cfg(test)]
mod tests;
mod unresolved;
mod write;

pub use self::{
    record::Scope,
    target::{Claim, GrantStrategy, Grants, Reading, Reply},
    unresolved::Awaited,
};
