use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    DeletionPolicy, KindInfo, Reference,
    kind::schema,
    purpose,
    rules::{fixed, rule},
};

pub(super) const INFO: KindInfo = KindInfo {
    short_names: &["s3policy"],
    columns: &[("Bucket", "string", "bucketName")],
    status_fields: &[
        "accountId",
        "region",
        "undeclaredStatements",
        "requiredStatements",
        "warnings",
        "breaches",
        "ledger",
    ],
    deletes_by_default: true,
    policy: Some("/policy"),
    ..KindInfo::new("BucketPolicy", "bucketpolicies", schema::<BucketPolicySpec>)
};

string_enum!(Preset {
    DenyInsecureTransport,
    DenyOutsideOrganization,
    DenyOtherKeys,
    AcceptAccessLogs,
    AcceptLoadBalancerLogs,
    AcceptFlowLogs,
});
string_enum!(Access { Read, Write, ReadWrite });

/// An account's root, a role, a user or a role's session. IAM takes no wildcard in a principal.
const PRINCIPAL_PATTERN: &str = "^arn:([a-z-]+|[$][(]partition[)]):(iam|sts)::([0-9]{12}|[$][(]accountId[)]):(root|(role|user|assumed-role)/[^*? ]+)$";

/// Statements in the policy of a Bucket. Several BucketPolicies may name one bucket.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
// CEL cannot see `policy`, which has no type.
#[schemars(extend(
    "x-kubernetes-validations" = [fixed("bucketRef")],
    "anyOf" = [{"required": ["policy"]}, {"required": ["presets"]}, {"required": ["allow"]}],
))]
pub struct BucketPolicySpec {
    /// The Bucket, in this namespace. Fixed at creation.
    pub bucket_ref: Reference<purpose::Statements>,
    /// The policy document, as a YAML object or a string of JSON. Its strings may hold placeholders such as $(bucketArn). Give at least one of policy, presets and allow.
    pub policy: Option<Value>,
    /// Statements that Settle writes for you, by name. Several objects may name the same preset.
    #[serde(default)]
    #[schemars(length(max = 16))]
    pub presets: Vec<Preset>,
    /// Access for IAM principals. Settle also writes what they need in the policies of the bucket's keys in this namespace.
    #[serde(default)]
    #[schemars(length(max = 64))]
    pub allow: Vec<Allow>,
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

impl BucketPolicySpec {
    /// Whether its statements depend on how the bucket encrypts.
    pub fn needs_encryption(&self) -> bool {
        !self.allow.is_empty() || self.presets.contains(&Preset::DenyOtherKeys)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Allow {
    /// The ARNs of roles, users or accounts' roots. They may hold $(partition) and $(accountId).
    #[schemars(length(min = 1, max = 64), inner(length(max = 700), pattern(PRINCIPAL_PATTERN)))]
    pub principals: Vec<String>,
    /// Read lists and gets objects and their versions. Write puts and deletes objects, but no old version.
    pub access: Access,
    /// The start of the objects' keys, as plain text. Default: the whole bucket.
    #[schemars(length(max = 1024), extend("x-kubernetes-validations" = [
        rule("!self.endsWith('*')", "prefix is the plain start of a key, and takes no wildcard: remove the *"),
    ]))]
    pub prefix: Option<String>,
}
