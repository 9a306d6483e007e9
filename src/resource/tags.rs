//! The setting that every resource has.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{Live, Resource, TagChange};
use crate::{
    api::{Tags, is_reserved_tag, ledger::Claim},
    aws::AwsError,
    plan::{Change, Intent, Items, Label, Plannable, Refusals},
    reconcile::{Imported, Journal, OWNER_TAG, Request},
    setting::{DeclaredSetting, ErasedSetting, Prefetched},
};

pub const TAGS: &str = "tags";

struct TagSetting<R: Resource>(Arc<Live<R>>);

pub fn setting<R: Resource>(live: &Arc<Live<R>>, wanted: Tags) -> DeclaredSetting {
    (Box::new(TagSetting(live.clone())), Intent::of(items(&wanted)))
}

/// The tags are written last, unless the owner tag is missing: only the status then shows whose the resource is.
pub fn add_to<R: Resource>(all: &mut Vec<DeclaredSetting>, live: &Arc<Live<R>>, claim: Claim, request: &Request) {
    let is_untagged = claim == Claim::Ours && live.tags.as_ref().is_ok_and(|tags| !tags.contains_key(OWNER_TAG));
    all.insert(if is_untagged { 0 } else { all.len() }, setting(live, request.tags()));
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
