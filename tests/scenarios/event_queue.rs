//! `--event-queue`. Unless a scenario says otherwise, no periodic check comes, so only an event can explain a repair.

use crate::support::{statements::*, *};

/// Starts a controller that reads the world's queue, and waits until it has taken its second look at these objects.
fn listening(objects: &[Value], flags: &[&str]) -> Scenario {
    let s = Scenario::new();
    s.apply_all(objects);
    s.start(&["--resync=300ms"]);
    s.all_ready(objects);
    s.wait_for_checks(2);
    listen(&s, flags);
    s
}

fn listen(s: &Scenario, flags: &[&str]) {
    s.start(&[&["--resync=1000h", "--event-queue", &s.aws.queue()], flags].concat());
}

fn versioned() -> [Value; 1] {
    [manifest(Bucket, "data", json!({"versioning": {"status": "Enabled"}}))]
}

fn set_versioning(s: &Scenario, bucket: &str, status: &str) {
    s.aws.s3("PutBucketVersioning", json!({"Bucket": bucket, "VersioningConfiguration": {"Status": status}}));
}

fn wait_for_versioning(s: &Scenario, bucket: &str) {
    wait_until("the repair", || s.aws.s3("GetBucketVersioning", json!({"Bucket": bucket}))["Status"] == "Enabled");
}

fn send(s: &Scenario, messages: impl IntoIterator<Item = String>) {
    s.aws.control("POST", "/queue/messages", json!({"bodies": Vec::from_iter(messages)}));
}

fn forged(bucket: &str, detail: Value) -> String {
    let own = json!({
        "eventName": "PutBucketVersioning", "eventTime": "2026-01-02T03:04:05Z", "requestParameters": {"bucketName": bucket},
        "userIdentity": {"arn": "forger"}, "sourceIPAddress": "198.51.100.7",
    });
    json!({"source": "aws.s3", "detail-type": "AWS API Call via CloudTrail", "detail": estate::merged(own, &detail)})
        .to_string()
}

#[track_caller]
fn wait_for_metric(s: &Scenario, line: &str) {
    eventually(|| Some(s.metrics()).filter(|all| !all.lines().any(|one| one == line)).map_or(Ok(()), Err));
}

#[track_caller]
fn wait_for_event(s: &Scenario, reason: &str, words: &str) -> String {
    eventually(|| {
        let notes = s.warning_events(reason);
        notes.iter().find(|note| note.contains(words)).cloned().ok_or(format!("{words:?} is not in {notes:?}"))
    })
}

fn checks_after(s: &Scenario, mark: u64) -> usize {
    s.aws.calls_after(mark).iter().filter(|call| call.operation == "GetBucketTagging").count()
}

