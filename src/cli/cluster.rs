//! What the commands learn from a cluster with `--context`, and about namespaces from their files.

use std::{collections::BTreeSet, sync::Arc};

use anyhow::Context;
use kube::config::KubeConfigOptions;
use serde_json::Value;

use super::{connect::explain_list_failure, manifests::Files};
use crate::{
    api::{Kind, Namespaces, baseline},
    cluster::{Cluster, Connection, Object, ObjectKey, Store},
};

const WITHOUT_BASELINES: &str = "The cluster's Baselines may not be listed, so only those in the files count.";
const WITHOUT_OTHERS: &str = "Objects in some other namespaces may not be listed, so they count as missing.";

pub async fn connect(context: &str) -> anyhow::Result<Connection> {
    let options = KubeConfigOptions { context: Some(context.to_owned()), ..KubeConfigOptions::default() };
    let connection = async { anyhow::Ok(Connection::to(kube::Config::from_kubeconfig(&options).await?)?) };
    connection.await.with_context(|| format!("cannot use the context {context:?}"))
}

/// The namespace of objects that name none.
pub fn default_namespace(given: Option<String>, connection: Option<&Connection>) -> String {
    given
        .or(connection.map(|connection| connection.client().default_namespace().to_owned()))
        .unwrap_or("default".into())
}

/// Labels in the files are applied over those in the cluster.
pub fn apply_labels(files: &Files, store: &Store) {
    for (name, labels) in &files.namespaces {
        let mut all = store.namespace_labels(name).unwrap_or_default();
        all.extend(labels.clone());
        store.set_namespace_labels(name, Some(all));
    }
}

impl Files {
    pub fn namespaces_in_use(&self) -> BTreeSet<&str> {
        self.manifests.iter().map(|manifest| manifest.key.namespace.as_str()).filter(|name| !name.is_empty()).collect()
    }

    /// The Baselines in the store that select a namespace of these objects.
    pub fn baselines_in(&self, store: &Store) -> Vec<Arc<Object>> {
        let mut baselines = store.within(baseline::KIND, "", |baseline| baseline.deleted.is_none());
        baselines.retain(|baseline| {
            let scope: Namespaces = baseline.readable_spec();
            self.namespaces_in_use().into_iter().any(|name| store.selects(&scope, name) == Some(true))
        });
        baselines
    }
}

/// Reads a cluster into the store, and gathers notes on what the caller may not read.
pub struct Reader {
    cluster: Cluster,
    pub notes: BTreeSet<&'static str>,
}

impl Reader {
    pub fn new(connection: Connection, store: &Arc<Store>) -> Self {
        Self { cluster: Cluster::new(connection, Vec::new(), store.clone()), notes: BTreeSet::new() }
    }

    /// The Baselines, and the labels by which they select the files' namespaces.
    pub async fn read_baselines(&mut self, files: &Files) -> anyhow::Result<()> {
        if !self.read_if_allowed(baseline::KIND, "").await? {
            self.notes.insert(WITHOUT_BASELINES);
        }
        for name in files.namespaces_in_use() {
            self.cluster.read_labels_once(name).await;
        }
        apply_labels(files, &self.cluster.store);
        Ok(())
    }

    /// Every object that has a bearing on those in the files.
    pub async fn read_all(&mut self, files: &Files) -> anyhow::Result<()> {
        self.read_baselines(files).await?;
        self.read_if_allowed(Kind::AwsAccount, "").await?;
        let (store, own) = (self.cluster.store.clone(), files.namespaces_in_use());
        for (kind, namespace) in own.iter().flat_map(|name| namespaced_kinds().map(move |kind| (kind, name))) {
            self.cluster.read_once(kind, namespace).await.map_err(|error| explain_list_failure((kind, error)))?;
        }

        // What a Baseline or a shared target does depends on objects anywhere.
        let mut specs: Vec<_> =
            files.manifests.iter().map(|manifest| (manifest.key.clone(), manifest.spec.clone())).collect();
        let live = files.manifests.iter().filter_map(|manifest| store.get(&manifest.key));
        specs.extend(live.map(|object| (object.key.clone(), object.readable_spec())));
        let reaches_far = specs.iter().any(|(key, spec)| key.kind == baseline::KIND || !spec["sharedWith"].is_null());
        if !reaches_far || !self.read_namespace("").await? {
            specs.extend(files.baselines_in(&store).iter().map(|object| (object.key.clone(), object.readable_spec())));
            let named: BTreeSet<_> =
                specs.into_iter().flat_map(|(key, spec)| referred_namespaces(&key, spec)).collect();
            for name in named.iter().filter(|name| !name.is_empty() && !own.contains(name.as_str())) {
                self.read_namespace(name).await?;
            }
        }
        let others: BTreeSet<_> = store.all().iter().map(|object| object.key.namespace.clone()).collect();
        for name in others.iter().filter(|name| !name.is_empty() && !own.contains(name.as_str())) {
            self.cluster.read_labels_once(name).await;
        }
        apply_labels(files, &store);
        Ok(())
    }

    async fn read_namespace(&mut self, namespace: &str) -> anyhow::Result<bool> {
        for kind in namespaced_kinds() {
            if !self.read_if_allowed(kind, namespace).await? {
                self.notes.insert(WITHOUT_OTHERS);
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn read_if_allowed(&self, kind: Kind, namespace: &str) -> anyhow::Result<bool> {
        match self.cluster.read_once(kind, namespace).await {
            Err(kube::Error::Api(status)) if status.code == 403 => Ok(false),
            result => result.map(|()| true).map_err(|error| explain_list_failure((kind, error))),
        }
    }
}

fn namespaced_kinds() -> impl Iterator<Item = Kind> {
    Kind::ALL.into_iter().filter(|kind| kind.is_namespaced())
}

fn referred_namespaces(key: &ObjectKey, mut spec: Value) -> Vec<String> {
    let mut found = Vec::new();
    for field in key.kind.references() {
        found.extend(
            field.parents(&mut spec).into_iter().filter_map(|parent| Some(key.referent_in(field, parent)?.namespace)),
        );
    }
    found
}
