use aws_sdk_s3::types::VersioningConfiguration;

use super::names;
use crate::{api::bucket::Switch, kinds::bucket::LiveBucket, setting::prelude::*};

pub struct Versioning;

pub fn is_to_be_suspended(live: &LiveBucket) -> bool {
    live.spec.versioning == Some(Switch::SUSPENDED)
}

impl Setting for Versioning {
    type Live = LiveBucket;
    type Value = Switch;

    const NAME: &str = "versioning";
    const READS: &[&str] = &["s3:GetBucketVersioning"];
    const WRITES: &[&str] = &["s3:PutBucketVersioning"];
    const WHEN: When = When::Declared(&[Self::NAME, names::OBJECT_LOCK, names::REPLICATION]);

    fn declared(live: &LiveBucket) -> Option<Switch> {
        live.spec.versioning.clone()
    }

    fn reset() -> Option<Switch> {
        None
    }

    /// S3 refuses to suspend it while there is replication. Lifecycle rules that are on their way out
    /// would meanwhile delete for good.
    fn needs(live: &LiveBucket) -> &'static [&'static str] {
        if is_to_be_suspended(live) { &[names::REPLICATION, names::LIFECYCLE] } else { &[] }
    }

    fn implied(live: &LiveBucket) -> Option<(&'static [&'static str], Switch)> {
        let by: &[&str] = match live.replicates() {
            true => &[names::OBJECT_LOCK, names::REPLICATION],
            false => live.spec.object_lock.as_ref().map(|_| &[names::OBJECT_LOCK])?,
        };
        Some((by, Switch::ENABLED))
    }

    fn imports(value: Switch, _: &mut Imported) -> bool {
        value != Switch::SUSPENDED
    }

    fn warning(before: Option<Switch>, _: Switch) -> Option<&'static str> {
        (before? == Switch::ENABLED).then_some("lets overwritten and deleted data go for good")
    }

    async fn read(live: &LiveBucket) -> Result<Switch, AwsError> {
        Ok(Switch::read(s3!(live, get_bucket_versioning())?.status))
    }

    async fn write(live: &LiveBucket, goal: Switch) -> Result<(), AwsError> {
        let configuration = VersioningConfiguration::builder().status(to_sdk(goal.status)).build();
        s3!(live, put_bucket_versioning().versioning_configuration(configuration)).map(drop).map_err(|error| {
            let advice = if error.message.to_lowercase().contains("replication") {
                "To end replication, declare replication: {rules: []}."
            } else {
                "Under object lock, versioning stays on for good."
            };
            error.advise_on("InvalidBucketState", Advice::spec(advice))
        })
    }
}
