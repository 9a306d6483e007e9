//! Whom a change of an object concerns. Every needless look costs calls to AWS, and a key may have
//! thousands of users. The controller's own status writes never concern the object itself.

use std::collections::BTreeSet;

use kube::api::ObjectMeta;
use serde_json::{Value, json};

use super::{Key, Object};
use crate::api::{Fingerprint, Kind, Reason, Status};

/// Hashes of what matters to whom.
#[derive(Debug)]
pub(super) struct Faces {
    to_itself: Fingerprint,
    to_targets: Fingerprint,
    to_users: Fingerprint,
    /// To those users that wait for something or have made an offer.
    to_involved: Fingerprint,
    /// Its verdicts and the buckets that it has noted, each of which concerns one user.
    answers: Fingerprint,
    is_involved: bool,
    is_observed: bool,
    is_waiting: bool,
}

impl Faces {
    pub fn new(kind: Kind, meta: &ObjectMeta, spec: &Value, status: &Status, references: &BTreeSet<Key>) -> Self {
        let (ledger, going) = (&status.ledger, meta.deletion_timestamp.is_some());
        let verdicts: Vec<_> = ledger.sources.iter().map(|(name, source)| (name, &source.verdict)).collect();
        let reference_names: Vec<_> = references.iter().map(|target| (target.kind, &target.name)).collect();
        Self {
            to_itself: Fingerprint::of(&json!([meta.uid, meta.generation, going, meta.annotations])),
            to_targets: Fingerprint::of(&json!([
                meta.uid,
                going,
                reference_names,
                spec["suspend"],
                ledger.offers,
                ledger.encrypts,
                status.reason() == Some(Reason::NotOwned)
            ])),
            to_users: Fingerprint::of(&json!([
                meta.uid,
                status.arn,
                spec["observeOnly"],
                meta.generation.filter(|_| !kind.is_namespaced())
            ])),
            to_involved: Fingerprint::of(&json!([
                meta.generation,
                going,
                status.undeclared_statements,
                status.reason() == Some(Reason::Suspended),
                status.condition("Stalled").map(|stalled| stalled.reason),
            ])),
            answers: Fingerprint::of(&json!([verdicts, ledger.encrypted_buckets])),
            is_involved: !ledger.offers.is_empty() || !status.is_ready_at(meta.generation.unwrap_or_default()),
            is_observed: status.observed_generation >= 0,
            is_waiting: status.pending.iter().any(|pending| pending.reason == Reason::WaitingForReference),
        }
    }
}

/// The objects to look at when `old` becomes `new`. `users` are those that use it.
pub(super) fn concerned<'a>(
    old: Option<&Object>,
    new: Option<&Object>,
    users: impl Iterator<Item = &'a Object>,
    get: impl Fn(&Key) -> Option<&'a Object>,
) -> Vec<Key> {
    let Some(key) = old.or(new).map(|object| &object.key) else { return Vec::new() };
    let both = old.zip(new);
    let differs = |face: fn(&Faces) -> Fingerprint| both.is_none_or(|(old, new)| face(&old.faces) != face(&new.faces));
    let is_wiped = both.is_some_and(|(old, new)| old.faces.is_observed && !new.faces.is_observed);

    let mut concerned = Vec::new();
    if differs(|faces| faces.to_itself) || is_wiped || both.is_some_and(|(old, new)| asks_too_late(old, new, get)) {
        concerned.push(key.clone());
    }
    if differs(|faces| faces.to_targets) {
        let targets = old.into_iter().chain(new).flat_map(|object| &object.uses);
        concerned.extend(targets.filter(|target| target.kind.is_namespaced()).cloned());
    }
    let key_of = |user: &Object| user.key.clone();
    if differs(|faces| faces.to_users) {
        concerned.extend(users.map(key_of));
    } else if differs(|faces| faces.to_involved) {
        concerned.extend(users.filter(|user| user.faces.is_involved).map(key_of));
    } else if let Some((old, new)) = both.filter(|_| differs(|faces| faces.answers)) {
        let (before, after) = (old.shared_status(), new.shared_status());
        concerned.extend(users.filter(|user| is_answered(user, key, &before, &after)).map(key_of));
    }
    concerned
}

