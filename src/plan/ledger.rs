//! How the ledger changes.

use jiff::Timestamp;

use super::Window;
use crate::{
    api::{
        Fingerprint,
        ledger::{Creation, Item, Ledger, Notes, Phase, SettingLedger, Source},
    },
    aws::AwsError,
    policy::access,
};

/// Bounds the status under a storm of edits. A full list stands for "any value".
const MAX_PREVIOUS: usize = 16;

impl Item {
    /// The latest moment at which a write of ours changed the item, or may yet.
    pub fn last_change(&self) -> Option<Timestamp> {
        self.changed.max(self.notes.lands_by)
    }

    /// Whether a read may be older than our last write.
    pub fn is_in_doubt(&self, now: Timestamp, window: Window) -> bool {
        self.last_change().is_some_and(|changed| window.covers(changed, now))
    }

    pub fn may_still_show(&self, value: Fingerprint) -> bool {
        self.previous.contains(&value) || self.previous.len() >= MAX_PREVIOUS
    }

    /// Like `is_in_doubt`, but without the write that is under way.
    pub fn has_changed_lately(&self, now: Timestamp, window: Window) -> bool {
        self.changed.is_some_and(|changed| window.covers(changed, now))
    }

    /// Whether a read of this value may be from before a write of ours removed it.
    pub fn may_show_removed(&self, value: Fingerprint, now: Timestamp, window: Window) -> bool {
        self.removed && self.has_changed_lately(now, window) && self.may_still_show(value)
    }

    /// Whether the recorded value is a removal that AWS has taken, and not one that was only announced.
    pub fn is_removed(&self) -> bool {
        let is_taken = self.removed || self.accepted.is_some() || self.phase == Phase::Confirmed;
        self.value == Some(Fingerprint::ABSENT) && is_taken
    }

    /// Records that `want` is about to be written.
    pub fn announce(&mut self, want: Fingerprint, seen: Fingerprint, now: Timestamp, window: Window) {
        if self.phase != Phase::Open || self.value != Some(want) {
            if !self.is_in_doubt(now, window) {
                self.previous.clear();
            }
            let was_in_force = self.phase != Phase::Open || self.notes.lands_by.is_some();
            self.value.filter(|_| was_in_force).into_iter().for_each(|old| self.remember(old));
            self.close(Phase::Open);
            (self.value, self.accepted, self.released) = (Some(want), None, None);
        }
        // What is read after an accepted write, if it is neither old nor new, is divergence.
        if self.accepted.is_none() {
            self.remember(seen);
        }
    }

    pub fn note_call(&mut self, result: Result<(), &AwsError>, now: Timestamp, window: Window) {
        let notes = &mut self.notes;
        match result {
            Ok(()) => {
                self.accepted.get_or_insert(now);
                self.removed = self.value == Some(Fingerprint::ABSENT);
                notes.accepted_sends = notes.accepted_sends.saturating_add(1);
                notes.lands_by = notes.lands_by.max(Some(now));
                notes.resend_at = Some(now + window.resend_gap(notes.accepted_sends));
                notes.silence = None;
            }
            Err(error) if error.unclear => {
                notes.lands_by = Some(now + window.tenth());
                // With no answer at all the call may still be running, and a second would collide with it.
                notes.resend_at = error.code.is_empty().then(|| now + window.resend_gap(1));
                notes.silence = Some(error.message.clone());
            }
            Err(_) => {}
        }
    }

    /// Records a value that went with the call that created the resource, or committed it.
    pub fn sent_at_creation(value: Fingerprint, now: Timestamp, window: Window) -> Self {
        let mut item = Self::default();
        item.announce(value, Fingerprint::ABSENT, now, window);
        item.note_call(Ok(()), now, window);
        item
    }

