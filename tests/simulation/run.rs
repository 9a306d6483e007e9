//! One seed: faults and edits, then calm, then the final checks.

use std::{
    collections::BTreeSet,
    pin::pin,
    sync::Arc,
    task::{Context, Poll, Waker},
};

use async_trait::async_trait;
use aws_config::SdkConfig;
use jiff::Timestamp;
use kube::api::ObjectMeta;
use parking_lot::Mutex;
use serde_json::json;
use settle::{
    api::{Kind, Status, Tags},
    aws::Sessions,
    cluster::{Event, Object, Raw},
    kinds::kms_key::identity::KeyIdentity,
    plan::{Halt, Window},
    reconcile::{self, Intervals, Journal, ObjectWriter, Options, Outcome, Reconciler, Request, RetryState},
    resource::Managed,
};

use crate::{
    checks::Violation,
    kinds::{Kms, NEXT, Simulated},
    users,
    world::{INTERVAL, Shared, W, Weather, World, unless_crashed},
};

/// Returns what happened in the run.
pub fn simulate(seed: u64, is_traced: bool) -> Result<BTreeSet<&'static str>, Violation> {
    // The engine's jitter draws from this generator.
    fastrand::seed(seed);
    let mut world = World::new(seed, is_traced);
    world.trace(|| format!("key: {}, {:?}", world.is_key, world.weather));
    world.edit_spec();
    if world.rng.bool() {
        world.edit_statements();
    }
    let calm_from = *world.actions.first().unwrap_or(&world.now) + W / 4;
    let options = Options {
        cluster_name: "c".into(),
        window: Window(W),
        resync: INTERVAL,
        default_tags: Tags::new(),
        allow_adoption: true,
        require_account_ref: false,
        namespaces: Vec::new(),
    };
    let mut controller = Controller {
        next_requeue: world.now,
        world: Arc::new(Mutex::new(world)),
        retry_state: RetryState::default(),
        is_gone: false,
        context: Arc::new(reconcile::Context::new(
            options,
            Arc::default(),
            Sessions::new(SdkConfig::builder().build(), W),
        )),
    };

    controller.run_until(calm_from);
    {
        let weather = &mut controller.world.lock().weather;
        *weather = Weather { lag: weather.lag, stale: weather.stale, ..Weather::default() };
    }
    // A lost key is searched for before and after a second is made, and each step may lag by W.
    let settled_from = controller.run_until_quiet(calm_from, calm_from + W * 12);
    let mut world = controller.world.lock();
    world.advance(settled_from + W, false);
    world.check_end(controller.is_gone);
    world.violation.take().map_or_else(|| Ok(world.events.clone()), Err)
}

struct Controller {
    world: Shared,
    retry_state: RetryState,
    next_requeue: Timestamp,
    is_gone: bool,
    context: Arc<reconcile::Context>,
}

impl Controller {
    /// Runs until nothing has been written for longer than the ledger remembers anything.
    fn run_until_quiet(&mut self, mut now: Timestamp, deadline: Timestamp) -> Timestamp {
        let mut quiet_since = now;
        while !self.is_gone && now < quiet_since + W * 4 {
            let noise = self.world.lock().noise;
            // A rejected statement is retried for ever, so its author gives up.
            self.world.lock().withdraw_bad_offers();
            now += W / 2;
            self.run_until(now);
            let mut world = self.world.lock();
            if world.noise != noise {
                quiet_since = now;
            }
            if quiet_since > deadline {
                let detail = format!("{:?}", world.object.status.pending);
                world.fail("at rest it is silent", detail);
            }
            if world.violation.is_some() {
                break;
            }
        }
        now
    }

    fn run_until(&mut self, end: Timestamp) {
        while !self.is_gone {
            {
                let mut world = self.world.lock();
                world.advance(self.next_requeue.min(end), true);
                if world.violation.is_some() || world.now >= end {
                    return;
                }
                world.is_woken = false;
            }
            self.look();
        }
    }

