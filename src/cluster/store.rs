//! The cache of every kind, with an index of who uses whom.
//!
//! kube's reflector store has no index, and cannot take the answers to our own writes.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use parking_lot::RwLock;

use super::{AccountRegion, Object, ObjectKey, triggers::triggered};
use crate::api::{Kind, Purpose, Tags, account::AwsAccountSpec};

#[derive(Default)]
struct State {
    objects: BTreeMap<ObjectKey, Arc<Object>>,
    users: HashMap<ObjectKey, BTreeSet<ObjectKey>>,
    /// The labels of each namespace, once they have been listed.
    namespaces: Option<HashMap<String, Tags>>,
}

/// Each change returns the objects that should be looked at because of it.
#[derive(Default)]
pub struct Store(RwLock<State>);

impl Store {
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

    pub fn find_within(&self, kind: Kind, namespace: &str, is_chosen: impl Fn(&Object) -> bool) -> Option<ObjectKey> {
        self.0.read().within(kind, namespace).find(|object| is_chosen(object)).map(|object| object.key.clone())
    }

    /// The objects that use this one, oldest first.
    pub fn users(&self, key: &ObjectKey) -> Vec<Arc<Object>> {
        let state = self.0.read();
        let mut users: Vec<_> =
            state.users.get(key).into_iter().flatten().filter_map(|user| state.objects.get(user).cloned()).collect();
        users.sort_by_key(|user| user.created);
        users
    }

    pub fn namespace_labels(&self, namespace: &str) -> Option<Tags> {
        self.0.read().namespaces.as_ref()?.get(namespace).cloned()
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
        if let Some(namespaces) = &mut self.0.write().namespaces {
            namespaces.retain(|name, _| present.contains(name));
        }
    }

    pub(super) fn set_namespace_labels(&self, namespace: &str, labels: Option<Tags>) -> Vec<ObjectKey> {
        let mut state = self.0.write();
        let namespaces = state.namespaces.get_or_insert_default();
        let before = match &labels {
            Some(labels) => namespaces.insert(namespace.to_owned(), labels.clone()),
            None => namespaces.remove(namespace),
        };
        if before == labels {
            return Vec::new();
        }
        let members = Kind::ALL.into_iter().flat_map(|kind| state.within(kind, namespace));
        let changes_its_answer = |account: &&Arc<Object>| {
            account.readable_spec::<AwsAccountSpec>().namespace_selector.is_some_and(|selector| {
                let admits = |labels: &Option<Tags>| labels.as_ref().is_some_and(|labels| selector.matches(labels));
                admits(&before) != admits(&labels)
            })
        };
        let accounts = state.within(Purpose::Account.target(), "").filter(changes_its_answer);
        let uses_account = |object: &Object| object.references.iter().any(|(_, purpose)| *purpose == Purpose::Account);
        members.filter(|object| uses_account(object)).chain(accounts).map(|object| object.key.clone()).collect()
    }
}

impl State {
    fn within(&self, kind: Kind, namespace: &str) -> impl Iterator<Item = &Arc<Object>> {
        let first = ObjectKey { kind, namespace: namespace.to_owned(), name: String::new() };
        let is_within = move |object: &&Arc<Object>| object.key.kind == kind && object.key.namespace == namespace;
        self.objects.range(first..).map(|(_, object)| object).take_while(is_within)
    }

    fn replace(&mut self, key: &ObjectKey, new: Option<Arc<Object>>) -> Vec<ObjectKey> {
        let old = match &new {
            Some(object) => self.objects.insert(key.clone(), object.clone()),
            None => self.objects.remove(key),
        };
        for target in old.iter().flat_map(|old| &old.uses) {
            if self.users.get_mut(target).is_some_and(|users| users.remove(key) && users.is_empty()) {
                self.users.remove(target);
            }
        }
        for target in new.iter().flat_map(|new| &new.uses) {
            self.users.entry(target.clone()).or_default().insert(key.clone());
        }

        let get = |key: &ObjectKey| self.objects.get(key).map(AsRef::as_ref);
        triggered(old.as_deref(), new.as_deref(), self.users.get(key).into_iter().flatten().filter_map(get), get)
    }
}
