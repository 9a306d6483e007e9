//! Two replicas under `--leader-elect`.

use std::process::Command;

use crate::support::{relay::Relay, *};

fn replica(s: &Scenario, lease_duration: &str) -> Command {
    Controller::command(
        &s.aws,
        &s.kube,
        "delegate",
        &[
            "--leader-elect",
            "--lease-name",
            "settle",
            "--lease-namespace",
            &s.kube.namespace,
            "--lease-duration",
            lease_duration,
        ],
    )
}

/// A leader, and then a standby.
fn pair(s: &Scenario, leader: Command, lease_duration: &str) -> (Controller, Controller) {
    let leader = Controller::start(leader);
    wait_until("a leader", || leader.log().contains("leading"));
    (leader, Controller::start(replica(s, lease_duration)))
}

fn hold_create_key(s: &Scenario) {
    s.aws.fault(json!({"effect": "holdReply", "operation": "CreateKey", "times": 1}));
    s.apply(KmsKey, "key", json!({"enableKeyRotation": true}));
    wait_until("CreateKey", || s.aws.calls_after(0).iter().any(|call| call.held));
}

fn assert_one_rotating_key(s: &Scenario) {
    let id = s.ready(KmsKey, "key")["keyId"].clone();
    assert_eq!(s.aws.kms("GetKeyRotationStatus", json!({"KeyId": id}))["KeyRotationEnabled"], true);
    assert_eq!((s.aws.applied("CreateKey"), list(&s.aws.state()["keys"]).len()), (1, 1));
}

#[test]
fn the_standby_is_ready_and_finishes_a_key_whose_leader_was_killed() {
    let s = Scenario::new();
    let (leader, standby) = pair(&s, replica(&s, "8s"), "8s");
    hold_create_key(&s);
    assert_eq!(standby.get("/readyz"), "ok\n");
    wait_until("a warm cache", || standby.get("/metrics").contains(r#"settle_objects{kind="KmsKey""#));
    assert!(standby.get("/metrics").contains(r#"leader_election_master_status{name="settle"} 0"#));
    assert!(!standby.log().contains("leading"));

    drop(leader);
    assert_one_rotating_key(&s);
    assert!(standby.get("/metrics").contains(r#"leader_election_master_status{name="settle"} 1"#));
}

#[test]
fn a_leader_that_is_cut_off_stops_before_the_standby_starts() {
    let s = Scenario::new();
    let mut command = replica(&s, "8s");
    let relay = Relay::before(&mut command);
    let (mut leader, standby) = pair(&s, command, "8s");
    hold_create_key(&s);
    relay.drop_everything();
    // The old leader learns the key's id, and can tell nobody.
    s.aws.clear_faults();

    assert_eq!(leader.process.wait().unwrap().code(), Some(1));
    let stopped = jiff::Timestamp::now();
    assert!(leader.log().contains("lost the lease") && !leader.log().contains("CreateAlias"));
    assert_one_rotating_key(&s);
    let acquired: jiff::Timestamp =
        s.kube.kubectl(&["get", "lease", "settle", "-o", "jsonpath={.spec.acquireTime}"]).parse().unwrap();
    assert!(stopped < acquired && standby.log().contains("leading"), "stopped at {stopped}, taken over at {acquired}");
}

#[test]
fn a_leader_that_was_paused_in_the_middle_of_a_pass_writes_no_more() {
    let s = Scenario::new();
    let mut command = replica(&s, "8s");
    command.env("SETTLE_PROPAGATION_WINDOW", "10m");
    let (mut leader, _standby) = pair(&s, command, "8s");
    // Both writes are recorded, so the second needs nothing more from the API server.
    s.aws.fault(json!({"effect": "holdReply", "operation": "PutBucketVersioning", "times": 1}));
    s.apply(Bucket, "logs", json!({"versioning": {"status": "Enabled"}, "requestPayment": {"payer": "Requester"}}));
    wait_until("the first write", || s.aws.calls_after(0).iter().any(|call| call.held));
    leader.signal("-STOP");
    s.aws.clear_faults();
    s.ready(Bucket, "logs");

    let mark = s.aws.mark();
    leader.signal("-CONT");
    assert_eq!(leader.process.wait().unwrap().code(), Some(1));
    assert_eq!(s.aws.writes_after(mark), [""; 0]);
}

#[test]
fn sigterm_finishes_the_call_in_flight_and_hands_over_at_once() {
    let s = Scenario::new();
    // A lease of an hour: only its release lets the standby start.
    let mut command = replica(&s, "1h");
    command.env("SETTLE_PROPAGATION_WINDOW", "10m");
    let (mut leader, standby) = pair(&s, command, "8s");
    hold_create_key(&s);
    leader.signal("-TERM");
    wait_until("it to begin stopping", || leader.log().contains("stopping"));
    s.aws.clear_faults();
    assert!(leader.process.wait().unwrap().success());

    wait_until("the handover", || standby.log().contains("leading"));
    assert_one_rotating_key(&s);
    assert!(
        s.aws.calls_after(0).iter().all(|call| call.operation != "ListKeys"),
        "the key's id was recorded, so nobody had to search"
    );
}

#[test]
fn installations_with_different_namespaces_lead_side_by_side() {
    let (one, two) = (Scenario::new(), Scenario::new());
    for s in [&one, &two] {
        s.start(&["--leader-elect", "--lease-namespace", &one.kube.namespace]);
        s.apply(Bucket, "logs", json!({}));
    }
    for s in [&one, &two] {
        let bucket = json!(s.bucket_name("logs"));
        assert_eq!(list(&s.aws.state()["buckets"]).iter().map(|bucket| &bucket["name"]).collect::<Vec<_>>(), [&bucket]);
    }
    assert_eq!(one.kube.kubectl(&["get", "leases", "-o", "name"]).lines().count(), 2);
}
