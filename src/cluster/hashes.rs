//! What of an object matters to whom, as hashes, so that a change is cheap to judge.

use std::collections::BTreeSet;

use kube::api::ObjectMeta;
use serde_json::{Value, json};

use super::ObjectKey;
use crate::api::{Fingerprint, Kind, Reason, Status};

/// Each hash covers what must requeue the objects that its name gives.
#[derive(Debug)]
pub(super) struct TriggerHashes {
    pub to_itself: Fingerprint,
    /// The objects that this one uses.
    pub to_targets: Fingerprint,
    pub to_users: Fingerprint,
    /// Those users that wait for something or have made an offer.
    pub to_involved: Fingerprint,
    /// Those users whose verdict has changed, or whose bucket the object has noted.
    pub to_answered: Fingerprint,
    pub is_involved: bool,
    pub has_status: bool,
    pub is_waiting: bool,
}

impl TriggerHashes {
    pub fn new(kind: Kind, meta: &ObjectMeta, spec: &Value, status: &Status, references: &BTreeSet<ObjectKey>) -> Self {
        let (ledger, is_deleted) = (&status.ledger, meta.deletion_timestamp.is_some());
        let verdicts: Vec<_> = ledger.sources.iter().map(|(name, source)| (name, &source.verdict)).collect();
        let reference_names: Vec<_> = references.iter().map(|target| (target.kind, &target.name)).collect();
        let (is_disowned, is_suspended) =
            (status.reason() == Some(Reason::NotOwned), status.reason() == Some(Reason::Suspended));
        let offers_and_references = json!([reference_names, ledger.offers, ledger.encrypts]);
        let hindrances = json!([ledger.limitations, ledger.obstacles]);
        let trouble = json!([is_suspended, status.stalled(), status.undeclared_statements]);
        // Every field of a cluster-scoped object matters to its users.
        let whole_spec = meta.generation.filter(|_| !kind.is_namespaced());
        Self {
            to_itself: Fingerprint::of(&json!([meta.uid, meta.generation, is_deleted, meta.annotations])),
            to_targets: Fingerprint::of(&json!([
                meta.uid,
                is_deleted,
                spec["suspend"],
                is_disowned,
                offers_and_references
            ])),
            to_users: Fingerprint::of(&json!([meta.uid, status.arn, spec["observeOnly"], whole_spec, hindrances])),
            to_involved: Fingerprint::of(&json!([meta.generation, is_deleted, trouble])),
            to_answered: Fingerprint::of(&json!([verdicts, ledger.encrypted_buckets])),
            is_involved: !ledger.offers.is_empty() || !status.is_ready_at(meta.generation.unwrap_or_default()),
            has_status: status.observed_generation >= 0,
            is_waiting: status.pending.iter().any(|pending| pending.reason == Reason::WaitingForReference),
        }
    }
}
