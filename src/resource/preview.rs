//! `settle plan`, `settle validate` and `observeOnly`. None is given a journal, so none can write.

use std::sync::Arc;

use super::{Live, Lookup, Resource, create, inherit, ownership, steps, tags, usage, used};
use crate::{
    api::{
        Reason,
        ledger::{Claim, Ledger, Source},
    },
    plan::{Halt, ItemChange, Items, Problem, Reader},
    reconcile::{Outcome, Preview, Request},
    setting::{self, Plan, Unsettled},
};

/// Plans as `reconcile` does, and returns the writes instead of making them.
pub async fn preview<R: Resource>(request: &Request, outcome: &mut Outcome) -> Result<Preview, Halt> {
    let (resource, _lock) = steps::resolve::<R>(request.spec()?, request, outcome).await?;
    if outcome.reader == Reader::Validate {
        return validate(&resource, request, outcome).await;
    }
    let live = match steps::find(&resource, outcome).await? {
        Lookup::Found(live) if R::VANISHES && request.context.expected.is_deleted(&live.arn) => {
            return preview_creation(&resource, request, outcome).await;
        }
        Lookup::Found(live) => Arc::new(live),
        Lookup::Absent => return preview_creation(&resource, request, outcome).await,
        Lookup::Hidden(problem) => return Err(problem.into()),
    };
    if request.common.observe_only {
        if request.context.expected.is_deleted(&live.arn) {
            outcome.report(Problem::new(R::NOUN, Reason::Drifted, "its owner's deletion leaves it pending deletion."));
        }
        let unsettled = observe(&live, request, outcome).await;
        used::Update::new(request, outcome).conclude(unsettled, outcome);
        return Ok(Preview::default());
    }

    let claim = ownership::claim(&live, request, outcome)?;
    outcome.status.arn = Some(live.arn.clone());
    usage::note_indirect_encryption(&live, request, &mut outcome.status);
    let mut settings = steps::settings(&live, request, outcome).await;
    tags::add_to(&mut settings, &live, claim, request, outcome);
    let plan = setting::read(&settings, &tags::reads(&live), R::READS_IN_A_ROW, outcome).await.plan(outcome);
    Ok(Preview {
        adopts: claim == Claim::Adopting,
        changes: take_as_written(plan, request, outcome),
        ..Preview::default()
    })
}

/// Leaves the status as it would be after the plan's writes, and returns those.
fn take_as_written(mut plan: Plan<'_>, request: &Request, outcome: &mut Outcome) -> Vec<ItemChange> {
    let (used, changes) = (used::Update::new(request, outcome), plan.preview(outcome));
    used.conclude(plan.unsettled(outcome), outcome);
    changes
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
    let mut changes = new.preview_creation(outcome).await?;
    changes.extend(preview_settings(new, request, outcome).await?);
    Ok(Preview { creates: true, changes, ..Preview::default() })
}

/// With no AWS to ask, every resource is taken for a new one. A refusal does not hide what else is wrong.
async fn validate<R: Resource>(new: &Arc<R>, request: &Request, outcome: &mut Outcome) -> Result<Preview, Halt> {
    let mut changes = Vec::new();
    if request.common.creates() {
        new.preview_creation(outcome).await.map_or_else(|problem| outcome.report(problem), |fixed| changes = fixed);
    }
    changes.extend(preview_settings(new, request, outcome).await?);
    Ok(Preview { creates: !request.common.observe_only, changes, ..Preview::default() })
}

async fn preview_settings<R: Resource>(
    new: &Arc<R>,
    request: &Request,
    outcome: &mut Outcome,
) -> Result<Vec<ItemChange>, Halt> {
    let live = Arc::new(new.predicted()?);
    outcome.status.arn = Some(live.arn.clone());
    outcome.status.ledger.settings.clear();
    let mut settings = steps::settings(&live, request, outcome).await;
    tags::add_to(&mut settings, &live, Claim::Nothing, request, outcome);
    let nothing = settings.iter().map(|(setting, _)| (setting.name(), Ok(Items::new()))).collect();
    let plan = setting::read(&settings, &nothing, R::READS_IN_A_ROW, outcome).await.plan(outcome);
    Ok(take_as_written(plan, request, outcome))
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
    let unsettled = setting::observe(settings, &tags::reads(live), R::READS_IN_A_ROW, outcome).await;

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
