//! Gives each kind its own queue and workers.

use std::{
    collections::{BTreeMap, HashMap},
    panic::AssertUnwindSafe,
    pin::pin,
    sync::Arc,
    time::Duration,
};

use futures::{FutureExt, Stream, StreamExt, stream};
use parking_lot::Mutex;
use tokio::task::JoinSet;
use tracing::Instrument;

use super::{
    event_targets::objects_of,
    hints::Hints,
    object::{intervals, reconcile_object},
    queue::{Priority, Queue},
};
use crate::{
    api::{Fingerprint, Kind},
    aws::{CloudTrailEvent, on_behalf_of},
    cluster::{Cluster, Object, ObjectKey, Wake},
    plan::Halt,
    reconcile::{Context, Reconciler, Request, Requeue, RetryState},
    telemetry::metrics::METRICS,
};

/// Within the 30 s that Kubernetes gives a pod by default, and above the deadline of one call.
const LONGEST_DRAIN: Duration = Duration::from_secs(25);
/// A reconcile of a shared key or bucket visits every user. So it waits this long for each, to take more new users in
/// one pass, and a new user then costs the same however many there are.
const BATCH_WAIT_PER_USER: Duration = Duration::from_millis(2);

/// Runs until `stop`, then waits for the reconciles under way and says whether they all ended. The store must be complete.
pub async fn run(
    reconciler_of: fn(Kind) -> &'static dyn Reconciler,
    context: Arc<Context>,
    cluster: Arc<Cluster>,
    concurrency: u16,
    events: impl Stream<Item = CloudTrailEvent>,
    stop: impl Future<Output = ()>,
) -> bool {
    let mut wakes = cluster.subscribe();
    let mut controllers = BTreeMap::new();
    for kind in Kind::ALL {
        METRICS.max_workers.with_label_values(&[&kind.name().to_lowercase()]).set(concurrency.into());
        let (context, cluster, queue) = (context.clone(), cluster.clone(), Queue::new(concurrency.into()));
        let (reconciler, hints, remembered) =
            (reconciler_of(kind), Hints::new(context.options.window), Mutex::default());
        controllers.insert(kind, Arc::new(Controller { reconciler, context, cluster, queue, hints, remembered }));
    }
    let schedule = |key: ObjectKey, priority, wait| {
        let account_region = context.store.account_region(&key);
        if let Some(controller) = controllers.get(&key.kind) {
            controller.queue.schedule(key, account_region, priority, wait);
        }
    };

    // After a restart, what is unfinished goes first, with whatever it waits for. The rest is spread out.
    for object in context.store.all() {
        if !object.status().is_ready_at(object.generation) || object.deleted.is_some() {
            let keys = object.uses().iter().chain([&object.key]);
            keys.for_each(|key| schedule(key.clone(), Priority::FollowUp, Duration::ZERO));
        } else {
            schedule(object.key.clone(), Priority::Routine, intervals(&Request::new(&context, &object)).first_check());
        }
    }

    let mut due = stream::select_all(controllers.values().map(|controller| {
        Box::pin(
            stream::repeat(controller).then(async |controller| (controller.clone(), controller.queue.next().await)),
        )
    }));
    let (mut stop, mut events, mut running) = (pin!(stop), pin!(events.fuse()), JoinSet::new());
    loop {
        tokio::select! {
            biased;
            () = &mut stop => break,
            Some(_) = running.join_next() => {}
            Some(wake) = wakes.recv() => {
                let (priority, wait) = urgency(&wake, &context);
                schedule(wake.key, priority, wait);
            }
            Some(event) = events.next() => {
                let keys = objects_of(&event, &context.store);
                METRICS.events.with_label_values(&[if keys.is_empty() { "Unmanaged" } else { "Checked" }]).inc();
                for (controller, key) in keys.into_iter().filter_map(|key| Some((controllers.get(&key.kind)?, key))) {
                    controller.note_event(key, &event);
                }
            }
            Some((controller, key)) = due.next() => {
                let span =
                    tracing::info_span!("object", kind = key.kind.name(), namespace = &*key.namespace, name = &*key.name);
                running.spawn(async move { controller.work(key).await }.instrument(span));
            }
        }
    }
    tokio::time::timeout(LONGEST_DRAIN, running.join_all()).await.is_ok()
}

