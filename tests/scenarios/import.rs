//! `settle import`, on resources that somebody else made. `settings/rehearsals.rs` covers each setting.

use crate::support::*;

struct Import {
    yaml: String,
    objects: Vec<Value>,
    notes: String,
}

#[track_caller]
fn import(s: &Scenario, arguments: &[&str]) -> Import {
    let output = s.cli(&[&["import"], arguments].concat());
    let (yaml, notes) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert!(output.status.success(), "{notes}");
    Import { objects: manifests(&yaml), yaml, notes }
}

impl Import {
    fn names(&self) -> Vec<String> {
        self.objects.iter().map(name_of).collect()
    }

    fn apply(&self, s: &Scenario) {
        let file = TempFile::holding(&self.yaml);
        s.kube.kubectl(&["apply", "-f", file.path()]);
        s.all_ready(&self.objects);
    }
}

fn bucket_in(s: &Scenario, region: &str, name: &str) -> String {
    let name = format!("{name}-{}", s.kube.namespace);
    s.aws.create_bucket("delegate", region, &name);
    name
}

fn key(s: &Scenario, alias: &str, params: Value) -> String {
    let id = text(&s.aws.kms("CreateKey", params)["KeyMetadata"]["KeyId"]);
    s.aws.kms("CreateAlias", json!({"AliasName": format!("alias/{alias}"), "TargetKeyId": id}));
    id
}

fn policy(statements: &[Value]) -> Value {
    json!({"Version": "2012-10-17", "Statement": statements})
}

fn allow(sid: &str, principal: Value, action: &str, resource: Value) -> Value {
    json!({"Sid": sid, "Effect": "Allow", "Principal": principal, "Action": action, "Resource": resource})
}

fn root(s: &Scenario, account: &str) -> Value {
    json!({"AWS": format!("arn:aws:iam::{}:root", s.aws.account(account))})
}

fn encrypt(s: &Scenario, bucket: &str, default: Value) {
    let rules = json!({"Rules": [{"ApplyServerSideEncryptionByDefault": default}]});
    s.aws.s3("PutBucketEncryption", json!({"Bucket": bucket, "ServerSideEncryptionConfiguration": rules}));
}

#[test]
fn a_trail_comes_with_its_bucket_policy_and_key_which_become_ready_without_a_write_and_show_drift() {
    let s = Scenario::started();
    let (bucket, cloudtrail) = (bucket_in(&s, REGION, "logs"), json!({"Service": "cloudtrail.amazonaws.com"}));
    let arns = json!([format!("arn:aws:s3:::{bucket}"), format!("arn:aws:s3:::{bucket}/*")]);
    let on_bucket = policy(&[allow("Trail", cloudtrail.clone(), "s3:*", arns)]);
    let on_key = policy(&[
        allow("Admin", root(&s, "delegate"), "kms:*", json!("*")),
        allow("Trail", cloudtrail, "kms:*", json!("*")),
    ]);
    s.aws.s3("PutBucketPolicy", json!({"Bucket": bucket, "Policy": on_bucket.to_string()}));
    let id = key(&s, "audit/logs", json!({"Policy": on_key.to_string()}));
    let arn = s.aws.kms("DescribeKey", json!({"KeyId": id}))["KeyMetadata"]["Arn"].clone();
    encrypt(&s, &bucket, json!({"SSEAlgorithm": "aws:kms", "KMSMasterKeyID": arn}));
    let trail = json!({"Name": "Org_Trail", "S3BucketName": bucket, "KmsKeyId": arn, "IsOrganizationTrail": true,
        "IsMultiRegionTrail": true, "IncludeGlobalServiceEvents": true, "EnableLogFileValidation": true});
    let trail = s.aws.cloudtrail("CreateTrail", trail)["TrailARN"].clone();
    s.aws.cloudtrail("StartLogging", json!({"Name": trail}));

    let imported = import(&s, &["trail", "Org_Trail"]);
    let key_ref = json!({"name": "audit-logs"});
    let expected = [
        (
            OrgTrail,
            "org-trail",
            json!({"trailName": "Org_Trail", "region": REGION, "observeOnly": true,
            "grantAccess": false, "s3BucketRef": {"name": bucket}, "kmsKeyRef": key_ref}),
        ),
        (
            Bucket,
            &bucket,
            json!({"bucketName": bucket, "region": REGION, "observeOnly": true,
            "encryption": {"sseAlgorithm": "aws:kms", "kmsKeyRef": key_ref, "blockedEncryptionTypes": []}}),
        ),
        (BucketPolicy, &bucket, json!({"bucketRef": {"name": bucket}, "policy": on_bucket})),
        (
            KmsKey,
            "audit-logs",
            json!({"keyId": id, "region": REGION, "observeOnly": true,
            "aliases": ["alias/audit/logs"], "policy": on_key}),
        ),
    ];
    assert_eq!(imported.objects, expected.map(|(kind, name, spec)| manifest(kind, name, spec)));
    assert_eq!(imported.notes, "");

    imported.apply(&s);
    s.aws.cloudtrail("UpdateTrail", json!({"Name": trail, "KmsKeyId": ""}));
    s.aws.s3("DeleteBucketPolicy", json!({"Bucket": bucket}));
    s.aws.s3("DeleteBucketEncryption", json!({"Bucket": bucket}));
    s.aws.kms("DeleteAlias", json!({"AliasName": "alias/audit/logs"}));
    for object in &imported.objects {
        s.held_up(kind_of(object), &name_of(object), "Drifted");
    }
    assert_eq!(s.aws.writes_after(0), [""; 0]);
}

