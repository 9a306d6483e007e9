//! What Settle spares: calls, waits and long reconciles. `./dev bench` has the figures.

use crate::support::*;

/// Nothing is retried or checked unless a scenario causes it, and a read stays recent for minutes.
const STILL: [&str; 4] = ["--propagation-window", "10h", "--resync", "1000h"];

fn messages(s: &Scenario, kind: Kind, name: &str) -> Vec<String> {
    s.kube
        .statuses(kind, name)
        .iter()
        .filter_map(|one| Some(one["conditions"][0]["message"].as_str()?.into()))
        .collect()
}

fn tls_only() -> Value {
    json!({"bucketRef": {"name": "data"}, "presets": ["DenyInsecureTransport"]})
}

fn metrics(size: usize) -> Value {
    json!({"metrics": Vec::from_iter((0..size).map(|number| json!({"id": format!("entry-{number:02}")})))})
}

#[test]
fn a_setting_that_has_just_matched_is_read_again_for_an_annotation_or_an_event_only() {
    let s = Scenario::new();
    s.start(&[&STILL[..], &["--event-queue", &s.aws.queue()]].concat());
    let website = |page: &str| json!({"IndexDocument": {"Suffix": page}});
    s.apply(Bucket, "data", json!({"website": {"indexDocument": {"suffix": "index.html"}}}));
    let bucket = s.bucket_name("data");
    let reads = s.aws.called("GetBucketWebsite");
    s.apply(BucketPolicy, "tls", tls_only());
    s.ready(BucketPolicy, "tls");
    assert_eq!(s.aws.called("GetBucketWebsite"), reads);

    for is_reported in [false, true] {
        s.aws.weather(json!({"eventDelaySeconds": if is_reported { 0 } else { 3600 }}));
        let page = format!("{is_reported}.html");
        s.aws.s3("PutBucketWebsite", json!({"Bucket": bucket, "WebsiteConfiguration": website(&page)}));
        if !is_reported {
            s.kube.kubectl(&["annotate", "s3bucket", "data", "check=now"]);
        }
        let shown = || s.aws.s3("GetBucketWebsite", json!({"Bucket": bucket}))["IndexDocument"]["Suffix"].clone();
        wait_until("the repair", || shown() == "index.html");
        s.ready(Bucket, "data");
    }
}

#[test]
fn a_new_bucket_publishes_its_arn_before_its_settings_only_where_another_object_waits() {
    let s = Scenario::started();
    s.apply(BucketPolicy, "tls", tls_only());
    s.reconciling(BucketPolicy, "tls", "WaitingForReference");
    for (name, is_awaited) in [("data", true), ("alone", false)] {
        s.apply(Bucket, name, json!({"versioning": {"status": "Enabled"}}));
        assert_eq!(s.aws.s3("GetBucketVersioning", json!({"Bucket": s.bucket_name(name)}))["Status"], "Enabled");
        let said = messages(&s, Bucket, name);
        assert_eq!(said.iter().any(|message| message.contains("its settings follow")), is_awaited, "{said:?}");
    }
}

#[test]
fn a_new_trail_waits_neither_with_its_buckets_grant_nor_for_its_keys_other_settings() {
    let s = Scenario::new();
    s.start(&["--propagation-window", "10m", "--resync", "1h"]);
    s.apply(Bucket, "logs", json!({}));
    s.apply(OrgTrail, "trail", json!({"s3BucketRef": {"name": "logs"}, "kmsKeyRef": {"name": "key"}}));
    let bucket = s.bucket_name("logs");
    wait_until("the trail misses its key", || {
        s.reconciling(OrgTrail, "trail", "WaitingForReference").contains("KmsKey")
    });
    assert_eq!(s.status_of(OrgTrail, "trail")["ledger"]["offers"], Value::Null);

    s.aws.fault(json!({"effect": "deny", "operation": "PutKeyPolicy"}));
    s.apply(KmsKey, "key", json!({"suspend": true}));
    wait_until("the bucket's grant", || !s.bucket_policy(&bucket).is_empty());

    // The key's policy and its rotation are then due in one reconcile.
    s.apply(KmsKey, "key", json!({}));
    s.held_up(OrgTrail, "trail", "AccessDenied");
    s.apply(KmsKey, "key", json!({"suspend": true}));
    s.reconciling(KmsKey, "key", "Suspended");
    s.aws.clear_faults();
    s.aws.fault(json!({"effect": "holdReply", "operation": "EnableKeyRotation"}));
    s.apply(KmsKey, "key", json!({"enableKeyRotation": true}));
    s.ready(OrgTrail, "trail");
    assert_eq!(s.aws.state()["trails"][0]["isLogging"], true);
    assert_says(&s.reconciling(KmsKey, "key", "Applying"), "rotation: writing it");
    s.aws.clear_faults();
    s.ready(KmsKey, "key");
}

