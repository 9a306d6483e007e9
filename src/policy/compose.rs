//! Joins the statements of several objects into one policy, and knows whose each statement is.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde_json::Value;

use super::{
    Bounds, Contribution, Sources, access,
    admission::{self, Hold},
    principals,
    sources::{claim, is_only_deny, orphan_denies, recover},
    statement,
};
use crate::api::ledger::{Offer, Origin, Source, Statements};

/// One source's share of the policy.
pub struct Part {
    pub source: String,
    /// How messages name the source.
    pub title: String,
    /// The `published` time of its offer.
    pub published: Timestamp,
    /// The policy's `Id`, if the offer has one.
    pub id: Option<String>,
    /// What the source should have in the policy: its offer or, while that is held, its last good statements.
    pub next: Statements,
    pub exclusive: bool,
    pub hold: Option<Hold>,
    /// The source's entry in the ledger.
    pub known: Source,
}

impl Part {
    pub fn is_baseline(&self) -> bool {
        self.known.origin == Some(Origin::Baseline)
    }

    /// Removing statements cannot be why AWS refuses a policy. An exclusive part can, since it may lock the caller out.
    fn only_revokes(&self) -> bool {
        !self.exclusive && self.adds_nothing()
    }

    fn adds_nothing(&self) -> bool {
        self.known.has_all(&self.next)
    }

    pub fn is_untried(&self) -> bool {
        self.known.good.as_ref() != Some(&self.next) || self.known.exclusive != self.exclusive
    }

    /// Whether it brings a statement that a public access block may forbid.
    pub fn may_go_public(&self) -> bool {
        !self.only_revokes() && self.is_untried() && self.next.values().any(statement::allows_everyone)
    }

    /// Whether it may be why AWS refuses the whole.
    pub fn is_suspect(&self, seen: &Statements) -> bool {
        let may_be_deleted = |(key, statement): (&String, &Value)| {
            principals::names_role_or_user(statement) && differ_in(key, &self.next, seen)
        };
        self.is_untried() && !self.only_revokes() || self.next.iter().any(may_be_deleted)
    }
}

#[derive(Default)]
pub struct Composition {
    pub parts: Vec<Part>,
    /// Statements that are neither checked nor removed, with their content where it is known.
    pub left_alone: BTreeMap<String, Option<Value>>,
    /// The statements that are left alone, and whose object still exists.
    paused: BTreeSet<String>,
    /// The statements that a Baseline has left behind.
    left_by_baselines: BTreeSet<String>,
    /// The statements that no source may have. A ledger that was lost does not say whether AWS has them.
    vetoed: Vec<(String, Value)>,
    /// See [`Bounds::replaceable`].
    pub replaceable: BTreeSet<String>,
    /// The keys of the offers that are held.
    waiting: BTreeSet<String>,
    /// Each statement with no Sid that a source may have in the policy, by its key, in each form that it may have there.
    unnamed: Vec<(String, Value)>,
}