#[test]
fn what_a_default_would_change_is_written_out_and_nothing_else_is() {
    let s = Scenario::new();
    s.start(&["--allow-adoption"]);
    let bucket = bucket_in(&s, REGION, "open");
    let arns = json!([format!("arn:aws:s3:::{bucket}"), format!("arn:aws:s3:::{bucket}/*")]);
    let open = policy(&[allow("Trail", json!({"Service": "cloudtrail.amazonaws.com"}), "s3:*", arns)]);
    s.aws.s3("PutBucketPolicy", json!({"Bucket": bucket, "Policy": open.to_string()}));
    let block = json!({"BlockPublicAcls": true, "IgnorePublicAcls": true, "RestrictPublicBuckets": true});
    s.aws.s3("PutPublicAccessBlock", json!({"Bucket": bucket, "PublicAccessBlockConfiguration": block}));
    let logging = json!({"LoggingEnabled": {"TargetBucket": bucket, "TargetPrefix": ""}});
    s.aws.s3("PutBucketLogging", json!({"Bucket": bucket, "BucketLoggingStatus": logging}));
    s.aws.cloudtrail(
        "CreateTrail",
        json!({"Name": "quiet", "S3BucketName": bucket, "IncludeGlobalServiceEvents": false}),
    );
    let id = key(&s, "off", json!({}));
    s.aws.kms("DisableKey", json!({"KeyId": id}));

    let trail = import(&s, &["trail", "quiet", "--adopt"]);
    let expected = json!({"trailName": "quiet", "region": REGION, "adopt": true, "s3BucketRef": {"name": bucket},
        "grantAccess": false, "isOrganizationTrail": false, "isLogging": false, "isMultiRegionTrail": false,
        "includeGlobalServiceEvents": false, "enableLogFileValidation": false});
    assert_eq!(trail.objects[0]["spec"], expected);
    let expected = json!({"bucketName": bucket, "region": REGION, "adopt": true,
        "publicAccessBlock": {"blockPublicPolicy": false},
        "logging": {"targetBucketRef": {"name": bucket}, "grantAccess": false}});
    assert_eq!(trail.objects[1]["spec"], expected);
    let key = import(&s, &["key", "off", "--adopt"]);
    let expected = json!({"keyId": id, "region": REGION, "adopt": true, "aliases": ["alias/off"], "enabled": false});
    assert_eq!(key.objects, [manifest(KmsKey, "off", expected)]);

    trail.apply(&s);
    key.apply(&s);
    let writes: std::collections::BTreeSet<_> = s.aws.writes_after(0).into_iter().collect();
    assert_eq!(Vec::from_iter(writes), ["AddTags", "CreateAlias", "PutBucketTagging", "TagResource"]);
}

