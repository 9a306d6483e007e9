//! Bucket: how an object comes to its bucket, how that is made and deleted, and its settings.

/// `s3!(bucket, get_bucket_policy())` makes that call on the bucket, with the expected owner that every call must carry.
macro_rules! s3 {
    ($bucket:expr, $operation:ident() $($members:tt)*) => {
        $crate::aws::call!($bucket.session, s3.$operation().bucket(&$bucket.name).expected_bucket_owner(&$bucket.session.account) $($members)*)
    };
}

mod create;
mod empty;
mod filter;
mod grants;
pub mod import;
mod keys;
mod list;
mod lockout;
mod name;
mod resource;
mod settings;
mod tags;

use std::sync::Arc;

use crate::{
    api::{
        HasPurpose, Reference,
        bucket::{BucketSpec, SseAlgorithm},
    },
    aws::{Arn, Session},
    plan::Problem,
    reconcile::Request,
    resource::Live,
};

/// A bucket, as one reconcile sees it.
pub struct Bucket {
    spec: BucketSpec,
    name: String,
    session: Arc<Session>,
    request: Request,
}

type LiveBucket = Live<Bucket>;

impl Bucket {
    fn replicates(&self) -> bool {
        self.spec.replication.as_ref().is_some_and(|replication| !replication.rules.is_empty())
    }

    fn replicates_kms_objects(&self) -> bool {
        self.spec.replication.iter().flat_map(|replication| &replication.rules).any(|rule| rule.copies_kms_objects())
    }

    /// The id of a multi-region key is the same in each region, so only its ARN tells which object stands for it.
    fn key_named(&self, literal: &str) -> String {
        if literal.starts_with("mrk-") { self.session.place().of_key(literal) } else { literal.to_owned() }
    }

    fn uses_kms(&self) -> bool {
        self.spec.encryption.as_ref().is_some_and(|encryption| encryption.algorithm() != SseAlgorithm::Aes256)
    }

    /// The name of the bucket that a setting gives by reference, by name or by ARN.
    fn bucket_named(&self, to: Option<Reference<impl HasPurpose>>, literal: Option<&str>) -> Result<String, Problem> {
        let literal = literal.unwrap_or_default();
        match to {
            Some(bucket) => Ok(self.request.resolve(&bucket)?.status.bucket_name.clone().unwrap_or_default()),
            None => Ok(Arn::parse(literal).map_or(literal, |arn| arn.resource).to_owned()),
        }
    }
}
