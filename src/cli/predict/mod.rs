//! Works out what applying and pruning manifests does, by running the controller's own decisions.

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
    edits::Labels,
    object_plan::{Action, ObjectPlan, Remark, title_of_change, title_of_warning},
};
use self::{
    edits::Version,
    rounds::{Rounds, Subject},
    standing::Standing,
};
use super::{
    manifests::{Files, Manifest, Schemas},
    preview::{self, Stage},
};
use crate::{
    api::{Purpose, Reason, Status, Warning},
    aws::Arn,
    cluster::{Object, Store},
    plan::Reader,
    reconcile::{BASELINE, Context},
};

const READ_ONLY_ROLE: &str = "readOnlyRoleArn";

/// What a cluster has.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub objects: Vec<Arc<Object>>,
    pub labels: Labels,
}

impl Snapshot {
    fn store(&self, labels: &Labels) -> Arc<Store> {
        let store = Store::assuming_selected();
        labels.iter().for_each(|(name, labels)| drop(store.set_namespace_labels(name, Some(labels.clone()))));
        self.objects.iter().for_each(|object| drop(store.put(object.clone())));
        Arc::new(store)
    }
}

pub struct Change<'a> {
    pub files: &'a Files,
    /// The manifests before the change. Whatever only they have is pruned.
    pub base: Option<&'a Files>,
    /// Without it, the objects are taken to be as applying the base has left them.
    pub cluster: Option<&'a Snapshot>,
    pub schemas: &'a Schemas,
    pub reader: Reader,
}

pub struct Prediction {
    /// The objects in the files, then the pruned ones, and then any other for which there is news.
    pub objects: Vec<ObjectPlan>,
    /// The objects as they would be afterwards.
    pub store: Arc<Store>,
}

