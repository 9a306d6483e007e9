//! What a bucket tells the statements that depend on its encryption: its default, and every key that its data may be under.

use super::Bucket;
use crate::{
    api::{
        Kind, Reason,
        bucket_policy::{BucketPolicySpec, Preset},
        ledger::DefaultEncryption,
    },
    plan::Problem,
    reconcile::Outcome,
    statements::baselines,
};

pub const ENCRYPTION: &str = "encryption";

/// Whether anything depends on the bucket's default encryption that its own spec may not show.
pub fn is_encryption_asked_for(bucket: &Bucket, outcome: &Outcome) -> bool {
    let mut baselines = bucket.request.effective.baselines.iter();
    // After a lost status, only a read shows that the bucket is under a key which is no longer shared with it.
    let key = bucket.spec.encryption.as_ref().and_then(|encryption| encryption.kms_key_ref.as_ref());
    let is_refused = |problem: Problem| problem.reason == Reason::NotAllowed;
    key.is_some_and(|key| bucket.request.resolve(key).is_err_and(is_refused))
        || outcome.status.ledger.inherited.contains_key(ENCRYPTION)
        || outcome.status.ledger.sources.values().any(baselines::has_deny_of_other_keys)
        || baselines.any(|baseline| baseline.bucket_policy.presets.contains(&Preset::DenyOtherKeys))
        || policies(bucket).any(|spec| spec.needs_encryption())
}

fn policies(bucket: &Bucket) -> impl Iterator<Item = BucketPolicySpec> {
    let users = bucket.request.users().into_iter().filter(|user| user.key.kind == Kind::BucketPolicy);
    users.filter(|user| user.purposes(&bucket.request.object.key).next().is_some()).filter_map(|user| user.spec().ok())
}

/// Records the default encryption. While `allow` needs them, it also gathers the keys, and never forgets one.
pub fn publish(bucket: &Bucket, encryption: DefaultEncryption, outcome: &mut Outcome) {
    let (request, ledger) = (&bucket.request, &mut outcome.status.ledger);
    let default = Some(encryption.key.clone()).filter(|key| !key.is_empty());
    ledger.default_encryption = Some(encryption);
    if policies(bucket).all(|spec| spec.allow.is_empty()) {
        return;
    }
    let (store, own) = (&request.context.store, &request.object.key);
    let earlier = ledger.used.iter().filter(|used| used.is_for_own_data(own.kind)).map(|used| used.name.clone());
    // Trails, replicas and reports bring keys of their own. The keys in this namespace remember those that are over.
    let users = request.users().into_iter().filter(|user| request.is_referred_to_by(user));
    let asked = users.flat_map(|user| user.encrypts.clone()).filter(|(_, name)| *name == bucket.name);
    let mut keys = store.within(Kind::KmsKey, &own.namespace, |_| true);
    keys.extend(asked.filter_map(|(key, _)| store.get(&key)));
    keys.retain(|key| key.shared_status().ledger.encrypted_buckets.contains(&bucket.name));
    let brought = keys.iter().filter_map(|key| key.arn.as_deref().map(str::to_owned));
    ledger.keys.extend(Vec::from_iter(default.into_iter().chain(earlier).chain(brought)));
}
