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
    api::{Purpose, Reason, Severity, Status, Tags, baseline, ledger::Ledger},
    cli::{
        output,
        preview::{self, Stage},
    },
    cluster::{Object, ObjectKey},
    plan::Reader,
    reconcile::{BASELINE, Context, Preview, Request},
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
    /// Whether it is deleted, and goes at once without a call to AWS.
    pub is_retained: bool,
    /// What its last preview gave.
    pub status: Status,
    pub preview: Preview,
}

impl Subject {
    fn new(spec: Value, live: Option<Arc<Object>>, stage: Stage) -> Self {
        let mut subject =
            Self { spec, live, stage, is_retained: false, status: Status::default(), preview: Preview::default() };
        subject.status = subject.stored_status();
        subject
    }

    /// One that needs no preview.
    pub fn untouched(live: Arc<Object>) -> Self {
        let mut subject = Self::new(live.readable_spec(), Some(live), Stage::Applied);
        subject.status.pending.clear();
        subject
    }

    /// For an object outside the files: whether it would be deleted, its resource would change, it would lose an
    /// object that it refers to, or a Baseline would have something new to say about it.
    pub fn has_news(&self) -> bool {
        let (status, stored) = (&self.status, self.stored_status());
        let has = |status: &Status, reason| status.pending.iter().any(|pending| pending.reason == reason);
        if self.was_deleted() {
            let was_held = stored.reason().is_some_and(|reason| reason.severity() != Severity::Passing);
            return !self.preview.changes.is_empty() || was_held && self.preview.deletes;
        }
        self.stage != Stage::Applied
            || !self.preview.changes.is_empty()
            || has(status, Reason::WaitingForReference) && !has(&stored, Reason::WaitingForReference)
            || status.breaches.iter().any(|name| !stored.breaches.contains(name))
            || status.warnings.iter().any(|warning| warning.setting == BASELINE && !stored.warnings.contains(warning))
    }

    /// Whether its deletion began before the change.
    pub fn was_deleted(&self) -> bool {
        self.live.as_ref().is_some_and(|live| live.deleted.is_some())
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
    /// The objects that a Baseline among the subjects covers, whose namespace has new labels, or that lose an object
    /// which they refer to.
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

    /// Deletes the object as it is by now, which may be as it was just applied.
    pub fn prune(&mut self, key: &ObjectKey) {
        let store = &self.context.store;
        let Some(object) = store.get(key) else { return };
        let live = self.subjects.remove(key).map_or(Some(object.clone()), |applied| applied.live);
        let (is_retained, spec) = (object.retains(), object.readable_spec());
        let stage = if is_retained { Stage::Gone } else { Stage::Deleted };
        let subject = Subject { is_retained, ..Subject::new(spec, live, stage) };
        let woken = if is_retained { store.remove(key) } else { store.put(subject.object(key)) };
        self.woken.insert(key.clone());
        if key.kind.is_namespaced() {
            self.concerned.extend(store.users(key).iter().map(|user| user.key.clone()));
        }
        self.add(key, subject, woken);
    }

    pub fn relabel(&mut self, namespace: &str, labels: Option<Tags>) {
        let woken = self.context.store.set_namespace_labels(namespace, labels);
        self.concerned.extend(woken.clone());
        self.woken.extend(woken);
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
        output::progress("");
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
                    output::progress(&format!("Reading AWS, round {round}: {} of {total}: {key}", index + 1));
                }
                let Some(subject) = self.subjects.get_mut(&object.key) else { continue };
                if let Some(arn) = status.arn.as_ref().filter(|_| !object.common().observe_only) {
                    context.expected.note_changes(arn, &preview.changes);
                }
                let is_same = subject.status == status;
                (subject.status, subject.preview) = (status, preview);
                if !is_same {
                    self.woken.extend(context.store.put(subject.object(&object.key)));
                }
            }
        }
        output::progress("");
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
