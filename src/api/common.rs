use std::{collections::BTreeMap, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Reference, purpose,
    rules::{REGION_PATTERN, rule},
};

pub type Tags = BTreeMap<String, String>;

pub fn is_reserved_tag(key: &str) -> bool {
    key.starts_with("settle.dev/") || key.to_lowercase().starts_with("aws:")
}

/// The rules for the keys of a map of tags.
pub(super) fn tag_rules() -> [Value; 2] {
    [
        rule(
            "self.all(k, !k.startsWith('settle.dev/') && !k.matches('^(?i)aws:'))",
            "tag keys under settle.dev/ and aws: are reserved: choose another key",
        ),
        rule("self.all(k, size(k) >= 1 && size(k) <= 128)", "a tag key has 1 to 128 characters"),
    ]
}

/// The fields that Bucket, KmsKey and OrgTrail share.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Common {
    /// The AWS region. Default: the account's, else the controller's. Fixed at creation.
    #[schemars(length(max = 32), pattern(REGION_PATTERN))]
    pub region: Option<String>,
    /// The AwsAccount to act in. Default: the controller's own identity. Fixed at creation.
    pub account_ref: Option<Reference<purpose::Account>>,
    /// What deleting this object does in AWS: Retain (the default) or Delete.
    pub deletion_policy: Option<DeletionPolicy>,
    /// Take over a resource that exists. Never creates one, and applies no defaults.
    pub adopt: bool,
    /// Read and report differences, but never write or delete.
    pub observe_only: bool,
    /// Do nothing until this is unset.
    pub suspend: bool,
    /// Time between drift checks, such as 90s or 1h. Default: the controller's --resync.
    #[schemars(length(max = 32), extend("x-kubernetes-validations" = [
        rule("self.matches('^([0-9]{1,6}[hms])+$') && duration(self) >= duration('1s')", "interval must be at least a second, written like 90s, 10m or 1h30m"),
    ]))]
    pub interval: Option<String>,
    /// Tags to keep on the resource. They win over --default-tag, and other people's tags are left alone.
    #[schemars(extend(
        "maxProperties" = 49,
        "additionalProperties" = {"type": "string", "maxLength": 256},
        "x-kubernetes-validations" = tag_rules(),
    ))]
    pub tags: Tags,
    /// From the first Ready on, keep the resource's name and ARN in a ConfigMap that this object owns.
    pub export_to: Option<ExportTo>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExportTo {
    /// The ConfigMap's name, in this namespace. One that Settle did not make is never overwritten.
    #[schemars(length(max = 253), pattern(r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"))]
    pub config_map_name: String,
}

impl Common {
    /// Whether Settle may create the resource, and so whether its own defaults apply.
    pub fn creates(&self) -> bool {
        !self.adopt && !self.observe_only
    }

    /// Whether deleting the object must leave AWS as it is.
    pub fn retains(&self, deletes_by_default: bool) -> bool {
        let deletes = self.deletion_policy.map(|policy| policy == DeletionPolicy::Delete);
        self.observe_only || !deletes.unwrap_or(deletes_by_default)
    }

    /// A declared value, or else Settle's default where defaults apply.
    pub fn or_default<T>(&self, declared: Option<T>, default: T) -> Option<T> {
        declared.or(self.creates().then_some(default))
    }

    pub fn interval(&self) -> Option<Duration> {
        humantime::parse_duration(self.interval.as_deref()?).ok().filter(|interval| !interval.is_zero())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum DeletionPolicy {
    Retain,
    Delete,
}
