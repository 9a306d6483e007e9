//! A deleted BucketPolicy takes its own statements with it, and nobody else's.

use crate::support::{lifetime::patch_spec, statements::*, *};

#[test]
fn a_finalizer_that_kubectl_replace_has_dropped_is_back_before_the_next_check() {
    let s = Scenario::new();
    s.start(&["--resync", "1h"]);
    let bucket = s.data_bucket(json!({}));
    s.settled_policy("reader", allow("Reader", "333333333333"));

    let file =
        TempFile::holding(manifest(BucketPolicy, "reader", on_data(allow("Reader", "333333333333"))).to_string());
    s.kube.kubectl(&["replace", "-f", file.path()]);
    wait_until("the finalizer", || s.kube.get(BucketPolicy, "reader").unwrap()["metadata"]["finalizers"].is_array());
    s.kube.delete(BucketPolicy, "reader");
    s.gone(BucketPolicy, "reader");
    assert_eq!(s.sids(&bucket), [""; 0]);
}

#[test]
fn on_a_bucket_whose_deletion_is_held_an_allow_is_revoked_and_a_deny_stays() {
    for reason in ["NotEmpty", "AccessDenied"] {
        let s = Scenario::started();
        let bucket = s.data_bucket(json!({"deletionPolicy": "Delete"}));
        let mut guard = deny("Guard");
        if reason == "NotEmpty" {
            s.aws.s3("PutObject", json!({"Bucket": bucket, "Key": "kept", "Body": "x"}));
        } else {
            (guard["Action"], guard["Resource"]) = (json!("s3:DeleteBucket"), json!("$(bucketArn)"));
        }
        s.settled_policy("both", json!([allow("Reader", "333333333333"), guard]));

        s.kube.delete(Bucket, "data");
        s.held_up(Bucket, "data", reason);
        s.kube.delete(BucketPolicy, "both");
        s.gone(BucketPolicy, "both");
        assert_eq!(s.sids(&bucket), ["Guard"], "{reason}");
    }
}

#[test]
fn a_public_policy_that_waits_for_the_block_holds_up_no_revocation() {
    let s = Scenario::started();
    let bucket = s.data_bucket(json!({}));
    s.settled_policy("reader", allow("Reader", "333333333333"));
    s.aws.fault(json!({"effect": "deny", "operation": "PutPublicAccessBlock"}));
    patch_spec(&s, Bucket, "data", json!({"publicAccessBlock": {"blockPublicPolicy": false}}));
    s.held_up(Bucket, "data", "AccessDenied");
    s.apply(BucketPolicy, "public", on_data(allow("Public", "*")));
    assert_says(&s.reconciling(BucketPolicy, "public", "Applying"), "publicAccessBlock");

    s.kube.delete(BucketPolicy, "reader");
    s.gone(BucketPolicy, "reader");
    assert_eq!(s.sids(&bucket), [""; 0]);
    s.aws.clear_faults();
    s.ready(BucketPolicy, "public");
    assert_eq!(s.sids(&bucket), ["Public"]);
}

#[test]
fn a_public_statement_behind_the_block_goes_once_it_is_in_the_way_of_a_revocation() {
    let s = Scenario::started();
    let bucket = s.data_bucket(json!({"publicAccessBlock": {"blockPublicPolicy": false}}));
    let mut inside = allow("Inside", "*");
    inside["Condition"] = json!({"StringEquals": {"aws:PrincipalOrgID": "$(organizationId)"}});
    s.settled_policy("inside", inside);
    s.settled_policy("public", allow("Public", "*"));
    s.settled_policy("reader", allow("Reader", "333333333333"));
    s.data_bucket(json!({"publicAccessBlock": {"restrictPublicBuckets": false}}));
    s.ready(Bucket, "data");

    // The public still reads the bucket, and no other object may end that.
    s.kube.delete(BucketPolicy, "reader");
    assert_says(&s.held_up(BucketPolicy, "reader", "Rejected"), "blockPublicPolicy");
    assert_eq!(s.sids(&bucket), ["Inside", "Public", "Reader"]);

    s.data_bucket(json!({}));
    s.gone(BucketPolicy, "reader");
    assert_eq!(s.sids(&bucket), ["Inside"]);
    assert_says(&s.held_up(BucketPolicy, "public", "Rejected"), "blockPublicPolicy");
    s.ready(BucketPolicy, "inside");
}

#[test]
fn a_policy_that_aws_never_took_leaves_a_strangers_statement_with_its_sid() {
    let s = Scenario::started();
    let (bucket, misspelt) = (s.data_bucket(json!({})), role(&s, "misspelt"));
    s.add_statement(&bucket, deny("Same"));
    s.aws.weather(json!({"invalidPrincipals": [misspelt]}));
    s.apply(BucketPolicy, "never", on_data(allow("Same", &*misspelt)));
    assert_says(&s.held_up(BucketPolicy, "never", "Rejected"), &misspelt);

    s.kube.delete(BucketPolicy, "never");
    s.gone(BucketPolicy, "never");
    assert_eq!(s.bucket_policy(&bucket)["Same"]["Effect"], "Deny");
}

#[test]
fn an_offer_that_aws_refuses_does_not_keep_another_objects_statement_with_its_sid_in_force() {
    let s = Scenario::started();
    let (bucket, misspelt) = (s.data_bucket(json!({})), role(&s, "misspelt"));
    s.settled_policy("first", allow("Same", "333333333333"));
    s.aws.weather(json!({"invalidPrincipals": [misspelt]}));
    s.apply(BucketPolicy, "second", on_data(allow("Same", &*misspelt)));
    s.stalled(BucketPolicy, "second", "NameTaken");

    s.kube.delete(BucketPolicy, "first");
    s.gone(BucketPolicy, "first");
    assert_eq!(s.sids(&bucket), [""; 0]);
    s.held_up(BucketPolicy, "second", "Rejected");
}

#[test]
fn exclusive_spares_a_suspended_policy_also_for_a_new_bucket_object() {
    let s = Scenario::started();
    let bucket = s.data_bucket(json!({}));
    s.settled_policy("guard", deny("Guard"));
    s.settled_policy("all", allow("All", "333333333333"));
    patch_spec(&s, BucketPolicy, "all", json!({"exclusive": true}));
    patch_spec(&s, BucketPolicy, "guard", json!({"suspend": true}));
    s.reconciling(BucketPolicy, "guard", "Suspended");

    s.kube.delete(Bucket, "data");
    s.gone(Bucket, "data");
    s.reconciling(BucketPolicy, "all", "WaitingForReference");
    s.add_statement(&bucket, deny("Theirs"));
    s.data_bucket(json!({}));
    s.ready(BucketPolicy, "all");
    assert_eq!(s.sids(&bucket), ["All", "Guard"]);
}
