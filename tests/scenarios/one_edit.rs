//! Settings that depend on each other: any legal spec is reached from any other in one edit.

use crate::support::*;

/// For each ordered pair of states, an object of its own goes from the first to the second.
/// A state is a spec and what `read` then gives.
fn walk(
    s: &Scenario,
    kind: Kind,
    states: &[(Value, Value)],
    read: impl Fn(&Value) -> Value,
    is_possible: impl Fn(usize, usize) -> bool,
) {
    let all = (0..states.len()).flat_map(|from| (0..states.len()).map(move |to| [from, to]));
    let pairs: Vec<_> = all.filter(|[from, to]| from != to && is_possible(*from, *to)).collect();
    let name = |[from, to]: &[usize; 2]| format!("from-{from}-to-{to}");
    for step in 0..2 {
        pairs.iter().for_each(|pair| s.apply(kind, &name(pair), states[pair[step]].0.clone()));
        for pair in &pairs {
            assert_eq!(read(&s.ready(kind, &name(pair))), states[pair[step]].1, "{}, step {step}", name(pair));
        }
    }
}

fn replication(s: &Scenario) -> Value {
    s.apply(Bucket, "replica", json!({"versioning": {"status": "Enabled"}}));
    json!({"roleArn": s.aws.role("delegate"), "rules": [{"destination": {"bucket": s.bucket_name("replica")}}]})
}

fn versioning(s: &Scenario, bucket: &str) -> Value {
    s.aws.s3("GetBucketVersioning", json!({"Bucket": bucket}))["Status"].take()
}

#[test]
fn versioning_replication_and_lifecycle_go_both_ways() {
    let s = Scenario::started();
    let (on, off) = (json!({"status": "Enabled"}), json!({"status": "Suspended"}));
    let (replication, lifecycle) = (replication(&s), json!({"rules": [{"id": "old", "expiration": {"days": 9}}]}));
    s.aws.weather(json!({"lagSeconds": 0.5, "staleChance": 0.5, "conflictSeconds": 0.2}));
    let states = [
        (json!({"versioning": on, "replication": replication, "lifecycle": lifecycle}), json!(["Enabled", true, true])),
        (json!({"replication": replication}), json!(["Enabled", true, false])),
        (json!({"versioning": off}), json!(["Suspended", false, false])),
        (
            json!({"versioning": off, "replication": {"rules": []}, "lifecycle": lifecycle}),
            json!(["Suspended", false, true]),
        ),
    ];
    let read = |status: &Value| {
        let has = |operation| {
            s.aws.try_call("delegate", REGION, "s3", operation, json!({"Bucket": status["bucketName"]})).is_ok()
        };
        // A new bucket that is declared Suspended has no status at all.
        let versioning = versioning(&s, &text(&status["bucketName"]));
        json!([
            versioning.as_str().unwrap_or("Suspended"),
            has("GetBucketReplication"),
            has("GetBucketLifecycleConfiguration")
        ])
    };
    walk(&s, Bucket, &states, read, |_, _| true);

    // Expirations must not outlive the versioning that made them safe.
    let bucket = s.bucket_name("from-0-to-2");
    let writes = s.aws.calls_after(0).into_iter().filter(|call| call.applied && call.resource == bucket);
    assert_eq!(writes.map(|call| call.operation).next_back().unwrap(), "PutBucketVersioning");
}

#[test]
fn versioning_stays_on_while_the_old_expirations_cannot_be_replaced() {
    let s = Scenario::started();
    let spec = |status: &str, days: u32| json!({"versioning": {"status": status}, "lifecycle": {"rules": [{"id": "old", "expiration": {"days": days}}]}});
    s.apply(Bucket, "data", spec("Enabled", 9));
    let bucket = s.bucket_name("data");
    s.aws.fault(json!({"effect": "deny", "operation": "PutBucketLifecycleConfiguration"}));
    s.apply(Bucket, "data", spec("Suspended", 900));
    s.held_up(Bucket, "data", "AccessDenied");
    assert_eq!(versioning(&s, &bucket), "Enabled");
    s.aws.clear_faults();
    s.ready(Bucket, "data");
    assert_eq!(versioning(&s, &bucket), "Suspended");
}

