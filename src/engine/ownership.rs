//! Whose a resource is. Pure.

use std::fmt;

use jiff::Timestamp;
use serde_json::json;

use super::{Window, tags::TAGS};
use crate::api::{
    Fingerprint,
    ledger::{Claim, Ledger},
};

pub const OWNER_TAG: &str = "settle.dev/owner";
pub const SUSPEND_TAG: &str = "settle.dev/suspend";

#[derive(Clone, Debug, PartialEq)]
pub struct Owner {
    pub cluster: String,
    pub namespace: String,
    pub name: String,
}

impl Owner {
    /// The name of the object that a tag names, if that is in the same cluster and namespace.
    pub(super) fn neighbour<'t>(&self, tag: &'t str) -> Option<&'t str> {
        tag.strip_prefix(&format!("{}/{}/", self.cluster, self.namespace))
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.cluster, self.namespace, self.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ownership {
    Ours,
    /// A call of ours may have created it, and its tags may not show yet.
    Unsure,
    NotOurs,
}

pub fn judge(tag: Option<&str>, owner: &Owner, ledger: &Ledger, now: Timestamp, window: Window) -> Ownership {
    let replaced_by_us = |tag: &str| {
        let item = ledger.settings.get(TAGS).and_then(|record| record.get(OWNER_TAG));
        item.is_some_and(|item| item.is_in_doubt(now, window) && item.previous.contains(&Fingerprint::of(&json!(tag))))
    };
    match tag {
        Some(tag) if tag == owner.to_string() || ledger.claim == Claim::Ours && replaced_by_us(tag) => Ownership::Ours,
        Some(_) => Ownership::NotOurs,
        // The status proves that we set the tag, so its absence is drift.
        None if ledger.claim == Claim::Ours => Ownership::Ours,
        None if ledger.creation.is_unclear(now, window) => Ownership::Unsure,
        None => Ownership::NotOurs,
    }
}
