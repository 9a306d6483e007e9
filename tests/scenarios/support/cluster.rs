//! A namespace on a real API server, with a record of every state that its objects go through.

use std::{
    pin::pin,
    process::{Command, Output},
    sync::{Arc, LazyLock, Mutex},
};

use futures::StreamExt;
use kube::{
    Api, Client, Config,
    api::{ApiResource, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams},
    config::{KubeConfigOptions, Kubeconfig},
    runtime::{WatchStreamExt, watcher},
};
use tokio::{runtime::Runtime, task::JoinHandle};

use super::{Kind, Value, json, kind_of, name_of, text, world::control};

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap());

pub struct Cluster {
    pub namespace: String,
    /// The administrator's.
    pub kubeconfig: String,
    /// The control API's path, for a cluster that this scenario has to itself.
    pub private: Option<String>,
    client: Client,
    history: Arc<Mutex<Vec<Value>>>,
    recorders: Vec<JoinHandle<()>>,
}

impl Cluster {
    pub fn shared() -> Self {
        Self::shared_as(&format!("n{:x}", fastrand::u64(..)))
    }

    pub fn shared_as(namespace: &str) -> Self {
        Self::open(text(&control("GET", "/cluster", Value::Null)["kubeconfig"]), namespace)
    }

    pub fn private(namespace: &str, with_crds: bool) -> Self {
        let created = control("POST", "/clusters", json!({"crds": with_crds}));
        let mut cluster = Self::open(text(&created["kubeconfig"]), namespace);
        cluster.private = Some(format!("/clusters/{}", text(&created["id"])));
        cluster
    }

    /// Another namespace in the same cluster.
    pub fn beside(&self, namespace: &str) -> Self {
        Self::open(self.kubeconfig.clone(), namespace)
    }

    fn open(kubeconfig: String, namespace: &str) -> Self {
        let client = RUNTIME.block_on(async {
            let config = Config::from_custom_kubeconfig(
                Kubeconfig::read_from(&kubeconfig).unwrap(),
                &KubeConfigOptions::default(),
            )
            .await;
            Client::try_from(config.unwrap()).unwrap()
        });
        let mut cluster = Self {
            namespace: namespace.to_owned(),
            kubeconfig,
            private: None,
            client,
            history: Arc::default(),
            recorders: Vec::new(),
        };
        cluster.label_namespace(json!({}));
        for kind in Kind::ALL.into_iter().filter(|kind| kind.is_namespaced()) {
            let (api, history) = (cluster.api(kind), cluster.history.clone());
            cluster.recorders.push(RUNTIME.spawn(async move {
                let mut changes = pin!(watcher(api, watcher::Config::default()).default_backoff().applied_objects());
                while let Some(change) = changes.next().await {
                    history.lock().unwrap().extend(change.map(|object| typed(kind, object)));
                }
            }));
        }
        cluster
    }

    pub fn label_namespace(&self, labels: Value) {
        let namespace =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace, "labels": labels}});
        let api = Api::<k8s_openapi::api::core::v1::Namespace>::all(self.client.clone());
        RUNTIME.block_on(api.patch(&self.namespace, &PatchParams::apply("test"), &Patch::Apply(namespace))).unwrap();
    }

    fn api(&self, kind: Kind) -> Api<DynamicObject> {
        let resource = ApiResource::from_gvk_with_plural(
            &GroupVersionKind::gvk("aws.settle.dev", "v1alpha1", kind.name()),
            kind.plural(),
        );
        match kind.is_namespaced() {
            true => Api::namespaced_with(self.client.clone(), &self.namespace, &resource),
            false => Api::all_with(self.client.clone(), &resource),
        }
    }

    /// Server-side apply. It gives the API server's message if that refuses.
    pub fn apply(&self, object: &Value) -> Result<(), String> {
        let (api, name) = (self.api(kind_of(object)), name_of(object));
        let applied = RUNTIME.block_on(api.patch(&name, &PatchParams::apply("test").force(), &Patch::Apply(object)));
        applied.map(drop).map_err(|error| match error {
            kube::Error::Api(status) => status.message,
            other => other.to_string(),
        })
    }

    /// Puts an object in the shared cluster's etcd, with its UID and status and past all validation.
    pub fn store(&self, object: &Value) {
        let (name, metadata) = (name_of(object), &object["metadata"]);
        let collection = match object["kind"].as_str() {
            Some("ConfigMap") => "configmaps".to_owned(),
            _ => format!("aws.settle.dev/{}", kind_of(object).plural()),
        };
        let namespace = metadata["namespace"].as_str().map(|namespace| format!("{namespace}/")).unwrap_or_default();
        control("POST", "/cluster/etcd", json!({"key": format!("{collection}/{namespace}{name}"), "object": object}));
    }

    pub fn get(&self, kind: Kind, name: &str) -> Option<Value> {
        RUNTIME.block_on(self.api(kind).get_opt(name)).unwrap().map(|object| typed(kind, object))
    }

    pub fn delete(&self, kind: Kind, name: &str) {
        RUNTIME.block_on(self.api(kind).delete(name, &Default::default())).unwrap();
    }

    /// Every object of Settle's in the namespace.
    pub fn objects(&self) -> Vec<Value> {
        let of_kind = |kind: Kind| {
            RUNTIME
                .block_on(self.api(kind).list(&ListParams::default()))
                .unwrap()
                .into_iter()
                .map(move |object| typed(kind, object))
        };
        Kind::ALL.into_iter().filter(|kind| kind.is_namespaced()).flat_map(of_kind).collect()
    }

    pub fn events(&self) -> Vec<Value> {
        let api = Api::<k8s_openapi::api::events::v1::Event>::namespaced(self.client.clone(), &self.namespace);
        RUNTIME.block_on(api.list(&ListParams::default())).unwrap().into_iter().map(|event| json!(event)).collect()
    }

    /// Whether RBAC lets a user make a request, given as the resource attributes of a SubjectAccessReview.
    pub fn allows(&self, user: &str, request: Value) -> bool {
        let api = Api::<k8s_openapi::api::authorization::v1::SubjectAccessReview>::all(self.client.clone());
        let review = serde_json::from_value(json!({"spec": {"user": user, "resourceAttributes": request}})).unwrap();
        RUNTIME.block_on(api.create(&Default::default(), &review)).unwrap().status.unwrap().allowed
    }

    pub fn history(&self) -> Vec<Value> {
        self.history.lock().unwrap().clone()
    }

    /// Every status that one object has had so far.
    pub fn statuses(&self, kind: Kind, name: &str) -> Vec<Value> {
        let is_it = |object: &Value| kind_of(object) == kind && object["metadata"]["name"] == name;
        self.history().into_iter().filter(is_it).map(|object| object["status"].clone()).collect()
    }

    pub fn try_kubectl(&self, arguments: &[&str]) -> Output {
        let cache = format!("{}.cache", self.kubeconfig);
        Command::new("kubectl")
            .args(["--kubeconfig", &self.kubeconfig, "--cache-dir", &cache, "-n", &self.namespace])
            .args(arguments)
            .output()
            .unwrap()
    }

    #[track_caller]
    pub fn kubectl(&self, arguments: &[&str]) -> String {
        let output = self.try_kubectl(arguments);
        assert!(output.status.success(), "kubectl {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

fn typed(kind: Kind, object: DynamicObject) -> Value {
    let mut object = json!(object);
    object["kind"] = json!(kind);
    object["metadata"]["managedFields"].take();
    object
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.recorders.iter().for_each(JoinHandle::abort);
        if let Some(path) = &self.private {
            control("DELETE", path, Value::Null);
        }
    }
}
