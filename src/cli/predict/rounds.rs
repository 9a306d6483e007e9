//! Previews every object until none has news for another, as the controllers would.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use anyhow::bail;
use futures::{StreamExt, stream};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    api::{Purpose, Reason, Status, baseline, ledger::Ledger},
    cli::preview::{self, Stage},
    cluster::{Object, ObjectKey},
    plan::Reader,
    reconcile::{Context, Preview, Request},
};

const AT_ONCE: usize = 16;
/// The longest chain is an ARN, an offer, its verdict and the reading of that.
const MAX_ROUNDS: usize = 20;

/// An object that is previewed.
pub struct Subject {
    pub spec: Value,
    /// The object as it is before the change.
    pub live: Option<Arc<Object>>,
    pub stage: Stage,
    /// What its last preview gave.
    pub status: Status,
    pub preview: Preview,
}

impl Subject {
    fn new(spec: Value, live: Option<Arc<Object>>, stage: Stage) -> Self {
        let mut subject = Self { spec, live, stage, status: Status::default(), preview: Preview::default() };
        subject.status = subject.stored_status();
        subject
    }

    /// Each preview starts from here, so that none takes an earlier one's plan for done.
    pub fn stored_status(&self) -> Status {
        self.live.as_ref().map(|live| live.status()).unwrap_or_default()
    }

    fn object(&self, key: &ObjectKey) -> Arc<Object> {
        preview::object(key, &self.spec, &self.status, self.live.as_deref(), self.stage)
    }
}

pub struct Rounds {
    context: Arc<Context>,
    reader: Reader,
    subjects: BTreeMap<ObjectKey, Subject>,
    woken: BTreeSet<ObjectKey>,
    /// The objects that a Baseline among the subjects covers, or that lose an object which they refer to.
    concerned: BTreeSet<ObjectKey>,
    /// The clock stands still, so that a second preview publishes the same offers.
    now: Timestamp,
    count: usize,
}

