//! Which offers get into the joint policy. One that does not keeps its last good statements there.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use serde_json::Value;

use super::{document::SizeLimit, statement};
use crate::api::ledger::{Offer, Source, Statements};

/// `status.ledger.sources` of the object that has the policy.
pub type Sources = BTreeMap<String, Source>;

#[derive(Default)]
pub struct Contribution {
    /// The key of the object's entry among the sources.
    pub source: String,
    /// How messages name the object.
    pub title: String,
    /// `None` while the source is suspended or cannot say what it wants: its statements stay as they are.
    pub offer: Option<Offer>,
    /// What a suspended source last offered. A ledger that was lost has no other record of it.
    pub paused: Statements,
    /// What the source knows to be in force instead of its offer, which a lost ledger does not.
    pub last_good: Statements,
    /// Whether AWS has refused this very offer.
    pub is_refused: bool,
}

/// What limits the offers.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub limit: SizeLimit,
    /// The size of the statements that no offer has.
    pub unoffered_bytes: usize,
    /// Whether a source that withdraws leaves its Deny statements behind.
    pub keeps_denies: bool,
    /// Whether public statements must go, since nothing can be written beside them.
    pub is_blocked: bool,
}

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
}

/// Holds each offer that has a public statement, and takes those that are in force out of the last good ones.
fn revoke_public(contributions: &[Contribution], sources: &mut Sources) -> BTreeMap<String, Hold> {
    let mut holds = BTreeMap::new();
    for Contribution { source, offer, .. } in contributions {
        let Some(offer) = offer else { continue };
        if let Some(good) = sources.get_mut(source).and_then(|source| source.good.as_mut()) {
            // The edit that met the block goes through if it only removes statements.
            let is_good = |(key, statement)| good.get(key) == Some(statement);
            let adds_nothing = !offer.withdrawn && offer.statements.iter().all(is_good);
            good.retain(|key, statement| {
                !statement::is_public(statement) && (!adds_nothing || offer.statements.contains_key(key))
            });
        }
        let public = offer.statements.iter().find(|(_, statement)| !offer.withdrawn && statement::is_public(statement));
        holds.extend(public.map(|(key, _)| (source.clone(), Hold::Public(key.clone()))));
    }
    holds
}

/// The sources that are held, and why.
pub(super) fn holds(contributions: &[Contribution], sources: &mut Sources, bounds: Bounds) -> BTreeMap<String, Hold> {
    let mut holds = if bounds.is_blocked { revoke_public(contributions, sources) } else { BTreeMap::new() };
    // A source that is held falls back on its last good statements, which may clash with a third's offer.
    loop {
        if let Some((source, hold)) = first_clash(contributions, sources, &holds) {
            holds.insert(source, hold);
            continue;
        }
        let too_large = too_large(contributions, sources, &holds, bounds);
        if too_large.is_empty() {
            return holds;
        }
        holds.extend(too_large.into_iter().map(|source| (source, Hold::DoesNotFit)));
    }
}

/// A source whose offer has a Sid that another has a better right to. A Sid that its holder no longer offers is
/// free at once, so that a statement can move between objects with no gap.
fn first_clash(
    contributions: &[Contribution],
    sources: &Sources,
    holds: &BTreeMap<String, Hold>,
) -> Option<(String, Hold)> {
    let is_good = |source: &str, key: &str| sources.get(source).is_some_and(|known| known.is_good(key));
    let is_claimed = |source: &str, key: &str| sources.get(source).is_some_and(|known| known.claimed.contains(key));
    let right = |age: usize, source: &str, key: &str| (is_good(source, key), is_claimed(source, key), Reverse(age));
    let keeps = |other: &Contribution, key: &str| match &other.offer {
        None => is_claimed(&other.source, key),
        Some(_) if holds.contains_key(&other.source) => is_good(&other.source, key),
        Some(offer) => !offer.withdrawn && offer.statements.contains_key(key),
    };
    for (age, this) in contributions.iter().enumerate().filter(|(_, this)| !holds.contains_key(&this.source)) {
        for (key, statement) in this.offer.iter().filter(|offer| !offer.withdrawn).flat_map(|offer| &offer.statements) {
            let name = || (statement::sid(statement).unwrap_or(key).to_owned(), this.source.clone());
            for (other_age, other) in contributions.iter().enumerate() {
                let is_kept = keeps(other, key);
                if is_kept
                    && statement::sid(statement).is_some()
                    && right(other_age, &other.source, key) > right(age, &this.source, key)
                {
                    let (sid, source) = name();
                    return Some((source, Hold::SidTaken { sid, holder: other.title.clone() }));
                }
                if !is_kept && this.is_refused && is_claimed(&other.source, key) && !is_good(&this.source, key) {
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

/// The sources whose offers do not fit. What AWS has accepted keeps its room. The rest goes to the oldest objects
/// first, and last to those that AWS has refused.
fn too_large(
    contributions: &[Contribution],
    sources: &Sources,
    holds: &BTreeMap<String, Hold>,
    Bounds { limit, unoffered_bytes, .. }: Bounds,
) -> BTreeSet<String> {
    let none = Statements::new();
    let mut changes = Vec::new();
    let mut sizes = BTreeMap::new();
    let size = |(key, statement): (&String, &Value)| (key.clone(), limit.size_of(statement));
    for this in contributions {
        let Some(offer) = this.offer.as_ref().filter(|offer| !offer.withdrawn) else { continue };
        let good = sources.get(&this.source).and_then(|known| known.good.as_ref()).unwrap_or(&none);
        sizes.extend(good.iter().map(size));
        if *good != offer.statements && !holds.contains_key(&this.source) {
            changes.push((this, good, offer));
        }
    }
    changes.sort_by_key(|(this, good, offer)| {
        let grows = limit.size_of_all(&offer.statements) > limit.size_of_all(good);
        (this.is_refused, grows)
    });

    let mut too_large = BTreeSet::new();
    for (this, good, offer) in changes {
        let mut changed = sizes.clone();
        changed.retain(|key, _| !good.contains_key(key));
        changed.extend(offer.statements.iter().map(size));
        let (before, after): (usize, usize) = (sizes.values().sum(), changed.values().sum());
        if after <= before || limit.admits(after + if offer.exclusive { 0 } else { unoffered_bytes }) {
            sizes = changed;
        } else {
            too_large.insert(this.source.clone());
        }
    }
    too_large
}
