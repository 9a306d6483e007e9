//! How an object gets statements into another's policy without writing to it: it publishes an
//! offer in its own status, and reads the verdict in the other's.

use std::{sync::Arc, time::Duration};

use serde_json::Value;

use crate::{
    api::{
        Kind, Purpose, Reason, Status,
        ledger::{Claim, Ledger, Offer, Origin, Statements, Verdict},
    },
    cluster::Object,
    plan::{Problem, Retry},
    policy::{Contribution, grants, stand_in},
    reconcile::{Outcome, Referent, Request},
};

#[derive(Default)]
pub struct Contributions {
    pub list: Vec<Contribution>,
    /// Some object has yet to publish its statements.
    pub is_incomplete: bool,
    /// The object that has the policy is being deleted.
    pub is_being_deleted: bool,
    /// The statement that can stand in for grants, in a policy that may have one.
    pub stand_in: Option<Value>,
}

/// The offers to the object at hand, whose resource has this ARN. `vet.rs` decides which of them may count.
pub fn gather(request: &Request, arn: &str) -> Contributions {
    let mut contributions =
        Contributions { is_being_deleted: request.object.deleted.is_some(), ..Contributions::default() };
    let writes = !request.common.observe_only;
    for user in request.users() {
        // The user's grants now belong to whoever was given its resource.
        if user.reason() == Some(Reason::NotOwned) {
            continue;
        }
        let Ledger { offers, last_good, .. } = if user.has_offers { user.status().ledger } else { Ledger::default() };
        let (key, own_name) = (&request.object.key, user.key.qualify(&request.object.key));
        let offer = offers.into_iter().find(|offer| offer.name == own_name && offer.arn == arn);
        let origin = (user.key.namespace != key.namespace).then(|| Origin::Namespace(user.key.namespace.to_string()));
        let is_expected = user.purposes(&request.object.key).any(|purpose| purpose == Purpose::Statements);
        contributions.is_incomplete |= is_expected && offer.is_none() && user.reason() != Some(Reason::InvalidSpec);
        let (source, title) = (user.source_name(), format!("{} {}", user.key.kind, key.qualify(&user.key)));
        // The last good statements are those of the policy that the object is a part of.
        let last_good = if offer.is_some() && is_expected { last_good } else { Statements::new() };
        let named = Contribution { source, title, origin, last_good, ..Contribution::default() };
        // In the seconds before a deleted object withdraws, statements that were held until then must not go in.
        let is_on_hold = |offer: &Offer| offer.unchecked && writes || is_expected && user.deleted.is_some();
        contributions.list.push(match offer {
            Some(offer) if user.common().suspend || is_on_hold(&offer) && !offer.withdrawn => {
                Contribution { paused: Some(offer), ..named }
            }
            offer => Contribution { offer, ..named },
        });
    }
    contributions
}

impl Offer {
    pub fn new(kind: Kind, name: &str, arn: &str, statements: Statements) -> Self {
        Self {
            kind,
            name: name.to_owned(),
            arn: arn.to_owned(),
            statements,
            published: Default::default(),
            id: None,
            exclusive: false,
            withdrawn: false,
            unchecked: false,
            superseded: Default::default(),
        }
    }

    pub fn has_target_of(&self, other: &Self) -> bool {
        (self.kind, &self.name, &self.arn) == (other.kind, &other.name, &other.arn)
    }
}

/// Puts an offer in the status, in place of any earlier one to the same resource, and returns it as published.
pub fn publish(outcome: &mut Outcome, mut offer: Offer) -> Offer {
    let (now, is_preview) = (outcome.now(), outcome.is_preview());
    let offers = &mut outcome.status.ledger.offers;
    match offers.iter_mut().find(|earlier| earlier.has_target_of(&offer)) {
        Some(earlier) => {
            let asks_the_same = *earlier
                == Offer { published: earlier.published, superseded: earlier.superseded.clone(), ..offer.clone() };
            // Each round of a preview publishes the offer anew, and must get the same time as the last.
            let later = if is_preview { now } else { now.max(earlier.published + Duration::from_millis(1)) };
            offer.published = if asks_the_same { earlier.published } else { later };
            *earlier = offer.clone();
        }
        None => {
            offer.published = now;
            offers.push(offer.clone());
        }
    }
    offer
}

