//! What the commands learn from a cluster with `--context`.

use std::{collections::BTreeSet, sync::Arc};

use anyhow::Context;
use kube::config::KubeConfigOptions;
use serde_json::Value;

use super::{
    connect::explain_list_failure,
    manifests::Files,
    predict::{Labels, Snapshot},
};
use crate::{
    api::{Kind, Namespaces, baseline},
    cluster::{Cluster, Connection, Object, ObjectKey, Store},
};

const WITHOUT_BASELINES: &str = "The cluster's Baselines may not be listed, so only those in the files count.";
const WITHOUT_OTHERS: &str = "Objects in some other namespaces may not be listed, so they count as missing.";
/// Beyond so many namespaces, one list of the whole cluster is quicker than one for each.
const MAX_SINGLE_NAMESPACES: usize = 20;

pub async fn connect_if_given(context: Option<&str>) -> anyhow::Result<Option<Connection>> {
    let Some(context) = context else { return Ok(None) };
    let options = KubeConfigOptions { context: Some(context.to_owned()), ..KubeConfigOptions::default() };
    let connection = async { anyhow::Ok(Connection::to(kube::Config::from_kubeconfig(&options).await?)?) };
    connection.await.map(Some).with_context(|| format!("cannot use the context {context:?}"))
}

/// The namespace of objects that name none.
pub fn default_namespace(given: Option<String>, connection: Option<&Connection>) -> String {
    given
        .or(connection.map(|connection| connection.client().default_namespace().to_owned()))
        .unwrap_or("default".into())
}

/// Reads a cluster into a store, and gathers notes on what the caller may not read.
pub struct Loader {
    cluster: Cluster,
    /// As the cluster has them. In the store, those of the files are applied over them.
    labels: Labels,
    pub notes: BTreeSet<&'static str>,
}

impl Loader {
    pub fn new(connection: Connection) -> Self {
        let cluster = Cluster::new(connection, Vec::new(), Arc::new(Store::assuming_selected()));
        Self { cluster, labels: Labels::new(), notes: BTreeSet::new() }
    }

    pub fn store(&self) -> Arc<Store> {
        self.cluster.store.clone()
    }

    /// The Baselines that select a namespace of these files.
    pub async fn read_baselines(&mut self, all: &[&Files]) -> anyhow::Result<Vec<Arc<Object>>> {
        if !self.read_if_allowed(baseline::KIND, "").await? {
            self.notes.insert(WITHOUT_BASELINES);
        }
        let (store, own) = (self.store(), namespaces_of(all));
        let labelled = all.iter().flat_map(|files| files.namespaces.keys()).map(String::as_str);
        for name in labelled.chain(own.iter().copied()).collect::<BTreeSet<_>>() {
            self.read_labels(name).await;
        }
        for (name, given) in all.iter().flat_map(|files| &files.namespaces) {
            let mut labels = store.namespace_labels(name).unwrap_or_default();
            labels.extend(given.clone());
            store.set_namespace_labels(name, Some(labels));
        }
        let mut baselines = store.within(baseline::KIND, "", |baseline| baseline.deleted.is_none());
        baselines.retain(|baseline| {
            let scope: Namespaces = baseline.readable_spec();
            own.iter().any(|name| store.selects(&scope, name) == Some(true))
        });
        Ok(baselines)
    }

