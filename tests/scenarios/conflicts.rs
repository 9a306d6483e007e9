//! S3 answers 409 OperationAborted, even to writes that are strictly sequential.

use crate::support::*;

fn bucket_and_policies() -> Vec<Value> {
    let bucket = json!({
        "versioning": {"status": "Enabled"},
        "encryption": {"sseAlgorithm": "aws:kms"},
        "publicAccessBlock": {"blockPublicPolicy": false, "restrictPublicBuckets": false},
        "lifecycle": {"rules": [{"id": "old", "expiration": {"days": 30}}]},
    });
    let policy = |sid: &str| {
        let statement = json!({"Sid": sid, "Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": format!("$(bucketArn)/{sid}/*")});
        manifest(BucketPolicy, sid, json!({"bucketRef": {"name": "site"}, "policy": {"Statement": [statement]}}))
    };
    vec![policy("one"), manifest(Bucket, "site", bucket), policy("two"), policy("three")]
}

fn assert_in_aws(s: &Scenario) {
    let bucket = s.bucket_name("site");
    let read = |operation| s.aws.s3(operation, json!({"Bucket": bucket}));
    assert_eq!(read("GetBucketVersioning")["Status"], "Enabled");
    assert_eq!(
        read("GetBucketEncryption")["ServerSideEncryptionConfiguration"]["Rules"][0]["ApplyServerSideEncryptionByDefault"]
            ["SSEAlgorithm"],
        "aws:kms"
    );
    assert_eq!(
        read("GetPublicAccessBlock")["PublicAccessBlockConfiguration"],
        json!({"BlockPublicAcls": true, "IgnorePublicAcls": true, "BlockPublicPolicy": false, "RestrictPublicBuckets": false})
    );
    assert_eq!(read("GetBucketLifecycleConfiguration")["Rules"][0]["ID"], "old");
    assert_eq!(s.bucket_policy(&bucket).into_keys().collect::<Vec<_>>(), ["one", "three", "two"]);
}

#[test]
fn settle_causes_no_conflict_itself() {
    let (s, objects) = (Scenario::started(), bucket_and_policies());
    // Slow writes make any overlap certain to collide.
    s.aws.weather(json!({"writeLatencyMs": 300}));
    s.apply_all(&objects);
    s.all_ready(&objects);
    assert_in_aws(&s);
    let refused: Vec<_> = s.aws.calls_after(0).into_iter().filter(|call| call.write && call.code.is_some()).collect();
    assert!(refused.is_empty(), "{refused:#?}");
}

#[test]
fn conflicts_that_outlast_the_window_are_waited_out_without_stalling() {
    let (s, objects) = (Scenario::started(), bucket_and_policies());
    s.aws.weather(json!({"conflictSeconds": 3600}));
    s.apply_all(&objects);
    let message = s.reconciling(Bucket, "site", "Conflict");
    assert!(message.contains("OperationAborted") && message.contains("nothing to do"), "{message}");

    let conflicts_have_lasted = |windows: f64| {
        let times: Vec<_> = s
            .aws
            .calls_after(0)
            .iter()
            .filter(|call| call.code.as_deref() == Some("OperationAborted"))
            .map(|call| call.at)
            .collect();
        times[times.len() - 1] - times[0] > WINDOW.as_secs_f64() * windows
    };
    // A window after the creation, the ledger forgets that once.
    wait_until("over a window of conflicts", || conflicts_have_lasted(1.3));
    let waiting = s.kube.objects();
    wait_until("another window of conflicts", || conflicts_have_lasted(2.3));
    assert_eq!(s.kube.objects(), waiting, "waiting does not rewrite the status");

    s.aws.weather(json!({"conflictSeconds": 0.3}));
    s.all_ready(&objects);
    assert_in_aws(&s);
    assert!(s.kube.history().iter().all(|object| condition(object, "Stalled").is_none()));
}

#[test]
fn a_lifecycle_that_reads_as_missing_after_its_write_is_awaited() {
    let s = Scenario::new();
    s.start(&["--propagation-window", "10m"]);
    s.apply(Bucket, "logs", json!({}));
    let bucket = s.bucket_name("logs");
    s.aws.fault(json!({"effect": "stale", "operation": "GetBucketLifecycleConfiguration"}));
    s.apply(Bucket, "logs", json!({"lifecycle": {"rules": [{"id": "old", "expiration": {"days": 30}}]}}));
    let message = s.reconciling(Bucket, "logs", "Propagating");
    assert!(
        message.starts_with("lifecycle: written at ") && message.contains(r#"rules["old"] is missing"#),
        "{message}"
    );

    s.aws.clear_faults();
    s.ready(Bucket, "logs");
    assert_eq!(s.aws.s3("GetBucketLifecycleConfiguration", json!({"Bucket": bucket}))["Rules"][0]["ID"], "old");
    assert_eq!(s.aws.applied("PutBucketLifecycleConfiguration"), 1);
}

#[test]
fn a_lost_write_is_made_again_and_a_failing_setting_holds_up_only_those_that_need_it() {
    let (s, objects) = (Scenario::started(), bucket_and_policies());
    s.aws.fault(json!({"effect": "error", "code": "OperationAborted", "operation": "PutBucketVersioning"}));
    s.aws.fault(json!({"effect": "loseWrite", "operation": "PutBucketPolicy", "times": 1}));
    s.apply_all(&objects);
    for name in ["one", "two", "three"] {
        s.ready(BucketPolicy, name);
    }
    assert!(s.reconciling(Bucket, "site", "Conflict").starts_with("versioning: "));
    assert_eq!((s.aws.applied("PutBucketEncryption"), s.aws.applied("PutBucketLifecycleConfiguration")), (1, 0));
    s.aws.clear_faults();
    assert_in_aws(&s);
}
