//! References across namespaces, and the target's consent to them.

use crate::support::{teams::*, *};

fn logs_to(target: &Value) -> Value {
    json!({"logging": {"targetBucketRef": target}})
}

#[test]
fn without_consent_the_words_are_the_same_whether_or_not_the_target_exists_and_nothing_is_held() {
    let (platform, team) = platform_and_team();
    team.apply(Bucket, "app", json!({"logging": {"targetBucketRef": platform.reference("logs")}}));
    let absent = team.stalled(Bucket, "app", "NotAllowed");
    assert_says(&absent, "AccessLogs");

    let to_others = json!([{"namespaces": ["elsewhere"], "uses": ["AccessLogs"]}]);
    for shared_with in [Value::Null, team.may(&["TrailLogs", "Reports"]), to_others] {
        platform.apply(Bucket, "logs", json!({"sharedWith": shared_with, "deletionPolicy": "Delete"}));
        let logs = platform.bucket_name("logs");
        team.apply(Bucket, "app", json!({"logging": {"targetBucketRef": platform.reference("logs"), "targetPrefix": format!("{}/", fastrand::u32(..))}}));
        assert_eq!(team.stalled(Bucket, "app", "NotAllowed"), absent);
        assert!(platform.bucket_policy(&logs).is_empty());
    }
    platform.kube.delete(Bucket, "logs");
    platform.gone(Bucket, "logs");
    assert_eq!(platform.aws.applied("PutBucketLogging"), 0);
}

#[test]
fn a_shared_bucket_and_key_give_a_trail_its_grants_in_any_order_and_are_held_by_it() {
    let (platform, team) = platform_and_team();
    let spec = json!({"s3BucketRef": platform.reference("logs"), "kmsKeyRef": platform.reference("key"), "deletionPolicy": "Delete"});
    team.apply(OrgTrail, "audit", spec);
    team.stalled(OrgTrail, "audit", "NotAllowed");
    platform.apply(
        Bucket,
        "logs",
        json!({"sharedWith": team.may(&["TrailLogs"]), "deletionPolicy": "Delete", "forceDestroy": true}),
    );
    platform.apply(KmsKey, "key", json!({"sharedWith": team.may(&["Encryption"]), "deletionPolicy": "Delete"}));
    let trail = text(&team.ready(OrgTrail, "audit")["arn"]);
    platform.aws.assert_delivers("delegate", REGION, &trail);

    for (kind, name) in [(Bucket, "logs"), (KmsKey, "key")] {
        platform.kube.delete(kind, name);
        assert_says(&platform.reconciling(kind, name, "InUse"), &format!("{}/audit", team.kube.namespace));
    }
    team.kube.delete(OrgTrail, "audit");
    team.gone(OrgTrail, "audit");
    platform.gone(Bucket, "logs");
    platform.gone(KmsKey, "key");
}

#[test]
fn withdrawing_consent_removes_even_the_grants_of_suspended_and_retained_users_and_holds_their_settings() {
    let (platform, team) = platform_and_team();
    let tier = json!({"tier": team.kube.namespace});
    let shared = |uses: &str| json!([{"namespaceSelector": {"matchLabels": tier}, "uses": [uses]}]);
    platform.apply(Bucket, "logs", json!({"sharedWith": shared("AccessLogs")}));
    platform.apply(KmsKey, "key", json!({"sharedWith": shared("Encryption"), "deletionPolicy": "Delete"}));
    team.kube.label_namespace(tier.clone());
    let spec = estate::merged(
        logs_to(&platform.reference("logs")),
        &json!({"encryption": {"kmsKeyRef": platform.reference("key")}}),
    );
    let buckets = ["live", "suspended", "retained"].map(|name| {
        team.apply(Bucket, name, spec.clone());
        team.bucket_name(name)
    });
    let (logs, key) = (platform.bucket_name("logs"), platform.ready(KmsKey, "key")["arn"].clone());
    team.apply(Bucket, "suspended", estate::merged(spec, &json!({"suspend": true})));
    team.reconciling(Bucket, "suspended", "Suspended");
    team.kube.delete(Bucket, "retained");
    team.gone(Bucket, "retained");
    assert_eq!(platform.sids(&logs).len(), 3);

    team.kube.label_namespace(json!({}));
    team.stalled(Bucket, "live", "NotAllowed");
    platform.wait_for_sids(&logs, &[]);
    assert_eq!((team.log_target_of(&buckets[0]), team.key_of(&buckets[0])), (json!(logs), key));
    platform.kube.delete(KmsKey, "key");
    assert_says(&platform.reconciling(KmsKey, "key", "InUse"), "may hold data under this key");

    team.kube.label_namespace(tier);
    team.ready(Bucket, "live");
    assert_says(&json!(platform.bucket_policy(&logs)).to_string(), &buckets[0]);
}

