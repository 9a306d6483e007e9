//! Deletes a resource under `deletionPolicy: Delete`.

use std::{sync::Arc, time::Duration};

use super::{Live, Lookup, Resource, create, ownership, steps, usage};
use crate::{
    api::{
        Reason, Severity, Status,
        ledger::{Claim, Creation, Ledger},
    },
    aws::Advice,
    plan::{Halt, Problem},
    reconcile::{Journal, Outcome, Request, ResourceLock},
    setting,
};

/// Ends every message about a deletion that is not done.
pub const WAY_OUT: &str = "To let the object go and leave AWS as it is, set deletionPolicy: Retain.";

/// Returns `Ok` once the resource is deleted, absent, or found to be somebody else's.
pub(super) async fn delete<R: Resource>(request: &Request, journal: &mut Journal) -> Result<(), Halt> {
    if has_nothing(&journal.status) {
        return Ok(());
    }
    note_late_calls(journal);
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

/// Whether the object is known to own no resource.
pub(super) fn has_nothing(status: &Status) -> bool {
    let Ledger { claim, creation, .. } = &status.ledger;
    *claim == Claim::Nothing && creation.unclear.is_none() && creation.exists.is_none()
}

/// A deletion needs no valid spec.
pub(super) async fn resolve<R: Resource>(
    request: &Request,
    outcome: &mut Outcome,
) -> Result<(Arc<R>, Option<ResourceLock>), Halt> {
    steps::resolve::<R>(request.spec().unwrap_or_else(|_| request.object.readable_spec()), request, outcome).await
}

/// To a deletion, a key that is gone for good is merely absent.
pub(super) async fn find<R: Resource>(resource: &Arc<R>, outcome: &mut Outcome) -> Result<Lookup<R>, Halt> {
    match resource.find(outcome).await {
        Err(Halt::Problem(problem)) if problem.reason == Reason::Gone => Ok(Lookup::Absent),
        lookup => lookup,
    }
}

async fn find_and_delete<R: Resource>(request: &Request, journal: &mut Journal) -> Result<(), Halt> {
    let request = &request.with_baselines(journal).await?;
    let (resource, _lock) = resolve::<R>(request, journal).await?;
    let found = find(&resource, journal).await?.found();
    let (now, window, creation) = (journal.now(), journal.window, journal.status.ledger.creation.clone());
    // The call is not repeated on a read that may be stale, since the name may be somebody else's by now.
    let is_deleted = journal.retry_state.deleted.is_some_and(|deleted| window.covers(deleted, now));
    if is_deleted && found.is_some() {
        return Err(still_shown(R::NOUN));
    }
    // Deleting first would let a call that is still under way create the resource again.
    let may_yet_land = creation.unclear.is_some_and(|sent| now < sent + window.tenth());
    let may_yet_show = found.is_none() && (creation.is_unclear(now, window) || creation.is_recent(now, window));
    if !is_deleted && (may_yet_land || may_yet_show) {
        let message = "waiting for an unfinished creation to show, so that nothing is left behind.";
        return Err(Problem::new(R::NOUN, Reason::Deleting, message).into());
    }
    if !is_deleted && found.is_none() {
        let lag = create::check_not_newly_adopted(journal, R::NOUN, &request.common);
        lag.map_err(|problem| Problem { reason: Reason::Deleting, ..problem })?;
    }
    if let Some(live) = found {
        live.tags.clone().map_err(R::halt)?;
        if ownership::is_ours(&live, request, journal)? {
            ownership::own(&mut journal.status);
            ownership::check_suspend_tag(journal, R::NOUN)?;
            delete_unless_held(&live, request, journal).await?;
            journal.inform("Deleted", format!("deleted {}.", live.arn));
            request.context.note_deleted(live.arn.clone(), journal.now());
            if R::VANISHES {
                journal.retry_state.deleted = Some(journal.now());
                if resource.find(journal).await?.found().is_some() {
                    return Err(still_shown(R::NOUN));
                }
            }
        } else {
            ownership::disown(&mut journal.status);
        }
    } else if let Some(arn) = journal.status.arn.clone() {
        // A call whose answer was lost may have deleted it.
        request.context.note_deleted(arn, now);
    }
    if R::VANISHES {
        wait_for_late_calls(journal, R::NOUN)?;
    }
    ownership::note_absent(&mut journal.status);
    journal.status.ledger.creation = Creation::default();
    Ok(())
}

/// Notes until when an earlier write may land. After a restart, only the status says that a deletion was sent.
fn note_late_calls(outcome: &mut Outcome) {
    let noted = outcome.retry_state.deletion_lands_by.unwrap_or_else(|| {
        let is_sent = |problem: &Problem| matches!(problem.reason, Reason::Deleting | Reason::Unavailable);
        outcome.now() + if outcome.reported().iter().any(is_sent) { outcome.window.tenth() } else { Duration::ZERO }
    });
    outcome.retry_state.deletion_lands_by = outcome.status.ledger.last_change().max(Some(noted));
}

/// Keeps the object while a call that got no answer may land, since that would hit the resource of its successor.
pub fn wait_for_late_calls(outcome: &mut Outcome, noun: &str) -> Result<(), Halt> {
    let lands_by = outcome.retry_state.deletion_lands_by.filter(|lands_by| outcome.now() < *lands_by);
    let Some(lands_by) = lands_by else { return Ok(()) };
    outcome.requeue_at(lands_by);
    let message = "an earlier call may have got no answer, and may still land.";
    Err(Problem::new(noun, Reason::Deleting, message).advise(Advice::WAIT).into())
}

fn still_shown(noun: &str) -> Halt {
    Problem::new(noun, Reason::Deleting, "it is deleted, but AWS still shows it.").advise(Advice::WAIT).into()
}

async fn delete_unless_held<R: Resource>(
    live: &Arc<Live<R>>,
    request: &Request,
    journal: &mut Journal,
) -> Result<(), Halt> {
    usage::note_indirect_encryption(live, request, &mut journal.status);
    let delete = async {
        usage::check_references(request, &journal.status, R::NOUN)?;
        check_unused(live, journal).await?;
        check_no_new_user(live, request, journal)?;
        R::delete(live, journal).await
    };
    let result = delete.await;
    if let Err(Halt::Problem(problem)) = &result {
        if problem.reason == Reason::Unavailable {
            journal.retry_state.deletion_lands_by = Some(journal.now() + journal.window.tenth());
        }
        let settings = steps::while_held(live, problem.reason, journal).await;
        setting::apply(&settings, &live.reads, R::READS_IN_A_ROW, journal).await?;
    }
    result
}

/// Stores the status ahead of a call that deletes, which proves that the spec still says `Delete`.
pub async fn announce(journal: &mut Journal, noun: &str) -> Result<(), Halt> {
    journal.checkpoint(vec![Problem::new(noun, Reason::Deleting, format!("deleting it. {WAY_OUT}"))]).await
}

/// Holds the deletion for a use that no reference shows, unless `forceDestroy` overrides that.
pub(super) async fn check_unused<R: Resource>(live: &Live<R>, outcome: &mut Outcome) -> Result<(), Halt> {
    if R::forces_deletion(live) {
        return Ok(());
    }
    let usage = R::use_in_aws(live, &outcome.status).await.map_err(R::halt)?;
    hold_for(usage, R::NOUN, outcome)
}

/// Holds the deletion for an object that has begun to use the resource during the calls to AWS. It makes no call.
pub fn check_no_new_user<R: Resource>(live: &Live<R>, request: &Request, outcome: &mut Outcome) -> Result<(), Halt> {
    usage::note_indirect_encryption(live, request, &mut outcome.status);
    usage::check_references(request, &outcome.status, R::NOUN)?;
    hold_for(usage::indirect_use(live, request).filter(|_| !R::forces_deletion(live)), R::NOUN, outcome)
}

fn hold_for(usage: Option<String>, noun: &str, outcome: &mut Outcome) -> Result<(), Halt> {
    let Some(usage) = usage else { return Ok(()) };
    // Such a use can end without waking this object, so it is looked at again with backoff.
    outcome.retry_for(Reason::Conflict);
    let problem = Problem::new(noun, Reason::InUse, format!("{usage}."));
    Err(problem.advise(Advice::spec("End that use, or set forceDestroy.")).into())
}
