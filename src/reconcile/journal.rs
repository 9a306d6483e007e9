//! The only way to store a status. Creating, deleting and writing a plan each take a journal, and a preview has none.

use async_trait::async_trait;
use derive_more::{Deref, DerefMut};

use super::{BASELINE, Intervals, Outcome, Requeue, RetryState, requeue, retry_state::Unsaved};
use crate::{
    api::{ConditionType, Reason, Status},
    plan::{Halt, Problem},
};

/// Each write fails if the object has changed since the reconcile read it.
#[async_trait]
pub trait ObjectWriter: Send + Sync {
    async fn write_status(&mut self, status: &Status) -> Result<(), Halt>;

    async fn set_finalizer(&mut self, is_wanted: bool) -> Result<(), Halt>;
}

/// An [`Outcome`], to which it dereferences, together with the means to store it.
#[derive(Deref, DerefMut)]
pub struct Journal {
    #[deref]
    #[deref_mut]
    outcome: Outcome,
    writer: Box<dyn ObjectWriter>,
    stored: Status,
    /// The stored status without what the ledger has since forgotten, which alone is not worth a write.
    baseline: Status,
    /// The reason that was stored when the reconcile began, and the same if the object was Stalled.
    state_before: (Option<Reason>, Option<Reason>),
}

impl Journal {
    pub fn new(outcome: Outcome, stored: Status, writer: impl ObjectWriter + 'static) -> Self {
        let mut baseline = stored.clone();
        baseline.ledger.prune(outcome.began, outcome.window);
        Self { outcome, writer: Box::new(writer), state_before: (stored.reason(), stored.stalled()), stored, baseline }
    }

    pub async fn set_finalizer(&mut self, is_wanted: bool) -> Result<(), Halt> {
        self.writer.set_finalizer(is_wanted).await
    }

    /// Stores the status ahead of a write to AWS. It does so even when nothing has changed, since
    /// that is what proves the reconcile's view current; the API server then stores nothing.
    pub async fn checkpoint(&mut self, starting: Vec<Problem>) -> Result<(), Halt> {
        // A reconcile that gets this far has gained the resource, whatever the status said.
        let is_current =
            self.status.observed_generation == self.generation && self.status.reason() != Some(Reason::NotOwned);
        // A retry keeps saying why it is one.
        let mut problems = if is_current { self.reported() } else { Vec::new() };
        let known = problems.len();
        for problem in starting {
            if problems.iter().all(|earlier| earlier.setting != problem.setting) {
                problems.push(problem);
            }
        }
        if problems.is_empty() && !self.status.is_ready_at(self.generation) {
            problems.push(Problem::new("spec", Reason::Applying, "checking it against AWS."));
        }
        if problems.len() > known {
            self.set_pending(&problems);
        }
        self.save().await
    }

    /// Ends the reconcile: derives the conditions, stores the status if it has changed, and says when to come back.
    pub async fn finish(mut self, result: Result<(), Halt>, intervals: Intervals) -> (RetryState, Requeue) {
        self.outcome.status.ledger.encrypts.append(&mut self.outcome.encrypts);
        let is_stored = match result {
            Ok(()) => self.save_final(None).await.is_ok(),
            Err(Halt::Problem(problem)) => self.save_final(Some(problem)).await.is_ok(),
            Err(Halt::Again) => {
                self.problems = self.reported();
                false
            }
        };
        let Self { mut outcome, stored, .. } = self;
        if !is_stored {
            outcome.retry_for(Reason::Unavailable);
        }
        let requeue = requeue::next(&mut outcome, intervals, is_stored);
        // A drift check reads everything, however short the interval.
        if requeue.is_routine {
            outcome.retry_state.recent_reads = Default::default();
        }
        if !is_stored || outcome.status.ledger.has_notes() {
            outcome.retry_state.unsaved = Some(Box::new(Unsaved { working: outcome.status, stored }));
        }
        (outcome.retry_state, requeue)
    }

    async fn save_final(&mut self, halt: Option<Problem>) -> Result<(), Halt> {
        let warnings_before = self.stored.warnings.clone();
        self.update_conditions(halt);
        self.status.ledger.settings.retain(|_, items| !items.is_empty());
        if self.status != self.baseline {
            self.save().await?;
        }
        for warning in self.status.warnings.iter().filter(|warning| !warnings_before.contains(warning)) {
            self.warn(
                if warning.setting == BASELINE { "Baseline" } else { "CannotWork" },
                format!("{}: {}", warning.setting, warning.message),
            );
        }
        let Some(ready) = self.status.condition(ConditionType::Ready) else { return Ok(()) };
        let (reason_before, stalled_before) = self.state_before;
        if self.status.stalled().is_some_and(|reason| Some(reason) != stalled_before) {
            self.warn(&ready.reason.to_string(), ready.message.clone());
        } else if Some(ready.reason) != reason_before || ready.reason == Reason::Settled && !self.was_ready() {
            self.inform(&ready.reason.to_string(), ready.message.clone());
        }
        Ok(())
    }

    async fn save(&mut self) -> Result<(), Halt> {
        self.status.ledger.settings.retain(|_, items| !items.is_empty());
        self.writer.write_status(&self.outcome.status).await?;
        (self.stored, self.baseline) = (self.status.clone(), self.status.clone());
        Ok(())
    }
}
