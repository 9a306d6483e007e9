use std::{sync::Arc, time::Duration};

use k8s_openapi::api::core::v1::Namespace;
use kube::{
    Api, Client,
    api::{ApiResource, GroupVersionKind, ListParams, Patch, PatchParams},
};
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::{Object, ObjectKey, Raw, Store};
use crate::api::{GROUP, Kind, Status, VERSION};

pub(super) const MANAGER: &str = "settle";
/// The client has no deadline of its own.
const DEADLINE: Duration = Duration::from_secs(15);

pub struct Cluster {
    pub store: Arc<Store>,
    pub(super) client: Client,
    /// The namespaces to watch; none means all.
    pub(super) namespaces: Vec<String>,
    wakes: Mutex<Option<UnboundedSender<ObjectKey>>>,
}

impl Cluster {
    pub fn new(client: Client, namespaces: Vec<String>, store: Arc<Store>) -> Self {
        Self { store, client, namespaces, wakes: Mutex::default() }
    }

    /// From now on, each object that should be looked at. A standby never asks, so nothing piles up for it.
    pub fn subscribe(&self) -> UnboundedReceiver<ObjectKey> {
        let (sender, receiver) = unbounded_channel();
        *self.wakes.lock() = Some(sender);
        receiver
    }

    /// Lists each kind once, to find out whether it is installed and may be read.
    pub async fn probe(&self) -> Result<(), (Kind, kube::Error)> {
        for (kind, namespace) in self.scopes() {
            let listed = within_deadline(self.api(kind, namespace).list(&ListParams::default().limit(1))).await;
            listed.map_err(|error| (kind, error))?;
        }
        Ok(())
    }

    /// Fills the store once. Accounts and namespace labels that the caller may not read are left out.
    pub async fn read_once(&self) -> Result<(), (Kind, kube::Error)> {
        for (kind, namespace) in self.scopes() {
            match within_deadline(self.api(kind, namespace).list(&ListParams::default())).await {
                Ok(listed) => listed.into_iter().for_each(|raw| drop(self.store.put(Arc::new(Object::new(kind, raw))))),
                Err(kube::Error::Api(status)) if status.code == 403 && !kind.is_namespaced() => {}
                Err(error) => return Err((kind, error)),
            }
        }
        for name in &self.namespaces {
            if let Ok(namespace) = within_deadline(Api::<Namespace>::all(self.client.clone()).get_metadata(name)).await
            {
                self.store.set_namespace_labels(name, Some(namespace.metadata.labels.unwrap_or_default()));
            }
        }
        Ok(())
    }

    /// Replaces the status, unless the object has changed since it was read.
    pub async fn write_status(&self, object: &Object, status: &Status) -> kube::Result<Arc<Object>> {
        let operations = json!([
            {"op": "replace", "path": "/metadata/resourceVersion", "value": object.resource_version},
            {"op": "add", "path": "/status", "value": status},
        ]);
        let patch = Patch::<()>::Json(serde_json::from_value(operations).map_err(kube::Error::SerdeError)?);
        let api = self.api(object.key.kind, &object.key.namespace);
        Ok(self.remember(object, within_deadline(api.patch_status(&object.key.name, &patch_params(), &patch)).await?))
    }

    /// Replaces the finalizers, unless the object has changed since it was read.
    pub async fn write_finalizers(&self, object: &Object, finalizers: &[String]) -> kube::Result<Arc<Object>> {
        let patch =
            Patch::Merge(json!({"metadata": {"resourceVersion": object.resource_version, "finalizers": finalizers}}));
        let api = self.api(object.key.kind, &object.key.namespace);
        Ok(self.remember(object, within_deadline(api.patch(&object.key.name, &patch_params(), &patch)).await?))
    }

    /// Puts the answer to a write in the cache, so that the next reconcile need not wait for the watch.
    fn remember(&self, before: &Object, after: Raw) -> Arc<Object> {
        let object = Arc::new(Object::new(before.key.kind, after));
        self.wake(self.store.put_written(object.clone()));
        object
    }

    pub(super) fn wake(&self, keys: Vec<ObjectKey>) {
        if let Some(wakes) = self.wakes.lock().as_ref() {
            // The receiver goes away only at shutdown.
            keys.into_iter().for_each(|key| drop(wakes.send(key)));
        }
    }

    /// Each kind with each namespace in which it is watched, where `""` is the whole cluster.
    pub(super) fn scopes(&self) -> Vec<(Kind, &str)> {
        let of_kind = |kind: Kind| match kind.is_namespaced() && !self.namespaces.is_empty() {
            true => self.namespaces.iter().map(|namespace| (kind, namespace.as_str())).collect(),
            false => vec![(kind, "")],
        };
        Kind::ALL.into_iter().flat_map(of_kind).collect()
    }

    pub(super) fn api(&self, kind: Kind, namespace: &str) -> Api<Raw> {
        let resource =
            ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(GROUP, VERSION, kind.name()), kind.plural());
        match namespace {
            "" => Api::all_with(self.client.clone(), &resource),
            _ => Api::namespaced_with(self.client.clone(), namespace, &resource),
        }
    }
}

fn patch_params() -> PatchParams {
    PatchParams { field_manager: Some(MANAGER.into()), ..PatchParams::default() }
}

pub(super) async fn within_deadline<T>(request: impl Future<Output = kube::Result<T>>) -> kube::Result<T> {
    tokio::time::timeout(DEADLINE, request).await.unwrap_or_else(|elapsed| Err(kube::Error::Service(elapsed.into())))
}
