//! Works out what applying and pruning manifests does, by running the controller's own decisions.

mod before;
mod change;
mod edits;
mod object_plan;
mod renames;
mod rounds;
mod standing;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde_json::Value;

pub use self::{
    change::{Change, Labels, Snapshot},
    object_plan::{Action, ObjectPlan, Remark, title_of_change, title_of_warning},
};
use self::{
    edits::{Edit, Relabelling},
    rounds::{Rounds, Subject},
    standing::Standing,
};
use super::manifests::Manifest;
use crate::{
    api::{Purpose, Reason},
    cluster::{Object, ObjectKey, Store},
    plan::Label,
    reconcile::Context,
};

pub struct Prediction {
    /// The objects in the files, then the pruned ones, and then any other for which there is news.
    pub objects: Vec<ObjectPlan>,
    /// The objects as they would be afterwards.
    pub store: Arc<Store>,
}

/// By object, the rules by which the API server would refuse its edit.
type Refusals = BTreeMap<ObjectKey, Vec<String>>;

/// `context_for` gives a context with that store. Their sessions should share a cache.
pub async fn predict(change: &Change<'_>, context_for: impl Fn(Arc<Store>) -> Context) -> anyhow::Result<Prediction> {
    let rounds_over = |store| Rounds::new(Arc::new(context_for(store)), change.reader);
    let (before, standing) = before::preview(change, &rounds_over).await?;
    let labels = Relabelling::new(before.labels.clone(), change.labels_after());
    let (old_store, store) = (before.store(&labels.before), before.store(&labels.after));

    let mut rounds = rounds_over(store.clone());
    // Objects outside the files are previewed only if the change wakes them.
    for name in labels.changed.iter().filter(|_| change.cluster.is_some()) {
        store.set_namespace_labels(name, labels.before.get(name).cloned());
        rounds.relabel(name, labels.after.get(name).cloned());
    }
    let mut refusals = apply_and_prune(change, &old_store, &mut rounds);
    let mut objects = describe(change, rounds.finish().await?, &old_store, &labels, &standing);
    for plan in &mut objects {
        refusals.remove(&plan.key()).into_iter().for_each(|rules| plan.refuse_edit(rules));
    }
    refuse_rivals(&mut objects);
    renames::mark(&mut objects);
    if !change.knows_the_past() {
        standing::unmark_unchanged(&mut objects, &store);
    }
    // An AwsAccount has no resource, so it shows only for what its edit does.
    objects.retain(|plan| plan.kind != Purpose::Account.target() || plan.action != Action::None);
    Ok(Prediction { objects, store })
}

fn apply_and_prune(change: &Change, before: &Store, rounds: &mut Rounds) -> Refusals {
    let mut refusals = Refusals::new();
    let invalid = change.base.iter().filter(|_| change.cluster.is_none()).flat_map(|base| &base.refused);
    let never_stored: BTreeSet<_> = invalid.map(|manifest| &manifest.key).collect();
    for Manifest { key, spec, .. } in &change.files.manifests {
        let old = before.get(key).filter(|_| !never_stored.contains(key));
        let old = old.and_then(|live| live.spec::<Value>().ok()).filter(|old| old != spec);
        let refused = old.map(|old| (change.schemas.refused_edits(key.kind, &key.name, &old, spec), old));
        match refused.filter(|(rules, _)| !rules.is_empty()) {
            // The API server refuses an edit as a whole.
            Some((rules, old)) => {
                refusals.insert(key.clone(), rules);
                rounds.apply(key, old);
            }
            None => rounds.apply(key, spec.clone()),
        }
    }
    change.pruned().for_each(|manifest| rounds.prune(&manifest.key));
    let namespaces = change.pruned_namespaces();
    let emptied = before.filter(|object| namespaces.contains(&*object.key.namespace));
    emptied.iter().chain(&deletions_within_reach(change, before)).for_each(|object| rounds.prune(&object.key));
    refusals
}

