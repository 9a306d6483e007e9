use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{DeletionPolicy, Reference, rules::fixed};

/// Statements in the policy of a Bucket. Several BucketPolicies may name one bucket.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [fixed("bucketRef")]))]
pub struct BucketPolicySpec {
    /// The Bucket, in this namespace. Fixed at creation.
    pub bucket_ref: Reference,
    /// The policy document, as a YAML object or a string of JSON. Its strings may hold placeholders such as $(bucketArn).
    pub policy: Value,
    /// Remove statements that no object declares, instead of reporting them. Grants are kept.
    #[serde(default)]
    pub exclusive: bool,
    /// Do nothing until this is unset.
    #[serde(default)]
    pub suspend: bool,
    /// What deleting this object does to its statements: Delete (the default) or Retain.
    pub deletion_policy: Option<DeletionPolicy>,
}
