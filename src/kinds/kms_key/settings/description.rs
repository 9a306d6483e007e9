use super::state::RESTORED;
use crate::{
    aws::call,
    kinds::kms_key::{LiveKey, api::KmsApi},
    setting::prelude::*,
};

pub struct Description;

impl Setting for Description {
    type Live = LiveKey;
    type Value = String;

    const NAME: &str = super::state::DESCRIPTION;
    const READS: &[&str] = &["kms:DescribeKey"];
    const WRITES: &[&str] = &["kms:UpdateKeyDescription"];

    fn declared(live: &LiveKey) -> Option<String> {
        live.spec.description.clone()
    }

    fn reset() -> Option<String> {
        Some(String::new())
    }

    fn needs(_: &LiveKey) -> &'static [&'static str] {
        RESTORED
    }

    async fn read(live: &LiveKey) -> Result<String, AwsError> {
        Ok(live.session.describe(&live.id).await?.description)
    }

    async fn write(live: &LiveKey, goal: String) -> Result<(), AwsError> {
        call!(live.session, kms.update_key_description().key_id(&live.id).description(goal)).map(drop)
    }
}
