//! When to look at an object again.

use std::time::Duration;

use jiff::Timestamp;

use super::{NextLook, Pass};
use crate::{
    api::{Reason, Severity, ledger::Phase},
    engine::report,
};

/// The generation, the latest milestone, and the number of confirmed items.
pub(super) type Progress = (i64, Option<Timestamp>, usize);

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
        let pending =
            self.status.pending.iter().map(|pending| (pending.reason, report::is_stalled(pending, now, window)));
        let awaited: Vec<_> = pending
            .chain(self.carried.iter().map(|reason| (*reason, reason.severity() == Severity::Stalled)))
            .collect();

        let progress = self.progress();
        let since = self.memory.waiting.filter(|(_, earlier)| *earlier == progress).map_or(now, |(since, _)| since);
        let is_retrying =
            awaited.iter().any(|(reason, _)| matches!(reason.severity(), Severity::Passing | Severity::Suspect));
        self.memory.waiting = is_retrying.then_some((since, progress));
        let waited = until(since, now);

        let backoff = |&(reason, is_stalled): &(Reason, bool)| match reason.severity() {
            _ if is_stalled => None,
            // Lag ends at a moment that only reading can find, and reads are cheap.
            _ if matches!(reason, Reason::Propagating | Reason::Deleting) => Some(window.backoff(waited / 8)),
            Severity::Passing | Severity::Suspect => Some(window.backoff(waited / 2)),
            _ => None,
        };
        let appointments = [self.look, self.memory.once_more]
            .into_iter()
            .flatten()
            .map(|look| until(now, look).max(window.backoff(Duration::ZERO)));
        let soon = awaited.iter().filter_map(backoff).map(jitter).chain(appointments).min();
        let routine = jitter(if awaited.iter().any(|(_, is_stalled)| *is_stalled) {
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
