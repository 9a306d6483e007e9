//! Advice fits its cause, and its reader: the status, a plan or an import.

use crate::support::{lifetime::patch_spec, *};

const OF_THE_CONTROLLER: [&str; 3] = ["retr", "nothing to do", "Settle keeps"];

fn import_error(s: &Scenario, resource: &str, name: &str) -> String {
    let output = s.cli(&["import", resource, name]);
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn each_reader_gets_only_the_advice_that_it_can_act_on() {
    let s = Scenario::started();
    s.apply(KmsKey, "key", json!({}));
    let id = text(&s.ready(KmsKey, "key")["keyId"]);
    let root = json!({"Effect": "Allow", "Principal": {"AWS": "$(accountId)"}, "Action": "kms:*", "Resource": "*"});
    let edited = manifest(KmsKey, "key", json!({"policy": {"Statement": [root]}}));
    let error = |code: &str| json!({"effect": "error", "code": code});
    for (mut fault, for_all) in [
        (json!({"effect": "deny"}), "have a principal that it still allows change it in AWS."),
        (json!({"effect": "deny", "by": "service control policy"}), "Ask whoever manages the organization"),
        (json!({"effect": "throttle"}), "ThrottlingException"),
        (error("KMSInternalException"), "KMSInternalException"),
        (error("ValidationException"), "ValidationException"),
        (error("LimitExceededException"), "LimitExceededException"),
    ] {
        fault["operation"] = json!("GetKeyPolicy");
        s.aws.fault(fault);
        let (imported, planned) = (import_error(&s, "key", &id), s.plan_text(std::slice::from_ref(&edited)));
        for said in [&imported, &planned] {
            assert_says(said, for_all);
            assert!(OF_THE_CONTROLLER.iter().all(|words| !said.contains(words)), "{said}");
        }
        assert!(!imported.contains("spec"), "{imported}");
        s.aws.clear_faults();
    }

    s.aws.fault(json!({"effect": "deny", "operation": "GetKeyPolicy", "by": "service control policy"}));
    s.kube.apply(&edited).unwrap();
    let message = s.held_up(KmsKey, "key", "AccessDenied");
    assert_says(&message, "exempt Settle's role. Settle keeps retrying.");
    assert!(!message.contains("locks Settle out"), "{message}");
}

#[test]
fn a_setting_that_the_region_lacks_says_so_and_removing_it_heals() {
    let s = Scenario::started();
    s.aws.fault(json!({"effect": "error", "operation": "*BucketMetrics*", "code": "MethodNotAllowed"}));
    s.apply(Bucket, "data", json!({"metrics": [{"id": "all"}]}));
    let message = s.stalled(Bucket, "data", "InvalidSpec");
    assert_says(&message, "AWS does not offer that");
    assert!(!message.contains("Correct the spec"), "{message}");

    patch_spec(&s, Bucket, "data", json!({"metrics": null}));
    s.ready(Bucket, "data");
    s.wait_for_checks(1);
    s.assert_silent(1);
}

#[test]
fn an_acl_that_blocks_bucket_owner_enforced_is_named_with_its_cure() {
    let s = Scenario::started();
    s.apply(Bucket, "old", json!({"objectOwnership": "ObjectWriter"}));
    let bucket = s.bucket_name("old");
    s.aws.s3("PutBucketAcl", json!({"Bucket": bucket, "ACL": "log-delivery-write"}));
    s.apply(Bucket, "old", json!({"objectOwnership": "BucketOwnerEnforced"}));
    let message = s.held_up(Bucket, "old", "Rejected");
    assert_says(&message, "set acl: {canned: private}");

    s.apply(Bucket, "old", json!({"objectOwnership": "BucketOwnerEnforced", "acl": {"canned": "private"}}));
    s.ready(Bucket, "old");
    let controls = s.aws.s3("GetBucketOwnershipControls", json!({"Bucket": bucket}));
    assert_eq!(controls["OwnershipControls"]["Rules"][0]["ObjectOwnership"], "BucketOwnerEnforced");
}

#[test]
fn such_an_answer_for_a_setting_that_was_written_does_not_drop_its_removal() {
    let s = Scenario::started();
    s.apply(Bucket, "data", json!({"lifecycle": {"rules": [{"id": "old", "expiration": {"days": 9}}]}}));
    let read = json!({"Effect": "Allow", "Principal": {"AWS": s.aws.account("member")}, "Action": "s3:ListBucket",
        "Resource": "$(bucketArn)"});
    s.apply(BucketPolicy, "share", json!({"bucketRef": {"name": "data"}, "policy": {"Statement": [read]}}));
    s.ready(BucketPolicy, "share");
    let bucket = s.bucket_name("data");

    s.kill();
    s.kube.delete(BucketPolicy, "share");
    patch_spec(&s, Bucket, "data", json!({"lifecycle": null}));
    for operation in ["GetBucketPolicy", "GetBucketLifecycleConfiguration"] {
        s.aws.fault(json!({"effect": "error", "operation": operation, "code": "NotImplemented", "times": 3}));
    }
    s.start(&[]);
    s.gone(BucketPolicy, "share");
    s.ready(Bucket, "data");
    for operation in ["GetBucketPolicy", "GetBucketLifecycleConfiguration"] {
        let found = s.aws.try_call("delegate", REGION, "s3", operation, json!({"Bucket": bucket}));
        assert!(found.is_err(), "{found:?}");
    }
}

#[test]
fn import_gives_advice_also_when_it_cannot_find_the_resource() {
    let s = Scenario::new();
    s.aws.fault(json!({"effect": "deny", "operation": "Describe*", "by": "service control policy"}));
    for resource in ["key", "trail"] {
        assert_says(&import_error(&s, resource, "audit"), "Ask whoever manages the organization");
    }
}

#[test]
fn a_refusal_over_versioning_names_the_setting_that_stands_in_the_way() {
    let s = Scenario::started();
    s.apply(Bucket, "replica", json!({}));
    let rules = json!([{"destination": {"bucketRef": {"name": "replica"}}}]);
    s.apply(Bucket, "data", json!({"replication": {"roleArn": s.aws.role("delegate"), "rules": rules}}));
    assert_says(&s.held_up(Bucket, "data", "Rejected"), "if it is a Bucket, declare versioning there");

    s.apply(Bucket, "locked", json!({"objectLock": {}}));
    s.ready(Bucket, "locked");
    s.apply(Bucket, "locked", json!({"versioning": {"status": "Suspended"}}));
    let message = s.held_up(Bucket, "locked", "Rejected");
    assert_says(&message, "Under object lock");
    assert!(!message.contains("replication"), "{message}");
}
