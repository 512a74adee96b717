//! The objects of one controller, grouped by target, and kept from ever going back in time.

mod passes;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    hash::{BuildHasherDefault, DefaultHasher},
    mem,
    sync::Arc,
    time::Duration,
};

use tokio::{sync::watch, time::Instant};

use super::{
    by_provider::ByProvider,
    deadlines::Deadlines,
    engine::Engine,
    kinds::{Hidden, KindState, KindView, Listing},
    members::Members,
    namespaces::Namespaces,
    priority::Priority,
    providers::Providers,
    references::References,
    schedule::{Cause, Tenant},
    secrets::{SecretEvent, SecretIndex},
    target_state::TargetState,
    targets::{TargetId, Targets},
};
use crate::{
    engine::{
        kind::{Kind, ProviderOf},
        kube::{Cluster, TenantSecrets, Uid},
        plan::{ChangedKeys, Eligibility, Object, Obstacle, ResolvedObject},
        strategy::Strategy,
    },
    metrics::{Counted, METRICS},
};

/// At the start, the kinds get this long to be listed together. That saves a pass with some of them out of view.
const FIRST_LISTINGS: Duration = Duration::from_secs(2);

pub struct Index<S: Strategy> {
    // With a fixed hasher, a simulated history runs the same way each time.
    slots: HashMap<Uid, Box<Slot<S>>, BuildHasherDefault<DefaultHasher>>,
    kinds: Vec<KindView<S>>,
    targets: Targets<S>,
    providers: Providers<ProviderOf<S>>,
    namespaces: Arc<Namespaces>,
    members: Members,
    by_provider: ByProvider,
    pub secrets: SecretIndex,
    references: Arc<References>,
    /// The objects whose claims are not all known until a referent's kind is listed, each with that kind.
    awaiting_listing: BTreeMap<Uid, &'static str>,
    /// The deleted objects that wait for one with no target to get one.
    awaiting_heir: BTreeSet<Uid>,
    pub deadlines: Deadlines,
    cluster: Arc<dyn Cluster>,
    /// Until when a write of the process before this one may land.
    settled_at: Instant,
    pass_budget: usize,
}

struct Slot<S: Strategy> {
    object: ResolvedObject<S>,
    kind: usize,
    /// `None` once the object is released.
    target: Option<TargetId>,
    /// The API server has at least this version, so anything older from the watch is history.
    floor: u64,
    /// Whether no pass has seen it yet, so that its record is another process's work.
    is_inherited: bool,
    unready_since: Option<Instant>,
    _counted: Counted,
}

/// What one pass works from.
pub struct View<S: Strategy> {
    pub target: Option<S::Target>,
    pub objects: Vec<ResolvedObject<S>>,
    pub changed_keys: Option<ChangedKeys>,
    /// Of all members, whether or not they are in view.
    pub size: usize,
    pub hidden: Option<Hidden>,
    pub providers: Providers<ProviderOf<S>>,
    pub secrets: TenantSecrets,
    pub state: Box<TargetState<ProviderOf<S>>>,
    pub priority: watch::Receiver<Priority>,
}

impl<S: Strategy> Index<S> {
    pub fn new(kinds: &[Arc<dyn Kind<S>>], mut targets: Targets<S>, engine: &Engine) -> Self {
        for kind in kinds.iter().filter(|kind| kind.info().can_expire) {
            // So that the series exists before the first grant is overdue.
            METRICS.count_overdue(kind.names().kind, 0);
        }
        let listing =
            |kind: &Arc<dyn Kind<S>>| KindView { kind: kind.clone(), state: KindState::Listing(Listing::default()) };
        targets.hold_until(Some(Instant::now() + FIRST_LISTINGS));
        let (slots, providers, members, by_provider, awaiting_listing, awaiting_heir) = Default::default();
        let kinds = kinds.iter().map(listing).collect();
        Self {
            slots,
            kinds,
            targets,
            providers,
            namespaces: engine.namespaces.clone(),
            members,
            by_provider,
            secrets: SecretIndex::new(engine.cluster.clone()),
            references: engine.references.clone(),
            awaiting_listing,
            awaiting_heir,
            deadlines: Deadlines::default(),
            cluster: engine.cluster.clone(),
            settled_at: engine.started + engine.settings.settling_time,
            pass_budget: engine.settings.pass_budget,
        }
    }

    pub fn begin_listing(&mut self, kind: usize) {
        let mut listing = match mem::replace(&mut self.kinds[kind].state, KindState::Synced) {
            KindState::Listing(unfinished) => unfinished,
            _ => Listing::default(),
        };
        for (uid, slot) in self.slots.iter_mut().filter(|(_, slot)| slot.kind == kind) {
            listing.changed.extend(slot.is_behind().then(|| uid.clone()));
            // A listing is at least as new as every write before it, even after the cluster was restored.
            slot.floor = 0;
            listing.unconfirmed.insert(uid.clone());
        }
        self.kinds[kind].state = KindState::Listing(listing);
        self.share_visibility(kind);
    }

