//! Keeps an object's grants in step with where it sends data, with no gap in access when it moves.

use jiff::Timestamp;
use serde_json::json;

use super::{offers, vet};
use crate::{
    api::{
        Reason, RequiredStatements,
        ledger::{Offer, Statements},
    },
    plan::Problem,
    policy::{
        GRANT_SID_PREFIX,
        grants::{is_named, purpose},
    },
    reconcile::{Outcome, Referent, Request},
};

/// The setting under which an object reports on its grants as a whole.
pub const SETTING: &str = "grants";

/// Bounds the status of a bucket with a thousand destinations.
const MAX_REQUIRED: usize = 100;

/// Statements that the object needs in the policy of the resource with this ARN.
pub struct LogNeed {
    pub arn: String,
    pub statements: Statements,
    /// The object that stands for that resource, if the spec refers to one.
    pub target: Option<Referent>,
}

/// The trail or bucket whose logs are delivered.
#[derive(Clone, Copy)]
pub struct LogSource<'a> {
    pub arn: &'a str,
    /// The setting that its warnings are about.
    pub setting: &'a str,
    /// How the names of its grants start.
    pub sid_prefix: &'a str,
    /// Whether Settle writes its grants.
    pub grants_access: bool,
}

/// As JSON, without the reserved start of their Sids, so that a BucketPolicy or KmsKey can declare them.
fn to_paste(statements: &Statements) -> String {
    let renamed = statements.iter().map(|(sid, statement)| {
        let mut statement = statement.clone();
        statement["Sid"] = json!(sid.trim_start_matches(GRANT_SID_PREFIX));
        statement
    });
    json!(renamed.collect::<Vec<_>>()).to_string()
}

/// Replaces the setting's part of `status.requiredStatements`, given the statements for each resource.
pub fn set_required(outcome: &mut Outcome, setting: &str, needed: impl IntoIterator<Item = (String, Statements)>) {
    let required = &mut outcome.status.required_statements;
    // Release 0.1.0 did not say which setting an entry was for.
    required.retain(|entry| entry.setting != setting && !entry.setting.is_empty());
    required.extend(needed.into_iter().take(MAX_REQUIRED).map(|(resource, statements)| RequiredStatements {
        resource,
        statements: to_paste(&statements),
        setting: setting.to_owned(),
    }));
    required.sort_by(|one, other| one.setting.cmp(&other.setting));
}

/// Offers what the delivery of logs needs, and returns `Ok` once that is in force. What is `in_use` (by ARN) stays too.
pub fn keep_grants(
    outcome: &mut Outcome,
    request: &Request,
    needs: Vec<LogNeed>,
    in_use: &[(String, Statements)],
    user: LogSource,
) -> Result<(), Problem> {
    let (mut offered, mut required) = (Vec::new(), Vec::new());
    for need in &needs {
        let obstacles = need.target.iter().flat_map(|target| &target.status.ledger.obstacles);
        for obstacle in obstacles.filter(|obstacle| obstacle.concerns(user.arn)) {
            outcome.add_warning(user.setting, obstacle.describe(&need.arn));
        }
        match need.target.as_ref().filter(|target| user.grants_access && !target.object.common().observe_only) {
            Some(target) => offered.push((target, &need.statements)),
            None => required.push((need.arn.clone(), need.statements.clone())),
        }
    }
    set_required(outcome, user.setting, required);
    let is_needed =
        |arn: &str, sid: &str| needs.iter().any(|need| need.arn == arn && need.statements.contains_key(sid));
    let is_in_use =
        |arn: &str, sid: &str| in_use.iter().any(|(place, statements)| place == arn && statements.contains_key(sid));
    keep_offers(outcome, request, &offered, user.sid_prefix, is_needed, is_in_use)
}

