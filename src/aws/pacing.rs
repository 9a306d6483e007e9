//! Keeps the calls to one account and region below AWS's quotas.
//!
//! The SDK slows down only after it has been throttled, and cannot say when a call that is put off has its turn.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

use super::Service;

/// The share of a quota that Settle uses. The account's other users need the rest.
const SHARE: f64 = 0.8;
/// A call that would queue for longer is put off instead, since what its reconcile knows is growing old.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
const MAX_SLOWDOWN: f64 = 16.0;
/// How long it takes to win back the rate that one throttling has cost.
const RECOVERY: Duration = Duration::from_secs(10);

/// Calls a second, from AWS's quota pages. S3 publishes none for these calls, and most reads in KMS
/// allow far more than is asked here.
fn quota(service: Service, operation: &str) -> f64 {
    let is_read = super::service::is_read(operation);
    match (service, operation) {
        (Service::CloudTrail, _) if is_read => 10.0,
        (Service::CloudTrail, _) => 1.0,
        (Service::Kms, "ListGrants") => 100.0,
        (Service::Kms, "CreateGrant") => 50.0,
        (Service::Kms, "RevokeGrant") => 30.0,
        (Service::Kms, _) if is_read => 250.0,
        (Service::Kms, "PutKeyPolicy" | "EnableKeyRotation" | "DeleteAlias" | "ScheduleKeyDeletion") => 15.0,
        (Service::Kms, "TagResource") => 10.0,
        (Service::Kms | Service::Organizations, _) => 5.0,
        (Service::S3 | Service::Sqs | Service::Sts, _) => 125.0,
    }
}

struct Lane {
    free_at: Instant,
    /// The moment for which the latest call that was put off has been told to come back.
    promised: Instant,
    /// When it last slowed down, and by what factor.
    throttled: Option<(Instant, f64)>,
}

impl Lane {
    fn slowdown(&self, now: Instant) -> f64 {
        self.throttled.map_or(1.0, |(at, factor)| (factor / (now - at).div_duration_f64(RECOVERY).exp2()).max(1.0))
    }
}

#[derive(Default)]
pub struct Pacer(Mutex<HashMap<(Service, String), Lane>>);

impl Pacer {
    /// Books the next free moment for a call. If that is too far off, it says how long to stay away:
    /// to each caller a little longer, so that a thousand of them do not all poll for every free turn.
    pub fn book(&self, service: Service, operation: &str, now: Instant) -> Result<Instant, Duration> {
        let mut lanes = self.0.lock();
        let new = Lane { free_at: now, promised: now, throttled: None };
        let lane = lanes.entry((service, operation.to_owned())).or_insert(new);
        let gap = Duration::from_secs_f64(1.0 / (quota(service, operation) * SHARE));
        if lane.free_at + LONGEST_WAIT < now {
            // Whoever was promised a turn has not come for it.
            lane.promised = now;
        }
        let turn = lane.free_at.max(now);
        if turn <= now + LONGEST_WAIT {
            lane.free_at = turn + gap.mul_f64(lane.slowdown(now));
            return Ok(turn);
        }
        // At the full rate, since a slowdown may be over long before then.
        lane.promised = (lane.promised + gap).max(turn - LONGEST_WAIT / 2);
        Err(lane.promised - now)
    }

    /// Halves the rate.
    pub fn note_throttling(&self, service: Service, operation: &str, now: Instant) {
        if let Some(lane) = self.0.lock().get_mut(&(service, operation.to_owned()))
            // Calls that were booked before the last time say nothing about the new rate.
            && lane.throttled.is_none_or(|(at, _)| at + LONGEST_WAIT <= now)
        {
            lane.throttled = Some((now, (lane.slowdown(now) * 2.0).min(MAX_SLOWDOWN)));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn turns_in_first_second(pacer: &Pacer, now: Instant) -> usize {
        std::iter::from_fn(|| pacer.book(Service::Kms, "CreateKey", now).ok())
            .filter(|turn| *turn < now + SECOND)
            .count()
    }

    #[test]
    fn calls_stay_below_the_quota_slow_down_when_throttled_and_recover() {
        let (pacer, start) = (Pacer::default(), Instant::now());
        let at = |second: u32| start + SECOND * second;
        assert_eq!(turns_in_first_second(&pacer, at(0)), 4);
        (0..3).for_each(|_| pacer.note_throttling(Service::Kms, "CreateKey", at(10)));
        assert_eq!(turns_in_first_second(&pacer, at(10)), 2);
        assert_eq!(turns_in_first_second(&pacer, at(20)), 4);
    }

    #[test]
    fn a_crowd_gets_through_at_the_full_rate_with_each_put_off_once() {
        let (pacer, start) = (Pacer::default(), Instant::now());
        let mut crowd: BTreeSet<_> = (0..1000).map(|caller| (start, caller, false)).collect();
        let mut last_turn = start;
        while let Some((now, caller, was_put_off)) = crowd.pop_first() {
            match pacer.book(Service::Kms, "CreateKey", now) {
                Ok(turn) => last_turn = turn,
                Err(wait) => assert!(!was_put_off && crowd.insert((now + wait, caller, true))),
            }
        }
        assert_eq!(last_turn - start, SECOND * 999 / 4);
    }
}
