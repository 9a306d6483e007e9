//! The effective spec.

use super::*;
use crate::support::{estate::merged, teams::*};

#[test]
fn the_object_wins_over_defaults_and_loses_to_enforced_and_no_spec_is_written() {
    let s = started();
    let baseline = s.baseline("main", json!({
        "defaults": {"tags": {"team": "unknown", "tier": "any"}, "bucket": {"versioning": {"status": "Enabled"}}},
        "enforced": {"tags": {"cost": "platform"}, "bucket": {"publicAccessBlock": {}}, "kmsKey": {"enableKeyRotation": true}},
    }));
    let agreeing = json!({"tags": {"team": "shop", "cost": "platform"}, "versioning": {"status": "Suspended"}, "publicAccessBlock": {"blockPublicAcls": true}});
    s.apply(Bucket, "agreeing", agreeing);
    s.apply(Bucket, "bare", json!({}));
    s.apply(Bucket, "contrary", json!({"tags": {"cost": "free"}, "publicAccessBlock": {"blockPublicPolicy": false}}));
    s.apply(KmsKey, "bare", json!({}));
    s.apply(KmsKey, "contrary", json!({"enableKeyRotation": false}));
    s.apply(KmsKey, "signing", json!({"keySpec": "RSA_2048", "keyUsage": "SIGN_VERIFY", "enableKeyRotation": false}));

    let (agreeing, bare) = (s.bucket_name("agreeing"), s.bucket_name("bare"));
    assert_eq!((is_versioned(&s, &agreeing), is_versioned(&s, &bare)), (false, true));
    let tags = |bucket: &str| ["team", "tier", "cost"].map(|key| s.tags_of(bucket)[key].clone());
    assert_eq!(
        (tags(&agreeing), tags(&bare)),
        (["shop", "any", "platform"].map(String::from), ["unknown", "any", "platform"].map(String::from))
    );
    assert_eq!(s.kube.get(Bucket, "bare").unwrap()["spec"], json!({"deletionPolicy": "Retain"}));

    assert_says(&s.stalled(Bucket, "contrary", "NotAllowed"), &format!("publicAccessBlock: Baseline \"{baseline}\""));
    let contrary = created(&s, "contrary");
    assert_says(&s.status_of(Bucket, "contrary")["pending"].to_string(), "for the tag \\\"cost\\\"");
    assert!(s.blocks_public_policy(&contrary) && s.tags_of(&contrary)["cost"] == "platform");
    s.stalled(KmsKey, "contrary", "NotAllowed");
    s.ready(KmsKey, "bare");
    for name in ["bare", "contrary"] {
        assert_eq!(
            s.aws.kms("GetKeyRotationStatus", json!({"KeyId": s.status_of(KmsKey, name)["arn"]}))["KeyRotationEnabled"],
            true
        );
    }
    assert_eq!(s.ready(KmsKey, "signing")["warnings"], Value::Null);
    s.counts(&baseline, (6, 2));
    assert_eq!(s.status_of(Bucket, "contrary")["breaches"], json!([baseline]));

    s.start(&[]);
    s.assert_silent(3);
}

#[test]
fn a_log_target_that_is_named_by_a_literal_keeps_its_own_logging() {
    let s = started();
    let (logs, last) = (format!("logs-{}", s.kube.namespace), format!("last-{}", s.kube.namespace));
    s.apply(Bucket, "last", json!({"bucketName": last}));
    s.ready(Bucket, "last");
    let exempt = json!([{"namespace": s.kube.namespace, "name": "last", "settings": ["logging"]}]);
    s.baseline("main", json!({"enforced": {"bucket": {"logging": {"targetBucket": logs}}}, "exempt": exempt}));
    s.apply(Bucket, "logs", json!({"bucketName": logs, "logging": {"targetBucketRef": {"name": "last"}}}));
    s.ready(Bucket, "logs");
    assert_eq!(s.log_target_of(&logs), last);
}

#[test]
fn nothing_is_created_under_an_enforced_key_that_is_being_deleted() {
    let s = started();
    s.apply(KmsKey, "key", json!({"deletionPolicy": "Delete"}));
    s.data_bucket(json!({"encryption": {"kmsKeyRef": {"name": "key"}}}));
    s.kube.delete(KmsKey, "key");
    s.reconciling(KmsKey, "key", "InUse");
    s.baseline("main", json!({"enforced": {"bucket": {"encryption": {"kmsKeyRef": {"name": "key"}}}}}));
    // Kubernetes' timestamps are whole seconds, and an object of the same second counts as the earlier one.
    let deleted: jiff::Timestamp =
        text(&s.kube.get(KmsKey, "key").unwrap()["metadata"]["deletionTimestamp"]).parse().unwrap();
    wait_until("the next second", || jiff::Timestamp::now().as_second() > deleted.as_second());
    s.apply(Bucket, "late", json!({}));
    assert_says(&s.reconciling(Bucket, "late", "WaitingForReference"), "Nothing is created");
    assert_eq!(s.aws.applied("CreateBucket"), 1);
}

