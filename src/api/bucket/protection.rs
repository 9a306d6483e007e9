use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{
    Reference, purpose,
    rules::{exactly_one, not_both, rule},
};

string_enum!(SseAlgorithm { Aes256 = "AES256", Kms = "aws:kms", KmsDsse = "aws:kms:dsse" });
string_enum!(EncryptionType { SseC = "SSE-C", None = "NONE" });
string_enum!(RetentionMode { Governance = "GOVERNANCE", Compliance = "COMPLIANCE" });

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    not_both("kmsKeyRef", "kmsKeyId"),
    rule(
        "!(has(self.sseAlgorithm) && self.sseAlgorithm == 'AES256' && (has(self.kmsKeyRef) || (has(self.kmsKeyId) && self.kmsKeyId != '')))",
        "sseAlgorithm AES256 takes no key: remove the key, or use aws:kms",
    ),
]))]
pub struct Encryption {
    /// Default: aws:kms with a key, else AES256.
    pub sse_algorithm: Option<SseAlgorithm>,
    /// The KmsKey.
    #[schemars(extend("x-literal" = "kmsKeyId"))]
    pub kms_key_ref: Option<Reference<purpose::Encryption>>,
    /// A key's ARN. S3 does not check it, and resolves an id or alias in each uploader's own account.
    #[schemars(length(max = 2048))]
    pub kms_key_id: Option<String>,
    /// Use an S3 Bucket Key, which saves most calls to KMS. Default: false.
    pub bucket_key_enabled: bool,
    /// Kinds of encryption that uploads may not use: [SSE-C], or [NONE] or [] to allow all. Left as it is unless given.
    #[schemars(length(max = 1))]
    pub blocked_encryption_types: Option<Vec<EncryptionType>>,
}

impl Encryption {
    /// The declared algorithm, or else the one that follows from having a key.
    pub fn algorithm(&self) -> SseAlgorithm {
        let has_key = self.kms_key_ref.is_some() || self.kms_key_id.as_ref().is_some_and(|id| !id.is_empty());
        self.sse_algorithm.clone().unwrap_or(if has_key { SseAlgorithm::Kms } else { SseAlgorithm::Aes256 })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PublicAccessBlock {
    /// Refuse new public ACLs. Default: true.
    pub block_public_acls: bool,
    /// Refuse public bucket policies. Default: true.
    pub block_public_policy: bool,
    /// Ignore public ACLs that exist. Default: true.
    pub ignore_public_acls: bool,
    /// While the policy is public, admit only this account and AWS services. Default: true.
    pub restrict_public_buckets: bool,
}

impl Default for PublicAccessBlock {
    fn default() -> Self {
        Self {
            block_public_acls: true,
            block_public_policy: true,
            ignore_public_acls: true,
            restrict_public_buckets: true,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectLock {
    /// The retention of new versions that ask for none.
    pub default_retention: Option<Retention>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [exactly_one("days", "years")]))]
pub struct Retention {
    /// Under COMPLIANCE nobody can delete a version early, not even the account's root user.
    pub mode: RetentionMode,
    /// How many days versions are kept.
    #[schemars(range(min = 1, max = 36500))]
    pub days: Option<i32>,
    /// How many years versions are kept.
    #[schemars(range(min = 1, max = 100))]
    pub years: Option<i32>,
}
