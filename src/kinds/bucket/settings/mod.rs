//! A bucket's settings, one file each.

mod abac;
mod accelerate;
mod acl;
mod analytics;
mod cors;
pub mod encryption;
mod intelligent_tiering;
mod inventory;
mod lifecycle;
mod logging;
mod metrics;
mod names;
mod notification;
pub mod object_lock;
mod object_ownership;
pub mod policy;
mod public_access_block;
pub mod replication;
mod reports;
mod request_payment;
mod versioning;
mod website;

use super::LiveBucket;
use crate::{
    setting::{Keyed, Registration, Typed, register},
    statements::Policy,
};

/// In the order in which they are written, unless one needs a later one. Tags follow them all.
pub const SETTINGS: &[Registration<LiveBucket>] = &[
    register::<Typed<object_ownership::Ownership>>(),
    // A public ACL goes before the block hides it from reads. The block does not wait, since it protects.
    register::<Typed<acl::AccessControl>>(),
    register::<Typed<public_access_block::Block>>(),
    register::<Typed<versioning::Versioning>>(),
    register::<Typed<object_lock::Lock>>(),
    register::<Typed<encryption::DefaultEncryption>>(),
    register::<Policy<policy::BucketPolicyStore>>(),
    register::<Typed<lifecycle::Rules>>(),
    register::<Typed<logging::AccessLogging>>(),
    register::<notification::Notifications>(),
    register::<Typed<cors::CrossOrigin>>(),
    register::<Typed<website::Hosting>>(),
    register::<Typed<accelerate::Acceleration>>(),
    register::<Typed<request_payment::RequesterPays>>(),
    register::<Typed<replication::Replicas>>(),
    register::<Keyed<intelligent_tiering::Tierings>>(),
    register::<Keyed<inventory::Inventories>>(),
    register::<Keyed<analytics::Analyses>>(),
    register::<Keyed<metrics::RequestMetrics>>(),
    register::<Typed<abac::Abac>>(),
];
