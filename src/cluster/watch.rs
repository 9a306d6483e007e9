//! Keeps the store up to date, and tracks which namespaces can be read.

use std::{collections::HashSet, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures::FutureExt;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Namespace;
use kube::{Api, ResourceExt, core::PartialObjectMeta};
use tokio::time::{Instant, sleep};

use super::{
    Cluster, Object, ObjectKey,
    client::{Listing, api},
    list_watch::{GRACE, Update, list_and_watch},
};
use crate::{api::Kind, telemetry::metrics::METRICS};

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// With a watch's timeout and the grace, this stays under a minute.
const LONGEST_BACKOFF: Duration = Duration::from_secs(15);

impl Cluster {
    /// Starts the watches. It returns when each kind has been listed once, in every namespace that can be read.
    pub async fn watch(self: &Arc<Self>) {
        let cluster = self.clone();
        tokio::spawn(async move { cluster.supervise("namespaces", "", || cluster.watch_namespaces()).await });
        for (kind, namespace) in self.scopes() {
            let (cluster, namespace) = (self.clone(), namespace.to_owned());
            tokio::spawn(async move {
                cluster.supervise(kind.plural(), &namespace, || cluster.watch_kind(kind, &namespace)).await
            });
        }
        drop(self.listings.subscribe().wait_for(|listings| listings.len() == self.scopes().len()).await);
    }

    /// Whether no kind has failed to be listed there. An object cannot be reconciled without those that use it.
    pub fn can_read(&self, namespace: &str) -> bool {
        let listings = self.listings.borrow();
        Kind::ALL.into_iter().all(|kind| listings.get(&(kind, namespace.to_owned())) != Some(&Listing::Failed))
    }

    /// Whether the first lists are done, and the API server has been heard from since the last watch should have ended.
    pub fn is_in_contact(&self) -> bool {
        self.listings.borrow().len() == self.scopes().len()
            && self.last_contact.lock().elapsed() < (self.watch_timeout + GRACE) * 2
    }

    /// Starts the watch again whenever it ends, even by a defect.
    async fn supervise<W>(&self, resource: &str, namespace: &str, watch: impl Fn() -> W)
    where
        W: Future<Output = kube::Result<()>>,
    {
        METRICS.last_contact.with_label_values(&[resource, namespace]).set(0);
        let mut backoff = FIRST_BACKOFF;
        loop {
            let began = Instant::now();
            match AssertUnwindSafe(watch()).catch_unwind().await {
                Ok(Ok(())) => tracing::debug!(resource, namespace, "listing again"),
                Ok(Err(error)) => tracing::warn!(resource, namespace, %error, "cannot watch; listing again"),
                Err(_) => tracing::error!(resource, namespace, "the watch ran into a defect; listing again"),
            }
            if began.elapsed() > self.watch_timeout {
                backoff = FIRST_BACKOFF;
            }
            sleep(backoff.mul_f64(0.5 + fastrand::f64() / 2.0)).await;
            backoff = LONGEST_BACKOFF.min(backoff * 2);
        }
    }

    fn note_contact(&self, resource: &str, namespace: &str) {
        *self.last_contact.lock() = Instant::now();
        METRICS.last_contact.with_label_values(&[resource, namespace]).set(Timestamp::now().as_second());
    }

    async fn watch_kind(&self, kind: Kind, namespace: &str) -> kube::Result<()> {
        let (mut present, mut was_listed) = (HashSet::new(), false);
        let on_update = |update| {
            let triggered = match update {
                Update::Listed(raw) => {
                    let object = Object::new(kind, raw);
                    present.insert(object.key.clone());
                    return self.wake(self.store.put(Arc::new(object)));
                }
                Update::ListEnded => {
                    let triggered = self.forget_all_but(kind, namespace, &std::mem::take(&mut present));
                    was_listed = true;
                    self.note_listing(kind, namespace, Listing::Succeeded);
                    triggered
                }
                Update::Applied(raw) => {
                    let object = Arc::new(Object::new(kind, raw));
                    self.wake_after(&object, self.store.put_watched(object.clone()));
                    Vec::new()
                }
                Update::Deleted(raw) => self.store.remove(&Object::new(kind, raw).key),
                Update::Heartbeat => Vec::new(),
            };
            self.note_contact(kind.plural(), namespace);
            self.wake(triggered);
        };
        let api = |client| api(client, kind, namespace);
        let result = list_and_watch(&self.connection, api, self.watch_timeout, on_update).await;
        if !was_listed
            && let Err(error) = &result
            && self.is_left_out(kind, error).await
        {
            self.wake(self.forget_all_but(kind, namespace, &HashSet::new()));
            self.note_listing(kind, namespace, Listing::Succeeded);
            self.note_contact(kind.plural(), namespace);
            return Ok(());
        }
        if !was_listed && result.as_ref().is_err_and(|error| self.fails_alone(kind, namespace, error)) {
            // The namespace's objects stay in the store, where they go on holding what they use.
            self.note_listing(kind, namespace, Listing::Failed);
        }
        result
    }

    /// Whether the other namespaces should go on without this one, whose list has failed.
    fn fails_alone(&self, kind: Kind, namespace: &str, error: &kube::Error) -> bool {
        let is_refused = matches!(error, kube::Error::Api(status) if status.code == 403);
        // Another error may pass, and the objects there may be what holds a deletion elsewhere, so it gets some time.
        let holds_up_the_start = !self.listings.borrow().contains_key(&(kind, namespace.to_owned()))
            && self.started.elapsed() > self.watch_timeout;
        !namespace.is_empty() && (is_refused || holds_up_the_start)
    }

    fn note_listing(&self, kind: Kind, namespace: &str, listing: Listing) {
        let could_read = self.can_read(namespace);
        self.listings.send_modify(|listings| _ = listings.insert((kind, namespace.to_owned()), listing));
        if !could_read && self.can_read(namespace) {
            tracing::info!(namespace, "the namespace can be read, and is served");
            let objects = self.store.filter(|object| object.key.namespace == namespace);
            self.wake(objects.iter().map(|object| object.key.clone()).collect());
        }
    }

    fn forget_all_but(&self, kind: Kind, namespace: &str, present: &HashSet<ObjectKey>) -> Vec<ObjectKey> {
        let is_gone = |key: &ObjectKey| {
            key.kind == kind && (namespace.is_empty() || key.namespace == namespace) && !present.contains(key)
        };
        let gone = self.store.filter(|object| is_gone(&object.key));
        gone.iter().flat_map(|object| self.store.remove(&object.key)).collect()
    }

    /// Only what has a `namespaceSelector` needs these, so nothing else waits for them.
    async fn watch_namespaces(&self) -> kube::Result<()> {
        let mut present = HashSet::new();
        let on_update = |update: Update<PartialObjectMeta<Namespace>>| {
            match update {
                Update::Applied(namespace) => {
                    self.wake(self.store.set_namespace_labels(&namespace.name_any(), Some(namespace.labels().clone())))
                }
                Update::Listed(namespace) => {
                    present.insert(namespace.name_any());
                    let is_known = self.store.namespace_labels(&namespace.name_any()).is_some();
                    let mut triggered =
                        self.store.set_namespace_labels(&namespace.name_any(), Some(namespace.labels().clone()));
                    // An object in there that found the labels unknown is already on a retry timer. Others are not.
                    triggered.retain(|key| is_known || key.namespace != namespace.name_any());
                    self.wake(triggered);
                }
                Update::Deleted(namespace) => drop(self.store.set_namespace_labels(&namespace.name_any(), None)),
                Update::ListEnded => self.store.retain_namespaces(&std::mem::take(&mut present)),
                Update::Heartbeat => {}
            }
            self.note_contact("namespaces", "");
        };
        list_and_watch(&self.connection, Api::all, self.watch_timeout, on_update).await
    }
}
