//! Audit, edits and deletion of a Baseline, and a cluster that lacks it.

use super::*;
use crate::support::{estate::merged, statements::*, teams::*};

/// A Baseline with some of everything, whose log bucket is `logs`.
fn everything() -> Value {
    let bucket = json!({"versioning": {"status": "Enabled"}, "logging": {"targetBucketRef": {"name": "logs"}},
        "objectOwnership": "BucketOwnerPreferred", "publicAccessBlock": {"blockPublicAcls": false}});
    merged(tls_only(), &json!({"enforced": {"tags": {"cost": "platform"}, "bucket": bucket}, "trustedAccounts": []}))
}

#[test]
fn audit_writes_nothing_and_says_what_enforce_would_change_or_refuse() {
    let s = Scenario::started();
    s.apply(Bucket, "logs", json!({}));
    let bucket = s.data_bucket(json!({"versioning": {"status": "Suspended"}}));
    s.settled_policy("outside", json!([allow("Outsider", s.aws.account("outsider"))]));
    s.ready(Bucket, "logs");

    let mark = s.aws.mark();
    let baseline = s.baseline("main", merged(everything(), &json!({"mode": "Audit"})));
    let warnings = s.warnings(Bucket, "data", 7).join("\n");
    for phrase in [
        "versioning would be NotAllowed",
        "would change versioning",
        "would change logging",
        "would change objectOwnership",
        "tag \"cost\" is missing",
        TLS,
        "\"Outsider\" should not be there",
    ] {
        assert_says(&warnings, phrase);
    }
    assert_says(&s.warnings(BucketPolicy, "outside", 1)[0], "would be NotAllowed");
    s.counts(&baseline, (3, 3));
    s.assert_silent(3);
    assert_eq!(s.aws.writes_after(mark), [""; 0]);

    s.kube.kubectl(&["delete", "s3policy", "outside"]);
    s.apply(Bucket, "data", json!({}));
    s.baseline("main", everything());
    s.wait_for_sids(&bucket, &[TLS]);
    s.warnings(Bucket, "data", 0);
    s.counts(&baseline, (2, 0));
}

#[test]
fn a_baseline_that_is_turned_to_audit_or_deleted_changes_nothing_in_aws() {
    let s = Scenario::started();
    let baseline = s.baseline("main", everything());
    s.apply(Bucket, "logs", json!({"deletionPolicy": "Delete"}));
    let bucket = s.data_bucket(json!({}));
    s.apply(BucketPolicy, "broom", merged(on_data(json!([deny("Own")])), &json!({"exclusive": true})));
    s.all_ready(&s.kube.objects());

    let mark = s.aws.mark();
    s.baseline("main", merged(everything(), &json!({"mode": "Audit"})));
    // For longer than the ledger remembers a write.
    s.wait_for_checks(6);
    s.counts(&baseline, (3, 0));
    s.kube.delete(Baseline, &baseline);
    s.gone(Baseline, &baseline);
    s.wait_for_checks(6);
    s.all_ready(&s.kube.objects());
    assert_eq!((s.aws.writes_after(mark), s.sids(&bucket)), (vec![], vec!["Own".to_owned(), TLS.to_owned()]));
    s.assert_silent(2);
    s.kube.delete(Bucket, "logs");
    assert_says(&s.reconciling(Bucket, "logs", "InUse"), "uses it for logging");

    // What the object declares itself counts again, and so does its removal.
    s.data_bucket(json!({"objectOwnership": "ObjectWriter"}));
    s.data_bucket(json!({}));
    assert_says(&s.aws.s3("GetBucketOwnershipControls", json!({"Bucket": bucket})).to_string(), "BucketOwnerEnforced");
}

#[test]
fn an_edit_or_deletion_policy_delete_takes_tags_and_statements_away_and_settings_stay() {
    let s = started();
    let spec = |tags: Value, presets: &[&str]| {
        merged(
            everything(),
            &json!({"enforced": merged(everything()["enforced"].clone(), &json!({"tags": tags})), "bucketPolicy": {"presets": presets}, "deletionPolicy": "Delete"}),
        )
    };
    let baseline = s.baseline(
        "main",
        spec(json!({"cost": "platform", "tier": "app"}), &["DenyInsecureTransport", "DenyOtherKeys"]),
    );
    s.apply(Bucket, "logs", json!({}));
    let bucket = s.data_bucket(json!({"tags": {"own": "yes"}}));
    let state = || (Vec::from_iter(s.tags_of(&bucket).into_keys()).join(" "), s.sids(&bucket).len());
    assert_eq!(state(), ("cost own settle.dev/owner tier".into(), 3));

    s.baseline("main", spec(json!({"cost": "platform"}), &["DenyInsecureTransport"]));
    wait_until("the edit arrives", || state() == ("cost own settle.dev/owner".into(), 1));
    s.apply(Bucket, "data", json!({"tags": {"own": "yes"}, "suspend": true}));
    s.reconciling(Bucket, "data", "Suspended");
    s.kube.delete(Baseline, &baseline);
    assert_says(&s.reconciling(Baseline, &baseline, "WaitingForReference"), "deletionPolicy: Retain");
    s.apply(Bucket, "data", json!({"tags": {"own": "yes"}}));
    s.gone(Baseline, &baseline);
    assert_eq!(state(), ("own settle.dev/owner".into(), 0));
    assert!(is_versioned(&s, &bucket) && s.log_target_of(&bucket) == s.bucket_name("logs"));
}

