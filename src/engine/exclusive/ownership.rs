//! Who holds a resource, from the records and the owner mark.
//!
//! A holder's record is the entry's key, and under it: `id`, the resource that it has seen as its own; `adopting`, the
//! mark that it is about to replace; and one key for each map key that it has set.

use std::collections::BTreeSet;

use super::{Exclusive, Found, Phase, Resources};
use crate::{
    api::Key,
    engine::{
        claimant::{Claimant, Intent},
        plan::Scene,
    },
};

const ID: &str = "id";
const ADOPTING: &str = "adopting";

pub type Member<T> = Claimant<Exclusive<T>>;

/// An object's right to a resource that exists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Title {
    Owns,
    /// Has begun to take it over, and has yet to mark it.
    Adopting,
    MayAdopt,
    /// Held it once; someone else has marked or replaced it since.
    Displaced,
    Stranger,
}

/// The entry on the object's record.
pub fn recorded<T: Resources>(claimant: &Member<T>) -> Option<Key> {
    claimant.object.status.claimed.first().map(Key::root)
}

pub fn title<T: Resources>(claimant: &Member<T>, key: &Key, found: &Found, cluster_name: &str) -> Title {
    let record = &claimant.object.status.claimed;
    let has_held = record.iter().any(|recorded| recorded.name_under(key, ID).is_some());
    let adopts = claimant.object.common.adopt;
    let same_resource = record.contains(&key.child(ID, &found.id));
    let adopting = record.contains(&key.child(ADOPTING, found.owner.as_deref().unwrap_or_default()));
    match &found.owner {
        _ if found.phase == Phase::BuiltIn => Title::Stranger,
        Some(owner) if *owner == claimant.object.mark(cluster_name) => Title::Owns,
        _ if same_resource && adopting && adopts => Title::Adopting,
        _ if same_resource && adopting => Title::Stranger,
        // A mark that was merely wiped is drift.
        None if same_resource => Title::Owns,
        owner if has_held && (owner.is_some() || adopts) => Title::Displaced,
        _ if adopts => Title::MayAdopt,
        _ => Title::Stranger,
    }
}

/// The keys under `key` that say which resource is held, and by what right.
pub fn deeds(key: &Key, found: &Found, title: Title) -> BTreeSet<Key> {
    let adopting = (title != Title::Owns).then(|| key.child(ADOPTING, found.owner.as_deref().unwrap_or_default()));
    adopting.into_iter().chain([key.child(ID, &found.id)]).collect()
}

pub fn is_deed(key: &Key, recorded: &Key) -> bool {
    [ID, ADOPTING].iter().any(|section| recorded.name_under(key, section).is_some())
}

/// Everyone who has the entry on record or wants it.
pub fn rivals<'a, T: Resources>(scene: &Scene<'a, Exclusive<T>>, key: &Key) -> Vec<&'a Member<T>> {
    let names_it = |each: &&Member<T>| each.records(key) || each.declared().is_some_and(|claim| claim.key == *key);
    scene.claimants.iter().filter(names_it).collect()
}

/// The recorded holder, else the object whose mark is on the resource, else the oldest claimant that may take it.
pub fn holder<'a, T: Resources>(
    rivals: &[&'a Member<T>],
    remote: &T::Remote,
    key: &Key,
    found: Option<&Found>,
    cluster_name: &str,
) -> Option<&'a Member<T>> {
    let title = |claimant| found.map(|found| title(claimant, key, found, cluster_name));
    let can_act =
        |each: &Member<T>| matches!(&each.intent, Intent::Manage(claim) if T::check(remote, &claim.want).is_ok());
    let eligible = rivals
        .iter()
        .copied()
        .filter(|each| each.records(key) || (can_act(each) && title(each) != Some(Title::Stranger)));
    eligible.min_by_key(|each| {
        let object = &each.object;
        let age = (object.created, &object.id.namespace, &object.id.name);
        (!each.records(key), title(each) != Some(Title::Owns), age)
    })
}
