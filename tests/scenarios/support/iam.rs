//! Holds AWS calls against `settle iam-policy`. The table follows AWS's documents, and takes nothing from Settle.

use std::{collections::BTreeSet, sync::LazyLock};

use super::{Controller, Value, list, text, world::Call};

pub type Actions = BTreeSet<String>;

#[track_caller]
pub fn policy(flags: &[&str]) -> Value {
    let output = Controller::binary().arg("iam-policy").args(flags).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

pub fn allowed(policy: &Value) -> Actions {
    let statements = list(&policy["Statement"]).into_iter().filter(|statement| statement["Effect"] == "Allow");
    statements.flat_map(|statement| list(&statement["Action"])).map(|action| text(&action)).collect()
}

/// The actions that Settle's calls need beyond `allowed`. Terraform's calls are its own affair.
pub fn missing(calls: &[Call], allowed: &Actions) -> Actions {
    let own = calls.iter().filter(|call| !call.agent.to_lowercase().contains("terraform"));
    own.flat_map(needed).filter(|action| !allowed.contains(action)).collect()
}

/// `plan` and `import` share the controller's log, so what `--read-only` allows counts too.
#[track_caller]
pub fn assert_documented(calls: &[Call]) {
    const QUEUE: &str = "--event-queue=https://sqs.eu-west-1.amazonaws.com/111122223333/settle";
    static ALLOWED: LazyLock<Actions> =
        LazyLock::new(|| &allowed(&policy(&[QUEUE])) | &allowed(&policy(&["--read-only"])));
    let missing = missing(calls, &ALLOWED);
    assert!(missing.is_empty(), "settle iam-policy does not allow {missing:?}");
}

fn needed(call: &Call) -> Vec<String> {
    let (service, operation) = (call.service.as_str(), call.operation.as_str());
    let own = match (service, operation) {
        ("sts", "GetCallerIdentity") => return Vec::new(),
        ("sqs", "DeleteMessageBatch") => "DeleteMessage".to_owned(),
        ("s3", _) => s3_action(operation),
        _ => operation.to_owned(),
    };
    let has = |pointer: &str| call.params.pointer(pointer).is_some_and(is_set);
    let body = call.params["body"].as_str().unwrap_or_default();
    let dependent: [(&[&str], bool, &[&str]); 12] = [
        (&["AssumeRole"], call.has_session_tags, &["sts:TagSession"]),
        (&["CreateKey"], has("/MultiRegion"), &["iam:CreateServiceLinkedRole"]),
        (&["CreateBucket"], body.contains("<Tag>"), &["s3:TagResource"]),
        (&["CreateBucket"], has("/objectOwnership"), &["s3:PutBucketOwnershipControls"]),
        (
            &["CreateBucket"],
            call.params["objectLockEnabled"] == "true",
            &["s3:PutBucketObjectLockConfiguration", "s3:PutBucketVersioning"],
        ),
        (&["DeleteObjects"], body.contains("<VersionId>"), &["s3:DeleteObjectVersion"]),
        (&["PutBucketReplication"], true, &["iam:PassRole"]),
        (&["ReplicateKey"], true, &["kms:CreateKey"]),
        (&["CreateKey", "ReplicateKey"], has("/Tags"), &["kms:TagResource"]),
        (&["CreateTrail"], has("/TagsList"), &["cloudtrail:AddTags"]),
        (&["CreateTrail", "UpdateTrail"], has("/CloudWatchLogsRoleArn"), &["iam:PassRole"]),
        (
            &["CreateTrail"],
            has("/IsOrganizationTrail"),
            &[
                "iam:CreateServiceLinkedRole",
                "iam:GetRole",
                "organizations:DescribeOrganization",
                "organizations:ListAccounts",
                "organizations:ListAWSServiceAccessForOrganization",
            ],
        ),
    ];
    let dependent =
        dependent.into_iter().filter(|(operations, applies, _)| *applies && operations.contains(&operation));
    dependent.flat_map(|(.., actions)| actions).map(ToString::to_string).chain([format!("{service}:{own}")]).collect()
}

fn is_set(value: &Value) -> bool {
    !value.is_null() && value != false && value != "" && value.as_array().is_none_or(|items| !items.is_empty())
}

/// An operation that is not listed needs the action of its own name.
fn s3_action(operation: &str) -> String {
    let named = match operation {
        "HeadBucket" | "ListObjectsV2" => "ListBucket",
        "ListBuckets" => "ListAllMyBuckets",
        "ListObjectVersions" => "ListBucketVersions",
        "ListMultipartUploads" => "ListBucketMultipartUploads",
        "DeleteObjects" => "DeleteObject",
        "DeleteBucket" | "DeleteBucketPolicy" | "DeleteBucketWebsite" | "DeleteObject" => operation,
        _ => "",
    };
    if !named.is_empty() {
        return named.to_owned();
    }
    // A setting is listed with the action that reads it, and deleted with the one that writes it.
    let verbs = [("Get", "Get"), ("List", "Get"), ("Put", "Put"), ("Delete", "Put")];
    let Some((verb, setting)) = verbs.iter().find_map(|(start, verb)| Some((verb, operation.strip_prefix(start)?)))
    else {
        return operation.to_owned();
    };
    let setting = match setting.trim_end_matches("Configurations").trim_end_matches("Configuration") {
        "BucketAccelerate" => "AccelerateConfiguration",
        "BucketAnalytics" => "AnalyticsConfiguration",
        "BucketCors" => "BucketCORS",
        "BucketEncryption" => "EncryptionConfiguration",
        "BucketIntelligentTiering" => "IntelligentTieringConfiguration",
        "BucketInventory" => "InventoryConfiguration",
        "BucketLifecycle" => "LifecycleConfiguration",
        "BucketMetrics" => "MetricsConfiguration",
        "BucketNotification" => "BucketNotification",
        "BucketReplication" => "ReplicationConfiguration",
        "ObjectLock" => "BucketObjectLockConfiguration",
        "PublicAccessBlock" => "BucketPublicAccessBlock",
        _ => setting,
    };
    format!("{verb}{setting}")
}
