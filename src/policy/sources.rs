//! Keeps the ledger's record of which statements each source may have in AWS.

use super::{Contribution, Sources, principals};
use crate::api::ledger::{Offer, Source, Statements};

/// How many forms of a statement that AWS has not taken are remembered. It bounds the status under a storm of edits.
const MAX_UNPROVEN: usize = 4;

/// Records what would be left of each source's statements without the principals that read as ids.
pub fn note_remnants(sources: &mut Sources, seen: &Statements) {
    for (key, read) in seen.iter().filter(|(_, read)| principals::unique_ids(read).next().is_some()) {
        let remnant = principals::trim(read, |name| principals::unique_ids(read).any(|id| id == name));
        for source in sources.values_mut().filter(|source| source.claimed.contains(key)) {
            let unproven = source.unproven.get(key).into_iter().flatten();
            let good = source.good.as_ref().and_then(|good| good.get(key));
            let mut forms =
                good.into_iter().chain(source.remnants.get(key).filter(|form| form.is_object())).chain(unproven);
            if forms.any(|form| principals::may_be_respelling(form, read)) {
                source.remnants.insert(key.clone(), remnant.clone().unwrap_or_default());
            }
        }
    }
}

/// After a lost status, only the sources know what they may have in the policy.
pub(super) fn recover(Contribution { source, offer, paused, last_good, .. }: &Contribution, sources: &mut Sources) {
    let paused = &paused.as_ref().map(|offer| offer.statements.clone()).unwrap_or_default();
    if sources.contains_key(source) || paused.is_empty() && last_good.is_empty() {
        return;
    }
    let source = sources.entry(source.clone()).or_default();
    claim(source, paused);
    claim(source, last_good);
    source.good = Some(last_good.clone()).filter(|good| !good.is_empty());
    offer.iter().filter(|offer| offer.withdrawn).for_each(|offer| claim(source, &offer.statements));
}

/// The Denies that a withdrawing source leaves behind are remembered like those of an object that is gone, so that
/// a stale read cannot replace them with what it had before.
pub(super) fn orphan_denies(Contribution { source, offer, .. }: &Contribution, sources: &mut Sources) {
    let Some((offer, known)) = offer.as_ref().filter(|offer| offer.withdrawn).zip(sources.get(source)) else { return };
    let mut denies = known.good.clone().unwrap_or_default();
    denies.retain(|key, _| known.claimed.contains(key) && is_only_deny(key, known.good.as_ref(), offer));
    if !denies.is_empty() {
        let orphan = Source { claimed: denies.keys().cloned().collect(), good: Some(denies), ..Source::default() };
        sources.insert(format!("Denies of {source}"), orphan);
    }
}

pub(super) fn is_only_deny(key: &str, good: Option<&Statements>, offer: &Offer) -> bool {
    let mut forms = good.into_iter().chain([&offer.statements]).filter_map(|all| all.get(key)).peekable();
    forms.peek().is_some() && forms.all(|statement| statement["Effect"] == "Deny")
}

pub(super) fn claim(source: &mut Source, statements: &Statements) {
    for (key, statement) in statements {
        if source.claimed.insert(key.clone()) {
            source.unproven.insert(key.clone(), Vec::new());
        }
        if let Some(forms) = source.unproven.get_mut(key).filter(|forms| !forms.contains(statement)) {
            forms.insert(0, statement.clone());
            forms.truncate(MAX_UNPROVEN);
        }
    }
}
