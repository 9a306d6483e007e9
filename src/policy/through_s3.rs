//! Statements that let a key be used only through S3, and only for one bucket.

use serde_json::{Value, json};

pub(super) const CONTEXT: &str = "kms:EncryptionContext:aws:s3:arn";

/// The KMS guide gives this name for S3 in every partition.
pub(super) fn service(region: &str) -> Value {
    json!(format!("s3.{region}.amazonaws.com"))
}

/// The statement has no principal yet. The context is the object's ARN or, with an S3 Bucket Key, the bucket's.
pub(super) fn allow(actions: Value, service: &Value, bucket: &str, objects: &str) -> Value {
    let condition = json!({"StringEquals": {"kms:ViaService": service}, "StringLike": {CONTEXT: [bucket, objects]}});
    json!({"Effect": "Allow", "Action": actions, "Resource": "*", "Condition": condition})
}
