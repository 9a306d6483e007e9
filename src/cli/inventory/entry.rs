//! Whose a resource is, and the table that says so.

use std::collections::BTreeSet;

use serde::Serialize;

use super::survey::Found;
use crate::{
    api::{Kind, Status},
    cli::output::{counted, printable},
    cluster::{ObjectKey, Store},
    reconcile::OWNER_TAG,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, derive_more::Display)]
pub enum Ownership {
    Managed,
    Orphaned,
    OtherCluster,
    Unmanaged,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub kind: Kind,
    pub account: String,
    pub region: String,
    pub name: String,
    pub arn: String,
    pub status: Ownership,
    /// The value of the owner tag.
    pub owner: Option<String>,
    pub pending_deletion: bool,
}

impl Entry {
    /// A resource with this cluster's tag counts as managed until [`Self::check_object`] shows otherwise.
    pub fn new(Found { resource, account, region, mut tagged }: Found, cluster_name: &str) -> Self {
        let owner = tagged.tags.remove(OWNER_TAG);
        let status = match &owner {
            Some(owner) if owner.split('/').next() == Some(cluster_name) => Ownership::Managed,
            Some(_) => Ownership::OtherCluster,
            None => Ownership::Unmanaged,
        };
        let (kind, name, arn) = (resource.importer().0, tagged.name, tagged.arn);
        Self { kind, account, region, name, arn, status, owner, pending_deletion: tagged.is_pending_deletion }
    }

    /// The object that this cluster's tag names.
    pub fn object(&self) -> Option<ObjectKey> {
        let mut parts = self.owner.as_ref().filter(|_| self.status == Ownership::Managed)?.splitn(3, '/').skip(1);
        let [namespace, name] = [(); 2].map(|()| parts.next().unwrap_or_default().into());
        Some(ObjectKey { kind: self.kind, namespace, name })
    }

    /// An object of the same name may stand for another resource by now. `unlisted` are the namespaces that the
    /// store knows nothing of.
    pub fn check_object(&mut self, store: &Store, unlisted: &BTreeSet<String>) {
        let Some(key) = self.object().filter(|key| !unlisted.contains(key.namespace.as_str())) else { return };
        let has_another = |status: Status| {
            let differs = |own: &Option<String>, found: &str| own.as_ref().is_some_and(|own| own != found);
            [&status.bucket_name, &status.key_id, &status.trail_name].iter().any(|name| differs(name, &self.name))
                || differs(&status.region, &self.region)
                || differs(&status.arn, &self.arn)
        };
        if store.get(&key).is_none_or(|object| has_another(object.status())) {
            self.status = Ownership::Orphaned;
        }
    }
}

pub fn table(entries: &[Entry]) -> String {
    let row = |entry: &Entry| {
        let name = format!("{}{}", entry.name, if entry.pending_deletion { " (pending deletion)" } else { "" });
        let owner = entry.owner.as_deref().map_or("-".to_owned(), printable);
        [
            entry.kind.to_string(),
            printable(&name),
            entry.status.to_string(),
            entry.account.clone(),
            entry.region.clone(),
            owner,
        ]
    };
    let heading = ["KIND", "NAME", "STATUS", "ACCOUNT", "REGION", "OWNER"].map(str::to_owned);
    let rows: Vec<_> = [heading].into_iter().chain(entries.iter().map(row)).collect();
    let widths: [usize; 6] = std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let line = |row: &[String; 6]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}   "));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

pub fn summary(entries: &[Entry]) -> String {
    let count = |status| format!("{} {status}", entries.iter().filter(|entry| entry.status == status).count());
    let counts = [Ownership::Managed, Ownership::Orphaned, Ownership::OtherCluster, Ownership::Unmanaged].map(count);
    format!("{}: {}.", counted(entries.len(), "resource"), counts.join(", "))
}
