//! The cache of every kind, with an index of who uses whom.
//!
//! kube's reflector store has no index, and cannot take the answers to our own writes.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use parking_lot::RwLock;

use super::{AccountRegion, Object, ObjectKey, index::NameIndex, triggers::triggered};
use crate::{
    api::{Kind, Namespaces, Purpose, Tags, baseline},
    aws::Arn,
};

#[derive(Default)]
struct State {
    objects: BTreeMap<ObjectKey, Arc<Object>>,
    /// Each list is sorted. Most have one entry, for which a set would take ten times the memory.
    users: HashMap<ObjectKey, Vec<ObjectKey>>,
    /// The objects by the ARN that they have published, and by the resources that theirs use.
    by_arn: NameIndex,
    by_use: NameIndex,
    /// The labels of each namespace.
    namespaces: HashMap<String, Tags>,
    has_listed_namespaces: bool,
    /// Whether a selector is taken to match a namespace whose labels are not known.
    assumes_selected: bool,
    /// The Baselines without which no object is reconciled.
    required_baselines: Vec<String>,
}

/// Each change returns the objects that should be looked at because of it.
#[derive(Default)]
pub struct Store(RwLock<State>);

impl Store {
    pub fn requiring(required_baselines: Vec<String>) -> Self {
        Self(RwLock::new(State { required_baselines, ..State::default() }))
    }

    /// For the commands, which may have no cluster to learn a namespace's labels from.
    pub fn assuming_selected() -> Self {
        Self(RwLock::new(State { assumes_selected: true, ..State::default() }))
    }

    pub fn get(&self, key: &ObjectKey) -> Option<Arc<Object>> {
        self.0.read().objects.get(key).cloned()
    }

    pub fn account_region(&self, key: &ObjectKey) -> AccountRegion {
        self.get(key).map(|object| object.account_region).unwrap_or_default()
    }

    pub fn all(&self) -> Vec<Arc<Object>> {
        self.0.read().objects.values().cloned().collect()
    }

    pub fn filter(&self, is_chosen: impl Fn(&Object) -> bool) -> Vec<Arc<Object>> {
        self.0.read().objects.values().filter(|object| is_chosen(object)).cloned().collect()
    }

    pub fn within(&self, kind: Kind, namespace: &str, is_chosen: impl Fn(&Object) -> bool) -> Vec<Arc<Object>> {
        self.0.read().within(kind, namespace).filter(|object| is_chosen(object)).cloned().collect()
    }

    /// The objects that use this one, oldest first.
    pub fn users(&self, key: &ObjectKey) -> Vec<Arc<Object>> {
        let state = self.0.read();
        let mut users: Vec<_> =
            state.users.get(key).into_iter().flatten().filter_map(|user| state.objects.get(user).cloned()).collect();
        users.sort_by_key(|user| user.created);
        users
    }

    pub fn count_users(&self, key: &ObjectKey) -> usize {
        self.0.read().users.get(key).map_or(0, Vec::len)
    }

    /// The objects, in any namespace, that stand for the resource with this ARN, name or id.
    pub fn named(&self, literal: &str) -> Vec<Arc<Object>> {
        let state = self.0.read();
        let candidates = state.by_arn.get(literal).filter_map(|key| state.objects.get(key));
        candidates
            .filter(|object| object.arn.as_ref().is_some_and(|arn| Arn::is_named(arn, literal)))
            .cloned()
            .collect()
    }

    /// The objects that have recorded a use of a resource with one of these names, and perhaps some others.
    pub fn using(&self, names: &[String]) -> Vec<Arc<Object>> {
        let state = self.0.read();
        let keys: BTreeSet<_> = names.iter().flat_map(|name| state.by_use.get(name)).collect();
        keys.into_iter().filter_map(|key| state.objects.get(key)).cloned().collect()
    }

    pub fn namespace_labels(&self, namespace: &str) -> Option<Tags> {
        self.0.read().namespaces.get(namespace).cloned()
    }

    pub fn is_namespace_gone(&self, namespace: &str) -> bool {
        let state = self.0.read();
        state.has_listed_namespaces && !state.namespaces.contains_key(namespace)
    }

