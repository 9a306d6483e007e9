//! Keeps the store up to date.

use std::{collections::HashSet, pin::pin, sync::Arc};

use futures::StreamExt;
use k8s_openapi::api::core::v1::Namespace;
use kube::{
    Api, ResourceExt,
    core::PartialObjectMeta,
    runtime::{
        WatchStreamExt,
        watcher::{Config, Event, watcher},
    },
};
use tokio::sync::oneshot;

use super::{Cluster, Object, ObjectKey};
use crate::api::{Kind, Purpose};

/// Small pages keep a list's memory flat.
const PAGE_SIZE: u32 = 100;

impl Cluster {
    /// Starts the watches, and returns when every kind has been listed once.
    pub async fn watch(self: &Arc<Self>) {
        tokio::spawn(self.clone().watch_namespaces());
        let mut lists = Vec::new();
        for (kind, scope) in self.scopes() {
            let (listed, list) = oneshot::channel();
            tokio::spawn(self.clone().watch_kind(kind, scope.to_owned(), listed));
            lists.push(list);
        }
        futures::future::join_all(lists).await;
    }

    async fn watch_kind(self: Arc<Self>, kind: Kind, scope: String, listed: oneshot::Sender<()>) {
        let mut first_list = Some(listed);
        let mut present: HashSet<ObjectKey> = HashSet::new();
        let mut events =
            pin!(watcher(self.api(kind, &scope), Config::default().page_size(PAGE_SIZE)).default_backoff());
        while let Some(event) = events.next().await {
            let triggered = match event {
                Ok(Event::Apply(raw)) => self.store.put_watched(Arc::new(Object::new(kind, raw))),
                Ok(Event::Delete(raw)) => self.store.remove(&Object::new(kind, raw).key),
                Ok(Event::Init) => {
                    present.clear();
                    continue;
                }
                Ok(Event::InitApply(raw)) => {
                    let object = Object::new(kind, raw);
                    present.insert(object.key.clone());
                    self.store.put(Arc::new(object))
                }
                Ok(Event::InitDone) => {
                    first_list.take().map(|listed| listed.send(()));
                    self.forget_all_but(kind, &scope, &std::mem::take(&mut present))
                }
                Err(error) => {
                    report(kind.plural(), &error);
                    continue;
                }
            };
            self.wake(triggered);
        }
    }

    fn forget_all_but(&self, kind: Kind, scope: &str, present: &HashSet<ObjectKey>) -> Vec<ObjectKey> {
        let is_gone = |key: &ObjectKey| {
            key.kind == kind && (scope.is_empty() || key.namespace == scope) && !present.contains(key)
        };
        let gone = self.store.all().into_iter().filter(|object| is_gone(&object.key));
        gone.flat_map(|object| self.store.remove(&object.key)).collect()
    }

    /// Only an AwsAccount's `namespaceSelector` needs these, so nothing else waits for them.
    async fn watch_namespaces(self: Arc<Self>) {
        let namespaces = Api::<PartialObjectMeta<Namespace>>::all(self.client.clone());
        let mut events = pin!(watcher(namespaces, Config::default().page_size(PAGE_SIZE)).default_backoff());
        while let Some(event) = events.next().await {
            match event {
                Ok(Event::Apply(namespace)) => {
                    self.wake(self.store.set_namespace_labels(&namespace.name_any(), Some(namespace.labels().clone())))
                }
                Ok(Event::InitApply(namespace)) => {
                    let is_known = self.store.namespace_labels(&namespace.name_any()).is_some();
                    let mut triggered =
                        self.store.set_namespace_labels(&namespace.name_any(), Some(namespace.labels().clone()));
                    // Objects that met unknown labels retry unasked. An account that was passed over does not.
                    triggered.retain(|key| is_known || key.kind == Purpose::Account.target());
                    self.wake(triggered);
                }
                Ok(Event::Delete(namespace)) => drop(self.store.set_namespace_labels(&namespace.name_any(), None)),
                Ok(Event::Init | Event::InitDone) => {}
                Err(error) => report("namespaces", &error),
            }
        }
    }
}

fn report(resource: &str, error: &kube::runtime::watcher::Error) {
    match error {
        // An expired resourceVersion only means that the watch lists again.
        kube::runtime::watcher::Error::WatchError(status) if status.code == 410 => {
            tracing::debug!(resource, "listing again")
        }
        _ => tracing::warn!(resource, %error, "cannot watch; trying again"),
    }
}
