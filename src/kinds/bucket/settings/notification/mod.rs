//! Event notifications. S3 reads and writes them as one set, which is ours as a whole unless `keepOthers` is set.

mod whole_set;

use std::{collections::BTreeSet, sync::Arc};

use async_trait::async_trait;
use serde_json::{Value, json};

use self::whole_set::WholeSet;
use crate::{
    api::{Fingerprint, bucket::Notification, ledger::Phase},
    aws::AwsError,
    kinds::bucket::LiveBucket,
    plan::{Change, Intent, Items, Label, Plannable, Refusals, Want},
    reconcile::{Imported, Journal, Outcome, Permissions},
    setting::{Build, ErasedSetting, Setting, Typed},
};

/// The keys of its items: the whole set, the EventBridge switch, and the start of each entry's.
const WHOLE: &str = "";
const EVENT_BRIDGE: &str = "eventBridge";
const ENTRY: &str = "id:";

pub struct Notifications {
    live: Arc<LiveBucket>,
    whole_set: Typed<WholeSet>,
    owns_all: bool,
    /// Whether AWS may still have an earlier whole set than the declared one.
    is_replacing: bool,
    /// The items that the spec declared in earlier reconciles.
    own: BTreeSet<String>,
}

impl Build for Notifications {
    type Live = LiveBucket;

    const PERMISSIONS: Permissions = Typed::<WholeSet>::PERMISSIONS;

    async fn build(live: Arc<LiveBucket>, outcome: &mut Outcome) -> (Self, Intent) {
        let (whole_set, _) = Typed::build(live.clone(), outcome).await;
        let ledger = outcome.ledger_of(WholeSet::NAME);
        let whole = ledger.get(WHOLE).filter(|whole| !whole.is_left()).cloned();
        let owns_all = match &live.spec.notification {
            Some(notification) => notification.keep_others != Some(true),
            // Removing the field removes what it declared. 0.1.0 did not note that, so there it is the whole set.
            None => whole.is_some() && ledger.len() == 1,
        };
        if let Some(whole) = whole.as_ref().filter(|_| !owns_all) {
            ledger.values_mut().for_each(|part| part.share_doubt(whole));
        }
        let declared = WholeSet::declared(&live).and_then(|spec| WholeSet::items(spec).remove(WHOLE));
        let in_force = whole.filter(|whole| whole.phase == Phase::Confirmed).and_then(|whole| whole.value);
        let is_replacing = declared.is_some_and(|declared| in_force != Some(Fingerprint::of(&declared)));
        let intent = WholeSet::declared(&live).map_or(Intent::Undeclared, |spec| intent(spec, owns_all));
        (Self { live, whole_set, owns_all, is_replacing, own: ledger.keys().cloned().collect() }, intent)
    }
}

fn intent(spec: Notification, owns_all: bool) -> Intent {
    let mut parts = split(spec.clone());
    if owns_all {
        // Its parts are noted too, so that they are known to be ours if keepOthers is set later.
        let mut wants = Want::values(WholeSet::items(spec));
        wants.extend(parts.into_keys().map(|key| (key, Want::Covered)));
        return Intent::Declared(wants);
    }
    if spec.event_bridge == Some(false) {
        parts.insert(EVENT_BRIDGE.to_owned(), Value::Null);
    }
    Intent::of(parts)
}

impl Plannable for Notifications {
    fn name(&self) -> &'static str {
        WholeSet::NAME
    }

    fn reset(&self, key: &str) -> Want {
        match (key, self.owns_all) {
            (WHOLE, true) => self.whole_set.reset(WHOLE),
            (_, true) if self.is_replacing => Want::Covered,
            (WHOLE, false) | (_, true) => Want::Leave(None),
            (_, false) => Want::Removed,
        }
    }

    fn label(&self, key: &str) -> Label {
        key.strip_prefix(ENTRY).map_or_else(|| Label::Field(key.to_owned()), |id| Label::Id(id.to_owned()))
    }

    fn warning(&self, key: &str, before: &Value, after: &Value) -> Option<&'static str> {
        (key == WHOLE && !self.removed_from_others(before, after).is_empty())
            .then_some("removes notifications that the spec does not list, which keepOthers: true would leave alone")
    }
}

#[async_trait]
impl ErasedSetting for Notifications {
    async fn read(&self) -> Result<Items, AwsError> {
        let read = WholeSet::read(&self.live).await?;
        Ok(WholeSet::items(read.clone()).into_iter().chain(split(read)).collect())
    }

    async fn write(&self, change: &Change, journal: &mut Journal) -> Result<Refusals, AwsError> {
        let goal = change.goal.get(WHOLE).filter(|_| self.owns_all).map_or_else(|| join(&change.goal), parse);
        let result = WholeSet::write(&self.live, goal).await;

        // The event and the log say what the write may have removed, since nothing else remembers that.
        let wholes = change.seen.get(WHOLE).zip(change.goal.get(WHOLE));
        let removed = wholes.map(|(before, after)| self.removed_from_others(before, after)).unwrap_or_default();
        if !removed.is_empty() && result.as_ref().err().is_none_or(|error| error.unclear) {
            let advice = "To leave other tools' notifications alone, set notification.keepOthers: true.";
            let entries = json!(join(&removed));
            let note = format!("removed notifications that the spec does not list. {advice} They were: {entries}");
            journal.warn("RemovedNotifications", note);
        }
        result.map(|()| Refusals::new())
    }

    fn import(&self, seen: Items, into: &mut Imported) {
        self.whole_set.import(seen, into);
    }
}

impl Notifications {
    fn removed_from_others(&self, before: &Value, after: &Value) -> Items {
        let (mut removed, kept) = (split(parse(before)), split(parse(after)));
        removed.retain(|key, _| !kept.contains_key(key) && !self.own.contains(key));
        removed
    }
}

/// Reads back what `WholeSet::items` or `split` has made.
fn parse(value: &Value) -> Notification {
    serde_json::from_value(value.clone()).unwrap_or_default()
}

/// One item for each id, with the list or lists that have it, and one for EventBridge if that is on.
fn split(notification: Notification) -> Items {
    let mut parts =
        Items::from_iter((notification.event_bridge == Some(true)).then(|| (EVENT_BRIDGE.into(), json!(true))));
    let whole = WholeSet::items(notification).remove(WHOLE).unwrap_or_default();
    for (list, entries) in whole.as_object().into_iter().flatten() {
        for entry in entries.as_array().into_iter().flatten() {
            let part = parts.entry(format!("{ENTRY}{}", entry["id"].as_str().unwrap_or_default())).or_default();
            match &mut part[list] {
                Value::Array(same_id) => same_id.push(entry.clone()),
                absent => *absent = json!([entry]),
            }
        }
    }
    parts
}

fn join(items: &Items) -> Notification {
    let mut joined = Notification { event_bridge: Some(items.contains_key(EVENT_BRIDGE)), ..Notification::default() };
    for part in items.iter().filter(|(key, _)| key.starts_with(ENTRY)).map(|(_, part)| parse(part)) {
        joined.queues.extend(part.queues);
        joined.topics.extend(part.topics);
        joined.lambda_functions.extend(part.lambda_functions);
    }
    joined
}
