//! What a family supplies to the engine: its provider, its kinds, and the targets that they name.

mod definition;
mod info;
mod provider;
mod reference;
pub mod schema;
mod typed;

pub use self::{
    definition::{Claims, Definition, Kind, ProviderOf, RequestOf, RuleOf, Spec},
    info::{Contents, DuringOperation, HeldBy, KindInfo},
    provider::{ClientOf, Provider, Rule, Target},
    reference::{Reference, ReferenceValues},
    typed::{Typed, TypedKind, TypedProvider},
};
