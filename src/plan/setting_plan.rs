//! The planner: from what is desired and what was read, to what to write and the ledger that records it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde_json::Value;

use super::{
    Change, Desired, ItemChange, Items, Problem, Refusals, Window,
    decide::{Step, decide},
    diff,
};
use crate::{
    api::{
        Reason,
        ledger::{Item, Phase, SettingLedger},
    },
    aws::{Advice, AwsError, ErrorKind},
};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum ItemState {
    Settled,
    Due,
    /// Accepted, but not read back.
    Awaited {
        accepted: Timestamp,
        has_diverged: bool,
    },
    Stuck(Problem),
    /// Different, in a resource that is only observed.
    Observed,
}

pub struct SettingPlan<'a> {
    pub(super) desired: Desired<'a>,
    pub(super) states: BTreeMap<String, ItemState>,
    held: BTreeSet<String>,
    pub seen: Items,
    /// Why the setting could not be read.
    pub failure: Option<Problem>,
    /// What somebody else had changed, in words.
    pub drift: Vec<String>,
    /// When to reconcile again, besides the backoff of whatever is pending.
    pub requeues: Vec<Timestamp>,
    /// Whether an item has been confirmed with this value for the first time.
    pub is_newly_confirmed: bool,
    /// When AWS accepted the write that has now read back.
    pub propagated: Option<Timestamp>,
}

/// Decides about every item. `was_ready` tells whether a failed read only stops a second look.
pub fn plan(
    desired: Desired<'_>,
    read: Result<Items, AwsError>,
    was_ready: bool,
    now: Timestamp,
    window: Window,
) -> SettingPlan<'_> {
    let mut plan = SettingPlan {
        desired,
        states: BTreeMap::new(),
        held: BTreeSet::new(),
        seen: Items::new(),
        failure: None,
        drift: Vec::new(),
        requeues: Vec::new(),
        is_newly_confirmed: false,
        propagated: None,
    };
    match read {
        Ok(seen) => plan.decide_writes(seen, now, window),
        Err(error) => plan.note_failed_read(error, was_ready),
    }
    plan
}

