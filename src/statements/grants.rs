//! Keeps an object's grants in step with where it logs, with no gap in access when it moves.

use jiff::Timestamp;
use serde_json::json;

use super::offers;
use crate::{
    api::{
        RequiredStatements,
        ledger::{Offer, Statements},
    },
    plan::Problem,
    policy::GRANT_SID_PREFIX,
    reconcile::{Outcome, Referent, Request},
};

/// Statements that the object needs in the policy of the resource with this ARN.
pub struct Need {
    pub arn: String,
    pub statements: Statements,
    /// The object that stands for that resource, if the spec refers to one.
    pub target: Option<Referent>,
}

/// The trail or bucket whose logs are delivered.
#[derive(Clone, Copy)]
pub struct Grantee<'a> {
    pub arn: &'a str,
    /// The setting that its warnings are about.
    pub setting: &'a str,
    /// Whether Settle writes its grants.
    pub grants_access: bool,
}

/// As JSON, without the reserved start of their Sids, so that a BucketPolicy or KmsKey can declare them.
pub fn to_paste(statements: &Statements) -> String {
    let renamed = statements.iter().map(|(sid, statement)| {
        let mut statement = statement.clone();
        statement["Sid"] = json!(sid.trim_start_matches(GRANT_SID_PREFIX));
        statement
    });
    json!(renamed.collect::<Vec<_>>()).to_string()
}

/// Offers what is needed, and returns `Ok` once that is in force. What is neither needed nor
/// `in_use` (by ARN) goes a window later, since deliveries to the old place may still be under way.
pub fn keep_grants(
    outcome: &mut Outcome,
    request: &Request,
    needs: Vec<Need>,
    in_use: &[(String, Statements)],
    user: Grantee,
) -> Result<(), Problem> {
    let (now, window) = (outcome.now(), outcome.window);
    let is_kept = |arn: &str, key: &str| {
        needs.iter().any(|need| need.arn == arn && need.statements.contains_key(key))
            || in_use.iter().any(|(place, statements)| place == arn && statements.contains_key(key))
    };
    let mut offers = outcome.status.ledger.offers.clone();
    let mut awaited = Vec::new();
    outcome.status.required_statements.clear();
    for need in &needs {
        let obstacles = need.target.iter().flat_map(|target| &target.status.ledger.obstacles);
        for obstacle in obstacles.filter(|obstacle| obstacle.concerns(user.arn)) {
            outcome.add_warning(user.setting, obstacle.describe(&need.arn));
        }
        let Some(target) =
            need.target.as_ref().filter(|target| user.grants_access && !target.object.common().observe_only)
        else {
            let statements = to_paste(&need.statements);
            outcome.status.required_statements.push(RequiredStatements { resource: need.arn.clone(), statements });
            continue;
        };
        let name = request.object.key.qualify(&target.object.key);
        let offer = Offer::new(target.object.key.kind, &name, &need.arn, need.statements.clone());
        match offers.iter_mut().find(|earlier| earlier.has_target_of(&offer)) {
            Some(earlier) if earlier.withdrawn => *earlier = offer.clone(),
            Some(earlier) => earlier.statements.extend(offer.statements.clone()),
            None => offers.push(offer.clone()),
        }
        awaited.push((offer, target));
    }

    let mut result = Ok(());
    for mut offer in offers {
        let unneeded = offer.statements.keys().filter(|key| !is_kept(&offer.arn, key));
        offer.superseded =
            unneeded.map(|key| (key.clone(), offer.superseded.get(key).copied().unwrap_or(now))).collect();
        let has_expired = |since: &Timestamp| !window.covers(*since, now);
        if offer.superseded.values().filter(|since| has_expired(since)).count() == offer.statements.len() {
            // The old place has nothing to do with whether this object is Ready. Its verdict wakes this one.
            drop(offers::withdraw(outcome, request, &offer, ""));
            continue;
        }
        for (key, _) in offer.superseded.extract_if(.., |_, since| has_expired(since)) {
            offer.statements.remove(&key);
        }
        offer.superseded.values().for_each(|since| outcome.requeue_at(*since + window.0));
        let offer = offers::publish(outcome, Offer { withdrawn: false, ..offer });
        if let Some((_, target)) = awaited.iter().find(|(awaited, _)| awaited.has_target_of(&offer)) {
            result = result.and(offers::verdict(&target.status, &request.object.source_name(), &offer, ""));
        }
    }
    // An audit publishes nothing, so no verdict will come.
    if request.audited.is_some() { Ok(()) } else { result }
}
