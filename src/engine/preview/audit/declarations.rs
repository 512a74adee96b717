//! Which objects declare each grant, or have it on record.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fmt,
    sync::Arc,
};

use jiff::Timestamp;

use super::findings::{Attribution, Standing};
use crate::{
    api::{Key, Reason},
    engine::{
        kind::{Kind, ProviderOf},
        plan::{Graph, Intent, ResolvedObject},
        preview::{portable::Connections, read, world::World},
        strategy::{ObjectGrants, Previewable},
    },
};

/// By the name of what the grants are in.
#[derive(Default)]
pub struct Declarations(BTreeMap<String, Place>);

#[derive(Default)]
pub struct Place {
    providers: BTreeSet<Arc<str>>,
    declared: HashMap<Key, Vec<Arc<Holder>>>,
    /// Only what the object does not also declare.
    recorded: HashMap<Key, Vec<Arc<Holder>>>,
}

struct Holder {
    name: Arc<str>,
    created: Timestamp,
    deadline: Option<Timestamp>,
    /// Why it does not declare all that it has on record.
    lapse: Lapse,
}

#[derive(Clone, Copy)]
enum Lapse {
    NotInSpec,
    Expired,
    Observes,
    Deleted,
    Suspended,
    Blocked(Reason),
    Denied(Reason),
}

impl Lapse {
    fn of<S: Previewable>(object: &ResolvedObject<S>) -> Self {
        match &object.intent {
            Intent::Expire(_) => Self::Expired,
            Intent::Manage(_) => Self::NotInSpec,
            Intent::Observe(_) => Self::Observes,
            Intent::Delete if object.deleted.is_none() => Self::Observes,
            Intent::Delete | Intent::Release => Self::Deleted,
            Intent::Suspend(_) => Self::Suspended,
            Intent::Blocked(problem) => Self::Blocked(problem.reason),
            Intent::Denied(problem) => Self::Denied(problem.reason),
        }
    }

    /// Whether the record alone stops another object from revoking the grant.
    fn keeps_grant(self) -> bool {
        matches!(self, Self::Suspended | Self::Blocked(_))
    }

    fn waits_for_deadline(self) -> bool {
        !matches!(self, Self::NotInSpec | Self::Observes | Self::Deleted)
    }
}

impl fmt::Display for Lapse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotInSpec => f.write_str("NotInSpec"),
            Self::Expired => f.write_str("Expired"),
            Self::Observes => f.write_str("Observe"),
            Self::Deleted => f.write_str("Deleted"),
            Self::Suspended => f.write_str("Suspended"),
            Self::Blocked(reason) | Self::Denied(reason) => write!(f, "{reason}"),
        }
    }
}

/// Adds one controller's objects, once the graph has those of every controller.
pub type Declarer<'a> = Box<dyn FnOnce(&Graph, &mut Declarations) + 'a>;

pub fn declarer<'a, S: Previewable>(
    kinds: &[Arc<dyn Kind<S>>],
    world: &'a World<'a>,
    connections: &'a Connections<'a, ProviderOf<S>>,
    graph: &mut Graph,
) -> Declarer<'a> {
    let mut objects: Vec<_> = read::parsed(kinds, world).map(|(_, object)| object).collect();
    objects.retain(|object| !object.is_released());
    objects.iter().for_each(|object| drop(graph.update(object)));
    Box::new(move |graph, declarations| {
        for object in objects {
            let resolution = graph.resolve(&object);
            if let (Some(target), object) = read::resolved(object, world, connections, resolution) {
                declarations.add(&target, &object);
            }
        }
    })
}

impl Declarations {
    fn add<S: Previewable>(&mut self, target: &S::Target, object: &ResolvedObject<S>) {
        // Otherwise a tenant could have an auditor's credentials read what is outside its limits.
        if !object.takes_part() && !object.has_record() {
            return;
        }
        let Some(ObjectGrants { place, mut declared, mut recorded }) = S::grants_of(target, object) else { return };
        let deadline = object.deadline();
        // Such an object leaves alone a grant that was there before it, so its deadline does not end that one.
        declared.retain(|key| deadline.is_none() || recorded.contains(key));
        recorded.retain(|key| !declared.contains(key));
        let (name, lapse) = (object.id.to_string().into(), Lapse::of(object));
        let holder = Arc::new(Holder { name, created: object.created, deadline, lapse });
        let place = self.0.entry(place).or_default();
        place.providers.insert(object.provider().clone());
        for (keys, holders) in [(declared, &mut place.declared), (recorded, &mut place.recorded)] {
            keys.into_iter().for_each(|key| holders.entry(key).or_default().push(holder.clone()));
        }
    }

