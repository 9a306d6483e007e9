//! Which object of a kind gets the next reconcile. Under kube's scheduler, a new object would queue
//! behind every drift check that is due, and behind every call to an account that hangs.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    time::Duration,
};

use compact_str::CompactString;
use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    time::{Instant, timeout_at},
};

use crate::cluster::{AccountRegion, ObjectKey};

/// A reconcile that takes longer is waiting for AWS. From then on it holds up only its own account and region.
const SLOW: Duration = Duration::from_secs(1);
/// With this many times the concurrency under way, each account and region gets one reconcile at a time.
/// Otherwise an outage of all AWS would cost memory for every one of them.
const CROWDED: usize = 4;

/// A creation that has been passed over so often gets the next turn, so that a flood of edits cannot starve it.
const MOST_PASSED_OVER: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Somebody has edited or deleted the object or one that it depends on, or has changed its resource.
    Edit,
    /// The next step of recent work: an early retry, or a reconcile that a new object's progress has caused.
    FollowUp,
    /// The object's first reconcile.
    Creation,
    Retry,
    Routine,
}

impl Priority {
    fn is_urgent(self) -> bool {
        self < Self::Retry
    }
}

/// Of two requests for one object, the higher priority and the earlier time stand.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Due {
    priority: Priority,
    at: Instant,
}

impl Due {
    fn new(priority: Priority, wait: Duration) -> Self {
        Self { priority, at: Instant::now() + wait }
    }

    fn or(self, other: Option<Self>) -> Self {
        other.map_or(self, |other| Self { priority: self.priority.min(other.priority), at: self.at.min(other.at) })
    }
}

enum Slot {
    Waiting(AccountRegion, Due),
    /// It remembers a request that came meanwhile: one object never has two reconciles at once.
    Running {
        account_region: AccountRegion,
        since: Instant,
        again: Option<Due>,
    },
}

/// An object that is due, by its namespace and time.
type Entry = (CompactString, Instant, ObjectKey);

fn entry(key: &ObjectKey, at: Instant) -> Entry {
    (key.namespace.clone(), at, key.clone())
}

/// The objects of one priority that are due. Namespaces take turns, so that one team's bulk holds up no other team.
#[derive(Default)]
struct Turns {
    due: BTreeSet<Entry>,
    last_namespace: Option<CompactString>,
}

impl Turns {
    fn next(&self, now: Instant) -> Option<&Entry> {
        let later =
            |namespace: &CompactString| self.due.range((namespace.clone(), after(now), ObjectKey::FIRST)..).next();
        self.last_namespace.as_ref().and_then(later).or(self.due.first())
    }
}

/// The work in one account and region.
#[derive(Default)]
struct Lane {
    turns: BTreeMap<Priority, Turns>,
    /// How many turns in a row have gone to others while a creation was due.
    passed_over: usize,
    running: usize,
}

impl Lane {
    fn has_due(&self, priority: Priority) -> bool {
        self.turns.get(&priority).is_some_and(|turns| !turns.due.is_empty())
    }

    fn next(&self, now: Instant) -> Option<(Priority, &Entry)> {
        let is_overdue = self.passed_over >= MOST_PASSED_OVER && self.has_due(Priority::Creation);
        let mut turns = self.turns.range(if is_overdue { Priority::Creation } else { Priority::Edit }..);
        turns.find_map(|(priority, turns)| Some((*priority, turns.next(now)?)))
    }

    fn start_next(&mut self, now: Instant) -> Option<(Priority, ObjectKey)> {
        let (priority, entry) = self.next(now).map(|(priority, entry)| (priority, entry.clone()))?;
        let is_passed_over = priority != Priority::Creation && self.has_due(Priority::Creation);
        self.passed_over = if is_passed_over { self.passed_over + 1 } else { 0 };
        self.running += 1;
        let turns = self.turns.get_mut(&priority)?;
        let (namespace, _, key) = turns.due.take(&entry)?;
        turns.last_namespace = Some(namespace);
        Some((priority, key))
    }
}