#[test]
fn an_object_that_only_anothers_finalizer_keeps_is_not_covered_and_holds_no_baseline() {
    let s = started();
    let baseline = s.baseline("main", merged(tls_only(), &json!({"deletionPolicy": "Delete"})));
    s.data_bucket(json!({}));
    s.counts(&baseline, (1, 0));
    let hold = r#"[{"op": "add", "path": "/metadata/finalizers/-", "value": "example.com/hold"}]"#;
    s.kube.kubectl(&["patch", "bucket/data", "--type=json", "-p", hold]);
    s.kube.delete(Bucket, "data");
    s.counts(&baseline, (0, 0));
    s.kube.delete(Baseline, &baseline);
    s.gone(Baseline, &baseline);
}

#[test]
fn an_object_whose_deletion_is_held_holds_no_baseline() {
    let s = started();
    let baseline =
        s.baseline("main", merged(tls_only(), &json!({"enforced": {"tags": {"a": "b"}}, "deletionPolicy": "Delete"})));
    s.apply(KmsKey, "key", json!({"deletionPolicy": "Delete"}));
    s.data_bucket(json!({"encryption": {"kmsKeyRef": {"name": "key"}}}));
    s.kube.delete(KmsKey, "key");
    s.reconciling(KmsKey, "key", "InUse");
    s.kube.delete(Baseline, &baseline);
    s.gone(Baseline, &baseline);
}

#[test]
fn what_a_former_baseline_left_keeps_its_sid_and_never_denies_the_buckets_own_key() {
    let s = started();
    let guard = |action: &str| json!({"Statement": [merged(deny("Guard"), &json!({"Action": action}))]});
    let former =
        s.baseline("a", json!({"bucketPolicy": {"presets": ["DenyOtherKeys"], "policy": guard("s3:DeleteObject")}}));
    s.baseline("b", json!({"bucketPolicy": {"policy": guard("s3:DeleteObjectVersion")}}));
    let bucket = s.data_bucket(json!({}));
    s.kube.delete(Baseline, &former);
    s.gone(Baseline, &former);

    s.apply(KmsKey, "key", json!({}));
    s.data_bucket(json!({"encryption": {"kmsKeyRef": {"name": "key"}}}));
    let policy = json!(s.bucket_policy(&bucket)).to_string();
    assert!(policy.contains(&text(&s.ready(KmsKey, "key")["arn"])) && !policy.contains("AES256"), "{policy}");
    assert_eq!(s.sids(&bucket).iter().filter(|sid| sid.starts_with("Guard")).count(), 2);

    // Once the statement has followed the key, the next check lets go of it again, which changes only the status.
    let mark = s.aws.mark();
    s.start(&[]);
    s.wait_for_checks(4);
    assert_eq!(s.aws.writes_after(mark), [""; 0]);
}

#[test]
fn in_a_rebuilt_cluster_a_key_is_held_by_a_bucket_that_no_spec_puts_under_it_any_more() {
    for is_default in [true, false] {
        let (platform, team) = platform_and_team();
        let shared = json!({"sharedWith": team.may(&["Encryption"])});
        let under = |key: &str| json!({"encryption": {"kmsKeyRef": platform.reference(key)}});
        ["old", "new"].iter().for_each(|name| platform.apply(KmsKey, name, shared.clone()));
        team.data_bucket(under("old"));
        team.kube.delete(Bucket, "data");
        platform.kube.delete(KmsKey, "old");
        team.gone(Bucket, "data");
        platform.gone(KmsKey, "old");

        platform.apply(KmsKey, "old", json!({"deletionPolicy": "Delete"}));
        platform.ready(KmsKey, "old");
        team.baseline("main", json!({"defaults": {"bucket": if is_default { under("new") } else { json!({}) }}}));
        team.apply(Bucket, "data", if is_default { json!({}) } else { under("old") });
        team.held_up(Bucket, "data", if is_default { "Settled" } else { "NotAllowed" });
        platform.kube.delete(KmsKey, "old");
        platform.reconciling(KmsKey, "old", "InUse");
    }
}

