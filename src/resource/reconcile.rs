//! One reconcile of a resource, from top to bottom.

use std::sync::Arc;

use super::{Live, Resource, create, ownership, preview, steps, tags, usage, used};
use crate::{
    api::{Reason, ledger::Claim},
    plan::Halt,
    reconcile::{Journal, Request},
    setting::{self, Prefetched},
};

/// Makes the resource match the effective spec. However this ends, the controller then stores the working status.
pub async fn reconcile<R: Resource>(request: &Request, journal: &mut Journal) -> Result<(), Halt> {
    // Resolve the account, the region and the name.
    let (resource, _lock) = steps::resolve::<R>(request.spec()?, request, journal).await?;

    // Find the resource, or create it.
    let live = find_or_create(&resource, request, journal).await?;
    if request.common.observe_only {
        let unsettled = preview::observe(&live, request, journal).await;
        used::Update::new(request, journal).conclude(unsettled, journal);
        return Ok(());
    }

    // Claim it. Its ARN is published for other objects once the kind has committed to this very resource.
    let claim = ownership::claim(&live, request, journal)?;
    let Some(reads) = write_prerequisites(&live, claim, request, journal).await? else { return Ok(()) };
    R::commit(&live, journal).await?;
    journal.status.arn = Some(live.arn.clone());
    usage::note_indirect_encryption(&live, request, &mut journal.status);

    // Read its settings.
    let mut settings = steps::settings(&live, request, journal).await;
    tags::add_to(&mut settings, &live, claim, request, journal);
    let mut reading = setting::read(&settings, &reads, journal).await;
    if let Some(deleted) = request.context.recently_deleted(&live.arn, journal.now()) {
        reading.distrust(deleted);
    }

    // Plan the writes, record them in the stored ledger, and make them.
    let (plan, used) = (reading.plan(journal), used::Update::new(request, journal));
    used.announce(journal);
    let recorded = plan.record(journal).await.inspect_err(|_| used.restore(journal))?;
    let written = recorded.write(journal).await;

    // Put how each setting fared in the status.
    written.report(journal);
    used.conclude(written.unsettled(journal), journal);
    Ok(())
}

async fn find_or_create<R: Resource>(
    resource: &Arc<R>,
    request: &Request,
    journal: &mut Journal,
) -> Result<Arc<Live<R>>, Halt> {
    // While creation waits for another object, each change of that object wakes this one. The lookup is
    // skipped if AWS has only just said "not found".
    let (now, moment) = (journal.now(), journal.window.moment());
    let missing = journal.retry_state.missing.take().filter(|then| request.common.creates() && now < *then + moment);
    if missing.is_none()
        && let Some(live) = steps::find(resource, journal).await?.found()
    {
        return Ok(live);
    }
    let created = create::create(resource, request, journal).await;
    if matches!(&created, Err(Halt::Problem(problem)) if problem.reason == Reason::WaitingForReference) {
        journal.retry_state.missing = missing.or(Some(now));
    }
    created
}

/// Writes what must read back before anything else is written: above all, an adopted resource's owner
/// tag. Returns the reads that are still good, or `None` while such a write is not confirmed.
async fn write_prerequisites<R: Resource>(
    live: &Arc<Live<R>>,
    claim: Claim,
    request: &Request,
    journal: &mut Journal,
) -> Result<Option<Prefetched>, Halt> {
    let (mut reads, mut first) = (tags::reads(live), Vec::new());
    if let Some(registration) = R::before_claim(live)
        && (claim == Claim::Adopting || journal.status.arn.is_none())
    {
        first.push((registration.build)(live.clone(), journal).await);
    }
    if claim == Claim::Adopting {
        first.push(tags::owned(live, request, journal).0);
    }
    for (setting, intent) in first {
        let name = setting.name();
        setting::apply(&[(setting, intent)], &reads, journal).await?;
        if journal.has_problems() {
            return Ok(None);
        }
        reads.remove(name);
    }
    if claim == Claim::Adopting {
        ownership::own(&mut journal.status);
        journal.inform("Adopted", format!("took over {}.", live.arn));
    }
    Ok(Some(reads))
}