impl Composition {
    /// Enters the contributions, oldest object first, among the sources.
    pub fn new(contributions: Vec<Contribution>, bounds: Bounds, sources: &mut Sources, now: Timestamp) -> Self {
        let mut composition = Self { replaceable: bounds.replaceable.clone(), ..Self::default() };
        contributions.iter().for_each(|contribution| recover(contribution, sources));
        if bounds.keeps_denies {
            contributions.iter().for_each(|contribution| orphan_denies(contribution, sources));
        }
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
                composition.left_by_baselines.extend((source.origin == Some(Origin::Baseline)).then(|| key.clone()));
            }
            if contribution.is_some() {
                composition.note_unnamed(source, &Statements::new());
            }
        }
        let mut holds = admission::holds(&contributions, sources, &bounds);
        for Contribution { source, title, origin, offer, veto, .. } in contributions {
            let Some(offer) = offer else { continue };
            composition.vetoed.extend(veto.revoked);
            let hold = holds.remove(&source);
            if hold.is_some() {
                composition.waiting.extend(offer.statements.keys().cloned());
            }
            let part = enter((source, title, origin), &offer, hold, bounds.keeps_denies, sources);
            composition.note_unnamed(&part.known, &offer.statements);
            composition.parts.push(part);
        }
        composition.release_taken_over(sources);
        composition
    }

    fn note_unnamed(&mut self, source: &Source, offered: &Statements) {
        let unproven = source.unproven.iter().flat_map(|(key, forms)| forms.iter().map(move |form| (key, form)));
        let forms = source.good.iter().flatten().chain(unproven).chain(offered).chain(&source.remnants);
        for (key, form) in forms.filter(|(key, form)| source.claimed.contains(*key) && form.is_object()) {
            let entry = (key.clone(), form.clone());
            if statement::sid(form).is_none() && !self.unnamed.contains(&entry) {
                self.unnamed.push(entry);
            }
        }
    }

    /// A source has nothing to revoke where another's statement is in force, whatever trouble that other is in.
    fn release_taken_over(&mut self, sources: &mut Sources) {
        let (mut kept, mut taken) = (BTreeSet::new(), BTreeSet::new());
        for Part { next, known, .. } in &self.parts {
            kept.extend(next.keys().filter(|key| known.is_good(key)).cloned());
            taken.extend(known.claimed.iter().filter(|key| known.is_good(key)).cloned());
        }
        for Part { source, next, known, .. } in &mut self.parts {
            // A statement that is on its way out is left to the source from which AWS accepted it.
            let is_anothers = |key: &String| kept.contains(key) || taken.contains(key) && !known.is_good(key);
            known.claimed =
                known.claimed.iter().filter(|key| next.contains_key(*key) || !is_anothers(key)).cloned().collect();
            sources.entry(source.clone()).or_default().claimed.clone_from(&known.claimed);
        }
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

    pub fn is_claimed(&self, key: &str) -> bool {
        self.parts.iter().any(|part| part.known.claimed.contains(key))
    }

    /// Whether an item is this part's concern: its own, or evicted for its sake.
    pub fn falls_on(&self, part: &Part, key: &str) -> bool {
        part.known.claimed.contains(key) || part.exclusive && !self.is_claimed(key)
    }

    /// Whether a statement that was read is declared by no object, and is no grant.
    pub fn is_undeclared(&self, key: &str, statement: &Value) -> bool {
        self.has_no_object(key) && !self.left_by_baselines.contains(key) && !access::outlives_its_source(statement)
    }

    pub fn has_no_object(&self, key: &str) -> bool {
        !self.paused.contains(key) && self.is_in_no_offer(key)
    }

    /// Whether a statement that was read is one that its source may not have, and that no other source has.
    pub fn is_vetoed(&self, key: &str, read: &Value) -> bool {
        let is_it = |(vetoed, form): &(String, Value)| vetoed == key && principals::may_be_respelling(form, read);
        !self.paused.contains(key) && self.vetoed.iter().any(is_it)
    }

    /// Whether a statement that was read takes room that no offer accounts for.
    pub fn is_in_no_offer(&self, key: &str) -> bool {
        !self.is_claimed(key) && !self.waiting.contains(key)
    }

    /// Whether a statement that was read under a claimed key is somebody else's, since no offer of it was taken.
    pub fn is_foreign(&self, key: &str, read: &Value) -> bool {
        let differs = |forms: &Vec<Value>| !forms.iter().any(|form| principals::may_be_respelling(form, read));
        let mut claimants = self.parts.iter().filter(|part| part.known.claimed.contains(key)).peekable();
        claimants.peek().is_some() && claimants.all(|part| part.known.unproven.get(key).is_some_and(differs))
    }

    /// A statement with no Sid is known by its content. This puts it back under its key when AWS has respelled it.
    pub fn recognize(&self, read: &mut Statements) {
        for (key, written) in &self.unnamed {
            let is_respelled = |(other, statement): &(&String, &Value)| {
                self.is_undeclared(other, statement) && principals::may_be_respelling(written, statement)
            };
            if !read.contains_key(key)
                && let Some(other) = read.iter().find(is_respelled).map(|(other, _)| other.clone())
                && let Some(statement) = read.remove(&other)
            {
                read.insert(key.clone(), statement);
            }
        }
    }

    /// Whether a statement that was read repeats the Sid of a wanted one, which would hide that one for good.
    pub fn shadows(&self, statement: &Value) -> bool {
        statement::sid(statement).is_some_and(|sid| self.parts.iter().any(|part| part.next.contains_key(sid)))
    }

    /// The goal, with the given parts as they were when AWS last accepted them.
    pub fn without(&self, left_out: &[&Part], goal: &Statements, seen: &Statements) -> Statements {
        let is_kept = |other: &&Part| left_out.iter().all(|part| part.source != other.source);
        let kept: BTreeSet<&String> = self.parts.iter().filter(is_kept).flat_map(|part| part.next.keys()).collect();
        let mut policy = goal.clone();
        // Two parts may claim one key. The second round lets the one whose statement AWS has accepted overwrite the other.
        for has_good in [false, true] {
            for part in left_out {
                // What AWS already has as wanted is not why it refuses, and must not be undone.
                for key in part.known.claimed.iter().filter(|key| !kept.contains(key) && differ_in(key, goal, seen)) {
                    if part.known.is_good(key) == has_good {
                        match self.last_accepted(part, key, seen.get(key)) {
                            Some(statement) => policy.insert(key.clone(), statement.clone()),
                            None => policy.remove(key),
                        };
                    }
                }
                if part.exclusive && !part.known.exclusive {
                    let evicted = seen.iter().filter(|(key, statement)| self.is_undeclared(key, statement));
                    policy.extend(evicted.map(|(key, statement)| (key.clone(), statement.clone())));
                }
            }
        }
        policy
    }

    fn last_accepted<'a>(&self, part: &'a Part, key: &str, read: Option<&'a Value>) -> Option<&'a Value> {
        let Some(all_good) = &part.known.good else { return read };
        match (all_good.get(key), read) {
            (_, Some(read)) if self.is_foreign(key, read) => Some(read),
            // An edit that only removes statements goes through, even if another of them names a deleted role.
            _ if part.adds_nothing() && !part.known.remnants.is_empty() && !part.next.contains_key(key) => None,
            // Where the read shows a role as its id, the ARN would be refused.
            (Some(good), Some(read)) if principals::may_be_respelling(good, read) => Some(read),
            (good, _) => part.known.remnants.get(key).or(good).filter(|statement| !statement.is_null()),
        }
    }
}

