//! Finds the members of a target that a change concerns, without going through the rest. A target can have very many.

use std::{
    collections::BTreeSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use jiff::Timestamp;

use super::targets::TargetId;
use crate::{
    api::Key,
    engine::{
        kind::Claims,
        kube::Uid,
        plan::{ResolvedObject, entries_of},
    },
};

/// Past this many objects with something to do, little would be saved.
const MOST_CHANGING: usize = 2000;

/// One for all of a controller's targets, since most have few members.
#[derive(Default)]
pub struct Members {
    /// By the hash of each entry that they declare or have on record. A collision only makes a pass wider.
    by_entry: BTreeSet<(TargetId, u64, Uid)>,
    /// The new objects that can wait their turn out of view, oldest first.
    backlog: BTreeSet<(TargetId, Timestamp, Uid)>,
    /// The others that are not settled, or are about the whole target. Every pass has them in view.
    unsettled: BTreeSet<(TargetId, Uid)>,
}

impl Members {
    pub fn insert<S: Claims>(&mut self, target: TargetId, object: &ResolvedObject<S>) {
        let uid = &object.id.uid;
        let entries = entries_of(object);
        self.by_entry.extend(entries.iter().flatten().map(|key| (target, hash(key), uid.clone())));
        if object.can_wait_unseen() {
            self.backlog.insert((target, object.created, uid.clone()));
        } else if entries.is_none() || !object.is_settled() {
            self.unsettled.insert((target, uid.clone()));
        }
    }

    pub fn remove<S: Claims>(&mut self, target: TargetId, object: &ResolvedObject<S>) {
        let uid = &object.id.uid;
        for key in entries_of(object).into_iter().flatten() {
            self.by_entry.remove(&(target, hash(key), uid.clone()));
        }
        self.backlog.remove(&(target, object.created, uid.clone()));
        self.unsettled.remove(&(target, uid.clone()));
    }

    pub fn unsettled(&self, target: TargetId) -> impl Iterator<Item = &Uid> {
        self.unsettled.range((target, Uid::default())..).take_while(move |it| it.0 == target).map(|it| &it.1)
    }

    /// The oldest of the backlog, up to `count` objects that can act.
    pub fn oldest_in_backlog(
        &self,
        target: TargetId,
        mut count: usize,
        can_act: impl Fn(&Uid) -> bool,
    ) -> impl Iterator<Item = &Uid> {
        let all = self.backlog.range((target, Timestamp::MIN, Uid::default())..).take_while(move |it| it.0 == target);
        all.map(|it| &it.2).take_while(move |uid| {
            let has_room = count > 0;
            count -= usize::from(has_room && can_act(uid));
            has_room
        })
    }

    /// The `changing` objects, and all that share an entry with one. `None` if the pass has to cover the whole target.
    pub fn concerned<'a, S: Claims>(
        &'a self,
        target: TargetId,
        changing: impl Iterator<Item = &'a Uid>,
        member: impl Fn(&Uid) -> Option<&'a ResolvedObject<S>>,
    ) -> Option<Vec<&'a ResolvedObject<S>>> {
        let (mut found, mut followed) = (BTreeSet::new(), BTreeSet::new());
        let distinct = changing.filter(|uid| found.insert(*uid)).filter_map(&member);
        let mut open: Vec<_> = distinct.take(MOST_CHANGING + 1).collect();
        if open.is_empty() || open.len() > MOST_CHANGING {
            return None;
        }
        while let Some(object) = open.pop() {
            for entry in entries_of(object)?.into_iter().map(hash).filter(|entry| followed.insert(*entry)) {
                let onwards = self.by_entry.range((target, entry, Uid::default())..);
                let sharing = onwards.take_while(|it| (it.0, it.1) == (target, entry)).map(|it| &it.2);
                // What one with no record does or says depends on who else has a part in its entries.
                open.extend(sharing.filter(|uid| found.insert(uid)).filter_map(&member).filter(|it| !it.has_record()));
            }
        }
        Some(found.into_iter().filter_map(member).collect())
    }
}

fn hash(key: &Key) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(key)
}
