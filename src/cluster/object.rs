use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use jiff::Timestamp;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{AccountRegion, ObjectKey, Raw, hashes::TriggerHashes, summary::Summary};
use crate::{
    api::{
        Common, Fingerprint, Kind, Purpose, Reason, Share, Status,
        ledger::{Inheritance, Use},
    },
    policy::{
        Document,
        placeholders::{self, Placeholder},
    },
};

pub const FINALIZER: &str = "aws.settle.dev/finalizer";

/// Several times the usual length.
const LONG_STATUS_BYTES: usize = 8192;

/// A cached object of any kind. Its spec is parsed only when used, so that one which cannot be
/// parsed fails alone; as text it also takes a fraction of the memory.
#[derive(Debug)]
pub struct Object {
    pub key: ObjectKey,
    pub uid: String,
    pub resource_version: String,
    pub generation: i64,
    pub created: Timestamp,
    pub deleted: Option<Timestamp>,
    pub finalizers: Vec<String>,
    /// The objects that the `…Ref` fields of its spec name, or of the settings that it inherits, and what for.
    pub(super) references: Box<[(ObjectKey, Purpose)]>,
    /// The objects that it refers to, that its policy mentions, or in whose policies it has statements, in order.
    pub(super) uses: Box<[ObjectKey]>,
    /// Its spec's `sharedWith`.
    pub shares: Box<[Share<Purpose>]>,
    /// Copied from the status: each Baseline that covers it, and whether it is in breach of that.
    pub baselines: Box<[(String, bool)]>,
    /// Copied from the ledger, so that a target need not parse the status of each object.
    pub used: Vec<Use>,
    /// Copied from the status, so that finding the objects of a resource parses none.
    pub arn: Option<Box<str>>,
    pub(super) account_region: AccountRegion,
    /// Copied from the ledger, so that a target need not parse the status of each user.
    pub has_offers: bool,
    /// Also from the ledger: the keys under which the object puts data, each with the bucket for that data.
    pub encrypts: Vec<(ObjectKey, String)>,
    pub(super) hashes: TriggerHashes,
    pub(super) summary: Summary,
    spec: Box<str>,
    status: Box<str>,
    parsed_status: OnceLock<Arc<Status>>,
}

impl Object {
    pub fn new(kind: Kind, mut raw: Raw) -> Self {
        let meta = raw.metadata;
        let (namespace, name) = (meta.namespace.clone().unwrap_or_default(), meta.name.clone().unwrap_or_default());
        let key = ObjectKey { kind, namespace: namespace.into(), name: name.into() };
        let mut status = parse_status(&key, &raw.status);
        let created = meta.creation_timestamp.as_ref().map(|time| time.0).unwrap_or_default();
        let deleted = meta.deletion_timestamp.as_ref().map(|time| time.0);
        // An object that only another's finalizer keeps is never reconciled again, so no Baseline covers it.
        if deleted.is_some() && !meta.finalizers.iter().flatten().any(|name| name == FINALIZER) {
            status.ledger.baselines.clear();
        }

        let mut references = find_references(&key, &mut raw.spec);
        let spec = &raw.spec;
        let mut uses: BTreeSet<_> = mentioned_in(&key, &spec["policy"]).collect();
        uses.extend(status.ledger.offers.iter().map(|offer| key.qualified(offer.kind, &offer.name)));
        // A value that cannot apply holds nothing, but its target's next change may let it.
        for inherited in status.ledger.inherited.values() {
            for (purpose, name) in &inherited.references {
                let target = key.qualified(purpose.target(), name);
                references.extend((inherited.state == Inheritance::Applied).then(|| (target.clone(), *purpose)));
                uses.insert(target);
            }
        }
        uses.extend(references.iter().map(|(target, _)| target.clone()));

        let hashes = TriggerHashes::new(kind, &meta, spec, &status, &references);
        let account_region = if kind == Purpose::Account.target() {
            AccountRegion::new(Some(&key.name), None)
        } else if kind.policy_reference().is_some() {
            // Its calls are made in the account of the object whose policy it is part of.
            AccountRegion::new(status.account_id.as_deref(), None)
        } else {
            let account = references.iter().find(|(_, purpose)| *purpose == Purpose::Account);
            AccountRegion::new(account.map(|(account, _)| account.name.as_str()), spec["region"].as_str())
        };
        let key_named = |name: &str| key.qualified(Purpose::Encryption.target(), name);
        let encrypts = status.ledger.encrypts.iter().map(|(name, bucket)| (key_named(name), bucket.clone())).collect();
        Self {
            key,
            uid: meta.uid.unwrap_or_default(),
            resource_version: meta.resource_version.unwrap_or_default(),
            generation: meta.generation.unwrap_or_default(),
            created,
            summary: Summary::of(&status, created),
            deleted,
            finalizers: meta.finalizers.unwrap_or_default(),
            references: references.into_iter().collect(),
            uses: uses.into_iter().collect(),
            shares: Deserialize::deserialize(&spec["sharedWith"]).unwrap_or_default(),
            baselines: status
                .ledger
                .baselines
                .iter()
                .map(|name| (name.clone(), status.breaches.contains(name)))
                .collect(),
            used: status.ledger.used.iter().cloned().collect(),
            arn: status.arn.as_deref().map(Into::into),
            account_region,
            has_offers: !status.ledger.offers.is_empty(),
            encrypts,
            hashes,
            spec: if spec.is_null() { "{}".into() } else { spec.to_string().into() },
            status: serde_json::to_string(&status).unwrap_or_default().into(),
            parsed_status: OnceLock::new(),
        }
    }

