//! Account trails, a trail's key and destination, and whether its logs arrive.

use crate::support::*;

fn to(name: &str) -> Value {
    json!({"name": name})
}

fn trail(s: &Scenario) -> Value {
    s.aws.cloudtrail("GetTrail", json!({"Name": s.aws.state()["trails"][0]["arn"]}))["Trail"].take()
}

#[track_caller]
fn assert_delivers(s: &Scenario, account: &str) {
    s.aws.assert_delivers(account, REGION, &text(&s.aws.state()["trails"][0]["arn"]));
}

/// What the trail asks to have pasted into the policy of this resource.
fn required(s: &Scenario, resource: &Value) -> Vec<Value> {
    let all = list(&s.kube.get(OrgTrail, "trail").unwrap()["status"]["requiredStatements"]);
    let entry = all.iter().find(|entry| entry["resource"] == *resource).unwrap();
    serde_json::from_str(&text(&entry["statements"])).unwrap()
}

fn key_policy(s: &Scenario, mut statements: Vec<Value>) -> Value {
    let account = s.aws.account("delegate");
    statements.push(json!({"Effect": "Allow", "Principal": {"AWS": account}, "Action": "kms:*", "Resource": "*"}));
    json!({"Statement": statements})
}

#[test]
fn an_account_trail_belongs_to_its_account_and_needs_no_organization() {
    for account in ["delegate", "member", "outsider"] {
        let s = Scenario::new();
        s.start_as(account, &[]);
        s.apply(Bucket, "logs", json!({}));
        s.apply(KmsKey, "key", json!({}));
        s.apply(
            OrgTrail,
            "trail",
            json!({"isOrganizationTrail": false, "s3BucketRef": to("logs"), "kmsKeyRef": to("key")}),
        );
        let arn = format!("arn:aws:cloudtrail:{REGION}:{}:trail/trail", s.aws.account(account));
        assert_eq!(s.ready(OrgTrail, "trail")["arn"], arn);
        assert_eq!(
            s.aws.call(account, "cloudtrail", "GetTrail", json!({"Name": arn}))["Trail"]["IsOrganizationTrail"],
            false
        );
        assert_delivers(&s, account);
        assert!(s.aws.calls_after(0).iter().all(|call| call.service != "organizations"));
    }
}

#[test]
fn an_organization_trail_outside_an_organization_names_the_way_out() {
    let s = Scenario::new();
    s.start_as("outsider", &[]);
    s.apply(OrgTrail, "trail", json!({"s3BucketName": "anywhere"}));
    assert!(s.stalled(OrgTrail, "trail", "Rejected").contains("isOrganizationTrail: false"));
}

/// A key with the alias `alias/logs`, which CloudTrail may use.
fn open_key(s: &Scenario, region: &str) -> Value {
    let allow = json!({"Effect": "Allow", "Principal": {"Service": "cloudtrail.amazonaws.com"}, "Action": "kms:*", "Resource": "*"});
    s.apply(KmsKey, "key", json!({"region": region, "aliases": ["logs"], "policy": key_policy(s, vec![allow])}));
    s.ready(KmsKey, "key")
}

fn alias_arn(s: &Scenario, region: &str) -> String {
    format!("arn:aws:kms:{region}:{}:alias/logs", s.aws.account("delegate"))
}

#[test]
fn a_key_means_the_same_as_id_arn_alias_and_alias_arn() {
    let s = Scenario::started();
    let key = open_key(&s, REGION);
    s.apply(Bucket, "logs", json!({}));
    for form in ["alias/logs".to_owned(), text(&key["keyId"]), alias_arn(&s, REGION), text(&key["arn"])] {
        s.apply(OrgTrail, "trail", json!({"s3BucketRef": to("logs"), "kmsKeyId": form}));
        s.ready(OrgTrail, "trail");
        assert_eq!(trail(&s)["KmsKeyId"], key["arn"], "{form}");
    }
    assert_eq!(s.aws.applied("UpdateTrail"), 0);

    s.apply(OrgTrail, "trail", json!({"s3BucketRef": to("logs"), "kmsKeyId": "alias/misspelt"}));
    assert!(s.stalled(OrgTrail, "trail", "Rejected").starts_with("configuration: DescribeKey answered NotFound"));
    assert_delivers(&s, "delegate");
}