    /// `None` while that depends on labels which have not been read.
    pub fn selects(&self, scope: &Namespaces, namespace: &str) -> Option<bool> {
        self.0.read().selects(scope, namespace)
    }

    /// Whether the target lets that namespace refer to it for this purpose. `None` is as for [`Self::selects`].
    pub fn consents(&self, target: &Object, namespace: &str, purpose: Purpose) -> Option<bool> {
        if target.key.namespace == namespace {
            return Some(true);
        }
        // Whoever can label a namespace must not gain the right to write to a whole bucket.
        let may_count = |scope: &Namespaces| purpose != Purpose::Replication || scope.namespace_selector.is_none();
        let shares = target.shares.iter().filter(|share| share.uses.contains(&purpose) && may_count(&share.with));
        let answers: Vec<_> = shares.map(|share| self.selects(&share.with, namespace)).collect();
        if answers.contains(&Some(true)) { Some(true) } else { (!answers.contains(&None)).then_some(false) }
    }

    pub fn is_required(&self, baseline: &str) -> bool {
        self.0.read().is_required(baseline)
    }

    /// The name of a required Baseline that does not exist, or is being deleted.
    pub fn missing_baseline(&self) -> Option<String> {
        let state = self.0.read();
        let exists = |name: &str| {
            state.within(baseline::KIND, "").any(|found| found.key.name == name && found.deleted.is_none())
        };
        state.required_baselines.iter().find(|name| !exists(name)).cloned()
    }

    /// Takes an object from a list, even one older than the cache's: after a restore of etcd, that is the true one.
    /// Any other version than the cache's is requeued: a restore and the same edit again leave the spec as it is
    /// cached, but with an older status. Where our own write merely overtook the list, the watch brings that write
    /// again, and until then a reconcile ends in a conflict before it writes to AWS.
    pub fn put(&self, object: Arc<Object>) -> Vec<ObjectKey> {
        let (mut state, key) = (self.0.write(), object.key.clone());
        let differs = state.objects.get(&key).is_some_and(|cached| cached.resource_version != object.resource_version);
        let mut triggered = state.replace(&key, Some(object));
        triggered.extend(differs.then_some(key));
        triggered
    }

    /// Takes an object from a watch, which may lag behind our own writes.
    pub(super) fn put_watched(&self, object: Arc<Object>) -> Vec<ObjectKey> {
        self.put_if(object, |cached, new| cached.is_none_or(|cached| !new.is_older_than(cached)))
    }

    /// Takes the answer to our own write, which may arrive after the news of a deletion.
    pub(super) fn put_written(&self, object: Arc<Object>) -> Vec<ObjectKey> {
        self.put_if(object, |cached, new| {
            cached.is_some_and(|cached| cached.uid == new.uid && !new.is_older_than(cached))
        })
    }

    fn put_if(&self, object: Arc<Object>, accepts: impl Fn(Option<&Object>, &Object) -> bool) -> Vec<ObjectKey> {
        let mut state = self.0.write();
        if accepts(state.objects.get(&object.key).map(AsRef::as_ref), &object) {
            state.replace(&object.key.clone(), Some(object))
        } else {
            Vec::new()
        }
    }

    pub fn remove(&self, key: &ObjectKey) -> Vec<ObjectKey> {
        self.0.write().replace(key, None)
    }

    pub(super) fn retain_namespaces(&self, present: &HashSet<String>) {
        let mut state = self.0.write();
        state.namespaces.retain(|name, _| present.contains(name));
        state.has_listed_namespaces = true;
    }

