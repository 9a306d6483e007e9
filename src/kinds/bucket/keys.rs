//! What a bucket tells the statements that depend on its encryption: its default, and every key that its data may be under.

use super::Bucket;
use crate::{
    api::{
        Kind, Purpose, Reason,
        bucket_policy::{BucketPolicySpec, Preset},
        ledger::DefaultEncryption,
    },
    cluster::Object,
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
        || replicates_under_known_keys(bucket)
        || bucket.uses_kms() && receives_reports(bucket)
}

/// A role that was narrowed to an earlier release's needs may not read an encryption which the spec does not declare.
fn replicates_under_known_keys(bucket: &Bucket) -> bool {
    let grants_access = bucket.spec.replication.as_ref().is_some_and(|rules| rules.grant_access == Some(true));
    bucket.replicates_kms_objects() && (grants_access || bucket.spec.encryption.is_some())
}

fn receives_reports(bucket: &Bucket) -> bool {
    let own = &bucket.request.object.key;
    bucket.request.users().iter().any(|user| user.purposes(own).any(|purpose| purpose == Purpose::Reports))
}

fn policies(bucket: &Bucket) -> impl Iterator<Item = BucketPolicySpec> {
    let users = bucket.request.users().into_iter().filter(|user| user.key.kind == Kind::BucketPolicy);
    users.filter(|user| user.purposes(&bucket.request.object.key).next().is_some()).filter_map(|user| user.spec().ok())
}

/// Records the default encryption. While `allow` or replication needs them, it also gathers the keys, and never forgets one.
pub fn publish(bucket: &Bucket, encryption: DefaultEncryption, outcome: &mut Outcome) {
    let (request, ledger) = (&bucket.request, &mut outcome.status.ledger);
    let default = Some(encryption.key.clone()).filter(|key| !key.is_empty());
    ledger.default_encryption = Some(encryption);
    if !bucket.replicates_kms_objects() && policies(bucket).all(|spec| spec.allow.is_empty()) {
        return;
    }
    let (store, own) = (&request.context.store, &request.object.key);
    let earlier = ledger.used.iter().filter(|used| used.is_for_own_data(own.kind)).map(|used| used.name.clone());
    // Trails, replicas and reports bring keys of their own. Once such a use has ended, only its key remembers it.
    let users = request.users().into_iter().filter(|user| request.is_referred_to_by(user));
    let asked = users.flat_map(|user| user.encrypts.clone()).filter(|(_, name)| *name == bucket.name);
    let has_noted = |key: &Object| key.shared_status().ledger.encrypted_buckets.contains(&bucket.name);
    let mut keys = store.within(Kind::KmsKey, &own.namespace, |key| key.mentions(&bucket.name));
    keys.retain(|key| has_noted(key));
    // A key in another namespace notes the bucket only with consent. One in this namespace is about to.
    let asked = asked.filter_map(|(key, _)| store.get(&key));
    keys.extend(asked.filter(|key| key.key.namespace == own.namespace || has_noted(key)));
    let brought = keys.iter().filter_map(|key| key.arn.as_deref().map(str::to_owned));
    let all = default.into_iter().chain(earlier).chain(brought);
    ledger.keys.extend(Vec::from_iter(all.map(|key| bucket.key_named(&key))));
}
