//! Warnings about edits that write nothing now, but decide what can happen later.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    api::{
        Common, Kind, Namespaces, Purpose, Share, Tags, Warning,
        baseline::{self, BaselineSpec, Mode},
    },
    baseline::weakenings,
};

/// The labels of each namespace.
pub type Labels = BTreeMap<String, Tags>;

/// An object's spec before or after a change, with the labels that its selectors then see. `null` stands for no object.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub spec: &'a Value,
    pub labels: &'a Labels,
}

impl Version<'_> {
    fn read<T: for<'de> Deserialize<'de> + Default>(self) -> T {
        T::deserialize(self.spec).unwrap_or_default()
    }

    fn deletes(self, kind: Kind) -> bool {
        !self.spec.is_null() && !self.read::<Common>().retains(kind.info().deletes_by_default)
    }

    fn shared_for(self, purpose: Purpose) -> Vec<Namespaces> {
        let shares: Vec<Share<Purpose>> = Deserialize::deserialize(&self.spec["sharedWith"]).unwrap_or_default();
        shares.into_iter().filter(|share| share.uses.contains(&purpose)).map(|share| share.with).collect()
    }
}

/// For an object that stays, or that takes over a resource which exists.
pub fn of_arming(kind: Kind, before: Version, after: Version) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn = |setting: &str, message: &str| warnings.push(Warning::new(setting, message));
    if after.deletes(kind) && !before.deletes(kind) {
        let what = if kind.has_resource() { "the resource" } else { "its statements" };
        warn(
            "deletionPolicy",
            &format!("this arms Delete: from now on, deleting or pruning the object deletes {what}."),
        );
    }
    if after.spec["forceDestroy"] == true && (before.spec["forceDestroy"] != true || !warnings.is_empty()) {
        let message =
            "this arms forceDestroy: under Delete, neither data nor a use in AWS holds the deletion any more.";
        warnings.push(Warning::new("forceDestroy", message));
    }
    warnings
}

/// What other objects may no longer do, or are no longer kept from doing.
pub fn of_access(kind: Kind, before: Version, after: Version) -> Vec<Warning> {
    let lost = |was: &[Namespaces], is: &[Namespaces]| withdrawn((was, before.labels), (is, after.labels));
    let own_scope = || lost(&[before.read()], &[after.read()]);
    if kind == Purpose::Account.target() {
        let consequence = "Objects there can no longer be repaired or deleted in this account.";
        let warn = |whom| Warning::new("namespaces", &format!("this withdraws {whom}. {consequence}"));
        return own_scope().map(warn).into_iter().collect();
    }
    if kind == baseline::KIND {
        let (was, is): (BaselineSpec, BaselineSpec) = (before.read(), after.read());
        let mut found = if after.spec.is_null() { Vec::new() } else { weakenings(&was, &is) };
        let uncovered = own_scope().filter(|_| was.mode == Mode::Enforce);
        found.extend(uncovered.map(|whom| ("namespaces", format!("no longer covers {whom}"))));
        let warn = |(field, how)| Warning::new(field, &format!("this weakens the Baseline: it {how}."));
        return found.into_iter().map(warn).collect();
    }

    let shares: Vec<Share<Purpose>> = Deserialize::deserialize(&before.spec["sharedWith"]).unwrap_or_default();
    let purposes: BTreeSet<_> = shares.into_iter().flat_map(|share| share.uses).collect();
    let warn = |purpose: Purpose| {
        let whom = lost(&before.shared_for(purpose), &after.shared_for(purpose))?;
        let message = format!("this withdraws {whom} for {purpose}. Objects there can no longer refer to it for that.");
        Some(Warning::new("sharedWith", &message))
    };
    purposes.into_iter().filter_map(warn).collect()
}

/// The namespaces that the first scopes have and the second may lack, in words.
fn withdrawn((was, old): (&[Namespaces], &Labels), (is, new): (&[Namespaces], &Labels)) -> Option<String> {
    let has = |scopes: &[Namespaces], labels: &Labels, name: &str| {
        scopes.iter().any(|scope| scope.contains(name, labels.get(name)) == Some(true))
    };
    let selectors: Vec<_> = was.iter().filter_map(|scope| scope.namespace_selector.as_ref()).collect();
    let labelled = old.keys().filter(|_| !selectors.is_empty());
    let known: BTreeSet<_> = was.iter().flat_map(|scope| &scope.namespaces).chain(labelled).collect();
    let names = known.into_iter().filter(|name| has(was, old, name) && !has(is, new, name));
    let mut lost: Vec<_> = names.map(|name| format!("the namespace {name:?}")).collect();

    let later = || is.iter().filter_map(|scope| scope.namespace_selector.as_ref());
    let narrowed = selectors.into_iter().filter(|selector| !later().any(|other| other.includes(selector)));
    lost.extend(narrowed.map(|selector| {
        format!("any namespace that only the earlier selector matches ({})", describe(json!(selector)))
    }));
    (!lost.is_empty()).then(|| lost.join(", "))
}

fn describe(mut selector: Value) -> Value {
    selector
        .as_object_mut()
        .into_iter()
        .for_each(|parts| parts.retain(|_, part| *part != json!([]) && *part != json!({})));
    selector
}
