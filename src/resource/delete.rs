//! Deletes a resource under `deletionPolicy: Delete`.

use super::{Resource, ownership, steps};
use crate::{
    api::{
        Purpose, Reason, Severity, Status,
        ledger::{Claim, Creation, Ledger},
    },
    aws::Advice,
    plan::{Halt, Problem},
    reconcile::{Journal, Outcome, Request},
};

/// Ends every message about a deletion that is not done.
pub const WAY_OUT: &str = "To let the object go and leave AWS as it is, set deletionPolicy: Retain.";

/// Returns `Ok` once the resource is deleted, absent, or found to be somebody else's.
pub(super) async fn delete<R: Resource>(request: &Request, journal: &mut Journal) -> Result<(), Halt> {
    let Ledger { claim, creation, .. } = &journal.status.ledger;
    if *claim == Claim::Nothing && creation.unclear.is_none() && creation.exists.is_none() {
        return Ok(());
    }
    let result = find_and_delete::<R>(request, journal).await;
    // An object that never got as far as having anything is let go when only a person could get it further.
    let Status { arn, ledger, .. } = &journal.status;
    let never_started =
        matches!(ledger.claim, Claim::Unknown | Claim::Nothing) && ledger.creation.began.is_none() && arn.is_none();
    match result {
        Err(Halt::Problem(problem)) if never_started && problem.reason.severity() != Severity::Passing => Ok(()),
        other => other,
    }
}

async fn find_and_delete<R: Resource>(request: &Request, journal: &mut Journal) -> Result<(), Halt> {
    let (resource, _lock) = steps::resolve::<R>(request.object.readable_spec(), request, journal).await?;
    let found = match resource.find(journal).await {
        Err(Halt::Problem(problem)) if problem.reason == Reason::Gone => None,
        lookup => lookup?.found(),
    };
    let (now, window, creation) = (journal.now(), journal.window, journal.status.ledger.creation.clone());
    // Deleting first would let a call that is still under way create the resource again.
    let may_yet_land = creation.unclear.is_some_and(|sent| now < sent + window.tenth());
    if may_yet_land || found.is_none() && (creation.is_unclear(now, window) || creation.is_recent(now, window)) {
        let message = "waiting for an unfinished creation to show, so that nothing is left behind.";
        return Err(Problem::new(R::NOUN, Reason::Deleting, message).into());
    }

    if let Some(live) = found {
        live.tags.clone().map_err(R::halt)?;
        if ownership::is_ours(&live, request, journal)? {
            ownership::own(&mut journal.status);
            ownership::check_suspend_tag(journal, R::NOUN)?;
            check_unused(request, R::NOUN)?;
            R::delete(&live, journal).await?;
            journal.inform("Deleted", format!("deleted {}.", live.arn));
        } else {
            ownership::disown(&mut journal.status);
        }
    }
    ownership::note_absent(&mut journal.status);
    journal.status.ledger.creation = Creation::default();
    Ok(())
}

/// A reference holds the deletion, unless its own object is being deleted too.
fn check_unused(request: &Request, noun: &str) -> Result<(), Problem> {
    for user in request.users() {
        if user.deleted.is_none() && user.purposes(&request.object.key).any(Purpose::holds_deletion) {
            let problem = Problem::new(noun, Reason::InUse, format!("{} refers to it.", user.key));
            return Err(problem.advise(Advice::outside("Delete that object, or point it elsewhere.")));
        }
    }
    Ok(())
}

/// Stores the status ahead of a call that deletes, which proves that the spec still says `Delete`.
pub async fn announce(journal: &mut Journal, noun: &str) -> Result<(), Halt> {
    journal.checkpoint(vec![Problem::new(noun, Reason::Deleting, format!("deleting it. {WAY_OUT}"))]).await
}

/// A use that only AWS knows of. No object's change will end it, so it is looked at again with backoff.
pub fn in_use(outcome: &mut Outcome, noun: &str, by: &str) -> Halt {
    outcome.retry_for(Reason::Conflict);
    Problem::new(noun, Reason::InUse, format!("{by}."))
        .advise(Advice::spec("End that use, or set forceDestroy."))
        .into()
}
