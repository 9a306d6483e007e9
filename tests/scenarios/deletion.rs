//! What deleting an object does in AWS, what holds it, and what frees it.

use crate::support::{lifetime::*, *};

const LOGS: &str = "audit-logs";
const TLS_ONLY: &str = "audit-logs-tls-only";
const TRAIL: &str = "org-cloudtrail";

#[track_caller]
fn assert_held(message: String, cause: &str) {
    assert!(message.contains(cause) && message.contains("set deletionPolicy: Retain"), "{message}");
}

#[track_caller]
fn retain(s: &Scenario, kind: Kind, name: &str) {
    patch_spec(s, kind, name, json!({"deletionPolicy": "Retain"}));
    s.gone(kind, name);
}

/// Waits for a deletion that is held for this cause, which may follow another with the same reason.
#[track_caller]
fn in_use(s: &Scenario, kind: Kind, name: &str, cause: &str) {
    let message = eventually(|| {
        let message = s.reconciling(kind, name, "InUse");
        if message.contains(cause) { Ok(message) } else { Err(message) }
    });
    assert_held(message, cause);
}

/// A bucket with a public access block, a policy and encryption, and its name.
fn protected_bucket() -> (Scenario, String) {
    let s = settled(&of_kinds(&audit_trail_deleting(&[Bucket]), &[KmsKey, Bucket, BucketPolicy]));
    let name = only(&s.aws, Bucket);
    (s, name)
}

fn put(s: &Scenario, bucket: &str, key: &str) -> Value {
    s.aws.s3("PutObject", json!({"Bucket": bucket, "Key": key, "Body": "data"}))
}

fn grants(s: &Scenario) -> [usize; 2] {
    [s.bucket_policy(&only(&s.aws, Bucket)), s.key_policy(&only(&s.aws, KmsKey))]
        .map(|policy| policy.keys().filter(|sid| sid.starts_with("SettleGrant")).count())
}

#[track_caller]
fn assert_nothing_left(s: &Scenario) {
    let state = s.aws.state();
    assert_eq!((&state["buckets"], &state["trails"], s.aws.live_keys()), (&json!([]), &json!([]), vec![]));
}

#[test]
fn deleting_a_bucket_strips_no_protection_first() {
    let (s, _) = protected_bucket();
    patch_spec(&s, BucketPolicy, TLS_ONLY, json!({"deletionPolicy": "Delete"}));
    s.ready(BucketPolicy, TLS_ONLY);
    let mark = s.aws.mark();
    remove(&s, &of_kinds(&manifests(AUDIT_TRAIL), &[BucketPolicy, Bucket]));
    assert_eq!(s.aws.writes_after(mark), ["DeleteBucket"]);
    assert_eq!(s.aws.state()["buckets"], json!([]));
}

#[test]
fn a_bucket_with_contents_is_not_empty_keeps_its_settings_and_is_freed_by_retain() {
    let (s, bucket) = protected_bucket();
    put(&s, &bucket, "log");
    let before = inventory(&s.aws);
    s.kube.delete(Bucket, LOGS);
    assert_held(s.stalled(Bucket, LOGS, "NotEmpty"), "forceDestroy");
    retain(&s, Bucket, LOGS);
    assert_eq!(inventory(&s.aws), before);
    assert_eq!(s.aws.s3("ListObjectVersions", json!({"Bucket": bucket}))["Versions"][0]["Key"], "log");
}

