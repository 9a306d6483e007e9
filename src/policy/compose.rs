//! Joins the statements of several objects into one policy, such that a bad one falls on the
//! object that brought it.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use jiff::Timestamp;
use serde_json::Value;

use super::{grants, statement};
use crate::api::ledger::{Offer, Source, Statements};

/// `status.ledger.sources` of the object that has the policy.
type Sources = BTreeMap<String, Source>;

pub struct Contribution {
    /// The key of the object's entry among the sources.
    pub source: String,
    /// How messages name the object.
    pub title: String,
    /// `None` while the source is suspended or cannot say what it wants: its statements stay as they are.
    pub offer: Option<Offer>,
}

/// One source's share of the policy.
pub struct Part {
    pub source: String,
    pub offer: Offer,
    /// What the source should have in the policy: its offer, or after a clash its last good statements.
    pub next: Statements,
    pub exclusive: bool,
    /// Why its offer cannot be used.
    pub clash: Option<String>,
    /// The source's entry in the ledger.
    pub known: Source,
}

impl Part {
    /// Removing statements cannot be why AWS refuses a policy. An exclusive part can, since it may lock the caller out.
    fn only_revokes(&self) -> bool {
        let is_good = |(key, statement)| self.known.good.as_ref().and_then(|good| good.get(key)) == Some(statement);
        !self.exclusive && self.next.iter().all(is_good)
    }

    pub fn is_untried(&self) -> bool {
        self.known.good.as_ref() != Some(&self.next) || self.known.exclusive != self.exclusive
    }
}

#[derive(Default)]
pub struct Composition {
    pub parts: Vec<Part>,
    /// Statements that are neither checked nor removed, with their content where it is known.
    pub left_alone: BTreeMap<String, Option<Value>>,
    /// The statements that are left alone, and whose object still exists.
    paused: BTreeSet<String>,
}

impl Composition {
    /// Enters the contributions, oldest object first, among the sources.
    pub fn new(contributions: Vec<Contribution>, sources: &mut Sources, now: Timestamp) -> Self {
        let mut composition = Self::default();
        for (name, source) in sources.iter_mut() {
            let contribution = contributions.iter().find(|contribution| contribution.source == *name);
            source.orphaned = contribution.is_none().then(|| source.orphaned.unwrap_or(now));
            if contribution.is_some_and(|contribution| contribution.offer.is_some()) {
                continue;
            }
            source.verdict = None;
            for key in &source.claimed {
                let content = source.good.as_ref().and_then(|good| good.get(key));
                composition.left_alone.insert(key.clone(), content.cloned());
                composition.paused.extend(contribution.map(|_| key.clone()));
            }
        }
        let mut clashes = clashes(&contributions, sources);
        for Contribution { source, offer, .. } in contributions {
            let clash = clashes.remove(&source);
            composition.parts.extend(offer.map(|offer| enter(source, offer, clash, sources)));
        }
        composition
    }

    /// Every statement that must be there, and with `None` every one that must not.
    pub fn wanted(&self) -> BTreeMap<String, Option<Value>> {
        let claimed = self.parts.iter().flat_map(|part| &part.known.claimed);
        let revoked = claimed.filter(|key| !self.paused.contains(*key)).map(|key| (key.clone(), None));
        let offered = self.parts.iter().flat_map(|part| part.next.clone());
        revoked.chain(offered.map(|(key, statement)| (key, Some(statement)))).collect()
    }

    pub fn is_exclusive(&self) -> bool {
        self.parts.iter().any(|part| part.exclusive)
    }

    /// Whether a statement that was read belongs to no object, and is no grant.
    pub fn is_undeclared(&self, key: &str, statement: &Value) -> bool {
        !self.paused.contains(key)
            && !self.parts.iter().any(|part| part.known.claimed.contains(key))
            && !grants::is_grant(statement)
    }

    /// Whether a statement that was read repeats the Sid of a wanted one, which would hide that one for good.
    pub fn shadows(&self, statement: &Value) -> bool {
        statement::sid(statement).is_some_and(|sid| self.parts.iter().any(|part| part.next.contains_key(sid)))
    }

    /// The parts that may be why AWS refuses the whole, newest first.
    pub fn suspects(&self, seen: &Statements) -> Vec<&Part> {
        let names_deleted_principal =
            |part: &Part| part.next.keys().filter_map(|key| seen.get(key)).any(statement::names_deleted_principal);
        let is_suspect = |part: &&Part| part.is_untried() && !part.only_revokes() || names_deleted_principal(part);
        self.parts.iter().rev().filter(is_suspect).collect()
    }

