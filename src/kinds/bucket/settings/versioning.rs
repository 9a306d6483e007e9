use aws_sdk_s3::types::VersioningConfiguration;

use super::names;
use crate::{
    api::{bucket::Switch, to_sdk},
    aws::{Advice, AwsError},
    kinds::bucket::LiveBucket,
    reconcile::{Imported, When},
    setting::Setting,
};

pub struct Versioning;

pub fn is_to_be_suspended(at: &LiveBucket) -> bool {
    at.spec.versioning == Some(Switch::SUSPENDED)
}

impl Setting for Versioning {
    type Live = LiveBucket;
    type Value = Switch;

    const NAME: &str = "versioning";
    const READS: &[&str] = &["s3:GetBucketVersioning"];
    const WRITES: &[&str] = &["s3:PutBucketVersioning"];
    const WHEN: When = When::Declared(&[Self::NAME, names::OBJECT_LOCK, names::REPLICATION]);

    fn declared(at: &LiveBucket) -> Option<Switch> {
        at.spec.versioning.clone()
    }

    fn reset() -> Option<Switch> {
        None
    }

    /// S3 refuses to suspend it while there is replication. Lifecycle rules that are on their way out
    /// would meanwhile delete for good.
    fn needs(at: &LiveBucket) -> &'static [&'static str] {
        if is_to_be_suspended(at) { &[names::REPLICATION, names::LIFECYCLE] } else { &[] }
    }

    fn implied(at: &LiveBucket) -> Option<(&'static [&'static str], Switch)> {
        let by: &[&str] = match (at.spec.object_lock.is_some(), at.replicates()) {
            (true, true) => &[names::OBJECT_LOCK, names::REPLICATION],
            (true, false) => &[names::OBJECT_LOCK],
            (false, true) => &[names::REPLICATION],
            (false, false) => return None,
        };
        Some((by, Switch::ENABLED))
    }

    fn imports(value: Switch, _: &mut Imported) -> bool {
        value != Switch::SUSPENDED
    }

    fn warning(before: Option<Switch>, _: Switch) -> Option<&'static str> {
        (before? == Switch::ENABLED).then_some("lets overwritten and deleted data go for good")
    }

    async fn read(at: &LiveBucket) -> Result<Switch, AwsError> {
        Ok(Switch::read(s3!(at, get_bucket_versioning())?.status))
    }

    async fn write(at: &LiveBucket, goal: Switch) -> Result<(), AwsError> {
        let configuration = VersioningConfiguration::builder().status(to_sdk(goal.status)).build();
        s3!(at, put_bucket_versioning().versioning_configuration(configuration)).map(drop).map_err(|error| {
            let advice = if error.message.to_lowercase().contains("replication") {
                "To end replication, declare replication: {rules: []}."
            } else {
                "Under object lock, versioning stays on for good."
            };
            error.advise_on("InvalidBucketState", Advice::spec(advice))
        })
    }
}
