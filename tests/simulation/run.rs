//! Plays a history. Each run of the controller has a runtime of its own, so that a crash leaves nothing of it.

use std::{
    cell::Cell,
    collections::{BTreeSet, VecDeque},
    panic,
    sync::{Arc, Once},
    time::Duration,
};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use crate::{
    checks::Violation,
    controller, merge,
    script::Step,
    world::{Shared, W, Weather, World},
};

/// From a crash to the next start.
pub const DOWNTIME: Duration = Duration::from_secs(15);
/// Longer than the ledger remembers a write, and than a problem takes to stall.
const QUIET: Duration = Duration::from_secs(W.as_secs() * 7 / 4);
/// A lost key is searched for before and after a second is made, and each step may lag by W.
const LONGEST_REST: Duration = Duration::from_secs(W.as_secs() * 12);

thread_local! {
    static LAST_PANIC: Cell<Option<String>> = const { Cell::new(None) };
}

/// The controller survives a panic in a reconcile, which would hide it from the test.
fn note_panics() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if LAST_PANIC.replace(Some(panic.to_string())).is_none() {
                print(panic);
            }
        }));
    });
}

/// Returns what happened in the history.
pub fn run(steps: &[Step], is_traced: bool) -> Result<BTreeSet<&'static str>, Violation> {
    note_panics();
    // The controller's jitter draws from this generator.
    fastrand::seed(0);
    let world = Arc::new(Mutex::new(World::new(is_traced)));
    world.lock().checks_only_the_plan = steps.iter().any(|step| matches!(step, Step::Merge(_)));
    let mut player = Player { steps: steps.iter().cloned().chain([Step::Rest]).collect(), began: None };
    let mut downtime = Duration::ZERO;
    loop {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        let is_done = runtime.block_on(async {
            let crashed = {
                let mut world = world.lock();
                (world.clock.1, world.has_crashed, world.crashed) = (Some(Instant::now()), false, Arc::default());
                world.crashed.clone()
            };
            tokio::spawn(controller::run(world.clone(), downtime));
            let is_done = tokio::select! {
                biased;
                () = crashed.notified() => false,
                () = player.play(&world) => true,
            };
            let mut world = world.lock();
            world.clock = (world.now(), None);
            world.aws.forget_the_caller();
            is_done
        });
        if is_done {
            let mut world = world.lock();
            let objects = |step: &Step| if let Step::ApplyMany(count, ..) = step { *count } else { 1 };
            world.check_totals(steps.iter().map(objects).sum());
            if let Some(detail) = LAST_PANIC.take() {
                return Err(Violation { promise: "nothing panics", detail });
            }
            return world.violation.take().map_or_else(|| Ok(world.events.clone()), Err);
        }
        downtime = DOWNTIME;
    }
}

/// It outlives the controller's crashes, and goes on where it was.
struct Player {
    steps: VecDeque<Step>,
    /// When the first of the steps began, and the weather then.
    began: Option<(Timestamp, Weather)>,
}

impl Player {
    async fn play(&mut self, world: &Shared) {
        while let Some(step) = self.steps.front().cloned() {
            let (began, weather) = *self.began.get_or_insert_with(|| {
                let mut world = world.lock();
                world.trace(|| format!("STEP {}", serde_json::json!(step)));
                (world.now(), world.take(&step))
            });
            match step {
                Step::Wait(seconds) => sleep_until(world, began + Duration::from_secs(seconds)).await,
                Step::ApplyMany(count, gap, name, spec) => {
                    for number in 0..count {
                        let numbered = |text: &str| text.replace('#', &number.to_string());
                        world
                            .lock()
                            .apply(&numbered(&name), serde_json::from_str(&numbered(&spec.to_string())).unwrap());
                        sleep(Duration::from_millis(gap)).await;
                    }
                }
                Step::Rest => {
                    rest(world, began).await;
                    world.lock().weather = weather;
                }
                Step::Merge(edits) => {
                    let applied = world.lock().facts.edited.values().max().copied().unwrap_or(began);
                    rest(world, applied).await;
                    let plans = merge::plan(world, &edits).await;
                    world.lock().merge(&edits);
                    let merged = world.lock().now();
                    rest(world, merged).await;
                    world.lock().check_plans(&plans);
                }
                // The next step comes after the crash.
                Step::Crash | Step::Rebuild => tokio::task::yield_now().await,
                _ => {}
            }
            self.steps.pop_front();
            self.began = None;
            if world.lock().violation.is_some() {
                return;
            }
        }
    }
}

async fn sleep_until(world: &Shared, time: Timestamp) {
    let left = time.duration_since(world.lock().now());
    sleep(left.try_into().unwrap_or_default()).await;
}

async fn rest(shared: &Shared, began: Timestamp) {
    loop {
        let quiet_at = {
            let mut world = shared.lock();
            world.land_late_calls();
            // What AWS refuses is tried again at every check, and so never falls silent.
            let last = if world.has_retries() { world.facts.last_progress } else { world.last_noise };
            let quiet_at = last.max(began) + QUIET;
            if world.now() >= quiet_at || world.violation.is_some() {
                return world.check_at_rest();
            } else if world.now() > began + LONGEST_REST {
                let detail = world.reasons();
                return world.fail("P8: at rest it is silent", detail);
            }
            quiet_at
        };
        sleep_until(shared, quiet_at).await;
    }
}
