//! The setting that every resource has.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{Live, Resource, TagChange};
use crate::{
    api::{Tags, is_reserved_tag, ledger::Claim},
    aws::{Advice, AwsError},
    baseline::make_room_for_tags,
    plan::{Change, Intent, Items, Label, Plannable, Refusals, Want},
    reconcile::{Imported, Journal, OWNER_TAG, Outcome, Request},
    setting::{DeclaredSetting, ErasedSetting, Prefetched},
};

pub const TAGS: &str = "tags";

struct TagSetting<R: Resource>(Arc<Live<R>>);

pub fn setting<R: Resource>(live: &Arc<Live<R>>, wanted: Tags) -> DeclaredSetting {
    (Box::new(TagSetting(live.clone())), Intent::of(items(&wanted)))
}

/// The tags are written last, unless the owner tag is missing: only the status then shows whose the resource is.
pub fn add_to<R: Resource>(
    all: &mut Vec<DeclaredSetting>,
    live: &Arc<Live<R>>,
    claim: Claim,
    request: &Request,
    outcome: &mut Outcome,
) {
    let is_untagged = claim == Claim::Ours && live.tags.as_ref().is_ok_and(|tags| !tags.contains_key(OWNER_TAG));
    let (setting, dropped) = owned(live, request, outcome);
    all.insert(if is_untagged { 0 } else { all.len() }, setting);
    report_contradictions(request, outcome);

    let given = &request.effective.merged.tags;
    let (defaults, own): (Vec<_>, Vec<_>) = dropped.into_iter().partition(|key| given.contains_key(key));
    for (key, choice) in given.iter().filter(|(key, _)| defaults.contains(key)) {
        outcome.warn_of_skipped_default(
            &Label::Tag(key.clone()).to_string(),
            &choice.baseline,
            "the resource has no room for it",
        );
    }
    if let Some(choice) = given.values().find(|choice| choice.is_enforced && !own.is_empty()) {
        let problem = outcome.breach(
            &choice.baseline,
            TAGS,
            &format!("its tags take their room first, which leaves none for {own:?}"),
        );
        outcome.report(problem.advise(Advice::spec("Remove some tags.")));
    }
}

/// The tags of a resource that is ours, and the keys of those that have had to make room for a Baseline's.
pub fn owned<R: Resource>(live: &Arc<Live<R>>, request: &Request, outcome: &Outcome) -> (DeclaredSetting, Vec<String>) {
    let (mut wanted, read) = (request.tags(), live.tags.clone().unwrap_or_default());
    let mut left = outcome.status.ledger.inherited_tags.clone();
    left.retain(|key, _| !wanted.contains_key(key));
    let stays = |key: &&String| left.contains_key(*key) || outcome.item(TAGS, key).is_none();
    // AWS's own tags do not count towards the limit.
    let others = read.keys().filter(|key| !wanted.contains_key(*key) && !key.starts_with("aws:")).filter(stays).count();
    let dropped = make_room(&mut wanted, others, request);

    let mut wants = Want::values(items(&wanted));
    wants.extend(left.into_iter().map(|(key, tag)| (key, Want::Leave(Some(json!(tag.value))))));
    wants.extend(dropped.iter().filter(|key| read.contains_key(*key)).map(|key| (key.clone(), Want::Removed)));
    ((Box::new(TagSetting(live.clone())), Intent::Declared(wants)), dropped)
}

/// A key gets two more tags of Settle's than the other kinds. What is left out here follows with the settings.
pub fn at_creation(request: &Request) -> Tags {
    let mut tags = request.tags();
    make_room(&mut tags, 2, request);
    tags
}

/// A Baseline's defaults give way first. The object's own tags give way only to enforced ones.
fn make_room(tags: &mut Tags, others: usize, request: &Request) -> Vec<String> {
    let given = &request.effective.merged.tags;
    let is_any_enforced = given.values().any(|choice| choice.is_enforced);
    make_room_for_tags(tags, others, |key| match given.get(key) {
        Some(choice) => (!choice.is_enforced).then_some(1),
        None => (is_any_enforced && key != OWNER_TAG).then_some(0),
    })
}

pub fn report_contradictions(request: &Request, outcome: &mut Outcome) {
    for (key, choice) in request.effective.merged.tags.iter().filter(|(_, choice)| choice.is_contradicted) {
        let cause = format!("it enforces the value {:?} for the tag {key:?}, which is used instead", choice.value);
        let problem = outcome.breach(&choice.baseline, TAGS, &cause);
        outcome.report(problem.advise(Advice::spec("Remove the tag from the spec.")));
    }
}

/// What finding the resource has read, its tags included.
pub fn reads<R: Resource>(live: &Live<R>) -> Prefetched {
    let mut reads = live.reads.clone();
    reads.insert(TAGS, live.tags.as_ref().map(items).map_err(Clone::clone));
    reads
}

pub fn items(tags: &Tags) -> Items {
    tags.iter().map(|(key, value)| (key.clone(), json!(value))).collect()
}

impl<R: Resource> Plannable for TagSetting<R> {
    fn name(&self) -> &'static str {
        TAGS
    }

    fn needs(&self) -> &[&'static str] {
        R::TAGS_NEED
    }

    fn label(&self, key: &str) -> Label {
        Label::Tag(key.to_owned())
    }
}

#[async_trait]
impl<R: Resource> ErasedSetting for TagSetting<R> {
    async fn read(&self) -> Result<Items, AwsError> {
        Ok(items(&self.0.read_tags(&self.0.id).await?))
    }

    async fn write(&self, change: &Change, journal: &mut Journal) -> Result<Refusals, AwsError> {
        let tag = |(key, value): (&String, &Value)| (key.clone(), value.as_str().unwrap_or_default().to_owned());
        let all: Tags = change.goal.iter().map(tag).collect();
        let set = all.clone().into_iter().filter(|(key, _)| change.due.contains(key)).collect();
        let remove = change.due.iter().filter(|key| !all.contains_key(*key)).cloned().collect();
        self.0.write_tags(&self.0.id, &TagChange { all, set, remove }, journal).await
    }

    fn import(&self, mut seen: Items, into: &mut Imported) {
        seen.retain(|key, _| !is_reserved_tag(key));
        if !seen.is_empty() {
            into.fields.insert(TAGS.to_owned(), json!(seen));
        }
    }
}
