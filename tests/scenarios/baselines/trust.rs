//! `trustedAccounts`.

use super::*;
use crate::support::{estate::merged, statements::*};

#[test]
fn a_declared_allow_outside_them_is_revoked_and_a_strangers_is_a_breach() {
    let s = started();
    let (member, outsider) = (s.aws.account("member"), s.aws.account("outsider"));
    let bucket = s.data_bucket(json!({}));
    s.settled_policy("inside", json!([allow("Member", member.clone())]));
    s.settled_policy("outside", json!([allow("Outsider", outsider.clone()), deny("Guard")]));
    s.settled_policy("broken", json!([allow("Kept", outsider.clone())]));
    s.apply(BucketPolicy, "broken", json!({"bucketRef": {"name": "data"}, "policy": "{"}));
    s.stalled(BucketPolicy, "broken", "InvalidSpec");
    s.add_statement(&bucket, allow("Stranger", outsider.clone()));
    let on_key = |sid: &str, account: &str| json!({"Sid": sid, "Effect": "Allow", "Principal": {"AWS": account}, "Action": "kms:*", "Resource": "*"});
    let open_key = json!({"policy": {"Statement": [on_key("Admin", "$(accountId)"), on_key("Outsider", &outsider)]}});
    s.apply(KmsKey, "old", open_key.clone());
    let key = text(&s.ready(KmsKey, "old")["arn"]);

    let baseline = s.baseline("main", json!({"trustedAccounts": [member]}));
    assert_says(&s.stalled(BucketPolicy, "outside", "NotAllowed"), &format!("\"Outsider\" admits {outsider}"));
    s.wait_for_sids(&bucket, &["Guard", "Member", "Stranger"]);
    assert_says(&s.warnings(Bucket, "data", 1)[0], "\"Stranger\" admits");
    s.apply(KmsKey, "new", open_key);
    ["old", "new"].iter().for_each(|name| drop(s.stalled(KmsKey, name, "NotAllowed")));
    assert_eq!(
        (Vec::from_iter(s.key_policy(&key).into_keys()), s.aws.live_keys().len()),
        (vec!["Admin".to_owned()], 1)
    );
    s.counts(&baseline, (6, 4));

    let service = json!({"Sid": "Logs", "Effect": "Allow", "Principal": {"Service": "logging.s3.amazonaws.com"}, "Action": "s3:PutObject", "Resource": "$(bucketArn)/*"});
    s.apply(BucketPolicy, "service", on_data(json!([service])));
    assert_says(&s.stalled(BucketPolicy, "service", "NotAllowed"), "on behalf of any account");
    s.settled_policy(
        "service",
        json!([merged(service, &json!({"Condition": {"StringEquals": {"aws:SourceAccount": member}}}))]),
    );
    s.apply(BucketPolicy, "presets", json!({"bucketRef": {"name": "data"}, "presets": ["AcceptAccessLogs", "AcceptLoadBalancerLogs", "AcceptFlowLogs"]}));
    s.ready(BucketPolicy, "presets");
}

