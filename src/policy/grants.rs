//! The statements that AWS's services need in order to deliver logs and reports.
//!
//! Their Sids live on in users' policies, so the way they are computed must never change.

use serde_json::{Value, json};

use super::{
    document::{GRANT_SID_PREFIX, by_key},
    replication, statement,
    wildcard::literal,
};
use crate::api::{Fingerprint, Purpose, ledger::Statements};

// How the names of one setting's grants start.
pub const ACCESS_LOGS: &str = "AccessLogs";
pub const ANALYTICS: &str = "Analytics";
pub const INVENTORY: &str = "Inventory";
pub const REPLICATION: &str = "Replication";
pub const TRAIL: &str = "Trail";

const DECRYPT: &str = "TrailDecrypt";
const S3: &str = "s3.amazonaws.com";

/// What lets `trail` (an ARN) write to a bucket. An organization trail also writes under the organization's id.
pub fn trail_on_bucket(trail: &str, bucket: &str, prefix: &str, organization: Option<&str>) -> Statements {
    let base = if prefix.is_empty() { format!("{bucket}/") } else { format!("{bucket}/{}/", literal(prefix)) };
    let paths =
        [Some(arn_part(trail, 4)), organization].into_iter().flatten().map(|id| format!("{base}AWSLogs/{id}/*"));
    by_key(vec![acl_check(trail, json!(bucket)), write_logs(trail, paths.collect())])
}

/// What lets `trail` encrypt with a key. With an S3 Bucket Key, CloudTrail must also decrypt.
pub fn trail_on_key(trail: &str, uses_bucket_key: bool) -> Statements {
    let mut statements = vec![encrypt(trail), describe(trail)];
    statements.extend(uses_bucket_key.then(|| grant(DECRYPT, trail, decrypt())));
    by_key(statements)
}

/// What lets S3 deliver the access logs of `source` (an ARN) in `account` to a bucket.
pub fn logging_on_bucket(source: &str, account: &str, bucket: &str, prefix: &str) -> Statements {
    by_key(vec![write_access_logs(&json!(source), &json!(account), json!(format!("{bucket}/{}*", literal(prefix))))])
}

/// What lets S3 deliver the inventory or analytics reports of `source` (an ARN) in `account` to a bucket.
pub fn reports_on_bucket(name: &str, source: &str, account: &str, bucket: &str, prefix: &str) -> Statements {
    let statement = write_reports(&json!(source), &json!(account), json!(format!("{bucket}/{}*", literal(prefix))));
    by_key(vec![grant(&format!("{name}Write"), source, statement)])
}

/// What lets S3 encrypt those reports with a key.
pub fn reports_on_key(name: &str, source: &str, account: &str) -> Statements {
    by_key(vec![grant(&format!("{name}Encrypt"), source, encrypt_reports(&json!(source), &json!(account)))])
}

/// Whether this is the Sid of a grant whose name starts like this.
pub fn is_named(sid: &str, start: &str) -> bool {
    sid.strip_prefix(GRANT_SID_PREFIX).is_some_and(|name| name.starts_with(start))
}

/// Whether a statement has exactly the shape of a grant, whoever wrote it.
pub fn is_grant(statement: &Value) -> bool {
    if !statement::sid(statement).is_some_and(|sid| sid.starts_with(GRANT_SID_PREFIX)) {
        return false;
    }
    let condition = &statement::canonical(statement)["Condition"]["StringEquals"];
    let (source, account) = (&condition["aws:sourcearn"], &condition["aws:sourceaccount"]);
    let mut shapes = vec![
        decrypt(),
        write_access_logs(source, account, statement["Resource"].clone()),
        write_reports(source, account, statement["Resource"].clone()),
        encrypt_reports(source, account),
    ];
    shapes.extend(replication::shapes(statement));
    if let Some(trail) = trail_of(statement) {
        let resources = statement::each(&statement["Resource"]);
        shapes.extend([acl_check(&trail, statement["Resource"].clone()), encrypt(&trail), describe(&trail)]);
        if resources.iter().all(|path| path.as_str().is_some_and(|path| path.contains("/AWSLogs/"))) {
            shapes.push(write_logs(&trail, statement["Resource"].clone()));
        }
    }
    let unnamed = |statement: &Value| {
        let mut canonical = statement::canonical(statement);
        canonical["Sid"] = Value::Null;
        canonical
    };
    shapes.iter().any(|shape| unnamed(shape) == unnamed(statement))
}

