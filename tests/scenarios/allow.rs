//! A BucketPolicy's `allow`: statements for the bucket, and for its keys.

use crate::support::{statements::role, teams::*, *};

fn allowing(principal: &str, access: &str) -> Value {
    json!({"bucketRef": {"name": "data"}, "allow": [{"principals": [principal], "access": access, "prefix": "in/"}]})
}

fn under(key: &str) -> Value {
    json!({"encryption": {"kmsKeyRef": {"name": key}}})
}

fn key(s: &Scenario, name: &str, spec: Value) -> String {
    s.apply(KmsKey, name, spec);
    text(&s.ready(KmsKey, name)["arn"])
}

fn admits(s: &Scenario, key: &str, principal: &str) -> bool {
    json!(s.key_policy(key)).to_string().contains(principal)
}

#[test]
fn it_opens_the_prefix_and_the_keys_past_and_present_only_through_s3_for_this_bucket() {
    let s = Scenario::new();
    s.start(&["--resync", "1h"]);
    let admin = json!({"Effect": "Allow", "Principal": {"AWS": "$(accountId)"}, "Action": "kms:*", "Resource": "*"});
    let keys = [key(&s, "old", json!({})), key(&s, "new", json!({"policy": {"Statement": [admin]}}))];
    let unrelated = key(&s, "unrelated", json!({}));
    s.data_bucket(under("old"));
    let (bucket, app) = (s.data_bucket(under("new")), role(&s, "app"));
    let arn = format!("arn:aws:s3:::{bucket}");

    for (access, reads, writes) in [("Read", true, false), ("Write", false, true), ("ReadWrite", true, true)] {
        s.apply(BucketPolicy, "app", allowing(&app, access));
        assert_eq!(s.ready(BucketPolicy, "app")["requiredStatements"], Value::Null);
        let policy = s.bucket_policy(&bucket);
        for (action, path, context, expected) in [
            ("s3:GetObject", "/in/a", json!({}), reads),
            ("s3:ListBucket", "", json!({"s3:prefix": "in/"}), reads),
            ("s3:PutObject", "/in/a", json!({}), writes),
            ("s3:GetObject", "/out/a", json!({}), false),
            ("s3:ListBucket", "", json!({}), false),
            ("s3:DeleteObjectVersion", "/in/a", json!({}), false),
            ("s3:PutBucketPolicy", "", json!({}), false),
        ] {
            assert_eq!(
                decision(&policy, &app, action, &format!("{arn}{path}"), context) == "allowed",
                expected,
                "{access} {action} {path}"
            );
        }
        for key in &keys {
            let policy = s.key_policy(key);
            for (action, service, object, expected) in [
                ("kms:Decrypt", "s3", format!("{arn}/in/a"), true),
                ("kms:Decrypt", "s3", arn.clone(), true),
                ("kms:GenerateDataKey", "s3", format!("{arn}/in/a"), writes),
                ("kms:Decrypt", "s3", format!("{arn}-other/in/a"), false),
                ("kms:Decrypt", "sqs", format!("{arn}/in/a"), false),
            ] {
                let context = json!({"kms:ViaService": format!("{service}.{REGION}.amazonaws.com"), "kms:EncryptionContext:aws:s3:arn": object});
                assert_eq!(
                    decision(&policy, &app, action, key, context) == "allowed",
                    expected,
                    "{access} {action} {service} {object}"
                );
            }
        }
    }
    assert!(!admits(&s, &unrelated, &app));

    // An edit that AWS refuses leaves both policies as they were.
    let misspelt = format!("{app}x");
    s.aws.weather(json!({"invalidPrincipals": [misspelt]}));
    s.apply(BucketPolicy, "app", allowing(&misspelt, "Read"));
    s.held_up(BucketPolicy, "app", "Rejected");
    assert!(keys.iter().all(|key| admits(&s, key, &app)));
    s.kube.delete(BucketPolicy, "app");
    s.gone(BucketPolicy, "app");
    assert!(s.sids(&bucket).is_empty() && !keys.iter().any(|key| admits(&s, key, &app)));
}

#[test]
fn the_keys_statements_stay_with_a_retained_bucket_and_go_with_a_deleted_one() {
    for (policy, stays) in [("Retain", true), ("Delete", false)] {
        let s = Scenario::started();
        let admin =
            json!({"Effect": "Allow", "Principal": {"AWS": "$(accountId)"}, "Action": "kms:*", "Resource": "*"});
        let (key, app) = (key(&s, "key", json!({"policy": {"Statement": [admin]}})), role(&s, "app"));
        s.data_bucket(estate::merged(under("key"), &json!({"deletionPolicy": policy})));
        s.apply(BucketPolicy, "app", allowing(&app, "Read"));
        s.ready(BucketPolicy, "app");
        s.kube.kubectl(&["delete", "s3policy/app", "s3bucket/data"]);
        s.wait_for_checks(2);
        assert_eq!(admits(&s, &key, &app), stays, "{policy}");
    }
}