    fn share_visibility(&self, kind: usize) {
        let KindView { kind, state } = &self.kinds[kind];
        self.references.set_visibility(kind.names().kind, state.visibility());
    }

    pub fn end_listing(&mut self, kind: usize, state: KindState) {
        if let KindState::Listing(Listing { unconfirmed, changed }) = mem::replace(&mut self.kinds[kind].state, state) {
            unconfirmed.iter().for_each(|uid| self.remove(uid));
            changed.iter().for_each(|uid| self.mark_dirty(uid, Cause::Surroundings));
        }
        self.share_visibility(kind);
        if !self.kinds.iter().any(|view| matches!(view.state, KindState::Listing(_))) {
            self.targets.hold_until(None);
        }
        self.targets.repeat_partial_passes();
    }

    /// Forgets the objects of a kind that is no longer watched.
    pub fn stop_kind(&mut self, kind: usize, state: KindState) {
        self.begin_listing(kind);
        self.end_listing(kind, state);
    }

    pub fn watched(&mut self, kind: usize, object: Object<S>) {
        let uid = object.id.uid.clone();
        if let KindState::Listing(listing) = &mut self.kinds[kind].state {
            listing.unconfirmed.remove(&uid);
        }
        let cause = match self.slots.get(&uid) {
            Some(slot) if object.version < slot.floor => return,
            Some(slot) if object.version == slot.object.version && !slot.is_behind() => return,
            Some(slot) if object.generation != slot.object.generation => Some(Cause::Edited),
            Some(slot) => (slot.is_behind() || slot.object.differs_from(&object)).then_some(Cause::Touched),
            None => Some(Cause::Created),
        };
        self.upsert(kind, Arc::new(object));
        cause.into_iter().for_each(|cause| self.mark_dirty(&uid, cause));
    }

    /// Takes in the result of our own write, which the watch may deliver sooner or much later.
    pub fn wrote(&mut self, object: Arc<Object<S>>, by: TargetId) {
        let uid = object.id.uid.clone();
        let Some(slot) = self.slots.get_mut(&uid) else { return };
        // Removing the last finalizer answers with the old version, which the watch must not bring back.
        slot.floor = slot.floor.max(object.version + u64::from(object.is_released()));
        if slot.object.version > object.version {
            return;
        }
        let kind = slot.kind;
        match self.upsert(kind, object).filter(|id| *id == by).and_then(|id| self.targets.get_mut(id)) {
            Some(entry) => entry.schedule.forget_echo(&uid),
            None => self.mark_dirty(&uid, Cause::Surroundings),
        }
    }

    /// Sets an object aside until the watch has delivered `version`. Taking it from a direct read instead could show
    /// one object's deletion before the creation of the object that replaces it.
    pub fn await_version(&mut self, uid: &Uid, version: u64) {
        let Some(slot) = self.slots.get_mut(uid) else { return };
        slot.floor = slot.floor.max(version);
        if !slot.is_behind() {
            self.mark_dirty(uid, Cause::Touched);
        }
    }

    /// A read has shown that `version` is the newest after all.
    pub fn stop_waiting(&mut self, uid: &Uid, version: u64) -> Eligibility {
        let Some(slot) = self.slots.get_mut(uid).filter(|slot| slot.object.version == version) else {
            return Eligibility::Stale;
        };
        slot.floor = version;
        slot.eligibility(&self.kinds, &self.secrets)
    }

    pub fn remove(&mut self, uid: &Uid) {
        let Some(Slot { target, object, .. }) = self.take(uid) else { return };
        if let Some(id) = target {
            if let Some(target) = object.status.target.as_deref().filter(|_| !object.has_finalizer()) {
                let object = &object.id;
                tracing::warn!(%object, target, "deleted without its finalizer; what it held is left behind");
            }
            self.references.remove(&object.id);
            self.deadlines.remove(&object);
            self.secrets.set_use(&object.id, false);
            self.member_changed(id);
            self.note_awaited_listing(uid, None);
            self.targets.leave(id, uid);
        }
    }

    /// For objects whose referents or referrers have changed, or whose deadlines have passed.
    pub fn resolve_again(&mut self, objects: BTreeSet<Uid>) {
        for uid in objects {
            if let Some(slot) = self.slots.get(&uid) {
                self.upsert(slot.kind, slot.object.object.clone());
            }
        }
    }

    pub fn providers_changed(&mut self, providers: Providers<ProviderOf<S>>) {
        let affected = self.by_provider.with_providers(|name| !providers.agrees_with(&self.providers, name));
        self.providers = providers;
        self.surroundings_changed(affected);
    }

    pub fn namespaces_changed(&mut self, names: &BTreeSet<Arc<str>>) {
        self.surroundings_changed(self.by_provider.in_namespaces(names));
    }

    fn surroundings_changed(&mut self, affected: Vec<Uid>) {
        for uid in affected {
            let Some(slot) = self.slots.get(&uid) else { continue };
            self.upsert(slot.kind, slot.object.object.clone());
            self.mark_dirty(&uid, Cause::Surroundings);
        }
    }

