//! The objects of one kind that wait for a pass. kube's scheduler has no priorities, so under it
//! a new object would queue behind every drift check that is due.

use std::collections::{BTreeSet, HashMap};

use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    time::{Instant, timeout_at},
};

use crate::cluster::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// The object, or one that it depends on, has changed.
    Change,
    Retry,
    Routine,
}

enum Slot {
    Waiting(Priority, Instant),
    /// It remembers whether the object changed meanwhile: one object never has two passes at once.
    Running {
        again: bool,
    },
}

#[derive(Default)]
struct State {
    slots: HashMap<Key, Slot>,
    /// By priority, then by when they are due.
    lanes: [BTreeSet<(Instant, Key)>; 3],
}

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    changed: Notify,
}

impl Queue {
    pub fn wake(&self, key: Key) {
        self.schedule(key, Priority::Change, Instant::now());
    }

    /// Of two requests for one object, the one with the higher priority stands.
    pub fn schedule(&self, key: Key, priority: Priority, due: Instant) {
        let state = &mut *self.state.lock();
        match state.slots.get_mut(&key) {
            Some(Slot::Running { again }) => return *again = true,
            Some(Slot::Waiting(earlier, _)) if *earlier <= priority => return,
            Some(Slot::Waiting(earlier, at)) => drop(state.lanes[*earlier as usize].remove(&(*at, key.clone()))),
            None => {}
        }
        state.slots.insert(key.clone(), Slot::Waiting(priority, due));
        state.lanes[priority as usize].insert((due, key));
        self.changed.notify_one();
    }

    /// Waits until an object is due, and marks it as running.
    pub async fn next(&self) -> Key {
        loop {
            let earliest = {
                let state = &mut *self.state.lock();
                let now = Instant::now();
                let lane = state.lanes.iter_mut().find(|lane| lane.first().is_some_and(|(due, _)| *due <= now));
                if let Some((_, key)) = lane.and_then(BTreeSet::pop_first) {
                    state.slots.insert(key.clone(), Slot::Running { again: false });
                    return key;
                }
                state.lanes.iter().filter_map(|lane| Some(lane.first()?.0)).min()
            };
            match earliest {
                Some(due) => drop(timeout_at(due, self.changed.notified()).await),
                None => self.changed.notified().await,
            }
        }
    }

    pub fn finish(&self, key: Key, next: Option<(Priority, Instant)>) {
        let slot = self.state.lock().slots.remove(&key);
        match (slot, next) {
            (Some(Slot::Running { again: true }), _) => self.wake(key),
            (_, Some((priority, due))) => self.schedule(key, priority, due),
            (_, None) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;
    use crate::api::Kind;

    fn key(name: &str) -> Key {
        Key { kind: Kind::Bucket, namespace: "n".into(), name: name.into() }
    }

    #[tokio::test]
    async fn a_change_goes_first_and_no_object_runs_twice_at_once() {
        let queue = Queue::default();
        queue.schedule(key("routine"), Priority::Routine, Instant::now());
        queue.wake(key("edited"));
        assert_eq!(queue.next().await, key("edited"));
        queue.wake(key("edited"));
        assert_eq!(queue.next().await, key("routine"));
        assert_eq!(queue.next().now_or_never(), None);
        queue.finish(key("edited"), None);
        assert_eq!(queue.next().await, key("edited"));
    }
}