#[test]
fn force_destroy_removes_versions_markers_and_uploads_page_by_page() {
    let (s, bucket) = protected_bucket();
    let keys = [
        "plain",
        " spaced ",
        "a+b%20c",
        "<&\"'>",
        "ü/日本語/",
        "a//../b",
        "line\nfeed",
        "cr\rlf\r\n",
        "\u{1}",
        "\u{ffff}",
    ];
    for key in keys {
        put(&s, &bucket, key);
        put(&s, &bucket, key);
        s.aws.s3("DeleteObject", json!({"Bucket": bucket, "Key": key}));
    }
    // The reply that starts an upload repeats the key in XML, which cannot hold the last two.
    let uploads = &keys[..keys.len() - 2];
    for key in uploads {
        s.aws.s3("CreateMultipartUpload", json!({"Bucket": bucket, "Key": key}));
    }
    s.aws.weather(json!({"pageSize": 4}));
    let mark = s.aws.mark();
    patch_spec(&s, Bucket, LOGS, json!({"forceDestroy": true}));
    s.kube.delete(Bucket, LOGS);
    s.gone(Bucket, LOGS);

    assert_eq!(s.aws.state()["buckets"], json!([]));
    assert_eq!(s.aws.applied("AbortMultipartUpload"), uploads.len());
    assert!(s.aws.applied("DeleteObjects") > 1);
    let expected = ["AbortMultipartUpload", "DeleteObject", "DeleteObjects", "DeleteBucket"];
    let writes = s.aws.writes_after(mark);
    assert!(writes.iter().all(|write| expected.contains(&write.as_str())), "{writes:?}");
}

#[test]
fn force_destroy_respects_object_lock() {
    let (s, bucket) = protected_bucket();
    s.aws.s3(
        "PutObjectLockConfiguration",
        json!({"Bucket": bucket, "ObjectLockConfiguration": {"ObjectLockEnabled": "Enabled"}}),
    );
    put(&s, &bucket, "free");
    // Governance mode is the one that a request could ask to bypass.
    let lock = json!({"Bucket": bucket, "Key": "locked", "Body": "data", "ObjectLockMode": "GOVERNANCE", "ObjectLockRetainUntilDate": "2999-01-01T00:00:00Z"});
    let version = s.aws.s3("PutObject", lock)["VersionId"].clone();
    patch_spec(&s, Bucket, LOGS, json!({"forceDestroy": true}));
    s.kube.delete(Bucket, LOGS);

    assert_held(s.stalled(Bucket, LOGS, "NotEmpty"), "object lock");
    let left = list(&s.aws.s3("ListObjectVersions", json!({"Bucket": bucket}))["Versions"]);
    assert_eq!(left.iter().map(|left| &left["VersionId"]).collect::<Vec<_>>(), [&version]);

    let bypass = json!({"Bucket": bucket, "Key": "locked", "VersionId": version, "BypassGovernanceRetention": true});
    s.aws.s3("DeleteObject", bypass);
    s.gone(Bucket, LOGS);
    assert_eq!(s.aws.state()["buckets"], json!([]));
}

#[test]
fn force_destroy_does_not_override_an_object_that_refers_to_it() {
    let s = settled(&audit_trail_deleting(&[Bucket, KmsKey, OrgTrail]));
    put(&s, &only(&s.aws, Bucket), "log");
    let mark = s.aws.mark();
    for kind in [Bucket, KmsKey] {
        patch_spec(&s, kind, LOGS, json!({"forceDestroy": true}));
        s.kube.delete(kind, LOGS);
    }
    in_use(&s, Bucket, LOGS, TRAIL);
    in_use(&s, KmsKey, LOGS, TRAIL);
    assert_eq!(s.aws.writes_after(mark), [""; 0]);

    s.kube.delete(OrgTrail, TRAIL);
    [(OrgTrail, TRAIL), (Bucket, LOGS), (KmsKey, LOGS)].into_iter().for_each(|(kind, name)| s.gone(kind, name));
    assert_nothing_left(&s);
}

#[test]
fn a_retained_trail_holds_its_bucket_and_key_until_it_is_deleted_in_aws() {
    let objects = audit_trail_deleting(&[Bucket, KmsKey]);
    let s = settled(&objects);
    let (before, mark, trail) = (inventory(&s.aws), s.aws.mark(), only(&s.aws, OrgTrail));
    objects.iter().for_each(|object| s.kube.delete(kind_of(object), &name_of(object)));
    in_use(&s, Bucket, LOGS, &trail);
    in_use(&s, KmsKey, LOGS, "forceDestroy");
    assert_eq!((inventory(&s.aws), s.aws.writes_after(mark)), (before, vec![]));

    s.aws.cloudtrail("DeleteTrail", json!({"Name": trail}));
    remove_markers(&s, LOGS);
    [Bucket, KmsKey].into_iter().for_each(|kind| s.gone(kind, LOGS));
    assert_nothing_left(&s);
}

