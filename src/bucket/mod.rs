//! Bucket: its identity, then one file for each setting.

/// `s3!(at, get_bucket_policy())` makes that call on the bucket, with the expected owner that every call must carry.
macro_rules! s3 {
    ($at:expr, $operation:ident() $($members:tt)*) => {
        $crate::aws::call!($at.session, s3.$operation().bucket(&$at.name).expected_bucket_owner(&$at.session.account) $($members)*)
    };
}

mod accelerate;
mod analytics;
mod cors;
mod emptying;
mod encryption;
mod filter;
mod identity;
mod intelligent_tiering;
mod inventory;
mod lifecycle;
mod logging;
mod metrics;
mod notification;
mod object_lock;
mod object_ownership;
mod policy;
mod public_access_block;
mod replication;
mod request_payment;
mod versioning;
mod website;

use std::sync::Arc;

use async_trait::async_trait;

use crate::{
    api::{Kind, Reference, Status, bucket::BucketSpec},
    aws::{Arn, Session},
    cluster::Object,
    engine::{
        Context, Exports, Halt, Pass, Policy, Problem, References, Settings,
        controller::{self, Reconciler},
        deletion, exports, listed, offers, simple,
    },
};

/// A bucket, as one pass sees it.
pub struct Bucket {
    spec: BucketSpec,
    name: String,
    session: Arc<Session>,
    references: References,
}

impl Bucket {
    /// The name of the bucket that a setting gives by reference, by name or by ARN.
    fn bucket_named(&self, reference: Option<&Reference>, literal: Option<&str>) -> Result<Option<String>, Problem> {
        match reference {
            Some(bucket) => Ok(self.references.resolve(Kind::Bucket, &bucket.name)?.status.bucket_name),
            None => Ok(literal.map(|text| Arn::parse(text).map_or(text, |arn| arn.resource).to_owned())),
        }
    }
}

/// In the order in which they are written: a setting comes after those that it needs.
async fn settings<'a>(at: &'a Bucket, pass: &mut Pass<'_>, arn: &str) -> Settings<'a> {
    let contributions =
        if at.spec.common.observe_only { Default::default() } else { offers::gather(&at.references, arn) };
    let logging = logging::with_grant(at, pass).await;
    vec![
        simple::<object_ownership::ObjectOwnership>(at),
        simple::<public_access_block::Block>(at),
        simple::<versioning::Versioning>(at),
        simple::<object_lock::Lock>(at),
        simple::<encryption::DefaultEncryption>(at),
        Box::new(Policy::new(at, contributions, pass)),
        simple::<lifecycle::Rules>(at),
        logging,
        simple::<notification::Notifications>(at),
        simple::<cors::CrossOrigin>(at),
        simple::<website::Hosting>(at),
        simple::<accelerate::Accelerate>(at),
        simple::<request_payment::Payer>(at),
        simple::<replication::Replicas>(at),
        listed::<intelligent_tiering::Tierings>(at),
        listed::<inventory::Inventories>(at),
        listed::<analytics::Analyses>(at),
        listed::<metrics::RequestMetrics>(at),
    ]
}

pub struct Buckets;

#[async_trait]
impl Reconciler for Buckets {
    fn kind(&self) -> Kind {
        Kind::Bucket
    }

    fn exports(&self, status: &Status) -> Exports {
        exports([("BUCKET_NAME", &status.bucket_name), ("BUCKET_ARN", &status.arn), ("BUCKET_REGION", &status.region)])
    }

    async fn settle(&self, context: &Context, object: &Arc<Object>, pass: &mut Pass<'_>) -> Result<(), Halt> {
        run(context, object, controller::spec(object)?, pass).await
    }

    async fn delete(&self, context: &Context, object: &Arc<Object>, pass: &mut Pass<'_>) -> Result<(), Halt> {
        if !deletion::has_nothing(pass) {
            let result = run(context, object, object.readable_spec(), pass).await;
            deletion::unless_never_started(pass, result)?;
        }
        Ok(offers::withdraw_all(pass, &context.references(object), "logging")?)
    }
}

async fn run(context: &Context, object: &Arc<Object>, spec: BucketSpec, pass: &mut Pass<'_>) -> Result<(), Halt> {
    let session = context.pinned_session(pass, object).await?;
    let name = pass
        .status
        .bucket_name
        .get_or_insert_with(|| identity::name(&spec, &context.owner(object), &session.account, &session.region))
        .clone();
    let bucket = Bucket { spec, name, session, references: context.references(object) };
    context.run(pass, &bucket.references, &bucket, bucket.session.bucket_arn(&bucket.name)).await
}
