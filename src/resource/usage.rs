//! The objects that hold a resource's deletion.

use std::sync::Arc;

use super::{Live, Resource};
use crate::{
    api::{Purpose, Reason, Status, ledger::Use},
    aws::{Advice, Arn},
    cluster::{Object, ObjectKey},
    plan::Problem,
    reconcile::Request,
};

/// A reference holds the deletion, unless its own object is being deleted too, or came too late to use the resource.
pub(super) fn check_references(request: &Request, status: &Status, noun: &str) -> Result<(), Problem> {
    let object = &request.object;
    let is_noted =
        |(key, bucket): &(ObjectKey, String)| *key == object.key && status.ledger.encrypted_buckets.contains(bucket);
    for user in request.users() {
        let is_served = object.serves(&user) || user.encrypts.iter().any(is_noted);
        if user.deleted.is_none() && is_served && request.is_referred_to_by(&user) {
            let problem =
                Problem::new(noun, Reason::InUse, format!("{} refers to it.", object.key.title_of(&user.key)));
            return Err(problem.advise(Advice::outside("Delete that object, or point it elsewhere.")));
        }
    }
    Ok(())
}

/// A use that holds the deletion although no reference to this object shows it, in words.
pub fn indirect_use<R: Resource>(live: &Live<R>, request: &Request) -> Option<String> {
    indirect_uses(live, request).into_iter().find_map(|(user, used)| {
        // Data needs its key for as long as it exists. Two buckets that send to each other must be able to go together.
        let holds = user.deleted.is_none() || used.kind == Purpose::Encryption.target();
        Some(format!("{} uses it for {}", user.arn.as_ref().filter(|_| holds)?, used.setting))
    })
}

/// A key remembers the buckets that it has encrypted, however their objects name it.
pub(super) fn note_indirect_encryption<R: Resource>(live: &Live<R>, request: &Request, status: &mut Status) {
    if request.object.key.kind != Purpose::Encryption.target() {
        return;
    }
    for (user, used) in indirect_uses(live, request) {
        if used.is_for_own_data(user.key.kind) {
            status
                .ledger
                .encrypted_buckets
                .extend(user.arn.as_deref().and_then(Arn::parse).map(|arn| arn.resource.to_owned()));
        }
    }
}

/// The uses that objects in any namespace have recorded, and that `check_references` does not see: by a literal,
/// through another object that stands for the resource, or from before an edit. A trail's is read from CloudTrail.
fn indirect_uses<R: Resource>(live: &Live<R>, request: &Request) -> Vec<(Arc<Object>, Use)> {
    let own = &request.object;
    let place = Arn::parse(&live.arn).map_or(("", ""), |arn| (arn.account, arn.region));
    // An alias with no ARN around it is looked up in its user's own account and region. An id is the same in each
    // region of a multi-region key, and a resource's own data can be only under the one beside it.
    let names = R::aliases(live);
    let is_named = |user: &Object, used: &Use| {
        let is_alias = names.contains(&used.name);
        let is_local = !used.name.starts_with("arn:") && (is_alias || used.is_for_own_data(user.key.kind));
        let is_beside = || {
            let status = user.shared_status();
            status.region.as_deref() == Some(place.1) && (!is_alias || status.account_id.as_deref() == Some(place.0))
        };
        (is_alias || Arn::is_named(&live.arn, &used.name)) && (!is_local || is_beside())
    };
    let is_indirect = |user: &Object, used: &Use| {
        let is_direct = || own.serves(user) && request.is_referred_to_by(user);
        used.kind == own.key.kind && user.arn.as_deref() != Some(&live.arn) && is_named(user, used) && !is_direct()
    };
    let mut found = Vec::new();
    for user in request.context.store.using(&[&names[..], std::slice::from_ref(&live.arn)].concat()) {
        found.extend(user.used.iter().filter(|used| is_indirect(&user, used)).map(|used| (user.clone(), used.clone())));
    }
    found
}