#[derive(Default)]
struct State {
    concurrency: usize,
    slots: HashMap<ObjectKey, Slot>,
    not_yet_due: BTreeSet<(Instant, ObjectKey)>,
    /// Only places in which something is due or running have one.
    lanes: BTreeMap<AccountRegion, Lane>,
    /// The reconciles that are not slow yet, by when they began.
    working: BTreeMap<(Instant, ObjectKey), Priority>,
}

impl State {
    fn schedule(&mut self, key: ObjectKey, account_region: AccountRegion, mut due: Due) {
        match self.slots.get_mut(&key) {
            Some(Slot::Running { again, .. }) => return *again = Some(due.or(*again)),
            Some(&mut Slot::Waiting(account_region, earlier)) => {
                self.not_yet_due.remove(&(earlier.at, key.clone()));
                let turns = self.lanes.get_mut(&account_region).and_then(|lane| lane.turns.get_mut(&earlier.priority));
                turns.map(|turns| turns.due.remove(&entry(&key, earlier.at)));
                due = due.or(Some(earlier));
            }
            None => {}
        }
        self.slots.insert(key.clone(), Slot::Waiting(account_region, due));
        self.not_yet_due.insert((due.at, key));
    }

    /// Marks the next object as running, or else says when time alone may bring one.
    fn take(&mut self, now: Instant) -> Result<ObjectKey, Option<Instant>> {
        for (_, key) in self.not_yet_due.extract_if(..(after(now), ObjectKey::FIRST), |_| true) {
            if let Some(&Slot::Waiting(account_region, due)) = self.slots.get(&key) {
                let turns = self.lanes.entry(account_region).or_default().turns.entry(due.priority).or_default();
                turns.due.insert(entry(&key, due.at));
            }
        }
        self.working.retain(|(since, _), _| now < *since + SLOW);
        self.lanes.retain(|_, lane| lane.running > 0 || lane.turns.values().any(|turns| !turns.due.is_empty()));

        // A quarter of the workers is kept from late retries and drift checks.
        let all = self.concurrency;
        let limit = |priority: Priority| if priority.is_urgent() { all } else { all - all / 4 };
        let unhurried = self.working.values().filter(|priority| !priority.is_urgent()).count();
        let has_worker = |priority| self.working.len() < all && unhurried < limit(priority);
        let is_crowded = self.lanes.values().map(|lane| lane.running).sum::<usize>() >= CROWDED * all;
        let candidates = self.lanes.iter_mut().filter_map(|(account_region, lane)| {
            let (priority, &(_, due, _)) = lane.next(now)?;
            // The account and region with the fewest reconciles goes first, so a slow one starves no other. One with
            // none gets a worker even for a drift check, so a bulk apply elsewhere does not stop its checks.
            let is_idle = lane.running == 0;
            let rank = (!priority.is_urgent() && !is_idle, lane.running, priority, due);
            let has_room = has_worker(priority) && lane.running < limit(priority) && (is_idle || !is_crowded);
            has_room.then_some((rank, *account_region, lane))
        });
        if let Some((_, account_region, lane)) = candidates.min_by_key(|(rank, ..)| *rank)
            && let Some((priority, key)) = lane.start_next(now)
        {
            self.working.insert((now, key.clone()), priority);
            self.slots.insert(key.clone(), Slot::Running { account_region, since: now, again: None });
            return Ok(key);
        }
        let turns_slow = self.working.keys().next().map(|(since, _)| *since + SLOW);
        Err(self.not_yet_due.first().map(|(due, _)| *due).into_iter().chain(turns_slow).min())
    }

    /// Returns the request that came while the object ran.
    fn finish(&mut self, key: &ObjectKey) -> Option<Due> {
        let Slot::Running { account_region, since, again } = self.slots.remove(key)? else { return None };
        self.working.remove(&(since, key.clone()));
        self.lanes.entry(account_region).and_modify(|lane| lane.running -= 1);
        again
    }
}

