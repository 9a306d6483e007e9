//! An installation that serves some namespaces, while those come and go.

use std::process::Command;

use crate::support::{chart::*, *};

const ACCOUNT: &str = "system:serviceaccount:settle:settle";

fn installed(values: &str) -> Scenario {
    let s = Scenario::with(World::new(), Cluster::private("apps", false));
    s.kube.kubectl(&["create", "namespace", "other"]);
    install(&s.kube, "settle", &["--set", "namespaces={apps,other}", "--set", values]);
    assert_rights(&s.kube, ACCOUNT, &[("list buckets -n other", "yes"), ("list awsaccounts -A", "yes")]);
    s
}

fn controller(s: &Scenario) -> Command {
    let mut command = Controller::command(&s.aws, &s.kube, "delegate", &["--namespace=apps,other"]);
    command.env("KUBECONFIG", s.kube.kubeconfig_of("settle", "settle"));
    command
}

fn apply_in(s: &Scenario, namespace: &str, name: &str) {
    let file = TempFile::holding(manifest(Bucket, name, json!({"deletionPolicy": "Delete"})).to_string());
    s.kube.kubectl(&["apply", "-n", namespace, "-f", file.path()]);
}

#[track_caller]
fn wait_for_buckets(s: &Scenario, count: usize) {
    wait_until(&format!("{count} buckets in AWS"), || list(&s.aws.state()["buckets"]).len() == count);
}

#[test]
fn a_served_namespace_can_be_deleted_with_its_resources_and_is_served_when_it_comes_back() {
    let s = installed("replicas=1");
    s.start_with(controller(&s));
    apply_in(&s, "other", "doomed");
    wait_for_buckets(&s, 1);
    s.kube.kubectl(&["delete", "namespace", "other", "--timeout=90s"]);
    wait_for_buckets(&s, 0);

    s.start_with(controller(&s));
    apply_in(&s, "apps", "kept");
    wait_for_buckets(&s, 1);
    s.kube.kubectl(&["create", "namespace", "other"]);
    apply_in(&s, "other", "back");
    wait_for_buckets(&s, 2);

    // The rights that outlive a namespace allow no write to one that is not served.
    apply_in(&s, "default", "foreign");
    // kubectl reads an object before it patches it.
    s.kube.kubectl(&["create", "role", "get", "-n", "default", "--verb=get", "--resource=buckets,buckets/status"]);
    s.kube.kubectl(&["create", "rolebinding", "get", "-n", "default", "--role=get", "--user", ACCOUNT]);
    assert_rights(&s.kube, ACCOUNT, &[("get buckets -n default", "yes")]);
    for change in
        [&["-p", r#"{"spec": {"suspend": true}}"#][..], &["--subresource=status", "-p", r#"{"status": {"arn": "x"}}"#]]
    {
        let patch = ["patch", "bucket/foreign", "-n", "default", "--type=merge", "--dry-run=server", "--as", ACCOUNT];
        let said = s.kube.try_kubectl(&[&patch, change].concat()).stderr;
        assert_says(&String::from_utf8(said).unwrap(), "does not serve the namespace");
    }
    assert_rights(&s.kube, ACCOUNT, &[("get configmaps -n default", "no"), ("delete buckets -n default", "no")]);
}

#[test]
fn an_installation_for_some_namespaces_can_finalize_a_baseline_but_not_change_it() {
    let s = installed("rbac.namespaced=true");
    s.start_with(controller(&s));
    s.kube.kubectl(&["create", "clusterrole", "get", "--verb=get", "--resource=baselines"]);
    s.kube.kubectl(&["create", "clusterrolebinding", "get", "--clusterrole=get", "--user", ACCOUNT]);
    assert_rights(&s.kube, ACCOUNT, &[("get baselines -A", "yes")]);
    let name = s.baseline("main", json!({"enforced": {"tags": {"a": "b"}}, "deletionPolicy": "Delete"}));
    let patch = ["patch", "baseline", &name, "--type=merge", "--as", ACCOUNT, "-p", r#"{"spec": {"mode": "Audit"}}"#];
    assert_says(&String::from_utf8(s.kube.try_kubectl(&patch).stderr).unwrap(), "may not change a Baseline's spec");
    s.kube.delete(Baseline, &name);
    s.gone(Baseline, &name);
}

#[test]
fn the_chart_is_upgraded_while_a_served_namespace_is_terminating() {
    let s = installed("replicas=1");
    apply_in(&s, "other", "held");
    let hold = r#"{"metadata": {"finalizers": ["example.com/hold"]}}"#;
    s.kube.kubectl(&["patch", "bucket/held", "-n", "other", "--type=merge", "-p", hold]);
    s.kube.kubectl(&["delete", "namespace", "other", "--wait=false"]);
    wait_until("the Role to go", || s.kube.kubectl(&["get", "roles", "-n", "other", "-o", "name"]).is_empty());

    succeed(&s.kube, &["upgrade", "settle", CHART, "-n", "settle", "--reuse-values", "--set=strategy.type=Recreate"]);
    assert_rights(&s.kube, ACCOUNT, &[("patch buckets -n other", "yes"), ("get configmaps -n apps", "yes")]);
}

#[test]
fn a_namespace_that_cannot_be_read_whole_fails_alone_until_it_can() {
    let s = installed("rbac.namespaced=true");
    assert_rights(&s.kube, ACCOUNT, &[("list buckets -n default", "no")]);
    let allow = |resources: &[&str]| {
        let patch = json!([{"op": "replace", "path": "/rules/0/resources", "value": resources}]).to_string();
        s.kube.kubectl(&["patch", "role/settle:settle:settle:objects", "-n", "other", "--type=json", "-p", &patch]);
    };
    allow(&["buckets", "kmskeys", "orgtrails"]);
    assert_rights(&s.kube, ACCOUNT, &[("list bucketpolicies -n other", "no")]);
    apply_in(&s, "other", "waiting");
    s.start_with(controller(&s));
    apply_in(&s, "apps", "served");
    s.ready(Bucket, "served");
    s.wait_for_checks(2);
    assert_eq!(list(&s.aws.state()["buckets"]).len(), 1);
    assert_says(&s.metrics(), "{resource=\"bucketpolicies\",served_namespace=\"other\"} 0\n");

    allow(&["buckets", "bucketpolicies", "kmskeys", "orgtrails"]);
    wait_for_buckets(&s, 2);
}

#[test]
fn each_replica_exports_what_its_installation_serves() {
    let s = Scenario::new();
    s.start(&["--leader-elect", "--lease-name=one"]);
    let namespace = &s.kube.namespace;
    let series =
        format!(r#"settle_served_namespace{{installation="{namespace}/one",served_namespace="{namespace}"}} 1"#);
    assert_says(&s.metrics(), &series);
}
