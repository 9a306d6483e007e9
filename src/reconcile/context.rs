//! What every reconcile shares: the options, the cache and the AWS sessions.

use std::{collections::HashSet, sync::Arc, time::Duration};

use parking_lot::Mutex;

use crate::{
    api::Tags,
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
    pub sessions: Sessions,
    /// The resources that a reconcile is working on.
    busy: Mutex<HashSet<String>>,
}

impl Context {
    pub fn new(options: Options, store: Arc<Store>, sessions: Sessions) -> Self {
        Self { options, store, sessions, busy: Mutex::default() }
    }

    /// Two objects may name the same resource. They then take turns, so that it has one writer.
    pub fn lock_resource(&self, resource: String) -> Result<ResourceLock<'_>, Halt> {
        let is_free = self.busy.lock().insert(resource.clone());
        is_free.then(|| ResourceLock(self, resource)).ok_or(Halt::Again)
    }
}

pub struct ResourceLock<'a>(&'a Context, String);

impl Drop for ResourceLock<'_> {
    fn drop(&mut self) {
        self.0.busy.lock().remove(&self.1);
    }
}