fn after(moment: Instant) -> Instant {
    moment + Duration::from_nanos(1)
}

pub struct Queue {
    state: Mutex<State>,
    changed: Notify,
}

impl Queue {
    pub fn new(concurrency: usize) -> Self {
        Self { state: Mutex::new(State { concurrency, ..State::default() }), changed: Notify::new() }
    }

    pub fn schedule(&self, key: ObjectKey, account_region: AccountRegion, priority: Priority, wait: Duration) {
        self.state.lock().schedule(key, account_region, Due::new(priority, wait));
        self.changed.notify_one();
    }

    pub fn is_running(&self, key: &ObjectKey) -> bool {
        matches!(self.state.lock().slots.get(key), Some(Slot::Running { .. }))
    }

    /// Waits until an object is due and may start, and marks it as running.
    pub async fn next(&self) -> ObjectKey {
        loop {
            let taken = self.state.lock().take(Instant::now());
            match taken {
                Ok(key) => return key,
                Err(Some(moment)) => drop(timeout_at(moment, self.changed.notified()).await),
                Err(None) => self.changed.notified().await,
            }
        }
    }

    pub fn finish(&self, key: ObjectKey, account_region: AccountRegion, next: Option<(Priority, Duration)>) {
        let mut state = self.state.lock();
        for due in [state.finish(&key), next.map(|(priority, wait)| Due::new(priority, wait))].into_iter().flatten() {
            state.schedule(key.clone(), account_region, due);
        }
        self.changed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::{Priority::*, *};

    fn key(name: &str) -> ObjectKey {
        let namespace = name.split_once('.').unwrap_or_default().1.into();
        ObjectKey { name: name.into(), namespace, ..ObjectKey::FIRST }
    }

    /// Each object is in the account named by the first letter of its name, and in the namespace after a dot.
    fn schedule(state: &mut State, names: &str, priority: Priority, now: Instant) {
        for name in names.split(' ') {
            state.schedule(key(name), AccountRegion::new(Some(&name[..1]), None), Due { priority, at: now });
        }
    }

    fn started(state: &mut State, now: Instant) -> String {
        std::iter::from_fn(|| Some(state.take(now).ok()?.name)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_change_goes_first_and_no_object_runs_twice_at_once() {
        let (mut state, now) = (State { concurrency: 8, ..State::default() }, Instant::now());
        schedule(&mut state, "a1", Routine, now);
        schedule(&mut state, "a2", Retry, now);
        schedule(&mut state, "a3 a4", Routine, now + SLOW * 9);
        schedule(&mut state, "a3", FollowUp, now);
        assert_eq!(started(&mut state, now), "a3 a2 a1");
        schedule(&mut state, "a3", FollowUp, now);
        assert_eq!(started(&mut state, now), "");
        assert_eq!(["a3", "a2"].map(|name| state.finish(&key(name)).is_some()), [true, false]);
        assert_eq!(state.take(now + SLOW), Err(Some(now + SLOW * 9)));
    }

    #[test]
    fn a_second_request_never_delays_an_object_or_lowers_its_priority() {
        let (mut state, now) = (State { concurrency: 8, ..State::default() }, Instant::now());
        schedule(&mut state, "a1", Routine, now + SLOW * 9);
        schedule(&mut state, "a2", Retry, now + SLOW * 9);
        schedule(&mut state, "a3", FollowUp, now);
        schedule(&mut state, "a1 a2 a3", Routine, now + SLOW);
        assert_eq!([started(&mut state, now), started(&mut state, now + SLOW)], ["a3", "a2 a1"]);
    }

    #[test]
    fn edits_go_before_new_objects_without_starving_them_and_namespaces_take_turns() {
        let (mut state, now) = (State { concurrency: 16, ..State::default() }, Instant::now());
        schedule(&mut state, "a1.x a2.x", Creation, now);
        schedule(&mut state, "a3.x a4.x a5.x a6.z a7.z", Edit, now + SLOW);
        schedule(&mut state, "a8.y", Edit, now + SLOW * 2);
        assert_eq!(started(&mut state, now + SLOW * 2), "a3.x a8.y a6.z a1.x a4.x a7.z a5.x a2.x");
    }

    #[test]
    fn a_bulk_apply_leaves_each_other_place_one_worker_for_its_checks() {
        let (mut state, now) = (State { concurrency: 4, ..State::default() }, Instant::now());
        schedule(&mut state, "a1 a2 a3 a4 a5 a6", Creation, now);
        assert_eq!(started(&mut state, now), "a1 a2 a3 a4");
        schedule(&mut state, "b1 b2", Routine, now);
        let mut after = |name| {
            state.finish(&key(name));
            started(&mut state, now)
        };
        assert_eq!(["a1", "a2", "b1"].map(&mut after), ["b1", "a5", "b2"]);
    }

    #[test]
    fn a_place_that_hangs_holds_up_no_other() {
        let (mut state, now) = (State { concurrency: 4, ..State::default() }, Instant::now());
        schedule(&mut state, "a1 a2 a3 a4 a5", Retry, now);
        assert_eq!(started(&mut state, now), "a1 a2 a3");
        schedule(&mut state, "b1 b2", FollowUp, now);
        schedule(&mut state, "c1", Routine, now);
        assert_eq!(started(&mut state, now), "b1");
        assert_eq!(state.take(now), Err(Some(now + SLOW)));
        assert_eq!(started(&mut state, now + SLOW), "c1 b2");
        schedule(&mut state, "a6 a7", FollowUp, now);
        assert_eq!(started(&mut state, now + SLOW * 2), "a6");
    }

    #[test]
    fn when_many_places_hang_each_further_one_gets_a_single_pass() {
        let (mut state, now) = (State { concurrency: 2, ..State::default() }, Instant::now());
        for (second, (names, expected)) in
            (0..).zip([("a1 a2", "a1 a2"), ("b1 b2", "b1 b2"), ("c1 c2", "c1 c2"), ("d1 d2", "d1 d2"), ("e1 e2", "e1")])
        {
            schedule(&mut state, names, Routine, now);
            assert_eq!(started(&mut state, now + SLOW * second), expected);
        }
    }

    #[test]
    fn every_object_gets_its_pass_within_the_limits_and_nothing_is_left_behind() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let concurrency = rng.usize(1..6);
            let (mut state, mut now) = (State { concurrency, ..State::default() }, Instant::now());
            let (mut owed, mut running) = (BTreeSet::new(), Vec::<(ObjectKey, Instant)>::new());
            for step in 0..600 {
                now += SLOW.mul_f64(rng.f64() / 4.0);
                if step < 200 {
                    let name = format!("{}{}.{}", rng.char('a'..='c'), rng.u8(..4), rng.u8(..2));
                    schedule(
                        &mut state,
                        &name,
                        [Edit, FollowUp, Creation, Retry, Routine][rng.usize(..5)],
                        now + SLOW * rng.u32(..3),
                    );
                    owed.insert(key(&name));
                }
                if !running.is_empty() && rng.bool() {
                    let (key, _) = running.swap_remove(rng.usize(..running.len()));
                    if state.finish(&key).is_some() {
                        schedule(&mut state, &key.name, FollowUp, now);
                    }
                }
                while let Ok(key) = state.take(now) {
                    let beside = running.iter().filter(|(other, _)| other.name[..1] == key.name[..1]).count();
                    let working = running.iter().filter(|(_, since)| now < *since + SLOW).count();
                    assert!(beside.max(working) < concurrency, "seed {seed}");
                    assert!(running.iter().all(|(other, _)| *other != key), "seed {seed}");
                    owed.remove(&key);
                    running.push((key, now));
                }
            }
            assert_eq!((owed.len(), state.slots.len(), state.lanes.len()), (0, 0, 0), "seed {seed}");
        }
    }
}