#[test]
fn the_keys_statements_go_with_the_buckets_even_where_no_object_is_left_to_withdraw_them() {
    let s = Scenario::started();
    let (arn, old, new) = (key(&s, "key", json!({})), role(&s, "old"), role(&s, "new"));
    s.data_bucket(under("key"));
    s.apply(BucketPolicy, "app", estate::merged(allowing(&old, "Read"), &json!({"deletionPolicy": "Retain"})));
    s.ready(BucketPolicy, "app");
    s.kube.delete(BucketPolicy, "app");
    s.gone(BucketPolicy, "app");
    // For longer than the ledger remembers most objects that have gone.
    s.wait_for_checks(8);
    assert!(admits(&s, &arn, &old));

    s.apply(
        BucketPolicy,
        "app",
        json!({"bucketRef": {"name": "data"}, "presets": ["AcceptFlowLogs"], "exclusive": true}),
    );
    wait_until("the exclusive policy reaches the key", || !admits(&s, &arn, &old));
    s.apply(BucketPolicy, "app", allowing(&new, "Read"));
    s.ready(BucketPolicy, "app");

    s.kube.delete(KmsKey, "key");
    s.gone(KmsKey, "key");
    s.apply(BucketPolicy, "app", allowing(&old, "Read"));
    s.ready(BucketPolicy, "app");
    key(&s, "key", json!({}));
    wait_until("the key catches up with the edit", || admits(&s, &arn, &old) && !admits(&s, &arn, &new));
}

#[test]
fn in_a_rebuilt_cluster_an_edit_still_reaches_the_buckets_earlier_key() {
    let s = Scenario::started();
    let admin = json!({"Effect": "Allow", "Principal": {"AWS": "$(accountId)"}, "Action": "kms:*", "Resource": "*"});
    let (declared, first, second) = (json!({"policy": {"Statement": [admin]}}), role(&s, "first"), role(&s, "second"));
    let earlier = key(&s, "old", declared.clone());
    key(&s, "new", json!({}));
    s.data_bucket(under("old"));
    s.data_bucket(under("new"));
    s.apply(BucketPolicy, "app", estate::merged(allowing(&first, "Read"), &json!({"deletionPolicy": "Retain"})));
    s.ready(BucketPolicy, "app");
    s.kube.kubectl(&["delete", "s3policy/app", "s3bucket/data", "kmskey/old"]);

    key(&s, "old", declared);
    s.data_bucket(under("new"));
    s.apply(BucketPolicy, "app", estate::merged(allowing(&second, "Read"), &json!({"exclusive": true})));
    wait_until("the earlier key follows", || admits(&s, &earlier, &second) && !admits(&s, &earlier, &first));
}

#[test]
fn for_a_key_of_another_namespace_or_an_observed_bucket_the_status_has_what_to_add() {
    let (platform, team) = platform_and_team();
    let (central, app) =
        (key(&platform, "central", json!({"sharedWith": team.may(&["Encryption"])})), role(&team, "app"));
    let bucket = team.data_bucket(json!({"encryption": {"kmsKeyRef": platform.reference("central")}}));
    team.apply(BucketPolicy, "app", allowing(&app, "Read"));
    let required = team.ready(BucketPolicy, "app")["requiredStatements"][0].clone();
    assert_eq!(required["resource"], central);
    assert!(!admits(&platform, &central, &app));

    // The key's own namespace may observe the bucket, but does not own it.
    platform.data_bucket(json!({"bucketName": bucket, "observeOnly": true}));
    platform.apply(BucketPolicy, "app", allowing(&app, "Read"));
    wait_until("the observer has the statements", || {
        platform.status_of(BucketPolicy, "app")["requiredStatements"][0] == required
    });
    assert!(!admits(&platform, &central, &app));

    let admin = json!({"Effect": "Allow", "Principal": {"AWS": "$(accountId)"}, "Action": "kms:*", "Resource": "*"});
    let mut statements: Vec<Value> = serde_json::from_str(&text(&required["statements"])).unwrap();
    statements.push(admin);
    key(&platform, "central", json!({"sharedWith": team.may(&["Encryption"]), "policy": {"Statement": statements}}));
    assert!(admits(&platform, &central, &app));
}
