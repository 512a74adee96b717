//! The objects of one model, grouped by target, and kept from ever going back in time.

use std::{
    collections::{self, BTreeSet},
    hash::{BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use tokio::{sync::Notify, time::Instant};

use super::{
    claimant::{Claimant, Turn},
    cluster::Uid,
    contract::ProviderOf,
    focus::{self, Focus},
    mirror::Snapshot,
    object::Object,
    plan::Model,
    providers::ProviderView,
    tenant_secrets::TenantSecrets,
};
use crate::{
    api::Labels,
    metrics::{Counted, METRICS},
};

// With a fixed hasher, a simulated history runs the same way each time.
type HashMap<K, V> = collections::HashMap<K, V, BuildHasherDefault<DefaultHasher>>;
type HashSet<K> = collections::HashSet<K, BuildHasherDefault<DefaultHasher>>;

/// `None` gathers the objects whose target cannot be told.
pub type LaneId<M> = Option<<M as Model>::Target>;

pub struct Index<M: Model> {
    slots: HashMap<Uid, Slot<M>>,
    lanes: HashMap<LaneId<M>, Lane>,
    /// Lanes that still need a task.
    opened: Vec<(LaneId<M>, Arc<Notify>)>,
    /// For each kind that is being listed, the objects that the listing has yet to confirm.
    listing: HashMap<&'static str, HashSet<Uid>>,
    providers: Snapshot<ProviderView<ProviderOf<M>>>,
    namespaces: Snapshot<Labels>,
    secrets: TenantSecrets,
}

struct Slot<M: Model> {
    claimant: Claimant<M>,
    /// `None` once the object is released.
    lane: Option<LaneId<M>>,
    /// The API server has at least this version, so anything older from the watch is history.
    floor: u64,
    is_quiet: bool,
    unready_since: Option<Instant>,
    _counted: Counted,
}

#[derive(Default)]
struct Lane {
    members: BTreeSet<Uid>,
    /// The objects that have changed since the last pass began, other than by its own writes.
    news: HashSet<Uid>,
    /// The kinds of all members, past and present.
    kinds: BTreeSet<&'static str>,
    wake: Arc<Notify>,
}

/// What one pass works from.
pub struct View<M: Model> {
    pub claimants: Vec<Claimant<M>>,
    pub focus: Option<Focus>,
    pub providers: Snapshot<ProviderView<ProviderOf<M>>>,
    pub secrets: TenantSecrets,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Breadth {
    Everything,
    Changes,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Demand {
    /// A watch is listing, so the claims are not all in view.
    Unsynced,
    Quiet,
    /// Something has changed, but every object is Ready.
    Check,
    Work,
}

impl<M: Model> Index<M> {
    pub fn new(kinds: impl Iterator<Item = &'static str>) -> Self {
        Self {
            slots: HashMap::default(),
            lanes: HashMap::default(),
            opened: Vec::new(),
            listing: kinds.map(|kind| (kind, HashSet::default())).collect(),
            providers: Snapshot::default(),
            namespaces: Snapshot::default(),
            secrets: TenantSecrets::default(),
        }
    }

    pub fn begin_listing(&mut self, kind: &'static str) {
        let mut unconfirmed = HashSet::default();
        for (uid, slot) in self.slots.iter_mut().filter(|(_, slot)| slot.claimant.object.id.names.kind == kind) {
            // A listing is at least as new as every write before it, even after the cluster was restored.
            slot.floor = 0;
            unconfirmed.insert(uid.clone());
        }
        self.listing.insert(kind, unconfirmed);
    }

    pub fn end_listing(&mut self, kind: &str) {
        for uid in self.listing.remove(kind).into_iter().flatten() {
            self.remove(&uid);
        }
        self.lanes.values().for_each(|lane| lane.wake.notify_one());
    }

    pub fn watched(&mut self, object: Object<M>) {
        let uid = object.id.uid.clone();
        self.listing.get_mut(object.id.names.kind).map(|unconfirmed| unconfirmed.remove(&uid));
        let is_news = match self.slots.get(&uid) {
            Some(slot) if object.version < slot.floor => return,
            Some(slot) if object.version == slot.claimant.object.version && !slot.is_behind() => return,
            Some(slot) => slot.is_behind() || slot.claimant.object.differs_from(&object),
            None => true,
        };
        self.place(Arc::new(object));
        if is_news {
            self.announce(&uid);
        }
    }

    /// Takes in the result of our own write, which the watch may deliver sooner or much later.
    pub fn wrote(&mut self, object: Arc<Object<M>>, by: &LaneId<M>) {
        let uid = object.id.uid.clone();
        let Some(slot) = self.slots.get_mut(&uid) else { return };
        // Removing the last finalizer answers with the old version, which the watch must not bring back.
        slot.floor = slot.floor.max(object.version + u64::from(object.is_released()));
        if slot.claimant.object.version > object.version {
            return;
        }
        self.place(object);
        if self.slots.get(&uid).is_some_and(|slot| slot.lane.as_ref() == Some(by)) {
            self.lanes.get_mut(by).map(|lane| lane.news.remove(&uid));
        } else {
            self.announce(&uid);
        }
    }

    /// Sets an object aside until the watch has delivered `version`. Taking it from a direct read instead could show
    /// one object's deletion before the creation of the object that replaces it.
    pub fn await_version(&mut self, uid: &Uid, version: u64) {
        let Some(slot) = self.slots.get_mut(uid) else { return };
        slot.floor = slot.floor.max(version);
        if !slot.is_behind() {
            self.announce(uid);
        }
    }

    pub fn remove(&mut self, uid: &Uid) {
        if let Some(Slot { lane: Some(lane), claimant, .. }) = self.slots.remove(uid) {
            let object = claimant.object;
            if let Some(target) = object.status.target.as_deref().filter(|_| !object.has_finalizer()) {
                tracing::warn!(object = %object.id, target, "deleted without its finalizer; what it held is left behind");
            }
            self.leave(uid, &lane);
        }
    }

    pub fn surroundings_changed(
        &mut self,
        providers: Snapshot<ProviderView<ProviderOf<M>>>,
        namespaces: Snapshot<Labels>,
    ) {
        let affected = self.slots.values().map(|slot| &slot.claimant.object).filter(|object| {
            let (provider, namespace) = (object.provider(), object.id.namespace.as_deref().unwrap_or_default());
            providers.get(provider).map(Arc::as_ptr) != self.providers.get(provider).map(Arc::as_ptr)
                || namespaces.get(namespace) != self.namespaces.get(namespace)
        });
        let affected: Vec<_> = affected.cloned().collect();
        (self.providers, self.namespaces) = (providers, namespaces);
        for object in affected {
            let uid = object.id.uid.clone();
            self.place(object);
            self.announce(&uid);
        }
    }

    pub fn secrets_changed(&mut self, secrets: TenantSecrets) {
        let is_affected = |claimant: &Claimant<M>| {
            let (id, reference) = (&claimant.object.id, claimant.claim().and_then(M::secret));
            reference.is_some_and(|reference| secrets.version(id, reference) != self.secrets.version(id, reference))
        };
        let affected = self.slots.iter().filter(|(_, slot)| is_affected(&slot.claimant));
        let affected: Vec<_> = affected.map(|(uid, _)| uid.clone()).collect();
        self.secrets = secrets;
        affected.iter().for_each(|uid| self.announce(uid));
    }

    pub fn demand(&self, id: &LaneId<M>) -> Demand {
        let is_busy = |uid| self.slots.get(uid).is_some_and(|slot| slot.unready_since.is_some());
        match self.lanes.get(id) {
            _ if !self.listing.is_empty() => Demand::Unsynced,
            Some(lane) if lane.news.is_empty() => Demand::Quiet,
            Some(lane) if !lane.members.is_empty() && !lane.news.iter().chain(&lane.members).any(is_busy) => {
                Demand::Check
            }
            _ => Demand::Work,
        }
    }

    /// `None` while the claims are not all in view.
    pub fn begin_pass(&mut self, id: &LaneId<M>, breadth: Breadth) -> Option<View<M>> {
        let lane = self.lanes.get_mut(id).filter(|_| self.listing.is_empty())?;
        let news = std::mem::take(&mut lane.news);
        let slots: Vec<_> = lane.members.iter().filter_map(|uid| Some((uid, self.slots.get(uid)?))).collect();
        let is_quiet = |(uid, slot): &(&Uid, &Slot<M>)| slot.is_quiet && !news.contains(*uid);
        let members: Vec<_> = slots.iter().map(|each| (&each.1.claimant, is_quiet(each))).collect();
        let (places, focus) = (breadth == Breadth::Changes).then(|| focus::narrow(&members)).flatten().unzip();
        let places = places.unwrap_or_else(|| (0..slots.len()).collect());
        let claimant = |slot: &Slot<M>| Claimant {
            turn: if slot.is_behind() { Turn::Stale } else { slot.claimant.turn },
            ..slot.claimant.clone()
        };
        let claimants = places.into_iter().map(|place| claimant(slots[place].1)).collect();
        Some(View { claimants, focus, providers: self.providers.clone(), secrets: self.secrets.clone() })
    }

    pub fn has_only_known(&self, id: &LaneId<M>, kind: &str) -> bool {
        self.lanes.get(id).is_some_and(|lane| lane.kinds.iter().all(|it| *it == kind))
    }

    /// Whether an object of interest may have changed since the lane's pass began.
    pub fn has_unseen(&self, id: &LaneId<M>, of_interest: impl Fn(&Claimant<M>) -> bool) -> bool {
        let news = self.lanes.get(id).into_iter().flat_map(|lane| &lane.news);
        !self.listing.is_empty() || news.filter_map(|uid| self.slots.get(uid)).any(|slot| of_interest(&slot.claimant))
    }

    /// Ends a lane that has no objects left.
    pub fn close_if_empty(&mut self, id: &LaneId<M>) -> bool {
        let is_empty = self.lanes.get(id).is_none_or(|lane| lane.members.is_empty());
        if is_empty {
            self.lanes.remove(id);
        }
        is_empty
    }

    pub fn take_opened(&mut self) -> Vec<(LaneId<M>, Arc<Notify>)> {
        std::mem::take(&mut self.opened)
    }

    fn place(&mut self, object: Arc<Object<M>>) {
        let uid = object.id.uid.clone();
        let provider = self.providers.get(object.provider()).map(|view| &view.spec);
        let labels = object.id.namespace.as_ref().and_then(|namespace| self.namespaces.get(namespace));
        let (target, claimant) = Claimant::resolve(object, provider, labels.map(Arc::as_ref));
        let lane = (!claimant.object.is_released()).then_some(target);
        let old = self.slots.remove(&uid).map(|slot| (slot.lane, slot.floor, slot.unready_since));
        let (old_lane, floor, mut unready_since) = old.unwrap_or_default();
        let (object, kind) = (&claimant.object, claimant.object.id.names.kind);
        if !object.is_at_rest() {
            unready_since.get_or_insert_with(Instant::now);
        } else if let Some(since) = unready_since.take() {
            METRICS.time_to_ready.get_or_create(&[("kind", kind)]).observe(since.elapsed().as_secs_f64());
        }
        let _counted = METRICS.count(kind, &object.status.progression);
        if old_lane != lane {
            old_lane.iter().for_each(|old| self.leave(&uid, old));
            lane.iter().for_each(|new| self.join(&uid, kind, new));
        }
        let is_quiet = focus::is_quiet(&claimant);
        self.slots.insert(uid, Slot { claimant, lane, floor, is_quiet, unready_since, _counted });
    }

    fn join(&mut self, uid: &Uid, kind: &'static str, id: &LaneId<M>) {
        let lane = self.lanes.entry(id.clone()).or_insert_with(|| {
            let lane = Lane::default();
            self.opened.push((id.clone(), lane.wake.clone()));
            lane
        });
        lane.members.insert(uid.clone());
        lane.kinds.insert(kind);
    }

    /// Those who stay may have been waiting for the one who leaves.
    fn leave(&mut self, uid: &Uid, id: &LaneId<M>) {
        if let Some(lane) = self.lanes.get_mut(id) {
            lane.members.remove(uid);
            lane.news.insert(uid.clone());
            lane.wake.notify_one();
        }
    }

    fn announce(&mut self, uid: &Uid) {
        let id = self.slots.get(uid).and_then(|slot| slot.lane.as_ref());
        if let Some(lane) = id.and_then(|id| self.lanes.get_mut(id)) {
            lane.news.insert(uid.clone());
            lane.wake.notify_one();
        }
    }
}

impl<M: Model> Slot<M> {
    fn is_behind(&self) -> bool {
        self.claimant.object.version < self.floor
    }
}