    fn look(&mut self) {
        let (object, offers, is_key) = {
            let mut world = self.world.lock();
            let lags =
                world.previous.generation > 0 && world.strikes("a lagging cache", |weather| weather.lagging_cache);
            // The cache catches up, and that starts another reconcile.
            world.is_woken |= lags;
            world.trace(|| "pass".into());
            (
                if lags { &world.previous } else { &world.object }.clone(),
                world.sources.clone().into_iter().collect(),
                world.is_key,
            )
        };
        let metadata = ObjectMeta { namespace: Some("n".into()), name: Some("o".into()), ..ObjectMeta::default() };
        let raw = Raw { metadata, spec: json!({"tags": object.wishes.tags}), ..Raw::default() };
        let request = Request::new(&self.context, &Arc::new(Object::new(Kind::Bucket, raw)));
        let key = is_key.then(|| KeyIdentity::new(Kms(self.world.clone()), &request.owner(), "uid", None));
        NEXT.set(Some(Simulated { world: self.world.clone(), wishes: object.wishes, offers, key }));
        let intervals = Intervals { window: Window(W), interval: INTERVAL, resync: INTERVAL };
        let retry_state = std::mem::take(&mut self.retry_state);
        let (for_clock, for_events) = (self.world.clone(), self.world.clone());
        let (clock, publish) = (move || for_clock.lock().now, move |event| publish(&for_events, event));
        let outcome = Outcome::new(&object.status, object.generation, retry_state, Window(W), clock, publish);
        let mut journal =
            Journal::new(outcome, object.status, Api { world: self.world.clone(), version: object.version });

        let mut whole_pass = pin!(async {
            let reconciler = Managed::<Simulated>::RECONCILER;
            let result = if !object.is_deleted {
                reconciler.reconcile(&request, &mut journal).await
            } else {
                match reconciler.cleanup(&request, &mut journal).await {
                    Ok(()) => Err(journal.set_finalizer(false).await.err()?),
                    halted => halted,
                }
            };
            Some(journal.finish(result, intervals).await)
        });
        loop {
            let polled = whole_pass.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            let mut world = self.world.lock();
            match polled {
                Poll::Ready(None) => self.is_gone = true,
                Poll::Ready(Some((retry_state, next))) => {
                    (self.retry_state, self.next_requeue) = (retry_state, world.now + next.after)
                }
                Poll::Pending if world.has_crashed => {
                    let back_at = world.now + W.mul_f64(world.rng.f64().powi(4));
                    world.advance(back_at, false);
                    (world.has_crashed, world.is_woken) = (false, true);
                }
                Poll::Pending => continue,
            }
            return;
        }
    }
}

struct Api {
    world: Shared,
    version: u64,
}

impl Api {
    fn store(&mut self, status: &Status) -> Result<(), Halt> {
        let mut world = self.world.lock();
        world.tick();
        let fails = world.strikes("a failed status write", |weather| weather.failed_save);
        if world.object.version != self.version || fails && world.rng.bool() {
            return Err(Halt::Again);
        }
        // Through JSON, as on a real server, so that only what is stored survives.
        let text = serde_json::to_string(status).unwrap();
        world.trace(|| format!("  stores {text}"));
        world.noise += 1;
        world.store(|object| object.status = serde_json::from_str(&text).unwrap());
        self.version = world.object.version;

        world.checks.published.extend(status.arn.clone());
        world.checks.managed.extend(status.ledger.settings.contains_key("value").then(|| "value".to_owned()));
        world
            .checks
            .managed
            .extend(status.ledger.settings.get("tags").into_iter().flatten().map(|(key, _)| format!("tag:{key}")));
        world.check_claims();
        let before = world.sources.len();
        world.sources.retain(|source, offer| !(offer.withdrawn && users::is_in_force(status, source, offer)));
        world.is_woken |= world.sources.len() < before;
        if fails { Err(Halt::Again) } else { Ok(()) }
    }
}

#[async_trait]
impl ObjectWriter for Api {
    async fn write_status(&mut self, status: &Status) -> Result<(), Halt> {
        let result = self.store(status);
        unless_crashed(&self.world).await;
        result
    }

    async fn set_finalizer(&mut self, _: bool) -> Result<(), Halt> {
        if self.world.lock().object.version == self.version { Ok(()) } else { Err(Halt::Again) }
    }
}

fn publish(world: &Shared, event: Event) {
    let mut world = world.lock();
    world.noise += 1;
    world.trace(|| format!("  event {event:?}"));
    match event.reason.as_str() {
        "Drifted" => world.check_drift_report(&event.note),
        "DiscardedKey" => world.note("DiscardedKey"),
        _ => {}
    }
}
