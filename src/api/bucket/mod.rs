mod acl;
mod delivery;
mod lifecycle;
mod protection;
mod ratcheted;
mod replication;
mod reports;
mod shared;
mod web;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use acl::{Acl, AclGrant, CannedAcl, Grantee, Group, Permission};
pub use delivery::*;
pub use lifecycle::*;
pub use protection::*;
pub use replication::*;
pub use reports::*;
pub use shared::{Filter, Flag, RuleStatus, Toggle};
pub use web::*;

use super::{
    Common, KindInfo, Share, from_sdk,
    kind::schema,
    rules::{EXISTING, IP_ADDRESS, fixed, not_both, rule, with_common},
    sharing::BucketUse,
};

string_enum!(ObjectOwnership { BucketOwnerEnforced, BucketOwnerPreferred, ObjectWriter });
string_enum!(SwitchStatus { Enabled, Suspended });
string_enum!(Payer { BucketOwner, Requester });

pub(super) const INFO: KindInfo = KindInfo {
    short_names: &["s3bucket"],
    is_spec_required: false,
    root_rules,
    columns: &[("Bucket", "string", "bucketName")],
    status_fields: &[
        "arn",
        "accountId",
        "region",
        "undeclaredStatements",
        "requiredStatements",
        "requiredRolePolicy",
        "warnings",
        "breaches",
        "ledger",
    ],
    exports: &[("BUCKET_NAME", "bucketName"), ("BUCKET_ARN", "arn"), ("BUCKET_REGION", "region")],
    arn_placeholder: Some("bucketArn"),
    passed_roles: &[("/replication/roleArn", "s3.amazonaws.com")],
    sends_to: &[
        (&["notification", "queues"], "arn"),
        (&["notification", "topics"], "arn"),
        (&["notification", "lambdaFunctions"], "arn"),
    ],
    ..KindInfo::new("Bucket", "buckets", schema::<BucketSpec>)
};

const RESERVED_START: &str = "^(xn--|sthree-|amzn-s3-demo-)";
/// The ASCII punctuation that S3 refuses in tags. Other scripts are left for S3 to judge.
pub(super) const NOT_IN_TAGS: &str = r"[!-*,;<>?\\x5b-\\x5e\\x60\\x7b-\\x7e]";

/// An S3 bucket. A setting that was never declared is left alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = rules()))]
pub struct BucketSpec {
    #[serde(flatten)]
    pub common: Common,
    /// The bucket's whole name. One that ends in -ACCOUNT-REGION-an is made in the account's own namespace. Under adopt or observeOnly it may follow S3's older, looser rules. Fixed at creation.
    #[schemars(length(min = 3, max = 255), extend("x-kubernetes-validations" = [
        rule("self.matches('^[a-zA-Z0-9._-]+$')", "bucketName is a name of letters, digits, dots and hyphens, not an ARN or a URL"),
        rule(&format!("!self.matches('{IP_ADDRESS}')"), "bucketName must not look like an IP address"),
        rule("!self.matches('(-s3alias|--ol-s3|[.]mrap|--x-s3|--table-s3)$')", "S3 reserves names that end in -s3alias, --ol-s3, .mrap, --x-s3 or --table-s3: choose another bucketName"),
    ]))]
    pub bucket_name: Option<String>,
    /// The start of the bucket's name; 12 hex digits follow, the same ones in a rebuilt cluster. Default: metadata.name and a hyphen. Fixed at creation.
    #[schemars(length(min = 1, max = 51), extend("x-kubernetes-validations" = [
        rule("self.matches('^[a-z0-9][a-z0-9.-]*$') && !self.contains('..')", "bucketNamePrefix has lower-case letters, digits, single dots and hyphens, and starts with a letter or digit"),
        rule(&format!("!self.matches('{RESERVED_START}')"), "S3 reserves names that start with xn--, sthree- or amzn-s3-demo-: choose another bucketNamePrefix"),
    ]))]
    pub bucket_name_prefix: Option<String>,
    /// With deletionPolicy Delete, first remove every object, version and upload. Never bypasses object lock.
    pub force_destroy: bool,
    /// The other namespaces that may refer to this Bucket, and what for. Replication can write anywhere in the bucket.
    #[schemars(length(max = 64), extend("x-kubernetes-validations" = [
        rule("self.all(s, has(s.namespaces) || !('Replication' in s.uses))", "Replication can write to the whole bucket: name its namespaces instead of a namespaceSelector"),
    ]))]
    pub shared_with: Vec<Share<BucketUse>>,
    /// Object versioning. Removing this field leaves it as it is. Without it, objectLock and replication turn versioning on when they are written.
    pub versioning: Option<Switch>,
    /// Default encryption of new objects. Removing this field leaves it as it is.
    pub encryption: Option<Encryption>,
    /// The public access block. Default: all four true, except under adopt or observeOnly.
    pub public_access_block: Option<PublicAccessBlock>,
    /// All of the bucket's lifecycle rules. Removing this field removes them.
    pub lifecycle: Option<Lifecycle>,
    /// Who owns uploaded objects, and whether ACLs apply. Removing this field sets BucketOwnerEnforced.
    pub object_ownership: Option<ObjectOwnership>,
    /// The bucket's whole ACL. Unless it is private, it needs an objectOwnership that allows ACLs. Removing this field makes it private.
    pub acl: Option<Acl>,
    /// Attribute-based access control, under which policies can test the bucket's tags. Removing this field disables it.
    pub abac: Option<Toggle>,
    /// Object lock; {} turns it on with no default retention. It can never be turned off, and removing this field leaves it as it is.
    pub object_lock: Option<ObjectLock>,
    /// All of the bucket's replication rules. Removing this field removes them.
    pub replication: Option<Replication>,
    /// Server access logging; {} declares that it is off.
    pub logging: Option<Logging>,
    /// All of the bucket's event notifications, unless keepOthers is set; {} declares that there are none.
    pub notification: Option<Notification>,
    /// All of the bucket's CORS rules.
    pub cors: Option<Cors>,
    /// Static website hosting; {} declares that it is off.
    pub website: Option<Website>,
    /// Transfer Acceleration.
    pub accelerate: Option<Switch>,
    /// Requester Pays.
    pub request_payment: Option<RequestPayment>,
    /// Archive tiers for objects in the Intelligent-Tiering class. Entries with other ids are left alone.
    #[schemars(length(max = 1000), extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["id"]))]
    #[serde(deserialize_with = "super::null_as_empty")]
    pub intelligent_tiering: Vec<IntelligentTiering>,
    /// Inventory reports. Entries with other ids are left alone.
    #[schemars(length(max = 1000), extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["id"]))]
    #[serde(deserialize_with = "super::null_as_empty")]
    pub inventory: Vec<Inventory>,
    /// Storage class analyses. Entries with other ids are left alone.
    #[schemars(length(max = 1000), extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["id"]))]
    #[serde(deserialize_with = "super::null_as_empty")]
    pub analytics: Vec<Analytics>,
    /// CloudWatch request metrics. Entries with other ids are left alone.
    #[schemars(length(max = 1000), extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["id"]))]
    #[serde(deserialize_with = "super::null_as_empty")]
    pub metrics: Vec<Metrics>,
}