fn urgency(wake: &Wake, context: &Context) -> (Priority, Duration) {
    let (store, window, now) = (&context.store, context.options.window, (context.clock)());
    let is_new =
        |object: &Object| object.generation <= 1 && object.deleted.is_none() && window.covers(object.created, now);
    match (store.get(&wake.key), &wake.cause) {
        (Some(woken), _) if woken.is_unseen() => (Priority::Creation, Duration::ZERO),
        (_, Some(cause)) if is_new(cause) => {
            let users = store.count_users(&wake.key).try_into().unwrap_or(u32::MAX);
            (Priority::FollowUp, (BATCH_WAIT_PER_USER * users).min(window.moment()))
        }
        // This is how an old key or bucket answers its new users.
        (Some(woken), Some(_)) if is_new(&woken) => (Priority::FollowUp, Duration::ZERO),
        _ => (Priority::Edit, Duration::ZERO),
    }
}

/// What an object's last reconcile has left for the next.
struct Remembered {
    uid: String,
    revision: Fingerprint,
    retry_state: RetryState,
}

struct Controller {
    reconciler: &'static dyn Reconciler,
    context: Arc<Context>,
    cluster: Arc<Cluster>,
    queue: Queue,
    hints: Hints,
    /// Boxed, since up to three in four of a map's slots are empty.
    remembered: Mutex<HashMap<ObjectKey, Box<Remembered>>>,
}

impl Controller {
    fn note_event(&self, key: ObjectKey, event: &CloudTrailEvent) {
        let setting = self.reconciler.setting_changed_by(&event.name);
        // A reconcile that is under way schedules the check when it ends.
        if self.hints.note_event(&key, setting, event, (self.context.clock)()) && !self.queue.is_running(&key) {
            self.schedule_recheck(key);
        }
    }

    fn schedule_recheck(&self, key: ObjectKey) {
        if let Some((priority, wait)) = self.hints.next_check(&key) {
            let account_region = self.context.store.account_region(&key);
            self.queue.schedule(key, account_region, priority, wait);
        }
    }

    async fn work(&self, key: ObjectKey) {
        let label = key.kind.name().to_lowercase();
        let active = METRICS.active_workers.with_label_values(&[&label]);
        let timer = METRICS.reconcile_time.with_label_values(&[&label]).start_timer();
        active.inc();
        let reconcile = on_behalf_of(key.kind.name(), &key.namespace, &key.name, self.reconcile(&key));
        // A defect that one object runs into must not stop the others.
        let reconciled = AssertUnwindSafe(reconcile).catch_unwind().await.unwrap_or_else(|_| {
            METRICS.reconcile_panics.with_label_values(&[&label]).inc();
            Err(Halt::Again)
        });
        active.dec();
        timer.observe_duration();

        let window = self.context.options.window;
        let retry = |after| {
            let is_early = after <= window.backoff(window.moment());
            Some((if is_early { Priority::FollowUp } else { Priority::Retry }, after))
        };
        let (result, next) = match reconciled {
            Ok(Some(next)) if !next.is_stored => ("error", retry(next.after)),
            Ok(Some(next)) if !next.is_routine => ("requeue_after", retry(next.after)),
            Ok(next) => ("success", next.map(|next| (Priority::Routine, next.after))),
            Err(_) => ("error", Some((Priority::Retry, window.backoff(Duration::from_secs(1))))),
        };
        METRICS.reconcile_errors.with_label_values(&[&label]).inc_by(u64::from(result == "error"));
        METRICS.reconciles.with_label_values(&[&label, result]).inc();
        let account_region = self.context.store.account_region(&key);
        self.queue.finish(key.clone(), account_region, next);
        self.schedule_recheck(key);
    }

    async fn reconcile(&self, key: &ObjectKey) -> Result<Option<Requeue>, Halt> {
        let (earlier, reported) = (self.remembered.lock().remove(key), self.hints.note_check(key));
        let Some(object) = self.context.store.get(key) else { return Ok(None) };
        let request = Request::new(&self.context, &object);
        // The cluster wakes a namespace's objects once it can read it again.
        if !self.reconciler.serves(&request) || !self.cluster.can_read(&key.namespace) {
            return Ok(None);
        }
        let (uid, revision) = (object.uid.clone(), object.revision());
        let earlier = earlier.filter(|earlier| earlier.uid == uid);
        let is_edited = earlier.as_ref().is_some_and(|earlier| earlier.revision != revision);
        let mut retry_state = earlier.map(|earlier| earlier.retry_state).unwrap_or_default();
        // An edit, an annotation and an event each ask for a look at everything.
        if is_edited || reported.is_some() {
            retry_state.recent_reads = Default::default();
        }
        retry_state.attribution.extend(reported.unwrap_or_default());
        let next = reconcile_object(self.reconciler, &request, &self.cluster, retry_state).await?;
        let Some((retry_state, requeue)) = next else { return Ok(None) };
        self.remembered.lock().insert(key.clone(), Box::new(Remembered { uid, revision, retry_state }));
        Ok(Some(requeue))
    }
}
