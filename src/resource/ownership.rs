//! Whose a resource is: by its owner tag, or by adoption. Every change of the ledger's claim is here.

use serde_json::json;

use super::{Live, Resource, tags::TAGS};
use crate::{
    api::{
        Fingerprint, Reason, Status,
        ledger::{Claim, Ledger},
    },
    aws::Advice,
    plan::Problem,
    reconcile::{OWNER_TAG, Outcome, Request, SUSPEND_TAG},
};

/// Decides whether the object may write to the resource that it has found: as its owner, or to adopt it.
pub(super) fn claim<R: Resource>(live: &Live<R>, request: &Request, outcome: &mut Outcome) -> Result<Claim, Problem> {
    let claim = if is_ours(live, request, outcome)? {
        Claim::Ours
    } else {
        check_adoption(live, request, request.adoption_refusal()?).inspect_err(|_| disown(&mut outcome.status))?;
        Claim::Adopting
    };
    outcome.status.ledger.claim = claim;
    check_suspend_tag(outcome, R::NOUN).map(|()| claim)
}

/// Where the tags cannot be read, a resource that is known to be ours stays so.
pub(super) fn is_ours<R: Resource>(live: &Live<R>, request: &Request, outcome: &mut Outcome) -> Result<bool, Problem> {
    let (now, window, ledger) = (outcome.now(), outcome.window, &mut outcome.status.ledger);
    let was_ours = ledger.claim == Claim::Ours;
    let tags = match &live.tags {
        Ok(tags) => tags,
        Err(_) if was_ours => return Ok(true),
        Err(error) => return Err(Problem::from_error(TAGS, error)),
    };
    ledger.suspended = tags.contains_key(SUSPEND_TAG);
    let was_just_replaced = |tag: &str| {
        let item = ledger.settings.get(TAGS).and_then(|items| items.get(OWNER_TAG));
        item.is_some_and(|item| item.is_in_doubt(now, window) && item.previous.contains(&Fingerprint::of(&json!(tag))))
    };
    match tags.get(OWNER_TAG) {
        Some(tag) => Ok(*tag == request.owner() || was_ours && was_just_replaced(tag)),
        None if !was_ours && ledger.creation.is_unclear(now, window) => {
            let message = "the call that creates it got no answer. It exists, and its owner tag does not show yet.";
            Err(Problem::new(R::NOUN, Reason::Propagating, message).advise(Advice::WAIT))
        }
        // Where the status proves that we set the tag, its absence is drift.
        None => Ok(was_ours),
    }
}

pub(super) fn check_suspend_tag(outcome: &Outcome, noun: &str) -> Result<(), Problem> {
    if !outcome.status.ledger.suspended {
        return Ok(());
    }
    let message = format!("it has the tag {SUSPEND_TAG}, so Settle writes nothing.");
    Err(Problem::new(noun, Reason::Suspended, message).advise(Advice::outside("Remove the tag in AWS to resume.")))
}

fn check_adoption<R: Resource>(live: &Live<R>, request: &Request, refusal: Option<&str>) -> Result<(), Problem> {
    let problem = |reason, cause: &str| Problem::new(R::NOUN, reason, format!("{} {cause}", live.arn));
    let not_owned =
        |cause: &str, advice: &str| Err(problem(Reason::NotOwned, cause).advise(Advice::spec(advice.to_owned())));
    // Only an owner in this cluster and namespace can be known to be gone.
    let key = &request.object.key;
    let is_gone = |name| request.context.store.get(&key.sibling(key.kind, name)).is_none();
    match (live.tags.as_ref().ok().and_then(|tags| tags.get(OWNER_TAG)), refusal) {
        (Some(tag), _) if !tag.strip_prefix(&request.owner_prefix()).is_some_and(is_gone) => {
            let command = R::handover(live, &request.owner());
            not_owned(&format!("belongs to {tag:?}."), &format!("To hand it over to this object, run: {command}"))
        }
        (Some(tag), _) if !request.common.adopt => {
            not_owned(&format!("belonged to {tag:?}, which is gone."), "Set adopt: true to take it over.")
        }
        (None, _) if !request.common.adopt => not_owned(
            "exists, and Settle did not create it.",
            "Set adopt: true to take it over, or observeOnly: true to watch it.",
        ),
        (_, Some(refusal)) => Err(problem(Reason::NotAllowed, &format!("may not be adopted: {refusal}"))),
        (_, None) => Ok(()),
    }
}

/// A call of ours has created the resource, or its owner tag names this object.
pub fn own(status: &mut Status) {
    status.ledger.claim = Claim::Ours;
}

/// AWS has no such resource.
pub(super) fn note_absent(status: &mut Status) {
    status.ledger.claim = Claim::Nothing;
}

/// The object turns out to stand for another resource, of which nothing is known yet.
pub fn start_over(status: &mut Status) {
    status.ledger.claim = Claim::Unknown;
    status.ledger.settings.clear();
}

/// Forgets a resource that is not ours, so that no other object relies on it and deletion leaves it alone.
pub(super) fn disown(status: &mut Status) {
    let Ledger { creation, published_key, encrypted_buckets, exported, baselines, .. } =
        std::mem::take(&mut status.ledger);
    let kept = Ledger { creation, published_key, encrypted_buckets, exported, baselines, ..Ledger::default() };
    status.ledger = Ledger { claim: Claim::Nothing, ..kept };
    status.arn = None;
    status.clear_delivery_status();
    status.undeclared_statements.clear();
}