impl Change<'_> {
    /// `context_for` gives a context with that store. Their sessions should share a cache.
    pub async fn predict(&self, context_for: impl Fn(Arc<Store>) -> Context) -> anyhow::Result<Prediction> {
        let rounds_over = |store| Rounds::new(Arc::new(context_for(store)), self.reader);
        let (before, standing) = self.without_the_change(&rounds_over).await?;
        let labels = self.labels_after();
        let (old_store, store) = (before.store(&before.labels), before.store(&labels));

        let (mut rounds, mut refusals) = (rounds_over(store.clone()), BTreeMap::new());
        for Manifest { key, spec, .. } in &self.files.manifests {
            // The API server refuses an edit to a fixed field as a whole.
            let old = old_store.get(key).and_then(|live| live.spec::<Value>().ok()).filter(|old| old != spec);
            let refused = old.as_ref().map(|old| self.schemas.refused_edits(key.kind, &key.name, old, spec));
            let refused = refused.filter(|refused| !refused.is_empty());
            rounds.apply(key, old.filter(|_| refused.is_some()).unwrap_or_else(|| spec.clone()));
            refusals.extend(refused.map(|refused| (key.clone(), refused)));
        }
        self.pruned().into_iter().for_each(|manifest| rounds.prune(&manifest.key));
        let mut subjects = rounds.finish().await?;

        let in_base: BTreeMap<_, _> = self.base_manifests().map(|manifest| (&manifest.key, &manifest.spec)).collect();
        let (mut objects, mut pruned, mut new) = (Vec::new(), Vec::new(), Vec::new());
        for Manifest { key, file, .. } in self.files.manifests.iter().chain(self.pruned()) {
            let Some(subject) = subjects.remove(key) else { continue };
            let live = subject.live.as_ref().map_or(Value::Null, |live| live.readable_spec());
            let spec = subject.spec.clone();
            let mut plan = ObjectPlan::new(key.clone(), Some(file.clone()), subject);
            standing.mark_added(&mut plan, &old_store);

            let after = Version { spec: if plan.is_pruned() { &Value::Null } else { &spec }, labels: &labels };
            let in_cluster = Version { spec: &live, labels: &before.labels };
            let in_base =
                self.base.map(|_| Version { spec: in_base.get(key).map_or(&Value::Null, |spec| spec), ..in_cluster });
            warn_of_edit(&mut plan, in_base.unwrap_or(in_cluster), in_cluster, after);
            warn_of_refused_edit(&mut plan, refusals.remove(key).unwrap_or_default());
            if plan.is_pruned() {
                pruned.push((objects.len(), spec));
            } else if live.is_null() {
                new.push((objects.len(), spec));
            }
            objects.push(plan);
        }
        for (key, subject) in subjects.into_iter().filter(|(_, subject)| has_news(subject)) {
            let mut plan = ObjectPlan::new(key, None, subject);
            standing.mark_added(&mut plan, &old_store);
            objects.push(plan);
        }

        refuse_rivals(&mut objects);
        renames::mark(&mut objects, pruned, new);
        if self.base.is_none() && self.cluster.is_none() {
            standing::unmark_unchanged(&mut objects, &store);
        }
        // An AwsAccount has no resource, so it shows only for what its edit does.
        objects.retain(|plan| plan.kind != Purpose::Account.target() || plan.action != Action::None);
        Ok(Prediction { objects, store })
    }

    fn base_manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.base.iter().flat_map(|base| &base.manifests)
    }

    fn pruned(&self) -> Vec<&Manifest> {
        self.base.iter().flat_map(|base| base.missing_from(self.files)).collect()
    }

    /// A Namespace's manifest sets its labels over those in the cluster.
    fn labels_before(&self) -> Labels {
        let mut labels = self.cluster.map(|cluster| cluster.labels.clone()).unwrap_or_default();
        for (name, given) in self.base.iter().flat_map(|base| &base.namespaces) {
            labels.entry(name.clone()).or_default().extend(given.clone());
        }
        labels
    }

    fn labels_after(&self) -> Labels {
        let mut labels = self.labels_before();
        for (name, given) in &self.files.namespaces {
            let (all, earlier) =
                (labels.entry(name.clone()).or_default(), self.base.and_then(|base| base.namespaces.get(name)));
            all.retain(|key, _| earlier.is_none_or(|earlier| !earlier.contains_key(key)));
            all.extend(given.clone());
        }
        labels
    }

    /// Previews the objects as they were. That gives the standing warnings and, with no cluster, the objects' statuses.
    async fn without_the_change(
        &self,
        rounds_over: impl Fn(Arc<Store>) -> Rounds,
    ) -> anyhow::Result<(Snapshot, Standing)> {
        let mut before = Snapshot { labels: self.labels_before(), ..self.cluster.cloned().unwrap_or_default() };
        let store = before.store(&before.labels);
        let mut specs: BTreeMap<_, _> =
            self.base_manifests().map(|manifest| (manifest.key.clone(), manifest.spec.clone())).collect();
        for Manifest { key, spec, .. } in &self.files.manifests {
            let is_account = key.kind == Purpose::Account.target();
            if let Some(live) = store.get(key).filter(|_| self.base.is_none() || is_account) {
                specs.entry(key.clone()).or_insert_with(|| live.readable_spec());
            }
            specs.get_mut(key).filter(|_| is_account).into_iter().for_each(|old| lend_read_only_role(spec, old));
        }

        let mut rounds = rounds_over(store);
        for (key, spec) in &specs {
            // A suspended object is not previewed, but the others need its ARN.
            let mut resumed = spec.clone();
            resumed.as_object_mut().and_then(|fields| fields.remove("suspend"));
            rounds.apply(key, resumed);
        }
        let mut standing = Standing::default();
        let subjects = rounds.finish().await?;
        let yet_to_come = subjects.values().filter(|subject| subject.preview.creates);
        let yet_to_come: BTreeSet<_> = yet_to_come.filter_map(|subject| subject.status.arn.clone()).collect();
        for (key, mut subject) in subjects {
            standing.note(&key, &subject, specs.get(&key).is_some_and(|spec| spec["suspend"] == true));
            if let Some(spec) = specs.get(&key).filter(|_| self.cluster.is_none()) {
                subject.status.ledger.offers.retain(|offer| !yet_to_come.contains(&offer.arn));
                let status = if subject.preview.creates { Status::default() } else { subject.status };
                before.objects.push(preview::object(&key, spec, &status, None, Stage::Earlier));
            }
        }
        Ok((before, standing))
    }
}

