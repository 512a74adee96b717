//! IAM allow policies. One policy is one target, whatever it is attached to.

mod grant;
mod parents;
mod policy;
mod spanner_member;
mod target;

pub use spanner_member::SpannerDatabaseIamMember;
