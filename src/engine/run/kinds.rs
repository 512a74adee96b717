//! How much of each of a controller's kinds is in view.

use std::{collections::BTreeSet, sync::Arc};

use crate::engine::{
    error::Problem,
    kind::{Claims, Kind},
    kube::Uid,
    plan::Visibility,
};

pub struct KindView<S: Claims> {
    pub kind: Arc<dyn Kind<S>>,
    pub state: KindState,
}

pub enum KindState {
    Listing(Listing),
    Synced,
    Missing,
    NotServed,
    Outdated,
}

impl KindState {
    pub fn visibility(&self) -> Visibility {
        match self {
            Self::Listing(_) => Visibility::Listing,
            Self::Synced => Visibility::Complete,
            Self::Missing => Visibility::NotInstalled,
            Self::NotServed => Visibility::NotServed,
            Self::Outdated => Visibility::OutdatedCrd,
        }
    }
}

#[derive(Default)]
pub struct Listing {
    /// The objects that the listing has yet to confirm.
    pub unconfirmed: BTreeSet<Uid>,
    /// Those that need a pass once it is complete.
    pub changed: BTreeSet<Uid>,
}

/// A kind that may have claims on a target which are not in view.
#[derive(Clone, Copy)]
pub struct Hidden {
    kind: &'static str,
    pub cause: HiddenBy,
}

#[derive(Clone, Copy, PartialEq)]
pub enum HiddenBy {
    Listing,
    NotServed,
    OutdatedCrd,
}

impl Hidden {
    pub fn listing(kind: &'static str) -> Self {
        Self { kind, cause: HiddenBy::Listing }
    }

    /// With no target, every kind counts.
    pub fn among<S: Claims>(kinds: &[KindView<S>], target: Option<&S::Target>) -> Option<Self> {
        let hidden = |view: &KindView<S>| {
            let cause = match view.state {
                KindState::Listing(_) => HiddenBy::Listing,
                KindState::NotServed => HiddenBy::NotServed,
                KindState::Outdated => HiddenBy::OutdatedCrd,
                KindState::Synced | KindState::Missing => return None,
            };
            target.is_none_or(|target| view.kind.can_name(target)).then(|| Self { kind: view.kind.names().kind, cause })
        };
        kinds.iter().filter_map(hidden).min_by_key(|hidden| hidden.cause != HiddenBy::Listing)
    }

    /// `what` is what does not happen meanwhile.
    pub fn problem(self, what: &str) -> Problem {
        let cause = match self.cause {
            HiddenBy::Listing => "the operator is still listing them",
            HiddenBy::NotServed => "its CRD is not served; see its conditions",
            HiddenBy::OutdatedCrd => "its CRD is older than this release; upgrade it",
        };
        until_in_view(what, self.kind, cause)
    }
}

pub const NOTHING_REMOVED: &str = "nothing is removed";

pub fn until_in_view(what: &str, kind: &str, cause: &str) -> Problem {
    Problem::retrying(format!("{what} until the operator can see every {kind} ({cause})."))
}
