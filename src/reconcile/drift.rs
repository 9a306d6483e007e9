//! Puts the calls that the event queue has reported into events and messages about drift.

use super::Outcome;
use crate::{api::Reason, plan::Problem};

/// Kubernetes cuts an event at 1,024 bytes, and the calls come last.
const MAX_BYTES_BEFORE_CALLS: usize = 400;

impl Outcome {
    /// Publishes that Settle undoes an outside change.
    pub fn warn_of_repair(&mut self, reason: &str, setting: &'static str, mut note: String) {
        let now = self.now();
        if let Some(calls) = self.retry_state.attribution.repair(setting, now) {
            if note.len() > MAX_BYTES_BEFORE_CALLS {
                note.replace_range(note.floor_char_boundary(MAX_BYTES_BEFORE_CALLS).., "…");
            }
            note = format!("{note} {calls}");
        }
        self.warn(reason, note);
    }

    /// Names the calls in a problem about a change that Settle leaves alone. The ledger keeps them while that lasts.
    pub fn attribute(&mut self, problem: &mut Problem) {
        if !matches!(problem.reason, Reason::Drifted | Reason::WaitingForResource) {
            return;
        }
        let stored = || self.status.ledger.reported_calls.get(&problem.setting).cloned();
        let Some(calls) = self.retry_state.attribution.describe(&problem.setting).or_else(stored) else { return };
        // A problem that is carried over from the status has its calls already.
        if !problem.message.contains(&calls) {
            problem.message = format!("{} {calls}", problem.message);
        }
        self.reported_calls.insert(problem.setting.clone(), calls);
    }

    pub(super) fn finish_attribution(&mut self, problems: &mut [Problem], is_halted: bool) {
        problems.iter_mut().for_each(|problem| self.attribute(problem));
        let is_unchecked = |setting: &String| is_halted || problems.iter().any(|problem| problem.setting == *setting);
        self.status.ledger.reported_calls.retain(|setting, _| is_unchecked(setting));
        self.status.ledger.reported_calls.append(&mut self.reported_calls);

        for (setting, repaired, calls) in self.retry_state.attribution.late() {
            self.warn(
                "Drifted",
                format!("{setting}: the change was set back at {}. {calls}", repaired.strftime("%TZ")),
            );
        }
    }
}
