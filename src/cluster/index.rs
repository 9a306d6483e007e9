//! Finds objects by the name of an AWS resource, however that name is spelt.

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use super::ObjectKey;

/// It may give objects that merely have a similar name, so the caller checks each.
#[derive(Default)]
pub(super) struct NameIndex(BTreeSet<(u64, ObjectKey)>);

/// A name, an id or an alias is the end of its ARN.
fn hash(name: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    let resource = name.rsplit(':').next().unwrap_or_default();
    resource.rsplit('/').next().filter(|_| !resource.starts_with("alias/")).unwrap_or(resource).hash(&mut hasher);
    hasher.finish()
}

impl NameIndex {
    pub fn update<'a>(
        &mut self,
        key: &ObjectKey,
        old: impl Iterator<Item = &'a str>,
        new: impl Iterator<Item = &'a str>,
    ) {
        for name in old {
            self.0.remove(&(hash(name), key.clone()));
        }
        self.0.extend(new.map(|name| (hash(name), key.clone())));
    }

    pub fn get(&self, name: &str) -> impl Iterator<Item = &ObjectKey> {
        let wanted = hash(name);
        self.0.range((wanted, ObjectKey::FIRST)..).take_while(move |(hash, _)| *hash == wanted).map(|(_, key)| key)
    }
}
