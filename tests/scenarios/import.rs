//! `settle import`, on resources that somebody else made. `settings/commands.rs` covers each setting.

use crate::support::{
    estate::{Estate, merged},
    *,
};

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

fn full_block() -> Value {
    json!({"blockPublicAcls": true, "blockPublicPolicy": true, "ignorePublicAcls": true, "restrictPublicBuckets": true})
}

fn all_management_events() -> Value {
    json!([{"readWriteType": "All", "includeManagementEvents": true}])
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

    let imported = s.import(&["trail", "Org_Trail"]);
    let key_ref = json!({"name": "audit-logs"});
    let expected = [
        (
            OrgTrail,
            "org-trail",
            json!({"trailName": "Org_Trail", "region": REGION, "observeOnly": true,
            "grantAccess": false, "s3BucketRef": {"name": bucket}, "kmsKeyRef": key_ref,
            "isLogging": true, "isMultiRegionTrail": true, "includeGlobalServiceEvents": true,
            "enableLogFileValidation": true, "eventSelectors": all_management_events()}),
        ),
        (
            Bucket,
            &bucket,
            json!({"bucketName": bucket, "region": REGION, "observeOnly": true, "publicAccessBlock": full_block(),
            "objectOwnership": "BucketOwnerEnforced",
            "encryption": {"sseAlgorithm": "aws:kms", "kmsKeyRef": key_ref, "blockedEncryptionTypes": []}}),
        ),
        (BucketPolicy, &bucket, json!({"bucketRef": {"name": bucket}, "policy": on_bucket})),
        (
            KmsKey,
            "audit-logs",
            json!({"keyId": id, "region": REGION, "observeOnly": true, "enabled": true,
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
fn what_has_a_default_is_written_out_and_nothing_else_is() {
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

    let trail = s.import(&["trail", "quiet", "--adopt"]);
    let expected = json!({"trailName": "quiet", "region": REGION, "adopt": true, "s3BucketRef": {"name": bucket},
        "grantAccess": false, "isOrganizationTrail": false, "isLogging": false, "isMultiRegionTrail": false,
        "includeGlobalServiceEvents": false, "enableLogFileValidation": false,
        "eventSelectors": all_management_events()});
    assert_eq!(trail.objects[0]["spec"], expected);
    let expected = json!({"bucketName": bucket, "region": REGION, "adopt": true,
        "publicAccessBlock": merged(full_block(), &json!({"blockPublicPolicy": false})),
        "encryption": {"sseAlgorithm": "AES256", "blockedEncryptionTypes": ["SSE-C"]},
        "objectOwnership": "BucketOwnerEnforced",
        "logging": {"targetBucketRef": {"name": bucket}, "grantAccess": false}});
    assert_eq!(trail.objects[1]["spec"], expected);
    let key = s.import(&["key", "off", "--adopt"]);
    let default = policy(&[allow("Enable IAM User Permissions", root(&s, "delegate"), "kms:*", json!("*"))]);
    let expected = json!({"keyId": id, "region": REGION, "adopt": true, "aliases": ["alias/off"], "enabled": false,
        "policy": merged(default, &json!({"Id": "key-default-1"}))});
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
    let foreign = s.aws.call("member", "kms", "CreateKey", json!({}))["KeyMetadata"]["Arn"].clone();
    encrypt(&s, &bucket, json!({"SSEAlgorithm": "aws:kms", "KMSMasterKeyID": foreign}));
    let class = json!({"DefaultStorageClass": "INTELLIGENT_TIERING"});
    s.aws.s3("PutBucketDefaultStorageClass", json!({"Bucket": bucket, "DefaultStorageClassConfiguration": class}));

    let imported = s.import(&["bucket", &bucket]);
    assert!(imported.notes.contains(&format!("key {foreign} is left out")), "{}", imported.notes);
    assert_eq!(imported.objects[0]["spec"]["encryption"]["kmsKeyId"], foreign);
    assert_says(&imported.notes, "has a default storage class");
}

#[test]
fn an_expiration_that_only_keeps_delete_markers_can_be_applied() {
    let s = Scenario::started();
    let bucket = bucket_in(&s, REGION, "markers");
    let rule =
        json!({"ID": "keep", "Status": "Enabled", "Filter": {}, "Expiration": {"ExpiredObjectDeleteMarker": false}});
    s.aws.s3("PutBucketLifecycleConfiguration", json!({"Bucket": bucket, "LifecycleConfiguration": {"Rules": [rule]}}));
    s.import(&["bucket", &bucket]).apply(&s);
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

    let buckets = s.import(&["bucket", "--all"]);
    assert_eq!(buckets.names(), [a, z]);
    assert!(buckets.notes.contains(&secret) && buckets.notes.lines().count() == 1, "{}", buckets.notes);

    let keys = s.import(&["key", "--all"]);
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
    let imported = s.import(&["bucket", &format!("s3://{bucket}/")]);
    let expected = json!({"bucketName": bucket, "region": "us-west-2", "observeOnly": true,
        "publicAccessBlock": full_block(), "objectOwnership": "BucketOwnerEnforced",
        "encryption": {"sseAlgorithm": "AES256", "blockedEncryptionTypes": ["SSE-C"]}});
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
    s.import(&["bucket", &bucket]).apply(&s);
    s.import(&["key", "--all"]).apply(&s);
    assert_eq!(s.kube.get(Bucket, &bucket).unwrap()["spec"]["tags"], tags);
    assert!(s.kube.get(BucketPolicy, &bucket).unwrap()["spec"]["policy"].to_string().contains("$$(region)"));
    assert_eq!(s.kube.get(KmsKey, "123").unwrap()["spec"]["description"], description);
    assert_eq!(s.aws.writes_after(0), [""; 0]);
}

#[test]
fn what_an_adopted_import_found_is_repaired() {
    let s = Scenario::new();
    s.start(&["--allow-adoption"]);
    let Estate { bucket, key, trail, .. } = Estate::unmanaged(&s);
    let block = json!({"BlockPublicAcls": true, "BlockPublicPolicy": true, "IgnorePublicAcls": true, "RestrictPublicBuckets": true});
    s.aws.s3("PutPublicAccessBlock", json!({"Bucket": bucket, "PublicAccessBlockConfiguration": block}));
    s.aws.kms("EnableKey", json!({"KeyId": key}));
    let switches = |on: bool| json!({"Name": trail, "IsMultiRegionTrail": on, "IncludeGlobalServiceEvents": on, "EnableLogFileValidation": on});
    s.aws.cloudtrail("UpdateTrail", switches(true));
    s.aws.cloudtrail("StartLogging", json!({"Name": trail}));
    let imports = [s.import(&["trail", "main", "--adopt"]), s.import(&["key", &key, "--adopt"])];
    imports.iter().for_each(|imported| imported.apply(&s));
    let without_stops = || {
        let mut found = inventory(&s.aws);
        found["trails"][0]["stops"].take();
        found
    };
    let found = without_stops();

    s.kill();
    s.aws.cloudtrail("StopLogging", json!({"Name": trail}));
    s.aws.cloudtrail("UpdateTrail", switches(false));
    s.aws.cloudtrail(
        "PutEventSelectors",
        json!({"TrailName": trail, "EventSelectors": [{"ReadWriteType": "ReadOnly"}]}),
    );
    s.aws.s3("DeletePublicAccessBlock", json!({"Bucket": bucket}));
    s.aws.kms("DisableKey", json!({"KeyId": key}));
    assert_says(&s.plan_text(&[imports[0].objects.clone(), imports[1].objects.clone()].concat()), "3 to change");

    s.start(&["--allow-adoption"]);
    wait_until("all of it is as it was found", || without_stops() == found);
}

#[test]
fn so_are_the_defaults_of_aws_that_keep_access_closed() {
    let s = Scenario::new();
    s.start(&["--allow-adoption"]);
    let (bucket, id) = (bucket_in(&s, REGION, "plain"), key(&s, "plain", json!({})));
    s.import(&["bucket", &bucket, "--adopt"]).apply(&s);
    s.import(&["key", &id, "--adopt"]).apply(&s);
    let read = || {
        let of_bucket = |operation| s.aws.s3(operation, json!({"Bucket": bucket}));
        json!([
            s.key_policy(&id),
            of_bucket("GetBucketOwnershipControls")["OwnershipControls"],
            of_bucket("GetBucketEncryption")["ServerSideEncryptionConfiguration"]["Rules"][0]["BlockedEncryptionTypes"]
        ])
    };
    let found = read();

    s.kill();
    let open = policy(&[allow("Open", json!({"AWS": "*"}), "kms:*", json!("*"))]);
    s.aws.kms("PutKeyPolicy", json!({"KeyId": id, "Policy": open.to_string()}));
    let controls = json!({"Rules": [{"ObjectOwnership": "ObjectWriter"}]});
    s.aws.s3("PutBucketOwnershipControls", json!({"Bucket": bucket, "OwnershipControls": controls}));
    let rule = json!({"ApplyServerSideEncryptionByDefault": {"SSEAlgorithm": "AES256"},
        "BlockedEncryptionTypes": {"EncryptionType": ["NONE"]}});
    s.aws.s3("PutBucketEncryption", json!({"Bucket": bucket, "ServerSideEncryptionConfiguration": {"Rules": [rule]}}));
    assert!(list(&read()).iter().zip(list(&found)).all(|(now, before)| *now != before));
    s.start(&["--allow-adoption"]);
    wait_until("all of it is as it was found", || read() == found);
}

#[test]
fn listings_are_read_under_the_root_that_s3_sends_and_the_one_that_it_documents() {
    let s = Scenario::new();
    let bucket = bucket_in(&s, REGION, "listed");
    // A value may spell a root, and must come back as it is.
    let prefix = "<ListBucketAnalyticsConfigurationsResult>";
    let analysis = json!({"Id": "a", "Filter": {"Prefix": prefix}, "StorageClassAnalysis": {}});
    s.aws.s3(
        "PutBucketAnalyticsConfiguration",
        json!({"Bucket": bucket, "Id": "a", "AnalyticsConfiguration": analysis}),
    );
    let tiering = json!({"Id": "t", "Status": "Enabled", "Tierings": [{"Days": 90, "AccessTier": "ARCHIVE_ACCESS"}]});
    s.aws.s3(
        "PutBucketIntelligentTieringConfiguration",
        json!({"Bucket": bucket, "Id": "t", "IntelligentTieringConfiguration": tiering}),
    );
    for is_modelled in [false, true] {
        s.aws.weather(json!({"modelledXmlRoots": is_modelled}));
        let spec = &s.import(&["bucket", &bucket]).objects[0]["spec"];
        assert_eq!(spec["analytics"], json!([{"id": "a", "filter": {"prefix": prefix}}]));
        assert_eq!(spec["intelligentTiering"][0]["id"], "t");
    }
}

#[test]
fn a_read_that_is_not_supported_costs_one_note() {
    let s = Scenario::new();
    let bucket = bucket_in(&s, REGION, "partial");
    s.aws.s3("PutBucketVersioning", json!({"Bucket": bucket, "VersioningConfiguration": {"Status": "Enabled"}}));
    let id = key(&s, "partial", json!({"Description": "kept"}));
    for (operation, code, status, setting) in [
        ("GetBucketWebsite", "MethodNotAllowed", 405, "website"),
        ("ListBucketMetricsConfigurations", "NotImplemented", 501, "metrics"),
        ("GetBucketReplication", "XNotImplemented", 501, "replication"),
        ("GetBucketTagging", "SomethingNew", 405, "tags"),
        ("GetBucketPolicy", "SomethingNew", 501, "policy"),
        ("GetKeyRotationStatus", "UnsupportedOperationException", 400, "rotation"),
    ] {
        s.aws.fault(json!({"effect": "error", "operation": operation, "code": code, "status": status}));
        let (imported, field) = match setting {
            "rotation" => (s.import(&["key", &id]), "description"),
            _ => (s.import(&["bucket", &bucket]), "versioning"),
        };
        assert!(imported.objects[0]["spec"].get(field).is_some(), "{:#}", imported.objects[0]);
        assert_says(&imported.notes, &format!("without {setting}: {operation} answered {code}"));
        assert_eq!(imported.notes.lines().count(), 1, "{}", imported.notes);
        s.aws.clear_faults();
    }
}

#[test]
fn a_member_imports_the_organizations_trail_without_its_tags() {
    let s = Scenario::new();
    let estate = Estate::unmanaged(&s);
    let as_member =
        || Import::of(s.cli_command(&["import", "trail", "main"]).envs(s.aws.credentials("member")).output().unwrap());
    let imported = as_member();
    assert_eq!(imported.objects[0]["spec"]["s3BucketName"], estate.bucket);
    assert_says(&imported.notes, "without tags: ListTags");
    assert!(!imported.notes.contains("insightSelectors"), "the trail says that it has none: {}", imported.notes);
    s.aws.cloudtrail("StartLogging", json!({"Name": estate.trail}));
    s.start_as("member", &[]);
    as_member().apply(&s);

    let insights = json!([{"InsightType": "ApiErrorRateInsight"}]);
    s.aws.cloudtrail("PutInsightSelectors", json!({"TrailName": estate.trail, "InsightSelectors": insights}));
    assert_says(&as_member().notes, "without insightSelectors");
}
