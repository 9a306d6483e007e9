//! Several BucketPolicies on one bucket.

use crate::support::{lifetime::patch_spec, statements::on_data, *};

fn statement(sid: &str, path: &str) -> Value {
    json!({"Sid": sid, "Effect": "Deny", "Principal": "*", "Action": "s3:DeleteObject", "Resource": format!("$(bucketArn)/{path}")})
}

/// A Ready bucket with the policy "base", and the bucket's name.
fn with_base() -> (Scenario, String) {
    let s = Scenario::started();
    s.apply(Bucket, "data", json!({}));
    s.apply(BucketPolicy, "base", on_data(json!([statement("Base", "base")])));
    s.ready(BucketPolicy, "base");
    let bucket = s.bucket_name("data");
    (s, bucket)
}

fn add_from_outside(s: &Scenario, bucket: &str, sid: &str) {
    s.add_statement(bucket, statement(sid, "x"));
}

#[test]
fn undeclared_statements_are_kept_and_reported_until_a_policy_is_exclusive() {
    let (s, bucket) = with_base();
    add_from_outside(&s, &bucket, "Foreign");
    let undeclared = |kind, name| s.kube.get(kind, name).unwrap()["status"]["undeclaredStatements"].clone();
    wait_until("the report", || {
        undeclared(Bucket, "data") == json!(["Foreign"]) && undeclared(BucketPolicy, "base") == json!(["Foreign"])
    });
    wait_until("the event", || {
        s.kube.events().iter().any(|event| event["type"] == "Warning" && text(&event["note"]).contains("Foreign"))
    });
    s.apply(BucketPolicy, "more", on_data(json!([statement("More", "more")])));
    s.apply(OrgTrail, "org", json!({"s3BucketRef": {"name": "data"}}));
    s.ready(BucketPolicy, "more");
    s.ready(OrgTrail, "org");
    let mut expected = s.sids(&bucket);
    assert_eq!((&expected[..3], expected.len()), (&["Base", "Foreign", "More"].map(String::from)[..], 5));

    patch_spec(&s, BucketPolicy, "more", json!({"exclusive": true}));
    s.ready(BucketPolicy, "more");
    expected.retain(|sid| sid != "Foreign");
    assert_eq!(s.sids(&bucket), expected, "other objects' statements and the grants stay");
    wait_until("the report to go", || undeclared(BucketPolicy, "base").is_null());
    add_from_outside(&s, &bucket, "Later");
    wait_until("the later one to go", || s.sids(&bucket) == expected);
}

