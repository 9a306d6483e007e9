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
    setting::{ErasedSetting, Reads, Settings},
};

pub const TAGS: &str = "tags";

struct TagSetting<R: Resource> {
    live: Arc<Live<R>>,
    wanted: Tags,
}

pub fn setting<R: Resource>(live: &Arc<Live<R>>, wanted: Tags) -> Box<dyn ErasedSetting> {
    Box::new(TagSetting { live: live.clone(), wanted })
}

/// The tags are written last, unless the owner tag is missing: only the status then shows whose the resource is.
pub fn add_to<R: Resource>(mut settings: Settings, live: &Arc<Live<R>>, claim: Claim, request: &Request) -> Settings {
    let is_untagged = claim == Claim::Ours && live.tags.as_ref().is_ok_and(|tags| !tags.contains_key(OWNER_TAG));
    settings.insert(if is_untagged { 0 } else { settings.len() }, setting(live, request.tags()));
    settings
}

/// What finding the resource has read, its tags included.
pub fn reads<R: Resource>(live: &Live<R>) -> Reads {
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

    fn intent(&self) -> Intent {
        Intent::of(items(&self.wanted))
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
        Ok(items(&self.live.read_tags(&self.live.id).await?))
    }

    async fn write(&self, change: &Change, journal: &Journal) -> Result<Refusals, AwsError> {
        let tag = |(key, value): (&String, &Value)| (key.clone(), value.as_str().unwrap_or_default().to_owned());
        let all: Tags = change.goal.iter().map(tag).collect();
        let set = all.clone().into_iter().filter(|(key, _)| change.due.contains(key)).collect();
        let remove = change.due.iter().filter(|key| !all.contains_key(*key)).cloned().collect();
        self.live.write_tags(&self.live.id, &TagChange { all, set, remove }, journal).await
    }

    fn import(&self, mut seen: Items, into: &mut Imported) {
        seen.retain(|key, _| !is_reserved_tag(key));
        if !seen.is_empty() {
            into.fields.insert(TAGS.to_owned(), json!(seen));
        }
    }
}
