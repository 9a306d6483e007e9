//! What is in use is not deleted, however its users name it and in whatever order objects come and go.

use crate::support::{lifetime::patch_spec, *};

fn key_state(s: &Scenario, key: &str) -> String {
    text(&s.aws.kms("DescribeKey", json!({"KeyId": key}))["KeyMetadata"]["KeyState"])
}

#[test]
fn a_key_whose_bucket_comes_back_while_it_is_being_deleted_is_restored() {
    let s = Scenario::started();
    s.apply(KmsKey, "key", json!({"deletionPolicy": "Delete"}));
    let spec = json!({"deletionPolicy": "Delete", "encryption": {"kmsKeyRef": {"name": "key"}}});
    s.data_bucket(spec.clone());
    let key = text(&s.ready(KmsKey, "key")["keyId"]);

    s.aws.fault(json!({"effect": "stale", "operation": "DescribeKey"}));
    s.kube.delete(Bucket, "data");
    s.kube.delete(KmsKey, "key");
    s.gone(Bucket, "data");
    wait_until("the scheduled deletion", || key_state(&s, &key) == "PendingDeletion");
    s.data_bucket(spec);
    s.aws.clear_faults();
    s.reconciling(KmsKey, "key", "InUse");
    wait_until("the key to be restored", || key_state(&s, &key) == "Enabled");
}

#[test]
fn a_new_user_waits_for_an_object_that_is_being_deleted_and_does_not_hold_it() {
    let s = Scenario::started();
    let target = s.data_bucket(json!({"deletionPolicy": "Delete"}));
    s.aws.s3("PutObject", json!({"Bucket": target, "Key": "kept", "Body": "x"}));
    s.kube.delete(Bucket, "data");
    s.stalled(Bucket, "data", "NotEmpty");
    // Kubernetes stamps both times in whole seconds.
    s.wait_for_checks(2);

    s.apply(Bucket, "late", json!({"logging": {"targetBucketRef": {"name": "data"}}}));
    assert_says(&s.reconciling(Bucket, "late", "WaitingForReference"), "is being deleted");
    s.aws.s3("DeleteObject", json!({"Bucket": target, "Key": "kept"}));
    s.gone(Bucket, "data");
}

/// Starts with the Buckets `app` and `data`, and gives the name of the second, which has this spec.
fn app_beside(data: Value) -> (Scenario, String) {
    let s = Scenario::new();
    s.start(&["--propagation-window", "10m", "--resync", "1h"]);
    s.apply(Bucket, "app", json!({}));
    s.ready(Bucket, "app");
    let target = s.data_bucket(data);
    (s, target)
}

/// Deletes the Bucket `data`, and has `app` begin to log while the deletion waits for the answer to this call.
/// Gives the message of the hold.
fn log_during(s: &Scenario, operation: &str, target: &str, logging: Value) -> String {
    let before = s.aws.called(operation);
    s.aws.fault(json!({"effect": "holdReply", "operation": operation, "resource": target}));
    s.kube.delete(Bucket, "data");
    wait_until(operation, || s.aws.called(operation) > before);
    s.apply(Bucket, "app", json!({"logging": logging}));
    s.ready(Bucket, "app");
    s.aws.clear_faults();
    s.reconciling(Bucket, "data", "InUse")
}

#[test]
fn a_use_that_begins_while_a_deletion_reads_aws_holds_it() {
    for is_literal in [true, false] {
        let (s, target) = app_beside(json!({"deletionPolicy": "Delete"}));
        // The sandbox holds only an answer that is no error, so the bucket needs a policy.
        let guard = json!({"Effect": "Deny", "Principal": "*", "Action": "s3:GetObject", "Resource": format!("arn:aws:s3:::{target}/*")});
        s.aws.s3("PutBucketPolicy", json!({"Bucket": target, "Policy": json!({"Statement": [guard]}).to_string()}));

        let (logging, cause) = match is_literal {
            true => (json!({"targetBucket": target}), "uses it for logging"),
            false => (json!({"targetBucketRef": {"name": "data"}, "grantAccess": false}), "refers to it"),
        };
        assert_says(&log_during(&s, "GetBucketPolicy", &target, logging), cause);
        assert_eq!(s.aws.called("DeleteBucket"), 0);
    }
}