#[test]
fn a_key_keeps_its_administrator_and_loses_the_outsiders_however_its_policy_is_written() {
    let s = started();
    let (own, outsider) = (s.aws.account("delegate"), s.aws.account("outsider"));
    let on_key = |sid: &str, who: Value, action: &str| json!({"Sid": sid, "Effect": "Allow", "Principal": {"AWS": who}, "Action": action, "Resource": "*"});
    let (admin, open) = (on_key("Admin", json!(own), "kms:*"), on_key("Open", json!("*"), "kms:Decrypt"));
    let mut unnamed = on_key("", json!([own, outsider]), "kms:*");
    unnamed.as_object_mut().unwrap().remove("Sid");
    let cases = [
        ("mixed", json!([on_key("Admin", json!([own, outsider]), "kms:*"), open])),
        ("public", json!([on_key("Admin", json!("*"), "kms:*")])),
        ("unnamed", json!([unnamed])),
        ("dangling", json!([admin, on_key("Outsider", json!(outsider), "kms:*")])),
    ];
    let keys = cases.clone().map(|(name, statements)| {
        s.apply(KmsKey, name, json!({"policy": {"Statement": statements}}));
        text(&s.ready(KmsKey, name)["arn"])
    });
    let dangling = merged(open, &json!({"Condition": {"StringEquals": {"aws:SourceArn": "$(bucketArn:nope)"}}}));
    s.apply(KmsKey, "dangling", json!({"policy": {"Statement": [admin, dangling]}}));
    s.reconciling(KmsKey, "dangling", "WaitingForReference");

    s.baseline("main", json!({"trustedAccounts": []}));
    for key in &keys {
        eventually(|| {
            let policy = s.aws.kms("GetKeyPolicy", json!({"KeyId": key, "PolicyName": "default"}));
            let policy: Value = serde_json::from_str(&text(&policy["Policy"])).unwrap();
            let principals =
                Vec::from_iter(list(&policy["Statement"]).iter().map(|one| one["Principal"]["AWS"].clone()));
            (principals == [format!("arn:aws:iam::{own}:root")]).then_some(()).ok_or(policy.to_string())
        });
    }
    s.stalled(KmsKey, "mixed", "NotAllowed");

    // No part of a policy that was never in force is written.
    s.apply(KmsKey, "plain", json!({}));
    let plain = text(&s.ready(KmsKey, "plain")["arn"]);
    s.apply(KmsKey, "plain", json!({"policy": {"Statement": [on_key("Admin", json!([own, outsider]), "kms:*")]}}));
    s.stalled(KmsKey, "plain", "NotAllowed");
    assert!(!s.key_policy(&plain).contains_key("Admin"));
    s.start(&[]);
    s.assert_silent(3);
}

#[test]
fn every_destination_and_key_must_be_provably_inside_them() {
    let s = started();
    let (outsider, account) = (s.aws.account("outsider"), s.admitted("outsider"));
    let versioned = json!({"versioning": {"status": "Enabled"}});
    s.apply(Bucket, "theirs", merged(json!({"accountRef": {"name": account}}), &versioned));
    let ours = s.data_bucket(versioned);
    s.ready(Bucket, "theirs");
    s.baseline("main", json!({"trustedAccounts": []}));

    let mark = s.aws.mark();
    let replicate =
        |to: Value| json!({"replication": {"roleArn": s.aws.role("delegate"), "rules": [{"destination": to}]}});
    let key = format!("arn:aws:kms:{REGION}:{outsider}:key/1");
    let report = json!({"s3BucketDestination": {"bucketRef": {"name": "theirs"}, "format": "CSV"}});
    for (number, (spec, cause)) in [
        (replicate(json!({"bucketRef": {"name": "theirs"}})), outsider.as_str()),
        (replicate(json!({"bucket": "anybodys", "account": s.aws.account("delegate")})), "nothing shows"),
        (replicate(json!({"bucket": ours, "kmsKeyId": key})), &outsider),
        (json!({"encryption": {"kmsKeyId": key}}), &outsider),
        (json!({"inventory": [{"id": "a", "includedObjectVersions": "All", "schedule": {"frequency": "Daily"}, "destination": report}]}), &outsider),
        (json!({"notification": {"queues": [{"arn": format!("arn:aws:sqs:{REGION}:{outsider}:q"), "events": ["s3:ObjectCreated:*"]}]}}), &outsider),
    ].into_iter().enumerate() {
        s.apply(Bucket, &format!("b{number}"), spec);
        assert_says(&s.stalled(Bucket, &format!("b{number}"), "NotAllowed"), cause);
    }
    s.apply(OrgTrail, "away", json!({"s3BucketRef": {"name": "theirs"}}));
    assert_says(&s.stalled(OrgTrail, "away", "NotAllowed"), &outsider);
    // An organization's trail is in the management account.
    s.apply(OrgTrail, "audit", json!({"s3BucketRef": {"name": "data"}}));
    assert_says(&s.stalled(OrgTrail, "audit", "NotAllowed"), &s.aws.account("management"));
    let writes = s.aws.writes_after(mark);
    assert!(writes.iter().all(|write| write == "CreateBucket"), "{writes:?}");

    s.apply(Bucket, "b1", replicate(json!({"bucket": ours})));
    s.ready(Bucket, "b1");
    s.baseline("main", json!({"trustedAccounts": [s.aws.account("management")]}));
    let trail = text(&s.ready(OrgTrail, "audit")["arn"]);
    // The grants of a trail that is logging stay.
    s.baseline("main", json!({"trustedAccounts": []}));
    s.stalled(OrgTrail, "audit", "NotAllowed");
    s.aws.assert_delivers("delegate", REGION, &trail);
}