fn admin(s: &Scenario) -> String {
    format!(r#"by "arn:aws:sts::{}:assumed-role/Admin/console" from "192.0.2.1" at 20"#, s.aws.account("delegate"))
}

#[test]
fn tampering_with_each_kind_is_undone_and_its_caller_named() {
    let s = listening(&manifests(AUDIT_TRAIL), &[]);
    let (trail, bucket) = (text(&s.ready(OrgTrail, "org-cloudtrail")["arn"]), s.bucket_name("audit-logs"));
    let key = text(&s.ready(KmsKey, "audit-logs")["keyId"]);

    s.aws.cloudtrail("StopLogging", json!({"Name": trail}));
    let note = wait_for_event(&s, "Drifted", &format!("setting it back. Reported: StopLogging {}", admin(&s)));
    assert_says(&s.log(), &note);
    wait_until("the trail logs", || s.aws.cloudtrail("GetTrailStatus", json!({"Name": trail}))["IsLogging"] == true);

    s.aws.s3("DeleteBucketPolicy", json!({"Bucket": bucket}));
    wait_for_event(&s, "Drifted", "Reported: DeleteBucketPolicy by");
    wait_until("the policy is back", || s.sids(&bucket).contains(&"TlsOnly".into()));

    s.aws.kms("ScheduleKeyDeletion", json!({"KeyId": key}));
    wait_for_event(&s, "Drifted", "Reported: ScheduleKeyDeletion by");
    wait_until("the key works", || s.aws.kms("DescribeKey", json!({"KeyId": key}))["KeyMetadata"]["Enabled"] == true);

    // A new process has no retries or later looks, which could find the deletion before its event comes.
    s.all_ready(&manifests(AUDIT_TRAIL));
    listen(&s, &[]);
    s.aws.cloudtrail("DeleteTrail", json!({"Name": trail}));
    wait_for_event(&s, "Vanished", "Reported: DeleteTrail by");
    wait_until("the trail is back", || s.aws.state()["trails"][0]["isLogging"] == true);
}

#[test]
fn an_added_statement_and_a_handover_name_their_caller_too() {
    let s = listening(
        &[
            manifest(Bucket, "data", json!({})),
            manifest(Bucket, "taken", json!({})),
            manifest(BucketPolicy, "keep", on_data(json!([deny("Keep")]))),
        ],
        &[],
    );
    let bucket = s.bucket_name("data");
    s.add_statement(&bucket, deny("Theirs"));
    wait_for_event(&s, "UndeclaredStatements", "Reported: PutBucketPolicy by");
    // No later look at the first bucket can find this before its event comes.
    let (bucket, tags) = (s.bucket_name("taken"), json!([{"Key": "settle.dev/owner", "Value": "other/a/b"}]));
    s.aws.s3("PutBucketTagging", json!({"Bucket": bucket, "Tagging": {"TagSet": tags}}));
    assert_says(&s.stalled(Bucket, "taken", "NotOwned"), "Reported: PutBucketTagging by");
}

#[test]
fn a_key_that_loses_its_alias_to_another_says_who_took_it() {
    let keys = [("key", json!({"aliases": ["app"]})), ("tagged", json!({"tags": {"app": "alias/app"}}))];
    let s = listening(&keys.map(|(name, spec)| manifest(KmsKey, name, spec)), &[]);
    let (bystander, mark) = (text(&s.ready(KmsKey, "tagged")["keyId"]), s.aws.mark());
    let other = s.aws.kms("CreateKey", json!({}))["KeyMetadata"]["KeyId"].clone();
    s.aws.kms("UpdateAlias", json!({"AliasName": "alias/app", "TargetKeyId": other}));
    wait_for_event(&s, "Drifted", "Reported: UpdateAlias by");
    assert!(s.aws.calls_after(mark).iter().all(|call| !call.resource.contains(&bystander)));
}

#[test]
fn a_change_that_reads_do_not_show_yet_is_found_by_a_later_look() {
    let s = listening(&versioned(), &["--propagation-window=60s"]);
    let (bucket, mark) = (s.bucket_name("data"), s.aws.mark());
    s.aws.fault(json!({"effect": "stale", "operation": "GetBucketVersioning", "times": 4}));
    set_versioning(&s, &bucket, "Suspended");
    wait_for_versioning(&s, &bucket);
    assert!(checks_after(&s, mark) > 4);
    wait_for_event(&s, "Drifted", &admin(&s));
}

#[test]
fn an_event_that_comes_after_a_periodic_repair_still_names_the_caller_but_its_repeat_does_not() {
    let s = Scenario::new();
    s.apply(Bucket, "data", json!({"versioning": {"status": "Enabled"}, "interval": "1s"}));
    s.aws.weather(json!({"eventDelaySeconds": 1000}));
    listen(&s, &["--propagation-window=30s"]);
    let bucket = s.bucket_name("data");
    let time = format!("{:.0}", jiff::Timestamp::now() - std::time::Duration::from_secs(1));
    set_versioning(&s, &bucket, "Suspended");
    wait_for_versioning(&s, &bucket);
    assert!(!wait_for_event(&s, "Drifted", "setting it back.").contains("Reported"));

    for outcome in ["Checked", "Repeated"] {
        send(&s, [forged(&bucket, json!({"eventID": "one", "eventTime": time, "userAgent": "sdk settle/1"}))]);
        wait_for_metric(&s, &format!(r#"settle_events_total{{outcome="{outcome}"}} 1"#));
        s.wait_for_checks(2);
    }
    let note = wait_for_event(&s, "Drifted", "versioning: the change was set back at");
    assert_says(&note, &format!(r#"by "forger" from "198.51.100.7" at {time}, with Settle's user agent."#));
    assert_eq!(s.log().matches("Reported").count(), 1);
}

#[test]
fn own_failed_foreign_and_unreadable_events_wake_nothing() {
    let s = Scenario::new();
    s.apply_all(&versioned());
    // The event of a call must not overtake its answer.
    s.aws.weather(json!({"eventDelaySeconds": 3}));
    listen(&s, &["--propagation-window=10h"]);
    let bucket = s.bucket_name("data");
    let (mark, writes) = (s.aws.mark(), s.aws.calls_after(0).iter().filter(|call| call.applied).count());

    let failed = s.aws.try_call("outsider", REGION, "s3", "DeleteBucketPolicy", json!({"Bucket": bucket}));
    assert!(failed.is_err());
    let unreadable = ["secret", "{}", "[1]", &forged(&bucket, json!({"eventTime": null}))].map(String::from);
    send(&s, unreadable.into_iter().chain([forged("another", json!({})), forged(&bucket, json!({"readOnly": true}))]));
    for (outcome, count) in [("Own", writes), ("Harmless", 2), ("Unreadable", 4), ("Unmanaged", 1)] {
        wait_for_metric(&s, &format!(r#"settle_events_total{{outcome="{outcome}"}} {count}"#));
    }
    wait_until("the queue is empty", || s.aws.control("GET", "/queue", Value::Null)["messages"] == 0);
    assert_eq!(checks_after(&s, mark), 0);
    let log = s.log();
    assert!(log.matches("dropping a message").count() == 1 && !log.contains("secret"), "{log}");
}

#[test]
fn a_storm_of_forged_events_writes_nothing_and_costs_a_few_checks() {
    let s = listening(&versioned(), &["--propagation-window=10h"]);
    let (bucket, mark) = (s.bucket_name("data"), s.aws.mark());
    for round in 1..=20 {
        send(&s, (0..20).map(|id| forged(&bucket, json!({"eventID": format!("{round}-{id}")}))));
        wait_for_metric(&s, &format!(r#"settle_events_total{{outcome="Checked"}} {}"#, round * 20));
    }
    assert!((1..=8).contains(&checks_after(&s, mark)), "{} checks", checks_after(&s, mark));
    assert_eq!((s.aws.writes_after(mark), s.warning_events("Drifted")), (vec![], vec![]));
    // The limit is on events alone.
    s.apply(Bucket, "data", json!({"versioning": {"status": "Enabled"}, "tags": {"team": "a"}}));
    s.ready(Bucket, "data");
}

#[test]
fn an_observed_resource_names_the_caller_as_plain_text_for_as_long_as_it_differs() {
    let s = Scenario::new();
    let bucket = format!("seen-{}", s.kube.namespace);
    s.aws.create_bucket("delegate", REGION, &bucket);
    set_versioning(&s, &bucket, "Enabled");
    s.add_statement(&bucket, deny("Keep"));
    listen(&s, &[]);
    s.data_bucket(json!({"bucketName": bucket, "observeOnly": true, "versioning": {"status": "Enabled"}}));
    s.settled_policy("keep", json!([deny("Keep")]));
    let names = |kind, name, words: &str| {
        eventually(|| Some(s.stalled(kind, name, "Drifted")).filter(|says| !says.contains(words)).map_or(Ok(()), Err));
    };

    s.aws.s3("DeleteBucketPolicy", json!({"Bucket": bucket}));
    names(BucketPolicy, "keep", &format!("Reported: DeleteBucketPolicy {}", admin(&s)));
    set_versioning(&s, &bucket, "Suspended");
    names(Bucket, "data", &format!("Reported: PutBucketVersioning {}", admin(&s)));
    send(&s, [forged(&bucket, json!({"userIdentity": {"arn": "a\"\n\u{1b}[2J\u{202e}"}}))]);
    names(Bucket, "data", r#"PutBucketVersioning by "a\"\n\u{1b}[2J\u{202e}" from "198.51.100.7""#);

    listen(&s, &[]);
    send(&s, [forged(&bucket, json!({}))]);
    names(Bucket, "data", "forger");
    names(Bucket, "data", &admin(&s));

    let before = s.stalled(Bucket, "data", "Drifted");
    s.start(&[]);
    s.assert_silent(2);
    assert_eq!(s.stalled(Bucket, "data", "Drifted"), before);
    set_versioning(&s, &bucket, "Enabled");
    s.ready(Bucket, "data");
    set_versioning(&s, &bucket, "Suspended");
    assert!(!s.stalled(Bucket, "data", "Drifted").contains("Reported"));
    assert_eq!(s.aws.writes_after(0), [""; 0]);
}

#[test]
fn a_queue_that_fails_shows_in_a_metric_stops_nothing_and_recovers() {
    let s = Scenario::new();
    s.aws.fault(json!({"effect": "deny", "service": "sqs"}));
    s.apply_all(&versioned());
    listen(&s, &[]);
    let bucket = s.bucket_name("data");
    wait_for_metric(&s, "settle_event_queue_up 0");
    wait_until("more tries", || s.aws.calls_after(0).iter().filter(|call| call.service == "sqs").count() > 3);
    assert_eq!(s.log().matches("the event queue fails").count(), 1, "{}", s.log());
    assert_says(&s.log(), "sqs:ReceiveMessage");

    s.aws.clear_faults();
    wait_for_metric(&s, "settle_event_queue_up 1");
    s.aws.fault(json!({"effect": "loseReply", "operation": "DeleteMessageBatch"}));
    set_versioning(&s, &bucket, "Suspended");
    wait_for_versioning(&s, &bucket);
    wait_for_metric(&s, "settle_event_queue_up 0");
    wait_until("no message is left to end the failure", || {
        s.aws.control("GET", "/queue", Value::Null)["messages"] == 0
    });
    s.aws.clear_faults();
    wait_for_metric(&s, "settle_event_queue_up 1");
}

#[test]
fn a_deletion_of_messages_that_hangs_does_not_hold_up_events_for_a_whole_poll() {
    let s = listening(&versioned(), &["--propagation-window=10m"]);
    s.aws.fault(json!({"effect": "hang", "operation": "DeleteMessageBatch"}));
    // At 40 s for each batch of ten, this would outlast the wait.
    send(&s, (0..40).map(|number| forged(&format!("other-{number}"), json!({}))));
    wait_for_metric(&s, r#"settle_events_total{outcome="Unmanaged"} 40"#);
}

#[test]
fn only_the_leader_reads_and_the_next_one_finds_what_has_waited() {
    let s = listening(&versioned(), &["--leader-elect", "--lease-duration=6s"]);
    let (bucket, queue) = (s.bucket_name("data"), s.aws.queue());
    wait_until("the lease is taken", || {
        s.metrics().lines().any(|line| line.starts_with("leader_el") && line.ends_with(" 1"))
    });
    let flags = ["--resync=1000h", "--leader-elect", "--lease-duration=6s", "--event-queue", &queue];
    let standby = Controller::start(Controller::command(&s.aws, &s.kube, "delegate", &flags));
    for count in 1..=5 {
        send(&s, [forged("another", json!({}))]);
        wait_for_metric(&s, &format!(r#"settle_events_total{{outcome="Unmanaged"}} {count}"#));
    }
    assert!(!standby.get("/metrics").contains("sqs"));
    s.kill();
    set_versioning(&s, &bucket, "Suspended");
    wait_for_versioning(&s, &bucket);
    assert_says(&standby.log(), &admin(&s));
}

#[test]
fn every_call_names_the_version_and_the_object() {
    let s = Scenario::started();
    s.apply(KmsKey, "key", json!({}));
    s.data_bucket(json!({"encryption": {"kmsKeyRef": {"name": "key"}}}));
    let (version, namespace) = (env!("CARGO_PKG_VERSION"), &s.kube.namespace);
    let calls = s.aws.calls_after(0);
    for (operation, kind, name) in [("CreateKey", KmsKey, "key"), ("PutBucketEncryption", Bucket, "data")] {
        let agent = &calls.iter().find(|call| call.operation == operation).unwrap().agent;
        assert!(
            agent.ends_with(&format!(" settle/{version} kind/{kind} namespace/{namespace} name/{name}")),
            "{agent}"
        );
    }
    assert!(calls.iter().all(|call| call.agent.starts_with("aws-sdk-rust/") && call.agent.contains(" settle/")));
}

#[test]
fn iam_policy_allows_only_the_given_queue_and_an_arn_is_refused_by_cause() {
    let policy = iam::policy(&["--event-queue", "https://sqs.eu-west-1.amazonaws.com/111122223333/settle"]);
    let statement = list(&policy["Statement"]).into_iter().find(|statement| statement["Sid"] == "EventQueue").unwrap();
    assert_eq!(statement["Resource"], "arn:aws:sqs:eu-west-1:111122223333:settle");
    assert!(!iam::policy(&[]).to_string().contains("sqs"));
    let output = Controller::binary()
        .args(["run", "--cluster-name=a"])
        .arg(format!("--event-queue={}", text(&statement["Resource"])))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_says(&String::from_utf8_lossy(&output.stderr), "give the queue's URL");
}
