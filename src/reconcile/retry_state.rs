//! What an object's reconciles keep in memory only.

use jiff::Timestamp;

use crate::{
    api::Status,
    plan::{Attribution, PolicyHistory, RecentReads},
};

/// The generation, the latest milestone, and the number of confirmed items.
pub(super) type Progress = (i64, Option<Timestamp>, usize);

/// What one reconcile leaves in memory for the next. Losing it costs time, never safety.
#[derive(Default)]
pub struct RetryState {
    pub(super) unsaved: Option<Box<Unsaved>>,
    /// Since when the object has been retrying with no progress.
    pub(super) waiting: Option<(Timestamp, Progress)>,
    /// Since when drift checks have failed.
    pub(super) failing: Option<Timestamp>,
    /// When to read again what was confirmed for the first time.
    pub(super) recheck_at: Option<Timestamp>,
    /// When a call that the pacer put off has its turn under AWS's quota.
    pub(super) paced_until: Option<Timestamp>,
    /// When AWS showed no resource, if its creation has waited or been refused ever since.
    pub missing: Option<Timestamp>,
    /// When AWS accepted the call that deletes the resource.
    pub deleted: Option<Timestamp>,
    /// While the resource is being deleted, until when a call that got no answer may land.
    pub deletion_lands_by: Option<Timestamp>,
    pub policy: PolicyHistory,
    pub recent_reads: RecentReads,
    pub attribution: Attribution,
}

/// A working status that could not be stored, or that has notes on open writes, which are never stored.
pub(super) struct Unsaved {
    pub working: Status,
    /// The working status counts only while the object still has this one.
    pub stored: Status,
}