#[test]
fn a_key_is_not_scheduled_while_a_retained_bucket_needs_it() {
    let objects = of_kinds(&audit_trail_deleting(&[KmsKey]), &[Bucket, KmsKey]);
    let s = settled(&objects);
    let (bucket, mark) = (only(&s.aws, Bucket), s.aws.mark());
    remove(&s, &objects[..1]);
    s.start(&[]);
    s.kube.delete(KmsKey, LOGS);
    in_use(&s, KmsKey, LOGS, &bucket);
    assert_eq!((s.aws.live_keys().len(), s.aws.writes_after(mark)), (1, vec![]));

    s.aws.s3("DeleteBucket", json!({"Bucket": bucket}));
    s.gone(KmsKey, LOGS);
    assert_nothing_left(&s);
}

#[test]
fn a_retained_trails_grants_stay_and_a_deleted_trails_go() {
    let s = settled(&manifests(AUDIT_TRAIL));
    let (trail, granted) = (of_kinds(&audit_trail_deleting(&[OrgTrail]), &[OrgTrail]), grants(&s));
    assert!(!granted.contains(&0));
    remove(&s, &trail);
    // Long enough for the bucket and key to forget the trail's object.
    let mark = s.aws.mark();
    wait_until("drift checks", || {
        let calls = s.aws.calls_after(mark);
        ["GetBucketTagging", "DescribeKey"]
            .iter()
            .all(|read| calls.iter().filter(|call| call.operation == *read).count() >= 6)
    });
    assert_eq!((grants(&s), &s.aws.state()["trails"][0]["isLogging"]), (granted, &json!(true)));

    s.apply_all(&trail);
    s.all_ready(&trail);
    remove(&s, &trail);
    assert_eq!((grants(&s), &s.aws.state()["trails"]), ([0, 0], &json!([])));
    assert_eq!(Vec::from_iter(s.bucket_policy(&only(&s.aws, Bucket)).into_keys()), ["TlsOnly"]);
}

#[test]
fn a_deleted_bucket_policy_takes_only_its_own_statements_and_none_with_retain() {
    let policy = |sid: &str, deletion_policy: Option<&str>| {
        let statement = json!({"Sid": sid, "Effect": "Deny", "Principal": "*", "Action": "s3:DeleteObject", "Resource": format!("$(bucketArn)/{sid}")});
        let spec = json!({"bucketRef": {"name": "data"}, "deletionPolicy": deletion_policy, "policy": {"Statement": [statement]}});
        manifest(BucketPolicy, sid, spec)
    };
    let objects = [
        policy("deleted", None),
        policy("retained", Some("Retain")),
        policy("live", None),
        manifest(Bucket, "data", json!({})),
    ];
    let s = settled(&objects);
    let bucket = only(&s.aws, Bucket);
    let mut statements: Vec<_> = s.bucket_policy(&bucket).into_values().collect();
    statements.push(json!({"Sid": "foreign", "Effect": "Deny", "Principal": "*", "Action": "s3:PutObject", "Resource": format!("arn:aws:s3:::{bucket}/*")}));
    let document = json!({"Version": "2012-10-17", "Statement": statements});
    s.aws.s3("PutBucketPolicy", json!({"Bucket": bucket, "Policy": document.to_string()}));

    remove(&s, &objects[..2]);
    assert_eq!(Vec::from_iter(s.bucket_policy(&bucket).into_keys()), ["foreign", "live", "retained"]);
}