#[test]
fn a_default_is_skipped_under_adopt_over_another_key_and_where_it_cannot_apply() {
    let (platform, team) = platform_and_team();
    team.apply(KmsKey, "own", json!({}));
    team.apply(Bucket, "keyed", json!({"encryption": {"kmsKeyRef": {"name": "own"}}}));
    let (keyed, own_key) = (team.bucket_name("keyed"), team.ready(KmsKey, "own")["arn"].clone());
    let defaults = json!({"encryption": {"kmsKeyRef": platform.reference("central")}, "logging": {"targetBucketRef": platform.reference("logs")}});
    let exempt = json!([{"namespace": platform.kube.namespace, "name": "logs", "settings": ["encryption"]}]);
    team.baseline("main", json!({"namespaces": [platform.kube.namespace, team.kube.namespace], "defaults": {"bucket": defaults}, "exempt": exempt}));

    // The bucket comes before the key and the log bucket.
    team.apply(Bucket, "bare", json!({}));
    assert_says(&team.reconciling(Bucket, "bare", "WaitingForReference"), "which Baseline");
    platform.apply(KmsKey, "central", json!({"sharedWith": team.may(&["Encryption"])}));
    platform.apply(Bucket, "logs", json!({"sharedWith": team.may(&["AccessLogs"])}));
    let (bare, logs) = (team.bucket_name("bare"), platform.bucket_name("logs"));
    assert_eq!(
        (team.key_of(&bare), team.log_target_of(&bare)),
        (platform.ready(KmsKey, "central")["arn"].clone(), json!(logs))
    );
    assert_eq!((team.key_of(&logs), team.log_target_of(&logs)), (Value::Null, Value::Null));

    team.apply(Bucket, "keyed", json!({}));
    assert_says(&team.warnings(Bucket, "keyed", 1)[0], "the bucket has another KMS key");
    assert_eq!(team.key_of(&keyed), own_key);
    let adopted = existing_bucket(&team, "adopted");
    team.apply(Bucket, "adopted", json!({"bucketName": adopted, "adopt": true}));
    team.ready(Bucket, "adopted");
    assert_eq!((team.key_of(&adopted), team.log_target_of(&adopted)), (Value::Null, Value::Null));
    team.apply(Bucket, "far", json!({"region": "us-west-2"}));
    assert!(team.warnings(Bucket, "far", 2).iter().all(|warning| warning.ends_with(&format!("is in {REGION}."))));

    platform.apply(KmsKey, "central", json!({"sharedWith": team.may(&["Encryption"]), "deletionPolicy": "Delete"}));
    platform.kube.delete(KmsKey, "central");
    assert_says(&platform.reconciling(KmsKey, "central", "InUse"), "/bare\" refers to it");
}

#[test]
fn nothing_is_created_outside_the_allowed_regions_or_where_an_enforced_setting_cannot_apply() {
    let s = started();
    s.apply(Bucket, "old", json!({"region": "ap-south-1"}));
    s.apply(Bucket, "logs", json!({}));
    s.all_ready(&s.kube.objects());
    let account = s.admitted("member");
    let spec = json!({"allowedRegions": [REGION, "us-west-2"], "enforced": {"bucket": {"logging": {"targetBucketRef": {"name": "logs"}}}}});
    let baseline = s.baseline("main", spec.clone());
    let mark = s.aws.mark();
    for (kind, name, spec, cause) in [
        (Bucket, "far", json!({"region": "us-west-2"}), "is in eu-west-1"),
        (Bucket, "foreign", json!({"accountRef": {"name": account}}), "is in account"),
        (KmsKey, "key", json!({"region": "ap-south-1"}), "allowedRegions"),
        (OrgTrail, "trail", json!({"region": "ap-south-1", "s3BucketRef": {"name": "logs"}}), "allowedRegions"),
        (Bucket, "old", json!({"region": "ap-south-1"}), "allowedRegions"),
    ] {
        s.apply(kind, name, spec);
        assert_says(&s.stalled(kind, name, "NotAllowed"), cause);
    }
    s.counts(&baseline, (6, 5));
    assert_eq!(s.aws.writes_after(mark), [""; 0]);

    // Another region is then none of the Baseline's business, unless it is not allowed at all.
    s.baseline(
        "main",
        merged(spec, &json!({"onlyIn": {"regions": [REGION], "accounts": [s.aws.account("delegate")]}})),
    );
    s.ready(Bucket, "far");
    s.ready(Bucket, "foreign");
    s.counts(&baseline, (4, 3));
}

