//! Bucket: its identity, then one file for each setting.

/// `s3!(at, get_bucket_policy())` makes that call on the bucket, with the expected owner that every call must carry.
macro_rules! s3 {
    ($at:expr, $operation:ident() $($members:tt)*) => {
        $crate::aws::call!($at.session, s3.$operation().bucket(&$at.name).expected_bucket_owner(&$at.session.account) $($members)*)
    };
}

mod emptying;
mod encryption;
mod identity;
mod lifecycle;
mod policy;
mod public_access_block;
mod versioning;

use std::sync::Arc;

use async_trait::async_trait;

use crate::{
    api::{Kind, bucket::BucketSpec},
    aws::Session,
    cluster::Object,
    engine::{
        Context, Halt, Pass, Policy, References, Settings,
        controller::{self, Reconciler},
        deletion, offers, simple,
    },
};

/// A bucket, as one pass sees it.
pub struct Bucket {
    spec: BucketSpec,
    name: String,
    session: Arc<Session>,
    references: References,
}

/// In the order in which they are written: a setting comes after those that it needs.
fn settings<'a>(at: &'a Bucket, pass: &mut Pass<'_>, arn: &str) -> Settings<'a> {
    let contributions =
        if at.spec.common.observe_only { Default::default() } else { offers::gather(&at.references, arn) };
    vec![
        simple::<public_access_block::Block>(at),
        simple::<versioning::Versioning>(at),
        simple::<encryption::DefaultEncryption>(at),
        Box::new(Policy::new(at, contributions, policy::needs(at), pass)),
        simple::<lifecycle::Rules>(at),
    ]
}

pub struct Buckets;

#[async_trait]
impl Reconciler for Buckets {
    fn kind(&self) -> Kind {
        Kind::Bucket
    }

    async fn settle(&self, context: &Context, object: &Arc<Object>, pass: &mut Pass<'_>) -> Result<(), Halt> {
        run(context, object, controller::spec(object)?, pass).await
    }

    async fn delete(&self, context: &Context, object: &Arc<Object>, pass: &mut Pass<'_>) -> Result<(), Halt> {
        if deletion::has_nothing(pass) {
            return Ok(());
        }
        let result = run(context, object, object.readable_spec(), pass).await;
        deletion::unless_never_started(pass, result)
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