    pub fn secrets_changed(&mut self, event: SecretEvent) {
        let only = event.name().cloned();
        for uid in self.secrets.apply(event) {
            let Some(Slot { object, target: Some(id), .. }) = self.slots.get(&uid).map(Box::as_ref) else { continue };
            if only.as_deref().is_none_or(|only| object.secret_names().any(|name| name == only)) {
                // The object may be Ready, but a new password is an edit all the same.
                let priority = Priority::of(object).min(Priority::Edit);
                self.targets.mark_dirty(*id, &uid, Cause::Surroundings, priority, Tenant::of(object));
            }
        }
    }

    fn member_changed(&mut self, id: TargetId) {
        if !self.awaiting_heir.is_empty() && self.targets.get(id).is_some_and(|entry| entry.target.is_none()) {
            mem::take(&mut self.awaiting_heir).iter().for_each(|uid| self.mark_dirty(uid, Cause::Surroundings));
        }
    }

    fn note_awaited_listing(&mut self, uid: &Uid, kind: Option<&'static str>) {
        match kind {
            Some(kind) => _ = self.awaiting_listing.insert(uid.clone(), kind),
            None if self.awaiting_listing.remove(uid).is_some() && self.awaiting_listing.is_empty() => {
                self.targets.repeat_partial_passes();
            }
            None => {}
        }
    }

    /// Returns the target that it is now a member of.
    fn upsert(&mut self, kind: usize, object: Arc<Object<S>>) -> Option<TargetId> {
        let uid = object.id.uid.clone();
        let provider = self.providers.spec(object.provider());
        let labels = object.id.namespace.as_ref().and_then(|namespace| self.namespaces.labels(namespace));
        let resolution = self.references.update(&object);
        // Any change can bring this to light, even our own write, before the inbox has its turn.
        let resolves_anew = self.slots.get(&uid).is_some_and(|slot| slot.object.resolution != resolution);
        let awaited = resolution.as_ref().and_then(|resolution| {
            let mut unlisted = resolution.with(Obstacle::Listing);
            unlisted.find(|link| link.value.is_none() || object.is_changed()).map(|link| link.reference.kind)
        });
        let now = self.cluster.now();
        let (target, object) = ResolvedObject::resolve(object, provider, labels.as_deref(), resolution, now);
        let old = self.take(&uid);
        let has_moved_on =
            old.as_ref().is_some_and(|old| self.deadlines.remove(&old.object) && object.has_moved_on_from(&old.object));
        self.deadlines.insert(&object, now);
        self.secrets.set_use(&object.id, object.secret_names().next().is_some());
        let old = old.map(|slot| (slot.target, slot.floor, slot.is_inherited, slot.unready_since));
        let (old_target, floor, is_inherited, mut unready_since) = old.unwrap_or((None, 0, true, None));
        let name = object.id.names.kind;
        if !object.is_at_rest() {
            unready_since.get_or_insert_with(Instant::now);
        } else if let Some(since) = unready_since.take() {
            METRICS.time_to_ready.get_or_create(&[("kind", name)]).observe(since.elapsed().as_secs_f64());
        }
        let target = (!object.is_released()).then(|| self.targets.join(target, &uid, kind));
        old_target.filter(|old| Some(*old) != target).into_iter().for_each(|old| self.targets.leave(old, &uid));
        let _counted = METRICS.count(name, &object.status.common);
        self.put(Slot { object, kind, target, floor, is_inherited, unready_since, _counted });
        self.note_awaited_listing(&uid, awaited);
        old_target.into_iter().for_each(|old| self.member_changed(old));
        if resolves_anew || has_moved_on {
            self.mark_dirty(&uid, Cause::Surroundings);
        }
        target
    }

    fn put(&mut self, slot: Slot<S>) {
        self.by_provider.insert(&slot.object);
        slot.target.into_iter().for_each(|id| self.members.insert(id, &slot.object));
        self.slots.insert(slot.object.id.uid.clone(), Box::new(slot));
    }

    fn take(&mut self, uid: &Uid) -> Option<Slot<S>> {
        let slot = self.slots.remove(uid)?;
        self.by_provider.remove(&slot.object);
        slot.target.into_iter().for_each(|id| self.members.remove(id, &slot.object));
        Some(*slot)
    }

    fn mark_dirty(&mut self, uid: &Uid, cause: Cause) {
        let Some(Slot { object, kind, target: Some(id), .. }) = self.slots.get(uid).map(Box::as_ref) else { return };
        match &mut self.kinds[*kind].state {
            KindState::Listing(listing) => _ = listing.changed.insert(uid.clone()),
            _ => self.targets.mark_dirty(*id, uid, cause, Priority::of(object), Tenant::of(object)),
        }
    }
}

impl<S: Strategy> Slot<S> {
    fn is_behind(&self) -> bool {
        self.object.version < self.floor
    }

    fn eligibility(&self, kinds: &[KindView<S>], secrets: &SecretIndex) -> Eligibility {
        let is_listing =
            matches!(kinds[self.kind].state, KindState::Listing(_)) || secrets.is_awaited_by(&self.object.id);
        if self.is_behind() || is_listing { Eligibility::Stale } else { self.object.eligibility }
    }
}