/// How an offer has fared, by the status of the object that it was made to.
pub fn verdict(target: &Status, source: &str, offer: &Offer, setting: &str, outcome: &Outcome) -> Result<(), Problem> {
    // In a preview, a later setting may have added to the offer that the verdict is about.
    let is_current =
        |verdict: &&Verdict| verdict.offer == offer.published || outcome.is_preview() && verdict.offer == outcome.now();
    let verdict = target.ledger.sources.get(source).and_then(|source| source.verdict.as_ref());
    let is_covered = |_: &&Verdict| stand_in::covers(offer, target.account_id.as_deref().unwrap_or_default());
    let stand_in = target.ledger.stand_in.as_ref().filter(is_covered);
    let Some(verdict) = stand_in.or(verdict.filter(is_current)) else {
        let denial = target.pending.iter().find(|pending| pending.reason == Reason::AccessDenied);
        let obstacle =
            match (denial, target.stalled().or(target.reason().filter(|reason| *reason == Reason::Suspended))) {
                // The denial may be a lockout, whose message has the way back.
                (Some(denial), _) => format!(", but that object is {}: {}", denial.reason, denial.message),
                (None, Some(reason)) => format!(", but that object is {reason}."),
                (None, None) => ".".to_owned(),
            };
        let message = format!("waiting for {} {:?} to update its policy{obstacle}", offer.kind, offer.name);
        return Err(Problem::new(setting, Reason::WaitingForReference, message));
    };
    match verdict.reason {
        Reason::Settled => Ok(()),
        Reason::WaitingForReference => {
            let message = format!("waiting for {} {:?}, which {}", offer.kind, offer.name, verdict.message);
            Err(Problem::new(setting, Reason::WaitingForReference, message))
        }
        reason => Err(Problem {
            since: verdict.since,
            retry: Retry::ByAnother,
            ..Problem::new(setting, reason, &verdict.message)
        }),
    }
}

/// The object that an offer was made to, while it still stands for that resource.
pub fn target(request: &Request, offer: &Offer) -> Option<Referent> {
    let target = request.look_up(&request.object.key.qualified(offer.kind, &offer.name)).ok()?;
    (target.arn == offer.arn && !target.object.common().observe_only).then_some(target)
}

/// Has an offer's statements removed, and drops the offer once they read back as gone. Where the
/// target's object is gone, they stay with its resource. One whose deletion is held keeps only the Denies.
pub fn withdraw(outcome: &mut Outcome, request: &Request, offer: &Offer, setting: &str) -> Result<(), Problem> {
    let key = request.object.key.qualified(offer.kind, &offer.name);
    let has_yet_to_find_its_resource = |target: Arc<Object>| {
        target.deleted.is_none() && !target.common().observe_only && target.status().ledger.claim == Claim::Unknown
    };
    if let Some(target) = target(request, offer) {
        let offer = publish(outcome, Offer { withdrawn: true, ..offer.clone() });
        verdict(&target.status, &request.object.source_name(), &offer, setting, outcome)?;
        // A preview has removed nothing, so the target's next one needs the offer again.
        if outcome.is_preview() {
            return Ok(());
        }
    } else if request.context.store.get(&key).is_some_and(has_yet_to_find_its_resource) {
        request.look_up(&key).map_err(|problem| problem.about(setting))?;
    }
    outcome.status.ledger.offers.retain(|other| !other.has_target_of(offer));
    Ok(())
}

/// An object that is being deleted strips nothing from its policy first. It only notes which grants have
/// ended, so that it does not take them for those of a trail that was retained. They and the other statements
/// go with the resource, or once its deletion turns out to be held.
pub fn note_withdrawals(request: &Request, outcome: &mut Outcome) {
    let offers = gather(request, outcome.status.arn.as_deref().unwrap_or_default()).list;
    for Contribution { source, offer, .. } in offers {
        let is_grants = |offer: &Offer| offer.statements.keys().all(|key| grants::purpose(key).is_some());
        let Some(offer) = offer.filter(is_grants) else { continue };
        if !offer.withdrawn {
            outcome.status.ledger.ended_grants.retain(|sid| !offer.statements.contains_key(sid));
            continue;
        }
        outcome.status.ledger.sources.entry(source.clone()).or_default().verdict =
            Some(Verdict::settled(offer.published));
        outcome.answered.insert(source);
        outcome.status.ledger.ended_grants.extend(offer.statements.into_keys());
    }
}

pub fn withdraw_all(outcome: &mut Outcome, request: &Request, setting: &str) -> Result<(), Problem> {
    let mut result = Ok(());
    for offer in outcome.status.ledger.offers.clone() {
        result = result.and(withdraw(outcome, request, &offer, setting));
    }
    result
}

pub fn report_undeclared(outcome: &mut Outcome, undeclared: Vec<String>) {
    if undeclared.iter().any(|key| !outcome.status.undeclared_statements.contains(key)) {
        let advice = "They are kept: declare them, or set exclusive on a BucketPolicy to remove them.";
        let note = format!("the bucket's policy has statements that no object declares: {undeclared:?}. {advice}");
        outcome.warn_of_change("UndeclaredStatements", super::SETTING, note);
    }
    outcome.status.undeclared_statements = undeclared;
}
