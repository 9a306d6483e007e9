//! What waits, hangs or meets a quota costs the others nothing. `./dev bench` has the times.

use crate::support::*;

/// Calls get their full deadline, and nothing is looked at for no reason.
const UNHURRIED: [&str; 4] = ["--propagation-window", "10m", "--resync", "1h"];

#[test]
fn an_account_that_hangs_takes_no_worker_from_another() {
    let s = Scenario::new();
    s.start(&[&UNHURRIED[..], &["--concurrency", "1"]].concat());
    let account = s.admitted("member");
    s.aws.fault(json!({"effect": "hang", "account": "member", "service": "s3"}));
    for name in ["first", "second"] {
        s.apply(Bucket, name, json!({"accountRef": {"name": account}}));
    }
    wait_until("a call that hangs", || s.aws.called("GetBucketTagging") > 0);

    s.apply(Bucket, "free", json!({}));
    let free = s.bucket_name("free");
    assert_eq!(s.aws.state()["buckets"][0]["name"], free);
    let hung = s.aws.calls_after(0).into_iter().filter(|call| call.cause.as_deref() == Some("fault"));
    assert_eq!(hung.count(), 1, "it waited until the first call had run out");

    s.aws.clear_faults();
    assert_ne!(s.bucket_name("first"), s.bucket_name("second"));
}

#[test]
fn a_trail_makes_no_call_while_its_bucket_retries_the_grants() {
    let s = Scenario::new();
    s.start(&UNHURRIED);
    s.apply(Bucket, "logs", json!({}));
    s.ready(Bucket, "logs");
    s.aws.fault(json!({"effect": "error", "code": "OperationAborted", "status": 409, "operation": "PutBucketPolicy"}));
    s.apply(OrgTrail, "trail", json!({"s3BucketRef": {"name": "logs"}}));
    s.reconciling(OrgTrail, "trail", "Conflict");

    let (looks, tries) = (s.aws.called("GetTrail"), s.aws.called("PutBucketPolicy"));
    wait_until("more tries", || s.aws.called("PutBucketPolicy") > tries + 4);
    assert_eq!(s.aws.called("GetTrail"), looks);

    s.aws.clear_faults();
    s.ready(OrgTrail, "trail");
    assert_eq!(s.aws.state()["trails"][0]["isLogging"], true);
}

#[test]
fn keys_beyond_the_quota_wait_their_turn_and_each_is_made_once() {
    let s = Scenario::new();
    s.aws.weather(json!({"quotas": true}));
    let keys: Vec<_> = (0..40).map(|number| manifest(KmsKey, &format!("key-{number}"), json!({}))).collect();
    s.apply_all(&keys);
    s.start(&UNHURRIED);
    s.all_ready(&keys);
    assert_eq!(s.aws.live_keys().len(), keys.len());
    assert!(s.log().contains("CreateKey is waiting its turn"), "{}", s.log());
}

#[test]
fn an_edit_that_meets_a_conflict_is_tried_again_before_the_new_objects_are_through() {
    let s = Scenario::new();
    s.start(&[&UNHURRIED[..], &["--concurrency", "1"]].concat());
    s.apply(Bucket, "old", json!({}));
    s.ready(Bucket, "old");
    let (mark, conflict) = (s.aws.mark(), json!({"effect": "error", "code": "OperationAborted", "status": 409}));
    s.aws.weather(json!({"writeLatencyMs": 200}));
    s.aws.fault(estate::merged(conflict, &json!({"operation": "PutBucketTagging", "times": 1})));
    let mut objects: Vec<_> = (0..20).map(|number| manifest(Bucket, &format!("new-{number}"), json!({}))).collect();
    objects.push(manifest(Bucket, "old", json!({"tags": {"edited": "yes"}})));
    s.apply_all(&objects);
    s.all_ready(&objects);
    let writes = s.aws.writes_after(mark);
    assert_eq!(writes.iter().filter(|operation| *operation == "PutBucketTagging").count(), 2);
    assert_eq!(writes.last().unwrap(), "CreateBucket", "{writes:?}");
}

#[test]
fn an_edit_goes_before_new_objects_that_were_waiting_already() {
    let s = Scenario::new();
    s.start(&[&UNHURRIED[..], &["--concurrency", "1"]].concat());
    s.apply(Bucket, "old", json!({}));
    s.ready(Bucket, "old");
    let mark = s.aws.mark();
    s.aws.fault(json!({"effect": "holdReply", "operation": "CreateBucket", "times": 1}));
    let new: Vec<_> = (0..5).map(|number| manifest(Bucket, &format!("new-{number}"), json!({}))).collect();
    s.apply_all(&new[..4]);
    wait_until("a call that is held", || s.aws.called("CreateBucket") == 2);
    s.apply(Bucket, "old", json!({"tags": {"edited": "yes"}}));
    // The watch brings this one after the edit.
    s.apply_all(&new[4..]);
    wait_until("four waiting objects", || s.metrics().contains(r#"reason="Unseen",state="Reconciling"} 4"#));

    s.aws.clear_faults();
    s.all_ready(&new);
    assert_eq!(s.aws.writes_after(mark)[..3], ["CreateBucket", "PutBucketTagging", "CreateBucket"]);
}
