//! What a team might try to get out from under a Baseline.

use super::*;
use crate::support::{estate::merged, statements::*, teams::*};

#[test]
fn exclusive_a_sid_and_adopt_do_not_keep_the_baselines_statements_out() {
    let s = started();
    let bucket = existing_bucket(&s, "data");
    s.data_bucket(json!({"bucketName": bucket, "adopt": true}));
    s.settled_policy("squatter", json!([deny(TLS), deny("Other")]));
    s.apply(
        BucketPolicy,
        "broom",
        json!({"bucketRef": {"name": "data"}, "presets": ["DenyInsecureTransport"], "exclusive": true}),
    );
    s.stalled(BucketPolicy, "broom", "NameTaken");

    let baseline =
        s.baseline("main", merged(tls_only(), &json!({"enforced": {"bucket": {"versioning": {"status": "Enabled"}}}})));
    assert_says(&s.stalled(BucketPolicy, "squatter", "NameTaken"), &baseline);
    s.ready(BucketPolicy, "broom");
    s.kube.kubectl(&["delete", "s3policy", "squatter"]);
    s.apply(BucketPolicy, "broom", merged(on_data(json!([])), &json!({"exclusive": true})));
    s.ready(BucketPolicy, "broom");
    assert_eq!((s.sids(&bucket), is_versioned(&s, &bucket)), (vec![TLS.to_owned()], true));
    assert_says(&s.bucket_policy(&bucket)[TLS].to_string(), "aws:SecureTransport");
}

#[test]
fn a_baseline_takes_its_room_in_a_full_policy_and_among_full_tags() {
    let s = started();
    let tags: serde_json::Map<_, _> = (0..49).map(|number| (format!("t{number:02}"), json!("x"))).collect();
    let bucket = s.data_bucket(json!({"tags": tags}));
    let padded = |statement: Value| {
        merged(statement, &json!({"Condition": {"StringNotEquals": {"aws:PrincipalTag/x": "x".repeat(9_950)}}}))
    };
    s.settled_policy("old", json!([padded(allow("Reader", role(&s, "app")))]));
    s.settled_policy("young", json!([padded(deny("Guard"))]));

    s.baseline(
        "main",
        merged(tls_only(), &json!({"enforced": {"tags": {"cost": "platform"}}, "defaults": {"tags": {"tier": "any"}}})),
    );
    // An Allow gives way before any Deny does.
    s.wait_for_sids(&bucket, &["Guard", TLS]);
    assert_says(&s.stalled(BucketPolicy, "old", "InvalidSpec"), "is full");
    assert_says(&s.stalled(Bucket, "data", "NotAllowed"), "leaves none for [\"t48\"]");
    assert_says(&s.status_of(Bucket, "data")["warnings"].to_string(), "no room for it");
    let tags = s.tags_of(&bucket);
    assert_eq!((tags.len(), &tags["cost"][..]), (50, "platform"));
}

#[test]
fn a_long_interval_and_the_lockout_bypass_are_no_way_out() {
    let s = Scenario::started();
    s.baseline("main", tls_only());
    let bucket = s.data_bucket(json!({"interval": "1000h"}));
    for _ in 0..3 {
        s.aws.s3("DeleteBucketPolicy", json!({"Bucket": bucket}));
        s.wait_for_sids(&bucket, &[TLS]);
        s.wait_for_checks(2);
    }

    let lockout =
        json!({"Sid": "Out", "Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": "$(bucketArn)"});
    let bypass = json!({"bypassPolicyLockoutSafetyCheck": true});
    s.apply(BucketPolicy, "out", merged(on_data(json!([lockout])), &bypass));
    s.apply(KmsKey, "out", bypass);
    for kind in [BucketPolicy, KmsKey] {
        assert_says(&s.stalled(kind, "out", "NotAllowed"), "bypassPolicyLockoutSafetyCheck");
    }
    assert_eq!((s.sids(&bucket), s.aws.live_keys().len()), (vec![TLS.to_owned()], 0));
}

#[test]
fn suspend_observe_only_and_a_lockout_stop_writes_and_count_as_breaches() {
    let s = Scenario::started();
    let buckets = ["suspended", "locked"].map(|name| {
        s.apply(Bucket, name, json!({}));
        s.bucket_name(name)
    });
    s.apply(Bucket, "suspended", json!({"suspend": true}));
    s.reconciling(Bucket, "suspended", "Suspended");
    s.apply(Bucket, "observed", json!({"observeOnly": true, "bucketName": existing_bucket(&s, "observed")}));
    s.add_statement(
        &buckets[1],
        json!({"Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": "$(bucketArn)"}),
    );
    s.held_up(Bucket, "locked", "AccessDenied");

    let mark = s.aws.mark();
    let baseline = s.baseline("main", tls_only());
    assert_says(&s.stalled(Bucket, "observed", "Drifted"), TLS);
    s.counts(&baseline, (3, 3));
    assert_says(
        &s.metrics(),
        &format!("settle_baseline_objects{{baseline=\"{baseline}\",mode=\"Enforce\",state=\"InBreach\"}} 3"),
    );
    assert_eq!(s.aws.writes_after(mark), [""; 0]);
    s.apply(Bucket, "suspended", json!({}));
    s.counts(&baseline, (3, 2));
    s.wait_for_sids(&buckets[0], &[TLS]);
}

#[test]
fn a_baselines_broken_or_locking_policy_is_not_written_and_its_presets_still_are() {
    let s = started();
    let bucket = s.data_bucket(json!({}));
    let with = |policy: Value| json!({"bucketPolicy": {"presets": ["DenyInsecureTransport"], "policy": policy}});
    let lockout =
        json!({"Sid": "Out", "Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": "$(bucketArn)"});
    s.baseline("main", with(json!({"Statement": [lockout]})));
    assert_says(&s.stalled(Bucket, "data", "InvalidSpec"), "would lock Settle out");
    assert_eq!(s.sids(&bucket), [TLS]);

    s.baseline("main", with(json!({"Statement": [deny("Guard")]})));
    s.wait_for_sids(&bucket, &["Guard", TLS]);
    let elsewhere = estate::merged(deny("Guard"), &json!({"Resource": "arn:aws:s3:::another/*"}));
    s.baseline("main", with(json!({"Statement": [elsewhere]})));
    s.apply(Bucket, "new", json!({}));
    assert_says(&s.stalled(Bucket, "new", "InvalidSpec"), "correct the Baseline");
    s.wait_for_sids(&created(&s, "new"), &[TLS]);

    let baseline = s.baseline("main", with(json!("{")));
    s.stalled(Baseline, &baseline, "InvalidSpec");
    assert_says(&s.stalled(Bucket, "data", "InvalidSpec"), &baseline);
    assert_eq!(s.sids(&bucket), ["Guard", TLS]);
}
