//! What the chart's values and Kustomize make of the manifests.

use std::{fs, process::Command};

use crate::support::{chart::*, *};

fn with(values: Value) -> Vec<Value> {
    let file = TempFile::holding(values.to_string());
    render(&["prod", CHART, "--set=clusterName=prod,crds.install=false", "-f", file.path()])
}

#[track_caller]
fn only(objects: &[Value], kind: &str) -> Value {
    let found: Vec<_> = objects.iter().filter(|object| object["kind"] == kind).collect();
    assert_eq!(found.len(), 1, "{kind}");
    found[0].clone()
}

fn pod(objects: &[Value]) -> Value {
    only(objects, "Deployment")["spec"]["template"]["spec"].take()
}

#[test]
fn the_deployment_the_lease_and_the_rights_agree_on_every_name() {
    for (values, name, account) in [
        (json!({}), "prod", "prod"),
        (json!({"nameOverride": "s3"}), "prod-s3", "prod-s3"),
        (json!({"nameOverride": "s3", "fullnameOverride": "own"}), "own", "own"),
        (json!({"serviceAccount": {"name": "robot"}}), "prod", "robot"),
        (json!({"serviceAccount": {"name": "eksctl", "create": false}}), "prod", "eksctl"),
    ] {
        let objects = with(values.clone());
        assert_eq!(
            (name_of(&only(&objects, "Deployment")).as_str(), &pod(&objects)["serviceAccountName"]),
            (name, &json!(account))
        );
        assert!(list(&pod(&objects)["containers"][0]["args"]).contains(&json!(format!("--lease-name={name}"))));
        assert_eq!(only(&objects, "Role")["rules"][1]["resourceNames"], json!([name]));
        assert!(objects.iter().flat_map(|object| list(&object["subjects"])).all(|subject| subject["name"] == account));
        let made: Vec<_> = objects.iter().filter(|object| object["kind"] == "ServiceAccount").map(name_of).collect();
        assert_eq!(made, Vec::from_iter((account != "eksctl").then_some(account)), "{values}");
    }
}

#[test]
fn the_policy_on_namespaces_is_named_after_the_service_account_and_that_on_baselines_after_the_release() {
    let objects = with(json!({"namespaces": ["apps"], "serviceAccount": {"name": "eksctl", "create": false}}));
    let policies = objects.iter().filter(|object| object["kind"] == "ValidatingAdmissionPolicy");
    assert_eq!(Vec::from_iter(policies.map(name_of)), ["settle.default.eksctl", "settle.default.prod.baselines"]);
}

#[test]
fn each_value_reaches_its_place() {
    let extra = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "{{ .Release.Name }}-extra"}});
    let restricted =
        json!({"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": false, "capabilities": {"drop": ["ALL"]}});
    for (values, kind, pointer, expected) in [
        (json!({"strategy": {"type": "Recreate"}}), "Deployment", "/spec/strategy/type", json!("Recreate")),
        (
            json!({"strategy": {"rollingUpdate": {"maxUnavailable": 0}}}),
            "Deployment",
            "/spec/strategy/rollingUpdate",
            json!({"maxSurge": "25%", "maxUnavailable": 0}),
        ),
        (
            json!({"securityContext": {"readOnlyRootFilesystem": false}}),
            "Deployment",
            "/spec/template/spec/containers/0/securityContext",
            restricted,
        ),
        (
            json!({"podDisruptionBudget": {"minAvailable": "50%"}}),
            "PodDisruptionBudget",
            "/spec/minAvailable",
            json!("50%"),
        ),
        (
            json!({"podDisruptionBudget": {"maxUnavailable": 0}}),
            "PodDisruptionBudget",
            "/spec/maxUnavailable",
            json!(0),
        ),
        (
            json!({"podDisruptionBudget": {"enabled": true}, "replicas": 1}),
            "PodDisruptionBudget",
            "/spec/maxUnavailable",
            json!(1),
        ),
        (
            json!({"commonLabels": {"release": "a"}, "serviceMonitor": {"enabled": true, "labels": {"release": "b"}}}),
            "ServiceMonitor",
            "/metadata/labels/release",
            json!("b"),
        ),
        (
            json!({"global": {"commonLabels": {"team": "a"}}, "podLabels": {"team": "b"}}),
            "Deployment",
            "/spec/template/metadata/labels/team",
            json!("b"),
        ),
        (
            json!({"global": {"priorityClassName": "high"}}),
            "Deployment",
            "/spec/template/spec/priorityClassName",
            json!("high"),
        ),
        (json!({"extraObjects": [extra]}), "ConfigMap", "/metadata/name", json!("prod-extra")),
        (json!({"extraObjects": [extra.to_string()]}), "ConfigMap", "/metadata/name", json!("prod-extra")),
        (
            json!({"networkPolicy": {"enabled": true}, "aws": {"useNodeRole": true}}),
            "NetworkPolicy",
            "/spec/egress/3/to/0/ipBlock/cidr",
            json!("169.254.169.254/32"),
        ),
    ] {
        assert_eq!(only(&with(values.clone()), kind).pointer(pointer), Some(&expected), "{values}");
    }
    let without_budget = with(json!({"podDisruptionBudget": {"enabled": false}}));
    assert!(without_budget.iter().all(|object| object["kind"] != "PodDisruptionBudget"));
}

