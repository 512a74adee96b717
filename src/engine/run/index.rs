//! The objects of one controller, grouped by target, and kept from ever going back in time.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    hash::{BuildHasherDefault, DefaultHasher},
    mem,
    sync::Arc,
    time::Duration,
};

use jiff::Timestamp;
use tokio::{sync::watch, time::Instant};

use super::{
    deadlines::Deadlines,
    engine::Engine,
    heirs::wait_for_possible_heir,
    kinds::{Hidden, KindState, KindView, Listing},
    members::Members,
    namespaces::Namespaces,
    priority::Priority,
    providers::Providers,
    references::References,
    schedule::{Cause, Next, PassScope, Tenant},
    secrets::{SecretEvent, SecretIndex},
    target_state::TargetState,
    targets::{Activity, TargetId, Targets},
    tenants::Tenants,
};
use crate::{
    engine::{
        kind::{Kind, ProviderOf},
        kube::{Cluster, TenantSecrets, Uid},
        plan::{self, ChangedKeys, Eligibility, Object, Obstacle, ResolvedObject},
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
    tenants: Tenants,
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
        let (slots, providers, members, tenants, awaiting_listing, awaiting_heir) = Default::default();
        let kinds = kinds.iter().map(listing).collect();
        Self {
            slots,
            kinds,
            targets,
            providers,
            namespaces: engine.namespaces.clone(),
            members,
            tenants,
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
        let affected = self.tenants.with_providers(|name| !providers.agrees_with(&self.providers, name));
        self.providers = providers;
        self.surroundings_changed(affected);
    }

    pub fn namespaces_changed(&mut self, names: &BTreeSet<Arc<str>>) {
        self.surroundings_changed(self.tenants.in_namespaces(names));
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

    /// `None` if there is nothing to run.
    pub fn begin_pass(&mut self, id: TargetId) -> Option<View<S>> {
        let (now, hidden) = (Instant::now(), self.hidden(id));
        self.targets.dequeue(id);
        let entry = self.targets.get_mut(id)?;
        let Activity::Idle(state) = &mut entry.activity else { return None };
        let mut state = state.take().unwrap_or_default();
        if entry.members.is_empty() {
            self.retire(id, state);
            return None;
        }
        let (mut objects, changed_keys) = self.select(id, &mut state, now)?;
        for object in &mut objects {
            let Some(slot) = self.slots.get_mut(&object.id.uid) else { continue };
            object.eligibility = slot.eligibility(&self.kinds, &self.secrets);
            if mem::take(&mut slot.is_inherited) && now < self.settled_at {
                state.history.inherit(&object.status.claimed, self.settled_at);
            }
        }
        let entry = self.targets.get_mut(id)?;
        let (running, priority) = watch::channel(entry.schedule.when().priority);
        (entry.activity, entry.saw_part) = (Activity::Running(running), hidden.is_some());
        entry.schedule.begin_pass();
        let size = entry.members.len();
        let (target, providers, secrets) = (entry.target.clone(), self.providers.clone(), self.secrets.snapshot());
        for object in &mut objects {
            let unplaced = self.targets.unplaced().filter_map(|uid| self.slots.get(uid)).map(|slot| &slot.object);
            self.awaiting_heir.extend(wait_for_possible_heir(object, unplaced).then(|| object.id.uid.clone()));
        }
        Some(View { target, objects, changed_keys, size, hidden, providers, secrets, state, priority })
    }

    /// The objects of a pass, and its entries unless it covers the whole target.
    fn select(
        &self,
        id: TargetId,
        state: &mut TargetState<ProviderOf<S>>,
        now: Instant,
    ) -> Option<(Vec<ResolvedObject<S>>, Option<ChangedKeys>)> {
        let (entry, to_confirm) = (self.targets.get(id)?, state.take_due_confirmations(now));
        let member = |uid: &Uid| self.slots.get(uid).filter(|slot| slot.target == Some(id)).map(|slot| &slot.object);
        if entry.schedule.scope(now) == PassScope::Changes && !state.needs_full_pass() {
            let can_act = |uid: &Uid| {
                let eligibility = self.slots.get(uid).map(|slot| slot.eligibility(&self.kinds, &self.secrets));
                eligibility == Some(Eligibility::Now) && !state.failed_writes.contains_key(uid)
            };
            // One more than the pass takes on, so that it knows to ask for another.
            let queued = self.members.next_in_queue(id, self.pass_budget + 1, can_act);
            let changing = entry.schedule.dirty().chain(state.failed_writes.keys()).chain(&to_confirm);
            let concerned =
                self.members.concerned(id, changing.chain(self.members.unsettled(id)).chain(queued), member);
            if let Some((keys, objects)) = concerned.and_then(|it| Some((plan::keys_of(it.iter().copied())?, it))) {
                return Some((objects.into_iter().cloned().collect(), Some(keys)));
            }
        }
        let mut all = Vec::with_capacity(entry.members.len());
        all.extend(entry.members.iter().filter_map(member).cloned());
        Some((all, None))
    }

    pub fn end_pass(&mut self, id: TargetId, state: Box<TargetState<ProviderOf<S>>>, next: Next) {
        let Some(entry) = self.targets.get_mut(id) else { return };
        entry.activity = Activity::Idle(Some(state));
        entry.schedule.end_pass(next, Instant::now());
        self.targets.enqueue(id);
    }

    /// An object that arrives just after the last one left still needs to know what was written for that one.
    fn retire(&mut self, id: TargetId, mut state: Box<TargetState<ProviderOf<S>>>) {
        let useful_until = state.history.useful_until().filter(|until| Instant::now() < *until);
        let Some((entry, until)) = self.targets.get_mut(id).zip(useful_until) else { return self.targets.close(id) };
        state.outages.clear();
        entry.activity = Activity::Idle(Some(state));
        entry.schedule.rest_until(until);
        self.targets.enqueue(id);
    }

    pub fn is_missing(&self, kind: usize) -> bool {
        matches!(self.kinds[kind].state, KindState::Missing | KindState::NotServed)
    }

    pub fn has_only_known(&self, id: TargetId, kind: usize) -> bool {
        self.targets.get(id).is_some_and(|entry| entry.sole_kind == Some(kind))
    }

    pub fn has_deadline_by(&self, id: TargetId, time: Timestamp) -> bool {
        self.deadlines.passed(time).iter().any(|uid| self.slots.get(uid).is_some_and(|slot| slot.target == Some(id)))
    }

    /// Whether an object of interest may have changed since the target's pass began.
    pub fn has_unseen(&self, id: TargetId, of_interest: impl Fn(&ResolvedObject<S>) -> bool) -> bool {
        self.targets.get(id).is_none_or(|entry| {
            let mut changed = entry.schedule.dirty().filter_map(|uid| self.slots.get(uid));
            self.hidden(id).is_some() || changed.any(|slot| of_interest(&slot.object))
        })
    }

    fn hidden(&self, id: TargetId) -> Option<Hidden> {
        let target = self.targets.get(id)?.target.as_ref();
        let may_claim_here = |uid: &Uid| {
            let Some(Slot { target: Some(its), object, .. }) = self.slots.get(uid).map(Box::as_ref) else {
                return false;
            };
            let has_none = || self.targets.get(*its).is_some_and(|entry| entry.target.is_none());
            target.is_some_and(|target| *its == id || (has_none() && object.kind.can_name(target)))
        };
        let awaited = || self.awaiting_listing.iter().find(|(uid, _)| may_claim_here(uid));
        Hidden::among(&self.kinds, target).or_else(|| awaited().map(|(_, kind)| Hidden::listing(kind)))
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
        self.tenants.insert(&slot.object);
        slot.target.into_iter().for_each(|id| self.members.insert(id, &slot.object));
        self.slots.insert(slot.object.id.uid.clone(), Box::new(slot));
    }

    fn take(&mut self, uid: &Uid) -> Option<Slot<S>> {
        let slot = self.slots.remove(uid)?;
        self.tenants.remove(&slot.object);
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
