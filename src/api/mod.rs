//! The parts of spec and status that all kinds share.

mod access;
mod key;
mod key_set;
mod limits;
mod reason;
mod scalar;
mod spec;
mod status;

pub use access::{AccessRule, Interval, Labels, LocalSecretKeyRef, SecretKeyRef, SecretRef};
pub use key::Key;
pub use key_set::KeySet;
pub use limits::{Lifetime, Patterns, Refusal, matches_any};
pub use reason::{Reason, StateClass};
pub use scalar::{Scalar, texts};
pub use spec::{CommonSpec, DeletionPolicy, Expiry, ManagementPolicy};
pub use status::{
    Action, CommonStatus, Condition, ConditionStatus, ConditionType, Difference, FailedChange, Operation, Outputs,
    ProviderStatus, RecordedReference, Status, present_fields,
};

pub const GROUP: &str = "moorline.dev";
pub const VERSION: &str = "v1alpha1";
pub const FINALIZER: &str = "moorline.dev/finalizer";
pub const REQUESTED_AT: &str = "moorline.dev/requested-at";
/// The annotation that Moorline keeps on a Secret that it has made.
pub const PASSWORD_STATE: &str = "moorline.dev/password-state";
/// The label or tag that marks a remote resource with its holder.
pub const OWNER_MARK: &str = "moorline-owner";

/// Sixteen hex digits that stand for `text`. They are stored in status and on remote resources, so this never changes.
pub fn digest(text: &str) -> String {
    let hash = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, text.as_bytes());
    hex::encode(&hash.as_ref()[..8])
}