/// The deletions under way that the change may set free. Another team's must not make this plan fail.
fn deletions_within_reach(change: &Change, before: &Store) -> Vec<Arc<Object>> {
    let keys = || change.files.manifests.iter().chain(change.base_manifests()).map(|manifest| &manifest.key);
    let namespaces: BTreeSet<_> = keys().map(|key| &key.namespace).collect();
    let mut related = BTreeSet::new();
    for object in keys().filter_map(|key| before.get(key)) {
        related.extend(object.uses().iter().cloned());
        let by_literal = object.used.iter().flat_map(|used| before.named(&used.name));
        related.extend(by_literal.chain(before.users(&object.key)).map(|other| other.key.clone()));
    }
    let is_near = |key: &ObjectKey| key.kind.is_namespaced() && namespaces.contains(&key.namespace);
    before.filter(|object| object.deleted.is_some() && (is_near(&object.key) || related.contains(&object.key)))
}

fn describe(
    change: &Change,
    mut subjects: BTreeMap<ObjectKey, Subject>,
    before: &Store,
    labels: &Relabelling,
    standing: &Standing,
) -> Vec<ObjectPlan> {
    let in_files = change.files.manifests.iter().chain(change.pruned());
    let mut chosen: Vec<_> = in_files
        .filter_map(|Manifest { key, file, .. }| Some((key.clone(), Some(file.clone()), subjects.remove(key)?)))
        .collect();
    subjects.retain(|_, subject| subject.has_news());
    // A namespace's new labels can cost it what an object outside the files gives.
    for object in before.filter(|object| labels.withdraws_from(object) && object.deleted.is_none()) {
        if !subjects.contains_key(&object.key) {
            subjects.insert(object.key.clone(), Subject::untouched(object));
        }
    }
    chosen.iter().for_each(|(key, ..)| drop(subjects.remove(key)));
    chosen.extend(subjects.into_iter().map(|(key, subject)| (key, None, subject)));

    let in_base: BTreeMap<_, _> = change.base_manifests().map(|manifest| (&manifest.key, &manifest.spec)).collect();
    let describe_one = |(key, file, subject): (ObjectKey, Option<String>, Subject)| {
        let in_cluster = before.get(&key).map_or(Value::Null, |live| live.readable_spec());
        let is_edited = change.base.is_some() && file.is_some();
        let edited = if is_edited { in_base.get(&key).map_or(&Value::Null, |spec| spec) } else { &in_cluster };
        let mut plan = ObjectPlan::new(key, file, subject);
        standing.mark_added(&mut plan, before);
        Edit { edited, in_cluster: &in_cluster, labels, change }.warn(&mut plan);
        plan
    };
    chosen.into_iter().map(describe_one).collect()
}

/// Of two objects that would take one resource or one alias, only one can.
fn refuse_rivals(planned: &mut [ObjectPlan]) {
    let (mut resources, mut aliases) = (BTreeMap::new(), BTreeMap::new());
    for object in planned {
        let (own, kind) = (object.full_name(), object.kind);
        if matches!(object.action, Action::Create | Action::Adopt) {
            let first = resources.entry(object.arn.clone()).or_insert_with(|| own.clone());
            if *first != own {
                let message = format!("{kind} {first} names the same resource, and only one object can own it.");
                object.problems.push(Remark { setting: "name".into(), reason: Reason::NotOwned, message });
                (object.action, object.changes) = (Action::Refuse, Vec::new());
            }
        }
        for change in object.changes.iter().filter(|change| !change.after.is_null()) {
            let Label::Name(alias) = &change.item else { continue };
            let place = (object.status.account_id.clone(), object.status.region.clone(), alias.clone());
            let first = aliases.entry(place).or_insert_with(|| own.clone());
            if *first != own {
                let message = format!("{kind} {first} has {alias} too, and only one key can.");
                object.problems.push(Remark { setting: change.setting.into(), reason: Reason::NameTaken, message });
                object.action = Action::Refuse;
            }
        }
    }
}