#[test]
fn what_cannot_be_expressed_is_named() {
    let s = Scenario::new();
    let bucket = bucket_in(&s, REGION, "acls");
    s.aws.s3("DeleteBucketOwnershipControls", json!({"Bucket": bucket}));
    let foreign = s.aws.call("member", "kms", "CreateKey", json!({}))["KeyMetadata"]["Arn"].clone();
    encrypt(&s, &bucket, json!({"SSEAlgorithm": "aws:kms", "KMSMasterKeyID": foreign}));
    s.aws.s3("PutBucketVersioning", json!({"Bucket": bucket, "VersioningConfiguration": {"Status": "Enabled"}}));
    let retention = json!({"Mode": "GOVERNANCE", "Days": 1, "DefaultEventHold": {"Days": 2}});
    let lock = json!({"ObjectLockEnabled": "Enabled", "Rule": {"DefaultRetention": retention}});
    s.aws.s3("PutObjectLockConfiguration", json!({"Bucket": bucket, "ObjectLockConfiguration": lock}));
    key(&s, "external", json!({"Origin": "EXTERNAL"}));

    let imported = import(&s, &["bucket", &bucket]);
    assert!(imported.notes.contains(&format!("{bucket} has ACLs in effect")), "{}", imported.notes);
    assert!(imported.notes.contains(&format!("key {foreign} is left out")), "{}", imported.notes);
    assert_eq!(imported.objects[0]["spec"]["encryption"]["kmsKeyId"], foreign);
    assert!(imported.notes.contains("objectLock (left out) with a default event hold"), "{}", imported.notes);
    assert_eq!(imported.objects[0]["spec"].get("objectLock"), None, "adopting it would drop the hold");
    let notes = import(&s, &["key", "alias/external"]).notes;
    assert!(notes.contains("key material from outside KMS"), "{notes}");
}

#[test]
fn an_expiration_that_only_keeps_delete_markers_can_be_applied() {
    let s = Scenario::started();
    let bucket = bucket_in(&s, REGION, "markers");
    let rule =
        json!({"ID": "keep", "Status": "Enabled", "Filter": {}, "Expiration": {"ExpiredObjectDeleteMarker": false}});
    s.aws.s3("PutBucketLifecycleConfiguration", json!({"Bucket": bucket, "LifecycleConfiguration": {"Rules": [rule]}}));
    import(&s, &["bucket", &bucket]).apply(&s);
}

#[test]
fn the_advice_about_a_key_that_cannot_be_read_is_whole() {
    let s = Scenario::new();
    key(&s, "locked", json!({}));
    s.aws.fault(json!({"effect": "deny", "operation": "GetKeyPolicy"}));
    let error = String::from_utf8(s.cli(&["import", "key", "locked"]).stderr).unwrap();
    assert!(error.trim_end().ends_with("change it in AWS."), "{error}");
}

#[test]
fn calls_go_through_the_proxy_that_the_environment_names() {
    let s = Scenario::new();
    let bucket = bucket_in(&s, REGION, "proxied");
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = s.cli_command(&["import", "bucket", &bucket]);
    command
        .env("AWS_ENDPOINT_URL", format!("http://{}", silent.local_addr().unwrap()))
        .env("HTTP_PROXY", sandbox_url());
    let output = command.output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains(&bucket), "{output:?}");
}

#[test]
fn all_goes_on_past_what_it_may_not_read_and_skips_the_keys_of_aws() {
    let s = Scenario::new();
    s.aws.weather(json!({"pageSize": 2}));
    let [a, secret, z] = ["a", "secret", "z"].map(|name| bucket_in(&s, REGION, name));
    bucket_in(&s, "us-west-2", "elsewhere");
    encrypt(&s, &a, json!({"SSEAlgorithm": "aws:kms"}));
    s.aws.fault(json!({"effect": "deny", "operation": "GetBucketCors", "resource": secret}));
    let [_, closed, _] = ["one", "closed", "two"].map(|alias| key(&s, alias, json!({})));
    s.aws.fault(json!({"effect": "deny", "operation": "DescribeKey", "resource": closed}));

    let buckets = import(&s, &["bucket", "--all"]);
    assert_eq!(buckets.names(), [a, z]);
    assert!(buckets.notes.contains(&secret) && buckets.notes.lines().count() == 1, "{}", buckets.notes);

    let keys = import(&s, &["key", "--all"]);
    let mut names = keys.names();
    names.sort();
    assert_eq!(names, ["one", "two"]);
    assert!(keys.notes.contains(&closed) && keys.notes.lines().count() == 1, "{}", keys.notes);
    assert_eq!(s.aws.live_keys().len(), 4, "S3's own key is there too");
}