    pub fn places(&self) -> impl Iterator<Item = (&str, &Place)> {
        self.0.iter().map(|(name, place)| (name.as_str(), place))
    }

    pub fn at(&self, name: &str) -> Option<&Place> {
        self.0.get(name)
    }
}

impl Place {
    /// Those of the objects that name it.
    pub fn providers(&self) -> impl Iterator<Item = &str> {
        self.providers.iter().map(|name| &**name)
    }
}

impl Attribution {
    /// `places` are all the names of the place that holds the grant.
    pub fn of(places: &[&Place], grant: &Key) -> Self {
        Self::of_parts(places, grant, None, grant)
    }

    /// For a grant that an object declares only if it has both `grant` and `scope`, and that it records as `record`.
    pub fn of_parts(places: &[&Place], grant: &Key, scope: Option<&Key>, record: &Key) -> Self {
        let declaring = |key| places.iter().filter_map(move |place| place.declared.get(key)).flatten();
        let has_scope =
            |holder: &&Arc<Holder>| scope.is_none_or(|key| declaring(key).any(|it| Arc::ptr_eq(it, holder)));
        let declarers: Vec<_> = declaring(grant).filter(has_scope).collect();
        let recorders = places.iter().filter_map(|place| place.recorded.get(record)).flatten();
        let recorders: Vec<_> = recorders.filter(|it| !declarers.iter().any(|other| Arc::ptr_eq(it, other))).collect();
        let keepers = declarers.iter().chain(recorders.iter().filter(|it| it.lapse.keeps_grant()));
        let until = match keepers.clone().next() {
            Some(_) => keepers.map(|it| it.deadline).reduce(|one, other| Some(one?.max(other?))).flatten(),
            // Nothing keeps it, so the first deadline on record revokes it, unless it is being revoked already.
            None => recorders.iter().filter(|it| it.lapse.waits_for_deadline()).filter_map(|it| it.deadline).min(),
        };
        Self {
            state: if declarers.is_empty() { Standing::Undeclared } else { Standing::Declared },
            declared_by: declarers.iter().map(|it| it.name.clone()).collect(),
            recorded_by: recorders.iter().map(|it| format!("{} ({})", it.name, it.lapse)).collect(),
            since: declarers.iter().map(|it| it.created).min(),
            until,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grant_lasts_until_the_last_object_that_keeps_it_lets_go() {
        let (invalid, refused) = (Lapse::Blocked(Reason::InvalidSpec), Lapse::Denied(Reason::NotPermitted));
        let time = |second: i64| Timestamp::from_second(second).unwrap();
        let holder = |(lapse, deadline): (Lapse, Option<i64>)| {
            Arc::new(Holder { name: "one".into(), created: time(0), deadline: deadline.map(time), lapse })
        };
        for (why, declarers, recorders, until) in [
            ("the later deadline counts", vec![Some(5), Some(9)], vec![], Some(9)),
            ("standing access outlasts a deadline", vec![Some(5), None], vec![], None),
            ("a broken spec keeps its grant", vec![Some(5)], vec![(invalid, None)], None),
            ("a refused object keeps nothing", vec![Some(5)], vec![(refused, None)], Some(5)),
            ("an overdue grant shows when it was due", vec![], vec![(Lapse::Expired, Some(1))], Some(1)),
            ("a deleted object does not wait", vec![], vec![(Lapse::Deleted, Some(9))], None),
            ("nobody revokes what a refused object left", vec![], vec![(refused, None)], None),
        ] {
            let key = Key::new(["grant"]);
            let declarers = declarers.into_iter().map(|deadline| holder((Lapse::NotInSpec, deadline))).collect();
            let place = Place {
                providers: BTreeSet::new(),
                declared: [(key.clone(), declarers)].into(),
                recorded: [(key.clone(), recorders.into_iter().map(holder).collect())].into(),
            };
            assert_eq!(Attribution::of(&[&place], &key).until, until.map(time), "{why}");
        }
    }
}
