//! Keeps the calls to one account and region below AWS's quotas.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

use super::Service;

/// The share of a quota that Settle uses. The account's other users need the rest.
const SHARE: f64 = 0.8;
/// A call that would queue for longer is put off instead, so that it holds no worker.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
const MAX_SLOWDOWN: f64 = 16.0;

/// Calls a second, from AWS's quota pages. S3 publishes none for these calls, and reads in KMS
/// allow far more than is asked here.
fn quota(service: Service, operation: &str) -> f64 {
    let is_read = super::call::is_read(operation);
    match (service, operation) {
        (Service::CloudTrail, _) if is_read => 10.0,
        (Service::CloudTrail, _) => 1.0,
        (Service::Kms, _) if is_read => 250.0,
        (Service::Kms, "PutKeyPolicy" | "EnableKeyRotation" | "DeleteAlias" | "ScheduleKeyDeletion") => 15.0,
        (Service::Kms, "TagResource") => 10.0,
        (Service::Kms | Service::Organizations, _) => 5.0,
        (Service::S3 | Service::Sts, _) => 125.0,
    }
}

struct Lane {
    free_at: Instant,
    slowdown: f64,
}

#[derive(Default)]
pub struct Pacer(Mutex<HashMap<(Service, String), Lane>>);

impl Pacer {
    /// Books the next free moment for a call, unless that is too far off.
    pub fn book(&self, service: Service, operation: &str, now: Instant) -> Option<Instant> {
        let mut lanes = self.0.lock();
        let lane = lanes.entry((service, operation.to_owned())).or_insert(Lane { free_at: now, slowdown: 1.0 });
        let turn = lane.free_at.max(now);
        (turn <= now + LONGEST_WAIT).then(|| {
            lane.free_at = turn + Duration::from_secs_f64(lane.slowdown / (quota(service, operation) * SHARE));
            turn
        })
    }

    /// Halves the rate when AWS throttles, and wins it back with each call that passes.
    pub fn observe(&self, service: Service, operation: &str, throttled: bool) {
        if let Some(lane) = self.0.lock().get_mut(&(service, operation.to_owned())) {
            lane.slowdown = (lane.slowdown * if throttled { 2.0 } else { 0.8 }).clamp(1.0, MAX_SLOWDOWN);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turns_in_first_second(pacer: &Pacer, now: Instant) -> usize {
        std::iter::from_fn(|| pacer.book(Service::Kms, "CreateKey", now))
            .filter(|turn| *turn < now + Duration::from_secs(1))
            .count()
    }

    #[test]
    fn calls_stay_below_the_quota_and_slow_down_when_throttled() {
        let (pacer, now) = (Pacer::default(), Instant::now());
        assert_eq!(turns_in_first_second(&pacer, now), 4);
        pacer.observe(Service::Kms, "CreateKey", true);
        assert_eq!(turns_in_first_second(&pacer, now + Duration::from_secs(10)), 2);
    }
}
