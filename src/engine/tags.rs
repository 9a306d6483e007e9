//! The setting that every resource has.

use async_trait::async_trait;
use serde_json::json;

use super::{Change, Intent, Items, Refusals, Setting, rehearsal::Imported, resource::Resource};
use crate::{
    api::{Tags, is_reserved_tag},
    aws::Fault,
};

pub const TAGS: &str = "tags";

/// A change of tags, for services that replace them all and for those that set and remove by key.
pub struct TagChange {
    pub all: Tags,
    pub set: Tags,
    pub remove: Vec<String>,
}

impl TagChange {
    /// Makes those of the two calls that have something to do. Removing goes first, to make room.
    pub async fn apply(
        &self,
        remove: impl Future<Output = Result<(), Fault>>,
        set: impl Future<Output = Result<(), Fault>>,
    ) -> Refusals {
        let mut refusals = Refusals::new();
        if !self.remove.is_empty()
            && let Err(fault) = remove.await
        {
            refusals.extend(self.remove.iter().map(|key| (key.clone(), fault.clone())));
        }
        if !self.set.is_empty()
            && let Err(fault) = set.await
        {
            refusals.extend(self.set.keys().map(|key| (key.clone(), fault.clone())));
        }
        refusals
    }
}

pub struct TagSetting<'a> {
    pub resource: &'a dyn Resource,
    /// How the resource's calls name it.
    pub id: &'a str,
    pub wanted: &'a Tags,
}

pub fn items(tags: &Tags) -> Items {
    tags.iter().map(|(key, value)| (key.clone(), json!(value))).collect()
}

#[async_trait]
impl Setting for TagSetting<'_> {
    fn name(&self) -> &'static str {
        TAGS
    }

    fn intent(&self) -> Intent {
        Intent::of(items(self.wanted))
    }

    async fn read(&self) -> Result<Items, Fault> {
        Ok(items(&self.resource.read_tags(self.id).await?))
    }

    async fn write(&self, change: &Change) -> Result<Refusals, Fault> {
        let all: Tags = change
            .goal
            .iter()
            .map(|(key, value)| (key.clone(), value.as_str().unwrap_or_default().to_owned()))
            .collect();
        let set = all.clone().into_iter().filter(|(key, _)| change.due.contains(key)).collect();
        let remove = change.due.iter().filter(|key| !all.contains_key(*key)).cloned().collect();
        self.resource.write_tags(self.id, &TagChange { all, set, remove }).await
    }

    fn needs(&self) -> &[&'static str] {
        self.resource.tags_need()
    }

    fn import(&self, mut seen: Items, into: &mut Imported) {
        seen.retain(|key, _| !is_reserved_tag(key));
        if !seen.is_empty() {
            into.fields.insert(TAGS.to_owned(), json!(seen));
        }
    }

    fn label(&self, key: &str) -> String {
        format!("tag {key:?}")
    }
}