    /// Whether any string in its spec or status is this one. Neither is parsed, so it can narrow a search quickly.
    pub fn mentions(&self, text: &str) -> bool {
        let quoted = Value::from(text).to_string();
        self.spec.contains(&quoted) || self.status.contains(&quoted)
    }

    /// The spec, or a message that names the field which cannot be read.
    pub fn spec<S: DeserializeOwned>(&self) -> Result<S, String> {
        parse_spec(serde_json::from_str(&self.spec).map_err(|error| error.to_string())?)
    }

    /// The spec without those fields that cannot be read: deletion needs no valid spec.
    pub fn readable_spec<S: DeserializeOwned + Default>(&self) -> S {
        serde_json::from_str(&self.spec)
            .unwrap_or_else(|_| readable_part(&serde_json::from_str(&self.spec).unwrap_or_default()))
    }

    pub fn common(&self) -> Common {
        self.readable_spec()
    }

    /// Whether deleting the object must leave AWS as it is.
    pub fn retains(&self) -> bool {
        self.common().retains(self.key.kind.info().deletes_by_default)
    }

    pub fn status(&self) -> Status {
        serde_json::from_str(&self.status).unwrap_or_default()
    }

    /// For the object's users. A long status is parsed only once, since it is long when they are many.
    pub fn shared_status(&self) -> Arc<Status> {
        let parse = || Arc::new(self.status());
        if self.status.len() > LONG_STATUS_BYTES { self.parsed_status.get_or_init(parse).clone() } else { parse() }
    }

    /// Whether no reconcile has stored a status yet.
    pub fn is_unseen(&self) -> bool {
        !self.hashes.has_status
    }

    /// Changes with the spec, the annotations and the deletion.
    pub fn revision(&self) -> Fingerprint {
        self.hashes.to_itself
    }

    pub fn reason(&self) -> Option<Reason> {
        self.summary.reason
    }

    pub fn not_ready_since(&self) -> Option<Timestamp> {
        self.summary.not_ready_since
    }

    /// Once it is being deleted, an object serves only the users that existed before.
    pub fn serves(&self, user: &Self) -> bool {
        self.deleted.is_none_or(|deleted| user.created <= deleted)
    }

    pub fn uses(&self) -> &[ObjectKey] {
        &self.uses
    }

    /// Why its spec refers to that object.
    pub fn purposes(&self, target: &ObjectKey) -> impl Iterator<Item = Purpose> {
        self.references.iter().filter(move |(key, _)| key == target).map(|(_, purpose)| *purpose)
    }

    /// Its key among the sources of another object's policy. A new object of the same name is another source.
    pub fn source_name(&self) -> String {
        format!("{} {}@{}", self.key.kind, self.key.name, self.uid)
    }

    pub(super) fn is_older_than(&self, other: &Self) -> bool {
        let version = |object: &Self| object.resource_version.parse::<u64>().ok();
        version(self).zip(version(other)).is_some_and(|(this, other)| this < other)
    }
}

pub fn parse_spec<S: DeserializeOwned>(spec: Value) -> Result<S, String> {
    serde_path_to_error::deserialize(spec).map_err(|error| match error.path().iter().next() {
        Some(_) => format!("{}: {}", error.path(), error.inner()),
        None => error.inner().to_string(),
    })
}

/// What cannot be read is found again in AWS, as after a rebuild.
fn parse_status(key: &ObjectKey, raw: &Value) -> Status {
    let parsed: Result<Option<Status>, _> = Deserialize::deserialize(raw);
    parsed.map(Option::unwrap_or_default).unwrap_or_else(|error| {
        tracing::warn!(kind = key.kind.name(), namespace = &*key.namespace, name = &*key.name, %error, "part of the status cannot be read, and is ignored");
        readable_part(raw)
    })
}

fn readable_part<T: DeserializeOwned + Default>(raw: &Value) -> T {
    let mut members = raw.as_object().cloned().unwrap_or_default();
    members.retain(|name, value| serde_json::from_value::<T>(json!({name: value})).is_ok());
    serde_json::from_value(Value::Object(members)).unwrap_or_default()
}

fn find_references(from: &ObjectKey, spec: &mut Value) -> BTreeSet<(ObjectKey, Purpose)> {
    let mut found = BTreeSet::new();
    // The references of a cluster-scoped object are for the objects that inherit them.
    for field in from.kind.references().iter().filter(|_| from.kind.is_namespaced()) {
        for parent in field.parents(spec) {
            found.extend(from.referent_in(field, parent).map(|target| (target, field.purpose)));
        }
    }
    found
}

fn mentioned_in(from: &ObjectKey, policy: &Value) -> impl Iterator<Item = ObjectKey> {
    let mentioned = Document::decode(policy).and_then(|policy| placeholders::mentioned(&policy)).unwrap_or_default();
    mentioned.into_iter().filter_map(|placeholder| match placeholder {
        Placeholder::ArnOf(kind, name) => Some(from.sibling(kind, &name)),
        _ => None,
    })
}
