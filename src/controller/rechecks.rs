//! When to check an object that events are about: at once, and again until reads can no longer be stale.

use std::time::Duration;

use tokio::time::Instant;

use crate::plan::{Attribution, Window};

/// The checks that events can cause at once for one object. After them it gets one in each sixtieth of the window.
const BURST: u32 = 8;

/// Allows a burst, and then one thing for each gap.
pub struct RateLimit {
    burst: u32,
    gap: Duration,
    /// When the whole burst is allowed again. Each thing that is taken puts that off by one gap.
    full_at: Instant,
}

impl RateLimit {
    pub fn new(burst: u32, gap: Duration, now: Instant) -> Self {
        Self { burst, gap, full_at: now }
    }

    pub fn wait(&self, now: Instant) -> Duration {
        (self.full_at - now).saturating_sub(self.gap * (self.burst - 1))
    }

    pub fn try_take(&mut self, now: Instant) -> bool {
        let is_free = self.wait(now).is_zero();
        if is_free {
            self.full_at = self.full_at.max(now) + self.gap;
        }
        is_free
    }
}

pub struct Rechecks {
    window: Window,
    last_event: Instant,
    /// When the latest reconcile since that event began.
    last_check: Option<Instant>,
    limit: RateLimit,
    /// The calls that no reconcile has been told of yet.
    pub unread: Attribution,
}

impl Rechecks {
    pub fn new(window: Window, now: Instant) -> Self {
        let limit = RateLimit::new(BURST, window.0 / 60, now);
        Self { window, last_event: now, last_check: None, limit, unread: Attribution::default() }
    }

    pub fn note_event(&mut self, now: Instant) {
        (self.last_event, self.last_check) = (now, None);
    }

    /// A reconcile that has another cause serves as well, and is not counted against the limit.
    pub fn note_check(&mut self, now: Instant) {
        if self.wait(now) == Some(Duration::ZERO) {
            self.limit.try_take(now);
        }
        self.last_check = Some(now);
    }

    pub fn is_unchecked(&self) -> bool {
        self.last_check.is_none()
    }

    /// The time until the next check, or `None` once one has begun a whole window after the last event.
    pub fn wait(&self, now: Instant) -> Option<Duration> {
        let (window, end) = (self.window, self.last_event + self.window.0);
        let due = match self.last_check {
            None => now,
            Some(checked) if checked >= end => return None,
            Some(checked) => end.min(checked + window.backoff((checked - self.last_event).max(window.0 / 600))),
        };
        Some((due - now).max(self.limit.wait(now)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds at which checks begin, given those at which events arrive.
    fn checks(has_event: impl Fn(u64) -> bool) -> Vec<u64> {
        let start = Instant::now();
        let mut rechecks = Rechecks::new(Window(Duration::from_secs(600)), start);
        let is_checked = |second: &u64| {
            let now = start + Duration::from_secs(*second);
            if has_event(*second) {
                rechecks.note_event(now);
            }
            let is_due = rechecks.wait(now) == Some(Duration::ZERO);
            if is_due {
                rechecks.note_check(now);
            }
            is_due
        };
        (0..2000).filter(is_checked).collect()
    }

    #[test]
    fn an_event_is_checked_at_once_and_then_with_backoff_until_the_window_ends() {
        assert_eq!(
            checks(|second| second == 0),
            [0, 1, 2, 4, 8, 16, 32, 64, 124, 184, 244, 304, 364, 424, 484, 544, 600]
        );
        let twice = checks(|second| [0, 20].contains(&second));
        assert_eq!((twice[6], twice.last()), (20, Some(&620)));
    }

    #[test]
    fn a_storm_gets_a_burst_and_then_a_check_every_ten_seconds() {
        let checks = checks(|second| second < 1000);
        assert_eq!(checks[..10], [0, 1, 2, 3, 4, 5, 6, 7, 10, 20]);
        assert_eq!((checks.iter().filter(|second| **second <= 1000).count(), checks.last()), (108, Some(&1599)));
    }
}