#[test]
fn consent_lets_nothing_cross_but_grants_for_the_users_own_resources() {
    let (platform, team) = platform_and_team();
    platform.apply(
        Bucket,
        "logs",
        json!({"sharedWith": team.may(&["AccessLogs", "TrailLogs", "Reports", "Replication"])}),
    );
    platform.apply(Bucket, "private", json!({}));
    let (logs, private) = (platform.bucket_name("logs"), platform.bucket_name("private"));

    let policy = json!({"bucketRef": platform.reference("logs"), "presets": ["AcceptFlowLogs"]});
    assert_says(&team.kube.apply(&manifest(BucketPolicy, "across", policy)).unwrap_err(), "namespace");
    for (name, terms, reason) in [
        ("plain", json!({}), "NotOwned"),
        ("adopter", json!({"adopt": true}), "NotOwned"),
        ("observer", json!({"observeOnly": true}), "Drifted"),
    ] {
        let spec = estate::merged(
            json!({"bucketName": private, "logging": {"targetBucketRef": platform.reference("logs")}}),
            &terms,
        );
        team.apply(Bucket, name, spec);
        team.stalled(Bucket, name, reason);
    }
    team.apply(Bucket, "own", json!({}));
    let placeholder = format!("$(bucketArn:{}/logs)", platform.kube.namespace);
    let statement = json!({"Effect": "Deny", "Principal": "*", "Action": "s3:GetObject", "Resource": placeholder});
    team.apply(BucketPolicy, "nosy", json!({"bucketRef": {"name": "own"}, "policy": {"Statement": [statement]}}));
    wait_until("the placeholder does not resolve", || {
        team.held_up(BucketPolicy, "nosy", "WaitingForReference").contains("does not exist")
    });
    assert!(platform.bucket_policy(&logs).is_empty());
}

