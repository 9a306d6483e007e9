//! AWS, the credentials or the API server fail for a while, and nobody steps in.

use std::collections::BTreeSet;

use crate::support::{lifetime::settled, *};

const OF_THE_EXAMPLE: [(Kind, &str, &str); 3] =
    [(Bucket, "audit-logs", "s3"), (KmsKey, "audit-logs", "kms"), (OrgTrail, "org-cloudtrail", "cloudtrail")];

fn settled_example() -> (Scenario, Vec<Value>) {
    let objects = manifests(AUDIT_TRAIL);
    (settled(&objects), objects)
}

fn versioning(s: &Scenario, account: &str, name: &str) -> Value {
    let bucket = s.bucket_name(name);
    s.aws.call(account, "s3", "GetBucketVersioning", json!({"Bucket": bucket}))["Status"].clone()
}

fn assert_one_failing_action_is_outlasted(effect: &str, reason: &str) {
    let s = Scenario::new();
    // With one worker a kind, an object that kept its worker while it waits would stop the others.
    s.start(&["--concurrency", "1"]);
    s.aws.fault(json!({"effect": effect, "operation": ["PutBucketVersioning", "EnableKeyRotation"]}));
    s.apply(Bucket, "stuck", json!({"versioning": {"status": "Enabled"}}));
    s.apply(KmsKey, "stuck", json!({"enableKeyRotation": true}));
    assert!(s.held_up(Bucket, "stuck", reason).starts_with("versioning: PutBucketVersioning"));
    assert!(s.held_up(KmsKey, "stuck", reason).contains("EnableKeyRotation"));

    s.apply(Bucket, "free", json!({}));
    s.apply(KmsKey, "free", json!({}));
    s.apply(OrgTrail, "free", json!({"s3BucketRef": {"name": "free"}, "kmsKeyRef": {"name": "free"}}));
    s.ready(OrgTrail, "free");
    assert_eq!(s.aws.state()["trails"][0]["isLogging"], true);

    s.aws.clear_faults();
    assert_eq!(versioning(&s, "delegate", "stuck"), "Enabled");
    let key = json!({"KeyId": s.ready(KmsKey, "stuck")["keyId"]});
    assert_eq!(s.aws.kms("GetKeyRotationStatus", key)["KeyRotationEnabled"], true);
}

#[test]
fn an_action_that_hangs_holds_up_no_other_object() {
    assert_one_failing_action_is_outlasted("hang", "Unavailable");
}

#[test]
fn an_action_that_is_throttled_holds_up_no_other_object() {
    assert_one_failing_action_is_outlasted("throttle", "Throttled");
}

#[test]
fn an_action_that_is_denied_holds_up_no_other_object() {
    assert_one_failing_action_is_outlasted("deny", "AccessDenied");
}

#[test]
fn a_drift_check_that_fails_for_a_passing_cause_keeps_ready_for_the_window() {
    let (s, objects) = settled_example();
    for (fault, reason) in [
        (json!({"effect": "error", "code": "ServiceUnavailable", "status": 503}), "Unavailable"),
        (json!({"effect": "throttle"}), "Throttled"),
    ] {
        s.wait_for_checks(2);
        let mark = s.aws.mark();
        s.aws.fault(fault);
        for (kind, name, service) in OF_THE_EXAMPLE {
            s.reconciling(kind, name, reason);
            let ready = condition(&s.kube.get(kind, name).unwrap(), "Ready").unwrap();
            let lost: jiff::Timestamp = text(&ready["lastTransitionTime"]).parse().unwrap();
            let calls = s.aws.calls_after(mark);
            let first = calls.iter().find(|call| call.service == service && call.cause.is_some()).unwrap();
            // The condition's time is cut to whole seconds.
            let kept = (lost.as_second() + 1) as f64 - first.at;
            assert!(kept >= WINDOW.as_secs_f64(), "{kind} kept Ready for {kept} s");
        }
        s.aws.clear_faults();
        s.all_ready(&objects);
        assert_eq!(s.aws.writes_after(mark), [""; 0]);
    }
}

#[test]
fn expired_credentials_are_reported_and_never_taken_for_a_missing_resource() {
    let (s, objects) = settled_example();
    let (before, mark) = (s.aws.state(), s.aws.mark());
    s.aws.weather(json!({"credentialsExpired": true}));
    for (kind, name, _) in OF_THE_EXAMPLE {
        assert!(s.stalled(kind, name, "AccessDenied").contains("ExpiredToken"));
    }
    // It starts in that state too.
    s.start(&[]);
    s.apply(Bucket, "new", json!({"versioning": {"status": "Enabled"}}));
    assert!(s.held_up(Bucket, "new", "AccessDenied").contains("ExpiredToken"));
    assert_eq!((s.aws.state(), s.aws.writes_after(mark)), (before.clone(), vec![]));

    s.aws.weather(json!({"credentialsExpired": false}));
    s.all_ready(&objects);
    assert_eq!(versioning(&s, "delegate", "new"), "Enabled");
    let after = s.aws.state();
    assert_eq!((&after["keys"], &after["trails"]), (&before["keys"], &before["trails"]));
}

