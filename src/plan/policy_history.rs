//! What recent reads and writes of a joint policy have shown. It stays in memory: losing it costs a few writes.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use jiff::Timestamp;

use super::Window;
use crate::{
    api::{Fingerprint, ledger::Statements},
    aws::AwsError,
    policy::principals,
};

/// Objects arrive as fast as people apply them, whatever the lag, so these two are no fractions of the window.
const FIRST_BATCH_GAP: Duration = Duration::from_millis(500);
const LONGEST_BATCH_GAP: Duration = Duration::from_secs(8);

#[derive(Clone, Debug)]
pub struct Refusal {
    /// The `published` time of the offer.
    pub offer: Timestamp,
    pub error: AwsError,
    pub retry_at: Timestamp,
    count: u32,
}

/// A write that got no answer.
#[derive(Clone, Copy)]
pub struct Unanswered {
    /// `None` for a write from before a restart, whose content is not known.
    pub policy: Option<Fingerprint>,
    pub lands_by: Timestamp,
}

#[derive(Default)]
pub struct PolicyHistory {
    /// The generation of the object that has the policy. Its spec can be why AWS refuses an offer.
    generation: Option<i64>,
    /// By source.
    refusals: BTreeMap<String, Refusal>,
    /// Since when each unique id has been read without a break.
    ids_read: BTreeMap<String, Timestamp>,
    /// The ids of deleted principals. IAM never gives an id out again.
    pub deleted: BTreeSet<String>,
    /// The size of the statements that no offer has, at the last read.
    pub unoffered_bytes: usize,
    pub unanswered: Option<Unanswered>,
    /// Whether the public access block has refused a change because of a statement that was in force already.
    pub is_blocked: bool,
    /// When new sources were last let in, and how often that has happened in quick succession.
    last_batch: Option<(Timestamp, u32)>,
}

impl PolicyHistory {
    /// Whether this controller has yet to work on the policy.
    pub fn is_empty(&self) -> bool {
        self.generation.is_none()
    }

    /// Forgets the refusals that are about another spec, or about an offer that is no longer made.
    pub fn update(&mut self, generation: i64, is_offered: impl Fn(&str, Timestamp) -> bool) {
        let is_current = self.generation.replace(generation) == Some(generation);
        self.is_blocked &= is_current;
        self.refusals.retain(|source, refusal| is_current && is_offered(source, refusal.offer));
    }

    pub fn refusal(&self, source: &str) -> Option<&Refusal> {
        self.refusals.get(source)
    }

    pub fn note_refusal(&mut self, source: &str, offer: Timestamp, error: AwsError, now: Timestamp, window: Window) {
        let count = self.refusal(source).map_or(0, |earlier| earlier.count.saturating_add(1));
        let gap = (window.moment().max(Duration::from_secs(1)) * 2_u32.pow(count.min(8))).min(window.tenth());
        self.refusals.insert(source.to_owned(), Refusal { offer, error, retry_at: now + gap, count });
    }

    pub fn note_acceptance(&mut self, source: &str) {
        self.refusals.remove(source);
    }

    pub fn note_read(&mut self, seen: &Statements, now: Timestamp) {
        let since = |id: &str| (id.to_owned(), self.ids_read.get(id).copied().unwrap_or(now));
        self.ids_read = seen.values().flat_map(principals::unique_ids).map(since).collect();
    }

    /// When the id will have been read for so long that it is not that of a new role, which can show as one for
    /// some seconds.
    pub fn certain_at(&self, id: &str, now: Timestamp, window: Window) -> Timestamp {
        self.ids_read.get(id).copied().unwrap_or(now) + window.tenth()
    }

    /// Until when new sources wait for one another, if they do. The first two batches go at once, and the gaps
    /// then double, so that a hundred objects applied together take a few writes.
    pub fn next_batch(&self, now: Timestamp) -> Option<Timestamp> {
        let (last, count) = self.last_batch?;
        let gap = (FIRST_BATCH_GAP * 2_u32.pow(count.checked_sub(2)?.min(8))).min(LONGEST_BATCH_GAP);
        Some(last + gap).filter(|next| now < *next)
    }

    pub fn note_batch(&mut self, now: Timestamp) {
        let recent = self.last_batch.filter(|(last, _)| now < *last + LONGEST_BATCH_GAP * 2);
        self.last_batch = Some((now, recent.map_or(1, |(_, count)| count.saturating_add(1))));
    }
}