#[test]
fn of_several_the_limits_and_statements_add_up_and_the_first_by_name_wins() {
    let s = started();
    let guard = |path: &str| json!({"policy": {"Statement": [merged(statements::deny("Guard"), &json!({"Resource": format!("$(bucketArn)/{path}")}))]}});
    let versioning = |status: &str| json!({"versioning": {"status": status}});
    let first = s.baseline("a", json!({"bucketPolicy": guard("a"), "enforced": {"tags": {"cost": "a"}}, "defaults": {"bucket": versioning("Suspended")}}));
    let second = s.baseline("b", json!({"bucketPolicy": guard("b"), "enforced": {"tags": {"cost": "b"}, "bucket": versioning("Enabled")}, "allowedRegions": [REGION]}));
    let bucket = s.data_bucket(json!({}));
    assert_eq!((s.sids(&bucket).len(), &s.tags_of(&bucket)["cost"][..], is_versioned(&s, &bucket)), (2, "a", true));
    assert_says(
        &s.warnings(Baseline, &first, 1)[0],
        &format!("\"{second}\" covers an object too, its values win over this one's defaults versioning."),
    );
    assert_says(&s.warnings(Baseline, &second, 1)[0], "this one's enforced tag \"cost\".");
    s.apply(Bucket, "far", json!({"region": "us-west-2"}));
    assert_says(&s.stalled(Bucket, "far", "NotAllowed"), &second);
}

#[test]
fn plan_and_iam_policy_take_baselines_from_the_files_or_the_cluster() {
    let s = started();
    s.data_bucket(json!({}));
    let spec = merged(
        tls_only(),
        &json!({"mode": "Enforce", "namespaces": [s.kube.namespace], "enforced": {"bucket": {"versioning": {"status": "Enabled"}}}}),
    );
    let (baseline, new) =
        (manifest(Baseline, &s.baseline_name("main"), spec.clone()), manifest(Bucket, "new", json!({})));
    let shows_it = |plan: String, heading: &str| {
        [heading, TLS, "versioning.status: \"Enabled\""].map(|phrase| assert_says(&plan, phrase))
    };
    let allows_versioning = |objects: &[Value], flags: &[&str]| {
        let file = TempFile::holding(json!(objects).to_string());
        let output = s.cli(&[&["iam-policy", "-f", file.path()], flags].concat());
        let allowed = iam::allowed(&serde_json::from_slice(&output.stdout).unwrap());
        allowed.contains("s3:PutBucketVersioning") && allowed.contains("s3:PutBucketPolicy")
    };
    let in_cluster = ["--context", "sandbox", "-n", &s.kube.namespace];
    shows_it(s.plan_text(std::slice::from_ref(&baseline)), "/data: change");
    assert!(
        allows_versioning(&[baseline, new.clone()], &[]) && !allows_versioning(std::slice::from_ref(&new), &in_cluster)
    );

    s.baseline("main", spec);
    shows_it(s.plan_text(std::slice::from_ref(&new)), "/new: create");
    assert!(allows_versioning(&[new], &in_cluster));
}

#[test]
fn plan_needs_no_cluster_for_the_example_and_takes_labels_from_its_namespaces() {
    let s = Scenario::new();
    let plan = |text: String| {
        let file = TempFile::holding(text);
        String::from_utf8(s.cli(&["plan", "--cluster-name", CLUSTER_NAME, "-f", file.path()]).stdout).unwrap()
    };
    let example = include_str!("../../../examples/platform.yaml");
    let covered = plan(example.to_owned());
    assert_says(covered.split_once("Bucket shop/uploads: create").unwrap().1, "key/(new:platform/central)");
    assert!(
        covered.contains("Plan: 3 to create") && !covered.contains("refused") && !covered.contains("labels"),
        "{covered}"
    );
    assert!(!plan(example.replace("  labels: {tier: app}\n", "")).contains("cost-center"));
    assert_says(&plan(example.replace("kind: Namespace", "kind: ConfigMap")), "every selector is taken to match");
}
