//! Warnings about edits that write nothing now, but decide what can happen later.

use std::collections::BTreeSet;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    change::{Change, Labels},
    object_plan::{Action, ObjectPlan},
};
use crate::{
    api::{
        Common, Kind, Namespaces, Purpose, Reason, Share, Warning,
        baseline::{self, BaselineSpec, Mode},
    },
    aws::Arn,
    baseline::{openings, weakenings},
    cluster::Object,
};

/// The namespaces' labels before and after a change.
pub struct Relabelling {
    pub before: Labels,
    pub after: Labels,
    /// The namespaces that had other labels before.
    pub changed: Vec<String>,
}

impl Relabelling {
    pub fn new(before: Labels, after: Labels) -> Self {
        let changed = before.iter().filter(|(name, labels)| after.get(*name) != Some(labels));
        Self { changed: changed.map(|(name, _)| name.clone()).collect(), before, after }
    }

    /// Whether the new labels alone take a namespace out of one of the object's selectors.
    pub fn withdraws_from(&self, object: &Object) -> bool {
        !self.changed.is_empty() && {
            let spec = object.readable_spec();
            !self.of_access(object.key.kind, &spec, &spec).is_empty()
        }
    }

    /// What other objects may no longer do, or are no longer kept from doing.
    fn of_access(&self, kind: Kind, before: &Value, after: &Value) -> Vec<Warning> {
        let own_scope = || self.withdrawn(&[read(before)], &[read(after)]);
        if kind == Purpose::Account.target() {
            let consequence = "Objects there can no longer be repaired or deleted in this account.";
            let warn = |whom| Warning::new("namespaces", &format!("this withdraws {whom}. {consequence}"));
            let [was, is] = [before, after].map(|spec| Some(Arn::parse(spec["roleArn"].as_str()?)?.account));
            let moved = was.zip(is).filter(|(was, is)| was != is).map(|(was, is)| {
                let message = format!(
                    "this moves it from account {was} to {is}. No resource follows, so its objects become NotAllowed."
                );
                Warning::new("roleArn", &message)
            });
            return own_scope().map(warn).into_iter().chain(moved).collect();
        }
        if kind == baseline::KIND {
            let (was, is): (BaselineSpec, BaselineSpec) = (read(before), read(after));
            let mut found = if after.is_null() { Vec::new() } else { weakenings(&was, &is) };
            let uncovered = own_scope().filter(|_| was.mode == Mode::Enforce && is.mode == Mode::Enforce);
            found.extend(uncovered.map(|whom| ("namespaces", format!("no longer covers {whom}"))));
            let warn = |(field, how)| Warning::new(field, &format!("this weakens the Baseline: it {how}."));
            return found.into_iter().map(warn).collect();
        }

        // A pruned object's consent goes with it, which its users' plans show.
        let [was, is]: [Vec<Share<Purpose>>; 2] = [before, after].map(|spec| read(&spec["sharedWith"]));
        let purposes: BTreeSet<_> = was.iter().flat_map(|share| &share.uses).filter(|_| !after.is_null()).collect();
        let warn = |purpose: &Purpose| {
            let [was, is] = [&was, &is].map(|shares| {
                Vec::from_iter(shares.iter().filter(|share| share.uses.contains(purpose)).map(|one| one.with.clone()))
            });
            let whom = self.withdrawn(&was, &is)?;
            let consequence = "Objects there can no longer refer to it for that.";
            Some(Warning::new("sharedWith", &format!("this withdraws {whom} for {purpose}. {consequence}")))
        };
        purposes.into_iter().filter_map(warn).collect()
    }

    /// The namespaces that the first scopes have and the second may lack, in words.
    fn withdrawn(&self, was: &[Namespaces], is: &[Namespaces]) -> Option<String> {
        let has = |scopes: &[Namespaces], labels: &Labels, name: &str| {
            scopes.iter().any(|scope| scope.contains(name, labels.get(name)) == Some(true))
        };
        let selectors: Vec<_> = was.iter().filter_map(|scope| scope.namespace_selector.as_ref()).collect();
        let relabelled = self.changed.iter().take(if selectors.is_empty() { 0 } else { usize::MAX });
        let suspects: BTreeSet<_> = was.iter().flat_map(|scope| &scope.namespaces).chain(relabelled).collect();
        let names = suspects.into_iter().filter(|name| has(was, &self.before, name) && !has(is, &self.after, name));
        let mut lost: Vec<_> = names.map(|name| format!("the namespace {name:?}")).collect();

        let later = || is.iter().filter_map(|scope| scope.namespace_selector.as_ref());
        for selector in selectors.into_iter().filter(|selector| !later().any(|other| other.includes(selector))) {
            let mut parts = json!(selector).as_object().cloned().unwrap_or_default();
            parts.retain(|_, part| *part != json!([]) && *part != json!({}));
            lost.push(format!("any namespace that only the earlier selector matches ({})", json!(parts)));
        }
        (!lost.is_empty()).then(|| lost.join(", "))
    }
}

