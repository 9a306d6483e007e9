mod lifecycle;
mod protection;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use lifecycle::*;
pub use protection::*;

use super::{
    Common,
    rules::{fixed, not_both, rule, with_common},
};

/// An S3 bucket. A setting that was never declared is left alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = rules()))]
pub struct BucketSpec {
    #[serde(flatten)]
    pub common: Common,
    /// The bucket's whole name. Fixed at creation.
    #[schemars(length(min = 3, max = 63), extend("x-kubernetes-validations" = [
        rule("self.matches('^[a-z0-9][a-z0-9.-]*[a-z0-9]$') && !self.contains('..')", "bucketName has lower-case letters, digits, single dots and hyphens, and a letter or digit at both ends"),
        rule("!self.matches('^[0-9]+([.][0-9]+){3}$')", "bucketName must not look like an IP address"),
        rule("!self.matches('(-s3alias|--ol-s3|[.]mrap|--x-s3|--table-s3)$')", "S3 reserves names that end in -s3alias, --ol-s3, .mrap, --x-s3 or --table-s3: choose another bucketName"),
        unreserved_start("bucketName"),
    ]))]
    pub bucket_name: Option<String>,
    /// The start of the bucket's name; 12 hex digits follow, the same ones in a rebuilt cluster. Default: metadata.name and a hyphen. Fixed at creation.
    #[schemars(length(min = 1, max = 51), extend("x-kubernetes-validations" = [
        rule("self.matches('^[a-z0-9][a-z0-9.-]*$') && !self.contains('..')", "bucketNamePrefix has lower-case letters, digits, single dots and hyphens, and starts with a letter or digit"),
        unreserved_start("bucketNamePrefix"),
    ]))]
    pub bucket_name_prefix: Option<String>,
    /// With deletionPolicy Delete, first remove every object, version and upload. Never bypasses object lock.
    pub force_destroy: bool,
    /// Object versioning. Removing this field leaves it as it is.
    pub versioning: Option<Switch>,
    /// Default encryption of new objects. Removing this field leaves it as it is.
    pub encryption: Option<Encryption>,
    /// The public access block. Default: all four true, except under adopt or observeOnly.
    pub public_access_block: Option<PublicAccessBlock>,
    /// All of the bucket's lifecycle rules. Removing this field removes them.
    pub lifecycle: Option<Lifecycle>,
}

fn rules() -> Vec<Value> {
    with_common([fixed("bucketName"), fixed("bucketNamePrefix"), not_both("bucketName", "bucketNamePrefix")])
}

fn unreserved_start(field: &str) -> Value {
    rule(
        "!self.matches('^(xn--|sthree-|amzn-s3-demo-)')",
        &format!("S3 reserves names that start with xn--, sthree- or amzn-s3-demo-: choose another {field}"),
    )
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Switch {
    /// Enabled or Suspended. A bucket on which it was never enabled counts as Suspended.
    #[schemars(extend("enum" = ["Enabled", "Suspended"]))]
    pub status: String,
}
