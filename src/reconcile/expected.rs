//! What `settle plan` expects to become of resources, which AWS still shows as they are. The controller expects nothing.

use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;
use serde_json::Value;

use crate::plan::ItemChange;

/// Resources are named by their ARNs.
#[derive(Default)]
pub struct Expected {
    deleted: Mutex<HashSet<String>>,
    /// The names and ARNs that each resource's settings would no longer have.
    replaced: Mutex<HashMap<String, Vec<Value>>>,
}

impl Expected {
    /// Returns whether that is news.
    pub fn note_deletion(&self, arn: &str) -> bool {
        self.deleted.lock().insert(arn.to_owned())
    }

    pub fn note_changes(&self, arn: &str, changes: &[ItemChange]) {
        let fields = changes.iter().filter(|change| change.before.is_string());
        self.replaced.lock().insert(arn.to_owned(), fields.map(|change| change.before.clone()).collect());
    }

    pub fn is_deleted(&self, arn: &str) -> bool {
        self.deleted.lock().contains(arn)
    }

    /// Whether the resource would stop using the bucket or key that it names like this.
    pub fn ends_use(&self, arn: &str, used: &str) -> bool {
        self.is_deleted(arn) || self.replaced.lock().get(arn).is_some_and(|names| names.iter().any(|name| name == used))
    }
}
