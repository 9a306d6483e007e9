//! Every type of key, the order of rotation and disabling, and policies that go wrong.

use std::collections::BTreeSet;

use crate::support::*;

fn allow_account(sid: &str, action: &str) -> Value {
    json!({"Sid": sid, "Effect": "Allow", "Principal": {"AWS": "$(accountId)"}, "Action": action, "Resource": "*"})
}

fn metadata(s: &Scenario, id: &Value) -> Value {
    s.aws.kms("DescribeKey", json!({"KeyId": id}))["KeyMetadata"].take()
}

fn rotation_days(s: &Scenario, id: &Value) -> Value {
    s.aws.kms("GetKeyRotationStatus", json!({"KeyId": id}))["RotationPeriodInDays"].take()
}

fn sids(s: &Scenario, id: &Value) -> Vec<String> {
    s.key_policy(&text(id)).into_keys().collect()
}

/// From the documentation of CreateKey.
fn usages(spec: &str) -> &'static [&'static str] {
    match spec {
        "SYMMETRIC_DEFAULT" => &["ENCRYPT_DECRYPT"],
        "SM2" => &["ENCRYPT_DECRYPT", "SIGN_VERIFY", "KEY_AGREEMENT"],
        _ if spec.starts_with("RSA_") => &["ENCRYPT_DECRYPT", "SIGN_VERIFY"],
        _ if spec.starts_with("ECC_NIST_P") => &["SIGN_VERIFY", "KEY_AGREEMENT"],
        _ if spec.starts_with("HMAC_") => &["GENERATE_VERIFY_MAC"],
        _ if spec.starts_with("ML_KEM_") => &["ENCAPSULATE_DECAPSULATE"],
        _ => &["SIGN_VERIFY"],
    }
}

#[test]
fn every_key_spec_and_usage_becomes_ready_with_no_call_that_its_type_refuses() {
    let s = Scenario::new();
    s.start(&["--resync", "1h", "--propagation-window", "10m"]);
    let types = aws_sdk_kms::types::KeySpec::values()
        .iter()
        .flat_map(|spec| usages(spec).iter().map(move |usage| (spec, usage)));
    let keys: Vec<_> = types
        .map(|(spec, usage)| {
            let name = format!("{spec}-{usage}").to_lowercase().replace('_', "-");
            manifest(KmsKey, &name, json!({"keySpec": spec, "keyUsage": usage, "enableKeyRotation": false}))
        })
        .collect();
    s.apply_all(&keys);

    let mut symmetric = BTreeSet::new();
    for key in &keys {
        let id = &s.ready(KmsKey, &name_of(key))["keyId"];
        let (found, spec) = (metadata(&s, id), &key["spec"]);
        assert_eq!((&found["KeySpec"], &found["KeyUsage"]), (&spec["keySpec"], &spec["keyUsage"]));
        symmetric.extend((spec["keySpec"] == "SYMMETRIC_DEFAULT").then(|| text(id)));
    }
    assert_eq!(s.aws.live_keys().len(), keys.len());
    let calls = s.aws.calls_after(0);
    let asked_about_rotation = calls.iter().filter(|call| call.operation.contains("Rotation"));
    assert_eq!(asked_about_rotation.map(|call| call.resource.clone()).collect::<BTreeSet<_>>(), symmetric);
    let refused: Vec<_> =
        calls.iter().filter(|call| call.code.as_ref().is_some_and(|code| code != "NotFoundException")).collect();
    assert!(refused.is_empty(), "{refused:#?}");
}

#[test]
fn a_multi_region_key_rotates_and_is_found_again_by_its_id() {
    let s = Scenario::started();
    s.apply(KmsKey, "key", json!({"multiRegion": true, "enableKeyRotation": true}));
    let key = s.ready(KmsKey, "key");
    assert_eq!(metadata(&s, &key["keyId"])["MultiRegion"], true);
    assert_eq!(rotation_days(&s, &key["keyId"]), 365);

    s.apply(KmsKey, "same", json!({"observeOnly": true, "keyId": key["keyId"], "multiRegion": true}));
    s.apply(KmsKey, "other", json!({"observeOnly": true, "keyId": key["arn"], "multiRegion": false}));
    assert_eq!(s.ready(KmsKey, "same")["arn"], key["arn"]);
    assert!(s.stalled(KmsKey, "other", "Drifted").starts_with("multiRegion: the key has true, not false"));
}

#[test]
fn a_new_key_that_is_disabled_and_rotates_gets_both_although_rotation_fails_at_first() {
    let s = Scenario::new();
    s.start(&["--propagation-window", "10m"]);
    s.aws.fault(json!({"effect": "throttle", "operation": "EnableKeyRotation", "times": 1}));
    s.apply(KmsKey, "key", json!({"enabled": false, "enableKeyRotation": true, "rotationPeriodInDays": 90}));
    let id = &s.ready(KmsKey, "key")["keyId"];
    assert_eq!((&metadata(&s, id)["KeyState"], rotation_days(&s, id)), (&json!("Disabled"), json!(90)));
    assert_eq!(s.aws.applied("EnableKey"), 0);
}

