use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{DeletionPolicy, KindInfo, Reference, kind::schema, purpose, rules::fixed};

pub(super) const INFO: KindInfo = KindInfo {
    short_names: &["s3policy"],
    columns: &[("Bucket", "string", "bucketName")],
    status_fields: &["accountId", "region", "undeclaredStatements", "warnings", "ledger"],
    deletes_by_default: true,
    ..KindInfo::new("BucketPolicy", "bucketpolicies", schema::<BucketPolicySpec>)
};

/// Statements in the policy of a Bucket. Several BucketPolicies may name one bucket.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [fixed("bucketRef")]))]
pub struct BucketPolicySpec {
    /// The Bucket, in this namespace. Fixed at creation.
    pub bucket_ref: Reference<purpose::Statements>,
    /// The policy document, as a YAML object or a string of JSON. Its strings may hold placeholders such as $(bucketArn).
    pub policy: Value,
    /// Remove statements that no object declares, instead of reporting them. Grants are kept.
    #[serde(default)]
    pub exclusive: bool,
    /// Write a Deny even if it locks Settle out of the bucket. Only the account's root user can then remove it.
    #[serde(default)]
    pub bypass_policy_lockout_safety_check: bool,
    /// Do nothing until this is unset.
    #[serde(default)]
    pub suspend: bool,
    /// What deleting this object does to its statements: Delete (the default) or Retain.
    pub deletion_policy: Option<DeletionPolicy>,
}