/// The change that brings a read-only role must not need the write role in order to read what was before.
fn lend_read_only_role(new: &Value, old: &mut Value) {
    let account = |role: &Value| Some(Arn::parse(role.as_str()?)?.account.to_owned());
    if account(&new[READ_ONLY_ROLE]).is_some_and(|own| Some(own) == account(&old["roleArn"])) {
        for field in [READ_ONLY_ROLE, "externalId"] {
            old[field] = new[field].clone();
        }
    }
}

/// `edited` is the version that the change edits. The cluster's may be older, and what follows from that only stands.
fn warn_of_edit(plan: &mut ObjectPlan, edited: Version, in_cluster: Version, after: Version) {
    let (kind, takes_over) = (plan.kind, plan.arn.is_some() && plan.action != Action::Create);
    let takes_its_consent_along = plan.is_pruned() && kind.is_namespaced();
    let warnings_from = |before: Version| {
        let mut warnings = Vec::new();
        if !before.spec.is_null() && !takes_its_consent_along {
            warnings = edits::of_access(kind, before, after);
        }
        if !before.spec.is_null() || takes_over {
            warnings.extend(edits::of_arming(kind, before, after));
        }
        warnings
    };
    let (added, mut standing) = (warnings_from(edited), warnings_from(in_cluster));
    standing.retain(|warning| !added.contains(warning));
    if !added.is_empty() || !standing.is_empty() {
        plan.action = plan.action.max(Action::Change);
    }
    added.into_iter().for_each(|warning| plan.add_warning(warning));
    plan.warnings.extend(standing);
    if !plan.destroys.is_empty() {
        let when = if plan.problems.is_empty() { "" } else { ", once nothing holds that" };
        let what = plan.arn.as_deref().unwrap_or("what it has in AWS");
        plan.add_warning(Warning::new("deletionPolicy", &format!("pruning the object deletes {what}{when}.")));
    }
}

fn warn_of_refused_edit(plan: &mut ObjectPlan, refusals: Vec<String>) {
    for refusal in refusals {
        let (field, cause) = refusal.split_once(": ").unwrap_or(("spec", &refusal));
        let message = format!(
            "{cause}. The API server refuses the whole edit, so none of it is planned. A tool that forces it through \
             deletes the object first."
        );
        plan.action = plan.action.max(Action::Change);
        plan.add_warning(Warning::new(field, &message));
    }
}

/// For an object outside the files: whether its resource would change, it would lose an object that it refers to, or
/// a Baseline would have something new to say about it.
fn has_news(subject: &Subject) -> bool {
    let (status, stored) = (&subject.status, subject.stored_status());
    let waits = |status: &Status| status.pending.iter().any(|pending| pending.reason == Reason::WaitingForReference);
    !subject.preview.changes.is_empty()
        || waits(status) && !waits(&stored)
        || status.breaches.iter().any(|name| !stored.breaches.contains(name))
        || status.warnings.iter().any(|warning| warning.setting == BASELINE && !stored.warnings.contains(warning))
}

/// Of two objects that would create or adopt one resource, only one can.
fn refuse_rivals(planned: &mut [ObjectPlan]) {
    let mut takers = BTreeMap::new();
    for object in planned.iter_mut().filter(|object| matches!(object.action, Action::Create | Action::Adopt)) {
        let own = object.full_name();
        let first = takers.entry(object.arn.clone()).or_insert_with(|| own.clone());
        if *first != own {
            let message = format!("{} {first} names the same resource, and only one object can own it.", object.kind);
            object.problems.push(Remark { setting: "name".into(), reason: Reason::NotOwned, message });
            (object.action, object.changes) = (Action::Refuse, Vec::new());
        }
    }
}