    pub fn set_namespace_labels(&self, namespace: &str, labels: Option<Tags>) -> Vec<ObjectKey> {
        let mut state = self.0.write();
        let namespaces = &mut state.namespaces;
        let before = match &labels {
            Some(labels) => namespaces.insert(namespace.to_owned(), labels.clone()),
            None => namespaces.remove(namespace),
        };
        if before == labels {
            return Vec::new();
        }
        let changes_its_answer = |object: &&Arc<Object>| {
            let scope: Namespaces = object.readable_spec();
            scope.contains(namespace, before.as_ref()) != scope.contains(namespace, labels.as_ref())
        };
        let cluster_scoped = Kind::ALL.into_iter().flat_map(|kind| state.within(kind, ""));
        let mut triggered: Vec<_> =
            cluster_scoped.filter(changes_its_answer).map(|object| object.key.clone()).collect();
        let is_covered_anew = triggered.iter().any(|key| key.kind == baseline::KIND);
        for member in Kind::ALL.into_iter().flat_map(|kind| state.within(kind, namespace)) {
            let reaches_out = member.uses.iter().any(|target| target.namespace != namespace);
            triggered.extend((is_covered_anew || reaches_out).then(|| member.key.clone()));
        }
        // A shared target may have grants from that namespace whose objects are gone.
        let changes_its_consent = |target: &&Arc<Object>| {
            let mut scopes = target.shares.iter().map(|share| &share.with);
            scopes.any(|scope| scope.contains(namespace, before.as_ref()) != scope.contains(namespace, labels.as_ref()))
        };
        triggered.extend(state.objects.values().filter(changes_its_consent).map(|target| target.key.clone()));
        triggered
    }
}

impl State {
    fn is_required(&self, baseline: &str) -> bool {
        self.required_baselines.iter().any(|required| required == baseline)
    }

    fn selects(&self, scope: &Namespaces, namespace: &str) -> Option<bool> {
        scope.contains(namespace, self.namespaces.get(namespace)).or(self.assumes_selected.then_some(true))
    }

    /// The objects that a change of a Baseline concerns. The other Baselines may have to say that it overrules them.
    fn concerned_by(&self, name: &str, old: Option<&Object>, new: Option<&Object>) -> Vec<ObjectKey> {
        if old.zip(new).is_some_and(|(old, new)| old.hashes.to_itself == new.hashes.to_itself) {
            return Vec::new();
        }
        let scopes: Vec<Namespaces> = old.into_iter().chain(new).map(Object::readable_spec).collect();
        let is_concerned = |key: &&ObjectKey| match key.kind.is_namespaced() {
            true => {
                self.is_required(name) || scopes.iter().any(|scope| self.selects(scope, &key.namespace) != Some(false))
            }
            false => key.kind == baseline::KIND,
        };
        self.objects.keys().filter(is_concerned).cloned().collect()
    }

    fn within(&self, kind: Kind, namespace: &str) -> impl Iterator<Item = &Arc<Object>> {
        let first = ObjectKey { kind, namespace: namespace.into(), ..ObjectKey::FIRST };
        let is_within = move |object: &&Arc<Object>| object.key.kind == kind && object.key.namespace == namespace;
        self.objects.range(first..).map(|(_, object)| object).take_while(is_within)
    }

    fn replace(&mut self, key: &ObjectKey, new: Option<Arc<Object>>) -> Vec<ObjectKey> {
        let old = match &new {
            Some(object) => self.objects.insert(key.clone(), object.clone()),
            None => self.objects.remove(key),
        };
        let [old_targets, new_targets] = [&old, &new].map(|object| object.as_ref().map_or(&[][..], |one| one.uses()));
        for target in old_targets.iter().filter(|target| new_targets.binary_search(target).is_err()) {
            let Some(users) = self.users.get_mut(target) else { continue };
            if let Ok(position) = users.binary_search(key) {
                users.remove(position);
            }
            if users.is_empty() {
                self.users.remove(target);
            }
        }
        for target in new_targets {
            let users = self.users.entry(target.clone()).or_insert_with(|| Vec::with_capacity(1));
            if let Err(position) = users.binary_search(key) {
                users.insert(position, key.clone());
            }
        }
        let [old_arn, new_arn] = [&old, &new].map(|object| object.iter().filter_map(|object| object.arn.as_deref()));
        self.by_arn.update(key, old_arn, new_arn);
        let [old_uses, new_uses] =
            [&old, &new].map(|object| object.iter().flat_map(|object| &object.used).map(|used| used.name.as_str()));
        self.by_use.update(key, old_uses, new_uses);

        let get = |key: &ObjectKey| self.objects.get(key).map(AsRef::as_ref);
        let (old, new) = (old.as_deref(), new.as_deref());
        let mut triggered = triggered(old, new, self.users.get(key).into_iter().flatten().filter_map(get), get);
        if key.kind == baseline::KIND {
            triggered.extend(self.concerned_by(&key.name, old, new));
        }
        triggered
    }
}