impl SettingPlan<'_> {
    fn note_failed_read(&mut self, mut error: AwsError, was_ready: bool) {
        let desired = &mut self.desired;
        let was_ever_read = desired.ledger.values().any(|item| item.value.is_some());
        if error.unsupported && was_ever_read {
            // AWS has offered this setting, so the answer may be a proxy's, and may pass.
            error.kind = ErrorKind::Rejected;
        } else if error.unsupported && desired.has_goals() && desired.goals.values().all(|goal| !goal.is_declared) {
            // Where AWS does not offer a setting, there is nothing to reset once the spec drops it.
            desired.ledger.clear();
            return;
        }
        let was_confirmed = if desired.has_goals() { desired.is_unchanged() } else { was_ready };
        self.failure = Some(Problem::from_error(desired.setting.name(), &error).on_recheck(was_confirmed));
    }

    fn decide_writes(&mut self, seen: Items, now: Timestamp, window: Window) {
        let was_settled = self.desired.has_goals() && self.desired.is_unchanged();
        let evicted = self.evict(&seen, now, window);
        let mut drifted = self.compare(seen, now, window);
        if was_settled {
            drifted.extend(evicted);
        }

        let (due, Desired { goals, ledger, .. }) = (self.due(), &self.desired);
        let is_new_value =
            |key: &String| ledger.get(key).map(|item| item.value) != goals.get(key).map(|goal| Some(goal.fingerprint));
        let last_landing = super::last_change(ledger).filter(|landing| now < *landing);
        if let Some(last_landing) = last_landing
            && due.iter().any(is_new_value)
        {
            let message = "an earlier write got no answer and may still land, so the new value follows shortly.";
            self.hold(&Problem::new(self.name(), Reason::Applying, message).advise(Advice::WAIT), |_| true);
            self.requeues.push(last_landing);
            return;
        }
        self.drift = self.differences(drifted.iter());
        for key in &due {
            let seen = self.desired.fingerprint(self.seen.get(key));
            if let Some((item, goal)) = self.desired.ledger.get_mut(key).zip(self.desired.goals.get(key)) {
                item.announce(goal.fingerprint, seen, now, window);
            }
        }
    }

    /// Adds the goal of removing each undeclared item that must go, and returns those that are drift. It spares other people's.
    fn evict(&mut self, seen: &Items, now: Timestamp, window: Window) -> Vec<String> {
        let mut evicted = Vec::new();
        let was_ours = |desired: &Desired<'_>, key: &str, value: &Value| {
            desired
                .ledger
                .get(key)
                .is_some_and(|item| item.may_show_removed(desired.fingerprint(Some(value)), now, window))
        };
        for (key, value) in seen {
            if !self.has_goal(key) && self.desired.setting.evicts(key, value) {
                // After a removal that may have landed, the read may be stale.
                let is_new = self.desired.ledger.get(key).is_none_or(|item| !item.is_in_doubt(now, window));
                evicted.extend(is_new.then(|| key.clone()));
                self.desired.add_goal(key.clone(), Value::Null, false);
            } else if self.wants_removed(key)
                && self.desired.setting.spares(key, value)
                && !was_ours(&self.desired, key, value)
            {
                // As a goal, so that it is written back if a write of ours may have replaced it since this read.
                self.desired.add_goal(key.clone(), value.clone(), false);
            }
        }
        evicted
    }

    fn wants_removed(&self, key: &str) -> bool {
        self.desired.goals.get(key).is_some_and(|goal| goal.value.is_null())
    }

    /// Gives each item its state by a read, and returns the items that have drifted.
    fn compare(&mut self, seen: Items, now: Timestamp, window: Window) -> BTreeSet<String> {
        self.seen = seen;
        let mut drifted = BTreeSet::new();
        for (key, goal) in &self.desired.goals {
            let seen = self.desired.fingerprint(self.seen.get(key));
            let item = self.desired.ledger.entry(key.clone()).or_default();
            let state = match decide(item, goal.fingerprint, seen, now, window) {
                Step::Confirm => {
                    self.is_newly_confirmed |= item.phase != Phase::Confirmed || item.value != Some(goal.fingerprint);
                    self.propagated = self.propagated.or(item.accepted.filter(|_| item.phase == Phase::Open));
                    item.confirm(goal.fingerprint, now);
                    if !goal.is_declared {
                        item.released.get_or_insert(now);
                    }
                    ItemState::Settled
                }
                Step::Relapse => {
                    item.notes.relapsed.get_or_insert(now);
                    // Often enough that "without a break" means several reads.
                    self.requeues.push(now + window.tenth() / 8);
                    ItemState::Settled
                }
                Step::Await => {
                    self.requeues.extend(item.notes.resend_at);
                    self.awaited(key, now, window)
                }
                Step::Write => ItemState::Due,
                Step::Repair => {
                    drifted.insert(key.clone());
                    ItemState::Due
                }
            };
            self.states.insert(key.clone(), state);
        }
        drifted
    }

    /// The state of an item that was sent, and has not read back.
    fn awaited(&self, key: &str, now: Timestamp, window: Window) -> ItemState {
        let item = self.desired.ledger.get(key).cloned().unwrap_or_default();
        match (item.accepted, &item.notes.silence) {
            (Some(accepted), None) => {
                let is_stale = item.may_still_show(self.desired.fingerprint(self.seen.get(key)));
                ItemState::Awaited { accepted, has_diverged: !is_stale || !window.covers(accepted, now) }
            }
            (_, silence) => {
                let error = AwsError::unanswered(silence.clone().unwrap_or_default());
                ItemState::Stuck(Problem::from_error(self.name(), &error))
            }
        }
    }

    pub fn name(&self) -> &'static str {
        self.desired.setting.name()
    }

    /// The setting's part of the ledger, which must be stored before anything is written.
    pub fn ledger(&self) -> &SettingLedger {
        &self.desired.ledger
    }

    /// The items to write.
    pub fn due(&self) -> BTreeSet<String> {
        self.states.iter().filter(|(_, state)| **state == ItemState::Due).map(|(key, _)| key.clone()).collect()
    }

    /// Puts off the chosen writes.
    pub fn hold(&mut self, problem: &Problem, is_chosen: impl Fn(&str) -> bool) {
        for (key, state) in self.states.iter_mut().filter(|(key, state)| **state == ItemState::Due && is_chosen(key)) {
            *state = ItemState::Stuck(problem.clone());
            self.held.insert(key.clone());
        }
    }

    /// The write to make. However stale the read, its goal has everything that is wanted and nothing that we removed.
    pub fn change(&self) -> Change {
        let mut goal = self.seen.clone();
        goal.extend(self.desired.left_behind.clone());
        goal.extend(self.desired.goals.iter().map(|(key, wanted)| (key.clone(), wanted.value.clone())));
        goal.retain(|_, value| !value.is_null());
        Change { seen: self.seen.clone(), goal, due: self.due(), held: self.held.clone() }
    }

    /// What AWS has, or has accepted and will show.
    pub fn in_force(&self) -> Items {
        let mut items = self.seen.clone();
        let accepted = self.desired.goals.iter().filter(|(key, _)| self.is_accepted(key));
        items.extend(accepted.map(|(key, goal)| (key.clone(), goal.value.clone())));
        items.retain(|_, value| !value.is_null());
        items
    }

    /// Takes in the answer to the write, and tells whether AWS accepted any of it.
    pub fn note_write(&mut self, result: &Result<Refusals, AwsError>, now: Timestamp, window: Window) -> bool {
        let mut any_accepted = false;
        for key in self.due() {
            let error = result.as_ref().map_or_else(Some, |refusals| refusals.get(&key));
            self.desired.ledger.entry(key.clone()).or_default().note_call(error.map_or(Ok(()), Err), now, window);
            any_accepted |= error.is_none();
            let state = match error {
                Some(error) => ItemState::Stuck(Problem::from_error(self.name(), error)),
                None => self.awaited(&key, now, window),
            };
            self.states.insert(key, state);
        }
        any_accepted
    }

    /// Takes in the read that follows a write. That read can confirm; any new write is for the next reconcile.
    pub fn note_read_back(&mut self, seen: Items, now: Timestamp, window: Window) {
        let before = self.states.clone();
        if !self.compare(seen, now, window).is_empty() {
            self.requeues.push(now);
        }
        for (key, state) in before {
            if self.states.get(&key) == Some(&ItemState::Due) {
                self.states.insert(key, state);
            }
        }
    }

    /// For `settle plan`: returns the items that differ from their goals, and takes them as written.
    pub fn preview(&mut self) -> Vec<ItemChange> {
        self.states.clear();
        let (setting, mut changes) = (self.desired.setting, Vec::new());
        for (key, goal) in &self.desired.goals {
            if goal.fingerprint != self.desired.fingerprint(self.seen.get(key)) {
                let (before, after) = (self.seen.get(key).cloned().unwrap_or_default(), goal.value.clone());
                let warning = setting.warning(key, &before, &after);
                changes.push(ItemChange { setting: setting.name(), item: setting.label(key), before, after, warning });
            }
        }
        changes
    }

    /// For `settle plan`: the ledger once every goal has been written, and no read can be older than that.
    pub fn ledger_at_rest(&self, now: Timestamp) -> SettingLedger {
        let mut ledger = self.desired.ledger.clone();
        for (key, goal) in &self.desired.goals {
            let (value, released) = (Some(goal.fingerprint), (!goal.is_declared).then_some(now));
            ledger.insert(key.clone(), Item { value, phase: Phase::Confirmed, released, ..Item::default() });
        }
        ledger
    }

    /// For `observeOnly`: takes every write that is due as drift that nobody will repair.
    pub fn observe(&mut self, was_ready: bool) {
        self.states = self.due().into_iter().map(|key| (key, ItemState::Observed)).collect();
        self.failure = self.failure.take().map(|failure| failure.on_recheck(was_ready));
    }

    pub fn is_settled(&self) -> bool {
        self.failure.as_ref().is_none_or(|failure| failure.is_recheck)
            && self.states.values().all(|state| *state == ItemState::Settled)
    }

    /// Whether the last read showed every goal. A settled item's read may be one that is taken for stale.
    pub(super) fn matches_read(&self) -> bool {
        let has_relapsed = self.desired.ledger.values().any(|item| item.notes.relapsed.is_some());
        self.failure.is_none() && self.is_settled() && !has_relapsed
    }

    /// How many items are confirmed, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        (self.states.values().filter(|state| **state == ItemState::Settled).count(), self.states.len())
    }

    pub fn is_confirmed(&self, key: &str) -> bool {
        self.states.get(key).is_none_or(|state| *state == ItemState::Settled)
    }

    /// Whether AWS has taken the item's value, even if it does not show yet.
    pub fn is_accepted(&self, key: &str) -> bool {
        self.states.get(key).is_none_or(|state| matches!(state, ItemState::Settled | ItemState::Awaited { .. }))
    }

    /// Whether any item is declared, rather than left alone or reset.
    pub fn is_declared(&self) -> bool {
        self.desired.goals.values().any(|goal| goal.is_declared)
    }

    /// Whether the item is wanted, or is being removed.
    pub fn has_goal(&self, key: &str) -> bool {
        self.desired.goals.contains_key(key)
    }

    /// How these items differ from their goals, in words.
    pub(super) fn differences<'k>(&self, keys: impl Iterator<Item = &'k String>) -> Vec<String> {
        let desired = &self.desired;
        let describe = |key: &String| {
            let want = desired.canonical(desired.goals.get(key).map(|goal| &goal.value));
            diff::phrases(&desired.setting.label(key).to_string(), &want, &desired.canonical(self.seen.get(key)))
        };
        keys.flat_map(describe).collect()
    }
}
