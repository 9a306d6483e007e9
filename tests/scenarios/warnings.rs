//! `status.warnings`: what matches the spec, and cannot work.

use crate::support::{lifetime::patch_spec, statements::*, *};

fn org_only(sid: &str) -> Value {
    let condition = json!({"StringNotEquals": {"aws:PrincipalOrgID": "$(organizationId)"}});
    json!({"Sid": sid, "Effect": "Deny", "Principal": "*", "Action": "s3:PutObject", "Resource": "$(bucketArn)/*", "Condition": condition})
}

#[test]
fn a_deny_that_stops_deliveries_is_named_by_its_object_by_the_trail_and_by_the_logging_bucket() {
    let s = Scenario::started();
    s.data_bucket(json!({}));
    s.apply(OrgTrail, "audit", json!({"s3BucketRef": {"name": "data"}}));
    s.apply(Bucket, "source", json!({"logging": {"targetBucketRef": {"name": "data"}}}));
    s.warnings(Bucket, "source", 0);
    let trail = text(&s.ready(OrgTrail, "audit")["arn"]);
    let plan = s.plan_text(&[manifest(BucketPolicy, "perimeter", on_data(org_only("OrgOnly")))]);
    assert_says(&plan, "stops the delivery of CloudTrail's logs");

    s.apply(BucketPolicy, "perimeter", on_data(org_only("OrgOnly")));
    assert_says(&s.warnings(BucketPolicy, "perimeter", 2)[0], "\"OrgOnly\"");
    assert_says(&s.warnings(Bucket, "source", 1)[0], "logging: the statement \"OrgOnly\"");
    wait_until("the name", || s.held_up(OrgTrail, "audit", "NotDelivering").contains("\"OrgOnly\""));

    let mut exempting = org_only("OrgOnly");
    exempting["Condition"]["BoolIfExists"] = json!({"aws:PrincipalIsAWSService": "false"});
    s.apply(BucketPolicy, "perimeter", on_data(exempting));
    for (kind, name) in [(BucketPolicy, "perimeter"), (Bucket, "source"), (OrgTrail, "audit")] {
        s.warnings(kind, name, 0);
    }
    s.aws.assert_delivers("delegate", REGION, &trail);
}

#[test]
fn a_strangers_deny_is_the_buckets_warning() {
    let s = Scenario::started();
    let bucket = s.data_bucket(json!({}));
    s.apply(Bucket, "source", json!({"logging": {"targetBucketRef": {"name": "data"}}}));
    s.ready(Bucket, "source");
    let mut theirs = deny("Theirs");
    theirs["Action"] = json!("s3:Put*");
    s.add_statement(&bucket, theirs);
    assert_says(&s.warnings(Bucket, "data", 1)[0], "\"Theirs\"");
    assert_says(&s.warnings(Bucket, "source", 1)[0], "\"Theirs\"");
}

#[test]
fn removing_a_statement_draws_a_warning_only_where_no_grant_covers_it() {
    let s = Scenario::started();
    s.data_bucket(json!({}));
    s.apply(OrgTrail, "audit", json!({"s3BucketRef": {"name": "data"}}));
    let (principal, arn) = (json!({"Service": "cloudtrail.amazonaws.com"}), s.ready(OrgTrail, "audit")["arn"].take());
    for (trail, is_covered) in [(text(&arn), true), (text(&arn) + "-other", false)] {
        let condition = json!({"StringEquals": {"aws:SourceArn": trail}});
        let by_hand = json!({"Sid": "ByHand", "Effect": "Allow", "Principal": principal, "Action": "s3:PutObject", "Resource": "$(bucketArn)/AWSLogs/*", "Condition": condition});
        s.settled_policy("old", json!([by_hand, deny("Stays")]));
        let plan = s.plan_text(&[manifest(BucketPolicy, "old", on_data(deny("Stays")))]);
        assert!(plan.contains("ByHand") && plan.contains("stops logging") != is_covered, "{plan}");
    }
}