fn rules() -> Vec<Value> {
    let own = [
        fixed("bucketName"),
        fixed("bucketNamePrefix"),
        not_both("bucketName", "bucketNamePrefix"),
        new_name(
            "self.bucketName.matches('^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$') && !self.bucketName.contains('..')",
            "bucketName has 3 to 63 lower-case letters, digits, single dots and hyphens, and a letter or digit at both ends",
        ),
        new_name(
            &format!("!self.bucketName.matches('{RESERVED_START}')"),
            "S3 reserves names that start with xn--, sthree- or amzn-s3-demo-: choose another bucketName",
        ),
        rule(
            &format!(
                "!has(self.tags) || self.tags.all(k, !k.matches('{NOT_IN_TAGS}') && !self.tags[k].matches('{NOT_IN_TAGS}'))"
            ),
            "a bucket's tags have only letters, digits, spaces and _ . : / = + @ -: remove the other characters",
        ),
        rule(
            "!(has(self.versioning) && self.versioning.status == 'Suspended' && (has(self.objectLock) || (has(self.replication) && has(self.replication.rules) && size(self.replication.rules) > 0)))",
            "objectLock and replication need versioning: set versioning.status to Enabled",
        ),
        rule(
            "!(has(self.accelerate) && self.accelerate.status == 'Enabled' && ((has(self.bucketName) && self.bucketName.contains('.')) || (has(self.bucketNamePrefix) && self.bucketNamePrefix.contains('.'))))",
            "accelerate needs a bucket name without dots: remove accelerate, or choose another name",
        ),
    ];
    with_common(own.into_iter().chain(acl::acl_rules()))
}

fn root_rules() -> Vec<Value> {
    let is_named = "has(self.spec.bucketName) || has(self.spec.bucketNamePrefix)";
    let on_the_name = [
        rule(
            &format!("{is_named} || !self.metadata.name.matches('^(xn--|(sthree|amzn-s3-demo)(-|$))')"),
            "metadata.name gives a bucket name that S3 reserves (xn--, sthree-, amzn-s3-demo-): set spec.bucketNamePrefix or spec.bucketName",
        ),
        // Only the first 51 characters reach the bucket's name.
        rule(
            &format!(
                "{is_named} || !has(self.spec.accelerate) || self.spec.accelerate.status != 'Enabled' || !self.metadata.name.matches('^[^.]{{0,50}}[.]')"
            ),
            "metadata.name gives a bucket name with dots, which accelerate cannot have: set spec.bucketNamePrefix or spec.bucketName",
        ),
    ];
    on_the_name.into_iter().chain(ratcheted::ratcheted_rules()).collect()
}

fn new_name(holds: &str, message: &str) -> Value {
    rule(&format!("!has(self.bucketName) || {EXISTING} || ({holds})"), message)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Switch {
    /// Enabled or Suspended. A bucket on which it was never enabled counts as Suspended.
    pub status: SwitchStatus,
}

impl Switch {
    pub const ENABLED: Self = Self { status: SwitchStatus::Enabled };
    pub const SUSPENDED: Self = Self { status: SwitchStatus::Suspended };

    /// AWS gives no status for what was never enabled.
    pub fn read(status: Option<impl AsRef<str>>) -> Self {
        status.map_or(Self::SUSPENDED, |status| Self { status: from_sdk(status) })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RequestPayment {
    /// Who pays for requests and downloads. A trail cannot log to a bucket where that is the Requester.
    pub payer: Payer,
}
