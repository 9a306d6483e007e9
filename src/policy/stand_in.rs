//! `AcceptAccessLogs` stands in for the grants of single buckets. They go once it is in force, and it goes once they
//! are back, so that no log is refused in between.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Bounds, Contribution, Sources, grants, statement};
use crate::api::{
    Purpose, Severity,
    ledger::{Offer, Source, Statements},
};

pub const SID: &str = "SettleAcceptAccessLogs";

/// Why a source still has the statement although it no longer wants it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kept {
    UntilGranted,
    ForLackOfRoom,
}

/// What the statement means for one reconcile of its bucket.
#[derive(Default)]
pub struct StandIn {
    /// The keys of the grants that it covers.
    pub grants: BTreeSet<String>,
    /// The sources that must keep it, and why.
    pub kept: BTreeMap<String, Kept>,
    /// Whether grants are put off until AWS has answered an offer of it.
    pub is_awaited: bool,
}

/// Whether the statement, on a bucket in this account, allows all that the offer asks for.
pub fn covers(offer: &Offer, account: &str) -> bool {
    let is_covered = |(sid, grant): (&String, &Value)| {
        grants::purpose(sid) == Some(Purpose::AccessLogs)
            && grant["Condition"]["StringEquals"]["aws:SourceAccount"] == account
    };
    !offer.withdrawn && !offer.statements.is_empty() && offer.statements.iter().all(is_covered)
}

pub fn is_in(policy: &Statements, preset: &Value) -> bool {
    policy.get(SID).is_some_and(|found| statement::canonical(found) == statement::canonical(preset))
}

/// Takes the grants out of the list while the statement is in force, and keeps the statement in it until they are back.
pub fn arrange(
    list: &mut Vec<Contribution>,
    preset: &Value,
    is_in_force: bool,
    sources: &Sources,
    bounds: &Bounds,
) -> StandIn {
    let account = preset["Condition"]["StringEquals"]["aws:SourceAccount"].as_str().unwrap_or_default();
    let covered = |this: &Contribution| -> Option<Statements> {
        let offer = this.offer.as_ref().or(this.paused.as_ref())?;
        (this.veto.cause.is_none() && covers(offer, account)).then(|| offer.statements.clone())
    };
    let grants: Statements = list.iter().filter_map(covered).flatten().collect();
    let mut stand_in = StandIn { grants: grants.keys().cloned().collect(), ..StandIn::default() };
    let known = |this: &Contribution| sources.get(&this.source);
    let wants_it = |this: &Contribution| this.offered().is_some_and(|offered| is_in(offered, preset));
    if grants.is_empty() {
        return stand_in;
    }
    let has_it = |this: &Contribution| known(this).is_some_and(|known| known.is_good(SID));
    let claims_it = |this: &Contribution| known(this).is_some_and(|known| known.claimed.contains(SID));
    let is_accepted = list.iter().any(has_it);
    // Until AWS has accepted it from a source, the search for a refused offer may take it out again for a moment.
    let is_unproven = !is_accepted && list.iter().any(|this| wants_it(this) && claims_it(this));
    if !is_in_force || is_unproven {
        let is_under_way = |this: &Contribution| {
            let verdict = known(this).and_then(|known| known.verdict.as_ref());
            let verdict =
                verdict.filter(|verdict| this.offer.as_ref().is_some_and(|offer| offer.published == verdict.offer));
            wants_it(this) && verdict.is_none_or(|verdict| verdict.reason.severity() == Severity::Passing)
        };
        stand_in.is_awaited = list.iter().any(is_under_way);
        list.retain(|this| !stand_in.is_awaited || known(this).is_some() || covered(this).is_none());
        return stand_in;
    }

    let stays = list.iter().any(|this| has_it(this) && (this.offer.is_none() || wants_it(this)));
    // A source that AWS has refused takes over a statement that `Retain` has left, and would remove it too.
    let would_remove_it = |this: &Contribution| match &this.offer {
        Some(offer) if !stays && !wants_it(this) => {
            has_it(this) || !is_accepted && (claims_it(this) || offer.exclusive && !offer.withdrawn)
        }
        _ => false,
    };
    let is_leaving = list.iter().any(would_remove_it);
    let has_room = is_leaving && {
        let at_work = list.iter().filter(|this| this.offered().is_some());
        let mut policy: Statements = at_work.filter_map(|this| known(this)?.good.clone()).flatten().collect();
        policy.extend(grants.clone().into_iter().chain([(SID.to_owned(), preset.clone())]));
        bounds.limit.admits(bounds.limit.size_of_all(&policy) + bounds.unoffered_bytes)
    };
    let is_granted = |this: &Contribution| {
        covered(this).is_none_or(|grants| known(this).is_some_and(|known| known.good.as_ref() == Some(&grants)))
    };
    if !has_room || !list.iter().all(is_granted) {
        for this in list.iter_mut().filter(|this| would_remove_it(this)) {
            stand_in.kept.insert(this.source.clone(), if has_room { Kept::UntilGranted } else { Kept::ForLackOfRoom });
            keep(this, preset, sources.get(&this.source), bounds);
        }
    }

    list.retain_mut(|this| {
        if covered(this).is_none() {
            return true;
        }
        // Even a suspended bucket's logs must go on arriving.
        this.offer = this.offer.take().or(this.paused.take()).map(|offer| Offer { withdrawn: !has_room, ..offer });
        has_room || known(this).is_some_and(|known| !known.claimed.is_empty())
    });
    stand_in
}

/// Adds the statement to the source's offer. Whatever else the source revokes still goes.
fn keep(this: &mut Contribution, preset: &Value, known: Option<&Source>, bounds: &Bounds) {
    let Some(offer) = &mut this.offer else { return };
    if offer.withdrawn {
        offer.statements = known.and_then(|known| known.good.clone()).unwrap_or_default();
        offer.statements.retain(|_, statement| bounds.keeps_denies && statement["Effect"] == "Deny");
        (offer.withdrawn, offer.exclusive) = (false, false);
    }
    offer.statements.insert(SID.to_owned(), preset.clone());
}