#[test]
fn an_alias_arn_may_be_in_the_buckets_region_rather_than_the_trails() {
    let s = Scenario::started();
    let key = open_key(&s, "us-west-2");
    s.apply(Bucket, "logs", json!({"region": "us-west-2"}));
    s.apply(OrgTrail, "trail", json!({"s3BucketRef": to("logs"), "kmsKeyId": alias_arn(&s, "us-west-2")}));
    s.ready(OrgTrail, "trail");
    assert_eq!(trail(&s)["KmsKeyId"], key["arn"]);
}

/// Moves a trail while UpdateTrail fails for longer than a window. `old` and `new` are text that only
/// the grants for the old and the new place have, in the policy of the named object's resource.
fn moves_without_a_gap(change: Value, old: (Kind, &str, &str), new: (Kind, &str, &str)) {
    let s = Scenario::started();
    let objects = [
        manifest(Bucket, "a", json!({"encryption": {"kmsKeyRef": to("a"), "bucketKeyEnabled": true}})),
        manifest(Bucket, "b", json!({"encryption": {"sseAlgorithm": "AES256"}})),
        manifest(KmsKey, "a", json!({})),
        manifest(KmsKey, "b", json!({})),
    ];
    s.apply_all(&objects);
    let mut spec = json!({"s3BucketRef": to("a"), "s3KeyPrefix": "old", "kmsKeyRef": to("a")});
    s.apply(OrgTrail, "trail", spec.clone());
    s.ready(OrgTrail, "trail");
    s.all_ready(&objects);
    let [old, new] = [old, new].map(|(kind, name, marker)| {
        (text(&s.ready(kind, name)[if kind == Bucket { "bucketName" } else { "keyId" }]), marker)
    });

    let mark = s.aws.mark();
    s.aws.fault(json!({"effect": "deny", "operation": "UpdateTrail"}));
    change.as_object().unwrap().iter().for_each(|(field, value)| spec[field] = value.clone());
    s.apply(OrgTrail, "trail", spec);
    s.stalled(OrgTrail, "trail", "AccessDenied");
    s.wait_for_checks(2);
    assert_delivers(&s, "delegate");
    s.aws.clear_faults();
    s.ready(OrgTrail, "trail");

    let first_policy = |(resource, marker): &(String, &str), has_grant: bool| {
        let mut writes = s.aws.calls_after(mark).into_iter().filter(|call| call.applied && call.resource == *resource);
        writes
            .find(|call| call.operation.ends_with("Policy") && call.params.to_string().contains(marker) == has_grant)
            .ok_or(format!("no policy of {resource} in which {marker} is {has_grant}"))
    };
    let (granted, revoked) = (first_policy(&new, true).unwrap(), eventually(|| first_policy(&old, false)));
    let updates: Vec<_> = s.aws.calls_after(mark).into_iter().filter(|call| call.operation == "UpdateTrail").collect();
    let moved = updates.iter().find(|call| call.applied).unwrap();
    assert!(granted.seq < updates[0].seq, "the new grant comes first");
    assert!(revoked.at - moved.at >= WINDOW.as_secs_f64(), "the old grant went after {}s", revoked.at - moved.at);
    assert_delivers(&s, "delegate");
    assert!(!json!(s.kube.statuses(OrgTrail, "trail")).to_string().contains("NotDelivering"));
}

#[test]
fn a_trail_moves_to_another_bucket_with_no_gap_in_access() {
    moves_without_a_gap(json!({"s3BucketRef": to("b")}), (Bucket, "a", "TrailWrite"), (Bucket, "b", "TrailWrite"));
}

#[test]
fn a_trail_that_leaves_a_bucket_key_behind_may_decrypt_until_it_has_moved() {
    moves_without_a_gap(json!({"s3BucketRef": to("b")}), (KmsKey, "a", "TrailDecrypt"), (Bucket, "b", "TrailWrite"));
}

#[test]
fn a_trail_moves_to_another_prefix_with_no_gap_in_access() {
    moves_without_a_gap(json!({"s3KeyPrefix": "new"}), (Bucket, "a", "/old/AWSLogs"), (Bucket, "a", "/new/AWSLogs"));
}

#[test]
fn a_trail_moves_to_another_key_with_no_gap_in_access() {
    moves_without_a_gap(json!({"kmsKeyRef": to("b")}), (KmsKey, "a", "TrailEncrypt"), (KmsKey, "b", "TrailEncrypt"));
}