impl Rounds {
    /// The context's store has the objects as they are before the change.
    pub fn new(context: Arc<Context>, reader: Reader) -> Self {
        let (subjects, woken, concerned, now) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new(), (context.clock)());
        Self { context, reader, subjects, woken, concerned, now, count: 0 }
    }

    pub fn apply(&mut self, key: &ObjectKey, spec: Value) {
        let subject = Subject::new(spec, self.context.store.get(key), Stage::Applied);
        let woken = self.context.store.put(subject.object(key));
        self.add(key, subject, woken);
    }

    /// An object that retains its resource goes at once.
    pub fn prune(&mut self, key: &ObjectKey) {
        let store = &self.context.store;
        let Some(live) = store.get(key) else { return };
        let stage = if live.retains() { Stage::Gone } else { Stage::Deleted };
        let subject = Subject::new(live.readable_spec(), Some(live), stage);
        let woken = if stage == Stage::Gone { store.remove(key) } else { store.put(subject.object(key)) };
        if key.kind.is_namespaced() {
            self.concerned.extend(store.users(key).iter().map(|user| user.key.clone()));
        }
        self.add(key, subject, woken);
    }

    fn add(&mut self, key: &ObjectKey, subject: Subject, woken: Vec<ObjectKey>) {
        self.concerned.extend(woken.iter().filter(|_| key.kind == baseline::KIND).cloned());
        self.woken.extend(woken);
        self.subjects.insert(key.clone(), subject);
    }

    /// Returns every object that was previewed or pruned, with what becomes of it.
    pub async fn finish(mut self) -> anyhow::Result<BTreeMap<ObjectKey, Subject>> {
        self.run().await?;
        // What wakes nobody, the controller finds at its next check.
        self.woken.extend(self.subjects.keys().cloned());
        self.run().await?;
        while self.finish_deletions() {
            let may_be_freed = |subject: &Subject| {
                subject.stage == Stage::Deleted
                    || subject.status.reason() == Some(Reason::NotOwned)
                    || subject.status.arn.as_ref().is_some_and(|arn| self.context.expected.is_deleted(arn))
            };
            let keys = self.subjects.iter().filter(|(_, subject)| may_be_freed(subject));
            self.woken.extend(Vec::from_iter(keys.map(|(key, _)| key.clone())));
            self.run().await?;
        }
        preview::progress("");
        Ok(self.subjects)
    }

    /// Takes each deletion that nothing holds for done, and returns whether there was one.
    fn finish_deletions(&mut self) -> bool {
        let (Context { store, expected, .. }, mut is_any_done) = (self.context.as_ref(), false);
        // A Baseline's tags and statements go only for as long as the objects see that it is being deleted.
        let deleted =
            self.subjects.iter_mut().filter(|(key, one)| one.stage == Stage::Deleted && key.kind.is_namespaced());
        for (key, subject) in deleted {
            if let Some(arn) = subject.status.arn.as_ref().filter(|_| subject.preview.deletes) {
                is_any_done |= expected.note_deletion(arn);
            }
            if !subject.status.pending.is_empty() {
                continue;
            }
            (subject.stage, is_any_done) = (Stage::Gone, true);
            // Its targets have removed nothing, so their next previews still need its withdrawals.
            let offers = subject.status.ledger.offers.clone();
            self.woken.extend(if offers.is_empty() {
                store.remove(key)
            } else {
                let status = Status { ledger: Ledger { offers, ..Ledger::default() }, ..Status::default() };
                store.put(preview::object(key, &json!({}), &status, subject.live.as_deref(), Stage::Gone))
            });
        }
        is_any_done
    }

    async fn run(&mut self) -> anyhow::Result<()> {
        for _ in 0..MAX_ROUNDS {
            let due = self.take_due();
            if due.is_empty() {
                return Ok(());
            }
            self.count += 1;
            let (context, reader, now, total) = (&self.context, self.reader, self.now, due.len());
            let plan_one = async |(object, stored): (Arc<Object>, Status)| {
                (preview::plan(&Request::new(context, &object), stored, now, reader).await, object)
            };
            let mut results = stream::iter(due).map(plan_one).buffered(AT_ONCE).enumerate();
            while let Some((index, ((status, preview), object))) = results.next().await {
                if reader == Reader::Plan {
                    let (round, key) = (self.count, &object.key);
                    preview::progress(&format!("Reading AWS, round {round}: {} of {total}: {key}", index + 1));
                }
                let Some(subject) = self.subjects.get_mut(&object.key) else { continue };
                if let Some(arn) = status.arn.as_ref().filter(|_| !object.common().observe_only) {
                    context.expected.note_changes(arn, &preview.changes);
                }
                (subject.status, subject.preview) = (status, preview);
                self.woken.extend(context.store.put(subject.object(&object.key)));
            }
        }
        preview::progress("");
        bail!(
            "the plan keeps changing for {}, which is a fault of Settle's",
            self.woken.first().unwrap_or(&ObjectKey::FIRST)
        )
    }

    /// The woken subjects, each with its stored status.
    fn take_due(&mut self) -> Vec<(Arc<Object>, Status)> {
        let (store, mut due) = (&self.context.store, Vec::new());
        let woken = std::mem::take(&mut self.woken).into_iter().filter(|key| key.kind != Purpose::Account.target());
        for object in woken.filter_map(|key| store.get(&key)) {
            let key = &object.key;
            // A resource outside the files changes too, when an object in them has statements for its policy or covers it.
            let is_concerned = || {
                self.concerned.contains(key)
                    || store.users(key).iter().any(|user| self.subjects.contains_key(&user.key))
            };
            if !self.subjects.contains_key(key)
                && object.deleted.is_none()
                && key.kind.is_namespaced()
                && is_concerned()
            {
                let subject = Subject::new(object.readable_spec(), Some(object.clone()), Stage::Applied);
                self.subjects.insert(key.clone(), subject);
            }
            if let Some(subject) = self.subjects.get(key).filter(|subject| subject.stage != Stage::Gone) {
                due.push((object.clone(), subject.stored_status()));
            }
        }
        due
    }
}
