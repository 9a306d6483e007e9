//! Turns events from AWS into checks of the objects that they are about.

use std::{collections::HashMap, time::Duration};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::Instant;

use super::{
    queue::Priority,
    rechecks::{RateLimit, Rechecks},
};
use crate::{
    api::Purpose,
    aws::CloudTrailEvent,
    cluster::{Object, ObjectKey, Store},
    plan::{Attribution, Window},
    policy::statement::each,
};

/// So many checks at once, and then one for each gap, go before a kind's retries and drift checks. Any more take
/// their turn among the drift checks, so that a storm about many objects delays nobody's edit for long.
const URGENT_BURST: u32 = 100;
const URGENT_GAP: Duration = Duration::from_millis(50);

/// The objects, observed copies included, whose resource the call may have changed.
pub fn objects_of(event: &CloudTrailEvent, store: &Store) -> Vec<ObjectKey> {
    let named = event.resources.iter().map(|name| (name, store.named(name)));
    let aliased = event.alias.iter().map(|alias| (alias, store.filter(|object| has_alias(object, alias))));
    let mut keys = Vec::new();
    for (name, objects) in named.chain(aliased) {
        let is_meant = |object: &Object| {
            object.arn.as_ref().is_some_and(|arn| event.can_mean(name, arn, || object.status().account_id))
        };
        keys.extend(objects.iter().filter(|object| is_meant(object)).map(|object| object.key.clone()));
    }
    keys.sort();
    keys.dedup();
    keys
}

/// The ledger has each alias that a key is given. An observed key has them only in its spec, with or without the prefix.
fn has_alias(object: &Object, alias: &str) -> bool {
    let short = alias.trim_start_matches("alias/");
    let declares =
        || each(&object.readable_spec::<Value>()["aliases"]).iter().any(|name| name == alias || name == short);
    let records = || object.status().ledger.settings.values().any(|items| items.contains_key(alias));
    object.key.kind == Purpose::Encryption.target()
        && (object.mentions(alias) || object.mentions(short))
        && (declares() || records())
}

/// For one kind, the objects that have had an event within the propagation window.
pub struct Hints {
    window: Window,
    objects: Mutex<HashMap<ObjectKey, Rechecks>>,
    urgent: Mutex<RateLimit>,
}

impl Hints {
    pub fn new(window: Window) -> Self {
        let urgent = RateLimit::new(URGENT_BURST, URGENT_GAP, Instant::now());
        Self { window, objects: Mutex::default(), urgent: Mutex::new(urgent) }
    }

    /// Returns whether the object needs a check that it was not waiting for already.
    pub fn note_event(
        &self,
        key: &ObjectKey,
        setting: Option<&'static str>,
        event: &CloudTrailEvent,
        time: Timestamp,
    ) -> bool {
        let (mut objects, now) = (self.objects.lock(), Instant::now());
        let is_waiting = objects.get(key).is_some_and(Rechecks::is_unchecked);
        let rechecks = objects.entry(key.clone()).or_insert_with(|| Rechecks::new(self.window, now));
        rechecks.note_event(now);
        setting.into_iter().for_each(|setting| rechecks.unread.add(setting, event.clone(), time));
        !is_waiting
    }

    /// Notes that a reconcile begins. After an event, it returns the calls that were reported since the last.
    pub fn note_check(&self, key: &ObjectKey) -> Option<Attribution> {
        let mut objects = self.objects.lock();
        let rechecks = objects.get_mut(key)?;
        rechecks.note_check(Instant::now());
        Some(std::mem::take(&mut rechecks.unread))
    }

    /// When events call for the object's next check, if they still do.
    pub fn next_check(&self, key: &ObjectKey) -> Option<(Priority, Duration)> {
        let (mut objects, now) = (self.objects.lock(), Instant::now());
        let rechecks = objects.get(key)?;
        let Some(wait) = rechecks.wait(now) else {
            objects.remove(key);
            return None;
        };
        let is_urgent = rechecks.is_unchecked() && wait.is_zero() && self.urgent.lock().try_take(now);
        Some((if is_urgent { Priority::Edit } else { Priority::Routine }, wait))
    }
}
