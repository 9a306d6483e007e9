//! The steps that a reconcile, a preview and an import share. None of them writes.

use std::sync::Arc;

use super::{Live, Lookup, Resource, inherit};
use crate::{
    api::{Reason, ledger::Claim},
    plan::Halt,
    reconcile::{Outcome, Request, ResourceLock},
    setting::DeclaredSetting,
};

/// The object's resource, locked against other objects that name it unless nothing will be written.
pub async fn resolve<R: Resource>(
    spec: R::Spec,
    request: &Request,
    outcome: &mut Outcome,
) -> Result<(Arc<R>, Option<ResourceLock>), Halt> {
    let resource = Arc::new(R::resolve(spec, request, outcome).await?);
    if request.common.observe_only || outcome.is_preview() {
        return Ok((resource, None));
    }
    let is_owner = matches!(outcome.status.ledger.claim, Claim::Ours | Claim::Adopting);
    let lock = request.context.lock_resource(resource.unique_name(&outcome.status), is_owner).await?;
    Ok((resource, Some(lock)))
}

/// If the object was Ready, a failed lookup counts only as a failed drift check.
pub async fn find<R: Resource>(resource: &Arc<R>, outcome: &mut Outcome) -> Result<Lookup<R>, Halt> {
    let was_ready = outcome.was_ready();
    resource.find(outcome).await.map_err(|halt| halt.map(|problem| problem.on_recheck(was_ready)))
}

/// The kind's settings, with their references resolved and within the limits of the Baselines.
pub async fn settings<R: Resource>(
    live: &Arc<Live<R>>,
    request: &Request,
    outcome: &mut Outcome,
) -> Vec<DeclaredSetting> {
    R::mismatches(live).into_iter().for_each(|problem| outcome.report(problem));
    outcome.status.ledger.limitations = R::limitations(live);
    let mut settings = Vec::new();
    for registration in R::SETTINGS {
        settings.push((registration.build)(live.clone(), outcome).await);
    }
    inherit::constrain(&mut settings, request, outcome);
    settings
}

/// The settings that are still kept while the resource's deletion is held for this reason.
pub async fn while_held<R: Resource>(
    live: &Arc<Live<R>>,
    reason: Reason,
    outcome: &mut Outcome,
) -> Vec<DeclaredSetting> {
    let mut settings = Vec::new();
    for registration in R::while_held(reason) {
        settings.push((registration.build)(live.clone(), outcome).await);
    }
    settings
}
