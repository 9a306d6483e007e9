//! A BucketPolicy's presets, judged by the sandbox's own evaluator on the policy that S3 has.

use crate::support::{estate::merged, teams::*, *};

const DENIES: [&str; 3] = ["DenyInsecureTransport", "DenyOutsideOrganization", "DenyOtherKeys"];
const ACCEPTS: [&str; 3] = ["AcceptAccessLogs", "AcceptLoadBalancerLogs", "AcceptFlowLogs"];
const ALGORITHM: &str = "s3:x-amz-server-side-encryption";
const KEY: &str = "s3:x-amz-server-side-encryption-aws-kms-key-id";

fn presets(names: &[&str]) -> Value {
    json!({"bucketRef": {"name": "data"}, "presets": names})
}

/// Whether the policy denies an upload by a member of the organization, with this much else in its context.
fn denies_upload(s: &Scenario, bucket: &str, context: Value) -> bool {
    let member = json!({"aws:PrincipalOrgID": s.aws.organization, "aws:PrincipalAccount": s.aws.account("member"), "aws:PrincipalIsAWSService": "false", "aws:SecureTransport": "true"});
    let mut context = merged(member, &context);
    context.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    decision(&s.bucket_policy(bucket), "somebody", "s3:PutObject", &format!("arn:aws:s3:::{bucket}/file"), context)
        == "explicitDeny"
}

#[test]
fn the_deny_presets_deny_what_they_name_and_neither_lock_settle_out_nor_stop_a_trail() {
    let s = Scenario::started();
    for name in ["data", "trail"] {
        s.apply(KmsKey, name, json!({}));
    }
    let bucket = s.data_bucket(json!({"encryption": {"kmsKeyRef": {"name": "data"}}}));
    s.apply(BucketPolicy, "guards", presets(&DENIES));
    assert_eq!(s.ready(BucketPolicy, "guards")["warnings"], Value::Null);
    let (own, other) = (s.ready(KmsKey, "data")["arn"].clone(), s.ready(KmsKey, "trail")["arn"].clone());
    let anonymous =
        json!({"aws:PrincipalOrgID": null, "aws:PrincipalAccount": null, "aws:PrincipalIsAWSService": null});
    for (context, is_denied) in [
        (json!({}), false),
        (json!({ALGORITHM: "aws:kms", KEY: own}), false),
        (json!({"aws:PrincipalOrgID": null, "aws:PrincipalAccount": s.aws.account("delegate")}), false),
        (json!({"aws:SecureTransport": "false"}), true),
        (json!({"aws:PrincipalOrgID": "o-another"}), true),
        (anonymous, true),
        (json!({ALGORITHM: "aws:kms", KEY: other}), true),
        (json!({ALGORITHM: "aws:kms"}), true),
        (json!({ALGORITHM: "aws:kms:dsse", KEY: own}), true),
        (json!({ALGORITHM: "AES256"}), true),
        (json!({"s3:x-amz-server-side-encryption-customer-algorithm": "AES256"}), true),
    ] {
        assert_eq!(denies_upload(&s, &bucket, context.clone()), is_denied, "{context}");
    }

    // The trail asks for another key than the bucket's, and is in no organization.
    s.apply(OrgTrail, "audit", json!({"s3BucketRef": {"name": "data"}, "kmsKeyRef": {"name": "trail"}}));
    let trail = s.ready(OrgTrail, "audit");
    assert_eq!(trail["warnings"], Value::Null);
    s.aws.assert_delivers("delegate", REGION, &text(&trail["arn"]));
    s.kube.delete(BucketPolicy, "guards");
    s.gone(BucketPolicy, "guards");
    assert!(s.sids(&bucket).iter().all(|sid| sid.starts_with("SettleGrant")));
}