#[test]
fn as_a_subchart_it_takes_its_parents_globals() {
    let parent = tempfile::tempdir().unwrap();
    fs::create_dir(parent.path().join("charts")).unwrap();
    assert!(Command::new("cp").arg("-r").arg(CHART).arg(parent.path().join("charts")).status().unwrap().success());
    let dependency = json!({"name": "settle", "version": "*", "alias": "storage", "condition": "storage.enabled"});
    let chart = json!({"apiVersion": "v2", "name": "platform", "version": "1.0.0", "dependencies": [dependency]});
    let values = json!({
        "global": {"commonLabels": {"team": "a", "tier": "b"}, "imagePullSecrets": ["x", {"name": "y"}], "other": 1},
        "storage": {"enabled": true, "clusterName": "prod", "imagePullSecrets": [{"name": "x"}],
            "commonLabels": {"team": "c", "app.kubernetes.io/name": "d"}},
    });
    fs::write(parent.path().join("Chart.yaml"), chart.to_string()).unwrap();
    fs::write(parent.path().join("values.yaml"), values.to_string()).unwrap();

    let (crds, objects): (Vec<_>, Vec<_>) = render(&["platform", parent.path().to_str().unwrap()])
        .into_iter()
        .partition(|object| object["kind"] == "CustomResourceDefinition");
    assert_eq!(crds.len(), Kind::ALL.len());
    assert_eq!(pod(&objects)["imagePullSecrets"], json!([{"name": "x"}, {"name": "y"}]));
    for object in &objects {
        let labels = ["team", "tier", "app.kubernetes.io/name"].map(|label| &object["metadata"]["labels"][label]);
        assert_eq!(labels, ["c", "b", "settle"], "{object}");
    }
}

/// Builds a kustomization in a folder that has a copy of `deploy/` and these objects.
fn kustomize(kustomization: Value, objects: &str) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    assert!(Command::new("cp").args(["-r", "deploy"]).arg(folder.path()).status().unwrap().success());
    fs::write(folder.path().join("kustomization.yaml"), kustomization.to_string()).unwrap();
    fs::write(folder.path().join("objects.yaml"), objects).unwrap();
    let output = Command::new("kubectl").arg("kustomize").arg(folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    manifests(&String::from_utf8(output.stdout).unwrap())
}