#[test]
fn a_retry_reads_again_what_its_write_depends_on() {
    let s = Scenario::new();
    s.start(&["--propagation-window", "1h", "--resync", "1h", "--allow-adoption"]);
    let name = format!("old-{}", s.kube.namespace);
    let set_versioning = |status| {
        s.aws.s3("PutBucketVersioning", json!({"Bucket": name, "VersioningConfiguration": {"Status": status}}));
    };
    s.aws.create_bucket("delegate", REGION, &name);
    set_versioning("Enabled");
    let operation = "PutBucketLifecycleConfiguration";
    s.aws.fault(json!({"effect": "error", "code": "OperationAborted", "status": 409, "operation": operation}));
    let lifecycle = json!({"rules": [{"id": "all", "expiration": {"days": 1}}]});
    let spec = json!({"adopt": true, "bucketName": name, "versioning": {"status": "Enabled"}, "lifecycle": lifecycle});
    s.apply(Bucket, "data", spec);
    s.reconciling(Bucket, "data", "Conflict");

    set_versioning("Suspended");
    let (mark, tries) = (s.aws.mark(), s.aws.called(operation));
    wait_until("a whole retry", || s.aws.called(operation) > tries + 1);
    assert!(s.aws.writes_after(mark).contains(&"PutBucketVersioning".into()));
}

#[test]
fn one_edit_can_turn_rotation_on_and_deny_any_change_to_it() {
    let s = Scenario::started();
    s.apply(KmsKey, "key", json!({}));
    let key = s.ready(KmsKey, "key")["keyId"].clone();
    let all = json!({"Effect": "Allow", "Principal": {"AWS": "$(accountId)"}, "Action": "kms:*", "Resource": "*"});
    let deny = json!({"Effect": "Deny", "Principal": "*", "Action": "kms:*ableKeyRotation", "Resource": "*"});
    s.apply(KmsKey, "key", json!({"enableKeyRotation": true, "policy": {"Statement": [all, deny]}}));
    s.ready(KmsKey, "key");
    assert_eq!(s.aws.kms("GetKeyRotationStatus", json!({"KeyId": key}))["KeyRotationEnabled"], true);
}

#[test]
fn an_edit_of_a_keys_policy_does_not_wait_for_its_aliases() {
    let s = Scenario::new();
    s.start(&["--propagation-window", "10m"]);
    s.apply(KmsKey, "key", json!({}));
    let key = text(&s.ready(KmsKey, "key")["keyId"]);
    let all = json!({"Sid": "All", "Effect": "Allow", "Principal": {"AWS": "$(accountId)"}, "Action": "kms:*", "Resource": "*"});
    let before = s.aws.applied("CreateAlias");
    s.aws.fault(json!({"effect": "holdReply", "operation": "CreateAlias"}));
    s.apply(KmsKey, "key", json!({"aliases": ["logs"], "policy": {"Statement": [all]}}));
    wait_until("the alias", || s.aws.applied("CreateAlias") > before);
    assert!(s.key_policy(&key).contains_key("All"));
    let pending = list(&s.status_of(KmsKey, "key")["pending"]);
    assert!(pending.iter().any(|one| one["setting"] == "aliases" && one["reason"] == "Applying"), "{pending:?}");
}

#[test]
fn a_long_list_shows_its_progress_and_gets_past_entries_that_aws_refuses() {
    let s = Scenario::started();
    s.apply(Bucket, "data", metrics(40));
    let bucket = s.bucket_name("data");
    let said = messages(&s, Bucket, "data");
    for done in [10, 20, 30] {
        assert_says(&said.join("\n"), &format!("metrics: {done} of 40 entries are confirmed; writing the others"));
    }
    assert_says(&said[1], "metrics: writing it");
    let listed = s.aws.s3("ListBucketMetricsConfigurations", json!({"Bucket": bucket}));
    assert_eq!(list(&listed["MetricsConfigurationList"]).len(), 40);

    let (operation, code) = ("PutBucketMetricsConfiguration", "InvalidArgument");
    s.aws.fault(json!({"effect": "error", "code": code, "status": 400, "operation": operation, "times": 12}));
    s.apply(Bucket, "other", metrics(15));
    s.ready(Bucket, "other");
    assert_says(&messages(&s, Bucket, "other").join("\n"), "metrics: 3 of 15 entries are confirmed");
}

#[test]
fn a_long_list_is_not_sent_entry_by_entry_to_an_aws_that_fails() {
    let s = Scenario::new();
    s.start(&STILL);
    let operation = "PutBucketMetricsConfiguration";
    s.aws.fault(json!({"effect": "error", "code": "InternalError", "status": 500, "operation": operation}));
    s.apply(Bucket, "data", metrics(40));
    assert_says(&s.reconciling(Bucket, "data", "Unavailable"), "0 of 40");
    assert!(s.aws.called(operation) < 10);
}

#[test]
fn entries_that_keep_failing_hold_up_neither_a_removal_nor_the_others() {
    let s = Scenario::started();
    s.apply(Bucket, "data", json!({"metrics": [{"id": "last"}]}));
    s.ready(Bucket, "data");
    let operation = "PutBucketMetricsConfiguration";
    s.aws.fault(json!({"effect": "error", "code": "InternalError", "status": 500, "operation": operation}));
    let mark = s.aws.mark();
    s.apply(Bucket, "data", metrics(12));
    wait_until("the last entry's turn", || {
        s.aws.calls_after(mark).iter().any(|call| call.params["body"].to_string().contains("entry-11"))
    });
    assert_eq!(s.aws.applied("DeleteBucketMetricsConfiguration"), 1);
}
