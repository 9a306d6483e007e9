//! What no field can say is named by `import`, and survives Settle's writes.

use crate::support::{lifetime::patch_spec, *};

/// A versioned bucket, which somebody else has made.
fn bucket(s: &Scenario) -> String {
    s.start(&["--allow-adoption"]);
    let name = s.kube.namespace.clone();
    s.aws.create_bucket("delegate", REGION, &name);
    s.aws.s3("PutBucketVersioning", json!({"Bucket": name, "VersioningConfiguration": {"Status": "Enabled"}}));
    name
}

fn replicate(s: &Scenario, bucket: &str, rule: Value) {
    let usual = json!({"ID": "all", "Priority": 0, "Status": "Enabled", "Filter": {},
        "DeleteMarkerReplication": {"Status": "Disabled"}, "Destination": {"Bucket": format!("arn:aws:s3:::{bucket}")}});
    let configuration = json!({"Role": s.aws.role("delegate"), "Rules": [estate::merged(usual, &rule)]});
    s.aws.s3("PutBucketReplication", json!({"Bucket": bucket, "ReplicationConfiguration": configuration}));
}

fn rule(s: &Scenario, bucket: &str) -> Value {
    s.aws.s3("GetBucketReplication", json!({"Bucket": bucket}))["ReplicationConfiguration"]["Rules"][0].take()
}

#[test]
fn the_parts_of_a_replication_rule_survive_an_edit() {
    let s = Scenario::new();
    let name = bucket(&s);
    let key = format!("arn:aws:kms:{REGION}:{}:key/mrk-1234", s.aws.account("member"));
    let on = json!({"Status": "Enabled"});
    let encryption = json!({"ReplicaKmsKeyID": key, "UseSourceMultiRegionKey": on});
    let destination = json!({"Bucket": format!("arn:aws:s3:::{name}"), "EncryptionConfiguration": encryption});
    let sources = json!({"SseKmsEncryptedObjects": on});
    replicate(
        &s,
        &name,
        json!({"ExistingObjectReplication": on, "Destination": destination, "SourceSelectionCriteria": sources}),
    );

    let imported = s.import(&["bucket", &name, "--adopt"]);
    assert_says(&imported.notes, "has ExistingObjectReplication in the replication rule \"all\"");
    assert_says(&imported.notes, "has UseSourceMultiRegionKey in the replication rule \"all\"");
    imported.apply(&s);
    let mut rules = imported.objects[0]["spec"]["replication"]["rules"].clone();
    rules[0]["filter"] = json!({"prefix": "new/"});
    patch_spec(&s, Bucket, &name, json!({"replication": {"rules": rules}}));
    s.ready(Bucket, &name);

    let rule = rule(&s, &name);
    assert_eq!((&rule["Filter"]["Prefix"], &rule["ExistingObjectReplication"]), (&json!("new/"), &on));
    assert_eq!(rule["Destination"]["EncryptionConfiguration"], encryption);
}

#[test]
fn a_not_filter_survives_an_edit_but_its_rule_is_never_called_ready() {
    let s = Scenario::new();
    let name = bucket(&s);
    let not = json!({"Prefix": "secret/"});
    replicate(&s, &name, json!({"Filter": {"Not": not}}));
    let imported = s.import(&["bucket", &name, "--adopt"]);
    assert_says(&imported.notes, "replication (left out) with a Not filter");
    imported.apply(&s);

    let declare = |id: &str| {
        let rules = json!([{"id": id, "filter": {"prefix": "s"}, "destination": {"bucket": name}}]);
        patch_spec(&s, Bucket, &name, json!({"replication": {"roleArn": s.aws.role("delegate"), "rules": rules}}));
    };
    declare("all");
    assert_says(&s.stalled(Bucket, &name, "Rejected"), "give the rule another id");
    assert_eq!(rule(&s, &name)["Filter"], json!({"And": {"Prefix": "s", "Not": not}}));
    assert_eq!(s.aws.applied("PutBucketReplication"), 1);

    declare("replaced");
    s.ready(Bucket, &name);
    assert_eq!(rule(&s, &name)["Filter"], json!({"Prefix": "s"}));
}

#[test]
fn a_rule_with_a_not_filter_holds_its_destination() {
    let s = Scenario::new();
    let name = bucket(&s);
    let replica = s.data_bucket(json!({"deletionPolicy": "Delete", "versioning": {"status": "Enabled"}}));
    let destination = json!({"Bucket": format!("arn:aws:s3:::{replica}")});
    replicate(&s, &name, json!({"Filter": {"Not": {"Prefix": "secret/"}}, "Destination": destination}));
    let rules = json!([{"id": "all", "destination": {"bucket": replica}}]);
    let replication = json!({"roleArn": s.aws.role("delegate"), "rules": rules});
    s.apply(Bucket, "source", json!({"bucketName": name, "observeOnly": true, "replication": replication}));
    s.held_up(Bucket, "source", "Drifted");

    s.kube.delete(Bucket, "data");
    assert_says(&s.reconciling(Bucket, "data", "InUse"), "uses it for replication");
}

#[test]
fn an_event_hold_and_the_grants_on_access_logs_survive_an_edit() {
    let s = Scenario::new();
    let name = bucket(&s);
    let retention = |days: u32| json!({"Mode": "GOVERNANCE", "Days": days, "DefaultEventHold": {"Days": 2}});
    let lock = json!({"ObjectLockEnabled": "Enabled", "Rule": {"DefaultRetention": retention(1)}});
    s.aws.s3("PutObjectLockConfiguration", json!({"Bucket": name, "ObjectLockConfiguration": lock}));
    let grants = json!([{"Grantee": {"Type": "CanonicalUser", "ID": "ab".repeat(32)}, "Permission": "READ"}]);
    let logging = json!({"LoggingEnabled": {"TargetBucket": name, "TargetPrefix": "old/", "TargetGrants": grants}});
    s.aws.s3("PutBucketLogging", json!({"Bucket": name, "BucketLoggingStatus": logging}));

    let imported = s.import(&["bucket", &name, "--adopt"]);
    assert_says(&imported.notes, "has a default event hold");
    assert_says(&imported.notes, "has ACL grants on its access logs");
    imported.apply(&s);
    patch_spec(
        &s,
        Bucket,
        &name,
        json!({"objectLock": {"defaultRetention": {"days": 3}}, "logging": {"targetPrefix": "new/"}}),
    );
    s.ready(Bucket, &name);

    let read = |operation| s.aws.s3(operation, json!({"Bucket": name}));
    assert_eq!(read("GetObjectLockConfiguration")["ObjectLockConfiguration"]["Rule"]["DefaultRetention"], retention(3));
    let logging = &read("GetBucketLogging")["LoggingEnabled"];
    assert_eq!((&logging["TargetPrefix"], &logging["TargetGrants"]), (&json!("new/"), &grants));
}