fn is_answered(user: &Object, target: &Key, before: &Status, after: &Status) -> bool {
    let has_new_verdict = user.has_offers && {
        let source = user.source_name();
        let [before, after] = [before, after].map(|status| status.ledger.sources.get(&source)?.verdict.as_ref());
        before != after
    };
    let is_newly_noted = |(key, bucket): &(String, String)| {
        *key == target.name
            && before.ledger.encrypted_buckets.contains(bucket) != after.ledger.encrypted_buckets.contains(bucket)
    };
    has_new_verdict || user.encrypts.iter().any(is_newly_noted)
}

/// Whether it has begun to wait for a note that the key made, for another object, while its pass ran.
fn asks_too_late<'a>(old: &Object, new: &Object, get: impl Fn(&Key) -> Option<&'a Object>) -> bool {
    let is_noted = |(key, bucket): &(String, String)| {
        let key = get(&new.key.sibling(Kind::KmsKey, key));
        key.is_some_and(|key| key.shared_status().ledger.encrypted_buckets.contains(bucket))
    };
    new.faces.is_waiting && new.encrypts.iter().filter(|asked| !old.encrypts.contains(asked)).any(is_noted)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::cluster::{Raw, Store};

    const TIME: &str = "2026-01-01T00:00:00Z";

    /// Stores an object that is waiting, and names those whom that concerns.
    fn put(store: &Store, kind: Kind, name: &str, ledger: Value) -> String {
        let metadata = json!({"namespace": "n", "name": name, "uid": "u", "generation": 1});
        let spec = if kind == Kind::KmsKey { json!({}) } else { json!({"kmsKeyRef": {"name": "key"}}) };
        let pending = json!([{"setting": "", "reason": "WaitingForReference", "since": TIME, "message": ""}]);
        let status = json!({"observedGeneration": 1, "pending": pending, "ledger": ledger});
        let raw: Raw = serde_json::from_value(json!({"metadata": metadata, "spec": spec, "status": status})).unwrap();
        let names: BTreeSet<_> = store.put(Arc::new(Object::new(kind, raw))).into_iter().map(|key| key.name).collect();
        Vec::from_iter(names).join(" ")
    }

    #[test]
    fn an_answer_concerns_only_the_user_that_waits_for_it() {
        let store = Store::default();
        let offers = json!([{"kind": "KmsKey", "name": "key", "arn": "", "published": TIME, "statements": {}}]);
        put(&store, Kind::KmsKey, "key", json!({}));
        for name in ["a", "b"] {
            put(&store, Kind::Bucket, name, json!({"encrypts": [["key", name]]}));
        }
        for name in ["s", "t"] {
            put(&store, Kind::OrgTrail, name, json!({"offers": offers}));
        }
        let sources = json!({"OrgTrail t@u": {"verdict": {"offer": TIME, "reason": "Settled"}}});
        for (kind, name, ledger, concerned) in [
            (Kind::KmsKey, "key", json!({"claim": "Ours"}), ""),
            (Kind::KmsKey, "key", json!({"encryptedBuckets": ["a"]}), "a"),
            (Kind::KmsKey, "key", json!({"encryptedBuckets": ["a"], "sources": sources}), "t"),
            (Kind::OrgTrail, "t", json!({"offers": offers, "encrypts": [["key", "b"]]}), "key"),
            (Kind::OrgTrail, "s", json!({"offers": offers, "encrypts": [["key", "a"]]}), "key s"),
            (Kind::KmsKey, "key", json!({"encryptedBuckets": ["a", "b"], "sources": sources}), "b t"),
        ] {
            assert_eq!(put(&store, kind, name, ledger.clone()), concerned, "{name}: {ledger}");
        }
    }
}
