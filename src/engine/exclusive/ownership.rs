//! Who holds a resource, from the records and the owner mark.
//!
//! A holder's record is the entry's key, and under it: `id`, the resource that it has seen as its own; `adopting`, the
//! mark that it is about to replace; `secret`, the version of a Secret that it has written; and one key for each map
//! key that it has set. Where resources bear no mark there are also `creating`, from before a create until its result
//! is seen, and `presumed`, if that create was never acknowledged.

use std::collections::{BTreeSet, HashMap};

use super::{Exclusive, Found, Phase, Resources};
use crate::{
    api::{Key, LocalSecretKeyRef},
    engine::{
        claimant::{Claimant, Intent},
        plan::Scene,
    },
};

const ID: &str = "id";
const ADOPTING: &str = "adopting";
const CREATING: &str = "creating";
const PRESUMED: &str = "presumed";
const SECRET: &str = "secret";

pub type Member<T> = Claimant<Exclusive<T>>;

/// An object's right to a resource that exists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Title {
    Owns,
    /// It appeared after a create that got no answer, so it may be someone else's.
    Presumed,
    /// Has begun to take it over, and has yet to mark it or to write its Secret.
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
    let has_held = has_id(key, record);
    let adopts = claimant.object.common.adopt;
    let same_resource = record.contains(&key.child(ID, &found.id));
    let adopting = record.contains(&key.child(ADOPTING, found.owner.as_deref().unwrap_or_default()));
    match &found.owner {
        _ if found.phase == Phase::BuiltIn => Title::Stranger,
        Some(owner) if *owner == claimant.object.mark(cluster_name) => Title::Owns,
        None if same_resource && record.contains(&flag(key, PRESUMED)) && !adopts => Title::Presumed,
        None if !same_resource && record.contains(&creating(key)) => Title::Presumed,
        _ if same_resource && adopting && adopts => Title::Adopting,
        _ if same_resource && adopting => Title::Stranger,
        // A mark that was merely wiped is drift.
        None if same_resource => Title::Owns,
        owner if has_held && (owner.is_some() || adopts) => Title::Displaced,
        _ if adopts => Title::MayAdopt,
        _ => Title::Stranger,
    }
}

fn flag(key: &Key, name: &str) -> Key {
    key.join(&Key::new([name]))
}

pub fn creating(key: &Key) -> Key {
    flag(key, CREATING)
}

pub fn id(key: &Key, id: &str) -> Key {
    key.child(ID, id)
}

pub fn receipt(key: &Key, reference: &LocalSecretKeyRef, version: &str) -> Key {
    key.child(SECRET, &format!("{version}/{}", reference.key))
}

/// The keys under `key` that say which resource is held, and by what right.
pub fn deeds(key: &Key, found: &Found, title: Title) -> BTreeSet<Key> {
    let reservation = match title {
        Title::Presumed => Some(flag(key, PRESUMED)),
        Title::Owns => None,
        _ => Some(key.child(ADOPTING, found.owner.as_deref().unwrap_or_default())),
    };
    reservation.into_iter().chain([id(key, &found.id)]).collect()
}

pub fn is_deed(key: &Key, recorded: &Key) -> bool {
    [ID, ADOPTING, CREATING, PRESUMED].iter().any(|section| recorded.is_within(&flag(key, section)))
}

pub fn is_receipt(key: &Key, recorded: &Key) -> bool {
    recorded.is_within(&flag(key, SECRET))
}

/// Whether the record shows that the resource has been seen.
pub fn has_id(key: &Key, record: &BTreeSet<Key>) -> bool {
    record.iter().any(|recorded| recorded.is_within(&flag(key, ID)))
}

/// For each entry, everyone who has it on record or wants it.
pub fn rivals<'a, T: Resources>(scene: &Scene<'a, Exclusive<T>>) -> HashMap<Key, Vec<&'a Member<T>>> {
    let mut rivals = HashMap::<_, Vec<_>>::new();
    for claimant in scene.claimants {
        let declared = claimant.declared().map(|claim| claim.key.clone());
        for key in recorded(claimant).into_iter().chain(declared).collect::<BTreeSet<_>>() {
            rivals.entry(key).or_default().push(claimant);
        }
    }
    rivals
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
    eligible.min_by_key(|each| (!each.records(key), title(each) != Some(Title::Owns), each.object.seniority()))
}