#[test]
fn a_disabled_key_is_never_enabled_just_to_change_its_rotation() {
    let s = Scenario::started();
    s.apply(KmsKey, "key", json!({"enabled": false}));
    let id = &s.ready(KmsKey, "key")["keyId"];
    s.apply(KmsKey, "key", json!({"enabled": false, "enableKeyRotation": true, "description": "changed"}));
    let message = s.stalled(KmsKey, "key", "Rejected");
    assert!(message.starts_with("rotation: ") && message.contains("never enables a key just to"), "{message}");
    assert_eq!(metadata(&s, id)["Description"], "changed");
    assert!(!s.aws.writes_after(0).contains(&"EnableKey".to_owned()));

    s.apply(KmsKey, "key", json!({"enabled": true, "enableKeyRotation": true}));
    s.ready(KmsKey, "key");
    assert_eq!(rotation_days(&s, id), 365);
}

#[test]
fn a_policy_that_would_lock_settle_out_is_explained_at_creation_and_later() {
    let s = Scenario::started();
    let apply = |sid, action| s.apply(KmsKey, "key", json!({"policy": {"Statement": [allow_account(sid, action)]}}));
    let is_explained = || {
        let message = s.stalled(KmsKey, "key", "Rejected");
        assert!(message.contains("would lock Settle out of the key. Add a statement"), "{message}");
    };
    apply("Use", "kms:Decrypt");
    is_explained();
    assert!(s.aws.live_keys().is_empty());

    apply("Admin", "kms:*");
    let id = &s.ready(KmsKey, "key")["keyId"];
    apply("Use", "kms:Decrypt");
    is_explained();
    assert_eq!(sids(&s, id), ["Admin"]);
}

#[test]
fn a_policy_that_passes_the_lockout_check_but_denies_reads_is_explained() {
    let s = Scenario::started();
    let apply = |action| s.apply(KmsKey, "key", json!({"policy": {"Statement": [allow_account("Admin", action)]}}));
    apply("kms:PutKeyPolicy");
    let message = s.stalled(KmsKey, "key", "AccessDenied");
    assert!(message.contains("DescribeKey") && message.contains("If that policy locks Settle out"), "{message}");

    apply("kms:*");
    let id = &s.aws.live_keys()[0]["id"];
    let open = json!({"Statement": [allow_account("Rescue", "kms:*")]}).to_string();
    s.aws.kms("PutKeyPolicy", json!({"KeyId": id, "Policy": open.replace("$(accountId)", &s.aws.account("delegate"))}));
    assert_eq!(&s.ready(KmsKey, "key")["keyId"], id);
    assert_eq!((sids(&s, id), s.aws.applied("CreateKey")), (vec!["Admin".to_owned()], 1));
}

#[test]
fn a_rejected_key_policy_does_not_hold_up_a_trails_grants() {
    let s = Scenario::started();
    s.apply(KmsKey, "key", json!({"policy": {"Statement": [allow_account("Admin", "kms:*")]}}));
    let id = &s.ready(KmsKey, "key")["keyId"];
    let missing = format!("arn:aws:iam::{}:role/missing", s.aws.account("delegate"));
    s.aws.weather(json!({"invalidPrincipals": [missing]}));
    let bad = json!({"Sid": "Bad", "Effect": "Allow", "Principal": {"AWS": missing}, "Action": "kms:Decrypt", "Resource": "*"});
    s.apply(KmsKey, "key", json!({"policy": {"Statement": [allow_account("Admin", "kms:*"), bad]}}));
    assert!(s.stalled(KmsKey, "key", "Rejected").contains("invalid principals"));

    s.apply(Bucket, "logs", json!({}));
    s.apply(OrgTrail, "trail", json!({"s3BucketRef": {"name": "logs"}, "kmsKeyRef": {"name": "key"}}));
    s.ready(OrgTrail, "trail");
    let stored = sids(&s, id);
    assert!(stored.len() == 3 && stored[0] == "Admin" && stored[1].starts_with("SettleGrant"), "{stored:?}");

    s.aws.weather(json!({"invalidPrincipals": []}));
    s.ready(KmsKey, "key");
    assert_eq!(sids(&s, id).len(), 4);
}

#[test]
fn a_policy_that_is_removed_from_the_spec_stays_also_when_grants_join_it() {
    let s = Scenario::started();
    let statements = [allow_account("Admin", "kms:*"), allow_account("Read", "kms:Decrypt")];
    s.apply(KmsKey, "key", json!({"policy": {"Statement": statements}}));
    let id = &s.ready(KmsKey, "key")["keyId"];
    s.apply(KmsKey, "key", json!({}));
    s.ready(KmsKey, "key");
    s.assert_silent(6);
    assert_eq!(s.aws.applied("PutKeyPolicy"), 0);

    s.apply(Bucket, "logs", json!({}));
    s.apply(OrgTrail, "trail", json!({"s3BucketRef": {"name": "logs"}, "kmsKeyRef": {"name": "key"}}));
    s.ready(OrgTrail, "trail");
    assert_eq!(sids(&s, id)[..2], ["Admin", "Read"]);
}
