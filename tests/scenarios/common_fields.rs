//! What buckets, keys and trails share: `exportTo`, default tags and `interval`.

use crate::support::*;

fn config_map(s: &Scenario, name: &str) -> Option<Value> {
    serde_json::from_str(&s.kube.kubectl(&["get", "configmap", name, "--ignore-not-found", "-o", "json"])).ok()
}

fn exporting(name: &str) -> Value {
    json!({"exportTo": {"configMapName": name}})
}

fn trail(mut spec: Value) -> Value {
    spec["s3BucketRef"] = json!({"name": "logs"});
    spec
}

#[test]
fn each_kind_exports_its_own_keys_and_is_then_silent() {
    let s = Scenario::started();
    s.apply(Bucket, "logs", exporting("bucket"));
    s.apply(KmsKey, "logs", exporting("key"));
    s.apply(OrgTrail, "logs", trail(exporting("trail")));
    s.all_ready(&s.kube.objects());

    let state = s.aws.state();
    let (bucket, key) = (text(&state["buckets"][0]["name"]), text(&state["keys"][0]["id"]));
    let key_arn = &s.aws.kms("DescribeKey", json!({"KeyId": key}))["KeyMetadata"]["Arn"];
    let maps = || ["bucket", "key", "trail"].map(|name| config_map(&s, name).unwrap());
    let before = maps();
    assert_eq!(
        before.clone().map(|map| map["data"].clone()),
        [
            json!({"BUCKET_NAME": bucket, "BUCKET_ARN": format!("arn:aws:s3:::{bucket}"), "BUCKET_REGION": REGION}),
            json!({"KEY_ID": key, "KEY_ARN": key_arn}),
            json!({"TRAIL_ARN": state["trails"][0]["arn"]}),
        ]
    );
    s.assert_silent(2);
    assert_eq!(maps(), before);
}

#[test]
fn the_config_map_appears_with_the_first_ready_and_outlasts_later_trouble() {
    let s = Scenario::started();
    let spec = |status| json!({"exportTo": {"configMapName": "app"}, "versioning": {"status": status}});
    let deny = json!({"effect": "deny", "operation": "PutBucketVersioning"});
    s.aws.fault(deny.clone());
    s.apply(Bucket, "app", spec("Enabled"));
    s.stalled(Bucket, "app", "AccessDenied");
    assert_eq!(config_map(&s, "app"), None);

    s.aws.clear_faults();
    s.ready(Bucket, "app");
    let first = config_map(&s, "app").unwrap();

    s.aws.fault(deny);
    s.apply(Bucket, "app", spec("Suspended"));
    s.stalled(Bucket, "app", "AccessDenied");
    assert_eq!(config_map(&s, "app"), Some(first));
}

