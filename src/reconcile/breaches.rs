//! Records which Baselines cover an object, and which of them it is in breach of. The Baselines count from that.

use super::{Outcome, Request};
use crate::{
    api::{Severity, baseline::Mode},
    baseline::Baseline,
    plan::{Halt, Problem},
};

impl Request {
    /// Runs at the end of a reconcile, however that went. It returns whether a Baseline is enforced on the object.
    pub fn note_breaches(&self, outcome: &mut Outcome, result: Result<(), &Halt>) -> bool {
        let Ok(mut covering) = self.covering(&outcome.status) else {
            return !outcome.status.ledger.baselines.is_empty();
        };
        let halt = match result {
            Ok(()) => None,
            Err(Halt::Problem(problem)) => Some(problem),
            Err(Halt::Again) => return !covering.is_empty(),
        };
        covering.retain(|baseline| !baseline.is_withdrawn || self.has_leftovers(baseline, halt, outcome));
        let in_breach = covering.iter().filter(|baseline| self.is_in_breach(baseline, halt, outcome));
        outcome.status.breaches = in_breach.map(|baseline| baseline.name.clone()).collect();
        outcome.status.ledger.baselines = covering.iter().map(|baseline| baseline.name.clone()).collect();
        covering.iter().any(|baseline| baseline.mode == Mode::Enforce)
    }

    fn is_in_breach(&self, baseline: &Baseline, halt: Option<&Problem>, outcome: &Outcome) -> bool {
        let status = &outcome.status;
        let lasts = |problem: &Problem| problem.reason.severity() != Severity::Passing;
        let is_governed = |setting: &str| match setting {
            "tags" => !baseline.enforced.tags.is_empty(),
            "policy" => !baseline.bucket_policy.is_empty() || baseline.trusted_accounts.is_some(),
            _ => baseline.enforced.settings.contains_key(setting),
        };
        let is_stopped = self.common.suspend || self.common.observe_only || status.ledger.suspended;
        // Whatever ends every reconcile of a resource, as a lockout does, also ends the enforcement.
        let is_stuck =
            halt.is_some_and(lasts) || outcome.problems.iter().any(|one| lasts(one) && is_governed(&one.setting));
        let is_unchecked = halt.is_some_and(|halt| !lasts(halt)) || outcome.problems.iter().any(|one| one.is_recheck);
        is_stopped
            || is_stuck && status.arn.is_some()
            || is_unchecked && status.breaches.contains(&baseline.name)
            || outcome.breaches.iter().any(|(name, _)| *name == baseline.name)
    }

    /// Whether the resource may still have a tag or statement of a Baseline that is being deleted.
    fn has_leftovers(&self, baseline: &Baseline, halt: Option<&Problem>, outcome: &Outcome) -> bool {
        let ledger = &outcome.status.ledger;
        let has_statements = baseline.sources(ledger).any(|source| !source.claimed.is_empty());
        let may_be_removing_tags =
            ledger.baselines.contains(&baseline.name) && (halt.is_some() || outcome.has_problem_with("tags"));
        let has_tags = may_be_removing_tags || ledger.inherited_tags.values().any(|tag| tag.baseline == baseline.name);
        // A resource whose deletion is held gets no write to its tags.
        let has_tags = has_tags && self.object.deleted.is_none();
        outcome.status.arn.is_some() && !self.common.observe_only && (has_statements || has_tags)
    }
}
