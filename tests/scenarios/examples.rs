//! Each manifest in `examples/` does what its comments say.

use crate::support::*;

/// Applies it as a user would, and waits until all of it is Ready.
fn applied(path: &str) -> Scenario {
    let s = Scenario::started();
    s.kube.kubectl(&["apply", "-f", path]);
    s.all_ready(&manifests(&std::fs::read_to_string(path).unwrap()));
    s
}

#[test]
fn an_app_finds_its_encrypted_bucket_through_the_config_map() {
    let s = applied("examples/app-bucket.yaml");
    let name = s.kube.kubectl(&["get", "configmap", "uploads-bucket", "-o", "jsonpath={.data.BUCKET_NAME}"]);
    let key = s.ready(KmsKey, "uploads")["arn"].clone();

    let read = |operation| s.aws.s3(operation, json!({"Bucket": name}));
    let encryption = &read("GetBucketEncryption")["ServerSideEncryptionConfiguration"]["Rules"][0];
    assert_eq!(encryption["ApplyServerSideEncryptionByDefault"]["KMSMasterKeyID"], key);
    assert_eq!(encryption["BucketKeyEnabled"], true);
    assert_eq!(read("GetBucketVersioning")["Status"], "Enabled");
    let rule = &read("GetBucketLifecycleConfiguration")["Rules"][0];
    assert_eq!(rule["NoncurrentVersionExpiration"]["NoncurrentDays"], 30);
    assert_eq!(s.aws.kms("GetKeyRotationStatus", json!({"KeyId": key}))["KeyRotationEnabled"], true);
}

#[test]
fn the_website_is_public_until_its_policy_is_deleted() {
    let s = applied("examples/static-website.yaml");
    let name = s.bucket_name("site");

    let read = |operation| s.aws.s3(operation, json!({"Bucket": name}));
    let website = read("GetBucketWebsite");
    assert_eq!(website["IndexDocument"]["Suffix"], "index.html");
    assert_eq!(website["ErrorDocument"]["Key"], "404.html");
    assert_eq!(read("GetBucketCors")["CORSRules"][0]["AllowedOrigins"], json!(["https://*.example.com"]));
    assert_eq!(
        read("GetPublicAccessBlock")["PublicAccessBlockConfiguration"],
        json!({"BlockPublicAcls": true, "IgnorePublicAcls": true, "BlockPublicPolicy": false, "RestrictPublicBuckets": false})
    );
    assert_eq!(s.bucket_policy(&name)["PublicRead"]["Resource"], format!("arn:aws:s3:::{name}/*"));

    s.kube.delete(BucketPolicy, "site-public-read");
    s.gone(BucketPolicy, "site-public-read");
    assert!(s.bucket_policy(&name).is_empty());
}

#[test]
fn the_pair_replicates_across_regions() {
    let s = applied("examples/replicated-pair.yaml");
    let (source, replica) = (s.bucket_name("records"), s.bucket_name("records-replica"));

    let rule = &s.aws.s3("GetBucketReplication", json!({"Bucket": source}))["ReplicationConfiguration"]["Rules"][0];
    assert_eq!(rule["Status"], "Enabled");
    assert_eq!(
        rule["Destination"],
        json!({"Bucket": format!("arn:aws:s3:::{replica}"), "StorageClass": "STANDARD_IA"})
    );
    let location = s.aws.try_call("delegate", "eu-central-1", "s3", "GetBucketLocation", json!({"Bucket": replica}));
    assert_eq!(location.unwrap()["LocationConstraint"], "eu-central-1");
}

#[test]
fn the_archive_is_locked_for_seven_years() {
    let s = applied("examples/locked-archive.yaml");
    let name = s.bucket_name("archive");

    let read = |operation| s.aws.s3(operation, json!({"Bucket": name}));
    assert_eq!(
        read("GetObjectLockConfiguration")["ObjectLockConfiguration"],
        json!({"ObjectLockEnabled": "Enabled", "Rule": {"DefaultRetention": {"Mode": "GOVERNANCE", "Years": 7}}})
    );
    assert_eq!(read("GetBucketLifecycleConfiguration")["Rules"][0]["Transitions"][0]["StorageClass"], "DEEP_ARCHIVE");
}

#[test]
fn deleting_the_preview_namespace_leaves_nothing_in_aws() {
    let s = applied("examples/preview-namespace.yaml");
    s.aws.s3("PutObject", json!({"Bucket": s.bucket_name("preview"), "Key": "upload", "Body": "data"}));
    assert_eq!(s.aws.live_keys().len(), 1);

    s.kube.kubectl(&["delete", "namespace", &s.kube.namespace, "--timeout=90s"]);
    assert_eq!((list(&s.aws.state()["buckets"]), s.aws.live_keys()), (vec![], vec![]));
}

#[test]
fn a_teams_bare_bucket_comes_out_encrypted_logged_and_tls_only() {
    let platform = Scenario::with(World::new(), Cluster::private("platform", true));
    let shop = Scenario::with(platform.aws.clone(), platform.kube.beside("shop"));
    platform.start_with_team(&shop, &["--require-baseline", "apps"]);
    let arguments = ["--kubeconfig", &platform.kube.kubeconfig, "apply", "-f", "examples/platform.yaml"];
    let cache = tempfile::tempdir().unwrap();
    assert!(
        std::process::Command::new("kubectl")
            .args(arguments)
            .env("KUBECACHEDIR", cache.path())
            .output()
            .unwrap()
            .status
            .success()
    );

    let (uploads, logs) = (shop.bucket_name("uploads"), platform.bucket_name("access-logs"));
    assert_eq!(shop.key_of(&uploads), platform.ready(KmsKey, "central")["arn"]);
    assert_eq!(shop.log_target_of(&uploads), logs);
    assert_eq!(
        (shop.sids(&uploads), &shop.tags_of(&uploads)["cost-center"][..]),
        (vec![teams::TLS.to_owned()], "platform")
    );
    platform.wait_for_sids(&logs, &["SettleAcceptAccessLogs", teams::TLS]);
    platform.counts("apps", (1, 0));
    assert_eq!(shop.status_of(Bucket, "uploads")["warnings"], Value::Null);
    assert_says(&platform.metrics(), r#"settle_baseline_objects{baseline="apps",mode="Enforce",state="Compliant"} 1"#);
}
