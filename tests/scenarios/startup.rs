//! What `settle run` says when something that it needs is missing, and what one bad object does to the others.

use std::process::Command;

use crate::support::*;

#[track_caller]
fn assert_one_message(command: &mut Command, expected: &str) {
    let output = command.output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), said.lines().count()), (Some(1), 1), "{said}");
    assert!(said.contains(expected), "{said}");
}

#[test]
fn a_missing_region_credentials_or_cluster_each_give_one_clear_message() {
    let s = Scenario::new();
    let run = || Controller::command(&s.aws, &s.kube, "delegate", &[]);
    assert_one_message(run().env_remove("AWS_REGION"), "no AWS region is configured. Set AWS_REGION");
    assert_one_message(
        run().env_remove("AWS_ACCESS_KEY_ID").env_remove("AWS_SECRET_ACCESS_KEY"),
        "no AWS credentials were found",
    );
    assert_one_message(run().env("KUBECONFIG", "/dev/null"), "no Kubernetes cluster is configured");
}

#[test]
fn missing_crds_name_the_command_that_installs_them_and_a_spec_that_cannot_be_parsed_stalls_alone() {
    let s = Scenario::with(World::new(), Cluster::private("apps", false));
    assert_one_message(
        &mut Controller::command(&s.aws, &s.kube, "delegate", &[]),
        "settle crds | kubectl apply --server-side -f -",
    );

    // A CRD of another release can let through what this one cannot parse.
    let mut crds = manifests(&String::from_utf8(Controller::binary().arg("crds").output().unwrap().stdout).unwrap());
    let buckets = crds.iter_mut().find(|crd| crd["spec"]["names"]["kind"] == "Bucket").unwrap();
    buckets["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["versioning"] =
        json!({"x-kubernetes-preserve-unknown-fields": true});
    buckets["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
        .as_object_mut()
        .unwrap()
        .remove("x-kubernetes-validations");
    let file = TempFile::holding(json!({"apiVersion": "v1", "kind": "List", "items": crds}).to_string());
    s.kube.kubectl(&["apply", "--server-side", "-f", file.path()]);
    s.kube.kubectl(&["wait", "--for=condition=Established", "crd", "--all"]);

    s.apply(Bucket, "bad", json!({"versioning": {"status": 7}, "deletionPolicy": "Delete"}));
    s.apply(Bucket, "good", json!({}));
    s.start(&[]);
    assert!(s.stalled(Bucket, "bad", "InvalidSpec").contains("versioning.status: invalid type: integer `7`"));
    s.ready(Bucket, "good");
    assert_eq!(list(&s.aws.state()["buckets"]).len(), 1);
    s.kube.delete(Bucket, "bad");
    s.gone(Bucket, "bad");
}

#[test]
fn it_serves_probes_and_metrics_and_stops_cleanly_on_sigterm() {
    let s = Scenario::new();
    let mut controller = Controller::start(Controller::command(&s.aws, &s.kube, "delegate", &["--log-format", "json"]));
    s.apply(Bucket, "logs", json!({}));
    s.ready(Bucket, "logs");
    let lines: Vec<Value> = controller.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["listen"].is_string()));
    assert_eq!((controller.get("/healthz"), controller.get("/readyz")), ("ok\n".into(), "ok\n".into()));
    assert!(
        controller
            .get("/metrics")
            .contains(r#"settle_aws_requests_total{operation="CreateBucket",outcome="Success",service="s3"} 1"#)
    );
    assert!(s.aws.credentials("delegate").iter().all(|(_, secret)| !controller.log().contains(secret)));

    controller.signal("-TERM");
    assert!(controller.process.wait().unwrap().success());
}
