//! What `delete.rs` would do, for `settle plan`.

use super::{Lookup, Resource, delete, ownership, steps, usage};
use crate::{
    plan::Halt,
    reconcile::{OWNER_TAG, Outcome, Preview, Request},
    setting,
};

/// It reports everything that would hold the deletion, where the controller stops at the first.
pub(super) async fn preview_deletion<R: Resource>(request: &Request, outcome: &mut Outcome) -> Result<Preview, Halt> {
    let noun = R::NOUN;
    if delete::has_nothing(&outcome.status) {
        let cause =
            outcome.status.pending.first().map(|pending| format!(" It is {}: {}", pending.reason, pending.message));
        return Ok(Preview::sparing(format!(
            "It owns no {noun}, so nothing is deleted in AWS.{}",
            cause.unwrap_or_default()
        )));
    }
    let request = &request.with_baselines(outcome).await?;
    let (resource, _lock) = delete::resolve::<R>(request, outcome).await?;
    let found = match delete::find(&resource, outcome).await? {
        Lookup::Hidden(problem) => return Err(problem.into()),
        lookup => lookup.found(),
    };
    let Some(live) = found else {
        let note = format!("AWS has no such {noun} now. One that is created before the pruning would be deleted.");
        return Ok(Preview { note: Some(note), ..Preview::default() });
    };
    let tags = live.tags.clone().map_err(R::halt)?;
    if !ownership::is_ours(&live, request, outcome)? {
        let owner = tags.get(OWNER_TAG).map_or("has no owner tag".into(), |owner| format!("belongs to {owner:?}"));
        return Ok(Preview::sparing(format!("{} {owner}, so it stays.", live.arn)));
    }
    outcome.status.arn = Some(live.arn.clone());
    let (destroys, of_contents) = R::preview_deletion(&live, outcome).await?;
    let mut preview = Preview { destroys, ..Preview::default() };
    if let Err(suspended) = ownership::check_suspend_tag(outcome, noun) {
        outcome.report(suspended);
        return Ok(preview);
    }

    usage::note_indirect_encryption(&live, request, &mut outcome.status);
    let of_references = usage::check_references(request, &outcome.status, noun).err();
    if R::forces_deletion(&live) {
        let overridden = R::use_in_aws(&live, &outcome.status).await.unwrap_or_else(|error| {
            Some(format!("something may still use it: {}", error.message.trim_end_matches('.')))
        });
        overridden
            .into_iter()
            .for_each(|usage| outcome.add_warning(noun, format!("forceDestroy deletes it although {usage}.")));
    }
    let in_aws = match delete::check_unused(&live, outcome).await {
        Err(Halt::Problem(problem)) => Some(problem),
        result => result.map(|()| None)?,
    };
    let holds: Vec<_> = [of_references, in_aws, of_contents].into_iter().flatten().collect();
    preview.deletes = holds.is_empty();
    if let Some(first) = holds.first() {
        let settings = steps::while_held(&live, first.reason, outcome).await;
        preview.changes =
            setting::read(&settings, &live.reads, R::READS_IN_A_ROW, outcome).await.plan(outcome).preview(outcome);
    }
    holds.into_iter().for_each(|problem| outcome.report(problem));
    Ok(preview)
}
