//! The items for the updates of one resource.

use super::world::{Item, Verb};
use crate::engine::plan::LaterUpdate;

/// `resource` and `objects` say what it is about.
pub fn item(resource: &str, objects: &[String], update: &LaterUpdate) -> Item {
    let LaterUpdate { field, differences, is_destructive, refusal } = update;
    let item = |verb, subject| Item { differences: differences.clone(), ..Item::new(verb, subject, objects.to_vec()) };
    if let Some(problem) = refusal {
        return Item { reason: Some(problem.reason.to_string()), ..item(Verb::Refuse, problem.to_string()) };
    }
    let field = differences.first().filter(|_| field.is_empty()).map_or(field, |first| &first.field);
    let destructive = *is_destructive || differences.iter().any(|difference| difference.desired.is_none());
    Item { field: Some(field.clone()), destructive, ..item(Verb::Update, resource.to_owned()) }
}

/// What is held back waits for all before it, so none of it is sent after a refusal.
pub fn later(resource: &str, objects: &[String], updates: &[LaterUpdate]) -> Vec<Item> {
    let mut is_stuck = false;
    let one = |update: &LaterUpdate| {
        let item = item(resource, objects, update);
        is_stuck |= item.action == Verb::Refuse;
        match item.action {
            Verb::Update if is_stuck && update.field.is_empty() => {
                Item { action: Verb::Wait, destructive: false, ..item }
            }
            _ => item,
        }
    };
    updates.iter().map(one).collect()
}
