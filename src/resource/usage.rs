//! The objects that hold a resource's deletion.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Live, Resource};
use crate::{
    api::{
        Purpose, Reason, ReferenceField, Severity, Status,
        ledger::{Phase, Use},
    },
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
        if user.deleted.is_none() && is_served && user.purposes(&object.key).any(Purpose::holds_deletion) {
            let problem = Problem::new(noun, Reason::InUse, format!("{} refers to it.", user.key));
            return Err(problem.advise(Advice::outside("Delete that object, or point it elsewhere.")));
        }
    }
    Ok(())
}

/// An object that uses the resource although no reference to this object shows it.
struct IndirectUser {
    user: Arc<Object>,
    field: &'static ReferenceField,
    setting: &'static str,
    /// Whether its ledger has the use. Otherwise only its spec does.
    is_recorded: bool,
}

/// A use that holds the deletion although no reference to this object shows it, in words.
pub fn indirect_use<R: Resource>(live: &Live<R>, request: &Request) -> Option<String> {
    indirect_users(live, request).into_iter().find_map(|IndirectUser { user, field, setting, is_recorded }| {
        // Data needs its key for as long as it exists. Two buckets that send to each other must be able to go together.
        let holds = user.deleted.is_none() || field.purpose == Purpose::Encryption;
        let arn = user.arn.as_ref().filter(|_| holds && (is_recorded || may_be_in_force(&user.status(), setting)))?;
        Some(format!("{arn} uses it for {setting}"))
    })
}

/// A key remembers the buckets that it has encrypted, however their objects name it.
pub(super) fn note_indirect_encryption<R: Resource>(live: &Live<R>, request: &Request, status: &mut Status) {
    if request.object.key.kind != Purpose::Encryption.target() {
        return;
    }
    // A key that is named deeper in a spec is for the data that goes to another bucket.
    let users = indirect_users(live, request).into_iter().filter(|found| found.field.path.len() == 1);
    for IndirectUser { user, setting, .. } in users {
        let of_user = user.status();
        if of_user.observed_generation == user.generation && may_be_in_force(&of_user, setting) {
            status.ledger.encrypted_buckets.extend(of_user.bucket_name);
        }
    }
}

/// The objects, in any namespace, that name the resource by a literal or through another object that stands for it,
/// or that used to and may still use it. A trail's use is read from CloudTrail instead.
fn indirect_users<R: Resource>(live: &Live<R>, request: &Request) -> Vec<IndirectUser> {
    let (store, own) = (&request.context.store, &request.object);
    let is_beside = |user: &Object| {
        let (status, place) = (user.shared_status(), Arn::parse(&live.arn).map(|arn| (arn.account, arn.region)));
        status.account_id.as_deref().zip(status.region.as_deref()) == place
    };
    // An alias with no ARN around it is looked up in its user's own account and region.
    let is_named = |user: &Object, literal: &str| {
        Arn::is_named(&live.arn, literal)
            || R::is_also_named(live, literal) && (literal.starts_with("arn:") || is_beside(user))
    };
    let copies = store.filter(|other| other.arn.as_deref() == Some(&live.arn) && other.key != own.key);
    let is_copy = |key: ObjectKey| copies.iter().any(|copy| copy.key == key);
    // `check_references` decides what a reference to this very object holds.
    let is_direct = |user: &Object| own.serves(user) && user.purposes(&own.key).next().is_some();
    let is_own =
        |user: &Object, used: &Use| used.kind == own.key.kind && !is_direct(user) && is_named(user, &used.name);

    let mut users = store.filter(|user| {
        user.literals.iter().any(|(kind, name)| *kind == own.key.kind && is_named(user, name))
            || user.used.iter().any(|used| is_own(user, used))
    });
    users.extend(copies.iter().flat_map(|copy| store.users(&copy.key)));
    let mut found = Vec::new();
    for user in users.into_iter().filter(|user| user.arn.as_deref() != Some(&live.arn)) {
        let mut spec: Value = user.readable_spec();
        for field in user.key.kind.references().iter().filter(|field| field.purpose.target() == own.key.kind) {
            let Some(setting) = field.path.first() else { continue };
            let names_it = |parent: &&mut Map<String, Value>| {
                field.literal_in(parent).is_some_and(|literal| is_named(&user, literal))
                    || user.key.referent_in(field, parent).is_some_and(is_copy)
            };
            let is_recorded = user.used.iter().any(|used| used.setting == *setting && is_own(&user, used));
            if is_recorded || field.parents(&mut spec).iter().any(names_it) {
                found.push(IndirectUser { user: user.clone(), field, setting, is_recorded });
            }
        }
    }
    found
}

/// Naming a resource does not hold it where AWS refuses the use, or any tenant could hold any resource.
fn may_be_in_force(user: &Status, setting: &str) -> bool {
    let items = || user.ledger.settings.get(setting).into_iter().flat_map(|items| items.values());
    if items().next().is_none() {
        // An observed resource's settings have no ledger, and one that was just declared has none yet.
        return user.reason() != Some(Reason::Suspended)
            && user.pending.iter().all(|pending| pending.setting != setting);
    }
    let was_taken = items().all(|item| item.phase == Phase::Confirmed || item.accepted.is_some());
    let mut pending = user.pending.iter().filter(|pending| pending.setting == setting);
    was_taken || !pending.any(|pending| pending.reason.severity() != Severity::Passing)
}
