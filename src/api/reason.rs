use std::fmt;

use serde::Deserialize;

/// Why an object is in its state. The names appear in conditions, events and metrics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum Reason {
    InSync,
    Expired,
    Creating,
    Updating,
    Deleting,
    ProviderNotReady,
    DependencyMissing,
    InUse,
    Retrying,
    InvalidSpec,
    NotPermitted,
    PermissionDenied,
    Rejected,
    Conflict,
    AlreadyExists,
    ImmutableField,
    ApprovalNeeded,
    OperationFailed,
    NotConverging,
    DeletionPrevented,
    Drifted,
    ClusterChanged,
    DuplicateCluster,
    Suspended,
}

/// What happens next, which decides the conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StateClass {
    Ready,
    Suspended,
    Working,
    Waiting,
    Stalled,
}

impl Reason {
    pub fn parse(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }

    pub fn class(self) -> StateClass {
        match self {
            Self::InSync | Self::Expired => StateClass::Ready,
            Self::Suspended => StateClass::Suspended,
            Self::Creating | Self::Updating | Self::Deleting => StateClass::Working,
            Self::ProviderNotReady | Self::DependencyMissing | Self::InUse | Self::Retrying => StateClass::Waiting,
            Self::InvalidSpec
            | Self::NotPermitted
            | Self::PermissionDenied
            | Self::Rejected
            | Self::Conflict
            | Self::AlreadyExists
            | Self::ImmutableField
            | Self::ApprovalNeeded
            | Self::OperationFailed
            | Self::NotConverging
            | Self::DeletionPrevented
            | Self::Drifted
            | Self::ClusterChanged
            | Self::DuplicateCluster => StateClass::Stalled,
        }
    }

    /// Whether this is about reaching the service at all, and so says nothing about any one target.
    pub fn is_outage(self) -> bool {
        matches!(self, Self::Retrying | Self::ProviderNotReady)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
