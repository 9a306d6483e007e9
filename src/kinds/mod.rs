//! The six kinds. None imports another.

mod account;
mod baseline;
mod bucket;
mod bucket_policy;
pub mod kms_key;
mod org_trail;

pub use self::org_trail::gauges::prune as prune_gauges;
use crate::{
    api::Kind,
    reconcile::Reconciler,
    resource::{Managed, import::Importer},
};

pub fn reconciler(kind: Kind) -> &'static dyn Reconciler {
    match kind {
        Kind::AwsAccount => &account::AwsAccounts,
        Kind::Baseline => &baseline::Baselines,
        Kind::Bucket => &Managed::<bucket::Bucket>::RECONCILER,
        Kind::BucketPolicy => &bucket_policy::BucketPolicies,
        Kind::KmsKey => &Managed::<kms_key::KmsKey>::RECONCILER,
        Kind::OrgTrail => &Managed::<org_trail::Trail>::RECONCILER,
    }
}

/// A kind that `settle import` can read, as its command line names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, derive_more::Display)]
#[display(rename_all = "lowercase")]
pub enum Importable {
    Bucket,
    Key,
    Trail,
}

impl Importable {
    pub fn importer(self) -> (Kind, &'static dyn Importer) {
        match self {
            Self::Bucket => (Kind::Bucket, &bucket::import::Buckets),
            Self::Key => (Kind::KmsKey, &kms_key::import::Keys),
            Self::Trail => (Kind::OrgTrail, &org_trail::import::Trails),
        }
    }
}
