//! One object's use of another in its namespace.

use std::{collections::BTreeMap, sync::Arc};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    /// The spec field that holds it, with dots and without list indexes, such as `config.networkRef`.
    pub field: Arc<str>,
    pub kind: &'static str,
    pub name: Arc<str>,
    /// The field of the referent's `status.remote` that is its value. The referent is usable once it has that field.
    pub output: &'static str,
}

/// The references that have a value. One that is not here is still waited for.
pub type ReferenceValues = BTreeMap<Reference, Arc<str>>;
