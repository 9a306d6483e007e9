use aws_sdk_s3::types::AccelerateConfiguration;

use crate::{api::bucket::Switch, kinds::bucket::LiveBucket, setting::prelude::*};

pub struct Acceleration;

impl Setting for Acceleration {
    type Live = LiveBucket;
    type Value = Switch;

    const NAME: &str = "accelerate";
    const READS: &[&str] = &["s3:GetAccelerateConfiguration"];
    const WRITES: &[&str] = &["s3:PutAccelerateConfiguration"];

    fn declared(live: &LiveBucket) -> Option<Switch> {
        live.spec.accelerate.clone()
    }

    fn reset() -> Option<Switch> {
        Some(Switch::SUSPENDED)
    }

    /// In a region without the feature, it is off.
    async fn read(live: &LiveBucket) -> Result<Switch, AwsError> {
        match s3!(live, get_bucket_accelerate_configuration()) {
            Err(error) if error.unsupported => Ok(Switch::SUSPENDED),
            output => Ok(Switch::read(output?.status)),
        }
    }

    async fn write(live: &LiveBucket, goal: Switch) -> Result<(), AwsError> {
        let configuration = AccelerateConfiguration::builder().status(to_sdk(goal.status)).build();
        s3!(live, put_bucket_accelerate_configuration().accelerate_configuration(configuration)).map(drop)
    }
}