#[test]
fn a_reference_that_begins_while_force_destroy_lists_the_contents_holds_the_deletion() {
    for has_contents in [true, false] {
        let (s, target) = app_beside(json!({"deletionPolicy": "Delete", "forceDestroy": true}));
        if has_contents {
            s.aws.s3("PutObject", json!({"Bucket": target, "Key": "log", "Body": "data"}));
        }

        let logging = json!({"targetBucketRef": {"name": "data"}, "grantAccess": false});
        assert_says(&log_during(&s, "ListObjectVersions", &target, logging), "refers to it");
        assert_eq!(s.aws.called("DeleteObjects") + s.aws.called("DeleteBucket"), 0);
    }
}

/// Deletes the KmsKey `key`, and has a bucket begin to use it while the deletion waits for the answer to this call.
fn use_key_during(s: &Scenario, operation: &str) -> String {
    let (key, _) = (text(&s.ready(KmsKey, "key")["arn"]), s.data_bucket(json!({})));
    s.aws.fault(json!({"effect": "holdReply", "operation": operation}));
    s.kube.delete(KmsKey, "key");
    wait_until(operation, || s.aws.called(operation) > 0);
    s.data_bucket(json!({"encryption": {"kmsKeyId": key}}));
    s.aws.clear_faults();
    s.reconciling(KmsKey, "key", "InUse");
    key
}