/// The trail logs to a bucket and key that were made by hand, and is Ready once its statements are pasted.
fn with_pasted_statements(s: &Scenario, are_observed: bool) -> (String, Value) {
    let bucket = format!("by-hand-{}", s.kube.namespace);
    s.aws.create_bucket("delegate", REGION, &bucket);
    let key = s.aws.kms("CreateKey", json!({}))["KeyMetadata"]["Arn"].take();
    if are_observed {
        s.apply(Bucket, "logs", json!({"observeOnly": true, "bucketName": bucket}));
        s.apply(KmsKey, "key", json!({"observeOnly": true, "keyId": key}));
        s.apply(OrgTrail, "trail", json!({"s3BucketRef": to("logs"), "kmsKeyRef": to("key"), "s3KeyPrefix": "p"}));
    } else {
        s.apply(OrgTrail, "trail", json!({"s3BucketName": bucket, "kmsKeyId": key, "s3KeyPrefix": "p"}));
    }
    let message = s.stalled(OrgTrail, "trail", "Rejected");
    assert!(message.contains("status.requiredStatements has what to add"), "{message}");

    let policy = json!({"Statement": required(s, &json!(format!("arn:aws:s3:::{bucket}")))});
    s.aws.s3("PutBucketPolicy", json!({"Bucket": bucket, "Policy": policy.to_string()}));
    s.aws.kms("PutKeyPolicy", json!({"KeyId": key, "Policy": key_policy(s, required(s, &key)).to_string()}));
    s.ready(OrgTrail, "trail");
    assert_delivers(s, "delegate");
    assert!(s.aws.writes_after(0).iter().all(|operation| !operation.ends_with("Policy")));
    (bucket, policy)
}

#[test]
fn the_required_statements_make_a_trail_work_with_observed_targets() {
    with_pasted_statements(&Scenario::started(), true);
}

#[test]
fn a_trail_with_literal_targets_says_when_it_cannot_deliver_and_recovers() {
    let s = Scenario::started();
    let (bucket, policy) = with_pasted_statements(&s, false);
    let mark = s.aws.mark();
    s.aws.s3("DeleteBucketPolicy", json!({"Bucket": bucket}));
    let message = s.stalled(OrgTrail, "trail", "NotDelivering");
    assert!(message.starts_with("delivery: ") && message.contains("log files: AccessDenied"), "{message}");

    s.aws.s3("PutBucketPolicy", json!({"Bucket": bucket, "Policy": policy.to_string()}));
    s.ready(OrgTrail, "trail");
    assert_eq!(s.aws.writes_after(mark), [""; 0]);
}

#[test]
fn without_grant_access_the_required_statements_can_be_declared_in_specs() {
    let s = Scenario::started();
    s.apply(Bucket, "logs", json!({}));
    s.apply(KmsKey, "key", json!({}));
    let (bucket, key) = (s.ready(Bucket, "logs"), s.ready(KmsKey, "key"));
    s.apply(OrgTrail, "trail", json!({"s3BucketRef": to("logs"), "kmsKeyRef": to("key"), "grantAccess": false}));
    s.stalled(OrgTrail, "trail", "Rejected");
    assert!(s.aws.writes_after(0).iter().all(|operation| !operation.ends_with("Policy")));

    s.apply(
        BucketPolicy,
        "trail",
        json!({"bucketRef": to("logs"), "policy": {"Statement": required(&s, &bucket["arn"])}}),
    );
    s.apply(KmsKey, "key", json!({"policy": key_policy(&s, required(&s, &key["arn"]))}));
    s.ready(OrgTrail, "trail");
    assert_delivers(&s, "delegate");
}

#[test]
fn somebody_stopping_the_logging_is_drift() {
    let s = Scenario::started();
    s.apply(Bucket, "logs", json!({}));
    s.apply(OrgTrail, "trail", json!({"s3BucketRef": to("logs")}));
    let arn = &s.ready(OrgTrail, "trail")["arn"];
    s.aws.cloudtrail("StopLogging", json!({"Name": arn}));
    wait_until("logging again", || s.aws.state()["trails"][0]["isLogging"] == true);
    wait_until("a warning", || {
        s.kube
            .events()
            .iter()
            .any(|event| event["reason"] == "Drifted" && text(&event["note"]).starts_with("logging: "))
    });
    s.ready(OrgTrail, "trail");
}
