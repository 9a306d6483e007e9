//! The steps that a reconcile, a preview and an import share. None of them writes.

use std::sync::Arc;

use super::{Live, Lookup, Resource};
use crate::{
    plan::Halt,
    reconcile::{Outcome, Request, Turn},
    setting::Settings,
};

/// The object's resource, and its turn to work on that.
pub async fn resolve<'a, R: Resource>(
    spec: R::Spec,
    request: &'a Request,
    outcome: &mut Outcome,
) -> Result<(Arc<R>, Turn<'a>), Halt> {
    let resource = R::resolve(spec, request, outcome).await?;
    let turn = request.context.take_turn(resource.unique_name(&outcome.status))?;
    Ok((Arc::new(resource), turn))
}

/// A failure to find what was Ready only stops a second look.
pub async fn find<R: Resource>(resource: &Arc<R>, outcome: &mut Outcome) -> Result<Lookup<R>, Halt> {
    let was_ready = outcome.was_ready();
    resource.find(outcome).await.map_err(|halt| halt.map(|problem| problem.on_recheck(was_ready)))
}

/// The kind's settings, with their references resolved.
pub async fn settings<R: Resource>(live: &Arc<Live<R>>, outcome: &mut Outcome) -> Settings {
    R::mismatches(live).into_iter().for_each(|problem| outcome.report(problem));
    let mut settings = Settings::new();
    for registration in R::SETTINGS {
        settings.push((registration.bind)(live.clone(), outcome).await);
    }
    settings
}
