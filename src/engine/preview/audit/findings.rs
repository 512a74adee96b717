//! What an audit finds.

use std::{borrow::Cow, collections::BTreeSet, fmt::Display, sync::Arc};

use jiff::Timestamp;
use serde::Serialize;

use crate::engine::error::Problem;

#[derive(Default)]
pub struct Findings {
    pub rows: Vec<Row>,
    /// How many sources gave an answer, with or without grants.
    pub sources_read: usize,
    /// What the rows leave out, or do not work out.
    pub notes: BTreeSet<Cow<'static, str>>,
}

impl Findings {
    /// It becomes a row, so that no copy of the rows can pass for complete.
    pub fn unread(&mut self, source: impl Display, problem: &Problem) {
        let source = source.to_string();
        let attribution = Attribution { state: Standing::Unread, ..Attribution::default() };
        let row = Row::new("?", "?", source.clone(), source.into(), attribution);
        self.rows.push(Row { effect: Effect::Unknown, error: Some(problem.to_string()), allows: Vec::new(), ..row });
    }

    pub fn note(&mut self, note: impl Into<Cow<'static, str>>) {
        self.notes.insert(note.into());
    }

    pub fn extend(&mut self, mut other: Self) {
        self.rows.append(&mut other.rows);
        self.sources_read += other.sources_read;
        self.notes.append(&mut other.notes);
    }
}

/// One grant, or one source that could not be read.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub principal: String,
    /// As the service stores it.
    pub right: Cow<'static, str>,
    pub effect: Effect,
    /// What the right comes to: with those that it implies, and without those that are denied.
    pub allows: Vec<Cow<'static, str>>,
    pub set_on: String,
    /// What was read to find it.
    pub source: Arc<str>,
    pub inherited: bool,
    /// When it applies, if not always.
    pub condition: Option<String>,
    /// What takes away all or part of it.
    pub denials: Vec<String>,
    #[serde(flatten)]
    pub attribution: Attribution,
    /// Why the source could not be read.
    pub error: Option<String>,
}

impl Row {
    /// A grant that allows just its own right.
    pub fn new(
        principal: &str,
        right: impl Into<Cow<'static, str>>,
        set_on: String,
        source: Arc<str>,
        attribution: Attribution,
    ) -> Self {
        let right = right.into();
        Self {
            principal: principal.into(),
            allows: vec![right.clone()],
            right,
            effect: Effect::Allow,
            set_on,
            source,
            inherited: false,
            condition: None,
            denials: Vec::new(),
            attribution,
            error: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Effect {
    Allow,
    Deny,
    /// It would allow its right, but that is denied.
    Overridden,
    Unknown,
}

/// What the cluster's objects say about a grant.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Attribution {
    pub state: Standing,
    pub declared_by: Vec<Arc<str>>,
    /// The objects that have it on record and do not declare it, each with why.
    pub recorded_by: Vec<String>,
    /// When the oldest object that declares it was created.
    pub since: Option<Timestamp>,
    /// When it is due to be revoked.
    pub until: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Standing {
    Declared,
    #[default]
    Undeclared,
    /// No object in view declares it, but some namespaces are out of view.
    UndeclaredInView,
    /// The service's own, which no object could declare.
    BuiltIn,
    Unread,
}