#[test]
fn a_preset_for_logs_that_cannot_go_under_a_kms_key_warns_of_one() {
    let s = Scenario::started();
    s.data_bucket(json!({"encryption": {"sseAlgorithm": "aws:kms"}}));
    s.apply(BucketPolicy, "logs", presets(&["AcceptLoadBalancerLogs", "AcceptFlowLogs"]));
    assert_says(&s.warnings(BucketPolicy, "logs", 1)[0], "AcceptLoadBalancerLogs admits cannot arrive");
}

#[test]
fn the_accept_presets_admit_this_accounts_logs_past_every_deny_preset_and_no_others() {
    let s = Scenario::started();
    let bucket = s.data_bucket(json!({}));
    s.apply(BucketPolicy, "all", presets(&[ACCEPTS, DENIES].concat()));
    assert_eq!(s.ready(BucketPolicy, "all")["warnings"], Value::Null);
    let (policy, own) = (s.bucket_policy(&bucket), s.aws.account("delegate"));
    let (balancers, logs) = ("logdelivery.elasticloadbalancing.amazonaws.com", "delivery.logs.amazonaws.com");
    for (service, source, action, path) in [
        ("logging.s3.amazonaws.com", "arn:aws:s3:::app", "s3:PutObject", "/app/2026-01-01"),
        (
            balancers,
            "arn:aws:elasticloadbalancing:eu-west-1:ID:loadbalancer/app/a/1",
            "s3:PutObject",
            "/AWSLogs/ID/elb/a.gz",
        ),
        (
            balancers,
            "arn:aws:elasticloadbalancing:eu-west-1:ID:loadbalancer/app/a/1",
            "s3:PutObject",
            "/a/b/AWSLogs/ID/ELBAccessLogTestFile",
        ),
        (logs, "arn:aws:logs:eu-west-1:ID:*", "s3:GetBucketAcl", ""),
        (logs, "arn:aws:logs:eu-west-1:ID:*", "s3:PutObject", "/nlb/AWSLogs/ID/elb/a.gz"),
        (logs, "arn:aws:logs:us-east-1:ID:*", "s3:PutObject", "/AWSLogs/ID/vpcflowlogs/a.gz"),
        (logs, "arn:aws:logs:us-east-1:ID:*", "s3:PutObject", "/vpc/AWSLogs/aws-account-id=ID/a.parquet"),
    ] {
        for (account, expected) in [(own.as_str(), "allowed"), ("999999999999", "implicitDeny")] {
            // AWS says that it may redact the keys about the connection, so this one has the worse value.
            let context = json!({"aws:PrincipalIsAWSService": "true", "aws:SecureTransport": "false", "aws:SourceAccount": account,
                "aws:SourceArn": source.replace("ID", account), "s3:x-amz-acl": "bucket-owner-full-control", ALGORITHM: "aws:kms"});
            let resource = format!("arn:aws:s3:::{bucket}{}", path.replace("ID", &own));
            assert_eq!(
                decision(&policy, service, action, &resource, context),
                expected,
                "{service} {path} for {account}"
            );
        }
    }
}

#[test]
fn two_objects_name_one_preset_which_follows_the_buckets_key_and_stays_until_both_are_gone() {
    let s = Scenario::new();
    s.start(&["--resync", "1h", "--allow-adoption"]);
    let keys = ["old", "new"].map(|name| {
        s.apply(KmsKey, name, json!({}));
        s.ready(KmsKey, name)["arn"].clone()
    });
    // At first only AWS knows the bucket's key.
    let bucket = format!("adopted-{}", s.kube.namespace);
    s.aws.create_bucket("delegate", REGION, &bucket);
    let rule = json!({"ApplyServerSideEncryptionByDefault": {"SSEAlgorithm": "aws:kms", "KMSMasterKeyID": keys[0]}});
    s.aws.s3("PutBucketEncryption", json!({"Bucket": bucket, "ServerSideEncryptionConfiguration": {"Rules": [rule]}}));
    s.data_bucket(json!({"bucketName": bucket, "adopt": true}));
    for name in ["one", "two"] {
        s.apply(BucketPolicy, name, presets(&["DenyInsecureTransport", "DenyOtherKeys"]));
        s.ready(BucketPolicy, name);
    }
    let denied = || keys.clone().map(|key| denies_upload(&s, &bucket, json!({ALGORITHM: "aws:kms", KEY: key})));
    assert_eq!((denied(), s.sids(&bucket).len()), ([false, true], 4));

    s.data_bucket(json!({"bucketName": bucket, "adopt": true, "encryption": {"kmsKeyRef": {"name": "new"}}}));
    wait_until("the Deny names the new key", || denied() == [true, false]);
    for (name, left) in [("one", 4), ("two", 0)] {
        s.ready(BucketPolicy, name);
        s.kube.delete(BucketPolicy, name);
        s.gone(BucketPolicy, name);
        assert_eq!(s.sids(&bucket).len(), left);
    }
    assert_eq!(s.warning_events("NameTaken"), [""; 0]);
}