#[test]
fn suspend_holds_a_deletion_as_a_field_and_as_a_tag() {
    let objects = [
        manifest(Bucket, "data", json!({"deletionPolicy": "Delete"})),
        manifest(KmsKey, "data", json!({"deletionPolicy": "Delete"})),
    ];
    let s = settled(&objects);
    let (key, mark) = (only(&s.aws, KmsKey), s.aws.mark());
    patch_spec(&s, Bucket, "data", json!({"suspend": true}));
    s.aws.kms("TagResource", json!({"KeyId": key, "Tags": [{"TagKey": "settle.dev/suspend", "TagValue": "incident"}]}));
    for kind in [Bucket, KmsKey] {
        s.kube.delete(kind, "data");
        assert_held(s.reconciling(kind, "data", "Suspended"), "suspend");
    }
    assert_eq!(s.aws.writes_after(mark), [""; 0]);

    patch_spec(&s, Bucket, "data", json!({"suspend": false}));
    s.aws.kms("UntagResource", json!({"KeyId": key, "TagKeys": ["settle.dev/suspend"]}));
    [Bucket, KmsKey].into_iter().for_each(|kind| s.gone(kind, "data"));
    assert_nothing_left(&s);
}

#[test]
fn a_deletion_during_an_unfinished_creation_leaves_nothing() {
    let s = Scenario::started();
    s.apply(Bucket, "logs", json!({"deletionPolicy": "Delete"}));
    s.ready(Bucket, "logs");
    let creations = ["CreateBucket", "CreateKey", "CreateTrail"];
    s.aws.fault(json!({"effect": "holdReply", "operation": creations}));
    // The new resources do not show until the controller has looked for them.
    s.aws.fault(json!({"effect": "stale", "operation": ["ListKeys", "GetTrail", "DescribeTrails"]}));
    s.aws.fault(json!({"effect": "stale", "service": "s3", "resource": "unfinished"}));
    let objects = [
        manifest(OrgTrail, "unfinished", json!({"deletionPolicy": "Delete", "s3BucketRef": {"name": "logs"}})),
        manifest(Bucket, "unfinished", json!({"deletionPolicy": "Delete"})),
        manifest(KmsKey, "unfinished", json!({"deletionPolicy": "Delete"})),
    ];
    s.apply_all(&objects);
    wait_until("three creations", || s.aws.calls_after(0).iter().filter(|call| call.held).count() >= creations.len());
    s.kill();
    objects.iter().for_each(|object| s.kube.delete(kind_of(object), "unfinished"));
    s.start(&["--propagation-window", "30s"]);
    for object in &objects {
        assert_held(s.reconciling(kind_of(object), "unfinished", "Deleting"), "unfinished creation");
    }

    s.aws.clear_faults();
    objects.iter().for_each(|object| s.gone(kind_of(object), "unfinished"));
    s.kube.delete(Bucket, "logs");
    remove_markers(&s, "logs");
    s.gone(Bucket, "logs");
    assert_eq!(s.aws.applied("CreateKey"), 1);
    assert_nothing_left(&s);
}

#[test]
fn a_namespace_that_holds_every_kind_finishes_deleting() {
    let s = settled(&audit_trail_deleting(&Kind::ALL));
    s.kube.kubectl(&["delete", "namespace", &s.kube.namespace, "--wait=false"]);
    remove_markers(&s, LOGS);
    wait_until("the namespace to go", || {
        s.kube.kubectl(&["get", "namespace", &s.kube.namespace, "--ignore-not-found"]).is_empty()
    });
    assert_nothing_left(&s);
}

