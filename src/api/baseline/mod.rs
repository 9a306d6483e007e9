mod settings;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::settings::{Fields, Settings, Values, declared_settings};
use super::{
    DeletionPolicy, Kind, KindInfo, Namespaces,
    bucket_policy::Preset,
    kind::schema,
    rules::{ACCOUNT_PATTERN, NAMESPACE_PATTERN, REGION_PATTERN, exactly_one},
};

pub const KIND: Kind = Kind::Baseline;

pub(super) const INFO: KindInfo = KindInfo {
    is_namespaced: false,
    is_optional: true,
    columns: &[("Covered", "integer", "covered"), ("In breach", "integer", "inBreach")],
    status_fields: &["warnings", "ledger"],
    policy: Some("/bucketPolicy/policy"),
    ..KindInfo::new("Baseline", "baselines", schema::<BaselineSpec>)
};

#[derive(Clone, Copy, Debug, Default, derive_more::Display, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Mode {
    #[default]
    Enforce,
    Audit,
}

string_enum!(Exemptible {
    Versioning = "versioning", Encryption = "encryption", PublicAccessBlock = "publicAccessBlock",
    ObjectOwnership = "objectOwnership", Logging = "logging", Rotation = "rotation",
    EnableKeyRotation = "enableKeyRotation", Tags = "tags", BucketPolicy = "bucketPolicy",
    AllowedRegions = "allowedRegions", TrustedAccounts = "trustedAccounts",
});
string_enum!(ResourceKind { Bucket, KmsKey, OrgTrail });

/// Defaults, settings, statements and limits for every object in some namespaces.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend(
    "required" = ["mode"],
    "x-kubernetes-validations" = [exactly_one("namespaces", "namespaceSelector")],
))]
pub struct BaselineSpec {
    /// Enforce, or Audit, which writes nothing and lists in each object's status.warnings what Enforce would do.
    pub mode: Mode,
    #[serde(flatten)]
    pub scope: Namespaces,
    /// Cover only the resources in these accounts and regions. allowedRegions holds in the other regions too.
    pub only_in: OnlyIn,
    /// What an object gets unless it declares its own. It does not apply under adopt or observeOnly.
    pub defaults: Values,
    /// What an object gets whatever it declares. One that declares something else is NotAllowed.
    pub enforced: Values,
    /// Statements for the policy of every bucket.
    pub bucket_policy: BaselinePolicy,
    /// The regions in which resources may be created. Default: all.
    #[schemars(length(min = 1, max = 64), inner(length(max = 32), pattern(REGION_PATTERN)))]
    pub allowed_regions: Option<Vec<String>>,
    /// The accounts, beside a resource's own, that may get access to it or data from it. Default: no limit.
    #[schemars(length(max = 10000), inner(pattern(ACCOUNT_PATTERN)))]
    pub trusted_accounts: Option<Vec<String>>,
    /// The objects to which some of the above does not apply.
    #[schemars(length(max = 1000))]
    pub exempt: Vec<Exemption>,
    /// What deleting this object does to its tags and statements: Retain (the default) or Delete. Settings always stay.
    pub deletion_policy: Option<DeletionPolicy>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct OnlyIn {
    /// Account ids. Default: all.
    #[schemars(length(min = 1, max = 10000), inner(pattern(ACCOUNT_PATTERN)))]
    pub accounts: Vec<String>,
    /// Regions. Default: all.
    #[schemars(length(min = 1, max = 64), inner(length(max = 32), pattern(REGION_PATTERN)))]
    pub regions: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BaselinePolicy {
    /// Presets, as in a BucketPolicy.
    #[schemars(length(max = 16))]
    pub presets: Vec<Preset>,
    /// A policy document, as in a BucketPolicy. Its placeholders cannot name other objects.
    pub policy: Option<Value>,
}

impl BaselinePolicy {
    pub fn is_empty(&self) -> bool {
        self.presets.is_empty() && self.policy.is_none()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Exemption {
    /// The object's namespace.
    #[schemars(pattern(NAMESPACE_PATTERN))]
    pub namespace: String,
    /// The object's name. A Bucket's exemptions hold for its BucketPolicies too.
    #[schemars(length(min = 1, max = 253))]
    pub name: String,
    /// The object's kind. Default: any.
    pub kind: Option<ResourceKind>,
    /// What does not apply to it, whether as a default or enforced.
    #[schemars(length(min = 1, max = 16))]
    pub settings: Vec<Exemptible>,
}
