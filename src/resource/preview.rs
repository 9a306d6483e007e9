//! `settle plan` and `observeOnly`. Neither is given a journal, so neither can write.

use std::sync::Arc;

use super::{Live, Lookup, Resource, create, inherit, ownership, steps, tags};
use crate::{
    api::ledger::{Claim, Ledger, Source},
    plan::{Halt, Items},
    reconcile::{Outcome, Preview, Request},
    setting::{self, Unsettled},
};

/// Plans as `reconcile` does, and returns the writes instead of making them.
pub async fn preview<R: Resource>(request: &Request, outcome: &mut Outcome) -> Result<Preview, Halt> {
    let (resource, _lock) = steps::resolve::<R>(request.spec()?, request, outcome).await?;
    let live = match steps::find(&resource, outcome).await? {
        Lookup::Found(live) => Arc::new(live),
        Lookup::Absent => return preview_creation(&resource, request, outcome).await,
        Lookup::Hidden(problem) => return Err(problem.into()),
    };
    if request.common.observe_only {
        observe(&live, request, outcome).await;
        return Ok(Preview::default());
    }

    let claim = ownership::claim(&live, request, outcome)?;
    outcome.status.arn = Some(live.arn.clone());
    let mut settings = steps::settings(&live, request, outcome).await;
    tags::add_to(&mut settings, &live, claim, request, outcome);
    let plan = setting::read(&settings, &tags::reads(&live), outcome).await.plan(outcome);
    Ok(Preview { creates: false, adopts: claim == Claim::Adopting, changes: plan.preview(outcome) })
}

/// A new resource has none of its settings yet, so every declared one is listed.
async fn preview_creation<R: Resource>(
    new: &Arc<R>,
    request: &Request,
    outcome: &mut Outcome,
) -> Result<Preview, Halt> {
    if !request.common.creates() {
        create::check_allowed(outcome, R::NOUN, &request.common)?;
    }
    inherit::check_creation(request)?;
    let mut changes = new.preview_creation().await?;
    let live = Arc::new(new.predicted()?);
    outcome.status.arn = Some(live.arn.clone());
    outcome.status.ledger.settings.clear();
    let mut settings = steps::settings(&live, request, outcome).await;
    tags::add_to(&mut settings, &live, Claim::Nothing, request, outcome);
    let nothing = settings.iter().map(|(setting, _)| (setting.name(), Ok(Items::new()))).collect();
    let plan = setting::read(&settings, &nothing, outcome).await.plan(outcome);
    changes.extend(plan.preview(outcome));
    Ok(Preview { creates: true, adopts: false, changes })
}

/// Reports how AWS differs from the spec, and returns the settings that do.
pub async fn observe<R: Resource>(live: &Arc<Live<R>>, request: &Request, outcome: &mut Outcome) -> Unsettled {
    outcome.status.arn = Some(live.arn.clone());
    // The ledger is put back afterwards, so that what was ours is still known when observeOnly is unset.
    let mut ledger = outcome.status.ledger.clone();
    for source in outcome.status.ledger.sources.values_mut() {
        *source = Source { verdict: source.verdict.take(), ..Source::default() };
    }
    let mut settings = steps::settings(live, request, outcome).await;
    tags::report_contradictions(request, outcome);
    if !request.common.tags.is_empty() {
        settings.push(tags::setting(live, request.common.tags.clone()));
    }
    let unsettled = setting::observe(settings, &tags::reads(live), outcome).await;

    // Other objects still learn how their statements compare, and what is in their way.
    for (name, source) in std::mem::take(&mut outcome.status.ledger.sources) {
        ledger.sources.entry(name).or_default().verdict = source.verdict;
    }
    let Ledger { limitations, obstacles, default_encryption, keys, stand_in, .. } =
        std::mem::take(&mut outcome.status.ledger);
    ledger = Ledger { limitations, obstacles, default_encryption, keys, stand_in, ..ledger };
    ledger.sources.retain(|_, source| *source != Source::default());
    outcome.status.ledger = ledger;
    unsettled
}
