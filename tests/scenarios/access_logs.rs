//! A bucket's access logging, and the grant that lets S3 deliver it.

use crate::support::*;

fn logs_to(target: &str, prefix: &str) -> Value {
    json!({"deletionPolicy": "Delete", "logging": {"targetBucketRef": {"name": target}, "targetPrefix": prefix}})
}

fn bucket(s: &Scenario, name: &str, spec: Value) -> String {
    s.apply(Bucket, name, spec);
    s.bucket_name(name)
}

fn target_of(s: &Scenario, bucket: &str) -> Value {
    s.aws.s3("GetBucketLogging", json!({"Bucket": bucket}))["LoggingEnabled"]["TargetBucket"].clone()
}

/// When an operation first took effect on a bucket after the call with this number.
fn time_of(s: &Scenario, mark: u64, operation: &str, bucket: &str) -> f64 {
    eventually(|| {
        let calls = s.aws.calls_after(mark);
        let call = calls.iter().find(|call| call.applied && call.operation == operation && call.resource == bucket);
        call.map(|call| call.at).ok_or(format!("no {operation} on {bucket}"))
    })
}

#[test]
fn the_grant_comes_before_the_logging_and_goes_a_window_after_it_moves_or_stops() {
    // No drift check comes to the rescue: each step must be set off by the one before.
    let s = Scenario::new();
    s.start(&["--resync", "1h"]);
    let (a, b) = (bucket(&s, "a", json!({})), bucket(&s, "b", json!({})));
    let source = bucket(&s, "source", logs_to("a", "web/"));
    assert_eq!(target_of(&s, &source), a);
    assert!(time_of(&s, 0, "PutBucketPolicy", &a) < time_of(&s, 0, "PutBucketLogging", &source));
    let grants: Vec<_> = s.bucket_policy(&a).into_values().collect();
    assert_eq!((grants.len(), &grants[0]["Resource"]), (1, &json!(format!("arn:aws:s3:::{a}/web/*"))));
    assert_eq!(grants[0]["Principal"], json!({"Service": "logging.s3.amazonaws.com"}));
    assert_eq!(
        grants[0]["Condition"]["StringEquals"],
        json!({"aws:SourceArn": format!("arn:aws:s3:::{source}"), "aws:SourceAccount": s.aws.account("delegate")})
    );

    let mark = s.aws.mark();
    bucket(&s, "source", logs_to("b", "web/"));
    assert_eq!(target_of(&s, &source), b);
    let moved = time_of(&s, mark, "PutBucketLogging", &source);
    assert!(time_of(&s, mark, "PutBucketPolicy", &b) < moved);
    assert!(time_of(&s, mark, "DeleteBucketPolicy", &a) - moved >= WINDOW.as_secs_f64());

    let mark = s.aws.mark();
    bucket(&s, "source", json!({"logging": {}}));
    assert_eq!(target_of(&s, &source), Value::Null);
    let stopped = time_of(&s, mark, "PutBucketLogging", &source);
    assert!(time_of(&s, mark, "DeleteBucketPolicy", &b) - stopped >= WINDOW.as_secs_f64());
}

#[test]
fn a_bucket_can_log_to_itself_and_still_be_deleted() {
    let s = Scenario::new();
    s.start(&["--resync", "1h"]);
    let name = bucket(&s, "own", logs_to("own", "logs/"));
    assert_eq!((target_of(&s, &name), s.bucket_policy(&name).len()), (json!(name), 1));
    s.kube.delete(Bucket, "own");
    s.gone(Bucket, "own");
    assert_eq!(s.aws.state()["buckets"], json!([]));
}

#[test]
fn the_grant_goes_with_a_deleted_bucket_and_stays_with_a_retained_one() {
    let s = Scenario::started();
    let target = bucket(&s, "target", json!({}));
    let kept = bucket(&s, "kept", json!({"logging": {"targetBucketRef": {"name": "target"}}}));
    bucket(&s, "deleted", logs_to("target", ""));
    assert_eq!(s.bucket_policy(&target).len(), 2);
    for name in ["kept", "deleted"] {
        s.kube.delete(Bucket, name);
        s.gone(Bucket, name);
    }
    let left: Vec<_> = s.bucket_policy(&target).into_values().collect();
    assert!(left.len() == 1 && left[0]["Condition"].to_string().contains(&kept), "{left:?}");
}

#[test]
fn where_settle_grants_nothing_the_status_has_the_statement_to_paste() {
    let s = Scenario::started();
    let target = bucket(&s, "target", json!({}));
    bucket(&s, "observed", json!({"observeOnly": true, "bucketName": target}));
    let mut statements = Vec::new();
    for (name, logging) in [
        ("literal", json!({"targetBucket": target})),
        ("to-observed", json!({"targetBucketRef": {"name": "observed"}})),
        ("ungranted", json!({"targetBucketRef": {"name": "target"}, "grantAccess": false})),
    ] {
        let source = bucket(&s, name, json!({"logging": logging}));
        let required = &s.ready(Bucket, name)["requiredStatements"][0];
        assert_eq!(target_of(&s, &source), target);
        assert_eq!(required["resource"], format!("arn:aws:s3:::{target}"));
        assert!(text(&required["statements"]).contains(&source), "{required}");
        statements.extend(serde_json::from_str::<Vec<Value>>(&text(&required["statements"])).unwrap());
    }
    assert!(s.bucket_policy(&target).is_empty());

    s.apply(BucketPolicy, "logs", json!({"bucketRef": {"name": "target"}, "policy": {"Statement": statements}}));
    s.ready(BucketPolicy, "logs");
    assert_eq!(s.bucket_policy(&target).len(), 3);
}