#[test]
fn a_sid_belongs_to_the_object_that_had_it_first_and_content_without_one_is_shared() {
    let (s, bucket) = with_base();
    s.apply(BucketPolicy, "rival", on_data(json!([statement("Base", "rival")])));
    assert!(s.stalled(BucketPolicy, "rival", "NameTaken").contains(r#"the Sid "Base" belongs to BucketPolicy base,"#));
    assert!(text(&s.bucket_policy(&bucket)["Base"]["Resource"]).ends_with("/base"));

    for name in ["twin-a", "twin-b"] {
        s.apply(BucketPolicy, name, on_data(statement("", "shared")));
        s.ready(BucketPolicy, name);
    }
    for name in ["base", "twin-a"] {
        s.kube.delete(BucketPolicy, name);
    }
    s.gone(BucketPolicy, "twin-a");
    s.ready(BucketPolicy, "rival");
    let policy = s.bucket_policy(&bucket);
    assert!(
        text(&policy["Base"]["Resource"]).ends_with("/rival") && text(&policy[""]["Resource"]).ends_with("/shared"),
        "{policy:?}"
    );
}

#[test]
fn a_policy_that_aws_rejects_keeps_its_last_good_statements_and_holds_up_no_other() {
    let (s, bucket) = with_base();
    let role = format!("arn:aws:iam::{}:role/late", s.aws.account("delegate"));
    s.aws.weather(json!({"invalidPrincipals": [role]}));
    let (mut late, mut foreign) = (statement("Late", "late"), statement("Wrong", ""));
    (late["Principal"], foreign["Resource"]) = (json!({"AWS": role}), json!("arn:aws:s3:::another/*"));
    s.apply(BucketPolicy, "base", on_data(json!([late])));
    s.apply(BucketPolicy, "wrong", on_data(json!([foreign])));
    s.apply(BucketPolicy, "good", on_data(json!([statement("Good", "good")])));

    s.ready(BucketPolicy, "good");
    assert!(s.stalled(BucketPolicy, "base", "Rejected").contains("Invalid principal"));
    assert!(s.stalled(BucketPolicy, "wrong", "InvalidSpec").contains("invalid resource"));
    s.ready(Bucket, "data");
    assert_eq!(s.sids(&bucket), ["Base", "Good"]);

    s.aws.weather(json!({"invalidPrincipals": []}));
    s.ready(BucketPolicy, "base");
    assert_eq!(s.sids(&bucket), ["Good", "Late"]);
    s.stalled(BucketPolicy, "wrong", "InvalidSpec");
}

#[test]
fn the_policy_that_takes_the_union_past_the_limit_stalls_alone() {
    let (s, bucket) = with_base();
    let large =
        |name: &str| on_data((0..12).map(|index| statement(&format!("{name}{index}"), &"x".repeat(900))).collect());
    s.apply(BucketPolicy, "first", large("First"));
    s.ready(BucketPolicy, "first");
    s.apply(BucketPolicy, "second", large("Second"));
    assert!(s.stalled(BucketPolicy, "second", "InvalidSpec").contains("exceeds the maximum allowed size"));
    s.apply(BucketPolicy, "small", on_data(json!([statement("Small", "small")])));
    for name in ["small", "first", "base"] {
        s.ready(BucketPolicy, name);
    }
    assert_eq!(s.sids(&bucket).len(), 14);
}

#[test]
fn a_public_policy_names_the_block_and_never_lifts_it() {
    let (s, bucket) = with_base();
    let public = json!({"Sid": "Public", "Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::$(bucketName)/*"});
    s.apply(BucketPolicy, "public", on_data(public));
    assert!(
        s.stalled(BucketPolicy, "public", "Rejected")
            .contains("set publicAccessBlock.blockPublicPolicy to false on the Bucket")
    );
    assert_eq!((s.aws.applied("PutPublicAccessBlock"), s.aws.applied("DeletePublicAccessBlock")), (0, 0));
    s.apply(Bucket, "data", json!({"publicAccessBlock": {"blockPublicPolicy": false}}));
    s.ready(BucketPolicy, "public");
    assert_eq!(s.sids(&bucket), ["Base", "Public"]);
}

#[test]
fn a_policy_that_cannot_be_read_stalls_alone_and_keeps_its_statements() {
    let (s, bucket) = with_base();
    for (policy, cause) in [
        (json!("{\n\"Statement\": oops"), "line 2 column 14"),
        (json!({"Statement": statement("A", "$(typo)")}), "$(typo) is not a placeholder"),
    ] {
        s.apply(BucketPolicy, "base", json!({"bucketRef": {"name": "data"}, "policy": policy}));
        assert!(s.stalled(BucketPolicy, "base", "InvalidSpec").contains(cause));
    }
    s.apply(BucketPolicy, "text", json!({"bucketRef": {"name": "data"}, "policy": format!("\u{feff}{:#}\r\n", json!({"Statement": statement("Text", "t")}))}));
    s.ready(BucketPolicy, "text");
    assert_eq!(s.sids(&bucket), ["Base", "Text"]);
}

#[test]
fn a_policy_nested_deeper_than_json_parsers_go_does_not_stop_its_kind() {
    // The scenario's own recorder could not parse it either, so it lives in a namespace that has none.
    let (s, deep) = (Scenario::new(), format!("d{:x}", fastrand::u64(..)));
    s.kube.kubectl(&["create", "namespace", &deep]);
    let nested = format!(r#"{{"Statement": {}1{}}}"#, r#"{"Condition":"#.repeat(500), "}".repeat(500));
    let create = |name: &str| {
        let object = manifest(BucketPolicy, name, json!({"bucketRef": {"name": "data"}, "policy": "POLICY"}));
        let file = TempFile::holding(object.to_string().replace("\"POLICY\"", &nested));
        s.kube.kubectl(&["-n", &deep, "create", "-f", file.path()]);
    };
    create("listed");
    s.start(&["--namespace", &deep]);
    create("watched");
    let reasons = ["-n", &deep, "get", "s3policy", "-o", "jsonpath={.items[*].status.conditions[0].reason}"];
    wait_until("both to stall", || s.kube.kubectl(&reasons) == "InvalidSpec InvalidSpec");
    s.kube.kubectl(&["-n", &deep, "delete", "s3policy", "--all", "--timeout=90s"]);
}

#[test]
fn two_objects_can_swap_their_sids() {
    let (s, bucket) = with_base();
    s.apply(BucketPolicy, "other", on_data(statement("Other", "other")));
    s.ready(BucketPolicy, "other");
    s.apply(BucketPolicy, "base", on_data(statement("Other", "swapped")));
    s.stalled(BucketPolicy, "base", "NameTaken");
    s.apply(BucketPolicy, "other", on_data(statement("Base", "swapped")));
    s.ready(BucketPolicy, "base");
    s.ready(BucketPolicy, "other");
    let policy = s.bucket_policy(&bucket);
    assert!(
        policy.len() == 2 && policy.values().all(|statement| text(&statement["Resource"]).ends_with("/swapped")),
        "{policy:?}"
    );
}

#[test]
fn the_last_good_statements_of_a_rejected_policy_are_repaired_too() {
    let (s, bucket) = with_base();
    let mut wrong = statement("Base", "");
    wrong["Resource"] = json!("arn:aws:s3:::another/*");
    s.apply(BucketPolicy, "base", on_data(wrong));
    s.stalled(BucketPolicy, "base", "InvalidSpec");
    s.aws.s3("DeleteBucketPolicy", json!({"Bucket": bucket}));
    wait_until("the repair", || s.sids(&bucket) == ["Base"]);
}

#[test]
fn exclusive_spares_what_may_belong_to_a_policy_that_cannot_say_yet() {
    let (s, bucket) = with_base();
    add_from_outside(&s, &bucket, "Sibling");
    let mut sibling = statement("Sibling", "x");
    sibling["Condition"] =
        json!({"StringNotEquals": {"s3:x-amz-server-side-encryption-aws-kms-key-id": "$(kmsKeyArn:key)"}});
    s.apply(BucketPolicy, "sibling", on_data(sibling));
    s.reconciling(BucketPolicy, "sibling", "WaitingForReference");
    patch_spec(&s, BucketPolicy, "base", json!({"exclusive": true}));
    assert!(s.reconciling(BucketPolicy, "base", "Applying").contains("once every other BucketPolicy"));
    assert_eq!(s.sids(&bucket), ["Base", "Sibling"]);
    s.apply(KmsKey, "key", json!({}));
    s.ready(BucketPolicy, "base");
}

#[test]
fn a_policy_deleted_while_its_bucket_has_lost_its_status_is_still_revoked() {
    let (s, bucket) = with_base();
    s.aws.fault(json!({"effect": "throttle", "operation": "GetBucketTagging"}));
    s.kube.kubectl(&["patch", "s3bucket", "data", "--subresource=status", "--type=merge", "-p", r#"{"status": null}"#]);
    s.reconciling(Bucket, "data", "Throttled");
    s.kube.delete(BucketPolicy, "base");
    assert!(s.reconciling(BucketPolicy, "base", "WaitingForReference").contains("deletionPolicy: Retain"));
    s.aws.clear_faults();
    s.gone(BucketPolicy, "base");
    assert!(s.sids(&bucket).is_empty());
}
