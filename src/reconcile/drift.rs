//! Puts the calls that the event queue has reported into events and messages about drift.

use super::Outcome;
use crate::{
    api::Reason,
    plan::{Problem, diff},
};

/// Kubernetes cuts an event at 1,024 bytes, and the calls come last.
const MAX_BYTES_BEFORE_CALLS: usize = 400;

impl Outcome {
    /// Publishes that Settle undoes an outside change.
    pub fn warn_of_repair(&mut self, reason: &str, setting: &'static str, note: String) {
        let now = self.now();
        let calls = self.retry_state.attribution.take_for_repair(setting, now);
        self.warn(reason, with_calls(note, &calls));
    }

    /// Publishes an outside change that Settle leaves alone.
    pub fn warn_of_change(&self, reason: &str, setting: &str, note: String) {
        self.warn(reason, with_calls(note, &self.retry_state.attribution.lasting(setting, &[])));
    }

    /// Names the calls in a problem about a change that Settle leaves alone. The ledger keeps them while that lasts.
    pub fn attribute(&mut self, problem: &mut Problem) {
        let changed = match problem.reason {
            Reason::Drifted | Reason::WaitingForResource => problem.setting.as_str(),
            Reason::NotOwned => "tags",
            _ => return,
        };
        let earlier = self.status.ledger.reported_calls.get(&problem.setting).map_or(&[][..], Vec::as_slice);
        let calls = self.retry_state.attribution.lasting(changed, earlier);
        if calls.is_empty() {
            return;
        }
        // A problem that is carried over from the status has its calls already.
        if !problem.message.contains(&sentence(&calls)) {
            problem.message += &sentence(&calls);
        }
        self.reported_calls.insert(problem.setting.clone(), calls);
    }

    pub(super) fn finish_attribution(&mut self, problems: &mut [Problem], is_halted: bool) {
        problems.iter_mut().for_each(|problem| self.attribute(problem));
        let is_unchecked = |setting: &String| is_halted || problems.iter().any(|problem| problem.setting == *setting);
        self.status.ledger.reported_calls.retain(|setting, _| is_unchecked(setting));
        self.status.ledger.reported_calls.append(&mut self.reported_calls);

        for (setting, repaired, calls) in self.retry_state.attribution.take_late(self.window) {
            let (time, calls) = (repaired.strftime("%TZ"), sentence(&calls));
            self.warn("Drifted", format!("{setting}: the change was set back at {time}.{calls}"));
        }
        // A suspended object is not checked, and neither is one whose reads fail.
        if !is_halted {
            let now = self.now();
            self.retry_state.attribution.prune(now, self.window);
        }
    }
}

fn with_calls(note: String, calls: &[String]) -> String {
    if calls.is_empty() { note } else { diff::shorten(note, MAX_BYTES_BEFORE_CALLS) + &sentence(calls) }
}

fn sentence(calls: &[String]) -> String {
    format!(" Reported: {}.", calls.join("; "))
}
