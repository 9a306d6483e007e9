//! References to other objects. A field declares one by its type, such as `Reference<purpose::Encryption>`, and
//! with `x-literal` names the field beside it that gives the AWS resource directly.
//!
//! Requeues, holding a deletion and `import`'s links all follow from that.

use std::marker::PhantomData;

use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Kind, rules::NAMESPACE_PATTERN};

/// These extensions exist only in the generated schema. The CRDs leave them out.
pub(super) const EXTENSIONS: [&str; 2] = ["x-purpose", "x-literal"];

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(bound = "P: HasPurpose", extend("x-purpose" = P::PURPOSE), transform = keep_local::<P>)]
pub struct Reference<P> {
    /// The object's name.
    #[schemars(length(min = 1, max = 253))]
    pub name: String,
    /// The object's namespace. Default: that of the object which refers to it. Another one needs the target's sharedWith.
    #[schemars(pattern(NAMESPACE_PATTERN))]
    pub namespace: Option<String>,
    #[serde(skip)]
    purpose: PhantomData<P>,
}

/// Takes `namespace` out of the schema of a reference that never crosses one.
fn keep_local<P: HasPurpose>(schema: &mut Schema) {
    if let Some(Value::Object(fields)) = schema.get_mut("properties").filter(|_| !P::PURPOSE.may_be_shared()) {
        fields.remove("namespace");
    }
}

pub trait HasPurpose {
    const PURPOSE: Purpose;
}

macro_rules! purposes {
    ($($(#[$doc:meta])* $name:ident => $target:ident,)+) => {
        /// Why one object refers to another.
        #[derive(Clone, Copy, Debug, derive_more::Display, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
    /// The bucket sends its access logs there.
    AccessLogs => Bucket,
    /// The trail sends its logs there.
    TrailLogs => Bucket,
    /// The bucket sends replicas there.
    Replication => Bucket,
    /// The bucket sends inventory or analytics reports there.
    Reports => Bucket,
    /// The object's data is encrypted with that key.
    Encryption => KmsKey,
    /// The object's key is a replica of that one.
    Replica => KmsKey,
}

impl Purpose {
    /// Whether the object's resource uses the target's in AWS. Such a reference holds the target's deletion.
    pub fn is_use(self) -> bool {
        !matches!(self, Self::Account | Self::Statements)
    }

    /// Whether the reference may cross a namespace with the target's consent. A replica would get the key material
    /// itself, which no withdrawal of consent could take back.
    pub fn may_be_shared(self) -> bool {
        self.is_use() && self != Self::Replica
    }

    /// Whether the object is granted access unless `grantAccess` beside the reference is false.
    pub fn is_granted_by_default(self) -> bool {
        matches!(self, Self::AccessLogs | Self::TrailLogs)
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
        objects_at(&self.path, spec)
    }
}

/// The objects that these fields lead to in a spec. A list on the way stands for each of its entries.
pub fn objects_at<'a>(path: &[impl AsRef<str>], spec: &'a mut Value) -> Vec<&'a mut Map<String, Value>> {
    let entries = |value: &'a mut Value| match value {
        Value::Array(entries) => entries.as_mut_slice(),
        single => std::slice::from_mut(single),
    };
    let mut parents = Vec::from_iter(spec.as_object_mut());
    for step in path {
        let children = parents.into_iter().filter_map(|parent| parent.get_mut(step.as_ref()));
        parents = children.flat_map(entries).filter_map(Value::as_object_mut).collect();
    }
    parents
}