#[test]
fn accept_access_logs_takes_the_place_of_grants_and_stays_while_they_would_not_fit() {
    let s = Scenario::new();
    s.start(&["--resync", "1h"]);
    let logs = s.data_bucket(json!({}));
    // With so long a prefix, 16 grants fill the policy.
    let source = json!({"deletionPolicy": "Delete", "logging": {"targetBucketRef": {"name": "data"}, "targetPrefix": "p".repeat(1000)}});
    let names: Vec<_> = (0..18).map(|number| format!("source-{number}")).collect();
    names.iter().for_each(|name| s.apply(Bucket, name, source.clone()));
    wait_until("the policy is full", || {
        s.kube.objects().iter().any(|object| object["status"].to_string().contains("is full"))
    });

    let statement = statements::allow("Reader", statements::role(&s, "reader"));
    s.apply(
        BucketPolicy,
        "accept",
        merged(presets(&["AcceptAccessLogs"]), &json!({"policy": {"Statement": [statement]}})),
    );
    names.iter().for_each(|name| assert_eq!(s.log_target_of(&s.bucket_name(name)), logs));
    s.wait_for_sids(&logs, &["Reader", "SettleAcceptAccessLogs"]);

    s.kube.delete(BucketPolicy, "accept");
    assert_says(&s.reconciling(BucketPolicy, "accept", "InUse"), "would not fit");
    s.wait_for_sids(&logs, &["SettleAcceptAccessLogs"]);

    let mark = s.aws.mark();
    names[3..].iter().for_each(|name| s.kube.delete(Bucket, name));
    s.gone(BucketPolicy, "accept");
    wait_until("three grants are left", || s.sids(&logs).len() == 3);
    let kept = s.bucket_name(&names[0]);
    for call in s.aws.calls_after(mark).iter().filter(|call| call.operation == "PutBucketPolicy") {
        let policy = call.params.to_string();
        assert!(policy.contains("SettleAcceptAccessLogs") || policy.contains(&kept), "{policy}");
    }
}

#[test]
fn plan_shows_the_statements_of_presets_and_of_allow() {
    let s = Scenario::new();
    let allow = json!([{"principals": [statements::role(&s, "app")], "access": "Read"}]);
    let plan = s.plan_text(&[
        manifest(KmsKey, "data", json!({})),
        manifest(Bucket, "data", json!({"encryption": {"kmsKeyRef": {"name": "data"}}})),
        manifest(BucketPolicy, "access", merged(presets(&DENIES), &json!({"allow": allow}))),
    ]);
    for phrase in [
        TLS,
        "aws:SecureTransport",
        &s.aws.organization,
        "SettleDenyOtherKeysKey",
        "SettleAllowRead",
        "SettleGrantThroughS3",
        "2 to create",
    ] {
        assert_says(&plan, phrase);
    }
    assert!(!plan.contains("refused"), "{plan}");
    assert_says(
        &s.plan_text(&[manifest(BucketPolicy, "bare", json!({"bucketRef": {"name": "data"}}))]),
        "at least one of policy, presets, allow",
    );
}