#[test]
fn every_reference_of_a_bucket_needs_consent_for_its_own_use() {
    let (platform, team) = platform_and_team();
    let (target, key) = (platform.reference("target"), platform.reference("key"));
    let versioned = json!({"versioning": {"status": "Enabled"}});
    let own = team.data_bucket(versioned.clone());
    let replicate = |to: Value| json!({"replication": {"roleArn": team.aws.role("delegate"), "rules": [{"destination": to, "sourceSelectionCriteria": {"sseKmsEncryptedObjects": {"status": "Enabled"}}}]}});
    let report = |to: Value| json!({"inventory": [{"id": "a", "includedObjectVersions": "All", "schedule": {"frequency": "Daily"}, "destination": {"s3BucketDestination": estate::merged(to, &json!({"format": "CSV"}))}}]});
    let export = json!({"dataExport": {"destination": {"s3BucketDestination": {"bucketRef": target}}}});
    let cases = [
        ("AccessLogs", logs_to(&target)),
        (
            "Replication",
            replicate(json!({"bucketRef": target, "kmsKeyId": "arn:aws:kms:eu-west-1:111122223333:key/1"})),
        ),
        ("Reports", report(json!({"bucketRef": target}))),
        ("Reports", json!({"analytics": [{"id": "a", "storageClassAnalysis": export}]})),
        ("Encryption", json!({"encryption": {"kmsKeyRef": key}})),
        ("Encryption", replicate(json!({"bucket": own, "kmsKeyRef": key}))),
        ("Encryption", report(json!({"bucket": own, "encryption": {"ssekms": {"kmsKeyRef": key}}}))),
    ];
    assert_eq!(cases.len(), Bucket.references().iter().filter(|field| field.purpose.is_use()).count());
    for (number, (_, spec)) in cases.iter().enumerate() {
        team.apply(Bucket, &format!("b{number}"), spec.clone());
    }
    let mut uses = vec!["TrailLogs"];
    for next in ["AccessLogs", "Replication", "Reports", "Encryption"] {
        platform.apply(Bucket, "target", estate::merged(json!({"sharedWith": team.may(&uses)}), &versioned));
        platform.apply(KmsKey, "key", json!({}));
        for (number, (needed, _)) in cases.iter().enumerate() {
            match uses.contains(needed) {
                true => drop(team.ready(Bucket, &format!("b{number}"))),
                false => assert_says(&team.stalled(Bucket, &format!("b{number}"), "NotAllowed"), needed),
            }
        }
        uses.push(next);
    }
    platform.apply(KmsKey, "key", json!({"sharedWith": team.may(&["Encryption"])}));
    team.all_ready(&team.kube.objects());

    // The key's status names each bucket under it.
    let rules = |names: Vec<String>| {
        let rule = |(priority, name): (usize, &String)| json!({"priority": priority, "filter": {}, "destination": {"bucket": name, "kmsKeyRef": key}, "sourceSelectionCriteria": {"sseKmsEncryptedObjects": {"status": "Enabled"}}});
        json!({"replication": {"roleArn": team.aws.role("delegate"), "rules": Vec::from_iter(names.iter().enumerate().map(rule))}})
    };
    team.apply(Bucket, "many", rules((0..101).map(|number| format!("bucket-{number}")).collect()));
    assert_says(&team.stalled(Bucket, "many", "NotAllowed"), "at most 100 buckets");
    team.apply(Bucket, "long", rules(vec!["x".repeat(300)]));
    assert_says(&team.stalled(Bucket, "long", "InvalidSpec"), "at most 255 characters");
}

#[test]
fn replication_to_another_namespace_needs_a_role_in_the_sources_account() {
    let (platform, team) = platform_and_team();
    platform.apply(
        Bucket,
        "vault",
        json!({"sharedWith": team.may(&["Replication"]), "versioning": {"status": "Enabled"}}),
    );
    let vault = platform.bucket_name("vault");
    let as_role = |account: &str| json!({"replication": {"roleArn": team.aws.role(account), "rules": [{"destination": {"bucketRef": platform.reference("vault")}}]}});
    team.apply(Bucket, "app", as_role("member"));
    assert_says(&team.stalled(Bucket, "app", "NotAllowed"), "needs a roleArn in this bucket's account");
    assert_eq!(team.aws.applied("PutBucketReplication"), 0);

    team.apply(Bucket, "app", as_role("delegate"));
    let rules = team.aws.s3("GetBucketReplication", json!({"Bucket": team.bucket_name("app")}));
    assert_says(&rules.to_string(), &vault);
}

#[test]
fn plan_reads_the_namespace_that_a_reference_names() {
    let (platform, team) = platform_and_team();
    platform.apply(Bucket, "logs", json!({"sharedWith": team.may(&["AccessLogs"])}));
    platform.ready(Bucket, "logs");
    let plan = team.plan_text(&[manifest(Bucket, "app", logs_to(&platform.reference("logs")))]);
    for phrase in [
        &format!("Bucket {}/logs: change", platform.kube.namespace),
        "SettleGrantAccessLogs",
        "1 to create, 1 to change",
    ] {
        assert_says(&plan, phrase);
    }
    assert_says(&team.plan_text(&[manifest(Bucket, "app", logs_to(&platform.reference("other")))]), "NotAllowed");
}
