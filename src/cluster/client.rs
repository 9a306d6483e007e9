use std::{collections::BTreeMap, sync::Arc, time::Duration};

use k8s_openapi::api::core::v1::Namespace;
use kube::{
    Api, Client,
    api::{ApiResource, GroupVersionKind, ListParams, Patch, PatchParams},
};
use parking_lot::Mutex;
use serde_json::json;
use tokio::{
    sync::{
        mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
        watch,
    },
    time::Instant,
};

use super::{Connection, Object, ObjectKey, Raw, Store};
use crate::api::{GROUP, Kind, Status, Tags, VERSION};

pub(super) const MANAGER: &str = "settle";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Listing {
    Succeeded,
    Failed,
}

/// An object that should be looked at.
pub struct Wake {
    pub key: ObjectKey,
    /// The object whose change is the cause, if that is another one and still exists.
    pub cause: Option<Arc<Object>>,
}

pub struct Cluster {
    pub store: Arc<Store>,
    /// After how long the API server is asked to end each watch. One that it does not end is dead.
    pub watch_timeout: Duration,
    pub(super) connection: Arc<Connection>,
    /// The namespaces to watch; none means all.
    pub(super) namespaces: Vec<String>,
    /// How listing went, for each of the scopes where that is known.
    pub(super) listings: watch::Sender<BTreeMap<(Kind, String), Listing>>,
    pub(super) started: Instant,
    pub(super) last_contact: Mutex<Instant>,
    wakes: Mutex<Option<UnboundedSender<Wake>>>,
}

impl Cluster {
    pub fn new(connection: Connection, namespaces: Vec<String>, store: Arc<Store>) -> Self {
        Self {
            store,
            watch_timeout: Duration::from_secs(30),
            connection: Arc::new(connection),
            namespaces,
            listings: watch::Sender::default(),
            started: Instant::now(),
            last_contact: Mutex::new(Instant::now()),
            wakes: Mutex::default(),
        }
    }

    /// From now on, each object that should be looked at. A standby never asks, so nothing piles up for it.
    pub fn subscribe(&self) -> UnboundedReceiver<Wake> {
        let (sender, receiver) = unbounded_channel();
        *self.wakes.lock() = Some(sender);
        receiver
    }

    /// Lists each kind once, to find out whether it is installed and may be read. A served namespace fails alone.
    pub async fn probe(&self) -> Result<(), (Kind, kube::Error)> {
        for (kind, namespace) in self.scopes() {
            let listed = self.connection.call(self.api(kind, namespace).list(&ListParams::default().limit(1))).await;
            match listed {
                Ok(_) => {}
                Err(error) if self.is_left_out(kind, &error).await => {}
                // A namespace that is missing gives an empty list, so 404 means that the CRD is missing.
                Err(kube::Error::Api(status)) if !namespace.is_empty() && status.code != 404 => {}
                Err(error) => return Err((kind, error)),
            }
        }
        Ok(())
    }

    /// Whether a list has failed because the cluster lacks a CRD that it need not have. RBAC answers before the path
    /// is looked up, so only discovery can tell.
    pub(super) async fn is_left_out(&self, kind: Kind, error: &kube::Error) -> bool {
        if !kind.info().is_optional || !matches!(error, kube::Error::Api(status) if matches!(status.code, 403 | 404)) {
            return false;
        }
        let (client, version) = (self.connection.client(), format!("{GROUP}/{VERSION}"));
        let served = self.connection.call(client.list_api_group_resources(&version)).await;
        served.is_ok_and(|served| served.resources.iter().all(|resource| resource.name != kind.plural()))
    }

    /// Puts the objects of a kind in the store once, from a namespace or with `""` from the whole cluster.
    pub async fn read_once(&self, kind: Kind, namespace: &str) -> kube::Result<()> {
        match self.connection.call(self.api(kind, namespace).list(&ListParams::default())).await {
            Ok(listed) => listed.into_iter().for_each(|raw| drop(self.store.put(Arc::new(Object::new(kind, raw))))),
            Err(error) if self.is_left_out(kind, &error).await => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// A namespace's labels, if the caller may read them.
    pub async fn read_labels(&self, name: &str) -> Option<Tags> {
        let api = Api::<Namespace>::all(self.connection.client());
        Some(self.connection.call(api.get_metadata(name)).await.ok()?.metadata.labels.unwrap_or_default())
    }

    /// Replaces the status, unless the object has changed since it was read.
    pub async fn write_status(&self, object: &Object, status: &Status) -> kube::Result<Arc<Object>> {
        let operations = json!([
            {"op": "replace", "path": "/metadata/resourceVersion", "value": object.resource_version},
            {"op": "add", "path": "/status", "value": status},
        ]);
        let patch = Patch::<()>::Json(serde_json::from_value(operations).map_err(kube::Error::SerdeError)?);
        let api = self.api(object.key.kind, &object.key.namespace);
        Ok(self
            .remember(object, self.connection.call(api.patch_status(&object.key.name, &patch_params(), &patch)).await?))
    }

    /// Replaces the finalizers, unless the object has changed since it was read.
    pub async fn write_finalizers(&self, object: &Object, finalizers: &[String]) -> kube::Result<Arc<Object>> {
        let patch =
            Patch::Merge(json!({"metadata": {"resourceVersion": object.resource_version, "finalizers": finalizers}}));
        let api = self.api(object.key.kind, &object.key.namespace);
        Ok(self.remember(object, self.connection.call(api.patch(&object.key.name, &patch_params(), &patch)).await?))
    }

    /// Puts the answer to a write in the cache, so that the next reconcile need not wait for the watch.
    fn remember(&self, before: &Object, after: Raw) -> Arc<Object> {
        let object = Arc::new(Object::new(before.key.kind, after));
        self.wake_after(&object, self.store.put_written(object.clone()));
        object
    }

    pub(super) fn wake(&self, keys: Vec<ObjectKey>) {
        self.send(keys.into_iter().map(|key| Wake { key, cause: None }));
    }

    pub(super) fn wake_after(&self, changed: &Arc<Object>, keys: Vec<ObjectKey>) {
        self.send(keys.into_iter().map(|key| Wake { cause: (key != changed.key).then(|| changed.clone()), key }));
    }

    fn send(&self, wakes: impl Iterator<Item = Wake>) {
        if let Some(sender) = self.wakes.lock().as_ref() {
            // The receiver goes away only at shutdown.
            wakes.for_each(|wake| drop(sender.send(wake)));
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

    fn api(&self, kind: Kind, namespace: &str) -> Api<Raw> {
        api(self.connection.client(), kind, namespace)
    }
}

pub(super) fn api(client: Client, kind: Kind, namespace: &str) -> Api<Raw> {
    let resource =
        ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(GROUP, VERSION, kind.name()), kind.plural());
    match namespace {
        "" => Api::all_with(client, &resource),
        _ => Api::namespaced_with(client, namespace, &resource),
    }
}

fn patch_params() -> PatchParams {
    PatchParams { field_manager: Some(MANAGER.into()), ..PatchParams::default() }
}