/// Offers statements to their targets, and returns `Ok` once they are in force. An earlier one that is neither needed
/// nor in use (by its target's ARN and its Sid) goes a window later, since deliveries may still be under way.
///
/// Several settings may have statements in one offer. This touches only the grants whose names start with `sid_prefix`.
pub fn keep_offers(
    outcome: &mut Outcome,
    request: &Request,
    offered: &[(&Referent, &Statements)],
    sid_prefix: &str,
    is_needed: impl Fn(&str, &str) -> bool,
    is_in_use: impl Fn(&str, &str) -> bool,
) -> Result<(), Problem> {
    let (now, window) = (outcome.now(), outcome.window);
    // A preview looks ahead to when the setting is written and the window has passed.
    let has_moved = outcome.is_preview() && offered.iter().all(|(target, _)| takes_offers_of(request, target));
    let is_kept = |arn: &str, sid: &str| is_needed(arn, sid) || !has_moved && is_in_use(arn, sid);
    let mut offers = outcome.status.ledger.offers.clone();
    let mut awaited = Vec::new();
    for (target, statements) in offered {
        let name = request.object.key.qualify(&target.object.key);
        let offer = Offer::new(target.object.key.kind, &name, &target.arn, (*statements).clone());
        match offers.iter_mut().find(|earlier| earlier.has_target_of(&offer)) {
            Some(earlier) if earlier.withdrawn => *earlier = offer.clone(),
            Some(earlier) => earlier.statements.extend(offer.statements.clone()),
            None => offers.push(offer.clone()),
        }
        awaited.push((offer, target));
    }

    let mut result = Ok(());
    for mut offer in offers.into_iter().filter(|offer| offer.statements.keys().any(|sid| is_named(sid, sid_prefix))) {
        // The target has revoked these, and would hold the offer's other grants for as long as they are in it.
        let mut unshared = without_consent(request, &offer);
        unshared.retain(|sid| awaited.iter().all(|(new, _)| !new.statements.contains_key(sid)));
        for sid in offer.statements.keys().filter(|sid| is_named(sid, sid_prefix)) {
            match is_kept(&offer.arn, sid) && !unshared.contains(sid) {
                true => drop(offer.superseded.remove(sid)),
                false => drop(offer.superseded.entry(sid.clone()).or_insert(now)),
            }
        }
        let has_expired = |sid: &String, since: &Timestamp| {
            is_named(sid, sid_prefix) && (has_moved || !window.covers(*since, now) || unshared.contains(sid))
        };
        if offer.superseded.iter().filter(|(sid, since)| has_expired(sid, since)).count() == offer.statements.len() {
            // The old place has nothing to do with whether this object is Ready. Its verdict wakes this one.
            drop(offers::withdraw(outcome, request, &offer, ""));
            continue;
        }
        for (sid, _) in offer.superseded.extract_if(.., |sid, since| has_expired(sid, since)) {
            offer.statements.remove(&sid);
        }
        let own = offer.superseded.iter().filter(|(sid, _)| is_named(sid, sid_prefix));
        own.for_each(|(_, since)| outcome.requeue_at(*since + window.0));
        let offer = offers::publish(outcome, Offer { withdrawn: false, ..offer });
        if let Some((_, target)) = awaited.iter().find(|(awaited, _)| awaited.has_target_of(&offer)) {
            result = result.and(offers::verdict(&target.status, &request.object.source_name(), &offer, "", outcome));
        }
    }
    // An audit publishes nothing, so no verdict will come.
    if request.audited.is_some() { Ok(()) } else { result }
}

fn takes_offers_of(request: &Request, target: &Referent) -> bool {
    let ledger = &target.status.ledger;
    let verdict = ledger.sources.get(&request.object.source_name()).and_then(|source| source.verdict.as_ref());
    target.status.reason() != Some(Reason::Suspended)
        && ledger.stand_in.as_ref().or(verdict).is_some_and(|verdict| verdict.reason == Reason::Settled)
}

/// The Sids in an offer that its target's object vetoes for lack of consent.
fn without_consent(request: &Request, offer: &Offer) -> Vec<String> {
    let (store, own) = (&request.context.store, &request.object.key);
    let Some(target) = store.get(&own.qualified(offer.kind, &offer.name)) else { return Vec::new() };
    let is_refused = |purpose| store.consents(&target, &own.namespace, purpose) == Some(false);
    let crosses = target.key.namespace != own.namespace;
    let unshared = offer.statements.iter().filter(|(sid, grant)| {
        crosses && (purpose(sid).is_some_and(is_refused) || vet::is_for_unshared_bucket(grant, &own.namespace, store))
    });
    unshared.map(|(sid, _)| sid.clone()).collect()
}