    pub fn confirm(&mut self, value: Fingerprint, now: Timestamp) {
        // The item has changed with no write of its own, as when a policy was written without a refused offer.
        if self.phase == Phase::Open && self.notes.lands_by.is_none() && self.previous.iter().any(|old| *old != value) {
            self.changed = self.changed.max(Some(now));
        }
        self.close(Phase::Confirmed);
        self.value = Some(value);
        self.removed = value == Fingerprint::ABSENT && self.changed.is_some();
    }

    /// Stops managing the item, but remembers its last write for as long as reads may miss it.
    pub fn leave(&mut self, now: Timestamp) {
        self.close(Phase::Noted);
        self.released.get_or_insert(now);
    }

    /// For an item that was written only as part of `cover`: reads may miss this one for as long as they may miss that.
    pub fn share_doubt(&mut self, cover: &Self) {
        self.changed = self.changed.max(cover.last_change());
    }

    pub fn is_left(&self) -> bool {
        self.phase == Phase::Noted && self.released.is_some()
    }

    fn close(&mut self, phase: Phase) {
        self.changed = self.last_change();
        self.notes = Notes::default();
        self.phase = phase;
    }

    fn remember(&mut self, value: Fingerprint) {
        if !self.may_still_show(value) {
            self.previous.push(value);
        }
    }
}

/// The latest `Item::last_change` of a setting.
pub fn last_change(items: &SettingLedger) -> Option<Timestamp> {
    items.values().filter_map(Item::last_change).max()
}

impl Ledger {
    pub fn last_change(&self) -> Option<Timestamp> {
        self.settings.values().filter_map(last_change).max()
    }

    fn items_mut(&mut self) -> impl Iterator<Item = &mut Item> {
        self.settings.values_mut().flat_map(|items| items.values_mut())
    }

    /// With no memory of the last reconcile, any open write may have been sent just now.
    pub fn assume_the_worst(&mut self, now: Timestamp, window: Window) {
        for item in self.items_mut().filter(|item| item.phase == Phase::Open) {
            item.notes.lands_by = Some(now + window.tenth());
        }
    }

    /// Whether the ledger holds anything that is never stored.
    pub fn has_notes(&self) -> bool {
        let mut items = self.settings.values().flat_map(|items| items.values());
        items.any(|item| item.phase == Phase::Open || item.notes.relapsed.is_some())
    }

    /// Forgets what the window has passed over. This alone is never worth a status write.
    pub fn prune(&mut self, now: Timestamp, window: Window) {
        let has_passed = |then: Option<Timestamp>| then.is_some_and(|then| !window.covers(then, now));
        for items in self.settings.values_mut() {
            items.retain(|_, item| !has_passed(item.released) || item.is_in_doubt(now, window));
        }
        self.settings.retain(|_, items| !items.is_empty());
        for item in self.items_mut().filter(|item| item.phase != Phase::Open && !item.is_in_doubt(now, window)) {
            (item.previous, item.accepted, item.changed, item.removed) = (Vec::new(), None, None, false);
        }
        self.sources.retain(|_, source| {
            // These statements may yet have to go, so their policy must still be read.
            let is_for_bucket = |statement| access::bucket_served_by(statement).is_some();
            let is_watched =
                source.origin.is_some() || source.good.iter().flat_map(|good| good.values()).any(is_for_bucket);
            !source.is_long_gone(now, window) || is_watched && !source.claimed.is_empty()
        });
    }
}

impl Source {
    /// Whether its object went so long ago that every read shows its last write.
    pub fn is_long_gone(&self, now: Timestamp, window: Window) -> bool {
        self.orphaned.is_some_and(|orphaned| !window.covers(orphaned + window.tenth(), now))
    }
}

impl Creation {
    /// Whether a call with no clear outcome may have made something that does not show yet.
    pub fn is_unclear(&self, now: Timestamp, window: Window) -> bool {
        self.unclear.is_some_and(|sent| window.covers(sent + window.tenth(), now))
    }

    /// Whether "not found" is lag.
    pub fn is_recent(&self, now: Timestamp, window: Window) -> bool {
        self.exists.is_some_and(|exists| window.covers(exists, now))
    }
}
