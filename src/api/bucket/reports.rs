//! The settings of which a bucket has several, each with an id.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Filter, Flag, RuleStatus};
use crate::api::{
    Reference, Tags, purpose,
    rules::{ACCOUNT_PATTERN, exactly_one, rule},
};

string_enum!(AccessTier { Archive = "ARCHIVE_ACCESS", DeepArchive = "DEEP_ARCHIVE_ACCESS" });
string_enum!(IncludedVersions { All, Current });
string_enum!(Frequency { Daily, Weekly });
string_enum!(InventoryFormat { Csv = "CSV", Orc = "ORC", Parquet });
string_enum!(ExportFormat { Csv = "CSV" });
string_enum!(SchemaVersion { V1 = "V_1" });

const ID: &str = "^[a-zA-Z0-9._-]+$";

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct IntelligentTiering {
    /// Its name, unique in the bucket.
    #[schemars(length(max = 64), pattern(ID))]
    pub id: String,
    /// Default: Enabled.
    pub status: Option<RuleStatus>,
    /// The objects that it applies to. Default: all.
    #[serde(default)]
    pub filter: Filter,
    /// The archive tiers to use.
    #[schemars(length(min = 1, max = 2), extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["accessTier"]))]
    pub tierings: Vec<Tiering>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule("self.accessTier == 'ARCHIVE_ACCESS' || self.days >= 180", "DEEP_ARCHIVE_ACCESS needs days of at least 180"),
]))]
pub struct Tiering {
    /// The tier.
    pub access_tier: AccessTier,
    /// Days without access after which an object moves there.
    #[schemars(range(min = 90, max = 730))]
    pub days: i32,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Inventory {
    /// Its name, unique in the bucket.
    #[schemars(length(max = 64), pattern(ID))]
    pub id: String,
    /// Default: true.
    pub is_enabled: Option<bool>,
    /// Which versions to list.
    pub included_object_versions: IncludedVersions,
    /// How often the report is made.
    pub schedule: Schedule,
    /// The objects to list. Default: all.
    #[serde(default)]
    pub filter: PrefixFilter,
    /// More columns, such as Size, StorageClass or EncryptionStatus.
    #[serde(default)]
    pub optional_fields: Vec<String>,
    /// Where the report goes.
    pub destination: Destination<InventoryBucket>,
    /// Put the statements that S3 needs in the policies of the referenced Bucket and of the report's key. Default: false.
    pub grant_access: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Schedule {
    /// Daily or Weekly.
    pub frequency: Frequency,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct PrefixFilter {
    /// The start of the objects' keys.
    #[schemars(length(max = 1024))]
    pub prefix: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Destination<B> {
    /// A bucket in the same region, whose policy must let S3 write to it; see grantAccess.
    pub s3_bucket_destination: B,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [exactly_one("bucketRef", "bucket")]))]
pub struct InventoryBucket {
    /// The Bucket that receives the reports.
    #[schemars(extend("x-literal" = "bucket"))]
    pub bucket_ref: Option<Reference<purpose::Reports>>,
    /// The name or ARN of a bucket.
    #[schemars(length(min = 3, max = 2048))]
    pub bucket: Option<String>,
    /// The id of the account that must own that bucket.
    #[schemars(pattern(ACCOUNT_PATTERN))]
    pub account_id: Option<String>,
    /// The report's format.
    pub format: InventoryFormat,
    /// The start of the reports' keys, at most 512 bytes.
    #[schemars(length(max = 1024))]
    pub prefix: Option<String>,
    /// How the reports are encrypted.
    pub encryption: Option<InventoryEncryption>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [exactly_one("sses3", "ssekms")]))]
pub struct InventoryEncryption {
    /// With S3's own keys. Write {}.
    pub sses3: Option<Flag>,
    /// With a KMS key.
    pub ssekms: Option<InventoryKey>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [exactly_one("kmsKeyRef", "keyId")]))]
pub struct InventoryKey {
    /// The KmsKey.
    #[schemars(extend("x-literal" = "keyId"))]
    pub kms_key_ref: Option<Reference<purpose::Encryption>>,
    /// A key's ARN.
    #[schemars(length(max = 2048))]
    pub key_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Analytics {
    /// Its name, unique in the bucket.
    #[schemars(length(max = 64), pattern(ID))]
    pub id: String,
    /// The objects to analyse. Default: all.
    #[serde(default)]
    pub filter: Filter,
    /// What is done with the analysis.
    #[serde(default)]
    pub storage_class_analysis: StorageClassAnalysis,
    /// Put the statements that S3 needs for the export in the policies of the referenced Bucket and of its key. Default: false.
    pub grant_access: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StorageClassAnalysis {
    /// Export it daily.
    pub data_export: Option<DataExport>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DataExport {
    /// Default: V_1.
    pub output_schema_version: Option<SchemaVersion>,
    /// Where it goes.
    pub destination: Destination<AnalyticsBucket>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [exactly_one("bucketRef", "bucket")]))]
pub struct AnalyticsBucket {
    /// The Bucket that receives the reports.
    #[schemars(extend("x-literal" = "bucket"))]
    pub bucket_ref: Option<Reference<purpose::Reports>>,
    /// The name or ARN of a bucket.
    #[schemars(length(min = 3, max = 2048))]
    pub bucket: Option<String>,
    /// The id of the account that must own that bucket.
    #[schemars(pattern(ACCOUNT_PATTERN))]
    pub bucket_account_id: Option<String>,
    /// Default: CSV.
    pub format: Option<ExportFormat>,
    /// The start of the exports' keys.
    #[schemars(length(max = 1024))]
    pub prefix: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Metrics {
    /// Its name, unique in the bucket.
    #[schemars(length(max = 64), pattern(ID))]
    pub id: String,
    /// The requests to count, which must meet every part. Default: all.
    #[serde(default)]
    pub filter: MetricsFilter,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct MetricsFilter {
    /// The start of the objects' keys.
    #[schemars(length(max = 1024))]
    pub prefix: Option<String>,
    /// Tags that the objects must all have.
    pub tags: Tags,
    /// The access point that the requests came through.
    #[schemars(length(max = 2048))]
    pub access_point_arn: Option<String>,
}
