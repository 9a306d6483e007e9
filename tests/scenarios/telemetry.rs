//! Metrics and logs.

use crate::support::{lifetime::remove, *};

fn sample(controller: &Controller, series: &str) -> Option<f64> {
    controller.get("/metrics").lines().find_map(|line| line.strip_prefix(series)?.trim().parse().ok())
}

#[test]
fn metrics_follow_the_objects_and_each_change_is_one_log_line() {
    let (s, objects) = (Scenario::new(), manifests(AUDIT_TRAIL));
    let controller = Controller::start(Controller::command(&s.aws, &s.kube, "delegate", &["--log-format", "json"]));
    let reaches = |series: &str, value: Option<f64>| {
        wait_until(&format!("{series} to be {value:?}"), || sample(&controller, series) == value)
    };
    s.apply_all(&objects[..1]);
    reaches(r#"settle_objects{kind="OrgTrail",reason="WaitingForReference",state="Reconciling"}"#, Some(1.0));
    wait_until("an age", || sample(&controller, r#"settle_oldest_reconciling_seconds{kind="OrgTrail"}"#) >= Some(1.0));
    s.apply_all(&objects);
    s.all_ready(&objects);
    reaches(r#"settle_objects{kind="OrgTrail",reason="WaitingForReference",state="Reconciling"}"#, None);
    reaches(r#"settle_objects{kind="Bucket",reason="Settled",state="Ready"}"#, Some(1.0));
    reaches(r#"settle_oldest_reconciling_seconds{kind="OrgTrail"}"#, Some(0.0));
    reaches(r#"settle_time_to_ready_seconds_count{kind="OrgTrail"}"#, Some(1.0));
    reaches(r#"settle_propagation_seconds_count{setting="versioning"}"#, Some(1.0));
    reaches(r#"controller_runtime_max_concurrent_reconciles{controller="bucket"}"#, Some(32.0));
    assert!(sample(&controller, r#"settle_aws_request_duration_seconds_count{service="kms"}"#) > Some(0.0));

    assert!(
        !controller.get("/metrics").contains(r#"operation="GetBucketPolicy",outcome="Rejected""#),
        "an absent setting is no error"
    );

    let logged: Vec<Value> = controller
        .log()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .filter(|line: &Value| line["message"] == "wrote to AWS")
        .collect();
    assert_eq!(logged.len(), s.aws.calls_after(0).iter().filter(|call| call.applied).count());
    assert!(
        logged.iter().all(|line| line["request_id"].is_string() && line["span"]["namespace"] == s.kube.namespace),
        "{logged:#?}"
    );

    let trail = format!(r#"{{name="org-cloudtrail",namespace="{}"}}"#, s.kube.namespace);
    let logging = format!("settle_trail_logging{trail}");
    reaches(&logging, Some(1.0));
    assert!(sample(&controller, &format!("settle_trail_last_delivery_timestamp_seconds{trail}")) > Some(1.7e9));
    s.aws.fault(json!({"effect": "deny", "operation": "StartLogging"}));
    s.aws.cloudtrail("StopLogging", json!({"Name": s.ready(OrgTrail, "org-cloudtrail")["arn"]}));
    reaches(&logging, Some(0.0));
    reaches(r#"settle_drift_repairs_total{setting="logging"}"#, Some(1.0));
    reaches(r#"settle_objects{kind="OrgTrail",reason="AccessDenied",state="Stalled"}"#, Some(1.0));
    remove(&s, &objects[..1]);
    reaches(&logging, None);

    let bucket = s.bucket_name("audit-logs");
    let foreign = json!({"Statement": [{"Sid": "Foreign", "Effect": "Deny", "Principal": "*", "Action": "s3:PutObject", "Resource": format!("arn:aws:s3:::{bucket}/x")}]});
    s.aws.s3("PutBucketPolicy", json!({"Bucket": bucket, "Policy": foreign.to_string()}));
    reaches("settle_undeclared_statements", Some(1.0));
}

#[test]
fn the_probes_do_not_depend_on_aws() {
    let s = Scenario::new();
    s.aws.fault(json!({"effect": "hang"}));
    let controller = Controller::start(Controller::command(&s.aws, &s.kube, "delegate", &[]));
    s.apply(Bucket, "logs", json!({}));
    s.reconciling(Bucket, "logs", "Unavailable");
    assert_eq!((controller.get("/healthz"), controller.get("/readyz")), ("ok\n".into(), "ok\n".into()));
    s.aws.clear_faults();
}
