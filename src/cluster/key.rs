//! Which object, and where in AWS its calls go.

use std::hash::{DefaultHasher, Hash, Hasher};

use compact_str::CompactString;
use derive_more::Display;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::api::{HasPurpose, Kind, Purpose, Reference, ReferenceField};

/// Indexes and queues hold a dozen copies of each, so short names are stored inline.
#[derive(Clone, Debug, Display, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[display("{kind} {name:?}")]
pub struct ObjectKey {
    pub kind: Kind,
    /// Empty for a cluster-scoped kind.
    pub namespace: CompactString,
    pub name: CompactString,
}

impl ObjectKey {
    /// Sorts before every other.
    pub const FIRST: Self =
        Self { kind: Kind::ALL[0], namespace: CompactString::const_new(""), name: CompactString::const_new("") };

    /// The object that a reference in this one's spec names.
    pub fn referent<P: HasPurpose>(&self, reference: &Reference<P>) -> Self {
        self.referent_for(P::PURPOSE, reference)
    }

    /// The same for a reference field in a part of a spec, if that part has the field.
    pub fn referent_in(&self, field: &ReferenceField, parent: &Map<String, Value>) -> Option<Self> {
        let reference = Reference::<()>::deserialize(parent.get(&field.name)?).ok()?;
        Some(self.referent_for(field.purpose, &reference))
    }

    /// Every reference comes through here, so this alone decides the namespace of its target.
    fn referent_for<P>(&self, purpose: Purpose, reference: &Reference<P>) -> Self {
        let mut key = self.sibling(purpose.target(), &reference.name);
        if let Some(namespace) = reference.namespace.as_ref().filter(|_| purpose.may_be_shared()) {
            key.namespace = namespace.into();
        }
        key
    }

    /// How this object's ledger names another: with its namespace and a slash in front, unless that is the same.
    pub fn qualify(&self, other: &Self) -> String {
        match other.namespace == self.namespace || other.namespace.is_empty() {
            true => other.name.to_string(),
            false => format!("{}/{}", other.namespace, other.name),
        }
    }

    /// The reverse of [`Self::qualify`].
    pub fn qualified(&self, kind: Kind, name: &str) -> Self {
        match name.split_once('/') {
            Some((namespace, name)) => Self { kind, namespace: namespace.into(), name: name.into() },
            None => self.sibling(kind, name),
        }
    }

    /// Its name, after its namespace and a slash if it has one.
    pub fn full_name(&self) -> String {
        Self::FIRST.qualify(self)
    }

    /// How this object's messages name another.
    pub fn title_of(&self, other: &Self) -> String {
        format!("{} {:?}", other.kind, self.qualify(other))
    }

    /// The object with this name in the same namespace, or in none if its kind is cluster-scoped.
    pub fn sibling(&self, kind: Kind, name: &str) -> Self {
        let namespace = if kind.is_namespaced() { self.namespace.clone() } else { CompactString::default() };
        Self { kind, namespace, name: name.into() }
    }
}

/// An account and region, which may be slow or down while others are well.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct AccountRegion(u64);

impl AccountRegion {
    pub fn new(account: Option<&str>, region: Option<&str>) -> Self {
        let mut hasher = DefaultHasher::new();
        (account, region).hash(&mut hasher);
        Self(hasher.finish())
    }
}
