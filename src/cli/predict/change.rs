//! What a change consists of: the files, what they were before, and the cluster that they go to.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::{
    api::Tags,
    cli::manifests::{Files, Manifest, Schemas},
    cluster::{Object, Store},
    plan::Reader,
};

/// The labels of each namespace.
pub type Labels = BTreeMap<String, Tags>;

/// What a cluster has.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub objects: Vec<Arc<Object>>,
    pub labels: Labels,
}

impl Snapshot {
    /// Its objects, under these labels.
    pub(super) fn store(&self, labels: &Labels) -> Arc<Store> {
        let store = Store::assuming_selected();
        labels.iter().for_each(|(name, labels)| drop(store.set_namespace_labels(name, Some(labels.clone()))));
        self.objects.iter().for_each(|object| drop(store.put(object.clone())));
        Arc::new(store)
    }
}

pub struct Change<'a> {
    pub files: &'a Files,
    /// The manifests before the change. Whatever only they have is pruned.
    pub base: Option<&'a Files>,
    /// Without it, the objects are taken to be as applying the base has left them.
    pub cluster: Option<&'a Snapshot>,
    pub schemas: &'a Schemas,
    pub reader: Reader,
}

impl Change<'_> {
    /// Those that the API server would refuse count too, as the best guess at what it has.
    pub(super) fn base_manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.base.iter().flat_map(|base| base.manifests.iter().chain(&base.refused))
    }

    pub(super) fn pruned(&self) -> impl Iterator<Item = &Manifest> {
        self.base.iter().flat_map(|base| base.missing_from(self.files))
    }

    /// Pruning a Namespace deletes every object in it.
    pub fn pruned_namespaces(&self) -> BTreeSet<&str> {
        self.base.iter().flat_map(|base| base.namespaces_missing_from(self.files)).collect()
    }

    /// Whether anything says how the objects were before the change.
    pub(super) fn knows_the_past(&self) -> bool {
        self.base.is_some() || self.cluster.is_some()
    }

    /// Whether it may change objects that only the cluster has, even if the files hold none with a resource.
    pub fn reaches_into_cluster(&self) -> bool {
        self.cluster.is_some_and(|cluster| {
            !self.pruned_namespaces().is_empty()
                || !cluster.objects.is_empty() && self.labels_before() != self.labels_after()
                || cluster.objects.iter().any(|object| object.deleted.is_some())
        })
    }

    /// A Namespace's manifest sets its labels over those in the cluster.
    pub(super) fn labels_before(&self) -> Labels {
        let mut labels = self.cluster.map(|cluster| cluster.labels.clone()).unwrap_or_default();
        for (name, given) in self.base.iter().flat_map(|base| &base.namespaces) {
            labels.entry(name.clone()).or_default().extend(given.clone());
        }
        labels
    }

    pub(super) fn labels_after(&self) -> Labels {
        let mut labels = self.labels_before();
        for (name, given) in &self.files.namespaces {
            let earlier = self.base.and_then(|base| base.namespaces.get(name));
            let all = labels.entry(name.clone()).or_default();
            all.retain(|key, _| earlier.is_none_or(|earlier| !earlier.contains_key(key)));
            all.extend(given.clone());
        }
        labels
    }
}
