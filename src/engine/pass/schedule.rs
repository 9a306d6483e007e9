//! When to look at an object again.

use std::time::Duration;

use jiff::Timestamp;

use super::{NextLook, Pace, Pass};
use crate::{
    api::{Reason, Severity, ledger::Phase},
    engine::{problem::Retry, report},
};

/// The generation, the latest milestone, and the number of confirmed items.
pub(super) type Progress = (i64, Option<Timestamp>, usize);

struct Awaited {
    reason: Reason,
    retry: Retry,
    is_stalled: bool,
    stalls_at: Option<Timestamp>,
}

impl Pace {
    /// After a start. It has the same jitter as later checks, or the first and second rounds would overlap.
    pub fn first_check(self) -> Duration {
        jitter(self.interval.min(self.resync)).mul_f64(fastrand::f64())
    }
}

impl Pass<'_> {
    /// Changes with each step forward, which starts the backoff afresh. What is pending would not do:
    /// it comes and goes with every flapping read.
    fn progress(&self) -> Progress {
        let ledger = &self.status.ledger;
        let items = || ledger.settings.values().flat_map(|record| record.values());
        let offers = ledger.sources.values().filter_map(|source| Some(source.verdict.as_ref()?.offer));
        let milestones = items()
            .filter_map(|item| item.accepted)
            .chain(offers)
            .chain(ledger.offers.iter().map(|offer| offer.published));
        (
            self.generation,
            milestones.chain(ledger.creation.exists).max(),
            items().filter(|item| item.phase == Phase::Confirmed).count(),
        )
    }

    pub(super) fn next_look(&mut self, is_stored: bool) -> NextLook {
        let (now, window, pace) = (self.now(), self.window, self.pace);
        let pending = self.status.pending.iter().zip(&self.problems);
        let pending = pending.map(|(pending, problem)| Awaited {
            reason: pending.reason,
            retry: problem.retry,
            is_stalled: report::is_stalled(pending, now, window),
            stalls_at: (pending.reason.severity() == Severity::Suspect).then(|| pending.since + window.0),
        });
        let carried = self.carried.iter().map(|&(reason, retry)| Awaited {
            reason,
            retry,
            is_stalled: reason.severity() == Severity::Stalled,
            stalls_at: None,
        });
        let awaited: Vec<_> = pending.chain(carried).collect();

        let progress = self.progress();
        let since = self.memory.waiting.filter(|(_, earlier)| *earlier == progress).map_or(now, |(since, _)| since);
        let may_pass = |awaited: &&Awaited| matches!(awaited.reason.severity(), Severity::Passing | Severity::Suspect);
        let is_retrying = awaited.iter().any(|awaited| may_pass(&awaited));
        self.memory.waiting = is_retrying.then_some((since, progress));
        let waited = until(since, now);

        // An object that was woken before its turn keeps its place in the line.
        let offered = awaited.iter().filter_map(|awaited| match awaited.retry {
            Retry::After(wait) => Some(now + wait),
            _ => None,
        });
        let held = self.memory.turn.filter(|turn| now < *turn);
        self.memory.turn = offered.min().map(|offered| held.map_or(offered, |held| held.min(offered)));

        let at = |look: Timestamp| until(now, look).max(window.backoff(Duration::ZERO));
        let retry = |awaited: &Awaited| match (awaited.retry, awaited.reason) {
            (Retry::After(_), _) => self.memory.turn.map(|turn| until(now, turn)),
            (Retry::ByAnother, _) => awaited.stalls_at.map(at),
            // Lag ends at a moment that only reading can find, and reads are cheap.
            (_, Reason::Propagating | Reason::Deleting) => Some(jitter(window.backoff(waited / 8))),
            _ => Some(jitter(window.backoff(waited / 2))),
        };
        let retries = awaited.iter().filter(may_pass).filter(|awaited| !awaited.is_stalled).filter_map(retry);
        let soon = retries.chain([self.look, self.memory.once_more].into_iter().flatten().map(at)).min();
        let routine = jitter(if awaited.iter().any(|awaited| awaited.is_stalled) {
            pace.interval.min(pace.resync)
        } else {
            pace.interval
        });
        match soon {
            Some(after) if after < routine => NextLook { after, is_routine: false, is_stored },
            _ => NextLook { after: routine, is_routine: true, is_stored },
        }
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
    use async_trait::async_trait;

    use super::*;
    use crate::{
        api::Status,
        cluster::Notice,
        engine::{Halt, Host, Memory, Problem, Window},
    };

    struct Clock(i64);

    #[async_trait]
    impl Host for Clock {
        fn now(&self) -> Timestamp {
            Timestamp::from_second(self.0).unwrap()
        }

        async fn save(&self, _: &Status) -> Result<(), Halt> {
            Ok(())
        }

        fn notify(&self, _: Notice) {}
    }

    #[tokio::test]
    async fn an_object_keeps_its_turn_until_that_has_come() {
        let seconds = Duration::from_secs;
        let pace = Pace { window: Window(seconds(600)), interval: seconds(3600), resync: seconds(3600) };
        let mut memory = Memory::default();
        for (second, offered, expected) in [(0, 20, 20), (5, 70, 15), (20, 90, 90)] {
            let problem = Problem { retry: Retry::After(seconds(offered)), ..Problem::new("", Reason::Throttled, "") };
            let clock = Clock(second);
            let next;
            (memory, next) = Pass::begin(&clock, 1, Status::default(), memory, pace).finish(Err(problem.into())).await;
            assert_eq!(next.after, seconds(expected), "at second {second}");
        }
    }
}