/// What the grant with this Sid is for. No spec can declare such a Sid.
pub fn purpose(sid: &str) -> Option<Purpose> {
    let by_name = [
        (ACCESS_LOGS, Purpose::AccessLogs),
        ("TrailAclCheck", Purpose::TrailLogs),
        ("TrailWrite", Purpose::TrailLogs),
        ("TrailEncrypt", Purpose::Encryption),
        ("TrailDescribe", Purpose::Encryption),
        (DECRYPT, Purpose::Encryption),
        (replication::WRITE, Purpose::Replication),
        (replication::DECRYPT, Purpose::Encryption),
        (replication::ENCRYPT, Purpose::Encryption),
        ("InventoryWrite", Purpose::Reports),
        ("InventoryEncrypt", Purpose::Encryption),
        ("AnalyticsWrite", Purpose::Reports),
        ("AnalyticsEncrypt", Purpose::Encryption),
    ];
    by_name.into_iter().find(|(start, _)| is_named(sid, start)).map(|(_, purpose)| purpose)
}

/// Whether this is the one grant that cannot be limited to its trail.
pub(super) fn is_unconditional(statement: &Value) -> bool {
    statement::sid(statement).is_some_and(|sid| is_named(sid, DECRYPT)) && is_grant(statement)
}

/// The trail that a statement is limited to.
pub fn trail_of(statement: &Value) -> Option<String> {
    let canonical = statement::canonical(statement);
    let source = canonical["Condition"]["StringEquals"]["aws:sourcearn"].as_str()?;
    (arn_part(source, 2) == "cloudtrail").then(|| source.to_owned())
}

fn arn_part(arn: &str, index: usize) -> &str {
    arn.split(':').nth(index).unwrap_or_default()
}

fn acl_check(trail: &str, bucket: Value) -> Value {
    grant("TrailAclCheck", trail, for_cloudtrail("s3:GetBucketAcl", bucket, only_for(trail)))
}

fn write_logs(trail: &str, paths: Value) -> Value {
    let condition = json!({"StringEquals": {"aws:SourceArn": trail, "s3:x-amz-acl": "bucket-owner-full-control"}});
    grant("TrailWrite", trail, for_cloudtrail("s3:PutObject", paths, condition))
}

fn encrypt(trail: &str) -> Value {
    // The encryption context names the region of each log file, which need not be the trail's home.
    let context = format!("arn:{}:cloudtrail:*:{}:trail/*", arn_part(trail, 1), arn_part(trail, 4));
    let condition = json!({"StringEquals": {"aws:SourceArn": trail}, "StringLike": {"kms:EncryptionContext:aws:cloudtrail:arn": context}});
    grant("TrailEncrypt", trail, for_cloudtrail("kms:GenerateDataKey*", json!("*"), condition))
}

fn describe(trail: &str) -> Value {
    grant("TrailDescribe", trail, for_cloudtrail("kms:DescribeKey", json!("*"), only_for(trail)))
}

fn only_for(trail: &str) -> Value {
    json!({"StringEquals": {"aws:SourceArn": trail}})
}

/// AWS documents this one without a condition.
fn decrypt() -> Value {
    for_cloudtrail("kms:Decrypt", json!("*"), json!({}))
}

fn write_access_logs(source: &Value, account: &Value, path: Value) -> Value {
    let condition = json!({"StringEquals": {"aws:SourceArn": source, "aws:SourceAccount": account}});
    let statement = allow("logging.s3.amazonaws.com", "s3:PutObject", path, condition);
    grant(ACCESS_LOGS, source.as_str().unwrap_or_default(), statement)
}

/// This and the next are from the page of S3's guide on configuring an inventory.
fn write_reports(source: &Value, account: &Value, path: Value) -> Value {
    let tests =
        json!({"aws:SourceArn": source, "aws:SourceAccount": account, "s3:x-amz-acl": "bucket-owner-full-control"});
    allow(S3, "s3:PutObject", path, json!({"StringEquals": tests}))
}

fn encrypt_reports(source: &Value, account: &Value) -> Value {
    let condition = json!({"StringEquals": {"aws:SourceArn": source, "aws:SourceAccount": account}});
    allow(S3, "kms:GenerateDataKey", json!("*"), condition)
}

fn for_cloudtrail(action: &str, resource: Value, condition: Value) -> Value {
    allow("cloudtrail.amazonaws.com", action, resource, condition)
}

pub(super) fn allow(service: &str, action: &str, resource: Value, condition: Value) -> Value {
    let raw = json!({
        "Effect": "Allow",
        "Principal": {"Service": service},
        "Action": action,
        "Resource": resource,
        "Condition": condition,
    });
    statement::normalize(&raw).unwrap_or(raw)
}

/// Names a statement after its user and its resources, so that the grants for an old and a new
/// prefix can stand side by side.
fn grant(purpose: &str, user: &str, mut statement: Value) -> Value {
    statement["Sid"] =
        json!(format!("{GRANT_SID_PREFIX}{purpose}{}", Fingerprint::of(&json!([user, statement["Resource"]]))));
    statement
}
