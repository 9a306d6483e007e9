//! What of an object matters to whom, as hashes, so that a change is cheap to judge.

use std::collections::BTreeSet;

use kube::api::ObjectMeta;
use serde_json::{Value, json};

use super::ObjectKey;
use crate::api::{Fingerprint, Kind, Purpose, Reason, Status};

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
    /// The Baselines that cover the object.
    pub to_baselines: Fingerprint,
    /// The references that it inherits.
    pub inherited: Fingerprint,
    pub is_involved: bool,
    pub has_status: bool,
    pub is_waiting: bool,
}

impl TriggerHashes {
    pub fn new(
        kind: Kind,
        meta: &ObjectMeta,
        spec: &Value,
        status: &Status,
        references: &BTreeSet<(ObjectKey, Purpose)>,
    ) -> Self {
        let (ledger, is_deleted) = (&status.ledger, meta.deletion_timestamp.is_some());
        let verdicts: Vec<_> = ledger.sources.iter().map(|(name, source)| (name, &source.verdict)).collect();
        let reference_names: Vec<_> = references
            .iter()
            .map(|(target, purpose)| (target.kind, &target.namespace, &target.name, purpose))
            .collect();
        let (is_disowned, is_suspended) =
            (status.reason() == Some(Reason::NotOwned), status.reason() == Some(Reason::Suspended));
        let offers_and_references = json!([reference_names, ledger.offers, ledger.encrypts]);
        // Some statements can be worded only once their target has read its encryption.
        let asks_for_encryption = json!([spec["presets"], spec["allow"].is_null()]);
        let is_waiting = status.pending.iter().any(|pending| pending.reason == Reason::WaitingForReference);
        // A user may be waiting to learn the place of a resource that in turn waits for that user's ARN.
        let place = (is_waiting && status.arn.is_none()).then_some([&status.account_id, &status.region]);
        let traits = json!([ledger.limitations, ledger.obstacles, ledger.default_encryption, ledger.keys, place]);
        let terms = json!([spec["observeOnly"], spec["sharedWith"]]);
        let trouble = json!([is_suspended, status.stalled(), status.undeclared_statements, ledger.stand_in]);
        // Every field of a cluster-scoped object matters to its users.
        let whole_spec = meta.generation.filter(|_| !kind.is_namespaced());
        Self {
            to_itself: Fingerprint::of(&json!([meta.uid, meta.generation, is_deleted, meta.annotations])),
            to_targets: Fingerprint::of(&json!([
                meta.uid,
                is_deleted,
                spec["suspend"],
                is_disowned,
                offers_and_references,
                asks_for_encryption
            ])),
            to_users: Fingerprint::of(&json!([meta.uid, status.arn, terms, whole_spec, traits])),
            to_involved: Fingerprint::of(&json!([meta.generation, is_deleted, trouble])),
            to_answered: Fingerprint::of(&json!([verdicts, ledger.encrypted_buckets])),
            to_baselines: Fingerprint::of(&json!([ledger.baselines, status.breaches])),
            inherited: Fingerprint::of(&json!(Vec::from_iter(
                ledger.inherited.values().flat_map(|one| &one.references)
            ))),
            is_involved: !ledger.offers.is_empty() || !status.is_ready_at(meta.generation.unwrap_or_default()),
            has_status: status.observed_generation >= 0,
            is_waiting,
        }
    }
}
