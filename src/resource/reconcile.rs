//! One reconcile of a resource, from top to bottom.

use std::sync::Arc;

use super::{Live, Resource, create, ownership, preview, steps, tags, usage, used};
use crate::{
    api::{Reason, ledger::Claim},
    plan::{Halt, Problem},
    reconcile::{Journal, Outcome, Request},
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
    publish(&live, request, journal)?;

    // Read its settings.
    let mut settings = steps::settings(&live, request, journal).await;
    tags::add_to(&mut settings, &live, claim, request, journal);
    let mut reading = setting::read(&settings, &reads, R::READS_IN_A_ROW, journal).await;
    if let Some(deleted) = request.context.recently_deleted(&live.arn, journal.now()) {
        reading.distrust(deleted);
    }

    // Plan the writes, record them in the stored ledger, and make them.
    let (plan, used) = (reading.plan(journal), used::Update::new(request, journal));
    used.announce(journal);
    let recorded = plan.record(journal).await.inspect_err(|_| used.restore(journal))?;
    let written = recorded.write(journal).await;
    used.conclude(written.unsettled(journal), journal);
    Ok(())
}

/// Where other objects wait for a new ARN, the reconcile ends here. Their statements then go in with the settings.
fn publish<R: Resource>(live: &Live<R>, request: &Request, outcome: &mut Outcome) -> Result<(), Problem> {
    let is_new = outcome.status.arn.replace(live.arn.clone()).is_none() && outcome.is_newly_created();
    usage::note_indirect_encryption(live, request, &mut outcome.status);
    // The status may still say that the resource is being created.
    outcome.status.pending.retain(|pending| pending.setting != R::NOUN || pending.reason != Reason::Applying);
    if is_new && request.users().iter().any(|user| user.reason() == Some(Reason::WaitingForReference)) {
        return Err(Problem::new(R::NOUN, Reason::Applying, "it is created, and its settings follow."));
    }
    Ok(())
}

async fn find_or_create<R: Resource>(
    resource: &Arc<R>,
    request: &Request,
    journal: &mut Journal,
) -> Result<Arc<Live<R>>, Halt> {
    // While creation waits for another object, or AWS refuses it, tries follow one another closely. The lookup is
    // skipped if AWS has only just said "not found".
    let (now, moment) = (journal.now(), journal.window.moment());
    let missing = journal.retry_state.missing.take().filter(|then| request.common.creates() && now < *then + moment);
    if missing.is_none()
        && let Some(live) = steps::find(resource, journal).await?.found()
    {
        return Ok(live);
    }
    let created = create::create(resource, request, journal).await;
    if let Err(Halt::Problem(Problem { reason: Reason::WaitingForReference | Reason::Rejected, .. })) = &created
        && !journal.is_newly_created()
    {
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
        setting::apply(&[(setting, intent)], &reads, R::READS_IN_A_ROW, journal).await?;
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
