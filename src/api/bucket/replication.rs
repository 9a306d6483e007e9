use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Filter, RuleStatus, Toggle};
use crate::api::{
    Reference, purpose,
    rules::{ACCOUNT_PATTERN, exactly_one, not_both, rule},
};

string_enum!(ReplicaStorageClass {
    Standard = "STANDARD", ReducedRedundancy = "REDUCED_REDUNDANCY", StandardIa = "STANDARD_IA",
    OnezoneIa = "ONEZONE_IA", IntelligentTiering = "INTELLIGENT_TIERING", GlacierIr = "GLACIER_IR",
    Glacier = "GLACIER", DeepArchive = "DEEP_ARCHIVE",
});
string_enum!(ReplicaOwner { Destination });

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule("has(self.roleArn) || !has(self.rules) || size(self.rules) == 0", "replication rules need a roleArn"),
]))]
pub struct Replication {
    /// The role that S3 assumes to replicate. Settle needs iam:PassRole on it, and status.requiredRolePolicy has what it needs itself.
    #[schemars(length(max = 2048), pattern("^arn:"))]
    pub role_arn: Option<String>,
    /// Put the statements that the role needs in the policies of the destinations and of the keys on both sides. Default: false.
    pub grant_access: Option<bool>,
    /// The rules; an empty list declares that there are none.
    #[schemars(length(max = 1000))]
    pub rules: Vec<ReplicationRule>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule(
        "!(has(self.deleteMarkerReplication) && self.deleteMarkerReplication.status == 'Enabled' && has(self.filter) && has(self.filter.tags) && size(self.filter.tags) > 0)",
        "a rule that filters by tags cannot replicate delete markers: disable deleteMarkerReplication",
    ),
    rule(
        "!(has(self.sourceSelectionCriteria) && has(self.sourceSelectionCriteria.sseKmsEncryptedObjects) && self.sourceSelectionCriteria.sseKmsEncryptedObjects.status == 'Enabled') || has(self.destination.kmsKeyRef) || has(self.destination.kmsKeyId)",
        "sseKmsEncryptedObjects needs a key for the replicas: give destination.kmsKeyRef or destination.kmsKeyId",
    ),
]))]
pub struct ReplicationRule {
    /// The rule's name, unique in the bucket. Default: rule- and its priority, with a suffix if another rule gives that name.
    #[schemars(length(min = 1, max = 255))]
    pub id: Option<String>,
    /// Whether the rule applies. Default: Enabled.
    pub status: Option<RuleStatus>,
    /// Of rules that overlap, the highest wins. Default: its position in the list, from 0, or the next free number if another rule gives that one.
    #[schemars(range(min = 0))]
    pub priority: Option<i32>,
    /// The objects that the rule applies to. Default: all.
    #[serde(default)]
    pub filter: Filter,
    /// Whether delete markers are replicated. Default: Disabled.
    pub delete_marker_replication: Option<Toggle>,
    /// Objects that are replicated only on request.
    #[serde(default)]
    pub source_selection_criteria: SourceSelection,
    /// Where the replicas go.
    pub destination: ReplicaDestination,
    /// What a rule in AWS has that no field here can say. It keeps such a rule from comparing equal.
    #[schemars(skip)]
    pub unsupported: Option<String>,
}

impl ReplicationRule {
    pub fn copies_kms_objects(&self) -> bool {
        let (to, selected) = (&self.destination, &self.source_selection_criteria.sse_kms_encrypted_objects);
        let has_key = to.kms_key_ref.is_some() || to.kms_key_id.as_ref().is_some_and(|id| !id.is_empty());
        selected.as_ref().map_or(has_key, |selected| selected.status == RuleStatus::Enabled)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SourceSelection {
    /// Whether objects under a KMS key are replicated. Default: Enabled if the destination has a key.
    pub sse_kms_encrypted_objects: Option<Toggle>,
    /// Whether changes to replicas' metadata are replicated. Default: Disabled.
    pub replica_modifications: Option<Toggle>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    exactly_one("bucketRef", "bucket"),
    not_both("kmsKeyRef", "kmsKeyId"),
    rule(
        "!has(self.accessControlTranslation) || has(self.account) || has(self.bucketRef)",
        "accessControlTranslation needs the destination's account",
    ),
    rule(
        "!(has(self.replicationTime) && self.replicationTime.status == 'Enabled' && has(self.metrics) && self.metrics.status == 'Disabled')",
        "replicationTime needs metrics: enable or remove metrics",
    ),
]))]
pub struct ReplicaDestination {
    /// The Bucket, in any account or region. It must have versioning enabled. One in another namespace needs a roleArn in this bucket's account.
    #[schemars(extend("x-literal" = "bucket"))]
    pub bucket_ref: Option<Reference<purpose::Replication>>,
    /// The name or ARN of a bucket.
    #[schemars(length(min = 3, max = 2048))]
    pub bucket: Option<String>,
    /// The id of the account that owns that bucket. Default, with accessControlTranslation: the referenced Bucket's.
    #[schemars(pattern(ACCOUNT_PATTERN))]
    pub account: Option<String>,
    /// The KmsKey, in the destination's region, that encrypts the replicas.
    #[schemars(extend("x-literal" = "kmsKeyId"))]
    pub kms_key_ref: Option<Reference<purpose::Encryption>>,
    /// The ARN of a key that encrypts the replicas.
    #[schemars(length(max = 2048))]
    pub kms_key_id: Option<String>,
    /// The replicas' storage class. Default: that of the source.
    pub storage_class: Option<ReplicaStorageClass>,
    /// Make the destination's account the owner of the replicas.
    pub access_control_translation: Option<AccessControlTranslation>,
    /// S3 Replication Time Control.
    pub replication_time: Option<ReplicationTime>,
    /// Replication metrics and events. Default: Enabled with replicationTime.
    pub metrics: Option<ReplicationMetrics>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AccessControlTranslation {
    /// Always Destination.
    pub owner: ReplicaOwner,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReplicationTime {
    /// Enabled or Disabled.
    pub status: RuleStatus,
    /// The time within which objects are replicated. Default: 15 minutes.
    pub time: Option<Minutes>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReplicationMetrics {
    /// Enabled or Disabled.
    pub status: RuleStatus,
    /// The delay after which S3 sends an event. It needs replicationTime. Default, with that: 15 minutes.
    pub event_threshold: Option<Minutes>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Minutes {
    /// S3 takes only 15.
    #[schemars(extend("enum" = [15]))]
    pub minutes: i32,
}
