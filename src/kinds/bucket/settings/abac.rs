use aws_sdk_s3::types::AbacStatus;

use crate::{
    api::bucket::{RuleStatus, Toggle},
    kinds::bucket::{
        LiveBucket,
        tags::{self, ABAC},
    },
    resource::TAGS,
    setting::prelude::*,
};

pub struct Abac;

const ENABLED: Toggle = Toggle { status: RuleStatus::Enabled };
const DISABLED: Toggle = Toggle { status: RuleStatus::Disabled };

impl Setting for Abac {
    type Live = LiveBucket;
    type Value = Toggle;

    const NAME: &str = ABAC;
    const READS: &[&str] = &["s3:GetBucketAbac"];
    const WRITES: &[&str] = &["s3:PutBucketAbac"];

    fn declared(live: &LiveBucket) -> Option<Toggle> {
        live.spec.abac.clone()
    }

    fn reset() -> Option<Toggle> {
        Some(DISABLED)
    }

    /// A tag that is on its way out must never decide about access.
    fn needs(live: &LiveBucket) -> &'static [&'static str] {
        if live.spec.abac == Some(ENABLED) { &[TAGS] } else { &[] }
    }

    fn warning(before: Option<Toggle>, after: Toggle) -> Option<&'static str> {
        match after.status {
            RuleStatus::Enabled => Some("may open access: policies that test the bucket's tags begin to apply"),
            _ => before.map(|_| "may open access: a Deny that tests the bucket's tags no longer sees them"),
        }
    }

    async fn read(live: &LiveBucket) -> Result<Toggle, AwsError> {
        Ok(if tags::has_abac(live).await? { ENABLED } else { DISABLED })
    }

    async fn write(live: &LiveBucket, goal: Toggle) -> Result<(), AwsError> {
        s3!(live, put_bucket_abac().abac_status(AbacStatus::builder().status(to_sdk(goal.status)).build())).map(drop)
    }
}
