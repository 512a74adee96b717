//! What an audit is asked.

use std::net::IpAddr;

/// With neither a subject nor a principal, it asks for everything.
pub struct Question {
    pub subject: Option<Subject>,
    pub principal: Option<String>,
    /// The address that the principal connects from.
    pub host: Option<IpAddr>,
    /// The only provider to read through.
    pub provider: Option<String>,
    pub reach: Reach,
}

impl Question {
    pub fn may_use(&self, provider: &str) -> bool {
        self.provider.as_deref().is_none_or(|only| only == provider)
    }
}

/// The thing that access is to.
pub enum Subject {
    Topic(String),
    Group(String),
    Resource(String),
    Policy(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Only what is set on a resource itself.
    Direct,
    /// Also what it inherits from those above it.
    Inherited,
}
