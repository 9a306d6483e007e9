//! What Helm and kubectl make of Settle's objects.

use std::fs;

use tempfile::TempDir;

use crate::support::{argo::*, chart::helm, lifetime::*, *};

/// Runs Helm with `--wait` on a chart whose only template is `yaml`. It gives what Helm says if that fails.
fn helm_and_wait(s: &Scenario, verb: &[&str], yaml: &str, timeout: &str) -> Result<(), String> {
    let folder = TempDir::new().unwrap();
    let chart = folder.path().join("chart");
    fs::create_dir_all(chart.join("templates")).unwrap();
    fs::write(chart.join("Chart.yaml"), "{apiVersion: v2, name: resources, version: 1.0.0}").unwrap();
    fs::write(chart.join("templates/objects.yaml"), yaml).unwrap();
    let arguments = ["resources", chart.to_str().unwrap(), "-n", &s.kube.namespace, "--wait", "--timeout", timeout];
    let output = helm(Some(&s.kube), &[verb, &arguments].concat());
    output.status.success().then_some(()).ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

#[test]
fn helm_returns_only_when_the_trail_logs() {
    let s = Scenario::started();
    s.aws.weather(json!({"lagSeconds": 2, "staleChance": 0.7, "conflictSeconds": 0.5}));
    s.aws.fault(json!({"effect": "throttle", "operation": "StartLogging"}));
    std::thread::scope(|scope| {
        let helm = scope.spawn(|| helm_and_wait(&s, &["install"], AUDIT_TRAIL, "5m").map(|()| s.aws.state()));
        // Everything but logging is done, so only that can be holding Helm.
        s.all_ready(&of_kinds(&manifests(AUDIT_TRAIL), &[KmsKey, Bucket, BucketPolicy]));
        s.reconciling(OrgTrail, "org-cloudtrail", "Throttled");
        s.wait_for_checks(1);
        assert_eq!((&s.aws.state()["trails"][0]["isLogging"], helm.is_finished()), (&json!(false), false));

        s.aws.clear_faults();
        let on_return = helm.join().unwrap().unwrap();
        assert_eq!(on_return["trails"][0]["isLogging"], true);
    });
}

#[test]
fn helm_fails_on_a_stalled_object_without_waiting_for_its_timeout() {
    let s = Scenario::started();
    s.aws.fault(json!({"effect": "deny", "operation": "StartLogging"}));
    let error = helm_and_wait(&s, &["install"], AUDIT_TRAIL, "5m").unwrap_err();
    assert!(error.contains("org-cloudtrail") && error.contains("Failed") && !error.contains("deadline"), "{error}");
    s.stalled(OrgTrail, "org-cloudtrail", "AccessDenied");
    assert_eq!(s.aws.state()["trails"][0]["isLogging"], false);
}

#[test]
fn an_object_that_waits_for_a_stalled_one_holds_helm_until_its_timeout() {
    let s = Scenario::started();
    s.aws.fault(json!({"effect": "deny", "operation": "CreateKey"}));
    eventually(|| {
        let error = helm_and_wait(&s, &["upgrade", "--install"], AUDIT_TRAIL, "3s").unwrap_err();
        ["Failed", "InProgress", "deadline"].iter().all(|word| error.contains(word)).then_some(()).ok_or(error)
    });
    s.stalled(KmsKey, "audit-logs", "AccessDenied");
    s.reconciling(OrgTrail, "org-cloudtrail", "WaitingForReference");
}

#[test]
fn a_new_or_edited_object_is_healthy_to_no_tool_until_the_controller_has_seen_it() {
    let s = Scenario::new();
    let kubectl_wait = || s.kube.try_kubectl(&["wait", "--for=condition=Ready", "bucket/data", "--timeout=0"]).status;
    for versioning in ["Enabled", "Suspended"] {
        let yaml = manifest(Bucket, "data", json!({"versioning": {"status": versioning}})).to_string();
        let helm = |timeout| helm_and_wait(&s, &["upgrade", "--install"], &yaml, timeout);
        // On a busy machine Helm can time out before it has judged the object, which proves nothing.
        eventually(|| {
            let error = helm("3s").expect_err("Helm took an unseen spec for healthy");
            error.contains("InProgress").then_some(()).ok_or(error)
        });
        let unseen = s.kube.get(Bucket, "data").unwrap();
        let still_says_ready = unseen["status"]["conditions"][0]["status"] == "True";
        assert_eq!(still_says_ready, versioning == "Suspended", "{unseen:#}");
        assert!(!kubectl_wait().success());
        assert_eq!(argo_health(&unseen), ("Progressing".into(), UNSEEN.into()));

        s.start(&[]);
        helm("90s").unwrap();
        assert_eq!(s.aws.s3("GetBucketVersioning", json!({"Bucket": only(&s.aws, Bucket)}))["Status"], versioning);
        assert!(kubectl_wait().success());
        assert_eq!(argo_health(&s.kube.get(Bucket, "data").unwrap()).0, "Healthy");
        s.kill();
    }
}

fn the_examples_show_no_diff_once_ready(mode: &str) {
    // An AwsAccount needs a real account's id put in, and a Namespace a cluster of its own.
    let is_ready_to_apply = |path: &String| {
        manifests(&fs::read_to_string(path).unwrap())
            .iter()
            .all(|object| object["kind"] != "AwsAccount" && object["kind"] != "Namespace")
    };
    let paths = fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path().display().to_string());
    let paths: Vec<_> = paths.filter(is_ready_to_apply).collect();
    let (s, files) = (Scenario::started(), paths.join(","));
    let diff = || s.kube.try_kubectl(&["diff", mode, "-f", &files]);
    assert!(String::from_utf8_lossy(&diff().stdout).contains("+kind: OrgTrail"));

    s.kube.kubectl(&["apply", mode, "-f", &files]);
    paths.iter().for_each(|path| s.all_ready(&manifests(&fs::read_to_string(path).unwrap())));
    s.wait_for_checks(1);
    // kubectl reads each object twice, and would show a status that was written in between.
    s.kill();
    let output = diff();
    assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");
}

#[test]
fn the_examples_show_no_diff_after_client_side_apply() {
    the_examples_show_no_diff_once_ready("--server-side=false");
}

#[test]
fn the_examples_show_no_diff_after_server_side_apply() {
    the_examples_show_no_diff_once_ready("--server-side=true");
}

#[test]
fn the_chart_takes_the_values_of_the_argo_cd_and_flux_examples() {
    for (path, chart, values) in [
        ("deploy/argocd/controller.yaml", "/spec/source/path", "/spec/source/helm/valuesObject"),
        ("deploy/flux/controller.yaml", "/spec/chart/spec/chart", "/spec/values"),
    ] {
        let example = manifests(&fs::read_to_string(path).unwrap()).pop().unwrap();
        let (chart, values) = (text(example.pointer(chart).unwrap()), example.pointer(values).unwrap().to_string());
        let output = helm(None, &["template", "settle", &chart, "--set-json", &values]);
        assert!(output.status.success(), "{path}: {}", String::from_utf8_lossy(&output.stderr));
        assert!(String::from_utf8_lossy(&output.stdout).contains("registry.example.com/settle:"), "{path}");
    }
}
