//! Which objects a change requeues. Every needless reconcile costs calls to AWS, and a key may have
//! thousands of users. The controller's own status writes never requeue the object itself.

use super::{Object, ObjectKey, hashes::TriggerHashes};
use crate::api::{Fingerprint, Status, baseline};

/// The objects to requeue when `old` becomes `new`. `users` are those that use it.
pub(super) fn triggered<'a>(
    old: Option<&Object>,
    new: Option<&Object>,
    users: impl Iterator<Item = &'a Object>,
    get: impl Fn(&ObjectKey) -> Option<&'a Object>,
) -> Vec<ObjectKey> {
    let Some(key) = old.or(new).map(|object| &object.key) else { return Vec::new() };
    let both = old.zip(new);
    let differs =
        |hash: fn(&TriggerHashes) -> Fingerprint| both.is_none_or(|(old, new)| hash(&old.hashes) != hash(&new.hashes));
    let is_wiped = both.is_some_and(|(old, new)| old.hashes.has_status && !new.hashes.has_status);
    // `kubectl replace` drops the finalizers, and changes nothing else.
    let is_unguarded =
        both.is_some_and(|(old, new)| new.deleted.is_none() && new.finalizers.len() < old.finalizers.len());

    let mut triggered = Vec::new();
    if differs(|hashes| hashes.to_itself)
        || is_wiped
        || is_unguarded
        || both.is_some_and(|(old, new)| asks_too_late(old, new, &get) || inherits_too_late(old, new))
    {
        triggered.push(key.clone());
    }
    if differs(|hashes| hashes.to_targets) {
        let targets = old.into_iter().chain(new).flat_map(|object| &object.uses);
        // Merely naming another namespace's object, which shares nothing, must not keep it busy.
        let has_offers = old.into_iter().chain(new).any(|object| object.has_offers);
        let is_open = |target: &ObjectKey| has_offers || get(target).is_some_and(|target| !target.shares.is_empty());
        let is_concerned = |target: &&ObjectKey| target.namespace == key.namespace || is_open(target);
        triggered.extend(targets.filter(|target| target.kind.is_namespaced()).filter(is_concerned).cloned());
    }
    if differs(|hashes| hashes.to_baselines) {
        let names = old.into_iter().chain(new).flat_map(|object| &object.baselines);
        triggered.extend(names.map(|(name, _)| key.sibling(baseline::KIND, name)));
    }
    let key_of = |user: &Object| user.key.clone();
    if differs(|hashes| hashes.to_users) {
        triggered.extend(users.map(key_of));
    } else if differs(|hashes| hashes.to_involved) {
        triggered.extend(users.filter(|user| user.hashes.is_involved).map(key_of));
    } else if let Some((old, new)) = both.filter(|_| differs(|hashes| hashes.to_answered)) {
        let (before, after) = (old.shared_status(), new.shared_status());
        triggered.extend(users.filter(|user| is_answered(user, key, &before, &after)).map(key_of));
    }
    triggered
}

fn is_answered(user: &Object, target: &ObjectKey, before: &Status, after: &Status) -> bool {
    let has_new_verdict = user.has_offers && {
        let source = user.source_name();
        let [before, after] = [before, after].map(|status| status.ledger.sources.get(&source)?.verdict.as_ref());
        before != after
    };
    let is_newly_noted = |(key, bucket): &(ObjectKey, String)| {
        key == target
            && before.ledger.encrypted_buckets.contains(bucket) != after.ledger.encrypted_buckets.contains(bucket)
    };
    has_new_verdict || user.encrypts.iter().any(is_newly_noted)
}

/// Whether the object has begun to wait for its key to note a bucket, which that key did for another object meanwhile.
fn asks_too_late<'a>(old: &Object, new: &Object, get: impl Fn(&ObjectKey) -> Option<&'a Object>) -> bool {
    let is_noted = |(key, bucket): &(ObjectKey, String)| {
        get(key).is_some_and(|key| key.shared_status().ledger.encrypted_buckets.contains(bucket))
    };
    new.hashes.is_waiting && new.encrypts.iter().filter(|asked| !old.encrypts.contains(asked)).any(is_noted)
}

/// Whether the object has only now stored a reference that it inherits. It has missed what its target did until then.
fn inherits_too_late(old: &Object, new: &Object) -> bool {
    old.generation == new.generation && new.hashes.inherited != old.hashes.inherited
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, sync::Arc};

    use serde_json::{Value, json};

    use super::*;
    use crate::{
        api::Kind,
        cluster::{Raw, Store},
    };

    const TIME: &str = "2026-01-01T00:00:00Z";

    /// Stores an object that is waiting, and names those whom that concerns.
    fn put(store: &Store, kind: Kind, name: &str, ledger: Value) -> String {
        let metadata = json!({"namespace": "n", "name": name, "uid": "u", "generation": 1});
        let key_ref = json!({"kmsKeyRef": {"name": "key"}});
        let spec = if kind == Kind::Bucket { json!({"encryption": key_ref}) } else { key_ref };
        let pending = json!([{"setting": "", "reason": "WaitingForReference", "since": TIME, "message": ""}]);
        let status = json!({"observedGeneration": 1, "pending": pending, "ledger": ledger});
        let raw: Raw = serde_json::from_value(json!({"metadata": metadata, "spec": spec, "status": status})).unwrap();
        let names: BTreeSet<_> = store.put(Arc::new(Object::new(kind, raw))).into_iter().map(|key| key.name).collect();
        Vec::from_iter(names).join(" ")
    }

    #[test]
    fn a_list_requeues_whatever_differs_from_the_cache() {
        let store = Store::default();
        for (version, is_requeued) in [("5", true), ("5", false), ("3", true), ("9", true)] {
            let metadata = json!({"namespace": "n", "name": "a", "generation": 1, "resourceVersion": version});
            let raw: Raw = serde_json::from_value(json!({"metadata": metadata, "spec": {}})).unwrap();
            assert_eq!(!store.put(Arc::new(Object::new(Kind::Bucket, raw))).is_empty(), is_requeued, "{version}");
        }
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
        for (kind, name, ledger, triggered) in [
            (Kind::KmsKey, "key", json!({"claim": "Ours"}), ""),
            (Kind::KmsKey, "key", json!({"encryptedBuckets": ["a"]}), "a"),
            (Kind::KmsKey, "key", json!({"encryptedBuckets": ["a"], "sources": sources}), "t"),
            (Kind::OrgTrail, "t", json!({"offers": offers, "encrypts": [["key", "b"]]}), "key"),
            (Kind::OrgTrail, "s", json!({"offers": offers, "encrypts": [["key", "a"]]}), "key s"),
            (Kind::KmsKey, "key", json!({"encryptedBuckets": ["a", "b"], "sources": sources}), "b t"),
        ] {
            assert_eq!(put(&store, kind, name, ledger.clone()), triggered, "{name}: {ledger}");
        }
    }
}