    /// The goal, with the given parts as they were when AWS last accepted them.
    pub fn without(&self, left_out: &[&Part], goal: &Statements, seen: &Statements) -> Statements {
        let mut policy = goal.clone();
        for part in left_out {
            // What AWS already has as wanted is not why it refuses, and must not be undone.
            for key in part.known.claimed.iter().filter(|key| differ_in(key, goal, seen)) {
                let is_shared = self.parts.iter().any(|other| {
                    other.next.contains_key(key) && left_out.iter().all(|part| part.source != other.source)
                });
                let earlier = match (&part.known.good, seen.get(key)) {
                    // AWS refuses the ARN of a deleted role, but takes back its id.
                    (Some(good), Some(read)) if good.contains_key(key) && statement::names_deleted_principal(read) => {
                        Some(read)
                    }
                    (Some(good), _) => good.get(key),
                    (None, read) => read,
                };
                match earlier {
                    _ if is_shared => None,
                    Some(statement) => policy.insert(key.clone(), statement.clone()),
                    None => policy.remove(key),
                };
            }
            if part.exclusive && !part.known.exclusive {
                policy.extend(seen.clone().into_iter().filter(|(key, statement)| self.is_undeclared(key, statement)));
            }
        }
        policy
    }
}

/// Whether the statement under this key means something else in one policy than in the other.
pub fn differ_in(key: &str, one: &Statements, other: &Statements) -> bool {
    one.get(key).map(statement::canonical) != other.get(key).map(statement::canonical)
}

/// The sets of suspects to leave out, in the order in which to try them: each one, all but each one,
/// and all. Trying the largest policies first means that only one write succeeds.
pub fn fallbacks<'a>(suspects: &[&'a Part]) -> impl Iterator<Item = Vec<&'a Part>> {
    let all_but = |kept: &&Part| suspects.iter().copied().filter(|part| part.source != kept.source).collect();
    suspects.iter().map(|part| vec![*part]).chain(suspects.iter().rev().map(all_but)).chain([suspects.to_vec()])
}

/// The sources whose offer has a Sid that another has a better right to, and why. A Sid that its
/// holder no longer offers is free at once, so that a statement can move between objects with no gap.
fn clashes(contributions: &[Contribution], sources: &Sources) -> BTreeMap<String, String> {
    let is_good = |source: &str, key: &str| {
        sources.get(source).and_then(|known| known.good.as_ref()).is_some_and(|good| good.contains_key(key))
    };
    let is_claimed = |source: &str, key: &str| sources.get(source).is_some_and(|known| known.claimed.contains(key));
    let right = |age: usize, source: &str, key: &str| (is_good(source, key), is_claimed(source, key), Reverse(age));
    let mut clashes = BTreeMap::new();
    // A source that clashes falls back on its last good statements, which may clash with a third's offer.
    loop {
        let keeps = |other: &Contribution, key: &str| match &other.offer {
            None => is_claimed(&other.source, key),
            Some(_) if clashes.contains_key(&other.source) => is_good(&other.source, key),
            Some(offer) => !offer.withdrawn && offer.statements.contains_key(key),
        };
        let clash_of = |(age, own): (usize, &Contribution)| {
            let offer = own.offer.as_ref().filter(|offer| !offer.withdrawn && !clashes.contains_key(&own.source))?;
            offer.statements.iter().find_map(|(key, statement)| {
                let sid = statement::sid(statement)?;
                let outranks = |(other_age, other): &(usize, &Contribution)| {
                    keeps(other, key) && right(*other_age, &other.source, key) > right(age, &own.source, key)
                };
                let holder = &contributions.iter().enumerate().find(outranks)?.1.title;
                let why = format!("the Sid {sid:?} belongs to {holder}, which had it first. Choose another Sid.");
                Some((own.source.clone(), why))
            })
        };
        let Some((source, why)) = contributions.iter().enumerate().find_map(clash_of) else { return clashes };
        clashes.insert(source, why);
    }
}

fn enter(name: String, offer: Offer, clash: Option<String>, sources: &mut Sources) -> Part {
    // After a lost status, nothing says what a withdrawing source had written.
    let is_unclaimed = |key: &&String| {
        !sources.contains_key(&name)
            && sources.values().all(|source| source.orphaned.is_some() || !source.claimed.contains(*key))
    };
    let assumed: Vec<String> = offer.statements.keys().filter(is_unclaimed).cloned().collect();

    let source = sources.entry(name.clone()).or_default();
    let (next, exclusive) = if offer.withdrawn {
        source.claimed.extend(assumed);
        (Statements::new(), false)
    } else if clash.is_some() {
        (source.good.clone().unwrap_or_default(), source.exclusive)
    } else {
        (offer.statements.clone(), offer.exclusive)
    };
    source.claimed.extend(next.keys().cloned());
    Part { source: name, offer, next, exclusive, clash, known: source.clone() }
}