#[test]
fn an_object_that_never_had_a_resource_deletes_at_once() {
    // Any wait for the window would outlast the test.
    let s = Scenario::new();
    s.start(&["--propagation-window", "1h"]);
    let (taken, unowned) = (format!("{}-taken", s.kube.namespace), format!("{}-unowned", s.kube.namespace));
    for (account, name) in [("outsider", &taken), ("delegate", &unowned)] {
        s.aws.create_bucket(account, REGION, name);
    }
    s.aws.fault(json!({"effect": "deny", "operation": "CreateKey"}));
    s.aws.fault(json!({"effect": "deny", "operation": "CreateBucket", "resource": "denied"}));
    let before = s.aws.state();
    let cases = [
        (Bucket, "denied", json!({}), "AccessDenied"),
        (Bucket, "taken", json!({"bucketName": taken}), "NameTaken"),
        (Bucket, "unowned", json!({"bucketName": unowned, "forceDestroy": true}), "NotOwned"),
        (Bucket, "homeless", json!({"accountRef": {"name": "missing"}}), "WaitingForReference"),
        (KmsKey, "denied", json!({}), "AccessDenied"),
        (KmsKey, "invalid", json!({"policy": "{"}), "InvalidSpec"),
        (BucketPolicy, "invalid", json!({"bucketRef": {"name": "missing"}, "policy": "{"}), "InvalidSpec"),
        (OrgTrail, "waiting", json!({"s3BucketRef": {"name": "missing"}}), "WaitingForReference"),
        (OrgTrail, "refused", json!({"s3BucketName": unowned}), "Rejected"),
    ];
    for (kind, name, mut spec, reason) in cases {
        spec["deletionPolicy"] = json!("Delete");
        s.apply(kind, name, spec);
        s.held_up(kind, name, reason);
        s.kube.delete(kind, name);
        s.gone(kind, name);
    }
    assert_eq!(s.aws.state(), before);
}

#[test]
fn deleting_a_resource_needs_no_valid_spec() {
    let key = [manifest(KmsKey, "key", json!({"deletionPolicy": "Delete"}))];
    let s = settled(&key);
    patch_spec(&s, KmsKey, "key", json!({"policy": "{"}));
    s.stalled(KmsKey, "key", "InvalidSpec");
    remove(&s, &key);
    assert_eq!(s.aws.state()["keys"][0]["state"], "PendingDeletion");
}

#[test]
fn with_aws_down_retain_frees_any_object() {
    let objects = audit_trail_deleting(&Kind::ALL);
    let s = settled(&objects);
    let (before, mark) = (inventory(&s.aws), s.aws.mark());
    s.aws.fault(json!({"effect": "hang"}));
    for object in &objects {
        let (kind, name) = (kind_of(object), name_of(object));
        s.kube.delete(kind, &name);
        if kind == BucketPolicy {
            s.reconciling(kind, &name, "Deleting");
            retain(&s, kind, &name);
        }
    }
    let held = of_kinds(&objects, &[OrgTrail, Bucket, KmsKey]);
    for object in &held {
        assert_held(s.reconciling(kind_of(object), &name_of(object), "Unavailable"), "");
    }
    held.iter()
        .for_each(|object| patch_spec(&s, kind_of(object), &name_of(object), json!({"deletionPolicy": "Retain"})));
    held.iter().for_each(|object| s.gone(kind_of(object), &name_of(object)));
    assert_eq!((inventory(&s.aws), s.aws.writes_after(mark)), (before, vec![]));
}

#[test]
fn the_grant_of_a_deleted_trail_in_another_region_does_not_hold_its_bucket() {
    let s = Scenario::started();
    s.apply(Bucket, "logs", json!({"deletionPolicy": "Delete"}));
    s.apply(
        OrgTrail,
        "far",
        json!({"deletionPolicy": "Delete", "region": "us-east-1", "s3BucketRef": {"name": "logs"}}),
    );
    s.ready(OrgTrail, "far");
    s.kube.delete(Bucket, "logs");
    s.reconciling(Bucket, "logs", "InUse");
    empty(&s.aws, &only(&s.aws, Bucket));
    let mark = s.aws.mark();
    s.kube.delete(OrgTrail, "far");
    s.gone(Bucket, "logs");
    // A reconcile that still finds the bucket in use revokes the ended grant.
    let writes = s.aws.writes_after(mark).into_iter().filter(|operation| operation != "DeleteBucketPolicy");
    assert_eq!(Vec::from_iter(writes), ["DeleteTrail", "DeleteBucket"]);
}