fn read<T: DeserializeOwned + Default>(value: &Value) -> T {
    Deserialize::deserialize(value).unwrap_or_default()
}

/// An object's earlier specs. `null` stands for no object.
pub struct Edit<'a> {
    /// The one that the change edits.
    pub edited: &'a Value,
    /// The cluster's may be older than that. What follows from it alone only stands.
    pub in_cluster: &'a Value,
    pub labels: &'a Relabelling,
    pub change: &'a Change<'a>,
}

impl Edit<'_> {
    pub fn warn(&self, plan: &mut ObjectPlan) {
        let (mut added, mut standing) = (self.warnings(plan, self.edited), self.warnings(plan, self.in_cluster));
        standing.retain(|warning| !added.contains(warning));
        if self.change.cluster.is_none() && self.change.base.is_some() && !plan.is_pruned() {
            added.extend(self.of_unseen_writes(plan));
        }
        if !added.is_empty() || !standing.is_empty() {
            plan.action = plan.action.max(Action::Change);
        }
        added.into_iter().for_each(|warning| plan.add_warning(warning));
        plan.warnings.extend(standing);
    }

    /// With no cluster, some edits lead to writes that neither this plan nor a later one shows.
    fn of_unseen_writes(&self, plan: &mut ObjectPlan) -> Vec<Warning> {
        let [before, after] = [self.edited, &plan.spec].map(|spec| {
            let fields = spec.as_object().into_iter().flatten();
            Vec::from_iter(fields.filter(|(name, _)| *name != "suspend"))
        });
        if before == after {
            return Vec::new();
        }
        if plan.kind == baseline::KIND && read::<BaselineSpec>(&plan.spec).mode == Mode::Enforce {
            plan.action = plan.action.max(Action::Change);
            plan.notes.push("It also changes what it covers outside these files.".into());
            let warn =
                |(field, how)| Warning::new(field, &format!("this may open access in all that it covers: it {how}."));
            let (was, is): (BaselineSpec, BaselineSpec) = (read(self.edited), read(&plan.spec));
            // All that it gives is new to what it did not cover before.
            let gained = self.labels.withdrawn(&[read(&plan.spec)], &[read(self.edited)]);
            let was = if gained.is_some() || self.edited["onlyIn"] != plan.spec["onlyIn"] {
                BaselineSpec::default()
            } else {
                was
            };
            return openings(&was, &is).into_iter().map(warn).collect();
        }
        let is_put_off = !before.is_empty() && plan.problems.iter().any(|problem| problem.reason == Reason::Suspended);
        let message = "this edit takes effect once the object is resumed, and only --context then shows what it ends.";
        Vec::from_iter(is_put_off.then(|| Warning::new("suspend", message)))
    }

    fn warnings(&self, plan: &ObjectPlan, before: &Value) -> Vec<Warning> {
        let after = if plan.is_pruned() { &Value::Null } else { &plan.spec };
        if !before.is_null() {
            return [self.labels.of_access(plan.kind, before, after), of_arming(plan.kind, before, after)].concat();
        }
        // A new object puts data at risk only if its resource exists already.
        let is_taken_over = plan.action == Action::Adopt
            || self.change.knows_the_past() && plan.arn.is_some() && plan.action <= Action::Change;
        if is_taken_over { of_arming(plan.kind, before, after) } else { Vec::new() }
    }
}

fn of_arming(kind: Kind, before: &Value, after: &Value) -> Vec<Warning> {
    let deletes = |spec: &Value| !spec.is_null() && !read::<Common>(spec).retains(kind.info().deletes_by_default);
    let (arms_delete, mut warnings) = (deletes(after) && !deletes(before), Vec::new());
    if arms_delete {
        let what = if kind.has_resource() { "the resource" } else { "its statements" };
        let message = format!("this arms Delete: from now on, deleting or pruning the object deletes {what}.");
        warnings.push(Warning::new("deletionPolicy", &message));
    }
    if after["forceDestroy"] == true && (before["forceDestroy"] != true || arms_delete) {
        let message =
            "this arms forceDestroy: under Delete, neither data nor a use in AWS holds the deletion any more.";
        warnings.push(Warning::new("forceDestroy", message));
    }
    warnings
}