#[test]
fn a_disabled_key_leaves_its_bucket_ready_with_one_event_and_a_metric() {
    let s = Scenario::new();
    s.start(&["--resync", "1h"]);
    s.apply(KmsKey, "key", json!({}));
    s.data_bucket(json!({"encryption": {"kmsKeyRef": {"name": "key"}}}));
    patch_spec(&s, KmsKey, "key", json!({"enabled": false}));
    assert_says(&s.warnings(Bucket, "data", 1)[0], "encryption: KmsKey \"key\" is not enabled");
    s.apply(Bucket, "literal", json!({"encryption": {"kmsKeyId": s.ready(KmsKey, "key")["arn"]}}));
    s.warnings(Bucket, "literal", 1);
    assert_says(&s.metrics(), "settle_warnings{kind=\"Bucket\"} 2");

    s.start(&[]);
    patch_spec(&s, Bucket, "data", json!({"tags": {"edited": "yes"}}));
    s.ready(Bucket, "data");
    s.assert_silent(2);
    assert_eq!(s.warning_events("CannotWork").len(), 2);
    patch_spec(&s, KmsKey, "key", json!({"enabled": true}));
    s.warnings(Bucket, "data", 0);
}

#[test]
fn a_key_that_cannot_encrypt_is_refused_before_anything_is_written_under_it() {
    let s = Scenario::started();
    s.apply(KmsKey, "signing", json!({"keySpec": "RSA_2048", "keyUsage": "SIGN_VERIFY", "deletionPolicy": "Delete"}));
    s.apply(Bucket, "data", json!({"encryption": {"kmsKeyRef": {"name": "signing"}}}));
    s.apply(OrgTrail, "audit", json!({"s3BucketRef": {"name": "data"}, "kmsKeyRef": {"name": "signing"}}));
    for (kind, name) in [(Bucket, "data"), (OrgTrail, "audit")] {
        assert_says(&s.stalled(kind, name, "InvalidSpec"), "KmsKey \"signing\" cannot encrypt");
    }
    assert_eq!([s.aws.applied("PutBucketEncryption"), s.aws.applied("CreateTrail")], [0, 0]);
}

#[test]
fn logs_and_replicas_that_would_never_arrive_are_warned_of_by_plan_and_in_the_status() {
    let s = Scenario::started();
    let (versioning, encryption) = (json!({"status": "Enabled"}), json!({"kmsKeyRef": {"name": "key"}}));
    let logging_to = |name: &str| json!({"logging": {"targetBucketRef": {"name": name}}});
    let rules = json!([
        {"id": "skips", "destination": {"bucketRef": {"name": "locked"}}},
        {"id": "copies", "destination": {"bucketRef": {"name": "locked"}, "kmsKeyRef": {"name": "key"}}},
    ]);
    let replication = json!({"roleArn": role(&s, "replication"), "rules": rules});
    let objects = [
        manifest(KmsKey, "key", json!({})),
        manifest(
            Bucket,
            "locked",
            json!({"versioning": versioning, "objectLock": {"defaultRetention": {"mode": "GOVERNANCE", "days": 1}}}),
        ),
        manifest(
            Bucket,
            "keyed",
            json!({"versioning": versioning, "encryption": encryption, "replication": replication}),
        ),
        manifest(Bucket, "to-locked", logging_to("locked")),
        manifest(Bucket, "to-keyed", logging_to("keyed")),
    ];
    let plan = s.plan_text(&objects);
    s.apply_all(&objects);
    for (name, cause) in [
        ("keyed", "replication: the rule \"skips\" skips objects under a KMS key"),
        ("to-locked", "logging: Bucket \"locked\" has a default retention"),
        ("to-keyed", "logging: Bucket \"keyed\" encrypts with a KMS key"),
    ] {
        assert_says(&plan, &format!("Warning: {cause}"));
        assert_says(&s.warnings(Bucket, name, 1)[0], cause);
    }
}
