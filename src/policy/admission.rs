//! Which offers get into the joint policy. One that does not keeps its last good statements there.

use std::{cmp::Reverse, collections::BTreeMap};

use serde_json::Value;

use super::{Bounds, Contribution, Sources, document::SID_PREFIX, room, statement};

/// Why an offer is not admitted.
#[derive(Clone, Debug, PartialEq)]
pub enum Hold {
    /// The object with this title had the Sid first.
    SidTaken {
        sid: String,
        holder: String,
    },
    /// That object's statement with the Sid is being removed, which must not wait for an offer that AWS refuses.
    SidInRemoval {
        sid: String,
        holder: String,
    },
    DoesNotFit,
    /// The statement with this key is public, and the public access block takes no policy that has it.
    Public(String),
    /// The target does not allow it, for this cause.
    Vetoed(String),
}

/// The sources that are held, and why. What a source may not have leaves its last good statements too.
pub(super) fn holds(contributions: &[Contribution], sources: &mut Sources, bounds: &Bounds) -> BTreeMap<String, Hold> {
    let mut holds = BTreeMap::new();
    for this in contributions {
        holds.extend(forbid(this, sources, bounds.is_blocked).map(|hold| (this.source.clone(), hold)));
    }
    room::clear_for_baselines(contributions, sources, |source| holds.contains_key(source), bounds);
    // A source that is held falls back on its last good statements, which may clash with a third's offer.
    loop {
        if let Some((source, hold)) = first_clash(contributions, sources, &holds) {
            holds.insert(source, hold);
            continue;
        }
        let too_large = room::too_large(contributions, sources, |source| holds.contains_key(source), bounds);
        if too_large.is_empty() {
            give_up_lost_sids(contributions, sources, &holds);
            return holds;
        }
        holds.extend(too_large.into_iter().map(|source| (source, Hold::DoesNotFit)));
    }
}

/// Revokes the source's statements that are vetoed, or that are public behind a block, and holds an offer of such.
fn forbid(this: &Contribution, sources: &mut Sources, is_blocked: bool) -> Option<Hold> {
    let offer = this.offer.as_ref()?;
    let is_public = |statement: &Value| is_blocked && statement::is_public(statement);
    let public = this.offered().into_iter().flatten().find(|(_, statement)| is_public(statement));
    let hold = this.veto.cause.clone().map(Hold::Vetoed).or(public.map(|(key, _)| Hold::Public(key.clone())));
    if let Some(known) = sources.get_mut(&this.source) {
        // An edit that only removes statements goes through, although the offer is held.
        let only_removes = hold.is_some() && known.has_all(&offer.statements);
        known.revoke(|key, statement| {
            is_public(statement)
                || this.veto.revokes(key, statement)
                || only_removes && !offer.statements.contains_key(key)
        });
        known.good.iter_mut().for_each(|good| good.extend(this.veto.narrowed.clone()));
    }
    hold
}

/// A source whose offer has a Sid that another has a better right to. A Sid that its holder no longer offers is
/// free at once, so that a statement can move between objects with no gap.
fn first_clash(
    contributions: &[Contribution],
    sources: &Sources,
    holds: &BTreeMap<String, Hold>,
) -> Option<(String, Hold)> {
    let good = |source: &str, key: &str| sources.get(source)?.good.as_ref()?.get(key);
    let is_good = |source: &str, key: &str| good(source, key).is_some();
    let is_claimed = |source: &str, key: &str| sources.get(source).is_some_and(|known| known.claimed.contains(key));
    let right = |age: usize, this: &Contribution, key: &str| {
        (this.is_baseline(), is_good(&this.source, key), is_claimed(&this.source, key), Reverse(age))
    };
    let keeps = |other: &Contribution, key: &str| match &other.offer {
        None => is_claimed(&other.source, key),
        Some(_) if holds.contains_key(&other.source) => is_good(&other.source, key),
        Some(offer) => !offer.withdrawn && offer.statements.contains_key(key),
    };
    // Several sources can have the same statement if Settle has worded it, or if one of them is a Baseline.
    let shares = |other: &Contribution, key: &str, statement: &Value| {
        let offered = other.offered().filter(|_| !holds.contains_key(&other.source));
        let theirs = offered.map_or(good(&other.source, key), |offered| offered.get(key));
        (key.starts_with(SID_PREFIX) || other.is_baseline())
            && theirs.is_none_or(|theirs| statement::canonical(theirs) == statement::canonical(statement))
    };
    for (age, this) in contributions.iter().enumerate().filter(|(_, this)| !holds.contains_key(&this.source)) {
        for (key, statement) in this.offered().into_iter().flatten() {
            let name = || (statement::sid(statement).unwrap_or(key).to_owned(), this.source.clone());
            for (other_age, other) in contributions.iter().enumerate() {
                let is_kept = keeps(other, key);
                if is_kept
                    && statement::sid(statement).is_some()
                    && right(other_age, other, key) > right(age, this, key)
                    && !shares(other, key, statement)
                {
                    let (sid, source) = name();
                    return Some((source, Hold::SidTaken { sid, holder: other.title.clone() }));
                }
                let is_in_removal = !is_kept && is_claimed(&other.source, key) && !is_good(&this.source, key);
                if is_in_removal && this.is_refused {
                    let (sid, source) = name();
                    let holder = other.title.clone();
                    // An offer that AWS refuses leaves its source's last good statements where they are.
                    return Some(match other.is_refused && is_good(&other.source, key) {
                        true => (source, Hold::SidTaken { sid, holder }),
                        false => (source, Hold::SidInRemoval { sid, holder }),
                    });
                }
            }
        }
    }
    None
}

/// A source that is held has no claim to a good statement whose Sid goes to another's different one.
fn give_up_lost_sids(contributions: &[Contribution], sources: &mut Sources, holds: &BTreeMap<String, Hold>) {
    let admitted = contributions.iter().filter(|this| !holds.contains_key(&this.source));
    let admitted: BTreeMap<_, _> = admitted.filter_map(Contribution::offered).flatten().collect();
    for (_, known) in sources.iter_mut().filter(|(name, _)| holds.contains_key(*name)) {
        let is_lost = |key: &String, own: &Value| {
            admitted.get(key).is_some_and(|other| statement::canonical(other) != statement::canonical(own))
        };
        let lost: Vec<_> =
            known.good.iter().flatten().filter(|(key, own)| is_lost(key, own)).map(|(key, _)| key.clone()).collect();
        known.revoke(|key, _| lost.iter().any(|lost| lost == key));
        known.claimed.retain(|key| !lost.contains(key));
    }
}
