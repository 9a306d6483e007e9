//! The custom resources. Nothing here talks to a server.
//!
//! Doc comments on spec and status fields become the descriptions in the CRDs.

#[macro_use]
mod string_enum;

pub mod account;
pub mod baseline;
pub mod bucket;
pub mod bucket_policy;
mod common;
pub mod crd;
mod fingerprint;
pub mod json_schema;
mod kind;
pub mod kms_key;
pub mod ledger;
mod namespaces;
pub mod org_trail;
mod reason;
mod reference;
mod registry;
mod rules;
mod sharing;
mod status;

use serde::{Deserialize, Deserializer};

pub use common::{Common, DeletionPolicy, Tags, is_reserved_tag};
pub use fingerprint::Fingerprint;
pub use kind::{GROUP, Kind, KindInfo, ServiceLinkedRole, VERSION};
pub use namespaces::Namespaces;
pub use reason::{Reason, Severity};
pub use reference::{HasPurpose, Purpose, Reference, ReferenceField, objects_at, purpose};
pub use sharing::Share;
pub use status::{
    Condition, ConditionStatus, ConditionType, Pending, RequiredRolePolicy, RequiredStatements, Status, Warning,
};
pub use string_enum::{from_sdk, to_sdk};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// For a keyed list, which the API server may store as null. See `crd::make_atomic`.
fn null_as_empty<'de, T: Deserialize<'de>, D: Deserializer<'de>>(list: D) -> Result<Vec<T>, D::Error> {
    Option::deserialize(list).map(Option::unwrap_or_default)
}