/// Whether the statement under this key means something else in one policy than in the other.
pub fn differ_in(key: &str, one: &Statements, other: &Statements) -> bool {
    let (one, other) = (one.get(key), other.get(key));
    one != other && one.map(statement::canonical) != other.map(statement::canonical)
}

/// Forgets the statements of a source that has gone, once AWS no longer has them or another source does.
pub fn forget_unseen(orphan: &mut Source, seen: &Statements, composition: &Composition) {
    let is_seen = |key: &str, own: &Value| seen.get(key).is_some_and(|read| principals::may_be_respelling(own, read));
    orphan.revoke(|key, own| !is_seen(key, own) || composition.is_claimed(key));
    orphan.claimed = orphan.good.iter().flat_map(Statements::keys).cloned().collect();
    orphan.unproven.clear();
}

fn enter(
    (name, title, origin): (String, String, Option<Origin>),
    offer: &Offer,
    hold: Option<Hold>,
    keeps_denies: bool,
    sources: &mut Sources,
) -> Part {
    // After a lost status, nothing says what a withdrawing source had written.
    let is_unclaimed = |key: &String| {
        !sources.contains_key(&name)
            && sources.values().all(|source| source.orphaned.is_some() || !source.claimed.contains(key))
    };
    let assumed = offer.statements.iter().filter(|(key, _)| offer.withdrawn && is_unclaimed(key));
    let assumed: Statements = assumed.map(|(key, statement)| (key.clone(), statement.clone())).collect();

    let source = sources.entry(name.clone()).or_default();
    source.origin = origin;
    let (next, exclusive) = if offer.withdrawn {
        claim(source, &assumed);
        source.claimed.retain(|key| !keeps_denies || !is_only_deny(key, source.good.as_ref(), offer));
        (Statements::new(), false)
    } else if hold.is_some() {
        (source.good.clone().unwrap_or_default(), source.exclusive)
    } else {
        (offer.statements.clone(), offer.exclusive)
    };
    claim(source, &next);
    let (published, id) = (offer.published, offer.id.clone());
    Part { source: name, title, published, id, next, exclusive, hold, known: source.clone() }
}
