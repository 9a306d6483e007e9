//! The effective spec: each setting whole and tags key by key, from `enforced`, else the object, else `defaults`.

use std::collections::BTreeMap;

use super::scope::{Baseline, Layer};
use crate::api::{
    Kind, Tags,
    baseline::{BaselineSpec, Fields, Settings},
};

/// The most tags that a bucket, key or trail can have.
const MAX_TAGS: usize = 50;

/// A value that a Baseline gives.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice<V> {
    pub value: V,
    /// The Baseline's name.
    pub baseline: String,
    pub is_enforced: bool,
    /// Whether the object declares another value.
    pub is_contradicted: bool,
}

/// What the object gets from its Baselines. Everything else in its spec stays.
#[derive(Clone, Debug, Default)]
pub struct Merged {
    pub settings: BTreeMap<String, Choice<Fields>>,
    pub tags: BTreeMap<String, Choice<String>>,
}

/// The Baselines are in the order of their names.
pub fn merge(settings: &Settings, tags: &Tags, takes_defaults: bool, baselines: &[Baseline]) -> Merged {
    Merged {
        settings: choose(settings, takes_defaults, baselines, |layer| &layer.settings),
        tags: choose(tags, takes_defaults, baselines, |layer| &layer.tags),
    }
}

fn choose<V: Clone + PartialEq>(
    own: &BTreeMap<String, V>,
    takes_defaults: bool,
    baselines: &[Baseline],
    values: impl Fn(&Layer) -> &BTreeMap<String, V>,
) -> BTreeMap<String, Choice<V>> {
    let enforced = baselines.iter().map(|baseline| (baseline, &baseline.enforced, true));
    let defaults = baselines.iter().filter(|_| takes_defaults).map(|baseline| (baseline, &baseline.defaults, false));
    let mut chosen = BTreeMap::new();
    for (baseline, layer, is_enforced) in enforced.chain(defaults) {
        for (key, value) in values(layer).iter().filter(|(key, _)| is_enforced || !own.contains_key(*key)) {
            let is_contradicted = own.get(key).is_some_and(|own| own != value);
            let choice = Choice { value: value.clone(), baseline: baseline.name.clone(), is_enforced, is_contradicted };
            chosen.entry(key.clone()).or_insert(choice);
        }
    }
    chosen
}

/// Takes out the tags that do not fit beside `others` more, and returns their keys. Those of the highest rank go
/// first, and those without one never do.
pub fn make_room_for_tags(tags: &mut Tags, others: usize, rank: impl Fn(&str) -> Option<u8>) -> Vec<String> {
    let mut candidates: Vec<_> = tags.keys().filter_map(|key| Some((rank(key)?, key.clone()))).collect();
    candidates.sort();
    let excess = (tags.len() + others).saturating_sub(MAX_TAGS);
    let dropped: Vec<_> = candidates.into_iter().rev().take(excess).map(|(_, key)| key).collect();
    tags.retain(|key, _| !dropped.contains(key));
    dropped
}

/// The values of one Baseline that lose to different ones of another, where both cover an object. Each is named by
/// its path in the spec.
pub fn overruled((name, own): (&str, &BaselineSpec), (other_name, other): (&str, &BaselineSpec)) -> Vec<String> {
    let mut lost = Vec::new();
    for (path, values, is_enforced) in [("enforced", &own.enforced, true), ("defaults", &own.defaults, false)] {
        for kind in Kind::ALL {
            let Layer { settings, tags } = Layer::new(values, kind, "");
            let [enforced, defaults] = [&other.enforced, &other.defaults].map(|values| Layer::new(values, kind, ""));
            let stronger = match (is_enforced, other_name < name) {
                (true, false) => (Layer::default(), Layer::default()),
                (true, true) | (false, false) => (enforced, Layer::default()),
                (false, true) => (enforced, defaults),
            };
            let rival = [Baseline { enforced: stronger.0, defaults: stronger.1, ..Baseline::default() }];
            let winners = merge(&Settings::new(), &Tags::new(), true, &rival);
            let settings = differing(&settings, &winners.settings).map(|setting| format!("{path} {setting}"));
            lost.extend(settings.chain(differing(&tags, &winners.tags).map(|key| format!("{path} tag {key:?}"))));
        }
    }
    lost.sort();
    lost.dedup();
    lost
}

fn differing<'a, V: PartialEq>(
    own: &'a BTreeMap<String, V>,
    winners: &'a BTreeMap<String, Choice<V>>,
) -> impl Iterator<Item = &'a String> {
    own.keys().filter(|key| winners.get(*key).is_some_and(|winner| Some(&winner.value) != own.get(*key)))
}
