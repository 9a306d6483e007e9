//! Creates a resource, safely through crashes, lost replies and lag.

use std::sync::Arc;

use super::{Live, Resource, inherit, ownership, tags};
use crate::{
    api::{
        Common, Fingerprint, Reason, Tags,
        ledger::{Claim, Creation, Item},
    },
    aws::{Advice, AwsError, ErrorKind, Optional},
    plan::{Halt, Problem},
    reconcile::{Journal, Outcome, Request},
};

/// Creates a resource that AWS does not show, and finds it.
pub(super) async fn create<R: Resource>(
    resource: &Arc<R>,
    request: &Request,
    journal: &mut Journal,
) -> Result<Arc<Live<R>>, Halt> {
    let noun = R::NOUN;
    check_allowed(journal, noun, &request.common)?;
    inherit::check_creation(request)?;
    let was_deleted_by_us = |arn: &String| request.context.recently_deleted(arn, journal.now()).is_some();
    if journal.status.ledger.claim == Claim::Ours && !journal.status.arn.as_ref().is_some_and(was_deleted_by_us) {
        journal.warn_of_repair("Vanished", noun, format!("the {noun} was deleted outside Settle; creating it again."));
    }
    ownership::note_absent(&mut journal.status);
    resource.create(&tags::at_creation(request), journal).await?;
    if journal.status.ledger.claim == Claim::Ours {
        journal.inform("Created", format!("created the {noun}."));
    }
    resource.find(journal).await?.found().ok_or_else(|| not_visible(noun).into())
}

/// Makes one call that creates the resource with `tags`. Its outcome counts as unknown, in the
/// stored status, until AWS has answered.
pub async fn attempt<T>(
    journal: &mut Journal,
    noun: &str,
    tags: &Tags,
    call: impl Future<Output = Result<T, AwsError>>,
) -> Result<Result<T, AwsError>, Halt> {
    let (before, now) = (journal.status.ledger.creation.clone(), journal.now());
    let began = before.began.or(Some(now));
    let untagged = before.untagged.or(tags.is_empty().then_some(now));
    journal.status.ledger.creation =
        Creation { began, unclear: Some(now), unclear_calls: before.unclear_calls + 1, exists: None, untagged };
    // These tags are ours from now on, even if the reply is lost and the spec drops them meanwhile.
    let sent: Vec<_> = tags::items(tags).into_iter().map(|(key, value)| (key, Fingerprint::of(&value))).collect();
    let window = journal.window;
    for (key, value) in &sent {
        let item = journal.ledger_of(tags::TAGS).entry(key.clone()).or_default();
        item.announce(*value, Fingerprint::ABSENT, now, window);
    }
    if let Err(halt) = journal.checkpoint(vec![Problem::new(noun, Reason::Applying, "creating it.")]).await {
        journal.status.ledger.creation = before;
        return Err(halt);
    }

    let result = call.await.map_err(|error| match error.kind {
        // AWS said so a whole window ago, and still shows nothing.
        ErrorKind::Exists if before.exists.is_some() => AwsError { kind: ErrorKind::NameTaken, ..error }
            .advise(Advice::spec("It is not in this region: give its region, or choose another name.")),
        _ => error,
    });
    let now = journal.now();
    let ledger = &mut journal.status.ledger;
    match &result {
        Ok(_) => {
            ledger.creation = Creation { began, exists: Some(now), untagged: None, ..before };
            ledger.sources.values_mut().for_each(|source| source.verdict = None);
            (ledger.stand_in, ledger.default_encryption) = (None, None);
            let sent = sent.into_iter().map(|(key, value)| (key, Item::sent_at_creation(value, now, window)));
            ledger.settings = [(tags::TAGS.to_owned(), sent.collect())].into();
            ownership::own(&mut journal.status);
        }
        Err(error) if error.kind == ErrorKind::Exists => ledger.creation = Creation { exists: Some(now), ..before },
        Err(error) if error.unclear => {
            ledger.creation.unclear = Some(now);
            let items = ledger.settings.get_mut(tags::TAGS).into_iter().flat_map(|items| items.values_mut());
            items.for_each(|item| item.note_call(Err(error), now, window));
        }
        Err(_) => ledger.creation = before,
    }
    Ok(result)
}

/// For a resource with a name of its own, "it exists" only means that the owner tag must decide.
pub fn allow_existing<T>(noun: &str, result: Result<T, AwsError>) -> Result<(), Halt> {
    result.unless(ErrorKind::Exists).map(drop).map_err(|error| Problem::from_error(noun, &error).into())
}

/// Somebody may have created an adopted resource just before it took our last write, so "not found" may be lag.
pub(super) fn check_not_newly_adopted(outcome: &Outcome, noun: &str, common: &Common) -> Result<(), Problem> {
    let last_change = outcome.status.ledger.last_change();
    if !common.adopt || !last_change.is_some_and(|changed| outcome.window.covers(changed, outcome.now())) {
        return Ok(());
    }
    let message = "it took a write a short while ago, but AWS does not show it now.";
    Err(Problem::new(noun, Reason::Propagating, message).advise(Advice::WAIT))
}

/// For a resource that AWS does not show: why it must not be created now, if it must not.
pub(super) fn check_allowed(outcome: &mut Outcome, noun: &str, common: &Common) -> Result<(), Problem> {
    if outcome.is_newly_created() {
        return Err(not_visible(noun).on_recheck(outcome.was_ready()));
    }
    // Other objects must not take it for gone meanwhile.
    check_not_newly_adopted(outcome, noun, common).map_err(|problem| problem.on_recheck(outcome.was_ready()))?;
    if !common.creates() {
        outcome.status.arn = None;
        ownership::note_absent(&mut outcome.status);
        let message = format!("AWS has no such {noun}, and adopt and observeOnly never create one.");
        let advice = Advice::spec("Check its name, account and region.");
        return Err(Problem::new(noun, Reason::WaitingForResource, message).advise(advice));
    }
    Ok(())
}

pub fn not_visible(noun: &str) -> Problem {
    let message = "it was created, but AWS does not show it yet.";
    Problem { is_flicker: true, ..Problem::new(noun, Reason::Propagating, message) }
        .advise(Advice::Controller("That can take minutes; nothing to do."))
}
