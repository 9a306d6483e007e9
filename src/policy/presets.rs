//! The statements that each preset stands for.
//!
//! Their Sids live on in users' policies, so they must never change.

use serde_json::{Value, json};

use super::{
    document::{SID_PREFIX, by_key},
    grants, statement,
};
use crate::api::{
    Fingerprint,
    bucket_policy::Preset,
    ledger::{DefaultEncryption, Statements},
};

/// The bucket that the statements are for.
#[derive(Clone, Copy)]
pub struct Bucket<'a> {
    pub arn: &'a str,
    pub partition: &'a str,
    pub region: &'a str,
    pub account: &'a str,
    /// Only `DenyOutsideOrganization` needs it.
    pub organization: Option<&'a str>,
    /// Only `DenyOtherKeys` needs it.
    pub encryption: Option<&'a DefaultEncryption>,
}

/// `None` if the preset needs something that is not known of the bucket, or is not known itself.
pub fn statements(preset: &Preset, bucket: Bucket) -> Option<Statements> {
    let everything = json!([bucket.arn, format!("{}/*", bucket.arn)]);
    let named = match preset {
        // From the S3 guide's "Managing access based on HTTP or HTTPS requests".
        Preset::DenyInsecureTransport => {
            vec![("", deny("s3:*", everything, json!({"Bool": {"aws:SecureTransport": "false"}})))]
        }
        // From AWS's data perimeter policies. The bucket's own account stays in, even once it leaves the organization.
        Preset::DenyOutsideOrganization => {
            let outside = json!({"aws:PrincipalOrgID": bucket.organization?, "aws:PrincipalAccount": bucket.account});
            vec![("", deny("s3:*", everything, json!({"StringNotEqualsIfExists": outside})))]
        }
        Preset::DenyOtherKeys => return Some(deny_other_keys(bucket.arn, bucket.encryption?)),
        Preset::AcceptAccessLogs => return Some(by_key(vec![accept_access_logs(bucket.arn, bucket.account)])),
        // From the guides to the access logs of Application and of Network Load Balancers.
        Preset::AcceptLoadBalancerLogs => {
            let Bucket { partition, region, account, .. } = bucket;
            let source = format!("arn:{partition}:elasticloadbalancing:{region}:{account}:loadbalancer/*");
            let (paths, condition) = (log_paths(bucket, &[account]), json!({"ArnLike": {"aws:SourceArn": source}}));
            let write =
                grants::allow("logdelivery.elasticloadbalancing.amazonaws.com", "s3:PutObject", paths, condition);
            let [check, deliver] = log_delivery(bucket, region, &[account]);
            vec![("", write), ("NetworkAclCheck", check), ("NetworkWrite", deliver)]
        }
        // From the VPC guide's "Amazon S3 bucket permissions for flow logs". The second folder is the Hive-compatible
        // one. Unlike a load balancer, a VPC may be in another region.
        Preset::AcceptFlowLogs => {
            let [check, deliver] =
                log_delivery(bucket, "*", &[bucket.account, &format!("aws-account-id={}", bucket.account)]);
            vec![("AclCheck", check), ("Write", deliver)]
        }
        Preset::Other(_) => return None,
    };
    let name = |(suffix, statement)| with_sid(&format!("{}{suffix}", preset.as_ref()), statement);
    Some(by_key(named.into_iter().map(name).collect()))
}

/// From the S3 guide's "Permissions for log delivery", for every source in the account.
pub fn accept_access_logs(bucket: &str, account: &str) -> Value {
    let condition = json!({"StringEquals": {"aws:SourceAccount": account}});
    let statement = grants::allow("logging.s3.amazonaws.com", "s3:PutObject", json!(format!("{bucket}/*")), condition);
    with_sid(Preset::AcceptAccessLogs.as_ref(), statement)
}

pub fn denies_other_keys(sid: &str) -> bool {
    sid.strip_prefix(SID_PREFIX).is_some_and(|name| name.starts_with(Preset::DenyOtherKeys.as_ref()))
}

/// Whether `DenyOtherKeys` has to do without the bucket's key. S3 compares the key's ARN, and no other name for it.
pub fn lacks_key_arn(encryption: &DefaultEncryption) -> bool {
    encryption.algorithm.starts_with("aws:kms")
        && !(encryption.key.starts_with("arn:") && encryption.key.contains(":key/"))
}

/// From the S3 guide's pages on requiring SSE-KMS and on denying SSE-C. An upload that asks for nothing is let through,
/// and gets the bucket's default.
fn deny_other_keys(bucket: &str, encryption: &DefaultEncryption) -> Statements {
    const ALGORITHM: &str = "s3:x-amz-server-side-encryption";
    let asks_for_other = |key: &str, own: &str| json!({"Null": {ALGORITHM: "false"}, "StringNotEquals": {key: own}});
    let mut conditions = vec![
        ("Algorithm", asks_for_other(ALGORITHM, &encryption.algorithm)),
        ("Customer", json!({"Null": {format!("{ALGORITHM}-customer-algorithm"): "false"}})),
    ];
    // This also denies `aws:kms` with no key, for which S3 would take the key that AWS manages.
    if !encryption.key.is_empty() && !lacks_key_arn(encryption) {
        conditions.push(("Key", asks_for_other(&format!("{ALGORITHM}-aws-kms-key-id"), &encryption.key)));
    }
    // Two objects with this preset learn of a new key one after the other, and must not clash meanwhile.
    let named = conditions.into_iter().map(|(name, condition)| {
        let name = format!("{}{name}{}", Preset::DenyOtherKeys.as_ref(), Fingerprint::of(&condition));
        with_sid(&name, deny("s3:PutObject", json!(format!("{bucket}/*")), condition))
    });
    by_key(named.collect())
}

/// A Deny of everybody but AWS's services, as the S3 guide advises. An anonymous request lacks the key that says so.
fn deny(action: &str, resource: Value, mut condition: Value) -> Value {
    condition["BoolIfExists"] = json!({"aws:PrincipalIsAWSService": "false"});
    json!({"Effect": "Deny", "Principal": "*", "Action": action, "Resource": resource, "Condition": condition})
}

/// The two statements that CloudWatch Logs needs to deliver another service's logs to these folders of `AWSLogs/`.
fn log_delivery(bucket: Bucket, region: &str, folders: &[&str]) -> [Value; 2] {
    const SERVICE: &str = "delivery.logs.amazonaws.com";
    let source = format!("arn:{}:logs:{region}:{}:*", bucket.partition, bucket.account);
    let mut condition =
        json!({"StringEquals": {"aws:SourceAccount": bucket.account}, "ArnLike": {"aws:SourceArn": source}});
    let check = grants::allow(SERVICE, "s3:GetBucketAcl", json!(bucket.arn), condition.clone());
    condition["StringEquals"]["s3:x-amz-acl"] = json!("bucket-owner-full-control");
    [check, grants::allow(SERVICE, "s3:PutObject", log_paths(bucket, folders), condition)]
}

/// With any prefix, or none.
fn log_paths(bucket: Bucket, folders: &[&str]) -> Value {
    let paths =
        folders.iter().flat_map(|folder| ["", "*/"].map(|prefix| format!("{}/{prefix}AWSLogs/{folder}/*", bucket.arn)));
    paths.collect()
}

fn with_sid(name: &str, mut statement: Value) -> Value {
    statement["Sid"] = json!(format!("{SID_PREFIX}{name}"));
    statement::normalize(&statement).unwrap_or(statement)
}
