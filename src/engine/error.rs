use std::sync::Arc;

use crate::api::{Key, Reason};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Why something is not as declared. The reason decides what happens next; the message is for people.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    pub reason: Reason,
    pub message: Arc<str>,
}

impl Problem {
    pub fn new(reason: Reason, message: impl AsRef<str>) -> Self {
        Self { reason, message: clip(message.as_ref(), 1000).into() }
    }

    pub fn invalid(message: impl AsRef<str>) -> Self {
        Self::new(Reason::InvalidSpec, message)
    }

    pub fn retrying(message: impl AsRef<str>) -> Self {
        Self::new(Reason::Retrying, message)
    }

    pub fn with_reason(self, reason: Reason) -> Self {
        Self { reason, ..self }
    }

    /// Puts the name of the thing concerned in front of the message.
    pub fn about(&self, subject: impl std::fmt::Display) -> Self {
        Self::new(self.reason, format!("{subject}: {self}"))
    }
}

/// Bounds text from users and services, and keeps it on one line so that it cannot forge a log entry.
pub fn clip(text: &str, bytes: usize) -> String {
    let kept = &text[..text.floor_char_boundary(bytes)];
    let ellipsis = if kept.len() < text.len() { "…" } else { "" };
    kept.replace(char::is_control, " ") + ellipsis
}

/// A call that did not succeed, by what it may have changed.
#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// Nothing changed: the service said no, or was never reached.
    Refused(Problem),
    /// Nothing changed, and the service blames these entries of the batch.
    Blamed(Vec<Key>, Problem),
    /// Nothing changed, because someone else wrote since our read.
    Raced(Problem),
    /// It may have been applied, or may be yet.
    Unknown(Problem),
}

impl Failure {
    pub fn problem(&self) -> &Problem {
        match self {
            Self::Refused(problem) | Self::Blamed(_, problem) | Self::Raced(problem) | Self::Unknown(problem) => {
                problem
            }
        }
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Refused(problem)
    }
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        failure.problem().clone()
    }
}
