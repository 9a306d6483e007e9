//! A Deny that covers Settle's own calls.

use crate::support::{lifetime::patch_spec, statements::*, *};

fn deny_all(condition: Value) -> Value {
    let resources = ["$(bucketArn)", "$(bucketArn)/*"];
    json!({"Sid": "Fence", "Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": resources, "Condition": condition})
}

#[test]
fn a_deny_that_certainly_locks_settle_out_is_written_only_on_request() {
    let s = Scenario::started();
    let bucket = s.data_bucket(json!({}));
    s.settled_policy("fence", deny("Earlier"));
    for condition in [json!({}), json!({"ArnNotLike": {"aws:PrincipalArn": role(&s, "admin*")}})] {
        s.apply(BucketPolicy, "fence", on_data(deny_all(condition)));
        let message = s.stalled(BucketPolicy, "fence", "InvalidSpec");
        assert!(
            message.contains("\"Fence\" would lock") && message.contains("bypassPolicyLockoutSafetyCheck"),
            "{message}"
        );
    }
    s.wait_for_checks(2);
    assert_eq!(s.sids(&bucket), ["Earlier"]);

    patch_spec(&s, BucketPolicy, "fence", json!({"bypassPolicyLockoutSafetyCheck": true}));
    s.held_up(Bucket, "data", "AccessDenied");
    assert_eq!(s.sids(&bucket), ["Fence"]);
}

#[test]
fn a_deny_that_spares_settle_draws_no_warning() {
    let s = Scenario::started();
    let role = s.aws.role("delegate");
    s.data_bucket(json!({"accountRef": {"name": s.admitted("delegate")}}));
    for condition in [
        json!({"Bool": {"aws:SecureTransport": false}}),
        json!({"NumericLessThan": {"s3:TlsVersion": 1.2}}),
        json!({"StringNotEquals": {"aws:PrincipalOrgID": "$(organizationId)"}}),
        json!({"ArnNotEquals": {"aws:PrincipalArn": role}, "NotIpAddress": {"aws:SourceIp": "203.0.113.0/24"}}),
    ] {
        assert_eq!(s.settled_policy("fence", deny_all(condition.clone()))["warnings"], Value::Null, "{condition}");
    }
}

#[test]
fn a_deny_that_may_lock_settle_out_is_written_and_every_object_then_names_the_way_back() {
    let s = Scenario::started();
    let bucket = s.data_bucket(json!({}));
    s.apply(OrgTrail, "audit", json!({"s3BucketRef": {"name": "data"}}));
    s.settled_policy("other", deny("Other"));
    s.ready(OrgTrail, "audit");
    let spec = on_data(deny_all(json!({"NotIpAddress": {"aws:SourceIp": "203.0.113.0/24"}})));
    assert_says(
        &s.plan_text(&[manifest(BucketPolicy, "fence", spec.clone())]),
        "Warning: policy: the statement \"Fence\" may lock",
    );

    s.apply(BucketPolicy, "fence", spec);
    let command = format!("aws s3api delete-bucket-policy --bucket {bucket}");
    assert_says(&s.held_up(Bucket, "data", "AccessDenied"), "\"Fence\" of BucketPolicy \"fence\"");
    for (kind, name) in [(Bucket, "data"), (BucketPolicy, "fence"), (BucketPolicy, "other"), (OrgTrail, "audit")] {
        wait_until(name, || s.kube.get(kind, name).unwrap()["status"]["pending"].to_string().contains(&command));
    }

    s.kube.delete(BucketPolicy, "fence");
    let fence = || s.kube.get(BucketPolicy, "fence").unwrap()["status"].take();
    wait_until("the withdrawal", || fence()["ledger"]["offers"][0]["withdrawn"] == true);
    assert_says(&s.reconciling(BucketPolicy, "fence", "WaitingForReference"), &command);
    s.aws.s3("DeleteBucketPolicy", json!({"Bucket": bucket}));
    s.gone(BucketPolicy, "fence");
    s.ready(BucketPolicy, "other");
    s.aws.assert_delivers("delegate", REGION, &text(&s.ready(OrgTrail, "audit")["arn"]));
}

#[test]
fn a_certain_lockout_gets_through_neither_by_adoption_nor_by_a_failed_call() {
    let s = Scenario::new();
    s.start(&["--allow-adoption"]);
    let bucket = format!("found-{}", s.kube.namespace);
    s.aws.s3("CreateBucket", json!({"Bucket": bucket, "CreateBucketConfiguration": {"LocationConstraint": REGION}}));
    s.data_bucket(json!({"bucketName": bucket, "observeOnly": true}));
    s.apply(BucketPolicy, "fence", on_data(deny_all(json!({"StringNotEquals": {"aws:PrincipalOrgID": "o-misspelt"}}))));
    s.stalled(BucketPolicy, "fence", "Drifted");

    s.aws.fault(json!({"effect": "throttle", "operation": "DescribeOrganization"}));
    s.data_bucket(json!({"bucketName": bucket, "adopt": true}));
    s.reconciling(BucketPolicy, "fence", "Throttled");
    s.aws.clear_faults();
    assert_says(&s.stalled(BucketPolicy, "fence", "InvalidSpec"), "would lock");
    s.settled_policy("other", deny("Other"));
    assert_eq!(s.sids(&bucket), ["Other"]);
}

#[test]
fn a_policy_that_denies_its_own_deletion_can_be_revoked() {
    for failures in [0, 2] {
        let s = Scenario::started();
        let bucket = s.data_bucket(json!({}));
        let mut guard = deny_all(json!({}));
        guard["Action"] = json!(["s3:DeleteBucket", "s3:DeleteBucketPolicy"]);
        assert_eq!(s.settled_policy("guard", json!([guard, allow("Reader", "333333333333")]))["warnings"], Value::Null);
        if failures > 0 {
            s.aws.fault(json!({"effect": "throttle", "operation": "DeleteBucketPolicy", "skip": 1, "times": failures}));
        }
        s.kube.delete(BucketPolicy, "guard");
        s.gone(BucketPolicy, "guard");
        wait_until("no policy", || s.sids(&bucket).is_empty());
    }
}
