//! Many objects' statements in one policy: what it costs to write, and what each object is told.

use crate::support::{lifetime::patch_spec, statements::*, *};

/// With the default window, since a refused offer is tried again at a fraction of it.
fn with_default_window() -> Scenario {
    let s = Scenario::new();
    s.start(&["--propagation-window", "10m", "--resync", "10m"]);
    s
}

#[test]
fn two_bad_policies_among_twenty_good_ones_are_found_in_twenty_writes() {
    let s = with_default_window();
    let (bucket, misspelt) = (s.data_bucket(json!({})), role(&s, "misspelt"));
    s.aws.weather(json!({"invalidPrincipals": [misspelt]}));
    let is_bad = |number: &usize| [5, 16].contains(number);
    for number in 0..22 {
        let principal = if is_bad(&number) { &misspelt } else { "333333333333" };
        s.apply(BucketPolicy, &format!("p{number}"), on_data(allow(&format!("P{number}"), principal)));
    }
    for number in 0..22 {
        s.held_up(BucketPolicy, &format!("p{number}"), if is_bad(&number) { "Rejected" } else { "Settled" });
    }
    let writes = s.policy_writes_after(0);
    assert!(writes <= 20, "{writes} writes");
    assert_eq!(s.sids(&bucket).len(), 20);
}

#[test]
fn policies_that_do_not_fit_are_never_sent_and_name_the_full_bucket() {
    let s = with_default_window();
    let bucket = s.data_bucket(json!({}));
    let names: Vec<_> = (0..30).map(|number| format!("p{number:02}")).collect();
    for name in &names {
        let statements = (0..10).map(|index| allow(&format!("{name}x{index}"), "333333333333"));
        s.apply(BucketPolicy, name, on_data(statements.collect()));
    }
    let with_reason = |reason: &str| {
        let has_it = |name: &&String| {
            condition(&s.kube.get(BucketPolicy, name).unwrap(), "Ready").is_some_and(|ready| ready["reason"] == reason)
        };
        names.iter().filter(has_it).cloned().collect::<Vec<_>>()
    };
    wait_until("a verdict on each", || with_reason("Settled").len() + with_reason("InvalidSpec").len() == names.len());
    let (admitted, left_out) = (with_reason("Settled"), with_reason("InvalidSpec"));
    assert_eq!(s.sids(&bucket).len(), admitted.len() * 10);
    assert_says(&s.stalled(BucketPolicy, &left_out[0], "InvalidSpec"), &format!("arn:aws:s3:::{bucket} is full"));
    let calls = s.aws.calls_after(0).into_iter().filter(|call| call.operation == "PutBucketPolicy");
    let taken: Vec<_> = calls.map(|call| call.applied).collect();
    assert!(taken.len() <= 10 && !taken.contains(&false), "{taken:?}");

    s.kube.delete(BucketPolicy, &admitted[0]);
    s.ready(BucketPolicy, &left_out[0]);
}

#[test]
fn strangers_statements_count_towards_the_size() {
    let s = Scenario::started();
    let bucket = s.data_bucket(json!({}));
    s.add_statement(&bucket, allow(&"T".repeat(8000), "333333333333"));
    s.apply(BucketPolicy, "large", on_data(allow(&"L".repeat(3000), "333333333333")));
    assert_says(&s.stalled(BucketPolicy, "large", "InvalidSpec"), "is full");
    s.settled_policy("small", deny("Small"));
    assert_eq!(s.policy_writes_after(0), 1);

    s.aws.s3("DeleteBucketPolicy", json!({"Bucket": bucket}));
    s.ready(BucketPolicy, "large");
}

#[test]
fn a_principal_that_aws_would_not_return_as_written_is_refused_with_the_form_to_use() {
    let s = Scenario::started();
    s.data_bucket(json!({}));
    for (principal, advice) in [
        (json!({"CanonicalUser": "ab".repeat(32)}), "CloudFront Origin Access Identity ID"),
        (json!({"AWS": []}), "Name a principal"),
        (json!({"AWS": [], "Service": "s3.amazonaws.com"}), "Name a principal"),
    ] {
        let mut statement = deny("Odd");
        statement["Principal"] = principal;
        s.apply(BucketPolicy, "odd", on_data(statement));
        assert_says(&s.stalled(BucketPolicy, "odd", "InvalidSpec"), advice);
    }
    assert_eq!(s.policy_writes_after(0), 0);
}

#[test]
fn a_policy_is_ready_only_while_its_bucket_can_confirm_it() {
    let s = Scenario::started();
    s.data_bucket(json!({}));
    s.settled_policy("guard", deny("Guard"));
    for (effect, cause) in [("deny", "AccessDenied"), ("throttle", "Throttled")] {
        s.aws.fault(json!({"effect": effect, "operation": "GetBucketTagging"}));
        assert_says(&s.reconciling(BucketPolicy, "guard", "WaitingForReference"), cause);
        s.aws.clear_faults();
        s.ready(BucketPolicy, "guard");
    }
    patch_spec(&s, Bucket, "data", json!({"suspend": true}));
    assert_says(&s.reconciling(BucketPolicy, "guard", "WaitingForReference"), "Suspended");
}

#[test]
fn objects_that_name_a_bucket_from_elsewhere_do_not_keep_its_owner_from_repairing_it() {
    let s = Scenario::started();
    let bucket = s.data_bucket(json!({"versioning": {"status": "Enabled"}}));
    let member = s.admitted("member");
    s.aws.fault(json!({"effect": "hang", "account": "member", "service": "s3"}));
    for number in 0..8 {
        let spec = json!({"bucketName": bucket, "accountRef": {"name": member}, "observeOnly": number % 2 == 0});
        s.apply(Bucket, &format!("rival-{number}"), spec);
    }
    s.held_up(Bucket, "rival-1", "Unavailable");

    let mark = s.aws.mark();
    s.aws.s3("PutBucketVersioning", json!({"Bucket": bucket, "VersioningConfiguration": {"Status": "Suspended"}}));
    wait_until("the repair", || s.aws.writes_after(mark) == ["PutBucketVersioning"]);
    let checks = || s.aws.calls_after(mark).iter().filter(|call| call.operation == "GetBucketVersioning").count();
    wait_until("ten more checks", || checks() > 10);
}

#[test]
fn one_failed_read_on_a_bucket_in_other_trouble_leaves_its_policies_ready() {
    let s = Scenario::started();
    s.data_bucket(json!({}));
    s.settled_policy("guard", deny("Guard"));
    s.aws.fault(json!({"effect": "deny", "operation": "PutBucketVersioning"}));
    patch_spec(&s, Bucket, "data", json!({"versioning": {"status": "Enabled"}}));
    s.stalled(Bucket, "data", "AccessDenied");

    let (statuses, mark) = (s.kube.statuses(BucketPolicy, "guard").len(), s.aws.mark());
    s.aws.fault(json!({"effect": "throttle", "operation": "GetBucketPolicy", "times": 1}));
    let reads = || s.aws.calls_after(mark).iter().filter(|call| call.operation == "GetBucketPolicy").count();
    wait_until("more reads", || reads() > 4);
    assert_eq!(s.kube.statuses(BucketPolicy, "guard").len(), statuses);
}
