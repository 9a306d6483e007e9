//! The Helm chart, and the identity that it gives to every scenario's controller.

use std::{
    collections::BTreeMap,
    process::{Command, Output},
    sync::{Arc, LazyLock, Mutex, OnceLock},
};

use super::{Cluster, TempFile, Value, eventually, json, list, manifests, name_of, text, wait_until};

pub const CHART: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/charts/settle");
/// The name and the namespace of the release whose ServiceAccount the controllers use.
const RELEASE: &str = "scenarios";

static RBAC: LazyLock<Vec<Value>> = LazyLock::new(|| {
    render(&[RELEASE, CHART, "-n", RELEASE, "--set=clusterName=test", "--show-only=templates/rbac.yaml"])
});

/// Helm, with none of the user's settings, against this cluster or none.
pub fn helm(kube: Option<&Cluster>, arguments: &[&str]) -> Output {
    let home = tempfile::tempdir().unwrap();
    Command::new("helm")
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", home.path())
        .env("KUBECONFIG", kube.map_or("/dev/null", |kube| &kube.kubeconfig))
        .args(arguments)
        .output()
        .unwrap()
}

/// The objects that `helm template` gives.
#[track_caller]
pub fn render(arguments: &[&str]) -> Vec<Value> {
    let output = helm(None, &[&["template"], arguments].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    manifests(&String::from_utf8(output.stdout).unwrap())
}

#[track_caller]
pub fn succeed(kube: &Cluster, arguments: &[&str]) {
    let output = helm(Some(kube), arguments);
    assert!(output.status.success(), "helm {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
}

#[track_caller]
pub fn install(kube: &Cluster, namespace: &str, values: &[&str]) {
    let command = ["install", "settle", CHART, "-n", namespace, "--create-namespace", "--set", "clusterName=prod"];
    succeed(kube, &[&command, values].concat());
    kube.kubectl(&["wait", "--for=condition=Established", "crd", "--all"]);
}

#[track_caller]
pub fn assert_rights(kube: &Cluster, user: &str, rights: &[(&str, &str)]) {
    for (question, expected) in rights {
        let arguments: Vec<_> = ["auth", "can-i", "--as", user].into_iter().chain(question.split(' ')).collect();
        eventually(|| {
            let answer = String::from_utf8(kube.try_kubectl(&arguments).stdout).unwrap();
            answer.starts_with(expected).then_some(()).ok_or(format!("can {user} {question}? {answer}"))
        });
    }
}

impl Cluster {
    /// A kubeconfig for the chart's ServiceAccount, whose RBAC is applied once in each cluster.
    pub fn controller_kubeconfig(&self) -> String {
        static MADE: Mutex<BTreeMap<String, Arc<OnceLock<String>>>> = Mutex::new(BTreeMap::new());
        let made = MADE.lock().unwrap().entry(self.kubeconfig.clone()).or_default().clone();
        let make = || {
            let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": RELEASE}});
            self.grant(&[&[namespace], RBAC.as_slice()].concat());
            self.kubeconfig_of(RELEASE, RELEASE)
        };
        made.get_or_init(make).clone()
    }

    /// Scenarios share a release but not a Lease, so each gets the chart's Lease role, for any name, in its namespace.
    pub fn allow_leases(&self) {
        let mut objects = RBAC.clone();
        objects.retain(|object| name_of(object).ends_with(":lease"));
        for object in &mut objects {
            object["metadata"]["namespace"] = json!(self.namespace);
            for rule in object.get_mut("rules").and_then(Value::as_array_mut).into_iter().flatten() {
                rule.as_object_mut().unwrap().remove("resourceNames");
            }
        }
        self.grant(&objects);
    }

    /// Applies roles and bindings, and waits until the authorizer has seen them.
    fn grant(&self, objects: &[Value]) {
        let file = TempFile::holding(json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string());
        let namespace = objects.iter().find_map(|object| object["metadata"]["namespace"].as_str()).unwrap();
        self.kubectl(&["apply", "--server-side", "-n", namespace, "-f", file.path()]);
        let user = format!("system:serviceaccount:{RELEASE}:{RELEASE}");
        for rule in objects.iter().filter_map(|object| list(&object["rules"]).into_iter().next()) {
            let (verb, group) = (text(&rule["verbs"][0]), text(&rule["apiGroups"][0]));
            let resource = text(&rule["resources"][0]);
            let request = json!({"verb": verb, "group": group, "resource": resource, "namespace": namespace});
            wait_until("the chart's roles apply", || self.allows(&user, request.clone()));
        }
    }

    /// A kubeconfig with a token of this ServiceAccount.
    pub fn kubeconfig_of(&self, namespace: &str, account: &str) -> String {
        let token = self.kubectl(&["create", "token", account, "-n", namespace, "--duration=24h"]);
        let mut config: Value = serde_json::from_slice(&std::fs::read(&self.kubeconfig).unwrap()).unwrap();
        config["users"][0]["user"] = json!({"token": token.trim()});
        let path = format!("{}.{namespace}.{account}", self.kubeconfig);
        std::fs::write(&path, config.to_string()).unwrap();
        path
    }
}