#[test]
fn a_key_that_gains_a_user_during_its_deletion_is_restored_with_its_aliases() {
    for (operation, freed) in [("ScheduleKeyDeletion", 0), ("DeleteAlias", 1)] {
        let s = Scenario::new();
        s.start(&["--propagation-window", "10m", "--resync", "1h"]);
        s.apply(KmsKey, "key", json!({"deletionPolicy": "Delete", "aliases": ["logs"]}));
        let key = use_key_during(&s, operation);

        wait_until("the alias", || s.aws.kms("ListAliases", json!({"KeyId": key})).to_string().contains("alias/logs"));
        wait_until("the key to be restored", || key_state(&s, &key) == "Enabled");
        assert_eq!(s.aws.called("DeleteAlias"), freed);
        assert!(!s.log().contains("changed outside Settle"), "{}", s.log());
        // The bucket must go on holding the key even if its object is deleted before the key's next reconcile.
        let statuses = s.kube.statuses(KmsKey, "key");
        let restoring = statuses.iter().find(|status| status["pending"].to_string().contains(r#""state""#)).unwrap();
        assert_eq!(restoring["ledger"]["encryptedBuckets"], json!([s.bucket_name("data")]));
    }
}

#[test]
fn an_adopted_key_that_is_restored_for_a_user_says_that_it_is_disabled() {
    let s = Scenario::new();
    s.start(&["--allow-adoption", "--propagation-window", "10m", "--resync", "1h"]);
    let id = text(&s.aws.kms("CreateKey", json!({}))["KeyMetadata"]["KeyId"]);
    s.apply(KmsKey, "key", json!({"adopt": true, "keyId": id, "deletionPolicy": "Delete"}));
    use_key_during(&s, "ScheduleKeyDeletion");
    let warns = || s.kube.get(KmsKey, "key").unwrap()["status"]["warnings"].to_string().contains("set enabled: true");
    wait_until("the warning", warns);
    assert_eq!(key_state(&s, &id), "Disabled");

    patch_spec(&s, KmsKey, "key", json!({"enabled": true}));
    wait_until("the key to be enabled", || key_state(&s, &id) == "Enabled" && !warns());
}

#[test]
fn a_use_by_a_literal_or_through_an_observed_copy_in_another_namespace_holds_the_deletion() {
    for (is_literal, is_copy_deleted) in [(true, false), (false, false), (false, true)] {
        let s = Scenario::new();
        let other = Scenario::with(s.aws.clone(), Cluster::shared());
        let namespaces = [&s.kube, &other.kube].map(|kube| kube.namespace.as_str());
        let mut command = Controller::command(
            &s.aws,
            &s.kube,
            "delegate",
            &["--namespace", namespaces[0], "--namespace", namespaces[1]],
        );
        command.env("KUBECONFIG", &s.kube.kubeconfig);
        s.start_with(command);
        s.apply(KmsKey, "key", json!({"deletionPolicy": "Delete"}));
        let (target, key) = (s.data_bucket(json!({"deletionPolicy": "Delete"})), text(&s.ready(KmsKey, "key")["arn"]));

        let mut spec = json!({"encryption": {"kmsKeyId": key}, "logging": {"targetBucket": target}});
        if !is_literal {
            other.apply(KmsKey, "copy", json!({"keyId": key, "observeOnly": true}));
            other.apply(Bucket, "copy", json!({"bucketName": target, "observeOnly": true}));
            spec = json!({"encryption": {"kmsKeyRef": {"name": "copy"}}, "logging": {"targetBucketRef": {"name": "copy"}}});
        }
        other.apply(Bucket, "app", spec);
        let app = other.bucket_name("app");
        if is_copy_deleted {
            // Its logs go where they did, although no object leads there any more.
            other.ready(Bucket, "app");
            other.kube.delete(Bucket, "copy");
            other.reconciling(Bucket, "app", "WaitingForReference");
        }
        s.kube.delete(KmsKey, "key");
        s.kube.delete(Bucket, "data");
        assert_says(&s.reconciling(KmsKey, "key", "InUse"), &app);
        assert_says(&s.reconciling(Bucket, "data", "InUse"), &app);

        // The bucket is retained, so its data still needs the key.
        other.kube.delete(Bucket, "app");
        s.gone(Bucket, "data");
        let mark = s.aws.mark();
        wait_until("two looks", || {
            s.aws.calls_after(mark).iter().filter(|call| call.operation == "HeadBucket").count() > 1
        });
        assert_eq!(key_state(&s, &key), "Enabled");
        patch_spec(&s, KmsKey, "key", json!({"forceDestroy": true}));
        s.gone(KmsKey, "key");
    }
}

#[test]
fn of_a_settings_entries_only_those_that_aws_has_hold_their_destinations() {
    let s = Scenario::started();
    let [kept, dropped, refused] = ["kept", "dropped", "refused"].map(|name| {
        s.apply(Bucket, name, json!({"deletionPolicy": "Delete"}));
        let bucket = text(&s.ready(Bucket, name)["bucketName"]);
        let destination = json!({"s3BucketDestination": {"format": "CSV", "bucket": bucket}});
        json!({"id": name, "includedObjectVersions": "All", "schedule": {"frequency": "Daily"}, "destination": destination})
    });
    s.data_bucket(json!({"inventory": [kept, dropped]}));
    s.ready(Bucket, "data");
    s.aws.fault(json!({"effect": "deny", "operation": "PutBucketInventoryConfiguration"}));
    s.apply(Bucket, "data", json!({"inventory": [kept, refused]}));
    s.stalled(Bucket, "data", "AccessDenied");

    ["kept", "dropped", "refused"].into_iter().for_each(|name| s.kube.delete(Bucket, name));
    s.gone(Bucket, "refused");
    s.gone(Bucket, "dropped");
    assert_says(&s.reconciling(Bucket, "kept", "InUse"), "uses it for inventory");
}

#[test]
fn a_bucket_that_is_replaced_under_lag_is_not_ready_on_reads_of_the_old_one() {
    let s = Scenario::started();
    let spec = json!({"deletionPolicy": "Delete", "versioning": {"status": "Enabled"}});
    let bucket = s.data_bucket(spec.clone());
    s.aws.weather(json!({"lagSeconds": 4}));
    let file = TempFile::holding(manifest(Bucket, "data", spec).to_string());
    s.kube.kubectl(&["replace", "--force", "-f", file.path()]);
    s.ready(Bucket, "data");
    assert_eq!(s.aws.s3("GetBucketVersioning", json!({"Bucket": bucket}))["Status"], "Enabled");
    assert_eq!(s.warning_events("Vanished"), [""; 0]);
}

#[test]
fn a_key_that_is_handed_over_before_a_rebuilt_cluster_finds_it_is_not_replaced() {
    let s = Scenario::started();
    s.apply(KmsKey, "key", json!({}));
    let key = text(&s.ready(KmsKey, "key")["keyId"]);
    s.kube.delete(KmsKey, "key");
    s.gone(KmsKey, "key");
    s.aws
        .kms("TagResource", json!({"KeyId": key, "Tags": [{"TagKey": "settle.dev/owner", "TagValue": "other/a/key"}]}));
    s.apply(KmsKey, "key", json!({}));
    s.stalled(KmsKey, "key", "NotOwned");

    // The new owner removes the alias by which the key was found.
    s.aws.kms("DeleteAlias", json!({"AliasName": format!("alias/settle/{}", s.owner("key"))}));
    s.wait_for_checks(3);
    s.stalled(KmsKey, "key", "NotOwned");
    assert_eq!(s.aws.applied("CreateKey"), 1);
}

#[test]
fn a_key_remembers_a_bucket_in_trouble_that_names_its_alias_but_not_one_in_another_account() {
    let s = Scenario::started();
    s.apply(KmsKey, "key", json!({"deletionPolicy": "Delete", "aliases": ["alias/data"]}));
    s.ready(KmsKey, "key");
    let encryption = json!({"kmsKeyId": "alias/data"});
    s.apply(Bucket, "far", json!({"encryption": encryption, "accountRef": {"name": s.admitted("member")}}));
    s.ready(Bucket, "far");
    s.aws.fault(json!({"effect": "deny", "operation": "PutBucketVersioning"}));
    s.apply(Bucket, "near", json!({"encryption": encryption, "versioning": {"status": "Enabled"}}));
    s.stalled(Bucket, "near", "AccessDenied");
    let near = text(&s.kube.get(Bucket, "near").unwrap()["status"]["bucketName"]);
    s.kube.delete(KmsKey, "key");
    s.reconciling(KmsKey, "key", "InUse");

    s.kube.delete(Bucket, "near");
    s.gone(Bucket, "near");
    wait_until("the memory", || s.reconciling(KmsKey, "key", "InUse").contains(&format!("{near} still exists")));
    s.aws.s3("DeleteBucket", json!({"Bucket": near}));
    s.gone(KmsKey, "key");
}

#[test]
fn force_destroy_does_not_override_a_reference_from_a_bucket_that_was_applied_afresh() {
    let s = Scenario::started();
    s.apply(KmsKey, "key", json!({"deletionPolicy": "Delete", "forceDestroy": true}));
    let spec = json!({"encryption": {"kmsKeyRef": {"name": "key"}}});
    for name in ["first", "second"] {
        s.apply(Bucket, name, spec.clone());
        s.ready(Bucket, name);
    }
    s.kube.delete(KmsKey, "key");
    s.kube.delete(Bucket, "second");
    s.gone(Bucket, "second");
    // Kubernetes stamps both times in whole seconds.
    let deleted = jiff::Timestamp::now().as_second();
    wait_until("the next second", || jiff::Timestamp::now().as_second() > deleted);
    s.apply(Bucket, "second", spec);
    s.ready(Bucket, "second");
    s.kube.delete(Bucket, "first");
    wait_until("the other user", || s.reconciling(KmsKey, "key", "InUse").contains("second"));
    assert_eq!(s.aws.applied("ScheduleKeyDeletion"), 0);
}
