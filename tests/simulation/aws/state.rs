//! What AWS has at one moment.

use std::{collections::BTreeMap, sync::Arc};

use aws_sdk_kms::types::GrantListEntry;
use aws_sdk_s3::types::{Grant, InventoryConfiguration, ReplicationConfiguration};
use serde_json::Value;
use settle::api::Tags;

/// The controller's own account, and the organization's management account.
pub const ACCOUNT: &str = "111111111111";
/// An account that no Baseline trusts.
pub const OUTSIDER: &str = "999999999999";
pub const REGION: &str = "eu-west-1";
/// Where the replicas of keys are.
pub const FAR_REGION: &str = "eu-central-1";

/// A bucket, key, alias or trail. One type serves all, so that the checks can treat them alike.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resource {
    pub account: String,
    pub tags: Tags,
    /// Its policy, with each role as its unique id.
    pub statements: Vec<Value>,
    pub fields: BTreeMap<String, String>,
    pub kms_grants: Vec<GrantListEntry>,
    /// Without the owner's grant.
    pub acl: Vec<Grant>,
    pub replication: Option<ReplicationConfiguration>,
    pub inventories: BTreeMap<String, InventoryConfiguration>,
}

impl Resource {
    pub fn new(account: &str, tags: impl IntoIterator<Item = (String, String)>) -> Self {
        Self { account: account.to_owned(), tags: tags.into_iter().collect(), ..Self::default() }
    }

    /// Empty if it is not set.
    pub fn get(&self, field: &str) -> &str {
        self.fields.get(field).map_or("", String::as_str)
    }

    pub fn optional(&self, field: &str) -> Option<String> {
        Some(self.get(field).to_owned()).filter(|value| !value.is_empty())
    }

    pub fn is(&self, field: &str) -> bool {
        self.get(field) == "true"
    }

    pub fn set(&mut self, field: &str, value: impl ToString) -> &mut Self {
        self.fields.insert(field.to_owned(), value.to_string());
        self
    }

    pub fn owner(&self) -> &str {
        self.tags.get("settle.dev/owner").map_or("", String::as_str)
    }
}

#[derive(Clone)]
pub struct State {
    /// By `bucket/NAME`, `key/ID`, `alias/NAME` or `trail/NAME`, as `in_region` gives them.
    pub resources: BTreeMap<String, Arc<Resource>>,
    /// The unique id of each role that exists, by its name.
    pub roles: BTreeMap<String, String>,
}

impl State {
    pub fn new() -> Self {
        let roles = ["app", "ci"].map(|name| (name.to_owned(), format!("AROA{}0", name.to_uppercase())));
        Self { resources: BTreeMap::new(), roles: roles.into() }
    }

    pub fn get(&self, id: &str) -> Option<&Resource> {
        self.resources.get(id).map(Arc::as_ref)
    }

    pub fn edit(&mut self, id: &str) -> Option<&mut Resource> {
        self.resources.get_mut(id).map(Arc::make_mut)
    }

    /// Those of one type, such as `bucket/`, each with the rest of its id.
    pub fn all<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a Resource)> {
        self.resources.iter().filter_map(move |(id, resource)| Some((id.strip_prefix(prefix)?, resource.as_ref())))
    }

    /// The ids of the resources that a call has written to on the way to `later`, even if to no effect.
    pub fn changed_in(&self, later: &Self) -> Vec<String> {
        let is_same =
            |id: &String| self.resources.get(id).zip(later.resources.get(id)).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
        let added = later.resources.keys().filter(|id| !self.resources.contains_key(*id));
        self.resources.keys().chain(added).filter(|id| !is_same(id)).cloned().collect()
    }
}

/// A replica has its primary's id. So outside the usual region, the id of a key or alias ends in `@REGION`.
pub fn in_region(id: &str, region: &str) -> String {
    if region == REGION || region.is_empty() { id.to_owned() } else { format!("{id}@{region}") }
}

/// The reverse of `in_region`.
pub fn id_and_region(id: &str) -> (&str, &str) {
    id.split_once('@').unwrap_or((id, REGION))
}

pub fn key_arn(id: &str) -> String {
    let (id, region) = id_and_region(id);
    format!("arn:aws:kms:{region}:{ACCOUNT}:key/{id}")
}
