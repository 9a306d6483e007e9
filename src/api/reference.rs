//! References to other objects. A field declares one by its type, such as `Reference<purpose::Encryption>`, and
//! with `x-literal` names the field beside it that gives the AWS resource directly.
//!
//! Requeues, holding a deletion and `import`'s links all follow from that.

use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Kind;

/// These extensions exist only in the generated schema. The CRDs leave them out.
pub(super) const EXTENSIONS: [&str; 2] = ["x-purpose", "x-literal"];

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(bound = "P: HasPurpose", extend("x-purpose" = P::PURPOSE))]
pub struct Reference<P> {
    /// The object's name.
    #[schemars(length(min = 1, max = 253))]
    pub name: String,
    #[serde(skip)]
    purpose: PhantomData<P>,
}

pub trait HasPurpose {
    const PURPOSE: Purpose;
}

macro_rules! purposes {
    ($($(#[$doc:meta])* $name:ident => $target:ident,)+) => {
        /// Why one object refers to another.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Purpose {
            $($(#[$doc])* $name,)+
        }

        impl Purpose {
            pub fn target(self) -> Kind {
                match self {
                    $(Self::$name => Kind::$target,)+
                }
            }
        }

        /// Each purpose as a type, for [`Reference`].
        pub mod purpose {
            $(
                #[derive(Clone, Debug, Default)]
                pub struct $name;

                impl super::HasPurpose for $name {
                    const PURPOSE: super::Purpose = super::Purpose::$name;
                }
            )+
        }
    };
}

purposes! {
    /// The object's calls are made in that account.
    Account => AwsAccount,
    /// The object's statements go into that bucket's policy.
    Statements => Bucket,
    /// The object sends logs there, and is granted access unless `grantAccess` beside the reference is false.
    Logs => Bucket,
    /// The object sends replicas or reports there.
    Destination => Bucket,
    /// The object's data is encrypted with that key.
    Encryption => KmsKey,
}

impl Purpose {
    /// Whether the target's resource must outlive the reference.
    pub fn holds_deletion(self) -> bool {
        !matches!(self, Self::Account | Self::Statements)
    }
}

/// Where a kind's spec has a reference. It works on JSON, so that a spec which cannot be parsed still has
/// the references of its readable fields.
pub struct ReferenceField {
    /// The fields that lead to it. A list on the way stands for each of its entries.
    pub path: Vec<String>,
    pub name: String,
    pub literal: Option<String>,
    pub purpose: Purpose,
}

impl ReferenceField {
    /// The reference fields in a schema. Of two that stand side by side, a bucket comes before its key.
    pub(super) fn all(schema: &Value, path: &[String]) -> Vec<Self> {
        let (mut own, mut nested) = (Vec::new(), Vec::new());
        for (name, field) in schema.get("items").unwrap_or(schema)["properties"].as_object().into_iter().flatten() {
            let [purpose, literal] = EXTENSIONS.map(|extension| &field[extension]);
            let (name, literal) = (name.clone(), literal.as_str().map(str::to_owned));
            match Purpose::deserialize(purpose) {
                Ok(purpose) => own.push(Self { path: path.to_vec(), name, literal, purpose }),
                Err(_) => nested.extend(Self::all(field, &[path, &[name]].concat())),
            }
        }
        own.sort_by_key(|field| field.purpose);
        own.into_iter().chain(nested).collect()
    }

    /// The AWS resource that this part of a spec names instead of an object.
    pub fn literal_in<'a>(&self, parent: &'a Map<String, Value>) -> Option<&'a str> {
        parent.get(self.literal.as_ref()?)?.as_str().filter(|literal| !literal.is_empty())
    }

    /// The parts of a spec that may have this field.
    pub fn parents<'a>(&self, spec: &'a mut Value) -> Vec<&'a mut Map<String, Value>> {
        let entries = |value: &'a mut Value| match value {
            Value::Array(entries) => entries.as_mut_slice(),
            single => std::slice::from_mut(single),
        };
        let mut parents = Vec::from_iter(spec.as_object_mut());
        for step in &self.path {
            let children = parents.into_iter().filter_map(|parent| parent.get_mut(step));
            parents = children.flat_map(entries).filter_map(Value::as_object_mut).collect();
        }
        parents
    }
}
