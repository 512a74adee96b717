//! The things that have an IAM policy. Another kind of parent is another row.

use crate::google::client::Service;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Parent {
    pub service: Service,
    /// The levels of its name, from the top.
    pub collections: &'static [&'static str],
    /// The paths of the two calls, with `{}` for the name.
    pub get: &'static str,
    pub set: &'static str,
}

pub const SPANNER_DATABASE: Parent = Parent {
    service: Service::Spanner,
    collections: &["projects", "instances", "databases"],
    get: "v1/{}:getIamPolicy",
    set: "v1/{}:setIamPolicy",
};

pub const ALL: &[Parent] = &[SPANNER_DATABASE];
