use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::RuleStatus;
use crate::api::{
    Tags,
    rules::{exactly_one, filled, rule},
};

string_enum!(MinimumObjectSize {
    AllStorageClasses128K = "all_storage_classes_128K",
    VariesByStorageClass = "varies_by_storage_class",
});
string_enum!(TransitionStorageClass {
    StandardIa = "STANDARD_IA", OnezoneIa = "ONEZONE_IA", IntelligentTiering = "INTELLIGENT_TIERING",
    GlacierIr = "GLACIER_IR", Glacier = "GLACIER", DeepArchive = "DEEP_ARCHIVE",
});

const MIDNIGHT: &str = r"^[0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|[12][0-9])|(0[13-9]|1[0-2])-30|(0[13578]|1[02])-31)(T00:00:00(\.0+)?(Z|\+00:00))?$";

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Lifecycle {
    /// The rules; an empty list declares that there are none.
    #[schemars(length(max = 1000), extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["id"]))]
    pub rules: Vec<LifecycleRule>,
    /// Which small objects transition. Default: all_storage_classes_128K, under which none below 128 KB do.
    pub transition_default_minimum_object_size: Option<MinimumObjectSize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = rules()))]
pub struct LifecycleRule {
    /// The rule's name, unique in the bucket.
    #[schemars(length(min = 1, max = 255))]
    pub id: String,
    /// Whether the rule applies. Default: Enabled.
    pub status: Option<RuleStatus>,
    /// The objects that the rule applies to, which must meet every part. Default: all.
    #[serde(default)]
    pub filter: LifecycleFilter,
    /// When current versions expire.
    pub expiration: Option<Expiration>,
    /// When current versions move to other storage classes.
    #[serde(default)]
    #[schemars(length(max = 12))]
    pub transitions: Vec<Transition>,
    /// When noncurrent versions are deleted.
    pub noncurrent_version_expiration: Option<NoncurrentExpiration>,
    /// When noncurrent versions move to other storage classes.
    #[serde(default)]
    #[schemars(length(max = 12))]
    pub noncurrent_version_transitions: Vec<NoncurrentTransition>,
    /// When unfinished multipart uploads are given up.
    pub abort_incomplete_multipart_upload: Option<AbortUpload>,
}

fn rules() -> Vec<Value> {
    let [has_tags, transitions, noncurrent_transitions] =
        ["self.filter.tags", "self.transitions", "self.noncurrentVersionTransitions"].map(filled);
    let narrowed = format!(
        "has(self.filter) && ({has_tags} || has(self.filter.objectSizeGreaterThan) || has(self.filter.objectSizeLessThan))"
    );
    vec![
        rule(
            &format!(
                "has(self.expiration) || has(self.noncurrentVersionExpiration) || has(self.abortIncompleteMultipartUpload) || {transitions} || {noncurrent_transitions}"
            ),
            "a lifecycle rule needs an action: add an expiration, a transition or abortIncompleteMultipartUpload",
        ),
        rule(
            &format!("!(has(self.abortIncompleteMultipartUpload) && {narrowed})"),
            "abortIncompleteMultipartUpload cannot go with a tag or size filter: give it a rule of its own",
        ),
        rule(
            &format!(
                "!(has(self.expiration) && has(self.expiration.expiredObjectDeleteMarker) && self.expiration.expiredObjectDeleteMarker && {narrowed})"
            ),
            "expiredObjectDeleteMarker cannot go with a tag or size filter: give it a rule of its own",
        ),
        distinct_classes("transitions"),
        distinct_classes("noncurrentVersionTransitions"),
        expires_last("expiration", "transitions", "days"),
        expires_last("noncurrentVersionExpiration", "noncurrentVersionTransitions", "noncurrentDays"),
    ]
}

fn distinct_classes(list: &str) -> Value {
    rule(
        &format!(
            "!has(self.{list}) || self.{list}.all(a, self.{list}.exists_one(b, a.storageClass == b.storageClass))"
        ),
        &format!("{list} names a storageClass twice: keep one entry for each"),
    )
}

fn expires_last(expiry: &str, list: &str, days: &str) -> Value {
    rule(
        &format!(
            "!has(self.{expiry}) || !has(self.{expiry}.{days}) || !has(self.{list}) || self.{list}.all(t, !has(t.{days}) || t.{days} < self.{expiry}.{days})"
        ),
        &format!("{expiry} must come after all {list}: raise its {days}"),
    )
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule(
        "!has(self.objectSizeGreaterThan) || !has(self.objectSizeLessThan) || self.objectSizeGreaterThan < self.objectSizeLessThan",
        "objectSizeGreaterThan must be below objectSizeLessThan",
    ),
]))]
pub struct LifecycleFilter {
    /// The start of the objects' keys.
    #[schemars(length(max = 1024))]
    pub prefix: Option<String>,
    /// Tags that the objects must all have.
    pub tags: Tags,
    /// The objects are larger than this many bytes.
    #[schemars(range(min = 0))]
    pub object_size_greater_than: Option<i64>,
    /// The objects are smaller than this many bytes.
    #[schemars(range(min = 1))]
    pub object_size_less_than: Option<i64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule(
        "has(self.days) ? !has(self.date) && !(has(self.expiredObjectDeleteMarker) && self.expiredObjectDeleteMarker) : has(self.date) ? !(has(self.expiredObjectDeleteMarker) && self.expiredObjectDeleteMarker) : has(self.expiredObjectDeleteMarker)",
        "give exactly one of days, date and expiredObjectDeleteMarker",
    ),
]))]
pub struct Expiration {
    /// Days after an object's creation.
    #[schemars(range(min = 1))]
    pub days: Option<i32>,
    /// A day, such as 2030-01-01; S3 acts at midnight UTC.
    #[schemars(length(max = 40), pattern(MIDNIGHT))]
    pub date: Option<String>,
    /// Remove delete markers that have no versions behind them.
    pub expired_object_delete_marker: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [exactly_one("days", "date")]))]
pub struct Transition {
    /// Days after an object's creation.
    #[schemars(range(min = 0))]
    pub days: Option<i32>,
    /// A day, such as 2030-01-01; S3 acts at midnight UTC.
    #[schemars(length(max = 40), pattern(MIDNIGHT))]
    pub date: Option<String>,
    /// The storage class to move to.
    pub storage_class: TransitionStorageClass,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule("has(self.noncurrentDays) || has(self.newerNoncurrentVersions)", "give noncurrentDays, or remove noncurrentVersionExpiration"),
]))]
pub struct NoncurrentExpiration {
    /// Days after a version became noncurrent.
    #[schemars(range(min = 1))]
    pub noncurrent_days: Option<i32>,
    /// How many of the newest noncurrent versions are spared. It needs noncurrentDays.
    #[schemars(range(min = 1, max = 100))]
    pub newer_noncurrent_versions: Option<i32>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NoncurrentTransition {
    /// Days after a version became noncurrent.
    #[schemars(range(min = 0))]
    pub noncurrent_days: i32,
    /// How many of the newest noncurrent versions are spared.
    #[schemars(range(min = 1, max = 100))]
    pub newer_noncurrent_versions: Option<i32>,
    /// The storage class to move to.
    pub storage_class: TransitionStorageClass,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AbortUpload {
    /// Days after the upload began.
    #[schemars(range(min = 1))]
    pub days_after_initiation: i32,
}
