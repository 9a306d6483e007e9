//! The statements that a BucketPolicy's `allow` stands for, in the policies of the bucket and of its keys.
//!
//! Their Sids live on in users' policies, so the way they are computed must never change.

use serde_json::{Value, json};

use super::{
    document::{GRANT_SID_PREFIX, SID_PREFIX, by_key},
    grants, statement,
    through_s3::{self, CONTEXT},
    wildcard::literal,
};
use crate::api::{
    Fingerprint,
    bucket_policy::{Access, Allow},
    ledger::Statements,
};

const READ: &str = "AllowRead";
const WRITE: &str = "AllowWrite";
const ON_KEY: &str = "ThroughS3";

/// A policy for the bucket, with placeholders.
pub fn on_bucket(entries: &[Allow]) -> Value {
    let mut statements = Vec::new();
    for Allow { principals, access, prefix } in entries {
        let keys = format!("{}*", literal(prefix.as_deref().unwrap_or_default()));
        let objects = format!("$(bucketArn)/{keys}");
        let mut add = |name: &str, actions: &[&str], resource: &str, condition: Value| {
            let (principal, sid) = (json!({"AWS": principals}), format!("{SID_PREFIX}{name}"));
            let statement = json!({"Effect": "Allow", "Principal": principal, "Action": actions, "Resource": resource, "Condition": condition});
            statements.push(named_by_content(&sid, statement));
        };
        if matches!(access, Access::Read | Access::ReadWrite) {
            add(READ, &["s3:GetObject", "s3:GetObjectVersion", "s3:GetObjectTagging"], &objects, json!({}));
            // A listing of the whole bucket has no prefix, which no pattern would match.
            let condition = if keys == "*" { json!({}) } else { json!({"StringLike": {"s3:prefix": keys}}) };
            add("AllowList", &["s3:ListBucket", "s3:ListBucketVersions"], "$(bucketArn)", condition);
        }
        if matches!(access, Access::Write | Access::ReadWrite) {
            let actions = [
                "s3:PutObject",
                "s3:PutObjectTagging",
                "s3:DeleteObject",
                "s3:AbortMultipartUpload",
                "s3:ListMultipartUploadParts",
            ];
            add(WRITE, &actions, &objects, json!({}));
        }
    }
    json!({"Statement": statements})
}

/// What the principals of those statements need of a key in this region. Other statements of the bucket give nothing.
pub fn on_key(of_bucket: &Statements, bucket: &str, region: &str) -> Statements {
    let for_one = |(sid, statement): (&String, &Value)| {
        let name = sid.strip_prefix(SID_PREFIX)?;
        let (_, actions) = key_actions().into_iter().find(|(start, _)| name.starts_with(start))?;
        let objects = statement["Resource"].as_str().filter(|objects| objects.starts_with(&format!("{bucket}/")))?;
        if statement["Effect"] != "Allow" || !statement["Condition"].is_null() {
            return None;
        }
        let principal = statement["Principal"].clone();
        let mut statement = through_s3::allow(actions, &through_s3::service(region), bucket, objects);
        statement["Principal"] = principal;
        // It is named after the bucket's statement, so that a read of the bucket's policy shows whether it is needed.
        statement["Sid"] = json!(format!("{GRANT_SID_PREFIX}{ON_KEY}{}", Fingerprint::of(&json!([bucket, sid]))));
        statement::normalize(&statement).ok()
    };
    by_key(of_bucket.iter().filter_map(for_one).collect())
}

/// Whether a statement has the shape of a grant, or of one from [`on_key`]. Such a statement stays although no object
/// offers it, since its object may have been retained, or may not have been restored yet.
pub fn outlives_its_source(statement: &Value) -> bool {
    bucket_served_by(statement).is_some() || grants::is_grant(statement)
}

/// The ARN of the bucket, if the statement has exactly the shape of one from [`on_key`].
pub fn bucket_served_by(statement: &Value) -> Option<&str> {
    let sid = statement::sid(statement).filter(|sid| sid.starts_with(&format!("{GRANT_SID_PREFIX}{ON_KEY}")))?;
    let (principal, condition) = (json!({"AWS": statement["Principal"]["AWS"]}), &statement["Condition"]);
    let contexts = statement::each(&condition["StringLike"][CONTEXT]).iter().filter_map(Value::as_str);
    let mut of_one_bucket = contexts.filter_map(|objects| Some((objects.split_once('/')?.0, objects)));
    let (bucket, objects) = of_one_bucket.find(|(bucket, _)| !bucket.contains(['*', '?']))?;
    let has_the_shape = key_actions().into_iter().any(|(_, actions)| {
        let mut shape = through_s3::allow(actions, &condition["StringEquals"]["kms:ViaService"], bucket, objects);
        (shape["Sid"], shape["Principal"]) = (json!(sid), principal.clone());
        statement::canonical(&shape) == statement::canonical(statement)
    });
    (has_the_shape && !statement::allows_everyone(statement)).then_some(bucket)
}

/// By the start of a bucket statement's name. The S3 guide says that a multipart upload decrypts too.
fn key_actions() -> [(&'static str, Value); 2] {
    [(READ, json!("kms:Decrypt")), (WRITE, json!(["kms:Decrypt", "kms:GenerateDataKey"]))]
}

fn named_by_content(start: &str, raw: Value) -> Value {
    let mut statement = statement::normalize(&raw).unwrap_or(raw);
    statement["Sid"] = json!(format!("{start}{}", Fingerprint::of(&statement)));
    statement
}