#[test]
fn the_config_map_is_repaired_renamed_and_removed_and_goes_with_its_owner() {
    let s = Scenario::started();
    s.apply(Bucket, "app", exporting("first"));
    s.ready(Bucket, "app");
    let data = |name| config_map(&s, name).map(|map| map["data"].clone());
    let exported = Some(data("first").unwrap());

    s.kube.kubectl(&["patch", "configmap", "first", "-p", r#"{"data": {"BUCKET_NAME": "other"}}"#]);
    wait_until("the edit is undone", || data("first") == exported);
    s.kube.kubectl(&["delete", "configmap", "first", "--wait=false"]);
    wait_until("it is made again", || data("first") == exported);

    s.apply(Bucket, "app", exporting("second"));
    s.ready(Bucket, "app");
    assert_eq!((data("first"), data("second")), (None, exported.clone()));

    s.apply(Bucket, "app", json!({}));
    s.ready(Bucket, "app");
    assert_eq!(data("second"), None);

    s.apply(Bucket, "app", exporting("third"));
    s.ready(Bucket, "app");
    assert_eq!(data("third"), exported);
    s.kube.delete(Bucket, "app");
    wait_until("it is collected", || data("third").is_none());
}

#[test]
fn a_config_map_that_was_not_made_for_the_object_is_never_touched() {
    let s = Scenario::started();
    s.kube.kubectl(&["create", "configmap", "theirs", "--from-literal=colour=blue"]);
    s.apply(KmsKey, "app", exporting("the-keys"));
    s.ready(KmsKey, "app");
    for name in ["theirs", "the-keys"] {
        let before = config_map(&s, name);
        s.apply(Bucket, "app", exporting(name));
        assert!(s.stalled(Bucket, "app", "NameTaken").contains(name));
        s.apply(Bucket, "app", json!({}));
        s.ready(Bucket, "app");
        assert_eq!(config_map(&s, name), before);
    }

    s.apply(Bucket, "app", exporting("theirs"));
    s.stalled(Bucket, "app", "NameTaken");
    s.kube.kubectl(&["delete", "configmap", "theirs", "--wait=false"]);
    let status = s.ready(Bucket, "app");
    assert_eq!(config_map(&s, "theirs").unwrap()["data"]["BUCKET_ARN"], status["arn"]);
}

#[test]
fn an_objects_tags_win_over_default_tags_and_a_dropped_default_tag_goes() {
    let s = Scenario::new();
    s.start(&["--default-tag", "team=platform", "--default-tag", "stage=test", "--default-tag", "cost=shared"]);
    let spec = json!({"tags": {"team": "security"}});
    s.apply(Bucket, "logs", spec.clone());
    s.apply(KmsKey, "logs", spec.clone());
    s.apply(OrgTrail, "logs", trail(spec));
    s.all_ready(&s.kube.objects());
    let state = s.aws.state();
    let tags = || {
        let bucket = s.aws.s3("GetBucketTagging", json!({"Bucket": state["buckets"][0]["name"]}));
        let trail = s.aws.cloudtrail("ListTags", json!({"ResourceIdList": [state["trails"][0]["arn"]]}));
        let by_key = |tags| list(tags).iter().map(|tag| (text(&tag["Key"]), tag["Value"].clone())).collect::<Value>();
        [
            by_key(&bucket["TagSet"]),
            s.aws.live_keys()[0]["tags"].clone(),
            by_key(&trail["ResourceTagList"][0]["TagsList"]),
        ]
        .map(|tags| json!([tags["team"], tags["stage"], tags["cost"]]))
    };
    assert_eq!(tags().to_vec(), vec![json!(["security", "test", "shared"]); 3]);

    s.start(&["--default-tag", "stage=prod"]);
    wait_until("the new default tags", || tags().iter().all(|tags| *tags == json!(["security", "prod", null])));
}

#[test]
fn an_interval_sets_how_soon_drift_is_repaired() {
    let s = Scenario::new();
    s.start(&["--resync", "1h"]);
    s.apply(Bucket, "rarely", json!({"versioning": {"status": "Enabled"}}));
    s.apply(Bucket, "often", json!({"versioning": {"status": "Enabled"}, "interval": "1s"}));
    let [rarely, often] = ["rarely", "often"].map(|name| s.bucket_name(name));
    let checks = |bucket: &str, after| {
        let calls = s.aws.calls_after(after);
        calls.iter().filter(|call| call.operation == "GetBucketVersioning" && call.resource == bucket).count()
    };
    // A new bucket is looked at again within the window, whatever its interval.
    let start = s.aws.mark();
    wait_until("the window has passed", || checks(&often, start) > 2 * WINDOW.as_secs() as usize);

    let drifted = s.aws.mark();
    for bucket in [&rarely, &often] {
        s.aws.s3("PutBucketVersioning", json!({"Bucket": bucket, "VersioningConfiguration": {"Status": "Suspended"}}));
    }
    let versioning = |bucket: &str| s.aws.s3("GetBucketVersioning", json!({"Bucket": bucket}))["Status"].clone();
    wait_until("the repair", || versioning(&often) == "Enabled" && checks(&often, drifted) > 3);
    assert_eq!((versioning(&rarely), checks(&rarely, drifted)), (json!("Suspended"), 0));
}