    /// Every object that has a bearing on those in the files and in their base.
    pub async fn read_all(&mut self, files: &Files, base: Option<&Files>) -> anyhow::Result<Snapshot> {
        let all: Vec<_> = base.into_iter().chain([files]).collect();
        let (baselines, store, mut own) = (self.read_baselines(&all).await?, self.store(), namespaces_of(&all));
        own.extend(base.iter().flat_map(|base| base.namespaces_missing_from(files)));
        self.read_accounts().await?;
        let is_all_read = own.len() > MAX_SINGLE_NAMESPACES && self.read_namespace("").await?;
        let singly = own.iter().filter(|_| !is_all_read);
        for (kind, namespace) in singly.flat_map(|name| namespaced_kinds().map(move |kind| (kind, name))) {
            self.cluster.read_once(kind, namespace).await.map_err(|error| explain_list_failure((kind, error)))?;
        }

        // What an AwsAccount, a Baseline, a shared target, a namespace's labels or a deletion does depends on objects anywhere.
        let manifests = || all.iter().flat_map(|files| &files.manifests);
        let mut specs: Vec<_> = manifests().map(|manifest| (manifest.key.clone(), manifest.spec.clone())).collect();
        let live = manifests().filter_map(|manifest| store.get(&manifest.key));
        specs.extend(live.map(|object| (object.key.clone(), object.readable_spec())));
        let reaches_far = base.is_some_and(|base| base.missing_from(files).next().is_some())
            || all.iter().any(|files| !files.namespaces.is_empty())
            || specs.iter().any(|(key, spec)| !key.kind.is_namespaced() || !spec["sharedWith"].is_null());
        if !is_all_read && (!reaches_far || !self.read_other_namespace("").await?) {
            specs.extend(baselines.iter().map(|object| (object.key.clone(), object.readable_spec())));
            let named: BTreeSet<_> =
                specs.into_iter().flat_map(|(key, spec)| referred_namespaces(&key, spec)).collect();
            for name in named.iter().filter(|name| !name.is_empty() && !own.contains(name.as_str())) {
                self.read_other_namespace(name).await?;
            }
        }
        let others: BTreeSet<_> = store.all().iter().map(|object| object.key.namespace.clone()).collect();
        for name in others.iter().filter(|name| !name.is_empty() && !own.contains(name.as_str())) {
            self.read_labels(name).await;
        }
        Ok(Snapshot { objects: store.all(), labels: self.labels.clone() })
    }

    /// This and the next return whether the caller may.
    pub async fn read_accounts(&self) -> anyhow::Result<bool> {
        self.read_if_allowed(Kind::AwsAccount, "").await
    }

    /// With `""`, it reads every namespace.
    pub async fn read_namespace(&self, namespace: &str) -> anyhow::Result<bool> {
        for kind in namespaced_kinds() {
            if !self.read_if_allowed(kind, namespace).await? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn read_other_namespace(&mut self, namespace: &str) -> anyhow::Result<bool> {
        let is_read = self.read_namespace(namespace).await?;
        self.notes.extend((!is_read).then_some(WITHOUT_OTHERS));
        Ok(is_read)
    }

    async fn read_labels(&mut self, namespace: &str) {
        if let Some(labels) = self.cluster.read_labels(namespace).await {
            self.labels.insert(namespace.to_owned(), labels.clone());
            self.cluster.store.set_namespace_labels(namespace, Some(labels));
        }
    }

    async fn read_if_allowed(&self, kind: Kind, namespace: &str) -> anyhow::Result<bool> {
        match self.cluster.read_once(kind, namespace).await {
            Err(kube::Error::Api(status)) if status.code == 403 => Ok(false),
            result => result.map(|()| true).map_err(|error| explain_list_failure((kind, error))),
        }
    }
}

fn namespaces_of<'a>(all: &[&'a Files]) -> BTreeSet<&'a str> {
    all.iter().flat_map(|files| files.namespaces_in_use()).collect()
}

fn namespaced_kinds() -> impl Iterator<Item = Kind> {
    Kind::ALL.into_iter().filter(|kind| kind.is_namespaced())
}

fn referred_namespaces(key: &ObjectKey, mut spec: Value) -> Vec<String> {
    let mut found = Vec::new();
    for field in key.kind.references() {
        found.extend(
            field
                .parents(&mut spec)
                .into_iter()
                .filter_map(|parent| Some(key.referent_in(field, parent)?.namespace.into())),
        );
    }
    found
}
