//! What each item of a setting should be, worked out from the spec and the ledger before anything is read.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::Value;

use super::{Items, Plannable, Want, Window};
use crate::api::{
    Fingerprint,
    ledger::{Item, Phase, SettingLedger},
};

#[derive(Clone)]
pub(super) struct Goal {
    /// `null` stands for absent.
    pub value: Value,
    pub fingerprint: Fingerprint,
    /// Whether the item stays ours once it has this value.
    pub is_declared: bool,
}

#[derive(Clone)]
pub struct Desired<'a> {
    pub(super) setting: &'a dyn Plannable,
    pub(super) goals: BTreeMap<String, Goal>,
    /// Items that are no longer ours, as we last wrote them, while a read may be older than that write.
    pub(super) left_behind: Items,
    /// The setting's part of the ledger. A declared item is in it from now on, written or not.
    pub ledger: SettingLedger,
}

impl<'a> Desired<'a> {
    pub fn new(
        setting: &'a dyn Plannable,
        declared: BTreeMap<String, Want>,
        ledger: SettingLedger,
        now: Timestamp,
        window: Window,
    ) -> Self {
        let mut undeclared = Vec::new();
        for (key, item) in ledger.iter().filter(|(key, _)| !declared.contains_key(*key)) {
            let is_in_force =
                item.phase == Phase::Confirmed || item.phase == Phase::Open && item.is_in_doubt(now, window);
            let was_removed = item.is_removed() && is_in_force;
            undeclared.push((key.clone(), if was_removed { Want::Removed } else { setting.reset(key) }));
        }

        let mut desired = Self { setting, goals: BTreeMap::new(), left_behind: Items::new(), ledger };
        for (wants, is_declared) in [(Vec::from_iter(declared), true), (undeclared, false)] {
            for (key, want) in wants {
                match want {
                    Want::Value(value) => desired.add_goal(key, value, is_declared),
                    Want::Removed => desired.add_goal(key, Value::Null, false),
                    // An entry in the ledger is what makes an item ours to reset.
                    Want::Covered => drop(desired.ledger.insert(key, Item::default())),
                    Want::Leave(content) => desired.leave(key, content, now, window),
                }
            }
        }
        desired
    }

    /// A matching read may be of the resource that was deleted at that time, so each item is stale until it is written.
    pub fn distrust(&mut self, changed: Timestamp) {
        for (key, goal) in &self.goals {
            if let Some(item) = self.ledger.get_mut(key).filter(|item| item.value.is_none()) {
                (item.changed, item.previous) = (Some(changed), vec![goal.fingerprint]);
            }
        }
    }

    pub fn has_goals(&self) -> bool {
        !self.goals.is_empty()
    }

    pub(super) fn add_goal(&mut self, key: String, value: Value, is_declared: bool) {
        let item = self.ledger.entry(key.clone()).or_default();
        if is_declared {
            item.released = None;
        }
        self.goals.insert(key, Goal { fingerprint: self.fingerprint(Some(&value)), value, is_declared });
    }

    fn leave(&mut self, key: String, content: Option<Value>, now: Timestamp, window: Window) {
        let Some(item) = self.ledger.get_mut(&key) else { return };
        item.leave(now);
        if item.is_in_doubt(now, window) {
            let last_written = item.value;
            let mut candidates = content.into_iter().chain(item.is_removed().then_some(Value::Null));
            if let Some(value) = candidates.find(|value| last_written == Some(self.fingerprint(Some(value)))) {
                self.left_behind.insert(key, value);
            }
        }
    }

    /// Whether every goal is one that was confirmed before.
    pub(super) fn is_unchanged(&self) -> bool {
        self.goals.iter().all(|(key, goal)| {
            self.ledger
                .get(key)
                .is_some_and(|item| item.phase == Phase::Confirmed && item.value == Some(goal.fingerprint))
        })
    }

    pub(super) fn canonical(&self, value: Option<&Value>) -> Value {
        value.filter(|value| !value.is_null()).map_or(Value::Null, |value| self.setting.canonical(value))
    }

    pub(super) fn fingerprint(&self, value: Option<&Value>) -> Fingerprint {
        Fingerprint::of(&self.canonical(value))
    }
}
