//! Who gets the room in a policy that cannot hold every offer.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Bounds, Contribution, Sources, grants, stand_in};
use crate::api::ledger::Statements;

fn good_of<'a>(this: &Contribution, sources: &'a Sources) -> &'a Statements {
    static NONE: Statements = Statements::new();
    sources.get(&this.source).and_then(|known| known.good.as_ref()).unwrap_or(&NONE)
}

/// Takes statements from other sources until the Baselines' fit, if that is enough. The youngest object gives way
/// first. Denies go last, since losing one may open access, and what lets logs arrive never goes.
pub(super) fn clear_for_baselines(
    contributions: &[Contribution],
    sources: &mut Sources,
    is_held: impl Fn(&str) -> bool,
    bounds: &Bounds,
) {
    let at_work = contributions.iter().filter_map(|this| Some((this, this.offered()?)));
    let (baselines, others): (Vec<_>, Vec<_>) = at_work.partition(|(this, _)| this.is_baseline());
    if baselines.iter().all(|(this, offered)| is_held(&this.source) || good_of(this, sources) == *offered) {
        return;
    }
    let next = |(this, offered): (&Contribution, &Statements)| {
        if is_held(&this.source) { good_of(this, sources).clone() } else { offered.clone() }
    };
    let first: Statements = baselines.into_iter().flat_map(next).collect();
    let mut policy: Statements = others.iter().flat_map(|(this, _)| good_of(this, sources).clone()).collect();
    policy.extend(first.clone());

    let mut candidates: Vec<_> = others.iter().rev().flat_map(|(this, _)| good_of(this, sources).clone()).collect();
    candidates.retain(|(key, _)| !first.contains_key(key) && grants::purpose(key).is_none() && key != stand_in::SID);
    candidates.sort_by_key(|(_, statement)| statement["Effect"] == "Deny");
    let (mut size, mut candidates) =
        (bounds.limit.size_of_all(&policy) + bounds.unoffered_bytes, candidates.into_iter());
    while !bounds.limit.admits(size) {
        let Some((key, _)) = candidates.next() else { return };
        size -= policy.remove(&key).map_or(0, |statement| bounds.limit.size_of(&statement));
    }
    for (this, _) in others {
        sources.get_mut(&this.source).into_iter().for_each(|known| known.revoke(|key, _| !policy.contains_key(key)));
    }
}

/// The sources whose offers do not fit. What AWS has accepted keeps its room. The rest goes to the Baselines first,
/// then to the oldest objects, and last to those that AWS has refused.
pub(super) fn too_large(
    contributions: &[Contribution],
    sources: &Sources,
    is_held: impl Fn(&str) -> bool,
    Bounds { limit, unoffered_bytes, replaceable, .. }: &Bounds,
) -> BTreeSet<String> {
    let (mut changes, mut sizes) = (Vec::new(), BTreeMap::new());
    // How many sources have each statement. One that several have takes its room until the last gives it up.
    let mut holders: BTreeMap<&String, usize> = BTreeMap::new();
    let size = |(key, statement): (&String, &Value)| (key.clone(), limit.size_of(statement));
    for this in contributions {
        let Some(offer) = this.offer.as_ref().filter(|offer| !offer.withdrawn) else { continue };
        let good = good_of(this, sources);
        sizes.extend(good.iter().map(size));
        good.keys().for_each(|key| *holders.entry(key).or_default() += 1);
        if *good != offer.statements && !is_held(&this.source) {
            changes.push((this, good, offer));
        }
    }
    changes.sort_by_key(|(this, good, offer)| {
        let grows = limit.size_of_all(&offer.statements) > limit.size_of_all(good);
        (!this.is_baseline(), this.is_refused, grows)
    });

    let mut too_large = BTreeSet::new();
    for (this, good, offer) in changes {
        let mut changed = sizes.clone();
        changed.retain(|key, _| !good.contains_key(key) || holders.get(key) > Some(&1));
        if offer.statements.contains_key(stand_in::SID) && !sizes.contains_key(stand_in::SID) {
            changed.retain(|key, _| !replaceable.contains(key));
        }
        changed.extend(offer.statements.iter().map(size));
        let (before, after): (usize, usize) = (sizes.values().sum(), changed.values().sum());
        if after <= before || limit.admits(after + if offer.exclusive { 0 } else { *unoffered_bytes }) {
            sizes = changed;
            good.keys().for_each(|key| *holders.entry(key).or_insert(1) -= 1);
            offer.statements.keys().for_each(|key| *holders.entry(key).or_default() += 1);
        } else {
            too_large.insert(this.source.clone());
        }
    }
    too_large
}
