//! One reconcile of one object, of any kind: its finalizer, its kind's work, and the one way out that stores its status.

use std::sync::Arc;

use jiff::Timestamp;

use super::{export::export, writer::ApiWriter};
use crate::{
    api::ledger::Claim,
    aws::Advice,
    cluster::{Cluster, Event, FINALIZER, Object},
    plan::Halt,
    reconcile::{Intervals, Journal, ObjectWriter, Options, Outcome, Reconciler, Request, Requeue, RetryState},
    resource::delete::WAY_OUT,
    statements::offers,
};

/// Returns `None` once the object is let go, and an error if even that cannot be stored.
pub async fn reconcile_object(
    reconciler: &dyn Reconciler,
    request: &Request,
    cluster: &Arc<Cluster>,
    retry_state: RetryState,
) -> Result<Option<(RetryState, Requeue)>, Halt> {
    let object = &request.object;
    let mut writer = ApiWriter { cluster: cluster.clone(), object: object.clone() };
    let has_finalizer = object.finalizers.iter().any(|name| name == FINALIZER);
    if object.deleted.is_some() && (object.retains() || !has_finalizer) {
        writer.set_finalizer(false).await?;
        if let Some(note) = left_behind(object).filter(|_| has_finalizer) {
            cluster.recorder(object)(Event { is_warning: false, reason: "Retained".into(), note });
        }
        return Ok(None);
    }

    let (stored, mut intervals, clock) = (object.status(), intervals(request), request.context.clock.clone());
    let now = move || to_milliseconds(clock());
    let outcome =
        Outcome::new(&stored, object.generation, retry_state, intervals.window, now, cluster.recorder(object));
    let mut journal = Journal::new(outcome, stored, writer);
    request.note_encrypted_buckets(&mut journal.status);
    let mut result = match object.deleted {
        None => apply(reconciler, request, &mut journal).await,
        Some(_) => match finalize(reconciler, request, &mut journal).await {
            Ok(()) => return Ok(None),
            Err(halt) => Err(halt.map(|problem| problem.advise(Advice::spec(WAY_OUT)).on_recheck(false))),
        },
    };
    // A long interval must not be a way to keep what a Baseline would undo.
    if request.note_breaches(&mut journal, result.as_ref().copied()) {
        intervals.interval = intervals.interval.min(intervals.resync);
    }
    if result.is_ok() {
        result = export(cluster, request, &mut journal).await;
    }
    Ok(Some(journal.finish(result, intervals).await))
}

/// What an object that goes under `Retain` leaves in AWS, in words.
fn left_behind(object: &Object) -> Option<String> {
    let status = object.status();
    if let Some(arn) = status.arn.filter(|_| status.ledger.claim == Claim::Ours) {
        return Some(format!(
            "{arn} stays in AWS. `settle inventory` lists it as Orphaned until it has an object again."
        ));
    }
    let target = object.key.kind.policy_reference()?.purpose.target();
    let offer = status.ledger.offers.iter().find(|offer| offer.kind == target && !offer.withdrawn)?;
    Some(format!("its statements stay in the policy of {}.", offer.arn))
}

async fn apply(kind: &dyn Reconciler, request: &Request, journal: &mut Journal) -> Result<(), Halt> {
    journal.set_finalizer(request.object.key.kind.info().has_finalizer).await?;
    request.check_not_suspended()?;
    request.check_required_baselines()?;
    kind.reconcile(request, journal).await
}

async fn finalize(kind: &dyn Reconciler, request: &Request, journal: &mut Journal) -> Result<(), Halt> {
    offers::note_withdrawals(request, journal);
    request.check_not_suspended()?;
    request.check_required_baselines()?;
    kind.cleanup(request, journal).await?;
    journal.set_finalizer(false).await
}

/// The ledger stores times, and finer ones would only make it longer.
fn to_milliseconds(time: Timestamp) -> Timestamp {
    Timestamp::from_millisecond(time.as_millisecond()).unwrap_or(time)
}

pub fn intervals(request: &Request) -> Intervals {
    let Options { window, resync, .. } = request.context.options;
    Intervals { window, interval: request.common.interval().unwrap_or(resync), resync }
}
