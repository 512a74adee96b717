//! Feeds one index from its watches, and runs a pass when the queue says so.

use std::{convert::Infallible, sync::Arc};

use futures::{
    FutureExt,
    future::{BoxFuture, join_all},
};
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};
use tracing::Instrument;

use super::{
    barrier::WatchBarrier,
    definitions::KindEvent,
    engine::Engine,
    index::Index,
    kinds::KindState,
    pass::{Controller, Pass},
    priority::CURRENT,
    providers::Providers,
    queue::Worker,
    secrets::SecretWatches,
    targets::Targets,
    workers::Runner,
};
use crate::{
    engine::{
        kind::{Kind, ProviderOf},
        kube::{Cache, Watched},
        plan::Object,
        strategy::Strategy,
    },
    metrics::METRICS,
};

pub fn new<S: Strategy>(engine: &Arc<Engine>, number: usize, kinds: &[Arc<dyn Kind<S>>]) -> Arc<Controller<S>> {
    Arc::new(Controller {
        engine: engine.clone(),
        kinds: kinds.iter().map(|kind| (kind.clone(), WatchBarrier::new(kind.names()))).collect(),
        index: Mutex::new(Index::new(kinds, Targets::new(number, engine.queue.clone()), engine)),
    })
}

pub async fn follow<S: Strategy>(controller: Arc<Controller<S>>, mut providers: Cache<Providers<ProviderOf<S>>>) {
    let controller = &*controller;
    let inbox = controller.engine.references.inbox(controller.kinds.iter().map(|(kind, _)| kind.names().kind));
    // An object is resolved against these, so they come before any object.
    let relabelled = controller.engine.namespaces.subscribe().await;
    take_providers(controller, &mut providers).await;
    let surroundings = async {
        loop {
            tokio::select! {
                biased;
                () = providers.changed() => take_providers(controller, &mut providers).await,
                names = relabelled.next() => controller.index.lock().namespaces_changed(&names),
            }
        }
    };
    let references = async {
        loop {
            let objects = inbox.next().await;
            controller.index.lock().resolve_again(objects);
        }
    };
    let secrets = follow_secrets(controller);
    let kinds: Vec<_> = (0..controller.kinds.len()).map(|kind| follow_kind(controller, kind)).collect();
    tokio::join!(biased; surroundings, secrets, references, follow_deadlines(controller), join_all(kinds));
}

async fn follow_deadlines<S: Strategy>(controller: &Controller<S>) -> Infallible {
    let moved = controller.index.lock().deadlines.moved.clone();
    loop {
        let wait = {
            let (mut index, now) = (controller.index.lock(), controller.engine.cluster.now());
            let passed = index.deadlines.passed(now);
            index.resolve_again(passed);
            index.deadlines.wait(now)
        };
        match wait {
            Some(wait) => _ = timeout(wait, moved.notified()).await,
            None => moved.notified().await,
        }
    }
}

async fn take_providers<S: Strategy>(controller: &Controller<S>, providers: &mut Cache<Providers<ProviderOf<S>>>) {
    let providers = providers.synced().await;
    controller.index.lock().providers_changed(providers);
}

async fn follow_secrets<S: Strategy>(controller: &Controller<S>) -> Infallible {
    let (engine, moved) = (&controller.engine, controller.index.lock().secrets.moved.clone());
    let mut watches = SecretWatches::none();
    if engine.settings.read_tenant_secrets && controller.kinds.iter().any(|(kind, _)| kind.info().reads_secrets) {
        watches.start(&*engine.cluster, None);
    }
    loop {
        tokio::select! {
            biased;
            () = moved.notified() => watches.follow_users(&mut controller.index.lock().secrets),
            event = watches.next() => controller.index.lock().secrets_changed(event),
        }
    }
}

async fn follow_kind<S: Strategy>(controller: &Controller<S>, number: usize) -> Infallible {
    let (kind, barrier) = &controller.kinds[number];
    let take_in = |event: KindEvent| {
        // Locked first, so that whoever hears of the event finds it in the index.
        let mut index = controller.index.lock();
        barrier.delivered(&event);
        match event {
            KindEvent::Missing => index.stop_kind(number, KindState::Missing),
            KindEvent::NotServed => index.stop_kind(number, KindState::NotServed),
            KindEvent::Outdated => index.stop_kind(number, KindState::Outdated),
            KindEvent::Watched(Watched::Listing) => index.begin_listing(number),
            KindEvent::Watched(Watched::Listed) => index.end_listing(number, KindState::Synced),
            KindEvent::Watched(Watched::Deleted(document)) => index.remove(&document.metadata.uid),
            KindEvent::Watched(Watched::Applied(document)) => {
                let object = Object::parse(kind, *document);
                if let Some(error) = object.status_error.as_deref() {
                    tracing::error!(object = %object.id, error, "its status cannot be read, so it is left alone");
                }
                index.watched(number, object);
            }
        }
    };
    controller.engine.definitions.follow(&**kind, take_in).await
}

impl<S: Strategy> Runner for Controller<S> {
    fn run(&self, mut worker: Worker) -> BoxFuture<'_, ()> {
        let id = worker.job.target;
        let pass = async move {
            let Some(view) = self.index.lock().begin_pass(id) else { return };
            let kind = view.objects.first().map_or("", |object| object.id.names.kind);
            let (name, priority) =
                (view.target.as_ref().map(|it| Arc::<str>::from(it.to_string())), view.priority.clone());
            let (span, began) = (tracing::info_span!("pass", target = name.as_deref()), Instant::now());
            let pass = Pass::new(self, id, name, view).run(&mut worker);
            let (state, next) = CURRENT.scope(priority, pass).instrument(span).await;
            METRICS.pass_duration.get_or_create(&[("kind", kind)]).observe(began.elapsed().as_secs_f64());
            self.index.lock().end_pass(id, state, next);
        };
        pass.boxed()
    }
}
