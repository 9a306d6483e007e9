use aws_sdk_s3::types::RequestPaymentConfiguration;

use crate::{
    api::bucket::{Payer, RequestPayment},
    kinds::bucket::LiveBucket,
    setting::prelude::*,
};

pub struct RequesterPays;

impl Setting for RequesterPays {
    type Live = LiveBucket;
    type Value = RequestPayment;

    const NAME: &str = "requestPayment";
    const READS: &[&str] = &["s3:GetBucketRequestPayment"];
    const WRITES: &[&str] = &["s3:PutBucketRequestPayment"];

    fn declared(live: &LiveBucket) -> Option<RequestPayment> {
        live.spec.request_payment.clone()
    }

    fn reset() -> Option<RequestPayment> {
        Some(RequestPayment { payer: Payer::BucketOwner })
    }

    fn warning(_: Option<RequestPayment>, after: RequestPayment) -> Option<&'static str> {
        (after.payer == Payer::Requester).then_some("stops logging to this bucket, if it receives logs")
    }

    async fn read(live: &LiveBucket) -> Result<RequestPayment, AwsError> {
        Ok(RequestPayment {
            payer: s3!(live, get_bucket_request_payment())?.payer.map_or(Payer::BucketOwner, from_sdk),
        })
    }

    async fn write(live: &LiveBucket, goal: RequestPayment) -> Result<(), AwsError> {
        let configuration = RequestPaymentConfiguration::builder().payer(to_sdk(goal.payer)).build()?;
        s3!(live, put_bucket_request_payment().request_payment_configuration(configuration)).map(drop)
    }
}