#[test]
fn a_bucket_is_found_in_another_region() {
    let s = Scenario::started();
    let bucket = bucket_in(&s, "us-west-2", "far");
    let imported = import(&s, &["bucket", &format!("s3://{bucket}/")]);
    let expected = json!({"bucketName": bucket, "region": "us-west-2", "observeOnly": true});
    assert_eq!(imported.objects, [manifest(Bucket, &bucket, expected)]);
    imported.apply(&s);
}

#[test]
fn a_resource_that_cannot_be_imported_gives_one_message_and_exit_1() {
    let s = Scenario::new();
    let doomed = key(&s, "doomed", json!({}));
    s.aws.kms("ScheduleKeyDeletion", json!({"KeyId": doomed}));
    for (resource, name, cause) in [
        ("bucket", "missing", "no such bucket"),
        ("key", "missing", "no such key"),
        ("key", "alias/missing", "no such key"),
        ("trail", "missing", "no such trail"),
        ("key", "alias/aws/s3", "AWS manages it"),
        ("key", "doomed", "pending deletion"),
    ] {
        let output = s.cli(&["import", resource, name]);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), output.stdout.len(), message.lines().count()), (Some(1), 0, 1), "{message}");
        assert!(message.contains(&format!("{resource} {name:?}")) && message.contains(cause), "{message}");
    }
}

#[test]
fn awkward_text_survives_kubectl() {
    let s = Scenario::started();
    let long = ["long"; 25].join(" ");
    let words = [
        "on",
        "Off",
        "y",
        "N",
        "yes",
        "null",
        "Null",
        "true",
        "010",
        "1e3",
        "0x1F",
        "0o17",
        "0b11",
        "1_000",
        "1.0",
        "+1",
        ".inf",
        ".5",
        "1:30",
        "2001-01-01",
        "2001-01-01T00:00:00Z",
        "=",
        "-",
        "- a",
        "a: b",
        "a:",
        "@a",
        "é",
        "tags",
        "unsupported",
        "bucket",
        &long,
    ];
    let tags: Value = words.iter().map(|word| (*word, *word)).collect();
    let bucket = bucket_in(&s, REGION, "odd");
    let tag_set = words.map(|word| json!({"Key": word, "Value": word}));
    s.aws.s3("PutBucketTagging", json!({"Bucket": bucket, "Tagging": {"TagSet": tag_set.to_vec()}}));
    let mut statement = allow(
        "Odd",
        root(&s, "member"),
        "s3:GetObject",
        json!(format!("arn:aws:s3:::{bucket}/$(region)/$$(a/${{aws:userid}}")),
    );
    statement["Condition"] = json!({"StringEquals": {"aws:PrincipalTag/$(x": "a #b", "aws:userid": "~"}});
    s.aws.s3("PutBucketPolicy", json!({"Bucket": bucket, "Policy": policy(&[statement]).to_string()}));
    let description = " first: \"line\"\n\n\t# second \\ $(region)\r\n---\n\u{85}\u{2028}\u{7f}\u{feff}🔑 \n";
    key(&s, "123", json!({"Description": description}));
    key(&s, "no", json!({"Description": "a\u{feff}\u{fffe}b"}));

    // Ready, for an observed resource, means that AWS has what the spec says.
    import(&s, &["bucket", &bucket]).apply(&s);
    import(&s, &["key", "--all"]).apply(&s);
    assert_eq!(s.kube.get(Bucket, &bucket).unwrap()["spec"]["tags"], tags);
    assert!(s.kube.get(BucketPolicy, &bucket).unwrap()["spec"]["policy"].to_string().contains("$$(region)"));
    assert_eq!(s.kube.get(KmsKey, "123").unwrap()["spec"]["description"], description);
    assert_eq!(s.aws.writes_after(0), [""; 0]);
}
