//! What `allow` has written on a key goes with the bucket's statements, even where no object is left to withdraw it.
//! The bucket says which of them its policy still needs, and the key removes the others.

use serde_json::Value;

use super::SETTING;
use crate::{
    api::{Purpose, Reason, ledger::Statements},
    policy::access,
    reconcile::{Outcome, Referent, Request},
};

/// The Bucket in this namespace that a key's statement is for, while that Bucket keeps its record up to date.
fn bucket_of(request: &Request, statement: &Value) -> Option<Referent> {
    let bucket = request.named(Purpose::Statements, access::bucket_served_by(statement)?)?;
    let common = bucket.object.common();
    (!common.observe_only && !common.suspend && bucket.status.reason() != Some(Reason::Suspended)).then_some(bucket)
}

/// Takes both sides' records from a read of the policy of the resource with this ARN.
pub(super) fn note_read(
    request: &Request,
    in_force: &Statements,
    arn: &str,
    is_exclusive: bool,
    outcome: &mut Outcome,
) {
    let (is_in_doubt, ledger) = (outcome.is_in_doubt(SETTING), &mut outcome.status.ledger);
    if request.object.key.kind == Purpose::Encryption.target() {
        // After a lost status, only this shows the bucket that the key has once encrypted it.
        let buckets = in_force.values().filter_map(|statement| bucket_of(request, statement));
        return ledger.encrypted_buckets.extend(buckets.filter_map(|bucket| bucket.status.bucket_name.clone()));
    }
    let needed = Vec::from_iter(access::on_key(in_force, arn, "").into_keys());
    match &mut ledger.allowed_on_keys {
        // A read that may be stale does not prove that a statement is gone.
        noted if is_in_doubt => noted.iter_mut().for_each(|noted| noted.extend(needed.clone())),
        None if needed.is_empty() && !is_exclusive => {}
        noted => *noted = Some(needed.into_iter().collect()),
    }
}

/// Whether the bucket no longer has the statement that this one of a key's was for. The key notes the bucket first, so
/// that the bucket's new statements reach it.
pub(super) fn is_left_over(request: &Request, sid: &str, statement: &Value) -> bool {
    let Some(Referent { status, .. }) = bucket_of(request, statement) else { return false };
    let is_noted = |name: &String| request.object.shared_status().ledger.encrypted_buckets.contains(name);
    status.bucket_name.as_ref().is_some_and(is_noted)
        && status.ledger.allowed_on_keys.as_ref().is_some_and(|needed| !needed.contains(sid))
}
