//! Schedules the checks that events from AWS call for. An event is only a hint: it causes reads, and never a write.

use std::{collections::HashMap, time::Duration};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::{
    queue::Priority,
    rechecks::{RateLimit, Rechecks},
};
use crate::{
    aws::CloudTrailEvent,
    cluster::ObjectKey,
    plan::{Attribution, Window},
};

/// So many checks at once, and then one for each gap, count as edits in a kind's queue. Any more take their
/// turn among the drift checks, so that a storm about many objects delays nobody's edit for long.
const URGENT_BURST: u32 = 100;
const URGENT_GAP: Duration = Duration::from_millis(50);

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
        // A check that must wait has been caused by one of many events about the object.
        let is_urgent = rechecks.is_unchecked() && wait.is_zero() && self.urgent.lock().try_take(now);
        Some((if is_urgent { Priority::Edit } else { Priority::Routine }, wait))
    }
}