#[test]
fn the_plain_manifests_can_move_to_another_namespace() {
    let objects = kustomize(json!({"namespace": "moved", "resources": ["deploy"]}), "");
    let s = Scenario::with(World::new(), Cluster::private("apps", false));
    let file = TempFile::holding(json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string());
    s.kube.kubectl(&["apply", "--server-side", "-n", "moved", "-f", file.path()]);
    s.kube.kubectl(&["wait", "--for=condition=Established", "crd", "--all"]);
    assert_rights(&s.kube, "system:serviceaccount:moved:settle", &[("create leases -n moved", "yes")]);

    // In a pod, the client's own namespace is the ServiceAccount's.
    let kubeconfig = s.kube.kubeconfig_of("moved", "settle");
    let mut config: Value = serde_json::from_slice(&fs::read(&kubeconfig).unwrap()).unwrap();
    config["contexts"][0]["context"]["namespace"] = json!("moved");
    fs::write(&kubeconfig, config.to_string()).unwrap();
    let mut command = Controller::command(&s.aws, &s.kube, "delegate", &[]);
    let arguments = list(&pod(&objects)["containers"][0]["args"]);
    command.args(arguments[1..].iter().map(text).filter(|argument| !argument.starts_with("--listen")));
    command.env("KUBECONFIG", kubeconfig).env_remove("SETTLE_LEASE_NAMESPACE");
    s.start_with(command);
    s.apply(Bucket, "logs", json!({}));
    s.ready(Bucket, "logs");
    assert_eq!(list(&s.aws.state()["buckets"]).len(), 1);
    s.kube.kubectl(&["get", "lease/settle", "-n", "moved"]);
}

#[test]
fn every_copy_of_the_crds_is_guarded_against_pruning() {
    let printed = manifests(&String::from_utf8(Controller::binary().arg("crds").output().unwrap().stdout).unwrap());
    let copies = [
        printed,
        render(&["settle", CHART, "--set=clusterName=prod"]),
        kustomize(json!({"resources": ["deploy"]}), ""),
    ];
    let crds: Vec<_> = copies.iter().flatten().filter(|object| object["kind"] == "CustomResourceDefinition").collect();
    assert_eq!(crds.len(), Kind::ALL.len() * 3);
    for guards in crds.iter().map(|crd| &crd["metadata"]["annotations"]) {
        assert_eq!(guards["argocd.argoproj.io/sync-options"], "Prune=false,Delete=false");
        assert_eq!(guards["kustomize.toolkit.fluxcd.io/prune"], "disabled");
        assert_eq!(guards["helm.sh/resource-policy"], "keep");
    }
}

#[test]
fn a_name_prefix_follows_every_reference() {
    fn referents(value: &Value) -> Vec<String> {
        let members = value.as_object().into_iter().flatten();
        let own = members.clone().filter(|(name, _)| name.ends_with("Ref")).map(|(_, to)| text(&to["name"]));
        let inner = members.map(|(_, member)| member).chain(value.as_array().into_iter().flatten());
        own.chain(inner.flat_map(referents)).collect()
    }
    for example in ["audit-trail", "replicated-pair", "two-accounts"] {
        let kustomization = json!({"namePrefix": "pr-", "namespace": "apps", "resources": ["objects.yaml"], "components": ["deploy/name-references"]});
        let objects = kustomize(kustomization, &fs::read_to_string(format!("examples/{example}.yaml")).unwrap());
        let names: Vec<_> = objects.iter().flat_map(referents).collect();
        assert!(!names.is_empty() && names.iter().all(|name| name.starts_with("pr-")), "{example}: {names:?}");
    }
}

#[test]
fn the_plain_manifests_region_wins_over_the_one_that_eks_injects() {
    let variables = list(&pod(&kustomize(json!({"resources": ["deploy"]}), ""))["containers"][0]["env"]);
    let from_secret = variables.iter().find(|variable| variable["valueFrom"]["secretKeyRef"]["key"] == "AWS_REGION");
    let s = Scenario::new();
    let mut command = Controller::command(&s.aws, &s.kube, "delegate", &[]);
    command.env(text(&from_secret.unwrap()["name"]), "eu-north-1");
    s.start_with(command);
    s.apply(Bucket, "logs", json!({}));
    s.ready(Bucket, "logs");
    assert_eq!(s.aws.state()["buckets"][0]["region"], "eu-north-1");
}