#[test]
fn what_a_baseline_held_back_goes_ahead_once_it_is_gone() {
    let s = started();
    let bucket = s.data_bucket(json!({"versioning": {"status": "Suspended"}}));
    let enforced = json!({"bucket": {"versioning": {"status": "Enabled"}}});
    let baseline = s.baseline("main", json!({"enforced": enforced, "allowedRegions": ["us-east-1"]}));
    s.apply(Bucket, "refused", json!({}));
    s.stalled(Bucket, "refused", "NotAllowed");
    wait_until("the Baseline's value is written", || is_versioned(&s, &bucket));
    s.kube.delete(Baseline, &baseline);
    s.ready(Bucket, "refused");
    wait_until("the object's own value is written", || !is_versioned(&s, &bucket));
}

#[test]
fn while_a_required_baseline_is_missing_nothing_is_written() {
    let s = Scenario::new();
    let name = s.baseline_name("main");
    s.start(&["--resync", "1h", "--require-baseline", &name]);
    let public = json!({"publicAccessBlock": {"blockPublicPolicy": false}, "deletionPolicy": "Delete"});
    s.apply(Bucket, "data", public);
    s.apply(KmsKey, "key", json!({}));
    for (kind, own) in [(Bucket, "data"), (KmsKey, "key")] {
        assert_says(&s.reconciling(kind, own, "WaitingForReference"), &name);
    }
    assert_eq!(s.aws.writes_after(0), [""; 0]);

    let enforced = json!({"tags": {"cost": "platform"}, "bucket": {"publicAccessBlock": {}}});
    s.baseline("main", json!({"enforced": enforced, "deletionPolicy": "Delete"}));
    s.ready(KmsKey, "key");
    s.stalled(Bucket, "data", "NotAllowed");
    let mark = s.aws.mark();
    s.kube.delete(Baseline, &name);
    s.gone(Baseline, &name);
    s.reconciling(Bucket, "data", "WaitingForReference");
    s.kube.delete(Bucket, "data");
    assert_says(&s.reconciling(Bucket, "data", "WaitingForReference"), "deletionPolicy: Retain");
    assert!(s.aws.writes_after(mark).is_empty() && s.blocks_public_policy(&created(&s, "data")));
}

#[test]
fn installations_that_share_a_cluster_add_their_counts_up() {
    let (one, other) = (Scenario::started(), Scenario::started());
    let spec = merged(
        tls_only(),
        &json!({"namespaces": [one.kube.namespace, other.kube.namespace], "deletionPolicy": "Delete"}),
    );
    let baseline = one.baseline("main", spec);
    let buckets = [&one, &other].map(|s| s.data_bucket(json!({})));
    one.counts(&baseline, (2, 0));
    let version = || one.kube.get(Baseline, &baseline).unwrap()["metadata"]["resourceVersion"].take();
    let before = version();
    one.wait_for_checks(2);
    other.wait_for_checks(2);
    assert_eq!(version(), before);

    one.kube.delete(Baseline, &baseline);
    one.gone(Baseline, &baseline);
    assert!(one.sids(&buckets[0]).is_empty() && other.sids(&buckets[1]).is_empty());
}

#[test]
fn without_the_crd_and_its_rights_settle_runs_as_before_and_takes_it_up_when_it_comes() {
    let s = Scenario::with(World::new(), Cluster::private("apps", true));
    s.kube.controller_kubeconfig();
    s.kube.kubectl(&["delete", "crd", "baselines.aws.settle.dev"]);
    let role = s
        .kube
        .kubectl(&["get", "clusterrole", "-o", "name"])
        .lines()
        .find(|name| name.ends_with(":accounts"))
        .unwrap()
        .to_owned();
    let rename = |from: &str, to: &str| {
        let file = TempFile::holding(s.kube.kubectl(&["get", &role, "-o", "json"]).replace(from, to));
        s.kube.kubectl(&["replace", "-f", file.path()]);
    };
    rename("\"baselines\"", "\"others\"");
    s.start(&[]);
    let bucket = s.data_bucket(json!({}));
    s.assert_silent(2);
    assert!(!s.log().contains("WARN"), "{}", s.log());
    assert_says(&s.plan_text(&[manifest(Bucket, "data", json!({}))]), "No changes.");

    rename("\"others\"", "\"baselines\"");
    s.kube.kubectl(&["apply", "--server-side", "-f", "crds/baselines.yaml"]);
    s.kube.kubectl(&["wait", "--for=condition=Established", "crd", "--all"]);
    s.baseline("main", tls_only());
    s.wait_for_sids(&bucket, &[TLS]);
}
