//! Everything outside the controller: the clock, the weather, the cluster and AWS.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use fastrand::Rng;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use settle::aws::CloudTrailEvent;
use tokio::{
    sync::{Notify, mpsc::UnboundedSender},
    time::Instant,
};

use crate::{
    aws::Aws,
    checks::{Facts, Violation},
    cluster::Cluster,
};

pub const W: Duration = Duration::from_secs(600);
pub const INTERVAL: Duration = Duration::from_secs(300);
pub const CLUSTER_NAME: &str = "sim";
const START: Timestamp = Timestamp::constant(1_800_000_000, 0);

/// A run in which one of these never happens has stopped testing it.
pub const EVENTS: [&str; 14] = [
    "a reported call",
    "a stale read",
    "a conflict",
    "a throttled call",
    "a lost write",
    "a lost reply",
    "a late landing",
    "a crash",
    "a failed status write",
    "a refused policy",
    "Adopted",
    "Deleted",
    "DiscardedKey",
    "Drifted",
];

/// The same for the pairs of manifest sets.
pub const PLAN_EVENTS: [&str; 7] = [
    "a planned creation",
    "a planned change",
    "a planned refusal",
    "a planned deletion",
    "a planned revocation",
    "a held deletion",
    "a retained resource",
];

pub type Shared = Arc<Mutex<World>>;

/// The chances are in percent of calls.
#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_zero")])]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Weather {
    pub seed: u64,
    /// For this many seconds, a read may miss a write.
    pub lag: u64,
    /// The chance that a read is up to date all the same.
    pub fresh: u64,
    /// The most milliseconds by which a watch is late.
    pub watch_lag: u64,
    pub conflict: u64,
    pub throttle: u64,
    pub lost_write: u64,
    pub lost_reply: u64,
    pub late_landing: u64,
    /// Just before or after a write, to AWS or to the cluster.
    pub crash: u64,
    pub failed_status_write: u64,
    /// For each step and object, that the queue reports a call, whether or not anybody has made one.
    pub event: u64,
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

pub struct World {
    pub rng: Rng,
    pub weather: Weather,
    pub aws: Aws,
    pub cluster: Cluster,
    pub facts: Facts,
    pub violation: Option<Violation>,
    pub events: BTreeSet<&'static str>,
    /// When the controller last wrote to AWS or to the cluster.
    pub last_noise: Timestamp,
    /// The other checks know nothing of forceDestroy and renames, which merges have.
    pub checks_only_the_plan: bool,
    /// The event queue of the running controller.
    pub queue: Option<UnboundedSender<CloudTrailEvent>>,
    pub has_crashed: bool,
    pub crashed: Arc<Notify>,
    /// Each run of the controller has a runtime of its own. This ties that runtime's clock to the world's.
    pub clock: (Timestamp, Option<Instant>),
    is_traced: bool,
}

impl World {
    pub fn new(is_traced: bool) -> Self {
        Self {
            rng: Rng::with_seed(0),
            weather: Weather::default(),
            aws: Aws::default(),
            cluster: Cluster::default(),
            facts: Facts::default(),
            violation: None,
            events: BTreeSet::new(),
            last_noise: START,
            checks_only_the_plan: false,
            queue: None,
            has_crashed: false,
            crashed: Arc::default(),
            clock: (START, None),
            is_traced,
        }
    }

    pub fn now(&self) -> Timestamp {
        self.clock.0 + self.clock.1.map(|started| started.elapsed()).unwrap_or_default()
    }

    pub fn trace(&self, line: impl FnOnce() -> String) {
        if self.is_traced {
            println!("{} {}", self.now().strftime("%T%.3f"), line());
        }
    }

    pub fn note(&mut self, event: &'static str) {
        self.events.insert(event);
        self.trace(|| format!("  ({event})"));
    }

    pub fn strikes(&mut self, event: &'static str, percent: u64) -> bool {
        let strikes = percent > 0 && self.rng.u64(..100) < percent;
        if strikes {
            self.note(event);
        }
        strikes
    }

    /// Events are only hints, so every promise must hold whatever they say.
    pub fn report_calls(&mut self) {
        let arns = self.cluster.objects.values().filter_map(|object| object["status"]["arn"].as_str());
        for arn in Vec::from_iter(arns.map(str::to_owned)) {
            if self.strikes("a reported call", self.weather.event) {
                let names = ["PutBucketVersioning", "DeleteBucket", "PutKeyPolicy", "StopLogging"];
                let (name, service) = (self.rng.choice(names).unwrap().into(), arn.split(':').nth(2).unwrap().into());
                let event =
                    CloudTrailEvent { name, service, time: self.now(), resources: vec![arn], ..Default::default() };
                self.queue.iter().for_each(|queue| drop(queue.send(event.clone())));
            }
        }
    }

    pub fn crash(&mut self) {
        self.has_crashed = true;
        self.note_crash();
        self.crashed.notify_one();
    }
}

/// Never returns once the controller has crashed. The run then drops its runtime.
pub async fn unless_crashed(world: &Shared, may_crash_here: bool) {
    let has_crashed = {
        let mut world = world.lock();
        let chance = world.weather.crash;
        if may_crash_here && world.strikes("a crash", chance) {
            world.crash();
        }
        world.has_crashed
    };
    if has_crashed {
        std::future::pending().await
    }
}
