//! Keeps data through a rename whose new object has yet to learn where it is, as when its parent is renamed too.

use std::sync::Arc;

use crate::{
    api::{ManagementPolicy, Reason},
    engine::{
        error::Problem,
        kind::{Claims, Contents},
        plan::{Intent, Obstacle, Resolution, ResolvedObject},
    },
};

/// `unplaced` are the objects whose target cannot be told. Returns whether the deletion now waits.
pub fn wait_for_possible_heir<'a, S: Claims>(
    object: &mut ResolvedObject<S>,
    mut unplaced: impl Iterator<Item = &'a ResolvedObject<S>>,
) -> bool {
    if !matches!(object.intent, Intent::Delete) || object.kind.info().contents != Contents::Data {
        return false;
    }
    let may_inherit = |other: &&ResolvedObject<S>| {
        (other.id.names.kind, &other.id.namespace) == (object.id.names.kind, &object.id.namespace)
            && other.common.management_policy == ManagementPolicy::Manage
            && other.resolution.iter().any(|it| it.with(Obstacle::NotUsable).next().is_some())
    };
    let Some(heir) = unplaced.find(may_inherit) else { return false };
    let message = format!("not deleted until the references of {} resolve, since that may name it too.", heir.id);
    let in_use = Some(Problem::new(Reason::InUse, message));
    object.resolution = Some(Arc::new(Resolution { in_use, ..Resolution::default() }));
    true
}