#[test]
fn disabling_an_older_key_waits_for_its_rotation_but_not_for_long() {
    let s = Scenario::new();
    s.start(&["--allow-adoption"]);
    let failures = [json!({"effect": "error", "code": "ThrottlingException", "times": 1}), json!({"effect": "deny"})];
    for (mut fault, rotates) in failures.into_iter().zip([true, false]) {
        let key = json!({"KeyId": s.aws.kms("CreateKey", json!({}))["KeyMetadata"]["KeyId"]});
        fault["operation"] = json!("EnableKeyRotation");
        s.aws.fault(fault);
        let spec = json!({"keyId": key["KeyId"], "adopt": true, "enabled": false, "enableKeyRotation": true});
        s.apply(KmsKey, &format!("rotates-{rotates}"), spec);
        wait_until("it is disabled", || s.aws.kms("DescribeKey", key.clone())["KeyMetadata"]["Enabled"] == false);
        assert_eq!(s.aws.kms("GetKeyRotationStatus", key)["KeyRotationEnabled"], rotates);
    }
}

#[test]
fn a_key_is_disabled_after_its_other_settings_are_written() {
    let s = Scenario::started();
    s.apply(KmsKey, "key", json!({}));
    s.ready(KmsKey, "key");
    let mark = s.aws.mark();
    s.apply(KmsKey, "key", json!({"enabled": false, "description": "retired", "aliases": ["retired"]}));
    s.ready(KmsKey, "key");
    assert_eq!(s.aws.writes_after(mark), ["UpdateKeyDescription", "CreateAlias", "DisableKey"]);
}

#[test]
fn a_keys_rotation_and_state_go_both_ways() {
    let s = Scenario::started();
    let state = |enabled: bool, rotates: bool| {
        (json!({"enabled": enabled, "enableKeyRotation": rotates}), json!([enabled, rotates]))
    };
    let states = [state(true, true), state(true, false), state(false, true), state(false, false)];
    let read = |status: &Value| {
        let read = |operation| s.aws.kms(operation, json!({"KeyId": status["keyId"]}));
        json!([read("DescribeKey")["KeyMetadata"]["Enabled"], read("GetKeyRotationStatus")["KeyRotationEnabled"]])
    };
    // Between two disabled states the key would have to be enabled, which Settle never does unasked.
    walk(&s, KmsKey, &states, read, |from, to| from < 2 || to < 2);
}

#[test]
fn insights_and_the_selectors_that_cover_them_go_both_ways() {
    let s = Scenario::started();
    s.apply(Bucket, "logs", json!({}));
    let management = json!([{"readWriteType": "All"}]);
    let data = json!([{"includeManagementEvents": false, "dataResources": [{"type": "AWS::S3::Object", "values": ["arn:aws:s3"]}]}]);
    let states =
        [(&management, Some("Management")), (&data, Some("Data")), (&json!([{"readWriteType": "ReadOnly"}]), None)];
    // One trail takes every step, since a region holds only five.
    for state in [0, 1, 2, 0, 2, 1, 0] {
        let (selectors, category) = states[state];
        let insights =
            category.map(|category| json!([{"insightType": "ApiCallRateInsight", "eventCategories": [category]}]));
        s.apply(
            OrgTrail,
            "trail",
            json!({"s3BucketRef": {"name": "logs"}, "eventSelectors": selectors, "insightSelectors": insights}),
        );
        let trail = json!({"TrailName": s.ready(OrgTrail, "trail")["arn"]});
        let found = s.aws.try_call("delegate", REGION, "cloudtrail", "GetInsightSelectors", trail).unwrap_or_default();
        assert_eq!(found["InsightSelectors"][0]["EventCategories"][0].as_str(), category);
    }
}

