//! When to reconcile an object again.

use std::time::Duration;

use jiff::Timestamp;

use super::{Outcome, retry_state::Progress};
use crate::{
    api::{Reason, Severity, ledger::Phase},
    plan::{Retry, Window, conditions},
};

#[derive(Clone, Copy, Debug)]
pub struct Intervals {
    pub window: Window,
    /// The object's time between drift checks.
    pub interval: Duration,
    pub resync: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Requeue {
    pub after: Duration,
    /// Nothing is under way, so the object may wait behind those for which something is.
    pub is_routine: bool,
    /// Whether the reconcile got as far as storing its result.
    pub is_stored: bool,
}

struct Awaited {
    reason: Reason,
    retry: Retry,
    is_stalled: bool,
    stalls_at: Option<Timestamp>,
}

impl Intervals {
    /// The wait for the first check after a start. It has the same jitter as later checks, or the first and second rounds would overlap.
    pub fn first_check(self) -> Duration {
        jitter(self.interval.min(self.resync)).mul_f64(fastrand::f64())
    }
}

/// Changes with each step forward, which starts the backoff afresh. What is pending would not do:
/// it comes and goes with every flapping read.
fn progress(outcome: &Outcome) -> Progress {
    let ledger = &outcome.status.ledger;
    let items = || ledger.settings.values().flat_map(|items| items.values());
    let offers = ledger.sources.values().filter_map(|source| Some(source.verdict.as_ref()?.offer));
    let milestones =
        items().filter_map(|item| item.accepted).chain(offers).chain(ledger.offers.iter().map(|offer| offer.published));
    let confirmed = items().filter(|item| item.phase == Phase::Confirmed).count();
    (outcome.generation, milestones.chain(ledger.creation.exists).max(), confirmed)
}

pub(super) fn next(outcome: &mut Outcome, intervals: Intervals, is_stored: bool) -> Requeue {
    let (now, window) = (outcome.now(), outcome.window);
    let pending = outcome.status.pending.iter().zip(&outcome.problems);
    let pending = pending.map(|(pending, problem)| Awaited {
        reason: pending.reason,
        retry: problem.retry,
        is_stalled: conditions::is_stalled(pending, now, window),
        stalls_at: (pending.reason.severity() == Severity::Suspect).then(|| pending.since + window.0),
    });
    let carried = outcome.unreported.iter().map(|&(reason, retry)| Awaited {
        reason,
        retry,
        is_stalled: reason.severity() == Severity::Stalled,
        stalls_at: None,
    });
    let awaited: Vec<_> = pending.chain(carried).collect();

    let progress = progress(outcome);
    let since = outcome.retry_state.waiting.filter(|(_, earlier)| *earlier == progress).map_or(now, |(since, _)| since);
    let may_pass = |awaited: &&Awaited| matches!(awaited.reason.severity(), Severity::Passing | Severity::Suspect);
    let is_retrying = awaited.iter().any(|awaited| may_pass(&awaited));
    outcome.retry_state.waiting = is_retrying.then_some((since, progress));
    let waited = until(since, now);

    // An object that was woken before its turn keeps its place in the line.
    let offered = awaited.iter().filter_map(|awaited| match awaited.retry {
        Retry::After(wait) => Some(now + wait),
        _ => None,
    });
    let held = outcome.retry_state.paced_until.filter(|turn| now < *turn);
    outcome.retry_state.paced_until = offered.min().map(|offered| held.map_or(offered, |held| held.min(offered)));

    let at = |time: Timestamp| until(now, time).max(window.backoff(Duration::ZERO));
    let retry = |awaited: &Awaited| match awaited.retry {
        Retry::After(_) => outcome.retry_state.paced_until.map(|turn| until(now, turn)),
        Retry::ByAnother => awaited.stalls_at.map(at),
        // The read-back has only just missed the write, so the shortest backoff would mostly waste a call.
        Retry::WithBackoff if awaited.reason == Reason::Propagating => {
            Some(jitter(window.backoff((waited / 2).max(window.moment() / 5))))
        }
        Retry::WithBackoff => Some(jitter(window.backoff(waited / 2))),
    };
    let retries = awaited.iter().filter(may_pass).filter(|awaited| !awaited.is_stalled).filter_map(retry);
    let soon = retries.chain([outcome.requeue_at, outcome.retry_state.recheck_at].into_iter().flatten().map(at)).min();
    let routine = jitter(if awaited.iter().any(|awaited| awaited.is_stalled) {
        intervals.interval.min(intervals.resync)
    } else {
        intervals.interval
    });
    match soon {
        Some(after) if after < routine => Requeue { after, is_routine: false, is_stored },
        _ => Requeue { after: routine, is_routine: true, is_stored },
    }
}

fn until(from: Timestamp, to: Timestamp) -> Duration {
    to.duration_since(from).try_into().unwrap_or_default()
}

/// Only ever earlier, so that stated bounds hold.
fn jitter(delay: Duration) -> Duration {
    delay.mul_f64(1.0 - fastrand::f64() / 10.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{api::Status, plan::Problem, reconcile::RetryState};

    #[test]
    fn an_object_keeps_its_turn_until_that_has_come() {
        let seconds = Duration::from_secs;
        let intervals = Intervals { window: Window(seconds(600)), interval: seconds(3600), resync: seconds(3600) };
        let mut retry_state = RetryState::default();
        for (second, offered, expected) in [(0, 20, 20), (5, 70, 15), (20, 90, 90)] {
            let problem = Problem { retry: Retry::After(seconds(offered)), ..Problem::new("", Reason::Throttled, "") };
            let now = Timestamp::from_second(second).unwrap();
            let mut outcome = Outcome::new(&Status::default(), 1, retry_state, intervals.window, move || now, drop);
            outcome.update_conditions(Some(problem));
            assert_eq!(next(&mut outcome, intervals, true).after, seconds(expected), "at second {second}");
            retry_state = outcome.retry_state;
        }
    }
}
