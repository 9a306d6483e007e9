//! What every reconcile shares: the options, the cache and the AWS sessions.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use jiff::Timestamp;
use parking_lot::Mutex;

use super::expected::Expected;
use crate::{
    api::{Namespaces, Tags},
    aws::Sessions,
    cluster::Store,
    plan::{Halt, Window},
};

pub struct Options {
    pub cluster_name: String,
    pub window: Window,
    pub resync: Duration,
    pub default_tags: Tags,
    pub allow_adoption: bool,
    pub require_account_ref: bool,
    /// The namespaces that this installation serves; none means all.
    pub namespaces: Vec<String>,
}

pub struct Context {
    pub options: Options,
    pub store: Arc<Store>,
    pub sessions: Arc<Sessions>,
    pub expected: Expected,
    pub clock: Arc<dyn Fn() -> Timestamp + Send + Sync>,
    /// The resources that a reconcile is working on.
    busy: Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>,
    /// By ARN, when this controller deleted a resource. Reads may still show it, to a new object of the same name too.
    deleted: Mutex<HashMap<String, Timestamp>>,
}

impl Context {
    pub fn new(options: Options, store: Arc<Store>, sessions: Arc<Sessions>) -> Self {
        Self {
            options,
            store,
            sessions,
            expected: Expected::default(),
            clock: Arc::new(Timestamp::now),
            busy: Mutex::default(),
            deleted: Mutex::default(),
        }
    }

    /// Whether the installation serves all namespaces, or one of these.
    pub fn serves_any(&self, scope: &Namespaces) -> bool {
        let served = &self.options.namespaces;
        served.is_empty() || served.iter().any(|namespace| self.store.selects(scope, namespace) == Some(true))
    }

    pub fn note_deleted(&self, arn: String, now: Timestamp) {
        let mut deleted = self.deleted.lock();
        deleted.retain(|_, then| self.options.window.covers(*then, now));
        deleted.insert(arn, now);
    }

    /// When the resource was deleted, if reads may be older than that.
    pub fn recently_deleted(&self, arn: &str, now: Timestamp) -> Option<Timestamp> {
        let deleted = self.deleted.lock().get(arn).copied().filter(|then| self.options.window.covers(*then, now));
        deleted.or_else(|| self.expected.is_deleted(arn).then_some(now))
    }

    /// Two objects may name the same resource. They then take turns, so that it has one writer. Its owner is next in
    /// line at once, and any other comes back later, so that no number of them can keep the owner from it.
    pub async fn lock_resource(&self, resource: String, is_owner: bool) -> Result<ResourceLock, Halt> {
        let lock = {
            let mut busy = self.busy.lock();
            busy.retain(|_, lock| lock.strong_count() > 0);
            let lock = busy.get(&resource).and_then(Weak::upgrade).unwrap_or_default();
            busy.insert(resource, Arc::downgrade(&lock));
            lock
        };
        if is_owner { Ok(lock.lock_owned().await) } else { lock.try_lock_owned().map_err(|_| Halt::Again) }
    }
}

pub type ResourceLock = tokio::sync::OwnedMutexGuard<()>;