/// One role has never been assumed, and the other's session runs out.
fn assert_failing_assume_role_is_named(effect: &str, reason: &str, says: &str) {
    let s = Scenario::started();
    s.aws.weather(json!({"sessionSeconds": 6}));
    let admit = |account| json!({"name": s.admitted(account)});
    let used = admit("member");
    s.apply(Bucket, "old", json!({"accountRef": used}));
    s.ready(Bucket, "old");
    s.aws.fault(json!({"effect": effect, "operation": "AssumeRole"}));
    s.held_up(Bucket, "old", reason);

    let (unused, mark) = (admit("outsider"), s.aws.mark());
    s.apply(Bucket, "old", json!({"accountRef": used, "versioning": {"status": "Enabled"}}));
    let keys = [("a", &used), ("b", &unused), ("c", &unused), ("d", &unused)];
    keys.iter().for_each(|(name, account)| s.apply(KmsKey, name, json!({"accountRef": account})));
    s.apply(Bucket, "own", json!({}));
    s.ready(Bucket, "own");
    assert!(s.held_up(AwsAccount, &text(&unused["name"]), reason).contains(says));
    keys.iter().for_each(|(name, _)| drop(s.held_up(KmsKey, name, reason)));
    wait_until("more attempts", || s.aws.calls_after(mark).iter().filter(|call| call.cause.is_some()).count() >= 8);
    for (kind, name) in keys.iter().map(|(name, _)| (KmsKey, *name)).chain([(Bucket, "old")]) {
        let pending = s.kube.statuses(kind, name).into_iter().flat_map(|status| list(&status["pending"]));
        let messages: BTreeSet<_> =
            pending.filter(|entry| entry["reason"] == reason).map(|entry| text(&entry["message"])).collect();
        assert!(messages.len() == 1 && messages.iter().all(|message| message.starts_with(says)), "{messages:#?}");
    }

    s.aws.clear_faults();
    assert_eq!(versioning(&s, "member", "old"), "Enabled");
    keys.iter().for_each(|(name, _)| drop(s.ready(KmsKey, name)));
    let searches = s.aws.calls_after(0).iter().filter(|call| call.operation == "ListKeys").count();
    assert_eq!((s.aws.live_keys().len(), searches), (keys.len(), 0));
}

#[test]
fn an_assume_role_that_hangs_is_named_and_is_no_unanswered_write() {
    assert_failing_assume_role_is_named("hang", "Unavailable", "AssumeRole got no answer in time.");
}

#[test]
fn an_assume_role_that_is_refused_is_named() {
    assert_failing_assume_role_is_named("deny", "AccessDenied", "AssumeRole answered AccessDenied");
}

fn api_server(s: &Scenario, verb: &str) {
    control("POST", &format!("{}/{verb}", s.kube.private.as_ref().unwrap()), json!({}));
}

#[test]
fn the_api_server_restarts_between_create_key_and_the_record_of_its_id() {
    let s = Scenario::with(World::new(), Cluster::private("audit", true));
    // The long window gives the held call time, and would hold up a second CreateKey for minutes.
    let flags = ["--propagation-window", "10m"];
    s.start(&flags);
    s.apply(Bucket, "data", json!({}));
    s.ready(Bucket, "data");

    for (made, name, crashes) in [(1, "remembered", false), (2, "forgotten", true)] {
        let (mark, logged) = (s.aws.mark(), s.log().len());
        s.aws.fault(json!({"effect": "holdReply", "operation": "CreateKey"}));
        s.apply(KmsKey, name, json!({}));
        wait_until("CreateKey", || s.aws.calls_after(mark).iter().any(|call| call.held));
        api_server(&s, "stop");
        s.aws.clear_faults();
        wait_until("a failed status write", || s.log()[logged..].contains("cannot write to the API server"));
        assert_eq!(s.aws.writes_after(mark), ["CreateKey"], "nothing is written that cannot be recorded");
        if crashes {
            s.kill();
        }
        api_server(&s, "start");
        if crashes {
            s.start(&flags);
        }
        let id = s.ready(KmsKey, name)["keyId"].clone();
        let keys = list(&s.aws.state()["keys"]);
        assert_eq!(keys.len(), made);
        assert!(keys.iter().any(|key| key["id"] == id && key["tags"]["settle.dev/owner"] == s.owner(name)));

        // The watches are back too.
        let status = if crashes { "Suspended" } else { "Enabled" };
        s.apply(Bucket, "data", json!({"versioning": {"status": status}}));
        assert_eq!(versioning(&s, "delegate", "data"), status);
    }
}