#[test]
fn a_selector_that_is_refused_for_another_cause_costs_no_insights() {
    let s = Scenario::started();
    s.apply(Bucket, "logs", json!({}));
    let spec = |insight: &str, access: &str| {
        json!({"s3BucketRef": {"name": "logs"}, "eventSelectors": [{"readWriteType": access}],
            "insightSelectors": [{"insightType": insight}]})
    };
    s.apply(OrgTrail, "trail", spec("ApiCallRateInsight", "All"));
    let trail = json!({"TrailName": s.ready(OrgTrail, "trail")["arn"]});
    s.aws.fault(json!({"effect": "error", "code": "InvalidEventSelectorsException", "operation": "PutEventSelectors"}));
    s.apply(OrgTrail, "trail", spec("ApiErrorRateInsight", "WriteOnly"));
    s.stalled(OrgTrail, "trail", "InvalidSpec");
    let found = s.aws.cloudtrail("GetInsightSelectors", trail);
    assert_eq!(found["InsightSelectors"][0]["InsightType"], "ApiCallRateInsight");
}

#[test]
fn object_lock_and_replication_turn_on_undeclared_versioning_and_then_leave_it_unread() {
    let s = Scenario::started();
    let lock = json!({"objectLock": {"defaultRetention": {"mode": "GOVERNANCE", "days": 7}}});
    let objects =
        [manifest(Bucket, "locked", lock), manifest(Bucket, "copied", json!({"replication": replication(&s)}))];
    assert_eq!(s.plan_text(&objects).matches("+ versioning.status: \"Enabled\"").count(), 2);
    s.apply_all(&objects);
    s.apply(Bucket, "plain", json!({"replication": {"rules": []}}));
    let [locked, copied, plain] = ["locked", "copied", "plain"].map(|name| s.bucket_name(name));
    assert_eq!(
        [&locked, &copied, &plain].map(|bucket| versioning(&s, bucket)),
        [json!("Enabled"), json!("Enabled"), Value::Null]
    );

    s.kube.delete(Bucket, "replica");
    s.gone(Bucket, "replica");
    s.wait_for_checks(1);
    let mark = s.aws.mark();
    s.assert_silent(1);
    assert!(s.aws.calls_after(mark).iter().all(|call| call.operation != "GetBucketVersioning"));
    assert!(s.plan_text(&objects).starts_with("No changes.\n"));

    s.kill();
    s.aws.s3("DeleteBucketReplication", json!({"Bucket": copied}));
    s.aws.s3("PutBucketVersioning", json!({"Bucket": copied, "VersioningConfiguration": {"Status": "Suspended"}}));
    s.start(&[]);
    wait_until("replication is back", || s.aws.applied("PutBucketReplication") == 2);
}

#[test]
fn a_role_that_may_not_read_versioning_can_still_edit_what_needs_it() {
    let s = Scenario::started();
    let lock = |days: u32| json!({"objectLock": {"defaultRetention": {"mode": "GOVERNANCE", "days": days}}});
    s.apply(Bucket, "locked", lock(1));
    s.ready(Bucket, "locked");
    s.aws.fault(json!({"effect": "deny", "operation": "*BucketVersioning"}));
    s.apply(Bucket, "locked", lock(2));
    let read = s.aws.s3("GetObjectLockConfiguration", json!({"Bucket": s.bucket_name("locked")}));
    assert_eq!(read["ObjectLockConfiguration"]["Rule"]["DefaultRetention"]["Days"], 2);
}

#[test]
fn default_replication_ids_and_priorities_give_way_to_declared_ones() {
    let s = Scenario::started();
    let mut replication = replication(&s);
    let to = replication["rules"][0]["destination"].take();
    replication["rules"] =
        json!([{"priority": 1, "id": "rule-2", "destination": to}, {"destination": to}, {"destination": to}]);
    s.apply(Bucket, "data", json!({"versioning": {"status": "Enabled"}, "replication": replication}));
    let read = s.aws.s3("GetBucketReplication", json!({"Bucket": s.bucket_name("data")}));
    let rules = list(&read["ReplicationConfiguration"]["Rules"]).into_iter();
    let numbered: Vec<_> = rules.map(|rule| format!("{}={}", text(&rule["ID"]), rule["Priority"])).collect();
    assert_eq!(numbered, ["rule-2=1", "rule-2-2=2", "rule-3=3"]);
}
