use aws_sdk_s3::types::AccelerateConfiguration;

use crate::{
    api::{bucket::Switch, to_sdk},
    aws::AwsError,
    kinds::bucket::LiveBucket,
    setting::Setting,
};

pub struct Acceleration;

impl Setting for Acceleration {
    type Live = LiveBucket;
    type Value = Switch;

    const NAME: &str = "accelerate";
    const READS: &[&str] = &["s3:GetAccelerateConfiguration"];
    const WRITES: &[&str] = &["s3:PutAccelerateConfiguration"];

    fn declared(at: &LiveBucket) -> Option<Switch> {
        at.spec.accelerate.clone()
    }

    fn reset() -> Option<Switch> {
        Some(Switch::SUSPENDED)
    }

    /// In a region without the feature, it is off.
    async fn read(at: &LiveBucket) -> Result<Switch, AwsError> {
        match s3!(at, get_bucket_accelerate_configuration()) {
            Err(error) if error.unsupported => Ok(Switch::SUSPENDED),
            output => Ok(Switch::read(output?.status)),
        }
    }

    async fn write(at: &LiveBucket, goal: Switch) -> Result<(), AwsError> {
        let configuration = AccelerateConfiguration::builder().status(to_sdk(goal.status)).build();
        s3!(at, put_bucket_accelerate_configuration().accelerate_configuration(configuration)).map(drop)
    }
}
